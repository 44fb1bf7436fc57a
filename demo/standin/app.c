#include <stdio.h>

int cudaGetDeviceCount(int* count);

int main(void) {
  int devices;
  if (cudaGetDeviceCount(&devices) != 0) return 1;
  printf("ok: the stand-in runtime is loaded, and reports %d GPUs\n", devices);
}
