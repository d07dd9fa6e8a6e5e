// The one table of opcodes, which the selector, printer, encoder and decoder all read.
// Machine opcodes are generated from the files in target/opcodes/.
#pragma once

#include "support/bits.h"

#include <span>
#include <string_view>

namespace swell {

enum class Opcode : uint16_t {
#define SWELL_OPCODE(name, ...) name,
#include "target/generic_opcodes.def"
};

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
enum class OperandType : uint8_t { Bits, I16, F16, V2I16, V2F16, I32, F32, I64, F64 };

struct OperandInfo {
  OperandClass operandClass;
  OperandType type;
  uint8_t dwords;
  bool tied : 1;           ///< A source that must be in the first result's register.
  bool earlyClobber : 1;   ///< A result that must not overlap a source.
  bool takesModifiers : 1; ///< Negation and absolute value.
};

struct OpcodeInfo {
  OpcodeFlags flags;
  uint8_t defCount;
  uint8_t latency; ///< Cycles until a result can be used.
};

extern const OpcodeInfo kOpcodeInfo[];

inline const OpcodeInfo& info(Opcode opcode) {
  return kOpcodeInfo[static_cast<unsigned>(opcode)];
}
inline bool has(Opcode opcode, OpcodeFlag flag) {
  return info(opcode).flags.has(flag);
}
std::string_view mirName(Opcode opcode);
/// The stored operands of a machine opcode, results first. Empty for a generic or pseudo one.
std::span<const OperandInfo> operandInfo(Opcode opcode);

} // namespace swell
