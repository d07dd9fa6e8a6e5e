// Emits machine instructions within the limits on literals and on the constant bus, and keeps track
// of what SCC and M0 hold.
#pragma once

#include "select/operand_former.h"

namespace swell::selection {

class Emitter : public OperandFormer {
public:
  explicit Emitter(Function& function);

  bool keepsM0 = false;               ///< LDS accesses need M0 to be all ones.
  Value inScc;                        ///< The generic boolean that SCC holds.
  Inst* last = nullptr;               ///< What `emit` made last.
  const Inst* lastSelected = nullptr; ///< The generic instruction before the one in hand.

  /// Emits a machine instruction, with its sources made legal. Returns its first result.
  Value emit(Opcode opcode, OperandList sources, InstFlags flags = {});
  Value emitInto(Opcode opcode, OperandList defs, OperandList sources, InstFlags flags = {});
  Value emitEither(bool scalar, Opcode scalarOpcode, Opcode vectorOpcode, Operand a, Operand b);
  Operand laneMask(Operand operand);
  bool fitsConstantBus(OperandList sources) const;

private:
  bool shortenForLiteral(Opcode& opcode, std::span<Operand> sources);
  bool shortenMultiplyAdd(Opcode& opcode, std::span<Operand> sources);
};

} // namespace swell::selection
