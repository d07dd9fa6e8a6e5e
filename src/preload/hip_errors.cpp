// HIP's runtime has no way from a kernel's fault to an error: it aborts the program. So the
// functions that wait for the device, or ask after it, are wrapped. As in CUDA, they all fail from
// a fault until hipDeviceReset.
#include "preload/entry.h"
#include "preload/lookup.h"

#include <fmt/core.h>

namespace swell::exec {
namespace {

enum class HipError : int { Success, NotInitialized = 3, LaunchFailure = 719 };

/// Every argument of these functions is an integer or a pointer, and is only passed on.
using Word = uintptr_t;

template <class... Arguments>
HipError callHip(std::atomic<void*>& function, const char* name, Arguments... arguments) {
  if (refuseOrphan())
    return HipError::NotInitialized;
  if (function == nullptr)
    function = findIn(Library::Hip, name);
  if (function == nullptr) {
    complain(fmt::format("{}: the program has no HIP runtime that defines this", name));
    return HipError::NotInitialized;
  }
  return reinterpret_cast<HipError (*)(Arguments...)>(function.load())(arguments...);
}

HipError withFault(HipError error) {
  const Gpu* gpu = startedGpu();
  return gpu != nullptr && gpu->hasFaulted() ? HipError::LaunchFailure : error;
}

/// The runtime unmaps managed memory without telling HSA.
HipError freeMemory(std::atomic<void*>& function, const char* name, void* start) {
  if (refuseOrphan())
    return HipError::NotInitialized;
  Gpu* gpu = startedGpu();
  const uint64_t range = gpu != nullptr ? gpu->managedMemory.identify(start) : 0;
  const HipError error = callHip(function, name, start);
  if (range != 0 && error == HipError::Success)
    gpu->managedMemory.forget(start, range);
  return withFault(error);
}

} // namespace

SWELL_EXPORT HipError hipDeviceReset() {
  static std::atomic<void*> function;
  const HipError error = callHip(function, __func__);
  if (Gpu* gpu = startedGpu(); gpu != nullptr && error == HipError::Success)
    gpu->reset();
  return error;
}

SWELL_EXPORT HipError hipFree(void* start) {
  static std::atomic<void*> function;
  return freeMemory(function, __func__, start);
}

SWELL_EXPORT HipError hipHostFree(void* start) {
  static std::atomic<void*> function;
  return freeMemory(function, __func__, start);
}

#define SWELL_WRAP(name, parameters, ...)                                                          \
  SWELL_EXPORT HipError name parameters {                                                          \
    static std::atomic<void*> function;                                                            \
    return withFault(callHip(function, #name __VA_OPT__(, ) __VA_ARGS__));                         \
  }
#define SWELL_WRAP_0(name) SWELL_WRAP(name, ())
#define SWELL_WRAP_1(name) SWELL_WRAP(name, (Word a), a)
#define SWELL_WRAP_3(name) SWELL_WRAP(name, (Word a, Word b, Word c), a, b, c)
#define SWELL_WRAP_4(name) SWELL_WRAP(name, (Word a, Word b, Word c, Word d), a, b, c, d)
#define SWELL_WRAP_5(name) SWELL_WRAP(name, (Word a, Word b, Word c, Word d, Word e), a, b, c, d, e)
#define SWELL_WRAP_7(name)                                                                         \
  SWELL_WRAP(name, (Word a, Word b, Word c, Word d, Word e, Word f, Word g), a, b, c, d, e, f, g)

SWELL_WRAP_0(hipCtxSynchronize)
SWELL_WRAP_0(hipDeviceSynchronize)
SWELL_WRAP_0(hipExtGetLastError)
SWELL_WRAP_0(hipGetLastError)
SWELL_WRAP_0(hipPeekAtLastError)
SWELL_WRAP_1(hipEventQuery)
SWELL_WRAP_1(hipEventSynchronize)
SWELL_WRAP_1(hipStreamQuery)
SWELL_WRAP_1(hipStreamQuery_spt)
SWELL_WRAP_1(hipStreamSynchronize)
SWELL_WRAP_1(hipStreamSynchronize_spt)
SWELL_WRAP_1(hipDrvMemcpy2DUnaligned)
SWELL_WRAP_1(hipDrvMemcpy3D)
SWELL_WRAP_1(hipMemcpy3D)
SWELL_WRAP_1(hipMemcpy3D_spt)
SWELL_WRAP_1(hipMemcpyParam2D)
SWELL_WRAP_3(hipEventElapsedTime)
SWELL_WRAP_3(hipMemcpyDtoD)
SWELL_WRAP_3(hipMemcpyDtoH)
SWELL_WRAP_3(hipMemcpyHtoD)
SWELL_WRAP_3(hipMemset)
SWELL_WRAP_3(hipMemset_spt)
SWELL_WRAP_4(hipMemcpy)
SWELL_WRAP_4(hipMemcpy_spt)
SWELL_WRAP_5(hipMemcpyAsync)
SWELL_WRAP_5(hipMemcpyAsync_spt)
SWELL_WRAP_5(hipMemcpyFromSymbol)
SWELL_WRAP_5(hipMemcpyFromSymbol_spt)
SWELL_WRAP_5(hipMemcpyPeer)
SWELL_WRAP_5(hipMemcpyToSymbol)
SWELL_WRAP_5(hipMemcpyToSymbol_spt)
SWELL_WRAP_5(hipMemcpyWithStream)
SWELL_WRAP_7(hipMemcpy2D)
SWELL_WRAP_7(hipMemcpy2D_spt)

} // namespace swell::exec
