// The host's vector unit, chosen at run time. Work on a block of lanes is written once, as plain
// loops that the compiler vectorises, and compiled for each level of the host's instruction set.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <new>
#include <string_view>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace swell::emulator {

constexpr unsigned kBlockLanes = 32;
constexpr size_t kHostVectorBytes = 64;

/// One dword for each lane of a block.
struct alignas(kHostVectorBytes) LaneDwords : std::array<uint32_t, kBlockLanes> {};

template <class T>
struct VectorAligned {
  using value_type = T;

  VectorAligned() = default;
  template <class U>
  explicit VectorAligned(const VectorAligned<U>&) {}

  T* allocate(size_t count) {
    return static_cast<T*>(operator new(count * sizeof(T), std::align_val_t{kHostVectorBytes}));
  }
  void deallocate(T* items, size_t) { operator delete(items, std::align_val_t{kHostVectorBytes}); }
  bool operator==(const VectorAligned&) const = default;
};
using AlignedDwords = std::vector<uint32_t, VectorAligned<uint32_t>>;

/// Every level gives the same bits.
enum class HostLevel : uint8_t { Baseline, Avx2, Avx512 };
constexpr size_t kHostLevels = 3;

/// The best that the host has, up to the limit.
HostLevel findHostLevel();
/// For the whole process, if no instruction has run yet. The name is "baseline", "avx2" or
/// "avx512".
void limitHostLevel(std::string_view name);

inline HostLevel hostLevel() {
  static const HostLevel kLevel = findHostLevel();
  return kLevel;
}

/// One function, compiled for each level.
template <class Function>
struct Versions {
  std::array<Function*, kHostLevels> functions{};

  explicit operator bool() const { return functions[0] != nullptr; }
  Function* operator[](HostLevel level) const { return functions[static_cast<size_t>(level)]; }
  Function* best() const { return (*this)[hostLevel()]; }
};

#ifndef __x86_64__
constexpr bool kHasHigherLevels = false;
#else
constexpr bool kHasHigherLevels = true;
#define SWELL_AVX2 gnu::target("avx2,fma,bmi,bmi2,lzcnt,popcnt")
#define SWELL_AVX512                                                                               \
  gnu::target("avx2,fma,bmi,bmi2,lzcnt,popcnt,avx512f,avx512vl,avx512bw,avx512dq,avx512cd")
#endif

/// For a loop whose results may overlap its sources, but only lane for lane.
#ifdef __clang__
#define SWELL_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define SWELL_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace detail {

template <class Kernel, class Function>
struct Compiled;

template <class Kernel, class Result, class... Arguments>
struct Compiled<Kernel, Result(Arguments...)> {
  [[gnu::flatten]] static Result baseline(Arguments... arguments) {
    return Kernel::template run<HostLevel::Baseline>(arguments...);
  }
#ifdef __x86_64__
  [[gnu::flatten, SWELL_AVX2]] static Result avx2(Arguments... arguments) {
    return Kernel::template run<HostLevel::Avx2>(arguments...);
  }
  [[gnu::flatten, SWELL_AVX512]] static Result avx512(Arguments... arguments) {
    return Kernel::template run<HostLevel::Avx512>(arguments...);
  }
  static constexpr Versions<Result(Arguments...)> kAll{{ baseline, avx2, avx512 }};
#else
  static constexpr Versions<Result(Arguments...)> kAll{{baseline, baseline, baseline}};
#endif
};

} // namespace detail

/// Of `Kernel::run<HostLevel>`. Whatever that calls is compiled into it, unless it is `noinline` or
/// in another file.
template <class Kernel>
constexpr auto kVersions =
    detail::Compiled<Kernel, decltype(Kernel::template run<HostLevel::Baseline>)>::kAll;

/// All ones or zero. Loops over lanes choose with these, since a branch would keep them scalar.
constexpr uint32_t spread(bool condition) {
  return condition ? UINT32_MAX : 0;
}

inline constexpr LaneDwords kLaneBits = [] {
  LaneDwords bits{};
  for (unsigned lane = 0; lane < kBlockLanes; ++lane)
    bits[lane] = 1U << lane;
  return bits;
}();

constexpr uint32_t spreadLane(uint32_t mask, unsigned lane) {
  return spread((mask & kLaneBits[lane]) != 0);
}

/// The mask of the lanes that hold all ones. The others must hold zero.
template <HostLevel Level>
uint32_t packLanes(const LaneDwords& flags) {
  uint32_t mask = 0;
  for (unsigned lane = 0; lane < kBlockLanes; ++lane)
    mask |= flags[lane] & kLaneBits[lane];
  return mask;
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics): compilers do not find these instructions.
template <>
[[SWELL_AVX2]] inline uint32_t packLanes<HostLevel::Avx2>(const LaneDwords& flags) {
  uint32_t mask = 0;
  for (unsigned lane = 0; lane < kBlockLanes; lane += 8)
    mask |= static_cast<uint32_t>(
                _mm256_movemask_ps(_mm256_load_ps(reinterpret_cast<const float*>(&flags[lane]))))
            << lane;
  return mask;
}

template <>
[[SWELL_AVX512]] inline uint32_t packLanes<HostLevel::Avx512>(const LaneDwords& flags) {
  return _mm512_movepi32_mask(_mm512_load_si512(flags.data())) |
         uint32_t{_mm512_movepi32_mask(_mm512_load_si512(&flags[16]))} << 16;
}
// NOLINTEND(portability-simd-intrinsics)
#endif

constexpr uint32_t blend(uint32_t old, uint32_t value, uint32_t bits) {
  return old ^ ((old ^ value) & bits);
}

/// Writes the `bits` of each active lane.
inline void writeDwords(uint32_t* lanes, const LaneDwords& values, uint32_t active,
                        uint32_t bits = UINT32_MAX) {
  SWELL_INDEPENDENT_LANES
  for (unsigned lane = 0; lane < kBlockLanes; ++lane)
    lanes[lane] = blend(lanes[lane], values[lane], spreadLane(active, lane) & bits);
}

} // namespace swell::emulator
