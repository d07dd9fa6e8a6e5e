// Threads that allocate, copy, launch the same kernels and wait, all at once.
#include "check.h"

#include <thread>

constexpr unsigned threads = 6, rounds = 12, n = 1024;

__global__ void scale(unsigned* values, unsigned factor, unsigned* total) {
  values[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
  atomicAdd(total, 1);
}

void work(unsigned thread, unsigned* total) {
  hipStream_t stream;
  HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  for (unsigned round = 0; round < rounds; ++round) {
    std::vector<unsigned> values(n);
    for (unsigned i = 0; i < n; ++i)
      values[i] = noise(i + round);
    DeviceArray<unsigned> device(values);
    scale<<<n / 128, 128, 0, stream>>>(device.data(), thread, total);
    HIP(hipMemcpyAsync(values.data(), device.data(), device.bytes(), hipMemcpyDeviceToHost, stream));
    HIP(hipStreamSynchronize(stream));
    for (unsigned i = 0; i < n; ++i)
      EXPECT(values[i] == noise(i + round) * thread);
  }
  HIP(hipStreamDestroy(stream));
}

int main() {
  DeviceArray<unsigned> total(1);
  std::vector<std::thread> workers;
  for (unsigned thread = 0; thread < threads; ++thread)
    workers.emplace_back(work, thread, total.data());
  for (std::thread& worker : workers)
    worker.join();
  EXPECT(total.read()[0] == threads * rounds * n);
  return pass();
}
