// Inserts s_waitcnt. After: no register is read or written while memory may still write it, each
// wait is as late and as weak as the counters allow, and soft waits are real or gone.
//
// Across a call, the callee waits for everything on entry and for its own loads before it returns.
#include "finalize/passes.h"

#include "analysis/register_access.h"
#include "finalize/dataflow.h"
#include "finalize/wait_scoreboard.h"
#include "mir/builder.h"
#include "object/emit.h"
#include "object/wait_fields.h"

#include <algorithm>
#include <bitset>

namespace swell {
namespace {

constexpr unsigned kNoWait = WaitScoreboard::kNoWait;
constexpr unsigned kDeallocateVgprs = 3; ///< For s_sendmsg.
constexpr Counter kCounters[] = {VectorLoads, LdsAndScalar};

struct Wait {
  std::array<uint8_t, CounterCount> counts{kNoWait, kNoWait};
  uint8_t exports = waitcnt::kExport.max();
  uint8_t stores = kNoWait;

  bool operator==(const Wait& other) const {
    return std::bit_cast<uint32_t>(*this) == std::bit_cast<uint32_t>(other);
  }
  void need(Counter counter, unsigned count) {
    counts[counter] = std::min<unsigned>(counts[counter], count);
  }
  void add(const Wait& other) {
    for (Counter counter : kCounters)
      need(counter, other.counts[counter]);
    exports = std::min(exports, other.exports);
    stores = std::min(stores, other.stores);
  }
  unsigned immediate() const {
    using namespace waitcnt;
    return kVectorMemory.with(kLdsAndScalar.with(kExport.with(0, exports), counts[LdsAndScalar]),
                              counts[VectorLoads]);
  }
};

struct PlacedWait {
  uint32_t position; ///< It goes before the instruction that is here now.
  Wait wait;
};

bool isWait(const Inst& inst) {
  switch (inst.opcode) {
  case Opcode::S_WAITCNT:
  case Opcode::S_WAITCNT_soft:
    return true;
  case Opcode::S_WAITCNT_VSCNT:
  case Opcode::S_WAITCNT_VSCNT_soft:
    return inst[0].reg() == reg::kNull && inst[1].payload < kNoWait;
  default:
    return false;
  }
}

bool usesGds(const Inst& inst) {
  int index = operandIndex(inst.opcode, OperandRole::Gds);
  return inst.is(OpcodeFlag::AlwaysGds) || (index >= 0 && inst[index].payload != 0);
}

class WaitInserter {
public:
  explicit WaitInserter(Function& function) : function_(function), plans_(function.blocks.size()) {}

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
      wait = {{0, 0}, 0};
      board_.hasStores = true;
    }
    uint32_t groupStart = 0;
    bool mayDrain = true;
    for (uint32_t i = 0; i < insts.size(); ++i) {
      const Inst& inst = function_[insts[i]];
      if (inst.is(OpcodeFlag::Valu) && wait == Wait() &&
          (board_.isIdle() || !touchesPending(inst))) {
        groupStart = isJoinedToNext(inst) ? groupStart : i + 1;
        continue;
      }
      if (isWait(inst)) {
        plan.hasOldWaits = true;
        absorb(inst, wait);
        groupStart = i + 1;
        continue;
      }
      if (inst.is(OpcodeFlag::Terminator) && std::exchange(mayDrain, false))
        drainBeforeLoop(block, wait);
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

  /// A wait for the instruction at `user` goes before the pair or bundle that starts at `position`.
  void place(Plan& plan, uint32_t position, Wait wait, uint32_t user) {
    const std::vector<InstId>& insts = function_[BlockId(&plan - plans_.data())].insts;
    for (uint32_t i = position; i < user; ++i)
      if (info(function_[insts[i]].opcode)
              .flags.hasAny({OpcodeFlag::MayLoad, OpcodeFlag::MayStore}))
        fail(function_[insts[i]].location, "a bundle cannot wait for memory after it has used it");
    for (Counter counter : kCounters)
      board_.wait(counter, wait.counts[counter]);
    board_.hasStores &= wait.stores != 0;
    if (!plan.waits.empty() && plan.waits.back().position == position)
      plan.waits.back().wait.add(wait);
    else
      plan.waits.push_back({position, wait});
  }

  void absorb(const Inst& inst, Wait& wait) const {
    Wait asked;
    if (info(inst.opcode).format == Format::Sopk) {
      if (inst.opcode == Opcode::S_WAITCNT_VSCNT || board_.hasStores)
        asked.stores = inst[1].payload;
    } else {
      asked.need(VectorLoads, waitcnt::kVectorMemory.get(inst[0].payload));
      asked.need(LdsAndScalar, waitcnt::kLdsAndScalar.get(inst[0].payload));
      asked.exports = waitcnt::kExport.get(inst[0].payload);
      for (Counter counter : kCounters)
        if (inst.opcode == Opcode::S_WAITCNT_soft &&
            asked.counts[counter] >= board_.outstanding(counter))
          asked.counts[counter] = kNoWait;
    }
    wait.add(asked);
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

  void require(const Inst& inst, Wait& wait) const {
    auto touch = [&](Register first, unsigned dwords) {
      if (board_.isPending(first, dwords))
        for (Counter counter : kCounters)
          wait.need(counter, board_.countFor(counter, first, dwords));
    };
    if (inst.opcode == Opcode::SI_CALL) {
      for (Operand operand : inst.operands())
        if (operand.isRegister() && !operand.has(OperandFlag::Implicit))
          touch(operand.reg(), operand.dwords);
      return;
    }
    forEachRead(inst, touch);
    forEachWrite(inst, touch);
    const OpcodeInfo& row = info(inst.opcode);
    if (!row.flags.hasAny({OpcodeFlag::SideEffects, OpcodeFlag::MayStore, OpcodeFlag::Return}))
      return;
    // A jump out of the function, or a register chosen through M0, could touch anything.
    bool leaves = row.flags.hasAny({OpcodeFlag::Return, OpcodeFlag::Call, OpcodeFlag::Branch});
    bool isIndexed = row.flags.hasAll({OpcodeFlag::SideEffects, OpcodeFlag::ReadsM0}) &&
                     row.format != Format::Sopp && row.format != Format::Ds;
    if ((leaves && inst.opcode != Opcode::S_ENDPGM) || isIndexed) {
      drain(VectorLoads, wait);
      drain(LdsAndScalar, wait);
    } else if (inst.opcode == Opcode::BUFFER_GL0_INV || inst.opcode == Opcode::BUFFER_GL1_INV) {
      drain(VectorLoads, wait);
    } else if (isVectorMemory(row.format) &&
               board_.events(LdsAndScalar).has(MemoryEvent::ScalarOfWritable)) {
      // A vector store can overtake a scalar load of the same address.
      drain(LdsAndScalar, wait);
    }
  }

  void issue(const Inst& inst, Counter counter, MemoryEvent event) {
    board_.issue(counter, event);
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

  /// Notes what an instruction starts. `next` is the wait before the one that follows it.
  void record(const Inst& inst, Wait& next) {
    Format format = info(inst.opcode).format;
    if (isVectorMemory(format)) {
      MemoryEvent event = format == Format::Flat ? MemoryEvent::Flat : MemoryEvent::Vector;
      if (inst.defCount != 0)
        issue(inst, VectorLoads, event);
      else
        board_.hasStores |= inst.is(OpcodeFlag::MayStore);
      if (format == Format::Flat)
        issue(inst, LdsAndScalar, event);
    } else if (format == Format::Ds) {
      bool isGds = usesGds(inst);
      issue(inst, LdsAndScalar, isGds ? MemoryEvent::Gds : MemoryEvent::Lds);
      if (isGds) // It reads its data late, under the export counter.
        next.exports = 0;
    } else if (format == Format::Smem) {
      issue(inst, LdsAndScalar,
            readsWritableMemory(inst) ? MemoryEvent::ScalarOfWritable : MemoryEvent::Scalar);
    } else if (inst.is(OpcodeFlag::Call)) {
      for (Counter counter : kCounters)
        board_.wait(counter, 0);
      board_.hasStores = true;
    } else if (inst.opcode == Opcode::S_SENDMSG || inst.opcode == Opcode::S_SENDMSGHALT ||
               inst.opcode == Opcode::S_SENDMSG_RTN_B32 ||
               inst.opcode == Opcode::S_SENDMSG_RTN_B64) {
      issue(inst, LdsAndScalar, MemoryEvent::Message);
    }
  }

  /// If a loop reads what was loaded before it, and loads only for the code after it, a wait inside
  /// would stall every iteration on those loads. One wait before the loop does instead.
  void drainBeforeLoop(BlockId block, Wait& wait) const {
    if (board_.outstanding(VectorLoads) == 0 || function_[block].successors.size() != 1)
      return;
    BlockId header = function_[block].successors[0];
    BlockId last = std::ranges::max(function_[header].predecessors);
    if (header <= block || last < header)
      return;
    std::bitset<reg::kCount> read;
    std::bitset<reg::kCount> loaded;
    bool readsPending = false;
    bool readsOwnLoad = false;
    for (uint32_t i = header.index; i <= last.index && !readsOwnLoad; ++i) {
      for (InstId id : function_[BlockId(i)].insts) {
        const Inst& inst = function_[id];
        forEachRead(inst, [&](Register first, unsigned dwords) {
          readsPending |= board_.countFor(VectorLoads, first, dwords) != kNoWait;
          for (unsigned r = first; r < first + dwords; ++r) {
            read[r] = true;
            readsOwnLoad |= loaded[r];
          }
        });
        if (inst.defCount == 0 || !isVectorMemory(info(inst.opcode).format))
          continue;
        for (unsigned r = inst[0].reg(); r < inst[0].reg() + inst[0].dwords; ++r) {
          loaded[r] = true;
          readsOwnLoad |= read[r];
        }
      }
    }
    if (readsPending && loaded.any() && !readsOwnLoad)
      wait.need(VectorLoads, 0);
  }

  /// A wave keeps its VGPRs until its stores are done. Giving them up first lets another start,
  /// which helps only if VGPRs limit the occupancy, and is safe only with no scratch in use.
  bool releasesVgprsEarly() {
    const FunctionInfo& info = function_.info;
    if (!function_.optimizing() || !info.isKernel() || info.frameBytes != 0 || info.hasCalls() ||
        info.hasDynamicAlloca)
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

  static void emit(Builder& builder, const Wait& wait) {
    if (wait.immediate() != waitcnt::kNoWait)
      builder.emit(Opcode::S_WAITCNT, {}, {imm(wait.immediate())});
    if (wait.stores != kNoWait)
      builder.emit(Opcode::S_WAITCNT_VSCNT, {}, {physical(reg::kNull), imm(wait.stores)});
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
        emit(builder, next++->wait);
      if (releases && i + 1 == insts.size()) {
        builder.emit(Opcode::S_NOP, {}, {imm(0)}); // The message must not follow a store directly.
        builder.emit(Opcode::S_SENDMSG, {}, {imm(kDeallocateVgprs)});
      }
      if (!plan.hasOldWaits || !isWait(inst))
        builder.append(insts[i]);
    }
    if (next != plan.waits.end())
      emit(builder, next->wait);
  }

  Function& function_;
  WaitScoreboard board_;
  IndexedVector<BlockId, Plan> plans_;
  unsigned vgprCount_ = 0;
};

} // namespace

void insertWaitCounts(Function& function) {
  WaitInserter(function).run();
}

} // namespace swell
