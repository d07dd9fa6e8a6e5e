// Atomic operations, from chapters 13 and 16 of the RDNA3 ISA manual.
#include "emulator/atomics.h"

#include "emulator/float_functions.h"

namespace swell::emulator {
namespace {

template <typename Tag>
uint64_t applyFloat(Atomic atomic, const AtomicOperands& operands) {
  using T = typename Tag::Value;
  constexpr bool kSingle = std::is_same_v<T, float>;
  const bool flushes = atomic == Atomic::FloatAdd && !operands.inLds
                           ? kSingle && operands.adderFlushes
                           : operands.mode.flushesInput(kSingle);
  const auto input = [&](uint64_t bits) {
    return flushes ? flushed(Tag::fromBits(bits)) : Tag::fromBits(bits);
  };
  const T old = input(operands.old);
  const T data = input(operands.data);
  if (atomic == Atomic::FloatCompareSwap) {
    return bitsOf(old == input(operands.second) ? data : old);
  }
  if (atomic == Atomic::FloatAdd) {
    const T sum = std::isnan(old + data) ? resultNan<T>(old, data) : old + data;
    return bitsOf(operands.inLds && operands.mode.flushesOutput(kSingle) ? flushed(sum) : sum);
  }
  const FloatMode ieee{.hasFixedNans = operands.mode.hasFixedNans};
  const auto chosen =
      bitsOf(atomic == Atomic::FloatMaximum ? real::extreme<true>(ieee, old, data)
                                            : real::extreme<false>(ieee, old, data));
  // Flushing affects only the comparison: the result is a copy of a source.
  if (chosen == bitsOf(old)) {
    return operands.old;
  }
  return chosen == bitsOf(data) ? operands.data : chosen;
}

uint64_t addPairs(Element element, uint64_t old, uint64_t data) {
  const auto add = [&](unsigned shift) {
    return bitsFor(element, valueOf(element, old >> shift) + valueOf(element, data >> shift))
           << shift;
  };
  return add(0) | add(16);
}

/// Each dword is replaced, without its sign bit, if the new one has that bit set.
uint64_t exchangeIfNegative(uint64_t old, uint64_t data) {
  const auto exchange = [&](unsigned shift) {
    const auto word = static_cast<uint32_t>(data >> shift);
    return (word & SingleLayout::kSign) != 0 ? word & ~SingleLayout::kSign
                                             : static_cast<uint32_t>(old >> shift);
  };
  return joinDwords(exchange(0), exchange(32));
}

} // namespace

uint64_t applyAtomic(Atomic atomic, const AtomicOperands& operands) {
  const uint64_t old = operands.old;
  const uint64_t data = operands.data;
  const bool lessSigned =
      signExtend(old, 8 * operands.bytes) < signExtend(data, 8 * operands.bytes);
  switch (atomic) {
  case Atomic::None:
    return old;
  case Atomic::Swap:
    return data;
  case Atomic::CompareSwap:
    return old == operands.second ? data : old;
  case Atomic::Add:
    return old + data;
  case Atomic::Subtract:
    return old - data;
  case Atomic::SubtractReversed:
    return data - old;
  case Atomic::SubtractClamped:
    return old < data ? 0 : old - data;
  case Atomic::SubtractIfAtLeast:
    return old < data ? old : old - data;
  case Atomic::PackedHalfAdd:
    return addPairs(Element::Half, old, data);
  case Atomic::PackedBfloatAdd:
    return addPairs(Element::Bfloat, old, data);
  case Atomic::Increment:
    return old >= data ? 0 : old + 1;
  case Atomic::Decrement:
    return old == 0 || old > data ? data : old - 1;
  case Atomic::MinimumSigned:
    return lessSigned ? old : data;
  case Atomic::MaximumSigned:
    return lessSigned ? data : old;
  case Atomic::MinimumUnsigned:
    return std::min(old, data);
  case Atomic::MaximumUnsigned:
    return std::max(old, data);
  case Atomic::And:
    return old & data;
  case Atomic::Or:
    return old | data;
  case Atomic::Xor:
    return old ^ data;
  case Atomic::MaskedOr:
    return (old & ~data) | operands.second;
  case Atomic::Wrap:
    return old >= data ? old - data : old + operands.second;
  case Atomic::ExchangeIfNegative:
    return exchangeIfNegative(old, data);
  case Atomic::FloatAdd:
  case Atomic::FloatMinimum:
  case Atomic::FloatMaximum:
  case Atomic::FloatCompareSwap:
    break;
  }
  return operands.bytes == 4 ? applyFloat<F32>(atomic, operands)
                             : applyFloat<F64>(atomic, operands);
}

} // namespace swell::emulator
