# shellcheck shell=bash
# Shared by run, test and .ci/run: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { echo "layoutbench: $*" >&2; }

# Takes Debian packages. PACKAGE=COMMAND is also satisfied by that command from anywhere else.
need_packages() {
  local wanted missing=()
  for wanted in "$@"; do
    if [[ $wanted == *=* ]] && command -v "${wanted#*=}" >/dev/null; then continue; fi
    if dpkg-query -W -f='${Status}' "${wanted%=*}" 2>/dev/null | grep -q 'ok installed'; then continue; fi
    missing+=("${wanted%=*}")
  done
  if [ ${#missing[@]} = 0 ]; then return; fi
  if ! command -v apt-get >/dev/null; then
    say "no apt-get here, so assuming that these or their like are installed: ${missing[*]}"
    return
  fi
  say "installing ${missing[*]}"
  local as_root=()
  if [ "$(id -u)" != 0 ]; then as_root=(sudo); fi
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true # one stale source must not stop the rest
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null </dev/null || {
    say "could not install them. Run: sudo apt-get update && sudo apt-get install ${missing[*]}"
    return 1
  }
}

# Sets $python to one with these modules, new enough, or else installs REQUIREMENT into .venv.
need_python() { # REQUIREMENT MODULE...
  for python in "$root/.venv/bin/python" python3; do
    if "$python" "$root/scripts/requirements.py" "${@:2}" 2>/dev/null; then return; fi
  done
  python=$root/.venv/bin/python
  say "installing the Python packages into $root/.venv"
  python3 -c 'import ensurepip' 2>/dev/null || need_packages python3 python3-venv || return
  (cd "$root" && python3 -m venv .venv && "$python" -m pip install -q -e "$1" >&2) || {
    say "could not install them. Run in $root: python3 -m venv .venv && .venv/bin/pip install -e '$1'"
    return 1
  }
}

build_packages=('g++=c++' cmake=cmake ninja-build=ninja
  libbenchmark-dev libcli11-dev libfmt-dev libgtest-dev nlohmann-json3-dev)

build() { # FOLDER TARGET [CMAKE_OPTION...]
  need_packages "${build_packages[@]}"
  if [ -e "$1/build.ninja" ] || [ -e "$1/Makefile" ]; then
    # The folder may have been built on another machine, for another GPU or for none.
    cmake -S "$root" -B "$1" "${@:3}" </dev/null | sed -n 's/^-- \(layoutbench: \)/\1/p' >&2
  else
    rm -f "$1/CMakeCache.txt" # of a configure step that failed
    cmake -S "$root" -B "$1" -G Ninja "${@:3}" >&2 </dev/null
  fi
  # The standard input may hold the user's lengths.
  cmake --build "$1" --target "$2" --parallel "$(nproc)" >&2 </dev/null
}
