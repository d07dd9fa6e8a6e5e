// Bitcode has no lines, so messages and reports name a global and count its instructions.
#pragma once

#include "read/link.h"

namespace swell::bitcode {

/// "@f, block 2, instruction 5: call @g", or as much of that as a location has.
std::string describePlace(std::string_view bytes, uint32_t place);

/// Lists the globals whose locations are in the sorted `wanted`, with their instructions.
void outline(InputListing& listing, std::string_view bytes, uint32_t base,
             std::span<const uint32_t> wanted);

} // namespace swell::bitcode
