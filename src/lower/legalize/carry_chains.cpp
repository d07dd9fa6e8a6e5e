#include "lower/legalize/carry_chains.h"

#include <algorithm>

namespace swell::legalization {

using enum Opcode;

static Value joinCarries(LegalBuilder& mir, Value first, Value second, bool adds,
                         unsigned depth = 0);

Results mergeCarries(LegalBuilder& mir, Opcode opcode, OperandList second, unsigned depth) {
  constexpr unsigned kMaxWords = 8;
  bool adds = opcode == G_UADDO || opcode == G_UADDE;
  bool isLowest = second.size() == 2;
  if (!adds && opcode != G_USUBO && opcode != G_USUBE)
    return {};
  const Inst* first = mir.match(second[0].value(), opcode);
  if (!first || first->result() != second[0].value() || depth == kMaxWords)
    return {};
  Value carry;
  if (isLowest) {
    const Inst* bit = mir.match(second[1].value(), G_ZEXT);
    carry = bit && mir.type(bit->source(0)) == s1 ? bit->source(0) : Value();
  } else if (mir.constantOf(second[1].value()) == 0) {
    carry = joinCarries(mir, first->source(2), second[2].value(), adds, depth + 1);
  }
  return carry
             ? mir.emit({adds ? G_UADDE : G_USUBE, s32, {(*first)[2], (*first)[3], carry}, {}, s1})
             : Results();
}

/// The carry of a + b + carry, if these are those of its two steps. At most one of them is set.
static Value joinCarries(LegalBuilder& mir, Value first, Value second, bool adds, unsigned depth) {
  if (mir.isVirtual(first) || mir.isVirtual(second))
    return {};
  const Inst& outer = mir.function.def(second);
  const Inst& inner = mir.function.def(first);
  bool isStep = adds ? outer.opcode == G_UADDO || outer.opcode == G_UADDE
                     : outer.opcode == G_USUBO || outer.opcode == G_USUBE;
  return isStep && inner.opcode == outer.opcode && outer.source(0) == inner.result()
             ? mergeCarries(mir, outer.opcode, outer.uses(), depth).second
             : Value();
}

Value simplifyCarryUnion(LegalBuilder& mir, Value a, Value b) {
  for (bool adds : {true, false})
    for (auto [first, second] : {std::pair(a, b), std::pair(b, a)})
      if (Value joined = joinCarries(mir, first, second, adds))
        return joined;
  return {};
}

Value carryOf(LegalBuilder& mir, Value sum, Value addend) {
  Values words = mir.dwords(sum);
  Values addends = mir.dwords(addend);
  // `mergeCarries` has made one operation of a sum and a carry that was added to it.
  if (const Inst* merged = mir.match(words[0], G_UADDE);
      merged && mir.match(addends[0], G_UADDO) && mir.type(sum).isScalar()) {
    Results step = mir.withCarry(G_UADDO, addend, mir.zext(merged->source(2), mir.type(sum)));
    return std::ranges::equal(mir.dwords(step.first), words) ? step.second : Value();
  }
  Value carry;
  bool matches[] = {true, true};
  for (unsigned i = 0; i < words.size(); ++i) {
    const Inst* step = mir.match(words[i], i == 0 ? G_UADDO : G_UADDE);
    if (!step || (i > 0 && step->source(2) != carry))
      return {};
    for (unsigned side = 0; side < 2; ++side)
      matches[side] &= step->source(side) == addends[i];
    carry = step->result(1);
  }
  return matches[0] || matches[1] ? carry : Value();
}

} // namespace swell::legalization
