#include "frontend/name_table.h"

#include <utility>

namespace swell {
namespace {

uint32_t hashName(std::string_view name) {
  return static_cast<uint32_t>(std::hash<std::string_view>()(name)) | 1u << 31;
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
