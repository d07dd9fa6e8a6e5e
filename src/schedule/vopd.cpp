// Joins neighbouring vector instructions into VOPD pairs. The halves share the register file's
// ports, one literal and the constant bus. Before: instructions have their 32-bit encodings.
#include "schedule/vopd.h"

#include "analysis/register_access.h"
#include "target/inline_constants.h"

namespace swell {
namespace {

// The first bit of each group in DualProfile::ports.
constexpr unsigned kSource0Ports = 0;
constexpr unsigned kSource1Ports = 4;
constexpr unsigned kSource2Ports = 8;
constexpr unsigned kResultPorts = 10;
constexpr unsigned kSharedScalarLimit = 2;

uint16_t port(Operand operand, unsigned group, unsigned banks) {
  return isVgpr(operand) ? 1u << (group + (operand.reg() & (banks - 1))) : 0;
}

bool fitsConstantBus(const DualProfile& a, const DualProfile& b) {
  if (!a.literal.isNone() && !b.literal.isNone() && a.literal != b.literal)
    return false;
  unsigned count = a.scalarCount + (a.literal.isNone() && b.literal.isNone() ? 0 : 1);
  for (unsigned i = 0; i < b.scalarCount; ++i) {
    bool isShared = false;
    for (unsigned k = 0; k < a.scalarCount; ++k)
      isShared |= a.scalars[k] == b.scalars[i];
    count += isShared ? 0 : 1;
  }
  return count <= kSharedScalarLimit;
}

/// Implicit operands count too: one may define the whole tuple that a result belongs to.
bool feeds(const Inst& writer, const Inst& reader) {
  bool found = false;
  forEachWrite(writer,
               [&](Register first, unsigned dwords) { found |= reads(reader, first, dwords); });
  return found;
}

void exchangeSources(Inst& inst) {
  std::swap(inst[1], inst[2]);
  inst.opcode = info(inst.opcode).commuted;
}

} // namespace

DualProfile dualProfile(const Inst& inst, const Subtarget& target) {
  const OpcodeInfo& row = info(inst.opcode);
  if (row.dualNumber == kNoDualNumber || isJoinedToNext(inst) || inst.has(InstFlag::SideEffects))
    return {};
  DualProfile profile;
  profile.canLead = row.dualNumber < kFirstDualNumberOnlyForY;
  profile.isFreeMove = inst.opcode == Opcode::V_MOV_B32_e32 && target.atLeast(Generation::Gfx12);
  Operand source0 = inst[1];
  Operand source1 = row.format == Format::Vop1 ? Operand() : inst[2];
  Operand source2 = row.operandCount > 3 ? inst[3] : Operand();

  bool hasK = inst.opcode == Opcode::V_FMAAK_F32 || inst.opcode == Opcode::V_FMAMK_F32;
  if (hasK)
    profile.literal = inst.opcode == Opcode::V_FMAAK_F32 ? source2 : source1;
  if (source0.isRegister()) {
    if (!isVgpr(source0) && source0.reg() != reg::kNull)
      profile.scalars[profile.scalarCount++] = source0.reg();
  } else if (!source0.isImmediate() ||
             !isInlineConstant(source0.payload, operandInfo(inst.opcode)[1].type)) {
    profile.literal = source0;
  }
  if (row.flags.has(OpcodeFlag::ReadsVcc))
    profile.scalars[profile.scalarCount++] = reg::kVccLo;

  // With the erratum, sources of one parity in one slot can lose an interlock.
  unsigned banks = target.has(Feature::VopdSrcParityHazard) ? 2 : 4;
  uint16_t fixed = port(inst[0], kResultPorts, 2) | port(source2, kSource2Ports, 2);
  profile.ports[0] =
      fixed | port(source0, kSource0Ports, banks) | port(source1, kSource1Ports, banks);
  if (row.commuted != Opcode::None && isVgpr(source0) && isVgpr(source1))
    profile.ports[1] =
        fixed | port(source1, kSource0Ports, banks) | port(source0, kSource1Ports, banks);
  return profile;
}

std::optional<DualPlan> planDual(const Inst& first, const DualProfile& firstProfile,
                                 const Inst& second, const DualProfile& secondProfile) {
  if (!firstProfile.canLead && !secondProfile.canLead)
    return std::nullopt;
  for (unsigned forms = 0; forms < 4; ++forms) {
    uint16_t a = firstProfile.ports[forms >> 1];
    uint16_t b = secondProfile.ports[forms & 1];
    bool areMoves = firstProfile.isFreeMove && secondProfile.isFreeMove;
    if (a == 0 || b == 0 || (a & b) >> (areMoves ? kResultPorts : 0) != 0)
      continue;
    bool secondLeads = !firstProfile.canLead;
    if (!fitsConstantBus(firstProfile, secondProfile) || feeds(first, second) ||
        (secondLeads && feeds(second, first)))
      return std::nullopt;
    return DualPlan{(forms >> 1) != 0, (forms & 1) != 0, secondLeads};
  }
  return std::nullopt;
}

void createVopd(Function& function) {
  if (!hasVopd(function.target))
    return;
  for (Block& block : function.blocks) {
    DualProfile previous;
    for (size_t i = 0; i < block.insts.size(); ++i) {
      Inst& second = function[block.insts[i]];
      if (info(second.opcode).dualNumber == kNoDualNumber ||
          (i != 0 && isJoinedToNext(function[block.insts[i - 1]]))) {
        previous = {};
        continue;
      }
      DualProfile profile = dualProfile(second, function.target);
      std::optional<DualPlan> plan;
      if (previous)
        plan = planDual(function[block.insts[i - 1]], previous, second, profile);
      previous = plan ? DualProfile() : profile;
      if (!plan)
        continue;
      if (plan->exchangeFirstSources)
        exchangeSources(function[block.insts[i - 1]]);
      if (plan->exchangeSecondSources)
        exchangeSources(second);
      if (plan->secondLeads)
        std::swap(block.insts[i - 1], block.insts[i]);
      function[block.insts[i - 1]].flags.set(InstFlag::DualWithNext);
    }
  }
}

} // namespace swell
