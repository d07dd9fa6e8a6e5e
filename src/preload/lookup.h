// Finding the program's own copies of AMD's libraries, however they were loaded.
#pragma once

#include <cstdint>

namespace swell::exec {

enum class Library : uint8_t { Hip, Comgr };

/// What dlsym would give without this library.
void* findSymbol(void* handle, const char* name);

/// That library's definition of a function, or null.
void* findIn(Library library, const char* name);
bool isIn(Library library, const void* address);

/// What dlsym gives for a name that it finds through `handle`: this library's function, if it has
/// one to stand in for that.
void* substitute(void* handle, const char* name);

} // namespace swell::exec
