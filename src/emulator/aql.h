// HSA's dispatch packet and AMD's queue, which the host writes and kernels may read.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace swell::emulator {

using Extent = std::array<uint32_t, 3>;

/// The low byte of a packet's header.
enum class PacketType : uint8_t { Vendor, Invalid, KernelDispatch, BarrierAnd, Agent, BarrierOr };

struct DispatchPacket {
  uint16_t header;
  uint16_t dimensions;
  std::array<uint16_t, 4> block;
  Extent workItems;
  uint32_t scratchSize;
  uint32_t ldsSize;
  uint64_t descriptor;
  uint64_t kernargs;
  uint64_t reserved;
  uint64_t completionSignal;
};
static_assert(sizeof(DispatchPacket) == 64);

/// amd_queue_t, which starts with hsa_queue_t. Code before GFX9 reads the apertures from it.
struct QueueHeader {
  uint32_t type;
  uint32_t features;
  uint64_t packets;
  uint64_t doorbell;
  uint32_t size;
  uint64_t id;
  std::array<uint32_t, 4> capabilities;
  uint64_t writeIndex;
  uint32_t sharedApertureHigh;
  uint32_t privateApertureHigh;
  std::array<uint32_t, 14> limits;
  uint64_t readIndex;
  std::array<uint32_t, 30> scratch;
};
static_assert(offsetof(QueueHeader, readIndex) == 128 && sizeof(QueueHeader) == 256);

} // namespace swell::emulator
