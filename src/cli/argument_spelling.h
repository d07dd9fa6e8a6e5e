// The spellings of `swell run --arg`, such as `f32:2.5` and `x.npy`.
#pragma once

#include "emulator/launch.h"

namespace swell {

/// An argument as it was spelt. An image or buffer has a path; a sampler's bytes are its
/// descriptor.
struct ArgumentSpelling {
  emulator::Argument argument;
  std::string path;
  bool normalized = false;
};

/// Throws if the text is none of them.
ArgumentSpelling parseArgument(const std::string& text);

/// Says what is wrong with the spelling of an argument; empty if nothing is. It opens no file.
std::string checkArgumentSpelling(const std::string& text);

inline std::vector<uint8_t> bytesAt(const void* data, size_t size) {
  const auto* bytes = static_cast<const uint8_t*>(data);
  return {bytes, bytes + size};
}

} // namespace swell
