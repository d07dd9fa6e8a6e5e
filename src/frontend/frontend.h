// The front end: LLVM IR in, generic Machine IR out.
#pragma once

#include "mir/module.h"

namespace swell {

struct ReadOptions {
  std::string cpu;                ///< Empty for the IR's "target-cpu".
  std::string features;           ///< As -mattr gives them. They override the IR's.
  std::string triple;             ///< Empty for the IR's.
  unsigned codeObjectVersion = 0; ///< 0 for the IR's, or else the newest.
  unsigned optimizationLevel = 2;
};

/// Reads LLVM IR text. Arguments, calls and returns are still G_ARGUMENT, G_CALL and G_RETURN.
/// The module keeps no reference to the text. Throws Error on bad or unsupported input.
std::unique_ptr<Module> readModule(std::string_view text, const ReadOptions& options);

/// Inlines, lays out LDS and applies the calling convention. After it, functions can be compiled
/// independently. Unused internal functions and all LDS variables are left as declarations that
/// nothing refers to.
void lowerModule(Module& module);

} // namespace swell
