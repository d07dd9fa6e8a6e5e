// Constants that fit in a source operand's field.
#include "target/inline_constants.h"

namespace swell {
namespace {

constexpr uint16_t kHalves[] = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000,
                                0xc000, 0x4400, 0xc400, 0x3118};
constexpr uint16_t kBFloats[] = {0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000,
                                 0xc000, 0x4080, 0xc080, 0x3e22};
constexpr uint32_t kFloats[] = {0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000,
                                0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983};
constexpr uint64_t kDoubles[] = {0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
                                 0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
                                 0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882};
constexpr int64_t kLargestInteger = 64;
constexpr int64_t kSmallestInteger = -16;

unsigned widthOf(OperandType type) {
  using enum OperandType;
  if (type == I64 || type == F64)
    return 64;
  return type == I16 || type == F16 || type == BF16 ? 16 : 32;
}

} // namespace

uint64_t inlineFloatBits(unsigned index, OperandType type) {
  switch (type) {
  case OperandType::F16:
  case OperandType::V2F16:
    return kHalves[index];
  case OperandType::BF16:
  case OperandType::V2BF16:
    return kBFloats[index];
  case OperandType::I64:
  case OperandType::F64:
    return kDoubles[index];
  default:
    return kFloats[index];
  }
}

unsigned encodeConstant(uint64_t bits, OperandType type) {
  unsigned width = widthOf(type);
  int64_t value = signExtend(bits, width);
  if (value >= kSmallestInteger && value <= kLargestInteger)
    return value >= 0 ? source::kZero + value : source::kMinusOne - 1 - value;
  for (unsigned i = 0; i < source::kFloatCount; ++i)
    if (inlineFloatBits(i, type) == (bits & lowBits(width)))
      return source::kFirstFloat + i;
  return source::kLiteral;
}

} // namespace swell
