// Target triples: `amdgcn-...`, and from LLVM 23 `amdgpu-...` and `amdgpu9.42-...`, whose
// sub-architecture names a processor or a family of them.
#pragma once

#include "support/error.h"
#include "target/processor.h"

#include <optional>
#include <string>

namespace swell {

/// "9.42" or "11", or empty if the triple has none. Nothing, if it is for another architecture.
std::optional<std::string_view> subArchitectureOf(std::string_view triple);

/// The processor that a sub-architecture stands for, which for a family is its generic processor.
/// Empty for no sub-architecture, and for the families before GFX9, which have none.
std::string impliedProcessor(std::string_view subArchitecture);

/// Can IR for this sub-architecture be compiled for the processor?
bool suitsSubArchitecture(const Processor& processor, std::string_view subArchitecture);

/// As with llc, the processor's layout takes the place of a module's. Throws if the module's gives
/// `null` another meaning.
void checkDataLayout(std::string_view layout, SourceLocation location);

Os systemOf(std::string_view triple);

} // namespace swell
