// What an instruction throws when it cannot go on. The scheduler catches it and adds the kernel,
// the wave and the instruction.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

namespace swell::emulator {

struct Fault : std::runtime_error {
  explicit Fault(const std::string& message, std::optional<unsigned> faultingLane = std::nullopt)
      : std::runtime_error(message), lane(faultingLane) {}

  std::optional<unsigned> lane;
  /// The address of an earlier instruction that had a part in it, such as a load not waited for.
  std::optional<uint64_t> earlier;
};

} // namespace swell::emulator
