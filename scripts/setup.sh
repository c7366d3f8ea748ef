# shellcheck shell=bash
# Set-up that the scripts share. Sourcing it moves to the top of the checkout.
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/.." || exit

# packages_in GROUP...: prints the groups' packages, one a line.
packages_in() {
  local group
  for group; do
    awk -v group="$group" '$1 == group { for (i = 2; i <= NF; i++) print $i }' scripts/packages.txt
  done
}

# install_packages GROUP...: installs those that are missing, and says which.
install_packages() {
  local package missing=() as_root=()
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
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "That needs root, and there is no sudo. Install them as root, then run this again." >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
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
