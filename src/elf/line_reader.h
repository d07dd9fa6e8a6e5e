// Finds the source line of an address in a linked object's .debug_line, of DWARF 2 to 5.
#pragma once

#include "elf/inlined_calls.h"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace swell {

struct SourcePlace {
  std::string file;
  uint32_t line = 0; ///< 0 if it is unknown, as for the column.
  uint32_t column = 0;
};

/// A loader ignores these sections, so a file whose table is missing or damaged just has no lines.
class LineReader {
public:
  LineReader() = default;
  explicit LineReader(std::span<const uint8_t> elf);

  SourcePlace find(uint64_t address) const { return findAll({&address, 1})[0]; }
  /// The addresses ascend. It reads the table once.
  std::vector<SourcePlace> findAll(std::span<const uint64_t> addresses) const;
  /// The calls whose inlining brought the address's code there, innermost first.
  std::vector<SourcePlace> findCalls(uint64_t address) const;

private:
  DebugEntries entries_;
  std::string lines_;
  std::string strings_; ///< .debug_line_str
};

} // namespace swell
