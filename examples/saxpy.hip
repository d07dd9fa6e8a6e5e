// y = a * x + y, with one thread for each element. extern "C" keeps the name from being mangled.
#include <hip/hip_runtime.h>

extern "C" __global__ void saxpy(float a, const float *x, float *y) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += a * x[i];
}
