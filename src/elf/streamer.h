// Builds an object from start to end: sections, their bytes, symbols and relocations. The compiler
// and the assembler both feed it, and for a module with assembly they feed the same one.
#pragma once

#include "elf/object_file.h"
#include "target/processor.h"

#include <unordered_map>

namespace swell {

constexpr uint32_t kNopWord = 0xbf800000;

class Streamer {
public:
  /// What a section may hold besides zeroed data. Code reaches data with 64-bit offsets, so this
  /// guards only swell's own memory.
  static constexpr uint64_t kMaxSectionBytes = uint64_t{1} << 31;

  void setTarget(const Subtarget& target, unsigned codeObjectVersion);

  /// Goes on in the section of that name and group, and makes it from `wanted` if there is none.
  /// Sections that differ in `unique` are apart too. Returns whether it is new.
  bool switchTo(ObjectSection wanted, uint32_t unique = 0);
  void switchTo(uint32_t section) { current_ = section; }
  uint32_t current() const { return current_; }
  ObjectSection& section() { return object.sections[current_]; }
  uint64_t offset() const { return object.sections[current_].size; }

  void append(std::string_view bytes) {
    ObjectSection& to = section();
    if (to.kind == SectionKind::Zeroed || to.size + bytes.size() > kMaxSectionBytes) [[unlikely]]
      return fill(bytes.size(), bytes);
    to.bytes += bytes;
    to.size += bytes.size();
  }
  /// `size` bytes that repeat the pattern, or zeros.
  void fill(uint64_t size, std::string_view pattern = {});
  /// Raises the section's alignment, and pads unless that takes more than `mostBytes`. With no
  /// pattern, code gets s_nop and the rest zeros.
  void align(uint64_t alignment, std::string_view pattern = {}, uint64_t mostBytes = UINT64_MAX);
  void patch(uint32_t section, uint64_t offset, std::string_view bytes);
  /// An ELF note, in `.note`. The current section stays.
  void addNote(std::string_view owner, uint32_t type, std::string_view contents);
  /// Adds the name of a tool to `.comment`. The current section stays.
  void identify(std::string_view tool);

  uint32_t addSymbol(ObjectSymbol symbol);
  /// The symbol that stands for the start of a section.
  uint32_t sectionSymbol(uint32_t section);
  void relocate(uint32_t section, ObjectRelocation relocation) {
    object.sections[section].relocations.push_back(relocation);
  }

  ObjectFile object;

private:
  std::unordered_map<std::string, uint32_t> sections_;
  std::vector<uint32_t> sectionSymbols_; ///< One more than the index, or zero.
  uint32_t current_ = 0;
};

/// "amdgcn-amd-amdhsa--gfx1100" or the like.
std::string targetId(const Subtarget& target);
/// The reverse, for the part such as "gfx90a:xnack+".
Subtarget targetOfId(std::string_view id, Os os = Os::Hsa);
void checkCodeObjectVersion(const Subtarget& target, unsigned version);

} // namespace swell
