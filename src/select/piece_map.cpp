#include "select/piece_map.h"

#include "target/intrinsics.h"

namespace swell::selection {

PieceMap::PieceMap(Function& function)
    : GenericView(function), genericCount_(function.values.size()), firstPiece_(genericCount_) {
  pieces_.reserve(genericCount_ * 3 / 2);
  function.values.reserve(genericCount_ * 2);
}

unsigned PieceMap::pieceCount(Operand operand) const {
  if (operand.dwords)
    return operand.dwords;
  return operand.isValue()                            ? type(operand.value()).dwords()
         : operand.kind == OperandKind::HighImmediate ? 2
                                                      : 1;
}

Operand PieceMap::piece(Operand operand, unsigned position) const {
  operand.flags = {};
  if (isGeneric(operand))
    return pieces_[firstPiece_[operand.value()] + operand.offset + position];
  if (operand.isConstant())
    return imm(wideBitsOf(operand) >> 32 * position);
  return pieceCount(operand) > 1 ? operand.part(position) : operand;
}

Pieces PieceMap::pieces(Operand operand) const {
  Pieces parts;
  for (unsigned i = 0, count = pieceCount(operand); i < count; ++i)
    parts.push_back(piece(operand, i));
  return parts;
}

Bank PieceMap::bankOf(Operand piece) const {
  return piece.isValue() && function.bank(piece.value()) == Bank::Vgpr ? Bank::Vgpr : Bank::Sgpr;
}

void PieceMap::define(Value generic, Operand source) {
  defineAs(generic, {source});
}

void PieceMap::defineAs(Value generic, OperandList parts) {
  size_t first = pieces_.size();
  for (Operand part : parts)
    for (unsigned i = 0, count = pieceCount(part); i < count; ++i)
      pieces_.push_back(piece(part, i));
  pieces_.resize(first + type(generic).dwords());
  firstPiece_[generic] = first;
}

bool PieceMap::isWhole(std::span<const Operand> parts, Bank bank) const {
  Operand first = parts[0];
  unsigned alignment = parts.size() == 1    ? 1
                       : bank == Bank::Vgpr ? (target.has(Feature::Gfx90aInsts) ? 2 : 1)
                       : parts.size() == 2  ? 2
                                            : 4;
  bool isRun = first.isValue() && bankOf(first) == bank && first.offset % alignment == 0;
  for (unsigned i = 1; isRun && i < parts.size(); ++i)
    isRun = parts[i] == first.part(i);
  return isRun;
}

uint32_t PieceMap::constantArgument(const Inst& inst, unsigned position) const {
  Operand argument = piece(inst.source(position + 1));
  if (!argument.isImmediate())
    fail(inst.location, "argument {} of {} must be a constant", position + 1,
         info(inst.intrinsic()).name);
  return argument.payload & lowBits(type(inst.source(position + 1)).bits());
}

} // namespace swell::selection
