// Low-level types, as GlobalISel has them: a size, a pointer or a vector of either.
#pragma once

#include "target/registers.h"

#include <string>

namespace swell {

class Type {
public:
  static constexpr unsigned kMaxScalarBits = 0xffff;
  static constexpr unsigned kMaxElements = 0x7fff;

  constexpr Type() = default;
  /// A pass may ask for a wide vector's bits as one number, and is then refused.
  static constexpr Type scalar(unsigned bits) {
    if (bits > kMaxScalarBits) [[unlikely]]
      refuse(bits, kMaxScalarBits, "bits");
    return Type(bits);
  }
  static constexpr Type pointer(AddressSpace space) {
    return Type(kPointer | static_cast<unsigned>(space));
  }
  /// One element gives the element's own type.
  static constexpr Type vector(unsigned count, Type element) {
    if (count > kMaxElements) [[unlikely]]
      refuse(count, kMaxElements, "parts");
    return Type(element.element().raw_ | (count > 1 ? count << kCountShift : 0));
  }

  constexpr explicit operator bool() const { return raw_ != 0; }
  constexpr bool operator==(const Type&) const = default;
  constexpr uint32_t raw() const { return raw_; }
  constexpr bool isVector() const { return (raw_ & kCountMask) != 0; }
  constexpr bool isScalar() const { return (raw_ & (kCountMask | kPointer)) == 0; }
  constexpr bool isPointer() const { return (raw_ & (kCountMask | kPointer)) == kPointer; }
  constexpr Type element() const { return Type(raw_ & ~kCountMask); }
  constexpr unsigned count() const { return isVector() ? (raw_ & kCountMask) >> kCountShift : 1; }
  constexpr AddressSpace addressSpace() const { return static_cast<AddressSpace>(raw_ & kLowMask); }
  constexpr unsigned elementBits() const {
    return raw_ & kPointer ? pointerBits(addressSpace()) : raw_ & kLowMask;
  }
  constexpr unsigned bits() const { return isScalar() ? raw_ : count() * elementBits(); }
  constexpr unsigned bytes() const { return (bits() + 7) / 8; }
  constexpr unsigned dwords() const { return (bits() + 31) / 32; }
  constexpr Type withElement(Type element) const { return vector(count(), element); }
  constexpr Type withCount(unsigned count) const { return vector(count, element()); }

private:
  // The low half is an element's size or its address space.
  static constexpr uint32_t kLowMask = 0xffff;
  static constexpr unsigned kCountShift = 16;
  static constexpr uint32_t kCountMask = kMaxElements << kCountShift;
  static constexpr uint32_t kPointer = 1u << 31;
  constexpr explicit Type(uint32_t raw) : raw_(raw) {}
  [[noreturn]] static void refuse(unsigned size, unsigned limit, const char* unit);

  uint32_t raw_ = 0;
};
static_assert(sizeof(Type) == 4);

constexpr Type s1 = Type::scalar(1);
constexpr Type s8 = Type::scalar(8);
constexpr Type s16 = Type::scalar(16);
constexpr Type s32 = Type::scalar(32);
constexpr Type s64 = Type::scalar(64);
constexpr Type v2s16 = Type::vector(2, s16);
constexpr Type v2s32 = Type::vector(2, s32);

/// MIR's spelling: s32, p1, <4 x s16>.
std::string toString(Type type);

} // namespace swell
