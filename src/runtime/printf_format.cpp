// Takes each conversion apart and builds it again for snprintf, so that a format which a kernel
// made up never reaches the C library. One that C leaves undefined is printed as it stands.
#include "runtime/printf_format.h"

#include "emulator/float_format.h"
#include "support/bits.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <optional>

namespace swell::runtime {
namespace {

using ArgumentBytes = std::span<const uint8_t>;

/// Gives the next argument, which is empty if there is none. It is told whether that is a string.
using NextArgument = std::function<ArgumentBytes(bool)>;

/// A wider field is taken for junk.
constexpr int kWidestField = 1 << 20;

struct PrintfConversion {
  std::string flags;
  int width = 0;
  int precision = -1;
  /// OpenCL's vector specifier.
  unsigned elements = 1;
  /// Of an integer, by the length modifier.
  unsigned bits = 32;
  char letter = 0;
};

std::string_view stringAt(ArgumentBytes bytes) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return text.substr(0, text.find('\0'));
}

uint64_t integerAt(ArgumentBytes bytes) {
  uint64_t value = 0;
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

double floatAt(ArgumentBytes bytes) {
  const uint64_t bits = integerAt(bytes);
  if (bytes.size() == sizeof(uint16_t))
    return emulator::halfToDouble(bits);
  if (bytes.size() == sizeof(float))
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

bool skipPrefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

/// Digits, or a star that takes an argument. Neither is zero.
std::optional<int> takeFieldSize(std::string_view& text, const NextArgument& next) {
  int value = 0;
  if (skipPrefix(text, "*")) {
    const ArgumentBytes argument = next(false);
    if (argument.empty())
      return std::nullopt;
    value = static_cast<int>(integerAt(argument));
  } else {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    text.remove_prefix(end - text.data());
    if (error == std::errc::result_out_of_range)
      return std::nullopt;
  }
  return value >= -kWidestField && value <= kWidestField ? std::optional(value) : std::nullopt;
}

/// `text` starts after the percent sign.
std::optional<PrintfConversion> takeConversion(std::string_view& text, const NextArgument& next) {
  constexpr std::pair<std::string_view, unsigned> kLengths[] = {{"hh", 8},  {"hl", 32}, {"h", 16},
                                                                {"ll", 64}, {"l", 64},  {"j", 64},
                                                                {"z", 64},  {"t", 64},  {"L", 64}};
  constexpr std::pair<std::string_view, unsigned> kVectors[] = {
      {"v2", 2}, {"v3", 3}, {"v4", 4}, {"v8", 8}, {"v16", 16}};
  PrintfConversion conversion{.flags =
                                  std::string(text.substr(0, text.find_first_not_of("-+ #0")))};
  text.remove_prefix(conversion.flags.size());
  const std::optional<int> width = takeFieldSize(text, next);
  const std::optional<int> precision = skipPrefix(text, ".") ? takeFieldSize(text, next) : -1;
  const auto takeOneOf = [&](const auto& choices, unsigned& value) {
    for (const auto& [spelling, meaning] : choices) {
      if (skipPrefix(text, spelling)) {
        value = meaning;
        return;
      }
    }
  };
  takeOneOf(kVectors, conversion.elements);
  takeOneOf(kLengths, conversion.bits);
  if (!width || !precision || text.find_first_of("diouxXfFeEgGaAcspn") != 0)
    return std::nullopt;
  conversion.width = *width;
  conversion.precision = *precision;
  conversion.letter = text[0];
  text.remove_prefix(1);
  return conversion;
}

template <class Value>
void appendConverted(std::string& out, const PrintfConversion& conversion, const char* length,
                     Value value) {
  const std::string format = "%" + conversion.flags + "*.*" + length + conversion.letter;
  const auto print = [&](char* buffer, size_t size) {
    return std::snprintf(buffer, size, format.c_str(), conversion.width, conversion.precision,
                         value);
  };
  const size_t start = out.size();
  out.resize(start + std::max(print(nullptr, 0), 0));
  print(out.data() + start, out.size() - start + 1);
}

void appendElement(std::string& out, const PrintfConversion& conversion, ArgumentBytes bytes) {
  const unsigned bits = std::min<size_t>(conversion.bits, 8 * bytes.size());
  const uint64_t integer = integerAt(bytes);
  switch (conversion.letter) {
  case 'd':
  case 'i':
    return appendConverted(out, conversion, "ll",
                           static_cast<long long>(signExtend(integer, bits)));
  case 'o':
  case 'u':
  case 'x':
  case 'X':
    return appendConverted(out, conversion, "ll",
                           static_cast<unsigned long long>(integer & lowBits(bits)));
  case 'c':
    return appendConverted(out, conversion, "", static_cast<int>(integer));
  case 's':
    return appendConverted(out, conversion, "", std::string(stringAt(bytes)).c_str());
  case 'p':
    return appendConverted(out, conversion, "", std::bit_cast<void*>(integer));
  case 'n':
    return;
  default:
    return appendConverted(out, conversion, "", floatAt(bytes));
  }
}

bool appendArgument(std::string& out, const PrintfConversion& conversion, ArgumentBytes bytes) {
  // A vector of three has the size of one of four.
  const size_t size = bytes.size() / std::bit_ceil(conversion.elements);
  if (size == 0)
    return false;
  for (size_t element = 0; element < conversion.elements; ++element) {
    out += element == 0 ? "" : ",";
    appendElement(out, conversion, bytes.subspan(element * size, size));
  }
  return true;
}

std::string formatPrintf(std::string_view format, const NextArgument& next) {
  std::string out;
  for (size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    out += format.substr(0, percent);
    const std::string_view rest = format.substr(percent);
    format.remove_prefix(percent + 1);
    if (skipPrefix(format, "%")) {
      out += '%';
      continue;
    }
    const std::optional<PrintfConversion> conversion = takeConversion(format, next);
    if (!conversion || !appendArgument(out, *conversion, next(conversion->letter == 's')))
      out += rest.substr(0, rest.size() - format.size());
  }
  return out += format;
}

ArgumentBytes takeBytes(ArgumentBytes& bytes, size_t size) {
  const ArgumentBytes taken = bytes.first(std::min(size, bytes.size()));
  bytes = bytes.subspan(taken.size());
  return taken;
}

ArgumentBytes takeHipArgument(ArgumentBytes& bytes, bool isString) {
  return takeBytes(bytes, alignUp(isString ? stringAt(bytes).size() + 1 : 1, sizeof(uint64_t)));
}

} // namespace

std::string formatHipPrintf(std::string_view format, std::span<const uint8_t> arguments) {
  return formatPrintf(format, [&](bool isString) { return takeHipArgument(arguments, isString); });
}

std::string formatHipPrintf(std::span<const uint8_t> message) {
  const std::string_view format = stringAt(takeHipArgument(message, true));
  return formatHipPrintf(format, message);
}

std::string formatOpenClPrintf(std::string_view format, std::span<const uint8_t> arguments,
                               std::span<const uint32_t> sizes) {
  size_t index = 0;
  return formatPrintf(format, [&](bool) {
    return takeBytes(arguments, index < sizes.size() ? sizes[index++] : 0);
  });
}

} // namespace swell::runtime
