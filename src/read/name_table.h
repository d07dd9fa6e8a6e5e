// An open-addressing map from names to small integers. It does not own the names.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace swell {

class NameTable {
public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  /// The number stored for a name, which is `kAbsent` for the caller to fill if the name is new.
  /// The reference lasts until the next look-up.
  uint32_t& operator[](std::string_view name);
  uint32_t find(std::string_view name) const;
  void clear();

private:
  struct Entry {
    std::string_view name;
    uint32_t hash = 0; ///< Never 0 in an entry that is in use.
    uint32_t number = kAbsent;
  };
  static constexpr size_t kInitialSize = 64;
  size_t position(std::string_view name, uint32_t hash) const;

  std::vector<Entry> entries_{kInitialSize};
  size_t used_ = 0;
};

} // namespace swell
