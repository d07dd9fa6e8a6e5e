// What a launch gives a kernel: dynamic LDS, partial groups, a stack, large arguments, and enough
// host-call packets. It is also built with no optimisation.
// flags: -O3 -fno-offload-uniform-block
// flags: -O0 -g -fno-offload-uniform-block
#include "check.h"

#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>
#include <xmmintrin.h>

__global__ void reverse(unsigned* values) {
  extern __shared__ unsigned dynamic[];
  __shared__ unsigned fixed[3];
  fixed[threadIdx.x % 3] = 5;
  dynamic[threadIdx.x * 60] = threadIdx.x;
  __syncthreads();
  values[threadIdx.x] = dynamic[(blockDim.x - 1 - threadIdx.x) * 60] + fixed[threadIdx.x / 100];
}

extern "C" __device__ size_t __ockl_get_global_id(unsigned);

__global__ void mark(unsigned* cells, unsigned width) {
  __syncthreads();
  atomicAdd(&cells[__ockl_get_global_id(1) * width + __ockl_get_global_id(0)], 1);
}

struct Shape {
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  int side;
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
};
struct Line : Shape {
  __device__ int area() const override { return 0; }
};

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ int negate(int n) {
  return -n;
}
__device__ int (*table[])(int) = {fibonacci, negate};

__global__ void call(int* results) {
  const int i = threadIdx.x;
  Square square(i);
  Line line;
  const Shape* volatile shape = i % 3 == 0 ? static_cast<Shape*>(&square) : &line;
  results[i] = table[i % 2](i) + 1000 * shape->area();
}

struct Large {
  unsigned char bytes[3001];
};

__global__ void pick(char tag, Large large, double scale, unsigned* out) {
  out[threadIdx.x] = large.bytes[3000 - threadIdx.x * 40] * scale + tag;
#ifndef __GFX12__ // There these headers read the wrong register.
  out[threadIdx.x] += __smid() / 1024;
#endif
}

__global__ void halve(float* value) {
  *value *= 0.5f;
}

__global__ void greet(unsigned* count) {
  if (threadIdx.x == 0 && printf("%s", "") == 0)
    atomicAdd(count, 1);
}

__global__ void meet(unsigned* count, unsigned* seen) {
  if (threadIdx.x == 0)
    atomicAdd(count, 1);
#ifdef __OPTIMIZE__ // Otherwise LLVM tries to select GWS for processors that have none.
  cooperative_groups::this_grid().sync();
#endif
  seen[blockIdx.x] = *count;
}

int main() {
  // The program's floating-point modes, from before the runtime starts, are not the device's.
  const unsigned modes = _mm_getcsr();
  _mm_setcsr(modes | 0x8040);
  DeviceArray<float> tiny(std::vector{0x1p-126f});
  halve<<<1, 1>>>(tiny.data());
  HIP(hipDeviceSynchronize());
  _mm_setcsr(modes);
  EXPECT(tiny.read()[0] == 0x1p-127f);

  DeviceArray<unsigned> values(256);
  reverse<<<1, 256, 256 * 60 * sizeof(unsigned)>>>(values.data());
  const std::vector<unsigned> reversed = values.read();
  for (unsigned i = 0; i < 256; ++i)
    EXPECT(reversed[i] == 260 - i);

  unsigned width = 37, height = 21;
  DeviceArray<unsigned> cells(width * height);
  unsigned* pointer = cells.data();
  void* arguments[] = {&pointer, &width};
  hipFunction_t function;
  HIP(hipGetFuncBySymbol(&function, reinterpret_cast<const void*>(mark)));
  HIP(hipExtModuleLaunchKernel(function, width, height, 1, 16, 8, 1, 0, nullptr, arguments, nullptr));
  EXPECT(cells.read() == std::vector<unsigned>(width * height, 1));

  HIP(hipDeviceSetLimit(hipLimitStackSize, 8192));
  DeviceArray<int> results(10);
  call<<<1, 10>>>(results.data());
  EXPECT((results.read() == std::vector<int>{0, -1, 1, 8997, 3, -5, 36008, -7, 21, 80991}));

  Large large;
  for (unsigned i = 0; i < sizeof large; ++i)
    large.bytes[i] = noise(i);
  pick<<<1, 64>>>(3, large, 2.0, values.data());
  const std::vector<unsigned> picked = values.read();
  for (unsigned i = 0; i < 64; ++i)
    EXPECT(picked[i] == large.bytes[3000 - i * 40] * 2u + 3);

  DeviceArray<unsigned> greetings(1);
  greet<<<1500, 1>>>(greetings.data());
  EXPECT(greetings.read()[0] == 1500);

  // As many groups as the device says that it can hold.
  int units = 0, perUnit = 0;
  HIP(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&perUnit, meet, 256, 0));
  const unsigned groups = units * perUnit;
  DeviceArray<unsigned> count(1), seen(groups);
  unsigned* pointers[] = {count.data(), seen.data()};
  void* meeting[] = {&pointers[0], &pointers[1]};
  HIP(hipLaunchCooperativeKernel(meet, dim3(groups), dim3(256), meeting, 0, nullptr));
  EXPECT(count.read()[0] == groups);
#ifdef __OPTIMIZE__
  EXPECT(seen.read() == std::vector<unsigned>(groups, groups));
#endif
  return pass();
}
