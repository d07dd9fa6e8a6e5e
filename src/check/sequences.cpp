// RDNA's hazards, which no number of wait states need cover: each lasts until a certain kind of
// instruction comes between. The sources are Mesa's list of errata and LLVM's behaviour.
#include "check/paths.h"
#include "check/rules.h"

#include <algorithm>

namespace swell::check {
namespace {

bool isMemory(const Instruction& inst) {
  return inst.isVmem() || inst.isLds();
}

/// A memory instruction waits for every VALU result.
bool drainsValu(const Instruction& inst) {
  return isMemory(inst) || inst.drains(depctr::kValuVgprWrites);
}

bool writesSgprOrVcc(const Instruction& inst) {
  return std::ranges::any_of(
      inst.touches, [](const Touch& touch) { return touch.isWritten && touch.isScalar(); });
}

bool isZeroWait(const Instruction& inst, Opcode opcode) {
  return inst.opcode == opcode && inst.immediate == 0 && inst.touches.empty();
}

Look lookFor(bool isFound, bool isOver) {
  return isFound ? Look::Found : isOver ? Look::NoFurther : Look::Further;
}

class SequenceChecker {
public:
  SequenceChecker(const ReachableCode& code, NodeId id, Findings& findings)
      : code_(code), target_(code.target()), id_(id), last_(code[id]), findings_(findings) {}

  void run() {
    if (last_.isValu()) {
      checkPermlane();
      checkMatrixInputs();
      if (target_.has(Feature::ValuTransUseHazard))
        checkTranscendental();
      if (target_.generation() == Generation::Gfx11 && target_.waveSize() == 64)
        checkPartialForwarding();
    }
    if (target_.generation() == Generation::Gfx10)
      checkDenormalMode();
    if (target_.atLeast(Generation::Gfx11))
      checkDeallocation();
    if (target_.has(Feature::Gfx10_1Bugs)) {
      checkOverwrittenSgprs();
      checkLdsAcrossBranch();
      checkLongImage();
      checkImageAfterLaneWrite();
      checkScalarStore();
    }
  }

private:
  template <class Visit>
  void forbid(std::string_view problem, std::string_view remedy, Visit look,
              Rule rule = Rule::Hazard) {
    if (const Node* first = lookBack(code_, id_, look))
      report(problem, remedy, *first, rule);
  }

  template <class Visit>
  void forbid(std::string_view problem, const ImmediateField& field, Visit look) {
    if (const Node* first = lookBack(code_, id_, look))
      report(problem, dependencyWait(field, target_), *first);
  }

  void report(std::string_view problem, std::string_view remedy, const Node& first,
              Rule rule = Rule::Hazard) {
    findings_.push_back({rule, last_.address, std::string(problem),
                         fmt::format("put {} before it", remedy), first.address});
  }

  void checkPermlane() {
    if (!last_.is(OpcodeFlag::Convergent) || !last_.does(Action::PermuteLanes))
      return;
    forbid("v_permlane follows v_cmpx", "a VALU instruction other than v_nop",
           [](uint64_t&, const Node& node) {
             return lookFor(node.isValu() && node.is(OpcodeFlag::WritesExec),
                            node.isValu() && node.base != Opcode::V_NOP_e64);
           });
  }

  void checkMatrixInputs() {
    if (!last_.is(OpcodeFlag::Matrix))
      return;
    forbid("a matrix product's result is the next one's A, B or index", "v_nop",
           [&](uint64_t&, const Node& node) {
             const auto isFed = [&](const Touch& touch) {
               return !touch.isWritten && !touch.isTied && node.writes(touch);
             };
             return lookFor(node.is(OpcodeFlag::Matrix) &&
                                std::ranges::any_of(last_.touches, isFed),
                            node.isValu());
           });
  }

  void checkTranscendental() {
    static constexpr ImmediateField kValus{"", 0, 4};
    static constexpr ImmediateField kTranscendentals{"", 4, 4};
    if (!last_.reads(&Touch::isVgpr))
      return;
    forbid("a transcendental's result is read before six VALU instructions or two more "
           "transcendentals have passed",
           depctr::kValuVgprWrites, [&](uint64_t& passed, const Node& node) {
             const bool isTranscendental = node.is(OpcodeFlag::Transcendental);
             if (isTranscendental && node.feeds(last_, &Touch::isVgpr))
               return Look::Found;
             passed += (node.isValu() ? 1 << kValus.shift : 0) +
                       (isTranscendental ? 1 << kTranscendentals.shift : 0);
             return lookFor(false, drainsValu(node) || endsForwarding(node) ||
                                       kValus.get(passed) >= 6 ||
                                       kTranscendentals.get(passed) >= 2);
           });
  }

  /// A call or a return refills the instruction buffer, which outlasts any result in the pipeline.
  static bool endsForwarding(const Node& node) {
    return node.flow == Flow::Call || node.flow == Flow::Return;
  }

  /// Two sources were written on either side of a write of EXEC by the SALU, with at most two VALU
  /// instructions between them and four after.
  void checkPartialForwarding() {
    static constexpr ImmediateField kSince{"", 0, 4};
    static constexpr ImmediateField kAfter{"", 4, 4};
    static constexpr ImmediateField kExecWritten{"", 8, 1};
    static constexpr ImmediateField kSourcesWritten{"", 9, 8};
    SmallVector<Touch> sources;
    for (const Touch& touch : last_.touches)
      if (!touch.isWritten && touch.isVgpr() &&
          std::ranges::count(sources, touch.first, &Touch::first) == 0)
        sources.push_back(touch);
    if (sources.size() < 2)
      return;
    forbid("two VGPRs were written on either side of a write of EXEC, in wave64",
           depctr::kValuVgprWrites, [&](uint64_t& state, const Node& node) {
             const unsigned known = kSourcesWritten.get(state);
             if (drainsValu(node) || endsForwarding(node))
               return Look::NoFurther;
             if (node.isSalu() && known != 0 && node.writes(&Touch::isExec))
               state = kExecWritten.with(state, 1);
             if (!node.isValu())
               return Look::Further;
             unsigned written = known;
             for (unsigned index = 0; index < sources.size(); ++index)
               written |= node.writes(sources[index]) ? 1U << index : 0;
             if (written != known && kExecWritten.get(state) != 0)
               return Look::Found;
             state = kSourcesWritten.with(state, written);
             const ImmediateField& counter = known == 0 ? kAfter : kSince;
             state += written != 0 && known == 0 ? 0 : 1U << counter.shift;
             return lookFor(false, kAfter.get(state) > 4 || kSince.get(state) > 2);
           });
  }

  void checkDenormalMode() {
    if (last_.opcode != Opcode::S_DENORM_MODE)
      return;
    forbid("s_denorm_mode follows a floating-point atomic within 3 wait states", "s_nop 2",
           [&](uint64_t& distance, const Node& node) {
             distance += waitStatesOf(node, target_);
             return lookFor(node.isVmem() && factsOf(node.opcode).isFloatAtomic(),
                            distance >= 3 || node.isValu() || node.does(Action::WaitForCounters));
           });
  }

  void checkDeallocation() {
    constexpr unsigned kReleaseVgprs = 3;
    if (last_.opcode != Opcode::S_SENDMSG || last_.immediate != kReleaseVgprs)
      return;
    forbid("the message that frees the VGPRs does not follow s_nop", "s_nop 0",
           [](uint64_t&, const Node& node) { return lookFor(node.opcode != Opcode::S_NOP, true); });
  }

  bool drainsScalarMemory(const Node& node) const {
    return isZeroWait(node, Opcode::S_WAITCNT_LGKMCNT) ||
           (node.opcode == Opcode::S_WAITCNT &&
            waitcnt::unpack(node.immediate, target_.generation()).ldsAndScalar == 0);
  }

  void checkScalarStore() {
    if (!last_.isSmem() || !last_.is(OpcodeFlag::MayLoad))
      return;
    forbid("a scalar load may miss what a scalar store wrote", "s_waitcnt lgkmcnt(0)",
           [&](uint64_t&, const Node& node) {
             return lookFor(node.isSmem() && node.is(OpcodeFlag::MayStore),
                            drainsScalarMemory(node));
           });
  }

  void checkOverwrittenSgprs() {
    if (!writesSgprOrVcc(last_))
      return;
    if (!last_.isValu()) {
      return forbid("an SGPR is overwritten that a vector memory or LDS instruction may yet read",
                    depctr::kVectorMemoryReads, [&](uint64_t&, const Node& node) {
                      const auto isOverwritten = [&](const Touch& touch) {
                        return touch.isWritten && !touch.isImplicit && node.reads(touch);
                      };
                      return lookFor(isMemory(node) &&
                                         std::ranges::any_of(last_.touches, isOverwritten),
                                     node.isValu() || isZeroWait(node, Opcode::S_WAITCNT) ||
                                         node.drains(depctr::kVectorMemoryReads));
                    });
    }
    forbid("the VALU overwrites an SGPR that a scalar load may yet read", "s_mov_b32 null, 0",
           [&](uint64_t&, const Node& node) {
             return lookFor(node.isSmem() && last_.feeds(node, &Touch::isScalar),
                            drainsScalarMemory(node) ||
                                (node.isSalu() && node.format != Format::Sopp &&
                                 !node.does(Action::WaitForCounters) &&
                                 node.opcode != Opcode::S_VERSION));
           });
    if (!last_.writes(&Touch::isExec))
      return;
    forbid("the VALU overwrites EXEC, which another unit may yet read", depctr::kSaluSgprWrites,
           [](uint64_t&, const Node& node) {
             return lookFor(!node.isValu() && node.reads(&Touch::isExec),
                            (node.isValu() && writesSgprOrVcc(node)) ||
                                node.drains(depctr::kSaluSgprWrites));
           });
  }

  void checkLdsAcrossBranch() {
    if (!isMemory(last_))
      return;
    const auto across = [&](auto differs) {
      return [&, differs](uint64_t& hasBranched, const Node& node) {
        hasBranched |= node.flow == Flow::Branch || node.flow == Flow::Jump ? 1 : 0;
        return lookFor(hasBranched != 0 && isMemory(node) && differs(node),
                       isMemory(node) || isZeroWait(node, Opcode::S_WAITCNT_VSCNT) ||
                           endsForwarding(node));
      };
    };
    constexpr std::string_view kRemedy = "s_waitcnt_vscnt null, 0";
    forbid("a branch separates an LDS instruction from a vector memory instruction", kRemedy,
           across([&](const Node& node) { return node.isLds() != last_.isLds(); }));
    if (last_.isVmem())
      forbid("a branch separates a load to LDS from another kind of vector memory instruction",
             kRemedy, across([&](const Node& node) {
               return node.isVmem() &&
                      node.is(OpcodeFlag::LoadsToLds) != last_.is(OpcodeFlag::LoadsToLds);
             }),
             Rule::LdsLoadBranch);
  }

  void checkImageAfterLaneWrite() {
    constexpr unsigned kPlainImageBytes = 8;
    if (last_.format != Format::Mimg || last_.size == kPlainImageBytes)
      return;
    forbid(
        "an image instruction with separate addresses follows v_writelane", "s_nop 0",
        [](uint64_t&, const Node& node) {
          return lookFor(node.base == Opcode::V_WRITELANE_B32, true);
        },
        Rule::WritelaneNsa);
  }

  void checkLongImage() {
    constexpr unsigned kOffsetBits = 6;
    constexpr unsigned kLongImageBytes = 16;
    if (!last_.isBuffer() || (last_.immediate & kOffsetBits) == 0)
      return;
    forbid("a buffer access with bit 1 or 2 of its offset set follows a long image instruction",
           "s_nop 0", [](uint64_t&, const Node& node) {
             return lookFor(node.format == Format::Mimg && node.size >= kLongImageBytes, true);
           });
  }

  const ReachableCode& code_;
  const Subtarget& target_;
  NodeId id_;
  const Node& last_;
  Findings& findings_;
};

} // namespace

void checkSequences(const ReachableCode& code, Findings& findings) {
  if (code.target().atLeast(Generation::Gfx10))
    for (NodeId id = 0; id < code.nodes().size(); ++id)
      SequenceChecker(code, id, findings).run();
}

} // namespace swell::check
