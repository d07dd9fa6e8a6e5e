// DWARF 4 for line tables: .debug_line, and one compile unit that lists the functions, without
// which tools would not look for it.
#pragma once

#include "elf/emit.h"

namespace swell {

struct DebugSection {
  /// Where the bytes have zeros that stand for an address.
  struct Reference {
    uint32_t offset = 0;
    /// 8 bytes for a place in this function, or if there is none, 4 for the start of `section`.
    GlobalId function;
    uint32_t section = 0;
    uint64_t addend = 0;
  };
  std::string_view name;
  std::string bytes;
  std::vector<Reference> references;
};

/// In assembly, `.loc` directives take the place of this section's bytes.
constexpr uint32_t kLineSection = 3;

/// The table that the functions' lines refer to, or null if none has any.
const LineTable* lineTableOf(std::span<const EmittedFunction> functions);

/// Empty if no function has lines.
std::vector<DebugSection> debugSections(const Module& module,
                                        std::span<const EmittedFunction> functions);

} // namespace swell
