#include "cli/argument_spelling.h"

#include "emulator/image.h"
#include "support/bits.h"
#include "support/error.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace swell {
namespace {

struct ScalarType {
  std::string_view name;
  unsigned bytes;
};

constexpr ScalarType kScalarTypes[] = {{"i8", 1},  {"i16", 2}, {"i32", 4}, {"i64", 8},
                                       {"u8", 1},  {"u16", 2}, {"u32", 4}, {"u64", 8},
                                       {"f16", 2}, {"f32", 4}, {"f64", 8}};

struct SamplerFlag {
  std::string_view name;
  uint32_t value;
};

constexpr uint32_t kNearest = 0x10;
constexpr uint32_t kLinear = 0x20;
constexpr SamplerFlag kSamplerFlags[] = {{"CLK_NORMALIZED_COORDS_FALSE", 0},
                                         {"CLK_NORMALIZED_COORDS_TRUE", 1},
                                         {"CLK_ADDRESS_NONE", 0},
                                         {"CLK_ADDRESS_CLAMP_TO_EDGE", 2},
                                         {"CLK_ADDRESS_CLAMP", 4},
                                         {"CLK_ADDRESS_REPEAT", 6},
                                         {"CLK_ADDRESS_MIRRORED_REPEAT", 8},
                                         {"CLK_FILTER_NEAREST", kNearest},
                                         {"CLK_FILTER_LINEAR", kLinear}};

template <class T, class... Base>
bool parseWhole(std::string_view text, T& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size();
}

/// Hexadecimal gives the bits, so it may fill a signed type too.
uint64_t parseInteger(std::string_view text, unsigned bits, bool isSigned) {
  std::string_view digits = text;
  const bool negative = digits.starts_with('-');
  digits.remove_prefix(negative ? 1 : 0);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  digits.remove_prefix(hexadecimal ? 2 : 0);
  uint64_t magnitude = 0;
  const uint64_t limit = negative ? (isSigned ? lowBits(bits - 1) + 1 : 0)
                                  : lowBits(isSigned && !hexadecimal ? bits - 1 : bits);
  if (!parseWhole(digits, magnitude, hexadecimal ? 16 : 10) || magnitude > limit)
    fail("'{}' is not {} {}-bit integer", text, isSigned ? "a signed" : "an unsigned", bits);
  return negative ? -magnitude : magnitude;
}

uint64_t parseFloat(const std::string& text, unsigned bytes) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != 0)
    fail("'{}' is not a number", text);
  if (bytes == sizeof(float))
    return emulator::bitsOf(std::strtof(text.c_str(), nullptr));
  return bytes == sizeof(double) ? emulator::bitsOf(value) : emulator::doubleToHalf(value);
}

std::vector<uint8_t> parseHex(std::string_view text) {
  std::vector<uint8_t> bytes(text.size() / 2);
  bool valid = text.size() % 2 == 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    valid &= parseWhole(text.substr(2 * i, 2), bytes[i], 16);
  if (!valid)
    fail("'{}' is not pairs of hexadecimal digits", text);
  return bytes;
}

std::vector<uint8_t> bytesAt(const void* data, size_t size) {
  const auto* bytes = static_cast<const uint8_t*>(data);
  return {bytes, bytes + size};
}

uint32_t parseSampler(std::string_view text) {
  uint32_t flags = 0;
  for (size_t start = 0; start <= text.size();) {
    const std::string_view word = text.substr(start, text.find_first_of("|,", start) - start);
    const SamplerFlag* flag = std::ranges::find(kSamplerFlags, word, &SamplerFlag::name);
    if (flag == std::end(kSamplerFlags) && (word.empty() || word[0] > '9'))
      fail("'{}' is neither a number nor one of OpenCL's CLK_ sampler flags", word);
    flags |= flag != std::end(kSamplerFlags) ? flag->value : parseInteger(word, 32, false);
    start += word.size() + 1;
  }
  flags |= (flags & kLinear) != 0 ? 0 : kNearest;
  if (!emulator::Sampler::openClDescriptor(flags))
    fail("'{}' is not a valid combination of OpenCL's sampler flags", text);
  return flags;
}

} // namespace

ArgumentSpelling parseArgument(const std::string& text) {
  using enum emulator::Argument::Kind;
  if (text == "null")
    return {{Null}};
  const size_t colon = text.find(':');
  const std::string kind = colon == std::string::npos ? "" : text.substr(0, colon);
  const std::string value = text.substr(colon + 1);
  if (const ScalarType* type = std::ranges::find(kScalarTypes, kind, &ScalarType::name);
      type != std::end(kScalarTypes)) {
    const uint64_t bits = kind[0] == 'f' ? parseFloat(value, type->bytes)
                                         : parseInteger(value, 8 * type->bytes, kind[0] == 'i');
    return {{Value, bytesAt(&bits, type->bytes)}};
  }
  if (kind == "bytes")
    return {{Value, parseHex(value)}};
  if (kind == "local")
    return {{.kind = Local, .localSize = static_cast<uint32_t>(parseInteger(value, 32, false))}};
  if (kind == "sampler")
    return {.argument = {Sampler}, .samplerFlags = parseSampler(value)};
  if (kind == "image" || kind == "image-norm")
    return {{Image}, value, kind == "image-norm"};
  if (!text.ends_with(".npy"))
    fail("'{}' is none of FILE.npy, i8: to u64:, f16: to f64:, local:, bytes:, image:, "
         "image-norm:, sampler: and null",
         text);
  return {{Buffer}, text};
}

std::string checkArgumentSpelling(const std::string& text) {
  try {
    parseArgument(text);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

} // namespace swell
