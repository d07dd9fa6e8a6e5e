#include "cli/npy.h"

#include "support/error.h"
#include "support/file.h"

#include <algorithm>

namespace swell {
namespace {

/// `bytes` are any number of elements of the type.
void swapBytes(const NpyType& type, std::span<uint8_t> bytes) {
  for (auto next = bytes.begin(); type.isBigEndian() && next != bytes.end();) {
    std::reverse(next, next + type.swappedBytes);
    next += type.swappedBytes;
    for (const NpyType& field : type.fields) {
      swapBytes(field, {next, field.size * field.count});
      next += field.size * field.count;
    }
  }
}

/// Makes an array of this shape in Fortran order one in C order. It follows the cycles of the
/// permutation, which needs a bit for each element and no second array.
void reverseAxes(std::span<const uint64_t> shape, size_t elementSize, std::span<uint8_t> bytes) {
  if (bytes.empty())
    return;
  const auto destinationOf = [&](uint64_t index) {
    uint64_t destination = 0;
    for (const uint64_t extent : shape) {
      destination = destination * extent + index % extent;
      index /= extent;
    }
    return destination;
  };
  std::vector<bool> isPlaced(bytes.size() / elementSize);
  for (uint64_t start = 0; start < isPlaced.size(); ++start) {
    if (isPlaced[start])
      continue;
    uint8_t* held = &bytes[start * elementSize];
    for (uint64_t next = destinationOf(start); next != start; next = destinationOf(next)) {
      std::swap_ranges(held, held + elementSize, &bytes[next * elementSize]);
      isPlaced[next] = true;
    }
  }
}

} // namespace

NpyArray::NpyArray(const std::string& path) try
    : file_(readFile(path, SIZE_MAX)), header_(parseNpyHeader(path, file_)) {
  swapBytes(type(), data());
  if (header_.isFortranOrder)
    reverseAxes(shape(), type().size, data());
} catch (const std::bad_alloc&) {
  fail("the host has too little memory to read '{}'", path);
}

void NpyArray::write(const std::string& path) && {
  swapBytes(type(), data());
  if (header_.isFortranOrder)
    reverseAxes(std::vector(shape().rbegin(), shape().rend()), type().size, data());
  writeFile(path, file_);
}

} // namespace swell
