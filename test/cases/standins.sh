# shellcheck shell=bash
# Small real files that stand in for CUDA's, for the unit tests of rules.

# code DEFINES NEEDS: C source that defines some functions, which call the others.
code() {
  local name calls=
  for name in $2; do
    echo "void $name(void);"
    calls+="$name();"
  done
  for name in $1; do echo "int $name(void) { $calls return 0; }"; done
}

# object FILE DEFINES [NEEDS] [FLAG...]
object() { code "$2" "${3:-}" | gcc -w -fno-builtin -fPIC "${@:4}" -c -xc - -o "$1"; }

# shared FILE DEFINES [NEEDS] [FLAG...]: its soname is the file's name.
shared() {
  mkdir -p "$(dirname "$1")"
  code "$2" "${3:-}" | gcc -w -fno-builtin -shared -fPIC -xc - -xnone -Wl,--no-as-needed,-soname,"$(basename "$1")" "${@:4}" -o "$1"
}

# archive FILE DEFINES [NEEDS] [FLAG...]
archive() {
  mkdir -p "$(dirname "$1")"
  object member.o "${@:2}"
  ar rcs "$1" member.o
}

# toolkit ROOT RELEASE [FUNCTION...]: a runtime in both forms, and the driver's stub.
toolkit() {
  local lib=$1/lib64 major=${2%.*} functions="cudaMalloc __cudaRegisterFatBinary ${*:3}"
  shared "$lib/libcudart.so.$major" "$functions"
  mv "$lib/libcudart.so.$major" "$lib/libcudart.so.$2.0"
  ln -s "libcudart.so.$2.0" "$lib/libcudart.so.$major"
  ln -s "libcudart.so.$major" "$lib/libcudart.so"
  archive "$lib/libcudart_static.a" "$functions" '' -fvisibility=hidden
  stub "$lib/stubs/libcuda.so"
}

# stub FILE: like NVIDIA's stub of the driver, it has many functions and needs no library.
stub() { shared "$1" "cuInit $(echo cuEntry{1..210})" '' -nostdlib -Wl,-soname,libcuda.so.1; }
