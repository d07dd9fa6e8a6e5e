// Fuzzes the reader of .npy files, through a file in memory.
#include "cli/npy.h"

#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace swell;
  int file = memfd_create("input.npy", 0);
  SWELL_CHECK(write(file, data, size) == static_cast<ssize_t>(size));
  fuzz::mayRefuse({}, [&] { const NpyArray array(fmt::format("/proc/self/fd/{}", file)); });
  close(file);
  return 0;
}
