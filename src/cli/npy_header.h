// The header of a .npy file, which is a Python dictionary in text.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace swell {

/// The type of an array's elements.
struct NpyType {
  /// NumPy's letter, such as 'f', 'i' or 'u'; 'V' for a record.
  char kind = 'V';
  uint64_t size = 0;
  /// How many of it follow one another, as a field of a record.
  uint64_t count = 1;
  /// The size of each big-endian number in it, of which a complex number has two. 0 if none.
  uint64_t swappedBytes = 0;
  /// With the padding between them. It is empty unless one of them is big-endian.
  std::vector<NpyType> fields;

  bool isBigEndian() const { return swappedBytes != 0 || !fields.empty(); }
};

struct NpyHeader {
  NpyType type;
  std::vector<uint64_t> shape;
  bool isFortranOrder = false;
  /// Where the data starts.
  size_t size = 0;
};

/// Throws unless `file` is a whole array of numbers or records, in version 1 to 3 of the format.
NpyHeader parseNpyHeader(const std::string& path, std::string_view file);

} // namespace swell
