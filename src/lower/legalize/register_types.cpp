#include "lower/legalize/register_types.h"

namespace swell {

static unsigned tupleDwords(unsigned dwords) {
  return dwords <= 12 ? dwords : std::bit_ceil(dwords);
}

bool isRegisterType(Type type) {
  unsigned bits = type.bits();
  if (bits <= 32 && !type.isVector())
    return bits == 32 || bits == 16 || bits == 1;
  return bits % 32 == 0 && bits <= kWidestTupleBits && tupleDwords(bits / 32) == bits / 32 &&
         (type.elementBits() % 32 == 0 || type.elementBits() == 16);
}

namespace legalization {

Type containerOf(Type type) {
  if (isRegisterType(type))
    return type;
  unsigned dwords = tupleDwords(type.dwords());
  if (type.isVector() && type.elementBits() == 16)
    return Type::vector(2 * dwords, s16);
  return dwords == 2 ? s64 : Type::vector(dwords, s32);
}

SmallVector<Type, 8> partsOf(Type type) {
  unsigned bits = type.elementBits();
  if (bits == 1 || bits == 32 || bits == 64)
    return SmallVector<Type, 8>(type.count(), type.element());
  SmallVector<Type, 8> parts(type.bits() / 32, bits == 16 ? v2s16 : s32);
  if (type.bits() % 32 != 0)
    parts.push_back(Type::scalar(type.bits() % 32));
  return parts;
}

SmallVector<Type, 8> tuplesOf(Type type) {
  if (type.bits() <= kWidestTupleBits)
    return {type};
  SmallVector<Type, 8> parts(type.bits() / kWidestTupleBits,
                             Type::vector(kWidestTupleBits / 32, s32));
  if (unsigned rest = type.bits() % kWidestTupleBits)
    parts.push_back(rest % 32 == 0 ? Type::vector(rest / 32, s32) : Type::scalar(rest));
  return parts;
}

} // namespace legalization
} // namespace swell
