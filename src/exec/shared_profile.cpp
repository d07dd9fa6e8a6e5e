#include "exec/shared_profile.h"

#include "exec/gpu.h"
#include "support/file.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <unistd.h>
#include <utility>

namespace swell::exec {

void SharedProfile::add(const emulator::CodeObject& object, const emulator::Kernel& kernel,
                        const runtime::Profiler& profiler) {
  const std::scoped_lock lock(mutex_);
  gathered_.add(object, kernel, profiler);
}

void SharedProfile::flush() {
  const std::scoped_lock lock(mutex_);
  if (gathered_.kernels.empty())
    return;
  // Writing replaces the file, so processes take turns by a lock on its folder.
  const int folder = open(std::filesystem::path(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  flock(folder, LOCK_EX);
  try {
    runtime::Profile all = runtime::Profile::fromJson(readFile(path_));
    all.merge(std::exchange(gathered_, {}));
    writeFile(path_, all.toJson());
  } catch (const std::exception& error) {
    complain(fmt::format("cannot add to the profile '{}': {}", path_, error.what()));
  }
  close(folder);
}

} // namespace swell::exec
