#include "preload/lookup.h"

#include <dlfcn.h>
#include <link.h>
#include <string>

namespace swell::exec {
namespace {

bool isPathOf(Library library, const char* path) {
  const std::string_view text = path != nullptr ? path : "";
  return text.substr(text.rfind('/') + 1)
      .starts_with(library == Library::Hip ? "libamdhip64" : "libamd_comgr");
}

void* thisLibrary() {
  static void* const handle = [] {
    Dl_info own{};
    dladdr(reinterpret_cast<void*>(isPathOf), &own);
    return dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return handle;
}

} // namespace

void* findIn(Library library, const char* name) {
  struct Search {
    Library library;
    std::string path;
  } search{library};
  dl_iterate_phdr(
      [](dl_phdr_info* loaded, size_t, void* data) {
        auto& [wanted, path] = *static_cast<Search*>(data);
        if (!isPathOf(wanted, loaded->dlpi_name))
          return 0;
        path = loaded->dlpi_name;
        return 1;
      },
      &search);
  // The handle is never closed, as the caller keeps the address.
  return findSymbol(
      search.path.empty() ? RTLD_NEXT : dlopen(search.path.c_str(), RTLD_LAZY | RTLD_NOLOAD), name);
}

bool isIn(Library library, const void* address) {
  Dl_info owner{};
  return dladdr(address, &owner) != 0 && isPathOf(library, owner.dli_fname);
}

void* substitute(void* handle, const char* name) {
  void* own = findSymbol(thisLibrary(), name);
  // This look-up comes last, because dlerror() must speak of it.
  void* found = findSymbol(handle, name);
  if (own == nullptr || found == nullptr)
    return found;
  const bool standsIn = std::string_view(name).starts_with("hsa_") || isIn(Library::Hip, found) ||
                        isIn(Library::Comgr, found);
  return standsIn ? own : found;
}

} // namespace swell::exec
