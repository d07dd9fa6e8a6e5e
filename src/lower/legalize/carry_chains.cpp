// Recognises the ways in which portable code writes additions and subtractions of several words,
// so that each word takes one instruction and the carry stays in its flag.
#include "lower/legalize/legalizer.h"

#include <algorithm>

namespace swell {

using enum Opcode;

/// One word of (a + b) + carry, where `second` is the outer sum's, as a single operation.
Results Legalizer::mergeCarries(Opcode opcode, OperandList second, unsigned depth) {
  constexpr unsigned kMaxWords = 8;
  bool adds = opcode == G_UADDO || opcode == G_UADDE;
  bool isLowest = second.size() == 2;
  if (!adds && opcode != G_USUBO && opcode != G_USUBE)
    return {};
  const Inst* first = match(second[0].value(), opcode);
  if (!first || first->result() != second[0].value() || depth == kMaxWords)
    return {};
  Value carry;
  if (isLowest) {
    const Inst* bit = match(second[1].value(), G_ZEXT);
    carry = bit && type(bit->source(0)) == s1 ? bit->source(0) : Value();
  } else if (constantOf(second[1].value()) == 0) {
    carry = joinCarries(first->source(2), second[2].value(), adds, depth + 1);
  }
  return carry ? emit({adds ? G_UADDE : G_USUBE, s32, {(*first)[2], (*first)[3], carry}, {}, s1})
               : Results();
}

/// The carry of a + b + carry, if these are those of its two steps. At most one of them is set.
Value Legalizer::joinCarries(Value first, Value second, bool adds, unsigned depth) {
  if (isVirtual(first) || isVirtual(second))
    return {};
  const Inst& outer = function_.def(second);
  const Inst& inner = function_.def(first);
  bool isStep = adds ? outer.opcode == G_UADDO || outer.opcode == G_UADDE
                     : outer.opcode == G_USUBO || outer.opcode == G_USUBE;
  return isStep && inner.opcode == outer.opcode && outer.source(0) == inner.result()
             ? mergeCarries(outer.opcode, outer.uses(), depth).second
             : Value();
}

Value Legalizer::simplifyCarryUnion(Value a, Value b) {
  for (bool adds : {true, false})
    for (auto [first, second] : {std::pair(a, b), std::pair(b, a)})
      if (Value joined = joinCarries(first, second, adds))
        return joined;
  return {};
}

/// A sum of several words is less than an addend exactly if it carried.
Value Legalizer::carryOf(Value sum, Value addend) {
  Values words = dwords(sum);
  Values addends = dwords(addend);
  // `mergeCarries` has made one operation of a sum and a carry that was added to it.
  if (const Inst* merged = match(words[0], G_UADDE);
      merged && match(addends[0], G_UADDO) && type(sum).isScalar()) {
    Results step = withCarry(G_UADDO, addend, zext(merged->source(2), type(sum)));
    return std::ranges::equal(dwords(step.first), words) ? step.second : Value();
  }
  Value carry;
  bool matches[] = {true, true};
  for (unsigned i = 0; i < words.size(); ++i) {
    const Inst* step = match(words[i], i == 0 ? G_UADDO : G_UADDE);
    if (!step || (i > 0 && step->source(2) != carry))
      return {};
    for (unsigned side = 0; side < 2; ++side)
      matches[side] &= step->source(side) == addends[i];
    carry = step->result(1);
  }
  return matches[0] || matches[1] ? carry : Value();
}

} // namespace swell
