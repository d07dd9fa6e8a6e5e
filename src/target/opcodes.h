// The one table of opcodes, which the selector, printer, encoder and decoder all read.
// Machine opcodes are generated from the files in target/opcodes/.
#pragma once

#include "support/bits.h"
#include "target/processor.h"

#include <span>
#include <string_view>

namespace swell {

enum class Opcode : uint16_t {
#define SWELL_OPCODE(name, ...) name,
#include "target/generic_opcodes.def"
#include "target/machine_opcodes.inc"
  None ///< No opcode. It has no entry in the table.
};
constexpr unsigned kOpcodeCount = static_cast<unsigned>(Opcode::None);

enum class OpcodeFlag : uint8_t {
  Generic,
  Commutative, ///< The first two sources can change places.
  MayLoad,
  MayStore,
  SideEffects,
  Convergent, ///< The result depends on which lanes are active.
  Terminator,
  Branch,
  Return,
  Call,
  Salu,
  Valu,
  Transcendental,
  // Implicit operands, which instructions do not store.
  ReadsExec,
  WritesExec,
  ReadsScc,
  WritesScc,
  ReadsVcc,
  WritesVcc,
  ReadsM0,
  ReadsMode,
  WritesMode,
  NoFallThrough,
  Atomic,
  AtomicReturn, ///< An atomic that gives back the old value.
  Matrix,
  Gather,    ///< An image instruction that returns four values whatever its dmask.
  AlwaysGds, ///< A DS instruction with no `gds` operand, because that bit is always set.
  NeedsScalarFloat,
  /// Its 16-bit VGPR operands name a half: `.l`, or `.h` with OpSel. The 32-bit encodings spend a
  /// register number's top bit on that, and so reach only v0 to v127.
  HalfRegisters,
  // Modifiers, which instructions hold as flags. MIR text puts clamp and omod after the last
  // source, then any TiedInput that follows it, then op_sel, op_sel_hi, neg_lo and neg_hi.
  HasClamp,
  HasOutputModifier,
  HasOpSel,
  HasOpSelHi,
  HasNegLoHi,
};
using OpcodeFlags = Flags<OpcodeFlag, uint64_t>;

/// What an operand may be.
enum class OperandClass : uint8_t {
  Vgpr,         ///< Only a VGPR.
  Sgpr,         ///< Only an SGPR.
  ScalarSource, ///< An SGPR or a constant.
  VectorSource, ///< A VGPR, an SGPR or a constant.
  LaneMask,     ///< SGPRs, one or two by wave size.
  Field,        ///< An immediate field of the encoding, such as an offset.
  Label,
};

/// How an operand's bits are read, which decides its inline constants and modifiers.
enum class OperandType : uint8_t {
  Bits,
  I16,
  F16,
  V2I16,
  V2F16,
  I32,
  F32,
  I64,
  F64,
  BF16,
  V2BF16,
  Mixed, ///< f16 with OpSelHi, else f32.
};

/// The field of the encoding that an operand fills.
enum class OperandRole : uint8_t {
  Vdst,
  Sdst,
  Src0,
  Src1,
  Src2,
  TiedInput, ///< The earlier value of a result: DPP's `old`, `vdst_in`. It has no field.
  Literal,   ///< The constant of FMAAK, FMAMK and S_SETREG_IMM32.
  Simm16,
  Message,
  Target,
  Vaddr,
  Vdata,
  Data1,
  Saddr,
  Sbase, ///< A scalar load's base, or a buffer or image descriptor.
  Sampler,
  Soffset,
  Offset,
  Offset0,
  Offset1,
  Gds,
  CachePolicy, ///< The bits in `cache`.
  Swizzle,
  BufferFormat,
  DppControl,
  DppRowMask,
  DppBankMask,
  DppBoundControl, ///< Bit 0 is bound_ctrl and bit 1 is fi.
  Dpp8Selectors,
  DppFetchInactive,
  Dmask,
  Dimension,
  Unnormalized,
  R128,
  A16,
  Tfe,
  Lwe,
  D16,
};

/// LLVM's `cpol` bits. An atomic that returns a value is encoded with GLC whatever this says.
namespace cache {
constexpr unsigned kGlc = 1;
constexpr unsigned kSlc = 2;
constexpr unsigned kDlc = 4;
} // namespace cache

enum class Format : uint8_t {
  Pseudo,
  Sop1,
  Sop2,
  Sopc,
  Sopk,
  Sopp,
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Ds,
  Flat,
  Global,
  Scratch,
  Mubuf,
  Mtbuf,
  Mimg
};

/// What an opcode's suffix says, `_RTN` aside. VOP3P with DPP is E64Dpp or E64Dpp8.
enum class Variant : uint8_t {
  Plain,
  E32,
  E64,
  Dpp,
  Dpp8,
  E64Dpp,
  E64Dpp8,
  Imm,
  Sgpr,
  SgprImm,
  Saddr,
  Svs,
  St,
  Offset,
  Offen,
  Idxen,
  Bothen
};

struct OperandInfo {
  OperandClass operandClass;
  OperandType type;
  uint8_t dwords;           ///< 0 for a field, a lane mask and an image's data.
  bool tied : 1;            ///< A source that must be in the first result's register.
  bool earlyClobber : 1;    ///< A result that must not overlap a source.
  bool takesModifiers : 1;  ///< Negation and absolute value.
  bool hasModifierSlot : 1; ///< MIR text puts srcN_modifiers before it.
  bool tiedToSecond : 1;    ///< With `tied`: to the second result instead.
  OperandRole role;

  bool is16Bit() const {
    return type == OperandType::I16 || type == OperandType::F16 || type == OperandType::BF16;
  }
};

constexpr uint8_t kNoDualNumber = 0xff;
constexpr uint8_t kFirstDualNumberOnlyForY = 16;

struct OpcodeInfo {
  OpcodeFlags flags;
  uint8_t defCount = 0;
  uint8_t operandCount = 0;
  uint16_t latency = 0; ///< Cycles until a result can be used.
  uint16_t firstOperand = 0;
  Format format = Format::Pseudo;
  Variant variant = Variant::Plain;
  uint8_t dualNumber = kNoDualNumber; ///< The opcode number in a VOPD pair.
  /// Shared by an instruction's variants: the `_e64`, `_IMM`, `_OFFSET` or unsuffixed one.
  Opcode base = Opcode::None;
  Opcode e32 = Opcode::None;
  Opcode e64 = Opcode::None;
  Opcode commuted = Opcode::None; ///< Gives the same result with src0 and src1 exchanged.
  Opcode inverted = Opcode::None; ///< The compare with the opposite result.
};
static_assert(sizeof(OpcodeInfo) == 32);

extern const OpcodeInfo kOpcodeInfo[];
extern const OperandInfo kOperandInfo[];

inline const OpcodeInfo& info(Opcode opcode) {
  return kOpcodeInfo[static_cast<unsigned>(opcode)];
}
inline bool has(Opcode opcode, OpcodeFlag flag) {
  return info(opcode).flags.has(flag);
}
/// The enumerator's spelling.
std::string_view opcodeName(Opcode opcode);
/// The spelling in MIR text for GFX11, with any `_fake16` or `_gfx9`.
std::string_view mirName(Opcode opcode);
/// Without `_e32` or the like. Empty for a generic or pseudo opcode.
std::string_view mnemonic(Opcode opcode);
/// The stored operands of a machine opcode, results first. Empty for a generic or pseudo one.
/// An image instruction's addresses follow these: one tuple, or several registers (NSA).
inline std::span<const OperandInfo> operandInfo(Opcode opcode) {
  return {kOperandInfo + info(opcode).firstOperand, info(opcode).operandCount};
}
/// The position of the operand with that role, or -1.
inline int operandIndex(Opcode opcode, OperandRole role) {
  std::span<const OperandInfo> operands = operandInfo(opcode);
  for (size_t i = 0; i < operands.size(); ++i)
    if (operands[i].role == role)
      return static_cast<int>(i);
  return -1;
}

constexpr bool isDpp(Variant variant) {
  return variant >= Variant::Dpp && variant <= Variant::E64Dpp8;
}
/// Flat, global, scratch, buffer and image instructions.
constexpr bool isVectorMemory(Format format) {
  return format >= Format::Flat;
}

/// The number in the opcode field, or -1 if that generation has no such encoding.
int opcodeNumber(Opcode opcode, Generation generation);
bool isAvailable(Opcode opcode, const Subtarget& target);

// These give Opcode::None where there is no such opcode.

/// Another variant of the same instruction. `returnsValue` picks between an atomic's two forms.
Opcode withVariant(Opcode opcode, Variant variant, bool returnsValue = false);
/// The first variant with that encoding; `withVariant` gives the rest.
Opcode findOpcode(Generation generation, Format format, unsigned number);
/// The 32-bit opcode for a half of a VOPD pair.
Opcode findDualOpcode(unsigned number);
/// The base opcode for a lower-case mnemonic, or an older name of it, with no `_e32` or the like.
Opcode findMnemonic(std::string_view text);

} // namespace swell
