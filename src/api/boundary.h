// What every call of the C API does at its edge: it checks what C hands over, and turns exceptions
// into a status and diagnostics.
#pragma once

#include "support/error.h"
#include "swell/swell.h"

#include <span>

namespace swell::api {

/// An error whose status and place are known. Any other Error is bad input with no place.
struct Failure {
  swell_status status;
  std::string message;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string text; ///< Empty to have it made from the message.
};

/// Runs `work` in the default floating-point environment, and lets no exception out.
swell_status guard(swell_diagnostics** diagnostics, void (*work)(const void*),
                   const void* context) noexcept;

template <class Work>
swell_status guard(swell_diagnostics** diagnostics, const Work& work) noexcept {
  return guard(diagnostics, [](const void* self) { (*static_cast<const Work*>(self))(); }, &work);
}

/// Throws a usage error unless the condition holds.
void require(bool condition, std::string_view rule);

/// Copies a struct that starts with its size. `firstSize` is what it had in version 1 of the API.
void copySized(void* known, size_t knownSize, const void* given, size_t firstSize,
               std::string_view name);

template <class T>
T readSized(const T* given, size_t firstSize, std::string_view name) {
  T known{};
  copySized(&known, sizeof known, given, firstSize, name);
  return known;
}

template <class T>
std::span<const T> arrayOf(const T* first, size_t count, std::string_view name) {
  require(first != nullptr || count == 0, fmt::format("{} is null, but its size is not 0", name));
  return {first, count};
}

inline std::span<const uint8_t> bytesOf(const void* data, size_t size, std::string_view name) {
  return arrayOf(static_cast<const uint8_t*>(data), size, name);
}

inline std::string textOf(const char* text) {
  return text ? text : "";
}

} // namespace swell::api

/// The size of a struct as far as the end of one of its fields.
#define SWELL_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(type::field))
