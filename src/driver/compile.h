// The compiler as one call: text in, a file's contents out.
#pragma once

#include "driver/pipeline.h"
#include "object/emit.h"

namespace swell {

struct CompileOptions {
  ReadOptions read;
  OutputKind output = OutputKind::Loadable;
  std::vector<std::string> printBefore; ///< Pass names, or "all".
  std::vector<std::string> printAfter;
  bool timePasses = false;
  bool isMir = false; ///< The input is MIR, and not LLVM IR.
  PassSelection passes;
  bool simplifyMir = false;
};

/// Throws Error if the input is wrong. What the options ask to print is appended to `log`.
std::string compile(std::string_view text, const CompileOptions& options, std::string& log);

} // namespace swell
