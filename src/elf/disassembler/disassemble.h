// A code object as assembly text, from which an assembler makes the same code, data, descriptors,
// symbols and metadata. Sections that are not loaded are left out.
#pragma once

#include <string>
#include <string_view>

namespace swell {

struct DisassembleOptions {
  /// For a file with no kernel, whose descriptor would say. Zero is the processor's usual size.
  unsigned waveSize = 0;
  bool showsEncodings = false; ///< Each instruction's address and words, as a comment.
  /// If not empty, only the code of the function with this symbol.
  std::string function;
};

std::string disassemble(std::string_view file, const DisassembleOptions& options = {});

} // namespace swell
