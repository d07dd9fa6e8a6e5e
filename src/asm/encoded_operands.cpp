// The rules on what each operand of a machine instruction may be, on each generation.
#include "asm/encoded_operands.h"

#include "asm/assembly_syntax.h"
#include "asm/layouts.h"
#include "target/opcode_facts.h"

namespace swell {

using enum OperandRole;

namespace {

bool takesVgpr(const OperandInfo& expected) {
  return expected.operandClass == OperandClass::Vgpr ||
         expected.operandClass == OperandClass::VectorSource;
}

bool convertsToInteger(Opcode opcode) {
  const OpcodeFacts& facts = factsOf(opcode);
  return facts.action == Action::Exponent ||
         (facts.action == Action::Convert && !facts.types[0].isFloat());
}

} // namespace

EncodedOperands::EncodedOperands(const Inst& inst, const Subtarget& target, ScalarReads& reads)
    : inst(inst), row(info(inst.opcode)), target(target), reads(reads) {
  int found = opcodeNumber(inst.opcode, target);
  if (found < 0)
    fail(inst.location, "{}",
         whyUnavailable(inst.opcode, fmt::format("instruction {}", opcodeName(inst.opcode)),
                        target));
  if (inst.operandCount < row.operandCount || inst.defCount != row.defCount)
    refuse("it has the wrong number of operands");
  number = found;
  std::span<const OperandInfo> operands = operandInfo(inst.opcode);
  bool hasNoOtherRules = !inst.is(OpcodeFlag::HalfRegisters) && !inst.is(OpcodeFlag::Mfma);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (hasNoOtherRules && isPlainVgpr(inst[i], operands[i])) {
      setField(operands[i].role, inst[i].payload);
    } else {
      position_ = i;
      readOperand(withSignFolded(inst[i], target), operands[i]);
    }
  }
  if (inst.is(OpcodeFlag::Valu))
    finishVector();
}

void EncodedOperands::refuse(std::string_view reason) const {
  fail(inst.location, "cannot encode {}: {}", opcodeName(inst.opcode), reason);
}

void EncodedOperands::refuseOperand(std::string_view wanted) const {
  refuse(fmt::format("operand {} must be {}", position_ + 1, wanted));
}

uint32_t EncodedOperands::bits(OperandRole role, unsigned width) const {
  if ((*this)[role] > lowBits(width))
    refuse(fmt::format("{} does not fit a field of {} bits, unsigned",
                       static_cast<int32_t>((*this)[role]), width));
  return (*this)[role];
}

uint32_t EncodedOperands::signedBits(OperandRole role, unsigned width) const {
  auto value = static_cast<int32_t>((*this)[role]);
  if (!fitsSigned(value, width))
    refuse(fmt::format("{} does not fit a field of {} bits, signed", value, width));
  return value & lowBits(width);
}

inline void EncodedOperands::setField(OperandRole role, uint32_t value) {
  fields_[static_cast<unsigned>(role)] = value;
  present_ |= uint64_t{1} << static_cast<unsigned>(role);
}

/// Most operands are such, and need none of the other checks.
inline bool EncodedOperands::isPlainVgpr(Operand operand, const OperandInfo& expected) const {
  return operand.isRegister() && operand.flags.empty() && operand.dwords == expected.dwords &&
         operand.payload >= reg::kVgpr0 && operand.payload + operand.dwords <= reg::kAgpr0 &&
         takesVgpr(expected) && !expected.tied &&
         (operand.dwords == 1 || !target.has(Feature::Gfx90aInsts));
}

void EncodedOperands::readOperand(Operand operand, const OperandInfo& expected) {
  bool isMatrixSum = inst.is(OpcodeFlag::Matrix) && expected.role == Src2;
  if (expected.tied && (!isMatrixSum || operand.has(OperandFlag::Undef))) {
    Operand result = inst[expected.tiedToSecond ? 1 : 0];
    bool isSame = operand.isRegister() && operand.payload == result.payload;
    if (!isSame && !operand.has(OperandFlag::Undef))
      refuseOperand("the same register as the result");
    operand.payload = result.payload;
    operand.kind = OperandKind::Register;
  }
  if (expected.role == TiedInput)
    return;
  uint32_t field = 0;
  if (expected.operandClass == OperandClass::Field)
    field = readField(operand, expected);
  else if (expected.operandClass == OperandClass::Label)
    field = readLabel(operand);
  else if (operand.isRegister())
    field = readRegister(operand, expected);
  else
    field = readConstant(operand, expected);
  constexpr Operand::Modifiers kModifiers(OperandFlag::Neg, OperandFlag::Abs, OperandFlag::OpSel,
                                          OperandFlag::OpSelHi, OperandFlag::Sext);
  if (operand.flags.hasAny(kModifiers))
    field |= readModifiers(operand, expected);
  // An accumulator is read through the result's fields, and leaves its own zero. Where it has no
  // halves, its op_sel picks the byte of the result.
  if (expected.tied && expected.role == Src2 && row.format == Format::Vop3) {
    field = 0;
    opSel &= inst.is(OpcodeFlag::HalfRegisters) ? ~(1u << sourceNumber(Src2)) : ~0u;
  }
  setField(expected.role, field);
}

uint32_t EncodedOperands::readField(Operand operand, const OperandInfo& expected) {
  if (expected.role == Literal && (operand.isSymbol() || operand.isImmediate()))
    return useLiteral(operand, expected.type);
  if (!operand.isImmediate())
    refuseOperand("an immediate");
  return operand.payload;
}

uint32_t EncodedOperands::readLabel(Operand operand) {
  if (operand.isImmediate())
    return operand.payload;
  if (!operand.isBlock())
    refuseOperand("a label");
  reads.unresolved = operand;
  return 0;
}

uint32_t EncodedOperands::readVectorRegister(Operand operand, const OperandInfo& expected) {
  bool inAgprs = operand.reg() >= reg::kAgpr0;
  unsigned index = operand.reg() % reg::kVgpr0;
  if (!takesVgpr(expected) && expected.operandClass != OperandClass::Agpr)
    refuseOperand("scalar");
  if (inAgprs ? !takesAgpr(inst.opcode, expected, target)
              : needsAgpr(inst.opcode, expected, target))
    refuseOperand(inAgprs ? "a VGPR" : "an AGPR");
  if (index + operand.dwords > reg::kAgpr0 - reg::kVgpr0)
    refuseOperand("within v0 to v255");
  if (operand.dwords > 1 && index % 2 != 0 && target.has(Feature::Gfx90aInsts))
    refuseOperand("a tuple that starts at an even register");
  if (expected.is16Bit() && isShort() && namesHalves(inst.opcode, target) && index >= kHighHalf)
    refuseOperand("within v0 to v127");
  agprs_ |= uint64_t{inAgprs} << static_cast<unsigned>(expected.role);
  return reg::vgpr(index);
}

uint32_t EncodedOperands::readRegister(Operand operand, const OperandInfo& expected) {
  Register first = operand.reg();
  bool isMask = expected.operandClass == OperandClass::LaneMask;
  unsigned dwords = isMask ? target.laneMaskDwords() : expected.dwords;
  bool isOnlySource = first >= reg::kSharedBase && first < reg::kVgpr0;
  bool hasAnySize = first == reg::kNull || isOnlySource;
  bool isShortDescriptor = row.format == Format::Mimg && expected.role == Sbase;
  if (operand.dwords != dwords && dwords != 0 && !hasAnySize &&
      !(isShortDescriptor && operand.dwords * 2 == dwords &&
        inst[operandIndex(inst.opcode, R128)].payload != 0))
    refuseOperand(fmt::format("{} bits wide", dwords * 32));
  if (reg::isVector(first))
    return readVectorRegister(operand, expected);
  bool isOldSdwa = row.variant == Variant::Sdwa && !target.has(Feature::SdwaScalar);
  if ((expected.operandClass == OperandClass::Vgpr &&
       !isScalarBesideDpp(inst.opcode, expected, target)) ||
      expected.operandClass == OperandClass::Agpr || (isOldSdwa && isSource(expected.role)) ||
      (inst.opcode == Opcode::V_ACCVGPR_WRITE_B32_e64 && !target.has(Feature::Gfx90aInsts)))
    refuseOperand("a VGPR");
  if (isOnlySource && !isSource(expected.role) && !isBufferOffset(expected))
    refuseOperand("an SGPR");
  if (reg::isOnlyInText(first) && isOnlySource && first != reg::kPopsExitingWaveId) [[unlikely]]
    return readUnbussedSource(first, expected);
  Register field = first;
  if (unsigned end = first + (hasAnySize ? 1 : operand.dwords); end > kSgprsOfEveryGeneration) {
    field = hardwareNumber(first, target);
    if (field == reg::kNone || hardwareNumber(end - 1, target) == reg::kNone)
      refuseOperand(fmt::format("a register that {} has", target.processor->name));
  }
  if (!hasAnySize && first < reg::kVccLo && first + operand.dwords > reg::kVccLo)
    refuseOperand("SGPRs that stop short of VCC");
  if (!hasAnySize && (field & (dwords > 2 ? 3 : dwords - 1)) != 0)
    refuseOperand("an aligned tuple of SGPRs");
  // Where the bus carries one value, M0 can still give V_WRITELANE its lane.
  bool isFree =
      first == reg::kM0 && inst.opcode == Opcode::V_WRITELANE_B32 && expected.role == Src1;
  if (isSource(expected.role) && !isFree)
    reads.addRegister(first, first == reg::kScc ? 1 : dwords);
  return field;
}

/// Until GFX12 its field is as wide as a scalar source's.
bool EncodedOperands::isBufferOffset(const OperandInfo& expected) const {
  return expected.role == Soffset && row.format != Format::Smem &&
         !target.atLeast(Generation::Gfx12);
}

/// LDS_DIRECT, or an inline constant that is given by its number.
uint32_t EncodedOperands::readUnbussedSource(Register number, const OperandInfo& expected) {
  if (number != reg::kLdsDirect) {
    if (expected.operandClass == OperandClass::Sgpr ||
        expected.operandClass == OperandClass::LaneMask ||
        (row.variant == Variant::Sdwa && !target.has(Feature::SdwaScalar)))
      refuseOperand("a physical register");
    if (number == source::kInverseTwoPi && !target.has(Feature::InverseTwoPiConstant))
      refuseOperand("a constant that a 32-bit literal can give");
    return number;
  }
  if (hardwareNumber(number, target) == reg::kNone || target.has(Feature::Gfx90aInsts))
    refuseOperand(fmt::format("a register that {} has", target.processor->name));
  if (expected.role != Src0 || !takesVgpr(expected) || expected.dwords != 1 ||
      row.variant == Variant::Sdwa || inst.is(OpcodeFlag::ReversedSubtraction) ||
      inst.is(OpcodeFlag::ReversedShift))
    refuseOperand("other than lds_direct");
  return number;
}

uint32_t EncodedOperands::readConstant(Operand operand, const OperandInfo& expected) {
  bool isMatrixSum = inst.is(OpcodeFlag::Matrix) && expected.tied;
  bool takesConstants = expected.operandClass == OperandClass::ScalarSource ||
                        expected.operandClass == OperandClass::VectorSource ||
                        (isMatrixSum && !needsAgpr(inst.opcode, expected, target)) ||
                        isScalarBesideDpp(inst.opcode, expected, target);
  if (!takesConstants || !(operand.isConstant() || operand.isSymbol() || operand.isBlock()))
    refuseOperand("a physical register");
  // V_PK_FMAC_F16 alone repeats a constant in both halves.
  if (inst.opcode == Opcode::V_PK_FMAC_F16_e32 ||
      (row.variant == Variant::Sdwa && !target.has(Feature::SdwaScalar)) ||
      (expected.role == Soffset &&
       (row.format == Format::Smem || target.atLeast(Generation::Gfx12))))
    refuseOperand("a register");
  OperandType type = constantType(operand, expected);
  if (operand.isConstant()) {
    unsigned field = encodeConstant(constantBits(operand), type, target);
    if (field != source::kLiteral)
      return field;
    // A literal is a double's high half, and is zero-extended for an unsigned operand.
    bool isHigh = operand.kind == OperandKind::HighImmediate;
    bool isNegative = type == OperandType::I64 && !isHigh && operand.immediate() < 0;
    if (isHigh != (type == OperandType::F64) || (isNegative && !operand.has(kRawLiteral)))
      refuseOperand("a constant that a 32-bit literal can give");
  }
  bool isSingleInMix = expected.type == OperandType::Mixed && type == OperandType::F32;
  bool isLane =
      expected.role == Src1 && !inst.is(OpcodeFlag::ReadsExec) && inst.is(OpcodeFlag::Valu);
  bool hasRoom = !isDpp(row.variant) && row.variant != Variant::Sdwa &&
                 (isShort() || target.has(Feature::Vop3Literal));
  if (!isSource(expected.role) || !hasRoom || isSingleInMix || isLane || isMatrixSum)
    refuseOperand("a register or an inline constant");
  return useLiteral(operand, type);
}

uint32_t EncodedOperands::useLiteral(Operand operand, OperandType type) {
  Operand unresolved = operand.isConstant() ? Operand() : operand.withoutModifiers();
  uint32_t literal = operand.isConstant() ? literalBits(operand, type) : 0;
  if (reads.hasLiteral && (reads.literal != literal || reads.unresolved != unresolved))
    refuse("it has two different literals");
  reads.hasLiteral = true;
  reads.literal = literal;
  reads.unresolved = unresolved;
  return source::kLiteral;
}

/// Returns any bits that the modifiers add to the operand's own field.
uint32_t EncodedOperands::readModifiers(Operand operand, const OperandInfo& expected) {
  constexpr unsigned kResult = 3;
  unsigned bit = 1u << (isSource(expected.role) ? sourceNumber(expected.role) : kResult);
  if (operand.has(OperandFlag::Neg) || operand.has(OperandFlag::Abs)) {
    bool isDpp8 = row.variant == Variant::Dpp8;
    bool isOldClass = expected.role == Src1 && expected.is16Bit() &&
                      !target.atLeast(Generation::Gfx11) && classifiesHalves(inst.opcode);
    if (!expected.takesModifiers || isOldClass || isDpp8 ||
        (expected.tied && row.format != Format::Vop3p) ||
        (operand.has(OperandFlag::Abs) && inst.is(OpcodeFlag::LacksNegHi)))
      refuseOperand("without neg and abs");
    neg |= operand.has(OperandFlag::Neg) ? bit : 0;
    abs |= operand.has(OperandFlag::Abs) ? bit : 0;
  }
  if (operand.has(OperandFlag::Sext) && (row.variant == Variant::Sdwa || operand.isRegister())) {
    bool readsFp8 = row.format == Format::Vop1 && operandIndex(inst.opcode, SdwaResult) < 0;
    if (row.variant != Variant::Sdwa || expected.takesModifiers || !expected.hasModifierSlot ||
        readsFp8 || !operand.isRegister())
      refuseOperand("without sext");
    sext |= bit;
  }
  opSelHi |= operand.has(OperandFlag::OpSelHi) ? bit : 0;
  if (!operand.has(OperandFlag::OpSel))
    return 0;
  bool isHalf = namesHalves(inst.opcode, target) && expected.is16Bit();
  bool isVgpr = operand.isRegister() && reg::isVector(operand.reg());
  if (isHalf && isShort() && isVgpr)
    return kHighHalf;
  // Assembly text has no op_sel for this one, only `.h`.
  bool needsVgpr = row.base == Opcode::V_CNDMASK_B16_e64;
  // A permutation has two bits, which mean fi and bound_ctrl.
  bool lacksBit = inst.is(OpcodeFlag::Convergent) && row.variant == Variant::E64 && bit > 2;
  if (isShort() || lacksBit || !(isHalf || inst.is(OpcodeFlag::HasOpSel)) ||
      (needsVgpr && !isVgpr) || !target.atLeast(Generation::Gfx9))
    refuseOperand("without op_sel");
  opSel |= bit;
  return 0;
}

bool EncodedOperands::takesClamp() const {
  // V_ALIGNBIT gains its clamp with its op_sel.
  if (!inst.is(OpcodeFlag::HasClamp) ||
      (inst.is(OpcodeFlag::HasOpSel) && !target.atLeast(Generation::Gfx9)))
    return false;
  return target.has(Feature::IntegerClamp) || (inst.is(OpcodeFlag::HasOutputModifier) &&
                                               !present(Sdst) && !convertsToInteger(inst.opcode));
}

void EncodedOperands::finishVector() {
  outputModifier = inst.has(InstFlag::Multiply2)   ? 1
                   : inst.has(InstFlag::Multiply4) ? 2
                   : inst.has(InstFlag::Divide2)   ? 3
                                                   : 0;
  clamp = inst.has(InstFlag::Clamp) ? 1 : 0;
  if (outputModifier != 0 && !inst.is(OpcodeFlag::HasOutputModifier))
    refuse("it takes no output modifier");
  if (clamp != 0 && !takesClamp())
    refuse("it takes no clamp");
  if (inst.is(OpcodeFlag::ReadsVcc))
    reads.addRegister(reg::kVccLo, target.laneMaskDwords());
  if (inst.is(OpcodeFlag::ReadsM0))
    reads.addRegister(reg::kM0, 1);
  if (reads.count() > 1 && reads.count() > constantBusLimit(inst.opcode, target))
    refuse("it reads too many SGPRs and literals");
}

} // namespace swell
