// The cache of the runtime's own kernels: it is filled, used and mended, and can be done without.
#include "check.h"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace fs = std::filesystem;

void fillInChild(const fs::path& cache) {
  if (fork() == 0) {
    setenv("XDG_CACHE_HOME", cache.c_str(), 1);
    DeviceArray<char> bytes(100);
    HIP(hipMemset(bytes.data(), 7, 100));
    _exit(bytes.read() == std::vector<char>(100, 7) ? 0 : 1);
  }
  int status = 1;
  EXPECT(wait(&status) > 0 && status == 0);
}

auto entries(const fs::path& cache) {
  std::map<fs::path, fs::file_time_type> times;
  for (const auto& entry : fs::directory_iterator(cache / "swell/blit"))
    times[entry] = entry.last_write_time();
  return times;
}

int main() {
  const fs::path cache = fs::absolute("cache");
  fillInChild(cache);
  const auto first = entries(cache);
  fillInChild(cache);
  EXPECT(!first.empty() && entries(cache) == first);

  for (const auto& [path, time] : first)
    fs::resize_file(path, 100);
  const auto damaged = entries(cache);
  fillInChild(cache);
  EXPECT(entries(cache) != damaged);

  std::ofstream("file") << "not a folder";
  fillInChild(fs::absolute("file"));
  return pass();
}
