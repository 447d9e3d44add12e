# shellcheck shell=bash
# Installs what the tests need. Only Debian's packages and node_modules go outside this cache.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/croupier
get_micromamba="Put micromamba on PATH: it is one binary, see 'Micromamba Installation' in Mamba's manual."

fail() {
  echo "tests/run: $*" >&2
  exit 1
}

install_debian() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  command -v apt-get >/dev/null || fail "this is not Debian or Ubuntu, so install by hand: $*"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "there is no sudo, so run as root: apt-get install $*"
    as_root=(sudo "${as_root[@]}")
  fi
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" apt-get -qq install --no-install-recommends "$@"
}

# Each argument is PROGRAM, or PROGRAM:PACKAGE where the names differ.
need_debian() {
  local wanted missing=()
  for wanted; do
    command -v "${wanted%:*}" >/dev/null || missing+=("${wanted#*:}")
  done
  ((${#missing[@]} == 0)) || install_debian "${missing[@]}"
}

# Debian keeps these in a folder that only root has on PATH.
need_proxies() {
  PATH=$PATH:/usr/sbin
  need_debian nginx haproxy
}

conda_prefix() {
  echo "$cache/conda/${1/=/-}"
}

# Whether a package of conda-forge is installed, or can be.
can_get_conda() {
  [[ -e $(conda_prefix "$1")/.complete ]] || command -v micromamba >/dev/null
}

# Puts conda-forge's packages on PATH. Each argument is NAME or NAME=VERSION.
need_conda() {
  local package prefix
  for package; do
    prefix=$(conda_prefix "$package")
    can_get_conda "$package" || fail "$package comes from conda-forge. $get_micromamba"
    if [[ ! -e $prefix/.complete ]]; then
      rm -rf "$prefix"
      micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$package"
      touch "$prefix/.complete"
    fi
    PATH=$prefix/bin:$PATH
  done
}

# Puts a program from crates.io on PATH. Its own speed does not matter.
need_crate() {
  local root=$cache/$1-$2
  [[ -x $root/bin/$1 ]] || cargo install --locked --debug --root "$root" --version "$2" "$1"
  PATH=$root/bin:$PATH
}

has_node() {
  command -v npm >/dev/null && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'
}

can_get_node() {
  has_node || can_get_conda nodejs=22
}

# Debian 12 and Ubuntu 24.04 package a Node that is too old.
need_node() {
  has_node || need_conda nodejs=22
}

# Puts buf and biome on PATH, at the versions that the web client locks.
need_web_tools() {
  need_node
  tests/support/npm-install clients/web
  PATH=$PWD/clients/web/node_modules/.bin:$PATH
}

need_python() {
  local venv
  venv=$cache/venv-$(sha256sum tests/requirements.txt | cut -c1-12)
  if [[ ! -e $venv/.complete ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || install_debian python3-venv
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement tests/requirements.txt
    touch "$venv/.complete"
  fi
  PATH=$venv/bin:$PATH
}
