// Separates instructions that GFX11 does not interlock. Each row of kRules is one hazard: an
// instruction opens it on some registers, it lapses as others pass, and one that runs into it
// while it is open gets a remedy. Open hazards flow along every edge.
#include "finalize/passes.h"

#include "analysis/register_access.h"
#include "finalize/dataflow.h"
#include "mir/builder.h"
#include "object/wait_fields.h"

#include <algorithm>

namespace swell {
namespace {

enum class Hazard : uint8_t {
  /// A VALU instruction reads a transcendental's result too soon.
  TranscendentalUse,
  /// A lane permutation directly follows v_cmpx.
  PermuteAfterCompare,
  /// A WMMA's result is the next one's A or B.
  MatrixChain,
  /// Wave64: a VALU instruction reads two fresh VGPRs, and EXEC was written after one of them.
  PartialForwarding,
  /// Wave64: an SGPR that was read as a lane mask is written, and may then be read again.
  MaskWrite,
};

enum class Remedy : uint8_t { WaitForVgprs, WaitForSgprs, MoveSourceToItself, VectorNop };

constexpr uint8_t kNever = UINT8_MAX;

struct Rule {
  uint8_t lapsesAfterValu;
  uint8_t lapsesAfterTranscendentals;
  bool endsWithVgprWait; ///< Memory instructions imply that wait.
  Remedy remedy;
};

// By Hazard.
constexpr Rule kRules[] = {
    {6, 2, true, Remedy::WaitForVgprs},
    {1, kNever, false, Remedy::MoveSourceToItself},
    {1, kNever, false, Remedy::VectorNop},
    {9, kNever, true, Remedy::WaitForVgprs},
    {kNever, kNever, false, Remedy::WaitForSgprs},
};

const Rule& ruleFor(Hazard hazard) {
  return kRules[static_cast<unsigned>(hazard)];
}

struct OpenHazard {
  Hazard hazard;
  uint8_t dwords;
  Register first;
  uint8_t valu = 0; ///< How many have passed since it opened.
  uint8_t transcendentals = 0;
  bool execChanged = false;
};

struct OpenHazards {
  SmallVector<OpenHazard, 4> list;

  bool add(OpenHazard added) {
    for (OpenHazard& open : list) {
      if (open.hazard != added.hazard || open.first != added.first || open.dwords != added.dwords)
        continue;
      bool isWorse = added.valu < open.valu || added.transcendentals < open.transcendentals ||
                     added.execChanged > open.execChanged;
      open.valu = std::min(open.valu, added.valu);
      open.transcendentals = std::min(open.transcendentals, added.transcendentals);
      open.execChanged |= added.execChanged;
      return isWorse;
    }
    list.push_back(added);
    return true;
  }

  bool merge(const OpenHazards& other) {
    bool changed = false;
    for (OpenHazard open : other.list)
      changed |= add(open);
    return changed;
  }

  template <class Test>
  void closeIf(Test test) {
    list.erase(std::remove_if(list.begin(), list.end(), test), list.end());
  }
};

bool isPermutation(Opcode opcode) {
  return opcode == Opcode::V_PERMLANE16_B32_e64 || opcode == Opcode::V_PERMLANEX16_B32_e64 ||
         opcode == Opcode::V_PERMLANE64_B32;
}

bool isVectorNop(Opcode opcode) {
  return info(opcode).base == Opcode::V_NOP_e64;
}

class HazardFixer {
public:
  explicit HazardFixer(Function& function)
      : function_(function), isWave64_(function.target.has(Feature::Wave64)),
        hasTranscendentalHazard_(function.target.has(Feature::ValuTransUseHazard)),
        fixes_(function.blocks.size()) {}

  void run() {
    solveForward<OpenHazards>(function_,
                              [&](BlockId block, const OpenHazards& state) -> const OpenHazards& {
                                open_ = state;
                                plan(block);
                                return open_;
                              });
    for (BlockId block : function_.blocks.ids())
      if (!fixes_[block].empty())
        apply(block);
  }

private:
  struct Fix {
    uint32_t position; ///< It goes before the instruction that is here now.
    Remedy remedy;
  };

  void plan(BlockId block) {
    constexpr OpcodeFlags kMayOpen{OpcodeFlag::Transcendental, OpcodeFlag::WritesExec,
                                   OpcodeFlag::Matrix};
    std::vector<Fix>& fixes = fixes_[block];
    fixes.clear();
    const std::vector<InstId>& insts = function_[block].insts;
    for (uint32_t i = 0, groupStart = 0; i < insts.size(); ++i) {
      const Inst& inst = function_[insts[i]];
      if (i == 0 || !isJoinedToNext(function_[insts[i - 1]]))
        groupStart = i;
      bool definesExec = inst.defCount != 0 && (inst[0].payload | 1) == reg::kExecHi;
      if (open_.list.empty() && !isWave64_ && !definesExec &&
          !info(inst.opcode).flags.hasAny(kMayOpen))
        continue;
      for (size_t k = 0; k < open_.list.size();) {
        if (!runsInto(inst, open_.list[k])) {
          ++k;
          continue;
        }
        // Code that the compiler emits as a unit takes the wait before it, the rest after the
        // write.
        Remedy remedy = ruleFor(open_.list[k].hazard).remedy;
        bool goesAfter = remedy == Remedy::WaitForSgprs && !isJoinedToNext(inst) &&
                         groupStart == i && !inst.is(OpcodeFlag::Terminator) &&
                         (inst.is(OpcodeFlag::Salu) || inst.is(OpcodeFlag::Valu));
        fixes.push_back({goesAfter ? i + 1 : groupStart, remedy});
        applyToState(remedy);
        k = 0;
      }
      pass(inst);
    }
    std::ranges::sort(fixes, {}, [](Fix fix) { return std::pair(fix.position, fix.remedy); });
  }

  bool runsInto(const Inst& inst, const OpenHazard& open) const {
    // The code at the other end of a call or return assumes that nothing is open.
    if (inst.is(OpcodeFlag::Call) ||
        (inst.is(OpcodeFlag::Return) && inst.opcode != Opcode::S_ENDPGM))
      return true;
    bool isValu = inst.is(OpcodeFlag::Valu);
    auto isOpen = [&](Operand operand) {
      return overlaps(operand.reg(), operand.dwords, open.first, open.dwords);
    };
    switch (open.hazard) {
    case Hazard::TranscendentalUse:
      return isValu && reads(inst, open.first, open.dwords);
    case Hazard::PermuteAfterCompare:
      return isPermutation(inst.opcode);
    case Hazard::MatrixChain:
      return inst.is(OpcodeFlag::Matrix) && (isOpen(inst[1]) || isOpen(inst[2]));
    case Hazard::PartialForwarding:
      return isValu && open.execChanged && reads(inst, open.first, open.dwords) &&
             std::ranges::any_of(open_.list, [&](const OpenHazard& other) {
               return other.hazard == open.hazard && &other != &open &&
                      reads(inst, other.first, other.dwords);
             });
    case Hazard::MaskWrite:
      return info(inst.opcode).format != Format::Smem && writes(inst, open.first, open.dwords);
    }
    return false;
  }

  void applyToState(Remedy remedy) {
    open_.closeIf([&](const OpenHazard& open) { return ruleFor(open.hazard).remedy == remedy; });
  }

  void age(const Inst& inst) {
    bool isNop = isVectorNop(inst.opcode);
    open_.closeIf([&](OpenHazard& open) {
      const Rule& rule = ruleFor(open.hazard);
      // The hardware may drop a v_nop before it reaches the permutation.
      if (rule.lapsesAfterValu == kNever || (isNop && open.hazard == Hazard::PermuteAfterCompare))
        return false;
      ++open.valu;
      open.transcendentals += inst.is(OpcodeFlag::Transcendental) ? 1 : 0;
      return open.valu >= rule.lapsesAfterValu ||
             open.transcendentals >= rule.lapsesAfterTranscendentals;
    });
  }

  void openOnResults(Hazard hazard, const Inst& inst) {
    for (Operand def : inst.defs())
      if (isVgpr(def))
        open_.add({hazard, def.dwords, def.reg()});
  }

  void openOnMasks(const Inst& inst) {
    if (inst.is(OpcodeFlag::ReadsVcc))
      open_.add({Hazard::MaskWrite, 2, reg::kVccLo});
    std::span<const OperandInfo> expected = operandInfo(inst.opcode);
    for (size_t i = inst.defCount; i < expected.size(); ++i)
      if (expected[i].operandClass == OperandClass::LaneMask && inst[i].reg() < reg::kTtmp0)
        open_.add({Hazard::MaskWrite, inst[i].dwords, inst[i].reg()});
  }

  void passVector(const Inst& inst) {
    if (!inst.has(InstFlag::DualWithNext))
      age(inst);
    if (inst.is(OpcodeFlag::Transcendental) && hasTranscendentalHazard_)
      openOnResults(Hazard::TranscendentalUse, inst);
    if (inst.is(OpcodeFlag::Matrix))
      openOnResults(Hazard::MatrixChain, inst);
    if (writes(inst, reg::kExecLo, 2))
      open_.add({Hazard::PermuteAfterCompare, 0, 0});
    if (isWave64_) {
      openOnResults(Hazard::PartialForwarding, inst);
      openOnMasks(inst);
    }
  }

  void pass(const Inst& inst) {
    Format format = info(inst.opcode).format;
    bool isDependencyWait = inst.opcode == Opcode::S_WAITCNT_DEPCTR;
    if (inst.is(OpcodeFlag::Valu)) {
      passVector(inst);
    } else if (format >= Format::Ds ||
               (isDependencyWait && depctr::kValuVgprWrites.get(inst[0].payload) == 0)) {
      open_.closeIf([](const OpenHazard& open) { return ruleFor(open.hazard).endsWithVgprWait; });
    } else if (isWave64_ && writes(inst, reg::kExecLo, 2)) {
      for (OpenHazard& open : open_.list)
        open.execChanged |= open.hazard == Hazard::PartialForwarding;
    }
  }

  static void emit(Builder& builder, Remedy remedy, const Inst* next) {
    using namespace depctr;
    switch (remedy) {
    case Remedy::WaitForVgprs:
      builder.emit(Opcode::S_WAITCNT_DEPCTR, {}, {imm(kValuVgprWrites.with(kNoWait, 0))});
      break;
    case Remedy::WaitForSgprs:
      builder.emit(
          Opcode::S_WAITCNT_DEPCTR, {},
          {imm(kSaluSgprWrites.with(kValuVccWrites.with(kValuSgprWrites.with(kNoWait, 0), 0), 0))});
      break;
    case Remedy::MoveSourceToItself: {
      Operand source =
          isPermutation(next->opcode) ? (*next)[1].withoutModifiers() : physical(reg::kVgpr0);
      builder.emit(Opcode::V_MOV_B32_e32, {source}, {source});
      break;
    }
    case Remedy::VectorNop:
      builder.emit(Opcode::V_NOP_e32, {}, {});
      break;
    }
  }

  void apply(BlockId block) {
    Builder builder(function_);
    std::vector<InstId> insts = builder.rewrite(block);
    auto fix = fixes_[block].begin();
    for (uint32_t i = 0; i <= insts.size(); ++i) {
      const Inst* next = i < insts.size() ? &function_[insts[i]] : nullptr;
      for (; fix != fixes_[block].end() && fix->position == i; ++fix)
        emit(builder, fix->remedy, next);
      if (next)
        builder.append(insts[i]);
    }
  }

  Function& function_;
  bool isWave64_;
  bool hasTranscendentalHazard_;
  OpenHazards open_;
  IndexedVector<BlockId, std::vector<Fix>> fixes_;
};

} // namespace

void fixHazards(Function& function) {
  HazardFixer(function).run();
}

} // namespace swell
