// Tags against the tree that they spell, which is made deep and wide enough to overflow them.
#include "mir/type_tag.h"

#include <gtest/gtest.h>

#include <random>

namespace swell {
namespace {

struct TypeNode {
  size_t parent; ///< Its own index for a root.
  TypeTag tag;
  uint32_t childCount = 0;
};

TEST(TypeTag, NeverExcludesAnAncestorOrAnotherRoot) {
  constexpr uint32_t kRoots = 6;
  std::mt19937 random(1);
  std::vector<TypeNode> nodes;
  nodes.reserve(400);
  for (uint32_t i = 0; i < kRoots; ++i)
    nodes.push_back({i, TypeTag::root(i)});
  while (nodes.size() < 400) {
    size_t parent = random() % 2 ? nodes.size() - 1 : random() % nodes.size();
    uint32_t number = nodes[parent].childCount += random() % 8 == 0 ? 1000 : 1;
    nodes.push_back({parent, nodes[parent].tag.child(number - 1)});
  }
  auto isWithin = [&](size_t inner, size_t outer) {
    while (inner != outer && inner >= kRoots)
      inner = nodes[inner].parent;
    return inner == outer;
  };
  auto rootOf = [&](size_t node) {
    while (node >= kRoots)
      node = nodes[node].parent;
    return node;
  };
  size_t apart = 0;
  for (size_t a = 0; a < nodes.size(); ++a) {
    for (size_t b = 0; b < nodes.size(); ++b) {
      bool excludes = nodes[a].tag.excludes(nodes[b].tag);
      ASSERT_FALSE(excludes && (isWithin(a, b) || isWithin(b, a) || rootOf(a) != rootOf(b)));
      apart += excludes;
      TypeTag merged = nodes[a].tag;
      merged.intersect(nodes[b].tag);
      TypeTag third = nodes[random() % nodes.size()].tag;
      ASSERT_TRUE(!merged.excludes(third) ||
                  (nodes[a].tag.excludes(third) && nodes[b].tag.excludes(third)));
    }
  }
  EXPECT_GT(apart, nodes.size());
}

} // namespace
} // namespace swell
