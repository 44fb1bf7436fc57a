# shellcheck shell=bash disable=SC2034
# The frame of the cases that paste the permanent fix of linkshim log --last into the build file.
# Each defines paste_fix, builds into ./out, and leaves a program there.

kind=repair absent=libcudart.so

with_shim() {
  activated build
  linkshim log --last >last.log
  cat last.log
  rm -r out
  paste_fix
  build
}

# printed SYSTEM BEFORE [AFTER]: sets $text to what the fix for that build system has between those words.
printed() {
  text=$(sed -n "s/^  for good, in $1: $2\(.*\)${3:-}\$/\1/p" last.log)
  [[ $text ]] || { echo "the log has no fix for $1 that starts with: $2"; return 1; }
}

check() { runs out/app; }
