#!/bin/sh
# Installs, upgrades or removes linkshim. In a clone it builds the programs; in a release tarball it copies them.
set -eu
umask 022 # Every user's programs load the hook.

programs='ld-shim nvcc-shim hook linkshim'
shells='bash zsh fish'

usage() {
  cat <<'END'
usage: install.sh [--prefix DIR] [--uninstall]

Installs linkshim, nvcc-shim and ld-shim into DIR/bin, the loader hook into
DIR/lib/linkshim, and completions for bash, zsh and fish under DIR/share. It needs
no root and edits no shell profile. Run it again to upgrade, even while a build is
running. A clone needs Go and gcc.

  --prefix DIR   where to install; the default is ~/.local
  --uninstall    remove what was installed under DIR
  --help         show this text
END
}

die() {
  printf 'install.sh: %s\n' "$1" >&2
  exit "${2:-1}"
}

# quote WORD: the word as it can be pasted into a shell.
quote() {
  case $1 in
    *[!A-Za-z0-9_./+-]*) printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")" ;;
    *) printf %s "$1" ;;
  esac
}

# place PROGRAM|SHELL: where a program, or a shell's completion file, lies under a prefix.
place() {
  case $1 in
    bash) printf share/bash-completion/completions/linkshim ;;
    zsh) printf share/zsh/site-functions/_linkshim ;;
    fish) printf share/fish/vendor_completions.d/linkshim.fish ;;
    hook) printf lib/linkshim/hook.so ;;
    *) printf %s "bin/$1" ;;
  esac
}

destination() { printf %s "$prefix/$(place "$1")"; }

# pending PROGRAM|SHELL: its name until it is complete; in the same folder, so that the rename is atomic.
pending() {
  printf %s "$(dirname "$(destination "$1")")/.$1.$$.new"
}

clean_up() {
  for item in $programs $shells; do rm -f "$(pending "$item")" 2>/dev/null || :; done
  rm -rf "$scratch"
}

# gather: puts the programs and the completions into $scratch, and so proves that they run on this machine.
gather() {
  if [ -f "$here/go.mod" ]; then
    command -v go >/dev/null || die 'building from source needs Go on PATH; a release tarball does not'
    "$here/packaging/build" "$scratch/built" || die 'the build failed; nothing was installed'
    from=$scratch/built
  else
    from=$here
  fi
  for item in $programs; do
    cp "$from/$(place "$item")" "$scratch/$item" || die 'run this script where it lies in a clone or an unpacked tarball'
  done
  for item in $shells; do
    "$from/bin/linkshim" completion "$item" >"$scratch/$item" ||
      die "linkshim does not run on this machine ($(uname -sm)); nothing was installed"
  done
  for item in $programs; do chmod 755 "$scratch/$item"; done
  for item in $shells; do chmod 644 "$scratch/$item"; done
}

# stage PROGRAM|SHELL: copies it from $scratch to its pending name.
stage() {
  target=$(destination "$1")
  [ ! -d "$target" ] && mkdir -p "$(dirname "$target")" && cp -p "$scratch/$1" "$(pending "$1")"
}

install_all() {
  scratch=$(mktemp -d)
  trap clean_up EXIT
  trap 'exit 1' HUP INT TERM
  gather
  # Nothing is replaced until all is copied, and then by rename: a running build sees the old file or the new one.
  for item in $programs $shells; do
    stage "$item" || die "cannot write $(quote "$target"); nothing was installed; choose another --prefix"
  done
  for item in $programs $shells; do mv -f "$(pending "$item")" "$(destination "$item")"; done

  bin=$(cd "$prefix/bin" && pwd)
  printf 'Installed linkshim, nvcc-shim and ld-shim in %s\n' "$bin"
  case :$PATH: in
    *:"$bin":* | *:"$bin"/:*) ;;
    *) printf "That folder is not on PATH. To add it: export PATH=%s:\"\$PATH\"\n" "$(quote "$bin")" ;;
  esac
}

uninstall_all() {
  found=
  for item in $programs $shells; do
    target=$(destination "$item")
    [ -e "$target" ] || continue
    rm -f "$target"
    found=1
  done
  for item in $shells; do
    folder=$(dirname "$(destination "$item")")
    rmdir "$folder" "$(dirname "$folder")" 2>/dev/null || :
  done
  rmdir "$(dirname "$(destination hook)")" 2>/dev/null || :
  if [ -n "$found" ]; then
    printf 'Removed linkshim from %s\n' "$prefix"
  else
    printf 'linkshim is not installed in %s\n' "$prefix"
  fi

  case ${LD_PRELOAD:-} in
    *"$(destination hook)"*) echo 'This shell still preloads the hook, which is now gone. Open a new shell.' ;;
  esac

  # These stay, because CMake folders and open shells may still run the copies in them.
  kept=
  for base in "${XDG_DATA_HOME:-${HOME:-}/.local/share}" "${XDG_STATE_HOME:-${HOME:-}/.local/state}" \
    "${XDG_CACHE_HOME:-${HOME:-}/.cache}" /var/lib; do
    [ ! -w "$base/linkshim" ] || kept="$kept $(quote "$base/linkshim")"
  done
  [ -z "$kept" ] ||
    printf 'Kept the journal, compile notes and shims that CMake folders may still use. To remove them: rm -rf%s\n' "$kept"
}

prefix=${HOME:+$HOME/.local}
action=install_all
while [ $# -gt 0 ]; do
  case $1 in
    --prefix) prefix=${2:-}; [ $# -lt 2 ] || shift ;;
    --prefix=*) prefix=${1#*=} ;;
    --uninstall) action=uninstall_all ;;
    -h | --help) usage; exit ;;
    *) die "unknown argument $(quote "$1"); see --help" 2 ;;
  esac
  shift
done

case $prefix in
  '' | -*) die 'name a folder with --prefix DIR' 2 ;;
  /*) ;;
  \~ | \~/*) prefix=${HOME:?}${prefix#?} ;; # Shells do not expand the tilde in --prefix=~/x.
  *) prefix=$PWD/$prefix ;;
esac
here=$(CDPATH='' cd "$(dirname "$0")" && pwd)

"$action"
