// Vector ALU instructions: fetches the operands as the encoding says (halves, DPP, SDWA, packed and
// mixed sources), evaluates the operation on all lanes, and writes the active ones.
#include "emulator/fault.h"
#include "emulator/step.h"
#include "emulator/vector_operands.h"
#include "emulator/vector_operations.h"

#include <utility>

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
      for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
        const uint32_t part = field.get(source[lane]);
        low_[i][lane] = hasLane(step_.sdwa.signExtends, i) ? signExtend(part, field.width) : part;
      }
      block_.low[i] = low_[i].data();
    }
    evaluate(step_.operation, step_.modifiers, block_);
    if (!step_.result.isVector())
      return;
    const Field field = fieldOf(step_.sdwa.result);
    const uint32_t* old = wave_.vgpr(step_.result.index) + block_.firstLane;
    const auto mask = static_cast<uint32_t>(lowBits(field.width) << field.first);
    for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
      uint32_t& result = block_.resultLow[lane];
      const auto extended = static_cast<uint32_t>(signExtend(result, field.width) << field.first);
      result = step_.sdwa.unused == sdwa::kSignExtend ? extended : extended & mask;
      if (step_.sdwa.unused == sdwa::kPreserve)
        result |= old[lane] & ~mask;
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
    constexpr uint8_t kAddend = 4;
    evaluate(step_.operation,
             {.absolute = static_cast<uint8_t>(step_.modifiers.absolute & kAddend),
              .negate = static_cast<uint8_t>(step_.modifiers.negate & kAddend),
              .clamp = step_.modifiers.clamp},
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
    if (is16Bit(type) && (!step_.clearsHighHalf || step_.result.high)) {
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
void execute(Wave& wave, const Step& step) {
  std::optional<PermutedSource> permuted;
  if (step.dpp.kind != DataParallel::Kind::None)
    permuted = permuteLanes(wave, step.dpp, step.sources[step.dpp.source]);
  const LaneType own = step.operation.result;
  uint64_t mask = 0;
  for (unsigned firstLane = 0; firstLane < wave.laneCount; firstLane += kBlockLanes) {
    Evaluation evaluation(wave, step, firstLane, permuted ? &*permuted : nullptr);
    if (evaluation.isIdle())
      continue;
    (evaluation.*Compute)();
    evaluation.write(Written == LaneType::None || own == LaneType::None ? own : Written);
    mask |= evaluation.mask();
  }
  wave.write(step.maskResult, mask);
  if (step.writesExec)
    wave.write(Location::scalar(kExec, wave.laneCount / 32), mask);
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

bool isPairOfDwords(OperandType type) {
  return type == OperandType::V2F32 || type == OperandType::V2I32;
}

/// Only VOP3P has fields for the upper halves; other encodings read pairs as they stand.
void addSource(const DecodedInst& inst, unsigned index, unsigned position, const Subtarget& target,
               Step& step) {
  const Operand operand = inst.operands[index];
  const OperandType type = operandInfo(inst.opcode)[index].type;
  const bool vop3p = info(inst.opcode).format == Format::Vop3p;
  Location& source = step.sources[position] = locate(inst, index);
  const auto bit = [&](OperandFlag flag) { return operand.has(flag) << position; };
  step.modifiers.negate |= bit(OperandFlag::Neg);
  step.selectHigh |= bit(OperandFlag::OpSelHi);
  if (vop3p && (isPair(type) || isPairOfDwords(type)) && !has(inst.opcode, OpcodeFlag::Matrix))
    step.negateHigh |= bit(OperandFlag::Abs);
  else
    step.modifiers.absolute |= bit(OperandFlag::Abs);
  step.sdwa.signExtends |= bit(OperandFlag::Sext);
  if (isPairOfDwords(type))
    source.constant &= UINT32_MAX;
  if (!isPair(type))
    return;
  // Before GFX11 v_pk_fmac_f16 reads zero in the high half of an inline constant.
  const bool copiesConstant = vop3p ? type == OperandType::V2BF16
                                    : info(inst.opcode).base != Opcode::V_PK_FMAC_F16_e32 ||
                                          target.atLeast(Generation::Gfx11);
  if (hasLane(inst.inlineConstants, index) && copiesConstant)
    source.constant = (source.constant & 0xffff) * 0x10001;
  if (!vop3p) {
    if (does(inst.opcode, Action::Convert))
      return;
    if (operand.has(OperandFlag::Abs))
      throw Fault("the absolute value of a packed source is not implemented");
    source.high = false;
    step.selectHigh |= 1 << position;
    step.negateHigh |= bit(OperandFlag::Neg);
  }
}

void addOperands(const DecodedInst& inst, const Subtarget& target, Step& step) {
  const unsigned waveSize = target.waveSize();
  const OpcodeInfo& opcode = info(inst.opcode);
  const auto slots = operandInfo(inst.opcode);
  if (opcode.flags.has(OpcodeFlag::ReadsVcc))
    step.maskSource = Location::scalar(kVcc, waveSize / 32);
  if (opcode.flags.has(OpcodeFlag::WritesVcc))
    step.maskResult = Location::scalar(kVcc, waveSize / 32);
  step.writesExec = opcode.flags.has(OpcodeFlag::WritesExec);
  unsigned position = 0;
  for (unsigned index = 0; index < slots.size(); ++index) {
    const OperandRole role = slots[index].role;
    if (slots[index].operandClass == OperandClass::LaneMask)
      (role == OperandRole::Sdst ? step.maskResult : step.maskSource) = locate(inst, index);
    else if (role == OperandRole::Vdst)
      step.result = locate(inst, index);
    else if ((role >= OperandRole::Src0 && role <= OperandRole::Src2) ||
             role == OperandRole::Literal)
      addSource(inst, index, position++, target, step);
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

SubDword subDwordOf(const DecodedInst& inst, uint8_t signExtends) {
  const auto selection = [&](OperandRole role) -> uint8_t {
    if (inst.field(role) > sdwa::kDword)
      throw Fault("an SDWA selection is not valid");
    return inst[role].isNone() ? sdwa::kDword : inst.field(role);
  };
  return {.isUsed = true,
          .sources = {selection(OperandRole::SdwaSource0), selection(OperandRole::SdwaSource1)},
          .signExtends = signExtends,
          .result = selection(OperandRole::SdwaResult),
          .unused = static_cast<uint8_t>(inst.field(OperandRole::SdwaUnused))};
}

/// Up to GFX8 every 16-bit result does. GFX9 spares the instructions that are new, or have op_sel,
/// and its multiply-adds.
bool clearsHighHalf(Opcode base, const Subtarget& target) {
  if (target.generation() != Generation::Gfx9)
    return !target.atLeast(Generation::Gfx9);
  return has(base, Trait::Legacy) || (hasShortForm(base, target) && base != Opcode::V_MAC_F16_e64);
}

Step::Handler handlerFor(Opcode base, const Step& step) {
  const OperandType type = operandInfo(base)[operandIndex(base, OperandRole::Src0)].type;
  if (step.sdwa.isUsed)
    return execute<&Evaluation::computeSubDword, LaneType::Int32>;
  if (type == OperandType::Mixed)
    return execute<&Evaluation::computeMixed>;
  if (isPairOfDwords(type))
    return execute<&Evaluation::computePackedDwords, LaneType::Int64>;
  if (!isPair(type))
    return execute<&Evaluation::computePlain>;
  return is16Bit(step.operation.sources[0]) ? execute<&Evaluation::computePacked, LaneType::Int32>
                                            : execute<&Evaluation::computeDot>;
}

/// What an instruction, or a generation, changes about an operation of the table.
void adjustOperation(const DecodedInst& inst, const Subtarget& target, Step& step) {
  using enum Opcode;
  const Opcode base = info(inst.opcode).base;
  step.result.high |= base == V_FMA_MIXHI_F16 || base == V_MAD_MIXHI_F16;
  step.clearsHighHalf = is16Bit(step.operation.result) && clearsHighHalf(base, target);
  step.operation.outcomes |= inst.field(OperandRole::TruthTable);
  if (base == V_CVT_PKACCUM_U8_F32_e64)
    step.sources[2] = step.result;
  // RDNA3's and RDNA4's manuals list the float dot products among those that ignore clamp.
  if (has(base, OpcodeFlag::Dot) && step.operation.usesFloats && target.atLeast(Generation::Gfx11))
    step.modifiers.clamp = false;
  // Before GFX9, minima and maxima pass denormals through.
  if (!target.atLeast(Generation::Gfx9) && (step.operation.flags & kKeepsOutput) != 0)
    step.operation.flags |= kKeepsInput;
  // An erratum: on GFX6 this mask is not to be trusted, so it stays as it was.
  if (base == V_DIV_SCALE_F64_e64 && target.generation() == Generation::Gfx6)
    step.maskResult = {};
}

void prepareOperation(const DecodedInst& inst, const Subtarget& target, Step& step) {
  addOperands(inst, target, step);
  if (isDpp(info(inst.opcode).variant)) {
    step.dpp = dataParallelOf(inst);
    step.dpp.source = dppSource(inst.opcode, target) == OperandRole::Src1 ? 1 : 0;
  }
  if (info(inst.opcode).variant == Variant::Sdwa)
    step.sdwa = subDwordOf(inst, step.sdwa.signExtends);
  const Opcode base = info(inst.opcode).base;
  if (has(base, OpcodeFlag::Matrix))
    return prepareMatrix(inst, target, step);
  if (factsOf(base).vectorTwin != Opcode::None) {
    step.operation = findScalarFloatOperation(base);
    step.execute = executeOnScalars;
    return;
  }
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
    return does(base, Action::Convert) ? prepareConversion(inst, target, step)
                                       : prepareCrossLane(inst, target, step);
  adjustOperation(inst, target, step);
  step.execute = handlerFor(base, step);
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

void executeDual(Wave& wave, const Step& step) {
  const auto compute = [](Evaluation& evaluation, const Step& half) {
    if (has(half.opcode, OpcodeFlag::Dot))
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

void prepareVector(const DecodedInst& inst, const Subtarget& target, Step& step) {
  prepareOperation(inst, target, step);
  if (step.execute != nullptr)
    refuseUnmodelledModifiers(inst, step);
}

} // namespace swell::emulator
