// Builds .gnu.hash and .hash.
#include "elf/symbol_hash.h"

#include <algorithm>
#include <bit>

namespace swell {
namespace {

constexpr uint32_t kNamesPerBucket = 4;
constexpr uint32_t kFilterBitsPerName = 12;
constexpr uint32_t kFilterWordBits = 64;
constexpr uint32_t kFilterShift = 26;

uint32_t gnuHash(std::string_view name) {
  uint32_t hash = 5381;
  for (const char c : name)
    hash = (hash * 33) + static_cast<uint8_t>(c);
  return hash;
}

uint32_t systemVHash(std::string_view name) {
  uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4) + static_cast<uint8_t>(c);
    hash ^= (hash >> 24) & 0xf0;
  }
  return hash & 0x0fffffff;
}

uint32_t bucketCount(size_t names) {
  return std::max(static_cast<uint32_t>(names) / kNamesPerBucket, 1U);
}

} // namespace

uint32_t gnuHashBucket(std::string_view name, size_t count) {
  return gnuHash(name) % bucketCount(count);
}

std::vector<uint32_t> gnuHashTable(std::span<const std::string_view> names, uint32_t firstDefined) {
  names = names.subspan(firstDefined);
  const auto count = static_cast<uint32_t>(names.size());
  const uint32_t buckets = bucketCount(count);
  const uint32_t filterWords = std::bit_ceil((count * kFilterBitsPerName / kFilterWordBits) + 1);

  std::vector<uint32_t> table{buckets, firstDefined, filterWords, kFilterShift};
  const size_t filterStart = table.size();
  const size_t bucketStart = filterStart + (size_t{2} * filterWords);
  table.resize(bucketStart + buckets);
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t hash = gnuHash(names[i]);
    const size_t word = hash / kFilterWordBits % filterWords;
    for (const uint32_t bit : {hash % kFilterWordBits, (hash >> kFilterShift) % kFilterWordBits})
      table[filterStart + (2 * word) + (bit / 32)] |= 1U << (bit % 32);
    const uint32_t bucket = hash % buckets;
    if (table[bucketStart + bucket] == 0)
      table[bucketStart + bucket] = firstDefined + i;
    const bool endsChain = i + 1 == count || gnuHashBucket(names[i + 1], count) != bucket;
    table.push_back((hash & ~1U) | (endsChain ? 1 : 0));
  }
  return table;
}

std::vector<uint32_t> systemVHashTable(std::span<const std::string_view> names) {
  const auto count = static_cast<uint32_t>(names.size());
  std::vector<uint32_t> table{count, count};
  const size_t bucketStart = table.size();
  const size_t chainStart = bucketStart + count;
  table.resize(chainStart + count);
  for (uint32_t i = 1; i < count; ++i) {
    uint32_t& head = table[bucketStart + (systemVHash(names[i]) % count)];
    table[chainStart + i] = head;
    head = i;
  }
  return table;
}

} // namespace swell
