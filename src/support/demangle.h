// C++ names as people write them.
#pragma once

#include <string>
#include <string_view>

namespace swell {

/// The symbol itself unless it is a mangled name that the C++ library can read.
std::string demangled(std::string_view symbol);

/// Is `given` the symbol, its demangled form, or that without its parameters, or also without its
/// template arguments? Spaces and the return type do not count.
bool namesSymbol(std::string_view given, std::string_view symbol);

} // namespace swell
