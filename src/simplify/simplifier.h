// The one builder that folds and numbers. An operation goes through constant folding and the rules
// of its family, and is then looked up among the instructions that dominate it (GVN). What a rule
// makes takes the same path.
//
// A poison-generating flag is a fact about the uses that an instruction has so far, and `standIn`
// drops it when the instruction gains a plainer one. So a rule reads a flag only to rewrite the
// operation in hand, which is poison if the flag is false, and no table keeps a fact that came
// from a flag.
#pragma once

#include "analysis/known_bits.h"
#include "mir/generic_builder.h"

namespace swell {

struct Operation {
  Opcode opcode;
  Type type;
  OperandList sources;
  InstFlags flags;
  Type secondType; ///< If there is a second result.

  Value operator[](unsigned position) const { return sources[position].value(); }
  unsigned bits() const { return type.bits(); }
  bool has(InstFlag flag) const { return flags.has(flag); }
};

struct Results {
  Value first, second;
  Results(Value first = {}, Value second = {}) : first(first), second(second) {}
};

constexpr InstFlags kNoWrap = {InstFlag::NoUnsignedWrap, InstFlag::NoSignedWrap};

class Simplifier : public GenericBuilder {
public:
  /// Every rule applies to generic code. Legal code gets those that only make an operation simpler
  /// and read no flags, since a lowering must not be undone, and may pack poison with other bits.
  enum class Code : uint8_t { Generic, Legal };

  /// What a client knows of the code that it builds.
  class Client {
  public:
    /// Does that block dominate the builder's?
    virtual bool isDominatedBy(BlockId block) const = 0;
    /// Builds what a rule has made.
    virtual Results produce(const Operation& operation) = 0;

  protected:
    ~Client() = default;
  };

  Simplifier(Function& function, Client& client, Code code, size_t expectedSize);

  KnownBits known;

  /// The result of a pure operation: a simpler value, an earlier one or a new instruction's.
  /// `spare` is an instruction, in no block, that may serve as the new one.
  Results compute(Operation operation, InstId spare = {}, bool isShared = true);
  Value make(Opcode opcode, Type type, OperandList sources, InstFlags flags = {}) {
    return client_.produce({opcode, type, sources, flags}).first;
  }
  Value make(Opcode opcode, Value a, Value b, InstFlags flags = {}) {
    return make(opcode, type(a), {a, b}, flags);
  }
  Value makeWith(Opcode opcode, Value a, uint64_t constant, InstFlags flags = {});
  Value makeNot(Value a) { return makeWith(Opcode::G_XOR, a, UINT64_MAX); }
  Value makeCompare(Predicate predicate, Value a, Value b) {
    return make(Opcode::G_ICMP, s1, {predicate, a, b});
  }
  Value makeResize(Opcode extension, Value value, Type to);
  /// The same bits as another type.
  Value makeCast(Value value, Type to);
  /// The parts of a value, lowest first.
  ValueList makeParts(Value value, Type part);
  /// An instruction that splits a value, with no rule applied.
  const Inst& numberedSplit(Value value, Type part);
  /// Gives a value a new use, which promises only these flags.
  Value standIn(Value earlier, InstFlags flags = {});

  /// A rule that would repeat work if the value had other uses applies only to those noted here.
  void noteUses(Value value, uint32_t count);
  bool hasOneUse(Value value) const { return value.index < uses_.size() && uses_[value] == 1; }

  /// Of a phi, which must be the latest value that is noted.
  void notePowerOfTwoOrZero(Value phi) { powersOfTwo_.push_back(phi); }
  bool isPowerOfTwoOrZero(Value value) const;

  struct WithConstant {
    Value value;
    uint64_t constant = 0;
    InstFlags flags;
    explicit operator bool() const { return static_cast<bool>(value); }
  };
  const Inst* match(Value value, Opcode opcode) const {
    const Inst& def = function.def(value);
    return def.opcode == opcode ? &def : nullptr;
  }
  /// A binary operation whose second source is a constant.
  WithConstant matchConstant(Value value, Opcode opcode) const;
  /// An addition of a constant, or an `or disjoint`, which wraps in neither sense.
  WithConstant matchOffset(Value value);
  /// The flags that known bits prove of an addition, a multiplication or a left shift.
  InstFlags provenFlags(Opcode opcode, Value a, Value b);

private:
  struct Entry {
    InstId inst;
    uint32_t hash = 0;
  };
  /// Bits of `value`, from `offset` on.
  struct Origin {
    Value value;
    unsigned offset = 0;
  };

  // simplifier.cpp. Each rule gives the value that replaces the result, if there is one.
  Results fold(Operation& operation);
  Value foldConstantVector(const Operation& operation);
  Entry& lookUp(const Operation& operation, unsigned defCount);
  bool isSame(const Inst& inst, const Operation& operation, unsigned defCount) const;
  void grow();
  bool isGeneric() const { return code_ == Code::Generic; }
  Value constantLike(Value like, uint64_t bits) { return function.constant(type(like), bits); }

  // arithmetic.cpp
  Value foldBinary(Operation& operation);
  Value foldSum(const Operation& operation);
  Value foldOffset(Operation& operation, uint64_t addend);
  Value foldDifference(const Operation& operation);
  Value foldProduct(const Operation& operation);
  Value foldScaling(Operation& operation, uint64_t constant);
  Value foldDivision(const Operation& operation);
  Value foldDivisionBy(const Operation& operation, uint64_t divisor);
  Value foldMinMax(const Operation& operation, uint64_t constant);
  Value foldUnary(const Operation& operation);
  Results foldCarry(const Operation& operation);

  // bitwise.cpp
  Value foldLogic(const Operation& operation);
  Value foldRotation(const Operation& operation);
  Value foldFields(const Operation& operation);
  Value foldMask(const Operation& operation, uint64_t mask);
  Value foldSetBits(Operation& operation, uint64_t bits);
  Value foldShift(Operation& operation, uint64_t amount);
  Value foldRightShift(const Operation& operation, unsigned amount);
  Value foldFunnelShift(const Operation& operation);
  /// A simpler value with the same `demanded` bits, or the value itself.
  Value demand(Value value, uint64_t demanded, unsigned depth = 0);

  // comparisons.cpp
  Value foldCompare(const Operation& operation);
  Value foldCompareWith(Predicate predicate, Value a, uint64_t constant);
  Value foldEquality(Predicate predicate, Value a, uint64_t constant);
  Value foldBooleanDifference(Value a, Value b);
  Value foldSelect(const Operation& operation);
  Value foldSelectOfConstants(const Operation& operation, uint64_t ifTrue, uint64_t ifFalse);
  Value foldSelectOfCompared(const Operation& operation);

  // resizing.cpp
  Value foldTruncation(const Operation& operation);
  Value foldExtension(const Operation& operation);
  bool narrowsFreely(Value value, Type to, unsigned depth) const;
  Value foldFreeze(const Operation& operation);

  // regrouping.cpp
  Origin originOf(Value value, unsigned bits) const;
  Value foldReinterpretation(const Operation& operation);
  Value foldJoin(const Operation& operation);
  bool foldParts(Value value, Type part, ValueList& parts);
  Value foldExtraction(const Operation& operation);
  Value foldInsertion(const Operation& operation);

  // floats.cpp
  Value foldFloat(Operation& operation);
  Value foldFloatSign(const Operation& operation);
  Value foldFloatWithConstant(const Operation& operation, double constant);
  Value foldFloatResize(const Operation& operation);
  Value foldClassTest(const Operation& operation);
  Value foldFloatCompare(const Operation& operation);
  Value narrowedFloat(Value value, Type to);

  // pointers.cpp
  Value foldPointerAdd(const Operation& operation);
  Value foldAddressSpaceCast(const Operation& operation);
  Value foldPointerCompare(Predicate predicate, Value a, Value b);

  // intrinsics.cpp
  Value foldIntrinsic(const Operation& operation);

  Client& client_;
  Code code_;
  std::vector<Entry> table_;
  size_t entryCount_ = 0;
  IndexedVector<Value, uint8_t> uses_;
  std::vector<Value> powersOfTwo_;
  /// Rules that rules have set off. Past a limit nothing is folded, which bounds the work.
  unsigned depth_ = 0;
};

} // namespace swell
