// What `swell exec` tells its library, in the program and in every child of it.
#pragma once

#include "target/processor.h"

#include <string>

namespace swell::exec {

/// It holds words of the form NAME=VALUE, with spaces between.
constexpr const char* kOptionsVariable = "SWELL_EXEC";
/// The absolute path of the profile, if there is to be one.
constexpr const char* kProfileVariable = "SWELL_EXEC_PROFILE";

struct Options {
  /// A processor, and any settings of a target ID.
  std::string mcpu = "gfx1100";
  /// For the work-groups of one launch; 0 is one for each processor.
  unsigned threads = 0;
  /// The most instructions that may run without a work-group finishing.
  uint64_t instructionLimit = UINT64_MAX;
  bool allowsRaces = false;
  /// For runtime::parseChecks.
  std::string checks;
  uint32_t shuffleSeed = 0;
};

std::string formatOptions(Options options);
/// Throws on a word that it does not know.
Options parseOptions(std::string_view text);

/// The GPU that `mcpu` names. Unless that says otherwise, it has SRAM ECC on and XNACK off.
Subtarget parseDevice(std::string_view mcpu);
/// Such as "gfx942:sramecc+:xnack-".
std::string targetIdOf(const Subtarget& device);

} // namespace swell::exec
