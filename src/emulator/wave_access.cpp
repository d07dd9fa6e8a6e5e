#include "emulator/wave_access.h"

#include "emulator/footprint.h"
#include "emulator/transfer.h"

#include <algorithm>

namespace swell::emulator {
namespace {

/// Lanes reach this far on either side of the first, so that their offsets are dwords.
constexpr uint64_t kReach = uint64_t{1} << 30;
constexpr LaneDwords kZeros{};

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics)
constexpr uint32_t kPermutedBytes = 2 * kHostVectorBytes;

/// Whole vectors are stored, since a load of one must wait for several narrower stores.
template <size_t Bytes>
[[SWELL_AVX512]] void gatherVectors(uint8_t* to, const uint8_t* from, const LaneDwords& offsets) {
  constexpr unsigned kAtOnce = kHostVectorBytes / Bytes;
  for (unsigned first = 0; first < kBlockLanes; first += kAtOnce) {
    __m512i vector = _mm512_setzero_si512();
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < kAtOnce; ++lane) {
      std::conditional_t<Bytes == 4, int32_t,
                         std::conditional_t<Bytes == 8, int64_t, std::array<int64_t, 2>>>
          item;
      std::memcpy(&item, from + offsets[first + lane], Bytes);
      if constexpr (Bytes == 4)
        vector = _mm512_mask_set1_epi32(vector, 1 << lane, item);
      else if constexpr (Bytes == 8)
        vector = _mm512_mask_set1_epi64(vector, 1 << lane, item);
      else
        vector = _mm512_mask_broadcast_i32x4(vector, 15 << 4 * lane, std::bit_cast<__m128i>(item));
    }
    _mm512_store_si512(to + first * Bytes, vector);
  }
}

/// A load from LDS by every lane, whose dwords in each block are within 128 bytes, as when many
/// read the same ones. It picks them from two vectors. Returns false, with nothing done, for any
/// other.
[[SWELL_AVX512]] bool permuteFromLds(Wave& wave, const Step& step, const WaveAddresses& addresses) {
  const WorkGroup& group = *wave.group;
  const unsigned count = step.transfer.bytes / 4;
  const unsigned laneCount = wave.laneCount;
  const uint32_t reach =
      kPermutedBytes + std::max(addresses.pairOffsets[0], addresses.pairOffsets[1]);
  if (step.transfer.stores || count == 0 || !addresses.registers.isVector() ||
      wave.exec() != lowBits(laneCount) || group.ldsSize < reach || !group.ldsLoads.empty() ||
      group.ldsReleases.covers(0, UINT64_MAX))
    return false;
  const uint32_t* registers = wave.vgpr(addresses.registers.index);
  const __m512i last = _mm512_set1_epi32(static_cast<int32_t>(kPermutedBytes / 4 - count));
  std::array<uint32_t, kMaximumLanes / kBlockLanes> starts{};
  std::array<LaneDwords, kMaximumLanes / kBlockLanes> indices;
  for (size_t block = 0; block * kBlockLanes < laneCount; ++block, registers += kBlockLanes) {
    starts[block] = std::min(registers[0] + addresses.wrapping, group.ldsSize - reach);
    const __m512i base =
        _mm512_set1_epi32(static_cast<int32_t>(starts[block] - addresses.wrapping));
    // The rotation turns a misaligned offset into a huge index.
    const __m512i lower =
        _mm512_maskz_ror_epi32(0xffff, _mm512_sub_epi32(_mm512_loadu_si512(registers), base), 2);
    const __m512i upper = _mm512_maskz_ror_epi32(
        0xffff, _mm512_sub_epi32(_mm512_loadu_si512(registers + 16), base), 2);
    if (_mm512_cmpgt_epu32_mask(_mm512_maskz_max_epu32(0xffff, lower, upper), last) != 0)
      return false;
    _mm512_store_si512(indices[block].data(), lower);
    _mm512_store_si512(&indices[block][16], upper);
  }
  const auto* lds = reinterpret_cast<const uint8_t*>(group.lds.data());
  const unsigned parts = addresses.isPair ? 2 : 1;
  uint32_t* const results = wave.vgpr(step.result.index);
  for (size_t block = 0; block * kBlockLanes < laneCount; ++block) {
    uint32_t* result = results + block * kBlockLanes;
    for (unsigned part = 0; part < parts; ++part) {
      const uint8_t* from = lds + starts[block] + addresses.pairOffsets[part];
      const __m512i first = _mm512_loadu_si512(from);
      const __m512i second = _mm512_loadu_si512(from + kHostVectorBytes);
      __m512i lower = _mm512_load_si512(indices[block].data());
      __m512i upper = _mm512_load_si512(&indices[block][16]);
#pragma GCC unroll 1
      for (unsigned dword = 0; dword < count; ++dword, result += laneCount) {
        _mm512_storeu_si512(result, _mm512_permutex2var_epi32(first, lower, second));
        _mm512_storeu_si512(result + 16, _mm512_permutex2var_epi32(first, upper, second));
        lower = _mm512_add_epi32(lower, _mm512_set1_epi32(1));
        upper = _mm512_add_epi32(upper, _mm512_set1_epi32(1));
      }
    }
  }
  return true;
}
// NOLINTEND(portability-simd-intrinsics)
#endif

/// Puts each lane's bytes side by side.
template <HostLevel Level, size_t Bytes>
void gather(uint8_t* to, const uint8_t* from, const LaneDwords& offsets) {
#ifdef __x86_64__
  if constexpr (Level == HostLevel::Avx512 && (Bytes == 4 || Bytes == 8 || Bytes == 16))
    return gatherVectors<Bytes>(to, from, offsets);
#endif
  for (unsigned lane = 0; lane < kBlockLanes; ++lane)
    std::memcpy(to + lane * Bytes, from + offsets[lane], Bytes);
}

template <HostLevel Level, Space In>
class WaveTransfer {
public:
  WaveTransfer(Wave& wave, const Step& step, const WaveAddresses& addresses)
      : wave_(wave), step_(step), addresses_(addresses), bytes_(step.transfer.bytes),
        extent_(bytes_ + std::max(pairOffset(0), pairOffset(1))),
        blockCount_(wave.laneCount / kBlockLanes) {}

  bool run() {
    for (unsigned index = 0; index < blockCount_; ++index)
      if (!findAddresses(index))
        return false;
    if (host_ != nullptr && !admit())
      return false;
    switch (bytes_) {
    case 1:
      return move<uint8_t, 1>();
    case 2:
      return move<uint16_t, 1>();
    case 4:
      return move<uint32_t, 1>();
    case 8:
      return move<uint32_t, 2>();
    case 12:
      return move<uint32_t, 3>();
    default:
      return move<uint32_t, 4>();
    }
  }

private:
  struct Block {
    /// From `host_`. A lane that accesses nothing has the first that does.
    LaneDwords offsets;
    uint32_t active;
    /// Those of the active lanes that are in a buffer's range.
    uint32_t accessing;
    /// Every lane accesses, and each starts where the one before it ends.
    bool isDense;
  };

  bool isPair() const { return In == Space::Lds && addresses_.isPair; }
  uint32_t pairOffset(unsigned part) const {
    return In == Space::Lds ? addresses_.pairOffsets[part] : 0;
  }

  /// Finds the memory that an address is in.
  bool openWindow(uint64_t address) {
    uint64_t size = 0;
    if (In == Space::Lds) {
      host_ = reinterpret_cast<uint8_t*>(wave_.group->lds.data());
      size = wave_.group->ldsSize;
    } else if (In == Space::Scratch) {
      host_ = reinterpret_cast<uint8_t*>(wave_.scratch.data());
      size = wave_.scratchSize;
    } else if ((region_ = wave_.device->findRegion(address)) != nullptr) {
      const uint64_t offset = address - region_->address;
      const uint64_t skipped = offset - std::min(offset, kReach);
      start_ = region_->address + skipped;
      host_ = region_->bytes.data() + skipped;
      size = std::min(region_->bytes.size() - skipped, 2 * kReach);
    }
    lastOffset_ = size - extent_;
    return size >= extent_;
  }

  bool findAddresses(unsigned index) {
    Block& block = blocks_[index];
    const unsigned firstLane = index * kBlockLanes;
    block.accessing = block.active = wave_.scalars[kExec + index];
    block.isDense = false;
    const Location& registers = addresses_.registers;
    const uint32_t* low = kZeros.data();
    const uint32_t* high = kZeros.data();
    if (registers.isVector()) {
      low = wave_.vgpr(registers.index) + firstLane;
      if (registers.dwords > 1)
        high = low + wave_.laneCount;
    }
    const uint32_t wrapping = addresses_.wrapping;
    if (In == Space::Global && addresses_.rangeEnd != UINT64_MAX && !dropOutOfRange(low, block))
      return false;
    if (block.accessing == 0)
      return true;
    const unsigned leader = std::countr_zero(block.accessing);
    if (host_ == nullptr &&
        !openWindow(addresses_.base + joinDwords(low[leader] + wrapping, high[leader])))
      return false;
    const uint64_t added = addresses_.base - start_;
    return high == kZeros.data() && added <= lastOffset_
               ? findOffsets<false>(block, low, high, firstLane)
               : findOffsets<true>(block, low, high, firstLane);
  }

  /// Unless it is `Wide`, the base is in the window and the registers are dwords.
  template <bool Wide>
  bool findOffsets(Block& block, const uint32_t* low, const uint32_t* high,
                   unsigned firstLane) const {
    const uint64_t added = addresses_.base - start_;
    const auto addedLow = static_cast<uint32_t>(added);
    const auto addedHigh = static_cast<uint32_t>(added >> 32);
    const uint32_t wrapping = addresses_.wrapping;
    const uint32_t last = lastOffset_;
    const uint32_t accessing = block.accessing;
    const uint32_t bytes = bytes_;
    const unsigned leader = std::countr_zero(accessing);
    const uint32_t first = low[leader] + wrapping + addedLow;
    const uint32_t laneSize = In == Space::Scratch ? wave_.scratchSize : 0;
    const uint32_t misaligned =
        In == Space::Scratch && addresses_.mustBeAligned ? std::min(bytes, 4U) - 1 : 0;
    LaneDwords strays;
    LaneDwords gaps;
    SWELL_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
      const uint32_t own = low[lane] + wrapping;
      const uint32_t offset = own + addedLow;
      const uint32_t upper = Wide ? high[lane] + addedHigh - spread(offset < addedLow) : 0;
      strays[lane] = spread((upper | (offset & misaligned)) != 0) |
                     spread(Wide ? offset > last : own > last - addedLow);
      block.offsets[lane] =
          blend(first, offset + (firstLane + lane) * laneSize, spreadLane(accessing, lane));
      gaps[lane] = spread(offset != first + lane * bytes);
    }
    block.isDense = In != Space::Scratch && (packLanes<Level>(gaps) | ~accessing) == 0;
    return (packLanes<Level>(strays) & accessing) == 0;
  }

  /// Fails if the range ends within a lane's access.
  bool dropOutOfRange(const uint32_t* low, Block& block) const {
    const auto lanesWithRoom = [&](uint64_t size) {
      const uint32_t last = std::min<uint64_t>(addresses_.rangeEnd - size, UINT32_MAX);
      LaneDwords flags;
      for (unsigned lane = 0; lane < kBlockLanes; ++lane)
        flags[lane] = spread(low[lane] + addresses_.wrapping <= last);
      return addresses_.rangeEnd >= size ? packLanes<Level>(flags) & block.active : 0;
    };
    block.accessing = lanesWithRoom(bytes_);
    return block.accessing == block.active ||
           block.accessing == lanesWithRoom(std::min(bytes_, 4U));
  }

  /// Whether no check needs to see the lanes.
  bool admit() {
    const WorkGroup& group = *wave_.group;
    const bool stores = step_.transfer.stores;
    if (In == Space::Scratch)
      return true;
    if (In == Space::Lds)
      return stores || (!group.ldsReleases.covers(0, UINT64_MAX) && !awaitsLdsLoad());
    const uint64_t end = start_ + lastOffset_ + extent_;
    if (stores ? region_->protection != Protection::ReadWrite
               : group.globalReleases.covers(start_, end) ||
                     (wave_.acquiredFlag != 0 && wave_.device->releases.covers(start_, end)))
      return false;
    if (wave_.device->footprint != nullptr && region_->protection == Protection::ReadWrite)
      leaveFootprint();
    if (step_.transfer.coherent && !stores)
      observeFlag();
    return true;
  }

  bool awaitsLdsLoad() const {
    const LdsLoads& loads = wave_.group->ldsLoads;
    bool awaits = false;
    for (unsigned index = 0; index < blockCount_ && !loads.empty(); ++index)
      forEachLane(blocks_[index].accessing, [&](unsigned lane) {
        const uint32_t offset = blocks_[index].offsets[lane];
        awaits |= loads.isAwaited(offset + pairOffset(0), bytes_) ||
                  (isPair() && loads.isAwaited(offset + pairOffset(1), bytes_));
      });
    return awaits;
  }

  void observeFlag() {
    const Block& block = blocks_[blockCount_ > 1 && blocks_[1].accessing != 0 ? 1 : 0];
    wave_.observedFlag = start_ + block.offsets[std::bit_width(block.accessing) - 1];
    wave_.group->polled = true;
  }

  void leaveFootprint() const {
    const bool stores = step_.transfer.stores;
    RegionFootprint* footprint = wave_.device->footprint->follow(*region_, stores);
    const uint64_t skipped = start_ - region_->address;
    for (unsigned index = 0; index < blockCount_ && footprint != nullptr; ++index) {
      const Block& block = blocks_[index];
      if (block.isDense)
        footprint->add(skipped + block.offsets[0], kBlockLanes * bytes_, stores);
      else
        footprint->addLanes(skipped, block.offsets, block.accessing, bytes_, stores);
    }
  }

  template <class Unit, unsigned Count>
  bool move() {
    for (unsigned index = 0; index < blockCount_; ++index) {
      const Block& block = blocks_[index];
      if (block.active == 0)
        continue;
      if (step_.transfer.stores) {
        store<Unit, Count>(block, index * kBlockLanes);
        continue;
      }
      for (unsigned part = 0; part < (isPair() ? 2U : 1U); ++part)
        load<Unit, Count>(block, index * kBlockLanes, part);
    }
    return true;
  }

  template <class Unit, unsigned Count>
  void load(const Block& block, unsigned firstLane, unsigned part) {
    constexpr size_t kBytes = sizeof(Unit) * Count;
    const size_t laneCount = wave_.laneCount;
    uint32_t* const result = wave_.vgpr(step_.result.index + part * Count) + firstLane;
    const bool isWhole = kBytes >= 4 && block.accessing == UINT32_MAX && !step_.transfer.toLds;
    alignas(kHostVectorBytes) std::array<uint8_t, kBlockLanes * kBytes> gathered;
    const uint8_t* from = gathered.data();
    if (block.accessing == 0)
      gathered = {};
    else if (block.isDense)
      from = host_ + pairOffset(part) + block.offsets[0];
    else
      gather<Level, kBytes>(gathered.data(), host_ + pairOffset(part), block.offsets);
    const auto unitAt = [from](unsigned index) {
      Unit unit;
      std::memcpy(&unit, from + index * sizeof unit, sizeof unit);
      return unit;
    };
    if (isWhole) {
      SWELL_INDEPENDENT_LANES
      for (unsigned lane = 0; lane < kBlockLanes; ++lane)
        for (unsigned dword = 0; dword < Count; ++dword)
          result[dword * laneCount + lane] = unitAt(lane * Count + dword);
      return;
    }
    std::array<LaneDwords, Count> values;
    const uint32_t accessing = block.accessing;
    for (unsigned lane = 0; lane < kBlockLanes; ++lane)
      for (unsigned dword = 0; dword < Count; ++dword)
        values[dword][lane] = unitAt(lane * Count + dword) & spreadLane(accessing, lane);
    if constexpr (kBytes < 4) {
      const uint32_t sign = step_.transfer.isSigned ? 1U << (8 * kBytes - 1) : 0;
      for (uint32_t& value : values[0])
        value = (value ^ sign) - sign;
    }
    if (step_.transfer.toLds)
      return loadToLds(wave_, step_, firstLane, block.active, values);
    if (kBytes < 4 && step_.transfer.part != Transfer::Part::Whole) {
      const HalfLoad half(wave_, step_.transfer);
      for (unsigned lane = 0; lane < kBlockLanes; ++lane)
        values[0][lane] = half.merge(result[lane], values[0][lane]);
    }
    for (unsigned dword = 0; dword < Count; ++dword)
      writeDwords(result + dword * laneCount, values[dword], block.active);
  }

  template <class Unit, unsigned Count>
  void store(const Block& block, unsigned firstLane) {
    constexpr size_t kBytes = sizeof(Unit) * Count;
    if (block.accessing == 0)
      return;
    const unsigned parts = isPair() ? 2 : 1;
    const unsigned shift = step_.transfer.part == Transfer::Part::HighHalf ? 16 : 0;
    const size_t laneCount = wave_.laneCount;
    alignas(kHostVectorBytes) std::array<std::array<Unit, kBlockLanes * Count>, 2> units;
    for (unsigned part = 0; part < parts; ++part) {
      const uint32_t* data = wave_.vgpr(step_.sources[kData + part].index) + firstLane;
      for (unsigned lane = 0; lane < kBlockLanes; ++lane)
        for (unsigned dword = 0; dword < Count; ++dword)
          units[part][lane * Count + dword] = data[dword * laneCount + lane] >> shift;
    }
    uint8_t* const to = host_;
    if (isPair()) {
      const std::array<uint32_t, 2> added = addresses_.pairOffsets;
      forEachLane(block.accessing, [&](unsigned lane) {
        for (unsigned part = 0; part < 2; ++part)
          std::memcpy(to + block.offsets[lane] + added[part], &units[part][lane * Count], kBytes);
      });
    } else if (block.isDense) {
      std::memcpy(to + block.offsets[0], units[0].data(), sizeof units[0]);
    } else {
      forEachLane(block.accessing, [&](unsigned lane) {
        std::memcpy(to + block.offsets[lane], &units[0][lane * Count], kBytes);
      });
    }
    if (StoresInFlight* stores = followedStores(wave_, In))
      for (unsigned part = 0; part < parts; ++part)
        stores
            ->add(flatAddress(In, start_ + pairOffset(part)), block.accessing, kBytes,
                  storeTicket(wave_, In), wave_.address)
            .offsets = block.offsets;
  }

  Wave& wave_;
  const Step& step_;
  const WaveAddresses& addresses_;
  const uint32_t bytes_;
  const uint32_t extent_;
  const unsigned blockCount_;
  /// The window of memory that the lanes reach: its address, its bytes, and where in it the last
  /// access may start.
  uint64_t start_ = 0;
  uint8_t* host_ = nullptr;
  uint32_t lastOffset_ = 0;
  Region* region_ = nullptr;
  std::array<Block, kMaximumLanes / kBlockLanes> blocks_;
};

template <Space In>
struct Transferrer {
  template <HostLevel Level>
  static bool run(Wave& wave, const Step& step, const WaveAddresses& addresses) {
    return WaveTransfer<Level, In>(wave, step, addresses).run();
  }
};

} // namespace

bool transferWave(Wave& wave, const Step& step, const WaveAddresses& addresses) {
  const Device& device = *wave.device;
  // What another thread may be writing is read a lane at a time, atomically.
  if (!step.transfer.isPlain || std::ranges::any_of(device.monitors, &Monitor::watchesAccesses) ||
      (step.transfer.coherent && device.isShared && addresses.space == Space::Global &&
       step.transfer.bytes <= 8))
    return false;
#ifdef __x86_64__
  if (addresses.space == Space::Lds && hostLevel() == HostLevel::Avx512 &&
      permuteFromLds(wave, step, addresses))
    return true;
#endif
  static constexpr std::array kBySpace{kVersions<Transferrer<Space::Global>>,
                                       kVersions<Transferrer<Space::Lds>>,
                                       kVersions<Transferrer<Space::Scratch>>};
  return kBySpace[static_cast<size_t>(addresses.space)].best()(wave, step, addresses);
}

} // namespace swell::emulator
