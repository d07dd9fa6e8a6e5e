// Finding the program's own HIP runtime, however it was loaded.
#pragma once

namespace swell::exec {

/// What dlsym would give without this library.
void* findSymbol(void* library, const char* name);

/// The runtime's definition of a function, or null.
void* findInHip(const char* name);
bool isInHip(const void* address);

/// What dlsym gives for a name that it finds in `library`: this library's function, if it has one.
void* substitute(void* library, const char* name);

} // namespace swell::exec
