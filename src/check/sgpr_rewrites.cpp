// An SGPR that the VALU has read may give its old value after it is written again. On GFX12 that is
// any SGPR of a pair, for good ("Data Dependency Resolution" in RDNA4's manual). On GFX11 it is a
// lane mask in wave64, until its next write.
#include "check/paths.h"
#include "check/rules.h"

#include <bitset>

namespace swell::check {
namespace {

/// The SGPRs, VCC and the trap temporaries.
using Sgprs = std::bitset<reg::kNull>;

Sgprs sgprsOf(const Touch& touch) {
  return touch.first < reg::kNull ? Sgprs(lowBits(touch.count)) << touch.first : Sgprs();
}

struct RewriteState {
  Sgprs wasRead;
  Sgprs bySalu;
  Sgprs byValu;
  /// Enough of these in a row make GFX12 forget what was read.
  unsigned ldsNops = 0;

  bool merge(const RewriteState& other) {
    const bool changed =
        ((other.wasRead & ~wasRead) | (other.bySalu & ~bySalu) | (other.byValu & ~byValu)).any();
    wasRead |= other.wasRead;
    bySalu |= other.bySalu;
    byValu |= other.byValu;
    return changed;
  }
};

class RewriteChecker {
public:
  RewriteChecker(const ReachableCode& code, Findings& findings)
      : code_(code), findings_(findings), isGfx12_(code.target().atLeast(Generation::Gfx12)) {}

  void step(RewriteState& state, NodeId id, bool reports) {
    const Node& node = code_[id];
    if (node.isOpenEntry && isGfx12_)
      state.wasRead.set();
    state.ldsNops = node.opcode == Opcode::DS_NOP ? state.ldsNops + 1 : 0;
    if (isGfx12_ && state.ldsNops >= code_.target().waveSize() / 8)
      state.wasRead.reset();
    applyWaits(state, node);
    if (!node.isValu() && !node.isSalu())
      return;
    Sgprs read;
    Sgprs written;
    Sgprs masks;
    for (const Touch& touch : node.touches) {
      (touch.isWritten ? written : read) |= sgprsOf(touch);
      if (!node.isValu() || touch.isWritten)
        continue;
      if (isGfx12_)
        state.wasRead |= sgprsOf({static_cast<Register>(touch.first & ~1), 2});
      else if (touch.isLaneMask)
        masks |= sgprsOf(touch);
    }
    // The SALU waits for the VALU's writes by itself, and the counter does not say for which.
    if (node.isSalu() && (read & vcc_).any())
      state.byValu &= ~vcc_;
    if (node.isSalu() && (read & ~vcc_).any())
      state.byValu &= vcc_;
    const bool leaves = isGfx12_ && (node.isOpenReturn || node.isUnknownCall());
    if (leaves)
      read.set();
    for (const auto& [pending, field] : {std::pair(state.bySalu, depctr::kSaluSgprWrites),
                                         {state.byValu & vcc_, depctr::kValuVccWrites},
                                         {state.byValu & ~vcc_, depctr::kValuSgprWrites}})
      if (reports && (pending & read).any())
        report(id, pending & read, field, leaves);
    state.bySalu &= ~read;
    state.byValu &= ~read;
    if (node.isUnknownCall() && isGfx12_)
      state.wasRead.set();
    // As in LLVM, GFX11's lane masks are not followed from one function into another.
    if (!isGfx12_ && (node.flow == Flow::Call || node.flow == Flow::Return))
      state.wasRead.reset();
    // A call's own write is long over when the callee starts.
    if (node.flow == Flow::Call)
      return;
    // A later write of VCC comes after an earlier one, whichever unit makes it.
    (node.isSalu() ? state.byValu : state.bySalu) &= ~(written & vcc_);
    (node.isSalu() ? state.bySalu : state.byValu) |= written & state.wasRead;
    // On GFX11 an instruction's own read does not endanger its write.
    if (!isGfx12_)
      state.wasRead = (state.wasRead & ~written) | masks;
  }

private:
  void applyWaits(RewriteState& state, const Node& node) const {
    const bool waitsForAll = node.isSmem() || node.isBuffer() || node.format == Format::Mimg;
    if (waitsForAll || node.drains(depctr::kSaluSgprWrites))
      state.bySalu.reset();
    if (waitsForAll || node.drains(depctr::kValuVccWrites))
      state.byValu &= ~vcc_;
    if (waitsForAll || node.drains(depctr::kValuSgprWrites))
      state.byValu &= vcc_;
  }

  void report(NodeId id, const Sgprs& stale, const ImmediateField& field, bool leaves) {
    Register number = 0;
    while (!stale[number])
      ++number;
    const bool bySalu = field.shift == depctr::kSaluSgprWrites.shift;
    const Node* writer = lookBack(code_, id, [&](uint64_t&, const Node& node) {
      if (!node.writes(Touch{number, 1}) || (bySalu ? !node.isSalu() : !node.isValu()))
        return Look::Further;
      return Look::Found;
    });
    findings_.push_back(
        {Rule::Hazard, code_[id].address,
         fmt::format("{} {} after the VALU read it and the {} rewrote it", nameOf(number),
                     leaves ? "is left to other code" : "is read", bySalu ? "SALU" : "VALU"),
         fmt::format("put {} before it", dependencyWait(field, code_.target())),
         writer != nullptr ? std::optional(writer->address) : std::nullopt});
  }

  const ReachableCode& code_;
  Findings& findings_;
  bool isGfx12_;
  const Sgprs vcc_ = sgprsOf({reg::kVccLo, 2});
};

} // namespace

void checkSgprRewrites(const ReachableCode& code, Findings& findings) {
  const Subtarget& target = code.target();
  if (!target.atLeast(target.waveSize() == 64 ? Generation::Gfx11 : Generation::Gfx12))
    return;
  RewriteChecker checker(code, findings);
  followForwards<RewriteState>(code, [&](RewriteState& state, NodeId id, bool reports) {
    checker.step(state, id, reports);
  });
}

} // namespace swell::check
