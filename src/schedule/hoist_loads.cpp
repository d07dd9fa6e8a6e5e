#include "schedule/hoist_loads.h"

#include "analysis/aliasing.h"
#include "mir/builder.h"
#include "mir/cfg.h"
#include "optimize/properties.h"

#include <algorithm>

namespace swell {
namespace {

/// The results stay live through the arms, whose pressure is not yet known.
constexpr unsigned kMostDwords = 8;
constexpr size_t kLongestAddress = 12;
constexpr uint32_t kMostBlocks = 16;
constexpr size_t kMostStores = 8;

class LoadHoister {
public:
  explicit LoadHoister(Function& function) : function_(function), builder_(function) {}

  /// From the last block, so that a load can pass several branches.
  void run() {
    for (uint32_t index = function_.blocks.size(); index-- > 1;) {
      BlockId join(index);
      if (function_[join].predecessors.size() < 2 ||
          std::ranges::none_of(function_[join].insts, [&](InstId id) { return isCandidate(id); }))
        continue;
      if (BlockId fork = forkOf(join); fork && armsLetLoadsPass(fork, join))
        hoist(fork, join);
    }
    for (BlockId join : function_.blocks.ids())
      if (function_[join].predecessors.size() > 1)
        if (BlockId fork = forkOf(join))
          deferStores(fork, join);
  }

private:
  static bool isLoad(const Inst& inst) {
    return inst.opcode == Opcode::G_LOAD || inst.opcode == Opcode::G_ZEXTLOAD ||
           inst.opcode == Opcode::G_SEXTLOAD;
  }

  bool isCandidate(InstId id) const {
    const Inst& inst = function_[id];
    return isLoad(inst) &&
           (function_.memory(inst).space == AddressSpace::Global ||
            function_.memory(inst).space == AddressSpace::Constant) &&
           function_.memory(inst).isSimple();
  }

  /// The block that every path to `join` passes and that has no path but to it, if no loop is
  /// between them.
  BlockId forkOf(BlockId join) const {
    BlockId fork = join;
    for (BlockId block = join; block == join || block > fork; --block.index) {
      for (BlockId from : function_[block].predecessors) {
        if (from >= block || join.index - from.index > kMostBlocks)
          return {};
        fork = std::min(fork, from);
      }
    }
    for (BlockId block = fork; block < join; ++block.index) {
      const auto& successors = function_[block].successors;
      if (successors.empty() || std::ranges::max(successors) > join ||
          std::ranges::min(successors) <= block)
        return {};
    }
    return fork;
  }

  /// Notes a plain store, which stops only the loads that it may alias.
  bool letsLoadsPass(const Inst& inst) {
    if (!mayChangeMemory(function_, inst))
      return true;
    if (inst.opcode != Opcode::G_STORE || !function_.memory(inst).isSimple())
      return false;
    stores_.push_back(inst.memory);
    return stores_.size() <= kMostStores;
  }

  bool armsLetLoadsPass(BlockId fork, BlockId join) {
    stores_.clear();
    for (BlockId block(fork.index + 1); block < join; ++block.index)
      for (InstId id : function_[block].insts)
        if (!letsLoadsPass(function_[id]))
          return false;
    return true;
  }

  /// Lists what the instruction needs of its own block, and then itself. Fails at a phi or a load.
  bool listSlice(InstId id, unsigned depth = 0) {
    const Inst& inst = function_[id];
    for (Operand use : inst.uses()) {
      InstId def = use.isValue() ? function_.values[use.value()].def : InstId();
      if (!def || function_[def].block != inst.block || slice_.contains(def))
        continue;
      if (depth == kLongestAddress || !isPure(function_[def]) || !listSlice(def, depth + 1))
        return false;
    }
    slice_.push_back(id);
    return slice_.size() <= kLongestAddress;
  }

  void hoist(BlockId fork, BlockId join) {
    unsigned dwords = 0;
    for (InstId id : function_[join].insts) {
      const Inst& inst = function_[id];
      if (!letsLoadsPass(inst))
        break;
      if (!isCandidate(id))
        continue;
      auto aliases = [&](MemoryId store) {
        return mayAlias(function_.memoryOperands[store], function_.memory(inst),
                        /*haveOneBase=*/true);
      };
      slice_.clear();
      unsigned size = function_.type(inst.result()).dwords();
      if (dwords + size > kMostDwords || std::ranges::any_of(stores_, aliases) || !listSlice(id))
        continue;
      dwords += size;
      builder_.atEndOf(fork, [&] {
        for (InstId moved : slice_)
          builder_.append(moved);
      });
    }
    std::erase_if(function_[join].insts, [&](InstId id) { return function_[id].block != join; });
  }

  /// Is it loaded in its own block, or just before a join?
  bool isFreshlyLoaded(Value value, BlockId block) const {
    auto isLoaded = [&](Operand operand) {
      return operand.isValue() && isCandidate(function_.values[operand.value()].def);
    };
    const Inst& def = function_.def(value);
    return def.block == block &&
           (def.isPhi() ? std::ranges::any_of(def.uses(), isLoaded) : isLoaded(value));
  }

  /// Of the instructions that a store passes.
  bool letsStorePass(const Inst& inst, const MemoryOperand& store) const {
    if (isLoad(inst))
      return function_.memory(inst).isSimple() &&
             !mayAlias(store, function_.memory(inst), /*haveOneBase=*/true);
    return isPure(inst) || inst.isPhi() || inst.is(OpcodeFlag::Branch);
  }

  /// A tile is often copied by a guarded load and a store for each element. Only the last stores of
  /// the fork go, so all keep their order.
  void deferStores(BlockId fork, BlockId join) {
    auto inArms = [&](auto test) {
      for (BlockId block(fork.index + 1); block < join; ++block.index)
        if (std::ranges::any_of(function_[block].insts, test))
          return true;
      return false;
    };
    if (!inArms([&](InstId id) { return isCandidate(id); }))
      return;
    std::vector<InstId>& insts = function_[fork].insts;
    unsigned dwords = 0;
    for (size_t i = insts.size(); i-- > 0;) {
      Inst& store = function_[insts[i]];
      if (store.opcode != Opcode::G_STORE)
        continue;
      const MemoryOperand& memory = function_.memory(store);
      auto stops = [&](InstId id) { return !letsStorePass(function_[id], memory); };
      dwords += function_.type(store.source(0)).dwords();
      if (dwords > kMostDwords || !memory.isSimple() ||
          (!isFreshlyLoaded(store.source(0), fork) && !deferred_.contains(insts[i])) ||
          std::ranges::any_of(std::span(insts).subspan(i + 1), stops) || inArms(stops))
        return;
      store.block = join;
      if (deferred_.size() == kMostStores)
        deferred_.erase(deferred_.begin());
      deferred_.push_back(insts[i]);
      std::vector<InstId>& later = function_[join].insts;
      later.insert(later.begin() + std::ssize(phis(function_, join)), insts[i]);
      insts.erase(insts.begin() + static_cast<ptrdiff_t>(i));
    }
  }

  Function& function_;
  Builder builder_;
  SmallVector<MemoryId, kMostStores> stores_;
  SmallVector<InstId, kMostStores> deferred_; ///< The latest, which may go on.
  SmallVector<InstId, kLongestAddress> slice_;
};

} // namespace

void hoistLoads(Function& function) {
  LoadHoister(function).run();
}

} // namespace swell
