// DWARF's numbers of variable length.
#pragma once

#include "support/bits.h"

#include <string>

namespace swell {

/// At least `leastBytes` long.
inline std::string leb128(int64_t value, bool isSigned, size_t leastBytes = 1) {
  std::string bytes;
  for (bool more = true; more;) {
    more = bytes.size() + 1 < leastBytes ||
           (isSigned ? !fitsSigned(value, 7) : static_cast<uint64_t>(value) > lowBits(7));
    bytes += static_cast<char>((value & 0x7f) | (more ? 0x80 : 0));
    value = isSigned ? value >> 7 : static_cast<int64_t>(static_cast<uint64_t>(value) >> 7);
  }
  return bytes;
}

} // namespace swell
