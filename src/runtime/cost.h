// What a profile counts, for an instruction, a source line or a kernel.
#pragma once

#include <cstdint>
#include <string_view>

namespace swell::runtime {

struct Cost {
  uint64_t instructions = 0;
  uint64_t cycles = 0;
  uint64_t ldsAccesses = 0;
  uint64_t ldsCycles = 0;
  uint64_t bankConflicts = 0;
  uint64_t globalAccesses = 0;
  uint64_t segments = 0;
  uint64_t uncoalescedAccesses = 0;

  Cost& operator+=(const Cost& other);
};

struct CostField {
  std::string_view key; ///< In JSON.
  uint64_t Cost::* count;
};

inline constexpr CostField kCostFields[] = {{"instructions", &Cost::instructions},
                                            {"cycles", &Cost::cycles},
                                            {"lds_accesses", &Cost::ldsAccesses},
                                            {"lds_cycles", &Cost::ldsCycles},
                                            {"bank_conflicts", &Cost::bankConflicts},
                                            {"global_accesses", &Cost::globalAccesses},
                                            {"segments", &Cost::segments},
                                            {"uncoalesced_accesses", &Cost::uncoalescedAccesses}};

inline Cost& Cost::operator+=(const Cost& other) {
  for (const CostField& field : kCostFields)
    this->*field.count += other.*field.count;
  return *this;
}

} // namespace swell::runtime
