#include "exec/managed_memory.h"

#include "exec/gpu.h"
#include "exec/status.h"

#include <algorithm>
#include <sys/mman.h>

namespace swell::exec {
namespace {

std::pair<uint64_t, uint64_t> pagesOf(std::span<uint8_t> bytes) {
  const auto start = reinterpret_cast<uintptr_t>(bytes.data());
  return {start / kPageSize, divideRoundingUp(start + bytes.size(), kPageSize)};
}

uint64_t valueAt(const std::map<uint64_t, uint64_t>& steps, uint64_t page) {
  const auto next = steps.upper_bound(page);
  return next == steps.begin() ? 0 : std::prev(next)->second;
}

} // namespace

void ManagedMemory::assign(Steps& steps, std::span<uint8_t> bytes, uint64_t value) {
  const auto [first, end] = pagesOf(bytes);
  const uint64_t after = valueAt(steps, end);
  steps.erase(steps.lower_bound(first), steps.upper_bound(end));
  if (valueAt(steps, first) != value)
    steps[first] = value;
  if (after != value)
    steps[end] = after;
}

void ManagedMemory::advise(std::span<uint8_t> bytes, const Advice& advice) {
  using enum Advice::Kind;
  const bool isAccess = advice.kind >= Accessible && advice.kind <= NoAccess;
  require(!bytes.empty() && (isAccess || advice.kind <= LastPlain));
  const auto start = reinterpret_cast<uintptr_t>(bytes.data());
  require(isMapped(bytes));
  const std::scoped_lock lock(mutex_);
  if (!isAccess)
    return assign(advice_[{advice.kind, 0}], bytes, advice.value);
  assign(advice_[{AccessQuery, advice.value}], bytes, static_cast<uint64_t>(advice.kind));
  if (advice.value != static_cast<uint64_t>(Agent::Gpu))
    return;
  const auto next = ranges_.upper_bound(bytes.data());
  const bool isKnown =
      next != ranges_.begin() && std::prev(next)->second.loan->holds(start, bytes.size());
  if (isKnown == (advice.kind != NoAccess))
    return;
  if (const auto old = ranges_.extract(bytes.data()))
    memory_.giveBack(*old.mapped().loan);
  if (advice.kind != NoAccess)
    ranges_[bytes.data()] = {
        &memory_.borrow(fmt::format("the managed allocation at {:#x}", start), bytes), ++count_};
}

void ManagedMemory::query(std::span<uint8_t> bytes, Advice& advice) const {
  using enum Advice::Kind;
  constexpr uint64_t kIndeterminate = 2;
  const bool isAccess = advice.kind == AccessQuery;
  require(!bytes.empty() && (isAccess || advice.kind <= LastPlain));
  const std::scoped_lock lock(mutex_);
  uint64_t value = 0;
  if (const auto found = advice_.find({advice.kind, isAccess ? advice.value : 0});
      found != advice_.end()) {
    const Steps& steps = found->second;
    const auto [first, end] = pagesOf(bytes);
    if (steps.upper_bound(first) == steps.lower_bound(end))
      value = valueAt(steps, first);
    else if (advice.kind == Coherence)
      value = kIndeterminate;
  }
  if (isAccess)
    advice.kind = value == 0 ? NoAccess : static_cast<Advice::Kind>(value);
  else
    advice.value = value;
}

uint64_t ManagedMemory::identify(const void* start) const {
  const std::scoped_lock lock(mutex_);
  const auto range = ranges_.find(start);
  return range == ranges_.end() ? 0 : range->second.number;
}

void ManagedMemory::forget(const void* start, uint64_t number) {
  const std::scoped_lock lock(mutex_);
  const auto range = ranges_.find(start);
  if (range == ranges_.end() || range->second.number != number)
    return;
  for (auto& [key, steps] : advice_)
    assign(steps, range->second.loan->bytes, 0);
  const std::span<uint8_t> bytes = range->second.loan->bytes;
  memory_.giveBack(*range->second.loan);
  ranges_.erase(range);
  void* pages = mmap(bytes.data(), bytes.size(), PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  if (pages != MAP_FAILED)
    quarantine_.add(emulator::HostBytes(
        bytes, {pages, [size = bytes.size()](void* first) { munmap(first, size); }}));
}

} // namespace swell::exec
