#include "analysis/known_bits.h"

#include "mir/frame.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr unsigned kMaxDepth = 10;
constexpr unsigned kMaxSignedDepth = 4;
constexpr unsigned kMaxPhiInputs = 4;

Known either(Known a, Known b) {
  return {a.zero & b.zero, a.one & b.one, std::max(a.maximum(), b.maximum())};
}

Known signExtended(Known known, unsigned from) {
  if (known.activeBits() < from)
    return known;
  return {static_cast<uint64_t>(signExtend(known.zero, from)),
          static_cast<uint64_t>(signExtend(known.one, from))};
}

/// A bit of a sum is known where both addends' bits and the carry into it are.
Known sum(Known a, Known b, Known carry) {
  uint64_t largest = a.possible() + b.possible() + (carry.possible() & 1);
  uint64_t smallest = a.one + b.one + (carry.one & 1);
  uint64_t carryKnown = ~(largest ^ a.zero ^ b.zero) | (smallest ^ a.one ^ b.one);
  uint64_t known = (a.zero | a.one) & (b.zero | b.one) & carryKnown;
  uint64_t most = 0;
  if (__builtin_add_overflow(a.maximum(), b.maximum(), &most) ||
      __builtin_add_overflow(most, carry.possible() & 1, &most))
    most = UINT64_MAX;
  return {~largest & known, smallest & known, most};
}

Known product(Known a, Known b) {
  uint64_t largest = 0;
  Known known =
      __builtin_mul_overflow(a.maximum(), b.maximum(), &largest) ? Known() : Known::atMost(largest);
  known.zero |= lowBits(a.trailingZeros() + b.trailingZeros());
  return known;
}

constexpr Known kZero = {~uint64_t{0}, 0};
constexpr Known kOne = {~uint64_t{1}, 1};

} // namespace

Known KnownBits::find(Value value, unsigned depth) {
  Type type = function_.type(value);
  if (type.isVector() || type.bits() > 64)
    return {};
  uint64_t mask = lowBits(type.bits());
  if (std::optional<uint64_t> constant = function_.constantOf(value))
    return {~*constant, *constant};
  if (value.index >= slots_.size())
    slots_.resize(function_.values.size() * 5 / 4);
  if (depth == kMaxDepth || !function_.values[value].def)
    return {~mask, 0};
  // A cycle of phis finds this entry, which claims nothing.
  answers_.push_back({~mask, 0});
  uint32_t slot = slots_[value] = answers_.size();
  Known known = compute(value, function_.def(value), depth + 1);
  return answers_[slot - 1] = {known.zero | ~(mask & lowBits(std::bit_width(known.most))),
                               known.one & mask, known.most};
}

void KnownBits::assume(Value value, Known known) {
  if (function_.type(value).isVector() || function_.type(value).bits() > 64)
    return;
  if (value.index >= slots_.size())
    slots_.resize(function_.values.size() * 5 / 4);
  known.zero |= ~lowBits(function_.type(value).bits());
  answers_.push_back(known);
  slots_[value] = answers_.size();
}

Known KnownBits::compute(Value value, const Inst& inst, unsigned depth) {
  unsigned bits = function_.type(value).bits();
  auto source = [&](unsigned i) { return query(inst.source(i), depth); };
  auto sourceBits = [&](unsigned i) { return function_.type(inst.source(i)).bits(); };
  if (inst.opcode != G_UNMERGE_VALUES && inst[0] != Operand(value))
    return {};
  switch (inst.opcode) {
  case COPY:
    return inst[1].isValue() ? source(0) : Known();
  case G_ZEXT:
  case G_TRUNC:
  case G_PTRTOINT:
  case G_INTTOPTR:
    return source(0);
  case G_ANYEXT:
    return {source(0).zero & lowBits(sourceBits(0)), source(0).one};
  case G_SEXT:
    return signExtended(source(0), sourceBits(0));
  case G_SEXT_INREG:
    return signExtended(source(0), inst[2].immediate());
  case G_AND: {
    Known a = source(0);
    Known b = source(1);
    return {a.zero | b.zero, a.one & b.one, std::min(a.most, b.most)};
  }
  case G_OR: {
    Known a = source(0);
    Known b = source(1);
    return {a.zero & b.zero, a.one | b.one};
  }
  case G_XOR: {
    Known a = source(0);
    Known b = source(1);
    return {(a.zero & b.zero) | (a.one & b.one), (a.zero & b.one) | (a.one & b.zero)};
  }
  case G_ADD:
  case G_PTR_ADD:
  case G_UADDO:
    return sum(source(0), source(1), kZero);
  case G_UADDE:
    return sum(source(0), source(1), {});
  case G_SUB:
    return sum(source(0), {source(1).one, source(1).zero}, kOne);
  case G_MUL:
    return product(source(0), source(1));
  case G_AMDGPU_MAD_U64_U32:
    return sum(product(source(0), source(1)), source(2), kZero);
  case G_UMULH:
    return bits <= 32 ? Known::atMost(source(0).maximum() * source(1).maximum() >> bits) : Known();
  case G_UDIV:
    return Known::atMost(source(0).maximum() / std::max<uint64_t>(source(1).one, 1));
  case G_UREM:
    return Known::atMost(std::min(source(0).maximum(), source(1).maximum() - 1));
  case G_UMIN:
    return Known::atMost(std::min(source(0).maximum(), source(1).maximum()));
  case G_SMAX: {
    Known known = either(source(0), source(1));
    uint64_t sign = uint64_t{1} << (bits - 1);
    known.zero |= (source(0).zero | source(1).zero) & sign;
    return known;
  }
  case G_SMIN:
    if ((source(0).zero & source(1).zero) >> (bits - 1) & 1)
      return Known::atMost(std::min(source(0).maximum(), source(1).maximum()));
    [[fallthrough]];
  case G_UMAX:
    return either(source(0), source(1));
  case G_SELECT:
    return either(source(1), source(2));
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
    return computeShift(inst, bits, depth);
  case G_UBFX:
    return {~lowBits(std::min<uint64_t>(source(2).maximum(), bits)), 0};
  case G_CTPOP:
  case G_CTLZ:
  case G_CTTZ:
    return Known::atMost(sourceBits(0));
  case G_ZEXTLOAD:
    return {~lowBits(function_.memory(inst).bits), 0};
  case G_FRAME_INDEX: {
    unsigned addressBits = std::bit_width(maxScratchBytes(function_.target));
    const FrameObject& object = function_.frame[inst[1].frameSlot()];
    return {~lowBits(addressBits) | (object.isFixed ? 0 : lowBits(object.alignLog2)), 0};
  }
  case G_MERGE_VALUES: {
    Known known;
    for (unsigned i = 0; i < inst.uses().size(); ++i) {
      known.zero |= (source(i).zero & lowBits(sourceBits(i))) << i * sourceBits(i);
      known.one |= source(i).one << i * sourceBits(i);
    }
    return known;
  }
  case G_UNMERGE_VALUES: {
    if (sourceBits(0) > 64)
      return {};
    auto position =
        std::find(inst.defs().begin(), inst.defs().end(), Operand(value)) - inst.defs().begin();
    return {source(0).zero >> position * bits, source(0).one >> position * bits};
  }
  case G_PHI: {
    if (inst.uses().size() > 2 * kMaxPhiInputs)
      return {};
    Known known = source(0);
    for (unsigned i = 2; i < inst.uses().size(); i += 2)
      known = either(known, source(i));
    return known;
  }
  case G_INTRINSIC:
    return computeIntrinsic(inst, depth);
  default:
    return {};
  }
}

Known KnownBits::computeShift(const Inst& inst, unsigned bits, unsigned depth) {
  Known shifted = query(inst.source(0), depth);
  Known amount = query(inst.source(1), depth);
  // An amount of the width or more gives poison, but the hardware takes it modulo the width, and
  // expansions that select away such a result must not be misled.
  unsigned least = amount.one & (std::bit_ceil(bits) - 1);
  unsigned most = std::min<uint64_t>(amount.maximum(), 63);
  bool isExact = amount.isConstant() && amount.one < bits;
  if (inst.opcode == G_SHL) {
    if (isExact)
      return {shifted.zero << least | lowBits(least), shifted.one << least,
              shifted.activeBits() + least <= 64 ? shifted.maximum() << least : UINT64_MAX};
    return {~lowBits(shifted.activeBits() + most) | lowBits(shifted.trailingZeros() + least), 0};
  }
  if (!isExact)
    return inst.opcode == G_LSHR || shifted.activeBits() < bits
               ? Known::atMost(shifted.maximum() >> least)
               : Known();
  if (inst.opcode == G_LSHR || shifted.activeBits() < bits)
    return {~(shifted.possible() >> least), shifted.one >> least, shifted.maximum() >> least};
  return signExtended({shifted.zero >> least, shifted.one >> least}, bits - least);
}

Known KnownBits::computeIntrinsic(const Inst& inst, unsigned depth) {
  constexpr uint64_t kLanesPerHalf = 32;
  switch (inst.intrinsic()) {
  case Intrinsic::MbcntLo:
  case Intrinsic::MbcntHi: {
    uint64_t most = inst.intrinsic() == Intrinsic::MbcntLo && function_.target.waveSize() == 64
                        ? kLanesPerHalf
                        : kLanesPerHalf - 1;
    return Known::atMost(query(inst.source(2), depth).maximum() + most);
  }
  case Intrinsic::WorkitemIdX:
  case Intrinsic::WorkitemIdY:
  case Intrinsic::WorkitemIdZ:
    return Known::atMost(
        function_.info.workItemLimit(static_cast<unsigned>(inst.intrinsic()) -
                                     static_cast<unsigned>(Intrinsic::WorkitemIdX)) -
        1);
  case Intrinsic::Ballot:
  case Intrinsic::Icmp:
  case Intrinsic::Fcmp:
    return {~lowBits(function_.target.waveSize()), 0};
  case Intrinsic::Readfirstlane:
    return query(inst.source(1), depth);
  default:
    return {};
  }
}

unsigned KnownBits::querySigned(Value value, unsigned depth) {
  Type type = function_.type(value);
  unsigned bits = type.bits();
  if (type.isVector() || bits > 64 || !function_.values[value].def)
    return bits;
  Known known = (*this)[value];
  unsigned byKnown =
      std::min<unsigned>(known.activeBits(), std::bit_width(~known.one & lowBits(bits))) + 1;
  const Inst& inst = function_.def(value);
  auto source = [&](unsigned i) { return querySigned(inst.source(i), depth + 1); };
  unsigned needed = bits;
  switch (depth < kMaxSignedDepth ? inst.opcode : G_FREEZE) {
  case G_SEXT:
  case G_TRUNC:
    needed = source(0);
    break;
  case G_SEXT_INREG:
    needed = std::min<unsigned>(source(0), inst[2].immediate());
    break;
  case G_SEXTLOAD:
    needed = function_.memory(inst).bits;
    break;
  case G_ASHR:
    needed = source(0);
    if (uint64_t amount = function_.constantOf(inst.source(1)).value_or(0); amount < bits)
      needed -= std::min<uint64_t>(needed - 1, amount);
    break;
  case G_SHL:
    needed = source(0) + std::min<uint64_t>((*this)[inst.source(1)].maximum(), bits);
    break;
  case G_ADD:
  case G_SUB:
    needed = std::max(source(0), source(1)) + 1;
    break;
  case G_MUL:
    needed = source(0) + source(1);
    break;
  case G_AND:
  case G_OR:
  case G_XOR:
  case G_SMIN:
  case G_SMAX:
    needed = std::max(source(0), source(1));
    break;
  case G_SELECT:
    needed = std::max(source(1), source(2));
    break;
  default:
    break;
  }
  return std::min({bits, byKnown, needed});
}

} // namespace swell
