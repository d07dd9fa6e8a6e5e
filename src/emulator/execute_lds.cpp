// DS instructions: LDS accesses and atomics, and the permutes that borrow its crossbar (RDNA3 ISA,
// chapter 12). GDS is not modelled.
#include "emulator/fault.h"
#include "emulator/integer_functions.h"
#include "emulator/transfer.h"

#include <fmt/core.h>

namespace swell::emulator {
namespace {

constexpr unsigned kSwizzleMask = 31;
constexpr int32_t kLongStride = 64;
constexpr uint32_t kBaseInM0 = 0xffff;

void issue(Wave& wave, const Step& step) {
  wave.counters.issue(Queue::Lds, step.result, wave.address);
  retireAccesses(wave);
}

/// Before GFX9 an access must be aligned and below M0, and on GFX6 so must its base.
void checkOlderRules(const Wave& wave, const Place& place, uint32_t base, unsigned size) {
  constexpr uint32_t kLimitInM0 = 0x1ffff;
  const Subtarget& target = wave.target();
  if (!target.has(Feature::UnalignedLdsAccess))
    requireAlignment(place, std::bit_ceil(size));
  if (!target.has(Feature::LdsNeedsM0))
    return;
  const uint32_t limit = wave.scalars[kM0] & kLimitInM0;
  if (place.address + size > limit)
    throw Fault(
        fmt::format("LDS address {:#x} is beyond the limit of {:#x} in M0", place.address, limit),
        place.lane);
  if (target.generation() == Generation::Gfx6 && base >= limit)
    throw Fault(
        fmt::format(
            "the LDS base {:#x} is out of bounds, which GFX6 checks before it adds the offset",
            base),
        place.lane);
}

/// The sum wraps at 32 bits, so a base may be negative.
Place placeOf(Wave& wave, const Step& step, unsigned lane, int32_t offset) {
  const auto base = static_cast<uint32_t>(wave.read(step.sources[kAddress], lane));
  const Place place{Space::Lds, base + static_cast<uint32_t>(offset), lane};
  if (!wave.target().atLeast(Generation::Gfx9))
    checkOlderRules(wave, place, base, step.transfer.bytes);
  return place;
}

void executeSingle(Wave& wave, const Step& step) {
  issue(wave, step);
  if (wave.target().atLeast(Generation::Gfx9) &&
      transferWave(wave, step,
                   {Space::Lds, step.sources[kAddress], 0, static_cast<uint32_t>(step.immediate)}))
    return;
  forEachLane(wave.exec(), [&](unsigned lane) {
    transferLane(wave, step, placeOf(wave, step, lane, step.immediate));
  });
}

template <unsigned Width>
void executeTransposed(Wave& wave, const Step& step) {
  executeSingle(wave, step);
  transposeResult(wave, step, 16, Width);
}

void executeByLane(Wave& wave, const Step& step) {
  issue(wave, step);
  const uint32_t base = (wave.scalars[kM0] & kBaseInM0) + step.immediate;
  forEachLane(wave.exec(), [&](unsigned lane) {
    transferLane(wave, step, {Space::Lds, base + 4 * lane, lane});
  });
}

void executeTwoAddresses(Wave& wave, const Step& step) {
  issue(wave, step);
  const uint32_t lower = std::min(step.immediate, step.secondImmediate);
  if (wave.target().atLeast(Generation::Gfx9) &&
      transferWave(wave, step,
                   {.space = Space::Lds,
                    .registers = step.sources[kAddress],
                    .wrapping = lower,
                    .isPair = true,
                    .pairOffsets = {step.immediate - lower, step.secondImmediate - lower}}))
    return;
  const Transfer& transfer = step.transfer;
  forEachLane(wave.exec(), [&](unsigned lane) {
    // The result may overlap the sources, so nothing is written until both accesses are done.
    std::array<LaneData, 2> old{};
    for (unsigned i = 0; i < 2; ++i) {
      const Place place = placeOf(wave, step, lane, i == 0 ? step.immediate : step.secondImmediate);
      if (step.result.exists())
        loadBytes(wave, place, old[i].data(), transfer.bytes, transfer.stores);
      if (transfer.stores)
        storeBytes(wave, place, readData(wave, transfer, step.sources[kData + i], lane).data(),
                   transfer.bytes);
    }
    for (unsigned i = 0; i < 2; ++i)
      writeData(wave, step, lane, old[i], i * transfer.bytes / 4);
  });
}

/// One atomic for the whole wave, by the number of active lanes.
template <Atomic Operation>
void executeCounter(Wave& wave, const Step& step) {
  issue(wave, step);
  if (wave.exec() == 0)
    return;
  const Place place{Space::Lds, uint64_t{wave.scalars[kM0] & kBaseInM0} + step.immediate};
  const uint64_t old = updateAtomically(wave, place, Operation, 4, std::popcount(wave.exec()), 0);
  forEachLane(wave.exec(), [&](unsigned lane) { wave.vgpr(step.result.index)[lane] = old; });
}

unsigned addressedLane(uint32_t address, uint32_t offset, unsigned /*lane*/) {
  return (address + offset) / 4;
}

unsigned swizzledLane(uint32_t /*address*/, uint32_t pattern, unsigned lane) {
  constexpr uint32_t kFourierMode = 0xe000;
  constexpr uint32_t kRotateMode = 0xc000;
  constexpr uint32_t kQuadMode = 0x8000;
  constexpr Field kAndMask{0, 5};
  constexpr Field kOrMaskOrAmount{5, 5};
  constexpr Field kXorMask{10, 5};
  constexpr Field kRotatesRight{10, 1};
  const uint32_t mask = kAndMask.get(pattern);
  const uint32_t amount = kOrMaskOrAmount.get(pattern);
  if (pattern >= kFourierMode)
    return integer::reverseBits(lane & kSwizzleMask) >> 27 >> std::popcount(mask) | (lane & mask);
  if (pattern >= kRotateMode)
    return (lane & mask) |
           ((kRotatesRight.get(pattern) != 0 ? lane - amount : lane + amount) & ~mask);
  if (pattern >= kQuadMode)
    return (lane & ~3U) | ((pattern >> (2 * (lane % 4))) & 3);
  return ((lane & mask) | amount) ^ kXorMask.get(pattern);
}

enum class Direction : uint8_t { Gather, Scatter };

/// A lane that gets nothing, or reads an inactive lane, gets zero. A swizzle stays within 32 lanes,
/// and on GFX10 and GFX11 so does a permute.
template <auto OtherLane, Direction Way, MemorySource Data>
[[gnu::flatten]] void executePermute(Wave& wave, const Step& step) {
  issue(wave, step);
  const uint32_t* data = wave.vgpr(step.sources[Data].index);
  const Generation generation = wave.target().generation();
  const bool halves =
      Data == kAddress || generation == Generation::Gfx10 || generation == Generation::Gfx11;
  const unsigned reach = halves ? kSwizzleMask : wave.laneCount - 1;
  const uint64_t exec = wave.exec();
  const uint64_t readable = step.opcode == Opcode::DS_BPERMUTE_FI_B32 ? UINT64_MAX : exec;
  const uint32_t* addresses = wave.vgpr(step.sources[kAddress].index);
  const auto immediate = static_cast<uint32_t>(step.immediate);
  std::array<LaneDwords, kMaximumLanes / kBlockLanes> values{};
  const auto valueOf = [&](unsigned lane) -> uint32_t& {
    return values[lane / kBlockLanes][lane % kBlockLanes];
  };
  forEachLane(exec, [&](unsigned lane) {
    const unsigned other = (OtherLane(addresses[lane], immediate, lane) & reach) | (lane & ~reach);
    if (Way == Direction::Scatter)
      valueOf(other) = data[lane];
    else
      valueOf(lane) = data[other] & spread(hasLane(readable, other));
  });
  for (unsigned first = 0; first < wave.laneCount; first += kBlockLanes)
    writeDwords(wave.vgpr(step.result.index) + first, values[first / kBlockLanes], exec >> first);
}

Step::Handler handlerFor(Opcode opcode) {
  switch (opcode) {
  case Opcode::DS_NOP:
    return executeNothing;
  case Opcode::DS_SWIZZLE_B32:
    return executePermute<swizzledLane, Direction::Gather, kAddress>;
  case Opcode::DS_BPERMUTE_B32:
  case Opcode::DS_BPERMUTE_FI_B32:
    return executePermute<addressedLane, Direction::Gather, kData>;
  case Opcode::DS_PERMUTE_B32:
    return executePermute<addressedLane, Direction::Scatter, kData>;
  case Opcode::DS_READ_B64_TR_B16:
    return executeTransposed<16>;
  case Opcode::DS_READ_B64_TR_B8:
    return executeTransposed<8>;
  case Opcode::DS_READ_B64_TR_B4:
    return executeTransposed<4>;
  case Opcode::DS_READ_B96_TR_B6:
    return nullptr;
  case Opcode::DS_APPEND:
    return executeCounter<Atomic::Add>;
  case Opcode::DS_CONSUME:
    return executeCounter<Atomic::Subtract>;
  case Opcode::DS_READ_ADDTID_B32:
  case Opcode::DS_WRITE_ADDTID_B32:
    return executeByLane;
  default:
    return operandIndex(opcode, OperandRole::Offset1) >= 0 ? executeTwoAddresses : executeSingle;
  }
}

} // namespace

void prepareLds(const DecodedInst& inst, const Subtarget& target, Step& step) {
  if (prepareWaveSync(inst, step))
    return;
  if (inst.field(OperandRole::Gds) != 0 || has(inst.opcode, OpcodeFlag::AlwaysGds))
    throw Fault("the global data share is not implemented in the emulator");
  if (has(inst.opcode, Trait::OperandInLds))
    return;
  prepareTransfer(inst, target, step);
  // Before GFX11 the value to compare with comes first.
  if (has(inst.opcode, Trait::ComparandFirst))
    std::swap(step.sources[kData], step.sources[kSecondData]);
  step.execute = handlerFor(inst.opcode);
  if (!inst[OperandRole::Offset1].isNone()) {
    const bool strided = has(inst.opcode, Trait::Stride64);
    const int32_t unit = step.transfer.bytes * (strided ? kLongStride : 1);
    step.immediate = inst.field(OperandRole::Offset0) * unit;
    step.secondImmediate = inst.field(OperandRole::Offset1) * unit;
  }
}

} // namespace swell::emulator
