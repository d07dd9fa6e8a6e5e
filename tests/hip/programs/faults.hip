// What swell adds to a real GPU: a fault is described, and becomes a HIP error. Each case is a child
// process, whose output is read here.
// flags: -O3 -g
#include "check.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <regex>
#include <string>

constexpr int storeLine = __LINE__ + 2;
__global__ void fill(int* values) {
  values[threadIdx.x] = 1;
}

__global__ void spin(int* flag) {
  while (atomicAdd(flag, 0) == 0)
    ;
}

void expectFailure() {
  EXPECT(hipDeviceSynchronize() == hipErrorLaunchFailure);
}

int* allocate(size_t count) {
  int* values = nullptr;
  HIP(hipMalloc(&values, count * sizeof(int)));
  return values;
}

void overrun() {
  int* values = allocate(20);
  fill<<<1, 21>>>(values);
  int first = 0;
  EXPECT(hipMemcpy(&first, values, sizeof first, hipMemcpyDeviceToHost) == hipErrorLaunchFailure);
  EXPECT(hipGetLastError() == hipErrorLaunchFailure);
  expectFailure();

  HIP(hipDeviceReset());
  DeviceArray<int> fresh(21);
  fill<<<1, 21>>>(fresh.data());
  EXPECT(fresh.read() == std::vector<int>(21, 1));
}

void useAfterFree() {
  int* values = allocate(20);
  HIP(hipFree(values));
  allocate(20);
  fill<<<1, 1>>>(values);
  expectFailure();
}

void useManagedAfterFree() {
  int* values = nullptr;
  HIP(hipMallocManaged(&values, 80));
  HIP(hipFree(values));
  fill<<<1, 1>>>(values);
  expectFailure();
}

void useHostPointer() {
  int onStack = 0;
  fill<<<1, 1>>>(&onStack);
  void* hip = dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_NOLOAD);
  const auto wait = reinterpret_cast<hipError_t (*)()>(dlsym(hip, "hipDeviceSynchronize"));
  EXPECT(wait() == hipErrorLaunchFailure);
}

void strandAnotherStream() {
  hipStream_t streams[2];
  for (hipStream_t& stream : streams)
    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  DeviceArray<int>& flag = *new DeviceArray<int>(1);
  spin<<<4, 1, 0, streams[0]>>>(flag.data());
  usleep(10000);
  fill<<<1, 2, 0, streams[1]>>>(nullptr);
  expectFailure();
}

void interrupt() {
  signal(SIGINT, SIG_DFL);
  DeviceArray<int> flag(1);
  spin<<<1, 1>>>(flag.data());
  usleep(10000);
  kill(getpid(), SIGINT);
  HIP(hipDeviceSynchronize());
}

void forkLate() {
  DeviceArray<int> values(1);
  fill<<<1, 1>>>(values.data());
  if (fork() == 0) {
    EXPECT(hipDeviceSynchronize() == hipErrorNotInitialized);
    std::exit(7);
  }
  int status = 0;
  EXPECT(wait(&status) > 0 && WEXITSTATUS(status) == 7 && values.read()[0] == 1);
}

void expectChild(void (*body)(), const std::string& pattern, int wantedStatus = 0) {
  int ends[2];
  EXPECT(pipe(ends) == 0);
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    body();
    std::exit(0);
  }
  close(ends[1]);
  std::string output;
  char buffer[256];
  for (ssize_t size; (size = read(ends[0], buffer, sizeof buffer)) > 0;)
    output.append(buffer, size);
  close(ends[0]);
  std::fputs(output.c_str(), stderr);
  int status = 0;
  EXPECT(waitpid(child, &status, 0) == child && status == wantedStatus);
  EXPECT(std::regex_search(output, std::regex(pattern)));
}

int main() {
  expectChild(overrun, R"(kernel 'fill\(int\*\)', .*lane 20: 4-byte store out of bounds .*)"
                       "offset 80 of the device allocation .*has 80 bytes\n.*faults.hip:" +
                           std::to_string(storeLine));
  expectChild(useAfterFree, "device allocation .* had 80 bytes and has been freed");
  expectChild(useManagedAfterFree, "managed allocation .* has been freed");
  expectChild(useHostPointer, "store out of bounds");
  expectChild(strandAnotherStream, "^swell: error: kernel 'fill.* at address 0x0");
  expectChild(interrupt, "^$", SIGINT);
  expectChild(forkLate, "cannot be used after fork");
  return pass();
}
