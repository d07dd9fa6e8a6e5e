// What only regroups bits emits nothing: its result is a virtual value, a list of bit ranges of
// legal ones, and is put together only if something needs it whole. That takes the place of LLVM's
// artifact combiner. This layer keeps the lists, and cannot emit.
#pragma once

#include "mir/function.h"

namespace swell::legalization {

using Values = SmallVector<Value, 8>;

/// `width` bits of `source` from `offset`, which are a value's bits from `start`. With no source
/// they are undefined.
struct Segment {
  Value source;
  uint32_t offset, width, start;
};
using Bits = SmallVector<Segment, 8>;

class VirtualValues {
public:
  explicit VirtualValues(Function& function) : function(function) {}

  Function& function;

  Type type(Value value) const { return function.type(value); }
  unsigned bitsOf(Value value) const { return type(value).bits(); }
  bool isVirtual(Value value) const { return !function.values[value].def; }
  const Inst* match(Value value, Opcode opcode) const {
    return !isVirtual(value) && function.def(value).opcode == opcode ? &function.def(value)
                                                                     : nullptr;
  }
  /// For a type of more than 64 bits, only a constant that fits in 64.
  [[gnu::always_inline]] std::optional<uint64_t> constantOf(Value value) const {
    if (!isVirtual(value))
      return function.constantOf(value);
    uint64_t bits = 0;
    return findVirtualConstant(value, bits) ? std::optional(bits) : std::nullopt;
  }
  /// Does a packed f32 instruction need no moves to read these two elements?
  bool isRegisterPair(Value vector, unsigned first);

  /// Adds bits of a value to a list, as ranges of the values that they first came from.
  void append(Bits& bits, Value value, unsigned offset, unsigned width, unsigned depth = 0);
  void append(Bits& bits, Value value) { append(bits, value, 0, bitsOf(value)); }
  void appendFill(Bits& bits, Value dword, unsigned width);
  /// A large vector, with the element at bit `offset` replaced.
  Value insertInLarge(Value vector, Value inserted, unsigned offset);

protected:
  Value addVirtual(Type resultType, const Bits& bits, bool isTree = false);

private:
  struct SegmentRange {
    uint32_t first = 0, count = 0;
    /// A node of a large vector's tree, whose sources may be virtual too. An inner node has the
    /// vector's type, and only some of its bits.
    bool isTree = false;
  };

  bool findVirtualConstant(Value value, uint64_t& result) const;
  Segment insertInTree(Segment old, unsigned span, Value inserted, unsigned offset);

  IndexedVector<Value, SegmentRange> virtuals_;
  std::vector<Segment> segments_;
};

} // namespace swell::legalization
