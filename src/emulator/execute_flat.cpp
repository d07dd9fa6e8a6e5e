// FLAT, GLOBAL and SCRATCH instructions ("Flat Memory Instructions" in each manual).
#include "emulator/transfer.h"

namespace swell::emulator {
namespace {

void executeGlobal(Wave& wave, const Step& step) {
  issueVectorMemory(wave, step);
  const uint64_t base = wave.read(step.sources[kBase]) + step.immediate;
  const Location address = step.sources[kAddress];
  transferLanes(wave, step, {Space::Global, address, base}, [&](unsigned lane) {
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
  const bool wraps = wave.target().atLeast(Generation::Gfx12);
  const uint64_t kept = wraps ? UINT32_MAX : UINT64_MAX;
  const Location address = step.sources[kAddress];
  const WaveAddresses addresses{Space::Scratch, address, wraps ? 0 : base,
                                wraps ? static_cast<uint32_t>(base) : 0};
  transferLanes(wave, step, addresses, [&](unsigned lane) {
    return Place{Space::Scratch, (base + wave.read(address, lane)) & kept, lane};
  });
}

uint64_t lanesInAperture(Wave& wave, const Step& step, uint64_t aperture) {
  const uint32_t* high = wave.vgpr(step.sources[kAddress].index + 1U);
  uint64_t lanes = 0;
  for (unsigned first = 0; first < wave.laneCount; first += kBlockLanes) {
    uint32_t block = 0;
    for (unsigned lane = 0; lane < kBlockLanes; ++lane)
      block |=
          spread((high + first)[lane] == static_cast<uint32_t>(aperture >> 32)) & kLaneBits[lane];
    lanes |= uint64_t{block} << first;
  }
  return lanes & wave.exec();
}

void executeFlat(Wave& wave, const Step& step) {
  const auto placeOf = [&](unsigned lane) {
    return flatPlace(wave.read(step.sources[kAddress], lane), lane, step.immediate);
  };
  const uint64_t ldsLanes = lanesInAperture(wave, step, kSharedAperture);
  const uint64_t scratchLanes = lanesInAperture(wave, step, kPrivateAperture);
  const bool reachesLds = ldsLanes != 0;
  if (scratchLanes != 0)
    wave.requireFlatScratch();
  // With no GLOBAL instructions this is how global memory is reached, and then it keeps its order.
  if (!reachesLds && !wave.target().has(Feature::GlobalInsts)) {
    issueVectorMemory(wave, step);
  } else {
    wave.counters.issueFlat(step.result.exists() ? Queue::Load : Queue::Store, step.result,
                            wave.address);
    retireAccesses(wave);
  }
  WaveAddresses addresses{Space::Global, step.sources[kAddress],
                          static_cast<uint64_t>(step.immediate)};
  if (const uint64_t lanes = reachesLds ? ldsLanes : scratchLanes; lanes != 0) {
    if (lanes != wave.exec())
      return forEachLane(wave.exec(),
                         [&](unsigned lane) { transferLane(wave, step, placeOf(lane)); });
    addresses.space = reachesLds ? Space::Lds : Space::Scratch;
    addresses.base -= reachesLds ? kSharedAperture : kPrivateAperture;
  }
  transferLanes(wave, step, addresses, placeOf);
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
