# Every kind of step: C++ and CUDA compiles, an archive, a device link, a shared library and programs.
cmake_minimum_required(VERSION 3.18)
project(bench CXX CUDA)
find_package(CUDAToolkit REQUIRED)

foreach(number RANGE 1 8)
  add_library(unit${number} STATIC unit.cpp)
  target_link_libraries(unit${number} CUDA::cudart)
endforeach()

add_library(gpu SHARED kernel.cu)
add_executable(dynamic main.cpp)
target_link_libraries(dynamic gpu)

add_executable(separable main.cpp caller.cu callee.cu)
set_target_properties(separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(separable unit1)
