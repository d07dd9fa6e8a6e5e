// The instructions that wait for memory.
#include "asm/wait_fields.h"
#include "emulator/lane_access.h"
#include "emulator/step.h"

#include <algorithm>

namespace swell::emulator {
namespace {

using enum Opcode;

constexpr unsigned kCountMask = 63;

void wait(Wave& wave, const Step& step) {
  const waitcnt::Counts counts = waitcnt::unpack(step.immediate, wave.target().generation());
  wave.counters.wait(Queue::Load, counts.vectorMemory);
  wave.counters.wait(Queue::Lds, counts.ldsAndScalar);
  wave.counters.wait(Queue::StoreData, counts.exports);
  retireAccesses(wave);
}

template <Queue Which>
void waitForOne(Wave& wave, const Step& step) {
  // Before GFX12 a register's value is added to the count.
  const uint64_t added = step.sources[0].isScalar() ? wave.read(step.sources[0]) : 0;
  wave.counters.wait(Which, (added + step.immediate) & kCountMask);
  retireAccesses(wave);
}

template <Queue Which>
void waitWithLds(Wave& wave, const Step& step) {
  wave.counters.wait(Which, waitcnt::kCombinedMemory.get(step.immediate));
  wave.counters.wait(Queue::Lds, waitcnt::kCombinedLds.get(step.immediate));
  retireAccesses(wave);
}

void waitForAll(Wave& wave, const Step&) {
  for (size_t queue = 0; queue < kQueueCount; ++queue)
    wave.counters.wait(static_cast<Queue>(queue), 0);
  retireAccesses(wave);
}

/// GFX12 keeps the combined instruction, but there it waits for everything.
void waitCombined(Wave& wave, const Step& step) {
  wave.target().has(Feature::SplitCounters) ? waitForAll(wave, step) : wait(wave, step);
}

struct Row {
  Opcode opcode;
  Step::Handler handler;
};

constexpr Row kRows[] = {
    {S_WAITCNT, waitCombined},
    {S_WAITCNT_VMCNT, waitForOne<Queue::Load>},
    {S_WAITCNT_VSCNT, waitForOne<Queue::Store>},
    {S_WAITCNT_LGKMCNT, waitForOne<Queue::Lds>},
    {S_WAIT_LOADCNT, waitForOne<Queue::Load>},
    {S_WAIT_STORECNT, waitForOne<Queue::Store>},
    {S_WAIT_SAMPLECNT, waitForOne<Queue::Sample>},
    {S_WAIT_DSCNT, waitForOne<Queue::Lds>},
    {S_WAIT_KMCNT, waitForOne<Queue::Scalar>},
    {S_WAIT_LOADCNT_DSCNT, waitWithLds<Queue::Load>},
    {S_WAIT_STORECNT_DSCNT, waitWithLds<Queue::Store>},
    {S_WAIT_IDLE, waitForAll},
};

} // namespace

void prepareWait(const DecodedInst& inst, Step& step) {
  if (const Row* row = std::ranges::find(kRows, inst.opcode, &Row::opcode); row != std::end(kRows))
    step.execute = row->handler;
}

} // namespace swell::emulator
