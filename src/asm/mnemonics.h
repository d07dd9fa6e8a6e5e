// The opcodes that a mnemonic can stand for on one processor, with what the text of each holds.
#pragma once

#include "asm/assembly_syntax.h"

#include <deque>
#include <unordered_map>
#include <vector>

namespace swell {

struct InstructionForm {
  struct Field {
    const NamedField* named;
    std::string_view name; ///< Without any value.
    uint8_t index;
  };
  Opcode opcode;
  bool saysLds;
  SmallVector<SyntaxSlot> slots;
  SmallVector<Field> fields;
  SmallVector<int, 4> selected; ///< The operands of `op_sel`.
};

struct Mnemonic {
  std::string written;
  Opcode base = Opcode::None;
  bool isDual = false;
  bool saysLong = false;              ///< With `_e64`.
  std::vector<InstructionForm> forms; ///< Shortest first.
};

class Mnemonics {
public:
  explicit Mnemonics(const Subtarget& target) : target_(target) {}

  /// Each spelling is looked up in the opcode table once. Throws if the processor has none such.
  const Mnemonic& find(std::string_view written);

private:
  const Subtarget& target_;
  std::deque<Mnemonic> mnemonics_;
  std::unordered_map<std::string_view, const Mnemonic*> byName_;
};

} // namespace swell
