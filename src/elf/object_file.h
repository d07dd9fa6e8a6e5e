// A code object's sections, symbols and relocations, before ELF gives them offsets and addresses.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace swell {

/// In the order in which a loadable object lays them out.
enum class SectionKind : uint8_t {
  Note,
  ReadOnly,
  Text,
  ReadOnlyAfterRelocation,
  Data,
  Zeroed,
  Debug
};

/// NT_AMDGPU_METADATA, and the name that goes with it.
constexpr uint32_t kMetadataNote = 32;
constexpr std::string_view kNoteOwner{"AMDGPU\0", 7};

/// The values are those of R_AMDGPU_*. A file may hold any other of 32 bits.
enum class RelocationType : uint32_t {
  None = 0,
  Absolute32Low = 1,
  Absolute32High = 2,
  Absolute64 = 3,
  Relative64 = 5, ///< R_AMDGPU_REL64
  Absolute32 = 6,
  GotRelative32Low = 8,
  GotRelative32High = 9,
  Relative32Low = 10,
  Relative32High = 11,
  LoadBase64 = 13, ///< R_AMDGPU_RELATIVE64
};

struct ObjectRelocation {
  uint64_t offset = 0;
  uint32_t symbol = 0;
  RelocationType type = RelocationType::Absolute64;
  int64_t addend = 0;
};

struct ObjectSection {
  std::string name;
  SectionKind kind = SectionKind::ReadOnly;
  uint64_t alignment = 1;
  uint64_t size = 0;
  std::string bytes; // empty when zeroed
  std::vector<ObjectRelocation> relocations;
};

struct ObjectSymbol {
  static constexpr uint32_t kUndefined = ~0U;

  std::string name;
  uint32_t section = kUndefined;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint8_t type = 0;       // STT_*
  uint8_t binding = 0;    // STB_*
  uint8_t visibility = 0; // STV_*

  bool isDefined() const { return section != kUndefined; }
};

struct ObjectFile {
  uint32_t flags = 0; // e_flags
  uint8_t osAbi = 0;
  uint8_t abiVersion = 0;
  std::vector<ObjectSection> sections;
  std::vector<ObjectSymbol> symbols;
};

/// An object for a linker.
std::string writeRelocatable(const ObjectFile& object);

/// The shared object that a linker would make of `writeRelocatable(object)` alone.
std::string writeLoadable(const ObjectFile& object);

} // namespace swell
