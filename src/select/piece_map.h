// What each generic value has become.
//
// Selection walks forwards. Each generic value becomes a list of pieces, one for each dword, and a
// piece is a constant, part of a machine value, or nothing if it is undefined. So regrouping bits
// costs no instruction, and a tuple is formed only where an instruction needs one. A value of
// fewer than 32 bits has junk above them. A boolean is always a lane mask; a uniform one is 0 or
// -1. (In MIR from LLVM, a uniform one can also be an s32 that is 0 or 1.)
#pragma once

#include "select/generic_view.h"

namespace swell::selection {

using Pieces = SmallVector<Operand, 16>;

/// A constant operand, as a 64-bit instruction reads it.
inline uint64_t wideBitsOf(Operand constant) {
  return constant.isImmediate() ? static_cast<uint64_t>(constant.immediate())
                                : uint64_t{constant.payload} << 32;
}

/// An Operand here may name a generic value, or part of one.
class PieceMap : public GenericView {
public:
  explicit PieceMap(Function& function);

  bool isGeneric(Operand operand) const {
    return operand.isValue() && operand.payload < genericCount_;
  }
  unsigned pieceCount(Operand operand) const;
  Operand piece(Operand operand, unsigned position = 0) const;
  Pieces pieces(Operand operand) const;
  Bank bankOf(Operand piece) const;
  /// Are they a tuple as they stand?
  bool isWhole(std::span<const Operand> parts, Bank bank) const;
  /// Did the value's one piece come from a form of that instruction?
  bool isMadeBy(Value value, Opcode opcode) const {
    Operand selected = piece(value);
    return selected.isValue() && info(function.def(selected.value()).opcode).base == opcode;
  }
  /// An intrinsic's constant argument, counting from the first.
  uint32_t constantArgument(const Inst& inst, unsigned position) const;

  void define(Value generic, Operand source);
  void defineAs(Value generic, OperandList parts);

private:
  uint32_t genericCount_;
  IndexedVector<Value, uint32_t> firstPiece_;
  std::vector<Operand> pieces_;
};

} // namespace swell::selection
