#compdef jvmprof
# Completes commands and flags from jvmprof's own help, and otherwise file names.
if ((CURRENT == 2)); then
  compadd -- $("$words[1]" --help | awk '/^  [a-z]/ { print $1 }')
elif [[ $PREFIX == -* ]]; then
  compadd -- $("$words[1]" "$words[2]" --help 2>/dev/null | sed -n -E 's/^  (-., )?(--[a-z-]+).*/\2/p')
else
  _files
fi
