#include "support/demangle.h"

#include <algorithm>
#include <cstdlib>
#include <cxxabi.h>
#include <memory>

namespace swell {
namespace {

/// Takes off a pair of brackets at the end, with what is in them.
std::string_view withoutBrackets(std::string_view text, char open, char close) {
  size_t depth = 0;
  for (size_t i = text.size(); text.ends_with(close) && i-- > 0;) {
    depth += (text[i] == close) - (text[i] == open);
    if (depth == 0)
      return text.substr(0, i);
  }
  return text;
}

std::string withoutSpaces(std::string_view text) {
  // A kernel returns nothing, and only a template's name says so.
  constexpr std::string_view kReturnType = "void ";
  std::string result(text.substr(text.starts_with(kReturnType) ? kReturnType.size() : 0));
  std::erase(result, ' ');
  return result;
}

} // namespace

std::string demangled(std::string_view symbol) {
  std::string name(symbol);
  if (!symbol.starts_with("_Z") || std::ranges::any_of(name, [](char c) { return c < ' '; }))
    return name;
  std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : name;
}

bool namesSymbol(std::string_view given, std::string_view symbol) {
  if (given == symbol || !symbol.starts_with("_Z"))
    return given == symbol;
  std::string wanted = withoutSpaces(given);
  std::string whole = withoutSpaces(demangled(symbol));
  std::string_view name = withoutBrackets(whole, '(', ')');
  return wanted == whole || wanted == name || wanted == withoutBrackets(name, '<', '>');
}

} // namespace swell
