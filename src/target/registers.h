// Physical registers, register banks and address spaces.
#pragma once

#include <cstdint>

namespace swell {

/// A 32-bit register, numbered as a GFX11 source operand is. AGPRs follow the VGPRs.
using Register = uint16_t;

namespace reg {
constexpr Register kSgpr0 = 0;
constexpr Register kVccLo = 106;
constexpr Register kVccHi = 107;
constexpr Register kTtmp0 = 108;
constexpr Register kNull = 124;
constexpr Register kM0 = 125;
constexpr Register kExecLo = 126;
constexpr Register kExecHi = 127;
// GFX7 to GFX9 have these two pairs above their SGPRs, at places that depend on the generation.
constexpr Register kFlatScratchLo = 228;
constexpr Register kFlatScratchHi = 229;
constexpr Register kXnackMaskLo = 230;
constexpr Register kXnackMaskHi = 231;
constexpr Register kSharedBase = 235;
constexpr Register kSharedLimit = 236;
constexpr Register kPrivateBase = 237;
constexpr Register kPrivateLimit = 238;
constexpr Register kVccZ = 251;
constexpr Register kExecZ = 252;
constexpr Register kScc = 253;
constexpr Register kVgpr0 = 256;
constexpr Register kAgpr0 = 512;
constexpr Register kCount = 768;
constexpr Register kNone = 0xffff;

constexpr Register sgpr(unsigned number) {
  return kSgpr0 + number;
}
constexpr Register vgpr(unsigned number) {
  return kVgpr0 + number;
}
constexpr Register agpr(unsigned number) {
  return kAgpr0 + number;
}
constexpr bool isVector(Register r) {
  return r >= kVgpr0;
}

// LLVM's calling convention.
constexpr Register kReturnAddress = sgpr(30);
constexpr Register kStackPointer = sgpr(32);
constexpr Register kFramePointer = sgpr(33);
constexpr Register kBasePointer = sgpr(34);
} // namespace reg

/// `Vcc` is the bank of lane masks: booleans with one bit for each lane, held in SGPRs.
enum class Bank : uint8_t { None, Sgpr, Vgpr, Vcc, Agpr };

/// LLVM's numbers. Spaces that are not listed behave as `Global`.
enum class AddressSpace : uint16_t {
  Flat = 0,
  Global = 1,
  Region = 2,
  Local = 3,
  Constant = 4,
  Private = 5,
  Constant32Bit = 6,
  BufferFatPointer = 7,
  BufferResource = 8,
  BufferStridedPointer = 9,
};

constexpr unsigned pointerBits(AddressSpace space) {
  constexpr uint8_t kBits[] = {64, 64, 32, 32, 64, 32, 32, 160, 128, 192};
  auto number = static_cast<unsigned>(space);
  return number < sizeof kBits ? kBits[number] : 64;
}

} // namespace swell
