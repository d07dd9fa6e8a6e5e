// Generic integer operations at any width. Those that can overflow are done exactly, in a wider
// type.
#include "emulator/bits.h"
#include "emulator/fault.h"
#include "emulator/wave.h"
#include "interpreter/arithmetic.h"

#include <algorithm>

namespace swell::interpreter {
namespace {

using enum Opcode;
using Integer = WideInteger;

constexpr Opcode kSignedOpcodes[] = {G_SMULH,        G_SMIN,
                                     G_SMAX,         G_SADDO,
                                     G_SSUBO,        G_SMULO,
                                     G_SADDE,        G_SSUBE,
                                     G_SDIV,         G_SADDSAT,
                                     G_SSUBSAT,      G_SREM,
                                     G_ASHR,         G_SDIVREM,
                                     G_AMDGPU_SMED3, G_AMDGPU_MAD_I64_I32,
                                     G_SCMP,         G_SSHLSAT,
                                     G_SBFX,         G_SEXT,
                                     G_ABDS,         G_AMDGPU_S_MUL_I64_I32};

bool compare(Predicate predicate, const Integer& a, const Integer& b) {
  using enum Predicate;
  const bool isSigned = predicate >= Sgt;
  switch (predicate) {
  case Eq:
  case Ne:
    return (a == b) == (predicate == Eq);
  case Ugt:
  case Sgt:
    return b.isLess(a, isSigned);
  case Uge:
  case Sge:
    return !a.isLess(b, isSigned);
  case Ult:
  case Slt:
    return a.isLess(b, isSigned);
  default:
    return !b.isLess(a, isSigned);
  }
}

Integer reversed(const Integer& value, unsigned unit) {
  Integer result = value;
  for (unsigned first = 0; first + unit <= value.width(); first += unit)
    result.insert(value.width() - unit - first, value.extract(first, unit));
  return result;
}

class IntegerElement {
public:
  explicit IntegerElement(ElementOperation& operation)
      : operation_(operation), a_(operation.sources[0]), b_(operation.sources[1]),
        c_(operation.sources[2]), width_(operation.results[0].width()),
        isSigned_(std::ranges::count(kSignedOpcodes, operation.opcode) != 0) {}

  bool run() { return arithmetic() || bits() || choice(); }

private:
  bool give(const Integer& value) {
    operation_.results[0] = value.resized(width_);
    return true;
  }
  bool give(uint64_t value) { return give(Integer(64, value)); }
  /// The result stays junk.
  bool poison() { return operation_.isPoison = true; }

  Integer exact(const Integer& value) const { return value.resized(2 * width_ + 2, isSigned_); }
  Integer carryIn() const { return {2 * width_ + 2, c_.width() != 0 && truthOf(c_)}; }
  bool fits(const Integer& value) const { return exact(value.resized(width_)) == value; }

  bool withOverflow(const Integer& value) {
    operation_.results[1] = Integer(operation_.results[1].width(), !fits(value));
    return give(value);
  }

  bool saturate(const Integer& value) {
    if (fits(value))
      return give(value);
    const Integer largest = Integer::ones(width_) >> (isSigned_ ? 1 : 0);
    return give(value.isNegative() ? ~largest : largest);
  }

  bool divide(bool givesQuotient) {
    if (b_.isZero())
      return poison();
    auto [quotient, remainder] = isSigned_ ? a_.magnitude().divide(b_.magnitude()) : a_.divide(b_);
    if (isSigned_ && a_.isNegative() != b_.isNegative())
      quotient = -quotient;
    if (isSigned_ && a_.isNegative())
      remainder = -remainder;
    operation_.results[1] = remainder;
    return give(givesQuotient ? quotient : remainder);
  }

  bool arithmetic() {
    switch (operation_.opcode) {
    case G_ADD:
      return give(a_ + b_);
    case G_SUB:
      return give(a_ - b_);
    case G_MUL:
      return give(a_ * b_);
    case G_AMDGPU_S_MUL_U64_U32:
    case G_AMDGPU_S_MUL_I64_I32:
      return give(exact(a_.resized(32)) * exact(b_.resized(32)));
    case G_ABDS:
    case G_ABDU:
      return give(most(a_, b_) - least(a_, b_));
    case G_UMULH:
    case G_SMULH:
      return give((exact(a_) * exact(b_)) >> width_);
    case G_UADDO:
    case G_SADDO:
    case G_UADDE:
    case G_SADDE:
      return withOverflow(exact(a_) + exact(b_) + carryIn());
    case G_USUBO:
    case G_SSUBO:
    case G_USUBE:
    case G_SSUBE:
      return withOverflow(exact(a_) - exact(b_) - carryIn());
    case G_UMULO:
    case G_SMULO:
      return withOverflow(exact(a_) * exact(b_));
    case G_UADDSAT:
    case G_SADDSAT:
      return saturate(exact(a_) + exact(b_));
    case G_USUBSAT:
    case G_SSUBSAT:
      return saturate(exact(a_) - exact(b_));
    case G_SDIV:
    case G_UDIV:
    case G_SDIVREM:
    case G_UDIVREM:
      return divide(true);
    case G_SREM:
    case G_UREM:
      return divide(false);
    case G_ABS:
      return give(a_.magnitude());
    case G_AMDGPU_MAD_U64_U32:
    case G_AMDGPU_MAD_I64_I32: {
      const Integer sum = exact(a_) * exact(b_) + exact(c_);
      operation_.results[1] = Integer(operation_.results[1].width(), sum.bit(width_));
      return give(sum);
    }
    case G_PTR_ADD: {
      // The offset of a buffer pointer is its lowest dword, and does not carry.
      const unsigned width = width_ > 128 ? 32 : width_;
      Integer sum = a_;
      sum.insert(0, a_.resized(width) + b_.resized(width, true));
      return give(sum);
    }
    default:
      return false;
    }
  }

  bool shift() {
    const unsigned amount = b_.atMost(width_);
    if (amount == width_)
      return poison();
    if (operation_.opcode == G_LSHR || operation_.opcode == G_ASHR)
      return give(exact(a_) >> amount);
    return operation_.opcode == G_SHL ? give(a_ << amount) : saturate(exact(a_) << amount);
  }

  bool funnel(const Integer& low, const Integer& amount, bool left) {
    const unsigned wide = std::max(amount.width(), 32U);
    const unsigned places = amount.resized(wide).divide(Integer(wide, width_)).second.low();
    Integer joined = low.resized(2 * width_);
    joined.insert(width_, a_);
    return give(joined >> (left ? width_ - places : places));
  }

  bool extractField() {
    const unsigned first = b_.atMost(width_ + 1);
    const unsigned count = c_.atMost(width_ + 1);
    if (first + count > width_)
      return poison();
    return count == 0 ? give(0) : give(a_.extract(first, count).resized(width_, isSigned_));
  }

  bool countZeros(const Integer& value) {
    const Opcode opcode = operation_.opcode;
    if (value.isZero() && (opcode == G_AMDGPU_FFBH_U32 || opcode == G_AMDGPU_FFBL_B32))
      return give(Integer::ones(width_));
    if (value.isZero() && opcode != G_CTLZ && opcode != G_CTTZ)
      return poison();
    return give(value.width() - value.significantBits());
  }

  bool bits() {
    switch (operation_.opcode) {
    case G_AND:
      return give(a_ & b_);
    case G_OR:
      return give(a_ | b_);
    case G_XOR:
      return give(a_ ^ b_);
    case G_PTRMASK:
      return give(a_ & ~(~b_).resized(width_));
    case G_SHL:
    case G_LSHR:
    case G_ASHR:
    case G_USHLSAT:
    case G_SSHLSAT:
      return shift();
    case G_FSHL:
    case G_FSHR:
      return funnel(b_, c_, operation_.opcode == G_FSHL);
    case G_ROTL:
    case G_ROTR:
      return funnel(a_, b_, operation_.opcode == G_ROTL);
    case G_UBFX:
    case G_SBFX:
      return extractField();
    case G_CTLZ:
    case G_CTLZ_ZERO_UNDEF:
    case G_AMDGPU_FFBH_U32:
      return countZeros(a_);
    case G_CTTZ:
    case G_CTTZ_ZERO_UNDEF:
    case G_AMDGPU_FFBL_B32:
      return countZeros(reversed(a_, 1));
    case G_CTPOP: {
      unsigned count = 0;
      for (const uint32_t word : a_.words())
        count += std::popcount(word);
      return give(count);
    }
    case G_BSWAP:
      return give(reversed(a_, 8));
    case G_BITREVERSE:
      return give(reversed(a_, 1));
    case G_FREEZE:
    case G_ASSERT_SEXT:
    case G_ASSERT_ZEXT:
    case G_ASSERT_ALIGN:
    case G_CONSTANT_FOLD_BARRIER:
    case G_AMDGPU_COPY_VCC_SCC:
    case G_PTRTOINT:
    case G_INTTOPTR:
    case G_TRUNC:
    case G_ZEXT:
    case G_SEXT:
      return give(a_.resized(width_, isSigned_));
    case G_ANYEXT:
      operation_.results[0].insert(0, a_);
      return true;
    case G_SEXT_INREG:
      return give(a_.resized(operation_.immediate).resized(width_, true));
    default:
      return false;
    }
  }

  Integer least(const Integer& x, const Integer& y) const { return x.isLess(y, isSigned_) ? x : y; }
  Integer most(const Integer& x, const Integer& y) const { return x.isLess(y, isSigned_) ? y : x; }

  bool choice() {
    switch (operation_.opcode) {
    case G_SMIN:
    case G_UMIN:
      return give(least(a_, b_));
    case G_SMAX:
    case G_UMAX:
      return give(most(a_, b_));
    case G_AMDGPU_SMED3:
    case G_AMDGPU_UMED3:
      return give(most(least(a_, b_), least(most(a_, b_), c_)));
    case G_SCMP:
    case G_UCMP:
      return a_.isLess(b_, isSigned_) ? give(Integer::ones(width_)) : give(a_ == b_ ? 0 : 1);
    case G_ICMP:
      return give(compare(operation_.predicate, a_, b_) ? 1 : 0);
    case G_SELECT:
      return give(truthOf(a_) ? b_ : c_);
    default:
      return false;
    }
  }

  ElementOperation& operation_;
  const Integer& a_;
  const Integer& b_;
  const Integer& c_;
  unsigned width_;
  bool isSigned_;
};

} // namespace

bool computeInteger(ElementOperation& operation) {
  return IntegerElement(operation).run();
}

WideInteger junk(unsigned width, uint32_t seed) {
  SmallVector<uint32_t, 4> words(divideRoundingUp(width, 32));
  emulator::fillWithJunk(words, seed);
  return {width, words};
}

bool truthOf(const WideInteger& condition) {
  if (condition.significantBits() > 1)
    throw emulator::Fault("a carry or condition is " + condition.toString() + ", not 0 or 1");
  return condition.bit(0);
}

} // namespace swell::interpreter
