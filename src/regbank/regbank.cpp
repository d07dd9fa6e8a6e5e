#include "regbank/regbank.h"

#include "analysis/scalar_unit.h"
#include "mir/builder.h"
#include "mir/cfg.h"
#include "mir/module.h"
#include "regbank/explain_divergence.h"
#include "regbank/scalar_forms.h"
#include "regbank/waterfall.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

class BankSelector {
public:
  BankSelector(Function& function, const LoopForest& loops, const Uniformity& uniformity)
      : function_(function), loops_(loops), uniformity_(uniformity), builder_(function) {}

  void run() {
    // A uniform phi starts out scalar, and follows its inputs to the vector bank. If that has not
    // settled after a few rounds, every loop's phis go there.
    constexpr unsigned kMaxRounds = 4;
    if (uniformity_.linearization().hasDivergentLoop())
      exported_.resize(function_.values.size());
    unsigned round = 0;
    do {
      loopPhisAreVector_ = ++round == kMaxRounds;
      for (const Block& block : function_.blocks)
        for (InstId id : block.insts)
          assign(function_[id]);
    } while (hasPhiLeftBehind());
    repair();
  }

private:
  Bank vectorBank(Value value) const {
    return function_.type(value) == s1 ? Bank::Vcc : Bank::Vgpr;
  }

  bool sourcesAreScalar(const Inst& inst) const {
    for (Operand use : inst.uses())
      if (use.isValue() && function_.bank(use.value()) > Bank::Sgpr)
        return false;
    return true;
  }

  bool isScalar(const Inst& inst) const {
    if (uniformity_.isDivergent(inst.result()) || !hasScalarForm(function_, inst))
      return false;
    if (loopPhisAreVector_ && inst.isPhi() && loops_.isHeader(inst.block))
      return false;
    return mayReadLanes(inst) || sourcesAreScalar(inst);
  }

  void assign(const Inst& inst) {
    if (!exported_.empty())
      for (Operand use : inst.uses())
        if (use.isValue() && uniformity_.isStale(use.value(), inst.block) &&
            !(inst.isPhi() && isFromInside(inst, use.value())))
          exported_[use.value()] = use.value();
    if (inst.defCount == 0 || !inst[0].isValue())
      return;
    if (inst.opcode == INLINEASM) {
      const auto& constraints =
          function_.module.inlineAssembly[inst[inst.defCount].immediate()].constraints;
      for (unsigned i = 0; i < inst.defCount; ++i)
        function_.values[inst.result(i)].bank =
            function_.type(inst.result(i)) == s1 ? Bank::Vcc : constraints[i].bank;
      return;
    }
    // A machine instruction's results have their banks already.
    if (info(inst.opcode).format != Format::Pseudo && function_.bank(inst.result()) != Bank::None)
      return;
    bool scalar = function_.bank(inst.result()) <= Bank::Sgpr && isScalar(inst);
    for (Operand def : inst.defs())
      if (def.isValue())
        function_.values[def.value()].bank = scalar ? Bank::Sgpr : vectorBank(def.value());
  }

  /// A phi reads its input at the end of the predecessor, which may still be in the loop.
  bool isFromInside(const Inst& phi, Value value) const {
    constexpr unsigned kMaxInputs = 16;
    if (phi.uses().size() > 2 * kMaxInputs)
      return false;
    for (unsigned i = 1; i < phi.operandCount; i += 2)
      if (phi[i] == Operand(value) && uniformity_.isStale(value, phi[i + 1].block()))
        return false;
    return true;
  }

  bool hasPhiLeftBehind() const {
    for (LoopId loop : loops_.ids())
      for (InstId phi : phis(function_, loops_[loop].header))
        if (function_.bank(function_[phi].result()) == Bank::Sgpr &&
            !sourcesAreScalar(function_[phi]))
          return true;
    return false;
  }

  bool branchesOnUniformMask(const Inst& inst) const {
    return inst.opcode == G_BRCOND && function_.bank(inst.source(0)) == Bank::Vcc &&
           !uniformity_.isDivergentAt(inst.source(0), inst.block);
  }

  void repair() {
    bool exports = false;
    for (Value value : exported_.ids()) {
      if (exported_[value]) {
        exported_[value] = function_.addValue(function_.type(value), vectorBank(value));
        exports = true;
      }
    }
    for (BlockId block : function_.blocks.ids()) {
      std::span<const InstId> all = function_[block].insts;
      if (!exports &&
          std::ranges::none_of(all.subspan(firstTerminator(function_, block)),
                               [&](InstId id) { return branchesOnUniformMask(function_[id]); }))
        continue;
      size_t phiCount = phis(function_, block).size();
      std::vector<InstId> insts = builder_.rewrite(block);
      for (size_t i = 0; i < insts.size(); ++i) {
        Inst& inst = function_[insts[i]];
        builder_.location = inst.location;
        if (branchesOnUniformMask(inst))
          inst[0] = builder_.build(COPY, s1, Bank::Sgpr, {inst[0]});
        else if (exports)
          useExports(inst);
        builder_.append(insts[i]);
        if (!exports)
          continue;
        if (i >= phiCount)
          exportResults(inst);
        else if (i + 1 == phiCount)
          for (size_t phi = 0; phi < phiCount; ++phi)
            exportResults(function_[insts[phi]]);
      }
    }
  }

  void useExports(const Inst& inst) {
    for (unsigned i = inst.defCount; i < inst.operandCount; ++i)
      if (inst[i].isValue() && exported_[inst[i].value()] &&
          uniformity_.isStale(inst[i].value(), inst.isPhi() ? inst[i + 1].block() : inst.block))
        inst[i] = exported_[inst[i].value()];
  }

  /// Each lane keeps the value from its own last iteration.
  void exportResults(const Inst& inst) {
    for (Operand def : inst.defs())
      if (def.isValue() && exported_[def.value()])
        builder_.emit(COPY, {exported_[def.value()]}, {def});
  }

  Function& function_;
  const LoopForest& loops_;
  const Uniformity& uniformity_;
  Builder builder_;
  IndexedVector<Value, Value> exported_; ///< Empty if no loop is divergent.
  bool loopPhisAreVector_ = false;
};

} // namespace

void selectRegisterBanks(Function& function) {
  LoopForest loops(function);
  Uniformity uniformity(function, loops);
  std::vector<Waterfall> waterfalls = findWaterfalls(function, uniformity);
  if (function.decisions)
    explainDivergence(function, loops, uniformity, waterfalls);
  BankSelector(function, loops, uniformity).run();
  insertWaterfallLoops(function, waterfalls);
}

} // namespace swell
