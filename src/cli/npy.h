// NumPy's .npy files, as the buffers and images of `swell run`. An array is held once, and its
// numbers keep their type.
#pragma once

#include "cli/npy_header.h"

#include <span>

namespace swell {

class NpyArray {
public:
  /// Throws unless the file holds numbers or records.
  explicit NpyArray(const std::string& path);

  const NpyType& type() const { return header_.type; }
  const std::vector<uint64_t>& shape() const { return header_.shape; }

  /// Little-endian and in C order, whatever the file was.
  std::span<uint8_t> data() {
    return std::span(reinterpret_cast<uint8_t*>(file_.data()), file_.size()).subspan(header_.size);
  }

  /// Puts the data back in the layout that it came in, and writes it with the same header.
  void write(const std::string& path) &&;

private:
  std::string file_;
  NpyHeader header_;
};

} // namespace swell
