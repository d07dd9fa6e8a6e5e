// The compiler as one call: IR in, a file's contents out.
#pragma once

#include "driver/observer.h"
#include "driver/pipeline.h"
#include "elf/emit.h"
#include "elf/kernel_metadata.h"
#include "read/link.h"

namespace swell {

struct CompileOptions {
  ReadOptions read;
  std::string name = "the first input"; ///< For the linker's messages.
  /// Further inputs, and libraries. In a LinkError they count from 1.
  std::vector<LinkInput> linked;
  OutputKind output = OutputKind::Loadable;
  std::vector<std::string> printBefore; ///< Pass names, or "all".
  std::vector<std::string> printAfter;
  bool timePasses = false;
  bool isMir = false; ///< The input is MIR, and not LLVM IR.
  PassSelection passes;
  bool simplifyMir = false;
  /// Any multiply may fuse with an addition, as if both had the flag `contract`.
  bool contractsAll = false;
  /// Threads for the module's functions; 0 is one for each processor. The output is the same.
  unsigned jobs = 1;
  bool keepsAssembly = false; ///< In CompileDetails, where the output is an object.
  /// Called before a function's first pass, and after each. Every function then lives to the end.
  PassObserver afterPass;
  CompileObserver* reporter = nullptr;
};

/// What a library's caller wants to know besides the output.
struct CompileDetails {
  Subtarget target;
  std::string assembly;
  std::vector<KernelMetadata> kernels; ///< Only HSA has any.
};

/// `text` can be bitcode too.
/// Throws Error if the input is wrong. What the options ask to print is appended to `log`.
std::string compile(std::string_view text, const CompileOptions& options, std::string& log,
                    CompileDetails* details = nullptr);

} // namespace swell
