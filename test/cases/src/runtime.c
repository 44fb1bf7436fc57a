// Uses the runtime with no kernel, for builds that have no nvcc step.
#include <cuda_runtime_api.h>

int compute(void) {
  int devices = 0;
  cudaGetDeviceCount(&devices);
  return 0;
}
