// Appends instructions to a block. A pass rewrites a block by taking its list and appending, for
// each instruction, that instruction or what replaces it.
#pragma once

#include "mir/function.h"

namespace swell {

/// Operands as a braced list or any contiguous range. It must not outlive the call it is made for.
struct OperandList : std::span<const Operand> {
  using std::span<const Operand>::span;
  OperandList(std::span<const Operand> operands) : std::span<const Operand>(operands) {}
  OperandList(std::initializer_list<Operand> operands)
      : std::span<const Operand>(operands.begin(), operands.size()) {}
};

class Builder {
public:
  explicit Builder(Function& function, BlockId block = {}) : function(function), block(block) {}

  Function& function;
  BlockId block;
  SourceLocation location;

  /// Empties a block, to append to it, and returns what it held.
  std::vector<InstId> rewrite(BlockId rewritten) {
    block = rewritten;
    std::vector<InstId> old = std::move(function[block].insts);
    function[block].insts = {};
    function[block].insts.reserve(old.size() + old.size() / 4);
    return old;
  }

  /// Runs `build` with the builder just before the terminators of a block that is finished.
  template <class Build>
  void atEndOf(BlockId finished, Build build) {
    std::vector<InstId>& insts = function[finished].insts;
    SmallVector<InstId, 2> terminators;
    for (; !insts.empty() && function[insts.back()].is(OpcodeFlag::Terminator); insts.pop_back())
      terminators.push_back(insts.back());
    BlockId current = std::exchange(block, finished);
    build();
    block = current;
    for (; !terminators.empty(); terminators.pop_back())
      insts.push_back(terminators.back());
  }

  /// Appends an instruction that already exists.
  void append(InstId id) {
    function[id].block = block;
    function[block].insts.push_back(id);
  }

  /// Appends a new instruction, which becomes the definition of each value in `defs`.
  Inst& emit(Opcode opcode, OperandList defs, OperandList uses, InstFlags flags = {}) {
    InstId id = function.addInst(opcode, defs.size(), defs.size() + uses.size());
    Inst& inst = function[id];
    inst.flags = flags;
    inst.location = location;
    Operand* next = inst.operandData;
    for (Operand def : defs) {
      if (def.isValue())
        function.values[def.value()].def = id;
      *next++ = def;
    }
    for (Operand use : uses)
      *next++ = use;
    append(id);
    return inst;
  }

  /// Appends an instruction with one new result.
  Value build(Opcode opcode, Type type, OperandList uses, InstFlags flags = {}) {
    Value result = function.addValue(type);
    emit(opcode, {result}, uses, flags);
    return result;
  }
  Value build(Opcode opcode, Type type, Bank bank, OperandList uses, InstFlags flags = {}) {
    Value result = function.addValue(type, bank);
    emit(opcode, {result}, uses, flags);
    return result;
  }
};

} // namespace swell
