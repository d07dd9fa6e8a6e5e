// Rules for scalar floats. Each gives the same bits as the operation, unless a fast-math flag
// allows others, or the source is a signalling NaN, which LLVM's rules let pass unquieted.
#include "simplify/simplifier.h"

#include "simplify/float_constants.h"

#include <algorithm>
#include <cmath>

namespace swell {
namespace {

using enum Opcode;

std::optional<double> floatOf(const Function& function, Value value) {
  std::optional<uint64_t> bits = function.constantOf(value);
  return bits ? decodeFloat(*bits, function.type(value), function.info.mode) : std::nullopt;
}

Value floatConstant(Function& function, Type type, std::optional<double> value) {
  std::optional<uint64_t> bits =
      value ? encodeFloat(*value, type, function.info.mode) : std::nullopt;
  return bits ? function.constant(type, *bits) : Value();
}

/// A conversion between a constant float and an integer, or a scaling by a constant integer.
Value foldMixedConstants(Function& function, const Operation& operation) {
  constexpr unsigned kDoubleDigits = 53;
  constexpr unsigned kExponentBits = 10;
  unsigned from = function.type(operation[0]).bits();
  uint64_t bits = *function.constantOf(operation[0]);
  if (operation.opcode == G_SITOFP || operation.opcode == G_UITOFP) {
    int64_t number =
        operation.opcode == G_SITOFP ? signExtend(bits, from) : static_cast<int64_t>(bits);
    bool isExact =
        fitsSigned(number, kDoubleDigits) && (operation.opcode == G_SITOFP || number >= 0);
    return isExact ? floatConstant(function, operation.type, static_cast<double>(number)) : Value();
  }
  std::optional<double> value = floatOf(function, operation[0]);
  if (!value)
    return {};
  if (operation.opcode == G_FLDEXP) {
    std::optional<uint64_t> power = function.constantOf(operation[1]);
    int64_t exponent = power ? signExtend(*power, function.type(operation[1]).bits()) : INT64_MAX;
    return fitsSigned(exponent, kExponentBits)
               ? floatConstant(function, operation.type,
                               std::ldexp(*value, static_cast<int>(exponent)))
               : Value();
  }
  double whole = std::trunc(*value);
  double limit = std::ldexp(1, static_cast<int>(std::min(operation.bits() - 1, kDoubleDigits)));
  bool fits = whole < limit && whole >= (operation.opcode == G_FPTOSI ? -limit : 0);
  return fits ? function.constant(operation.type, static_cast<int64_t>(whole)) : Value();
}

} // namespace

Value Simplifier::foldFloatSign(const Operation& operation) {
  Value a = operation[0];
  uint64_t sign = uint64_t{1} << (operation.bits() - 1);
  if (std::optional<uint64_t> value = function.constantOf(a))
    return constantLike(a, operation.opcode == G_FNEG ? *value ^ sign : *value & ~sign);
  const Inst& inner = function.def(a);
  if (operation.opcode == G_FNEG)
    return inner.opcode == G_FNEG ? inner.source(0) : Value();
  if (isGeneric() && (inner.opcode == G_FNEG || inner.opcode == G_FABS))
    return make(G_FABS, operation.type, {inner.source(0)});
  return {};
}

Value Simplifier::foldFloat(Operation& operation) {
  switch (operation.opcode) {
  case G_FCMP:
    return foldFloatCompare(operation);
  case G_SITOFP:
  case G_UITOFP:
  case G_FPTOSI:
  case G_FPTOUI:
  case G_FLDEXP:
    return function.constantOf(operation[0]) ? foldMixedConstants(function, operation) : Value();
  case G_IS_FPCLASS:
    return foldClassTest(operation);
  case G_FCANONICALIZE:
    // The device libraries find out the denormal mode in this way.
    if (std::optional<uint64_t> bits = function.constantOf(operation[0]);
        bits && function.info.mode.denormals(operation.type).flushesAll() &&
        isDenormal(decodeFloat(*bits, operation.type, {}).value_or(0), operation.type))
      return constantLike(operation[0], *bits & ~lowBits(operation.bits() - 1));
    break;
  case G_FFREXP:
  case G_FPOWI:
    return {};
  default:
    break;
  }
  std::array<double, 3> numbers{};
  size_t count = 0;
  for (Operand source : operation.sources)
    if (std::optional<double> number = floatOf(function, source.value()))
      numbers[count++] = *number;
  if (count == operation.sources.size())
    return floatConstant(function, operation.type,
                         evaluateFloat(operation.opcode, {numbers.data(), count}, operation.type));
  if (operation.opcode == G_FPEXT || operation.opcode == G_FPTRUNC)
    return foldFloatResize(operation);
  if (count == 0)
    return {};
  if (operation.opcode == G_FMA) {
    for (unsigned i = 0; i < 2; ++i)
      if (floatOf(function, operation[i]) == 1.0)
        return make(G_FADD, operation[1 - i], operation[2], operation.flags);
    std::optional<double> addend = floatOf(function, operation[2]);
    if (addend == 0.0 && (std::signbit(*addend) || operation.has(InstFlag::NoSignedZeros)))
      return make(G_FMUL, operation[0], operation[1], operation.flags);
    return {};
  }
  if (operation.sources.size() != 2)
    return {};
  if (function.constantOf(operation[1]))
    return floatOf(function, operation[1]) ? foldFloatWithConstant(operation, numbers[0]) : Value();
  if (operation.opcode == G_FSUB && numbers[0] == 0 &&
      (std::signbit(numbers[0]) || operation.has(InstFlag::NoSignedZeros)) &&
      function.info.mode.denormals(operation.type).keepsAll())
    return make(G_FNEG, operation.type, {operation[1]}, operation.flags);
  return {};
}

Value Simplifier::foldFloatWithConstant(const Operation& operation, double constant) {
  Value a = operation[0];
  Opcode opcode = operation.opcode;
  if (opcode == G_FDIV) {
    int exponent = 0;
    bool isExact = std::abs(std::frexp(constant, &exponent)) == 0.5;
    Value reciprocal = floatConstant(function, operation.type, 1 / constant);
    if (!reciprocal || !(isExact || operation.has(InstFlag::AllowReciprocal)))
      return {};
    // A reciprocal that is denormal or infinite has lost digits.
    double rounded = floatOf(function, reciprocal).value_or(0);
    return std::isnormal(rounded) && !isDenormal(rounded, operation.type)
               ? make(G_FMUL, a, reciprocal, operation.flags)
               : Value();
  }
  if (opcode == G_FMUL && constant == 0 &&
      operation.flags.hasAll({InstFlag::NoNans, InstFlag::NoSignedZeros}))
    return operation[1];
  constexpr InstFlags kRegroups = {InstFlag::Reassociate, InstFlag::NoSignedZeros};
  if (WithConstant inner = matchConstant(a, opcode);
      (opcode == G_FADD || opcode == G_FMUL) && (inner.flags & operation.flags).hasAll(kRegroups) &&
      hasOneUse(a))
    if (Value both = make(opcode, constantLike(a, inner.constant), operation[1]);
        std::isnormal(floatOf(function, both).value_or(0)))
      return make(opcode, inner.value, both, inner.flags & operation.flags);
  // Each of the rest would have flushed a denormal.
  if (!function.info.mode.denormals(operation.type).keepsAll())
    return {};
  if ((opcode == G_FADD || opcode == G_FSUB) && constant == 0 &&
      (std::signbit(constant) == (opcode == G_FADD) || operation.has(InstFlag::NoSignedZeros)))
    return a;
  if (opcode == G_FMUL && std::abs(constant) == 1)
    return constant == 1 ? a : make(G_FNEG, operation.type, {a}, operation.flags);
  return {};
}

/// The same number in a narrower type, if there is one at hand.
Value Simplifier::narrowedFloat(Value value, Type to) {
  if (!function.info.mode.denormals(to).keepsAll() ||
      !function.info.mode.denormals(type(value)).keepsAll())
    return {};
  if (const Inst* extension = match(value, G_FPEXT))
    return type(extension->source(0)) == to ? extension->source(0) : Value();
  std::optional<double> number = floatOf(function, value);
  Value narrow = floatConstant(function, to, number);
  return narrow && floatOf(function, narrow) == number ? narrow : Value();
}

/// C promotes floats to doubles, where one operation rounds back to the same result.
Value Simplifier::foldFloatResize(const Operation& operation) {
  Value source = operation[0];
  const Inst& inner = function.def(source);
  if (operation.opcode != G_FPTRUNC)
    return {};
  if (inner.opcode == G_FPEXT)
    return narrowedFloat(source, operation.type);
  bool roundsOnce = inner.opcode == G_FADD || inner.opcode == G_FSUB || inner.opcode == G_FMUL ||
                    (inner.opcode == G_FDIV && inner.flags.empty());
  if (!roundsOnce || !hasOneUse(source))
    return {};
  Value a = narrowedFloat(inner.source(0), operation.type);
  Value b = a ? narrowedFloat(inner.source(1), operation.type) : Value();
  return b ? make(inner.opcode, a, b) : Value();
}

Value Simplifier::foldClassTest(const Operation& operation) {
  // The mask's bits are the two NaNs, then from negative to positive infinity.
  constexpr unsigned kNans = 3, kAll = 0x3ff, kPositiveZero = 6;
  unsigned mask = operation.sources[1].immediate() & kAll;
  Value a = operation[0];
  if (mask == 0 || mask == kAll)
    return function.constant(operation.type, mask != 0);
  if (mask == kNans || mask == kAll - kNans)
    return make(G_FCMP, operation.type, {mask == kNans ? Predicate::Uno : Predicate::Ord, a, a});
  std::optional<uint64_t> bits = function.constantOf(a);
  std::optional<double> value = bits ? decodeFloat(*bits, type(a), {}) : std::nullopt;
  if (!value)
    return {};
  unsigned rank = *value == 0 ? 0 : isDenormal(*value, type(a)) ? 1 : std::isinf(*value) ? 3 : 2;
  return function.constant(operation.type, mask >> (std::signbit(*value) ? kPositiveZero - 1 - rank
                                                                         : kPositiveZero + rank));
}

Value Simplifier::foldFloatCompare(const Operation& operation) {
  constexpr unsigned kEqual = 1, kGreater = 2, kLess = 4;
  Predicate predicate = operation.sources[0].predicate();
  std::optional<double> a = floatOf(function, operation[1]);
  std::optional<double> b = floatOf(function, operation[2]);
  if (a && b) {
    unsigned relation = *a < *b ? kLess : *a > *b ? kGreater : kEqual;
    return function.constant(operation.type, (static_cast<unsigned>(predicate) & relation) != 0);
  }
  if (operation[1] == operation[2] && (predicate == Predicate::Une || predicate == Predicate::Oeq))
    return make(
        G_FCMP, operation.type,
        {predicate == Predicate::Une ? Predicate::Uno : Predicate::Ord, operation[1], operation[2]},
        operation.flags);
  if (type(operation[1]) == s64)
    if (Value x = narrowedFloat(operation[1], s32))
      if (Value y = narrowedFloat(operation[2], s32))
        return make(G_FCMP, operation.type, {predicate, x, y}, operation.flags);
  return {};
}

} // namespace swell
