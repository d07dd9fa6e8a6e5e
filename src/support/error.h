// The one exception that swell throws, and places in the input that it can point to.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace swell {

/// A byte offset in the input text. It links an instruction to the IR instruction it came from.
struct SourceLocation {
  uint32_t offset = UINT32_MAX;
  constexpr explicit operator bool() const { return offset != UINT32_MAX; }
};

class Error : public std::exception {
public:
  explicit Error(std::string message, SourceLocation location = {})
      : message_(std::move(message)), location_(location) {}
  const char* what() const noexcept override { return message_.c_str(); }
  SourceLocation location() const { return location_; }

private:
  std::string message_;
  SourceLocation location_;
};

[[noreturn]] void throwError(SourceLocation location, fmt::string_view format, fmt::format_args);
[[noreturn]] void throwInternalError(const char* condition, const char* file, int line);

template <class... Args>
[[noreturn]] void fail(SourceLocation location, fmt::format_string<Args...> format,
                       Args&&... args) {
  throwError(location, format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throwError({}, format, fmt::make_format_args(args...));
}

/// "file:line:column: error: message", then the source line and a caret if there is a location.
std::string describe(const Error& error, std::string_view fileName, std::string_view source);

} // namespace swell

/// An invariant that release builds check too, because breaking it could give wrong code.
#define SWELL_CHECK(condition)                                                                     \
  ((condition) ? void() : ::swell::throwInternalError(#condition, __FILE_NAME__, __LINE__))
