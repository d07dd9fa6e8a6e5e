// Runs each instruction on the twin second. The twin has no global memory: its loads get what the
// wave's did, and its stores are dropped. Origins only explain a fault, and never cause one: they
// are kept for whole registers, and for LDS and scratch by the dword.
#include "emulator/unwritten_reads.h"

#include "emulator/dispatch.h"
#include "emulator/fault.h"
#include "emulator/program.h"

#include <algorithm>
#include <cstring>

namespace swell::emulator {
namespace {

uint64_t keyOf(const Wave& wave, Space space, uint64_t address) {
  return uint64_t{space == Space::Lds ? 0 : wave.index + 1} << 32 | address / 4;
}

} // namespace

void markUnwritten(std::span<uint8_t> bytes) {
  const auto pattern = std::bit_cast<std::array<uint8_t, 4>>(kUnwrittenDword);
  const size_t whole = bytes.size() / 4 * 4;
  for (size_t offset = 0; offset < whole; offset += 4)
    std::memcpy(&bytes[offset], pattern.data(), 4);
  std::copy_n(pattern.begin(), bytes.size() - whole, bytes.data() + whole);
}

void UnwrittenReadDetector::groupStarted(WorkGroup& group) {
  const Device& device = *group.waves[0].device;
  if (!device_) {
    device_ = std::make_unique<Device>(Device{.memory = device.memory,
                                              .target = device.target,
                                              .checksReleases = false,
                                              .delaysLdsLoads = device.delaysLdsLoads,
                                              .monitors = {&self_, 1},
                                              .startsWithZeros = true,
                                              .interrupt = [](uint32_t) {},
                                              .dropsGlobalStores = true});
  }
  Twins& twins = twins_[&group];
  device.dispatch->start(twins.group, group.index, *device_);
  twins.registers.resize(group.waves.size());
}

void UnwrittenReadDetector::groupEnded(WorkGroup& group) {
  twins_.erase(&group);
}

bool UnwrittenReadDetector::differs(Wave& wave, Wave& twin, unsigned number, uint64_t lanes) {
  if (number < kFirstVgpr)
    return wave.scalars[number] != twin.scalars[number];
  bool found = false;
  forEachLane(lanes, [&](unsigned lane) {
    found |= wave.vgpr(number - kFirstVgpr)[lane] != twin.vgpr(number - kFirstVgpr)[lane];
  });
  return found;
}

UnwrittenReadDetector::Origin UnwrittenReadDetector::originOfSources(Wave& wave, Twins& twins,
                                                                     const Step& step) const {
  const uint64_t lanes =
      has(step.opcode, OpcodeFlag::Convergent) ? lowBits(wave.laneCount) : wave.exec();
  Origin found;
  const auto read = [&](const Location& source) {
    forEachRegister(source, [&](unsigned number) {
      if (found.instruction != 0 || !differs(wave, twins.group.waves[wave.index], number, lanes))
        return;
      const Origin& known = twins.registers[wave.index][number];
      found = known.instruction != 0 ? known : Origin{wave.address, std::nullopt, number};
    });
  };
  for (const Step* half = &step; half != nullptr; half = half->partner) {
    std::ranges::for_each(half->sources, read);
    read(half->maskSource);
  }
  const std::pair<OpcodeFlag, Location> implicit[] = {
      {OpcodeFlag::ReadsVcc, Location::scalar(kVcc, wave.laneCount / 32)},
      {OpcodeFlag::ReadsExec, Location::scalar(kExec, wave.laneCount / 32)},
      {OpcodeFlag::ReadsScc, Location::scalar(kScc)},
      {OpcodeFlag::ReadsM0, Location::scalar(kM0)}};
  for (const auto& [flag, location] : implicit)
    if (has(step.opcode, flag))
      read(location);
  return found;
}

void UnwrittenReadDetector::report(std::string_view what, std::optional<unsigned> lane) const {
  std::string source = "a register or memory";
  if (origin_.space == Space::Global)
    source =
        fmt::format("address {:#x}, {},", origin_.place, device_->memory->describe(origin_.place));
  else if (origin_.space)
    source = fmt::format("{} address {:#x}", origin_.space == Space::Lds ? "LDS" : "scratch",
                         origin_.place);
  else if (origin_.instruction != 0)
    source = origin_.place == kScc ? "scc" : registerName(static_cast<unsigned>(origin_.place));
  Fault fault(fmt::format("{} depends on a read of {} that nothing wrote", what, source), lane);
  if (origin_.instruction != 0)
    fault.earlier = origin_.instruction;
  throw Fault(fault);
}

void UnwrittenReadDetector::before(Wave& wave, const Step& step) {
  Twins& twins = twins_.at(wave.group);
  Wave& twin = twins.group.waves[wave.index];
  origin_ = originOfSources(wave, twins, step);
  for (auto& events : events_)
    events.clear();
  // The wave's own address is junk, and may well be out of bounds. A buffer has a range for that.
  const Format format = info(step.opcode).format;
  if (origin_.instruction == 0 || step.transfer.bytes == 0 || format == Format::Mimg ||
      format == Format::Mubuf || format == Format::Mtbuf ||
      (wave.exec() == 0 && format != Format::Smem) ||
      !info(step.opcode).flags.hasAny({OpcodeFlag::MayLoad, OpcodeFlag::MayStore}))
    return;
  for (const MemorySource part : {kAddress, kBase, kScalarOffset})
    forEachRegister(step.sources[part], [&](unsigned number) {
      if (differs(wave, twin, number, wave.exec()))
        report("the address");
    });
}

/// The twin gets what the wave got, with zeros for what was unwritten.
void UnwrittenReadDetector::replayLoad(Wave& twin, const Access& access) const {
  const uint64_t address = access.place.address;
  if (events_[1].size() >= events_[0].size() || events_[0][events_[1].size()].size != access.size)
    return;
  auto* data = static_cast<uint8_t*>(const_cast<void*>(access.data));
  const auto& loaded = events_[0][events_[1].size()].data;
  std::copy_n(loaded.begin(), access.size, data);
  for (uint64_t dword = address / 4 * 4; watchesGlobal_ && dword < address + access.size;
       dword += 4) {
    const uint64_t first = std::max(dword, address);
    const uint64_t end = std::min(dword + 4, address + access.size);
    uint32_t word = 0;
    // The load may take only part of the dword.
    if (const Region* region = twin.device->findRegion(dword);
        end - first != 4 && region != nullptr && region->holds(dword, 4))
      std::memcpy(&word, region->at(dword), 4);
    std::copy_n(&loaded[first - address], end - first,
                reinterpret_cast<uint8_t*>(&word) + (first - dword));
    if (word == kUnwrittenDword)
      std::fill(data + (first - address), data + (end - address), 0);
  }
}

void UnwrittenReadDetector::access(Wave& wave, const Access& access) {
  const bool isTwin = wave.device == device_.get();
  if (isTwin && !access.stores && access.place.space == Space::Global)
    replayLoad(wave, access);
  Event& event =
      events_[isTwin ? 1 : 0].emplace_back(Event{access.place, access.size, access.stores, {}});
  std::memcpy(event.data.data(), access.data, access.size);
}

void UnwrittenReadDetector::runTwin(Wave& wave, Wave& twin, const Step& step) {
  twin.address = wave.address;
  twin.next = wave.next;
  if (step.unit == Unit::Lds && has(step.opcode, OpcodeFlag::AlwaysGds)) {
    twin.counters = wave.counters;
    return;
  }
  twin.next = wave.address + step.size;
  // If the wave has read a clock, the twin reads the same time.
  twin.clock = wave.clock - 1;
  try {
    execute(twin, step);
  } catch (const Fault& fault) {
    report("the address", fault.lane);
  }
}

void UnwrittenReadDetector::compareAccesses(const Wave& wave, Twins& twins) {
  if (events_[0].size() != events_[1].size())
    report("which lanes access memory");
  for (size_t index = 0; index < events_[0].size(); ++index) {
    const auto& [place, size, stores, data] = events_[0][index];
    const Event& other = events_[1][index];
    if (place.space != other.place.space || place.address != other.place.address ||
        place.lane != other.place.lane)
      report("the address", place.lane);
    for (unsigned offset = 0; offset < size; ++offset) {
      if (data[offset] == other.data[offset])
        continue;
      if (place.space == Space::Global && stores)
        report("the value stored", place.lane);
      const uint64_t key = keyOf(wave, place.space, place.address + offset);
      if (stores)
        twins.dwords[key] = origin_;
      else if (const auto known = twins.dwords.find(key);
               known != twins.dwords.end() && place.space != Space::Global)
        origin_ = known->second;
      else if (!origin_.space)
        origin_ = {wave.address, place.space, place.address + offset};
    }
  }
}

void UnwrittenReadDetector::after(Wave& wave, const Step& step) {
  Twins& twins = twins_.at(wave.group);
  Wave& twin = twins.group.waves[wave.index];
  runTwin(wave, twin, step);
  if (twin.next != wave.next)
    report("the branch");
  compareAccesses(wave, twins);
  if (origin_.instruction == 0)
    return;
  const auto write = [&](unsigned number) {
    if (differs(wave, twin, number, lowBits(wave.laneCount)))
      twins.registers[wave.index][number] = origin_;
  };
  for (const Step* half = &step; half != nullptr; half = half->partner) {
    forEachRegister(half->result, write);
    forEachRegister(half->maskResult, write);
  }
  if (has(step.opcode, OpcodeFlag::WritesScc))
    write(kScc);
  if (has(step.opcode, OpcodeFlag::WritesExec))
    forEachRegister(Location::scalar(kExec, 2), write);
}

} // namespace swell::emulator
