// Moves a computation down to the last block that comes before all its uses, in the same loop. The
// lanes that branch elsewhere then skip it, and the selector finds it beside its user.
#include "analysis/aliasing.h"
#include "analysis/loops.h"
#include "analysis/pointers.h"
#include "lower/access_groups.h"
#include "lower/passes.h"
#include "mir/buffer_access.h"
#include "mir/cfg.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

constexpr BlockId kFarApart(BlockId::kNone - 1);
constexpr unsigned kMaxClimb = 8;

class Sinker {
public:
  Sinker(Function& function, const DominatorTree& dominators, const LoopForest& loops)
      : function_(function), dominators_(dominators), loops_(loops), users_(function.values.size()),
        lastUsers_(function.values.size(), BlockId(0)), arrivals_(function.blocks.size()),
        loads_(function.blocks.size()), isLoaded_(function.values.size()) {}

  void run() {
    for (BlockId block : function_.blocks.ids())
      for (InstId id : phis(function_, block))
        for (unsigned i = 1; i < function_[id].operandCount; i += 2)
          noteUse(function_[id][i], function_[id][i + 1].block());
    for (size_t index = function_.blocks.size(); index-- > 0;)
      sinkFrom(BlockId(index));
    for (BlockId block : function_.blocks.ids()) {
      std::vector<InstId>& insts = function_[block].insts;
      if (!arrivals_[block].empty())
        insts.insert(insts.begin() + std::ssize(phis(function_, block)), arrivals_[block].rbegin(),
                     arrivals_[block].rend());
    }
  }

private:
  void noteUse(Operand use, BlockId block) {
    if (!use.isValue())
      return;
    widen(users_[use.value()], block);
    lastUsers_[use.value()] = std::max(lastUsers_[use.value()], block);
  }

  /// Makes `common` dominate `block` too.
  void widen(BlockId& common, BlockId block) const {
    if (!common || block == kFarApart)
      common = block;
    for (unsigned steps = 0; common != block && common != kFarApart; ++steps) {
      BlockId& later = common > block ? common : block;
      later = dominators_.idom(later);
      if (steps == kMaxClimb)
        common = kFarApart;
    }
  }

  /// Is it part of a constant that was loaded from an address in SGPRs?
  bool isScalarArgument(Value value) const {
    const Inst& part = function_.def(value);
    const Inst& whole =
        part.opcode == Opcode::G_UNMERGE_VALUES ? function_.def(part.source(0)) : part;
    return whole.opcode == Opcode::G_LOAD &&
           isInputPointer(function_, splitPointer(function_, whole.source(0)).base);
  }

  /// The sources stay alive in place of the result, so those in VGPRs that would have died must be
  /// no larger.
  bool keepsPressure(const Inst& inst, BlockId user) const {
    unsigned dwords = 0;
    for (Operand use : inst.uses())
      if (use.isValue() && !function_.constantOf(use.value()) && !isScalarArgument(use.value()) &&
          lastUsers_[use.value()] < user)
        dwords += function_.type(use.value()).dwords();
    return dwords <= function_.type(inst.result()).dwords();
  }

  /// A load may only go behind the guard of a loop, and only if it `passesNoWrite`. What
  /// `awaitsLoad` goes to a block that loads too, so that both loads are in flight at once.
  BlockId destination(const Inst& inst, bool passesNoWrite, bool awaitsLoad) const {
    BlockId user;
    for (Operand def : inst.defs()) {
      if (!def.isValue())
        return inst.block;
      if (users_[def.value()])
        widen(user, users_[def.value()]);
    }
    if (!user || user == kFarApart || user == inst.block ||
        !(isPure(inst) || (passesNoWrite && isPlainLoad(inst))))
      return inst.block;
    LoopId loop = loops_.loopOf(inst.block);
    for (unsigned steps = 0; loops_.loopOf(user) != loop; ++steps) {
      if (steps == kMaxClimb || user == inst.block)
        return inst.block;
      user = dominators_.idom(user);
    }
    if (awaitsLoad && loads_[user] && isPure(inst))
      return user;
    const auto& predecessors = function_[user].predecessors;
    bool isNext = predecessors.size() == 1 && predecessors[0] == inst.block && entersLoop(user);
    return isNext || (inst.defCount == 1 && isPure(inst) && keepsPressure(inst, user)) ? user
                                                                                       : inst.block;
  }

  /// A kernel's arguments are left out, since they load best together.
  bool isPlainLoad(const Inst& inst) const {
    if (mayChangeMemory(function_, inst))
      return false;
    if (inst.opcode == Opcode::G_LOAD)
      return function_.memory(inst).space == AddressSpace::Global;
    std::optional<BufferAccess> access = bufferAccess(function_, inst);
    return access && (access->policy & cache::kVolatileInIntrinsic) == 0;
  }

  /// A guard that skips a loop can skip what prepares for it too.
  bool entersLoop(BlockId block) const {
    const auto& successors = function_[block].successors;
    return successors.size() == 1 && loops_.isHeader(successors[0]) && successors[0] > block;
  }

  bool usesLoaded(const Inst& inst) const {
    return std::ranges::any_of(inst.uses(), [&](Operand use) {
      return use.isValue() && isLoaded_[use.value()] &&
             function_.def(use.value()).block == inst.block;
    });
  }

  /// Marks what the block loads from global memory or an image, and what it computes from that.
  void markLoaded(BlockId block) {
    for (InstId id : function_[block].insts) {
      const Inst& inst = function_[id];
      bool loads = inst.defCount > 0 &&
                   (inst.opcode == Opcode::G_INTRINSIC
                        ? has(inst.intrinsic(), IntrinsicFlag::ReadsMemory)
                        : inst.memory && function_.memory(inst).space == AddressSpace::Global);
      loads_[block] |= loads;
      if (loads || (loads_[block] && usesLoaded(inst)))
        for (Operand def : inst.defs())
          if (def.isValue())
            isLoaded_[def.value()] = true;
    }
  }

  void sinkFrom(BlockId block) {
    markLoaded(block);
    bool mayDefer = loads_[block];
    std::vector<InstId>& insts = function_[block].insts;
    bool moved = false;
    bool passesNoWrite = true;
    for (auto id = insts.rbegin(); id != insts.rend() && !function_[*id].isPhi(); ++id) {
      Inst& inst = function_[*id];
      bool awaitsLoad = mayDefer && usesLoaded(inst);
      inst.block = destination(inst, passesNoWrite, awaitsLoad);
      mayDefer &= !awaitsLoad || inst.block != block;
      passesNoWrite = passesNoWrite && !mayChangeMemory(function_, inst);
      if (inst.block != block) {
        arrivals_[inst.block].push_back(*id);
        moved = true;
      }
      for (Operand use : inst.uses())
        // Otherwise a chain of sums would all follow the last, and keep every load's registers.
        noteUse(use, awaitsLoad && use.isValue() && function_.def(use.value()).block != block
                         ? block
                         : inst.block);
    }
    if (moved)
      std::erase_if(insts, [&](InstId id) { return function_[id].block != block; });
  }

  Function& function_;
  const DominatorTree& dominators_;
  const LoopForest& loops_;
  IndexedVector<Value, BlockId> users_;
  IndexedVector<Value, BlockId> lastUsers_;
  IndexedVector<BlockId, std::vector<InstId>> arrivals_; ///< Last first.
  IndexedVector<BlockId, uint8_t> loads_;
  IndexedVector<Value, uint8_t> isLoaded_;
};

} // namespace

void sinkInstructions(Function& function, const DominatorTree& dominators,
                      const LoopForest& loops) {
  if (function.blocks.size() > 1)
    Sinker(function, dominators, loops).run();
}

} // namespace swell
