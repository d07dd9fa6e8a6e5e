#include "regalloc/vector_budget.h"

#include "analysis/register_access.h"
#include "mir/module.h"
#include "regalloc/register_rules.h"

#include <algorithm>

namespace swell {
namespace {

/// A function must preserve the AGPRs beyond these.
constexpr unsigned kCallerSaved = 32;

bool takesAgprs(const InlineAssembly& assembly) {
  return std::ranges::count(assembly.constraints, Bank::Agpr, &InlineAssembly::Constraint::bank) !=
         0;
}

/// Does the text itself name one, as `a3`, `a[0:3]` or `acc3`?
bool spellsAgpr(std::string_view text) {
  auto isInWord = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; };
  for (size_t i = text.find('a'); i != std::string_view::npos; i = text.find('a', i + 1)) {
    std::string_view rest = text.substr(text.substr(i).starts_with("acc") ? i + 3 : i + 1);
    if ((i == 0 || !isInWord(text[i - 1])) && rest.find_first_of("0123456789[$") == 0)
      return true;
  }
  return false;
}

/// One more than the last AGPR that an operand names.
unsigned endOfAgprs(const Inst& inst) {
  unsigned end = 0;
  for (Operand operand : inst.uses())
    if (isAgpr(operand))
      end = std::max<unsigned>(end, operand.reg() + operand.dwords - reg::kAgpr0);
  return end;
}

unsigned agprsOfAssembly(const Module& module, const Inst& inst) {
  constexpr unsigned kWidestOperand = 32;
  unsigned count = endOfAgprs(inst);
  for (const auto& constraint : module.inlineAssembly[inst[inst.defCount].immediate()].constraints)
    if (constraint.bank == Bank::Agpr)
      count = std::max(count, constraint.fixed == reg::kNone
                                  ? kCallerSaved
                                  : constraint.fixed - reg::kAgpr0 + kWidestOperand);
  return count;
}

} // namespace

unsigned countCalleeAgprs(const Module& module) {
  unsigned count = 0;
  for (const Global& global : module.globals) {
    if (module.inlineAssembly.empty() || !global.function || global.function->info.isEntry())
      continue;
    for (const Block& block : global.function->blocks)
      for (InstId id : block.insts)
        if (const Inst& inst = (*global.function)[id]; inst.opcode == Opcode::INLINEASM)
          count = std::max(count, agprsOfAssembly(module, inst));
  }
  return count;
}

VectorBudget::VectorBudget(const Function& function)
    : function_(function), vgprs_(function.target.vgprsForWaves(requiredWaves(function))) {
  const Subtarget& target = function.target;
  const FunctionInfo& own = function.info;
  bool hasAgprs = target.has(Feature::Matrix);
  if (!hasAgprs && !target.atLeast(Generation::Gfx11))
    return;
  mayBorrow_ = hasAgprs && own.isEntry() && own.maxVgprs == 0;
  // A callee's AGPRs come out of the same share.
  unsigned clobbered = own.hasCalls() ? function.module.calleeAgprs : 0;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      hasProducts_ |= inst.is(OpcodeFlag::Matrix);
      if (hasAgprs && inst.opcode == Opcode::INLINEASM) {
        const InlineAssembly& assembly =
            function.module.inlineAssembly[inst[inst.defCount].immediate()];
        mayBorrow_ &= !spellsAgpr(assembly.text);
        clobbered = std::max(clobbered, endOfAgprs(inst));
        needsAgprs_ |= takesAgprs(assembly);
      } else if (hasAgprs && (info(inst.opcode).format == Format::Vop3p ||
                              inst.opcode == Opcode::V_ACCVGPR_MOV_B32)) {
        needsAgprs_ |= std::ranges::any_of(operandInfo(inst.opcode), [&](const OperandInfo& each) {
          return needsAgpr(inst.opcode, each, target);
        });
      }
    }
  }
  if (!target.has(Feature::Gfx90aInsts)) {
    agprs_ = hasAgprs ? vgprs_ : 0;
    return;
  }
  unsigned granule = target.processor->vgprGranule;
  unsigned share = target.processor->vgprsPerSimd / requiredWaves(function) / granule * granule;
  if (needsAgprs_)
    vgprs_ = std::min(vgprs_, share / 2);
  constexpr unsigned kFewestVgprs = 16;
  if (clobbered + kFewestVgprs <= share)
    vgprs_ = std::min<unsigned>(vgprs_, share - alignUp(clobbered, 4));
  agprs_ = share - std::min<unsigned>(share, alignUp(vgprs_, 4));
  if (!own.isEntry())
    agprs_ = std::min(agprs_, kCallerSaved);
}

unsigned VectorBudget::vgprs(unsigned setAside) const {
  const FunctionInfo& own = function_.info;
  // A call passes arguments in v0 to v31, and preserves nothing below v40.
  unsigned fewest = (own.isKernel() && !own.hasCalls() ? 16 : 48) + setAside;
  return own.maxVgprs ? std::min(vgprs_, std::max<unsigned>(own.maxVgprs, fewest)) : vgprs_;
}

unsigned VectorBudget::agprsForValues(uint32_t pressure) const {
  return needsAgprs_ || (mayBorrow_ && pressure > vgprs_) ? agprs_ : 0;
}

unsigned VectorBudget::agprsForSlots(unsigned taken) const {
  return mayBorrow_ ? agprs_ - std::min(agprs_, taken) : 0;
}

RegisterSet VectorBudget::agprsToSave(RegisterSet written) const {
  const Module& module = function_.module;
  if (function_.info.isEntry() || module.globals[function_.global].hasKnownCallers ||
      !function_.target.has(Feature::Gfx90aInsts))
    return {};
  if (function_.info.hasCalls())
    written |= RegisterSet::range(RegisterSet::kFirstAgpr,
                                  std::min(module.calleeAgprs, RegisterSet::kFirstAgpr));
  return written - RegisterSet::range(0, RegisterSet::kFirstAgpr + kCallerSaved);
}

bool VectorBudget::isPlanned() const {
  return (hasProducts_ || needsAgprs_ || function_.info.hasCalls()) && function_.optimizing();
}

} // namespace swell
