#include "lower/legalize/virtual_values.h"

#include "target/intrinsics.h"

#include <algorithm>

namespace swell::legalization {

using enum Opcode;

constexpr unsigned kTreeFanOut = 8;

void VirtualValues::append(Bits& bits, Value value, unsigned offset, unsigned width,
                           unsigned depth) {
  constexpr unsigned kMaxDepth = 6;
  auto push = [&](Value source, unsigned from, unsigned count) {
    uint32_t start = bits.empty() ? 0 : bits.back().start + bits.back().width;
    if (!bits.empty() && bits.back().source == source &&
        (!source || bits.back().offset + bits.back().width == from))
      bits.back().width += count;
    else
      bits.push_back({source, from, count, start});
  };
  unsigned end = std::min(offset + width, std::max(bitsOf(value), offset));
  unsigned padding = offset + width - end;
  if (end == offset) {
    // All of it lies past the value's end.
  } else if (isVirtual(value)) {
    SegmentRange range = virtuals_[value];
    const Segment* first = &segments_[range.first];
    const Segment* segment =
        std::upper_bound(first, first + range.count, offset,
                         [](unsigned bit, const Segment& s) { return bit < s.start; }) -
        1;
    for (unsigned at = offset; at < end; ++segment) {
      unsigned count = std::min(end, segment->start + segment->width) - at;
      if (range.isTree)
        append(bits, segment->source, segment->offset + at - segment->start, count);
      else
        push(segment->source, segment->offset + at - segment->start, count);
      at += count;
    }
  } else {
    const Inst& def = function.def(value);
    switch (depth < kMaxDepth ? def.opcode : G_FREEZE) {
    case G_IMPLICIT_DEF:
      push({}, 0, end - offset);
      break;
    case G_BITCAST:
    case G_PTRTOINT:
    case G_INTTOPTR:
    case G_TRUNC:
    case G_ANYEXT:
      if (type(value) == s1 ||
          (def.opcode == G_TRUNC && type(value).isVector() && offset / 16 != (end - 1) / 16))
        push(value, offset, end - offset);
      else if (def.opcode == G_TRUNC && type(value).isVector())
        append(bits, def.source(0), offset / 16 * 32 + offset % 16, end - offset, depth + 1);
      else
        append(bits, def.source(0), offset, end - offset, depth + 1);
      break;
    case G_LSHR:
      // A high half that was taken out, and may be going back where it was.
      if (type(value) == s32 && function.isConstant(def.source(1), 16) && end <= 16 &&
          function.optimizing())
        append(bits, def.source(0), offset + 16, end - offset, depth);
      else
        push(value, offset, end - offset);
      break;
    case G_UNMERGE_VALUES:
      append(bits, def.source(0), (value.index - def.result().index) * bitsOf(value) + offset,
             end - offset, depth + 1);
      break;
    case G_MERGE_VALUES:
    case G_BUILD_VECTOR:
    case G_CONCAT_VECTORS:
      for (unsigned at = offset, size = bitsOf(def.source(0)), count = 0; at < end; at += count) {
        count = std::min(end - at, size - at % size);
        append(bits, def.source(at / size), at % size, count, depth + 1);
      }
      break;
    default:
      push(value, offset, end - offset);
      break;
    }
  }
  if (padding > 0)
    push({}, 0, padding);
}

void VirtualValues::appendFill(Bits& bits, Value dword, unsigned width) {
  for (unsigned done = 0; done < width; done += 32)
    append(bits, dword, 0, std::min(32u, width - done));
}

Value VirtualValues::addVirtual(Type resultType, const Bits& bits, bool isTree) {
  Value value = function.addValue(resultType);
  if (value.index >= virtuals_.size())
    virtuals_.resize(function.values.size() * 3 / 2 + 1);
  virtuals_[value] = {static_cast<uint32_t>(segments_.size()), bits.size(), isTree};
  segments_.insert(segments_.end(), bits.begin(), bits.end());
  return value;
}

bool VirtualValues::findVirtualConstant(Value value, uint64_t& result) const {
  result = 0;
  for (const Segment& segment :
       std::span(segments_).subspan(virtuals_[value].first, virtuals_[value].count)) {
    std::optional<uint64_t> source =
        segment.source ? function.constantOf(segment.source) : std::nullopt;
    uint64_t field = source.value_or(0) >> segment.offset % 64 & lowBits(segment.width);
    if (!source || (field != 0 && segment.start + std::bit_width(field) > 64))
      return false;
    result |= field ? field << segment.start : 0;
  }
  return true;
}

/// A dword that is in no tuple can be given any register.
bool VirtualValues::isRegisterPair(Value vector, unsigned first) {
  Bits low;
  Bits high;
  append(low, vector, 32 * first, 32);
  append(high, vector, 32 * first + 32, 32);
  auto isInTuple = [&](const Segment& dword) { return dword.source && bitsOf(dword.source) > 32; };
  // A lane move folds into an operation on one dword.
  if (low[0].source && function.def(low[0].source).isIntrinsic(Intrinsic::UpdateDpp))
    return false;
  return !low[0].source || !high[0].source || (!isInTuple(low[0]) && !isInTuple(high[0])) ||
         (low[0].source == high[0].source && low[0].offset / 64 == high[0].offset / 64);
}

Value VirtualValues::insertInLarge(Value vector, Value inserted, unsigned offset) {
  unsigned span = bitsOf(inserted);
  while (span < bitsOf(vector))
    span *= kTreeFanOut;
  return insertInTree({vector, 0, bitsOf(vector), 0}, span, inserted, offset).source;
}

/// A large vector is a persistent radix tree, so an insertion copies one path and not every
/// element. `old` is a subtree with room for `span` bits.
Segment VirtualValues::insertInTree(Segment old, unsigned span, Value inserted, unsigned offset) {
  if (old.width == bitsOf(inserted))
    return {inserted, 0, old.width, old.start};
  span /= kTreeFanOut;
  Bits children;
  if (SegmentRange node = isVirtual(old.source) ? virtuals_[old.source] : SegmentRange();
      node.isTree)
    children.append(std::span(segments_).subspan(node.first, node.count));
  else
    for (unsigned at = old.start, end = at + old.width; at < end; at += span)
      children.push_back({old.source, at, std::min(span, end - at), at});
  Segment& child = children[(offset - old.start) / span];
  child = insertInTree(child, span, inserted, offset);
  return {addVirtual(type(old.source), children, true), old.start, old.width, old.start};
}

} // namespace swell::legalization
