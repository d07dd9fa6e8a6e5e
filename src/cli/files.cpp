#include "cli/files.h"

#include "elf/elf_reader.h"
#include "support/error.h"

#include <filesystem>

namespace swell {

std::string inputName(std::string_view path) {
  return std::string(path == "-" ? "<stdin>" : path);
}

bool isCodeObject(std::string_view contents) {
  return looksLikeElf({reinterpret_cast<const uint8_t*>(contents.data()), contents.size()});
}

void createFolder(const std::string& path) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error); error)
    fail("cannot create '{}': {}", path, error.message());
}

} // namespace swell
