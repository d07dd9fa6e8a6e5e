// What the printer and the parser both know about assembly text: the order of an instruction's
// operands, and the names of registers, fields and constants.
#pragma once

#include "mir/instruction.h"
#include "support/small_vector.h"

#include <optional>

namespace swell {

/// One of the operands between commas.
struct SyntaxSlot {
  enum Kind : uint8_t { Stored, Vcc, M0, Off, ImageAddresses } kind;
  uint8_t index = 0; ///< For Stored.
};
SmallVector<SyntaxSlot> syntaxSlots(Opcode opcode);

/// A field written after the operands, as `name` or `name:value`.
struct NamedField {
  OperandRole role;
  std::string_view name;
  enum Style : uint8_t { Bit, Decimal, Hexadecimal, Named } style;
  uint8_t bit = 0;         ///< For Bit.
  bool isRequired = false; ///< Written even when it is zero.
};
/// In the order in which an assembler wants them.
std::span<const NamedField> namedFields();
/// False for a field that the instruction lacks, or that is written otherwise on this processor.
bool isWritten(const NamedField& field, Opcode opcode, const Subtarget& target);
/// The values of a Named field. A `dim:` also has "SQ_RSRC_IMG_" before it.
std::span<const std::string_view> valueNames(std::string_view field);
/// What follows GFX12's `th:`, if that policy's hint means anything for the instruction.
std::optional<std::string_view> hintName(Opcode opcode, unsigned policy);
/// The hint at that position in `valueNames("th")`.
unsigned hintNamed(unsigned position);
/// Does the text end with `lds`?
bool saysLds(Opcode opcode, const Subtarget& target);
/// The gfx940 family's f64 MFMAs write their `blgp` as `neg:[a,b,c]`.
bool negatesWithBlgp(Opcode opcode, const Subtarget& target);

struct NamedRegister {
  std::string_view name;
  Register first;
  uint8_t dwords; ///< 0 if any size will do.
};
std::span<const NamedRegister> namedRegisters();

/// A range of DPP16's control field, written `name:N` for N from `low` to `high`, or as a bare
/// name.
struct DppPattern {
  std::string_view name;
  uint16_t base;
  uint8_t low;
  uint8_t high;
  Generation first = Generation::Gfx8;
  Generation last = Generation::Gfx12;

  bool existsOn(const Subtarget& target) const;
};
std::span<const DppPattern> dppPatterns();
constexpr unsigned kLastQuadPermutation = 0xff;
constexpr unsigned kRowBroadcast = 0x150;
/// Null for a quad permutation, and for a value that means nothing.
const DppPattern* findDppPattern(unsigned control, const Subtarget& target);

/// The address operands of an image instruction.
std::span<const Operand> imageAddresses(const Inst& inst);
/// The separate address operands that the encoding has room for.
unsigned maxImageAddresses(Opcode opcode, const Subtarget& target);
/// GFX12 names each address, so there a lone tuple is taken apart. The operands give their sizes.
SmallVector<Operand> spreadAddresses(Opcode opcode, std::span<const Operand> addresses,
                                     const Subtarget& target);
/// Can its data be 16 bits wide?
bool hasImageD16(Opcode opcode);
/// Without the one that TFE adds.
unsigned imageDataDwords(Opcode opcode, unsigned dmask, bool d16, const Subtarget& target);
/// The VGPRs, from the first of its 16-bit data, that must lie within the wave's. With an erratum
/// the hardware counts one for each channel, though the channels are packed.
unsigned imageDataSpan(Opcode opcode, unsigned dmask, const Subtarget& target);

inline bool goesThroughSampler(Opcode opcode) {
  return info(opcode).format == Format::Mimg &&
         (has(opcode, OpcodeFlag::Gather) || operandIndex(opcode, OperandRole::Sampler) >= 0);
}

// Before GFX10 the encoding says only whether an image is an array or a cube.
constexpr unsigned kPlainDimension = 1;
constexpr unsigned kArrayDimension = 5;
constexpr bool isArrayDimension(unsigned dimension) {
  constexpr unsigned kCube = 3;
  constexpr unsigned kMultisampled = 6;
  return dimension >= kCube && dimension != kMultisampled;
}

inline bool namesHalves(Opcode opcode, const Subtarget& target) {
  return has(opcode, OpcodeFlag::HalfRegisters) && target.atLeast(Generation::Gfx11);
}

/// The barrier instructions whose source is M0, which MIR leaves implicit.
inline bool namesM0(Opcode opcode) {
  const OpcodeInfo& row = info(opcode);
  return row.format == Format::Sop1 && row.flags.has(OpcodeFlag::ReadsM0) &&
         row.operandCount == row.defCount;
}

/// With DPP in the 64-bit encoding, the third source can be an SGPR or an inline constant, and from
/// GFX11.5 so can the second. The table says VGPR, which is all that the compiler uses.
inline bool isScalarBesideDpp(Opcode opcode, const OperandInfo& operand, const Subtarget& target) {
  return isDpp(info(opcode).variant) && info(opcode).format == Format::Vop3 && !operand.tied &&
         (operand.role == OperandRole::Src2 ||
          (operand.role == OperandRole::Src1 &&
           target.processor->instructionSet >= InstructionSet::Gfx1150));
}

inline bool isLaneAccessInVop2(Opcode opcode, const Subtarget& target) {
  return (opcode == Opcode::V_READLANE_B32 || opcode == Opcode::V_WRITELANE_B32) &&
         !target.atLeast(Generation::Gfx8);
}

/// The size of a source of an F8F6F4 MFMA: two formats of 8 bits, two of 6, and one of 4.
constexpr unsigned matrixFormatDwords(unsigned format) {
  return format > 4 ? 0 : 8 - format / 2 * 2;
}

constexpr bool isSource(OperandRole role) {
  return role >= OperandRole::Src0 && role <= OperandRole::Src2;
}
constexpr unsigned sourceNumber(OperandRole role) {
  return static_cast<unsigned>(role) - static_cast<unsigned>(OperandRole::Src0);
}

/// The entries of `op_sel:[...]`: the sources' positions, then for VOP3 the result's, or -1.
SmallVector<int, 4> opSelOperands(Opcode opcode);

} // namespace swell
