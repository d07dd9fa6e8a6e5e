// Texel conversions, after sections 9.3, 10.4.1 and 10.7 of the RDNA3 ISA manual.
#include "emulator/texel_format.h"

#include "emulator/bits.h"
#include "emulator/float_format.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace swell::emulator {
namespace {

/// Formats of one shape have consecutive codes, in the order of NumberFormat.
struct FormatFamily {
  uint8_t dataFormat;
  uint8_t firstCodeOnGfx10;
  uint8_t firstCodeFromGfx11;
  uint8_t channels;
  uint8_t channelBytes;

  constexpr unsigned firstCode(Generation generation) const {
    return generation == Generation::Gfx10 ? firstCodeOnGfx10 : firstCodeFromGfx11;
  }
  constexpr unsigned firstNumber() const {
    return static_cast<unsigned>(channelBytes == 4 ? NumberFormat::Uint : NumberFormat::Unorm);
  }
  constexpr unsigned lastNumber() const {
    return static_cast<unsigned>(channelBytes == 1 ? NumberFormat::Sint : NumberFormat::Float);
  }
};

constexpr FormatFamily kFamilies[] = {{1, 1, 1, 1, 1},    {2, 7, 7, 1, 2},    {3, 14, 14, 2, 1},
                                      {4, 20, 20, 1, 4},  {5, 23, 23, 2, 2},  {10, 56, 42, 4, 1},
                                      {11, 62, 48, 2, 4}, {12, 65, 51, 4, 2}, {13, 72, 58, 3, 4},
                                      {14, 75, 61, 4, 4}};

constexpr unsigned kDataFormatBits = 4;
/// Before GFX10 the number formats skip 6.
constexpr unsigned kSplitFloat = 7;

constexpr unsigned kSelectBits = 3;
constexpr uint32_t kSelectOne = 1;
constexpr uint32_t kSelectRed = 4;
constexpr unsigned kAlpha = 3;

uint32_t codeOf(const FormatFamily& family, unsigned number, Generation generation) {
  if (generation >= Generation::Gfx10) {
    return family.firstCode(generation) + number - family.firstNumber();
  }
  const bool isFloat = number == static_cast<unsigned>(NumberFormat::Float);
  return family.dataFormat | ((isFloat ? kSplitFloat : number) << kDataFormatBits);
}

uint32_t selectAt(uint32_t selects, unsigned channel) {
  return Field{kSelectBits * channel, kSelectBits}.get(selects);
}

bool isSigned(NumberFormat number) {
  return number == NumberFormat::Snorm || number == NumberFormat::Sscaled ||
         number == NumberFormat::Sint;
}

bool isNormalized(NumberFormat number) {
  return number == NumberFormat::Unorm || number == NumberFormat::Snorm;
}

double largestValue(const TexelFormat& format) {
  return static_cast<double>(
      lowBits((8U * format.channelBytes) - (isSigned(format.number) ? 1 : 0)));
}

uint32_t unpackChannel(const TexelFormat& format, uint32_t stored) {
  if (format.number == NumberFormat::Float) {
    return format.channelBytes == 2 ? format.widen(static_cast<uint16_t>(stored)) : stored;
  }
  const int64_t value =
      isSigned(format.number) ? signExtend(stored, 8U * format.channelBytes) : stored;
  if (format.isInteger()) {
    return static_cast<uint32_t>(value);
  }
  const auto real = static_cast<double>(value);
  return bitsOf(static_cast<float>(
      isNormalized(format.number) ? std::max(real / largestValue(format), -1.0) : real));
}

uint32_t packChannel(const TexelFormat& format, uint32_t channel) {
  double value = std::bit_cast<float>(channel);
  if (format.number == NumberFormat::Float) {
    return format.channelBytes == 2 ? format.narrow(channel) : channel;
  }
  const double largest = largestValue(format);
  if (format.isInteger()) {
    value = static_cast<double>(isSigned(format.number) ? signExtend(channel, 32) : channel);
  } else if (std::isnan(value)) {
    value = 0;
  } else if (isNormalized(format.number)) {
    value = std::nearbyint(std::clamp(value, -1.0, 1.0) * largest);
  }
  const double least = isSigned(format.number) ? -largest - 1 : 0;
  return static_cast<uint32_t>(static_cast<int64_t>(std::clamp(value, least, largest)));
}

} // namespace

std::optional<TexelFormat> TexelFormat::fromCode(uint32_t code, Generation generation) {
  for (const FormatFamily& family : kFamilies) {
    for (unsigned number = family.firstNumber(); number <= family.lastNumber(); ++number) {
      const TexelFormat format{family.channels, family.channelBytes,
                               static_cast<NumberFormat>(number)};
      if (codeOf(family, number, generation) == code) {
        return format;
      }
    }
  }
  return std::nullopt;
}

std::optional<uint32_t> TexelFormat::code(Generation generation) const {
  const auto index = static_cast<unsigned>(number);
  for (const FormatFamily& family : kFamilies) {
    if (family.channels == channels && family.channelBytes == channelBytes &&
        index >= family.firstNumber() && index <= family.lastNumber()) {
      return codeOf(family, index, generation);
    }
  }
  return std::nullopt;
}

uint32_t TexelFormat::one() const {
  return isInteger() ? 1 : SingleLayout::kOne;
}

Texel TexelFormat::unpack(const uint8_t* bytes) const {
  Texel texel{};
  for (size_t channel = 0; channel < channels; ++channel) {
    uint32_t stored = 0;
    std::memcpy(&stored, bytes + (channel * channelBytes), channelBytes);
    texel[channel] = unpackChannel(*this, stored);
  }
  return texel;
}

void TexelFormat::pack(const Texel& texel, uint8_t* bytes) const {
  for (size_t channel = 0; channel < channels; ++channel) {
    const uint32_t stored = packChannel(*this, texel[channel]);
    std::memcpy(bytes + (channel * channelBytes), &stored, channelBytes);
  }
}

Texel TexelFormat::selectForLoad(const Texel& texel, uint32_t selects) const {
  Texel result{};
  for (unsigned channel = 0; channel < result.size(); ++channel) {
    const uint32_t select = selectAt(selects, channel);
    if (select >= kSelectRed) {
      result[channel] = texel[select - kSelectRed];
    } else if (select == kSelectOne) {
      result[channel] = one();
    }
  }
  return result;
}

Texel TexelFormat::selectForStore(const Texel& texel, uint32_t selects) {
  Texel result{};
  for (unsigned channel = texel.size(); channel-- > 0;) {
    const uint32_t select = selectAt(selects, channel);
    if (select >= kSelectRed) {
      result[select - kSelectRed] = texel[channel];
    }
  }
  return result;
}

uint32_t TexelFormat::identitySelects() const {
  uint32_t selects = channels > kAlpha ? 0 : kSelectOne << (kSelectBits * kAlpha);
  for (unsigned channel = 0; channel < channels; ++channel) {
    selects |= (kSelectRed + channel) << (kSelectBits * channel);
  }
  return selects;
}

uint16_t TexelFormat::narrow(uint32_t channel) const {
  if (isInteger()) {
    return static_cast<uint16_t>(channel);
  }
  return doubleToHalf(std::bit_cast<float>(channel),
                      number == NumberFormat::Float ? Rounding::TowardZero : Rounding::NearestEven);
}

uint32_t TexelFormat::widen(uint16_t channel) const {
  if (isInteger()) {
    return isSigned(number) ? static_cast<uint32_t>(signExtend(channel, 16)) : channel;
  }
  return bitsOf(static_cast<float>(halfToDouble(channel)));
}

} // namespace swell::emulator
