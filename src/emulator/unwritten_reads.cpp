// Runs each instruction on the twin first. Origins only explain a fault, and never cause one: they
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

Region* UnwrittenReadDetector::CopiedMemory::mapOnDemand(uint64_t address) {
  const Region* region = original->find(address);
  if (region == nullptr)
    return nullptr;
  return &map({region->name, region->address,
               std::vector(region->bytes.begin(), region->bytes.end()), region->protection});
}

void UnwrittenReadDetector::groupStarted(WorkGroup& group) {
  const Device& device = *group.waves[0].device;
  if (!device_) {
    memory_.original = device.memory;
    device_ = std::make_unique<Device>(Device{.memory = &memory_,
                                              .target = device.target,
                                              .checksReleases = false,
                                              .delaysLdsLoads = device.delaysLdsLoads,
                                              .monitors = {&self_, 1},
                                              .startsWithZeros = true});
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
  if (origin_.space)
    source = fmt::format("{} address {:#x}", origin_.space == Space::Lds ? "LDS" : "scratch",
                         origin_.place);
  else if (origin_.instruction != 0)
    source = origin_.place == kScc ? "scc" : registerName(origin_.place);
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
  twin.address = wave.address;
  twin.next = wave.next;
  try {
    execute(twin, step);
  } catch (const Fault& fault) {
    // With the same sources, the wave itself is about to fault.
    if (origin_.instruction != 0)
      report("the address", fault.lane);
  }
  // The wave's own address is junk, and may well be out of bounds.
  if (origin_.instruction != 0 && !events_[1].empty()) {
    for (const MemorySource part : {kAddress, kBase, kScalarOffset}) {
      forEachRegister(step.sources[part], [&](unsigned number) {
        const bool isOverwritten = RegisterSet(step.result).contains(number);
        if (!isOverwritten && info(step.opcode).format != Format::Mimg &&
            differs(wave, twin, number, wave.exec()))
          report("the address");
      });
    }
  }
}

void UnwrittenReadDetector::access(Wave& wave, const Access& access) {
  Event event{access.place, access.size, access.stores, {}};
  std::memcpy(event.data.data(), access.data, std::min<size_t>(access.size, event.data.size()));
  events_[wave.device == device_.get() ? 1 : 0].push_back(event);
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
    for (unsigned offset = 0; offset < std::min<size_t>(size, data.size()); ++offset) {
      if (data[offset] == other.data[offset])
        continue;
      if (place.space == Space::Global && stores)
        report("the value stored", place.lane);
      const uint64_t key = keyOf(wave, place.space, place.address + offset);
      if (stores)
        twins.dwords[key] = origin_;
      else if (const auto known = twins.dwords.find(key); known != twins.dwords.end())
        origin_ = known->second;
      else if (!origin_.space)
        origin_ = {wave.address, place.space, static_cast<uint32_t>(place.address + offset)};
    }
  }
}

void UnwrittenReadDetector::after(Wave& wave, const Step& step) {
  Twins& twins = twins_.at(wave.group);
  Wave& twin = twins.group.waves[wave.index];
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
