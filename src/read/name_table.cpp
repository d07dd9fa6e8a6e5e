#include "read/name_table.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

namespace swell {
namespace {

uint64_t wordAt(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Most names are a few characters, which one multiplication mixes well enough. A C++ template's
/// can have thousands, and gets one for every sixteen.
uint32_t hashName(std::string_view name) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  constexpr size_t kWord = sizeof(uint64_t);
  uint64_t bits = name.size();
  auto mix = [&](const char* first, const char* second) {
    __uint128_t product =
        static_cast<__uint128_t>(wordAt(first) ^ kGoldenRatio) * (wordAt(second) ^ ~bits);
    bits = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  };
  if (name.size() < kWord) {
    for (char c : name)
      bits = bits << 8 | static_cast<unsigned char>(c);
  } else {
    const char* next = name.data();
    const char* last = next + name.size() - kWord;
    for (; last - next > static_cast<std::ptrdiff_t>(kWord); next += 2 * kWord)
      mix(next, next + kWord);
    mix(std::min(next, last), last);
  }
  return ((bits ^ bits >> 32) * kGoldenRatio) >> 32 | 1u << 31;
}

} // namespace

size_t NameTable::position(std::string_view name, uint32_t hash) const {
  size_t mask = entries_.size() - 1;
  size_t slot = hash & mask;
  while (entries_[slot].hash != 0 && (entries_[slot].hash != hash || entries_[slot].name != name))
    slot = (slot + 1) & mask;
  return slot;
}

uint32_t& NameTable::operator[](std::string_view name) {
  if (used_ * 2 > entries_.size()) {
    std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(entries_.size() * 4));
    for (const Entry& entry : old)
      if (entry.hash != 0)
        entries_[position(entry.name, entry.hash)] = entry;
  }
  uint32_t hash = hashName(name);
  Entry& entry = entries_[position(name, hash)];
  if (entry.hash == 0) {
    entry = {name, hash};
    ++used_;
  }
  return entry.number;
}

uint32_t NameTable::find(std::string_view name) const {
  return entries_[position(name, hashName(name))].number;
}

void NameTable::clear() {
  if (std::exchange(used_, 0) > 0)
    entries_.assign(kInitialSize, {});
}

} // namespace swell
