// Emits legal instructions, folding and numbering them on the way. Splitting and lowering expose
// constants, dead halves and repeated work, and this is where they go.
#include "lower/legalize/legalizer.h"

#include "analysis/constant_folding.h"

#include <algorithm>

namespace swell {

using enum Opcode;

/// The entry for an operation: the instruction that computes it here, or none, to be filled in.
InstId& Legalizer::numbered(Opcode opcode, Type resultType, OperandList sources) {
  constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  // Against one probe, four give 0.4% less code for 0.2% more work, on the test kernels and others.
  constexpr size_t kProbes = 4;
  uint64_t hash = static_cast<uint64_t>(opcode) << 32 | resultType.raw();
  for (Operand source : sources)
    hash = (std::rotl(hash, 23) ^ source.payload) * kMultiplier;
  size_t mask = numbers_.size() - 1;
  size_t first = hash >> std::countl_zero(mask);
  for (size_t probe = 0; probe < kProbes; ++probe) {
    InstId& entry = numbers_[(first + probe) & mask];
    if (!entry)
      return entry;
    const Inst& found = function_[entry];
    if (found.opcode == opcode && type(found.result()) == resultType &&
        std::ranges::equal(found.uses(), sources))
      return dominators_.dominates(found.block, builder_.block) ? entry : entry = {};
  }
  return numbers_[first] = {};
}

Results Legalizer::emit(const Operation& operation) {
  SmallVector<Operand, 8> sources(operation.sources);
  for (Operand& source : sources)
    if (source.isValue())
      source = legal(source.value());
  if (has(operation.opcode, OpcodeFlag::Commutative) && function_.constantOf(sources[0].value()))
    std::swap(sources[0], sources[1]);
  if (Results simpler = simplify(
          {operation.opcode, operation.type, sources, operation.flags, operation.secondType});
      simpler.first)
    return simpler;

  InstId unshared;
  // Two freezes of an undefined value need not agree, and at -O0 each stays.
  bool isShared = !changesMode_ && (operation.opcode != G_FREEZE || function_.optimizing());
  InstId& entry = !isShared ? unshared : numbered(operation.opcode, operation.type, sources);
  if (entry) {
    // Nothing has been derived from the flags that go: a lowering reads only those of the operation
    // in hand, and known bits read none.
    function_[entry].flags = function_[entry].flags & operation.flags;
  } else if (reusable_ &&
             function_[reusable_].operandData + function_[reusable_].defCount ==
                 operation.sources.data() &&
             function_[reusable_].opcode == operation.opcode &&
             type(function_[reusable_].result()) == operation.type) {
    entry = std::exchange(reusable_, {});
    std::copy(sources.begin(), sources.end(), function_[entry].uses().begin());
    builder_.append(entry);
  } else {
    Operand defs[] = {function_.addValue(operation.type),
                      operation.secondType ? function_.addValue(operation.secondType) : Value()};
    builder_.emit(operation.opcode, OperandList(defs, operation.secondType ? 2 : 1), sources,
                  operation.flags);
    entry = function_.values[defs[0].value()].def;
  }
  const Inst& inst = function_[entry];
  return {inst.result(), inst.defCount > 1 ? inst.result(1) : Value()};
}

Results Legalizer::simplify(const Operation& operation) {
  if (operation.type.isVector())
    return {};
  switch (operation.opcode) {
  case G_ADD:
  case G_SUB:
  case G_MUL:
  case G_AND:
  case G_OR:
  case G_XOR:
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
  case G_UMULH:
  case G_UMIN:
  case G_UMAX:
  case G_SMIN:
  case G_SMAX:
    return simplifyBinary(operation);
  case G_UADDO:
  case G_USUBO:
  case G_UADDE:
  case G_USUBE:
    return simplifyCarry(operation);
  case G_ICMP:
    return simplifyCompare(operation);
  case G_FNEG:
  case G_FABS:
    return simplifyFloatSign(operation);
  case G_SELECT:
    if (std::optional<uint64_t> condition = constantOf(operation[0]))
      return operation[*condition ? 1 : 2];
    return operation[1] == operation[2] ? operation[1] : Value();
  case G_SEXT:
  case G_ZEXT:
    if (std::optional<uint64_t> bit = constantOf(operation[0]))
      return constant(s32, operation.opcode == G_SEXT ? -*bit : *bit);
    return {};
  case G_SEXT_INREG: {
    unsigned bits = operation.sources[1].immediate();
    if (std::optional<uint64_t> value = constantOf(operation[0]))
      return constant(s32, signExtend(*value, bits));
    return signedBits(operation[0]) <= bits ? operation[0] : Value();
  }
  case G_FSHR:
    if (std::optional<uint64_t> amount = constantOf(operation[2])) {
      if (*amount % 32 == 0)
        return operation[1];
      if (constantOf(operation[0]) == 0 || constantOf(operation[1]) == 0 ||
          (constantOf(operation[0]) && constantOf(operation[1])))
        return bitOr(shl(operation[0], 32 - *amount % 32), lshr(operation[1], *amount % 32));
    }
    return {};
  case G_PTR_ADD:
    return constantOf(operation[1]) == 0 ? operation[0] : Value();
  case G_FREEZE:
    // A load or a compare gives all its uses the same bits, unless a source is undefined.
    if (function_.optimizing() && !function_.isUndefined(operation[0]))
      if (const Inst& def = function_.def(operation[0]);
          def.memory || def.opcode == G_ICMP || def.opcode == G_FCMP)
        if (std::ranges::none_of(def.uses(), [&](Operand use) {
              return use.isValue() && function_.isUndefined(use.value());
            }))
          return operation[0];
    return {};
  default:
    return {};
  }
}

Value Legalizer::simplifyBinary(const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value a = operation[0];
  Value b = operation[1];
  unsigned bits = operation.bits();
  uint64_t ones = lowBits(bits);
  std::optional<uint64_t> right = constantOf(b);
  if (!right) {
    if (a == b && (opcode == G_XOR || opcode == G_SUB))
      return constantLike(a, 0);
    if (bits == 1 && (opcode == G_OR || opcode == G_XOR) && a != b && function_.optimizing())
      return simplifyCarryUnion(a, b);
    bool isShift = opcode == G_SHL || opcode == G_LSHR || opcode == G_ASHR;
    return (a == b && (opcode == G_AND || opcode == G_OR)) || (isShift && constantOf(a) == 0)
               ? a
               : Value();
  }
  if (std::optional<uint64_t> left = constantOf(a))
    return constantLike(a, evaluateBinary(opcode, *left, *right, bits).value_or(0));
  const Inst* inner = match(a, opcode);
  if (inner && !constantOf(inner->source(1)))
    inner = nullptr;
  uint64_t innerRight = inner ? *constantOf(inner->source(1)) : 0;
  switch (opcode) {
  case G_SUB:
    return add(a, constantLike(a, -*right));
  case G_ADD:
    return *right == 0 ? a : Value();
  case G_XOR:
    return *right == 0 ? a
           : inner     ? bitXor(inner->source(0), constantLike(a, *right ^ innerRight))
                       : Value();
  case G_OR:
    return *right == 0 ? a : *right == ones ? b : Value();
  case G_MUL:
    return *right == 0                   ? b
           : std::has_single_bit(*right) ? shl(a, std::countr_zero(*right))
                                         : Value();
  case G_UMULH:
    return *right <= 1 ? constantLike(a, 0) : Value();
  case G_AND: {
    uint64_t possible = known(a).possible();
    if ((possible & *right) == 0)
      return constantLike(a, 0);
    return (possible & ~*right) == 0 ? a
           : inner ? bitAnd(inner->source(0), constantLike(a, *right & innerRight))
                   : Value();
  }
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
    if (*right == 0 || (opcode == G_ASHR && signedBits(a) == 1))
      return a;
    if (opcode == G_SHL && bits == 32 && *right < bits && function_.optimizing()) {
      const Inst& def = function_.def(a);
      std::optional<uint64_t> first =
          def.opcode == G_LSHR || def.opcode == G_AND ? constantOf(def.source(1)) : std::nullopt;
      if (def.opcode == G_LSHR && first == *right)
        return bitAnd(def.source(0), constantLike(a, ones << *right));
      if (def.opcode == G_AND && first == ones >> *right)
        return binary(G_SHL, def.source(0), b);
    }
    if (opcode == G_ASHR && known(a).activeBits() < bits)
      return binary(G_LSHR, a, b);
    if (opcode == G_LSHR && known(a).activeBits() <= *right)
      return constantLike(a, 0);
    return inner && innerRight < bits && *right < bits - innerRight
               ? binary(opcode, inner->source(0), constant(s32, *right + innerRight))
               : Value();
  case G_UMIN:
    return known(a).maximum() <= *right ? a : Value();
  default:
    return {};
  }
}

Value Legalizer::simplifyCompare(const Operation& operation) {
  Predicate predicate = operation.sources[0].predicate();
  Value a = operation[1];
  std::optional<uint64_t> right = constantOf(operation[2]);
  if (!right)
    return constantOf(a) ? compare(swapped(predicate), operation[2], a) : Value();
  if (std::optional<uint64_t> left = constantOf(a))
    return constant(s1, evaluateCompare(predicate, *left, *right, bitsOf(a)));
  if (predicate >= Predicate::Sgt)
    return {};
  if (const Inst* bit = match(a, G_ZEXT);
      bit && *right == 0 && (predicate == Predicate::Eq || predicate == Predicate::Ne))
    return predicate == Predicate::Ne ? bit->source(0) : bitNot(bit->source(0));
  // Every value below the constant compares as the largest possible one does.
  uint64_t largest = known(a).maximum();
  return largest < *right ? constant(s1, evaluateCompare(predicate, largest, *right, bitsOf(a)))
                          : Value();
}

Value Legalizer::simplifyFloatSign(const Operation& operation) {
  uint64_t sign = uint64_t{1} << (operation.bits() - 1);
  if (std::optional<uint64_t> value = constantOf(operation[0]))
    return constant(operation.type, operation.opcode == G_FNEG ? *value ^ sign : *value & ~sign);
  const Inst* negation = match(operation[0], G_FNEG);
  return negation && operation.opcode == G_FNEG ? negation->source(0) : Value();
}

Results Legalizer::simplifyCarry(const Operation& operation) {
  bool adds = operation.opcode == G_UADDO || operation.opcode == G_UADDE;
  Value a = operation[0];
  Value b = operation[1];
  if (operation.sources.size() == 3)
    return constantOf(operation[2]) == 0 ? withCarry(adds ? G_UADDO : G_USUBO, a, b) : Results();
  std::optional<uint64_t> left = constantOf(a);
  if (std::optional<uint64_t> right = constantOf(b); right == 0 || (left && right))
    return {adds ? add(a, b) : sub(a, b),
            constant(s1, right != 0 && ((adds ? *left + *right : *left - *right) >> 32) != 0)};
  if (adds && known(a).maximum() + known(b).maximum() <= UINT32_MAX)
    return {add(a, b), constant(s1, 0)};
  return {};
}

} // namespace swell
