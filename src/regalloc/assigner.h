// Assigns one file's registers in a single walk over the blocks.
//
// A unit is in one register or, if it has been evicted, nowhere but its slot, which is written
// once, where the unit is defined. An instruction whose operands are not where it needs them is
// preceded by a parallel copy. The first edge into a block decides where everything is at its
// start, and each later edge gets the copies that make it agree.
#pragma once

#include "regalloc/accesses.h"
#include "regalloc/next_use.h"
#include "regalloc/parallel_copy.h"
#include "regalloc/register_plan.h"

#include <optional>

namespace swell {

/// Blocks made to hold an edge's copies. They join the graph when both files are done.
class EdgeBlocks {
public:
  explicit EdgeBlocks(Function& function) : function_(function), edges_(function.blocks.size()) {}
  BlockId get(BlockId from, BlockId to);
  void finish();

private:
  struct Edge {
    BlockId to, block;
  };
  Function& function_;
  IndexedVector<BlockId, std::array<Edge, 2>> edges_;
};

struct Allocation {
  Function& function;
  const RegisterRules& rules;
  const RegisterUnits& units;
  const Liveness& liveness;
  const IndexedVector<BlockId, Pressure>& pressures;
  const LoopForest& loops;
  Affinities& affinities;
  EdgeBlocks& edgeBlocks;
  bool plans; ///< Whether the vector file gets a RegisterPlan.
};

class Assigner {
public:
  Assigner(const Allocation& allocation, RegisterFile file, RegisterSet allocatable,
           Register spares);

  void run();
  RegisterSet written() const { return written_; }
  /// The units that have a slot.
  std::span<const Unit> spilledUnits() const { return spilledUnits_; }

private:
  static constexpr uint16_t kNowhere = RegisterSet::kNone;
  /// The stamp of a unit that has just lost its register to one that is needed sooner.
  static constexpr uint32_t kEvicted = UINT32_MAX;

  struct UnitState {
    uint16_t location = kNowhere;
    uint16_t home = kNowhere; ///< Where it was last defined.
    uint32_t stamp = 0;
    bool isSpilled = false;
  };
  /// A unit that the coming parallel copy takes from where it was.
  struct Moved {
    Unit unit;
    Operand origin;
  };
  struct Definition {
    Unit unit;
    InstId inst; ///< None for a phi.
    BlockId block;
    uint16_t location;
  };
  struct Death {
    uint32_t inst;
    Unit unit;
    bool isResult;
  };
  struct Edge {
    BlockId successor;
    Copies copies;
  };

  // assigner.cpp: the walk, and the state of the register file.
  void assignBlock(BlockId block);
  void findDeaths(std::span<const InstId> insts);
  void insertSaves();
  void occupy(unsigned r, Unit unit);
  void anchorTuple(unsigned r, Unit unit);
  bool hasPlacedMember(TupleId id) const;
  void vacate(unsigned r);
  void release(Unit unit);
  void markSpilled(Unit unit);
  Operand registerOperand(unsigned r, unsigned count = 1) const {
    return physical(firstRegister(file_) + r, count);
  }
  unsigned alignmentOf(unsigned count) const { return rules_.alignment(file_, count); }
  Operand placeOf(Unit unit) const;
  bool widen();
  uint32_t evictionWorth(Unit unit) const;
  unsigned bestVictim(RegisterSet among) const;

  // choose.cpp: which free registers to take.
  unsigned choose(std::span<const Unit> units, RegisterSet open);
  /// `otherwise` is a free place to take sooner than a new one for a tuple of just these units.
  unsigned preferred(std::span<const Unit> units, const RegisterSet& open,
                     unsigned otherwise = kNowhere);
  unsigned tupleStart(TupleId id, unsigned offset, unsigned count, const RegisterSet& open);
  unsigned firstFit(const RegisterSet& open, unsigned count, unsigned alignment, bool crossesCall);
  void reserve(unsigned r, uint32_t until);
  unsigned plannedPlace(Unit unit) const { return plan_ ? plan_->placeOf(unit) : kNowhere; }
  unsigned chooseBesidePlan(std::span<const Unit> units, const RegisterSet& open);
  bool suits(const Access& access, unsigned start, const RegisterSet& open) const;

  // constraints.cpp: one instruction.
  bool assignPlainly(InstId id);
  void assign(InstId id);
  void define(InstId id, std::span<const Unit> units, unsigned start);
  bool isDying(Unit unit) const { return states_[unit].stamp == stamp_; }
  bool isInPlace(const Access& use) const;
  unsigned plannedPlace(const Access& use) const;
  bool strays(const Access& use) const;
  const Access* placedTwin(const Access& use) const;
  bool mustPackUses(RegisterSet usable) const;
  bool usesCrowdOutResult(RegisterSet usable) const;
  void placeUses();
  void placeDefs();
  void adoptPlace(const Access& use, unsigned start);
  void placeUse(Access& use, unsigned start);
  unsigned chooseForLoad(const Access& def, RegisterSet open);
  void placeDef(Access& def, unsigned start);
  unsigned waitToMove(unsigned r) const;
  unsigned cheapestWindow(const Access& access, RegisterSet usable, bool isDef);
  Operand originOf(Unit unit) const;
  void lift(Unit unit);
  void rehome();
  void alignInputs();
  [[noreturn]] void outOfRegisters() const;

  // edges.cpp: the ends of blocks.
  void enterBlock();
  void leaveBlock(const Inst* fork);
  void decideEntry(BlockId successor);
  void decideEntryByPlan(BlockId successor, RegisterSet& open);
  void prepareForLoop(LoopId loop, std::span<const Unit> units, std::span<uint16_t> places,
                      RegisterSet& open);
  void gatherTuples(std::span<const Unit> units, std::span<uint16_t> places, RegisterSet& open);
  unsigned choosePhi(const PhiInput& input, RegisterSet& open, std::span<const Unit> units,
                     std::span<uint16_t> places);
  bool mayReloadFor(BlockId successor) const {
    return nextUses_ && !plan_ && allocation_.loops.isHeader(successor);
  }
  template <class Visit>
  void forEachCarried(BlockId successor, bool phisOnly, Visit visit);
  Edge copiesFor(BlockId successor);
  /// Would these overwrite what the edge to `successor` needs?
  bool disturbs(const Copies& copies, BlockId successor);
  std::span<uint16_t> entryPlaces(BlockId block);

  Function& function_;
  const Allocation& allocation_;
  const RegisterRules& rules_;
  const RegisterUnits& units_;
  Affinities& affinities_;
  RegisterFile file_;
  Builder builder_;
  CopyEmitter copier_;
  std::optional<NextUses> nextUses_;
  std::optional<RegisterPlan> plan_;
  IndexedVector<LoopId, uint32_t> loopPressures_;

  RegisterSet allocatable_;
  RegisterSet usable_; ///< Those that cost no more occupancy than the function has already lost.
  RegisterSet free_;
  RegisterSet written_;
  RegisterSet reserved_; ///< Better left for a tuple or a phi, until the position below.
  std::array<uint32_t, RegisterSet::kSize> reservedUntil_{};
  uint32_t nextExpiry_ = UINT32_MAX;
  std::array<Unit, RegisterSet::kSize> occupants_;
  /// The position by which a load from memory into each register has probably arrived.
  std::array<uint32_t, RegisterSet::kSize> arrivals_{};
  IndexedVector<Unit, UnitState> states_;
  std::vector<uint16_t> entryPlaces_;
  IndexedVector<BlockId, uint8_t> hasEntry_;
  std::vector<Definition> definitions_;
  std::vector<Unit> spilledUnits_;
  uint32_t stamp_ = 0;
  uint32_t position_ = 0;
  uint32_t point_ = 0; ///< In the plan, just before the instruction in hand.
  unsigned lastResult_ = 0;
  std::vector<Death> deaths_;
  std::vector<InstId> terminators_;

  // The instruction in hand.
  const Inst* inst_ = nullptr;
  Accesses accesses_;
  RegisterSet read_;     ///< What it reads.
  RegisterSet released_; ///< Of those, what nothing needs afterwards.
  RegisterSet results_;
  RegisterSet readByClause_; ///< With XNACK, what the loads just before it have read.
  SmallVector<Moved, 8> moved_;
  Copies copies_;
};

} // namespace swell
