// Replaces the neighbours in each group of loads or stores by as few wide accesses as the address
// space and the alignment allow.
#include "analysis/known_bits.h"
#include "lower/access_groups.h"
#include "lower/passes.h"
#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "optimize/value_facts.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr unsigned kScalarSizes[] = {64, 32, 16, 8, 4};
constexpr unsigned kVectorSizes[] = {16, 12, 8, 4, 2};
constexpr unsigned kMaxAlignLog2 = 4;

class Merger : GenericBuilder {
public:
  Merger(Function& function, ValueFacts& facts)
      : GenericBuilder(function), facts_(facts), known_(function) {}

  void run() {
    // All is planned before anything changes, since the plans look at definitions.
    IndexedVector<BlockId, std::vector<Merge>> merges(function.blocks.size());
    for (BlockId current : function.blocks.ids())
      for (AccessGroup& group : findAccessGroups(function, current))
        plan(group, merges[current]);
    for (BlockId current : function.blocks.ids())
      if (!merges[current].empty())
        rewriteBlock(current, merges[current]);
    loaded_.apply(function);
  }

private:
  using Members = std::span<const GroupedAccess>;
  struct Merge {
    Value base;
    int64_t offset;
    MemoryOperand memory;
    SmallVector<GroupedAccess, 4> members;
  };

  unsigned alignLog2At(const AccessGroup& group, int64_t offset) {
    auto shifted = [](unsigned alignLog2, int64_t distance) -> unsigned {
      return std::countr_zero(uint64_t{1} << std::min(alignLog2, kMaxAlignLog2) | distance);
    };
    unsigned best = 0;
    if (!group.base)
      best = shifted(kMaxAlignLog2, offset);
    else if (isInputPointer(function, group.base))
      best = shifted(2, offset);
    else if (group.memory.space == AddressSpace::Local)
      best = shifted(known_[group.base].trailingZeros(), offset);
    for (const GroupedAccess& member : group.members)
      best = std::max(
          best, shifted(function.memory(function[member.inst]).alignLog2, offset - member.offset));
    return best;
  }

  bool isAlignedEnough(AddressSpace space, unsigned bytes, unsigned alignLog2) const {
    unsigned alignment = 1u << alignLog2;
    // An LDS instruction can take two halves that are each aligned, but has no such form for 12.
    if (space == AddressSpace::Local && bytes > 4)
      return alignment >= (bytes == 12 ? 16 : bytes / 2);
    if (space == AddressSpace::Global && bytes >= 4 &&
        function.target.has(Feature::UnalignedAccessMode))
      return true;
    return alignment >= std::min(bytes, 4u);
  }

  /// The leading members that lie within a range, each in whole dwords of it or inside one.
  static Members membersWithin(Members rest, int64_t start, unsigned bytes) {
    size_t count = 0;
    while (count < rest.size() && rest[count].end() <= start + bytes &&
           (rest[count].offset - start) % std::min(rest[count].bytes, 4u) == 0)
      ++count;
    return rest.first(count);
  }

  /// How many units of `unit` bytes, counted from `start`, the members touch.
  static unsigned unitsCovered(Members members, int64_t start, unsigned unit) {
    uint64_t covered = 0;
    for (const GroupedAccess& member : members)
      covered |= lowBits(divideRoundingUp(member.bytes, unit)) << (member.offset - start) / unit;
    return std::popcount(covered);
  }

  bool isKernargPointer(Value input) const {
    return function.def(input)[1] ==
           physical(function.info.registerOf(Input::KernargSegmentPointer), 2);
  }

  bool suitsScalarLoad(const GroupedAccess& access) const {
    return access.bytes >= 4 && function.memory(function[access.inst]).alignLog2 >= 2;
  }

  /// Scalar loads come in powers of two, and may pass over dwords that nothing needs.
  std::optional<Merge> planScalar(const AccessGroup& group, Members rest) {
    if (!isInputPointer(function, group.base))
      return planScalarFrom(group, rest, rest[0].offset);
    // A pair of SGPRs must start at an even one.
    int64_t start = rest[0].offset & ~int64_t{3};
    auto pair = std::ranges::find_if(rest, [&](const GroupedAccess& member) {
      return member.bytes >= 8 && (member.offset - start) % 8 != 0;
    });
    if (pair == rest.end() || start % 8 == 0)
      return planScalarFrom(group, rest, start);
    std::optional<Merge> even = planScalarFrom(group, rest, start - 4);
    return even ? even : planScalarFrom(group, {rest.begin(), pair}, start);
  }

  std::optional<Merge> planScalarFrom(const AccessGroup& group, Members rest, int64_t start) {
    bool isInput = isInputPointer(function, group.base);
    int64_t readable = rest.back().end();
    if (isInput)
      readable = (readable + 3) & ~int64_t{3};
    if (isInput && isKernargPointer(group.base))
      readable = std::max<int64_t>(readable, function.info.kernargBytes);
    unsigned alignLog2 = alignLog2At(group, start);
    for (unsigned bytes : kScalarSizes) {
      Members members = membersWithin(rest, start, bytes);
      bool gains = members.size() > 1 || (members.size() == 1 && !suitsScalarLoad(members[0]));
      if (alignLog2 >= 2 && gains && start + bytes <= readable &&
          unitsCovered(members, start, 4) * 4 > bytes / 2)
        return describe(group, members, start, bytes, alignLog2);
    }
    return std::nullopt;
  }

  std::optional<Merge> planVector(const AccessGroup& group, Members rest) {
    int64_t start = rest[0].offset;
    for (unsigned bytes : kVectorSizes) {
      Members members = membersWithin(rest, start, bytes);
      if (members.size() < 2 || unitsCovered(members, start, 1) != bytes)
        continue;
      // In a long run in LDS, one short access lets all the rest be aligned.
      unsigned alignLog2 = alignLog2At(group, start);
      if (group.memory.space == AddressSpace::Local && bytes == 16 && alignLog2 == 3 &&
          alignLog2At(group, start + 8) == kMaxAlignLog2 &&
          unitsCovered(membersWithin(rest, start, 40), start, 1) == 40)
        continue;
      if (isAlignedEnough(group.memory.space, bytes, alignLog2))
        return describe(group, members, start, bytes, alignLog2);
    }
    return std::nullopt;
  }

  Merge describe(const AccessGroup& group, Members members, int64_t start, unsigned bytes,
                 unsigned alignLog2) const {
    Merge merge{group.base, start, group.memory, SmallVector<GroupedAccess, 4>(members)};
    merge.memory.bits = bytes * 8;
    merge.memory.alignLog2 = alignLog2;
    merge.memory.scopes = function.memory(function[members[0].inst]).scopes;
    merge.memory.typeTag = function.memory(function[members[0].inst]).typeTag;
    for (const GroupedAccess& member : members) {
      const MemoryOperand& memory = function.memory(function[member.inst]);
      merge.memory.flags = merge.memory.flags & memory.flags;
      merge.memory.intersectAliasFacts(memory);
    }
    return merge;
  }

  void plan(AccessGroup& group, std::vector<Merge>& merges) {
    std::sort(group.members.begin(), group.members.end(), [](const auto& a, const auto& b) {
      return std::pair(a.offset, a.position) < std::pair(b.offset, b.position);
    });
    bool isScalar = group.memory.flags.hasAny({MemoryFlag::Invariant, MemoryFlag::NoClobber}) &&
                    (group.memory.space == AddressSpace::Constant ||
                     group.memory.space == AddressSpace::Global) &&
                    group.base && facts_[group.base].isUniform;
    for (Members rest = group.members; !rest.empty();) {
      std::optional<Merge> merge = isScalar ? planScalar(group, rest) : planVector(group, rest);
      rest = rest.subspan(merge ? merge->members.size() : 1);
      if (merge)
        merges.push_back(std::move(*merge));
    }
  }

  void rewriteBlock(BlockId current, std::span<const Merge> merges) {
    struct Fate {
      bool isMerged = false;
      const Merge* emitted = nullptr;
    };
    std::vector<InstId> old = rewrite(current);
    std::vector<Fate> fates(old.size());
    for (const Merge& merge : merges) {
      for (const GroupedAccess& member : merge.members)
        fates[member.position].isMerged = true;
      auto [first, last] = std::ranges::minmax(merge.members, {}, &GroupedAccess::position);
      fates[function[first.inst].opcode == G_STORE ? last.position : first.position].emitted =
          &merge;
    }
    for (size_t i = 0; i < old.size(); ++i) {
      location = function[old[i]].location;
      if (!fates[i].isMerged)
        append(old[i]);
      else if (fates[i].emitted && function[old[i]].opcode == G_STORE)
        emitStore(*fates[i].emitted);
      else if (fates[i].emitted)
        emitLoad(*fates[i].emitted);
    }
  }

  Value address(const Merge& merge) {
    const Inst& lowest = function[merge.members[0].inst];
    Value pointer = lowest.source(pointerPosition(lowest));
    if (!merge.base)
      return function.constant(type(pointer), merge.offset);
    return offsetPointer(merge.base, merge.offset, function.def(pointer).flags);
  }

  /// Dwords as the scalar or vector that is nearest to a type, so that few casts are needed.
  static Type asDwords(Type type) {
    return type.isVector() ? Type::vector(type.dwords(), s32) : Type::scalar(type.bits());
  }

  void emitLoad(const Merge& merge) {
    Type wide = merge.memory.bits < 32 ? s16 : Type::vector(merge.memory.bits / 32, s32);
    ValueList words = elements(load(wide, address(merge), merge.memory));
    for (const GroupedAccess& member : merge.members) {
      Value result = function[member.inst].result();
      auto offset = static_cast<unsigned>(member.offset - merge.offset);
      Value bits = words[offset / 4];
      if (member.bytes >= 4) {
        bits = join(asDwords(type(result)), {&words[offset / 4], member.bytes / 4});
      } else {
        bits = split(bits, Type::scalar(member.bytes * 8))[offset % 4 / member.bytes];
      }
      loaded_.replace(result, reinterpret(bits, type(result)));
    }
  }

  void emitStore(const Merge& merge) {
    Type word = merge.memory.bits < 32 ? s16 : s32;
    ValueList words;
    for (unsigned i = 0; i < merge.members.size(); ++i) {
      const GroupedAccess& member = merge.members[i];
      auto dataOf = [&](const GroupedAccess& access, Type as) {
        return reinterpret(function[access.inst].source(0), as);
      };
      auto shift = static_cast<unsigned>(member.offset - merge.offset) % 4 * 8;
      if (member.bytes >= 4) {
        words.append(split(dataOf(member, asDwords(type(function[member.inst].source(0)))), s32));
      } else if (shift == 0 && member.bytes == 2 && merge.members[i + 1].bytes == 2) {
        std::array halves = {dataOf(member, s16), dataOf(merge.members[++i], s16)};
        words.push_back(reinterpret(join(v2s16, halves), s32));
      } else if (Value part = resize(dataOf(member, Type::scalar(member.bytes * 8)), word);
                 shift == 0) {
        words.push_back(part);
      } else {
        words.back() = insertBits(words.back(), part, shift);
      }
    }
    Value data = join(word.withCount(words.size()), words);
    store(data, address(merge), merge.memory);
  }

  Value insertBits(Value word, Value part, unsigned shift) {
    auto low = function.constantOf(word);
    auto high = function.constantOf(part);
    if (low && high)
      return function.constant(type(word), *low | *high << shift);
    Value shifted =
        high ? function.constant(type(word), *high << shift) : apply(G_SHL, part, shift);
    return apply(G_OR, word, shifted, InstFlag::Disjoint);
  }

  ValueFacts& facts_;
  KnownBits known_;
  Substitution loaded_;
};

} // namespace

void mergeAccesses(Function& function, ValueFacts& facts) {
  Merger(function, facts).run();
}

} // namespace swell
