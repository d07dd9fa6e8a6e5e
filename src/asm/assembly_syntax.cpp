// The order of operands in assembly text, and the names of registers and fields.
#include "asm/assembly_syntax.h"

#include "asm/layouts.h"
#include "target/opcode_facts.h"

#include <algorithm>

namespace swell {
namespace {

using enum OperandRole;
using enum Generation;

constexpr NamedField kNamedFields[] = {
    {BufferFormat, "format", NamedField::Decimal, 0, true},
    {Offset, "offset", NamedField::Decimal},
    {Offset0, "offset0", NamedField::Decimal},
    {Offset1, "offset1", NamedField::Decimal},
    {Gds, "gds", NamedField::Bit},
    {Dmask, "dmask", NamedField::Hexadecimal},
    {Dimension, "dim", NamedField::Named, 0, true},
    {Unnormalized, "unorm", NamedField::Bit},
    {CachePolicy, "glc", NamedField::Bit, std::countr_zero(cache::kGlc)},
    {CachePolicy, "slc", NamedField::Bit, std::countr_zero(cache::kSlc)},
    {CachePolicy, "dlc", NamedField::Bit, std::countr_zero(cache::kDlc)},
    {CachePolicy, "scc", NamedField::Bit, std::countr_zero(cache::kScc)},
    {CachePolicy, "sc0", NamedField::Bit, std::countr_zero(cache::kSc0)},
    {CachePolicy, "nt", NamedField::Bit, std::countr_zero(cache::kNt)},
    {CachePolicy, "sc1", NamedField::Bit, std::countr_zero(cache::kSc1)},
    {CachePolicy, "th", NamedField::Named},
    {CachePolicy, "scope", NamedField::Named},
    {R128, "r128", NamedField::Bit},
    {A16, "a16", NamedField::Bit},
    {Tfe, "tfe", NamedField::Bit},
    {Lwe, "lwe", NamedField::Bit},
    {Dimension, "da", NamedField::Bit},
    {D16, "d16", NamedField::Bit},
    {SdwaResult, "dst_sel", NamedField::Named, 0, true},
    {SdwaUnused, "dst_unused", NamedField::Named, 0, true},
    {SdwaSource0, "src0_sel", NamedField::Named, 0, true},
    {SdwaSource1, "src1_sel", NamedField::Named, 0, true},
    {TruthTable, "bitop3", NamedField::Hexadecimal},
    {ByteSelect, "byte_sel", NamedField::Decimal},
    {IndexKey, "index_key", NamedField::Decimal},
    {Cbsz, "cbsz", NamedField::Decimal},
    {Abid, "abid", NamedField::Decimal},
    {Blgp, "blgp", NamedField::Decimal},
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
    {"flat_scratch", reg::kFlatScratchLo, 2},
    {"flat_scratch_lo", reg::kFlatScratchLo, 1},
    {"flat_scratch_hi", reg::kFlatScratchHi, 1},
    {"xnack_mask", reg::kXnackMaskLo, 2},
    {"xnack_mask_lo", reg::kXnackMaskLo, 1},
    {"xnack_mask_hi", reg::kXnackMaskHi, 1},
    {"src_vccz", reg::kVccZ, 0},
    {"vccz", reg::kVccZ, 0},
    {"src_execz", reg::kExecZ, 0},
    {"execz", reg::kExecZ, 0},
    {"m0", reg::kM0, 1},
    {"null", reg::kNull, 0},
    {"src_shared_base", reg::kSharedBase, 0},
    {"src_shared_limit", reg::kSharedLimit, 0},
    {"src_private_base", reg::kPrivateBase, 0},
    {"src_private_limit", reg::kPrivateLimit, 0},
    {"src_scc", reg::kScc, 0},
    {"scc", reg::kScc, 0},
    {"shared_base", reg::kSharedBase, 0},
    {"shared_limit", reg::kSharedLimit, 0},
    {"private_base", reg::kPrivateBase, 0},
    {"private_limit", reg::kPrivateLimit, 0},
    {"tba", reg::kTbaLo, 2},
    {"tba_lo", reg::kTbaLo, 1},
    {"tba_hi", reg::kTbaLo + 1, 1},
    {"tma", reg::kTmaLo, 2},
    {"tma_lo", reg::kTmaLo, 1},
    {"tma_hi", reg::kTmaLo + 1, 1},
    {"src_pops_exiting_wave_id", reg::kPopsExitingWaveId, 0},
    {"pops_exiting_wave_id", reg::kPopsExitingWaveId, 0},
    {"src_lds_direct", reg::kLdsDirect, 0},
    {"lds_direct", reg::kLdsDirect, 0},
};

constexpr DppPattern kDppPatterns[] = {
    {"row_shl", 0x100, 1, 15},
    {"row_shr", 0x110, 1, 15},
    {"row_ror", 0x120, 1, 15},
    {"row_mirror", 0x140, 0, 0},
    {"row_half_mirror", 0x141, 0, 0},
    {"row_share", kRowBroadcast, 0, 15, Gfx10},
    {"row_xmask", 0x160, 0, 15, Gfx10},
    {"row_newbcast", kRowBroadcast, 0, 15, Gfx9, Gfx9},
    {"wave_shl", 0x130 - 1, 1, 1, Gfx8, Gfx9},
    {"wave_rol", 0x134 - 1, 1, 1, Gfx8, Gfx9},
    {"wave_shr", 0x138 - 1, 1, 1, Gfx8, Gfx9},
    {"wave_ror", 0x13c - 1, 1, 1, Gfx8, Gfx9},
    {"row_bcast", 0x142 - 15, 15, 15, Gfx8, Gfx9},
    {"row_bcast", 0x143 - 31, 31, 31, Gfx8, Gfx9},
};

constexpr std::string_view kDimensionNames[] = {"1D",       "2D",       "3D",      "CUBE",
                                                "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};

constexpr std::string_view kSelectionNames[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                                "WORD_0", "WORD_1", "DWORD"};
constexpr std::string_view kUnusedNames[] = {"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"};
constexpr std::string_view kScopeNames[] = {"SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"};

/// Nine each for loads, stores and atomics: the eight hints, then that of 3 at system scope.
constexpr unsigned kHintsOfEachKind = 9;
constexpr std::string_view kHintNames[] = {"TH_LOAD_RT",           "TH_LOAD_NT",
                                           "TH_LOAD_HT",           "TH_LOAD_LU",
                                           "TH_LOAD_NT_RT",        "TH_LOAD_RT_NT",
                                           "TH_LOAD_NT_HT",        "",
                                           "TH_LOAD_BYPASS",       "TH_STORE_RT",
                                           "TH_STORE_NT",          "TH_STORE_HT",
                                           "TH_STORE_WB",          "TH_STORE_NT_RT",
                                           "TH_STORE_RT_NT",       "TH_STORE_NT_HT",
                                           "TH_STORE_NT_WB",       "TH_STORE_BYPASS",
                                           "TH_ATOMIC_RT",         "TH_ATOMIC_RETURN",
                                           "TH_ATOMIC_NT",         "TH_ATOMIC_NT_RETURN",
                                           "TH_ATOMIC_CASCADE_RT", "",
                                           "TH_ATOMIC_CASCADE_NT", "",
                                           "TH_ATOMIC_NT_RETURN"};

bool isPolicyWritten(std::string_view name, Opcode opcode, const Subtarget& target) {
  if (target.atLeast(Gfx12))
    return name == "th" || name == "scope";
  if (target.has(Feature::Gfx940Insts) && info(opcode).format != Format::Smem)
    return name == "sc0" || name == "nt" || name == "sc1";
  return name == "glc" || name == "slc" || name == "dlc" || name == "scc";
}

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
      OperandRole role = operands[i].role;
      bool isRepeated = operands[i].tied && !(row.flags.has(OpcodeFlag::Matrix) && role == Src2);
      if (!isRepeated && (role <= Target || role == Scale0 || role == Scale1 || role == Count))
        slots.push_back({SyntaxSlot::Stored, i});
    }
    if (namesM0(opcode))
      slots.push_back({SyntaxSlot::M0});
    if (namesVcc && row.flags.has(OpcodeFlag::ReadsVcc))
      slots.push_back({SyntaxSlot::Vcc});
  }
};

} // namespace

SmallVector<SyntaxSlot> syntaxSlots(Opcode opcode) {
  SlotList list{opcode};
  if (info(opcode).variant == Variant::Plain && isVectorMemory(info(opcode).format) &&
      info(opcode).operandCount <= 1)
    return {}; // It acts on a cache.
  switch (info(opcode).format) {
  case Format::Smem:
    list.addAll({Sdst, Sbase});
    if (operandIndex(opcode, Count) >= 0)
      list.addAll({Offset, Soffset, Count});
    else if (!list.add(Soffset))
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

bool isWritten(const NamedField& field, Opcode opcode, const Subtarget& target) {
  if (operandIndex(opcode, field.role) < 0)
    return false;
  switch (field.role) {
  case Offset:
    return info(opcode).format != Format::Smem || info(opcode).variant == Variant::SgprImm;
  case CachePolicy:
    return isPolicyWritten(field.name, opcode, target);
  case Dimension:
    return (field.name == "dim") == target.atLeast(Gfx10);
  case Unnormalized:
    return !target.atLeast(Gfx12) || goesThroughSampler(opcode);
  case DppBoundControl:
    return field.bit == 0 || isDpp(info(opcode).variant);
  case Blgp:
    return !negatesWithBlgp(opcode, target);
  default:
    return true;
  }
}

std::span<const std::string_view> valueNames(std::string_view field) {
  constexpr std::pair<std::string_view, std::span<const std::string_view>> kLists[] = {
      {"dim", kDimensionNames},
      {"dst_sel", kSelectionNames},
      {"dst_unused", kUnusedNames},
      {"src0_sel", kSelectionNames},
      {"src1_sel", kSelectionNames},
      {"scope", kScopeNames},
      {"th", kHintNames}};
  for (auto [name, values] : kLists)
    if (name == field)
      return values;
  return {};
}

std::optional<std::string_view> hintName(Opcode opcode, unsigned policy) {
  unsigned hint = policy & cache::kHintMask;
  bool bypasses =
      hint == cache::kHintLastUse && (policy & cache::kScopeMask) == cache::kScopeSystem;
  unsigned kind = has(opcode, OpcodeFlag::Atomic) ? 2 : has(opcode, OpcodeFlag::MayStore) ? 1 : 0;
  std::string_view name =
      kHintNames[kind * kHintsOfEachKind + (bypasses ? kHintsOfEachKind - 1 : hint)];
  bool actsOnCache = info(opcode).operandCount == 1;
  if (name.empty() || (actsOnCache && hint != 0))
    return std::nullopt;
  return name;
}

unsigned hintNamed(unsigned position) {
  position %= kHintsOfEachKind;
  return position > cache::kHintMask ? cache::kHintLastUse : position;
}

bool saysLds(Opcode opcode, const Subtarget& target) {
  return has(opcode, OpcodeFlag::LoadsToLds) &&
         (opcodeNumber(opcode, target) & kExtendedNumber) != 0;
}

bool negatesWithBlgp(Opcode opcode, const Subtarget& target) {
  return target.has(Feature::Gfx940Insts) && has(opcode, OpcodeFlag::Mfma) &&
         operandInfo(opcode)[operandIndex(opcode, Src2)].type == OperandType::F64;
}

bool DppPattern::existsOn(const Subtarget& target) const {
  return target.atLeast(first) && target.generation() <= last &&
         (first != Gfx9 || target.has(Feature::Gfx90aInsts));
}

std::span<const NamedRegister> namedRegisters() {
  return kNamedRegisters;
}

std::span<const DppPattern> dppPatterns() {
  return kDppPatterns;
}

const DppPattern* findDppPattern(unsigned control, const Subtarget& target) {
  for (const DppPattern& pattern : kDppPatterns)
    if (control >= pattern.base + pattern.low && control <= pattern.base + pattern.high &&
        pattern.existsOn(target))
      return &pattern;
  return nullptr;
}

std::span<const Operand> imageAddresses(const Inst& inst) {
  std::span<const Operand> rest = inst.operands().subspan(info(inst.opcode).operandCount);
  while (!rest.empty() && rest.back().has(OperandFlag::Implicit))
    rest = rest.first(rest.size() - 1);
  return rest;
}

unsigned maxImageAddresses(Opcode opcode, const Subtarget& target) {
  if (target.atLeast(Gfx11))
    return target.atLeast(Gfx12) && goesThroughSampler(opcode) ? 4 : 5;
  return target.has(Feature::NonSequentialAddresses) ? (target.has(Feature::Gfx10_3Insts) ? 13 : 5)
                                                     : 1;
}

SmallVector<Operand> spreadAddresses(Opcode opcode, std::span<const Operand> addresses,
                                     const Subtarget& target) {
  SmallVector<Operand> list;
  if (!target.atLeast(Gfx12) || addresses.size() != 1) {
    list.append(addresses);
    return list;
  }
  unsigned dwords = addresses[0].dwords;
  unsigned count = std::min(dwords, maxImageAddresses(opcode, target));
  for (unsigned i = 0; i < count; ++i)
    list.push_back(addresses[0].part(i, i + 1 < count ? 1 : dwords - i));
  return list;
}

bool hasImageD16(Opcode opcode) {
  return !has(opcode, OpcodeFlag::Atomic) && !has(opcode, Trait::RawTexel) &&
         !does(opcode, Action::GetImageSize) && !does(opcode, Action::GetImageLod);
}

unsigned imageDataDwords(Opcode opcode, unsigned dmask, bool d16, const Subtarget& target) {
  unsigned values = has(opcode, OpcodeFlag::Gather) ? 4 : std::max(std::popcount(dmask), 1);
  return d16 && !target.has(Feature::UnpackedD16) ? divideRoundingUp(values, 2) : values;
}

unsigned imageDataSpan(Opcode opcode, unsigned dmask, const Subtarget& target) {
  bool countsChannels =
      (has(opcode, OpcodeFlag::Gather) && target.has(Feature::ImageGather4D16Bug)) ||
      (has(opcode, OpcodeFlag::MayStore) && target.has(Feature::ImageStoreD16Bug));
  return imageDataDwords(opcode, dmask, !countsChannels, target);
}

SmallVector<int, 4> opSelOperands(Opcode opcode) {
  SmallVector<int, 4> positions;
  for (OperandRole role : {Src0, Src1, Src2})
    if (int index = operandIndex(opcode, role); index >= 0)
      positions.push_back(index);
  // A permutation has just two such bits, which mean fi and bound_ctrl.
  if (opcode == Opcode::V_PERMLANE16_B32_e64 || opcode == Opcode::V_PERMLANEX16_B32_e64)
    positions.pop_back();
  else if (info(opcode).format == Format::Vop3 && opcode != Opcode::V_PERMLANE16_VAR_B32_e64 &&
           opcode != Opcode::V_PERMLANEX16_VAR_B32_e64)
    positions.push_back(operandIndex(opcode, Vdst));
  return positions;
}

} // namespace swell
