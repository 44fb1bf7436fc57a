// Needs -Xcompiler -fopenmp, and the OpenMP runtime at the link.
__global__ void idle() {}
extern "C" int compute() {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  threads++;
  return threads != 2;
}
