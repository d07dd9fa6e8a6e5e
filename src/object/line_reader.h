// Finds the source line of an address in a linked object's .debug_line, of DWARF 2 to 5.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace swell {

/// A loader ignores these sections, so a file whose table is missing or damaged just has no lines.
class LineReader {
public:
  LineReader() = default;
  explicit LineReader(std::span<const uint8_t> elf);

  /// "file:line:column", without the column if it is unknown. Empty if the line is.
  std::string find(uint64_t address) const;

private:
  std::string lines_;
  std::string strings_; ///< .debug_line_str
};

} // namespace swell
