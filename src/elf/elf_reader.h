// The one reader of AMDGPU ELF files. It gives two views: a loader's, through the program headers
// and the dynamic section, and a linker's, through the section headers. Every offset is checked, so
// a damaged file gives an Error. All spans and views point into the bytes that were given.
#pragma once

#include "elf/object_file.h"
#include "target/processor.h"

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

struct ElfSymbol {
  std::string name;
  uint64_t value = 0;
  uint64_t size = 0;
  uint16_t section = 0; ///< Zero unless it is in one.
  bool defined = false;
  bool absolute = false;
  bool weak = false;
  bool exported = false;
  bool function = false;
  bool oldKernel = false; ///< STT_AMDGPU_HSA_KERNEL, whose code follows an amd_kernel_code_t.
  bool common = false;
  uint8_t type = 0;       ///< STT_*
  uint8_t visibility = 0; ///< STV_*
};

struct ElfRelocation {
  uint64_t address = 0; ///< In a relocatable file, the offset in its section.
  RelocationType type = RelocationType::None;
  uint32_t symbol = 0;
  int64_t addend = 0;
};

struct ElfHeader {
  uint32_t flags = 0;
  uint8_t abiVersion = 0;
  bool isRelocatable = false;
  uint8_t osAbi = 0;
};

struct LoadableElf : ElfHeader {
  std::vector<LoadSegment> segments;
  std::vector<ElfSymbol> symbols;
  std::vector<ElfRelocation> relocations;
  /// The MessagePack document of each NT_AMDGPU_METADATA note; a linked object has one per input.
  std::vector<std::span<const uint8_t>> metadata;
};

struct ElfSection {
  std::string_view name;
  std::span<const uint8_t> contents;
  bool loaded = false; ///< Its contents are part of the program's memory.
  bool executable = false;
  bool compressed = false;
  // As its header has them.
  uint32_t type = 0;
  uint32_t info = 0;
  uint64_t flags = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  uint64_t alignment = 0;
  uint64_t entrySize = 0;
};

struct LinkableElf {
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;
  /// For each section. Only a relocatable file has any.
  std::vector<std::vector<ElfRelocation>> relocations;
};

inline std::span<const uint8_t> asBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}
inline std::string_view asText(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool looksLikeElf(std::span<const uint8_t> bytes);
bool isForAmdGpu(std::span<const uint8_t> elf);

/// Null if swell does not know it.
const Processor* findProcessorOf(const ElfHeader& header);
/// Throws if swell does not know its processor.
Subtarget targetOfHeader(const ElfHeader& header);

ElfHeader readElfHeader(std::span<const uint8_t> bytes);
LoadableElf readLoadableElf(std::span<const uint8_t> bytes);
std::vector<ElfSection> readSections(std::span<const uint8_t> bytes);
LinkableElf readLinkableElf(std::span<const uint8_t> bytes);
/// The sections of a 64-bit file for any machine.
std::vector<ElfSection> readHostSections(std::span<const uint8_t> bytes);
/// The MessagePack of each metadata note in a section.
std::vector<std::span<const uint8_t>> readMetadataNotes(std::span<const uint8_t> notes);

} // namespace swell
