#include "emulator/footprint.h"

#include "emulator/wave.h"

#include <algorithm>

namespace swell::emulator {
namespace {

constexpr uint64_t kMostHeldBytes = uint64_t{16} << 20;

std::span<uint8_t> bytesOfPage(const Region& region, uint64_t page) {
  const auto rest = region.bytes.subspan(page * RegionFootprint::kPageBytes);
  return rest.first(std::min<uint64_t>(rest.size(), RegionFootprint::kPageBytes));
}

} // namespace

RegionFootprint::Page& RegionFootprint::addPage(uint64_t index, bool stores) {
  if (stores)
    speculation_->save(*region_, index);
  speculation_->heldBytes_ += sizeof(Page);
  return *(pages_[stores][index] = std::make_unique<Page>());
}

void RegionFootprint::add(uint64_t offset, uint64_t size, bool stores) {
  for (const uint64_t end = offset + size; offset < end; offset = (offset | 63) + 1) {
    Page* known = pages_[stores][offset / kPageBytes].get();
    Page& page = known != nullptr ? *known : addPage(offset / kPageBytes, stores);
    page[offset % kPageBytes / 64] |= lowBits(std::min<uint64_t>(end - offset, 64)) << offset % 64;
  }
}

[[gnu::flatten]] void RegionFootprint::addLanes(uint64_t base, const LaneDwords& offsets,
                                                uint32_t lanes, unsigned size, bool stores) {
  // Neighbouring lanes often touch neighbouring bytes.
  uint32_t start = 0;
  uint32_t end = 0;
  forEachLane(lanes, [&](unsigned lane) {
    if (offsets[lane] != end) {
      add(base + start, end - start, stores);
      start = offsets[lane];
    }
    end = offsets[lane] + size;
  });
  add(base + start, end - start, stores);
}

RegionFootprint* Footprint::follow(const Region& region, bool stores) {
  auto* recent = std::ranges::find_if(recent_, [&](const RegionFootprint* footprint) {
    return footprint == nullptr || footprint->region_ == &region;
  });
  if (recent == recent_.end() || *recent == nullptr) {
    std::shift_right(recent_.begin(), recent_.end(), 1);
    recent = recent_.begin();
    *recent = &regions_[&region];
    (*recent)->speculation_ = &speculation_;
    (*recent)->region_ = &region;
  }
  RegionFootprint& footprint = **recent;
  using enum RegionFootprint::Reads;
  if (!stores && footprint.reads_ == None)
    footprint.reads_ = speculation_.join(region, false) ? Noted : Unnoted;
  if (!stores && footprint.reads_ == Unnoted)
    return nullptr;
  if (footprint.pages_[stores].empty()) {
    speculation_.join(region, stores);
    footprint.pages_[stores].resize(
        divideRoundingUp(region.bytes.size(), RegionFootprint::kPageBytes));
  }
  return &footprint;
}

bool Speculation::join(const Region& region, bool stores) {
  const std::lock_guard lock(mutex_);
  Shared& shared = regions_[&region];
  shared.isWritten |= stores;
  shared.hasUnnotedReads |= !shared.isWritten && !notesAllReads_;
  if (shared.isWritten && shared.hasUnnotedReads)
    throw OrderMatters{.missedReads = true};
  return !shared.hasUnnotedReads;
}

void Speculation::save(const Region& region, uint64_t page) {
  const std::lock_guard lock(mutex_);
  const auto [saved, isNew] = regions_[&region].saved.try_emplace(page);
  const std::span<uint8_t> bytes = bytesOfPage(region, page);
  if (isNew &&
      (bytes[0] != 0 || std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) != 0)) {
    saved->second.assign(bytes.begin(), bytes.end());
    heldBytes_ += bytes.size();
  }
}

bool Footprint::isFull() const {
  return speculation_.heldBytes_.load(std::memory_order_relaxed) >
         kMostHeldBytes * speculation_.threads_.size();
}

bool Speculation::hasConflict() const {
  using Page = RegionFootprint::Page;
  static constexpr Page kUntouched{};
  for (const auto& [region, shared] : regions_) {
    for (const auto& [index, contents] : shared.saved) {
      // By the threads so far.
      Page touched{};
      Page written{};
      uint64_t conflicts = 0;
      for (const Footprint& thread : threads_) {
        const auto found = thread.regions_.find(region);
        const auto pageOf = [&, at = index](bool stores) -> const Page& {
          const auto& pages = found->second.pages_[stores];
          return pages.empty() || !pages[at] ? kUntouched : *pages[at];
        };
        if (found == thread.regions_.end())
          continue;
        const Page& reads = pageOf(false);
        const Page& writes = pageOf(true);
        if (&reads == &writes)
          continue;
        for (size_t word = 0; word < touched.size(); ++word) {
          conflicts |= (writes[word] & touched[word]) | (reads[word] & written[word]);
          touched[word] |= reads[word] | writes[word];
          written[word] |= writes[word];
        }
      }
      if (conflicts != 0)
        return true;
    }
  }
  return false;
}

void Speculation::undo() const {
  for (const auto& [region, shared] : regions_) {
    for (const auto& [index, contents] : shared.saved) {
      const std::span<uint8_t> bytes = bytesOfPage(*region, index);
      if (contents.empty())
        std::ranges::fill(bytes, 0);
      else
        std::ranges::copy(contents, bytes.begin());
    }
  }
}

} // namespace swell::emulator
