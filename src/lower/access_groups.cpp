#include "lower/access_groups.h"

#include "analysis/aliasing.h"
#include "analysis/pointers.h"
#include "lower/passes.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr size_t kMaxOpenGroups = 24;
constexpr size_t kMaxMembers = 64;
/// In instructions. A load that moves up holds its registers for that much longer.
constexpr uint32_t kMaxGroupSpan = 256;

bool canMergeIn(AddressSpace space) {
  return isOwnMemory(space) || space == AddressSpace::Global || space == AddressSpace::Constant ||
         space == AddressSpace::Flat;
}

/// The flags that merging must not lose.
Flags<MemoryFlag, uint16_t> essentialFlags(const MemoryOperand& memory) {
  using enum MemoryFlag;
  return memory.flags &
         Flags<MemoryFlag, uint16_t>(NonTemporal, memory.has(Invariant) ? Invariant : NoClobber);
}

class Grouper {
public:
  explicit Grouper(const Function& function) : function_(function) {}

  std::vector<AccessGroup> run(BlockId block) {
    uint32_t position = 0;
    for (InstId id : function_[block].insts) {
      const Inst& inst = function_[id];
      if ((inst.opcode == G_LOAD || inst.opcode == G_STORE) && function_.memory(inst).isSimple())
        add(id, position);
      else if (inst.memory || inst.is(OpcodeFlag::SideEffects) || inst.has(InstFlag::SideEffects) ||
               (inst.opcode == G_INTRINSIC && has(inst.intrinsic(), IntrinsicFlag::ReadsMemory)))
        closeIf([&](const AccessGroup& group) {
          return !group.memory.has(MemoryFlag::Invariant) || inst.is(OpcodeFlag::Call);
        });
      ++position;
    }
    closeIf([](const AccessGroup&) { return true; });
    return std::move(closed_);
  }

private:
  template <class Predicate>
  void closeIf(Predicate mustClose) {
    size_t kept = 0;
    for (size_t i = 0; i < open_.size(); ++i) {
      AccessGroup& group = open_[i];
      if (!mustClose(group)) {
        if (kept++ != i)
          open_[kept - 1] = std::move(group);
      } else if (group.members.size() > 1 || isInputPointer(function_, group.base)) {
        closed_.push_back(std::move(group));
      }
    }
    open_.resize(kept);
  }

  void add(InstId id, uint32_t position) {
    const Inst& inst = function_[id];
    const MemoryOperand& memory = function_.memory(inst);
    bool stores = inst.opcode == G_STORE;
    SplitPointer address = splitPointer(function_, inst.source(pointerPosition(inst)));
    GroupedAccess access{id, position, address.offset, memory.bytes()};
    Value base = address.base;
    auto hasSameBase = [&](const AccessGroup& group) {
      return group.base == base && group.memory.space == memory.space;
    };
    auto isHome = [&](const AccessGroup& group) {
      return hasSameBase(group) && group.stores == stores && group.memory.object == memory.object &&
             essentialFlags(group.memory) == essentialFlags(memory);
    };
    auto overlaps = [&](const GroupedAccess& other) {
      return other.offset < access.end() && access.offset < other.end();
    };

    // The earlier stores of its group may move down to a store, so it stands for them too.
    int64_t writtenBegin = access.offset;
    int64_t writtenEnd = access.end();
    if (auto home = std::find_if(open_.begin(), open_.end(), isHome);
        stores && home != open_.end()) {
      for (const GroupedAccess& member : home->members) {
        writtenBegin = std::min(writtenBegin, member.offset);
        writtenEnd = std::max(writtenEnd, member.end());
      }
    }

    size_t surplus = open_.size() >= kMaxOpenGroups;
    closeIf([&](AccessGroup& group) {
      if (std::exchange(surplus, 0))
        return true;
      if (isHome(group) &&
          (group.members.size() == kMaxMembers ||
           position - group.members[0].position > kMaxGroupSpan ||
           (group.writtenBegin < access.end() && access.offset < group.writtenEnd)))
        return true;
      if ((!stores && !group.stores) || !mayAlias(group.memory, memory, hasSameBase(group)))
        return false;
      if (!hasSameBase(group))
        return true;
      if (group.stores)
        return std::any_of(group.members.begin(), group.members.end(), overlaps);
      group.writtenBegin = std::min(group.writtenBegin, writtenBegin);
      group.writtenEnd = std::max(group.writtenEnd, writtenEnd);
      return false;
    });

    bool hasUsualSize = memory.bits == 8 || memory.bits == 16 || memory.bits % 32 == 0;
    if (!hasUsualSize || !canMergeIn(memory.space) ||
        function_.type(inst[0].value()).bits() != memory.bits)
      return;
    auto home = std::find_if(open_.begin(), open_.end(), isHome);
    AccessGroup& group =
        home != open_.end() ? *home : open_.emplace_back(AccessGroup{base, stores, memory});
    // A later member, with other scopes or another type, will cross whatever the group has let
    // pass.
    group.memory.scopes = {};
    group.memory.typeTag = {};
    group.members.push_back(access);
  }

  const Function& function_;
  std::vector<AccessGroup> open_;
  std::vector<AccessGroup> closed_;
};

} // namespace

bool isInputPointer(const Function& function, Value pointer) {
  return pointer && function.type(pointer) == Type::pointer(AddressSpace::Constant) &&
         function.def(pointer).opcode == COPY && function.def(pointer)[1].isRegister();
}

std::vector<AccessGroup> findAccessGroups(const Function& function, BlockId block) {
  return Grouper(function).run(block);
}

} // namespace swell
