// The intrinsics that stand for one instruction of a few processors: matrix products, narrow
// conversions and the like. Such an intrinsic's variant is its row in instruction_intrinsics.def.
#pragma once

#include "target/intrinsics.h"
#include "target/opcodes.h"

namespace swell {

struct InstructionIntrinsic {
  Intrinsic kind; ///< One with IntrinsicFlag::Instruction, which gives the effects.
  std::string_view name;
  Opcode opcode;
  std::string_view signature; ///< As in read/intrinsic_table.cpp.
  /// A word for each argument, which says where it goes. N counts the instruction's sources.
  ///   N        is that source             wordN   is that SDWA selection, as a 16-bit half
  ///   highN    is that source's op_sel    byte    picks a byte of the first source
  ///   signedN  is that source's neg_lo    tohalf  picks a half of the result
  ///   clamp    is the clamp bit           tobyte  picks a byte of the result
  ///   zero     must be zero
  std::string_view places;
};

std::span<const InstructionIntrinsic> instructionIntrinsics();

} // namespace swell
