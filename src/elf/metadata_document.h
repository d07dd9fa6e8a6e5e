// A code object's metadata as a tree, and its two forms: MessagePack in a note, and YAML in
// assembly text.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

namespace swell {

struct MetadataNode {
  enum Kind : uint8_t { Number, Boolean, Text, List, Map, Negative, Real, Nil } kind = Map;
  uint32_t line = 0;    ///< In the YAML that it was read from, counting from 0.
  std::string_view key; ///< Within a map.
  uint64_t number = 0;  ///< Of a Real, its bits.
  std::string text;
  std::vector<MetadataNode> children;

  MetadataNode& add(std::string_view name, Kind childKind) {
    constexpr size_t kUsualCount = 8;
    children.reserve(kUsualCount);
    MetadataNode& child = children.emplace_back();
    child.kind = childKind;
    child.key = name;
    return child;
  }
  void addNumber(std::string_view name, uint64_t value) { add(name, Number).number = value; }
  void addNonZero(std::string_view name, uint64_t value, Kind childKind = Number) {
    if (value != 0)
      add(name, childKind).number = value;
  }
  void addText(std::string_view name, std::string_view value) {
    if (!value.empty())
      add(name, Text).text = value;
  }
  void addNumbers(std::string_view name, std::span<const unsigned> values) {
    if (std::ranges::all_of(values, [](unsigned value) { return value == 0; }))
      return;
    MetadataNode& list = add(name, List);
    for (unsigned value : values)
      list.addNumber({}, value);
  }
};

/// A tree that owns its keys.
struct MetadataDocument {
  MetadataNode root;
  std::unordered_set<std::string> keys;

  MetadataDocument() = default;
  MetadataDocument(MetadataDocument&&) = default;
  std::string_view keep(std::string_view key) { return *keys.insert(std::string(key)).first; }
};

std::string packMetadata(const MetadataNode& root);
std::string printMetadata(const MetadataNode& root);

/// Throws if the bytes are not MessagePack, or hold what the YAML could not.
MetadataDocument unpackMetadata(std::string_view bytes);
/// Also checks for the keys that a runtime needs. An Error's location is its line, from 0.
MetadataDocument parseMetadataYaml(std::string_view text);

} // namespace swell
