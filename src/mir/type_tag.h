// Type-based alias analysis (TBAA), in a form that needs no table to answer.
//
// Struct-path tags make a forest. A scalar type's parent is the more general type, such as char,
// and the parent of a structure's field is what the field holds. Two accesses under one root may
// alias only if the node of one is an ancestor of the other's. A tag spells its node's path from
// the root in a prefix code, so the test is whether one tag is a prefix of the other. Any prefix
// of a tag is a weaker claim, which is how a path that is too long and a merged access get theirs.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace swell {

/// It has one meaning throughout a module, so it survives inlining.
struct TypeTag {
  static constexpr unsigned kRootBits = 2;
  static constexpr unsigned kPathBits = 32 - kRootBits;
  /// From the top: the root's number, the path, a one, and zeros. 0 is an access of unknown type.
  uint32_t code = 0;

  /// Roots beyond those that fit are unknown.
  static TypeTag root(uint32_t number) {
    return {number >> kRootBits ? 0 : (number << 1 | 1) << (kPathBits - 1)};
  }
  /// The path gains `number + 1` in Elias's gamma code, or as much of that as fits.
  TypeTag child(uint32_t number) const {
    if (code == 0)
      return {};
    uint64_t value = uint64_t{number} + 1;
    int length = 2 * static_cast<int>(std::bit_width(value)) - 1;
    int room = std::countr_zero(code);
    int kept = std::min(length, room);
    return {(code & (code - 1)) |
            static_cast<uint32_t>((value >> (length - kept) << 1 | 1) << (room - kept))};
  }

  bool operator==(const TypeTag&) const = default;
  bool excludes(TypeTag other) const {
    uint32_t difference = code ^ other.code;
    return difference >> kPathBits == 0 && (difference & path() & other.path()) != 0;
  }
  /// Keeps what is also true of another access.
  void intersect(TypeTag other) {
    uint32_t difference = code ^ other.code;
    if (code == 0 || other.code == 0 || difference >> kPathBits != 0) {
      code = 0;
      return;
    }
    uint32_t end = std::bit_floor(difference | (code & -code) | (other.code & -other.code));
    code = (code & -end) | end;
  }

private:
  /// A mask of the bits above the final one.
  uint32_t path() const { return code ^ -code; }
};

} // namespace swell
