// Reads a loadable AMDGPU code object as a loader does: through its program headers and dynamic
// section, never its section headers. Every offset is checked, so a damaged file gives an Error.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace swell {

struct LoadSegment {
  uint64_t address = 0;
  uint64_t memorySize = 0;
  std::span<const uint8_t> contents;
  bool writable = false;
  bool executable = false;
};

struct DynamicSymbol {
  std::string name;
  uint64_t value = 0;
  uint64_t size = 0;
  bool defined = false;
  bool absolute = false;
  bool weak = false;
  bool function = false;
};

struct DynamicRelocation {
  uint64_t address = 0;
  uint32_t type = 0;
  uint32_t symbol = 0;
  int64_t addend = 0;
};

/// The spans point into the bytes given to readLoadableElf.
struct LoadableElf {
  uint32_t flags = 0;
  uint8_t abiVersion = 0;
  std::vector<LoadSegment> segments;
  std::vector<DynamicSymbol> symbols;
  std::vector<DynamicRelocation> relocations;
  /// The MessagePack document of each NT_AMDGPU_METADATA note; a linked object has one per input.
  std::vector<std::span<const uint8_t>> metadata;
};

bool looksLikeElf(std::span<const uint8_t> bytes);

LoadableElf readLoadableElf(std::span<const uint8_t> bytes);

} // namespace swell
