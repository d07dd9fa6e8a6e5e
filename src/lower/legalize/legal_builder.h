// Takes an operation on any types, and emits legal instructions that compute it, so a lowering can
// be written as its formula. The lowerings are free functions over this builder, a file to each
// family, and `rules.cpp` names them. They hold no state, and neither they nor this see the walk.
#pragma once

#include "analysis/dominators.h"
#include "lower/legalize/register_types.h"
#include "lower/legalize/virtual_values.h"
#include "simplify/simplifier.h"
#include "target/intrinsics.h"

namespace swell::legalization {

class LegalBuilder final : public VirtualValues, Simplifier::Client {
public:
  explicit LegalBuilder(Function& function);

  const Subtarget& target;
  const bool has16Bits;
  Simplifier builder;
  /// What is emitted now runs in another float mode, and cannot be shared.
  bool changesMode = false;

  /// Applies the operation's rule.
  Results build(const Operation& operation);
  Value build(Opcode opcode, Type resultType, OperandList sources, InstFlags flags = {}) {
    return build({opcode, resultType, sources, flags}).first;
  }
  /// The same, for the operation of `original`, which stays if it is legal as it is.
  Results rebuild(InstId original, const Operation& operation) {
    reusable_ = original;
    Results results = build(operation);
    reusable_ = {};
    return results;
  }
  /// Emits a legal operation, unless it folds or has been computed already.
  Results emit(const Operation& operation);
  Value emit(Opcode opcode, Type resultType, OperandList sources, InstFlags flags = {}) {
    return emit({opcode, resultType, sources, flags}).first;
  }
  [[noreturn]] void unsupported(const Operation& operation) const;

  Known known(Value value);
  unsigned signedBits(Value value);

  /// The value in a register type: its own, or the next that holds it, with junk above.
  Value legal(Value value);
  Value fromBits(Type resultType, const Bits& bits);
  Value extract(Value value, unsigned offset, Type resultType);
  Value element(Value vector, unsigned index) {
    return extract(vector, index * type(vector).elementBits(), type(vector).element());
  }
  Value merge(Type resultType, std::span<const Value> parts);
  Value merge64(Value low, Value high) { return merge(s64, Values{low, high}); }
  Values dwords(Value value);
  Value cast(Value value, Type resultType) {
    return type(value) == resultType ? value : extract(value, 0, resultType);
  }
  /// A dword whose high half is this value, if there is one for free.
  Value asHighHalf(Value half);
  /// Any-, zero- or sign-extends, or truncates.
  Value resize(Opcode extension, Value value, Type resultType);
  Value zext(Value value, Type resultType) { return resize(Opcode::G_ZEXT, value, resultType); }
  Value sext(Value value, Type resultType) { return resize(Opcode::G_SEXT, value, resultType); }

  Value constant(Type resultType, int64_t value);
  Value constantLike(Value like, int64_t value) { return constant(type(like), value); }
  Value floatConstant(Type resultType, double value);
  Value signBit(Type resultType) { return shl(constant(resultType, 1), resultType.bits() - 1); }

  Value binary(Opcode opcode, Value a, Value b, InstFlags flags = {}) {
    return build(opcode, type(a), {a, b}, flags);
  }
  Value unary(Opcode opcode, Value a, InstFlags flags = {}) {
    return build(opcode, type(a), {a}, flags);
  }
  Value add(Value a, Value b) { return binary(Opcode::G_ADD, a, b); }
  Value sub(Value a, Value b) { return binary(Opcode::G_SUB, a, b); }
  Value mul(Value a, Value b) { return binary(Opcode::G_MUL, a, b); }
  Value bitAnd(Value a, Value b) { return binary(Opcode::G_AND, a, b); }
  Value bitOr(Value a, Value b) { return binary(Opcode::G_OR, a, b); }
  Value bitXor(Value a, Value b) { return binary(Opcode::G_XOR, a, b); }
  Value bitNot(Value a) { return bitXor(a, constantLike(a, -1)); }
  Value shl(Value a, unsigned amount) { return binary(Opcode::G_SHL, a, constant(s32, amount)); }
  Value lshr(Value a, unsigned amount) { return binary(Opcode::G_LSHR, a, constant(s32, amount)); }
  Value ashr(Value a, unsigned amount) { return binary(Opcode::G_ASHR, a, constant(s32, amount)); }
  Value compare(Predicate predicate, Value a, Value b) {
    return build(predicate >= Predicate::Eq ? Opcode::G_ICMP : Opcode::G_FCMP, s1,
                 {predicate, a, b});
  }
  Value select(Value condition, Value a, Value b) {
    return build(Opcode::G_SELECT, type(a), {condition, a, b});
  }
  Results withCarry(Opcode opcode, Value a, Value b, Value carry = {});
  Value fadd(Value a, Value b) { return binary(Opcode::G_FADD, a, b); }
  Value fsub(Value a, Value b) { return binary(Opcode::G_FSUB, a, b); }
  Value fmul(Value a, Value b) { return binary(Opcode::G_FMUL, a, b); }
  Value fma(Value a, Value b, Value c) { return build(Opcode::G_FMA, type(a), {a, b, c}); }
  Value fneg(Value a) { return unary(Opcode::G_FNEG, a); }
  Value fabs(Value a) { return unary(Opcode::G_FABS, a); }
  Value ldexp(Value a, Value exponent) { return binary(Opcode::G_FLDEXP, a, exponent); }
  Value number(Value like, double value) { return floatConstant(type(like), value); }
  Value intrinsic(Intrinsic id, Value a) { return emit(Opcode::G_INTRINSIC, type(a), {id, a}); }
  Value isClass(Value value, unsigned mask) {
    return emit(Opcode::G_IS_FPCLASS, s1, {value, imm(mask)});
  }

private:
  bool isDominatedBy(BlockId block) const override {
    return dominators_.dominates(block, builder.block);
  }
  Results produce(const Operation& operation) override;

  Value materialize(Type resultType, std::span<const Segment> bits, unsigned offset);
  Value composeDword(std::span<const Segment> bits, unsigned offset, unsigned width);
  Value dwordOf(Value source, unsigned index);
  Value unmerged(Value source, Type part, unsigned index);
  Value signExtendedDword(Value value);

  DominatorTree dominators_;
  InstId reusable_;
};

/// Bits of G_IS_FPCLASS's mask.
namespace float_class {
constexpr unsigned kZero = 0x60;
constexpr unsigned kDenormal = 0x90;
constexpr unsigned kPositiveInfinity = 0x200;
} // namespace float_class

} // namespace swell::legalization
