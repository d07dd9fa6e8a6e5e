#include "driver/pipeline.h"

#include "controlflow/canonical_form.h"
#include "controlflow/lower_branches.h"
#include "finalize/branch_folding.h"
#include "finalize/passes.h"
#include "legalize/legalize.h"
#include "prepare/prepare.h"
#include "regalloc/regalloc.h"
#include "regbank/regbank.h"
#include "schedule/post_schedule.h"
#include "schedule/schedule.h"
#include "schedule/vopd.h"
#include "select/pair_lds.h"
#include "select/select.h"

namespace swell {
namespace {

/// A function, and what the passes from branch lowering to allocation hand on to each other.
struct State {
  Function& function;
  LogicalGraph graph;
  std::optional<RegisterUnits> units;
  std::optional<Liveness> liveness;
  IndexedVector<BlockId, Pressure> pressures;
};

template <void (*run)(Function&)>
void plain(State& state) {
  run(state.function);
}

void lowerBranches(State& state) {
  state.graph = lowerDivergentBranches(state.function);
}

void analyseRegisters(State& state) {
  bindPhysicalRegisters(state.function);
  state.liveness.emplace(state.function, state.graph, state.units.emplace(state.function));
}

void schedule(State& state) {
  state.pressures = scheduleInstructions(state.function, *state.units, *state.liveness,
                                         registerLimits(state.function));
}

void allocate(State& state) {
  allocateRegisters(state.function, *state.units, *state.liveness, state.pressures);
  state.liveness.reset();
  state.units.reset();
}

struct Pass {
  std::string_view name;
  void (*run)(State&);
  bool isOptimization = false;
};

constexpr Pass kPasses[] = {
    {"prepare", plain<prepare>},
    {"legalizer", plain<legalize>},
    {"canonicalize-cfg", plain<canonicalizeControlFlow>},
    {"regbankselect", plain<selectRegisterBanks>},
    {"instruction-select", plain<selectInstructions>},
    {"si-load-store-opt", plain<pairLdsAccesses>, true},
    {"lower-branches", lowerBranches},
    {"live-units", analyseRegisters},
    {"machine-scheduler", schedule},
    {"regalloc", allocate},
    {"branch-folder", plain<foldBranches>},
    {"expand-inline-asm", plain<expandInlineAssembly>},
    {"si-memory-legalizer", plain<lowerMemoryModel>},
    {"si-shrink-instructions", plain<shrinkInstructions>},
    {"postmisched", plain<schedulePostAllocation>, true},
    {"gcn-create-vopd", plain<createVopd>, true},
    {"si-insert-waitcnts", plain<insertWaitCounts>},
    {"post-RA-hazard-rec", plain<fixHazards>},
    {"amdgpu-insert-delay-alu", plain<insertAluDelays>, true},
    {"si-insert-hard-clauses", plain<formClauses>, true},
    {"branch-relaxation", plain<relaxBranches>},
};

} // namespace

std::vector<std::string_view> passNames() {
  std::vector<std::string_view> names;
  for (const Pass& pass : kPasses)
    names.push_back(pass.name);
  return names;
}

void runPipeline(Function& function, const PassObserver& observer) {
  State state{function};
  for (const Pass& pass : kPasses) {
    if (!pass.isOptimization || function.optimizing())
      pass.run(state);
    if (observer)
      observer(pass.name, function);
  }
}

} // namespace swell
