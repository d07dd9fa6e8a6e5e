// Reads a function's body. Registers and blocks get provisional numbers as they are met, and their
// final ones at the end. A register keeps the number in its name, so that passes break ties as they
// would have if the function had never been printed.
#pragma once

#include "mirtext/mir_file.h"
#include "mirtext/scanner.h"
#include "mirtext/syntax.h"
#include "read/name_table.h"

#include <array>
#include <deque>
#include <map>

namespace swell {

/// The names that all of a file's functions share.
struct FileNames {
  FileNames(Module& module, std::string_view ir, size_t fileSize);
  /// `NameTable::kAbsent` if there is none.
  uint32_t findOpcode(std::string_view name) const;

  /// Values, blocks and stack objects index vectors by their numbers, which may have gaps.
  uint32_t largestNumber;
  NameTable globals;
  std::vector<std::string> scopes;
  Module& module; ///< Bodies add the names of intrinsics to it, and what calls overwrite.

private:
  mutable std::array<bool, 256> isListed_{};  ///< By first letter.
  mutable std::deque<std::string> spellings_; ///< The text of some keys of `opcodes_`.
  mutable NameTable opcodes_;
};

/// What a document says of the stage, where it says anything.
struct Properties {
  bool isLegal = false;
  bool hasBanks = false;
  bool isSelected = false;
  bool tracksLiveness = false;
  std::optional<bool> hasNoValues;
};

class BodyReader {
public:
  BodyReader(Function& function, FunctionDocument& document, const FileNames& names)
      : function_(function), document_(document), names_(names) {}

  /// An entry of `registers`. The texts must outlive the reader.
  void declareRegister(std::string_view name, std::string_view className, SourceLocation location);
  /// An entry of `stack` or `fixedStack`.
  void declareFrameObject(uint32_t id, FrameObject object, SourceLocation location);
  void read(Scanner body, const Properties& properties);

  static constexpr uint32_t kMaxNumber = 1 << 24;

private:
  struct VirtualRegister {
    std::string_view name;
    SourceLocation location;
    Type type;
    Bank bank = Bank::None;
    uint8_t classDwords = 0; ///< 0 if it has no class.
    bool isUsed = false;
    bool isDefined = false;
    bool isPooled = false;
    std::optional<uint64_t> constant; ///< If it is pooled, and not undefined.
    bool isFloat = false;
    bool isStandIn = false;
    std::optional<uint32_t> original; ///< For a stand-in that is another register by another name.
    bool isTruncated = false;         ///< G_TRUNC defines it.
    Operand replacement;
  };

  struct NamedBlock {
    SourceLocation location;
    BlockId id;
  };

  struct BlockEdges {
    SourceLocation location;
    bool listsSuccessors = false;
    std::vector<uint32_t> successors; ///< Provisional numbers.
    std::vector<BlockId> predecessors;
    LogicalEdges logical;
  };

  /// An operand as it is written. Those that memory has no form for are `Other`.
  struct Token {
    enum class Kind : uint8_t { Operand, Number, WideNumber, Subregister, Text, Mask, Other };
    Kind kind = Kind::Operand;
    Operand operand;
    int64_t number = 0;
    bool isDef = false;
    bool isHalf = false;
    SourceLocation location;
  };

  /// An instruction that is being put together.
  struct Draft {
    Opcode opcode = Opcode::None;
    InstFlags flags;
    std::vector<Operand> defs;
    std::vector<Operand> uses;
    std::optional<MemoryOperand> memory;
  };

  // body_reader.cpp
  void readFunctionNote();
  void readBlockHeader();
  void readLine();
  uint32_t blockNumber();
  void findStage(const Properties& properties);
  void typeFromClass(VirtualRegister& each) const;
  void numberValues();
  void resolveOperands();
  void resolveRemarks();
  void terminate(BlockId block);
  void connectBlocks();
  void restoreLogicalGraph();

  // read_operands.cpp
  uint32_t registerNumber(std::string_view name, SourceLocation location);
  void noteAgpr(SourceLocation location);
  void setClass(VirtualRegister& target, std::string_view name, SourceLocation location);
  Operand readVirtualRegister();
  Operand readSubregister();
  Operand readFrameSlot(bool isFixed);
  Operand readSymbol();
  Operand readIntrinsic();
  Operand readPredicate(bool isFloat);
  int64_t readFloatConstant();
  void readWideConstant(unsigned bits);
  void readShuffleMask();
  void readRegisterMask();
  void readBareToken(Token& token);
  Token readToken();
  void readPointerInfo();
  void readMemoryOperand();

  // read_instruction.cpp
  void readInstruction();
  void readRemark();
  void readOperandList();
  void finishInstruction(Draft& draft, std::optional<Draft>& second);
  Opcode findOpcode(std::string_view name, SourceLocation location) const;
  const Token& take();
  int64_t takeNumber(int64_t least, int64_t greatest);
  Operand takeOperand(bool isWide = false);
  void takeMachineOperands(Draft& draft);
  void mergeAccesses();
  void chooseHalfOfAccess(Draft& draft);
  void takeIntrinsicOperands(Draft& draft);
  void takeAssemblyOperands(Draft& draft);
  Value addConstant(Type type, uint64_t bits);
  void takeWideConstant(Draft& draft, Type type);
  void takeConstant(Draft& draft);
  void takeFence(Draft& draft);
  void takePseudoOperands(Draft& draft);
  void takeImplicitOperands(Draft& draft, OpcodeFlags implied);
  uint32_t readConstraints(size_t outputCount);
  bool readInstructionNote(Draft& draft);
  void undefineSelfUses(Draft& draft);
  bool absorb(const Draft& draft, bool isStandIn);
  void append(const Draft& draft);

  Function& function_;
  FunctionDocument& document_;
  const FileNames& names_;
  Scanner scanner_{{}, 0};
  bool tracksLiveness_ = false;

  NameTable registerNumbers_;
  std::vector<VirtualRegister> registers_;
  uint32_t valueCount_ = 0;
  bool hasLogicalGraph_ = false;
  std::vector<Value> variables_;
  NameTable blockNumbers_;
  std::vector<NamedBlock> blocks_;
  IndexedVector<BlockId, BlockEdges> edges_;
  std::vector<FrameSlot> frameSlots_[2]; ///< By `isFixed`, then by id.
  std::vector<bool> isSlotTaken_;
  std::map<std::tuple<GlobalId, Relocation, int64_t>, SymbolId> symbols_;
  std::optional<size_t> bundleStart_;

  // The instruction that is being read.
  SourceLocation location_;
  std::string_view opcodeName_;
  std::vector<Token> tokens_;
  std::vector<Token> implicitTokens_;
  size_t nextToken_ = 0;
  bool namesHalf_ = false;
  std::string assemblyText_;
  std::vector<uint32_t> wideConstant_; ///< Its dwords, lowest first.
  std::vector<Operand> shuffleMask_;
  struct Access {
    MemoryOperand memory;
    bool loads = false;
    bool stores = false;
  };
  std::vector<Access> accesses_;
};

} // namespace swell
