// Vector instructions that reach other lanes or other registers: DPP, lane reads and writes,
// permutes, swaps and moves indexed by M0.
#include "emulator/fault.h"
#include "emulator/step.h"
#include "emulator/vector_operands.h"

namespace swell::emulator {
namespace {

using enum Opcode;

constexpr int kRowLanes = 16;
constexpr unsigned kBankLanes = 4;

/// The upper bits of DPP_CTRL; the lowest four are an amount. Below these is quad_perm.
enum RowControl : uint8_t {
  kShiftLeft = 0x10,
  kShiftRight = 0x11,
  kRotateRight = 0x12,
  kMirror = 0x14,
  kShare = 0x15,
  kXorMask = 0x16,
};

/// The position that a lane reads in its row. It is outside the row if there is none.
int sourceInRow(const DataParallel& dpp, int position) {
  const auto control = static_cast<int>(dpp.control);
  if (dpp.kind == DataParallel::Kind::Eight)
    return (position & 8) | ((control >> (3 * (position % 8))) & 7);
  const int amount = control % kRowLanes;
  const int kind = control / kRowLanes;
  if (kind < kShiftLeft)
    return (position & ~3) | ((control >> (2 * (position % 4))) & 3);
  if (kind == kShiftLeft && amount != 0)
    return position + amount;
  if (kind == kShiftRight && amount != 0)
    return position - amount;
  if (kind == kRotateRight && amount != 0)
    return (position + kRowLanes - amount) % kRowLanes;
  if (kind == kMirror && amount <= 1)
    return position ^ (15 >> amount);
  if (kind == kShare)
    return amount;
  if (kind == kXorMask)
    return position ^ amount;
  throw Fault(fmt::format("this processor has no DPP control {:#x}", control));
}

using WaveDwords = std::array<uint32_t, kMaximumLanes>;

WaveDwords snapshot(Wave& wave, const Location& location) {
  WaveDwords values{};
  for (unsigned lane = 0; lane < wave.laneCount; ++lane)
    values[lane] = wave.read(location, lane);
  return values;
}

void readFirstLane(Wave& wave, const Step& step) {
  const unsigned lane = wave.exec() == 0 ? 0 : std::countr_zero(wave.exec());
  wave.write(step.result, wave.read(step.sources[0], lane));
}

unsigned selectedLane(const Wave& wave, const Step& step) {
  return wave.read(step.sources[1]) % wave.laneCount;
}

void readLane(Wave& wave, const Step& step) {
  wave.write(step.result, wave.read(step.sources[0], selectedLane(wave, step)));
}

void writeLane(Wave& wave, const Step& step) {
  wave.vgpr(step.result.index)[selectedLane(wave, step)] = wave.read(step.sources[0]);
}

/// `OtherRow` is 0 or 16. The first two op_sel bits stand for DPP's fi and bound_ctrl.
template <unsigned OtherRow>
void permuteRows(Wave& wave, const Step& step) {
  const WaveDwords values = snapshot(wave, step.sources[0]);
  const uint64_t selectors = joinDwords(wave.read(step.sources[1]), wave.read(step.sources[2]));
  uint32_t* result = wave.vgpr(step.result.index);
  forEachLane(wave.exec(), [&](unsigned lane) {
    const unsigned position = lane % kRowLanes;
    const unsigned from = ((lane - position) ^ OtherRow) | ((selectors >> (4 * position)) & 0xf);
    if (step.sources[0].high || hasLane(wave.exec(), from))
      result[lane] = values[from];
    else if (step.sources[1].high)
      result[lane] = 0;
  });
}

void swapWaveHalves(Wave& wave, const Step& step) {
  if (wave.laneCount == kBlockLanes)
    return;
  const WaveDwords values = snapshot(wave, step.sources[0]);
  forEachLane(wave.exec(), [&](unsigned lane) {
    wave.vgpr(step.result.index)[lane] = values[lane ^ kBlockLanes];
  });
}

void swapRegisters(Wave& wave, const Location& a, const Location& b) {
  forEachLane(wave.exec(), [&](unsigned lane) {
    std::swap(wave.vgpr(a.index)[lane], wave.vgpr(b.index)[lane]);
  });
}

void swap(Wave& wave, const Step& step) {
  swapRegisters(wave, step.result, step.sources[0]);
}

void swapHalves(Wave& wave, const Step& step) {
  forEachLane(wave.exec(), [&](unsigned lane) {
    uint32_t& a = wave.vgpr(step.result.index)[lane];
    uint32_t& b = wave.vgpr(step.sources[0].index)[lane];
    const uint32_t old = a >> (step.result.high ? 16 : 0);
    writeHalf(a, b >> (step.sources[0].high ? 16 : 0), step.result.high);
    writeHalf(b, old, step.sources[0].high);
  });
}

void swapIndexed(Wave& wave, const Step& step) {
  const uint32_t m0 = wave.scalars[kM0];
  swapRegisters(wave, indexed(wave, step.result, kResultIndex.get(m0)),
                indexed(wave, step.sources[0], kSourceIndex.get(m0)));
}

/// A field of no bits leaves that operand as it is.
template <Field Result, Field Source>
void moveIndexed(Wave& wave, const Step& step) {
  if (wave.exec() == 0)
    return;
  const uint32_t m0 = wave.scalars[kM0];
  const Location from =
      Source.width == 0 ? step.sources[0] : indexed(wave, step.sources[0], Source.get(m0));
  uint32_t* result = wave.vgpr(indexed(wave, step.result, Result.get(m0)).index);
  forEachLane(wave.exec(), [&](unsigned lane) { result[lane] = wave.read(from, lane); });
}

constexpr Field kWholeIndex{0, 32};
constexpr Field kNoIndex{0, 0};

struct Row {
  Opcode opcode;
  Step::Handler handler;
};

constexpr Row kRows[] = {
    {V_NOP_e64, executeNothing},
    {V_PIPEFLUSH_e64, executeNothing},
    {V_READFIRSTLANE_B32, readFirstLane},
    {V_READLANE_B32, readLane},
    {V_WRITELANE_B32, writeLane},
    {V_PERMLANE16_B32_e64, permuteRows<0>},
    {V_PERMLANEX16_B32_e64, permuteRows<kRowLanes>},
    {V_PERMLANE64_B32, swapWaveHalves},
    {V_SWAP_B32, swap},
    {V_SWAP_B16, swapHalves},
    {V_SWAPREL_B32, swapIndexed},
    {V_MOVRELD_B32_e64, moveIndexed<kWholeIndex, kNoIndex>},
    {V_MOVRELS_B32_e64, moveIndexed<kNoIndex, kWholeIndex>},
    {V_MOVRELSD_B32_e64, moveIndexed<kWholeIndex, kWholeIndex>},
    {V_MOVRELSD_2_B32_e64, moveIndexed<kResultIndex, kSourceIndex>},
};

} // namespace

uint32_t permuteLanes(const DataParallel& dpp, const uint32_t* source, unsigned firstLane,
                      uint32_t active, LaneDwords& result) {
  uint32_t enabled = 0;
  for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
    const unsigned position = lane % kRowLanes;
    const int inRow = sourceInRow(dpp, static_cast<int>(position));
    const unsigned from = lane - position + inRow;
    const bool valid =
        inRow >= 0 && inRow < kRowLanes && (dpp.fetchesInactive || hasLane(active, from));
    result[lane] = valid ? source[from] : 0;
    if ((valid || dpp.zeroFills) && hasLane(dpp.rowMask, (firstLane + lane) / kRowLanes) &&
        hasLane(dpp.bankMask, position / kBankLanes))
      enabled |= 1U << lane;
  }
  return enabled & active;
}

void prepareCrossLane(const DecodedInst& inst, Step& step) {
  const Row* row = std::ranges::find(kRows, info(inst.opcode).base, &Row::opcode);
  if (row == std::end(kRows))
    return;
  if (step.dpp.kind != DataParallel::Kind::None ||
      (step.modifiers.negate | step.modifiers.absolute) != 0)
    throw Fault("DPP and source modifiers are not implemented for this instruction");
  step.execute = row->handler;
}

} // namespace swell::emulator
