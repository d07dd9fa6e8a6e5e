// What a loop's !llvm.loop metadata asks of the unroller. The loop's latch holds it until `prepare`
// is done. MIR text has it in a note on the latch's jump.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace swell {

/// Those between `Never` and `Wanted` are a number of copies.
enum class UnrollHint : uint16_t { None, Never, Wanted = UINT16_MAX - 1, Full };

/// As MIR text spells those that are not numbers.
constexpr std::pair<std::string_view, UnrollHint> kUnrollHintNames[] = {
    {"disable", UnrollHint::Never}, {"enable", UnrollHint::Wanted}, {"full", UnrollHint::Full}};

inline UnrollHint hintOfCount(uint64_t copies) {
  return static_cast<UnrollHint>(std::min(copies, static_cast<uint64_t>(UnrollHint::Wanted)));
}

/// Adds one property of a loop's metadata to what the earlier ones said.
inline UnrollHint withLoopProperty(UnrollHint hint, std::string_view name,
                                   std::optional<uint64_t> number) {
  if (hint == UnrollHint::Never || name == "llvm.loop.unroll.disable")
    return UnrollHint::Never;
  if (name == "llvm.loop.unroll.full")
    return UnrollHint::Full;
  if (name == "llvm.loop.unroll.count" && number)
    return hintOfCount(*number);
  if (hint == UnrollHint::None && name == "llvm.loop.unroll.enable")
    return UnrollHint::Wanted;
  return hint == UnrollHint::None && name == "llvm.loop.disable_nonforced" ? UnrollHint::Never
                                                                           : hint;
}

} // namespace swell
