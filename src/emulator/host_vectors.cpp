#include "emulator/host_vectors.h"

#include "support/error.h"

#include <algorithm>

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

HostLevel highestLevel = HostLevel::Avx512;

} // namespace

HostLevel findHostLevel() {
  return std::min(bestLevel(), highestLevel);
}

void limitHostLevel(std::string_view name) {
  constexpr std::array<std::string_view, kHostLevels> kNames{"baseline", "avx2", "avx512"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end())
    fail("the host's vectors must be baseline, avx2 or avx512");
  highestLevel = static_cast<HostLevel>(found - kNames.begin());
}

} // namespace swell::emulator
