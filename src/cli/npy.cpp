// Reads the header of a .npy file (versions 1 to 3), which is a Python dictionary in text.
#include "cli/npy.h"

#include "support/error.h"
#include "support/file.h"

#include <charconv>
#include <cstring>

namespace swell {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = 8;

/// The text from a key's value to the end of the dictionary; empty if there is no such key.
std::string_view valueOf(std::string_view dictionary, std::string_view key) {
  // The fields of a record, which come first, may have any name.
  const size_t at = key == "descr" ? dictionary.find(key) : dictionary.rfind(key);
  if (at == std::string_view::npos)
    return {};
  const size_t start = dictionary.find_first_not_of("'\": ", at + key.size());
  return start == std::string_view::npos ? std::string_view() : dictionary.substr(start);
}

bool takeNumber(std::string_view& text, uint64_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

bool parseShape(std::string_view text, std::vector<uint64_t>& shape) {
  if (!text.starts_with('('))
    return false;
  text.remove_prefix(1);
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(", "), text.size()));
    if (text.starts_with(')'))
      return true;
    if (!takeNumber(text, shape.emplace_back()))
      return false;
  }
}

} // namespace

NpyArray readNpy(const std::string& path) try {
  const std::string file = readFile(path, SIZE_MAX);
  const size_t lengthSize = file.size() > kMagic.size() && file[kMagic.size()] == 1 ? 2 : 4;
  const size_t start = kLengthOffset + lengthSize;
  if (!file.starts_with(kMagic) || file.size() < start)
    fail("'{}' is not a .npy file", path);
  uint32_t length = 0;
  std::memcpy(&length, &file[kLengthOffset], lengthSize);
  if (length > file.size() - start)
    fail("'{}' ends within its header", path);

  NpyArray array{.header = file.substr(0, start + length)};
  const std::string_view dictionary = std::string_view(array.header).substr(start);
  std::string_view type = valueOf(dictionary, "descr");
  if (type.size() < 3 || !parseShape(valueOf(dictionary, "shape"), array.shape))
    fail("'{}' has a malformed header", path);
  if (valueOf(dictionary, "fortran_order").starts_with("True"))
    fail("'{}' is in Fortran order; save numpy.ascontiguousarray of it", path);
  if (type.starts_with('>') || dictionary.find("'>") != std::string_view::npos)
    fail("'{}' is big-endian, and the GPU is little-endian", path);
  array.data.assign(file.begin() + array.header.size(), file.end());
  // A record's bytes are passed as they are, without reading its fields.
  array.kind = type.starts_with('[') ? 'V' : type[1];
  if (type.starts_with('[') && dictionary.find("'|O'") == std::string_view::npos)
    return array;
  type.remove_prefix(2);
  if (std::string_view("biufcVS").find(array.kind) == std::string_view::npos ||
      !takeNumber(type, array.elementSize))
    fail("'{}' does not hold numbers", path);
  uint64_t size = array.elementSize;
  for (const uint64_t extent : array.shape)
    if (__builtin_mul_overflow(size, extent, &size))
      fail("'{}' has a malformed header", path);
  if (size != array.data.size())
    fail("'{}' has {} bytes of data, but its shape needs {}", path, array.data.size(), size);
  return array;
} catch (const std::bad_alloc&) {
  fail("the host has too little memory to read '{}'", path);
}

void writeNpy(const std::string& path, const std::string& header, std::span<const uint8_t> data) {
  std::string contents = header;
  contents.append(reinterpret_cast<const char*>(data.data()), data.size());
  writeFile(path, contents);
}

} // namespace swell
