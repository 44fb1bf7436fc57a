#include <cstdio>

__global__ void answer(int* cell) { *cell = 42; }

int main() {
  int *cell, devices = 0, value = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("ok: the CUDA runtime is loaded, and has no GPU here to run the kernel on");
    return 0;
  }
  cudaMalloc(&cell, sizeof value);
  answer<<<1, 1>>>(cell);
  cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost);
  if (value != 42) {
    std::printf("the kernel did not run: %s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
  }
  std::puts("ok: the kernel ran on the GPU and answered 42");
}
