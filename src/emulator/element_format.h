// The formats of a matrix's elements, and of what the conversions for machine learning pack.
#pragma once

#include "target/opcode_facts.h"

#include <optional>

namespace swell::emulator {

enum class Element : uint8_t {
  Double,
  Single,
  /// A float of which only ten bits of the fraction count.
  TruncatedSingle,
  Half,
  Bfloat,
  // The OCP formats, in the order of the numbers that an F8F6F4 instruction gives them.
  Fp8,
  Bf8,
  Fp6,
  Bf6,
  Fp4,
  /// gfx942's two, with a bias one greater, one zero, one NaN and no infinity.
  Fp8OneZero,
  Bf8OneZero,
  Integer,
  Byte,
  Nibble,
};

constexpr bool isInteger(Element element) {
  return element >= Element::Integer;
}

/// What a type of the opcode table, such as `bf8`, means on that processor.
std::optional<Element> findElement(DataType type, const Subtarget& target);

unsigned widthOf(Element element);

/// Those of a float that a TruncatedSingle keeps.
constexpr uint32_t kTruncatedSingleBits = 0xffffe000;

/// Bits beyond the element's are ignored.
double valueOf(Element element, uint64_t bits, bool isSigned = true);

struct Narrowing {
  /// For stochastic rounding: a fraction of the last place, which is added before truncating.
  std::optional<uint32_t> random;
  bool saturates = false;
};

/// To a float format, rounding to nearest even unless `how` says otherwise.
uint64_t bitsFor(Element element, double value, Narrowing how = {});

} // namespace swell::emulator
