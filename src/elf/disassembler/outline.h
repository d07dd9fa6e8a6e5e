// What the disassembler learns of an object before it prints: its loaded sections, with the labels,
// references and descriptors in each.
#pragma once

#include "elf/descriptor_fields.h"
#include "elf/elf_reader.h"

#include <map>

namespace swell {

struct OutlineSymbol : ElfSymbol {
  std::string spelling; ///< Unique in the text, and quoted if need be.
  uint64_t offset = 0;  ///< In its section.
};

/// Bytes that hold an address, or a distance to one.
struct OutlineReference {
  std::string text;    ///< As data.
  std::string operand; ///< In an instruction.
  unsigned size = 0;
  /// Where it leads, if that is in the object. A distance counts from the reference itself.
  uint32_t section = 0;
  uint64_t offset = 0;
};

struct OutlineKernel {
  DescriptorValues values;
  uint32_t code = 0; ///< The two symbols.
  uint32_t descriptor = 0;
};

struct OutlineSection : ElfSection {
  bool isPrinted = false;
  std::string group; ///< What follows the type in `.section`.
  std::multimap<uint64_t, uint32_t> symbols;
  std::map<uint64_t, std::string> labels;
  std::map<uint64_t, OutlineReference> references;
  std::map<uint64_t, OutlineKernel> kernels;
  std::map<uint64_t, unsigned> waveSizes; ///< At each kernel's code.
  /// Each s_getpc_b64 of a linked object whose use could not be followed.
  std::vector<uint64_t> unfollowed;
};

struct ObjectOutline {
  Subtarget target; ///< With the wave size of the first kernel.
  unsigned codeObjectVersion = 0;
  std::vector<OutlineSection> sections;
  std::vector<OutlineSymbol> symbols;

  /// The target for the code from that offset to the next function.
  Subtarget targetAt(const OutlineSection& section, uint64_t offset) const;
  /// The start of the next function, or the section's end.
  uint64_t endOfCode(const OutlineSection& section, uint64_t offset) const;
};

/// Its views point into `file`.
ObjectOutline outlineObject(std::span<const uint8_t> file, unsigned waveSize);

} // namespace swell
