#include "read/alias_metadata.h"

#include <algorithm>
#include <unordered_map>

namespace swell {
namespace {

/// A type is its name, and then each field's type and offset. A scalar's one field is its parent.
/// `accessed` is none once the path has passed it.
TypeTag readTypePath(Unit& unit, TypeTree& tree, MetadataId type, uint64_t offset,
                     MetadataId accessed, unsigned depth = 0) {
  if (!type || depth > kMaxNesting)
    return {};
  if (type == accessed && offset != 0)
    return {};
  bool isScalar = !accessed || type == accessed;
  auto read = [&]() -> TypeTag {
    MetadataItems items = unit.readNode(type);
    if (items.empty() || !items[0].string || (isScalar && items.size() > 3))
      return {};
    if (items.size() == 1)
      return isScalar ? tree.root(*items[0].string) : TypeTag();
    size_t field = 1;
    while (field + 3 < items.size() && items[field + 3].bits <= offset)
      field += 2;
    // Within a scalar the offset is 0, and a third item may be the old form's flag.
    uint64_t start = !isScalar && field + 1 < items.size() ? items[field + 1].bits.value_or(0) : 0;
    TypeTag parent = readTypePath(unit, tree, items[field].node, offset - start,
                                  isScalar ? MetadataId() : accessed, depth + 1);
    return tree.child(parent, *items[0].string, offset);
  };
  if (!isScalar)
    return read();
  return {static_cast<uint32_t>(
      unit.memoized(type, Unit::Node::Memo::ScalarType, [&] { return read().code; }))};
}

using ScopeSet = std::vector<MetadataId>;

ScopeSet readScopeList(Unit& unit, MetadataId list) {
  ScopeSet scopes;
  for (const MetadataItem& item : unit.readNode(list)) {
    if (!item.node)
      fail(unit.locationOf(list), "a list of alias scopes holds only metadata nodes");
    scopes.push_back(item.node);
  }
  return scopes;
}

/// The sets of scopes that get a bit: each is what one !alias.scope list has of one domain.
std::vector<ScopeSet> readScopeSets(Unit& unit, MetadataId list, const ScopeSet& repeated) {
  std::vector<MetadataId> domains;
  std::vector<ScopeSet> sets;
  for (MetadataId scope : readScopeList(unit, list)) {
    MetadataItems parts = unit.readNode(scope);
    if (parts.size() < 2 || !parts[1].node)
      fail(unit.locationOf(scope), "an alias scope needs a name and a domain");
    size_t index = std::ranges::find(domains, parts[1].node) - domains.begin();
    if (index == domains.size()) {
      domains.push_back(parts[1].node);
      sets.emplace_back();
    }
    sets[index].push_back(scope);
  }
  std::erase_if(sets, [&](const ScopeSet& set) {
    return std::ranges::any_of(
        set, [&](MetadataId scope) { return std::ranges::binary_search(repeated, scope); });
  });
  for (ScopeSet& set : sets)
    std::ranges::sort(set);
  return sets;
}

} // namespace

/// A tag is a base type, the type accessed and an offset, or in the old form is itself the type.
/// A last item of 1 says that the memory is constant.
AccessType readAccessType(Unit& unit, TypeTree& tree, MetadataId tag) {
  uint64_t packed = unit.memoized(tag, Unit::Node::Memo::AccessType, [&]() -> uint64_t {
    MetadataItems items = unit.readNode(tag);
    bool isOld = !items.empty() && items[0].string;
    if (!isOld && (items.size() < 3 || !items[1].node || !items[2].bits))
      return 0;
    TypeTag path = isOld ? readTypePath(unit, tree, tag, 0, tag)
                         : readTypePath(unit, tree, items[0].node, *items[2].bits, items[1].node);
    // In the form with sizes, which gets no path, the fourth item is a size.
    bool isImmutable = path.code != 0 && items.size() == (isOld ? 3 : 4) && items.back().bits == 1u;
    return uint64_t{isImmutable} << 32 | path.code;
  });
  return {{static_cast<uint32_t>(packed)}, packed >> 32 != 0};
}

void applyAliasScopes(Unit& unit, Function& function, std::span<ScopedAccess> accesses,
                      std::span<const MetadataId> repeatedLists) {
  // Reading metadata is slow, and in inlined C++ most lists are of no use.
  constexpr size_t kMostLists = 32;
  ScopeSet repeated;
  for (MetadataId list : repeatedLists)
    for (MetadataId scope : readScopeList(unit, list))
      repeated.push_back(scope);
  std::ranges::sort(repeated);

  // The bits go first to LDS, where address spaces and arguments tell the least.
  std::ranges::sort(accesses, {}, [&](const ScopedAccess& access) {
    return std::pair(function.memoryOperands[access.memory].space != AddressSpace::Local,
                     access.memory.index);
  });
  std::vector<ScopeSet> sets;
  std::unordered_map<uint32_t, uint8_t> known;
  for (const ScopedAccess& access : accesses) {
    if (!access.inside)
      continue;
    auto entry = known.find(access.inside.index);
    if (entry == known.end()) {
      if (known.size() == kMostLists)
        continue;
      entry = known.emplace(access.inside.index, 0).first;
      for (ScopeSet& set : readScopeSets(unit, access.inside, repeated)) {
        size_t bit = std::ranges::find(sets, set) - sets.begin();
        if (bit == AliasScopes::kSetCount)
          continue;
        if (bit == sets.size())
          sets.push_back(std::move(set));
        entry->second |= 1u << bit;
      }
    }
    function.memoryOperands[access.memory].scopes.inside = entry->second;
  }

  known.clear();
  for (const ScopedAccess& access : accesses) {
    if (!access.outside || sets.empty())
      continue;
    auto entry = known.find(access.outside.index);
    if (entry == known.end()) {
      if (known.size() == kMostLists)
        continue;
      entry = known.emplace(access.outside.index, 0).first;
      ScopeSet scopes = readScopeList(unit, access.outside);
      std::ranges::sort(scopes);
      for (size_t bit = 0; bit < sets.size(); ++bit)
        entry->second |= unsigned{std::ranges::includes(scopes, sets[bit])} << bit;
    }
    // The parts of one copy may overlap each other.
    AliasScopes& scopes = function.memoryOperands[access.memory].scopes;
    scopes.outside = entry->second & ~scopes.inside;
  }
}

} // namespace swell
