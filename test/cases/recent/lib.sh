# shellcheck shell=bash

# host_compilers COMMAND: host/ gets the compilers under their usual names. TOOL in COMMAND stands for gcc or g++.
host_compilers() {
  local name
  for name in gcc:gcc cc:gcc g++:g++ c++:g++; do
    printf '#!/bin/sh\nexec %s "$@"\n' "${1//TOOL/${name#*:}}" | install -D /dev/stdin "host/${name%:*}"
  done
}

# newer_libc SUITE: those use the C library's headers of a later Debian.
newer_libc() { host_compilers "/usr/bin/TOOL -isysroot $(toolchain "glibc-$1")"; }

# older_libc_by_hand SUITE: what users do about it, without touching the system's files.
older_libc_by_hand() {
  mkdir -p overlay/bits
  sed -E '/^__MATHCALL(_VEC)? \((cospi|sinpi|rsqrt),/d' "$(toolchain "glibc-$1")"/usr/include/*/bits/mathcalls.h >overlay/bits/mathcalls.h
  export NVCC_PREPEND_FLAGS=-I$PWD/overlay
}
