# shellcheck shell=bash
# What the CMake cases share. The case's first toolchain is its CMake, and is on PATH before activation.

# shellcheck disable=SC2154
environment() { PATH=$(toolchain "${toolchains%% *}")/bin:$PATH; }

# broken_project [LINE...]: a project whose device link trips over an empty archive (before CUDA 12.4),
# and whose host link lacks the driver library. Each LINE is appended.
broken_project() {
  use main.cpp version.cpp caller.cu callee.cu launch.cuh
  : >libempty.a
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(app CXX CUDA)
add_executable(app main.cpp version.cpp caller.cu callee.cu)
set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 75)
target_include_directories(app PRIVATE $ENV{CUDA}/include)
target_link_libraries(app ${CMAKE_SOURCE_DIR}/libempty.a)
END
  printf '%s\n' "$@" >>CMakeLists.txt
}

# mend_project: the manual fix for both faults.
mend_project() { sed -i "s|[^ ]*/libempty.a|$CUDA/lib64/stubs/libcuda.so|" CMakeLists.txt; }

# configure [OPTION...]: the compilers have full paths, so that only CMake's hooks reach the device link.
configure() {
  cmake -B out -DCMAKE_CUDA_COMPILER="$CUDA/bin/nvcc" -DCMAKE_CXX_COMPILER=/usr/bin/g++ "$@"
}
