// Preloading does not reach a program that opens one of AMD's libraries and asks it for a function,
// so dlsym itself is wrapped.
//
// RTLD_NEXT and RTLD_DEFAULT depend on who calls, so other look-ups must go on by a tail call. This
// file is therefore always optimised, and never instrumented: sanitizers call it as they start.
#include "preload/lookup.h"

#include <atomic>
#include <dlfcn.h>

namespace swell::exec {
namespace {

using Lookup = void* (*)(void*, const char*) noexcept;

Lookup realLookup() {
  static std::atomic<Lookup> real;
  if (real == nullptr)
    real = reinterpret_cast<Lookup>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
  return real;
}

/// Not strncmp, which a sanitizer may be in the middle of looking up.
bool startsWith(const char* name, const char* prefix) {
  while (*prefix != 0 && *name == *prefix)
    ++name, ++prefix;
  return *prefix == 0;
}

} // namespace

void* findSymbol(void* library, const char* name) {
  return realLookup()(library, name);
}

extern "C" __attribute__((visibility("default"))) void* dlsym(void* library,
                                                              const char* name) noexcept {
  if (library != RTLD_NEXT && library != RTLD_DEFAULT &&
      (startsWith(name, "hip") || startsWith(name, "hsa_") || startsWith(name, "amd_comgr_")))
    return substitute(library, name);
  return realLookup()(library, name);
}

} // namespace swell::exec
