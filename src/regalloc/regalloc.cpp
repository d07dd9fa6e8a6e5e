// Allocates SGPRs, then VGPRs: SGPRs spill to the lanes of VGPRs, so they must go first.
#include "regalloc/regalloc.h"

#include "mir/cfg.h"
#include "mir/frame.h"
#include "mir/module.h"
#include "regalloc/assigner.h"
#include "regalloc/frame_lowering.h"
#include "regalloc/spill_slots.h"

#include <algorithm>

namespace swell {
namespace {

RegisterSet allocatableSgprs(const Function& function) {
  const FunctionInfo& info = function.info;
  // The hardware's own inputs must fit, whatever the attribute asks for.
  constexpr unsigned kFewest = 32;
  unsigned count = function.target.processor->sgprCount;
  if (info.maxSgprs && !info.hasCalls() && info.isKernel())
    count = std::clamp<unsigned>(info.maxSgprs - 2, kFewest, count);
  RegisterSet set = (RegisterSet::range(0, count) - RegisterSet::range(kSpareOffset, 3)) |
                    RegisterSet::range(reg::kVccLo, function.target.laneMaskDwords());
  if (!info.isKernel() || info.hasCalls() || info.hasDynamicAlloca)
    set = set - RegisterSet::range(reg::kStackPointer, 3);
  return set;
}

/// The attribute cannot take away the fewest that the code needs, beyond those `setAside`.
unsigned vgprLimit(const Function& function, unsigned setAside = 0) {
  const FunctionInfo& info = function.info;
  const Subtarget& target = function.target;
  // A call passes arguments in v0 to v31, and preserves nothing below v40.
  unsigned fewest = (info.isKernel() && !info.hasCalls() ? 16 : 48) + setAside;
  unsigned waves =
      std::max<unsigned>(target.wavesForWorkGroup(info.maxFlatWorkGroupSize), info.minWaves);
  unsigned limit = target.vgprsForWaves(std::clamp<unsigned>(waves, 1, target.processor->maxWaves));
  return info.maxVgprs ? std::min(limit, std::max<unsigned>(info.maxVgprs, fewest)) : limit;
}

/// The VGPRs that inline assembly names.
RegisterSet namedVgprs(const Function& function, const RegisterUnits& units) {
  RegisterSet named;
  Accesses accesses;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      if (function[id].opcode != Opcode::INLINEASM)
        continue;
      accesses.collect(function, units, function[id], RegisterFile::Vector);
      named |= accesses.clobbers;
      for (const auto* list : {&accesses.defs, &accesses.uses})
        for (const Access& access : *list)
          if (access.fixed != RegisterSet::kNone)
            named |= RegisterSet::range(access.fixed, access.units.size());
    }
  }
  return named;
}

/// Takes consecutive VGPRs out of allocation, clear of the registers that carry arguments. Low
/// ones keep the function's count down. If it `needsAll` anyway, high ones leave room for tuples.
Register setAside(const Function& function, const RegisterUnits& units, RegisterSet& allocatable,
                  unsigned count, bool survivesCalls, bool needsAll) {
  constexpr unsigned kArgumentVgprs = 32;
  bool hasArguments = !function.info.isKernel() || function.info.hasCalls();
  RegisterSet candidates = allocatable - namedVgprs(function, units) -
                           RegisterSet::range(0, hasArguments ? kArgumentVgprs : 3);
  RegisterSet starts =
      (survivesCalls ? candidates & calleeSaved(RegisterFile::Vector) : candidates).runs(count, 1);
  unsigned first = starts.first();
  if (needsAll)
    starts.forEach([&](unsigned r) { first = r; });
  if (first == RegisterSet::kNone)
    fail(function.module.globals[function.global].location,
         "'{}' has too many live scalar values to spill", function.name());
  allocatable = allocatable - RegisterSet::range(first, count);
  return reg::vgpr(first);
}

} // namespace

Pressure registerLimits(const Function& function) {
  return {allocatableSgprs(function).count(), vgprLimit(function)};
}

void allocateRegisters(Function& function, const RegisterUnits& units, const Liveness& liveness,
                       const IndexedVector<BlockId, Pressure>& pressures) {
  LoopForest loops(function);
  Affinities affinities(function, units, liveness, loops);
  EdgeBlocks edgeBlocks(function);
  Allocation allocation{function, units, liveness, pressures, loops, affinities, edgeBlocks};
  FramePlan plan;
  size_t mostPhis = 0;
  for (BlockId block : function.blocks.ids())
    mostPhis = std::max(mostPhis, phis(function, block).size());

  auto assign = [&](RegisterFile file, RegisterSet allocatable, Register spares) {
    Assigner assigner(allocation, file, allocatable, spares);
    assigner.run();
    if (!assigner.spilledUnits().empty())
      plan.slots.resize(units.size());
    plan.slotCounts[file] = numberSpillSlots(assigner.spilledUnits(), affinities, plan.slots);
    if (!function.info.isKernel())
      plan.saved[file] = assigner.written() & calleeSaved(file);
    return assigner.spilledUnits().size();
  };

  function.info.spilledSgprs = assign(RegisterFile::Scalar, allocatableSgprs(function), kSparePair);
  if (FrameRegisters frame = frameRegisters(function); frame.base == reg::kFramePointer) {
    plan.saved.scalar.add(frame.base);
    plan.saved.scalar.add(frame.arguments);
  }

  unsigned laneRegisters = divideRoundingUp(plan.slotCounts.scalar + plan.saved.scalar.count(),
                                            function.target.waveSize());
  // Only every other run of eight survives a call.
  unsigned taken = laneRegisters * (function.info.hasCalls() ? 2 : 1);
  // Phis that outnumber the registers live in slots, and copying between slots takes two spares.
  bool needsSpares = mostPhis + laneRegisters >= vgprLimit(function, taken);
  RegisterSet vgprs = RegisterSet::range(0, vgprLimit(function, taken + (needsSpares ? 2 : 0)));
  constexpr unsigned kNearlyAll = 4;
  bool needsAll = std::ranges::any_of(pressures, [&](Pressure pressure) {
    return pressure.vector + kNearlyAll >= vgprLimit(function);
  });
  for (unsigned i = 0; i < laneRegisters; ++i)
    plan.laneRegisters.push_back(
        setAside(function, units, vgprs, 1, function.info.hasCalls(), needsAll));
  Register spares = needsSpares ? setAside(function, units, vgprs, 2, false, needsAll) : reg::kNone;
  function.info.spilledVgprs = assign(RegisterFile::Vector, vgprs, spares);
  if (spares != reg::kNone && !function.info.isKernel())
    plan.saved.vector |=
        RegisterSet::range(spares - reg::kVgpr0, 2) & calleeSaved(RegisterFile::Vector);

  edgeBlocks.finish();
  function.info.spareSgprPair = kSparePair;
  lowerFrame(function, plan);
}

} // namespace swell
