#include "driver/pipeline.h"

#include "abi/inputs.h"
#include "controlflow/canonical_form.h"
#include "controlflow/lower_branches.h"
#include "controlflow/whole_wave_mode.h"
#include "finalize/branch_folding.h"
#include "finalize/passes.h"
#include "finalize/repeated_moves.h"
#include "lower/legalize/legalize.h"
#include "lower/prepare.h"
#include "lower/strength_reduction.h"
#include "mir/assembly_immediates.h"
#include "mirtext/import.h"
#include "regalloc/regalloc.h"
#include "regbank/regbank.h"
#include "schedule/hoist_loads.h"
#include "schedule/post_schedule.h"
#include "schedule/schedule.h"
#include "schedule/vopd.h"
#include "select/narrow_images.h"
#include "select/packed_pairs.h"
#include "select/pair_lds.h"
#include "select/peephole.h"
#include "select/select.h"

#include <algorithm>

namespace swell {
namespace {

/// A function, and what the passes from `live-units` to allocation hand on to each other.
struct State {
  Function& function;
  bool verifies = false;
  unsigned wholeWaveVgprs = 0;
  std::optional<RegisterUnits> units;
  std::optional<Liveness> liveness;
  IndexedVector<BlockId, Pressure> pressures;
  std::vector<Register> overwritten;
};

template <void (*run)(Function&)>
void plain(State& state) {
  run(state.function);
}

void legalizeWithInputs(Function& function) {
  resolveAssemblyImmediates(function);
  legalize(function);
  loadApertures(function);
  passQueueToTraps(function);
}

void reduceLoops(State& state) {
  if (reduceLoopStrength(state.function))
    canonicalizeControlFlow(state.function);
}

void improveSelection(State& state) {
  foldIntoUsers(state.function);
  narrowImageReads(state.function);
  splitScatteredPairs(state.function);
}

void analyseRegisters(State& state) {
  bindPhysicalRegisters(state.function);
  state.wholeWaveVgprs = lowerWholeWaveMode(state.function);
  state.liveness.emplace(state.function, state.units.emplace(state.function));
}

void schedule(State& state) {
  state.pressures = scheduleInstructions(state.function, *state.units, *state.liveness,
                                         registerLimits(state.function));
}

void allocate(State& state) {
  state.overwritten = allocateRegisters(state.function, *state.units, *state.liveness,
                                        state.pressures, state.wholeWaveVgprs, state.verifies);
  state.liveness.reset();
  state.units.reset();
}

void tidyBranches(State& state) {
  if (state.function.optimizing())
    removeRepeatedMoves(state.function);
  foldBranches(state.function);
  moveEpilogueLast(state.function);
}

bool optimizes(const Function& function) {
  return function.optimizing();
}

/// GCN has no ALU latency to hide, and nothing to pair.
bool gainsFromPostScheduling(const Function& function) {
  return function.optimizing() &&
         (function.target.atLeast(Generation::Gfx10) || function.target.has(Feature::Matrix));
}

struct Pass {
  std::string_view name;
  void (*run)(State&);
  /// For an optimisation: whether it runs without being named.
  bool (*isWanted)(const Function&) = nullptr;
};

constexpr Pass kPasses[] = {
    {"prepare", plain<prepare>},
    {"legalizer", plain<legalizeWithInputs>},
    {"canonicalize-cfg", plain<canonicalizeControlFlow>},
    {"loop-reduce", reduceLoops, optimizes},
    {"hoist-loads", plain<hoistLoads>, optimizes},
    {"regbankselect", plain<selectRegisterBanks>},
    {"instruction-select", plain<selectInstructions>},
    {"si-peephole", improveSelection, optimizes},
    {"si-load-store-opt", plain<pairLdsAccesses>, optimizes},
    {"lower-branches", plain<lowerDivergentBranches>},
    {"live-units", analyseRegisters},
    {"machine-scheduler", schedule},
    {"regalloc", allocate},
    {"branch-folder", tidyBranches},
    {"expand-inline-asm", plain<expandInlineAssembly>},
    {"si-memory-legalizer", plain<lowerMemoryModel>},
    {"si-shrink-instructions", plain<shrinkInstructions>},
    {"postmisched", plain<schedulePostAllocation>, gainsFromPostScheduling},
    {"gcn-create-vopd", plain<createVopd>, optimizes},
    {"si-insert-waitcnts", plain<insertWaitCounts>},
    {"post-RA-hazard-rec", plain<fixHazards>},
    {"amdgpu-insert-delay-alu", plain<insertAluDelays>, optimizes},
    {"si-insert-hard-clauses", plain<formClauses>, optimizes},
    {"branch-relaxation", plain<relaxBranches>},
};

constexpr size_t kPassCount = std::size(kPasses);

/// Returns `kPassCount` if there is no such pass.
constexpr size_t positionOf(std::string_view name) {
  return std::ranges::find(kPasses, name, &Pass::name) - kPasses;
}

constexpr size_t kLegalizer = positionOf("legalizer");
constexpr size_t kBankSelector = positionOf("regbankselect");
constexpr size_t kSelector = positionOf("instruction-select");
constexpr size_t kBranchLowering = positionOf("lower-branches");
constexpr size_t kLiveUnits = positionOf("live-units");
constexpr size_t kAllocator = positionOf("regalloc");

/// What holds once the passes before that position have run.
Stage stageBefore(size_t position) {
  constexpr size_t kStageEnds[] = {kLegalizer, kBankSelector, kSelector, kAllocator};
  return static_cast<Stage>(std::ranges::lower_bound(kStageEnds, position) - kStageEnds);
}

/// From `live-units` to allocation, part of a function's state is in `State`.
bool isPrintableBefore(size_t position) {
  return position <= kLiveUnits || position > kAllocator;
}

size_t findPass(std::string_view name, SourceLocation location = {}) {
  if (positionOf(name) == kPassCount)
    fail(location, "there is no pass named '{}'", name);
  return positionOf(name);
}

void requirePrintable(size_t position) {
  if (!isPrintableBefore(position))
    fail("MIR cannot hold a function between '{}' and '{}'; the passes from '{}' to '{}' run "
         "together",
         kPasses[position - 1].name, kPasses[position].name, kPasses[kLiveUnits].name,
         kPasses[kAllocator].name);
}

/// The position that one of a pair of flags, such as -stop-before and -stop-after, gives.
size_t boundary(std::string_view before, std::string_view after, size_t otherwise,
                SourceLocation location = {}) {
  size_t position = otherwise;
  if (!before.empty())
    position = before == "amdgpu-asm-printer" ? kPassCount : findPass(before);
  else if (!after.empty())
    position = after == kTranslator ? 0 : findPass(after, location) + 1;
  requirePrintable(position);
  return position;
}

/// Where a function's own document says that it has got to.
size_t resumePosition(const FunctionDocument& document) {
  size_t first = document.stage == Stage::Allocated  ? kAllocator + 1
                 : document.stage == Stage::Selected ? kBranchLowering
                                                     : kLegalizer;
  return boundary({}, document.lastPass, first, document.location);
}

void requireStage(const Function& function, const FunctionDocument& document, size_t position) {
  constexpr std::string_view kStageNames[] = {"generic", "legalized", "regBankSelected", "selected",
                                              "allocated"};
  Stage wanted = stageBefore(position);
  // The passes up to bank selection can run on any generic function.
  if (document.stage != wanted && (position > kBankSelector || document.stage > Stage::Banked))
    fail(document.location, "'{}' takes a function that is {}, and '{}' is {}",
         kPasses[position].name, kStageNames[static_cast<size_t>(wanted)], function.name(),
         kStageNames[static_cast<size_t>(document.stage)]);
  if (bool isLowered = !function.logicalEdges.empty();
      isLowered != (position >= kLiveUnits && position <= kAllocator))
    fail(document.location, "'{}' must come {} 'lower-branches'", kPasses[position].name,
         isLowered ? "before" : "after");
  // The allocator takes fewer forms than LLVM's does.
  if (position >= kBranchLowering && position <= kAllocator && document.lastPass.empty())
    fail(document.location, "'{}' is supported only on a function that swell's legalizer has had",
         kPasses[position].name);
}

/// LLVM's own tests call much legal that is not, so only what swell legalized is held to its rules.
void verifyDocument(const Function& function, const FunctionDocument& document) {
  verify(function, document.stage, !document.lastPass.empty());
  if (!document.lastPass.empty() &&
      (document.stage == Stage::Legal || document.stage == Stage::Banked))
    verifyLegality(function);
}

void importFor(Function& function, Stage stage, std::vector<size_t>& passes, bool areSingle) {
  importFunction(function, stage,
                 {.legalizes = !passes.empty() && std::ranges::min(passes) <= kLegalizer,
                  .selects = std::ranges::count(passes, kSelector) != 0,
                  .keepsStructuredFlow = areSingle});
  // It may have nothing generic left, although it says that it is not selected.
  if (stage >= Stage::Selected)
    std::erase(passes, kSelector);
}

void verifyAfter(std::string_view pass, const Function& function,
                 const FunctionDocument& document) {
  try {
    verifyDocument(function, document);
  } catch (const Error& error) {
    fail(error.location(), "after {}: {}", pass, error.what());
  }
}

} // namespace

std::vector<std::string_view> passNames() {
  std::vector<std::string_view> names;
  for (const Pass& pass : kPasses)
    names.push_back(pass.name);
  return names;
}

Pipeline::Pipeline(const PassSelection& selection) : selection_(selection) {
  if (selection.only.empty()) {
    size_t first = boundary(selection.startBefore, selection.startAfter, 0);
    size_t end = boundary(selection.stopBefore, selection.stopAfter, kPassCount);
    if (first > end)
      fail("the pass to stop at comes before the one to start at");
    while (first < end)
      passes_.push_back(first++);
    return;
  }
  size_t next = 0;
  for (const std::string& name : selection.only) {
    if (name == "none")
      continue;
    size_t position = findPass(name);
    if (position != next) {
      requirePrintable(next);
      requirePrintable(position);
      // These need the graph in canonical form.
      if (position >= positionOf("loop-reduce") && position <= kBankSelector)
        passes_.push_back(positionOf("canonicalize-cfg"));
    }
    passes_.push_back(position);
    next = position + 1;
  }
  requirePrintable(next);
}

std::vector<Register> Pipeline::run(Function& function, FunctionDocument& document,
                                    const PassObserver& observer) const {
  State state{function, selection_.verify};
  size_t first = selection_.starts() ? 0 : resumePosition(document);
  if (selection_.verify)
    verifyDocument(function, document);
  std::vector<size_t> passes = passes_;
  std::erase_if(passes, [&](size_t position) { return position < first; });
  if (document.lastPass.empty())
    importFor(function, document.stage, passes, !selection_.only.empty());
  for (size_t position : passes) {
    const Pass& pass = kPasses[position];
    requireStage(function, document, position);
    if (!pass.isWanted || pass.isWanted(function) || !selection_.only.empty())
      pass.run(state);
    document.stage = stageBefore(position + 1);
    if (!document.lastPass.empty() || position <= kLegalizer || position > kAllocator)
      document.lastPass = pass.name;
    if (observer)
      observer(pass.name, function);
    if (selection_.verify && isPrintableBefore(position + 1))
      verifyAfter(pass.name, function, document);
  }
  if (!selection_.stops() && document.stage != Stage::Allocated)
    fail(document.location, "'{}' cannot be emitted before its registers are allocated",
         function.name());
  return std::move(state.overwritten);
}

} // namespace swell
