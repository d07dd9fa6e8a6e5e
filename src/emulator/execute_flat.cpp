// FLAT, GLOBAL and SCRATCH instructions (RDNA3 ISA, chapter 11).
#include "emulator/transfer.h"

namespace swell::emulator {
namespace {

/// The parts are unsigned and their sum does not wrap, so a negative scratch base is out of bounds.
template <Space Where>
void executeSegment(Wave& wave, const Step& step) {
  issueVectorMemory(wave, step);
  const uint64_t base = wave.read(step.sources[kBase]) + step.immediate;
  const Location address = step.sources[kAddress];
  transferLanes(wave, step,
                [&](unsigned lane) { return Place{Where, base + wave.read(address, lane), lane}; });
}

void executeFlat(Wave& wave, const Step& step) {
  wave.counters.issueFlat(step.result.exists() ? Queue::Load : Queue::Store, step.result,
                          wave.address);
  retireStores(wave);
  transferLanes(wave, step, [&](unsigned lane) {
    return flatPlace(wave.read(step.sources[kAddress], lane), lane, step.immediate);
  });
}

} // namespace

void prepareFlat(const DecodedInst& inst, Step& step) {
  prepareTransfer(inst, step);
  const Format format = info(inst.opcode).format;
  step.execute = format == Format::Flat     ? executeFlat
                 : format == Format::Global ? executeSegment<Space::Global>
                                            : executeSegment<Space::Scratch>;
}

} // namespace swell::emulator
