// Expands the operations that need a loop, in generic instructions of any type.
#include "lower/legalize/legalize.h"

#include "mir/atomic_expansion.h"

namespace swell {
namespace {

using enum Opcode;

bool needsLoop(const Function& function, const Inst& inst) {
  switch (inst.opcode) {
  case G_UDIV:
  case G_SDIV:
  case G_UREM:
  case G_SREM:
  case G_UDIVREM:
  case G_SDIVREM:
    return function.type(inst.result()).elementBits() > 64;
  case G_FREM:
    return !inst.has(InstFlag::ApproximateFunctions);
  default:
    return (inst.memory || inst.opcode == G_INTRINSIC) && needsAtomicExpansion(function, inst);
  }
}

class LoopExpander : LoopBuilder {
public:
  using LoopBuilder::LoopBuilder;

  void run() {
    expandEach([&](const Inst& inst) { return needsLoop(function, inst); },
               [&](const Inst& inst) {
                 if (inst.memory || inst.opcode == G_INTRINSIC)
                   expandAtomic(*this, inst);
                 else if (inst.defCount == 2)
                   expandBothResults(inst);
                 else
                   emit(COPY, {inst[0]}, {expandElements(inst)});
               });
  }

private:
  /// Long division, a bit at a time, from the dividend's first set bit.
  Value divide(Opcode opcode, Value x, Value y) {
    Type integer = type(x);
    unsigned bits = integer.bits();
    if (opcode == G_SDIV || opcode == G_SREM) {
      Value sign = apply(G_ASHR, opcode == G_SDIV ? apply(G_XOR, x, y) : x, bits - 1);
      Value magnitude = divide(opcode == G_SDIV ? G_UDIV : G_UREM, build(G_ABS, integer, {x}),
                               build(G_ABS, integer, {y}));
      return apply(G_SUB, apply(G_XOR, magnitude, sign), sign);
    }
    Value skipped = apply(G_UMIN, build(G_CTLZ, s32, {x}), bits - 1);
    auto [quotient, remainder, step] = loop<3>(
        {apply(G_SHL, x, skipped), splat(integer, 0), skipped}, [&](std::array<Value, 3>& state) {
          auto& [digits, rest, done] = state;
          Value shifted = build(G_FSHL, integer, {rest, digits, splat(integer, 1)});
          Value fits =
              apply(G_OR, compare(Predicate::Slt, rest, 0), compare(Predicate::Uge, shifted, y));
          rest = choose(fits, apply(G_SUB, shifted, y), shifted);
          digits = apply(G_OR, apply(G_SHL, digits, 1), resize(fits, integer));
          done = apply(G_ADD, done, 1);
          return compare(Predicate::Ult, done, bits);
        });
    return opcode == G_UDIV ? quotient : remainder;
  }

  /// Long division of the mantissas, as integers, for as many steps as the exponents differ by.
  Value remainder(Value x, Value y) {
    Type number = type(x);
    if (number == s16)
      return build(G_FPTRUNC, s16, {remainder(build(G_FPEXT, s32, {x}), build(G_FPEXT, s32, {y}))});
    unsigned precision = number == s32 ? 24 : 53;
    auto split = [&](Value value) {
      Value fraction = function.addValue(number);
      Value exponent = function.addValue(s32);
      emit(G_FFREXP, {fraction, exponent}, {build(G_FABS, number, {value})});
      return std::pair(build(G_FPTOUI, number, {apply(G_FLDEXP, fraction, splat(s32, precision))}),
                       exponent);
    };
    auto [dividend, xExponent] = split(x);
    auto [divisor, yExponent] = split(y);
    Value rest = loop<2>({dividend, apply(G_SUB, xExponent, yExponent)},
                         [&, divisor = divisor](std::array<Value, 2>& state) {
                           auto& [part, steps] = state;
                           part = apply(G_SHL,
                                        choose(compare(Predicate::Uge, part, divisor),
                                               apply(G_SUB, part, divisor), part),
                                        1);
                           steps = apply(G_SUB, steps, 1);
                           return compare(Predicate::Sge, steps, 0);
                         })[0];
    Value result =
        apply(G_FLDEXP, build(G_UITOFP, number, {rest}), apply(G_SUB, yExponent, precision + 1));
    result = choose(
        build(G_FCMP, s1, {Predicate::Olt, build(G_FABS, number, {x}), build(G_FABS, number, {y})}),
        x, apply(G_FCOPYSIGN, result, x));
    constexpr unsigned kNanOrInfinity = 0x207;
    Value isInvalid = apply(G_OR, build(G_IS_FPCLASS, s1, {x, imm(kNanOrInfinity)}),
                            build(G_FCMP, s1, {Predicate::Ueq, y, splat(number, 0)}));
    return choose(isInvalid, splat(number, number == s32 ? 0x7fc00000 : 0x7ff8000000000000),
                  result);
  }

  Value expandElements(const Inst& inst) {
    Type whole = type(inst.result());
    SmallVector<Operand> results;
    for (unsigned i = 0; i < whole.count(); ++i) {
      auto element = [&](unsigned source) {
        return build(G_EXTRACT, whole.element(),
                     {inst.source(source), imm(i * whole.elementBits())});
      };
      Value x = element(0);
      Value y = element(1);
      results.push_back(inst.opcode == G_FREM ? remainder(x, y) : divide(inst.opcode, x, y));
    }
    return whole.isVector() ? build(G_BUILD_VECTOR, whole, results) : results[0].value();
  }

  void expandBothResults(const Inst& inst) {
    Inst division = inst;
    division.opcode = inst.opcode == G_UDIVREM ? G_UDIV : G_SDIV;
    emit(COPY, {inst[0]}, {expandElements(division)});
    emit(G_SUB, {inst[1]}, {inst.source(0), apply(G_MUL, inst.result(), inst.source(1))});
  }
};

} // namespace

void expandToLoops(Function& function) {
  LoopExpander(function).run();
}

} // namespace swell
