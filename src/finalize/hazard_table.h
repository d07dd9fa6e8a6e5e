// The hazards: pairs of instructions that the hardware does not interlock. docs/hazards.md shows
// the same rows. A trigger opens a hazard on some registers; it lapses as others pass; and a use
// that runs into it while it is open gets the remedy. GFX12's SGPR hazard is in sgpr_hazards.cpp.
#pragma once

#include "mir/function.h"
#include "target/opcode_facts.h"

namespace swell {

enum class Trigger : uint8_t {
  ValuWritesSgpr, ///< VCC and EXEC too.
  SaluWritesSgpr,
  ValuWritesExec,
  ValuWritesVgpr,
  AnyWritesVgpr,
  TranscendentalWrites,
  PartialWrite, ///< Of less than a whole VGPR.
  DotWrites,
  MatrixWrites,
  MatrixReadsAccumulator,
  DoubleMatrix,
  WideStoreReads, ///< More than 64 bits of data.
  WideStoreReadsWithSgprOffset,
  SetsRegister, ///< The hardware register's number stands for the registers.
  ScalarClauseReads,
  ScalarClauseWrites,
  VectorClauseReads,
  VectorClauseWrites,
  VectorMemoryReadsSgpr,
  ScalarLoadReadsSgpr,
  NonValuReadsExec,
  LdsAccess,
  VectorMemoryAccess,
  FloatAtomic,
  ValuReadsMask,
  LaneWrite,
  ScalarStore,
};

enum class Use : uint8_t {
  ScalarLoadReads,
  ScalarBufferLoadReads,
  VectorMemoryOrFlagReads, ///< Or the VALU reads VCCZ or EXECZ as data.
  MemoryReads,             ///< LDS too.
  ValuReads,
  OrdinaryValuReads, ///< Not a transcendental.
  ValuWrites,
  ValuTouches,
  OtherValuTouches, ///< Other than as the same instruction's accumulator.
  ScalarWrites,
  NonLoadWrites,
  DivideFmaReads,
  LaneSelect,
  LaneReadReads,
  LaneAccess,
  DppReads,
  Dpp,
  PermutationReads,
  Permutation,
  M0User,
  GetsRegister,
  SetsRegister,
  ReturnFromException,
  VectorAfterSkip,
  MatrixReads,
  Matrix,
  MatrixFactors,
  OtherAccumulator, ///< One that overlaps, but does not simply carry on.
  NonMatrixTouches,
  NonMatrixWrites,
  DoubleFma,
  ClauseWrites,
  ClauseReadsOrStores,
  LdsAfterBranch,
  VectorMemoryAfterBranch,
  DenormalMode,
  ForwardsTwoVgprs,
  SeparateAddresses, ///< An image instruction in the NSA encoding.
  ScalarLoad,
};

/// What counts towards a hazard's distance, or ends it.
enum class Lapse : uint8_t {
  WaitStates,
  Valus,
  RealValus,      ///< Not v_nop, which the hardware may drop.
  ValusUntilWait, ///< Also ended by va_vdst(0), which memory instructions imply.
  ClauseEnd,
  ValuOrSourceWait,
  SaluOrScalarWait,
  ScalarWait,
  ValuSgprWriteOrWait,
  NextAccessOrStoreWait,
  Never,
};

enum class Remedy : uint8_t {
  Nops,
  WaitForVgprs,
  WaitForSgprs,
  WaitForSaluWrites,
  WaitForSources,
  WaitForStores,
  WaitForScalarMemory,
  MoveToNull,
  MoveSourceToItself,
  VectorNop,
};

struct HazardRule {
  bool (*appliesTo)(const Subtarget&);
  Trigger trigger;
  Use use;
  uint8_t distance = 1;
  Lapse lapse = Lapse::WaitStates;
  Remedy remedy = Remedy::Nops;
};

std::span<const HazardRule> hazardRules();

struct OpenHazard {
  uint8_t rule;
  uint8_t remaining; ///< Of its distance.
  uint8_t transcendentals = 0;
  bool isArmed = false; ///< A condition of the rule holds, such as that a branch has passed.
  Register first;
  uint16_t dwords;
  Opcode trigger;
};

/// The distance, with what a matrix instruction's length adds to it.
unsigned hazardDistance(const HazardRule& rule, Opcode trigger, const Subtarget& target);
/// Could the instruction be such a use, of any registers?
bool mayBeUse(Use use, const Inst& inst);
bool runsInto(Use use, const Inst& inst, const OpenHazard& open, std::span<const OpenHazard> all);

constexpr unsigned kModeRegister = 1;

bool isPermutation(Opcode opcode);
/// The number of the hardware register that s_setreg or s_getreg names.
unsigned hardwareRegisterOf(const Inst& inst);

} // namespace swell
