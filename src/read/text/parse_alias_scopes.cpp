// Turns a function's !alias.scope and !noalias metadata into the bits of `AliasScopes`.
//
// A scope that is declared in a loop holds for one iteration only. Such scopes are dropped, so the
// rest stay true however the function is unrolled, and from one iteration to the next.
#include "read/text/parser.h"

#include <algorithm>
#include <unordered_map>

namespace swell {

/// A node is known by where it is defined.
SourceLocation Parser::definitionOf(SourceLocation reference) {
  if (!reference)
    return reference;
  SourceLocation resume = location();
  seekNode(reference);
  SourceLocation definition = location();
  seek(resume);
  return definition;
}

std::vector<uint32_t> Parser::readScopeList(SourceLocation list) {
  std::vector<uint32_t> scopes;
  for (const MetadataItem& item : readNode(list)) {
    if (!item.node)
      fail(list, "a list of alias scopes holds only metadata nodes");
    scopes.push_back(definitionOf(item.node).offset);
  }
  std::ranges::sort(scopes);
  return scopes;
}

/// The sets of scopes that get a bit: each is what one !alias.scope list has of one domain.
std::vector<std::vector<uint32_t>> Parser::readScopeSets(SourceLocation list,
                                                         std::span<const uint32_t> repeated) {
  std::vector<uint32_t> domains;
  std::vector<std::vector<uint32_t>> sets;
  for (uint32_t scope : readScopeList(list)) {
    std::vector<MetadataItem> parts = readNode({scope});
    if (parts.size() < 2 || !parts[1].node)
      fail({scope}, "an alias scope needs a name and a domain");
    uint32_t domain = definitionOf(parts[1].node).offset;
    size_t index = std::ranges::find(domains, domain) - domains.begin();
    if (index == domains.size()) {
      domains.push_back(domain);
      sets.emplace_back();
    }
    sets[index].push_back(scope);
  }
  std::erase_if(sets, [&](const std::vector<uint32_t>& set) {
    return std::ranges::any_of(
        set, [&](uint32_t scope) { return std::ranges::binary_search(repeated, scope); });
  });
  return sets;
}

void Parser::applyAliasScopes(std::span<const SourceLocation> repeatedLists) {
  // Reading metadata is slow, and in inlined C++ most lists are of no use.
  constexpr size_t kMostLists = 32;
  std::vector<uint32_t> repeated;
  for (SourceLocation list : repeatedLists)
    for (uint32_t scope : readScopeList(list))
      repeated.push_back(scope);
  std::ranges::sort(repeated);

  // The bits go first to LDS, where address spaces and arguments tell the least.
  std::ranges::sort(scopedAccesses_, {}, [&](const ScopedAccess& access) {
    return std::pair(function_->memoryOperands[access.memory].space != AddressSpace::Local,
                     access.memory.index);
  });
  std::vector<std::vector<uint32_t>> sets;
  std::unordered_map<uint32_t, uint8_t> known;
  for (const ScopedAccess& access : scopedAccesses_) {
    if (!access.lists.inside)
      continue;
    auto entry = known.find(access.lists.inside.offset);
    if (entry == known.end()) {
      if (known.size() == kMostLists)
        continue;
      entry = known.emplace(access.lists.inside.offset, 0).first;
      for (std::vector<uint32_t>& set : readScopeSets(access.lists.inside, repeated)) {
        size_t bit = std::ranges::find(sets, set) - sets.begin();
        if (bit == AliasScopes::kSetCount)
          continue;
        if (bit == sets.size())
          sets.push_back(std::move(set));
        entry->second |= 1u << bit;
      }
    }
    function_->memoryOperands[access.memory].scopes.inside = entry->second;
  }

  known.clear();
  for (const ScopedAccess& access : scopedAccesses_) {
    if (!access.lists.outside || sets.empty())
      continue;
    auto entry = known.find(access.lists.outside.offset);
    if (entry == known.end()) {
      if (known.size() == kMostLists)
        continue;
      entry = known.emplace(access.lists.outside.offset, 0).first;
      std::vector<uint32_t> scopes = readScopeList(access.lists.outside);
      for (size_t bit = 0; bit < sets.size(); ++bit)
        entry->second |= unsigned{std::ranges::includes(scopes, sets[bit])} << bit;
    }
    // The parts of one copy may overlap each other.
    AliasScopes& scopes = function_->memoryOperands[access.memory].scopes;
    scopes.outside = entry->second & ~scopes.inside;
  }
}

} // namespace swell
