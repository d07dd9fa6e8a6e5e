#include "emulator/float_format.h"

#include <array>
#include <cfenv>
#include <cstddef>

namespace swell::emulator {

HostRounding::HostRounding(Rounding rounding) {
  static constexpr std::array kHostModes{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  std::fesetround(kHostModes[static_cast<std::size_t>(rounding)]);
}

HostRounding::~HostRounding() {
  std::fesetround(FE_TONEAREST);
}

} // namespace swell::emulator
