// Turns pieces into operands that an instruction can encode: tuples, constants in registers and
// copies between banks. It remembers what it has made, to make it once.
#pragma once

#include "analysis/loops.h"
#include "select/piece_map.h"

namespace swell::selection {

class OperandFormer : public PieceMap {
public:
  explicit OperandFormer(Function& function)
      : PieceMap(function), loops(function), dominators_(function) {}

  const LoopForest loops;

  Value newValue(unsigned dwords, Bank bank) {
    return function.addValue(bank == Bank::Vcc ? s1 : Type::scalar(32 * dwords), bank);
  }
  Operand copyPiece(Operand piece, Bank bank);
  Operand tuple(std::span<const Operand> parts, Bank bank);
  Operand inBank(Operand operand, Bank bank);
  Operand registerOrConstant(Operand operand, const OperandInfo& wanted);
  Operand scalarConstant(Operand key, std::span<const Operand> parts);
  Operand heldThroughLoop(Operand piece);
  /// Defines a result that the vector unit computed, reading it back if its bank is `sgpr`.
  void defineFromVector(Value generic, Operand source);
  /// Is it such a result, whose VGPR is still at hand?
  bool wasJustReadBack(Operand source);

  /// What `make` gave for that key and detail a little earlier in the block, or else gives now.
  template <class Make>
  Operand reuse(Operand key, uint64_t detail, Make make) {
    Memo& memo = memoFor(key, detail);
    if (!isRecent(memo, key, detail)) {
      Operand made = make();
      memo = {key, detail, made, builder.block, function.instCount()};
    }
    return memo.value;
  }

private:
  static constexpr size_t kMemoCount = 256;
  struct Memo {
    Operand key;
    uint64_t detail = 0;
    Operand value;
    BlockId block;
    uint32_t time = 0;
  };
  struct Descriptor {
    SmallVector<Operand, 4> parts;
    Operand value;
  };

  Memo& memoFor(Operand key, uint64_t detail);
  bool isRecent(const Memo& memo, Operand key, uint64_t detail) const;
  Operand descriptor(std::span<const Operand> parts);

  DominatorTree dominators_;
  std::vector<Memo> memos_ = std::vector<Memo>(kMemoCount);
  std::vector<Descriptor> descriptors_;
  /// The arguments and results of `heldThroughLoop`.
  IndexedVector<LoopId, SmallVector<std::array<Operand, 2>, 2>> loopInvariants_;
};

} // namespace swell::selection
