# shellcheck shell=bash
# What the cases about a change of compiler share: old/g++ and newer/g++ sign what they compile, and
# main.o must end up as newer's.

prepare() {
  local name
  printf '#include <cstdio>\nint main() { std::puts(MADE_BY); }\n' >main.cpp
  for name in old newer; do
    printf '#!/bin/sh\nexec %s -DMADE_BY=\\"%s\\" "$@"\n' "$(command -v g++)" "$name" | install -D /dev/stdin "$name/g++"
  done
}

check() { g++ main.o -o app; has <(./app) '^newer$'; }
