// FLAT, GLOBAL and SCRATCH instructions (RDNA3 ISA, chapter 11).
#include "emulator/transfer.h"

namespace swell::emulator {
namespace {

constexpr uint64_t kApertureBits = ~uint64_t{UINT32_MAX};

/// A scalar base makes the VGPR an unsigned 32-bit offset.
uint64_t baseOf(Wave& wave, const Step& step, unsigned lane) {
  return wave.read(step.sources[kBase]) + wave.read(step.sources[kAddress], lane);
}

void executeGlobal(Wave& wave, const Step& step) {
  issueVectorMemory(wave, step);
  forEachLane(wave.exec(), [&](unsigned lane) {
    transferLane(wave, step, {Space::Global, baseOf(wave, step, lane) + step.immediate, lane});
  });
}

void executeScratch(Wave& wave, const Step& step) {
  issueVectorMemory(wave, step);
  // The parts are unsigned and their sum does not wrap, so a negative base is out of bounds.
  forEachLane(wave.exec(), [&](unsigned lane) {
    transferLane(wave, step, {Space::Scratch, baseOf(wave, step, lane) + step.immediate, lane});
  });
}

void executeFlat(Wave& wave, const Step& step) {
  wave.counters.issueFlat(step.result.exists() ? Queue::Load : Queue::Store, step.result,
                          wave.address);
  retireStores(wave);
  forEachLane(wave.exec(), [&](unsigned lane) {
    // The aperture is chosen before the offset is added.
    const uint64_t base = baseOf(wave, step, lane);
    const uint64_t aperture = base & kApertureBits;
    Place place{Space::Global, base + step.immediate, lane};
    if (aperture == kSharedAperture || aperture == kPrivateAperture) {
      place.space = aperture == kSharedAperture ? Space::Lds : Space::Scratch;
      place.address -= aperture;
    }
    transferLane(wave, step, place);
  });
}

} // namespace

void prepareFlat(const DecodedInst& inst, Step& step) {
  prepareTransfer(inst, step);
  const Format format = info(inst.opcode).format;
  step.execute = format == Format::Flat     ? executeFlat
                 : format == Format::Global ? executeGlobal
                                            : executeScratch;
}

} // namespace swell::emulator
