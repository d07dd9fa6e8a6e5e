// Finds the inlined calls that cover an address, in a linked object's .debug_info of DWARF 4 or 5.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace swell {

/// The contents of .debug_info, and of the sections that it points into.
struct DebugEntries {
  std::string info;
  std::string abbreviations;
  std::string addresses;
  std::string ranges;
  std::string rangeLists;
};

struct InlinedCalls {
  struct Call {
    uint64_t file;
    uint32_t line;
    uint32_t column;
  };

  /// The offset in .debug_line of the program that numbers the files.
  uint64_t lineProgram = 0;
  /// Outermost first.
  std::vector<Call> calls;
};

/// Throws Error if the sections are damaged.
InlinedCalls findInlinedCalls(const DebugEntries& sections, uint64_t address);

} // namespace swell
