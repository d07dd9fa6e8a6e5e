// One walk in which each instruction is folded if it can be, and else looked up among those that
// dominate it. What a fold makes goes through the same steps.
//
// A poison-generating flag is a fact about the uses that an instruction has so far, and `standIn`
// drops it when the instruction gains a plainer one. So a fold reads a flag only to rewrite the
// instruction in hand, which is poison if the flag is false. It never changes a flagged operand's
// opcode, and no table keeps a fact that came from a flag.
#pragma once

#include "analysis/dominators.h"
#include "analysis/known_bits.h"
#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "optimize/memory_contents.h"
#include "optimize/passes.h"

namespace swell {

class ValueNumbering : GenericBuilder {
public:
  ValueNumbering(Function& function, const DominatorTree& dominators)
      : GenericBuilder(function), dominators_(dominators), known_(function),
        memory_(function, dominators_) {}
  Findings run();

private:
  /// An offset as a variable part, which may be absent, plus a constant.
  struct Sum {
    Value variable;
    uint64_t constant = 0;
    bool isUnsigned = true; ///< No part of it wraps, as unsigned numbers.
  };
  /// (index + lead) * stride
  struct Product {
    struct Sum {
      Value addend;
      Value value;
    };
    Value index;
    Value stride;
    uint32_t lead = 0;
    Value value;
    /// index + lead, if `value` is a multiplication. An `or disjoint` is not that sum if it is
    /// poison, so nothing steps from its product.
    Value factor;
    std::optional<size_t> earlier; ///< The product that it is one stride beyond.
    SmallVector<Sum, 2> sums;
  };
  struct Entry {
    InstId inst;
    uint32_t hash = 0;
  };

  // value_numbering.cpp
  bool joinsTwins(const Inst& phi) const;
  void replaceTwinPhis();
  void findAddresses();
  void visit(InstId id);
  /// Gives a value a new use, which promises only these flags.
  Value standIn(Value earlier, InstFlags flags = {});
  Value make(Opcode opcode, Type type, OperandList uses, InstFlags flags = {});
  Value make(Opcode opcode, Value a, Value b, InstFlags flags = {}) {
    return make(opcode, type(a), {a, b}, flags);
  }
  bool canNumber(const Inst& inst) const;
  bool isSame(const Inst& a, const Inst& b) const;
  /// Returns an equal instruction that dominates this one, or records this one.
  InstId lookUp(InstId id);
  void grow();

  // folding.cpp. Each returns what replaces the result, if anything does, and may edit in place.
  const Inst* match(Value value, Opcode opcode) const {
    const Inst& def = function.def(value);
    return def.opcode == opcode ? &def : nullptr;
  }
  Value fold(Inst& inst);
  Value foldBinary(Inst& inst);
  Value foldWithConstant(Inst& inst, uint64_t constant);
  Value foldComparison(Inst& inst);
  Value foldResize(Inst& inst);
  Value foldReinterpretation(Inst& inst);
  Value foldJoin(const Inst& inst);
  Value foldPhi(const Inst& inst);
  bool foldSplit(const Inst& inst);

  // identities.cpp
  Value foldFloat(Inst& inst);
  Value foldSum(const Inst& inst);
  Value foldComparisonWithConstant(const Inst& inst, uint64_t constant);
  Value foldProduct(const Inst& inst);
  Value foldScaledCounter(const Inst& inst, uint64_t constant);
  Value foldChoice(const Inst& inst);
  Value foldDifference(Value a, Value b);
  Value foldInsertion(const Inst& inst);

  // strides.cpp
  bool isAvailable(Value value);
  Value foldStride(const Inst& inst);
  Value foldStridedSum(const Inst& inst);

  // addresses.cpp
  Value foldAddress(const Inst& inst);
  void inferNoWrap(Inst& addition);
  Sum separate(Value offset, bool mustNotWrap, unsigned depth, bool builds);
  Sum separateSwizzle(const Inst& swizzle, bool builds);
  Sum separateExtension(const Inst& extension, bool mustNotWrap, unsigned depth, bool builds);

  const DominatorTree& dominators_;
  KnownBits known_;
  MemoryContents memory_;
  Substitution values_;
  std::vector<Entry> table_;
  std::vector<Product> products_;
  std::vector<InstId> twinPhis_; ///< Those of this block, until its last phi is past.
  size_t entryCount_ = 0;
  /// The pointers of loads and stores, and those that they are offsets from.
  IndexedVector<Value, uint8_t> isAddress_;
};

} // namespace swell
