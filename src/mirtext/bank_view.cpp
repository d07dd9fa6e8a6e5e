// How a function in register banks is printed. In memory a vector instruction reads SGPRs as they
// are, and a uniform boolean is an s1. LLVM wants a copy of each such source in the vector bank,
// and the boolean widened to s32. The lines that say so are marked `inline`, and the reader drops
// them.
#include "mirtext/instruction_writer.h"

#include "mir/spelling.h"
#include "regbank/scalar_forms.h"

#include <algorithm>

namespace swell {

using enum Opcode;

std::string InstructionWriter::writeInBanks(const Inst& inst) {
  constexpr Opcode kLeftAlone[] = {G_INTRINSIC, G_PHI,  G_SI_CALL, G_CONSTANT, G_IMPLICIT_DEF,
                                   G_TRUNC,     G_ZEXT, G_SEXT,    G_ANYEXT,   G_FREEZE};
  auto isUniformBoolean = [&](Operand operand) {
    return operand.isValue() && function_.type(operand.value()) == s1 &&
           function_.bank(operand.value()) == Bank::Sgpr;
  };
  bool leavesVcc = inst.opcode == COPY && isUniformBoolean(inst[0]) && inst[1].isValue() &&
                   function_.bank(inst.source(0)) == Bank::Vcc;
  if (!leavesVcc &&
      (!inst.is(OpcodeFlag::Generic) || std::ranges::count(kLeftAlone, inst.opcode) != 0))
    return write(inst);

  bool isVector = inst.defCount > 0 ? function_.bank(inst.result()) != Bank::Sgpr
                                    : inst.is(OpcodeFlag::MayStore);
  SmallVector<unsigned, 2> scalars = scalarOnlyOperands(function_, inst);
  if (inst.opcode == G_EXTRACT_VECTOR_ELT || inst.opcode == G_INSERT_VECTOR_ELT)
    scalars.push_back(inst.operandCount - 1);
  std::string before;
  std::string after;
  for (unsigned i = 0; i < inst.operandCount; ++i) {
    bool isDef = i < inst.defCount;
    if (!inst[i].isValue() || function_.bank(inst[i].value()) != Bank::Sgpr ||
        !(isUniformBoolean(inst[i]) || (isVector && !isDef)) ||
        std::ranges::any_of(scalars, [&](unsigned kept) { return inst[kept] == inst[i]; }) ||
        std::ranges::count(aliases_, inst[i].value(), &Alias::value) != 0)
      continue;
    Type type = function_.type(inst[i].value());
    std::string name = fmt::format("%inline{}", aliasCount_++);
    std::string declared = fmt::format("{}:{}", name,
                                       !isVector || isDef ? "sgpr(s32)"
                                       : type == s1 ? "vcc(s1)"
                                                    : fmt::format("vgpr({})", toString(type)));
    bool isLogic = inst.opcode == G_AND || inst.opcode == G_OR || inst.opcode == G_XOR;
    if (isDef)
      after +=
          fmt::format("\n    {} = G_TRUNC {} {} inline", text(inst[i], true), name, kNotePrefix);
    else
      before += fmt::format("{} = {} {} {} inline\n    ", declared,
                            isVector  ? "COPY"
                            : isLogic ? "G_ANYEXT"
                                      : "G_ZEXT",
                            text(inst[i]), kNotePrefix);

    aliases_.push_back({inst[i].value(), isDef ? declared : name});
  }
  Inst shown = inst;
  shown.opcode = leavesVcc ? G_AMDGPU_COPY_SCC_VCC : inst.opcode;
  std::string line = write(shown);
  aliases_.clear();
  return before + line + after;
}

} // namespace swell
