// What the system says of itself: one CPU and one GPU, their memory pools and the GPU's ISA.
#include "exec/queue.h"
#include "preload/entry.h"

#include "emulator/dispatch.h"
#include "support/error.h"

namespace swell::exec {
namespace {

constexpr uint64_t kIsaHandle = 1;
constexpr size_t kNameBytes = 64;
constexpr uint32_t kLargeModel = 1;
constexpr uint32_t kBaseProfile = 0;
constexpr uint32_t kFullProfile = 1;
constexpr uint32_t kRoundToNearest = 2;
constexpr uint16_t kImageExtension = 1;
constexpr uint16_t kProfilerExtension = 0x200;

using Extensions = std::array<uint8_t, 128>;
using Words = std::array<uint32_t, 4>;

enum class SystemAttribute : uint32_t {
  MajorVersion,
  MinorVersion,
  Timestamp,
  TimestampFrequency,
  LongestWait,
  Endianness,
  MachineModel,
  Extensions,
  Build = 0x200,
  HasSvm,
  SvmIsAccessible,
  HasMwaitx,
  HasDmabuf,
  HasVirtualMemory,
  HasXnack,
  AmdMajorVersion,
  AmdMinorVersion,
};

enum class AgentAttribute : uint32_t {
  Name,
  Vendor,
  Features,
  MachineModel,
  Profile,
  Rounding,
  WaveSize,
  LargestBlock,
  MostInBlock,
  LargestGrid,
  MostInGrid,
  MostBarriers,
  MostQueues,
  LeastPackets,
  MostPackets,
  QueueType,
  Node,
  Device,
  CacheSizes,
  Isa,
  Extensions,
  MajorVersion,
  MinorVersion,
  BaseRoundings,
  HasFastHalves,
  Longest1dImage = 0x3000,
  Longest1dArray,
  LongestImageBuffer,
  Longest2dImage,
  Longest2dArray,
  Longest2dDepth,
  Longest2dDepthArray,
  Longest3dImage,
  MostLayers,
  MostReadImages,
  MostWrittenImages,
  MostSamplers,
  PitchAlignment,
  Chip = 0xa000,
  CacheLine,
  ComputeUnits,
  Megahertz,
  DriverNode,
  WatchPoints,
  BusAddress,
  BusWidth,
  MemoryMegahertz,
  Product,
  WavesPerUnit,
  SimdsPerUnit,
  ShaderEngines,
  ArraysPerEngine,
  HdpFlush,
  PciDomain,
  HasCooperativeQueues,
  Uuid,
  Revision,
  HasDirectSvm,
  CooperativeUnits,
  FreeMemory,
  ClockHertz,
  Family = 0xa107,
  Microcode,
  DmaMicrocode,
  DmaEngines,
  XgmiEngines,
  Iommu = 0xa110,
  Chiplets,
  DriverId,
  NearestCpu,
  MemoryProperties,
  AqlExtensions,
};

enum class PoolAttribute : uint32_t {
  Segment,
  Flags,
  Size,
  CanAllocate = 5,
  Granule,
  Alignment,
  IsAccessibleByAll = 15,
  LargestAllocation,
  Location,
  RecommendedGranule,
};

/// hsa_amd_memory_pool_link_info_t
struct Link {
  Words latencyAndBandwidth{};
  bool hasAtomics32 = true;
  bool hasAtomics64 = true;
  bool isCoherent = true;
  uint32_t typePcie = 2;
  uint32_t distance = 20;
};

std::string isaName(const Gpu& gpu) {
  return "amdgcn-amd-amdhsa--" + targetIdOf(gpu.target());
}

void describeAgent(Gpu& gpu, Agent agent, AgentAttribute attribute, void* value) {
  using enum AgentAttribute;
  using emulator::kMaximumGroupSize;
  constexpr uint16_t kSide = kMaximumGroupSize;
  const bool isGpu = agent == Agent::Gpu;
  const std::string_view name = isGpu ? gpu.target().processor->name : "CPU";
  const std::pair<AgentAttribute, uint32_t> words[] = {
      {Features, isGpu},
      {MachineModel, kLargeModel},
      {Profile, isGpu ? kBaseProfile : kFullProfile},
      {Rounding, kRoundToNearest},
      {BaseRoundings, 1 << kRoundToNearest},
      {WaveSize, isGpu ? gpu.target().waveSize() : 0},
      {MostInBlock, kMaximumGroupSize},
      {MostInGrid, UINT32_MAX},
      {MostBarriers, 32},
      {MostQueues, isGpu ? 128 : 0},
      {LeastPackets, Queue::kLeastPackets},
      {MostPackets, Queue::kMostPackets},
      {QueueType, 0},
      {Node, isGpu},
      {DriverNode, isGpu},
      {DriverId, isGpu},
      {Device, isGpu},
      {Chip, 0},
      {CacheLine, gpu.target().atLeast(Generation::Gfx10) ? 128 : 64},
      {ComputeUnits, isGpu ? Gpu::kComputeUnits : std::thread::hardware_concurrency()},
      {CooperativeUnits, Gpu::kComputeUnits},
      {Megahertz, emulator::kClockHertz / 1'000'000},
      {MemoryMegahertz, 1000},
      {BusAddress, 0x100},
      {BusWidth, 256},
      {WavesPerUnit, gpu.wavesPerComputeUnit()},
      {SimdsPerUnit, gpu.simdsPerComputeUnit()},
      {ShaderEngines, 2},
      {ArraysPerEngine, 1},
      {Chiplets, 1},
      {DmaEngines, 2},
      {XgmiEngines, 0},
      {WatchPoints, 0},
      {PciDomain, 0},
      {Revision, 0},
      {Family, 0},
      {Microcode, 0},
      {DmaMicrocode, 0},
      {Iommu, 0},
      {Longest1dImage, 0},
      {Longest1dArray, 0},
      {LongestImageBuffer, 0},
      {MostLayers, 0},
      {MostReadImages, 0},
      {MostWrittenImages, 0},
      {MostSamplers, 0},
      {PitchAlignment, 256}};
  for (const auto& [known, word] : words)
    if (known == attribute)
      return put<uint32_t>(value, word);
  switch (attribute) {
  case Name:
    return putText(value, name, kNameBytes);
  case Product:
    return putText(value, isGpu ? fmt::format("swell's emulated {}", name) : "CPU", kNameBytes);
  case Vendor:
    return putText(value, isGpu ? "AMD" : "CPU", kNameBytes);
  case Uuid:
    return putText(value, isGpu ? "GPU-0000000000000001" : "CPU-XX", isGpu ? 21 : 7);
  case LargestBlock:
    return put<std::array<uint16_t, 3>>(value, {kSide, kSide, kSide});
  case LargestGrid:
    return put<emulator::Extent>(value, {UINT32_MAX, UINT32_MAX, UINT32_MAX});
  case CacheSizes:
    return put<Words>(value, {32 << 10, 4 << 20});
  case Isa:
    return put<uint64_t>(value, isGpu ? kIsaHandle : 0);
  case Extensions:
    // HIP learns how to pitch memory only with this extension. The limits then allow no image.
    return put<exec::Extensions>(value, {static_cast<uint8_t>(isGpu << kImageExtension)});
  case Longest2dImage:
  case Longest2dArray:
  case Longest2dDepth:
  case Longest2dDepthArray:
    return put<std::array<uint32_t, 2>>(value, {});
  case Longest3dImage:
    return put<emulator::Extent>(value, {});
  case MajorVersion:
  case MinorVersion:
    return put<uint16_t>(value, 1);
  case HasFastHalves:
  case HasCooperativeQueues:
    return put<bool>(value, isGpu);
  case HasDirectSvm:
    return put<bool>(value, false);
  case HdpFlush:
    return put<std::array<void*, 2>>(value, {});
  case FreeMemory:
    return put<uint64_t>(value, gpu.allocations.available());
  case ClockHertz:
    return put<uint64_t>(value, emulator::kClockHertz);
  case NearestCpu:
    return put<Agent>(value, Agent::Cpu);
  case MemoryProperties:
  case AqlExtensions:
    return put<uint64_t>(value, 0);
  default:
    unknownAttribute(static_cast<uint32_t>(attribute));
  }
}

} // namespace

SWELL_EXPORT Status hsa_system_get_info(SystemAttribute attribute, void* value) {
  return guarded([&](Gpu& gpu) {
    using enum SystemAttribute;
    switch (attribute) {
    case MajorVersion:
    case MinorVersion:
    case AmdMajorVersion:
      return put<uint16_t>(value, 1);
    case AmdMinorVersion:
      return put<uint16_t>(value, 6);
    case Timestamp:
      return put<uint64_t>(value, timestamp());
    case TimestampFrequency:
      return put<uint64_t>(value, std::nano::den);
    case LongestWait:
      return put<uint64_t>(value, UINT64_MAX);
    case Endianness:
      return put<uint32_t>(value, 0);
    case MachineModel:
      return put<uint32_t>(value, kLargeModel);
    case Extensions:
      return put<exec::Extensions>(value, {});
    case Build:
      return put<const char*>(value, "swell");
    case HasSvm:
    case HasVirtualMemory:
      return put<bool>(value, true);
    case SvmIsAccessible:
    case HasMwaitx:
    case HasDmabuf:
      return put<bool>(value, false);
    case HasXnack:
      return put<bool>(value, gpu.target().xnack == Setting::On);
    }
    unknownAttribute(static_cast<uint32_t>(attribute));
  });
}

/// There are no images, and no tables for profilers and debuggers.
SWELL_EXPORT Status hsa_system_extension_supported(uint16_t extension, uint16_t, uint16_t,
                                                   bool* result) {
  return guarded([&](Gpu&) { put<bool>(result, extension == kProfilerExtension); });
}

SWELL_EXPORT Status hsa_agent_extension_supported(uint16_t extension, Agent, uint16_t major,
                                                  uint16_t minor, bool* result) {
  return hsa_system_extension_supported(extension, major, minor, result);
}

/// HIP always asks for the loader's table, and does without.
SWELL_EXPORT Status hsa_system_get_major_extension_table(uint16_t, uint16_t, size_t, void*) {
  return Status::InvalidArgument;
}

SWELL_EXPORT Status hsa_iterate_agents(Status (*visit)(Agent, void*), void* data) {
  return guarded([&](Gpu&) {
    require(visit != nullptr);
    return iterate(std::array{Agent::Cpu, Agent::Gpu},
                   [&](Agent agent) { return visit(agent, data); });
  });
}

SWELL_EXPORT Status hsa_agent_get_info(Agent agent, AgentAttribute attribute, void* value) {
  return guarded([&](Gpu& gpu) {
    requireAgent(agent);
    describeAgent(gpu, agent, attribute, value);
  });
}

SWELL_EXPORT Status hsa_agent_iterate_isas(Agent agent, Status (*visit)(uint64_t, void*),
                                           void* data) {
  return guarded([&](Gpu&) {
    requireAgent(agent);
    require(visit != nullptr);
    return agent == Agent::Gpu ? visit(kIsaHandle, data) : Status::Success;
  });
}

SWELL_EXPORT Status hsa_isa_get_info_alt(uint64_t isa, uint32_t attribute, void* value) {
  constexpr uint32_t kNameLength = 0;
  constexpr uint32_t kName = 1;
  return guarded([&](Gpu& gpu) {
    require(isa == kIsaHandle);
    // As in AMD's runtime, the length counts the terminator.
    const std::string name = isaName(gpu);
    if (attribute == kNameLength)
      put<uint32_t>(value, name.size() + 1);
    else if (attribute == kName)
      putText(value, name, name.size() + 1);
    else
      unknownAttribute(attribute);
  });
}

SWELL_EXPORT Status hsa_amd_agent_iterate_memory_pools(Agent agent, Status (*visit)(Pool, void*),
                                                       void* data) {
  return guarded([&](Gpu&) {
    using enum Pool;
    requireAgent(agent);
    require(visit != nullptr);
    return iterate(agent == Agent::Gpu ? std::array{Device, DeviceFine, Lds}
                                       : std::array{Host, Kernargs, HostCoarse},
                   [&](Pool pool) { return visit(pool, data); });
  });
}

SWELL_EXPORT Status hsa_amd_memory_pool_get_info(Pool pool, PoolAttribute attribute, void* value) {
  constexpr uint32_t kGlobalSegment = 0;
  constexpr uint32_t kGroupSegment = 3;
  return guarded([&](Gpu& gpu) {
    using enum PoolAttribute;
    require(pool >= Pool::Host && pool <= Pool::Lds);
    const bool isLds = pool == Pool::Lds;
    switch (attribute) {
    case Segment:
      return put<uint32_t>(value, isLds ? kGroupSegment : kGlobalSegment);
    case Flags:
      return put<uint32_t>(value, flagsOf(pool));
    case Size:
      return put<size_t>(value,
                         isLds ? gpu.target().processor->ldsBytes : gpu.allocations.capacity());
    case LargestAllocation:
      return put<size_t>(value, isLds ? 0 : gpu.allocations.capacity());
    case CanAllocate:
      return put<bool>(value, !isLds);
    case Granule:
    case RecommendedGranule:
    case Alignment:
      return put<size_t>(value, isLds ? 0 : kPageSize);
    case IsAccessibleByAll:
      return put<bool>(value, !isOnDevice(pool));
    case Location:
      return put<uint32_t>(value, isOnDevice(pool));
    }
    unknownAttribute(static_cast<uint32_t>(attribute));
  });
}

SWELL_EXPORT Status hsa_amd_agent_memory_pool_get_info(Agent agent, Pool pool, uint32_t attribute,
                                                       void* value) {
  enum Attribute : uint32_t { Access, Hops, Links };
  enum Permission : uint32_t { Never, ByDefault, OnRequest };
  return guarded([&](Gpu&) {
    requireAgent(agent);
    require(pool >= Pool::Host && pool <= Pool::Lds);
    const bool isOwn = isOnDevice(pool) == (agent == Agent::Gpu);
    if (attribute == Access)
      put<uint32_t>(value, isOwn ? ByDefault : pool == Pool::Lds ? Never : OnRequest);
    else if (attribute == Hops)
      put<uint32_t>(value, !isOwn);
    else if (attribute != Links)
      unknownAttribute(attribute);
    else if (!isOwn)
      put<Link>(value, {});
  });
}

} // namespace swell::exec
