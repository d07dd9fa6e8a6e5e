// Only a cross-lane instruction can observe an inactive lane. So those in the slice of a STRICT_WWM
// are the roots, and only they and what computes their data get a twin that runs for all lanes.
#include "controlflow/whole_wave_mode.h"

#include "analysis/register_access.h"
#include "analysis/whole_wave.h"
#include "controlflow/lane_masks.h"
#include "controlflow/lane_reads.h"
#include "controlflow/whole_wave_registers.h"
#include "mir/cfg.h"
#include "mir/dead_code.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

bool isWholeWaveMarker(const Inst& inst) {
  return inst.opcode == STRICT_WWM || inst.opcode == SET_INACTIVE;
}

class WholeWaveLowering {
public:
  explicit WholeWaveLowering(Function& function)
      : function_(function), builder_(function), slice_(findWholeWaveSlice(function)),
        facts_(function.values.size()), positions_(function.instCount()),
        runsWhole_(function.instCount()), edges_(function.blocks.size()) {}

  unsigned run() {
    slice_.resize(function_.instCount());
    analyze();
    for (const Block& block : function_.blocks)
      for (InstId id : block.insts)
        if (isRoot(id))
          demandSourcesOf(id);
    confineLaneWrites();
    listEdges();
    for (BlockId block : function_.blocks.ids())
      rewrite(block);
    removeLeftovers();
    for (Block& block : function_.blocks)
      joinRegions(block);
    return assignWholeWaveVgprs(function_, wholeVgprs_);
  }

private:
  struct Facts {
    /// It follows from scalars and lane numbers, so a copy of its computation can go anywhere.
    bool isRepeatable = false;
    bool isComputable = false;    ///< For inactive lanes too.
    bool isFromWholeWave = false; ///< It depends on a SET_INACTIVE, or on a root's vector result.
    bool isFromPhi = false;
    bool isDemanded = false; ///< Something needs its inactive lanes, in whatever block.
    bool isCopiedIn = false; ///< Its twin is only a copy, of the lanes that compute it.
    bool isTwinned = false;
    BlockId twinBlock;
    Value twin;
    Value incoming; ///< For a phi: what each edge copies its source's twin to.
  };
  struct Edge {
    Value phi;
    Operand source;
  };

  bool hasLanes(Operand operand) const { return swell::hasLanes(function_, operand); }
  bool isMask(Operand operand) const { return isLaneMask(function_, operand); }
  bool crossesLanes(const Inst& inst) const { return swell::crossesLanes(function_, inst); }

  /// Do all of a block's lanes come by one edge? Otherwise a guard block gathers them.
  bool isUniformJoin(const Inst& phi) const {
    return function_[phi.block].predecessors.contains(phi[2].block());
  }

  /// The operands whose inactive lanes decide those of the results.
  static std::span<Operand> wholeSources(const Inst& inst) {
    return inst.opcode == SET_INACTIVE ? inst.uses().last(1) : inst.uses();
  }

  void analyze() {
    loopEnds_.assign(function_.blocks.size(), UINT32_MAX);
    for (BlockId header : function_.blocks.ids())
      for (BlockId latch : function_[header].predecessors)
        for (uint32_t i = header.index; i <= latch.index; ++i)
          loopEnds_[BlockId(i)] = std::min(loopEnds_[BlockId(i)], latch.index);
    uint32_t position = 0;
    for (const Block& block : function_.blocks) {
      for (InstId id : block.insts) {
        positions_[id] = position++;
        changesMode_ |= function_[id].is(OpcodeFlag::WritesMode);
        // Optimistic, for the sources of phis on back edges.
        for (Operand def : function_[id].defs())
          if (slice_[id] && hasLanes(def))
            facts_[def.value()].isComputable = !function_.values[def.value()].isVariable;
      }
    }
    for (bool changed = true; std::exchange(changed, false);)
      for (const Block& block : function_.blocks)
        for (InstId id : block.insts)
          if (slice_[id])
            changed |= analyze(function_[id]);
  }

  bool analyze(const Inst& inst) {
    using enum OpcodeFlag;
    bool computes = onlyComputes(function_, inst) && !inst.is(Matrix) &&
                    inst.opcode != INDEXED_READ && inst.opcode != INDEXED_WRITE;
    bool isComputable = computes || (inst.isPhi() && !isMask(inst[0]) && isUniformJoin(inst));
    bool isRepeatable = computes && !isWholeWaveMarker(inst) && !crossesLanes(inst) &&
                        !info(inst.opcode).flags.hasAny({ReadsScc, ReadsVcc, WritesVcc, ReadsM0}) &&
                        !(changesMode_ && inst.is(ReadsMode));
    bool isFromWholeWave = inst.opcode == SET_INACTIVE || crossesLanes(inst);
    bool isFromPhi = inst.isPhi();
    // Such a mask, made from scalars, is right for every lane as it stands.
    bool ignoresExec = computes && !inst.is(Valu) && !isWholeWaveMarker(inst);
    for (Operand use : wholeSources(inst)) {
      if (use.isRegister()) {
        isRepeatable &= use.reg() == reg::kExecLo;
        ignoresExec &= use.reg() != reg::kExecLo;
      } else if (hasLanes(use)) {
        const Facts& source = facts_[use.value()];
        isComputable &= source.isComputable;
        isRepeatable &= source.isRepeatable;
        isFromWholeWave |= source.isFromWholeWave;
        isFromPhi |= source.isFromPhi;
        ignoresExec = false;
      } else if (use.isValue()) {
        isRepeatable &= !function_.values[use.value()].isVariable;
      }
    }
    bool changed = false;
    for (Operand def : inst.defs()) {
      if (!hasLanes(def) || function_.values[def.value()].isVariable)
        continue;
      Facts& facts = facts_[def.value()];
      changed |= std::exchange(facts.isComputable, isComputable) != isComputable;
      facts.isFromPhi = isFromPhi;
      facts.isTwinned = !(ignoresExec && isMask(def));
      facts.isRepeatable = isRepeatable || !facts.isTwinned;
      changed |= std::exchange(facts.isFromWholeWave, isFromWholeWave) != isFromWholeWave;
    }
    return changed;
  }

  bool isRoot(InstId id) const {
    const Inst& inst = function_[id];
    if (!slice_[id] || !crossesLanes(inst))
      return false;
    if (!onlyComputes(function_, inst) || inst.is(OpcodeFlag::Matrix))
      fail(inst.location, "{} is not supported in whole-wave mode", opcodeName(inst.opcode));
    if (inst.opcode != COPY && inst.opcode != V_READFIRSTLANE_B32)
      return true;
    // These also bring an ordinary value to the scalar unit, and then mean its active lanes.
    const Facts& source = facts_[inst[1].value()];
    return source.isFromWholeWave || (source.isComputable && !source.isFromPhi);
  }

  void demandSourcesOf(InstId root) {
    const Inst& inst = function_[root];
    runsWhole_[root] = true;
    std::vector<std::pair<Value, BlockId>> pending; // With the block of its user.
    for (unsigned i = inst.defCount; i < inst.operandCount; ++i)
      if (hasLanes(inst[i]) && isReadAcrossLanes(inst, i))
        pending.emplace_back(inst[i].value(), inst.block);
    while (!pending.empty()) {
      auto [value, block] = pending.back();
      pending.pop_back();
      Facts& facts = facts_[value];
      InstId id = function_.values[value].def;
      if (!facts.isComputable)
        fail(inst.location,
             "swell cannot compute this value for inactive lanes: it needs a load, a call, an "
             "argument or a divergent phi that does not pass through llvm.amdgcn.set.inactive");
      if (!facts.isRepeatable && isMask(value) && function_[id].block != block)
        fail(inst.location, "swell cannot keep a whole-wave boolean from one block to another");
      if (std::exchange(facts.isDemanded, true) || facts.isRepeatable)
        continue;
      runsWhole_[id] = true;
      for (Operand use : wholeSources(function_[id]))
        if (hasLanes(use))
          pending.emplace_back(use.value(), function_[id].block);
    }
  }

  /// V_WRITELANE ignores EXEC, and an inactive lane of its VGPR may hold a value of another path,
  /// or of the caller. So it gets a twin too. If the program may read that lane back, it does so
  /// from the twin, which no copy or spill under EXEC comes between.
  void confineLaneWrites() {
    LaneReadbacks readbacks = findLaneReadbacks(function_, runsWhole_);
    for (InstId id : readbacks.carriers) {
      runsWhole_[id] = true;
      facts_[function_[id].result()].isDemanded = true;
      facts_[function_[id].result()].isRepeatable = false;
    }
    for (InstId id : readbacks.carriers)
      for (Operand use : function_[id].uses())
        if (hasLanes(use) && !facts_[use.value()].isRepeatable &&
            !std::exchange(facts_[use.value()].isDemanded, true))
          facts_[use.value()].isCopiedIn = true;
    readbacks_ = std::move(readbacks.reads);
    std::ranges::sort(readbacks_);

    bool hasInactiveValues = !function_.info.isEntry();
    std::vector<InstId> laneWrites;
    for (const Block& block : function_.blocks) {
      for (InstId id : block.insts) {
        hasInactiveValues |= function_[id].opcode == SPLIT_LANES;
        if (function_[id].opcode == V_WRITELANE_B32)
          laneWrites.push_back(id);
      }
    }
    for (InstId id : laneWrites)
      runsWhole_[id] |= hasInactiveValues;
  }

  void listEdges() {
    for (BlockId block : function_.blocks.ids()) {
      for (InstId id : phis(function_, block)) {
        if (!runsWhole_[id])
          continue;
        const Inst& phi = function_[id];
        facts_[phi.result()].incoming = addWholeValue(function_.type(phi.result()), Bank::Vgpr);
        for (unsigned i = 1; i < phi.operandCount; i += 2)
          edges_[phi[i + 1].block()].push_back({phi.result(), phi[i].isNone() ? imm(0) : phi[i]});
      }
    }
  }

  /// The position after the last instruction that the block's phi sources may wait for. What
  /// follows may change EXEC for the successors.
  size_t endOfVectorWork(std::span<const InstId> insts) const {
    auto isVector = [&](Operand operand) { return hasLanes(operand) && !isMask(operand); };
    size_t end = insts.size();
    while (end > 0 && !function_[insts[end - 1]].isPhi() &&
           function_[insts[end - 1]].opcode != ENTRY &&
           std::ranges::none_of(function_[insts[end - 1]].operands(), isVector))
      --end;
    return end;
  }

  void rewrite(BlockId block) {
    size_t phiCount = phis(function_, block).size();
    std::vector<InstId> insts = builder_.rewrite(block);
    std::vector<uint8_t> isSccLive(insts.size() + 1);
    for (size_t i = insts.size(); i-- > 0;)
      isSccLive[i] = function_[insts[i]].is(OpcodeFlag::ReadsScc) ||
                     (isSccLive[i + 1] && !function_[insts[i]].is(OpcodeFlag::WritesScc));
    active_ = {};
    size_t exit = edges_[block].empty() ? SIZE_MAX : endOfVectorWork(insts);
    for (size_t i = 0; i < phiCount; ++i)
      builder_.append(insts[i]);
    for (size_t i = 0; i < phiCount; ++i)
      enterPhi(insts[i]);
    for (size_t i = phiCount; i < insts.size(); ++i) {
      Inst& inst = function_[insts[i]];
      builder_.location = inst.location;
      if (i == exit)
        leaveByEdges(isSccLive[i]);
      for (Operand& use : inst.uses())
        if (std::ranges::binary_search(readbacks_, &use))
          use = twinOf(use);
      if (runsWhole_[insts[i]]) {
        runWhole(inst, isSccLive[i], isSccLive[i + 1]);
        if (inst.opcode != SET_INACTIVE)
          continue;
      }
      if (isWholeWaveMarker(inst)) {
        if (inst.opcode == SET_INACTIVE && facts_[inst.source(1)].isRepeatable &&
            !function_.def(inst.source(1)).is(OpcodeFlag::WritesScc))
          removable_.push_back(function_.values[inst.source(1)].def);
        inst.opcode = COPY;
        inst.operandCount = 2;
        removable_.push_back(insts[i]);
      }
      builder_.append(insts[i]);
      if (inst.opcode == INLINEASM || inst.is(OpcodeFlag::WritesExec) ||
          writes(inst, reg::kExecLo, 2))
        active_ = {};
      if (!runsWhole_[insts[i]])
        copyResultsIn(inst);
    }
  }

  template <class Emit>
  void inRegion(Emit emit) {
    if (!active_)
      builder_.move(active_ = builder_.newMask(), builder_.exec());
    builder_.move(builder_.exec(), imm(-1));
    emit();
    builder_.move(builder_.exec(), active_);
  }

  void copyResultsIn(const Inst& inst) {
    for (unsigned i = 0; i < inst.operandCount; ++i)
      if ((i < inst.defCount || inst[i].has(OperandFlag::ImplicitDef)) && inst[i].isValue() &&
          inst[i].payload < facts_.size() && facts_[inst[i].value()].isCopiedIn)
        moveDwords(addTwin(inst[i].value()), 0, inst[i].value());
  }

  /// Where lanes come by several edges, the inactive ones hold what the last of those gave them.
  void enterPhi(InstId id) {
    const Inst& phi = function_[id];
    builder_.location = phi.location;
    if (!runsWhole_[id])
      return copyResultsIn(phi);
    Value twin = addTwin(phi.result());
    inRegion([&] { moveDwords(twin, 0, facts_[phi.result()].incoming); });
    if (!isUniformJoin(phi))
      moveDwords(twin, 0, phi.result());
  }

  void leaveByEdges(bool isSccLive) {
    std::vector<InstId> repeats;
    for (Edge& edge : edges_[builder_.block]) {
      if (hasLanes(edge.source) && facts_[edge.source.value()].isRepeatable)
        listRepeats(edge.source.value(), repeats);
      edge.source = twinOf(edge.source);
    }
    inRegion([&] {
      repeat(repeats, isSccLive);
      for (const Edge& edge : edges_[builder_.block])
        moveDwords(facts_[edge.phi].incoming, 0, edge.source);
    });
  }

  Value addWholeValue(Type type, Bank bank) {
    Value value = function_.addValue(type, bank);
    if (bank == Bank::Vgpr)
      wholeVgprs_.push_back(value);
    return value;
  }

  Value addTwin(Value value) {
    Facts& facts = facts_[value];
    facts.twinBlock = builder_.block;
    return facts.twin = addWholeValue(function_.type(value), function_.bank(value));
  }

  bool hasTwin(Operand operand) const {
    if (!operand.isValue())
      return false;
    const Facts& facts = facts_[operand.value()];
    return facts.twinBlock == builder_.block ||
           (facts.isDemanded && !facts.isRepeatable && !isMask(operand));
  }

  /// A twin that has run on in a loop first gets back the values that the active lanes left with.
  Operand twinOf(Operand operand) {
    if (!hasTwin(operand))
      return operand;
    const Facts& facts = facts_[operand.value()];
    if (loopEnds_[facts.twinBlock] < builder_.block.index)
      moveDwords(facts.twin, 0, operand.value());
    operand.payload = facts.twin.index;
    return operand;
  }

  /// For the lanes of EXEC, into `to` from its dword `first`.
  void moveDwords(Value to, unsigned first, Operand from) {
    if (from.isConstant()) {
      builder_.emit(V_MOV_B32_e32, {Operand(to).part(first)}, {from});
      return;
    }
    for (unsigned i = 0; i < function_.dwords(from); ++i)
      builder_.emit(V_MOV_B32_e32, {Operand(to).part(first + i)},
                    {from.withoutModifiers().part(i)});
  }

  template <class Emit>
  void keepingScc(bool isLive, Emit emit) {
    Value kept;
    if (isLive)
      kept = builder_.build(S_CSELECT_B32, s32, Bank::Sgpr, {imm(1), imm(0)});
    emit();
    if (isLive)
      builder_.emit(S_CMP_LG_U32, {}, {kept, imm(0)});
  }

  /// Adds the instructions whose twins a repeatable value still lacks in this block.
  void listRepeats(Value root, std::vector<InstId>& repeats) {
    for (std::vector<Value> pending = {root}; !pending.empty();) {
      Value value = pending.back();
      pending.pop_back();
      if (!facts_[value].isTwinned || hasTwin(value))
        continue;
      // Lanes that left a loop at different times hold the values of different iterations.
      if (loopEnds_[function_.def(value).block] < builder_.block.index)
        fail(builder_.location, "swell cannot take a whole-wave value out of a loop");
      repeats.push_back(function_.values[value].def);
      for (Operand def : function_.def(value).defs())
        if (def.isValue())
          addTwin(def.value());
      for (Operand use : function_.def(value).uses())
        if (hasLanes(use))
          pending.push_back(use.value());
    }
  }

  /// `operands` are the twin's, results first.
  void emitTwin(const Inst& inst, std::span<Operand> operands) {
    if (inst.opcode == COPY && isMask(inst[1])) {
      builder_.emit(COPY, {operands[0]}, {operands[1]});
    } else if (inst.opcode == SET_INACTIVE) {
      moveDwords(operands[0].value(), 0, operands[2]);
    } else if (info(inst.opcode).format == Format::Pseudo) {
      unsigned first = 0;
      for (Operand part : operands.subspan(1)) {
        moveDwords(operands[0].value(), first, part);
        first += function_.dwords(part);
      }
    } else {
      std::span<const OperandInfo> table = operandInfo(inst.opcode);
      for (unsigned i = inst.defCount; i < table.size(); ++i) {
        if (!table[i].tied)
          continue;
        Operand result = operands[table[i].tiedToSecond].withoutModifiers();
        if (operands[i].isValue())
          moveDwords(result.value(), 0, operands[i]);
        if (!operands[i].isConstant())
          operands[i] = result.with(operands[i].flags);
      }
      for (unsigned i = inst.defCount; i < table.size(); ++i)
        if (operands[i].isNone() && table[i].operandClass == OperandClass::Vgpr)
          operands[i] = addWholeValue(Type::scalar(32 * table[i].dwords), Bank::Vgpr);
      builder_.emit(inst.opcode, std::span<const Operand>(operands.first(inst.defCount)),
                    std::span<const Operand>(operands.subspan(inst.defCount)), inst.flags);
    }
  }

  void repeat(std::vector<InstId>& repeats, bool isSccLive) {
    std::ranges::sort(repeats, {}, [&](InstId id) { return positions_[id]; });
    auto writesScc = [&](InstId id) { return function_[id].is(OpcodeFlag::WritesScc); };
    keepingScc(isSccLive && std::ranges::any_of(repeats, writesScc), [&] {
      for (InstId id : repeats) {
        SmallVector<Operand, 8> operands;
        for (Operand operand : function_[id].operands())
          operands.push_back(twinOf(operand));
        emitTwin(function_[id], operands);
        if (!writesScc(id))
          removable_.push_back(id);
      }
    });
  }

  /// Emits an instruction's twin in a region of its own, and copies its results out.
  void runWhole(const Inst& inst, bool isSccLiveBefore, bool isSccLiveAfter) {
    bool isDemanded = std::ranges::any_of(
        inst.defs(), [&](Operand def) { return hasLanes(def) && facts_[def.value()].isDemanded; });
    std::vector<InstId> repeats;
    for (unsigned i = inst.defCount + (inst.opcode == SET_INACTIVE); i < inst.operandCount; ++i)
      if (hasLanes(inst[i]) && facts_[inst[i].value()].isRepeatable &&
          (isDemanded || isReadAcrossLanes(inst, i) || !isMask(inst[i])))
        listRepeats(inst[i].value(), repeats);
    SmallVector<Operand, 8> operands;
    for (Operand def : inst.defs())
      operands.push_back(hasLanes(def) ? Operand(addTwin(def.value())).with(def.flags) : def);
    for (Operand use : inst.uses())
      operands.push_back(inst.opcode == SET_INACTIVE ? twinOf(use) : bringIn(use));
    inRegion([&] {
      repeat(repeats, isSccLiveBefore);
      emitTwin(inst, operands);
    });

    if (inst.opcode == SET_INACTIVE)
      return moveDwords(operands[0].value(), 0, inst[1]);
    for (unsigned i = 0; i < inst.defCount; ++i)
      if (hasLanes(inst[i]))
        bringOut(inst.result(i), operands[i].value(), isSccLiveAfter);
  }

  /// A source whose inactive lanes do not matter is copied to a whole-wave VGPR all the same.
  Operand bringIn(Operand use) {
    if (!hasLanes(use) || hasTwin(use) || isMask(use))
      return twinOf(use);
    Value copy = addWholeValue(Type::scalar(32 * function_.dwords(use)), Bank::Vgpr);
    moveDwords(copy, 0, use);
    return Operand(copy).with(use.flags);
  }

  void bringOut(Value value, Value twin, bool isSccLive) {
    auto markRemovable = [&] { removable_.push_back(function_[builder_.block].insts.back()); };
    // Its users may count on zeros for the inactive lanes.
    if (isMask(value))
      return keepingScc(isSccLive, [&] {
        builder_.emit(function_.target.waveSize() == 32 ? S_AND_B32 : S_AND_B64, {value},
                      {twin, builder_.exec()});
        markRemovable();
      });
    SmallVector<Operand> dwords;
    for (unsigned i = 0; i < function_.dwords(value); ++i) {
      dwords.push_back(builder_.build(V_MOV_B32_e32, s32, Bank::Vgpr, {Operand(twin).part(i)}));
      markRemovable();
    }
    builder_.emit(REG_SEQUENCE, {value}, dwords);
    markRemovable();
  }

  /// Removes the copies and the originals that only twins needed.
  void removeLeftovers() {
    IndexedVector<Value, uint32_t> uses = countUses(function_);
    IndexedVector<InstId, uint8_t> isRemovable(function_.instCount());
    for (InstId id : removable_)
      isRemovable[id] = true;
    for (auto block = function_.blocks.rbegin(); block != function_.blocks.rend(); ++block) {
      for (auto id = block->insts.rbegin(); id != block->insts.rend(); ++id) {
        const Inst& inst = function_[*id];
        if (!isRemovable[*id] || std::ranges::any_of(inst.defs(), [&](Operand def) {
              return def.isValue() && uses[def.value()] != 0;
            }))
          continue;
        for (Operand use : inst.uses())
          if (use.isValue())
            --uses[use.value()];
        *id = {};
      }
      std::erase(block->insts, InstId());
    }
  }

  /// Where one region follows another at once, EXEC need not change.
  void joinRegions(Block& block) const {
    auto setsExec = [&](InstId id) {
      return id.index >= runsWhole_.size() && function_[id].defCount == 1 &&
             function_[id][0] == builder_.exec();
    };
    for (size_t i = 1; i < block.insts.size(); ++i)
      if (block.insts[i - 1] && setsExec(block.insts[i - 1]) && setsExec(block.insts[i]) &&
          function_[block.insts[i]][1] == imm(-1))
        block.insts[i - 1] = block.insts[i] = {};
    std::erase(block.insts, InstId());
  }

  Function& function_;
  MaskBuilder builder_;
  IndexedVector<InstId, uint8_t> slice_;
  IndexedVector<Value, Facts> facts_;
  IndexedVector<InstId, uint32_t> positions_;
  IndexedVector<InstId, uint8_t> runsWhole_;  ///< Its twin takes its place, unless it is a phi.
  IndexedVector<BlockId, uint32_t> loopEnds_; ///< The last block of its innermost loop.
  IndexedVector<BlockId, std::vector<Edge>> edges_; ///< To the phis that have twins.
  std::vector<Operand*> readbacks_; ///< Sorted. These read the twin, under their own EXEC.
  std::vector<Value> wholeVgprs_;
  std::vector<InstId> removable_;
  Value active_; ///< A copy of EXEC, if the block has one that is up to date.
  bool changesMode_ = false;
};

} // namespace

unsigned lowerWholeWaveMode(Function& function) {
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      if (isWholeWaveMarker(function[id]) || function[id].opcode == V_WRITELANE_B32)
        return WholeWaveLowering(function).run();
  return 0;
}

} // namespace swell
