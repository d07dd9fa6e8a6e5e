// Finds the device code in the files of a build: executables, shared libraries, host objects,
// archives and bundles.
#pragma once

#include "elf/bundles.h"

namespace swell {

/// An ELF file for any machine, an archive or a bundle.
bool looksLikeBinary(std::string_view bytes);

/// Calls `visit` with each code object or bitcode for an AMD GPU, and with the archive's member
/// that has it, if any. A code object holds itself, with an empty id.
void readFatBinary(std::string_view bytes, UnpackingBudget& budget,
                   const std::function<void(std::string_view member, const BundleEntry&)>& visit);

/// Calls `visit` with each member's name and contents, and returns whether it is an archive.
bool readArchive(std::string_view bytes,
                 const std::function<void(std::string_view, std::string_view)>& visit);

} // namespace swell
