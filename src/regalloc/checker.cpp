#include "regalloc/checker.h"

#include "analysis/register_access.h"
#include "mir/module.h"
#include "regalloc/accesses.h"

#include <algorithm>

namespace swell {
// A member of the checker holds these, so they cannot be in an unnamed namespace.
namespace checking {

/// A unit's index, or a constant's bits above `kConstantToken`.
using Token = uint64_t;
constexpr Token kConstantToken = Token{1} << 32;
constexpr Token kUndefinedToken = Token{1} << 33;

/// A register, or a slot's number above `kFirstSlot`.
using Place = uint32_t;
/// Where a value is on a path that leaves it undefined: any place will do.
constexpr Place kAnyPlace = reg::kCount;
constexpr Place kFirstSlot = kAnyPlace + 1;

struct Holding {
  Token token;
  Place place;
  auto operator<=>(const Holding&) const = default;
};
/// Sorted.
using Holdings = std::vector<Holding>;

std::span<const Holding> placesOf(const Holdings& holdings, Token token) {
  auto [first, last] = std::ranges::equal_range(holdings, token, {}, &Holding::token);
  return {first, last};
}

/// What holds on both of two paths.
Holdings holdingsOfBoth(const Holdings& a, const Holdings& b) {
  auto implies = [](const Holdings& side, Holding holding) {
    return std::ranges::binary_search(side, holding) ||
           std::ranges::binary_search(side, Holding{holding.token, kAnyPlace});
  };
  Holdings both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  std::erase_if(both, [&](Holding each) { return !implies(a, each) || !implies(b, each); });
  return both;
}

/// What each place holds, within a block. A place can hold several values, which are then equal.
class PlaceContents {
public:
  struct Entry {
    Token token;
    uint32_t version;
  };
  using Entries = SmallVector<Entry, 2>;

  PlaceContents(size_t places, size_t units) : places_(places), versions_(units) {}

  void load(const Holdings& holdings) {
    for (Entries& entries : places_)
      entries.clear();
    for (Holding holding : holdings)
      add(holding.place, holding.token);
  }

  Holdings holdings() const {
    Holdings all;
    for (Place place = 0; place < places_.size(); ++place)
      for (Entry entry : places_[place])
        if (entry.version == versionOf(entry.token))
          all.push_back({entry.token, place});
    std::ranges::sort(all);
    return all;
  }

  bool holds(Place place, Token token) const {
    auto isIt = [&](Entry e) { return e.token == token && e.version == versionOf(token); };
    return token == kUndefinedToken || std::ranges::any_of(places_[place], isIt) ||
           std::ranges::any_of(places_[kAnyPlace], isIt);
  }

  Entries& operator[](Place place) { return places_[place]; }
  void add(Place place, Token token) { places_[place].push_back({token, versionOf(token)}); }
  /// The unit has a new value, so every copy of it is stale.
  void outdate(Unit unit) { ++versions_[unit.index]; }

private:
  uint32_t versionOf(Token token) const { return token < kConstantToken ? versions_[token] : 0; }

  std::vector<Entries> places_;
  std::vector<uint32_t> versions_;
};

} // namespace checking

using namespace checking;
using enum Opcode;

/// The dataflow for one register file.
class AllocationChecker::Walk {
public:
  Walk(const AllocationChecker& before, const RegisterRules& rules, const FramePlan& plan,
       RegisterFile file)
      : before_(before), function_(before.function_), units_(before.units_), rules_(rules),
        plan_(plan), file_(file), contents_(kFirstSlot + plan.slotCounts[file], units_.size()),
        entries_(function_.blocks.size()), isStale_(function_.blocks.size()),
        wasRun_(function_.blocks.size()), placed_(before.blocks_.size()) {
    for (BlockId block : function_.blocks.ids())
      if (BlockId original = originalOf(block))
        placed_[original] = block;
  }

  /// Holdings only shrink, so a read that fails before the fixed point fails there too.
  void run() {
    arrive(BlockId(0), {});
    for (bool again = true; std::exchange(again, false);) {
      for (BlockId block : function_.blocks.ids()) {
        if (std::exchange(isStale_[block], false)) {
          visit(block);
          again = true;
        }
      }
    }
    for (BlockId block : function_.blocks.ids())
      for (InstId id : function_[block].insts)
        if (isVector() && !wasRun_[block] && touchesFile(function_[id]))
          reject(function_[id], "is in a block that no lane runs");
  }

private:
  bool isVector() const { return file_ == RegisterFile::Vector; }
  bool isInFile(Operand r) const { return r.isRegister() && reg::isVector(r.reg()) == isVector(); }
  bool touchesFile(const Inst& inst) const {
    return std::ranges::any_of(inst.operands(), [&](Operand r) { return isInFile(r); });
  }
  bool isOriginal(InstId id) const {
    return id.index < before_.homes_.size() && before_.homes_[id];
  }
  std::span<const Operand> oldOperands(InstId id) const { return before_.operands_[id.index]; }

  /// None for a block that holds an edge's copies.
  BlockId originalOf(BlockId block) const {
    InstId last = function_[block].insts.back();
    return isOriginal(last) ? before_.homes_[last] : BlockId();
  }

  [[noreturn]] void reject(const Inst& inst, std::string_view fault) const {
    fail(inst.location, "internal error at the allocation of '{}' ({} in bb.{} {})",
         function_.name(), opcodeName(inst.opcode), inst.block.index, fault);
  }

  Token tokenOf(Unit unit) const {
    InstId def = before_.constants_[unit];
    return !def                                    ? unit.index
           : function_[def].opcode == IMPLICIT_DEF ? kUndefinedToken
                                                   : kConstantToken | oldOperands(def)[1].payload;
  }

  Token tokenOf(Operand operand, unsigned dword) const {
    if (operand.isValue())
      return tokenOf(units_.of(operand)[dword]);
    if (!operand.isImmediate())
      return kUndefinedToken;
    return kConstantToken | static_cast<uint32_t>(int64_t{operand.immediate()} >> (dword ? 32 : 0));
  }

  void arrive(BlockId block, Holdings holdings) {
    std::optional<Holdings>& entry = entries_[block];
    if (entry)
      holdings = holdingsOfBoth(*entry, holdings);
    if (entry != holdings) {
      entry = std::move(holdings);
      isStale_[block] = true;
    }
  }

  /// Each phi is wherever its input is.
  Holdings throughPhis(const Holdings& holdings, BlockId from, BlockId to) const {
    Holdings result;
    std::vector<Token> redefined;
    for (InstId id : before_.blocks_[to].phis) {
      std::span<const Operand> phi = oldOperands(id);
      if (units_.fileOf(phi[0]) != file_)
        continue;
      auto edge = std::ranges::find(phi, Operand(from));
      if (edge == phi.end())
        reject(function_[id], "has no input for an edge of its graph");
      for (unsigned dword = 0; dword < units_.of(phi[0]).size(); ++dword) {
        Token token = redefined.emplace_back(tokenOf(phi[0], dword));
        Token source = tokenOf(edge[-1], dword);
        if (source == kUndefinedToken)
          result.push_back({token, kAnyPlace});
        for (Holding holding : placesOf(holdings, source))
          result.push_back({token, holding.place});
      }
    }
    std::ranges::sort(redefined);
    for (Holding holding : holdings)
      if (!std::ranges::binary_search(redefined, holding.token))
        result.push_back(holding);
    std::ranges::sort(result);
    return result;
  }

  void visit(BlockId block) {
    BlockId original = originalOf(block);
    original_ = &before_.blocks_[original];
    SmallVector<BlockId, 2> targets = original_->laneSuccessors;
    if (!isVector()) {
      targets.clear();
      for (BlockId next : function_[block].successors)
        targets.push_back(originalOf(originalOf(next) ? next : function_[next].successors[0]));
    }
    if (targets.empty())
      targets.push_back({});
    for (BlockId target : targets) {
      contents_.load(*entries_[block]);
      laneIsTaken_ = original_->fork && oldOperands(original_->fork)[1] == Operand(target);
      laneIsActive_ = true;
      execHasMoved_ = execIsWhole_ = execIsNarrowed_ = sccIsLost_ = false;
      position_ = 0;
      runBlock(block);
      if (position_ != original_->body.size())
        reject(function_[original_->body[position_]], "has been lost");
      if (!target)
        return;
      for (BlockId next : function_[block].successors)
        if (!originalOf(next) && function_[next].successors[0] == placed_[target])
          runBlock(next);
      arrive(placed_[target], throughPhis(contents_.holdings(), original, target));
    }
  }

  void runBlock(BlockId block) {
    wasRun_[block] = true;
    std::span<const InstId> insts = function_[block].insts;
    while (!insts.empty()) {
      if (!isOriginal(insts[0])) {
        insts = insts.subspan(runInserted(insts));
        continue;
      }
      if (insts[0] != original_->fork &&
          (position_ == original_->body.size() || original_->body[position_++] != insts[0]))
        reject(function_[insts[0]], "is out of order");
      runOriginal(insts[0]);
      insts = insts.subspan(1);
    }
  }

  void expect(const Inst& inst, Operand was, Operand is) const {
    if (!isInFile(is) || is.dwords != units_.of(was).size())
      reject(inst, "has an operand with no register");
    for (unsigned i = 0; i < is.dwords; ++i)
      if (!contents_.holds(is.reg() + i, tokenOf(was, i)))
        reject(inst,
               fmt::format("may not find dword {} of %{} in {}{}", was.offset + i, was.payload,
                           isAgpr(is)   ? 'a'
                           : isVector() ? 'v'
                                        : 's',
                           (is.reg() + i) % reg::kVgpr0));
  }

  void overwrite(const Inst& inst, Register first, unsigned dwords) {
    for (Register r = first; r < first + dwords && first != reg::kNull; ++r) {
      if (plan_.laneRegisters.contains(r))
        reject(inst, "overwrites the lanes that hold SGPRs");
      contents_[r].clear();
    }
  }

  /// A tied source is its result's register, and no other may share an early clobber's.
  void checkSharing(const Inst& inst, std::span<const Operand> old) const {
    const InlineAssembly* assembly =
        inst.opcode == INLINEASM ? &function_.module.inlineAssembly[inst[inst.defCount].payload]
                                 : nullptr;
    std::span<const OperandInfo> table = operandInfo(inst.opcode);
    for (unsigned i = inst.defCount; i < old.size(); ++i) {
      if (!old[i].isValue() || !isInFile(inst[i]))
        continue;
      int tiedTo = assembly                            ? assembly->constraints[i - 1].tiedTo
                   : i < table.size() && table[i].tied ? table[i].tiedToSecond
                   : inst.opcode == Opcode::INDEXED_WRITE && i == 1 ? 0
                                                                    : -1;
      if (tiedTo >= 0 && inst[i].reg() != inst[tiedTo].reg())
        reject(inst, "has tied operands in different registers");
      bool isCarryIn = i < table.size() && table[i].operandClass == OperandClass::LaneMask;
      for (unsigned def = 0; tiedTo < 0 && !isCarryIn && def < inst.defCount; ++def)
        if ((assembly ? assembly->constraints[def].earlyClobber
                      : def < table.size() && isEarlyClobber(function_.target, inst, table[def])) &&
            overlaps(inst[def].reg(), inst[def].dwords, inst[i].reg(), inst[i].dwords))
          reject(inst, "overwrites a source before reading it");
    }
  }

  void runOriginal(InstId id) {
    const Inst& inst = function_[id];
    std::span<const Operand> old = oldOperands(id);
    auto isOurs = [&](unsigned i) { return old[i].isValue() && units_.fileOf(old[i]) == file_; };
    auto isResult = [&](unsigned i) {
      return i < inst.defCount || old[i].has(OperandFlag::ImplicitDef);
    };
    // An implicit value stands for the register after it.
    auto placeOf = [&](unsigned i) { return inst[i + old[i].has(OperandFlag::Implicit)]; };
    if (execIsNarrowed_ || (sccIsLost_ && reads(inst, reg::kScc)))
      reject(inst, "runs with EXEC or SCC as an edge's copies left it");
    for (unsigned i = 0; i < old.size(); ++i)
      if (isOurs(i) && !isResult(i))
        expect(inst, old[i], placeOf(i));
    checkSharing(inst, old);

    if (inst.opcode == SI_CALL)
      rules_.overwrittenBy(inst, file_).forEach([&](unsigned r) {
        contents_[firstRegister(file_) + r].clear();
      });
    forEachWrite(inst, [&](Register first, unsigned dwords) {
      overwrite(inst, first, dwords);
      sccIsLost_ &= first != reg::kScc;
      if (first != reg::kExecLo || inst.opcode == INLINEASM)
        return;
      // A whole-wave region ends by putting back the lanes that it started with.
      bool startsRegion = inst.operandCount == 2 && inst[1] == imm(-1);
      bool endsRegion = std::exchange(execIsWhole_, startsRegion);
      execHasMoved_ |= !startsRegion && !endsRegion;
    });
    for (unsigned i = 0; i < old.size(); ++i) {
      if (!isOurs(i) || !isResult(i))
        continue;
      Register first = placeOf(i).reg();
      for (Register r = first; Unit unit : units_.of(old[i])) {
        contents_.outdate(unit);
        if (inst.opcode != IMPLICIT_DEF && first != reg::kNull) {
          contents_[r].clear(); // Two results may have been given one register.
          contents_.add(r++, tokenOf(unit));
        } else if (inst.opcode == IMPLICIT_DEF && !before_.constants_[unit]) {
          contents_.add(kAnyPlace, unit.index);
        }
      }
    }
  }

  /// Is the lane's bit set in this mask, which must be the condition of the block's fork?
  bool laneBit(const Inst& inst, Operand mask) const {
    if (!original_->fork)
      reject(inst, "picks lanes in a block that does not fork");
    Operand condition = oldOperands(original_->fork)[0];
    if (!condition.isValue() && mask != condition)
      reject(inst, "picks lanes by another mask than the branch's");
    if (condition.isValue() && !isVector())
      expect(inst, condition, mask);
    return laneIsTaken_;
  }

  Place slotPlace(const Inst& inst, Operand slot) const {
    if (plan_.slotCounts[file_] == 0)
      reject(inst, "uses a slot that the frame lacks");
    return kFirstSlot + plan_.slots[Unit(slot.payload)];
  }

  void copy(const Inst& inst, Operand destination, Operand source) {
    bool isSave = !destination.isRegister();
    if (!isInFile(isSave ? source : destination) || (isVector() && !laneIsActive_))
      return;
    if (isVector() && execHasMoved_)
      reject(inst, "comes after lanes have left");
    if (isVector() && execIsWhole_)
      reject(inst, "runs in whole-wave mode");
    if (isSave) {
      contents_[slotPlace(inst, destination)] = contents_[source.reg()];
      return;
    }
    // Pairs are aligned, so a move's halves do not overlap each other.
    for (unsigned i = 0; i < destination.dwords; ++i) {
      PlaceContents::Entries moved;
      if (source.isImmediate())
        moved.push_back({tokenOf(source, i), 0});
      else
        moved = contents_[source.isRegister() ? source.reg() + i : slotPlace(inst, source)];
      overwrite(inst, destination.reg() + i, 1);
      contents_[destination.reg() + i] = std::move(moved);
    }
  }

  void exchange(const Inst& inst, Operand a, Operand b) {
    if (!isVector() || !laneIsActive_)
      return;
    PlaceContents::Entries first = contents_[a.reg()];
    copy(inst, a, b);
    contents_[b.reg()] = std::move(first);
  }

  /// Three exclusive ors of the same two registers, into one, the other, and the one again.
  bool isExchange(std::span<const InstId> insts) const {
    const Inst& first = function_[insts[0]];
    for (unsigned i = 0; i < 3; ++i) {
      if (i == insts.size())
        return false;
      const Inst& inst = function_[insts[i]];
      if (inst.opcode != V_XOR_B32_e32 || inst[1] != first[1] || inst[2] != first[2] ||
          inst[0] != inst[1 + i % 2])
        return false;
    }
    return first[1] != first[2];
  }

  void narrowExec(const Inst& inst, Operand mask, bool whenSet) {
    laneIsActive_ = laneBit(inst, mask) == whenSet;
    execIsNarrowed_ = sccIsLost_ = true;
  }

  void saveExec(const Inst& inst) {
    savedExec_ = inst[0];
    overwrite(inst, inst[0].reg(), inst[0].dwords);
  }

  /// Returns how many instructions it has run.
  size_t runInserted(std::span<const InstId> insts) {
    const Inst& inst = function_[insts[0]];
    switch (inst.opcode) {
    case S_MOV_B32:
    case S_MOV_B64:
      if (inst[0].reg() == reg::kExecLo) {
        laneIsActive_ = inst[1] == savedExec_;
        execIsNarrowed_ = !laneIsActive_;
        return 1;
      }
      if (inst[1].isRegister() && inst[1].reg() == reg::kExecLo) {
        saveExec(inst);
        return 1;
      }
      [[fallthrough]];
    case V_MOV_B32_e32:
    case V_MOV_B64_e32:
    case V_PK_MOV_B32:
    case V_ACCVGPR_READ_B32_e64:
    case V_ACCVGPR_WRITE_B32_e64:
    case V_ACCVGPR_MOV_B32:
    case SPILL_RESTORE:
      copy(inst, inst[0], inst[1]);
      return 1;
    case SPILL_SAVE:
      copy(inst, inst[1], inst[0]);
      return 1;
    case V_SWAP_B32:
      exchange(inst, inst[0], inst[1]);
      return 1;
    case V_CNDMASK_B32_e64:
      copy(inst, inst[0], inst[laneBit(inst, inst[3]) ? 2 : 1]);
      return 1;
    case S_AND_SAVEEXEC_B32:
    case S_AND_SAVEEXEC_B64:
    case S_ANDN1_SAVEEXEC_B32:
    case S_ANDN1_SAVEEXEC_B64:
      narrowExec(inst, inst[1],
                 inst.opcode == S_AND_SAVEEXEC_B32 || inst.opcode == S_AND_SAVEEXEC_B64);
      saveExec(inst);
      return 1;
    case S_ANDN2_B64:
      narrowExec(inst, inst[2], false);
      return 1;
    case S_BRANCH:
      return 1;
    default:
      if (!isExchange(insts))
        reject(inst, "is not a copy that the checker knows");
      exchange(inst, inst[1], inst[2]);
      return 3;
    }
  }

  const AllocationChecker& before_;
  const Function& function_;
  const RegisterUnits& units_;
  const RegisterRules& rules_;
  const FramePlan& plan_;
  RegisterFile file_;
  PlaceContents contents_;
  IndexedVector<BlockId, std::optional<Holdings>> entries_;
  IndexedVector<BlockId, uint8_t> isStale_;
  IndexedVector<BlockId, uint8_t> wasRun_;
  IndexedVector<BlockId, BlockId> placed_; ///< Where each original block is now.

  // The block in hand, and the lane that is followed through it.
  const OriginalBlock* original_ = nullptr;
  size_t position_ = 0;
  Operand savedExec_;
  bool laneIsTaken_ = false;
  bool laneIsActive_ = true;
  bool execIsNarrowed_ = false; ///< By the allocator, for one edge's copies.
  bool execIsWhole_ = false;
  bool execHasMoved_ = false; ///< By the program, to the lanes of some later block.
  bool sccIsLost_ = false;
};

AllocationChecker::AllocationChecker(const Function& function, const RegisterUnits& units,
                                     const Liveness& liveness)
    : function_(function), units_(units), blocks_(function.blocks.size()),
      homes_(function.instCount()), constants_(units.size()) {
  std::vector<Grouped<Operand>::Entry> operands;
  for (BlockId block : function.blocks.ids()) {
    OriginalBlock& original = blocks_[block];
    original.laneSuccessors.append(liveness.successors(RegisterFile::Vector, block));
    for (InstId id : function[block].insts) {
      const Inst& inst = function[id];
      homes_[id] = block;
      for (Operand operand : inst.operands())
        operands.push_back({id.index, operand});
      if (inst.opcode == SPLIT_LANES)
        original.fork = id;
      else
        (inst.isPhi() ? original.phis : original.body).push_back(id);
      bool isMove = inst.opcode == S_MOV_B32 || inst.opcode == V_MOV_B32_e32;
      if ((inst.opcode == IMPLICIT_DEF || (isMove && inst[1].isImmediate())) && inst[0].isValue() &&
          !function.values[inst.result()].isVariable)
        for (Unit unit : units.of(inst[0]))
          constants_[unit] = id;
    }
  }
  operands_ = {function.instCount(), operands};
}

void AllocationChecker::check(const RegisterRules& rules, const FramePlan& plan) const {
  for (RegisterFile file : kRegisterFiles)
    Walk(*this, rules, plan, file).run();
}

} // namespace swell
