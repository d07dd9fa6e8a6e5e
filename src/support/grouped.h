// Items sorted into numbered groups, all in one array.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace swell {

template <class T>
class Grouped {
public:
  struct Entry {
    uint32_t group;
    T item;
  };

  Grouped() = default;
  /// Each group's items keep their order.
  Grouped(std::size_t groupCount, std::span<const Entry> entries)
      : starts_(groupCount + 2), items_(entries.size()) {
    for (const Entry& entry : entries)
      ++starts_[entry.group + 2];
    for (std::size_t i = 2; i < starts_.size(); ++i)
      starts_[i] += starts_[i - 1];
    for (const Entry& entry : entries)
      items_[starts_[entry.group + 1]++] = entry.item;
  }

  std::span<const T> operator[](std::size_t group) const {
    return {items_.data() + starts_[group], starts_[group + 1] - starts_[group]};
  }
  /// Where a group starts among all the items.
  uint32_t start(std::size_t group) const { return starts_[group]; }
  std::size_t itemCount() const { return items_.size(); }

private:
  std::vector<uint32_t> starts_;
  std::vector<T> items_;
};

} // namespace swell
