// Separates the instructions that the hardware does not interlock, by the rules in hazard_table.h.
// Open hazards flow along every edge.
#include "finalize/passes.h"

#include "analysis/register_access.h"
#include "asm/wait_fields.h"
#include "elf/emit.h"
#include "finalize/dataflow.h"
#include "finalize/hazard_table.h"
#include "finalize/wait.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr unsigned kLongestNop = 8;
/// The manuals promise one wait state for a jump. A callee adds one, with the wait at its top.
constexpr unsigned kReturnWaitStates = 1;
constexpr unsigned kCallWaitStates = 2;

struct OpenHazards {
  SmallVector<OpenHazard, 4> list;

  bool add(OpenHazard added) {
    for (OpenHazard& open : list) {
      if (open.rule != added.rule || open.first != added.first || open.dwords != added.dwords ||
          open.trigger != added.trigger)
        continue;
      bool isWorse = added.remaining > open.remaining ||
                     added.transcendentals < open.transcendentals || added.isArmed > open.isArmed;
      open.remaining = std::max(open.remaining, added.remaining);
      open.transcendentals = std::min(open.transcendentals, added.transcendentals);
      open.isArmed |= added.isArmed;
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
    OpenHazard* kept = list.begin();
    for (OpenHazard& open : list)
      if (!test(open) && kept++ != &open)
        kept[-1] = open;
    list.erase(kept, list.end());
  }
};

bool waitsFor(const Inst& inst, const ImmediateField& field) {
  return inst.opcode == S_WAITCNT_DEPCTR && field.get(inst[0].payload) == 0;
}

bool writesPart(const Inst& inst) {
  if (int select = operandIndex(inst.opcode, OperandRole::SdwaResult); select >= 0)
    return inst[select].payload != sdwa::kDword;
  // These keep the rest of the register, as the narrow conversions and the mixes do.
  return inst[0].has(OperandFlag::OpSel) ||
         (inst.is(OpcodeFlag::HasOpSel) && operandInfo(inst.opcode).back().tied);
}

class HazardFixer {
public:
  explicit HazardFixer(Function& function)
      : function_(function), target_(function.target), rules_(hazardRules()),
        fixes_(function.blocks.size()) {}

  void run() {
    chooseRules();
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
    uint8_t count = 0;
  };

  /// Nearly every instruction triggers some rules, so those whose use is rare are left out of a
  /// function that has no such use.
  void chooseRules() {
    constexpr Use kRare[] = {Use::DppReads,      Use::MatrixReads,      Use::MatrixFactors,
                             Use::LaneReadReads, Use::PermutationReads, Use::M0User};
    for (uint8_t i = 0; i < rules_.size(); ++i) {
      const HazardRule& rule = rules_[i];
      if (!rule.appliesTo(target_))
        continue;
      bool isShort = rule.remedy == Remedy::Nops && rule.distance != 0;
      if (isShort && std::ranges::count(kRare, rule.use) != 0 && !occurs(rule.use))
        continue;
      if (rule.use == Use::MemoryReads && !occurs(Use::MatrixReads))
        continue;
      triggers_.set(rule.trigger);
      chosen_[static_cast<size_t>(rule.trigger)].push_back(i);
    }
  }

  bool occurs(Use use) {
    if (samples_.empty()) {
      // One instruction of each opcode stands for the rest, except for LDS, whose operands matter.
      std::vector<bool> isSeen(kOpcodeCount);
      for (const Block& block : function_.blocks)
        for (InstId id : block.insts)
          if (auto opcode = static_cast<unsigned>(function_[id].opcode);
              !isSeen[opcode] || info(function_[id].opcode).format == Format::Ds) {
            isSeen[opcode] = true;
            samples_.push_back(id);
          }
    }
    return std::ranges::any_of(samples_, [&](InstId id) { return mayBeUse(use, function_[id]); });
  }

  void plan(BlockId block) {
    std::vector<Fix>& fixes = fixes_[block];
    fixes.clear();
    const std::vector<InstId>& insts = function_[block].insts;
    if (block.index == 0 && !function_.info.isEntry() && !target_.atLeast(Generation::Gfx10))
      triggerByOtherEnd();
    for (uint32_t i = 0, groupStart = 0; i < insts.size(); ++i) {
      const Inst& inst = function_[insts[i]];
      if (i == 0 || !isJoinedToNext(function_[insts[i - 1]]))
        groupStart = i;
      if (!open_.list.empty() && !emitsNothing(inst.opcode)) {
        remedy(inst, i, groupStart, fixes);
        // Both successors get one state, and a taken conditional branch passes no jump after it.
        if (inst.opcode != S_BRANCH || i == 0 || !function_[insts[i - 1]].is(OpcodeFlag::Branch))
          age(inst);
      }
      trigger(inst);
      if (inst.is(OpcodeFlag::Call) && !target_.atLeast(Generation::Gfx10))
        triggerByOtherEnd();
    }
    std::ranges::sort(fixes, {}, [](Fix fix) { return std::pair(fix.position, fix.remedy); });
  }

  /// The wait states that a hazard would still need at the other end of a call or return.
  unsigned leftAfter(const Inst& jump, const OpenHazard& open) const {
    bool isCall = jump.is(OpcodeFlag::Call);
    // VCC passes no value either way, and a caller does not read the address that it is back at.
    if (rules_[open.rule].trigger == Trigger::ValuWritesSgpr && open.dwords <= 2 &&
        ((open.first | 1) == reg::kVccHi || (!isCall && (open.first & ~1) == reg::kReturnAddress)))
      return 0;
    return open.remaining -
           std::min<unsigned>(open.remaining, isCall ? kCallWaitStates : kReturnWaitStates);
  }

  void remedy(const Inst& inst, uint32_t position, uint32_t groupStart, std::vector<Fix>& fixes) {
    // The code at the other end of a call or return assumes that nothing is open.
    bool leaves =
        inst.is(OpcodeFlag::Call) || (inst.is(OpcodeFlag::Return) && inst.opcode != S_ENDPGM);
    unsigned nops = 0;
    for (size_t k = 0; k < open_.list.size(); ++k) {
      const OpenHazard& open = open_.list[k];
      const HazardRule& rule = rules_[open.rule];
      bool isUse = runsInto(rule.use, inst, open, open_.list);
      if (rule.remedy == Remedy::Nops) {
        nops = std::max<unsigned>(nops, isUse    ? open.remaining
                                        : leaves ? leftAfter(inst, open)
                                                 : 0);
        continue;
      }
      if (!leaves && !isUse)
        continue;
      // Code that the compiler emits as a unit takes the wait before it, the rest after the write.
      // Only what adds to s_getpc can be moved from it, since its relocations are then corrected.
      bool goesAfter = rule.remedy == Remedy::WaitForSgprs &&
                       (!isJoinedToNext(inst) || inst.opcode == S_GETPC_B64) &&
                       groupStart == position && !inst.is(OpcodeFlag::Terminator) &&
                       (inst.is(OpcodeFlag::Salu) || inst.is(OpcodeFlag::Valu));
      fixes.push_back({goesAfter ? position + 1 : groupStart, rule.remedy});
      // The wait is for this write. A lane mask that has not been rewritten yet will need its own.
      bool closesAll = leaves || rule.remedy != Remedy::WaitForSgprs;
      open_.closeIf([&](const OpenHazard& each) {
        return rules_[each.rule].remedy == rule.remedy &&
               (closesAll || runsInto(rule.use, inst, each, {}));
      });
      k = SIZE_MAX;
    }
    if (nops == 0)
      return;
    fixes.push_back({position, Remedy::Nops, static_cast<uint8_t>(nops)});
    open_.closeIf([&](OpenHazard& open) {
      Lapse lapse = rules_[open.rule].lapse;
      return lapse == Lapse::ClauseEnd || (lapse == Lapse::WaitStates && passes(open, nops));
    });
  }

  static bool passes(OpenHazard& open, unsigned count) {
    open.remaining -= std::min<unsigned>(open.remaining, count);
    return open.remaining == 0;
  }

  bool lapses(OpenHazard& open, const Inst& inst) const {
    constexpr unsigned kTranscendentalsToPass = 2;
    const HazardRule& rule = rules_[open.rule];
    Format format = info(inst.opcode).format;
    bool isValu = inst.is(OpcodeFlag::Valu);
    bool countsAsValu = isValu && !inst.has(InstFlag::DualWithNext);
    auto wait = [&] {
      return format == Format::Sopp || format == Format::Sopk
                 ? readWait(inst, target_).value_or(Wait())
                 : Wait();
    };
    switch (rule.lapse) {
    case Lapse::WaitStates:
      return passes(open, inst.opcode == S_NOP ? inst[0].payload % kLongestNop + 1 : 1);
    case Lapse::RealValus:
      return countsAsValu && info(inst.opcode).base != V_NOP_e64 && passes(open, 1);
    case Lapse::Valus:
      return countsAsValu && passes(open, 1);
    case Lapse::ValusUntilWait:
      if (!isValu) {
        open.isArmed |= rule.use == Use::ForwardsTwoVgprs && writes(inst, reg::kExecLo, 2);
        return format >= Format::Ds || waitsFor(inst, depctr::kValuVgprWrites);
      }
      open.transcendentals +=
          rule.trigger == Trigger::TranscendentalWrites && inst.is(OpcodeFlag::Transcendental);
      return countsAsValu && (passes(open, 1) || open.transcendentals >= kTranscendentalsToPass);
    case Lapse::ClauseEnd:
      return info(open.trigger).format == Format::Smem ? format != Format::Smem
                                                       : !isVectorMemory(format);
    case Lapse::ValuOrSourceWait:
      return isValu || waitsFor(inst, depctr::kVectorMemoryReads);
    case Lapse::SaluOrScalarWait:
      return format == Format::Sop1 || format == Format::Sop2 || wait().counts[Lds] == 0;
    case Lapse::ScalarWait:
      return wait().counts[Lds] == 0;
    case Lapse::ValuSgprWriteOrWait:
      return (isValu && writes(inst, 0, reg::kExecLo)) || waitsFor(inst, depctr::kSaluSgprWrites);
    case Lapse::NextAccessOrStoreWait:
      open.isArmed |= inst.is(OpcodeFlag::Branch);
      return format >= Format::Ds || wait().stores == 0;
    case Lapse::Never:
      break;
    }
    return false;
  }

  void age(const Inst& inst) {
    open_.closeIf([&](OpenHazard& open) { return lapses(open, inst); });
  }

  void open(Trigger trigger, const Inst& inst, Register first = 0, unsigned dwords = 0,
            bool isArmed = false) {
    if (!triggers_.has(trigger))
      return;
    for (uint8_t index : chosen_[static_cast<size_t>(trigger)]) {
      auto distance = static_cast<uint8_t>(hazardDistance(rules_[index], inst.opcode, target_));
      // Only these rules tell one trigger's opcode from another's.
      bool keepsOpcode = rules_[index].lapse == Lapse::ClauseEnd || inst.is(OpcodeFlag::Matrix) ||
                         trigger == Trigger::DotWrites;
      open_.add({index, distance, 0, isArmed, first, static_cast<uint16_t>(dwords),
                 keepsOpcode ? inst.opcode : S_NOP});
    }
  }

  /// Arguments and results may be written just before the jump, by a function that has none of the
  /// rare uses and so knows nothing of their rules. This costs nothing unless one follows at once.
  void triggerByOtherEnd() {
    constexpr unsigned kPassedVgprs = 32;
    Inst jump{S_SETPC_B64};
    for (Trigger trigger : {Trigger::ValuWritesVgpr, Trigger::AnyWritesVgpr})
      open(trigger, jump, reg::kVgpr0, kPassedVgprs);
    age(jump);
  }

  void triggerByVector(const Inst& inst) {
    constexpr Flags<Trigger> kCommon{Trigger::ValuWritesSgpr, Trigger::ValuWritesVgpr,
                                     Trigger::AnyWritesVgpr, Trigger::PartialWrite,
                                     Trigger::ValuReadsMask};
    constexpr OpcodeFlags kSpecial{OpcodeFlag::Transcendental, OpcodeFlag::WritesExec,
                                   OpcodeFlag::Matrix, OpcodeFlag::Dot};
    if (inst.opcode == V_WRITELANE_B32)
      open(Trigger::LaneWrite, inst);
    if (!triggers_.hasAny(kCommon) && !info(inst.opcode).flags.hasAny(kSpecial) &&
        (inst.defCount == 0 || (inst[0].payload | 1) != reg::kExecHi))
      return;
    bool isMfma = inst.is(OpcodeFlag::Mfma);
    forEachWrite(inst, [&](Register first, unsigned dwords) {
      if (!reg::isVector(first)) {
        open(Trigger::ValuWritesSgpr, inst, first, dwords);
        if ((first | 1) == reg::kExecHi)
          open(Trigger::ValuWritesExec, inst);
        return;
      }
      open(Trigger::AnyWritesVgpr, inst, first, dwords);
      if (!isMfma)
        open(Trigger::ValuWritesVgpr, inst, first, dwords);
      if (inst.is(OpcodeFlag::Transcendental))
        open(Trigger::TranscendentalWrites, inst, first, dwords);
      if (inst.is(OpcodeFlag::Dot))
        open(Trigger::DotWrites, inst, first, dwords);
      if (inst.is(OpcodeFlag::Matrix))
        open(Trigger::MatrixWrites, inst, first, dwords,
             isMfma && matrixPasses(inst.opcode, target_) > 2 && !isDoubleMatrix(inst.opcode));
      if (triggers_.has(Trigger::PartialWrite) && inst.defCount > 0 && writesPart(inst))
        open(Trigger::PartialWrite, inst, first, dwords);
    });
    if (int index = isMfma ? operandIndex(inst.opcode, OperandRole::Src2) : -1;
        index >= 0 && isVgpr(inst[index]))
      open(Trigger::MatrixReadsAccumulator, inst, inst[index].reg(), inst[index].dwords);
    if (isMfma && isDoubleMatrix(inst.opcode))
      open(Trigger::DoubleMatrix, inst, 0, reg::kCount);
    if (triggers_.has(Trigger::ValuReadsMask)) {
      // Each half may be rewritten by itself.
      auto openMask = [&](Register first) {
        open(Trigger::ValuReadsMask, inst, first, 1);
        open(Trigger::ValuReadsMask, inst, first + 1, 1);
      };
      if (inst.is(OpcodeFlag::ReadsVcc))
        openMask(reg::kVccLo);
      std::span<const OperandInfo> expected = operandInfo(inst.opcode);
      for (size_t i = inst.defCount; i < expected.size(); ++i)
        if (expected[i].operandClass == OperandClass::LaneMask && inst[i].reg() < reg::kTtmp0)
          openMask(inst[i].reg());
    }
  }

  void triggerByMemory(const Inst& inst) {
    Format format = info(inst.opcode).format;
    bool isScalar = format == Format::Smem;
    forEachRead(inst, [&](Register first, unsigned dwords) {
      if (format != Format::Ds)
        open(isScalar ? Trigger::ScalarClauseReads : Trigger::VectorClauseReads, inst, first,
             dwords);
      if (!reg::isVector(first))
        open(isScalar ? Trigger::ScalarLoadReadsSgpr : Trigger::VectorMemoryReadsSgpr, inst, first,
             dwords);
    });
    forEachWrite(inst, [&](Register first, unsigned dwords) {
      if (format != Format::Ds)
        open(isScalar ? Trigger::ScalarClauseWrites : Trigger::VectorClauseWrites, inst, first,
             dwords, reads(inst, first, dwords));
      if (!isScalar)
        open(Trigger::AnyWritesVgpr, inst, first, dwords);
    });
    if (isScalar) {
      if (inst.is(OpcodeFlag::MayStore))
        open(Trigger::ScalarStore, inst);
      return;
    }
    open(Trigger::VectorMemoryReadsSgpr, inst, reg::kExecLo, 2);
    open(Trigger::NonValuReadsExec, inst, reg::kExecLo, 2);
    open(format == Format::Ds ? Trigger::LdsAccess : Trigger::VectorMemoryAccess, inst);
    if (inst.is(OpcodeFlag::LoadsToLds))
      open(Trigger::LdsAccess, inst);
    if (triggers_.has(Trigger::FloatAtomic) && inst.is(OpcodeFlag::Atomic) &&
        format != Format::Ds && factsOf(inst.opcode).isFloatAtomic())
      open(Trigger::FloatAtomic, inst);
    int data = operandIndex(inst.opcode, OperandRole::Vdata);
    if (data < 0 || inst[data].dwords <= 2 || format == Format::Ds || format == Format::Mimg)
      return;
    int offset = operandIndex(inst.opcode, OperandRole::Soffset);
    open(offset >= 0 && inst[offset].isRegister() ? Trigger::WideStoreReadsWithSgprOffset
                                                  : Trigger::WideStoreReads,
         inst, inst[data].reg(), inst[data].dwords);
  }

  void trigger(const Inst& inst) {
    // Rules for GFX11 and later start only from vector ALU instructions.
    if (inst.is(OpcodeFlag::Valu))
      return triggerByVector(inst);
    if (target_.atLeast(Generation::Gfx11))
      return;
    if (Format format = info(inst.opcode).format; format == Format::Smem || format >= Format::Ds)
      return triggerByMemory(inst);
    if (triggers_.has(Trigger::SaluWritesSgpr))
      forEachWrite(inst, [&](Register first, unsigned dwords) {
        if (first != reg::kScc)
          open(Trigger::SaluWritesSgpr, inst, first, dwords);
      });
    if (inst.is(OpcodeFlag::ReadsExec) ||
        (triggers_.has(Trigger::NonValuReadsExec) && reads(inst, reg::kExecLo, 2)))
      open(Trigger::NonValuReadsExec, inst, reg::kExecLo, 2);
    if (inst.opcode == S_SETVSKIP)
      open(Trigger::SetsRegister, inst, kModeRegister, 1, true);
    if (mayBeUse(Use::SetsRegister, inst)) {
      constexpr unsigned kSkipBit = 28;
      uint32_t field = inst[operandIndex(inst.opcode, OperandRole::Simm16)].payload;
      unsigned first = field >> 6 & 31;
      open(Trigger::SetsRegister, inst, hardwareRegisterOf(inst), 1,
           first <= kSkipBit && kSkipBit <= first + (field >> 11 & 31));
    }
  }

  static void emit(Builder& builder, const Fix& fix, const Inst* next, InstFlags flags) {
    using namespace depctr;
    auto waitFor = [&](unsigned fields) {
      builder.emit(S_WAITCNT_DEPCTR, {}, {imm(fields)}, flags);
    };
    switch (fix.remedy) {
    case Remedy::Nops:
      for (unsigned left = fix.count; left > 0; left -= std::min(left, kLongestNop))
        builder.emit(S_NOP, {}, {imm(std::min(left, kLongestNop) - 1)}, flags);
      return;
    case Remedy::WaitForVgprs:
      return waitFor(kValuVgprWrites.with(depctr::kNoWait, 0));
    case Remedy::WaitForSgprs:
      return waitFor(kSaluSgprWrites.with(
          kValuVccWrites.with(kValuSgprWrites.with(depctr::kNoWait, 0), 0), 0));
    case Remedy::WaitForSaluWrites:
      return waitFor(kSaluSgprWrites.with(depctr::kNoWait, 0));
    case Remedy::WaitForSources:
      return waitFor(kVectorMemoryReads.with(depctr::kNoWait, 0));
    case Remedy::WaitForStores:
      return emitWait(builder, {.stores = 0});
    case Remedy::WaitForScalarMemory: {
      Wait wait;
      wait.need(Lds, 0);
      return emitWait(builder, wait);
    }
    case Remedy::MoveToNull:
      builder.emit(S_MOV_B32, {physical(reg::kNull)}, {imm(0)});
      return;
    case Remedy::MoveSourceToItself: {
      Operand source =
          isPermutation(next->opcode) ? (*next)[1].withoutModifiers() : physical(reg::kVgpr0);
      builder.emit(V_MOV_B32_e32, {source}, {source});
      return;
    }
    case Remedy::VectorNop:
      builder.emit(V_NOP_e32, {}, {});
      return;
    }
  }

  void apply(BlockId block) {
    Builder builder(function_);
    std::vector<InstId> insts = builder.rewrite(block);
    auto fix = fixes_[block].begin();
    for (uint32_t i = 0; i <= insts.size(); ++i) {
      const Inst* next = i < insts.size() ? &function_[insts[i]] : nullptr;
      for (; fix != fixes_[block].end() && fix->position == i; ++fix)
        emit(builder, *fix, next,
             i > 0 ? function_[insts[i - 1]].flags & InstFlag::BundledWithNext : InstFlags());
      if (next)
        builder.append(insts[i]);
    }
  }

  Function& function_;
  const Subtarget& target_;
  std::span<const HazardRule> rules_;
  std::array<SmallVector<uint8_t, 8>, 32> chosen_; ///< By trigger.
  Flags<Trigger> triggers_;
  std::vector<InstId> samples_;
  OpenHazards open_;
  IndexedVector<BlockId, std::vector<Fix>> fixes_;
};

/// Before GFX10, a write to half of VCC leaves VCCZ as it was.
bool writesHalfOfVcc(const Inst& inst) {
  return writes(inst, reg::kVccLo) != writes(inst, reg::kVccHi);
}

void refreshVccz(Function& function) {
  auto isVccBranch = [&](InstId id) {
    return function[id].opcode == S_CBRANCH_VCCZ || function[id].opcode == S_CBRANCH_VCCNZ;
  };
  auto occurs = [&](auto test) {
    return std::ranges::any_of(function.blocks, [&](const Block& block) {
      return std::ranges::any_of(block.insts, test);
    });
  };
  // On GFX6 and GFX7 a scalar load can corrupt it too.
  bool isFragile = !function.target.atLeast(Generation::Gfx8);
  if (!occurs(isVccBranch) ||
      (!isFragile && !occurs([&](InstId id) { return writesHalfOfVcc(function[id]); })))
    return;
  Builder builder(function);
  for (BlockId block : function.blocks.ids()) {
    bool isFresh = false;
    for (InstId id : builder.rewrite(block)) {
      if (isVccBranch(id) && !isFresh)
        builder.emit(S_MOV_B64, {physical(reg::kVccLo, 2)}, {physical(reg::kVccLo, 2)});
      if (writes(function[id], reg::kVccLo, 2))
        isFresh = !isFragile && !writesHalfOfVcc(function[id]);
      builder.append(id);
    }
  }
}

/// Each instruction that adds a symbol to the program counter, with how many it is after s_getpc.
std::vector<std::pair<InstId, int>> relativeAdditions(const Function& function) {
  std::vector<std::pair<InstId, int>> additions;
  if (function.symbols.empty())
    return additions;
  for (const Block& block : function.blocks) {
    int distance = 0;
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      distance = inst.opcode == S_GETPC_B64 ? 0 : distance + 1;
      if ((inst.opcode == S_ADD_U32 || inst.opcode == S_ADDC_U32) && inst[2].isSymbol() &&
          function.symbols[inst[2].symbol()].relocation >= Relocation::Rel32Lo)
        additions.emplace_back(id, distance);
    }
  }
  return additions;
}

} // namespace

void fixHazards(Function& function) {
  avoidErrata(function);
  auto before = relativeAdditions(function);
  if (!function.target.atLeast(Generation::Gfx10))
    refreshVccz(function);
  HazardFixer(function).run();
  if (function.target.atLeast(Generation::Gfx12))
    waitForSgprWrites(function);
  if (before.empty())
    return;
  // A relocation measures from its literal, which each remedy before it has moved by a dword.
  auto after = relativeAdditions(function);
  for (size_t i = 0; i < after.size(); ++i) {
    Operand& operand = function[after[i].first][2];
    Symbol symbol = function.symbols[operand.symbol()];
    symbol.offset += int64_t{4} * (after[i].second - before[i].second);
    if (after[i].second != before[i].second)
      operand = function.symbols.add(symbol);
  }
}

} // namespace swell
