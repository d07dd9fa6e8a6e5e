// "Manually Inserted Wait States" in the manuals of GCN and CDNA, with the further cases that LLVM
// pads. Each rule is about two instructions, and holds on the shortest path between them.
#include "check/paths.h"
#include "check/rules.h"

#include <algorithm>
#include <utility>

namespace swell::check {
namespace {

constexpr unsigned kLongestSeparation = 5;
constexpr ImmediateField kHardwareRegister{"id", 0, 6};
constexpr unsigned kTrapStatusRegister = 3;

bool setsHardwareRegister(const Instruction& inst) {
  return inst.opcode == Opcode::S_SETREG_B32 || inst.opcode == Opcode::S_SETREG_IMM32_B32;
}

bool feedsSource(const Instruction& first, const Instruction& second, OperandRole role) {
  const Touch* source = second.source(role);
  return source != nullptr && first.writes(*source);
}

bool feedsExplicitly(const Instruction& first, const Instruction& second, TouchFilter filter) {
  return std::ranges::any_of(second.touches, [&](const Touch& touch) {
    return !touch.isWritten && (!touch.isImplicit || touch.isVcc()) && (touch.*filter)() &&
           first.writes(touch);
  });
}

void separateScalarWork(const Instruction& first, const Instruction& second,
                        const Subtarget& target, Separation& need) {
  const Generation generation = target.generation();
  if (setsHardwareRegister(first)) {
    const unsigned id = kHardwareRegister.get(first.immediate);
    const bool isSame = id == kHardwareRegister.get(second.immediate);
    need.require(isSame && second.opcode == Opcode::S_GETREG_B32, 2,
                 "s_getreg reads what s_setreg wrote");
    need.require(isSame && setsHardwareRegister(second), generation <= Generation::Gfx7 ? 1 : 2,
                 "s_setreg writes what s_setreg wrote");
    need.require(generation >= Generation::Gfx8 && id == kTrapStatusRegister &&
                     second.opcode == Opcode::S_RFE_B64,
                 1, "s_rfe follows a write of TRAPSTS");
  }
  need.require(first.opcode == Opcode::S_SETVSKIP && second.opcode == Opcode::S_GETREG_B32, 2,
               "s_getreg follows s_setvskip");
  need.require(generation == Generation::Gfx6 && second.isSmem() &&
                   first.feeds(second, &Touch::isScalar) && second.has(Trait::ScalarBuffer),
               4, "a scalar buffer load reads an SGPR that the SALU wrote");
  if (!first.writes(&Touch::isM0))
    return;
  need.require(generation >= Generation::Gfx8 &&
                   (second.usesGds || second.opcode == Opcode::S_SENDMSG ||
                    second.opcode == Opcode::S_SENDMSGHALT ||
                    second.opcode == Opcode::S_TTRACEDATA),
               1, "a message or GDS access reads M0 that the SALU wrote");
  need.require(generation == Generation::Gfx9 &&
                   (second.is(OpcodeFlag::LoadsToLds) || second.has(Trait::AddsLaneId) ||
                    (second.is(OpcodeFlag::Salu) && second.does(Action::IndexedMove))),
               1, "an indexed move or an LDS access reads M0 that the SALU wrote");
}

void separateWideStore(const Instruction& store, const Instruction& valu, const Subtarget& target,
                       Separation& need) {
  const Touch* data = store.source(OperandRole::Vdata);
  if (data == nullptr || data->count <= 2 || store.format == Format::Mimg ||
      target.generation() == Generation::Gfx6 || !valu.writes(*data))
    return;
  constexpr std::string_view kReason = "the VALU overwrites the data of a store wider than 64 bits";
  const bool isGfx940 = target.has(Feature::Gfx940Insts);
  if (store.isBuffer() && store.source(OperandRole::Soffset) != nullptr)
    need.require(isGfx940, 1, kReason, Rule::StoreOffset);
  else
    need.require(true, isGfx940 ? 2 : 1, kReason);
}

void separateVectorWork(const Instruction& first, const Instruction& second,
                        const Subtarget& target, Separation& need) {
  using enum Opcode;
  if (!second.isValu()) {
    need.require(target.generation() == Generation::Gfx6 && second.isSmem() &&
                     first.feeds(second, &Touch::isScalar),
                 4, "a scalar load reads an SGPR that the VALU wrote");
    need.require(target.atLeast(Generation::Gfx8) && second.isVmem() &&
                     first.feeds(second, &Touch::isScalar),
                 5, "a vector memory instruction reads an SGPR that the VALU wrote");
    return;
  }
  const bool writesExec = first.writes(&Touch::isExec);
  const bool writesVcc = first.writes(&Touch::isVcc);
  const bool selectsLane = second.base == V_READLANE_B32 || second.base == V_WRITELANE_B32;
  const bool readsLane = second.base == V_READLANE_B32 || second.base == V_READFIRSTLANE_B32;
  need.require(writesVcc &&
                   (second.base == V_DIV_FMAS_F32_e64 || second.base == V_DIV_FMAS_F64_e64),
               4, "v_div_fmas reads VCC that the VALU wrote");
  need.require(selectsLane && feedsSource(first, second, OperandRole::Src1), 4,
               "a lane is selected by an SGPR that the VALU wrote");
  need.require((writesVcc || writesExec) && second.reads(Touch{reg::kVccZ, 2}), 5,
               "VCCZ or EXECZ is read after the VALU wrote VCC or EXEC");
  need.require(writesExec && isDpp(info(second.opcode).variant), 5,
               "DPP follows a write of EXEC by the VALU");
  if (!target.has(Feature::Gfx940Insts))
    return;
  need.require(first.is(OpcodeFlag::Transcendental) && !second.is(OpcodeFlag::Transcendental) &&
                   first.feeds(second, &Touch::isVector),
               1, "the VALU reads the result of a transcendental");
  need.require(first.shiftsResult && first.result() != nullptr &&
                   (second.reads(*first.result()) || second.writes(*first.result())),
               1, "the VALU touches a register of which a part was written");
  need.require(feedsExplicitly(first, second, &Touch::isScalar), 2,
               "the VALU reads an SGPR that the VALU wrote");
  need.require(writesExec && (selectsLane || readsLane), 4,
               "a lane is read or written after the VALU wrote EXEC");
  need.require(readsLane && feedsSource(first, second, OperandRole::Src0), 1,
               "a lane is read from a VGPR that the VALU wrote");
  if (target.has(Feature::Gfx950Hazards) && second.does(Action::PermuteLanes)) {
    need.require(writesExec, 4, "v_permlane follows v_cmpx");
    need.require(first.feeds(second, &Touch::isVgpr), 2,
                 "v_permlane reads a VGPR that the VALU wrote");
  }
}

Separation separationOf(const Instruction& first, const Instruction& second, unsigned distance,
                        const Subtarget& target) {
  Separation need;
  if (target.has(Feature::Matrix))
    separateMatrixWork(first, second, target, need);
  if (need.states > distance && target.has(Feature::GenericTarget)) {
    // LLVM 22 gives gfx9-4-generic the waits of gfx942, where gfx950 needs longer ones.
    static const Subtarget kOldestMember(findProcessor("gfx942"));
    Separation shortest;
    separateMatrixWork(first, second, kOldestMember, shortest);
    need.rule = shortest.states <= distance ? Rule::GenericWait : need.rule;
  }
  if (distance >= kLongestSeparation)
    return need;
  need.require(second.isValu() && isDpp(info(second.opcode).variant) &&
                   first.feeds(second, &Touch::isVgpr),
               2, "DPP reads a VGPR that has just been written");
  if (first.isSalu())
    separateScalarWork(first, second, target, need);
  else if (first.isValu())
    separateVectorWork(first, second, target, need);
  else if (first.isVmem() && second.isValu())
    separateWideStore(first, second, target, need);
  return need;
}

/// On gfx90a an f64 product hides the VALU's write before it from the memory instruction after it.
void checkAcrossDoubleProduct(const ReachableCode& code, NodeId id, Findings& findings) {
  const Node& access = code[id];
  const Node* write = lookBack(code, id, [&](uint64_t& hasPassed, const Node& node) {
    if (std::exchange(hasPassed, 1) != 0)
      return node.isValu() && node.feeds(access, &Touch::isVector) ? Look::Found : Look::NoFurther;
    return isDoubleMatrix(node.opcode) ? Look::Further : Look::NoFurther;
  });
  if (write != nullptr)
    findings.push_back({Rule::Hazard, access.address,
                        "only a matrix product of doubles separates a memory instruction from the "
                        "VALU's write of its source",
                        "put s_nop 0 before it", write->address});
}

/// LLVM looks this far back for a clause's inputs.
constexpr size_t kShortClause = 5;
constexpr size_t kLongestClause = 64;

/// The member of a clause that `last` may not join, if there is one.
const Node* spoilerOf(std::span<const Node> clause, const Node& last) {
  const auto load = std::ranges::find_if(clause, &Node::result);
  if (load == clause.end())
    return nullptr;
  if (last.is(OpcodeFlag::MayStore) || last.feeds(last, &Touch::isAny))
    return &*load;
  // The first load was free to overwrite anything, as long as nothing followed it.
  for (const Node& member : clause)
    if (last.feeds(member, &Touch::isAny) || load->feeds(member, &Touch::isAny))
      return &member;
  return nullptr;
}

std::string paddingOf(unsigned states) {
  constexpr unsigned kLongestNop = 8;
  std::string text;
  for (; states > kLongestNop; states -= kLongestNop)
    text += fmt::format("s_nop {}, ", kLongestNop - 1);
  return fmt::format("put {}s_nop {} before it", text, states - 1);
}

} // namespace

unsigned waitStatesOf(const Instruction& inst, const Subtarget& target) {
  const unsigned countBits = target.atLeast(Generation::Gfx9) ? 4 : 3;
  return 1 + (inst.opcode == Opcode::S_NOP ? inst.immediate & lowBits(countBits) : 0);
}

void checkWaitStates(const ReachableCode& code, Findings& findings) {
  const Subtarget& target = code.target();
  if (target.atLeast(Generation::Gfx10))
    return;
  const bool hasProducts =
      std::ranges::any_of(code.nodes(), [](const Node& node) { return node.is(OpcodeFlag::Mfma); });
  const unsigned reach = hasProducts ? kLongestMatrixSeparation : kLongestSeparation;
  for (NodeId id = 0; id < code.nodes().size(); ++id) {
    const Node& second = code[id];
    if (hasProducts && (second.isVmem() || second.isLds()) && !target.has(Feature::Gfx940Insts))
      checkAcrossDoubleProduct(code, id, findings);
    Separation worst;
    unsigned missing = 0;
    uint64_t earlier = 0;
    lookBack(code, id, [&](uint64_t& distance, const Node& first) {
      const Separation need = separationOf(first, second, distance, target);
      if (need.states > distance + missing) {
        worst = need;
        missing = need.states - distance;
        earlier = first.address;
      }
      distance += waitStatesOf(first, target);
      return distance < reach ? Look::Further : Look::NoFurther;
    });
    if (missing != 0)
      findings.push_back({worst.rule, second.address,
                          fmt::format("{}, with {} of the {} wait states that this needs",
                                      worst.reason, worst.states - missing, worst.states),
                          paddingOf(missing), earlier});
  }
}

/// After a page fault the whole clause runs again, and so must find its inputs as they were.
void checkClauses(const ReachableCode& code, Findings& findings) {
  if (!code.target().has(Feature::Xnack))
    return;
  const bool replaysVectorMemory = !code.target().atLeast(Generation::Gfx10);
  size_t start = 0;
  for (NodeId id = 1; id < code.nodes().size(); ++id) {
    const Node& last = code[id];
    const Node& previous = code[id - 1];
    const bool continues =
        last.predecessors.contains(id - 1) &&
        (last.isSmem() ? previous.isSmem()
                       : replaysVectorMemory && last.isVmem() && previous.isVmem());
    if (!continues) {
      start = id;
      continue;
    }
    start = std::max<size_t>(start + kLongestClause, id) - kLongestClause;
    const auto clause = std::span(code.nodes()).subspan(start, id - start);
    const Node* near = spoilerOf(clause.last(std::min(clause.size(), kShortClause)), last);
    const Node* culprit = near != nullptr ? near : spoilerOf(clause, last);
    if (culprit == nullptr)
      continue;
    findings.push_back({near != nullptr ? Rule::Hazard : Rule::LongClause, last.address,
                        last.is(OpcodeFlag::MayStore)
                            ? "a store joins a clause of loads, which XNACK may replay"
                            : "a clause overwrites one of its own inputs, and XNACK may replay it",
                        "put s_nop 0 before it", culprit->address});
    start = id;
  }
}

} // namespace swell::check
