#include "read/name_table.h"

#include <utility>

namespace swell {
namespace {

/// Most names are a few characters, which one multiplication mixes well enough.
uint32_t hashName(std::string_view name) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  uint64_t bits = 0;
  if (name.size() > sizeof bits)
    bits = std::hash<std::string_view>()(name);
  else
    for (char c : name)
      bits = bits << 8 | static_cast<unsigned char>(c);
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
