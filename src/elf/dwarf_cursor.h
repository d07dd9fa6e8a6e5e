// Reads DWARF's numbers and strings.
#pragma once

#include "support/error.h"

#include <cstring>
#include <string_view>

namespace swell::dwarf {

/// Throws Error at the end of its bytes.
class Cursor {
public:
  explicit Cursor(std::string_view bytes, uint64_t offset = 0) : rest_(bytes) { take(offset); }

  bool empty() const { return rest_.empty(); }
  std::string_view take(uint64_t count) {
    if (count > rest_.size())
      fail("the debug information is damaged");
    std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  template <class T = uint8_t>
  T fixed() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view string() {
    std::string_view text = take(rest_.find('\0'));
    take(1);
    return text;
  }
  /// LEB128. A negative number wraps.
  uint64_t number(bool isSigned = false) {
    uint64_t value = 0;
    for (uint64_t weight = 1;; weight <<= 7) {
      uint8_t byte = fixed();
      value += (byte & 0x7f) * weight;
      if (!(byte & 0x80))
        return isSigned && (byte & 0x40) ? value - (weight << 7) : value;
    }
  }

private:
  std::string_view rest_;
};

} // namespace swell::dwarf
