// The order of operands in assembly text, and the names of registers and fields.
#include "object/assembly_syntax.h"

namespace swell {
namespace {

using enum OperandRole;

constexpr NamedField kNamedFields[] = {
    {BufferFormat, "format", NamedField::Decimal, 0, true},
    {Offset, "offset", NamedField::Decimal},
    {Offset0, "offset0", NamedField::Decimal},
    {Offset1, "offset1", NamedField::Decimal},
    {Gds, "gds", NamedField::Bit},
    {Dmask, "dmask", NamedField::Hexadecimal},
    {Dimension, "dim", NamedField::Decimal, 0, true},
    {Unnormalized, "unorm", NamedField::Bit},
    {CachePolicy, "glc", NamedField::Bit, std::countr_zero(cache::kGlc)},
    {CachePolicy, "slc", NamedField::Bit, std::countr_zero(cache::kSlc)},
    {CachePolicy, "dlc", NamedField::Bit, std::countr_zero(cache::kDlc)},
    {R128, "r128", NamedField::Bit},
    {A16, "a16", NamedField::Bit},
    {Tfe, "tfe", NamedField::Bit},
    {Lwe, "lwe", NamedField::Bit},
    {D16, "d16", NamedField::Bit},
    {DppRowMask, "row_mask", NamedField::Hexadecimal, 0, true},
    {DppBankMask, "bank_mask", NamedField::Hexadecimal, 0, true},
    {DppBoundControl, "bound_ctrl:1", NamedField::Bit, 0},
    {DppBoundControl, "fi:1", NamedField::Bit, 1},
    {DppFetchInactive, "fi:1", NamedField::Bit},
};

constexpr NamedRegister kNamedRegisters[] = {
    {"vcc", reg::kVccLo, 2},
    {"vcc_lo", reg::kVccLo, 1},
    {"vcc_hi", reg::kVccHi, 1},
    {"exec", reg::kExecLo, 2},
    {"exec_lo", reg::kExecLo, 1},
    {"exec_hi", reg::kExecHi, 1},
    {"m0", reg::kM0, 1},
    {"null", reg::kNull, 0},
    {"src_shared_base", reg::kSharedBase, 0},
    {"src_shared_limit", reg::kSharedLimit, 0},
    {"src_private_base", reg::kPrivateBase, 0},
    {"src_private_limit", reg::kPrivateLimit, 0},
    {"src_scc", reg::kScc, 0},
    {"scc", reg::kScc, 0},
};

constexpr DppPattern kDppPatterns[] = {
    {"row_shl", 0x100, 1, 15},   {"row_shr", 0x110, 1, 15},        {"row_ror", 0x120, 1, 15},
    {"row_mirror", 0x140, 0, 0}, {"row_half_mirror", 0x141, 0, 0}, {"row_share", 0x150, 0, 15},
    {"row_xmask", 0x160, 0, 15},
};

constexpr std::string_view kDimensionNames[] = {"1D",       "2D",       "3D",      "CUBE",
                                                "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};

struct SlotList {
  Opcode opcode;
  SmallVector<SyntaxSlot> slots;

  bool add(OperandRole role) {
    int index = operandIndex(opcode, role);
    if (index >= 0)
      slots.push_back({SyntaxSlot::Stored, static_cast<uint8_t>(index)});
    return index >= 0;
  }
  void addAll(std::initializer_list<OperandRole> roles) {
    for (OperandRole role : roles)
      add(role);
  }
  void addOrOff(OperandRole role) {
    if (!add(role))
      slots.push_back({SyntaxSlot::Off});
  }
  void addData() {
    if (!add(Vdst))
      add(Vdata);
  }

  void addAlu() {
    const OpcodeInfo& row = info(opcode);
    bool namesVcc = row.format == Format::Vop2 || row.format == Format::Vopc;
    std::span<const OperandInfo> operands = operandInfo(opcode);
    for (uint8_t i = 0; i < operands.size(); ++i) {
      if (i == row.defCount && namesVcc && row.flags.has(OpcodeFlag::WritesVcc))
        slots.push_back({SyntaxSlot::Vcc});
      bool isRepeated = operands[i].tied && !row.flags.has(OpcodeFlag::Matrix);
      if (!isRepeated && operands[i].role <= Target)
        slots.push_back({SyntaxSlot::Stored, i});
    }
    if (namesVcc && row.flags.has(OpcodeFlag::ReadsVcc))
      slots.push_back({SyntaxSlot::Vcc});
  }
};

} // namespace

SmallVector<SyntaxSlot> syntaxSlots(Opcode opcode) {
  SlotList list{opcode};
  if (info(opcode).operandCount == 0)
    return {};
  switch (info(opcode).format) {
  case Format::Smem:
    list.addAll({Sdst, Sbase});
    if (!list.add(Soffset))
      list.add(Offset);
    break;
  case Format::Ds:
  case Format::Flat:
    list.addAll({Vdst, Vaddr, Vdata, Data1});
    break;
  case Format::Global:
  case Format::Scratch:
    list.add(Vdst);
    list.addOrOff(Vaddr);
    list.add(Vdata);
    list.addOrOff(Saddr);
    break;
  case Format::Mubuf:
  case Format::Mtbuf:
    list.addData();
    list.addOrOff(Vaddr);
    list.addAll({Sbase, Soffset});
    break;
  case Format::Mimg:
    list.addData();
    list.slots.push_back({SyntaxSlot::ImageAddresses});
    list.addAll({Sbase, Sampler});
    break;
  default:
    if (opcode == Opcode::S_SETREG_B32 || opcode == Opcode::S_SETREG_IMM32_B32)
      list.addAll({Simm16, Sdst, Literal});
    else
      list.addAlu();
  }
  return list.slots;
}

std::span<const NamedField> namedFields() {
  return kNamedFields;
}

std::span<const NamedRegister> namedRegisters() {
  return kNamedRegisters;
}

std::span<const DppPattern> dppPatterns() {
  return kDppPatterns;
}

const DppPattern* findDppPattern(unsigned control) {
  for (const DppPattern& pattern : kDppPatterns)
    if (control >= pattern.base + pattern.low && control <= pattern.base + pattern.high)
      return &pattern;
  return nullptr;
}

std::span<const std::string_view> imageDimensionNames() {
  return kDimensionNames;
}

std::span<const Operand> imageAddresses(const Inst& inst) {
  std::span<const Operand> rest = inst.operands().subspan(info(inst.opcode).operandCount);
  while (!rest.empty() && rest.back().has(OperandFlag::Implicit))
    rest = rest.first(rest.size() - 1);
  return rest;
}

SmallVector<int, 4> opSelOperands(Opcode opcode) {
  SmallVector<int, 4> positions;
  for (OperandRole role : {Src0, Src1, Src2})
    if (int index = operandIndex(opcode, role); index >= 0)
      positions.push_back(index);
  // A permutation has just two such bits, which mean fi and bound_ctrl.
  if (opcode == Opcode::V_PERMLANE16_B32_e64 || opcode == Opcode::V_PERMLANEX16_B32_e64)
    positions.pop_back();
  else if (info(opcode).format == Format::Vop3)
    positions.push_back(operandIndex(opcode, Vdst));
  return positions;
}

} // namespace swell
