// The matches are the "input-to-state" idea of Aschermann and others' Redqueen: a value that is
// compared is often a value that was loaded, and changing that to the other side passes the test.
#include "diff/trace.h"

#include "emulator/lane_access.h"

#include <algorithm>
#include <cstring>

namespace swell::diff {

using namespace emulator;

size_t Coverage::add(std::span<const uint64_t> addresses) {
  const size_t before = addresses_.size();
  addresses_.insert(addresses.begin(), addresses.end());
  return addresses_.size() - before;
}

size_t Coverage::total() const {
  // A function that is called through a table in memory shows only when it runs.
  const auto isUnlisted = [&](uint64_t address) {
    return !std::ranges::binary_search(build_.code().nodes(), address - build_.object().base(), {},
                                       &check::Node::address);
  };
  return build_.code().nodes().size() + std::ranges::count_if(addresses_, isUnlisted);
}

void Trace::noteComparison(Wave& wave, const Step& step) {
  const OpcodeFacts& facts = factsOf(step.opcode);
  if (facts.action != Action::Compare || facts.types[0].isFloat() || wave.exec() == 0)
    return;
  const unsigned lane = std::countr_zero(wave.exec());
  for (unsigned side = 0; side < 2; ++side) {
    const Location& other = step.sources[1 - side];
    const uint64_t value = wave.read(step.sources[side], lane);
    const uint64_t wanted = wave.read(other, lane);
    if (other.kind == Location::Kind::Constant)
      constants.insert(wanted);
    for (unsigned shift = 0; shift < 32U * step.sources[side].dwords; shift += 32) {
      const auto load = loads_.find(static_cast<uint32_t>(value >> shift));
      if (load != loads_.end() && load->first != static_cast<uint32_t>(wanted >> shift))
        matches.emplace(load->second, wanted >> shift);
    }
  }
}

void Trace::before(Wave& wave, const Step& step) {
  const bool isScalar =
      step.unit == Unit::Scalar || step.unit == Unit::ScalarMemory || step.unit == Unit::Control;
  // A code object starts at a multiple of 4 GiB.
  const size_t index = static_cast<uint32_t>(wave.address) / 4;
  if (index >= lanes_.size())
    lanes_.resize(2 * index + 1);
  constexpr uint8_t kWide = 16;
  if (lanes_[index] == kWide)
    return;
  const uint8_t lanes = isScalar ? kWide : std::min<int>(std::popcount(wave.exec()), kWide);
  if (lanes == kWide)
    wideAddresses.push_back(wave.address);
  if (lanes_[index] == 0 && lanes != 0) {
    addresses.push_back(wave.address);
    noteComparison(wave, step);
  }
  lanes_[index] = std::max(lanes_[index], lanes);
}

void Trace::access(Wave& wave, const Access& access) {
  constexpr size_t kMaximumFields = 256;
  const Place& place = access.place;
  if (access.stores || place.space != Space::Global || place.address >= kScratchBacking ||
      place.address % 4 != 0 ||
      (place.lane && *place.lane != static_cast<unsigned>(std::countr_zero(wave.exec()))))
    return;
  if (const auto index = argumentAt(place.address);
      index && std::ranges::count(buffers, *index) == 0)
    buffers.push_back(*index);
  for (unsigned offset = 0; offset + 4 <= access.size; offset += 4) {
    uint32_t value = 0;
    std::memcpy(&value, static_cast<const uint8_t*>(access.data) + offset, sizeof value);
    loads_[value] = place.address + offset;
    if (!place.lane && fields.size() < kMaximumFields)
      fields.insert(place.address + offset);
  }
}

} // namespace swell::diff
