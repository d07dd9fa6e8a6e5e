// A function in Machine IR: the one representation, from the reader to the encoder.
//
// Blocks are laid out in the order of their indices, and the first has no predecessor. Until
// registers are assigned, that order has each definition before its uses (phis aside), and every
// block ends in explicit terminators: at most one conditional branch, then a branch or a return.
#pragma once

#include "mir/function_info.h"
#include "mir/instruction.h"
#include "mir/unroll_hint.h"
#include "support/arena.h"
#include "support/small_vector.h"
#include "target/processor.h"

#include <optional>

namespace swell {

struct DecisionLog;
struct Module;

struct Block {
  std::vector<InstId> insts;
  /// The wave's graph. No block is listed twice.
  SmallVector<BlockId, 2> predecessors;
  SmallVector<BlockId, 2> successors;
  UnrollHint unrollHint = UnrollHint::None; ///< Of the loop that it jumps back in.
};

/// One lane's paths through a block, once branches are lowered. VGPRs are live along these edges,
/// and VGPR phis name them. A block that only sets EXEC has none.
struct LogicalEdges {
  SmallVector<BlockId, 2> predecessors;
  SmallVector<BlockId, 2> successors;
};

struct ValueInfo {
  Type type;
  InstId def;
  Bank bank = Bank::None;
  /// Written more than once. Only control-flow lowering makes such values, for masks.
  bool isVariable = false;
};
static_assert(sizeof(ValueInfo) == 12);

enum class Relocation : uint8_t {
  None,
  Abs32Lo,
  Abs32Hi,
  Rel32Lo,
  Rel32Hi,
  GotPcRel32Lo,
  GotPcRel32Hi
};

struct Symbol {
  GlobalId global;
  Relocation relocation = Relocation::None;
  int64_t offset = 0;
};

struct FrameObject {
  uint32_t bytes = 0; ///< 0 once it is unused.
  uint8_t alignLog2 = 0;
  /// An argument that the caller left at `offset` from the incoming stack pointer.
  bool isFixed = false;
  int32_t offset = 0;
  bool hasLifetime = false; ///< Until `prepare`, markers say where it is alive.
};

class Function {
public:
  Function(const Module& module, GlobalId global);

  const Module& module;
  Subtarget target;
  GlobalId global;
  FunctionInfo info;
  Signature signature;
  std::vector<Signature> callSites;
  IndexedVector<BlockId, Block> blocks;
  /// The lanes' graph, from branch lowering to allocation. At other times it is empty.
  IndexedVector<BlockId, LogicalEdges> logicalEdges;
  IndexedVector<Value, ValueInfo> values;
  IndexedVector<SymbolId, Symbol> symbols;
  IndexedVector<FrameSlot, FrameObject> frame;
  IndexedVector<MemoryId, MemoryOperand> memoryOperands;
  /// Where the passes note what they decide. It is null unless a report is wanted.
  DecisionLog* decisions = nullptr;

  std::string_view name() const;
  bool optimizing() const;

  /// Instructions never move, so this reference lasts as long as the function.
  Inst& operator[](InstId id) const {
    return chunks_[id.index >> kChunkLog2][id.index & kChunkMask];
  }
  /// This one lasts until a block is added.
  Block& operator[](BlockId id) { return blocks[id]; }
  const Block& operator[](BlockId id) const { return blocks[id]; }
  uint32_t instCount() const { return instCount_; }

  Type type(Value value) const { return values[value].type; }
  Bank bank(Value value) const { return values[value].bank; }
  Inst& def(Value value) const { return (*this)[values[value].def]; }
  unsigned dwords(Value value) const {
    return bank(value) == Bank::Vcc ? target.laneMaskDwords() : type(value).dwords();
  }
  /// The size of a value or register operand.
  unsigned dwords(Operand operand) const {
    return operand.dwords ? operand.dwords : dwords(operand.value());
  }
  const MemoryOperand& memory(const Inst& inst) const { return memoryOperands[inst.memory]; }

  Value addValue(Type type, Bank bank = Bank::None) {
    ValueInfo& added = values.emplace_back();
    added.type = type;
    added.bank = bank;
    return Value(&added - values.data());
  }
  BlockId addBlock() { return blocks.add({}); }
  /// A new instruction, in no block. Its operands are left for the caller to write.
  InstId addInst(Opcode opcode, unsigned defCount, unsigned operandCount) {
    if ((instCount_ & kChunkMask) == 0)
      chunks_.push_back(arena_.allocate<Inst>(kChunkMask + 1));
    InstId id(instCount_++);
    new (&(*this)[id]) Inst{opcode,
                            static_cast<uint16_t>(defCount),
                            {},
                            arena_.allocate<Operand>(operandCount),
                            operandCount};
    return id;
  }
  /// Exchanges the blocks, and all that their instructions name but the frame, with another's.
  void swapBody(Function& other);
  /// Gives an instruction a different list of operands, results included.
  void setOperands(Inst& inst, std::span<const Operand> operands);

  // Constants and undefined values are pooled: there is one of each, in no block's list, and it
  // counts as defined at the top of the first block.

  /// A scalar or pointer of at most 64 bits. Bits beyond the type's are dropped.
  Value constant(Type type, uint64_t bits);
  Value undefined(Type type);
  /// The bits of a G_CONSTANT, zero-extended.
  std::optional<uint64_t> constantOf(Value value) const {
    InstId id = values[value].def;
    if (!id || (*this)[id].opcode != Opcode::G_CONSTANT)
      return std::nullopt;
    const Inst& inst = (*this)[id];
    return inst[1].payload | uint64_t{inst[2].payload} << 32;
  }
  bool isConstant(Value value, int64_t wanted) const {
    return constantOf(value) == (wanted & lowBits(type(value).bits()));
  }
  bool isUndefined(Value value) const {
    return values[value].def && def(value).opcode == Opcode::G_IMPLICIT_DEF;
  }
  std::span<const Value> pooledValues() const { return pooled_; }

private:
  static constexpr unsigned kChunkLog2 = 6;
  static constexpr unsigned kChunkMask = (1 << kChunkLog2) - 1;
  struct PoolEntry {
    uint32_t hash = 0;
    Value value;
  };
  Value findPooled(Type type, uint64_t bits, bool isDefined);
  Value addPooled(Type type, uint64_t bits, bool isDefined);
  void growPool();

  Arena arena_;
  std::vector<Inst*> chunks_;
  uint32_t instCount_ = 0;
  std::vector<Value> pooled_;
  std::vector<PoolEntry> poolTable_; ///< Open addressing.
};

} // namespace swell
