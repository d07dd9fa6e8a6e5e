// Reads the metadata that alias analysis uses: !tbaa, !alias.scope and !noalias.
#pragma once

#include "read/type_tree.h"
#include "read/unit.h"

namespace swell {

struct AccessType {
  TypeTag tag;
  bool isImmutable = false;
};
/// A tag in a form that is not understood says nothing.
AccessType readAccessType(Unit& unit, TypeTree& tree, MetadataId tag);

/// An access with its !alias.scope and !noalias.
struct ScopedAccess {
  MemoryId memory;
  MetadataId inside;
  MetadataId outside;
};
/// Sets the bits of the accesses' `AliasScopes`. `repeatedLists` has the scopes that the function
/// declares in loops. Those hold for one iteration only, and are dropped, so the rest stay true
/// however the function is unrolled, and from one iteration to the next.
void applyAliasScopes(Unit& unit, Function& function, std::span<ScopedAccess> accesses,
                      std::span<const MetadataId> repeatedLists);

} // namespace swell
