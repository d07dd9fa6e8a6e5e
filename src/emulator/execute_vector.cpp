// Vector ALU instructions: fetches the operands as the encoding says (halves, DPP, SDWA, packed and
// mixed sources), evaluates the operation on all lanes, and writes the active ones.
#include "emulator/execute_vector.h"

#include "emulator/vector_operands.h"

namespace swell::emulator {
namespace {

/// The bits that an SDWA selection names.
Field fieldOf(unsigned selection) {
  if (selection >= sdwa::kDword)
    return {0, 32};
  return selection < sdwa::kWord0 ? Field{8 * selection, 8}
                                  : Field{16 * (selection - sdwa::kWord0), 16};
}

/// One block of one instruction, from its sources to its results.
class Evaluation {
public:
  /// With DPP, `permuted` stands for the source that it moves.
  Evaluation(Wave& wave, const Step& step, unsigned firstLane,
             const PermutedSource* permuted = nullptr)
      : wave_(wave), step_(step), permuted_(permuted),
        active_(permuted != nullptr ? permuted->enabled >> firstLane
                                    : wave.scalars[kExec + firstLane / kBlockLanes]) {
    block_.active = active_;
    block_.firstLane = firstLane;
    block_.mode = wave.mode;
    block_.reciprocalError = wave.device->reciprocalError;
    block_.maskIn = wave.read(step.maskSource) >> firstLane;
  }

  /// Each source is whole, or the half that op_sel picks.
  void computePlain() {
    for (unsigned i = 0; i < sourceCount(); ++i) {
      const LaneType type = step_.operation.sources[i];
      block_.low[i] = fetch(i);
      if (is64Bit(type))
        block_.high[i] = fetch(i, 1);
      else if (step_.sources[i].high && is16Bit(type))
        block_.low[i] = upperHalves(block_.low[i], low_[i]);
    }
    evaluate(step_.operation, step_.modifiers, block_);
  }

  /// Each of the first two sources is a byte, a half or the whole of its register.
  void computeSubDword() {
    for (unsigned i = 0; i < sourceCount(); ++i) {
      const uint32_t* source = block_.low[i] = fetch(i);
      if (i >= step_.sdwa.sources.size())
        continue;
      const Field field = fieldOf(step_.sdwa.sources[i]);
      const auto mask = static_cast<uint32_t>(lowBits(field.width));
      const uint32_t sign = hasLane(step_.sdwa.signExtends, i) ? 1U << (field.width - 1) : 0;
      for (unsigned lane = 0; lane < kBlockLanes; ++lane)
        low_[i][lane] = (((source[lane] >> field.first) & mask) ^ sign) - sign;
      block_.low[i] = low_[i].data();
    }
    evaluate(step_.operation, step_.modifiers, block_);
    if (!step_.result.isVector())
      return;
    const Field field = fieldOf(step_.sdwa.result);
    const uint32_t* old = wave_.vgpr(step_.result.index) + block_.firstLane;
    const auto mask = static_cast<uint32_t>(lowBits(field.width) << field.first);
    const unsigned unused = 32 - field.width;
    const uint32_t written = step_.sdwa.unused == sdwa::kSignExtend ? UINT32_MAX : mask;
    const uint32_t kept = step_.sdwa.unused == sdwa::kPreserve ? ~mask : 0;
    for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
      uint32_t& result = block_.resultLow[lane];
      const uint32_t extended = static_cast<int32_t>(result << unused) >> unused;
      result = (extended << field.first & written) | (old[lane] & kept);
    }
  }

  /// The operation runs once for each register of the result, on the dwords that op_sel picks.
  void computePackedDwords() {
    const bool moves = info(step_.opcode).base == Opcode::V_PK_MOV_B32;
    LaneModifiers modifiers = step_.modifiers;
    LaneDwords lower;
    for (unsigned part = 0; part < 2; ++part) {
      for (unsigned i = 0; i < sourceCount(); ++i) {
        const unsigned from = moves ? part : i;
        const bool upper =
            part == 0 || moves ? step_.sources[from].high : hasLane(step_.selectHigh, from);
        block_.low[i] = fetch(from, upper ? 1 : 0);
      }
      evaluate(step_.operation, modifiers, block_);
      modifiers.negate = step_.negateHigh;
      (part == 0 ? lower : block_.resultHigh) = block_.resultLow;
    }
    block_.resultLow = lower;
  }

  /// The operation runs once for each half of the result.
  void computePacked() {
    computePlain();
    const LaneDwords lower = block_.resultLow;
    for (unsigned i = 0; i < sourceCount(); ++i)
      block_.low[i] = hasLane(step_.selectHigh, i) ? upperHalves(fetch(i), low_[i]) : fetch(i);
    LaneModifiers modifiers = step_.modifiers;
    modifiers.negate = step_.negateHigh;
    evaluate(step_.operation, modifiers, block_);
    for (unsigned lane = 0; lane < kBlockLanes; ++lane)
      block_.resultLow[lane] = lower[lane] | block_.resultLow[lane] << 16;
  }

  /// The first two sources are pairs of 16-bit floats, each half selected and negated on its own.
  void computeDot() {
    for (unsigned i = 0; i < 2; ++i) {
      const uint32_t* pairs = fetch(i);
      const unsigned lowShift = step_.sources[i].high ? 16 : 0;
      const unsigned highShift = hasLane(step_.selectHigh, i) ? 16 : 0;
      const uint32_t signs = hasLane(step_.modifiers.negate, i) * uint32_t{HalfLayout::kSign} |
                             hasLane(step_.negateHigh, i) * SingleLayout::kSign;
      for (unsigned lane = 0; lane < kBlockLanes; ++lane)
        low_[i][lane] =
            (((pairs[lane] >> lowShift) & 0xffff) | pairs[lane] >> highShift << 16) ^ signs;
      block_.low[i] = low_[i].data();
    }
    const bool upper = step_.sources[2].high && is16Bit(step_.operation.sources[2]);
    block_.low[2] = upper ? upperHalves(fetch(2), low_[2]) : fetch(2);
    constexpr uint8_t kAddendBit = 4;
    evaluate(step_.operation,
             {.absolute = static_cast<uint8_t>(step_.modifiers.absolute & kAddendBit),
              .negate = static_cast<uint8_t>(step_.modifiers.negate & kAddendBit),
              .clamp = step_.modifiers.clamp},
             block_);
  }

  /// Each source is a float, or a half that is widened first.
  void computeMixed() {
    for (unsigned i = 0; i < sourceCount(); ++i) {
      const uint32_t* source = block_.low[i] = fetch(i);
      if (!hasLane(step_.selectHigh, i))
        continue;
      const unsigned shift = step_.sources[i].high ? 16 : 0;
      const uint32_t keptOfDenormal =
          block_.mode.flushesInput(false) ? HalfLayout::kSign : UINT32_MAX;
      for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
        const uint32_t half = source[lane] >> shift;
        const float value =
            widenHalf<float>((half & HalfLayout::kInfinity) == 0 ? half & keptOfDenormal : half);
        low_[i][lane] =
            bitsOf(value) | (SingleLayout::isNan(bitsOf(value)) ? SingleLayout::kQuiet : 0);
      }
      block_.low[i] = low_[i].data();
    }
    evaluate(step_.operation, step_.modifiers, block_);
  }

  void write(LaneType type) {
    if (type == LaneType::None)
      return;
    uint32_t* lanes = wave_.vgpr(step_.result.index) + block_.firstLane;
    if (is16Bit(type) && (!step_.clearsHighHalf || step_.result.high)) {
      const unsigned shift = step_.result.high ? 16 : 0;
      for (uint32_t& result : block_.resultLow)
        result <<= shift;
      writeDwords(lanes, block_.resultLow, active_, 0xffffU << shift);
      return;
    }
    writeDwords(lanes, block_.resultLow, active_);
    if (is64Bit(type))
      writeDwords(lanes + wave_.laneCount, block_.resultHigh, active_);
  }

  bool isIdle() const { return active_ == 0; }
  /// An inactive lane's bit is zero.
  uint64_t mask() const { return uint64_t{block_.maskOut & active_} << block_.firstLane; }

private:
  unsigned sourceCount() const { return step_.operation.sourceCount; }

  const uint32_t* fetch(unsigned index, unsigned dword = 0) {
    if (permuted_ != nullptr && index == step_.dpp.source)
      return permuted_->dwords[dword].data() + block_.firstLane;
    return fetchDword(wave_, step_.sources[index], dword, block_.firstLane,
                      (dword == 0 ? low_ : high_)[index]);
  }

  Wave& wave_;
  const Step& step_;
  const PermutedSource* permuted_;
  uint32_t active_;
  LaneBlock block_;
  std::array<LaneDwords, kMaximumSources> low_;
  std::array<LaneDwords, kMaximumSources> high_;
};

/// `Written` is what the computation leaves, if that is not the operation's own result.
template <void (Evaluation::*Compute)(), LaneType Written = LaneType::None>
struct General {
  static void runBlocks(Wave& wave, const Step& step, const PermutedSource* permuted) {
    const LaneType own = step.operation.result;
    uint64_t mask = 0;
    for (unsigned firstLane = 0; firstLane < wave.laneCount; firstLane += kBlockLanes) {
      Evaluation evaluation(wave, step, firstLane, permuted);
      if (evaluation.isIdle())
        continue;
      (evaluation.*Compute)();
      evaluation.write(Written == LaneType::None || own == LaneType::None ? own : Written);
      mask |= evaluation.mask();
    }
    writeMask(wave, step, mask);
  }

  template <HostLevel>
  static void run(Wave& wave, const Step& step) {
    PermutedSource permuted;
    const bool permutes = step.dpp.kind != DataParallel::Kind::None;
    if (permutes)
      permuteLanes(wave, step.dpp, step.sources[step.dpp.source], permuted);
    runBlocks(wave, step, permutes ? &permuted : nullptr);
  }
};

using Plain = General<&Evaluation::computePlain>;

/// Whether the step needs nothing of Evaluation, in the default mode.
bool canBeInPlace(const Step& step) {
  const LaneOperation& operation = step.operation;
  for (unsigned i = 0; i < operation.sourceCount; ++i)
    if (step.sources[i].high && is16Bit(operation.sources[i]))
      return false;
  return operation.inPlace[0] && !step.modifiers.clamp &&
         step.modifiers.scale == OutputScale::None && step.dpp.kind == DataParallel::Kind::None &&
         (step.result.isVector() || operation.result == LaneType::None) &&
         ((operation.flags & kWritesMask) != 0 || (!step.maskResult.exists() && !step.writesExec));
}

BoundDword bindDword(const Step& step, unsigned index, unsigned dword, unsigned waveSize) {
  const Location& source = step.sources[index];
  const LaneType type = step.operation.sources[index];
  const uint32_t sign = is64Bit(type) && dword == 0 ? 0 : signBit(type);
  const uint32_t kept = hasLane(step.modifiers.absolute, index) ? ~sign : UINT32_MAX;
  BoundDword bound{.flipped = hasLane(step.modifiers.negate, index) ? sign : 0};
  if (source.isVector()) {
    bound.keptOfVgpr = kept;
    bound.vgprOffset = (source.index + dword) * waveSize;
  } else if (!source.isScalar()) {
    bound.flipped ^= static_cast<uint32_t>(source.constant >> (32 * dword)) & kept;
  } else if (dword < source.dwords) {
    bound.keptOfSgpr = kept;
    bound.sgpr = source.index + dword;
  }
  return bound;
}

/// Neither half's result is written until both are known.
struct Dual {
  template <HostLevel>
  static void run(Wave& wave, const Step& step) {
    std::array halves{Evaluation(wave, step, 0), Evaluation(wave, *step.partner, 0)};
    for (unsigned half = 0; half < 2; ++half) {
      if (has((half == 0 ? step : *step.partner).opcode, OpcodeFlag::Dot))
        halves[half].computeDot();
      else
        halves[half].computePlain();
    }
    for (Evaluation& half : halves)
      half.write(LaneType::Int32);
  }
};

/// A pair whose halves can go one after the other.
template <bool PartnerFirst>
void executeInTurn(Wave& wave, const Step& step) {
  if (PartnerFirst)
    step.partner->execute(wave, *step.partner);
  step.ownHalf(wave, step);
  if (!PartnerFirst)
    step.partner->execute(wave, *step.partner);
}

bool readsResultOf(const Step& reader, const Step& writer) {
  return std::ranges::any_of(reader.sources, [&](const Location& source) {
    return source.isVector() && source.index == writer.result.index;
  });
}

Step::Handler generalHandler(VectorForm form) {
  switch (form) {
  case VectorForm::SubDword:
    return kVersions<General<&Evaluation::computeSubDword, LaneType::Int32>>.best();
  case VectorForm::Mixed:
    return kVersions<General<&Evaluation::computeMixed>>.best();
  case VectorForm::PackedDwords:
    return kVersions<General<&Evaluation::computePackedDwords, LaneType::Int64>>.best();
  case VectorForm::Packed:
    return kVersions<General<&Evaluation::computePacked, LaneType::Int32>>.best();
  case VectorForm::Dot:
    return kVersions<General<&Evaluation::computeDot>>.best();
  default:
    return kVersions<Plain>.best();
  }
}

} // namespace

void executeOnScalars(Wave& wave, const Step& step) {
  LaneBlock block;
  block.mode = wave.mode;
  block.reciprocalError = wave.device->reciprocalError;
  std::array<LaneDwords, kMaximumSources> sources;
  for (unsigned i = 0; i < step.operation.sourceCount; ++i) {
    sources[i].fill(wave.read(step.sources[i]) >> (step.sources[i].high ? 16 : 0));
    block.low[i] = sources[i].data();
  }
  evaluate(step.operation, step.modifiers, block);
  wave.write(step.result,
             step.operation.result == LaneType::None ? block.maskOut & 1 : block.resultLow[0]);
}

void executeWideQuadSum(Wave& wave, const Step& step) {
  constexpr unsigned kParts = 4;
  for (unsigned firstLane = 0; firstLane < wave.laneCount; firstLane += kBlockLanes) {
    std::array<LaneBlock, kParts> blocks;
    for (unsigned part = 0; part < kParts; ++part) {
      LaneDwords windows;
      LaneDwords spare;
      for (unsigned lane = 0; lane < kBlockLanes; ++lane)
        windows[lane] = wave.read(step.sources[0], firstLane + lane) >> (8 * part);
      blocks[part].low = {windows.data(), fetchDword(wave, step.sources[1], 0, firstLane, spare),
                          wave.vgpr(step.sources[2].index + part) + firstLane};
      evaluate(step.operation, step.modifiers, blocks[part]);
    }
    for (unsigned part = 0; part < kParts; ++part)
      writeDwords(wave.vgpr(step.result.index + part) + firstLane, blocks[part].resultLow,
                  wave.exec() >> firstLane);
  }
}

void executeGenerally(Wave& wave, const Step& step) {
  kVersions<Plain>.best()(wave, step);
}

uint32_t executeBlock(Wave& wave, const Step& step, unsigned firstLane) {
  Evaluation evaluation(wave, step, firstLane);
  evaluation.computePlain();
  evaluation.write(step.operation.result);
  return evaluation.mask() >> firstLane;
}

void bindOperands(Step& step, unsigned waveSize) {
  step.bound.resultOffset = step.result.isVector() ? step.result.index * waveSize : 0;
  for (unsigned i = 0; i < step.operation.sourceCount; ++i) {
    step.bound.low[i] = bindDword(step, i, 0, waveSize);
    step.bound.high[i] = bindDword(step, i, 1, waveSize);
  }
}

void chooseVectorHandler(VectorForm form, Step& step, unsigned waveSize) {
  bindOperands(step, waveSize);
  step.execute = form == VectorForm::Plain && canBeInPlace(step)
                     ? step.operation.inPlace[waveSize / kMaximumLanes].best()
                     : generalHandler(form);
}

void prepareDual(Step& step) {
  if (step.ownHalf == nullptr)
    step.ownHalf = step.execute;
  if (step.result.index == step.partner->result.index ||
      (readsResultOf(*step.partner, step) && readsResultOf(step, *step.partner)))
    step.execute = kVersions<Dual>.best();
  else
    step.execute = readsResultOf(*step.partner, step) ? executeInTurn<true> : executeInTurn<false>;
}

} // namespace swell::emulator
