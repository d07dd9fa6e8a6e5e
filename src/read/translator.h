// Turns the instructions of one LLVM IR function into generic Machine IR, as a reader meets them.
// It checks types and dominance, and knows nothing of the text or bitcode that they came from.
#pragma once

#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "read/aggregate_leaves.h"
#include "read/intrinsic_table.h"
#include "read/local_values.h"

namespace swell {

/// A phi's operand: a local value's slot, or a constant to be made in the predecessor.
struct IrPhiInput {
  BlockId predecessor;
  uint32_t slot = 0;
  std::optional<Constant> constant;
  SourceLocation location;
};

struct SwitchCase {
  Constant value;
  BlockId target;
};

/// What an instruction says of an access. Its size and address space come from its operands.
struct IrAccess {
  std::optional<uint8_t> alignLog2;
  MemoryOperand memory;
};

struct IrCall {
  const IrType* resultType = nullptr;
  CallingConvention convention = CallingConvention::C;
  ParameterAttributes resultAttributes;
  SmallVector<IrValue, 8> arguments;
  SmallVector<ParameterAttributes, 8> attributes;
  std::string_view metadataString; ///< The first string of a metadata argument.
  InstFlags flags;
};

class Translator : private GenericBuilder {
public:
  Translator(Module& module, TypeTable& types, Function& function, const IrPrototype& prototype);

  /// Where new instructions and errors point.
  using Builder::location;

  /// Notes where llvm.experimental.noalias.scope.decl starts the scopes of a list afresh.
  void declareScopes(MetadataId list) { scopeDeclarations_.emplace_back(block, list); }
  /// Once the function is finished: the lists whose declaration may run more than once.
  std::span<const MetadataId> scopesDeclaredInLoops() const { return scopesInLoops_; }

  // Values and blocks.
  /// Makes room for about this many instructions, which spares the tables their growth.
  void reserve(size_t instructionCount);
  uint32_t addSlot() { return locals_.add(); }
  IrValue argument(unsigned index) const { return arguments_[index]; }
  void define(uint32_t slot, IrValue value);
  IrValue use(uint32_t slot, const IrType* type, SourceLocation where) {
    const LocalValues::Slot& local = locals_[slot];
    if (local.isDefined && local.value.type == type && (local.block == block || !local.block.index))
      return local.value;
    return useFromElsewhere(slot, type, block, where, true);
  }
  BlockId label(uint32_t slot, SourceLocation where);
  void beginBlock(uint32_t slot);
  IrValue constant(const Constant& constant);
  /// The value of a device library's setting. Code that it rules out is dropped, and so may use
  /// intrinsics that the processor does not have.
  IrValue setting(const Constant& value);
  /// Completes the phis and the graph, sorts the blocks and checks dominance.
  void finish();

  // Arithmetic. Operands that the syntax gives one type are taken to have it.
  IrValue integerBinary(Opcode opcode, IrValue a, IrValue b, InstFlags flags);
  IrValue floatOperation(Opcode opcode, std::span<const IrValue> sources, InstFlags flags);
  IrValue comparison(Predicate predicate, IrValue a, IrValue b, InstFlags flags);
  IrValue cast(Opcode opcode, IrValue source, const IrType* to, InstFlags flags);
  IrValue select(IrValue condition, IrValue a, IrValue b, InstFlags flags);
  IrValue freeze(IrValue source);

  // Vectors and aggregates.
  IrValue extractElement(IrValue vector, IrValue index);
  IrValue insertElement(IrValue vector, IrValue element, IrValue index);
  IrValue shuffle(IrValue a, IrValue b, const Constant& mask);
  IrValue extractValue(IrValue aggregate, std::span<const uint64_t> indices);
  IrValue insertValue(IrValue aggregate, IrValue part, std::span<const uint64_t> indices);

  // Memory.
  void markLifetime(Opcode marker, Value pointer);
  IrValue allocate(const IrType* type, IrValue count, std::optional<uint8_t> alignLog2,
                   AddressSpace space);
  IrValue elementPointer(const IrType* type, IrValue base, std::span<const IrValue> indices,
                         InstFlags flags);
  IrValue loadValue(const IrType* type, IrValue pointer, const IrAccess& access);
  void storeValue(IrValue value, IrValue pointer, const IrAccess& access);
  IrValue atomicUpdate(Opcode opcode, IrValue pointer, IrValue value, const IrAccess& access);
  IrValue compareExchange(IrValue pointer, IrValue expected, IrValue desired,
                          const IrAccess& access);
  void fence(const IrAccess& access);

  // Calls. Each returns a value with no type if the result is void.
  IrValue callFunction(GlobalId callee, const IrPrototype& prototype, const IrCall& call);
  IrValue callPointer(IrValue callee, const IrCall& call);
  IrValue callIntrinsic(IntrinsicUse& intrinsic, const IrCall& call);
  /// The same, with the intrinsics and operands that older releases of LLVM had.
  IrValue callAnyIntrinsic(IntrinsicUse& intrinsic, IrCall& call);
  IrValue callAssembly(std::string_view text, std::string_view constraints, bool hasSideEffects,
                       const IrCall& call);

  // Control flow.
  IrValue phi(const IrType* type, std::span<const IrPhiInput> inputs, InstFlags flags);
  void jump(BlockId target);
  void branch(IrValue condition, BlockId ifTrue, BlockId ifFalse);
  bool hasJustBranched() const {
    const std::vector<InstId>& insts = function[block].insts;
    return origins_[head_].exit == block && !insts.empty() &&
           function[insts.back()].opcode == Opcode::G_BR;
  }
  /// Gives the branch that has just ended its block an UnrollHint.
  void annotateBranch(UnrollHint hint) { function[block].unrollHint = hint; }
  void switchOn(IrValue value, BlockId otherwise, std::span<const SwitchCase> cases);
  /// A value with no type returns void.
  void returnValue(IrValue value);
  void unreachable();

private:
  void findScopesInLoops(const IndexedVector<BlockId, BlockId>& numbers);
  struct PendingPhi {
    const IrType* type;
    uint32_t firstInst; ///< Its leaves' phis are numbered consecutively.
    uint32_t firstInput;
    uint32_t inputCount;
    BlockId block;
    SourceLocation location;
  };
  struct CaseRange {
    uint64_t first;
    uint64_t last;
    BlockId target;
  };
  struct Bytes;

  // translator.cpp
  IrValue useFromElsewhere(uint32_t slot, const IrType* type, BlockId user, SourceLocation where,
                           bool inOrder);
  ValueList leaves(IrValue value) const;
  IrValue fromLeaves(const IrType* type, std::span<const Value> leaves);
  /// New values, with no definitions yet, for the leaves of a type.
  IrValue freshValue(const IrType* type);
  void appendConstant(ValueList& leaves, const Constant& constant);
  Value leafConstant(const Constant& constant);
  Value wideInteger(const Constant& constant);
  void require(bool holds, std::string_view wanted, const IrType* found) const {
    if (!holds) [[unlikely]]
      failType(wanted, found);
  }
  [[noreturn]] void failType(std::string_view wanted, const IrType* found) const;

  // translate_arithmetic.cpp and translate_bfloat.cpp
  Value castAddressSpace(Value pointer, Type to);
  /// A float's value, as f32 if it is a bfloat.
  Value promote(IrValue source);
  /// The reverse of `promote`, rounding to nearest even.
  IrValue demote(const IrType* type, Value value);
  Value roundToOdd(Value rounded, Value isInexact, Value grew);
  Value narrowDoubleToOdd(Value source);
  Value integerToOddFloat(Value source, bool isSigned);
  IrValue bfloatOperation(Opcode opcode, std::span<const IrValue> sources, InstFlags flags);
  Value bfloatFma(Value a, Value b, Value c);

  // translate_vectors.cpp
  ValueList elementsOf(IrValue vector);
  Value elementAt(IrValue vector, uint64_t position);
  IrType::Member findPart(const IrType* type, std::span<const uint64_t> indices) const;
  IrValue reduce(Opcode opcode, const IrCall& call);
  IrValue subvector(const IrCall& call);

  // translate_memory.cpp
  MemoryOperand describeAccess(IrValue pointer, const IrType* type, const IrAccess& access) const;

  // translate_memory_intrinsics.cpp
  void memoryIntrinsic(IntrinsicAction action, const IrCall& call);
  void transferLoop(const Bytes& bytes, Value begin, Value end, Type piece, bool backward);
  void transferStraight(const Bytes& bytes, uint64_t begin, uint64_t end);
  void transferAll(const Bytes& bytes, Value length, bool backward);
  Value fillValue(Value byte, Type piece);
  IrValue maskedAccess(IntrinsicAction action, const IrCall& call);

  // translate_calls.cpp
  IrValue emitCall(Operand callee, const IrPrototype* declared, const IrCall& call);
  IrValue emitWithResults(Opcode opcode, const IrType* type, OperandList uses, InstFlags flags);
  IrValue targetIntrinsic(const IntrinsicUse& intrinsic, const IrCall& call);
  IrValue floatIntrinsic(const IntrinsicRule& rule, const IrCall& call);
  IrValue readRegister(const IrCall& call);

  // translate_old_intrinsics.cpp
  std::optional<IrValue> oldAtomic(std::string_view name, const IrCall& call);

  // translate_settings.cpp
  IrValue refuseIfReached(const Error& error, const IrType* result);
  void applySettings();

  // translate_control.cpp
  /// A block that is part of the current IR block's expansion.
  BlockId addInnerBlock();
  void emitJump(BlockId target);
  void emitBranch(Value condition, BlockId ifTrue, BlockId ifFalse);
  void emitCaseTree(Value value, std::span<const CaseRange> ranges, CaseRange bounds);
  void completePhis();
  IrValue phiInputValue(const IrPhiInput& input, const IrType* type);

  Module& module_;
  TypeTable& types_;
  const IrType* resultType_;
  const IrType* boolean_;
  LocalValues locals_;
  Substitution standIns_;
  std::vector<IrValue> arguments_;
  AggregateLeaves leaves_;
  std::vector<PendingPhi> phis_;
  std::vector<IrPhiInput> phiInputs_;

  /// One IR block can become several. `head` is the first; `exit` is where its terminator starts.
  struct Origin {
    BlockId head;
    BlockId exit;
  };
  IndexedVector<BlockId, Origin> origins_;
  BlockId head_;
  std::vector<std::pair<BlockId, MetadataId>> scopeDeclarations_;
  std::vector<MetadataId> scopesInLoops_;
  bool readsSettings_ = false;
  std::vector<std::pair<InstId, Error>> refusals_;
  /// The latest G_UNMERGE_VALUES of each vector.
  IndexedVector<Value, InstId> unmerges_;
};

} // namespace swell
