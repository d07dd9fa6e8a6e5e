// What the passes decided about one function, and why. A pass adds to the log only if the function
// has one, which it has only for a report, and no pass reads it.
#pragma once

#include "analysis/register_units.h"

namespace swell {

/// Why a stack object stays in scratch memory.
struct StackVerdict {
  enum class Reason : uint8_t {
    NotTried,
    Escapes,
    Irregular, ///< An access is out of bounds, or is not of whole bytes.
    TooManyCells,
    TooLargeToIndex,
    IndexedTooOften,
    NoRegistersToIndex,
  };
  Reason reason = Reason::NotTried;
  SourceLocation culprit;
  uint32_t amount = 0; ///< What was over a limit.
  uint32_t limit = 0;
};

/// An instruction, and how many loops hold it.
struct Site {
  SourceLocation location;
  uint32_t loopDepth = 0;
};

struct StackObject {
  SourceLocation location;
  uint32_t bytes = 0;
  StackVerdict verdict;
  std::vector<Site> accesses;
};

using DivergenceId = Index<struct DivergenceTag>;

/// A value or a branch that differs between lanes, and the nearest reason.
struct Divergence {
  enum class Kind : uint8_t {
    // These have a cause.
    Computed,
    Loaded,
    Branch,
    LoopExit,
    // These need none.
    WorkItemId,
    Incoming, ///< An argument or a call's result, in a VGPR.
    PrivateLoad,
    FlatLoad,
    Atomic,
    LaneOperation,
    Assumed,
  };
  Kind kind = Kind::Assumed;
  SourceLocation location;
  DivergenceId cause;
};

/// An instruction that costs more because something that it reads is divergent.
struct DivergentUse {
  enum class Kind : uint8_t { Branch, LoopExit, Load, WaterfallAccess, WaterfallCall };
  Kind kind;
  Site site;
  DivergenceId cause;
};

/// Where the most registers of one file are live.
struct PressurePeak {
  uint32_t count = 0;
  InstId inst;
  Site site;
  std::vector<SourceLocation> origins; ///< Where each live dword was computed.
};

/// One dword's move to or from its slot.
struct SpillMove {
  enum class Home : uint8_t { Scratch, Agpr, Lane };
  Home home;
  bool isSave;
  Unit unit;
  Site site;
};

struct DecisionLog {
  /// The LDS variables of a kernel, with those of its callees.
  std::vector<GlobalId> ldsVariables;

  IndexedVector<FrameSlot, StackVerdict> stackVerdicts;
  std::vector<StackObject> stackObjects;
  std::vector<Site> dynamicAllocas;

  IndexedVector<DivergenceId, Divergence> divergences;
  std::vector<DivergentUse> divergentUses;

  // These are of the code that the allocator was given.
  /// The dwords that are live at each instruction. Those that came later have none.
  IndexedVector<InstId, std::optional<PerFile<uint32_t>>> pressures;
  PerFile<PressurePeak> peaks;
  IndexedVector<Unit, SourceLocation> origins;
  /// The instructions that carry out each divergent branch.
  std::vector<InstId> forks;

  PerFile<uint32_t> registerLimits;
  std::vector<SpillMove> spillMoves;
};

} // namespace swell
