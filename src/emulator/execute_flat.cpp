// FLAT, GLOBAL and SCRATCH instructions ("Flat Memory Instructions" in each manual).
#include "emulator/transfer.h"

namespace swell::emulator {
namespace {

void executeGlobal(Wave& wave, const Step& step) {
  issueVectorMemory(wave, step);
  const uint64_t base = wave.read(step.sources[kBase]) + step.immediate;
  const Location address = step.sources[kAddress];
  transferLanes(wave, step, [&](unsigned lane) {
    return Place{Space::Global, base + wave.read(address, lane), lane};
  });
}

void executeTransposed(Wave& wave, const Step& step) {
  executeGlobal(wave, step);
  transposeResult(wave, step, 8, 16);
}

/// Before GFX12 the registers are unsigned and the sum does not wrap, so a negative base is out of
/// bounds.
void executeScratch(Wave& wave, const Step& step) {
  issueVectorMemory(wave, step);
  if (wave.exec() != 0)
    wave.requireFlatScratch();
  const uint64_t base = wave.read(step.sources[kBase]) + step.immediate;
  const uint64_t kept = wave.target().atLeast(Generation::Gfx12) ? UINT32_MAX : UINT64_MAX;
  const Location address = step.sources[kAddress];
  transferLanes(wave, step, [&](unsigned lane) {
    return Place{Space::Scratch, (base + wave.read(address, lane)) & kept, lane};
  });
}

void executeFlat(Wave& wave, const Step& step) {
  const auto placeOf = [&](unsigned lane) {
    return flatPlace(wave.read(step.sources[kAddress], lane), lane, step.immediate);
  };
  bool reachesLds = false;
  forEachLane(wave.exec(), [&](unsigned lane) {
    const Space space = placeOf(lane).space;
    reachesLds |= space == Space::Lds;
    if (space == Space::Scratch)
      wave.requireFlatScratch();
  });
  // With no GLOBAL instructions this is how global memory is reached, and then it keeps its order.
  if (!reachesLds && !wave.target().has(Feature::GlobalInsts)) {
    issueVectorMemory(wave, step);
  } else {
    wave.counters.issueFlat(step.result.exists() ? Queue::Load : Queue::Store, step.result,
                            wave.address);
    retireAccesses(wave);
  }
  transferLanes(wave, step, placeOf);
}

} // namespace

void prepareFlat(const DecodedInst& inst, const Subtarget& target, Step& step) {
  const OpcodeInfo& opcode = info(inst.opcode);
  if (inst[OperandRole::Offset].isNone()) {
    step.execute = controlCache;
    return;
  }
  prepareTransfer(inst, target, step);
  if (opcode.base == Opcode::GLOBAL_LOAD_TR_B128)
    step.execute = executeTransposed;
  else if (!factsOf(inst.opcode).traits.hasAny({Trait::Transposes, Trait::Ordered}))
    step.execute = opcode.format == Format::Flat     ? executeFlat
                   : opcode.format == Format::Global ? executeGlobal
                                                     : executeScratch;
}

} // namespace swell::emulator
