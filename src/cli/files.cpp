#include "cli/files.h"

#include "asm/assembly_reader.h"
#include "cli/commands.h"
#include "elf/fat_binary.h"
#include "support/error.h"

#include <filesystem>

namespace swell {

std::string inputName(std::string_view path) {
  return std::string(path == "-" ? "<stdin>" : path);
}

bool isCodeObject(std::string_view contents) {
  return looksLikeBinary(contents);
}

std::vector<FoundObject> openObjects(const std::string& path, std::string_view contents,
                                     const ObjectChoice& choice) {
  try {
    std::string log;
    ObjectChoice withFiles = choice;
    withFiles.readFile = readFile;
    std::vector<FoundObject> objects = findCodeObjects(inputName(path), contents, withFiles, log);
    fmt::print(stderr, "{}", log);
    return objects;
  } catch (const AssemblyError& error) {
    throw InputError{error.report()};
  } catch (const Error& error) {
    throw InputError{describe(error, inputName(path), {})};
  }
}

FoundObject openObject(const std::string& path, std::string_view contents,
                       const ObjectChoice& choice) {
  try {
    return onlyObject(openObjects(path, contents, choice));
  } catch (const Error& error) {
    throw InputError{describe(error, inputName(path), {})};
  }
}

void createFolder(const std::string& path) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error); error)
    fail("cannot create '{}': {}", path, error.message());
}

} // namespace swell
