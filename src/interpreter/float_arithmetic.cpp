// Generic floating-point operations on halves, floats and doubles, under the function's denormal
// mode. They are worked in doubles and rounded once, so they are at least as exact as any lowering.
#include "emulator/fault.h"
#include "emulator/float_functions.h"
#include "interpreter/arithmetic.h"

#include <fmt/core.h>

namespace swell::interpreter {
namespace {

using enum Opcode;
using namespace emulator;

struct Unary {
  Opcode opcode;
  double (*function)(double);
};

constexpr Unary kUnary[] = {
    {G_FCANONICALIZE, [](double a) { return a; }},
    {G_FPEXT, [](double a) { return a; }},
    {G_FPTRUNC, [](double a) { return a; }},
    {G_FSQRT, [](double a) { return std::sqrt(a); }},
    {G_FCEIL, [](double a) { return std::ceil(a); }},
    {G_FFLOOR, [](double a) { return std::floor(a); }},
    {G_FRINT, [](double a) { return std::nearbyint(a); }},
    {G_FNEARBYINT, [](double a) { return std::nearbyint(a); }},
    {G_INTRINSIC_ROUNDEVEN, [](double a) { return std::nearbyint(a); }},
    {G_INTRINSIC_TRUNC, [](double a) { return std::trunc(a); }},
    {G_INTRINSIC_ROUND, [](double a) { return std::round(a); }},
    {G_FEXP, [](double a) { return std::exp(a); }},
    {G_FEXP2, [](double a) { return std::exp2(a); }},
    {G_FEXP10, [](double a) { return std::pow(10.0, a); }},
    {G_FLOG, [](double a) { return std::log(a); }},
    {G_FLOG2, [](double a) { return std::log2(a); }},
    {G_FLOG10, [](double a) { return std::log10(a); }},
    {G_FSIN, [](double a) { return std::sin(a); }},
    {G_FCOS, [](double a) { return std::cos(a); }},
};

struct Binary {
  Opcode opcode;
  double (*function)(double, double);
};

constexpr Binary kBinary[] = {
    {G_FADD, [](double a, double b) { return a + b; }},
    {G_FSUB, [](double a, double b) { return a - b; }},
    {G_FMUL, [](double a, double b) { return a * b; }},
    {G_STRICT_FADD, [](double a, double b) { return a + b; }},
    {G_STRICT_FSUB, [](double a, double b) { return a - b; }},
    {G_STRICT_FMUL, [](double a, double b) { return a * b; }},
    {G_FDIV, [](double a, double b) { return a / b; }},
    {G_FREM, [](double a, double b) { return std::fmod(a, b); }},
    {G_FPOW, [](double a, double b) { return std::pow(a, b); }},
};

void requireFormat(unsigned width) {
  if (width != 16 && width != 32 && width != 64)
    throw Fault(fmt::format("the interpreter has no floats of {} bits", width));
}

uint64_t flushedBits(unsigned width, uint64_t bits) {
  return width == 16   ? HalfLayout::flushed(bits)
         : width == 32 ? SingleLayout::flushed(bits)
                       : DoubleLayout::flushed(bits);
}

class FloatElement {
public:
  explicit FloatElement(ElementOperation& operation)
      : operation_(operation), width_(operation.results[0].width()), mode_(operation.mode) {}

  bool run() {
    const Opcode opcode = operation_.opcode;
    if (const Unary* row = std::ranges::find(kUnary, opcode, &Unary::opcode);
        row != std::end(kUnary))
      return give(row->function(source(0)), source(0));
    if (const Binary* row = std::ranges::find(kBinary, opcode, &Binary::opcode);
        row != std::end(kBinary))
      return give(row->function(source(0), source(1)), source(0), source(1));
    return arithmetic() || comparison() || conversion();
  }

private:
  /// A signalling NaN stays so.
  double valueOf(const WideInteger& value) const {
    const unsigned width = value.width();
    requireFormat(width);
    const uint64_t bits =
        mode_.flushesInput(width == 32) ? flushedBits(width, value.low()) : value.low();
    if (width != 32)
      return width == 16 ? halfToDouble(bits) : std::bit_cast<double>(bits);
    const auto single = std::bit_cast<float>(static_cast<uint32_t>(bits));
    const uint64_t wide = bitsOf(static_cast<double>(single));
    return std::bit_cast<double>(isSignalling(single) ? (wide | 1) & ~DoubleLayout::kQuiet : wide);
  }
  double source(unsigned index) const { return valueOf(operation_.sources[index]); }

  int32_t signedSource(unsigned index) const {
    constexpr int32_t kFarBeyondAnyExponent = 1 << 20;
    const WideInteger& value = operation_.sources[index];
    const auto magnitude = static_cast<int32_t>(value.magnitude().atMost(kFarBeyondAnyExponent));
    return value.isNegative() ? -magnitude : magnitude;
  }

  WideInteger rounded(double value) const {
    requireFormat(width_);
    const uint64_t bits = width_ == 16   ? doubleToHalf(value)
                          : width_ == 32 ? bitsOf(static_cast<float>(value))
                                         : bitsOf(value);
    return {width_, mode_.flushesOutput(width_ == 32) ? flushedBits(width_, bits) : bits};
  }

  template <typename... Sources>
  bool give(double value, Sources... sources) {
    return giveBits(rounded(std::isnan(value) ? resultNan<double>(sources...) : value));
  }

  bool giveBits(const WideInteger& bits) {
    operation_.results[0] = bits.resized(width_);
    return true;
  }

  bool withSign(bool negative) {
    WideInteger bits = operation_.sources[0];
    bits.setBit(width_ - 1, negative);
    return giveBits(bits);
  }

  bool multiplyAdd(double a, double b, double c) {
    if (operation_.opcode == G_FMAD)
      return give(valueOf(rounded(a * b)) + c, a, b, c);
    if (width_ != 32)
      return give(std::fma(a, b, c), a, b, c);
    return give(std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c)), a, b,
                c);
  }

  bool arithmetic() {
    switch (operation_.opcode) {
    case G_FNEG:
      return withSign(!operation_.sources[0].isNegative());
    case G_FABS:
      return withSign(false);
    case G_FCOPYSIGN:
      return withSign(operation_.sources[1].isNegative());
    case G_FMA:
    case G_STRICT_FMA:
    case G_FMAD:
      return multiplyAdd(source(0), source(1), source(2));
    case G_STRICT_FLDEXP:
    case G_FLDEXP: {
      // Anything further leaves the range of a half or a float, but not that of a double.
      constexpr int32_t kNarrowLimit = 512;
      const int32_t exponent = signedSource(1);
      return give(std::ldexp(source(0), width_ == 64
                                            ? exponent
                                            : std::clamp(exponent, -kNarrowLimit, kNarrowLimit)),
                  source(0));
    }
    case G_FPOWI:
      return give(std::pow(source(0), signedSource(1)), source(0));
    case G_FFREXP:
      operation_.results[1] =
          WideInteger(32, real::exponent(source(0))).resized(operation_.results[1].width(), true);
      return give(real::mantissa(source(0)), source(0));
    case G_FMODF: {
      double whole = 0;
      const double fraction = std::modf(source(0), &whole);
      operation_.results[1] = rounded(whole);
      return give(fraction, source(0));
    }
    case G_AMDGPU_CLAMP:
      if (std::isnan(source(0)) && !mode_.clampsNanToZero())
        return give(source(0), source(0));
      return give(source(0) > 0 ? std::min(source(0), 1.0) : 0);
    default:
      return false;
    }
  }

  enum class Nans : uint8_t { Lose, SignallingWin, Win };

  bool extreme(bool maximum, Nans nans) {
    const double a = source(0);
    const double b = source(1);
    if (nans == Nans::Win && std::isunordered(a, b))
      return give(a + b, a, b);
    const emulator::FloatMode mode{nans == Nans::SignallingWin ? emulator::FloatMode::kIeee : 0};
    return give(maximum ? real::extreme<true>(mode, a, b) : real::extreme<false>(mode, a, b), a, b);
  }

  bool classify() {
    const WideInteger& value = operation_.sources[0];
    const uint32_t classes = operation_.immediate;
    requireFormat(value.width());
    return giveBits({1, value.width() == 16 ? real::isInClass<HalfLayout>(value.low(), classes)
                        : value.width() == 32
                            ? real::isInClass<SingleLayout>(value.low(), classes)
                            : real::isInClass<DoubleLayout>(value.low(), classes)});
  }

  bool comparison() {
    const Opcode opcode = operation_.opcode;
    switch (opcode) {
    case G_FMINNUM:
    case G_FMINIMUMNUM:
      return extreme(false, Nans::Lose);
    case G_FMAXNUM:
    case G_FMAXIMUMNUM:
      return extreme(true, Nans::Lose);
    case G_FMINNUM_IEEE:
    case G_FMAXNUM_IEEE:
      return extreme(opcode == G_FMAXNUM_IEEE, Nans::SignallingWin);
    case G_FMINIMUM:
    case G_FMAXIMUM:
      return extreme(opcode == G_FMAXIMUM, Nans::Win);
    case G_AMDGPU_FMIN_LEGACY:
      return giveBits(operation_.sources[source(0) < source(1) ? 0 : 1]);
    case G_AMDGPU_FMAX_LEGACY:
      return giveBits(operation_.sources[source(0) >= source(1) ? 0 : 1]);
    case G_IS_FPCLASS:
      return classify();
    case G_FCMP: {
      const double a = source(0);
      const double b = source(1);
      const Predicate outcome = std::isunordered(a, b) ? Predicate::Uno
                                : a == b               ? Predicate::Oeq
                                : a > b                ? Predicate::Ogt
                                                       : Predicate::Olt;
      return giveBits(
          {1, (static_cast<unsigned>(operation_.predicate) & static_cast<unsigned>(outcome)) != 0});
    }
    default:
      return false;
    }
  }

  bool toInteger(double value, bool isSigned, bool saturates) {
    constexpr int kPrecision = std::numeric_limits<double>::digits;
    const double limit = std::ldexp(1.0, static_cast<int>(width_) - (isSigned ? 1 : 0));
    if (!std::isfinite(value) || value >= limit || value < (isSigned ? -limit : 0)) {
      const WideInteger largest = WideInteger::ones(width_) >> (isSigned ? 1 : 0);
      return !saturates || giveBits(std::isnan(value) ? WideInteger(1, 0)
                                    : value > 0       ? largest
                                                      : ~largest);
    }
    const int shift = std::max(real::exponent(value) - kPrecision, 0);
    const WideInteger magnitude =
        WideInteger(width_, static_cast<uint64_t>(std::ldexp(std::abs(value), -shift))) << shift;
    return giveBits(value < 0 ? -magnitude : magnitude);
  }

  bool fromInteger(bool isSigned) {
    const WideInteger& value = operation_.sources[0];
    const WideInteger magnitude = isSigned ? value.magnitude() : value;
    const unsigned shift = std::max(magnitude.significantBits(), 64U) - 64;
    // The lowest bit stands for all that are dropped, so that one rounding decides.
    const uint64_t top = (magnitude >> shift).low() | (magnitude.resized(shift).isZero() ? 0 : 1);
    const double result = std::ldexp(
        width_ == 32 ? static_cast<float>(top) : static_cast<double>(top), static_cast<int>(shift));
    return give(isSigned && value.isNegative() ? -result : result);
  }

  bool conversion() {
    const Opcode opcode = operation_.opcode;
    // The instructions for 32 bits saturate, and the legalizer relies on that.
    const bool saturates = width_ == 32 || opcode == G_FPTOSI_SAT || opcode == G_FPTOUI_SAT;
    switch (opcode) {
    case G_FPTOSI:
    case G_FPTOSI_SAT:
      return toInteger(std::trunc(source(0)), true, saturates);
    case G_FPTOUI:
    case G_FPTOUI_SAT:
      return toInteger(std::trunc(source(0)), false, saturates);
    case G_LROUND:
    case G_LLROUND:
      return toInteger(std::round(source(0)), true, false);
    case G_INTRINSIC_LRINT:
    case G_INTRINSIC_LLRINT:
      return toInteger(std::nearbyint(source(0)), true, false);
    case G_SITOFP:
    case G_UITOFP:
      return fromInteger(opcode == G_SITOFP);
    default:
      return false;
    }
  }

  ElementOperation& operation_;
  unsigned width_;
  emulator::FloatMode mode_;
};

} // namespace

bool computeFloat(ElementOperation& operation) {
  return FloatElement(operation).run();
}

} // namespace swell::interpreter
