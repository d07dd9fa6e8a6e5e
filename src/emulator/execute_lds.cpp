// DS instructions: LDS accesses and atomics, and the permutes that borrow its crossbar (RDNA3 ISA,
// chapter 12). GDS is not modelled.
#include "emulator/fault.h"
#include "emulator/integer_functions.h"
#include "emulator/transfer.h"

namespace swell::emulator {
namespace {

/// Permutes stay within 32 lanes, even in wave64.
constexpr unsigned kPermuteMask = 31;
constexpr int32_t kLongStride = 64;
constexpr uint32_t kBaseInM0 = 0xffff;

void issue(Wave& wave, const Step& step) {
  wave.counters.issue(Queue::Lds, step.result, wave.address);
  retireStores(wave);
}

/// The sum wraps at 32 bits, so a base may be negative.
Place placeOf(Wave& wave, const Step& step, unsigned lane, int32_t offset) {
  return {Space::Lds, static_cast<uint32_t>(wave.read(step.sources[kAddress], lane) + offset),
          lane};
}

void executeSingle(Wave& wave, const Step& step) {
  issue(wave, step);
  transferLanes(wave, step,
                [&](unsigned lane) { return placeOf(wave, step, lane, step.immediate); });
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

unsigned addressedLane(Wave& wave, const Step& step, unsigned lane) {
  return placeOf(wave, step, lane, step.immediate).address / 4;
}

unsigned swizzledLane(Wave&, const Step& step, unsigned lane) {
  constexpr uint32_t kFourierMode = 0xe000;
  constexpr uint32_t kRotateMode = 0xc000;
  constexpr uint32_t kQuadMode = 0x8000;
  constexpr Field kAndMask{0, 5};
  constexpr Field kOrMaskOrAmount{5, 5};
  constexpr Field kXorMask{10, 5};
  constexpr Field kRotatesRight{10, 1};
  const auto pattern = static_cast<uint32_t>(step.immediate);
  const uint32_t mask = kAndMask.get(pattern);
  const uint32_t amount = kOrMaskOrAmount.get(pattern);
  if (pattern >= kFourierMode)
    return integer::reverseBits(lane & kPermuteMask) >> 27 >> std::popcount(mask) | (lane & mask);
  if (pattern >= kRotateMode)
    return (lane & mask) |
           ((kRotatesRight.get(pattern) != 0 ? lane - amount : lane + amount) & ~mask);
  if (pattern >= kQuadMode)
    return (lane & ~3U) | ((pattern >> (2 * (lane % 4))) & 3);
  return ((lane & mask) | amount) ^ kXorMask.get(pattern);
}

enum class Direction : uint8_t { Gather, Scatter };

/// A lane that gets nothing, or reads an inactive lane, gets zero.
template <auto OtherLane, Direction Way, MemorySource Data>
void executePermute(Wave& wave, const Step& step) {
  issue(wave, step);
  const uint32_t* data = wave.vgpr(step.sources[Data].index);
  std::array<uint32_t, kMaximumLanes> values{};
  forEachLane(wave.exec(), [&](unsigned lane) {
    const unsigned other = (OtherLane(wave, step, lane) & kPermuteMask) | (lane & ~kPermuteMask);
    if (Way == Direction::Scatter)
      values[other] = data[lane];
    else if (hasLane(wave.exec(), other))
      values[lane] = data[other];
  });
  forEachLane(wave.exec(),
              [&](unsigned lane) { wave.vgpr(step.result.index)[lane] = values[lane]; });
}

Step::Handler handlerFor(Opcode opcode) {
  switch (opcode) {
  case Opcode::DS_NOP:
    return executeNothing;
  case Opcode::DS_SWIZZLE_B32:
    return executePermute<swizzledLane, Direction::Gather, kAddress>;
  case Opcode::DS_BPERMUTE_B32:
    return executePermute<addressedLane, Direction::Gather, kData>;
  case Opcode::DS_PERMUTE_B32:
    return executePermute<addressedLane, Direction::Scatter, kData>;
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

void prepareLds(const DecodedInst& inst, Step& step) {
  if (inst.field(OperandRole::Gds) != 0 || has(inst.opcode, OpcodeFlag::AlwaysGds))
    throw Fault("the global data share is not implemented in the emulator");
  prepareTransfer(inst, step);
  step.execute = handlerFor(inst.opcode);
  if (!inst[OperandRole::Offset1].isNone()) {
    const bool strided = mnemonic(inst.opcode).find("stride64") != std::string_view::npos;
    const int32_t unit = step.transfer.bytes * (strided ? kLongStride : 1);
    step.immediate = inst.field(OperandRole::Offset0) * unit;
    step.secondImmediate = inst.field(OperandRole::Offset1) * unit;
  }
}

} // namespace swell::emulator
