#include "select/elements.h"

#include "select/system.h"

#include <algorithm>

namespace swell::selection {

using enum Opcode;

/// A lane mask, which accesses with the same index share, or else SCC.
static Value indexDiffers(Emitter& isel, Operand index, unsigned element, bool scalar) {
  if (scalar)
    return isel.emit(S_CMP_LG_U32, {index, imm(element)});
  uint64_t detail = uint64_t{element} << 8 | static_cast<uint64_t>(Bank::Vcc);
  return isel
      .reuse(index, detail, [&] { return isel.emit(V_CMP_NE_U32_e64, {index, imm(element)}); })
      .value();
}

/// The width of the tuple in which a uniform index can pick among `count` elements of `size`
/// dwords, or 0 where selects are better: they need no tuple, and cost two instructions for each
/// element.
static unsigned indexedDwords(const PieceMap& isel, const Inst& inst, unsigned count,
                              unsigned size) {
  constexpr unsigned kFewestElements = 6;
  constexpr unsigned kWidestOddTuple = 12;
  constexpr unsigned kWidestTuple = 32;
  // The most that a work-group's size can call for.
  constexpr unsigned kRequiredWaves = 4;
  unsigned needed = count * size;
  unsigned dwords = needed <= kWidestOddTuple ? needed : std::bit_ceil(needed);
  Value index = inst.uses().back().value();
  // The legalizer pads a vector to a tuple's width. Selects leave the padding dead.
  Pieces parts = isel.pieces(inst[1].part(0, needed));
  unsigned defined = needed - std::ranges::count(parts, Operand());
  const FunctionInfo& own = isel.function.info;
  bool fits =
      dwords <= kWidestTuple && own.maxVgprs == 0 &&
      2 * dwords <= isel.target.vgprsForWaves(std::max<unsigned>(own.minWaves, kRequiredWaves));
  return fits && count >= kFewestElements && 4 * defined >= 3 * dwords && isel.isScalar(index) &&
                 !isel.isScalar(inst.result()) && isel.function.optimizing() &&
                 (isel.can(V_MOVRELS_B32_e32) || isel.can(S_SET_GPR_IDX_ON))
             ? dwords
             : 0;
}

/// Sets M0, and returns the tuple. An index that is out of range only makes poison, so it must not
/// reach another value's register.
static Operand startIndexing(Emitter& isel, const Inst& inst, unsigned count, unsigned size,
                             unsigned dwords) {
  Pieces parts = isel.pieces(inst[1].part(0, count * size));
  parts.resize(dwords);
  Operand whole = isel.tuple(parts, Bank::Vgpr);
  Operand index = isel.piece(inst.uses().back());
  Operand m0 = physical(reg::kM0);
  if (size == 1)
    isel.emitInto(S_MIN_U32, {m0}, {index, imm(count - 1)});
  else
    isel.emitInto(S_MUL_I32, {m0}, {isel.emit(S_MIN_U32, {index, imm(count - 1)}), imm(size)});
  return whole;
}

/// Otherwise a variable index becomes a compare and a select for each element.
void selectExtractElement(Emitter& isel, const Inst& inst) {
  Operand vector = inst[1];
  Type vectorType = isel.type(inst.source(0));
  if (vectorType.elementBits() % 32 != 0)
    isel.cannotSelect(inst);
  unsigned size = vectorType.element().dwords();
  if (std::optional<uint64_t> index = isel.constantOf(inst.source(1)))
    return isel.define(inst.result(),
                       *index < vectorType.count() ? vector.part(*index * size, size) : Operand());
  bool scalar = isel.isScalar(inst.result());
  unsigned count =
      std::min<uint64_t>(vectorType.count() - 1, isel.known[inst.source(1)].maximum()) + 1;
  Pieces parts = isel.pieces(vector.part(0, size));
  if (unsigned dwords = indexedDwords(isel, inst, count, size)) {
    Operand whole = startIndexing(isel, inst, count, size, dwords);
    for (unsigned i = 0; i < size; ++i)
      parts[i] =
          isel.builder.emit(INDEXED_READ, {isel.newValue(1, Bank::Vgpr)}, {whole, imm(i)})[0];
    resetM0(isel);
    return isel.defineAs(inst.result(), parts);
  }
  for (unsigned element = 1; element < count; ++element) {
    Value differs = indexDiffers(isel, isel.piece(inst[2]), element, scalar);
    for (unsigned i = 0; i < size; ++i) {
      Operand candidate = isel.piece(vector, element * size + i);
      if (!candidate.isNone())
        parts[i] = scalar ? isel.emit(S_CSELECT_B32, {parts[i], candidate})
                          : isel.emit(V_CNDMASK_B32_e64, {candidate, parts[i], differs});
    }
  }
  isel.defineAs(inst.result(), parts);
}

void selectInsertElement(Emitter& isel, const Inst& inst) {
  Type vectorType = isel.type(inst.result());
  if (vectorType.elementBits() % 32 != 0)
    isel.cannotSelect(inst);
  unsigned size = vectorType.element().dwords();
  bool scalar = isel.isScalar(inst.result());
  Known index = isel.known[inst.source(2)];
  Pieces parts = isel.pieces(inst[1]);
  if (unsigned dwords = indexedDwords(isel, inst, vectorType.count(), size);
      dwords != 0 && !index.isConstant()) {
    Operand whole = startIndexing(isel, inst, vectorType.count(), size, dwords);
    for (unsigned i = 0; i < size; ++i) {
      Operand inserted = isel.inBank(isel.piece(inst[2], i), Bank::Vgpr);
      whole = isel.builder.emit(INDEXED_WRITE, {isel.newValue(dwords, Bank::Vgpr)},
                                {whole, imm(i), inserted})[0];
    }
    resetM0(isel);
    return isel.define(inst.result(), whole);
  }
  for (unsigned element = 0; element < vectorType.count(); ++element) {
    if ((element & index.zero) != 0 || (element & index.one) != index.one)
      continue;
    Value differs = indexDiffers(isel, isel.piece(inst[3]), element, scalar);
    for (unsigned i = 0; i < size; ++i) {
      Operand& part = parts[element * size + i];
      Operand inserted = isel.piece(inst[2], i);
      if (index.isConstant() || part.isNone())
        part = inserted;
      else
        part = scalar ? isel.emit(S_CSELECT_B32, {part, inserted})
                      : isel.emit(V_CNDMASK_B32_e64, {inserted, part, differs});
    }
  }
  isel.defineAs(inst.result(), parts);
}

} // namespace swell::selection
