#include "finalize/hazard_table.h"

#include "analysis/register_access.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;
using T = Trigger;
using U = Use;

template <Generation first, Generation last>
bool between(const Subtarget& target) {
  return target.atLeast(first) && target.generation() <= last;
}
template <Generation first>
bool from(const Subtarget& target) {
  return target.atLeast(first);
}
template <Feature... features>
bool with(const Subtarget& target) {
  return (target.has(features) && ...);
}
constexpr auto gfx6 = between<Generation::Gfx6, Generation::Gfx6>;
constexpr auto gfx6To9 = between<Generation::Gfx6, Generation::Gfx9>;
constexpr auto gfx7To9 = between<Generation::Gfx7, Generation::Gfx9>;
constexpr auto gfx8To9 = between<Generation::Gfx8, Generation::Gfx9>;
constexpr auto gfx10 = between<Generation::Gfx10, Generation::Gfx10>;
constexpr auto fromGfx10 = from<Generation::Gfx10>;
constexpr auto fromGfx11 = from<Generation::Gfx11>;
constexpr auto gfx101 = with<Feature::Gfx10_1Bugs>;
constexpr auto cdna = with<Feature::Matrix>;
constexpr auto fromGfx90a = with<Feature::Gfx90aInsts>;
constexpr auto gfx940 = with<Feature::Gfx940Insts>;
constexpr auto gfx950 = with<Feature::Gfx950Hazards>;
constexpr auto xnack = with<Feature::Xnack>;
bool gfx908(const Subtarget& target) {
  return cdna(target) && !fromGfx90a(target);
}
bool xnackToGfx9(const Subtarget& target) {
  return xnack(target) && gfx6To9(target);
}
bool gfx11Wave64(const Subtarget& target) {
  return target.generation() == Generation::Gfx11 && target.has(Feature::Wave64);
}

// clang-format off
constexpr HazardRule kRules[] = {
    {gfx6, T::ValuWritesSgpr, U::ScalarLoadReads, 4},
    {gfx6, T::SaluWritesSgpr, U::ScalarBufferLoadReads, 4},
    {gfx6To9, T::ValuWritesSgpr, U::VectorMemoryOrFlagReads, 5},
    {gfx6To9, T::ValuWritesSgpr, U::DivideFmaReads, 4},
    {gfx6To9, T::ValuWritesSgpr, U::LaneSelect, 4},
    {gfx8To9, T::AnyWritesVgpr, U::DppReads, 2},
    {gfx8To9, T::ValuWritesExec, U::Dpp, 5},
    {gfx7To9, T::WideStoreReads, U::ValuWrites, 1},
    {gfx6To9, T::SetsRegister, U::GetsRegister, 2},
    {gfx6To9, T::SetsRegister, U::SetsRegister, 2},
    {gfx8To9, T::SetsRegister, U::ReturnFromException, 1},
    {gfx6To9, T::SetsRegister, U::VectorAfterSkip, 2},
    {gfx8To9, T::SaluWritesSgpr, U::M0User, 1},
    {xnack, T::ScalarClauseReads, U::ClauseWrites, 1, Lapse::ClauseEnd},
    {xnack, T::ScalarClauseWrites, U::ClauseReadsOrStores, 1, Lapse::ClauseEnd},
    {xnackToGfx9, T::VectorClauseReads, U::ClauseWrites, 1, Lapse::ClauseEnd},
    {xnackToGfx9, T::VectorClauseWrites, U::ClauseReadsOrStores, 1, Lapse::ClauseEnd},

    // A distance of 0 here depends on the matrix instruction: see hazardDistance.
    {cdna, T::ValuWritesVgpr, U::MatrixReads, 2},
    {cdna, T::ValuWritesExec, U::Matrix, 4},
    {gfx908, T::ValuWritesVgpr, U::MatrixFactors, 3},
    {gfx908, T::ValuWritesVgpr, U::MemoryReads, 2},
    {cdna, T::MatrixWrites, U::OtherAccumulator, 0},
    {cdna, T::MatrixWrites, U::MatrixFactors, 0},
    {cdna, T::MatrixWrites, U::NonMatrixTouches, 0},
    {cdna, T::MatrixReadsAccumulator, U::NonMatrixWrites, 0},
    {fromGfx90a, T::DoubleMatrix, U::DoubleFma, 2},
    {fromGfx90a, T::DoubleMatrix, U::MemoryReads, 1},
    {fromGfx90a, T::DotWrites, U::OtherValuTouches, 3},

    {gfx940, T::TranscendentalWrites, U::OrdinaryValuReads, 1},
    {gfx940, T::PartialWrite, U::ValuTouches, 1},
    {gfx940, T::ValuWritesSgpr, U::ValuReads, 2},
    {gfx940, T::ValuWritesExec, U::LaneAccess, 4},
    {gfx940, T::ValuWritesVgpr, U::LaneReadReads, 1},
    {gfx940, T::WideStoreReads, U::ValuWrites, 2},
    {gfx940, T::WideStoreReadsWithSgprOffset, U::ValuWrites, 1},
    {gfx950, T::ValuWritesExec, U::Permutation, 4},
    {gfx950, T::ValuWritesVgpr, U::PermutationReads, 2},

    {gfx101, T::VectorMemoryReadsSgpr, U::ScalarWrites, 1, Lapse::ValuOrSourceWait, Remedy::WaitForSources},
    {gfx101, T::ScalarLoadReadsSgpr, U::ValuWrites, 1, Lapse::SaluOrScalarWait, Remedy::MoveToNull},
    {gfx101, T::NonValuReadsExec, U::ValuWrites, 1, Lapse::ValuSgprWriteOrWait, Remedy::WaitForSaluWrites},
    {gfx101, T::LdsAccess, U::VectorMemoryAfterBranch, 1, Lapse::NextAccessOrStoreWait, Remedy::WaitForStores},
    {gfx101, T::VectorMemoryAccess, U::LdsAfterBranch, 1, Lapse::NextAccessOrStoreWait, Remedy::WaitForStores},
    {gfx101, T::LaneWrite, U::SeparateAddresses, 1},
    {gfx101, T::ScalarStore, U::ScalarLoad, 1, Lapse::ScalarWait, Remedy::WaitForScalarMemory},
    {gfx10, T::FloatAtomic, U::DenormalMode, 3},
    {fromGfx10, T::ValuWritesExec, U::Permutation, 1, Lapse::RealValus, Remedy::MoveSourceToItself},

    {with<Feature::ValuTransUseHazard>, T::TranscendentalWrites, U::ValuReads, 6, Lapse::ValusUntilWait, Remedy::WaitForVgprs},
    {fromGfx11, T::MatrixWrites, U::MatrixFactors, 1, Lapse::Valus, Remedy::VectorNop},
    {gfx11Wave64, T::ValuWritesVgpr, U::ForwardsTwoVgprs, 9, Lapse::ValusUntilWait, Remedy::WaitForVgprs},
    {gfx11Wave64, T::ValuReadsMask, U::NonLoadWrites, 1, Lapse::Never, Remedy::WaitForSgprs},
};
// clang-format on

constexpr unsigned kTrapStatusRegister = 3;

bool isAccumulatorMove(Opcode opcode) {
  return does(opcode, Action::AccumulatorMove);
}

bool isLaneRead(Opcode opcode) {
  return opcode == V_READLANE_B32 || opcode == V_READFIRSTLANE_B32;
}

bool usesM0AtOnce(const Inst& inst) {
  Format format = info(inst.opcode).format;
  if (int gds = format == Format::Ds ? operandIndex(inst.opcode, OperandRole::Gds) : -1; gds >= 0)
    if (inst[gds].payload != 0)
      return true;
  return inst.is(OpcodeFlag::ReadsM0) &&
         (format != Format::Ds || !inst.is(OpcodeFlag::BoundedByM0));
}

} // namespace

std::span<const HazardRule> hazardRules() {
  return kRules;
}

bool isPermutation(Opcode opcode) {
  return has(opcode, OpcodeFlag::Convergent) && does(opcode, Action::PermuteLanes);
}

unsigned hardwareRegisterOf(const Inst& inst) {
  constexpr unsigned kNumberBits = 6;
  return inst[operandIndex(inst.opcode, OperandRole::Simm16)].payload & lowBits(kNumberBits);
}

/// Each is the longest that any kind of use needs on any processor of the family.
unsigned hazardDistance(const HazardRule& rule, Opcode trigger, const Subtarget& target) {
  if (rule.distance != 0)
    return rule.distance;
  unsigned passes = matrixPasses(trigger, target);
  unsigned extra = gfx950(target) ? 1 : 0;
  if (rule.use == U::NonMatrixWrites)
    return passes - 1;
  if (isDoubleMatrix(trigger)) {
    bool isShort = passes <= 4;
    return rule.use == U::OtherAccumulator ? (isShort ? 4
                                              : extra ? 17
                                                      : 9)
           : isShort                       ? 9
                                           : 18 + extra;
  }
  return passes + extra + (rule.use == U::OtherAccumulator ? 1 : 3);
}

bool mayBeUse(Use use, const Inst& inst) {
  Opcode opcode = inst.opcode;
  const OpcodeInfo& row = info(opcode);
  bool isValu = row.flags.has(OpcodeFlag::Valu);
  switch (use) {
  case U::ScalarLoadReads:
    return row.format == Format::Smem;
  case U::ScalarLoad:
    return row.format == Format::Smem && row.flags.has(OpcodeFlag::MayLoad);
  case U::SeparateAddresses:
    return row.format == Format::Mimg && inst.operandCount > row.operandCount + 1u;
  case U::ScalarBufferLoadReads:
    return row.format == Format::Smem && has(opcode, Trait::ScalarBuffer);
  case U::VectorMemoryOrFlagReads:
    return isVectorMemory(row.format) || isValu;
  case U::MemoryReads:
    return row.format >= Format::Ds;
  case U::ValuReads:
  case U::ValuWrites:
  case U::ValuTouches:
  case U::ForwardsTwoVgprs:
    return isValu;
  case U::OtherValuTouches:
  case U::VectorAfterSkip:
    return isValu || row.format >= Format::Ds;
  case U::OrdinaryValuReads:
    return isValu && !row.flags.has(OpcodeFlag::Transcendental);
  case U::ScalarWrites:
    return !isValu && row.format < Format::Ds;
  case U::NonLoadWrites:
    return row.format != Format::Smem;
  case U::DivideFmaReads:
    return opcode == V_DIV_FMAS_F32_e64 || opcode == V_DIV_FMAS_F64_e64;
  case U::LaneSelect:
    return opcode == V_READLANE_B32 || opcode == V_WRITELANE_B32;
  case U::LaneReadReads:
    return isLaneRead(opcode);
  case U::LaneAccess:
    return isLaneRead(opcode) || opcode == V_WRITELANE_B32;
  case U::DppReads:
  case U::Dpp:
    return isDpp(row.variant);
  case U::PermutationReads:
  case U::Permutation:
    return isPermutation(opcode);
  case U::M0User:
    return usesM0AtOnce(inst);
  case U::GetsRegister:
    return opcode == S_GETREG_B32;
  case U::SetsRegister:
    return opcode == S_SETREG_B32 || opcode == S_SETREG_IMM32_B32;
  case U::ReturnFromException:
    return opcode == S_RFE_B64;
  case U::MatrixReads:
  case U::Matrix:
    return row.flags.has(OpcodeFlag::Mfma) ||
           (row.format == Format::Vop3p && isAccumulatorMove(opcode));
  case U::MatrixFactors:
    return row.flags.has(OpcodeFlag::Matrix) ||
           (row.format == Format::Vop3p && isAccumulatorMove(opcode));
  case U::OtherAccumulator:
    return row.flags.has(OpcodeFlag::Mfma);
  case U::NonMatrixTouches:
  case U::NonMatrixWrites:
    return !row.flags.has(OpcodeFlag::Mfma);
  case U::DoubleFma:
    return row.base == V_FMA_F64_e64 || row.base == V_FMAC_F64_e64;
  case U::ClauseWrites:
  case U::ClauseReadsOrStores:
    return row.format == Format::Smem || isVectorMemory(row.format);
  case U::LdsAfterBranch:
    return row.format == Format::Ds || row.flags.has(OpcodeFlag::LoadsToLds);
  case U::VectorMemoryAfterBranch:
    return row.format >= Format::Flat;
  case U::DenormalMode:
    return opcode == S_DENORM_MODE;
  }
  return false;
}

bool runsInto(Use use, const Inst& inst, const OpenHazard& open, std::span<const OpenHazard> all) {
  if (!mayBeUse(use, inst))
    return false;
  auto isOpen = [&](Operand operand) {
    return operand.isRegister() && overlaps(operand.reg(), operand.dwords, open.first, open.dwords);
  };
  auto isRead = [&] { return reads(inst, open.first, open.dwords); };
  auto isWritten = [&] { return writes(inst, open.first, open.dwords); };
  switch (use) {
  case U::VectorMemoryOrFlagReads:
    if (inst.is(OpcodeFlag::Valu))
      return (overlaps(open.first, open.dwords, reg::kVccLo, 2) ||
              overlaps(open.first, open.dwords, reg::kExecLo, 2)) &&
             reads(inst, reg::kVccZ, 2);
    return isRead() || overlaps(open.first, open.dwords, reg::kExecLo, 2);
  case U::ValuWrites:
  case U::ScalarWrites:
  case U::NonLoadWrites:
  case U::NonMatrixWrites:
    return isWritten();
  case U::ValuTouches:
  case U::NonMatrixTouches:
    return isRead() || isWritten();
  case U::OtherValuTouches:
    if (inst.opcode != open.trigger)
      return isRead() || isWritten();
    return isOpen(inst[1]) || isOpen(inst[2]);
  case U::DivideFmaReads:
    return overlaps(open.first, open.dwords, reg::kVccLo, 2);
  case U::LaneSelect:
    return isOpen(inst[2]);
  case U::M0User:
    return overlaps(open.first, open.dwords, reg::kM0, 1);
  case U::GetsRegister:
  case U::SetsRegister:
    return hardwareRegisterOf(inst) == open.first;
  case U::ReturnFromException:
    return open.first == kTrapStatusRegister;
  case U::VectorAfterSkip:
    // Only a write of the whole mode register can reach VSKIP, and that one is armed.
    return open.first == kModeRegister && open.isArmed;
  case U::MatrixFactors:
    // A sparse product's index counts as a factor. On gfx908, only an AGPR's write needs three.
    if (!has(open.trigger, OpcodeFlag::Matrix) && open.first < reg::kAgpr0)
      return false;
    for (unsigned i = inst.defCount; i < inst.operandCount; ++i)
      if (isOpen(inst[i]) &&
          !(i < info(inst.opcode).operandCount && operandInfo(inst.opcode)[i].tied))
        return true;
    return false;
  case U::OtherAccumulator:
    // The next product of a chain takes its accumulator straight from the last, unless that is
    // short.
    if (int accumulator = operandIndex(inst.opcode, OperandRole::Src2);
        inst.opcode == open.trigger && open.isArmed && inst[0].reg() == open.first &&
        (accumulator < 0 || !isOpen(inst[accumulator]) || inst[accumulator].reg() == open.first))
      return false;
    return isRead() || isWritten();
  case U::ClauseWrites:
    return (info(inst.opcode).format == Format::Smem) ==
               (info(open.trigger).format == Format::Smem) &&
           isWritten();
  case U::ClauseReadsOrStores:
    return (info(inst.opcode).format == Format::Smem) ==
               (info(open.trigger).format == Format::Smem) &&
           (isRead() || inst.is(OpcodeFlag::MayStore) || open.isArmed ||
            (inst.defCount > 0 && reads(inst, inst[0].reg(), inst[0].dwords)));
  case U::LdsAfterBranch:
  case U::VectorMemoryAfterBranch:
    return open.isArmed;
  case U::ForwardsTwoVgprs:
    return open.isArmed && isRead() && std::ranges::any_of(all, [&](const OpenHazard& other) {
             return other.rule == open.rule && &other != &open &&
                    reads(inst, other.first, other.dwords);
           });
  case U::LaneAccess:
  case U::Dpp:
  case U::Permutation:
  case U::Matrix:
  case U::DoubleFma:
  case U::DenormalMode:
  case U::SeparateAddresses:
  case U::ScalarLoad:
    return true;
  default:
    return isRead();
  }
}

} // namespace swell
