// The front end: LLVM IR in, generic Machine IR out.
#pragma once

#include "mir/module.h"

namespace swell {

struct LineTable;

struct ReadOptions {
  std::string cpu;                ///< Empty for the IR's "target-cpu".
  std::string features;           ///< As -mattr gives them. They override the IR's.
  std::string triple;             ///< Empty for the IR's.
  unsigned codeObjectVersion = 0; ///< 0 for the IR's, or else the newest.
  unsigned optimizationLevel = 2;
  bool usesTypeTags = true; ///< Whether !tbaa is read.
  /// MIR files describe every function that their IR defines, used or not.
  bool readsUnusedBodies = true;
  LineTable* lines = nullptr; ///< If there is one, it receives what !dbg says.
};

/// Reads LLVM IR text, which `LinkedModule` makes of bitcode and of several inputs.
/// Arguments, calls and returns are still G_ARGUMENT, G_CALL and G_RETURN.
/// The module keeps no reference to the text. Throws Error on bad or unsupported input.
std::unique_ptr<Module> readModule(std::string_view text, const ReadOptions& options);

} // namespace swell
