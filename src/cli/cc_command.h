// `swell cc`, a compiler launcher. Clang's driver stays in charge of the build. It is told to leave
// device code as unoptimised bitcode, and finds swell where it looks for lld, to link that.
#pragma once

#include "cli/child_process.h"

namespace swell {

/// What swell does when it is run as `name`, which is lld or ld.lld.
void actAsLinker(std::string_view name, const Words& arguments);

/// The words that name the compiler, and its own COMPILER_PATH, for finding the real linker.
constexpr const char* kCompilerVariable = "SWELL_CC_COMPILER";
/// A flag for the device's linker. It makes a link that misses swell fail, and ccache tell versions
/// apart.
constexpr std::string_view kLinkerMark = "--swell=";

/// Prints a notice that LLVM does the work, or throws if SWELL_FALLBACK is 0.
void fallBack(std::string_view what, std::string_view reason);

} // namespace swell
