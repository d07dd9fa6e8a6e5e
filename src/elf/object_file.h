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
  Debug ///< Or any other that is not loaded.
};

// By Os.
constexpr uint8_t kOsAbis[] = {64, 65, 66, 0};
constexpr std::string_view kOsNames[] = {"amdhsa", "amdpal", "mesa3d", "unknown"};
/// The version whose EI_ABIVERSION is zero.
constexpr unsigned kFirstCodeObjectVersion = 2;

/// NT_AMDGPU_METADATA, and the name that goes with it.
constexpr uint32_t kMetadataNote = 32;
constexpr std::string_view kNoteOwner{"AMDGPU\0", 7};

/// The values are those of R_AMDGPU_*. A file may hold any other of 32 bits.
enum class RelocationType : uint32_t {
  None = 0,
  Absolute32Low = 1,
  Absolute32High = 2,
  Absolute64 = 3,
  Relative32 = 4,
  Relative64 = 5, ///< R_AMDGPU_REL64
  Absolute32 = 6,
  GotRelative32 = 7,
  GotRelative32Low = 8,
  GotRelative32High = 9,
  Relative32Low = 10,
  Relative32High = 11,
  LoadBase64 = 13, ///< R_AMDGPU_RELATIVE64
  Branch16 = 14,   ///< R_AMDGPU_REL16
};

/// By Specifier, or by Relocation.
constexpr RelocationType kRelocationOfSpecifier[] = {
    RelocationType::Absolute32,        RelocationType::Absolute32Low,
    RelocationType::Absolute32High,    RelocationType::Relative32Low,
    RelocationType::Relative32High,    RelocationType::GotRelative32Low,
    RelocationType::GotRelative32High, RelocationType::Absolute64,
    RelocationType::Relative64,        RelocationType::GotRelative32};

constexpr bool usesGot(RelocationType type) {
  return type >= RelocationType::GotRelative32 && type <= RelocationType::GotRelative32High;
}

constexpr unsigned relocationBytes(RelocationType type) {
  using enum RelocationType;
  return type == Absolute64 || type == Relative64 || type == LoadBase64 ? 8
         : type == Branch16                                             ? 2
                                                                        : 4;
}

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
  // What only assembly text gives a section.
  uint32_t type = 0;  ///< SHT_*, if not that of its kind.
  uint64_t flags = 0; ///< SHF_*, beyond those of its kind.
  uint64_t entrySize = 0;
  std::string group;
  uint32_t groupSymbol = 0;
  bool isComdat = false;
};

struct ObjectSymbol {
  static constexpr uint32_t kUndefined = ~0U;
  static constexpr uint32_t kAbsolute = kUndefined - 1;
  // The linker finds room for these two, and their offset is their alignment.
  static constexpr uint32_t kCommon = kUndefined - 2;
  static constexpr uint32_t kLds = kUndefined - 3;

  std::string name;
  uint32_t section = kUndefined;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint8_t type = 0;       // STT_*
  uint8_t binding = 0;    // STB_*
  uint8_t visibility = 0; // STV_*

  bool isDefined() const { return section != kUndefined; }
  bool isInSection() const { return section < kLds; }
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
