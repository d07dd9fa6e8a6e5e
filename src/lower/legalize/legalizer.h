// The legalizer's state, shared by the files that each lower one family of operations.
//
// `build` takes an operation on any types, and emits legal instructions that compute it, so a
// lowering can be written as its formula. What only regroups bits emits nothing: its result is a
// virtual value, a list of bit ranges of legal ones, and is put together only if something needs it
// whole. That takes the place of LLVM's artifact combiner.
#pragma once

#include "analysis/dominators.h"
#include "lower/legalize/legalize.h"
#include "simplify/simplifier.h"
#include "target/intrinsics.h"

namespace swell {

struct BufferAccess;

/// What the table of rules says of an operation with this result: that it is legal, that it is
/// lowered, or nothing if there is no rule.
std::optional<bool> legalityByRule(Opcode opcode, Type type, const Subtarget& target);
/// The bits of the next access, of what remains.
unsigned nextAccessBits(const Subtarget& target, const MemoryOperand& remaining, bool isLoad,
                        SourceLocation location);

class Legalizer final : Simplifier::Client {
public:
  explicit Legalizer(Function& function);
  void run();

private:
  friend struct Rule;
  using Values = SmallVector<Value, 8>;

  /// `width` bits of `source` from `offset`, which are a value's bits from `start`. With no source
  /// they are undefined.
  struct Segment {
    Value source;
    uint32_t offset, width, start;
  };
  using Bits = SmallVector<Segment, 8>;
  struct SegmentRange {
    uint32_t first = 0, count = 0;
    /// A node of a large vector's tree, whose sources may be virtual too. An inner node has the
    /// vector's type, and only some of its bits.
    bool isTree = false;
  };

  // legalize.cpp
  void visit(InstId id);
  void splitPhi(const Inst& phi);
  void fillPhis(const Inst& phi, std::span<const Value> parts, bool backEdges);
  void useBooleans(Inst& inst);
  void keepWithLegalOperands(InstId id);
  void splitWideImplicitUses(Inst& inst);
  Value resolve(Value value) const {
    return value.index < replacements_.size() && replacements_[value] ? replacements_[value]
                                                                      : value;
  }
  [[noreturn]] void unsupported(const Operation& operation) const;

  // values.cpp
  Type type(Value value) const { return function_.type(value); }
  unsigned bitsOf(Value value) const { return type(value).bits(); }
  bool isVirtual(Value value) const { return !function_.values[value].def; }
  /// The value in a register type: its own, or the next that holds it, with junk above.
  Value legal(Value value);
  static Type containerOf(Type type);
  /// The types of the parts that a phi or a select of this type is split into.
  static SmallVector<Type, 8> partsOf(Type type);
  /// The type itself, or if no tuple holds it, pieces that tuples do.
  static SmallVector<Type, 8> tuplesOf(Type type);
  SmallVector<Type, 8> phiParts(Type type) const {
    return function_.optimizing() || type.elementBits() == 1 ? partsOf(type) : tuplesOf(type);
  }
  void append(Bits& bits, Value value, unsigned offset, unsigned width, unsigned depth = 0);
  void append(Bits& bits, Value value) { append(bits, value, 0, bitsOf(value)); }
  void appendFill(Bits& bits, Value dword, unsigned width);
  Value fromBits(Type resultType, const Bits& bits);
  Value addVirtual(Type resultType, const Bits& bits, bool isTree = false);
  Value materialize(Type resultType, std::span<const Segment> bits, unsigned offset);
  Value composeDword(std::span<const Segment> bits, unsigned offset, unsigned width);
  Value dwordOf(Value source, unsigned index);
  Value unmerged(Value source, Type part, unsigned index);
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
  /// Does a packed f32 instruction need no moves to read these two elements?
  bool isRegisterPair(Value vector, unsigned first);
  Value signExtendedDword(Value value);
  /// Any-, zero- or sign-extends, or truncates.
  Value resize(Opcode extension, Value value, Type resultType);
  Value zext(Value value, Type resultType) { return resize(Opcode::G_ZEXT, value, resultType); }
  Value sext(Value value, Type resultType) { return resize(Opcode::G_SEXT, value, resultType); }
  Value constant(Type resultType, int64_t value);
  Value constantLike(Value like, int64_t value) { return constant(type(like), value); }
  Value floatConstant(Type resultType, double value);
  Value signBit(Type resultType) { return shl(constant(resultType, 1), resultType.bits() - 1); }
  /// For a type of more than 64 bits, only a constant that fits in 64.
  [[gnu::always_inline]] std::optional<uint64_t> constantOf(Value value) const {
    if (!isVirtual(value))
      return function_.constantOf(value);
    uint64_t bits = 0;
    return findVirtualConstant(value, bits) ? std::optional(bits) : std::nullopt;
  }
  bool findVirtualConstant(Value value, uint64_t& result) const;
  Known known(Value value);
  unsigned signedBits(Value value);
  Results regroup(const Operation& operation);
  Results lowerFreeze(const Operation& operation);

  // rules.cpp
  Results build(const Operation& operation);
  Value build(Opcode opcode, Type resultType, OperandList sources, InstFlags flags = {}) {
    return build({opcode, resultType, sources, flags}).first;
  }
  bool readsRegisterPairs(const Operation& operation, unsigned first);
  Results splitVector(const Operation& operation, bool inPairs);
  Results widen(const Operation& operation, Opcode extension);
  /// Computes an f16 operation in a wider format.
  Results promote(const Operation& operation, Type wider = s32);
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

  // emit.cpp
  bool isDominatedBy(BlockId block) const override {
    return dominators_.dominates(block, builder_.block);
  }
  Results produce(const Operation& operation) override;
  /// Emits a legal operation, unless it folds or has been computed already.
  Results emit(const Operation& operation);
  Value emit(Opcode opcode, Type resultType, OperandList sources, InstFlags flags = {}) {
    return emit({opcode, resultType, sources, flags}).first;
  }
  const Inst* match(Value value, Opcode opcode) const {
    return !isVirtual(value) && function_.def(value).opcode == opcode ? &function_.def(value)
                                                                      : nullptr;
  }

  // wide_integers.cpp: multiples of 32 bits, from 64 up.
  Results narrowAdd(const Operation& operation);
  Results narrowMultiply(const Operation& operation);
  Results narrowLogic(const Operation& operation);
  Results lowerShift(const Operation& operation);
  Value shiftByConstant(Opcode opcode, Value value, unsigned amount);
  Value shiftWide(Opcode opcode, Value value, Value amount);
  Results lowerCompare(const Operation& operation);
  Results lowerSelect(const Operation& operation);
  Values multiplyDwords(const Values& a, const Values& b, unsigned count);
  Value multiplyAdd(Value a, Value b, Value addend, bool isSigned = false);

  // carry_chains.cpp
  Results mergeCarries(Opcode opcode, OperandList second, unsigned depth = 0);
  Value joinCarries(Value first, Value second, bool adds, unsigned depth = 0);
  Value simplifyCarryUnion(Value a, Value b);
  Value carryOf(Value sum, Value addend);

  // integers.cpp
  Results lowerMultiplyHigh(const Operation& operation);
  Results lowerMinMax(const Operation& operation);
  Results lowerAbsolute(const Operation& operation);
  Results lowerCarry(const Operation& operation);
  Results lowerOverflow(const Operation& operation);
  Results lowerSaturating(const Operation& operation);
  Results lowerThreeWay(const Operation& operation);
  Results lowerDifference(const Operation& operation);
  Results lowerFunnelShift(const Operation& operation);
  Results lowerBitCount(const Operation& operation);
  Results lowerBitOrder(const Operation& operation);
  Results lowerBitfield(const Operation& operation);
  Results lowerSignExtendInRegister(const Operation& operation);

  // division.cpp
  Results lowerDivision(const Operation& operation);
  Results divideUnsigned(Value x, Value y);
  Value reciprocal32(Value y);
  Value reciprocal64(Value y);
  Value divideUnsignedByConstant(Value x, uint64_t divisor);
  Value divideSignedByConstant(Value x, int64_t divisor);

  // floats.cpp, float_division.cpp
  Results lowerFloatMinMax(const Operation& operation);
  Results lowerCopySign(const Operation& operation);
  Results lowerRounding(const Operation& operation);
  Results lowerExponent(const Operation& operation);
  Results lowerFloatDivide(const Operation& operation);
  Results lowerSquareRoot(const Operation& operation);
  Results lowerMultiplyAdd(const Operation& operation);
  Results lowerFloatTest(const Operation& operation);
  Results lowerOtherFloat(const Operation& operation);
  Value roundDouble(Opcode opcode, Value x);
  void setDenormalMode(const FloatMode& mode);
  Value fixUpQuotient(Value quotient, Value a, Value b);
  Value keepDenormals();
  void restoreDenormalMode(Value saved);
  Value divideWithoutDenormals(Value a, Value b);
  Value divideExactly(Value a, Value b);
  Value divideHalves(Value a, Value b);
  Value squareRoot64(Value x);
  Value quieted(Value value);
  bool mayBeSignaling(Value value, unsigned depth = 0) const;
  bool mayBeDenormal(Value value) const;
  Value isClass(Value value, unsigned mask) {
    return emit(Opcode::G_IS_FPCLASS, s1, {value, imm(mask)});
  }

  // transcendentals.cpp
  Results lowerLogarithm(const Operation& operation);
  Results lowerExponential(const Operation& operation);
  Results lowerPower(const Operation& operation);
  Results lowerTrigonometric(const Operation& operation);
  Value viaSingle(const Operation& operation);

  // conversions.cpp
  Results lowerFloatResize(const Operation& operation);
  Results lowerFloatToInteger(const Operation& operation);
  Results lowerSaturatingConversion(const Operation& operation);
  Results lowerIntegerToFloat(const Operation& operation);

  // memory.cpp
  void legalizeLoad(InstId id);
  Value load(Opcode opcode, Type resultType, Value pointer, MemoryOperand memory);
  void store(Value value, Value pointer, MemoryOperand memory);

  Value offsetPointer(Value pointer, unsigned bytes);
  Value widenConstantPointer(Value pointer, Type wide);
  Value legalPointer(Value pointer);
  Results lowerPointerAdd(const Operation& operation);
  Results lowerAddressSpaceCast(const Operation& operation);
  Value aperture(AddressSpace space);
  void legalizeCompareSwap(InstId id);
  void lowerMemoryCopy(const Inst& inst);

  // elements.cpp
  Results lowerShuffle(const Operation& operation);
  Results lowerExtractElement(const Operation& operation);
  Results lowerInsertElement(const Operation& operation);
  Segment insertInTree(Segment old, unsigned span, Value inserted, unsigned offset);
  Value bitPosition(Value index, Type element);
  static Type tupleFor(Type element, unsigned count, unsigned most);

  // intrinsics.cpp
  void legalizeIntrinsic(InstId id);
  void legalizeBufferAccess(InstId id, const BufferAccess& access);

  Function& function_;
  const Subtarget& target_;
  Simplifier builder_;
  DominatorTree dominators_;
  IndexedVector<Value, Value> replacements_;
  IndexedVector<Value, SegmentRange> virtuals_;
  std::vector<Segment> segments_;
  InstId reusable_; ///< The instruction in hand, which can stay if it is legal as it is.
  std::vector<std::pair<const Inst*, Values>> loopPhis_;
  bool hasCodeAmongPhis_ = false;
  bool has16Bits_;
  bool changesMode_ =
      false; ///< What is emitted now runs in another float mode, and cannot be shared.
};

/// Bits of G_IS_FPCLASS's mask.
namespace float_class {
constexpr unsigned kZero = 0x60;
constexpr unsigned kDenormal = 0x90;
constexpr unsigned kPositiveInfinity = 0x200;
} // namespace float_class

} // namespace swell
