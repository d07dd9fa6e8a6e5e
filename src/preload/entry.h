// What the library's exported functions share. HSA's handles are structures of one 64-bit word,
// which C passes as it does the pointers and enumerations that stand for them here.
#pragma once

#include "exec/gpu.h"
#include "exec/status.h"

#include <cstring>

#define SWELL_EXPORT extern "C" __attribute__((visibility("default")))

namespace swell::exec {

/// Null until hsa_init.
Gpu* startedGpu();
/// Whether this process is a copy, made by fork(), of one that had started the GPU. It has none of
/// the threads, and the user is told so.
bool refuseOrphan();

/// Turns the exception in flight into a status, and prints it if it is an error of swell's.
Status statusOfException(const char* function) noexcept;

/// Calls `body` with the GPU. It may return a status.
template <class Body>
Status guarded(Body body, const char* function = __builtin_FUNCTION()) noexcept {
  Gpu* gpu = startedGpu();
  if (gpu == nullptr)
    return Status::NotInitialized;
  try {
    if constexpr (std::is_void_v<decltype(body(*gpu))>) {
      body(*gpu);
      return Status::Success;
    } else {
      return body(*gpu);
    }
  } catch (...) {
    return statusOfException(function);
  }
}

/// Writes a result, whose type must be spelled out.
template <class T>
void put(void* result, const std::type_identity_t<T>& value) {
  require(result != nullptr);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer.
  std::memcpy(result, &value, sizeof value);
}

/// Fills `size` bytes, with zeros after the text.
void putText(void* result, std::string_view text, size_t size);

[[noreturn]] void unknownAttribute(uint32_t attribute);

inline void requireAgent(Agent agent) {
  require(agent == Agent::Cpu || agent == Agent::Gpu, Status::InvalidAgent);
}

/// Stops at the first status that is not success, and returns it.
template <class Range, class Visit>
Status iterate(const Range& range, Visit visit) {
  for (const auto& element : range)
    if (const Status status = visit(element); status != Status::Success)
      return status;
  return Status::Success;
}

} // namespace swell::exec
