// The one table of opcodes, which the selector, printer, encoder and decoder all read.
// Machine opcodes are generated from the files in target/opcodes/.
#pragma once

#include "support/bits.h"
#include "target/processor.h"

#include <span>
#include <string>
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
  // Families of generic opcodes.
  IntegerOperation, ///< It regroups bits or computes with integers, so no float mode affects it.
  FloatOperation,   ///< One of the IR's operations on floats, all of whose sources can be folded.
  ThroughPointer,   ///< One load, store or atomic through a pointer.
  AtomicUpdate,     ///< An `atomicrmw`,
  FloatData,        ///< and one of floats.
  ThroughBuffer,    ///< One through a buffer descriptor.
  // The unit that runs a machine opcode.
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
  Matrix,       ///< WMMA, SWMMAC, MFMA and SMFMAC.
  Mfma,         ///< MFMA and SMFMAC, which run in CDNA's matrix unit.
  Xdl,          ///< An MFMA that the gfx940 family runs in its XDL pipeline.
  Dot,
  LoadsToLds, ///< A load with no result, whose data goes to LDS at the address in M0.
  /// A DS instruction that checks its address against M0 before GFX9. There it stores M0 as an
  /// implicit operand.
  BoundedByM0,
  Gather,    ///< An image instruction that returns four values whatever its dmask.
  AlwaysGds, ///< A DS instruction with no `gds` operand, because that bit is always set.
  /// From GFX11, its 16-bit VGPR operands name a half: `.l`, or `.h` with OpSel. The 32-bit
  /// encodings spend a register number's top bit on that, and so reach only v0 to v127.
  HalfRegisters,
  ReversedSubtraction, ///< An integer `v_subrev` or `v_subbrev`; see `dppSource`.
  ReversedShift,
  // Modifiers, which instructions hold as flags. MIR text puts clamp and omod after the last
  // source, then any TiedInput that follows it, then op_sel, op_sel_hi, neg_lo and neg_hi.
  HasClamp,
  HasOutputModifier,
  HasOpSel,
  HasOpSelHi,
  HasNegLoHi,
  LacksNegHi, ///< With HasNegLoHi: only neg_lo, which says that an integer source is signed.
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
  Agpr, ///< Only an AGPR.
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
  V2I32, ///< Two registers, but a constant has 32 bits.
  V2F32,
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
  SdwaResult, ///< These four hold the values in `sdwa`.
  SdwaUnused,
  SdwaSource0,
  SdwaSource1,
  TruthTable, ///< Of BITOP3: bit `src0 * 4 + src1 * 2 + src2`.
  ByteSelect,
  IndexKey, ///< The part of SWMMAC's index register that is used.
  Cbsz,
  Abid,
  Blgp,
  Scale0, ///< The scales of a scaled MFMA's A and B.
  Scale1,
  ScaleSelect0, ///< The byte of that scale, times 4.
  ScaleSelect1,
  Count, ///< A prefetch's length, or the operands that S_SET_GPR_IDX_ON indexes.
  Dmask,
  Dimension,
  Unnormalized,
  R128,
  A16,
  Tfe,
  Lwe,
  D16,
};

/// LLVM's `cpol` bits for each generation. Bit 0 of an atomic's says whether it returns a value,
/// and is encoded from the opcode whatever the operand says.
namespace cache {
constexpr unsigned kGlc = 1;
constexpr unsigned kSlc = 2;
constexpr unsigned kDlc = 4;  ///< GFX10 and GFX11.
constexpr unsigned kScc = 16; ///< gfx90a.
// The gfx940 family's names for the same bits. Its scalar loads keep GLC.
constexpr unsigned kSc0 = kGlc;
constexpr unsigned kNt = kSlc;
constexpr unsigned kSc1 = kScc;
// GFX12 has a temporal hint and a scope instead.
constexpr unsigned kHintMask = 7;
constexpr unsigned kHintNonTemporal = 1;
constexpr unsigned kHintHighTemporal = 2;
constexpr unsigned kHintLastUse = 3; ///< For a store, write-back. At system scope, bypass.
constexpr unsigned kHintAtomicReturn = 1;
constexpr unsigned kHintAtomicNonTemporal = 2;
constexpr unsigned kScopeMask = 3 << 3;
constexpr unsigned kScopeCu = 0 << 3;
constexpr unsigned kScopeSe = 1 << 3;
constexpr unsigned kScopeDevice = 2 << 3;
constexpr unsigned kScopeSystem = 3 << 3;
/// In an intrinsic's cache policy. No instruction has such a bit.
constexpr unsigned kVolatileInIntrinsic = 1u << 31;

/// The bits that a vector memory instruction can have.
inline unsigned knownBits(const Subtarget& target) {
  if (target.atLeast(Generation::Gfx12))
    return kHintMask | kScopeMask;
  return kGlc | kSlc | (target.atLeast(Generation::Gfx10) ? kDlc : 0) |
         (target.has(Feature::Gfx90aInsts) ? kScc : 0);
}
} // namespace cache

namespace sdwa {
// The part of a source that is read, or of the result that is written.
constexpr unsigned kByte0 = 0;
constexpr unsigned kWord0 = 4;
constexpr unsigned kWord1 = 5;
constexpr unsigned kDword = 6;
// What becomes of the rest of the result.
constexpr unsigned kPad = 0;
constexpr unsigned kSignExtend = 1;
constexpr unsigned kPreserve = 2;
} // namespace sdwa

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
  Bothen,
  Addr64,
  ImmCi, ///< GFX7's scalar load with a 32-bit offset.
  Sdwa,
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
  bool mayBeAgpr : 1;       ///< On some processor; ask `takesAgpr`.
  OperandRole role;

  bool is16Bit() const {
    return type == OperandType::I16 || type == OperandType::F16 || type == OperandType::BF16;
  }
};

constexpr uint8_t kNoDualNumber = 0xff;
constexpr uint8_t kFirstDualNumberOnlyForY = 16;

struct OpcodeInfo {
  OpcodeFlags flags;
  /// A bit for each InstructionSet that has it; the top two are for wave32 and wave64.
  uint32_t availability = 0;
  uint8_t defCount = 0;
  uint8_t operandCount = 0;
  uint16_t latency = 0; ///< Cycles until a result can be used, on GFX11.
  uint16_t firstOperand = 0;
  Format format = Format::Pseudo;
  Variant variant = Variant::Plain;
  uint8_t dualNumber = kNoDualNumber; ///< The opcode number in a VOPD pair.
  Feature needs = Feature::Count;     ///< A feature whose removal takes the opcode away, if any.
  /// Shared by an instruction's variants: the `_e64`, `_IMM`, `_OFFSET` or unsuffixed one.
  Opcode base = Opcode::None;
  Opcode e32 = Opcode::None; ///< Like the rest, it may not be available where this opcode is.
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
/// The spelling in MIR text, with any `_fake16` or `_gfx9`, less what the operands decide.
std::string mirName(Opcode opcode, const Subtarget& target);
/// Without `_e32` or the like. Empty for a generic or pseudo opcode.
std::string_view mnemonic(Opcode opcode, const Subtarget& target);
/// One mnemonic for all processors: GFX11's, or else that of the last to have the instruction.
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
/// The source that DPP takes from another lane. The manuals say that it is always the first, but
/// the hardware exchanges the sources of some reversed opcodes before it applies DPP.
inline OperandRole dppSource(Opcode opcode, const Subtarget& target) {
  bool isExchanged = has(opcode, OpcodeFlag::ReversedSubtraction) ||
                     (has(opcode, OpcodeFlag::ReversedShift) && !target.atLeast(Generation::Gfx11));
  return isExchanged ? OperandRole::Src1 : OperandRole::Src0;
}
/// Flat, global, scratch, buffer and image instructions.
constexpr bool isVectorMemory(Format format) {
  return format >= Format::Flat;
}

/// False for a generic or pseudo opcode.
inline bool isAvailable(Opcode opcode, const Subtarget& target) {
  uint32_t wanted = 1u << static_cast<unsigned>(target.processor->instructionSet) |
                    1u << (target.has(Feature::Wave64) ? 31 : 30);
  const OpcodeInfo& row = info(opcode);
  return (row.availability & wanted) == wanted &&
         (row.needs == Feature::Count || target.has(row.needs));
}
/// For a message: that the processor has no `what`, or that a feature or the wave size rules it
/// out.
std::string whyUnavailable(Opcode opcode, std::string_view what, const Subtarget& target);
inline bool hasShortForm(Opcode opcode, const Subtarget& target) {
  return info(opcode).e32 != Opcode::None && isAvailable(info(opcode).e32, target);
}

/// The opcode's flags, with the implicit operands that it has on this processor.
inline OpcodeFlags opcodeFlags(Opcode opcode, const Subtarget& target) {
  OpcodeFlags flags = info(opcode).flags;
  if (flags.has(OpcodeFlag::BoundedByM0) && target.has(Feature::LdsNeedsM0))
    flags.set(OpcodeFlag::ReadsM0);
  return flags;
}

/// An instruction's result and data, or an MFMA's result and accumulator, are all AGPRs or none.
inline bool takesAgpr(Opcode opcode, const OperandInfo& operand, const Subtarget& target) {
  return operand.operandClass == OperandClass::Agpr ||
         (operand.mayBeAgpr && (has(opcode, OpcodeFlag::Mfma) || target.has(Feature::Gfx90aInsts)));
}
/// gfx908's MFMA accumulates only in AGPRs.
inline bool needsAgpr(Opcode opcode, const OperandInfo& operand, const Subtarget& target) {
  bool accumulates = operand.role == OperandRole::Vdst || operand.tied;
  return operand.operandClass == OperandClass::Agpr ||
         (has(opcode, OpcodeFlag::Mfma) && accumulates && !target.has(Feature::Gfx90aInsts));
}

/// In an opcode's number: the `lds` bit of a load, or the prefix of a scaled MFMA.
constexpr unsigned kExtendedNumber = 0x100;
/// The number in the opcode field, or -1 if the opcode is not available.
int opcodeNumber(Opcode opcode, const Subtarget& target);
/// The passes, of four cycles each, that an MFMA takes. Zero for any other opcode.
unsigned matrixPasses(Opcode opcode, const Subtarget& target);

// These give Opcode::None where there is no such opcode.

/// Another variant of the same instruction. `returnsValue` picks between an atomic's two forms.
Opcode withVariant(Opcode opcode, Variant variant, bool returnsValue = false);
/// The first available variant with that encoding; `withVariant` gives the rest.
Opcode findOpcode(const Subtarget& target, Format format, unsigned number);
/// The 32-bit opcode for a half of a VOPD pair.
Opcode findDualOpcode(unsigned number);
/// An opcode with that mnemonic on some processor, and for choice on this one.
Opcode findMnemonicAnywhere(std::string_view text, const Subtarget& target);
/// The base opcode for a lower-case mnemonic, or another generation's name for it, with no `_e32`
/// or the like. Some variant of it is available.
Opcode findMnemonic(std::string_view text, const Subtarget& target);

} // namespace swell
