#include "support/mapped_file.h"

#include "support/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace swell {

MappedFile::MappedFile(const std::string& path) {
  struct stat status{};
  bool isPlain = path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  if (int file = isPlain ? open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1; file >= 0) {
    auto size = static_cast<size_t>(status.st_size);
    void* start = size > kMaxInputBytes
                      ? MAP_FAILED
                      : mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    close(file);
    if (start != MAP_FAILED)
      mapped_ = {static_cast<const char*>(start), size};
  }
  if (mapped_.empty())
    copy_ = readFile(path);
}

MappedFile::~MappedFile() {
  if (!mapped_.empty())
    munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

} // namespace swell
