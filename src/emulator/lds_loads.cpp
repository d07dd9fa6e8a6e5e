#include "emulator/lds_loads.h"

#include "emulator/fault.h"
#include "emulator/lane_access.h"

#include <fmt/core.h>
#include <utility>

namespace swell::emulator {

void LdsLoads::tally(const LdsLoad& load, int change) {
  count_ += change;
  for (uint32_t dword = load.address / 4; 4 * dword < load.address + load.size; ++dword)
    awaited_[dword] += change;
}

void LdsLoads::start(Wave& wave, unsigned lane, uint32_t address, unsigned size,
                     const std::array<uint32_t, 4>& data) {
  // A store out of bounds faults at once.
  const Place place{Space::Lds, address, lane};
  if (!wave.device->delaysLdsLoads || uint64_t{address} + size > wave.group->ldsSize)
    return storeBytes(wave, place, data.data(), size, false);
  queues_.resize(wave.group->waves.size());
  awaited_.resize(wave.group->lds.size());
  queues_[wave.index].push_back({data, address, static_cast<uint8_t>(size),
                                 static_cast<uint8_t>(lane), wave.counters.issued(Queue::Load),
                                 wave.address});
  tally(queues_[wave.index].back(), 1);
}

void LdsLoads::deliver(Wave& wave, uint64_t lastTicket) {
  if (empty())
    return;
  std::deque<LdsLoad>& queue = queues_[wave.index];
  for (; !queue.empty() && queue.front().ticket <= lastTicket; queue.pop_front()) {
    const LdsLoad& load = queue.front();
    // Monitors should see the load as the writer, and not the wait.
    const uint64_t waiting = std::exchange(wave.address, load.instruction);
    storeBytes(wave, {Space::Lds, load.address, load.lane}, load.data.data(), load.size, false);
    wave.address = waiting;
    tally(load, -1);
  }
}

void LdsLoads::checkRead(const Wave& wave, std::optional<unsigned> lane, uint64_t address,
                         unsigned size) const {
  if (!isAwaited(address, size))
    return;
  for (unsigned writer = 0; writer < queues_.size(); ++writer) {
    // A read of what another wave is loading is a race, which a launch may allow.
    if (writer != wave.index && !wave.device->checksReleases)
      continue;
    for (auto load = queues_[writer].rbegin(); load != queues_[writer].rend(); ++load) {
      if (load->address >= address + size || address >= load->address + load->size)
        continue;
      const WaitCounters& counters = wave.group->waves[writer].counters;
      Fault fault(fmt::format("LDS address {:#x} is read before wave {}'s load to it arrives; that "
                              "wave needs s_waitcnt {}({})",
                              address, writer, counters.counterName(Queue::Load),
                              counters.issued(Queue::Load) - load->ticket),
                  lane);
      fault.earlier = load->instruction;
      throw Fault(fault);
    }
  }
}

} // namespace swell::emulator
