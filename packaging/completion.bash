# shellcheck shell=bash
# Completes commands and flags from jvmprof's own help, and otherwise file names.
_jvmprof() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | awk '/^  [a-z]/ { print $1 }')
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -n -E 's/^  (-., )?(--[a-z-]+).*/\2/p')
  else
    case ${COMP_WORDS[COMP_CWORD - 1]} in
      -m | --metric) choices='cpu wall alloc alloc-objects live lock exceptions native native-alloc' ;;
      --cause) choices='cpu runnable gc safepoint lock io sleep wait unknown' ;;
      --state) choices='running blocked waiting parked sleeping io' ;;
      --tlab) choices='inside outside' ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _jvmprof jvmprof
