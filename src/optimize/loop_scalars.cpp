// Scalar promotion: a place that a loop of one block loads, and then stores, lives in a phi. It is
// loaded once before the loop and stored once after it. The block runs at least once, so neither
// access is speculated.
#include "analysis/aliasing.h"
#include "analysis/pointers.h"
#include "mir/cfg.h"
#include "mir/generic_builder.h"
#include "optimize/counted_loops.h"
#include "optimize/passes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// Each two are compared.
constexpr size_t kMaxLoopAccesses = 64;

class ScalarPromoter : GenericBuilder {
public:
  using GenericBuilder::GenericBuilder;

  bool run(BlockId body, BlockId preheader) {
    accesses_.clear();
    for (InstId id : function[body].insts) {
      const Inst& inst = function[id];
      if ((inst.opcode == G_LOAD || inst.opcode == G_STORE) && function.memory(inst).isSimple())
        accesses_.push_back(id);
      else if (!isPure(inst) && !inst.isPhi() && !inst.is(OpcodeFlag::Branch))
        return false;
    }
    BlockId exit;
    for (size_t i = 0; i < accesses_.size() && accesses_.size() <= kMaxLoopAccesses; ++i) {
      InstId store = storeFor(i, body);
      if (!store)
        continue;
      const auto& successors = function[body].successors;
      if (!exit)
        exit = splitEdge(function, body, successors[successors[0] == body], G_BR);
      promote(accesses_[i], store, preheader, exit);
    }
    return static_cast<bool>(exit);
  }

private:
  Value pointerOf(InstId id) const { return function[id].source(pointerPosition(function[id])); }

  /// The later store to a load's place, if the place is invariant and nothing else touches it.
  InstId storeFor(size_t position, BlockId body) const {
    const Inst& load = function[accesses_[position]];
    Value pointer = pointerOf(accesses_[position]);
    SplitPointer place = splitPointer(function, pointer);
    if (load.opcode != G_LOAD || (place.base && function.def(place.base).block == body))
      return {};
    InstId store;
    for (size_t i = 0; i < accesses_.size(); ++i) {
      const Inst& other = function[accesses_[i]];
      if (i > position && !store && other.opcode == G_STORE && other.source(1) == pointer &&
          type(other.source(0)) == type(load.result()) &&
          function.memory(other).bits == type(load.result()).bits() &&
          function.memory(load).bits == function.memory(other).bits)
        store = accesses_[i];
      else if (i != position && mayOverlap(function, pointer, function.memory(load),
                                           pointerOf(accesses_[i]), function.memory(other)))
        return {};
    }
    // The store may have another type's tag.
    return store && function.memory(function[store]).typeTag == function.memory(load).typeTag &&
                   function.memory(function[store]).scopes == function.memory(load).scopes
               ? store
               : InstId();
  }

  void promote(InstId loadId, InstId storeId, BlockId preheader, BlockId exit) {
    Inst& load = function[loadId];
    BlockId body = load.block;
    Value pointer = load.source(0);
    Value first;
    location = load.location;
    atEndOf(preheader, [&] {
      if (const Inst& def = function.def(pointer); def.block == body)
        pointer = build(G_PTR_ADD, type(pointer), def.uses(), def.flags);
      first =
          GenericBuilder::load(type(load.result()), pointer, MemoryOperand(function.memory(load)));
    });
    Inst& store = function[storeId];
    store[1] = pointer;
    std::vector<InstId>& insts = function[body].insts;
    std::erase_if(insts, [&](InstId id) { return id == loadId || id == storeId; });
    atEndOf(exit, [&] { append(storeId); });
    block = body;
    emit(G_PHI, {load[0]}, {first, preheader, store[0], body});
    std::rotate(insts.begin(), insts.end() - 1, insts.end());
  }

  std::vector<InstId> accesses_;
};

} // namespace

bool promoteLoopScalars(Function& function, const LoopForest& loops) {
  std::vector<LoopEdges> candidates;
  for (LoopId loop : loops.ids())
    if (std::optional<LoopEdges> edges = findLoopEdges(function, loops, loop);
        edges && edges->latch == loops[loop].header &&
        function[edges->latch].successors.size() == 2 &&
        function[edges->entering].successors.size() == 1)
      candidates.push_back(*edges);
  ScalarPromoter promoter(function);
  bool changed = false;
  for (LoopEdges edges : candidates)
    changed |= promoter.run(edges.latch, edges.entering);
  if (changed)
    sortBlocks(function);
  return changed;
}

} // namespace swell
