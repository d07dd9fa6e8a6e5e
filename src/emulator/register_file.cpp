// Names registers in fault messages.
#include "emulator/register_file.h"

#include <fmt/core.h>

namespace swell::emulator {

std::string registerName(unsigned number) {
  if (number >= kFirstVgpr + kFirstAgpr) {
    return fmt::format("a{}", number - kFirstVgpr - kFirstAgpr);
  }
  if (number >= kTrapTemporaries && number < kScc) {
    return fmt::format("ttmp{}", number - kTrapTemporaries);
  }
  if (number >= kFirstVgpr) {
    return fmt::format("v{}", number - kFirstVgpr);
  }
  switch (number) {
  case kVcc:
    return "vcc_lo";
  case kVcc + 1:
    return "vcc_hi";
  case kM0:
    return "m0";
  case kExec:
    return "exec_lo";
  case kExec + 1:
    return "exec_hi";
  case kFlatScratch:
    return "flat_scratch_lo";
  case kFlatScratch + 1:
    return "flat_scratch_hi";
  default:
    return fmt::format("s{}", number);
  }
}

} // namespace swell::emulator
