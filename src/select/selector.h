// The selector's state, shared by the files that each select one family of operations.
//
// Selection walks forwards. Each generic value becomes a list of pieces, one for each dword, and a
// piece is a constant, part of a machine value, or nothing if it is undefined. So regrouping bits
// costs no instruction, and a tuple is formed only where an instruction needs one. A value of
// fewer than 32 bits has junk above them. A boolean is always a lane mask; a uniform one is 0 or
// -1. (In MIR from LLVM, a uniform one can also be an s32 that is 0 or 1.)
//
// A pattern that folds a definition leaves it selected, for dead-code removal to delete.
#pragma once

#include "analysis/known_bits.h"
#include "analysis/loops.h"
#include "mir/builder.h"
#include "mir/frame.h"

namespace swell {

struct BufferAccess;

/// One operation's opcodes for 16, 32 and 64 bits, and for two halves.
struct OpcodesByType {
  Opcode half = Opcode::None;
  Opcode single = Opcode::None;
  Opcode wide = Opcode::None;
  Opcode packed = Opcode::None;

  Opcode operator[](Type type) const {
    if (type.isVector())
      return type == v2s16 ? packed : Opcode::None;
    return type.bits() == 16   ? half
           : type.bits() == 32 ? single
           : type.bits() == 64 ? wide
                               : Opcode::None;
  }
};

/// The operands of a memory instruction, by role.
struct MemoryFields {
  Variant variant = Variant::Plain;
  Operand vectorAddress;
  Operand scalarAddress;
  Operand scalarOffset;
  int32_t offset = 0;
  int32_t secondOffset = 0;
  Operand data;
  Operand secondData;
  uint32_t cachePolicy = 0;
  bool isSwizzled = false;
  uint32_t bufferFormat = 0;
};

class Selector {
public:
  explicit Selector(Function& function);
  void run();

private:
  using Pieces = SmallVector<Operand, 16>;

  // select.cpp
  void select(const Inst& inst);
  void createPhis(BlockId block);
  void completePhis(BlockId block);
  void selectBranch(const Inst& inst);
  void keepInstruction(const Inst& inst);
  [[noreturn]] void cannotSelect(const Inst& inst) const;
  bool can(Opcode opcode) const { return isAvailable(opcode, target_); }
  Type type(Value value) const { return function_.type(value); }
  bool isScalar(Value value) const { return function_.bank(value) == Bank::Sgpr; }
  std::optional<uint64_t> constantOf(Value value) const { return function_.constantOf(value); }
  /// The definition, if it has that opcode.
  const Inst* match(Value value, Opcode opcode) const {
    const Inst& def = function_.def(value);
    return def.opcode == opcode ? &def : nullptr;
  }
  /// The same, if folding it here removes it.
  const Inst* matchOnlyUse(Value value, Opcode opcode) const {
    const Inst* def = match(value, opcode);
    return def && useCounts_[value] == 1 && def->block == builder_.block && function_.optimizing()
               ? def
               : nullptr;
  }
  /// Did the value's one piece come from a form of that instruction?
  bool isMadeBy(Value value, Opcode opcode) const {
    Operand selected = piece(value);
    return selected.isValue() && info(function_.def(selected.value()).opcode).base == opcode;
  }
  /// The value that this one is the complement of, if any.
  Value matchNot(Value value) const;
  /// An intrinsic's constant argument, counting from the first.
  uint32_t constantArgument(const Inst& inst, unsigned position) const;

  // operands.cpp. An Operand here may name a generic value, or part of one.
  bool isGeneric(Operand operand) const {
    return operand.isValue() && operand.payload < genericCount_;
  }
  unsigned pieceCount(Operand operand) const;
  Operand piece(Operand operand, unsigned position = 0) const;
  Pieces pieces(Operand operand) const;
  Bank bankOf(Operand piece) const;
  void define(Value generic, Operand source);
  void defineAs(Value generic, OperandList parts);
  /// Defines a result that the vector unit computed, reading it back if its bank is `sgpr`.
  void defineFromVector(Value generic, Operand source);
  Operand inBank(Operand operand, Bank bank);
  Operand tuple(std::span<const Operand> parts, Bank bank);
  Operand copyPiece(Operand piece, Bank bank);
  Operand laneMask(Operand operand);
  Operand registerOrConstant(Operand operand, const OperandInfo& wanted);
  Operand foldModifiers(Operand operand, Opcode opcode, const OperandInfo& wanted);
  Operand foldPackedHalves(Operand operand, OperandType operandType);
  Operand foldPackedDwords(Operand operand);
  Operand foldHighHalf(Operand piece) const;
  bool shortenForLiteral(Opcode& opcode, std::span<Operand> sources);
  bool shortenMultiplyAdd(Opcode& opcode, std::span<Operand> sources);
  bool isWhole(std::span<const Operand> parts, Bank bank) const;
  bool fitsConstantBus(OperandList sources) const;
  /// Emits a machine instruction, with its sources made legal. Returns its first result.
  Value emit(Opcode opcode, OperandList sources, InstFlags flags = {});
  Value emitInto(Opcode opcode, OperandList defs, OperandList sources, InstFlags flags = {});
  Value emitEither(bool scalar, Opcode scalarOpcode, Opcode vectorOpcode, Operand a, Operand b);
  Value newValue(unsigned dwords, Bank bank) {
    return function_.addValue(bank == Bank::Vcc ? s1 : Type::scalar(32 * dwords), bank);
  }
  Operand exec() const { return physical(reg::kExecLo, target_.laneMaskDwords()); }
  Opcode forWave(Opcode wave32, Opcode wave64) const {
    return target_.waveSize() == 32 ? wave32 : wave64;
  }

  /// Remembers copies and other values that the selector itself makes, to make them once.
  struct Memo {
    Operand key;
    uint64_t detail = 0;
    Operand value;
    BlockId block;
    uint32_t time = 0;
  };
  Memo& memoFor(Operand key, uint64_t detail);
  bool isRecent(const Memo& memo, Operand key, uint64_t detail) const;
  Operand scalarConstant(Operand key, std::span<const Operand> parts);
  Operand heldThroughLoop(Operand piece);
  struct Descriptor {
    SmallVector<Operand, 4> parts;
    Operand value;
  };
  Operand descriptor(std::span<const Operand> parts);

  // regroup.cpp
  void selectCopy(const Inst& inst);
  void copyToRegister(Operand destination, Value source);
  void copyFromRegister(Value result, Operand source);
  void selectConstant(const Inst& inst);
  void selectMerge(const Inst& inst);
  void selectUnmerge(const Inst& inst);
  void selectTruncate(const Inst& inst);
  void selectExtend(const Inst& inst);
  void selectExtractElement(const Inst& inst);
  void selectInsertElement(const Inst& inst);
  unsigned indexedDwords(const Inst& inst, unsigned count, unsigned size) const;
  Operand startIndexing(const Inst& inst, unsigned count, unsigned size, unsigned dwords);
  Value indexDiffers(Operand index, unsigned element, bool scalar);
  Operand pack(Operand low, Operand high);
  Operand extractBits(Operand piece, unsigned offset, unsigned width, bool isSigned);
  Operand shiftRight(Operand piece, unsigned amount);
  /// A value of up to 32 bits, with its upper bits made good.
  Operand extended(Value value, bool isSigned);

  // integer.cpp
  void selectAdd(const Inst& inst);
  void selectSubtract(const Inst& inst);
  void selectMultiply(const Inst& inst);
  void selectMultiplyHigh(const Inst& inst);
  void selectWideMultiplyAdd(const Inst& inst);
  void selectCarry(const Inst& inst);
  void selectPointerAdd(const Inst& inst);
  void selectMinMax(const Inst& inst);
  void selectAbsolute(const Inst& inst);
  void selectSaturating(const Inst& inst);
  void selectSignedCarry(const Inst& inst);
  void setCarry(Value carry);
  bool matchWideSum(const Inst& inst);
  Value addPairs(std::array<Operand, 2> a, std::array<Operand, 2> b, bool scalar);
  Operand multiplyHigh(Operand a, Operand b, bool isSigned);
  Value vectorAdd(Value a, Value b);
  Value matchScaledIndex(Value base, Value offset);
  /// 1 if both fit 24 bits as unsigned numbers, -1 if they do as signed ones, otherwise 0.
  int fits24Bits(Value a, Value b);
  Operand add(Operand a, Operand b);
  std::array<Operand, 2> addWide(Operand a, Operand low, Operand high);

  // dot_products.cpp
  class DotMatcher;
  Value matchDotProduct(Value first, Value second);

  // bitwise.cpp
  void selectLogic(const Inst& inst);
  Operand logicPiece(Opcode opcode, Operand a, Operand b);
  Value matchScalarLogic(const Inst& inst);
  std::optional<uint8_t> truthTableOf(const Inst& inst, SmallVector<Operand, 3>& leaves,
                                      unsigned depth);
  Value matchTruthTable(const Inst& inst);
  Value matchVectorLogic(const Inst& inst);
  Value matchBitfieldInsert(const Inst& inst);
  Operand matchBitfieldExtract(const Inst& inst);
  void selectShift(const Inst& inst);
  Value shiftWide(Opcode generic, Operand value, Operand amount, bool scalar);
  void selectBitfield(const Inst& inst);
  void selectBitCount(const Inst& inst);
  void selectBitOrder(const Inst& inst);

  // bytes.cpp
  class ByteTracer;
  Operand matchPermute(const Inst& inst);

  // boolean.cpp
  void selectCompare(const Inst& inst);
  Value vectorCompare(Predicate predicate, Operand a, Operand b, Type compared);
  void orderWideScalars(Predicate predicate, Value a, Value b);
  bool scalarCompare(const Inst& inst);
  void selectMaskLogic(const Inst& inst);
  void selectSelect(const Inst& inst);
  /// Makes SCC a uniform boolean or, if this returns false, its complement.
  bool setScc(Value condition);
  void defineFromScc(Value generic);
  /// Sets SCC if the mask has any lane.
  void testMask(Operand mask);
  /// Defines a boolean from the lanes that a vector instruction found it true in.
  void defineFromMask(Value generic, Operand mask);
  Operand bitOf(Value condition, bool isSigned);
  Operand activeLanes(Value condition);

  // float.cpp
  void selectFloat(const Inst& inst);
  void selectFloatAdd(const Inst& inst);
  void selectFloatMinMax(const Inst& inst);
  Value matchExtremeOfThree(const Inst& inst);
  Value matchFraction(const Inst& minimum);
  void selectFloatSign(const Inst& inst);
  void selectConversion(const Inst& inst);
  bool maximumCanonicalizes(Type source) const;
  bool canMultiplyAdd(Type resultType) const;
  Value fusedMultiplyAdd(Type resultType, Operand a, Operand b, Operand c);
  void defineClamped(const Inst& inst, Value source);

  // mixed_precision.cpp
  bool canMixPrecisions() const;
  const Inst* matchWidenedHalf(Operand source) const;
  Value emitMixed(Opcode opcode, std::array<Operand, 3> terms, Operand kept = {});
  Value matchMixedArithmetic(Opcode opcode, Operand a, Operand b);
  std::optional<std::array<Operand, 3>> matchMixedTerms(Value single) const;
  Value matchRoundedBFloat(Value bits) const;
  Value matchJoinedConversions(const Inst& inst);
  Value matchBFloatConversion(const Inst& inst);
  Value matchConvertedPair(Value low, Value high);

  // scalar_float.cpp
  bool selectScalarFloat(const Inst& inst);

  // addressing.cpp
  struct BaseAndOffset {
    Value base;
    int64_t offset = 0;
    bool staysInObject = true;
  };
  BaseAndOffset splitAddress(Value pointer, int64_t extra) const;
  MemoryFields address(Value pointer, AddressSpace space, int64_t extra = 0);
  MemoryFields globalAddress(Value pointer, int64_t extra);
  MemoryFields flatAddress(Value pointer, int64_t extra);
  MemoryFields addr64Address(Value pointer, int64_t extra);
  MemoryFields localAddress(Value pointer, int64_t extra, uint32_t limit);

  Operand offsetPointer(Value pointer, int64_t offset, Bank bank);
  Operand widePointer(Value pointer);

  // memory.cpp
  void selectLoad(const Inst& inst);

  void selectStore(const Inst& inst);
  void selectAtomic(const Inst& inst);
  Opcode atomicInstruction(const Inst& inst, Opcode generic, Format format) const;
  Value access(const Inst& inst, Value pointer, unsigned byteOffset, unsigned bits, Operand data);
  Operand scalarOffset(Opcode opcode, Operand offset);
  Value emitMemory(Opcode opcode, const MemoryFields& fields, MemoryId memory,
                   bool returnsValue = false);

  // scratch.cpp
  /// A load or store of private memory, of any size.
  void selectScratchAccess(const Inst& inst);
  MemoryFields scratchAddress(Value pointer, int64_t extra);
  void selectStack(const Inst& inst);
  Operand laneAddress(Operand waveAddress);
  Operand waveMaximum(Value value);

  // scalar_memory.cpp
  void selectScalarLoad(const Inst& inst);
  void selectScalarBufferLoad(const Inst& inst, const BufferAccess& access);
  MemoryFields scalarAddress(Value pointer, int64_t extra, unsigned unit);

  // buffer.cpp
  void selectBuffer(const Inst& inst, const BufferAccess& access);
  MemoryFields bufferAddress(const Inst& inst, const BufferAccess& access, uint32_t extra);
  Operand unpackedHalves(Value data, unsigned count);
  Pieces packedHalves(Operand channels);

  // image.cpp
  void selectImage(const Inst& inst);

  // intrinsics.cpp
  void selectIntrinsic(const Inst& inst);
  bool selectSimpleIntrinsic(const Inst& inst);
  void selectDotProduct(const Inst& inst);

  // instruction_intrinsics.cpp
  void selectInstructionIntrinsic(const Inst& inst);
  Operand emitMatrixProduct(Opcode opcode, std::span<Operand> sources, InstFlags flags);
  Operand foldMatrixSign(Operand source, Opcode logic, uint32_t mask, Operand::Modifiers modifiers);
  void selectLoadToLds(const Inst& inst);

  // system.cpp
  bool selectSystemIntrinsic(const Inst& inst);
  void selectClock(const Inst& inst);
  void selectTrap(const Inst& inst);
  void resetM0();
  Value emitWithM0(Operand m0, Opcode opcode, OperandList sources);

  // cross_lane.cpp
  void selectBallot(const Inst& inst);
  void selectLaneMove(const Inst& inst);

  // calls.cpp
  void selectCall(const Inst& inst);
  void selectInlineAssembly(const Inst& inst);
  void selectGlobalAddress(const Inst& inst);

  Function& function_;
  const Subtarget& target_;
  Builder builder_;
  DominatorTree dominators_;
  LoopForest loops_;
  KnownBits known_;
  FrameRegisters frame_;
  IndexedVector<Value, uint32_t> useCounts_;
  uint32_t genericCount_;
  IndexedVector<Value, uint32_t> firstPiece_;
  std::vector<Operand> pieces_;
  IndexedVector<BlockId, std::vector<InstId>> genericPhis_;
  std::vector<Memo> memos_;
  std::vector<Descriptor> descriptors_;
  /// The arguments and results of `heldThroughLoop`.
  IndexedVector<LoopId, SmallVector<std::array<Operand, 2>, 2>> loopInvariants_;
  bool keepsM0_ = false;
  const Inst* lastSelected_ = nullptr;
  Inst* last_ = nullptr; ///< What `emit` made last.
  Value inScc_;          ///< The generic boolean that SCC holds.
};

} // namespace swell
