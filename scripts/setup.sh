# shellcheck shell=bash
# Set-up that the scripts share. Sourcing it moves to the top of the checkout.
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/.." || exit

# What does not come as a package of the distribution is kept here.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/jvmprof

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "That needs root, and there is no sudo. Do it as root, then run this again." >&2
    return 1
  fi
}

# packages_in GROUP...: prints the groups' packages, one a line.
packages_in() {
  local group
  for group; do
    awk -v group="$group" '$1 == group { for (i = 2; i <= NF; i++) print $i }' scripts/packages.txt
  done
}

# install_packages GROUP...: installs those that are missing, and says which.
install_packages() {
  local package missing=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. It needs the equivalents of:" >&2
    packages_in "$@" | xargs >&2
    return
  fi
  for package in $(packages_in "$@"); do
    if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing with apt-get: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# package_origin PACKAGE: prints the address and the suite from which this machine gets it.
package_origin() {
  apt-cache madison "$1" | grep . >/dev/null || as_root apt-get update -qq >&2
  apt-cache madison "$1" | awk -F '|' 'NR == 1 { split($3, words, "[ ]+"); print words[2], words[3] }'
}

# apt_from SOURCE ARGUMENT...: runs apt-get in the present folder with that one line as its list of
# sources, and leaves the system's lists as they are. apt still checks the signatures.
apt_from() {
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
  echo "$1" >sources.list
  mkdir -p lists/partial
  "${apt[@]}" update
  "${apt[@]}" "${@:2}"
}

# install_tool NAME SPEC...: makes $tools/NAME from conda-forge, unless an earlier run did.
install_tool() {
  local prefix=$tools/$1
  [[ $(cat "$prefix/.installed" 2>/dev/null) != "${*:2}" ]] || return 0
  echo "Installing from conda-forge into $prefix: ${*:2}"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "${@:2}"
  echo "${*:2}" >"$prefix/.installed"
}

# conda_jdks VERSION...: installs them, and prints their homes as JVMPROF_JDKS takes them.
conda_jdks() {
  local version
  for version; do
    install_tool "jdk$version" "openjdk=$version" >&2 || return
    dirname "$(dirname "$(realpath "$tools/jdk$version/bin/java")")"
  done | paste -sd :
}

# old_glibc: installs the libraries of CentOS 7's glibc 2.17, and prints their folder.
old_glibc() {
  install_tool glibc2.17 sysroot_linux-64=2.17 >&2 || return
  echo "$tools/glibc2.17/x86_64-conda-linux-gnu/sysroot/lib64"
}

# install_web: what the page needs. An npm from elsewhere will do.
install_web() {
  install_packages web
  command -v npm >/dev/null || install_packages node
}

# configure FOLDER [CMAKE_OPTION...]: a folder that is already configured keeps its generator.
configure() {
  CMAKE_GENERATOR=Ninja cmake -B "$1" --log-level=WARNING "${@:2}" >/dev/null
}

# build FOLDER [TARGET...]
build() {
  local targets=("${@:2}")
  cmake --build "$1" --parallel "$(nproc)" --target "${targets[@]:-all}"
}
