// What swell does with each attribute of a function, a call or a parameter, in text and bitcode.
#pragma once

#include "mir/function.h"

#include <memory>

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

struct Attribute {
  std::string_view key;
  std::string_view value; ///< A string's value, or what a keyword has in parentheses.
  SourceLocation location;
  bool isRefused = false;
};

/// The attributes of a function or call, less those that are ignored. Many have the same set, so
/// it keeps what it was found to mean.
struct AttributeSet {
  struct Applied {
    Subtarget target;
    FunctionInfo info;
  };
  std::vector<Attribute> attributes;
  std::optional<Inlining> inlining; ///< For a call.
  std::unique_ptr<Applied> applied; ///< For a definition.
};

/// What a call's attributes ask for. Throws if one is refused.
Inlining inliningOf(AttributeSet& set);

[[noreturn]] void refuseAttribute(const Attribute& attribute);

/// Applies all but the processor and its features. Throws if one is refused.
void applyAttributes(FunctionInfo& info, std::span<const Attribute> attributes);

} // namespace swell
