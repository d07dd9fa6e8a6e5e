// Work that waits: for callbacks, for values in memory, for the host and for another stream.
#include "check.h"

#include <atomic>
#include <chrono>
#include <thread>

using namespace std::chrono_literals;

__global__ void append(int* number, int digit) {
  *number = *number * 10 + digit;
}

__device__ void await(int* flag, int value) {
  while (__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM) != value)
    ;
}

// Answers each number of the other side's with the next.
__global__ void converse(int* flag, int first, int end) {
  for (int turn = first; turn < end; turn += 2) {
    await(flag, turn);
    __hip_atomic_store(flag, turn + 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
  }
}

__global__ void idle(long long ticks) {
  for (const long long start = wall_clock64(); wall_clock64() - start < ticks;)
    ;
}

int main() {
  hipStream_t first, second;
  HIP(hipStreamCreateWithPriority(&first, hipStreamNonBlocking, -1));
  HIP(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
  int* number = nullptr;
  HIP(hipHostMalloc(&number, sizeof *number));

  *number = 0;
  append<<<1, 1, 0, first>>>(number, 1);
  HIP(hipStreamAddCallback(
      first,
      [](hipStream_t, hipError_t, void* data) {
        std::this_thread::sleep_for(5ms);
        *static_cast<int*>(data) = *static_cast<int*>(data) * 10 + 2;
      },
      number, 0));
  append<<<1, 1, 0, first>>>(number, 3);
  HIP(hipLaunchHostFunc(first, [](void* data) { *static_cast<int*>(data) *= 10; }, number));
  HIP(hipStreamSynchronize(first));
  EXPECT(*number == 1230);

  uint64_t* signal = nullptr;
  HIP(hipExtMallocWithFlags(reinterpret_cast<void**>(&signal), 8, hipMallocSignalMemory));
  *signal = *number = 0;
  HIP(hipStreamWaitValue64(first, signal, 7, hipStreamWaitValueEq, ~uint64_t{0}));
  append<<<1, 1, 0, first>>>(number, 2);
  std::this_thread::sleep_for(5ms);
  EXPECT(hipStreamQuery(first) == hipErrorNotReady);
  append<<<1, 1, 0, second>>>(number, 1);
  HIP(hipStreamWriteValue64(second, signal, 7, 0));
  HIP(hipStreamSynchronize(first));
  EXPECT(*number == 12);
  HIP(hipFree(signal));

  *number = 0;
  converse<<<1, 1, 0, first>>>(number, 0, 10);
  converse<<<1, 1, 0, second>>>(number, 1, 10);
  HIP(hipDeviceSynchronize());
  EXPECT(*number == 10);

  converse<<<1, 1, 0, first>>>(number, 11, 20);
  for (int turn = 10; turn < 20; turn += 2) {
    while (__atomic_load_n(number, __ATOMIC_ACQUIRE) != turn)
      std::this_thread::yield();
    __atomic_store_n(number, turn + 1, __ATOMIC_RELEASE);
  }
  HIP(hipDeviceSynchronize());
  EXPECT(*number == 20);

  int kilohertz = 0;
  HIP(hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeWallClockRate, 0));
  hipEvent_t before, after;
  HIP(hipEventCreate(&before));
  HIP(hipEventCreate(&after));
  HIP(hipEventRecord(before, first));
  idle<<<1, 1, 0, first>>>(20LL * kilohertz);
  HIP(hipEventRecord(after, first));
  HIP(hipEventSynchronize(after));
  float milliseconds = 0;
  HIP(hipEventElapsedTime(&milliseconds, before, after));
  EXPECT(milliseconds >= 19.9f);

  // More packets than a queue holds.
  *number = 0;
  for (int i = 0; i < 20000; ++i)
    append<<<1, 1, 0, second>>>(number, i == 19999);
  HIP(hipStreamSynchronize(second));
  EXPECT(*number == 1);
  return pass();
}
