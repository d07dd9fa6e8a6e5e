#include "regalloc/accesses.h"

#include "mir/module.h"
#include "regalloc/affinity.h"

namespace swell {

namespace {

/// On GFX11.0 no 64-bit multiply-add may write over a source, whatever the constraints allow.
bool hidesEarlyClobber(const InlineAssembly& assembly, const Subtarget& target) {
  return target.has(Feature::MadIntraForwardingBug) &&
         (assembly.text.find("v_mad_u64_u32") != std::string::npos ||
          assembly.text.find("v_mad_i64_i32") != std::string::npos);
}

} // namespace

bool isEarlyClobber(const Subtarget& target, const Inst& inst, const OperandInfo& operand) {
  Opcode base = info(inst.opcode).base;
  if (operand.earlyClobber)
    return (base != Opcode::V_MAD_U64_U32_e64 && base != Opcode::V_MAD_I64_I32_e64) ||
           target.has(Feature::MadIntraForwardingBug);
  if (operand.operandClass == OperandClass::LaneMask)
    return target.runsInTwoPasses();
  // A scalar load that is replayed after a page fault may already have written some dwords.
  return operand.role == OperandRole::Sdst && operand.dwords > 1 &&
         info(inst.opcode).format == Format::Smem && target.has(Feature::Xnack);
}

bool isReplayable(const Subtarget& target, const Inst& inst) {
  Format format = info(inst.opcode).format;
  return target.has(Feature::Xnack) && (format == Format::Smem || isVectorMemory(format));
}

/// A memory instruction's result and data are all AGPRs or none, so only one of them has a choice.
static RegisterClass classOf(const Subtarget& target, Opcode opcode, const OperandInfo& operand) {
  if (needsAgpr(opcode, operand, target))
    return RegisterClass::Agpr;
  if (!takesAgpr(opcode, operand, target))
    return RegisterClass::Plain;
  auto choices = std::ranges::count_if(operandInfo(opcode),
                                       [](const OperandInfo& each) { return each.mayBeAgpr; });
  return choices == 1 || has(opcode, OpcodeFlag::Mfma) ? RegisterClass::Either
                                                       : RegisterClass::Plain;
}

void Accesses::collect(const Function& function, const RegisterUnits& units,
                       const RegisterRules& rules, const Inst& inst, RegisterFile file) {
  defs.clear();
  uses.clear();
  clobbers = {};
  isConstrained = false;
  std::span<const OperandInfo> table = operandInfo(inst.opcode);
  const InlineAssembly* assembly =
      inst.opcode == Opcode::INLINEASM
          ? &function.module.inlineAssembly[inst[inst.defCount].immediate()]
          : nullptr;
  bool readsData = false;
  auto inFile = [&](Register r) { return reg::isVector(r) == (file == RegisterFile::Vector); };
  if (inst.opcode == Opcode::SI_CALL) {
    clobbers = rules.overwrittenBy(inst, file);
    isConstrained = true;
  }
  for (unsigned i = 0; i < inst.operandCount; ++i) {
    Operand& operand = inst[i];
    // M0 is never allocated, but inline assembly can leave a value there.
    if (operand.isRegister() && inFile(operand.reg()) &&
        (i < inst.defCount ? operand.reg() == reg::kM0
                           : assembly && operand.has(OperandFlag::ImplicitDef))) {
      clobbers |= RegisterSet::range(operand.reg() - firstRegister(file), operand.dwords);
      isConstrained = true;
    }
    if (!operand.isValue() || units.fileOf(operand) != file)
      continue;
    bool isDef = i < inst.defCount || operand.has(OperandFlag::ImplicitDef);
    size_t position = uses.size();
    Access& access = (isDef ? defs : uses).emplace_back(&operand, units.of(operand));
    Register fixed = reg::kNone;
    int tiedTo = -1;
    if (operand.has(OperandFlag::Implicit)) {
      fixed = inst[i + 1].reg();
    } else if (assembly) {
      const InlineAssembly::Constraint& constraint = assembly->constraints[i - (i > inst.defCount)];
      tiedTo = constraint.tiedTo;
      const InlineAssembly::Constraint& own =
          tiedTo >= 0 ? assembly->constraints[tiedTo] : constraint;
      fixed = own.fixed;
      if (own.bank == Bank::Agpr)
        access.registerClass = RegisterClass::Agpr;
      access.earlyClobber =
          constraint.earlyClobber ||
          (isDef && file == RegisterFile::Vector && hidesEarlyClobber(*assembly, function.target));
    } else if (i >= table.size()) {
      tiedTo = tiedResult(inst, i);
    } else {
      tiedTo = tiedResult(inst, i);
      if (table[i].mayBeAgpr || table[i].operandClass == OperandClass::Agpr)
        access.registerClass = classOf(function.target, inst.opcode, table[i]);
      access.earlyClobber = isDef && isEarlyClobber(function.target, inst, table[i]);
      readsData |= !isDef && table[i].operandClass != OperandClass::LaneMask;
    }
    if (fixed != reg::kNone) {
      access.fixed = fixed - firstRegister(file);
      isConstrained = true;
    }
    for (unsigned def = 0; tiedTo >= 0 && def + isDef < defs.size(); ++def) {
      if (defs[def].operand == &inst[tiedTo]) {
        access.partner = static_cast<int16_t>(def);
        defs[def].partner = static_cast<int16_t>(position);
      }
    }
  }
  // A carry out may replace the carry in, of which each pass of a wave64 reads only its own half.
  if (file == RegisterFile::Scalar && !readsData && !defs.empty() && inst.is(OpcodeFlag::Valu))
    defs.back().earlyClobber = false;
}

} // namespace swell
