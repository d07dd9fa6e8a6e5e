// The two hash tables by which a loader finds dynamic symbols.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace swell {

/// The bucket of `name` in a GNU table of `count` names. The table needs its names in this order.
uint32_t gnuHashBucket(std::string_view name, size_t count);

/// `names` are those of the whole dynamic symbol table. The GNU table leaves out the ones before
/// `firstDefined`.
std::vector<uint32_t> gnuHashTable(std::span<const std::string_view> names, uint32_t firstDefined);
std::vector<uint32_t> systemVHashTable(std::span<const std::string_view> names);

} // namespace swell
