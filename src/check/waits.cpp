// "Data Dependency Resolution" in each ISA manual. For each access that may be in flight, the state
// has the fewest later accesses that finish in order behind it on any path: a wait for that count,
// or a lower one, proves that it has finished.
#include "check/paths.h"
#include "check/rules.h"

#include <algorithm>

namespace swell::check {
namespace {

/// Before GFX12 samples count with loads, and scalar loads with LDS. Nothing here waits for stores
/// from GFX10, where they have a counter to themselves and have read their data when they issue.
enum class Counter : uint8_t { Load, Sample, Lds, Scalar, Export };
constexpr Counter kCounters[] = {Counter::Load, Counter::Sample, Counter::Lds, Counter::Scalar,
                                 Counter::Export};

/// Accesses of one kind write their registers in order.
enum class Kind : uint8_t { Vector, Sample, Lds, Flat, Scalar, Gds, StoreData, LdsStore, Caller };

struct InFlight {
  NodeId access;
  Counter counter;
  Kind kind;
  bool isOrdered;
  uint8_t followers = 0;
  Touch registers;

  /// Only the latest of several writers of the same registers, or of LDS, need be remembered.
  auto key() const { return std::tuple(registers.first, registers.count, counter, kind); }
};

struct WaitState {
  /// Sorted by key.
  std::vector<InFlight> accesses;
  /// What may have left VCCZ at odds with VCC.
  std::optional<NodeId> spoiltVccz;

  bool add(const InFlight& access) {
    const auto at = std::ranges::lower_bound(accesses, access.key(), {}, &InFlight::key);
    if (at == accesses.end() || at->key() != access.key())
      accesses.insert(at, access);
    else if (access.followers < at->followers)
      *at = access;
    else
      return false;
    return true;
  }

  bool merge(const WaitState& other) {
    bool changed = !spoiltVccz && other.spoiltVccz;
    if (changed)
      spoiltVccz = other.spoiltVccz;
    for (const InFlight& access : other.accesses)
      changed |= add(access);
    return changed;
  }
};

class WaitChecker {
public:
  WaitChecker(const ReachableCode& code, Findings& findings)
      : code_(code), generation_(code.target().generation()), findings_(findings) {}

  void step(WaitState& state, NodeId id, bool reports) {
    const Node& node = code_[id];
    reports_ = reports;
    if (node.isOpenEntry)
      assumeAnyCaller(state, id);
    if (node.isSalu())
      applyWait(state, node);
    // Each access is reported once on a path.
    std::erase_if(state.accesses, [&](const InFlight& access) { return conflicts(access, node); });
    if (generation_ < Generation::Gfx10)
      followVccz(state, id);
    if (node.isUnknownCall())
      state = {};
    else if (node.isVmem() || node.isLds() || node.isSmem() || isScalarMessage(node))
      issue(state, id);
  }

private:
  static bool isScalarMessage(const Node& node) {
    return node.opcode == Opcode::S_SENDMSG_RTN_B32 || node.opcode == Opcode::S_SENDMSG_RTN_B64 ||
           node.opcode == Opcode::S_GET_BARRIER_STATE_IMM ||
           node.opcode == Opcode::S_GET_BARRIER_STATE_M0;
  }

  bool isSplit() const { return generation_ >= Generation::Gfx12; }

  Counter shared(Counter counter) const {
    if (isSplit())
      return counter;
    return counter == Counter::Sample   ? Counter::Load
           : counter == Counter::Scalar ? Counter::Lds
                                        : counter;
  }

  /// A wave stalls sooner than let a counter pass this.
  unsigned limitOf(Counter counter) const {
    const waitcnt::Counts largest = waitcnt::largest(generation_);
    if (counter == Counter::Export)
      return largest.exports;
    return counter >= Counter::Lds ? largest.ldsAndScalar : largest.vectorMemory;
  }

  std::string waitFor(const InFlight& access) const {
    constexpr std::string_view kNames[] = {"vmcnt", "", "lgkmcnt", "", "expcnt"};
    constexpr std::string_view kSplitNames[] = {"loadcnt", "samplecnt", "dscnt", "kmcnt", "expcnt"};
    const auto index = static_cast<size_t>(access.counter);
    return isSplit() ? fmt::format("s_wait_{} {}", kSplitNames[index], access.followers)
                     : fmt::format("s_waitcnt {}({})", kNames[index], access.followers);
  }

  /// The calling convention lets a caller leave any load in flight.
  void assumeAnyCaller(WaitState& state, NodeId id) const {
    constexpr Touch kVgprs{reg::kVgpr0, UINT8_MAX};
    for (const Counter counter : {Counter::Load, Counter::Lds})
      state.add({id, counter, Kind::Caller, false, 0, kVgprs});
    if (isSplit())
      state.add({id, Counter::Sample, Kind::Caller, false, 0, kVgprs});
    state.add({id, shared(Counter::Scalar), Kind::Scalar, false, 0, {reg::kSgpr0, reg::kVccLo}});
  }

  static void wait(WaitState& state, Counter counter, unsigned count) {
    std::erase_if(state.accesses, [&](const InFlight& access) {
      // A store that has finished has read its data.
      if (access.kind == Kind::StoreData && counter == Counter::Load && count == 0)
        return true;
      return access.counter == counter && access.followers >= count;
    });
  }

  void applyWait(WaitState& state, const Node& node) const {
    using enum Opcode;
    constexpr std::pair<Opcode, Counter> kSingle[] = {
        {S_WAITCNT_VMCNT, Counter::Load},    {S_WAITCNT_LGKMCNT, Counter::Lds},
        {S_WAITCNT_EXPCNT, Counter::Export}, {S_WAIT_LOADCNT, Counter::Load},
        {S_WAIT_SAMPLECNT, Counter::Sample}, {S_WAIT_DSCNT, Counter::Lds},
        {S_WAIT_KMCNT, Counter::Scalar},     {S_WAIT_EXPCNT, Counter::Export}};
    // Where a register adds to the count, the wait proves nothing.
    for (const auto& [opcode, counter] : kSingle)
      if (node.opcode == opcode && node.touches.empty())
        wait(state, counter, node.immediate & lowBits(6));
    if (node.opcode == S_WAIT_LOADCNT_DSCNT)
      wait(state, Counter::Load, waitcnt::kCombinedMemory.get(node.immediate));
    if (node.opcode == S_WAIT_LOADCNT_DSCNT || node.opcode == S_WAIT_STORECNT_DSCNT)
      wait(state, Counter::Lds, waitcnt::kCombinedLds.get(node.immediate));
    if (node.opcode == S_WAIT_IDLE || (node.opcode == S_WAITCNT && isSplit())) {
      for (const Counter counter : kCounters)
        wait(state, counter, 0);
    } else if (node.opcode == S_WAITCNT) {
      const waitcnt::Counts counts = waitcnt::unpack(node.immediate, generation_);
      wait(state, Counter::Load, counts.vectorMemory);
      wait(state, Counter::Lds, counts.ldsAndScalar);
      wait(state, Counter::Export, counts.exports);
    }
  }

  /// GFX7 and GFX8 have only FLAT for global memory, and the code does not say where one points.
  Kind kindOf(const Node& node) const {
    if (node.isLds())
      return node.usesGds ? Kind::Gds : Kind::Lds;
    if (!node.isVmem())
      return Kind::Scalar;
    if (node.format == Format::Flat && generation_ >= Generation::Gfx9)
      return Kind::Flat;
    return node.source(OperandRole::Sampler) != nullptr || node.base == Opcode::IMAGE_MSAA_LOAD
               ? Kind::Sample
               : Kind::Vector;
  }

  bool writesAfter(const InFlight& access, const Node& node) const {
    if ((!node.isVmem() && !node.isLds()) || access.kind != kindOf(node))
      return false;
    return access.kind == Kind::Lds ||
           (!isSplit() && (access.kind == Kind::Vector || access.kind == Kind::Sample));
  }

  void report(Rule rule, const Node& node, std::string problem, const InFlight& access) {
    std::optional<uint64_t> earlier = code_[access.access].address;
    if (code_[access.access].isOpenEntry && access.registers.count > 32) {
      problem += ", which a caller may have left in flight";
      earlier.reset();
    }
    findings_.push_back({rule, node.address, std::move(problem),
                         fmt::format("put {} before it", waitFor(access)), earlier});
  }

  bool conflicts(const InFlight& access, const Node& node) {
    if (access.kind == Kind::LdsStore) {
      const bool releases = node.opcode == Opcode::S_BARRIER ||
                            node.opcode == Opcode::S_BARRIER_SIGNAL_IMM ||
                            node.opcode == Opcode::S_BARRIER_SIGNAL_ISFIRST_IMM;
      if (releases && reports_)
        report(Rule::Barrier, node, "a store to LDS may still be in flight at this barrier",
               access);
      return releases;
    }
    for (const Touch& touch : node.touches) {
      if (!touch.meets(access.registers))
        continue;
      // A load of half a register keeps the other half without reading it.
      const bool writes = touch.isWritten ||
                          (touch.role == OperandRole::TiedInput && (node.isVmem() || node.isLds()));
      if (access.kind == Kind::StoreData ? !writes : writes && writesAfter(access, node))
        continue;
      if (reports_)
        report(Rule::Wait, node,
               fmt::format(
                   "{} is {} before {}", nameOf(std::max(touch.first, access.registers.first)),
                   writes && !node.reads(access.registers) ? "overwritten" : "read",
                   access.kind == Kind::StoreData ? "a store has read it" : "its load arrives"),
               access);
      return true;
    }
    if (!node.isOpenReturn || access.kind == Kind::StoreData)
      return false;
    if (reports_)
      report(Rule::Wait, node,
             fmt::format("the function returns before the load of {} arrives",
                         nameOf(access.registers.first)),
             access);
    return true;
  }

  /// Before GFX10 a write to half of VCC leaves VCCZ as it was. On GFX6 and GFX7 a scalar load
  /// corrupts it as it arrives.
  void followVccz(WaitState& state, NodeId id) {
    const Node& node = code_[id];
    const bool loadsCorrupt = generation_ <= Generation::Gfx7;
    for (const Touch& touch : node.touches) {
      if (!touch.isWritten || !touch.isVcc())
        continue;
      if (touch.count == 1)
        state.spoiltVccz = id;
      else if (!loadsCorrupt ||
               std::ranges::count(state.accesses, Kind::Scalar, &InFlight::kind) == 0)
        state.spoiltVccz.reset();
    }
    if (loadsCorrupt && node.isSmem() && node.result() != nullptr)
      state.spoiltVccz = id;
    if (reports_ && state.spoiltVccz &&
        (node.opcode == Opcode::S_CBRANCH_VCCZ || node.opcode == Opcode::S_CBRANCH_VCCNZ))
      findings_.push_back({Rule::Hazard, node.address, "VCCZ may not agree with VCC",
                           loadsCorrupt
                               ? "put s_waitcnt lgkmcnt(0) and s_mov_b64 vcc, vcc before it"
                               : "put s_mov_b64 vcc, vcc before it",
                           code_[*state.spoiltVccz].address});
  }

  void count(WaitState& state, Counter counter) const {
    for (InFlight& access : state.accesses)
      if (access.counter == counter && access.isOrdered)
        ++access.followers;
    wait(state, counter, limitOf(counter));
  }

  void issue(WaitState& state, NodeId id) const {
    const Node& node = code_[id];
    const Kind kind = kindOf(node);
    const Touch* result = node.result();
    const auto join = [&](Counter counter, bool isOrdered) {
      if (isOrdered)
        count(state, counter);
      if (result != nullptr)
        state.add({id, counter, kind, isOrdered, 0, *result});
    };
    const bool hasStoreCounter = generation_ >= Generation::Gfx10;
    if (kind == Kind::Scalar || kind == Kind::Gds)
      return join(shared(Counter::Scalar), false);
    // Before GFX10, the counter of the memory that a FLAT access does not reach falls early.
    const bool isOrdered = kind != Kind::Flat || hasStoreCounter;
    if (kind == Kind::Lds || kind == Kind::Flat)
      join(Counter::Lds, isOrdered && node.opcode != Opcode::DS_NOP);
    if (kind == Kind::Lds) {
      if (node.is(OpcodeFlag::MayStore))
        state.add({id, Counter::Lds, Kind::LdsStore, true});
      return;
    }
    const bool accesses = result != nullptr || node.is(OpcodeFlag::MayStore);
    const bool invalidates = !accesses && node.base != Opcode::BUFFER_WBL2;
    const bool loads =
        result != nullptr || node.is(OpcodeFlag::LoadsToLds) || node.base == Opcode::GLOBAL_INV;
    if (loads || (!hasStoreCounter && !invalidates))
      join(shared(kind == Kind::Sample ? Counter::Sample : Counter::Load), isOrdered);
    if (const Touch* data = node.source(OperandRole::Vdata);
        data != nullptr && generation_ == Generation::Gfx6) {
      count(state, Counter::Export);
      state.add({id, Counter::Export, Kind::StoreData, true, 0, *data});
    }
  }

  const ReachableCode& code_;
  Generation generation_;
  Findings& findings_;
  bool reports_ = false;
};

} // namespace

void checkWaits(const ReachableCode& code, Findings& findings) {
  WaitChecker checker(code, findings);
  followForwards<WaitState>(
      code, [&](WaitState& state, NodeId id, bool reports) { checker.step(state, id, reports); });
}

} // namespace swell::check
