#include "select/instruction_intrinsics.h"

#include "select/addressing.h"
#include "select/memory.h"
#include "select/regroup.h"
#include "select/system.h"
#include "target/inline_constants.h"
#include "target/instruction_intrinsics.h"

#include <algorithm>

namespace swell::selection {
namespace {

using enum Opcode;

/// One instruction's operands, as its intrinsic's arguments fill them in.
struct Draft {
  Opcode opcode;
  SmallVector<Operand, 10> sources;
  std::array<Operand::Modifiers, 3> modifiers{};
  bool writesHighHalf = false;
  bool clamps = false;

  /// False if the place cannot take that value.
  bool placeConstant(std::string_view place, uint32_t value) {
    constexpr unsigned kLastByte = 3;
    unsigned source = place.back() - '0';
    if (place.starts_with("signed")) {
      modifiers[source].set(OperandFlag::Neg, value != 0);
    } else if (place.starts_with("high")) {
      modifiers[source].set(OperandFlag::OpSel, value != 0);
    } else if (place.starts_with("word")) {
      sources[source] = imm(sdwa::kWord0 + value);
    } else if (place == "byte") {
      modifiers[0].set(OperandFlag::OpSel, (value & 1) != 0);
      modifiers[1].set(OperandFlag::OpSel, (value & 2) != 0);
    } else if (place == "tobyte") {
      modifiers[2].set(OperandFlag::OpSel, (value & 1) != 0);
      writesHighHalf = (value & 2) != 0;
    } else if (place == "tohalf") {
      writesHighHalf = value != 0;
    } else if (place == "clamp") {
      clamps = value != 0;
    }
    return value <= (place == "zero" ? 0 : kLastByte);
  }
};

uint32_t greatestValue(OperandRole field) {
  switch (field) {
  case OperandRole::Cbsz:
  case OperandRole::Blgp:
    return 7;
  case OperandRole::Abid:
    return 15;
  case OperandRole::SdwaSource0:
  case OperandRole::ByteSelect:
  case OperandRole::ScaleSelect0:
  case OperandRole::ScaleSelect1:
    return 3;
  case OperandRole::TruthTable:
    return 0xff;
  default:
    return 0xffff;
  }
}

/// A scaled MFMA has an opcode for each pair of widths: 8, 6 and 4 bits. As in LLVM, two scales
/// that are the constant zero mean that there are none.
bool chooseScaledProduct(Draft& draft, bool isScaled) {
  constexpr unsigned kFormats = 3;
  constexpr unsigned kFirstScale = 5;
  constexpr unsigned kFirstScaleSelect = 7;
  constexpr unsigned kWidths = 3;
  unsigned a = draft.sources[kFormats].payload / 2;
  unsigned b = draft.sources[kFormats + 1].payload / 2;
  for (unsigned i = 0; i < 2; ++i)
    draft.sources[kFirstScaleSelect + i].payload *= 4;
  if (!isScaled) {
    draft.opcode = draft.opcode == V_MFMA_SCALE_F32_16X16X128_F8F6F4_f8_f8_e64
                       ? V_MFMA_F32_16X16X128_F8F6F4_f8_f8_e64
                       : V_MFMA_F32_32X32X64_F8F6F4_f8_f8_e64;
    draft.sources.resize(kFirstScale);
  }
  draft.opcode = static_cast<Opcode>(static_cast<unsigned>(draft.opcode) + kWidths * a + b);
  return a < kWidths && b < kWidths;
}

struct LdsLoad {
  uint32_t bytes;
  Opcode global, buffer;
};
constexpr LdsLoad kLdsLoads[] = {
    {1, GLOBAL_LOAD_LDS_UBYTE, BUFFER_LOAD_UBYTE_LDS_OFFSET},
    {2, GLOBAL_LOAD_LDS_USHORT, BUFFER_LOAD_USHORT_LDS_OFFSET},
    {4, GLOBAL_LOAD_LDS_DWORD, BUFFER_LOAD_DWORD_LDS_OFFSET},
    {12, GLOBAL_LOAD_LDS_DWORDX3, BUFFER_LOAD_DWORDX3_LDS_OFFSET},
    {16, GLOBAL_LOAD_LDS_DWORDX4, BUFFER_LOAD_DWORDX4_LDS_OFFSET},
};

} // namespace

/// If that operation with `mask` made each dword of the source, what it was made from.
static Operand foldMatrixSign(OperandFormer& isel, Operand source, Opcode logic, uint32_t mask,
                              Operand::Modifiers modifiers) {
  if (!source.flags.empty() || !isel.function.optimizing())
    return source;
  Pieces parts = isel.pieces(source);
  for (Operand& part : parts) {
    const Inst* def = part.isValue() ? &isel.function.def(part.value()) : nullptr;
    if (!def || def->opcode != logic || def->block != isel.builder.block ||
        ((*def)[1] != imm(mask) && (*def)[2] != imm(mask)))
      return source;
    part = (*def)[(*def)[1] == imm(mask) ? 2 : 1];
  }
  return isel.tuple(parts, Bank::Vgpr).with(modifiers);
}

static Operand emitMatrixProduct(Emitter& isel, Opcode opcode, std::span<Operand> sources,
                                 InstFlags flags) {
  using enum OperandFlag;
  constexpr unsigned kAddend = 2;
  constexpr uint32_t kSign = 0x80000000;
  constexpr uint32_t kBothSigns = 0x80008000;
  const OperandInfo& addend = operandInfo(opcode)[kAddend + 1];
  bool isDense = addend.tied && addend.role == OperandRole::Src2;
  bool writesWholeRegisters = isDense && !has(opcode, OpcodeFlag::HasOpSel);
  // A WMMA can negate 16-bit factors, and negate an f32 addend or take its magnitude.
  if (isDense && !has(opcode, OpcodeFlag::Mfma)) {
    for (Operand& factor : sources.first(kAddend))
      if (isel.isGeneric(factor) && isel.type(factor.value()).elementBits() == 16)
        factor = foldMatrixSign(isel, factor, V_XOR_B32_e64, kBothSigns, {Neg, Abs});
    if (Operand& sum = sources[kAddend]; writesWholeRegisters && addend.type == OperandType::F32) {
      sum = foldMatrixSign(isel, sum, V_XOR_B32_e64, kSign, Neg);
      sum = foldMatrixSign(isel, sum, V_AND_B32_e64, ~kSign, Abs);
      sum = foldMatrixSign(isel, sum, V_OR_B32_e64, kSign, {Neg, Abs});
    }
  }
  Value product = isel.emit(opcode, OperandList(sources), flags);
  // The addend can be one inline constant for every element. On gfx908 that would be misread.
  if (!writesWholeRegisters || needsAgpr(opcode, operandInfo(opcode)[0], isel.target))
    return product;
  Pieces parts = isel.pieces(sources[kAddend]);
  Operand first = parts[0];
  bool isWord = addend.type == OperandType::F32 || addend.type == OperandType::I32;
  if (first.isImmediate() && std::ranges::count(parts, first) == std::ssize(parts) &&
      (first == imm(0) || (isWord && isInlineConstant(first.payload, addend.type, isel.target))))
    (*isel.last)[kAddend + 1] = first;
  return product;
}

void selectInstructionIntrinsic(Emitter& isel, const Inst& inst) {
  const InstructionIntrinsic& row = instructionIntrinsics()[inst[inst.defCount].variant()];
  if (row.kind == Intrinsic::LoadingInstruction) {
    AddressSpace space = isel.type(inst.source(1)).addressSpace();
    MemoryId memory =
        inst.memory
            ? inst.memory
            : isel.function.memoryOperands.add(
                  {.bits = isel.type(inst.result()).bits(), .space = space, .alignLog2 = 2});
    return isel.define(inst.result(),
                       emitMemory(isel, row.opcode, address(isel, inst.source(1), space), memory));
  }

  std::span<const OperandInfo> wanted = operandInfo(row.opcode).subspan(inst.defCount);
  Draft draft{row.opcode};
  draft.sources.resize(wanted.size(), imm(0));
  std::string_view places = row.places;
  for (unsigned argument = 0; !places.empty(); ++argument) {
    std::string_view place = places.substr(0, places.find(' '));
    places.remove_prefix(std::min(places.size(), place.size() + 1));
    bool fits = true;
    if (place.size() > 1) {
      fits = draft.placeConstant(place, isel.constantArgument(inst, argument));
    } else if (unsigned i = place[0] - '0'; wanted[i].operandClass == OperandClass::Field) {
      draft.sources[i] = imm(isel.constantArgument(inst, argument));
      fits = draft.sources[i].payload <= greatestValue(wanted[i].role);
    } else {
      draft.sources[i] = inst.source(argument + 1);
    }
    if (!fits)
      fail(inst.location, "argument {} of '{}' is out of range", argument + 1, row.name);
  }
  if (int scale = operandIndex(row.opcode, OperandRole::Scale0) - 1; scale >= 0) {
    bool isScaled = isel.piece(draft.sources[scale]) != imm(0) ||
                    isel.piece(draft.sources[scale + 1]) != imm(0);
    if (!chooseScaledProduct(draft, isScaled))
      fail(inst.location, "'{}' has no such format", row.name);
    wanted = operandInfo(draft.opcode).subspan(1);
  }

  for (unsigned i = 0; i < wanted.size(); ++i) {
    Operand& source = draft.sources[i];
    Operand::Modifiers modifiers =
        i < draft.modifiers.size() ? draft.modifiers[i] : Operand::Modifiers();
    if (!source.isValue())
      continue;
    if (isel.pieceCount(source) < wanted[i].dwords)
      fail(inst.location, "an argument of '{}' is too small for its format", row.name);
    if (isel.pieceCount(source) > wanted[i].dwords)
      source = source.part(0, wanted[i].dwords);
    if (wanted[i].is16Bit() && modifiers.has(OperandFlag::OpSel)) {
      source = shiftRight(isel, isel.piece(source), 16);
      continue;
    }
    // Only a whole f32 takes modifiers, and a constant has no parts to pick.
    if (wanted[i].dwords == 1 && wanted[i].type != OperandType::F32)
      source = isel.piece(source);
    if (source.isNone() || (source.isImmediate() && has(row.opcode, OpcodeFlag::Valu)) ||
        wanted[i].role == OperandRole::Scale0 || wanted[i].role == OperandRole::Scale1)
      source = isel.inBank(source, Bank::Vgpr);
    source = source.with(modifiers);
  }

  InstFlags flags = draft.clamps ? InstFlags(InstFlag::Clamp) : InstFlags();
  if (has(draft.opcode, OpcodeFlag::Matrix))
    return isel.define(inst.result(), emitMatrixProduct(isel, draft.opcode, draft.sources, flags));
  isel.emit(draft.opcode, draft.sources, flags);
  for (unsigned i = 0; i < inst.defCount; ++i)
    isel.define(inst.result(i), isel.last->result(i));
  if (draft.writesHighHalf)
    (*isel.last)[0].flags.set(OperandFlag::OpSel);
}

/// The arguments are the source, the LDS address and the size, then a buffer's index and offsets,
/// and last a constant offset and the cache policy. That offset moves both addresses, so nothing
/// else can be folded into it.
void selectLoadToLds(Emitter& isel, const Inst& inst) {
  constexpr unsigned kGlobalArguments = 5;
  constexpr unsigned kStructuredArguments = 8;
  constexpr unsigned kSwizzleBit = 8;
  unsigned count = inst.uses().size() - 1;
  bool isBuffer = count > kGlobalArguments;
  uint32_t policy = isel.constantArgument(inst, count - 1);
  const LdsLoad* row =
      std::ranges::find(kLdsLoads, isel.constantArgument(inst, 2), &LdsLoad::bytes);
  if (row == std::end(kLdsLoads) || !isel.can(isBuffer ? row->buffer : row->global))
    fail(inst.location, "{} cannot load {} bytes straight to LDS", isel.target.processor->name,
         isel.constantArgument(inst, 2));

  MemoryFields fields;
  if (isBuffer) {
    bool hasIndex = count == kStructuredArguments;
    Operand lane = isel.piece(inst.source(count - 3));
    fields = {.variant = hasIndex ? Variant::Bothen : Variant::Offen,
              .vectorAddress =
                  hasIndex ? isel.tuple(OperandList{isel.piece(inst.source(4)), lane}, Bank::Vgpr)
                           : lane,
              .scalarAddress = inst.source(1),
              .scalarOffset = isel.piece(inst.source(count - 2)),
              .isSwizzled = (policy & kSwizzleBit) != 0};
  } else {
    fields = globalAddress(isel, inst.source(1), 0);
    if (fields.offset != 0)
      fields = {.vectorAddress = inst.source(1)};
  }
  fields.offset = static_cast<int32_t>(isel.constantArgument(inst, count - 2));
  fields.cachePolicy = policy & cache::knownBits(isel.target);
  if (isBuffer ? static_cast<uint32_t>(fields.offset) > lowBits(12)
               : !fitsSigned(fields.offset, isel.target.atLeast(Generation::Gfx10) ? 12 : 13))
    fail(inst.location, "the offset {} does not fit in a load to LDS", fields.offset);
  isel.emitInto(S_MOV_B32, {physical(reg::kM0)}, {inst.source(2)});
  // A volatile one must describe its read as well as its write, which only a flat access does.
  MemoryId memory = inst.memory;
  if ((policy & cache::kVolatileInIntrinsic) != 0)
    memory =
        isel.function.memoryOperands.add({.bits = 8 * row->bytes, .flags = MemoryFlag::Volatile});
  emitMemory(isel, isBuffer ? row->buffer : row->global, fields, memory);
  isel.last->flags.set(InstFlag::Asynchronous, has(inst.intrinsic(), IntrinsicFlag::Asynchronous));
  resetM0(isel);
}

} // namespace swell::selection
