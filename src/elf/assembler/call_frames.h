// The `.cfi_` directives, and the `.debug_frame` that they make. Nothing unwinds on a GPU but a
// debugger, so there is never an `.eh_frame`.
#pragma once

#include "asm/expression.h"
#include "elf/streamer.h"

namespace swell {

class CallFrames {
public:
  static constexpr std::string_view kPrefix = ".cfi_";

  /// False if there is no such directive.
  bool read(std::string_view name, AssemblyLexer& lexer, Expressions& expressions);
  void write(Streamer& streamer) const;

private:
  struct Frame {
    SourceLocation location;
    SectionOffset start;
    uint64_t reached = 0; ///< The offset that its rules have come to, or its end.
    std::string rules;
  };

  void advance(SectionOffset place);

  std::vector<Frame> frames_;
  bool isOpen_ = false;
};

} // namespace swell
