# shellcheck shell=bash disable=SC2034,SC2154
# What the toolkit layout cases share. Each lays a real toolkit out under ./layout, and sets $bin to the
# folder of its nvcc and $lib to that of its libraries. The link names the runtime and no folder.

kind=repair
symptom='cannot find -lcudart'

environment() { PATH=${PATH/"$CUDA/bin"/$PWD/$bin}; }

# place_compiler ROOT: nvcc is a copy, since a link would lead back to the original toolkit.
place_compiler() {
  mkdir -p "$1/bin"
  cp "$CUDA/bin/nvcc" "$1/bin/"
  ln -s "$CUDA"/bin/{crt,cudafe++,fatbinary,nvlink,ptxas} "$1/bin/"
  ln -s "$CUDA/nvvm" "$1/"
}

# place_libraries DIR
place_libraries() {
  mkdir -p "$1/stubs"
  cp -a "$CUDA"/lib64/{libcudart*,libcudadevrt.a} "$1/"
  cp "$CUDA/lib64/stubs/libcuda.so" "$1/stubs/"
}

# nvidia_profile ROOT: the nvcc.profile of NVIDIA's installer and of its wheels.
nvidia_profile() {
  cat >"$1/bin/nvcc.profile" <<'END'
TOP              = $(_HERE_)/..
CICC_PATH        = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
LD_LIBRARY_PATH += $(TOP)/lib:
PATH            += $(CICC_PATH):$(_HERE_):
INCLUDES        +=  "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
LIBRARIES        =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)/stubs" "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"
END
}

steps() {
  use main.cpp kernel.cu launch.cuh
  nvcc -c kernel.cu
  g++ main.cpp kernel.o "$@" -Wl,-Map,map -o app
}
build() { steps -lcudart; }
by_hand() { steps -L"$PWD/$lib" -l:"libcudart.so.$CUDA_MAJOR"; }
check() { runs ./app; has map "^LOAD $PWD/layout/.*libcudart"; }
