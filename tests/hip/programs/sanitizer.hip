// The sanitizer finds planted faults at their source lines. Each case is a child process, with the
// sanitizer on.
// flags: -O3 -g
// flags: -O1 -gdwarf-4
#include "check.h"

#include <unistd.h>

#include <regex>
#include <string>

constexpr int sumLine = __LINE__ + 2;
__global__ void sum(int* total, const int* values) {
  *total += values[blockIdx.x];
}

constexpr int scaleLine = __LINE__ + 2;
__global__ void scale(char* results, const char* values) {
  results[threadIdx.x] = 3 * values[threadIdx.x];
}

constexpr int barrierLine = __LINE__ + 3;
__global__ void partial(int* values) {
  if (threadIdx.x < 7)
    __syncthreads();
  values[threadIdx.x] = 0;
}

constexpr int countLine = __LINE__ + 2;
__global__ void count(int* total) {
  atomicAdd(total, 1);
}

void plant(const std::string& name) {
  DeviceArray<int> values(std::vector<int>(256, 1));
  char* fresh = nullptr;
  char* copy = nullptr;
  HIP(hipMalloc(&fresh, 64));
  HIP(hipMalloc(&copy, 64));
  if (name == "race") {
    sum<<<2, 1>>>(values.data() + 9, values.data());
  } else if (name == "barrier") {
    partial<<<1, 256>>>(values.data());
  } else if (name == "counter") {
    count<<<1, 1>>>(reinterpret_cast<int*>(fresh));
  } else {
    HIP(hipMemset(fresh, 1, name == "written" ? 64 : 40));
    HIP(hipMemcpy(copy, fresh, 64, hipMemcpyDeviceToDevice));
    scale<<<1, 64>>>(fresh, copy);
  }
  std::printf("%s\n", hipGetErrorName(hipDeviceSynchronize()));
  std::fflush(stdout);
  std::_Exit(0);
}

void expectOutput(const std::string& name, const std::string& pattern) {
  const std::string command = "SWELL_EXEC=\"$SWELL_EXEC sanitize=all\" /proc/" +
                              std::to_string(getpid()) + "/exe " + name + " 2>&1";
  FILE* child = popen(command.c_str(), "r");
  std::string output;
  for (int next = 0; (next = std::fgetc(child)) != EOF;)
    output += next == '\n' ? ' ' : static_cast<char>(next);
  EXPECT(pclose(child) == 0);
  if (!std::regex_search(output, std::regex(pattern)))
    fail(__FILE__, __LINE__, pattern.c_str(), output.c_str());
}

std::string failsAt(int line) {
  return ".*sanitizer.hip:" + std::to_string(line) + ":.*hipErrorLaunchFailure";
}

int main(int count, char** arguments) {
  if (count > 1)
    plant(arguments[1]);
  expectOutput("race", "races at address .* offset 36 of the device allocation" + failsAt(sumLine));
  expectOutput("unwritten", "lane (8|40): the value stored depends on .* offset 40 of the device" +
                                failsAt(scaleLine));
  expectOutput("written", "^hipSuccess");
  expectOutput("counter", "that nothing wrote" + failsAt(countLine));
  expectOutput("barrier", "lane 7: this lane misses a barrier" + failsAt(barrierLine));
  return pass();
}
