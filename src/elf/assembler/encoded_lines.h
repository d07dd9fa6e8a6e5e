// Remembers the encodings of recent lines. About half of a compiler's instructions repeat one of
// the last few thousand exactly, and finding such a line costs a fifth of reading it.
#pragma once

#include "asm/encoder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>
#include <vector>

namespace swell {

class EncodedLines {
public:
  /// An instruction that names no symbol.
  struct Entry {
    std::string_view text;
    decltype(Encoding::words) words{};
    uint8_t size = 0;
    uint8_t sgprs = 0;
    uint16_t vgprs = 0;
  };

  /// Forgets all, and makes room for a text of that size.
  void reset(size_t textBytes) {
    constexpr size_t kBytesForEachEntry = 128;
    constexpr size_t kMostEntries = 1 << 14;
    entries_.assign(
        std::clamp<size_t>(std::bit_ceil(textBytes / kBytesForEachEntry), 1, kMostEntries), {});
  }

  /// The entry that has this line, if any has.
  Entry& slotFor(std::string_view line) {
    constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = line.size();
    for (size_t at = 0; line.size() >= sizeof hash && at < line.size(); at += sizeof hash) {
      uint64_t part = 0;
      std::memcpy(&part, &line[std::min(at, line.size() - sizeof part)], sizeof part);
      hash = std::rotl((hash ^ part) * kMultiplier, 32);
    }
    return entries_[hash * kMultiplier >> 40 & (entries_.size() - 1)];
  }

private:
  std::vector<Entry> entries_{1};
};

} // namespace swell
