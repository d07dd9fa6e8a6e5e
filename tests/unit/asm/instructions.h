// Random instructions, and what llvm-mc makes of their text.
#pragma once

#include "asm/assembly_parser.h"
#include "asm/assembly_syntax.h"
#include "asm/decoder.h"
#include "asm/encoder.h"
#include "unit/llvm_tools.h"

#include <algorithm>
#include <random>

namespace swell {

inline Subtarget targetOf(std::string_view name, std::string_view features = "") {
  Subtarget target(findProcessor(name));
  target.applyFeatures(features);
  return target;
}

/// As llvm-mc shows them: `0x01,0x02`.
inline std::string bytesOf(const Encoding& encoding) {
  std::string text;
  for (unsigned i = 0; i < encoding.size * 4; ++i)
    text += fmt::format("{}{:#04x}", i == 0 ? "" : ",", encoding.words[i / 4] >> i % 4 * 8 & 0xff);
  return text;
}

/// The bytes, or the message that refuses the text.
inline std::string assembleOurselves(std::string_view text, const Subtarget& target) {
  try {
    std::vector<AssemblyStatement> statements = parseAssembly(text, target);
    if (statements.size() == 2)
      return bytesOf(encodeDual(statements[0].view(), statements[1].view(), target));
    return bytesOf(encode(statements.at(0).view(), target));
  } catch (const Error& error) {
    return error.what();
  }
}

/// What llvm-mc prints for each line. It is empty for one that is refused.
inline std::vector<std::string> askLlvm(const std::vector<std::string>& lines,
                                        const Subtarget& target, bool disassemble = false) {
  std::string input;
  for (const std::string& line : lines)
    input += disassemble ? "[" + line + "]\n[0xff,0x7f,0x80,0xbf]\n" : line + "\ns_nop 0x7fff\n";
  Workspace workspace;
  workspace.write("in.s", input);
  std::string output = workspace.run(fmt::format(
      "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu={} -mattr=+wavefrontsize{} --{} in.s 2>/dev/null "
      "|| true",
      target.processor->name, target.waveSize(), disassemble ? "disassemble" : "show-encoding"));
  std::vector<std::string> answers(1);
  for (std::string_view rest = output; !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(line.size() + 1);
    if (line.starts_with("\ts_nop 0x7fff"))
      answers.emplace_back();
    else if (size_t start = line.find("encoding: ["); start != std::string_view::npos)
      answers.back() =
          line.substr(start + sizeof "encoding: ", line.size() - start - sizeof "encoding: [");
    else if (disassemble && !line.empty() && answers.back().empty())
      answers.back() = line.substr(1);
  }
  SWELL_CHECK(answers.size() == lines.size() + 1);
  return answers;
}

class Generator {
public:
  explicit Generator(const Subtarget& target) : target_(target) {}

  /// The more draws have failed, the likelier each operand is to be of the plainest kind.
  AssemblyStatement make(Opcode opcode, unsigned failures = 0) {
    failures_ = failures;
    AssemblyStatement made{opcode};
    // llvm-mc has faults in the forms of the flat float atomics that return AGPRs.
    inAgprs_ = below(2) && !(has(opcode, OpcodeFlag::AtomicReturn) &&
                             mnemonic(opcode).find('f', 4) != std::string_view::npos);
    for (const OperandInfo& expected : operandInfo(opcode)) {
      bool isSum = has(opcode, OpcodeFlag::Matrix) && expected.role == Src2;
      bool isTied = expected.tied && !(isSum && below(2));
      Operand operand = isTied ? made.operands[expected.tiedToSecond] : pick(opcode, expected);
      made.operands.push_back(isTied ? operand
                                     : operand.with(modifiers(opcode, expected, operand)));
    }
    if (info(opcode).format == Format::Mimg)
      finishImage(made);
    made.flags.set(InstFlag::Clamp, has(opcode, OpcodeFlag::HasClamp) && below(2) && !isPlain());
    if (has(opcode, OpcodeFlag::HasOutputModifier) && below(2) && !isPlain())
      made.flags.set(
          std::array{InstFlag::Multiply2, InstFlag::Multiply4, InstFlag::Divide2}[below(3)]);
    return made;
  }

  unsigned below(unsigned limit) { return random_() % limit; }

private:
  using enum OperandRole;

  bool isPlain() { return below(4 + failures_) >= 4; }
  Operand sgprs(unsigned dwords) { return physical(reg::sgpr(4 * below(20)), dwords); }
  Operand anyScalar(unsigned dwords) {
    constexpr Register kSpecial[] = {reg::kVccLo, reg::kTtmp0 + 4, reg::kFlatScratchLo,
                                     reg::kExecLo, reg::kM0};
    return dwords <= 2 && below(4) == 0 ? physical(kSpecial[below(6 - dwords)], dwords)
                                        : sgprs(dwords);
  }

  void finishImage(AssemblyStatement& made) {
    Opcode opcode = made.opcode;
    auto at = [&](OperandRole role) -> uint32_t& {
      return made.operands[operandIndex(opcode, role)].payload;
    };
    std::string_view name = mnemonic(opcode);
    bool isAtomic = has(opcode, OpcodeFlag::Atomic);
    bool isMultisampled = name.starts_with("image_msaa");
    at(Dimension) = isMultisampled                       ? 6 + below(2)
                    : target_.atLeast(Generation::Gfx10) ? below(6)
                                                         : kPlainDimension;
    at(Dmask) = name.ends_with("cmpswap")                     ? 3
                : isAtomic || has(opcode, OpcodeFlag::Gather) ? 1
                                                              : 1 + below(15);
    at(D16) &= hasImageD16(opcode);
    at(Tfe) &= !has(opcode, OpcodeFlag::MayStore) && !(has(opcode, OpcodeFlag::Gather) && at(D16));
    at(Lwe) &= at(Tfe);
    at(A16) &= target_.atLeast(Generation::Gfx10);
    at(R128) = 0;
    for (unsigned i = 0; i < (has(opcode, OpcodeFlag::AtomicReturn) ? 2 : 1); ++i)
      made.operands[i].dwords = imageDataDwords(opcode, at(Dmask), at(D16), target_) + at(Tfe);
    unsigned dwords = imageAddressLayout(opcode, at(Dimension), at(A16)).dwords;
    unsigned count = below(2) ? std::min(dwords, maxImageAddresses(opcode, target_)) : 1;
    for (unsigned i = 0; i < count; ++i)
      made.operands.push_back(vgprs(i + 1 < count ? 1 : dwords - i));
  }

  Operand vgprs(unsigned dwords) {
    return physical(reg::vgpr(below(below(2) ? 120 : 220) & (isPlain() ? ~1u : ~0u)), dwords);
  }

  Operand constant(OperandType type) {
    if (type == OperandType::Mixed || type == OperandType::Bits || below(3) == 0)
      return imm(static_cast<int>(below(81)) - 16);
    uint64_t bits = below(2) ? inlineFloatBits(below(8), type) : 0x1234;
    if (type == OperandType::F64 || bits > UINT32_MAX)
      return {OperandKind::HighImmediate,
              static_cast<uint32_t>(bits > UINT32_MAX ? bits >> 32 : bits)};
    return imm(bits);
  }

  Operand field(Opcode opcode, OperandRole role) {
    if (isPlain() && role != Cbsz && role != Blgp && role != Literal &&
        info(opcode).variant != Variant::ImmCi && role != BufferFormat)
      return imm(role == DppControl   ? (target_.has(Feature::Gfx90aInsts) ? kRowBroadcast : 0)
                 : role == SdwaResult ? sdwa::kDword
                                      : 0);
    switch (role) {
    case Literal:
      return imm(0x1234);
    case CachePolicy:
      return imm(opcode == Opcode::BUFFER_WBL2 && !target_.has(Feature::Gfx940Insts)
                     ? 0
                     : below(32) & cache::knownBits(target_));
    case Offset:
      if (info(opcode).variant == Variant::ImmCi)
        return imm(0x12345);
      return imm(static_cast<int>(below(1 << below(24))) * (below(4) ? 1 : -1));
    case DppControl:
      return imm(below(2) ? below(0x170) : 0x130 + below(0x30));
    case SdwaResult:
    case SdwaSource0:
    case SdwaSource1:
    case Cbsz:
    case Blgp:
      return imm(below(7));
    case SdwaUnused:
      return imm(below(3));
    case ByteSelect:
      return imm(below(4));
    case ScaleSelect0:
    case ScaleSelect1:
      return imm(4 * below(4));
    case TruthTable:
      return imm(below(256));
    case BufferFormat:
      return imm(2 + below(60));
    case Abid:
    case Count:
    case DppRowMask:
    case DppBankMask:
      return imm(below(16));
    case DppBoundControl:
      return imm(below(4));
    case Gds:
    case IndexKey:
    case Unnormalized:
    case A16:
    case Tfe:
    case Lwe:
    case D16:
    case DppFetchInactive:
      return imm(below(2));
    case Dpp8Selectors:
      return imm(below(1 << 24));
    case Simm16:
      return imm(below(opcode == Opcode::S_DELAY_ALU ? 1 << 11 : 1 << 16));
    case Swizzle:
      return imm(0);
    default:
      return imm(below(64));
    }
  }

  Operand pick(Opcode opcode, const OperandInfo& expected) {
    if (mnemonic(opcode).starts_with("s_waitcnt_") && expected.role == Sdst)
      return physical(reg::kNull);
    if (opcodeName(opcode).ends_with("_IMM") && info(opcode).format == Format::Sop1 &&
        expected.role == Src0)
      return imm(static_cast<int>(below(8)) - 2);
    if (has(opcode, OpcodeFlag::Matrix) && expected.tied && below(2))
      return imm(below(4));
    if (needsAgpr(opcode, expected, target_) ||
        (takesAgpr(opcode, expected, target_) &&
         (isSource(expected.role) && !expected.tied ? below(2) : inAgprs_)))
      return physical(reg::agpr(2 * below(100)), expected.dwords);
    switch (expected.operandClass) {
    case OperandClass::Vgpr:
      return vgprs(expected.dwords);
    case OperandClass::Sgpr:
      return sgprs(expected.dwords);
    case OperandClass::LaneMask:
      return isPlain() ? physical(reg::kVccLo, target_.laneMaskDwords())
                       : sgprs(target_.laneMaskDwords());
    case OperandClass::VectorSource:
      if (below(2) || isPlain())
        return vgprs(expected.dwords);
      [[fallthrough]];
    case OperandClass::ScalarSource:
      if (info(opcode).format == Format::Smem || isPlain())
        return sgprs(expected.dwords);
      // llvm-mc counts VCC twice if it is both named and implied.
      if (has(opcode, OpcodeFlag::ReadsVcc) && below(2))
        return sgprs(expected.dwords);
      return below(2) && !has(opcode, OpcodeFlag::ReadsVcc) ? anyScalar(expected.dwords)
                                                            : constant(expected.type);
    default:
      return field(opcode, expected.role);
    }
  }

  Operand::Modifiers modifiers(Opcode opcode, const OperandInfo& expected, Operand operand) {
    Operand::Modifiers flags;
    if (isPlain() && !has(opcode, OpcodeFlag::HasOpSelHi))
      return flags;
    bool isSigned = expected.takesModifiers && info(opcode).variant != Variant::Dpp8;
    bool isIntegerDot = has(opcode, OpcodeFlag::HasNegLoHi) &&
                        (!has(opcode, OpcodeFlag::HasOpSelHi) || has(opcode, OpcodeFlag::Matrix));
    flags.set(OperandFlag::Neg, isSigned && below(2) && (!isIntegerDot || expected.role != Src2));
    flags.set(OperandFlag::Abs, isSigned && below(2) && !isIntegerDot);
    if (namesHalves(opcode, target_) && expected.is16Bit() && operand.isRegister())
      flags.set(OperandFlag::OpSel, below(2));
    else if (info(opcode).variant == Variant::E64 && has(opcode, OpcodeFlag::HasOpSel) &&
             !target_.atLeast(Generation::Gfx11) && expected.operandClass != OperandClass::Field)
      flags.set(OperandFlag::OpSel, below(4) == 0);
    if (info(opcode).variant == Variant::Sdwa && expected.hasModifierSlot && !isSigned)
      flags.set(OperandFlag::Sext, below(2));
    if (has(opcode, OpcodeFlag::HasOpSelHi) && isSource(expected.role) && !isIntegerDot) {
      bool isDot = mnemonic(opcode).starts_with("v_dot");
      flags.set(OperandFlag::OpSel, !isDot && below(2));
      flags.set(OperandFlag::OpSelHi, isDot || below(2));
    }
    return flags;
  }

  const Subtarget& target_;
  unsigned failures_ = 0;
  bool inAgprs_ = false;
  std::mt19937 random_{1};
};

} // namespace swell
