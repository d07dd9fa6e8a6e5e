// The memory model of AMDGPUUsage for GFX10 and GFX11. Before: orderings and scopes are on memory
// operands, and fences are instructions. After: they are cache bits, soft waits and invalidations.
#include "finalize/passes.h"

#include "mir/builder.h"
#include "object/wait_fields.h"

#include <algorithm>

namespace swell {
namespace {

enum class Space : uint8_t { Global, Lds };
using Spaces = Flags<Space>;
constexpr Spaces kAllSpaces{Space::Global, Space::Lds};

enum class Access : uint8_t { Load, Store };
using Accesses = Flags<Access>;
constexpr Accesses kAllAccesses{Access::Load, Access::Store};

bool acquires(Ordering ordering) {
  return ordering >= Ordering::Acquire && ordering != Ordering::Release;
}

bool releases(Ordering ordering) {
  return ordering >= Ordering::Release;
}

bool isFence(const Inst& inst) {
  return inst.opcode == Opcode::ATOMIC_FENCE || inst.opcode == Opcode::G_FENCE;
}

/// What an atomic access or a fence synchronises.
struct Synchronization {
  Spaces touched;
  Spaces ordered;
  bool crossesSpaces;
  Scope scope;
  Ordering ordering;
};

Synchronization describeFence(const MemoryOperand& memory) {
  Spaces ordered;
  ordered.set(Space::Global, memory.has(MemoryFlag::FenceGlobal));
  ordered.set(Space::Lds, memory.has(MemoryFlag::FenceLocal));
  return {{},
          ordered.empty() ? kAllSpaces : ordered,
          !memory.has(MemoryFlag::OneAddressSpace),
          memory.scope,
          memory.ordering};
}

Synchronization describeAccess(const MemoryOperand& memory) {
  // No scope is wider than the set of threads that can reach the memory.
  Spaces touched = Space::Global;
  Scope widest = Scope::System;
  if (memory.space == AddressSpace::Flat) {
    touched = kAllSpaces;
  } else if (memory.space == AddressSpace::Local || memory.space == AddressSpace::Region) {
    touched = Space::Lds;
    widest = memory.space == AddressSpace::Local ? Scope::WorkGroup : Scope::Agent;
  } else if (memory.space == AddressSpace::Private) {
    widest = Scope::SingleThread;
  }
  bool crosses = !memory.has(MemoryFlag::OneAddressSpace);
  return {touched, crosses ? kAllSpaces : touched, crosses, std::min(memory.scope, widest),
          memory.ordering};
}

class Lowering {
public:
  explicit Lowering(Function& function)
      : function_(function), builder_(function), sharesL0_(function.target.has(Feature::CuMode)) {}

  void run() {
    auto needsWork = [&](InstId id) { return matters(function_[id]); };
    for (BlockId block : function_.blocks.ids()) {
      if (std::ranges::none_of(function_[block].insts, needsWork))
        continue;
      for (InstId id : builder_.rewrite(block)) {
        if (needsWork(id))
          lower(id);
        else
          builder_.append(id);
      }
    }
  }

private:
  bool matters(const Inst& inst) const {
    if (!inst.memory)
      return false;
    const MemoryOperand& memory = function_.memory(inst);
    return !memory.isSimple() || memory.has(MemoryFlag::NonTemporal);
  }

  void lower(InstId id) {
    Inst& inst = function_[id];
    const MemoryOperand& memory = function_.memory(inst);
    builder_.location = inst.location;
    if (isFence(inst))
      lowerFence(describeFence(memory));
    else if (memory.isAtomic())
      lowerAtomic(id, describeAccess(memory), memory.failureOrdering);
    else
      lowerPlain(id, memory);
  }

  /// Can the waves in that scope be behind different L0 caches? In WGP mode a work-group's can.
  bool spansCaches(Scope scope) const {
    return scope > Scope::WorkGroup || (scope == Scope::WorkGroup && !sharesL0_);
  }

  void waitFor(bool loads, bool stores, bool lds) {
    unsigned counts = waitcnt::kNoWait;
    counts = loads ? waitcnt::kVectorMemory.with(counts, 0) : counts;
    counts = lds ? waitcnt::kLdsAndScalar.with(counts, 0) : counts;
    if (loads || lds)
      builder_.emit(Opcode::S_WAITCNT_soft, {}, {imm(counts)});
    if (stores)
      builder_.emit(Opcode::S_WAITCNT_VSCNT_soft, {}, {physical(reg::kNull), imm(0)});
  }

  void wait(const Synchronization& sync, Spaces spaces, Accesses accesses) {
    if (sync.scope < Scope::WorkGroup)
      return;
    // A release waits even in CU mode, so that a later one at a wider scope covers these accesses.
    bool global = spaces.has(Space::Global) && (spansCaches(sync.scope) || releases(sync.ordering));
    // All waves see LDS accesses in one order, so only another space can overtake them.
    waitFor(global && accesses.has(Access::Load), global && accesses.has(Access::Store),
            spaces.has(Space::Lds) && sync.crossesSpaces);
  }

  void invalidate(const Synchronization& sync) {
    if (!sync.ordered.has(Space::Global) || !spansCaches(sync.scope))
      return;
    // The outer cache goes first, or the inner one could refill from its stale lines.
    if (sync.scope > Scope::WorkGroup)
      builder_.emit(Opcode::BUFFER_GL1_INV, {}, {});
    builder_.emit(Opcode::BUFFER_GL0_INV, {}, {});
  }

  static void addCacheBits(Inst& inst, unsigned bits) {
    if (int index = operandIndex(inst.opcode, OperandRole::CachePolicy); index >= 0)
      inst[index].payload |= bits;
  }

  void lowerFence(const Synchronization& sync) {
    wait(sync, sync.ordered, kAllAccesses);
    if (acquires(sync.ordering))
      invalidate(sync);
  }

  void lowerAtomic(InstId id, const Synchronization& sync, Ordering onFailure) {
    Inst& inst = function_[id];
    bool isLoad = !inst.is(OpcodeFlag::MayStore);
    bool isStore = !inst.is(OpcodeFlag::MayLoad);
    if (isLoad && sync.ordering >= Ordering::Monotonic && spansCaches(sync.scope))
      addCacheBits(inst, cache::kGlc);
    if (releases(sync.ordering) || releases(onFailure)) {
      Synchronization release = sync;
      release.ordering = Ordering::Release;
      wait(release, sync.ordered, kAllAccesses);
    }
    builder_.append(id);
    if (!isStore && (acquires(sync.ordering) || acquires(onFailure))) {
      wait(sync, sync.touched, inst.defCount != 0 ? Access::Load : Access::Store);
      invalidate(sync);
    }
  }

  void lowerPlain(InstId id, const MemoryOperand& memory) {
    Inst& inst = function_[id];
    builder_.append(id);
    if (!isVectorMemory(info(inst.opcode).format) || inst.is(OpcodeFlag::Atomic))
      return;
    bool isStore = inst.is(OpcodeFlag::MayStore);
    if (memory.has(MemoryFlag::Volatile)) {
      addCacheBits(inst, cache::kDlc | (isStore ? 0 : cache::kGlc));
      waitFor(!isStore, isStore, false);
    } else {
      addCacheBits(inst, cache::kDlc | cache::kSlc | (isStore ? cache::kGlc : 0));
    }
  }

  Function& function_;
  Builder builder_;
  bool sharesL0_;
};

} // namespace

void lowerMemoryModel(Function& function) {
  Lowering(function).run();
}

} // namespace swell
