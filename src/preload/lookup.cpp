#include "preload/lookup.h"

#include <dlfcn.h>
#include <link.h>
#include <string>

namespace swell::exec {
namespace {

bool namesHip(const char* path) {
  const std::string_view text = path != nullptr ? path : "";
  return text.substr(text.rfind('/') + 1).starts_with("libamdhip64");
}

void* thisLibrary() {
  static void* const library = [] {
    Dl_info own{};
    dladdr(reinterpret_cast<void*>(namesHip), &own);
    return dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return library;
}

} // namespace

void* findInHip(const char* name) {
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* result) {
        if (!namesHip(library->dlpi_name))
          return 0;
        *static_cast<std::string*>(result) = library->dlpi_name;
        return 1;
      },
      &path);
  // The handle is never closed, as the caller keeps the address.
  return findSymbol(path.empty() ? RTLD_NEXT : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD), name);
}

bool isInHip(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) != 0 && namesHip(library.dli_fname);
}

void* substitute(void* library, const char* name) {
  void* own = findSymbol(thisLibrary(), name);
  // This look-up comes last, because dlerror() must speak of it.
  void* found = findSymbol(library, name);
  if (own == nullptr || found == nullptr)
    return found;
  return std::string_view(name).starts_with("hsa_") || isInHip(found) ? own : found;
}

} // namespace swell::exec
