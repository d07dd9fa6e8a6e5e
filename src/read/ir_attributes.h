// What swell does with each attribute of a function, a call or a parameter, in text and bitcode.
#pragma once

#include "mir/function.h"

namespace swell {

enum class Treatment : uint8_t {
  Ignored, ///< It cannot change a result.
  Honoured,
  Refused,
};

/// Any keyword or `amdgpu-*` attribute that is not listed is refused. Other strings mean something
/// only to other targets and tools.
Treatment treatmentOf(std::string_view name, bool isQuoted);

/// The keyword that has this number in bitcode, or an empty string.
std::string_view attributeKeyword(uint64_t code);

/// The attribute that the linker gives to each function that it takes from a library.
constexpr std::string_view kLibraryAttribute = "swell-library";

struct Attribute {
  std::string_view key;
  std::string_view value; ///< A string's value, or what a keyword has in parentheses.
  SourceLocation location;
  bool isRefused = false;
};

[[noreturn]] void refuseAttribute(const Attribute& attribute);

/// Applies all but the processor and its features. Throws if one is refused.
void applyAttributes(FunctionInfo& info, std::span<const Attribute> attributes);

} // namespace swell
