# shellcheck shell=bash
# shellcheck source=/dev/null
. "$CASES/standins.sh"

# top_and_part: libtop.so needs libpart.so.1, which is in right/.
top_and_part() {
  mkdir first
  shared right/libpart.so.1 scale
  shared libtop.so run scale right/libpart.so.1
}

opens() { /usr/bin/python3 -c 'import ctypes, sys; ctypes.CDLL(sys.argv[1])' "$1"; }
