// "BF8 / FP8 and Smaller Formats and Conversions" in the CDNA3 and CDNA4 ISA manuals.
#include "emulator/element_format.h"

#include "emulator/float_format.h"

#include <algorithm>
#include <cmath>

namespace swell::emulator {
namespace {

/// Which patterns are not finite numbers.
enum class Specials : uint8_t { Ieee, AllOnes, NegativeZero, None };

struct Layout {
  DataType::Kind kind;
  uint8_t width;
  uint8_t fractionBits = 0;
  int16_t bias = 0;
  Specials specials = Specials::Ieee;

  uint64_t sign() const { return uint64_t{1} << (width - 1); }
  uint64_t infinity() const { return (sign() - 1) & ~lowBits(fractionBits); }
  uint64_t largest() const {
    if (specials == Specials::Ieee)
      return infinity() - 1;
    return sign() - (specials == Specials::AllOnes ? 2 : 1);
  }
  uint64_t nan() const {
    if (specials == Specials::Ieee)
      return infinity() | uint64_t{1} << (fractionBits - 1);
    return specials == Specials::NegativeZero ? sign() : sign() - 1;
  }
};

/// In the order of Element.
constexpr Layout kLayouts[] = {
    {DataType::Float, 64},
    {DataType::Float, 32},
    {DataType::TruncatedFloat, 32},
    {DataType::Float, 16, 10, 15},
    {DataType::Bfloat, 16, 7, 127},
    {DataType::Float, 8, 3, 7, Specials::AllOnes},
    {DataType::Bfloat, 8, 2, 15},
    {DataType::Float, 6, 3, 1, Specials::None},
    {DataType::Bfloat, 6, 2, 3, Specials::None},
    {DataType::Float, 4, 1, 1, Specials::None},
    {DataType::Float, 8, 3, 8, Specials::NegativeZero},
    {DataType::Bfloat, 8, 2, 16, Specials::NegativeZero},
    {DataType::Signed, 32},
    {DataType::Signed, 8},
    {DataType::Signed, 4},
};

const Layout& layoutOf(Element element) {
  return kLayouts[static_cast<size_t>(element)];
}

} // namespace

std::optional<Element> findElement(DataType type, const Subtarget& target) {
  // An instruction's modifiers say whether such an integer is signed.
  if (type.kind == DataType::EitherSign)
    type.kind = DataType::Signed;
  if (target.has(Feature::Gfx940Insts) && !target.has(Feature::Gfx950Insts) && type.isFloat() &&
      type.bits == 8)
    return type.kind == DataType::Float ? Element::Fp8OneZero : Element::Bf8OneZero;
  const Layout* layout = std::ranges::find_if(
      kLayouts, [&](const Layout& row) { return type == DataType{row.kind, row.width}; });
  if (layout == std::end(kLayouts))
    return std::nullopt;
  return static_cast<Element>(layout - kLayouts);
}

unsigned widthOf(Element element) {
  return layoutOf(element).width;
}

double valueOf(Element element, uint64_t bits, bool isSigned) {
  const Layout& layout = layoutOf(element);
  bits &= lowBits(layout.width);
  if (isInteger(element))
    return static_cast<double>(isSigned ? signExtend(bits, layout.width)
                                        : static_cast<int64_t>(bits));
  if (element == Element::Double)
    return std::bit_cast<double>(bits);
  if (element == Element::Half)
    return halfToDouble(bits);
  if (element == Element::Bfloat)
    return bfloatToFloat(bits);
  if (layout.width == 32)
    return std::bit_cast<float>(
        static_cast<uint32_t>(element == Element::Single ? bits : bits & kTruncatedSingleBits));
  const uint64_t magnitude = bits & (layout.sign() - 1);
  const auto exponent = static_cast<int>(magnitude >> layout.fractionBits);
  const uint64_t significand =
      (magnitude & lowBits(layout.fractionBits)) | uint64_t{exponent != 0} << layout.fractionBits;
  double value = std::ldexp(static_cast<double>(significand),
                            std::max(exponent, 1) - layout.bias - layout.fractionBits);
  if (layout.specials == Specials::Ieee && magnitude == layout.infinity())
    value = INFINITY;
  else if (magnitude > layout.largest() ||
           (layout.specials == Specials::NegativeZero && bits == layout.nan()))
    return defaultNan<double>();
  return bits == magnitude ? value : -value;
}

uint64_t bitsFor(Element element, double value, Narrowing how) {
  const Layout& layout = layoutOf(element);
  if (layout.width >= 32)
    return layout.width == 64 ? bitsOf(value) : bitsOf(static_cast<float>(value));
  const bool oneZero = layout.specials == Specials::NegativeZero;
  const uint64_t sign = std::signbit(value) ? layout.sign() : 0;
  if (std::isnan(value))
    return sign | layout.nan();
  uint64_t magnitude = UINT64_MAX;
  if (std::isfinite(value)) {
    const int exponent = std::max(value == 0 ? 0 : std::ilogb(value) + layout.bias, 1);
    const double units = std::ldexp(std::abs(value), layout.fractionBits + layout.bias - exponent);
    // The significand's leading bit adds one to the exponent field, as does a carry from rounding.
    magnitude = (static_cast<uint64_t>(exponent - 1) << layout.fractionBits) +
                static_cast<uint64_t>(how.random ? units + std::ldexp(*how.random, -32)
                                                 : std::nearbyint(units));
  }
  if (magnitude <= layout.largest())
    return oneZero && magnitude == 0 ? 0 : sign | magnitude;
  if (how.saturates || layout.specials == Specials::None)
    return sign | layout.largest();
  return sign | (layout.specials == Specials::Ieee ? layout.infinity() : layout.nan());
}

} // namespace swell::emulator
