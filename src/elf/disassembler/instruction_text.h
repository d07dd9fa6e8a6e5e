// One instruction's text, which has been assembled again and found to give the same bytes.
#pragma once

#include "asm/decoder.h"
#include "asm/instruction_parser.h"

namespace swell {

class InstructionText {
public:
  explicit InstructionText(const Subtarget& target);

  /// `bytes` are all of the instruction's. `unresolved`, unless it is empty, stands for its literal
  /// or its branch target. Returns false, with text that is only a comment, if no text gives them.
  bool print(std::string& out, Decoded decoded, std::span<const uint8_t> bytes,
             std::string_view unresolved);

private:
  bool tryText(std::string& out, Decoded& decoded, std::span<const uint8_t> bytes,
               std::string_view unresolved);

  Expressions expressions_;
  InstructionParser parser_;
};

} // namespace swell
