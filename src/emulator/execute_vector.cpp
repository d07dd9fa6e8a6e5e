// Vector ALU instructions: fetches the operands as the encoding says (halves, DPP, packed and mixed
// sources), evaluates the operation on all lanes, and writes the active ones.
#include "emulator/fault.h"
#include "emulator/step.h"
#include "emulator/vector_operands.h"
#include "emulator/vector_operations.h"

#include <utility>

namespace swell::emulator {
namespace {

/// One block of one instruction, from its sources to its results.
class Evaluation {
public:
  Evaluation(Wave& wave, const Step& step, unsigned firstLane)
      : wave_(wave), step_(step), active_(wave.scalars[kExec + firstLane / kBlockLanes]) {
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
        block_.high[i] = fetchDword(wave_, step_.sources[i], 1, block_.firstLane, high_[i]);
      else if (step_.sources[i].high && is16Bit(type))
        block_.low[i] = upperHalves(block_.low[i], low_[i]);
    }
    evaluate(step_.operation, step_.modifiers, block_);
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
    constexpr uint8_t kAddend = 4;
    evaluate(step_.operation,
             {.absolute = static_cast<uint8_t>(step_.modifiers.absolute & kAddend),
              .negate = static_cast<uint8_t>(step_.modifiers.negate & kAddend)},
             block_);
  }

  /// Each source is a float, or a half that is widened first.
  void computeMixed() {
    for (unsigned i = 0; i < sourceCount(); ++i) {
      const uint32_t* source = block_.low[i] = fetch(i);
      if (!hasLane(step_.selectHigh, i))
        continue;
      for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
        uint16_t half = source[lane] >> (step_.sources[i].high ? 16 : 0);
        if (block_.mode.flushesInput(false))
          half = HalfLayout::flushed(half);
        low_[i][lane] = bitsOf(static_cast<float>(halfToDouble(half)));
      }
      block_.low[i] = low_[i].data();
    }
    evaluate(step_.operation, step_.modifiers, block_);
  }

  void write(LaneType type) {
    if (type == LaneType::None)
      return;
    uint32_t* lanes = wave_.vgpr(step_.result.index) + block_.firstLane;
    if (is16Bit(type)) {
      forEachLane(active_, [&](unsigned lane) {
        writeHalf(lanes[lane], block_.resultLow[lane], step_.result.high);
      });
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

  const uint32_t* fetch(unsigned index) {
    const uint32_t* lanes =
        fetchDword(wave_, step_.sources[index], 0, block_.firstLane, low_[index]);
    if (index != 0 || step_.dpp.kind == DataParallel::Kind::None)
      return lanes;
    active_ = permuteLanes(step_.dpp, lanes, block_.firstLane, active_, low_[0]);
    return low_[0].data();
  }

  Wave& wave_;
  const Step& step_;
  uint32_t active_;
  LaneBlock block_;
  std::array<LaneDwords, kMaximumSources> low_;
  std::array<LaneDwords, kMaximumSources> high_;
};

template <void (Evaluation::*Compute)()>
void execute(Wave& wave, const Step& step) {
  uint64_t mask = 0;
  for (unsigned firstLane = 0; firstLane < wave.laneCount; firstLane += kBlockLanes) {
    Evaluation evaluation(wave, step, firstLane);
    if (evaluation.isIdle())
      continue;
    (evaluation.*Compute)();
    evaluation.write(Compute == &Evaluation::computePacked ? LaneType::Int32
                                                           : step.operation.result);
    mask |= evaluation.mask();
  }
  wave.write(step.maskResult, mask);
}

/// Four sums, each of one window of the first source, in four dwords.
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

bool isPair(OperandType type) {
  return type == OperandType::V2F16 || type == OperandType::V2I16 || type == OperandType::V2BF16;
}

/// Only VOP3P has fields for the upper halves; other encodings read pairs as they stand.
void addSource(const DecodedInst& inst, unsigned index, unsigned position, Step& step) {
  const Operand operand = inst.operands[index];
  const OperandType type = operandInfo(inst.opcode)[index].type;
  const bool vop3p = info(inst.opcode).format == Format::Vop3p;
  Location& source = step.sources[position] = locate(inst, index);
  const auto bit = [&](OperandFlag flag) { return operand.has(flag) << position; };
  step.modifiers.negate |= bit(OperandFlag::Neg);
  step.selectHigh |= bit(OperandFlag::OpSelHi);
  if (vop3p && isPair(type))
    step.negateHigh |= bit(OperandFlag::Abs);
  else
    step.modifiers.absolute |= bit(OperandFlag::Abs);
  if (!isPair(type))
    return;
  if (hasLane(inst.inlineConstants, index) && (!vop3p || type == OperandType::V2BF16))
    source.constant = (source.constant & 0xffff) * 0x10001;
  if (!vop3p) {
    if (operand.has(OperandFlag::Abs))
      throw Fault("the absolute value of a packed source is not implemented");
    source.high = false;
    step.selectHigh |= 1 << position;
    step.negateHigh |= bit(OperandFlag::Neg);
  }
}

void addOperands(const DecodedInst& inst, unsigned waveSize, Step& step) {
  const OpcodeInfo& opcode = info(inst.opcode);
  const auto slots = operandInfo(inst.opcode);
  if (opcode.flags.has(OpcodeFlag::ReadsVcc))
    step.maskSource = Location::scalar(kVcc, waveSize / 32);
  if (opcode.flags.hasAny({OpcodeFlag::WritesVcc, OpcodeFlag::WritesExec}))
    step.maskResult =
        Location::scalar(opcode.flags.has(OpcodeFlag::WritesExec) ? kExec : kVcc, waveSize / 32);
  unsigned position = 0;
  for (unsigned index = 0; index < slots.size(); ++index) {
    const OperandRole role = slots[index].role;
    if (slots[index].operandClass == OperandClass::LaneMask)
      (role == OperandRole::Sdst ? step.maskResult : step.maskSource) = locate(inst, index);
    else if (role == OperandRole::Vdst)
      step.result = locate(inst, index);
    else if ((role >= OperandRole::Src0 && role <= OperandRole::Src2) ||
             role == OperandRole::Literal)
      addSource(inst, index, position++, step);
    // The table is stricter than the hardware about the third source of DPP and WMMA.
    const bool takesAny = role == OperandRole::Src2 &&
                          (isDpp(opcode.variant) || opcode.flags.has(OpcodeFlag::Matrix));
    if (slots[index].operandClass == OperandClass::Vgpr && !takesAny &&
        !locate(inst, index).isVector())
      throw Fault("an operand that must be a VGPR is not one");
  }
  if (step.maskSource.isVector())
    throw Fault("a lane mask is in a VGPR");
  step.modifiers.clamp = inst.flags.has(InstFlag::Clamp);
  step.modifiers.scale = inst.flags.has(InstFlag::Multiply2)   ? OutputScale::Double
                         : inst.flags.has(InstFlag::Multiply4) ? OutputScale::Quadruple
                         : inst.flags.has(InstFlag::Divide2)   ? OutputScale::Half
                                                               : OutputScale::None;
}

DataParallel dataParallelOf(const DecodedInst& inst) {
  if (!inst[OperandRole::Dpp8Selectors].isNone())
    return {.control = inst.field(OperandRole::Dpp8Selectors),
            .kind = DataParallel::Kind::Eight,
            .fetchesInactive = inst.field(OperandRole::DppFetchInactive) != 0};
  return {.control = inst.field(OperandRole::DppControl),
          .kind = DataParallel::Kind::Row,
          .rowMask = static_cast<uint8_t>(inst.field(OperandRole::DppRowMask)),
          .bankMask = static_cast<uint8_t>(inst.field(OperandRole::DppBankMask)),
          .zeroFills = (inst.field(OperandRole::DppBoundControl) & 1) != 0,
          .fetchesInactive = (inst.field(OperandRole::DppBoundControl) & 2) != 0};
}

Step::Handler handlerFor(Opcode base, const LaneOperation& operation) {
  const OperandType type = operandInfo(base)[operandIndex(base, OperandRole::Src0)].type;
  if (type == OperandType::Mixed)
    return execute<&Evaluation::computeMixed>;
  if (!isPair(type))
    return execute<&Evaluation::computePlain>;
  return is16Bit(operation.sources[0]) ? execute<&Evaluation::computePacked>
                                       : execute<&Evaluation::computeDot>;
}

} // namespace

void executeDual(Wave& wave, const Step& step) {
  const auto compute = [](Evaluation& evaluation, const Step& half) {
    if (half.opcode == Opcode::V_DOT2C_F32_F16_e32)
      evaluation.computeDot();
    else
      evaluation.computePlain();
  };
  Evaluation x(wave, step, 0);
  Evaluation y(wave, *step.partner, 0);
  compute(x, step);
  compute(y, *step.partner);
  x.write(LaneType::Int32);
  y.write(LaneType::Int32);
}

void prepareVector(const DecodedInst& inst, unsigned waveSize, Step& step) {
  addOperands(inst, waveSize, step);
  if (isDpp(info(inst.opcode).variant))
    step.dpp = dataParallelOf(inst);
  const Opcode base = info(inst.opcode).base;
  if (has(base, OpcodeFlag::Matrix))
    return prepareMatrix(inst, step);
  if (base == Opcode::V_MQSAD_U32_U8_e64) {
    step.operation = findVectorOperation(Opcode::V_MSAD_U8_e64);
    step.execute = executeWideQuadSum;
    return;
  }
  if (base == Opcode::V_DOT4_I32_IU8 || base == Opcode::V_DOT8_I32_IU4) {
    const uint8_t signs = std::exchange(step.modifiers.negate, 0);
    step.operation =
        mixedSignDot(base == Opcode::V_DOT4_I32_IU8 ? 8 : 4, hasLane(signs, 0), hasLane(signs, 1));
  } else {
    step.operation = findVectorOperation(base);
  }
  if (step.operation.run == nullptr)
    return prepareCrossLane(inst, step);
  step.result.high |= base == Opcode::V_FMA_MIXHI_F16;
  step.execute = handlerFor(base, step.operation);
}

} // namespace swell::emulator
