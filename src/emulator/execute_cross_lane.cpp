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
  kWholeWave = 0x13,
  kMirror = 0x14,
  kShare = 0x15,
  kXorMask = 0x16,
};

constexpr int kNoLane = -1;

/// GFX8 and GFX9 can shift and rotate the whole wave by one lane, and broadcast from the end of a
/// row.
std::optional<int> sourceInWave(int control, int lane) {
  constexpr int kLanes = kMaximumLanes;
  switch (control) {
  case kWholeWave* kRowLanes:
    return lane + 1 < kLanes ? lane + 1 : kNoLane;
  case kWholeWave* kRowLanes + 4:
    return (lane + 1) % kLanes;
  case kWholeWave* kRowLanes + 8:
    return lane - 1;
  case kWholeWave* kRowLanes + 12:
    return (lane + kLanes - 1) % kLanes;
  case kMirror* kRowLanes + 2:
    return lane / kRowLanes * kRowLanes - 1;
  case kMirror* kRowLanes + 3:
    return lane / (2 * kRowLanes) * 2 * kRowLanes - 1;
  default:
    return std::nullopt;
  }
}

/// The position that a lane reads in its row. It is outside the row if there is none.
int sourceInRow(const DataParallel& dpp, int position, const Subtarget& target) {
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
  if (kind == kShare && (target.atLeast(Generation::Gfx10) || target.has(Feature::Gfx90aInsts)))
    return amount;
  if (kind == kXorMask && target.atLeast(Generation::Gfx10))
    return position ^ amount;
  throw Fault(fmt::format("this processor has no DPP control {:#x}", control));
}

int sourceLane(const DataParallel& dpp, int lane, const Subtarget& target) {
  if (!target.atLeast(Generation::Gfx10))
    if (const auto from = sourceInWave(static_cast<int>(dpp.control), lane))
      return *from;
  const int inRow = sourceInRow(dpp, lane % kRowLanes, target);
  return inRow >= 0 && inRow < kRowLanes ? lane - lane % kRowLanes + inRow : kNoLane;
}

using WaveDwords = std::array<uint32_t, kMaximumLanes>;

WaveDwords snapshot(Wave& wave, const Location& location) {
  WaveDwords values{};
  if (location.isVector())
    std::copy_n(wave.vgpr(location.index), wave.laneCount, values.begin());
  else
    values.fill(wave.read(location));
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
    const uint64_t selector =
        step.sources[1].isVector() ? wave.read(step.sources[1], lane) : selectors >> (4 * position);
    const unsigned from = ((lane - position) ^ OtherRow) | (selector & 0xf);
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

/// The odd groups of lanes of the first register change places with the even ones of the second.
template <unsigned GroupLanes>
void swapLaneGroups(Wave& wave, const Step& step) {
  const WaveDwords first = snapshot(wave, step.result);
  const WaveDwords second = snapshot(wave, step.sources[0]);
  forEachLane(wave.exec(), [&](unsigned lane) {
    const unsigned from = lane ^ GroupLanes;
    const bool odd = (lane & GroupLanes) != 0;
    uint32_t& result = wave.vgpr(odd ? step.result.index : step.sources[0].index)[lane];
    if (step.dpp.fetchesInactive || hasLane(wave.exec(), from))
      result = (odd ? second : first)[from];
    else if (step.dpp.zeroFills)
      result = 0;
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
    {V_PERMLANE16_VAR_B32_e64, permuteRows<0>},
    {V_PERMLANEX16_VAR_B32_e64, permuteRows<kRowLanes>},
    {V_PERMLANE16_SWAP_B32_e64, swapLaneGroups<kRowLanes>},
    {V_PERMLANE32_SWAP_B32_e64, swapLaneGroups<2 * kRowLanes>},
    {V_CLREXCP_e64, executeNothing},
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

void routeLanes(DataParallel& dpp, const Subtarget& target) {
  for (unsigned lane = 0; lane < target.waveSize(); ++lane) {
    dpp.lanes[lane] = static_cast<int8_t>(sourceLane(dpp, static_cast<int>(lane), target));
    if (hasLane(dpp.rowMask, lane / kRowLanes) &&
        hasLane(dpp.bankMask, lane % kRowLanes / kBankLanes))
      dpp.enabled |= uint64_t{1} << lane;
  }
}

void permuteLanes(Wave& wave, const DataParallel& dpp, const Location& source,
                  PermutedSource& result) {
  const unsigned laneCount = wave.laneCount;
  const uint64_t readable = dpp.fetchesInactive ? UINT64_MAX : wave.exec();
  uint64_t valid = 0;
  for (unsigned dword = 0; dword < (source.dwords == 1 ? 1U : 2U); ++dword) {
    const uint32_t* values = source.isVector() ? wave.vgpr(source.index + dword) : nullptr;
    const uint32_t uniform = wave.read(source) >> (32 * dword);
    for (unsigned lane = 0; lane < laneCount; ++lane) {
      const unsigned from = static_cast<uint8_t>(dpp.lanes[lane]) & (laneCount - 1);
      const uint64_t reads = (readable >> from) & (dpp.lanes[lane] != kNoLane ? 1 : 0);
      result.dwords[dword][lane] = (values != nullptr ? values[from] : uniform) & -reads;
      valid |= reads << lane;
    }
  }
  if (source.dwords == 1)
    result.dwords[1] = {};
  result.enabled = (dpp.zeroFills ? UINT64_MAX : valid) & dpp.enabled & wave.exec();
}

void prepareCrossLane(const DecodedInst& inst, const Subtarget&, Step& step) {
  const Row* row = std::ranges::find(kRows, info(inst.opcode).base, &Row::opcode);
  if (row == std::end(kRows))
    return;
  if (step.dpp.kind != DataParallel::Kind::None ||
      (step.modifiers.negate | step.modifiers.absolute) != 0)
    throw Fault("DPP and source modifiers are not implemented for this instruction");
  step.dpp.fetchesInactive = inst.field(OperandRole::DppFetchInactive) != 0;
  step.dpp.zeroFills = inst.field(OperandRole::DppBoundControl) != 0;
  step.execute = row->handler;
}

} // namespace swell::emulator
