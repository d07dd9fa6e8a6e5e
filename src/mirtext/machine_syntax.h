// How LLVM spells a machine instruction: the name and the operand list that it has on each
// processor, and the parts of the name that its operands decide.
#pragma once

#include "mirtext/syntax.h"

namespace swell {

/// One explicit operand in the text of a machine instruction.
struct Slot {
  enum class Kind : uint8_t {
    Operand,
    Modifiers, ///< srcN_modifiers.
    Clamp,
    OutputModifier,
    Zero,      ///< op_sel and its kin, whose bits LLVM keeps in srcN_modifiers.
    Addresses, ///< All of an image instruction's.
    IsArray,   ///< `da`, which stands for the dimension before GFX10.
  };
  Kind kind = Kind::Operand;
  uint8_t operand = 0;
};

/// The slots after the opcode, in order. With `true16`, those of the form that names half
/// registers.
SmallVector<Slot, 24> sourceSlots(Opcode opcode, const Subtarget& target, bool true16);

/// The operand flags that srcN_modifiers holds.
uint8_t slotModifierBits(Opcode opcode);
/// Does bit 3 of this operand's modifiers select the result's high half?
bool holdsResultHalf(Opcode opcode, unsigned operand, bool true16);

/// LLVM gives DPP8's `fi` as the value that it puts in the field of src0.
bool isDpp8Fetch(Opcode opcode, unsigned operand);

/// Is it written in the `_t16` form? That is so where the `_fake16` one cannot name a high half.
bool usesTrue16(const Function& function, const Inst& inst);
/// The addresses of an image instruction as LLVM lists them, each with its size.
SmallVector<Operand> listedAddresses(const Function& function, const Inst& inst);
std::string machineName(const Function& function, const Inst& inst);
/// Takes from LLVM's name what the operands decide, and what only steers LLVM's own passes.
std::string plainMachineName(std::string_view name);
/// The name of the load or store that reaches a register's high half.
std::string highHalfName(Opcode opcode);

/// The implicit operand that LLVM wants and no opcode flag gives, if there is one.
std::string_view extraImplicitOperand(Opcode opcode);

} // namespace swell
