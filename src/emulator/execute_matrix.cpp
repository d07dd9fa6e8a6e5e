// WMMA: D = A * B + C on 16x16 matrices (RDNA3 ISA, section 7.9). Lane i of each row of lanes holds
// row i of A and column i of B. The rows of C and D go round the rows of lanes, register by
// register.
#include "emulator/integer_functions.h"
#include "emulator/step.h"
#include "emulator/vector_operands.h"

#include <cmath>

namespace swell::emulator {
namespace {

constexpr unsigned kSide = 16;

enum class Element : uint8_t { Half, Bfloat, Single, Byte, Nibble, Integer };

constexpr unsigned widthOf(Element element) {
  constexpr unsigned kWidths[] = {16, 16, 32, 8, 4, 32};
  return kWidths[static_cast<size_t>(element)];
}

double valueOf(Element element, uint32_t bits, bool isSigned) {
  switch (element) {
  case Element::Half:
    return halfToDouble(bits);
  case Element::Bfloat:
    return bfloatToFloat(bits);
  case Element::Single:
    return std::bit_cast<float>(bits);
  default:
    return isSigned ? static_cast<double>(signExtend(bits, widthOf(element)))
                    : static_cast<double>(bits & lowBits(widthOf(element)));
  }
}

/// For integers the neg modifier means signed. For floats, neg_hi negates the odd elements.
double factor(Wave& wave, const Step& step, Element element, unsigned source, unsigned lane,
              unsigned index) {
  const unsigned bit = index * widthOf(element);
  const uint32_t bits = wave.vgpr(step.sources[source].index + bit / 32)[lane] >> (bit % 32);
  const double value = valueOf(element, bits, hasLane(step.modifiers.negate, source));
  const bool negated =
      hasLane(index % 2 == 0 ? step.modifiers.negate : step.modifiers.absolute, source);
  return element < Element::Byte && negated ? -value : value;
}

double addend(Wave& wave, const Step& step, Element element, unsigned lane, unsigned dword) {
  const Location& source = step.sources[2];
  const unsigned shift = widthOf(element) == 16 && source.high ? 16 : 0;
  // The table gives an inline constant as a 32-bit one.
  const double value =
      source.isVector()
          ? valueOf(element, wave.vgpr(source.index + dword)[lane] >> shift, true)
          : valueOf(widthOf(element) == 16 ? Element::Single : element, wave.read(source), true);
  const double magnitude = hasLane(step.modifiers.absolute, 2) ? std::abs(value) : value;
  return hasLane(step.modifiers.negate, 2) ? -magnitude : magnitude;
}

void storeSum(const Step& step, Element element, double sum, uint32_t& dword) {
  if (element == Element::Integer)
    dword = step.modifiers.clamp ? saturated<int32_t>(sum) : static_cast<int64_t>(sum);
  else if (element == Element::Single)
    dword = bitsOf(static_cast<float>(sum));
  else
    writeHalf(dword, element == Element::Half ? doubleToHalf(sum) : floatToBfloat(sum),
              step.sources[2].high);
}

template <Element Input, Element Output>
void multiplyMatrices(Wave& wave, const Step& step) {
  std::array<double, kSide * kSide> sums{};
  for (unsigned index = 0; index < sums.size(); ++index) {
    const unsigned lane = index % wave.laneCount;
    const unsigned rowLane = lane / kSide * kSide + index / kSide;
    sums[index] = addend(wave, step, Output, lane, index / wave.laneCount);
    for (unsigned k = 0; k < kSide; ++k)
      sums[index] +=
          factor(wave, step, Input, 0, rowLane, k) * factor(wave, step, Input, 1, lane, k);
  }
  if (wave.exec() != 0)
    for (unsigned index = 0; index < sums.size(); ++index)
      storeSum(step, Output, sums[index], wave.vgpr(step.result.index)[index]);
}

} // namespace

void prepareMatrix(const DecodedInst& inst, Step& step) {
  using enum Element;
  constexpr std::pair<Opcode, Step::Handler> kRows[] = {
      {Opcode::V_WMMA_F32_16X16X16_F16, multiplyMatrices<Half, Single>},
      {Opcode::V_WMMA_F32_16X16X16_BF16, multiplyMatrices<Bfloat, Single>},
      {Opcode::V_WMMA_F16_16X16X16_F16, multiplyMatrices<Half, Half>},
      {Opcode::V_WMMA_BF16_16X16X16_BF16, multiplyMatrices<Bfloat, Bfloat>},
      {Opcode::V_WMMA_I32_16X16X16_IU8, multiplyMatrices<Byte, Integer>},
      {Opcode::V_WMMA_I32_16X16X16_IU4, multiplyMatrices<Nibble, Integer>},
  };
  for (const auto& [opcode, handler] : kRows)
    if (opcode == inst.opcode ||
        std::string(opcodeName(opcode)) + "_w64" == opcodeName(inst.opcode))
      step.execute = handler;
}

} // namespace swell::emulator
