// A finished function's machine instructions one by one, as the emitter writes them.
#pragma once

#include "mir/function.h"

namespace swell {

/// A VOPD pair is one, and a pseudo-instruction can be several.
struct ListedInstruction {
  InstId origin; ///< None for what the emitter adds before the first block.
  Opcode opcode;
  uint32_t offset;     ///< In the code, in bytes.
  uint32_t textOffset; ///< Its text runs from here to the end of the line.
};

struct Listing {
  std::vector<ListedInstruction> instructions;
  std::vector<uint32_t> blockOffsets; ///< In words, and then the function's end.
  std::string text;
};

Listing listFunction(const Function& function);

} // namespace swell
