// One seed's program, the way that it is built and launched, and the three ways to get its result.
#pragma once

#include "target/processor.h"

#include <span>
#include <string>
#include <vector>

namespace swell::fuzz {

struct Trial {
  uint64_t seed = 0;
  Subtarget target;
  unsigned level = 0;
  unsigned groups = 0;
  unsigned block = 0;
  /// It has matrix loops, whole waves, and may need more than 256 registers.
  bool hasMatrices = false;
  /// It is written as clang writes before any LLVM pass.
  bool isUnoptimized = false;
  std::string program;
  /// If it is not empty, swell compiles this in the program's place.
  std::string afterOpt;

  /// Chooses all but the program.
  Trial(uint64_t seed, bool wantsUnoptimized);
  std::string features() const;
  /// The flags that make swell or llc build it.
  std::string flags() const;
};

/// A kernel `@test` that ends and has no undefined behaviour, with its callees.
std::string generateProgram(const Trial& trial);

// These four throw Error.
/// What `opt-22 -O2` makes of the program.
std::string optimizeWithLlvm(const Trial& trial, const std::string& folder);
/// With the verifier after each pass, the allocation checker, and `swell check`.
std::string buildWithSwell(const Trial& trial);
std::string buildWithLlc(const Trial& trial, const std::string& folder);
/// Returns the output buffer.
std::string emulate(const Trial& trial, std::string_view codeObject);

/// One process runs them all. A result is empty if lli could not run that program.
/// Most of the host's own faults are in its DAG combiner, though it refuses more programs without.
std::vector<std::string> runOnHost(std::span<const Trial> trials, const std::string& folder,
                                   bool combines = true);

} // namespace swell::fuzz
