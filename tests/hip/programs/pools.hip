// Stream-ordered allocation, virtual memory, managed memory's advice, and memory shared with a child.
#include "check.h"

#include <sys/wait.h>
#include <unistd.h>

__global__ void count(unsigned* values, unsigned first) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = first + i;
}

void expectCount(const unsigned* device, unsigned size, unsigned first) {
  std::vector<unsigned> values(size);
  HIP(hipMemcpy(values.data(), device, size * sizeof(unsigned), hipMemcpyDeviceToHost));
  for (unsigned i = 0; i < size; ++i)
    EXPECT(values[i] == first + i);
}

void streamOrdered() {
  hipStream_t stream;
  HIP(hipStreamCreate(&stream));
  DeviceArray<unsigned> result(256);
  for (unsigned round = 0; round < 8; ++round) {
    unsigned* values = nullptr;
    HIP(hipMallocAsync(&values, result.bytes() << round, stream));
    count<<<1 << round, 256, 0, stream>>>(values, round);
    HIP(hipMemcpyAsync(result.data(), values, result.bytes(), hipMemcpyDeviceToDevice, stream));
    HIP(hipFreeAsync(values, stream));
  }
  HIP(hipStreamSynchronize(stream));
  expectCount(result.data(), 256, 7);
  HIP(hipStreamDestroy(stream));
}

void virtualMemory() {
  hipMemAllocationProp properties = {};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  size_t size = 0;
  HIP(hipMemGetAllocationGranularity(&size, &properties, hipMemAllocationGranularityMinimum));
  char* start = nullptr;
  HIP(hipMemAddressReserve(reinterpret_cast<void**>(&start), 3 * size, 0, nullptr, 0));
  hipMemGenericAllocationHandle_t handles[2];
  const hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
  for (const int i : {0, 1}) {
    HIP(hipMemCreate(&handles[i], size, &properties, 0));
    HIP(hipMemMap(start + i * size, size, 0, handles[i], 0));
    HIP(hipMemSetAccess(start + i * size, size, &access, 1));
  }
  const unsigned words = size / sizeof(unsigned);
  count<<<2 * words / 256, 256>>>(reinterpret_cast<unsigned*>(start), 5);
  HIP(hipDeviceSynchronize());

  // The contents move with the storage.
  HIP(hipMemUnmap(start + size, size));
  HIP(hipMemMap(start + 2 * size, size, 0, handles[1], 0));
  HIP(hipMemSetAccess(start + 2 * size, size, &access, 1));
  expectCount(reinterpret_cast<unsigned*>(start + 2 * size), words, 5 + words);
  for (const int i : {0, 1}) {
    HIP(hipMemUnmap(start + 2 * i * size, size));
    HIP(hipMemRelease(handles[i]));
  }
  HIP(hipMemAddressFree(start, 3 * size));
}

void managed() {
  for (int round = 0; round < 2; ++round) {
    constexpr size_t bytes = 16384;
    unsigned* values = nullptr;
    HIP(hipMallocManaged(&values, bytes));
    const auto attribute = [&](hipMemRangeAttribute which, size_t size) {
      int value = 99;
      HIP(hipMemRangeGetAttribute(&value, sizeof value, which, values, size));
      return value;
    };
    EXPECT(attribute(hipMemRangeAttributeReadMostly, bytes / 2) == 0);
    HIP(hipMemAdvise(values, bytes / 2, hipMemAdviseSetReadMostly, 0));
    EXPECT(attribute(hipMemRangeAttributeReadMostly, bytes / 2) == 1);
    EXPECT(attribute(hipMemRangeAttributeReadMostly, bytes) == 0);
    HIP(hipMemPrefetchAsync(values, bytes, 0, nullptr));
    count<<<bytes / 1024, 256>>>(values, round);
    HIP(hipDeviceSynchronize());
    EXPECT(attribute(hipMemRangeAttributeLastPrefetchLocation, bytes) == 0);
    EXPECT(values[4095] == 4095 + round);
    HIP(hipFree(values));
  }
}

void shareWithChild(const char* program) {
  DeviceArray<unsigned> values(512);
  count<<<2, 256>>>(values.data(), 100);
  HIP(hipDeviceSynchronize());
  hipIpcMemHandle_t handle;
  HIP(hipIpcGetMemHandle(&handle, values.data()));
  int ends[2];
  EXPECT(pipe(ends) == 0 && write(ends[1], &handle, sizeof handle) == sizeof handle);
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[0], STDIN_FILENO);
    execl(program, program, "child", nullptr);
    _exit(1);
  }
  int status = 1;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
  expectCount(values.data(), 512, 200);
}

int beChild() {
  hipIpcMemHandle_t handle;
  EXPECT(read(STDIN_FILENO, &handle, sizeof handle) == sizeof handle);
  unsigned* values = nullptr;
  HIP(hipIpcOpenMemHandle(reinterpret_cast<void**>(&values), handle, hipIpcMemLazyEnablePeerAccess));
  expectCount(values, 512, 100);
  count<<<2, 256>>>(values, 200);
  HIP(hipDeviceSynchronize());
  HIP(hipIpcCloseMemHandle(values));
  return 0;
}

int main(int argc, char** argv) {
  if (argc > 1)
    return beChild();
  streamOrdered();
  virtualMemory();
  managed();
  shareWithChild(argv[0]);
  return pass();
}
