// Identities that only a front end with no optimiser leaves: negation written as a product,
// rotation written as two shifts, and comparisons made in a wider type than they need.
#include "optimize/value_numbering.h"

#include "analysis/constant_folding.h"
#include "mir/large_vectors.h"

namespace swell {
namespace {

using enum Opcode;

/// The bits of 1.0, or none for a size that no float has.
std::optional<uint64_t> floatOne(unsigned bits) {
  constexpr std::pair<unsigned, uint64_t> kOnes[] = {
      {16, 0x3c00}, {32, 0x3f800000}, {64, 0x3ff0000000000000}};
  for (auto [size, one] : kOnes)
    if (size == bits)
      return one;
  return std::nullopt;
}

} // namespace

/// Each of these would have flushed a denormal, and quieted a NaN. A program that gives up the sign
/// of zero does not count on the second.
Value ValueNumbering::foldFloat(Inst& inst) {
  Type result = type(inst.result());
  if (function.constantOf(inst.source(0)))
    std::swap(inst[1], inst[2]);
  std::optional<uint64_t> constant = function.constantOf(inst.source(1));
  if (!constant || !inst.has(InstFlag::NoSignedZeros) ||
      !function.info.mode.denormals(result).keepsAll())
    return {};
  uint64_t magnitude = *constant & lowBits(result.bits() - 1);
  if (inst.opcode == G_FADD)
    return magnitude == 0 ? inst.source(0) : Value();
  if (magnitude != floatOne(result.bits()))
    return {};
  return magnitude == *constant ? inst.source(0) : make(G_FNEG, result, {inst[1]}, inst.flags);
}

Value ValueNumbering::foldSum(const Inst& inst) {
  for (unsigned i = 0; i < 2; ++i) {
    const Inst& first = function.def(inst.source(i));
    if (inst.opcode == G_ADD && first.opcode == G_SUB && function.isConstant(first.source(0), 0))
      return make(G_SUB, inst.source(1 - i), first.source(1));
    if (first.opcode != G_SHL || type(inst.result()) != s32)
      continue;
    const Inst* right = match(inst.source(1 - i), G_LSHR);
    if (!right || right->source(0) != first.source(0))
      continue;
    uint64_t amount = function.constantOf(right->source(1)).value_or(0);
    if (amount > 0 && amount < 32 && function.constantOf(first.source(1)) == 32 - amount)
      return make(G_FSHR, s32, {first[1], first[1], function.constant(s32, amount)});
  }
  return inst.opcode == G_ADD ? foldStridedSum(inst) : Value();
}

Value ValueNumbering::foldProduct(const Inst& inst) {
  Type result = type(inst.result());
  for (unsigned i = 0; i < 2; ++i)
    if (const Inst* bit = match(inst.source(i), G_ZEXT);
        bit && type(bit->source(0)) == s1 && result.bits() <= 64)
      return make(G_SELECT, result, {(*bit)[1], inst.source(1 - i), function.constant(result, 0)});
  return foldStride(inst);
}

/// The copies of an unrolled body then share one product. Any flags would be lost.
Value ValueNumbering::foldScaledCounter(const Inst& inst, uint64_t constant) {
  const Inst* sum = match(inst.source(0), G_ADD);
  if (!sum || !inst.flags.empty() || !match(sum->source(0), G_PHI))
    return {};
  Type result = type(inst.result());
  std::optional<uint64_t> lead = function.constantOf(sum->source(1));
  std::optional<uint64_t> scaled =
      lead ? evaluateBinary(inst.opcode, *lead, constant, result.bits()) : std::nullopt;
  if (!scaled)
    return {};
  return make(G_ADD, make(inst.opcode, sum->source(0), inst.source(1)),
              function.constant(result, *scaled));
}

/// A choice of the lesser or greater of two integers.
Value ValueNumbering::foldChoice(const Inst& inst) {
  using enum Predicate;
  const Inst* test = match(inst.source(0), G_ICMP);
  if (!test || type(inst.result()) != s32)
    return {};
  Predicate predicate = (*test)[1].predicate();
  if ((*test)[2] == inst[3] && (*test)[3] == inst[2])
    predicate = swapped(predicate);
  else if ((*test)[2] != inst[2] || (*test)[3] != inst[3])
    return {};
  if (predicate == Eq || predicate == Ne)
    return inst.source(predicate == Eq ? 2 : 1);
  bool isLess = predicate == Ult || predicate == Ule || predicate == Slt || predicate == Sle;
  Opcode opcode = predicate >= Sgt ? (isLess ? G_SMIN : G_SMAX) : (isLess ? G_UMIN : G_UMAX);
  return make(opcode, inst.source(1), inst.source(2));
}

Value ValueNumbering::foldComparisonWithConstant(const Inst& inst, uint64_t constant) {
  using enum Predicate;
  Predicate predicate = inst[1].predicate();
  if (constant == 0 && (predicate == Ult || predicate == Uge))
    return function.constant(s1, predicate == Uge);
  const Inst* extension = match(inst.source(1), G_ZEXT);
  if (extension && predicate < Sgt && type(extension->source(0)) == s32 && constant <= UINT32_MAX)
    return make(G_ICMP, s1, {predicate, (*extension)[1], function.constant(s32, constant)});
  return {};
}

/// Whether two booleans differ. Floored division asks that of two signs.
Value ValueNumbering::foldDifference(Value a, Value b) {
  auto signSource = [&](Value bit) {
    const Inst* test = match(bit, G_ICMP);
    return test && (*test)[1].predicate() == Predicate::Slt &&
                   function.isConstant(test->source(2), 0) && type(test->source(1)) == s32
               ? test->source(1)
               : Value();
  };
  if (!signSource(a) || !signSource(b))
    return make(G_XOR, a, b);
  Value signs = make(G_XOR, signSource(a), signSource(b));
  return make(G_ICMP, s1, {Predicate::Slt, signs, function.constant(s32, 0)});
}

Value ValueNumbering::foldInsertion(const Inst& inst) {
  std::optional<uint64_t> index = function.constantOf(inst.source(2));
  const Inst* vector = match(inst.source(0), G_BUILD_VECTOR);
  if (!index || *index >= type(inst.result()).count() || isLargeVector(type(inst.result())))
    return {};
  SmallVector<Operand, 16> parts;
  if (vector)
    parts.append(vector->uses());
  else
    for (Value part : elements(inst.source(0)))
      parts.push_back(part);
  parts[*index] = inst.source(1);
  return make(G_BUILD_VECTOR, type(inst.result()), parts);
}

} // namespace swell
