// NumPy's .npy files, as the buffers and images of `swell run`. The data is never converted.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace swell {

struct NpyArray {
  /// All of the file before the data. With other data of the same size it makes a file again.
  std::string header;
  /// NumPy's letter for the kind of element, such as 'f', 'i' or 'u'; 'V' for a record.
  char kind = 0;
  uint64_t elementSize = 0;
  std::vector<uint64_t> shape;
  std::vector<uint8_t> data;
};

/// Throws unless the file holds a little-endian array in C order.
NpyArray readNpy(const std::string& path);

void writeNpy(const std::string& path, const std::string& header, std::span<const uint8_t> data);

} // namespace swell
