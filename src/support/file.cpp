#include "support/file.h"

#include "support/error.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>

namespace swell {
namespace {

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

bool writeAll(std::FILE* file, std::string_view contents) {
  return file && (file == stdout || std::setvbuf(file, nullptr, _IONBF, 0) == 0) && std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
         std::fflush(file) == 0;
}

} // namespace

std::string readFile(const std::string& path) {
  File owned(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* file = path == "-" ? stdin : owned.get();
  struct stat status{};
  if (!file || fstat(fileno(file), &status) != 0)
    fail("cannot read '{}': {}", path, std::strerror(errno));
  std::string contents(status.st_size + 1, '\0');
  size_t size = 0;
  while ((size += std::fread(&contents[size], 1, contents.size() - size, file)) == contents.size())
    contents.resize(size * 2);
  if (std::ferror(file))
    fail("cannot read '{}': {}", path, std::strerror(errno));
  contents.resize(size);
  return contents;
}

void writeFile(const std::string& path, std::string_view contents) {
  // Renaming would replace a device, a pipe or a link, such as /dev/null, with a plain file.
  struct stat status{};
  bool inPlace = path == "-" || (lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
  std::string written = inPlace ? path : fmt::format("{}.{}.partial", path, getpid());
  File owned(path == "-" ? nullptr : std::fopen(written.c_str(), "wb"));
  // With its blocks reserved, ext4 need not flush the file when it replaces another.
  if (owned && !inPlace)
    fallocate(fileno(owned.get()), 0, 0, static_cast<off_t>(contents.size()));
  if (writeAll(path == "-" ? stdout : owned.get(), contents) &&
      (inPlace || std::rename(written.c_str(), path.c_str()) == 0))
    return;
  int cause = errno;
  if (!inPlace)
    std::remove(written.c_str());
  fail("cannot write '{}': {}", path, std::strerror(cause));
}

} // namespace swell
