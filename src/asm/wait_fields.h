// The immediates of s_waitcnt, s_waitcnt_depctr and s_delay_alu.
#pragma once

#include "support/bits.h"
#include "target/processor.h"

#include <string_view>

namespace swell {

struct ImmediateField {
  std::string_view name;
  uint8_t shift;
  uint8_t width;

  constexpr unsigned max() const { return lowBits(width); }
  constexpr unsigned get(unsigned immediate) const { return immediate >> shift & max(); }
  constexpr unsigned with(unsigned immediate, unsigned value) const {
    return (immediate & ~(max() << shift)) | value << shift;
  }
};

/// A counter at its largest value is not waited for.
namespace waitcnt {
// GFX11's layout.
constexpr ImmediateField kVectorMemory{"vmcnt", 10, 6};
constexpr ImmediateField kExport{"expcnt", 0, 3};
constexpr ImmediateField kLdsAndScalar{"lgkmcnt", 4, 6};
constexpr unsigned kNoWait = 0xfff7;

struct Counts {
  unsigned vectorMemory = 0;
  unsigned exports = 0;
  unsigned ldsAndScalar = 0;

  bool operator==(const Counts&) const = default;
};

struct NamedCounter {
  std::string_view name;
  unsigned Counts::* member;
};
constexpr NamedCounter kCounters[] = {{"vmcnt", &Counts::vectorMemory},
                                      {"expcnt", &Counts::exports},
                                      {"lgkmcnt", &Counts::ldsAndScalar}};

constexpr Counts largest(Generation generation) {
  return {generation >= Generation::Gfx9 ? 63u : 15u, 7,
          generation >= Generation::Gfx10 ? 63u : 15u};
}

// Before GFX11, vmcnt's top two bits are apart from the rest.
constexpr ImmediateField kOldVectorMemoryLow{"vmcnt", 0, 4};
constexpr ImmediateField kOldVectorMemoryHigh{"vmcnt", 14, 2};
constexpr ImmediateField kOldExport{"expcnt", 4, 3};
constexpr ImmediateField kOldLdsAndScalar{"lgkmcnt", 8, 6};

/// The operand of S_WAITCNT. No count may be above its largest.
constexpr unsigned pack(Counts counts, Generation generation) {
  if (generation >= Generation::Gfx11)
    return counts.vectorMemory << kVectorMemory.shift | counts.exports << kExport.shift |
           counts.ldsAndScalar << kLdsAndScalar.shift;
  return (counts.vectorMemory & kOldVectorMemoryLow.max()) |
         counts.vectorMemory >> kOldVectorMemoryLow.width << kOldVectorMemoryHigh.shift |
         counts.exports << kOldExport.shift | counts.ldsAndScalar << kOldLdsAndScalar.shift;
}

constexpr Counts unpack(unsigned immediate, Generation generation) {
  if (generation >= Generation::Gfx11)
    return {kVectorMemory.get(immediate), kExport.get(immediate), kLdsAndScalar.get(immediate)};
  unsigned vectorMemory = kOldVectorMemoryLow.get(immediate) | kOldVectorMemoryHigh.get(immediate)
                                                                   << kOldVectorMemoryLow.width;
  return {vectorMemory & largest(generation).vectorMemory, kOldExport.get(immediate),
          kOldLdsAndScalar.get(immediate) & largest(generation).ldsAndScalar};
}

// GFX12's S_WAIT_LOADCNT_DSCNT and S_WAIT_STORECNT_DSCNT.
constexpr ImmediateField kCombinedMemory{"memory", 8, 6};
constexpr ImmediateField kCombinedLds{"ds", 0, 6};
} // namespace waitcnt

namespace depctr {
constexpr ImmediateField kSaluSgprWrites{"depctr_sa_sdst", 0, 1};
constexpr ImmediateField kValuVccWrites{"depctr_va_vcc", 1, 1};
constexpr ImmediateField kVectorMemoryReads{"depctr_vm_vsrc", 2, 3};
constexpr ImmediateField kValuSgprWrites{"depctr_va_sdst", 9, 3};
constexpr ImmediateField kValuVgprWrites{"depctr_va_vdst", 12, 4};
constexpr ImmediateField kFields[] = {
    kSaluSgprWrites,          kValuVccWrites,  kVectorMemoryReads, {"depctr_hold_cnt", 7, 1},
    {"depctr_va_ssrc", 8, 1}, kValuSgprWrites, kValuVgprWrites};
constexpr unsigned kNoWait = 0xff9f;
} // namespace depctr

namespace delay {
constexpr ImmediateField kFirst{"instid0", 0, 4};
constexpr ImmediateField kSkip{"instskip", 4, 3};
constexpr ImmediateField kSecond{"instid1", 7, 4};
constexpr ImmediateField kFields[] = {kFirst, kSkip, kSecond};
constexpr std::string_view kDependencyNames[] = {
    "NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",    "VALU_DEP_3",        "VALU_DEP_4",
    "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1",
    "SALU_CYCLE_2",  "SALU_CYCLE_3"};
constexpr std::string_view kSkipNames[] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
// Add a distance, from 1, to these.
constexpr unsigned kValu = 0;
constexpr unsigned kTranscendental = 4;
constexpr unsigned kSaluCycles = 8;
} // namespace delay

} // namespace swell
