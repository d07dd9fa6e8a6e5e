// Inserts waits for memory. After: no register is read or written while memory may still write it,
// each wait is as late as the counters allow, and soft waits are real or gone. A wait takes an
// issue slot, so one that is needed anyway also covers the later loads that have surely arrived by
// then.
//
// Across a call, the callee waits for everything on entry and for its own loads before it returns.
#include "finalize/passes.h"

#include "analysis/aliasing.h"
#include "analysis/register_access.h"
#include "elf/emit.h"
#include "finalize/dataflow.h"
#include "finalize/wait_scoreboard.h"
#include "target/machine_model.h"

#include <algorithm>
#include <bitset>

namespace swell {
namespace {

constexpr unsigned kDeallocateVgprs = 3; ///< For s_sendmsg.

struct PlacedWait {
  uint32_t position; ///< It goes before the instruction that is here now.
  Wait wait;
};

bool samples(const Inst& inst) {
  return info(inst.opcode).format == Format::Mimg &&
         (operandIndex(inst.opcode, OperandRole::Sampler) >= 0 ||
          inst.opcode == Opcode::IMAGE_MSAA_LOAD);
}

/// These must not overtake a load.
bool invalidatesFirstCache(Opcode opcode) {
  using enum Opcode;
  return opcode == BUFFER_GL0_INV || opcode == BUFFER_GL1_INV || opcode == BUFFER_WBINVL1 ||
         opcode == BUFFER_WBINVL1_SC || opcode == BUFFER_WBINVL1_VOL;
}

bool usesGds(const Inst& inst) {
  int index = operandIndex(inst.opcode, OperandRole::Gds);
  return inst.is(OpcodeFlag::AlwaysGds) || (index >= 0 && inst[index].payload != 0);
}

bool isAboutLdsLoads(Opcode opcode) {
  return opcode == Opcode::ASYNCMARK || opcode == Opcode::WAIT_ASYNCMARK ||
         opcode == Opcode::S_WAITCNT_lds_direct;
}

class WaitInserter {
public:
  WaitInserter(Function& function, bool coversArrivals)
      : function_(function), target_(function.target), board_(target_),
        plans_(function.blocks.size()),
        scalars_(target_.has(Feature::SplitCounters) ? Scalars : Lds),
        coversArrivals_(coversArrivals) {}

  void run() {
    solveForward<PendingMemory>(
        function_, [&](BlockId block, const PendingMemory& state) -> const PendingMemory& {
          board_.enter(state);
          plan(block);
          return board_.leave();
        });
    for (BlockId block : function_.blocks.ids())
      apply(block);
  }

private:
  struct Plan {
    std::vector<PlacedWait> waits;
    bool hasOldWaits = false;
    bool endsWithStores = false; ///< At s_endpgm.
  };

  void plan(BlockId block) {
    Plan& plan = plans_[block];
    plan.waits.clear();
    const std::vector<InstId>& insts = function_[block].insts;
    Wait wait;
    if (block.index == 0 && !function_.info.isEntry()) {
      wait.counts.fill(0);
      wait.rays = 0;
      board_.hasStores = target_.has(Feature::StoreCounter);
    }
    uint32_t groupStart = 0;
    bool mayDrain = true;
    now_ = matrixStart_ = matrixFreeAt_ = 0;
    for (uint32_t i = 0; i < insts.size(); ++i) {
      const Inst& inst = function_[insts[i]];
      advanceTime(inst);
      if (inst.is(OpcodeFlag::Valu) && wait == Wait() &&
          (board_.isIdle() || !touchesPending(inst))) {
        groupStart = isJoinedToNext(inst) ? groupStart : i + 1;
        continue;
      }
      if (std::optional<Wait> asked = asWait(inst)) {
        plan.hasOldWaits = true;
        wait.add(isSoftWait(inst.opcode) ? stillNeeded(*asked) : *asked);
        groupStart = i + 1;
        continue;
      }
      if (followLdsLoads(inst, wait)) {
        plan.hasOldWaits = true;
        groupStart = i + 1;
        continue;
      }
      if (inst.is(OpcodeFlag::Terminator) && std::exchange(mayDrain, false))
        drainBeforeLoop(block, wait);
      // Without back-off, a wave must have nothing in flight when it stops at a barrier.
      if (inst.opcode == Opcode::S_BARRIER && !target_.has(Feature::BackOffBarrier))
        wait.add(stillNeeded({.counts = {}, .stores = 0}));
      if (!board_.isIdle() && !emitsNothing(inst.opcode))
        require(inst, wait);
      if (wait != Wait())
        place(plan, groupStart, std::exchange(wait, {}), i);
      if (!inst.is(OpcodeFlag::Valu))
        record(inst, wait);
      if (!isJoinedToNext(inst))
        groupStart = i + 1;
    }
    if (mayDrain)
      drainBeforeLoop(block, wait);
    if (wait != Wait())
      place(plan, insts.size(), wait, insts.size());
    plan.endsWithStores = board_.hasStores;
  }

  /// Counts the least time that can have passed, in the machine model's units.
  void advanceTime(const Inst& inst) {
    now_ = std::max(now_, matrixStart_) + 1;
    if (inst.is(OpcodeFlag::Matrix)) {
      // The product itself may yet wait for the unit, after the wait that goes before it.
      matrixStart_ = std::max(now_, matrixFreeAt_);
      matrixFreeAt_ = matrixStart_ + matrixOccupancy(inst.opcode);
    }
  }

  unsigned matrixOccupancy(Opcode opcode) const {
    // The quickest WMMA holds the vector unit for this many cycles.
    constexpr unsigned kWmmaCycles = 16;
    return has(opcode, OpcodeFlag::Mfma) ? timingOf(opcode, target_).matrixBusy : kWmmaCycles;
  }

  /// The model's latencies are those of a hit on an idle machine. LDS is sure after a little more,
  /// and after the time that the accesses before it take; memory, only after that of a miss.
  void expectArrival(const Inst& inst, Counter counter) {
    constexpr unsigned kMissFactor = 4;
    unsigned latency = timingOf(inst.opcode, target_).latency;
    bool isLds = info(inst.opcode).format == Format::Ds;
    unsigned dwords = inst.defCount != 0 ? inst[0].dwords : 1;
    uint32_t sure = now_ + (isLds ? latency + latency / 4 : kMissFactor * latency);
    board_.expect(counter, {now_ + latency, sure, inst.defCount != 0}, dwords);
  }

  /// Adds what costs no time, and no other instruction.
  void coverArrivals(Wait& wait) {
    bool isShared = !target_.has(Feature::SplitCounters) &&
                    (wait.counts[Loads] != kNoWait || wait.counts[Lds] != kNoWait);
    for (Counter counter : {Loads, Lds})
      now_ = std::max(now_, board_.likelyEnd(counter, wait.counts[counter]));
    for (Counter counter : {Loads, Lds})
      if (isShared || wait.counts[counter] != kNoWait)
        wait.need(counter, board_.countAt(counter, now_));
  }

  /// A wait for the instruction at `user` goes before the pair or bundle that starts at `position`.
  void place(Plan& plan, uint32_t position, Wait wait, uint32_t user) {
    const std::vector<InstId>& insts = function_[BlockId(&plan - plans_.data())].insts;
    for (uint32_t i = position; i < user; ++i)
      if (info(function_[insts[i]].opcode)
              .flags.hasAny({OpcodeFlag::MayLoad, OpcodeFlag::MayStore}))
        fail(function_[insts[i]].location, "a bundle cannot wait for memory after it has used it");
    if (coversArrivals_)
      coverArrivals(wait);
    for (Counter counter : board_.counters())
      board_.wait(counter, wait.counts[counter]);
    board_.hasStores &= wait.stores != 0;
    if (!plan.waits.empty() && plan.waits.back().position == position)
      plan.waits.back().wait.add(wait);
    else
      plan.waits.push_back({position, wait});
  }

  std::optional<Wait> asWait(const Inst& inst) const {
    Format format = info(inst.opcode).format;
    return format == Format::Sopp || format == Format::Sopk ? readWait(inst, target_)
                                                            : std::nullopt;
  }

  /// Acts on a mark or a wait for loads to LDS. Returns false for any other instruction.
  bool followLdsLoads(const Inst& inst, Wait& wait) {
    if (inst.opcode == Opcode::ASYNCMARK) {
      board_.addMark();
    } else if (inst.opcode == Opcode::WAIT_ASYNCMARK) {
      // Loads arrive in order, so the oldest mark that is tracked covers those before it.
      unsigned age = std::min(inst[0].payload, ldsLoad::kMarkCount - 1);
      wait.need(Loads, board_.countFor(Loads, ldsLoad::kFirstMark + age, 1));
    } else if (inst.opcode == Opcode::S_WAITCNT_lds_direct) {
      wait.need(Loads, board_.countFor(Loads, ldsLoad::kSynchronous, ldsLoad::kTargetCount));
    }
    return isAboutLdsLoads(inst.opcode);
  }

  Wait stillNeeded(Wait asked) const {
    for (Counter counter : kCounters)
      if (asked.counts[counter] >= board_.outstanding(counter))
        asked.counts[counter] = kNoWait;
    asked.stores = board_.hasStores ? asked.stores : kNoWait;
    asked.rays = kNoWait;
    return asked;
  }

  void drain(Counter counter, Wait& wait) const {
    if (board_.outstanding(counter) != 0)
      wait.need(counter, 0);
  }

  /// A quick test for a vector ALU instruction, which may say yes needlessly.
  bool touchesPending(const Inst& inst) const {
    for (Operand operand : inst.operands())
      if (operand.isRegister() && board_.isPending(operand.reg(), operand.dwords))
        return true;
    constexpr OpcodeFlags kImplicit{OpcodeFlag::ReadsVcc, OpcodeFlag::WritesVcc,
                                    OpcodeFlag::ReadsM0};
    return info(inst.opcode).flags.hasAny(kImplicit);
  }

  /// The register that stands for the LDS that a load writes.
  Register ldsTarget(const Inst& load) {
    if (load.has(InstFlag::Asynchronous))
      return ldsLoad::kAsynchronous;
    const MemoryOperand* written = reorderableAccess(function_, load);
    if (!written)
      return ldsLoad::kAnywhere;
    size_t index = std::ranges::find_if(ldsTargets_,
                                        [&](const MemoryOperand& known) {
                                          return known.object == written->object &&
                                                 known.scopes == written->scopes;
                                        }) -
                   ldsTargets_.begin();
    if (index == ldsTargets_.size() && ldsLoad::kSynchronous + index != ldsLoad::kAnywhere)
      ldsTargets_.push_back(
          {.object = written->object, .scopes = written->scopes, .space = AddressSpace::Local});
    return ldsLoad::kSynchronous + index;
  }

  void requireLdsLoads(const Inst& inst, Wait& wait) const {
    wait.need(Loads, board_.countFor(Loads, ldsLoad::kAnywhere, 1));
    for (size_t i = 0; i < ldsTargets_.size(); ++i) {
      // What a load to LDS has yet to write is not invariant, whatever a later read says.
      const MemoryOperand* access = reorderableAccess(function_, inst);
      if (!access || access->has(MemoryFlag::Invariant) || mayAlias(ldsTargets_[i], *access))
        wait.need(Loads, board_.countFor(Loads, ldsLoad::kSynchronous + i, 1));
    }
  }

  /// An indexed move may list all that it can reach. In index mode, that is the next instruction.
  static bool namesItsTuple(const Inst& inst) {
    if (inst.opcode == Opcode::S_SET_GPR_IDX_ON)
      return inst.has(InstFlag::BundledWithNext);
    return inst.is(OpcodeFlag::Valu) && std::ranges::any_of(inst.uses(), [](Operand use) {
             return use.has(OperandFlag::Implicit) && isVgpr(use) && use.dwords > 1;
           });
  }

  void require(const Inst& inst, Wait& wait) const {
    // The export counter guards a store's data, which can still be read.
    bool isWrite = false;
    auto touch = [&](Register first, unsigned dwords) {
      if (board_.isPending(first, dwords))
        for (Counter counter : board_.counters())
          if (counter != Exports || isWrite)
            wait.need(counter, board_.countFor(counter, first, dwords));
    };
    if (inst.opcode == Opcode::SI_CALL) {
      for (Operand operand : inst.operands())
        if (operand.isRegister() && !operand.has(OperandFlag::Implicit))
          touch(operand.reg(), operand.dwords);
      return;
    }
    forEachRead(inst, touch);
    isWrite = true;
    forEachWrite(inst, touch);
    if (info(inst.opcode).format == Format::Ds || info(inst.opcode).format == Format::Flat)
      requireLdsLoads(inst, wait);
    // On GFX6 and GFX7 a scalar load in flight can corrupt VCCZ.
    if (inst.is(OpcodeFlag::Branch) && inst.is(OpcodeFlag::ReadsVcc) &&
        !target_.atLeast(Generation::Gfx8))
      drain(Lds, wait);
    const OpcodeInfo& row = info(inst.opcode);
    if (!row.flags.hasAny({OpcodeFlag::SideEffects, OpcodeFlag::MayStore, OpcodeFlag::Return}))
      return;
    // A jump out of the function, or a register chosen through M0, could touch anything.
    bool leaves = row.flags.hasAny({OpcodeFlag::Return, OpcodeFlag::Call, OpcodeFlag::Branch});
    bool isIndexed = row.flags.hasAll({OpcodeFlag::SideEffects, OpcodeFlag::ReadsM0}) &&
                     row.format != Format::Sopp && row.format != Format::Ds && !namesItsTuple(inst);
    if ((leaves && inst.opcode != Opcode::S_ENDPGM) || isIndexed) {
      for (Counter counter : board_.counters())
        drain(counter, wait);
    } else if (invalidatesFirstCache(inst.opcode)) {
      drain(Loads, wait);
    } else if (isVectorMemory(row.format) &&
               board_.events(scalars_).has(MemoryEvent::ScalarOfWritable)) {
      // A vector store can overtake a scalar load of the same address.
      drain(scalars_, wait);
    }
  }

  void issue(const Inst& inst, Counter counter, MemoryEvent event) {
    board_.issue(counter, event);
    expectArrival(inst, counter);
    forEachWrite(
        inst, [&](Register first, unsigned dwords) { board_.addResult(counter, first, dwords); });
  }

  bool readsWritableMemory(const Inst& inst) const {
    if (!inst.memory)
      return false;
    const MemoryOperand& memory = function_.memory(inst);
    return !memory.has(MemoryFlag::Invariant) && memory.space != AddressSpace::Constant &&
           memory.space != AddressSpace::Constant32Bit;
  }

  void recordVectorAccess(const Inst& inst) {
    // Before GFX9 flat instructions reach global memory too, and then count as any other does.
    bool isFlat = info(inst.opcode).format == Format::Flat &&
                  (!inst.memory || function_.memory(inst).space == AddressSpace::Flat);
    MemoryEvent event = isFlat ? MemoryEvent::Flat : MemoryEvent::Vector;
    bool writesBack = inst.opcode == Opcode::BUFFER_WBL2 || inst.opcode == Opcode::GLOBAL_WB ||
                      inst.opcode == Opcode::GLOBAL_WBINV;
    bool loads =
        inst.defCount != 0 || inst.is(OpcodeFlag::LoadsToLds) || inst.opcode == Opcode::GLOBAL_INV;
    bool stores = !loads && (inst.is(OpcodeFlag::MayStore) || writesBack);
    if (loads || (stores && !target_.has(Feature::StoreCounter)))
      issue(inst, samples(inst) && scalars_ == Scalars ? Samples : Loads, event);
    else
      board_.hasStores |= stores;
    if (inst.is(OpcodeFlag::LoadsToLds))
      board_.addResult(Loads, ldsTarget(inst), 1);
    if (isFlat)
      issue(inst, Lds, event);
    // GFX6 reads a store's data late.
    if (int data = operandIndex(inst.opcode, OperandRole::Vdata);
        data >= 0 && !target_.atLeast(Generation::Gfx7)) {
      board_.issue(Exports, MemoryEvent::Vector);
      board_.addResult(Exports, inst[data].reg(), inst[data].dwords);
    }
  }

  /// Notes what an instruction starts. `next` is the wait before the one that follows it.
  void record(const Inst& inst, Wait& next) {
    using enum Opcode;
    constexpr Opcode kMessages[] = {S_SENDMSG,
                                    S_SENDMSGHALT,
                                    S_SENDMSG_RTN_B32,
                                    S_SENDMSG_RTN_B64,
                                    S_BARRIER_SIGNAL_ISFIRST_IMM,
                                    S_BARRIER_SIGNAL_ISFIRST_M0,
                                    S_GET_BARRIER_STATE_IMM,
                                    S_GET_BARRIER_STATE_M0};
    Format format = info(inst.opcode).format;
    if (isVectorMemory(format)) {
      recordVectorAccess(inst);
    } else if (format == Format::Ds) {
      bool isGds = usesGds(inst);
      issue(inst, Lds, isGds ? MemoryEvent::Gds : MemoryEvent::Lds);
      if (isGds) // It reads its data late, under the export counter.
        next.need(Exports, 0);
    } else if (format == Format::Smem) {
      issue(inst, scalars_,
            readsWritableMemory(inst) ? MemoryEvent::ScalarOfWritable : MemoryEvent::Scalar);
    } else if (inst.is(OpcodeFlag::Call)) {
      for (Counter counter : board_.counters())
        board_.wait(counter, 0);
      board_.hasStores = target_.has(Feature::StoreCounter);
    } else if (inst.is(OpcodeFlag::SideEffects) &&
               std::ranges::count(kMessages, inst.opcode) != 0) {
      issue(inst, scalars_, MemoryEvent::Message);
    }
    // Then a fault is reported at the instruction that caused it.
    if (target_.has(Feature::PreciseMemory) && format != Format::Pseudo &&
        info(inst.opcode).flags.hasAny({OpcodeFlag::MayLoad, OpcodeFlag::MayStore}))
      next.add(stillNeeded({.counts = {}, .stores = 0}));
  }

  /// If a loop reads what was loaded before it, and loads only for the code after it, a wait inside
  /// would stall every iteration on those loads, or before GFX10 on its stores. One wait before the
  /// loop does instead.
  void drainBeforeLoop(BlockId block, Counter counter, Wait& wait) const {
    if (board_.outstanding(counter) == 0 || function_[block].successors.size() != 1)
      return;
    BlockId header = function_[block].successors[0];
    BlockId last = std::ranges::max(function_[header].predecessors);
    // Looking through every loop of a deep nest would take quadratic time.
    constexpr uint32_t kMostBlocks = 128;
    if (header <= block || last < header || last.index - header.index > kMostBlocks)
      return;
    std::bitset<reg::kCount> read;
    std::bitset<reg::kCount> loaded;
    bool readsPending = false;
    bool readsOwnLoad = false;
    bool hasCountedStores = false;
    for (uint32_t i = header.index; i <= last.index && !readsOwnLoad; ++i) {
      for (InstId id : function_[BlockId(i)].insts) {
        const Inst& inst = function_[id];
        forEachRead(inst, [&](Register first, unsigned dwords) {
          readsPending |= board_.countFor(counter, first, dwords) != kNoWait;
          for (unsigned r = first; r < first + dwords; ++r) {
            read[r] = true;
            readsOwnLoad |= loaded[r];
          }
        });
        if (Format format = info(inst.opcode).format;
            counter == Lds ? format != Format::Ds : !isVectorMemory(format))
          continue;
        hasCountedStores |= inst.is(OpcodeFlag::MayStore) && !target_.has(Feature::StoreCounter);
        if (inst.defCount == 0)
          continue;
        for (unsigned r = inst[0].reg(); r < inst[0].reg() + inst[0].dwords; ++r) {
          loaded[r] = true;
          readsOwnLoad |= read[r];
        }
      }
    }
    if (readsPending && (loaded.any() || hasCountedStores || counter == Lds) && !readsOwnLoad)
      wait.need(counter, 0);
  }

  void drainBeforeLoop(BlockId block, Wait& wait) const {
    drainBeforeLoop(block, Loads, wait);
    if (target_.has(Feature::SplitCounters))
      drainBeforeLoop(block, Lds, wait);
  }

  /// A wave keeps its VGPRs until its stores are done. Giving them up first lets another start,
  /// which helps only if VGPRs limit the occupancy, and is safe only with no scratch in use.
  bool releasesVgprsEarly() {
    const FunctionInfo& info = function_.info;
    if (!function_.optimizing() || !target_.atLeast(Generation::Gfx11) || !info.isKernel() ||
        info.frameBytes != 0 || info.hasCalls() || info.hasDynamicAlloca)
      return false;
    if (vgprCount_ == 0) {
      vgprCount_ = 1;
      for (const Block& block : function_.blocks)
        for (InstId id : block.insts)
          for (Operand def : function_[id].defs())
            if (isVgpr(def))
              vgprCount_ = std::max<unsigned>(vgprCount_, def.reg() + def.dwords - reg::kVgpr0);
    }
    return function_.target.wavesForVgprs(vgprCount_) < function_.target.processor->maxWaves;
  }

  void apply(BlockId block) {
    const Plan& plan = plans_[block];
    const std::vector<InstId>& current = function_[block].insts;
    bool releases = plan.endsWithStores && !current.empty() &&
                    function_[current.back()].opcode == Opcode::S_ENDPGM && releasesVgprsEarly();
    if (plan.waits.empty() && !plan.hasOldWaits && !releases)
      return;
    Builder builder(function_);
    std::vector<InstId> insts = builder.rewrite(block);
    auto next = plan.waits.begin();
    for (uint32_t i = 0; i < insts.size(); ++i) {
      const Inst& inst = function_[insts[i]];
      builder.location = inst.location;
      if (next != plan.waits.end() && next->position == i)
        emitWait(builder, next++->wait);
      if (releases && i + 1 == insts.size()) {
        builder.emit(Opcode::S_NOP, {}, {imm(0)}); // The message must not follow a store directly.
        builder.emit(Opcode::S_SENDMSG, {}, {imm(kDeallocateVgprs)});
      }
      if (!plan.hasOldWaits || (!asWait(inst) && !isAboutLdsLoads(inst.opcode)))
        builder.append(insts[i]);
    }
    if (next != plan.waits.end())
      emitWait(builder, next->wait);
  }

  Function& function_;
  const Subtarget& target_;
  WaitScoreboard board_;
  IndexedVector<BlockId, Plan> plans_;
  Counter scalars_; ///< The one that counts scalar loads.
  bool coversArrivals_;
  unsigned vgprCount_ = 0;
  uint32_t now_ = 0; ///< Since the start of the block.
  uint32_t matrixStart_ = 0;
  uint32_t matrixFreeAt_ = 0;
  /// What the synchronous loads to LDS write, in the order of their stand-in registers.
  SmallVector<MemoryOperand, 4> ldsTargets_;
};

} // namespace

void insertWaitCounts(Function& function) {
  WaitInserter(function, function.optimizing()).run();
}

} // namespace swell
