#include "lower/legalize/regrouping.h"

#include "lower/legalize/retyping.h"

namespace swell::legalization {

using enum Opcode;

/// Only an undefined value can differ between its uses: poison is whatever the hardware gave. When
/// optimizing, each dword is frozen alone so that the constant ones stay constants. Otherwise a
/// value is frozen whole, in the type that LLVM widens it to.
Results lowerFreeze(LegalBuilder& mir, const Operation& operation) {
  constexpr unsigned kWidestOddScalar = 256;
  Value value = operation[0];
  Type whole = operation.type;
  bool inParts = mir.function.optimizing();
  if (!inParts && whole.isVector() && whole.elementBits() < 16) {
    bool pads = whole.elementBits() > 1 && whole.count() % 2 != 0;
    Value wide = mir.cast(mir.build(G_ANYEXT, whole.withElement(s32), {value}),
                          Type::vector(whole.count() + pads, s32));
    return mir.build(G_TRUNC, whole, {mir.cast(mir.unary(G_FREEZE, wide), whole.withElement(s32))});
  }
  Bits bits;
  for (unsigned offset = 0; Type part : inParts ? partsOf(whole) : tuplesOf(whole)) {
    Type container = containerOf(part);
    if (part.isScalar() && (container != part || part.bits() > kWidestOddScalar))
      container = Type::scalar(std::bit_ceil(container.bits()));
    Value frozen = mir.legal(mir.cast(mir.extract(value, offset, part), container));
    mir.append(bits,
               inParts && mir.function.constantOf(frozen) ? frozen
                                                          : mir.emit(G_FREEZE, container, {frozen}),
               0, part.bits());
    offset += part.bits();
  }
  return mir.fromBits(whole, bits);
}

Results regroup(LegalBuilder& mir, const Operation& operation) {
  Bits bits;
  switch (operation.opcode) {
  case G_CONSTANT:
    return mir.constant(operation.type, operation.sources[0].payload |
                                            uint64_t{operation.sources[1].payload} << 32);
  case G_IMPLICIT_DEF:
    return mir.function.undefined(operation.type);
  case COPY:
  case G_BITCAST:
  case G_ASSERT_SEXT:
  case G_ASSERT_ZEXT:
  case G_ASSERT_ALIGN:
  case G_CONSTANT_FOLD_BARRIER:
    return mir.cast(operation[0], operation.type);
  case G_EXTRACT_SUBVECTOR:
    return mir.extract(operation[0],
                       operation.sources[1].immediate() * operation.type.elementBits(),
                       operation.type);
  case G_EXTRACT:
    return mir.extract(operation[0], operation.sources[1].immediate(), operation.type);
  case G_INSERT:
  case G_INSERT_SUBVECTOR: {
    unsigned offset = operation.sources[2].immediate() *
                      (operation.opcode == G_INSERT ? 1 : operation.type.elementBits());
    unsigned end = offset + mir.bitsOf(operation[1]);
    mir.append(bits, operation[0], 0, offset);
    mir.append(bits, operation[1]);
    mir.append(bits, operation[0], end, operation.bits() - end);
    return mir.fromBits(operation.type, bits);
  }
  case G_TRUNC:
  case G_ANYEXT:
  case G_SEXT:
  case G_ZEXT:
  case G_PTRTOINT:
  case G_INTTOPTR:
    // With no instruction that packs two halves, LLVM keeps this form whole.
    if (operation.opcode == G_TRUNC && operation.type.element() == s16 &&
        operation.type.isVector() && mir.type(operation[0]).element() == s32 &&
        !mir.target.has(Feature::PackedMath))
      return operation.type == v2s16 ? mir.emit(operation) : splitVector(mir, operation, true);
    if (operation.type.isVector())
      return splitVector(mir, operation, false);
    return mir.resize(operation.opcode == G_SEXT || operation.opcode == G_ANYEXT ? operation.opcode
                                                                                 : G_ZEXT,
                      operation[0], operation.type);
  default:
    for (Operand source : operation.sources)
      mir.append(bits, source.value(), 0, operation.bits() / operation.sources.size());
    return mir.fromBits(operation.type, bits);
  }
}

} // namespace swell::legalization
