// An ordinary C++ object that calls the runtime. Its copies get numbers of their own in place of the Xs.
#include <cuda_runtime_api.h>

#include <string>
#include <vector>

namespace unitXXXXX {

std::vector<void*> buffers;

int allocate(size_t size) {
  void* buffer;
  if (cudaError_t error = cudaMalloc(&buffer, size)) return error;
  buffers.push_back(buffer);
  return 0;
}

int upload(size_t index, const std::vector<float>& values) {
  return cudaMemcpy(buffers.at(index), values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
}

void release() {
  for (void* buffer : buffers) cudaFree(buffer);
  buffers.clear();
}

std::string describe() { return std::string("last error: ") + cudaGetErrorString(cudaGetLastError()); }

}  // namespace unitXXXXX
