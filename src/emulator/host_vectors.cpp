#include "emulator/host_vectors.h"

#include "support/error.h"

#include <algorithm>
#include <cstdlib>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace swell::emulator {
namespace {

#ifdef __x86_64__
/// __builtin_cpu_supports would ask at every start of the program, and in a virtual machine each
/// CPUID is a trap.
[[gnu::target("xsave")]] HostLevel bestLevel() {
  const auto all = [](uint64_t bits, uint64_t wanted) { return (bits & wanted) == wanted; };
  constexpr uint64_t kAvxState = 0x6;
  constexpr uint64_t kAvx512State = 0xe6;
  unsigned unused = 0;
  unsigned basic = 0;
  unsigned extended = 0;
  __get_cpuid(1, &unused, &unused, &basic, &unused);
  __get_cpuid_count(7, 0, &unused, &extended, &unused, &unused);
  // Whatever has BMI2 has LZCNT.
  if (!all(basic, bit_OSXSAVE | bit_FMA | bit_POPCNT) ||
      !all(extended, bit_AVX2 | bit_BMI | bit_BMI2) || !all(_xgetbv(0), kAvxState))
    return HostLevel::Baseline;
  return all(extended, bit_AVX512F | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ | bit_AVX512CD) &&
                 all(_xgetbv(0), kAvx512State)
             ? HostLevel::Avx512
             : HostLevel::Avx2;
}
#else
HostLevel bestLevel() {
  return HostLevel::Baseline;
}
#endif

} // namespace

HostLevel findHostLevel() {
  constexpr std::array<std::string_view, kHostLevels> kNames{"baseline", "avx2", "avx512"};
  const char* given = std::getenv("SWELL_HOST_VECTORS");
  if (given == nullptr)
    return bestLevel();
  const auto* name = std::ranges::find(kNames, given);
  if (name == kNames.end())
    fail("SWELL_HOST_VECTORS must be baseline, avx2 or avx512");
  return std::min(bestLevel(), static_cast<HostLevel>(name - kNames.begin()));
}

} // namespace swell::emulator
