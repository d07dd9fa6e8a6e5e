#include "lower/legalize/legal_builder.h"

#include "lower/legalize/carry_chains.h"
#include "lower/legalize/retyping.h"
#include "lower/legalize/rules.h"
#include "simplify/float_constants.h"

namespace swell::legalization {

using enum Opcode;

LegalBuilder::LegalBuilder(Function& function)
    : VirtualValues(function), target(function.target), has16Bits(target.has(Feature::Insts16Bit)),
      builder(function, *this, Simplifier::Code::Legal, function.values.size() * 2),
      dominators_(function) {}

Results LegalBuilder::build(const Operation& operation) {
  Rule rule = ruleFor(operation.opcode, target);
  Type resultType = operation.type;
  if (resultType == v2s32 && rule.isLegalFor(v2s32) && !readsRegisterPairs(*this, operation, 0))
    return splitVector(*this, operation, false);
  // The second step's own carry is dead if its only use is to be joined with the first's.
  if (operation.secondType == s1 && resultType == s32 && function.optimizing())
    if (Value sum = mergeCarries(*this, operation.opcode, operation.sources).first)
      return {sum, emit(operation).second};
  if (rule.isLegalFor(resultType))
    return emit(operation);
  if (resultType.isVector() && !rule.takesVectors) {
    Type pair = resultType.withCount(2);
    bool lowersPair =
        (pair == v2s16 && rule.lowersPairs) ||
        (pair == v2s32 && operation.opcode == G_FSUB && target.has(Feature::PackedF32));
    if (resultType != pair || !lowersPair || !readsRegisterPairs(*this, operation, 0))
      return splitVector(*this, operation, lowersPair || rule.isLegalFor(pair));
  } else if (rule.widenWith == G_FPEXT) {
    if (resultType == s16 && !has16Bits)
      return promote(*this, operation);
  } else if (rule.widenWith != None && resultType.bits() % 32 != 0) {
    return widen(*this, operation, rule.widenWith);
  }
  if (!rule.lower)
    unsupported(operation);
  return rule.lower(*this, operation);
}

Results LegalBuilder::produce(const Operation& operation) {
  Results results = build(operation);
  return {legal(results.first), results.second ? legal(results.second) : Value()};
}

/// Splitting and lowering expose constants, dead halves and repeated work, and this is where they
/// go.
Results LegalBuilder::emit(const Operation& operation) {
  SmallVector<Operand, 8> sources(operation.sources);
  for (Operand& source : sources)
    if (source.isValue())
      source = legal(source.value());
  if (operation.type == s1 && (operation.opcode == G_OR || operation.opcode == G_XOR) &&
      sources[0] != sources[1] && function.optimizing())
    if (Value carry = simplifyCarryUnion(*this, sources[0].value(), sources[1].value()))
      return carry;

  bool isInHand = reusable_ && function[reusable_].uses().data() == operation.sources.data() &&
                  function[reusable_].opcode == operation.opcode &&
                  type(function[reusable_].result()) == operation.type;
  // Two freezes of an undefined value need not agree, and at -O0 each stays.
  bool isShared = !changesMode && (operation.opcode != G_FREEZE || function.optimizing());
  return builder.compute(
      {operation.opcode, operation.type, sources, operation.flags, operation.secondType},
      isInHand ? std::exchange(reusable_, {}) : InstId(), isShared);
}

Results LegalBuilder::withCarry(Opcode opcode, Value a, Value b, Value carry) {
  Operand sources[] = {a, b, carry};
  if (carry)
    opcode = opcode == G_UADDO ? G_UADDE : G_USUBE;
  return build({opcode, type(a), OperandList(sources, carry ? 3 : 2), {}, s1});
}

Value LegalBuilder::constant(Type resultType, int64_t value) {
  if (resultType.isVector())
    return merge(resultType, Values(resultType.count(), constant(resultType.element(), value)));
  return resultType.bits() <= 64 ? function.constant(resultType, value)
                                 : sext(function.constant(s64, value), resultType);
}

Value LegalBuilder::floatConstant(Type resultType, double value) {
  return constant(resultType, static_cast<int64_t>(roundToFloat(value, resultType.element())));
}

Known LegalBuilder::known(Value value) {
  if (bitsOf(value) > 64 || type(value).isVector())
    return {~lowBits(bitsOf(value)), 0};
  Known result = builder.known[legal(value)];
  return {result.zero | ~lowBits(bitsOf(value)), result.one & lowBits(bitsOf(value))};
}

unsigned LegalBuilder::signedBits(Value value) {
  if (!isRegisterType(type(value)))
    return bitsOf(value);
  if (type(value) == s64 && isVirtual(value)) {
    Values halves = dwords(value);
    const Inst* sign = match(halves[1], G_ASHR);
    if (sign && sign->source(0) == halves[0] && function.isConstant(sign->source(1), 31))
      return builder.known.signedBits(halves[0]);
  }
  return builder.known.signedBits(legal(value));
}

void LegalBuilder::unsupported(const Operation& operation) const {
  fail(builder.location, "swell does not support {} of {} on {} yet", opcodeName(operation.opcode),
       toString(operation.type), function.target.processor->name);
}

} // namespace swell::legalization
