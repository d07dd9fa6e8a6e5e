// Allocates SGPRs, then VGPRs: SGPRs spill to the lanes of VGPRs, so they must go first.
#include "regalloc/regalloc.h"

#include "analysis/register_access.h"
#include "mir/cfg.h"
#include "mir/frame.h"
#include "mir/module.h"
#include "regalloc/assigner.h"
#include "regalloc/checker.h"
#include "regalloc/explain_allocation.h"
#include "regalloc/frame_lowering.h"
#include "regalloc/spill_slots.h"
#include "regalloc/vector_budget.h"
#include "regalloc/whole_wave_vgprs.h"

#include <algorithm>

namespace swell {
namespace {

/// The VGPRs that inline assembly names, and those of arguments and results.
RegisterSet namedVgprs(const Allocation& allocation) {
  const Function& function = allocation.function;
  RegisterSet named;
  Accesses accesses;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      if (info(inst.opcode).format != Format::Pseudo || inst.isPhi())
        continue;
      accesses.collect(function, allocation.units, allocation.rules, inst, RegisterFile::Vector);
      if (inst.opcode == Opcode::INLINEASM)
        named |= accesses.clobbers;
      for (const auto* list : {&accesses.defs, &accesses.uses})
        for (const Access& access : *list)
          if (access.fixed != RegisterSet::kNone)
            named |= RegisterSet::range(access.fixed, access.units.size());
    }
  }
  return named;
}

/// Takes consecutive VGPRs out of allocation, from the `preferred` if it can. Low ones keep the
/// function's count down. If it `needsAll` anyway, high ones leave room for tuples.
Register setAside(const Allocation& allocation, RegisterSet& allocatable, unsigned count,
                  RegisterSet preferred, bool needsAll, unsigned alignment = 1) {
  constexpr unsigned kArgumentVgprs = 32;
  const Function& function = allocation.function;
  bool hasArguments = !function.info.isEntry() || function.info.hasCalls();
  RegisterSet candidates = allocatable - namedVgprs(allocation) -
                           RegisterSet::range(0, hasArguments ? kArgumentVgprs : 3);
  RegisterSet starts = (candidates & preferred).runs(count, alignment);
  if (starts.empty())
    starts = candidates.runs(count, alignment);
  unsigned first = starts.first();
  if (needsAll)
    starts.forEach([&](unsigned r) { first = r; });
  if (first == RegisterSet::kNone)
    fail(function.module.globals[function.global].location,
         "'{}' has too many spilled scalars and whole-wave values for its VGPRs", function.name());
  allocatable = allocatable - RegisterSet::range(first, count);
  return reg::vgpr(first);
}

/// The registers that an allocated function leaves changed.
std::vector<Register> listOverwritten(const Function& function, const RegisterRules& rules,
                                      const FramePlan& plan) {
  PerFile<RegisterSet> written;
  written.scalar = RegisterSet::range(rules.spareOffset, 3) | RegisterSet::range(reg::kVccLo, 2);
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      forEachWrite(function[id], [&](Register first, unsigned dwords) {
        RegisterFile file = reg::isVector(first) ? RegisterFile::Vector : RegisterFile::Scalar;
        written[file] |= RegisterSet::range(first - firstRegister(file), dwords);
      });
  std::vector<Register> list;
  for (RegisterFile file : kRegisterFiles) {
    bool hasAgprs = file == RegisterFile::Vector && function.target.has(Feature::Matrix);
    RegisterSet byCalls = registersOf(hasAgprs ? RegisterClass::Either : RegisterClass::Plain) -
                          rules.keptByCalls[file];
    RegisterSet changed = (written[file] | byCalls) - plan.saved[file];
    if (file == RegisterFile::Scalar)
      changed = (changed - RegisterSet::range(reg::kStackPointer, 3)) |
                RegisterSet::range(reg::kReturnAddress, 2);
    changed.forEach([&](unsigned r) {
      if (!plan.laneRegisters.contains(firstRegister(file) + r))
        list.push_back(firstRegister(file) + r);
    });
  }
  return list;
}

/// The registers that hold a function's results.
RegisterSet resultVgprs(const Function& function) {
  RegisterSet results;
  for (const Block& block : function.blocks)
    if (const Inst& last = function[block.insts.back()]; last.opcode == Opcode::SI_RETURN)
      for (Operand use : last.uses())
        if (isVgpr(use))
          results |= RegisterSet::range(use.reg() - reg::kVgpr0, use.dwords);
  return results;
}

} // namespace

Pressure registerLimits(const Function& function) {
  return {RegisterRules(function).allocatableSgprs.count(), VectorBudget(function).forValues()};
}

std::vector<Register> allocateRegisters(Function& function, const RegisterUnits& units,
                                        const Liveness& liveness,
                                        const IndexedVector<BlockId, Pressure>& pressures,
                                        unsigned wholeWaveVgprs, bool verifies) {
  std::optional<AllocationChecker> checker;
  if (verifies)
    checker.emplace(function, units, liveness);
  LoopForest loops(function);
  if (function.decisions)
    explainPressure(function, units, liveness, loops);
  RegisterRules rules(function);
  Affinities affinities(function, rules, units, liveness, loops);
  EdgeBlocks edgeBlocks(function);
  VectorBudget budget(function);
  uint32_t peak = std::ranges::max(pressures, {}, &Pressure::vector).vector;
  // In straight code with few values, the walk does as well by itself.
  constexpr uint32_t kManyValues = 64;
  bool gains = loops.size() > 0 || peak >= kManyValues || budget.agprsForValues(0) > 0;
  bool plans =
      gains && budget.isPlanned() && peak <= 2 * budget.forValues() && liveness.unlisted().empty();
  Allocation allocation{function, rules,      units,      liveness, pressures,
                        loops,    affinities, edgeBlocks, plans};
  FramePlan plan;
  size_t mostPhis = 0;
  for (BlockId block : function.blocks.ids())
    mostPhis = std::max(mostPhis, phis(function, block).size());

  auto assign = [&](RegisterFile file, RegisterSet allocatable, Register spares) {
    Assigner assigner(allocation, file, allocatable, spares);
    assigner.run();
    if (!assigner.spilledUnits().empty())
      plan.slots.resize(units.size());
    plan.slotCounts[file] = numberSpillSlots(
        assigner.spilledUnits(), affinities,
        file == RegisterFile::Vector ? widestSpill(function.target) : 1, plan.slots);
    RegisterSet unfit =
        assigner.written() | (registersOf(RegisterClass::Agpr) - rules.keptByCalls[file]);
    plan.firstSlotAgpr = std::max(unfit.end(), RegisterSet::kFirstAgpr) - RegisterSet::kFirstAgpr;
    plan.saved[file] = rules.calleeSaved[file] - (rules.keptByCalls[file] - assigner.written());
    if (file == RegisterFile::Vector)
      plan.saved.vector |= budget.agprsToSave(assigner.written());
    return assigner.spilledUnits().size();
  };

  function.info.spilledSgprs =
      assign(RegisterFile::Scalar, rules.allocatableSgprs, rules.sparePair);
  if (FrameRegisters frame = frameRegisters(function); frame.base == reg::kFramePointer) {
    plan.saved.scalar.add(frame.base);
    plan.saved.scalar.add(frame.arguments);
  }

  unsigned laneRegisters = divideRoundingUp(plan.slotCounts.scalar + plan.saved.scalar.count(),
                                            function.target.waveSize());
  unsigned wholeRegisters = laneRegisters + wholeWaveVgprs;
  // Only every other run of eight survives a call.
  unsigned taken = wholeRegisters * (function.info.hasCalls() ? 2 : 1);
  // Phis that outnumber the registers live in slots, and copying between slots takes two spares.
  // So does copying between AGPRs.
  unsigned agprs = budget.agprsForValues(
      plans ? peak + wholeRegisters +
                  (registersOf(RegisterClass::Plain) - rules.keptByCalls.vector).count()
            : 0);
  bool needsSpares = agprs > 0 || mostPhis + wholeRegisters >= budget.vgprs(taken);
  RegisterSet vgprs = RegisterSet::range(0, budget.vgprs(taken + (needsSpares ? 2 : 0)));
  constexpr unsigned kNearlyAll = 4;
  bool needsAll = peak + kNearlyAll >= budget.vgprs();
  unsigned vgprCount = vgprs.count();
  for (unsigned i = 0; i < laneRegisters; ++i)
    plan.laneRegisters.push_back(
        setAside(allocation, vgprs, 1, rules.keptByCalls.vector, needsAll));
  Register wholeWave = reg::kNone;
  if (wholeWaveVgprs > 0) {
    wholeWave = setAside(allocation, vgprs, wholeWaveVgprs, rules.keptByCalls.vector, needsAll, 2);
    moveWholeWaveVgprs(function, wholeWave);
  }
  Register spares = needsSpares ? setAside(allocation, vgprs, 2, vgprs, needsAll) : reg::kNone;
  RegisterSet results = resultVgprs(function);
  if (agprs > 0) {
    // With the last VGPR out of use, no tuple can run on into the AGPRs.
    vgprs.remove(RegisterSet::kFirstAgpr - 1);
    vgprs |= RegisterSet::range(RegisterSet::kFirstAgpr, agprs);
    plan.spareVgpr = spares + 1;
  }
  function.info.spilledVgprs = assign(RegisterFile::Vector, vgprs, spares);
  if (spares != reg::kNone)
    plan.saved.vector |= RegisterSet::range(spares - reg::kVgpr0, 2) & rules.calleeSaved.vector;
  plan.saved.vector = plan.saved.vector - results;
  for (Register vgpr : plan.laneRegisters)
    plan.saved.vector.remove(vgpr - reg::kVgpr0);
  if (plan.slotCounts.vector > 0)
    function.info.agprCount =
        std::min(plan.slotCounts.vector, budget.agprsForSlots(plan.firstSlotAgpr));

  edgeBlocks.finish();
  if (wholeWaveVgprs > 0)
    checkWholeWaveRegions(function, wholeWave, wholeWaveVgprs);
  if (checker)
    checker->check(rules, plan);
  if (function.decisions)
    explainSpills(function, {rules.allocatableSgprs.count(), vgprCount + agprs}, plan.slots);
  // Like the lanes of spilled SGPRs, they are written whatever EXEC is, and so saved whole.
  plan.wholeWaveVgprs = wholeWaveVgprs;
  for (unsigned i = 0; i < wholeWaveVgprs; ++i) {
    plan.laneRegisters.push_back(wholeWave + i);
    plan.saved.vector.remove(wholeWave + i - reg::kVgpr0);
  }
  function.logicalEdges.clear();
  function.info.spareSgprPair = rules.sparePair;
  lowerFrame(function, rules, plan);
  return function.info.isEntry() ? std::vector<Register>() : listOverwritten(function, rules, plan);
}

} // namespace swell
