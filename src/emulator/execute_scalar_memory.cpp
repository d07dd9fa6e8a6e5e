// Scalar loads, and the scalar stores and atomics of GFX8 to GFX10 ("Scalar Memory Operations" in
// each manual).
#include "emulator/buffer.h"
#include "emulator/dispatch.h"
#include "emulator/fault.h"
#include "emulator/transfer.h"

#include <algorithm>

namespace swell::emulator {
namespace {

/// Of the `size` bytes that start `skipped` into the access; empty if they are out of range.
std::optional<Place> placeOf(const Wave& wave, const Step& step, unsigned skipped, unsigned size) {
  const Location& base = step.sources[kBase];
  const auto offset = static_cast<uint32_t>(wave.read(step.sources[kScalarOffset]));
  if (base.dwords != 2) {
    if (step.immediate < 0 && wave.target().atLeast(Generation::Gfx8))
      throw Fault("a scalar buffer load has a negative offset");
    return Buffer(wave, &wave.scalars[base.index])
        .scalarPlace(uint64_t{offset} + static_cast<uint32_t>(step.immediate) + skipped, size);
  }
  // Each part of the address is aligned before they are added. Before GFX8 offsets are unsigned.
  const uint64_t aligned = ~uint64_t{std::min(size, 4U) - 1};
  const int64_t immediate = wave.target().atLeast(Generation::Gfx8)
                                ? int64_t{step.immediate}
                                : int64_t{static_cast<uint32_t>(step.immediate)};
  return Place{Space::Global,
               (wave.read(base) & aligned) + (offset & aligned) + (immediate & aligned) + skipped};
}

void executeLoad(Wave& wave, const Step& step) {
  const Transfer& transfer = step.transfer;
  wave.counters.issue(Queue::Scalar, step.result, wave.address);
  // A buffer checks each dword by itself. The result may overlap the address.
  const unsigned size =
      step.sources[kBase].dwords == 2 ? transfer.bytes : std::min<unsigned>(transfer.bytes, 4);
  std::array<uint32_t, 16> data{};
  for (unsigned skipped = 0; skipped < transfer.bytes; skipped += size)
    if (const auto place = placeOf(wave, step, skipped, size))
      loadBytes(wave, *place, &data[skipped / 4], size, transfer.coherent);
  if (transfer.isSigned)
    data[0] = signExtend(data[0], 8 * transfer.bytes);
  std::copy_n(data.begin(), step.result.dwords, &wave.scalars[step.result.index]);
}

void executeStore(Wave& wave, const Step& step) {
  const Location& data = step.sources[kData];
  for (unsigned dword = 0; dword < data.dwords; ++dword)
    if (const auto place = placeOf(wave, step, 4 * dword, 4))
      storeBytes(wave, *place, &wave.scalars[data.index + dword], 4);
}

void executeAtomic(Wave& wave, const Step& step) {
  const unsigned dwords = step.transfer.bytes / 4;
  const Location data = Location::scalar(step.sources[kData].index, dwords);
  const Location second =
      Location::scalar(data.index + step.sources[kData].dwords - dwords, dwords);
  wave.counters.issue(Queue::Scalar, step.result, wave.address);
  uint64_t old = 0;
  if (const auto place = placeOf(wave, step, 0, 4))
    old = updateAtomically(wave, *place, step.transfer.atomic, step.transfer.bytes, wave.read(data),
                           wave.read(second));
  if (step.result.exists())
    wave.write(data, old);
}

void readClock(Wave& wave, const Step& step) {
  wave.counters.issue(Queue::Scalar, step.result, wave.address);
  wave.write(step.result, timeOf(wave));
}

void readWaveIndex(Wave& wave, const Step& step) {
  wave.counters.issue(Queue::Scalar, step.result, wave.address);
  wave.write(step.result, wave.index);
}

} // namespace

void prepareScalarMemory(const DecodedInst& inst, const Subtarget& target, Step& step) {
  if (has(inst.opcode, Trait::ScalarScratch))
    return;
  step.execute = executeNothing;
  if (inst[OperandRole::Sdst].isNone())
    return;
  prepareTransfer(inst, target, step);
  const unsigned results = info(inst.opcode).defCount;
  step.result = results != 0 ? locate(inst, 0) : Location();
  if (inst[OperandRole::Sbase].isNone()) {
    step.execute = inst.opcode == Opcode::S_GET_WAVEID_IN_WORKGROUP ? readWaveIndex : readClock;
    return;
  }
  if (!target.atLeast(Generation::Gfx8))
    step.immediate = static_cast<int32_t>(4 * static_cast<uint32_t>(step.immediate));
  if (step.transfer.stores)
    step.sources[kData] = locate(inst, results);
  if (!step.sources[kBase].isScalar() || (step.transfer.stores && !step.sources[kData].isScalar()))
    throw Fault("the base, descriptor or data is not in SGPRs");
  if (step.transfer.stores) {
    step.execute = step.transfer.atomic == Atomic::None ? executeStore : executeAtomic;
  } else if (step.result.isScalar()) {
    if (step.transfer.bytes == 0 || step.transfer.bytes >= 4)
      step.transfer.bytes = 4 * step.result.dwords;
    step.execute = executeLoad;
  }
}

} // namespace swell::emulator
