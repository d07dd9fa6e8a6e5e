// What selection knows of the generic function, and the tests that its patterns are made of.
//
// The selector's state is in four layers, each with the one before: GenericView, PieceMap,
// OperandFormer and Emitter. A function that selects takes the first that is enough for it.
// A pattern that folds a definition leaves it selected, for dead-code removal to delete.
#pragma once

#include "analysis/known_bits.h"
#include "mir/builder.h"
#include "mir/frame.h"

namespace swell::selection {

class GenericView {
public:
  explicit GenericView(Function& function);

  Function& function;
  const Subtarget& target;
  Builder builder;         ///< It is at the end of the block that is being selected.
  mutable KnownBits known; ///< It caches its answers.
  const IndexedVector<Value, uint32_t> useCounts;
  const FrameRegisters frame;

  bool can(Opcode opcode) const { return isAvailable(opcode, target); }
  Operand exec() const { return physical(reg::kExecLo, target.laneMaskDwords()); }
  Opcode forWave(Opcode wave32, Opcode wave64) const {
    return target.waveSize() == 32 ? wave32 : wave64;
  }

  Type type(Value value) const { return function.type(value); }
  bool isScalar(Value value) const { return function.bank(value) == Bank::Sgpr; }
  std::optional<uint64_t> constantOf(Value value) const { return function.constantOf(value); }
  /// The definition, if it has that opcode.
  const Inst* match(Value value, Opcode opcode) const {
    const Inst& def = function.def(value);
    return def.opcode == opcode ? &def : nullptr;
  }
  /// The same, if folding it here removes it.
  const Inst* matchOnlyUse(Value value, Opcode opcode) const {
    const Inst* def = match(value, opcode);
    return def && useCounts[value] == 1 && def->block == builder.block && function.optimizing()
               ? def
               : nullptr;
  }
  /// The value that this one is the complement of, if any.
  Value matchNot(Value value) const;

  [[noreturn]] void cannotSelect(const Inst& inst) const;
};

} // namespace swell::selection
