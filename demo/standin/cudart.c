// Stands in for the CUDA runtime on a machine with no toolkit.
int cudaGetDeviceCount(int* count) {
  *count = 0;
  return 0;
}
