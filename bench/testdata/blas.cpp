#include <cublas_v2.h>

int open_blas(cublasHandle_t* handle) { return cublasCreate(handle); }
