// Statuses, diagnostics and sized structs.
#include "api/boundary.h"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <stdexcept>

/// Compiling and running stop at the first error, so a list has one entry.
struct swell_diagnostics {
  swell::api::Failure failure;
  swell_diagnostic view{};
};

namespace swell::api {
namespace {

/// No struct will grow to this, so a larger size was never set.
constexpr size_t kLargestStruct = 4096;

/// The constant folder and the emulator use the host's arithmetic, and a caller may have it round
/// another way, flush denormals or trap. Threads inherit the environment of the one that makes
/// them.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
};

Failure currentFailure() {
  try {
    throw;
  } catch (Failure& failure) {
    return std::move(failure);
  } catch (const Error& error) {
    return {SWELL_ERROR_INPUT, error.what()};
  } catch (const std::bad_alloc&) {
    return {SWELL_ERROR_MEMORY, "out of memory"};
  } catch (const std::length_error&) {
    return {SWELL_ERROR_MEMORY, "out of memory"};
  } catch (const std::exception& error) {
    return {SWELL_ERROR_INTERNAL, fmt::format("internal error: {}", error.what())};
  }
}

swell_status report(Failure failure, swell_diagnostics** diagnostics) {
  // SWELL_CHECK throws an ordinary Error, which may have been given a place and a prefix since.
  if (failure.status == SWELL_ERROR_INPUT &&
      failure.message.find("); please report it") != std::string::npos)
    failure.status = SWELL_ERROR_INTERNAL;
  if (!diagnostics)
    return failure.status;
  if (failure.text.empty())
    failure.text = fmt::format("error: {}\n", failure.message);
  auto* list = new swell_diagnostics{std::move(failure)};
  const Failure& kept = list->failure;
  list->view = {.severity = SWELL_SEVERITY_ERROR,
                .line = kept.line,
                .column = kept.column,
                .file = kept.file.c_str(),
                .message = kept.message.c_str(),
                .text = kept.text.c_str()};
  *diagnostics = list;
  return kept.status;
}

} // namespace

swell_status guard(swell_diagnostics** diagnostics, void (*work)(const void*),
                   const void* context) noexcept {
  if (diagnostics)
    *diagnostics = nullptr;
  DefaultFloatEnvironment environment;
  try {
    try {
      work(context);
      return SWELL_OK;
    } catch (...) {
      return report(currentFailure(), diagnostics);
    }
  } catch (const std::bad_alloc&) {
    return SWELL_ERROR_MEMORY;
  } catch (...) {
    return SWELL_ERROR_INTERNAL;
  }
}

void require(bool condition, std::string_view rule) {
  if (!condition)
    throw Failure{SWELL_ERROR_USAGE, std::string(rule)};
}

void copySized(void* known, size_t knownSize, const void* given, size_t firstSize,
               std::string_view name) {
  require(given != nullptr, fmt::format("the {} is null", name));
  size_t size = *static_cast<const size_t*>(given);
  require(size >= firstSize && size <= kLargestStruct,
          fmt::format("the struct_size of the {} must be its sizeof", name));
  size_t shared = std::min(size, knownSize);
  require(std::ranges::all_of(bytesOf(given, size, name).subspan(shared),
                              [](uint8_t byte) { return byte == 0; }),
          fmt::format("the {} sets a field that is newer than this library", name));
  std::memcpy(known, given, shared);
}

} // namespace swell::api

size_t swell_diagnostics_count(const swell_diagnostics* diagnostics) {
  return diagnostics ? 1 : 0;
}

const swell_diagnostic* swell_diagnostics_get(const swell_diagnostics* diagnostics, size_t index) {
  return index < swell_diagnostics_count(diagnostics) ? &diagnostics->view : nullptr;
}

void swell_diagnostics_free(swell_diagnostics* diagnostics) {
  delete diagnostics;
}
