// Gives each node of a module's TBAA forest its `TypeTag`.
#pragma once

#include "mir/type_tag.h"

#include <map>
#include <string>
#include <tuple>

namespace swell {

/// A node is known by its parent, its type's name and its offset, so linked inputs agree on it.
/// Two types that differ only elsewhere share a node, which can only make more accesses alias.
class TypeTree {
public:
  TypeTag root(std::string_view name) {
    auto [entry, isNew] = roots_.try_emplace(std::string(name));
    if (isNew)
      entry->second = TypeTag::root(roots_.size() - 1);
    return entry->second;
  }

  TypeTag child(TypeTag parent, std::string_view name, uint64_t offset) {
    auto [entry, isNew] = children_.try_emplace({parent.code, offset, std::string(name)});
    if (isNew)
      entry->second = parent.child(childCounts_[parent.code]++);
    return entry->second;
  }

private:
  std::map<std::string, TypeTag> roots_;
  std::map<std::tuple<uint32_t, uint64_t, std::string>, TypeTag> children_;
  std::map<uint32_t, uint32_t> childCounts_;
};

} // namespace swell
