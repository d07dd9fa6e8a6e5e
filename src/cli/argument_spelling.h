// The spellings of `swell run --arg`, such as `f32:2.5` and `x.npy`.
#pragma once

#include "emulator/launch.h"

namespace swell {

/// An argument as it was spelt. An image or buffer has a path, and a sampler has flags.
struct ArgumentSpelling {
  emulator::Argument argument;
  std::string path;
  bool normalized = false;
  uint32_t samplerFlags = 0;
};

/// Throws if the text is none of them.
ArgumentSpelling parseArgument(const std::string& text);

/// Says what is wrong with the spelling of an argument; empty if nothing is. It opens no file.
std::string checkArgumentSpelling(const std::string& text);

} // namespace swell
