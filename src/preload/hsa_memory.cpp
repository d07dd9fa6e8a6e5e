// Allocation, pinning, copies, and managed and virtual memory.
#include "preload/entry.h"

#include <algorithm>
#include <fcntl.h>

namespace swell::exec {
namespace {

using Storage = VirtualMemory::Storage;

/// hsa_amd_pointer_info_t. The caller says how much of it there is room for.
struct PointerInformation {
  uint32_t size;
  Allocation::Kind kind;
  void* deviceStart;
  void* hostStart;
  size_t bytes;
  void* userData;
  Agent owner;
  uint32_t flags;
};

struct PitchedPointer {
  uint8_t* start;
  size_t row;
  size_t slice;

  uint8_t* at(const emulator::Extent& origin, size_t y, size_t z) const {
    return start + origin[0] + ((origin[1] + y) * row) + ((origin[2] + z) * slice);
  }
};

struct AccessRequest {
  VirtualMemory::Access access;
  Agent agent;
};

std::span<Signal* const> dependenciesOf(Signal* const* signals, uint32_t count) {
  require(count == 0 || signals != nullptr);
  const std::span all(signals, count);
  require(std::ranges::count(all, nullptr) == 0, Status::InvalidSignal);
  return all;
}

} // namespace

SWELL_EXPORT Status hsa_amd_memory_pool_allocate(Pool pool, size_t size, uint32_t, void** result) {
  return guarded([&](Gpu& gpu) {
    require(result != nullptr && pool >= Pool::Host && pool <= Pool::Lds);
    *result = gpu.allocations.allocate(pool, size);
    if (gpu.checks().unwritten && isOnDevice(pool))
      emulator::markUnwritten({static_cast<uint8_t*>(*result), size});
  });
}

SWELL_EXPORT Status hsa_amd_memory_pool_free(void* start) {
  return guarded([&](Gpu& gpu) {
    if (start != nullptr)
      gpu.allocations.free(start);
  });
}

SWELL_EXPORT Status hsa_memory_free(void* start) {
  return hsa_amd_memory_pool_free(start);
}

/// Both agents reach every allocation.
SWELL_EXPORT Status hsa_amd_agents_allow_access(uint32_t count, const Agent* agents,
                                                const uint32_t*, const void* start) {
  return guarded([&](Gpu&) { require(count != 0 && agents != nullptr && start != nullptr); });
}

SWELL_EXPORT Status hsa_amd_memory_lock(void* start, size_t size, Agent*, int, void** result) {
  return guarded([&](Gpu& gpu) {
    require(result != nullptr);
    gpu.allocations.pin(start, size);
    *result = start;
  });
}

SWELL_EXPORT Status hsa_amd_memory_lock_to_pool(void* start, size_t size, Agent* agents, int count,
                                                Pool, uint32_t, void** result) {
  return hsa_amd_memory_lock(start, size, agents, count, result);
}

SWELL_EXPORT Status hsa_amd_memory_unlock(void* start) {
  return guarded([&](Gpu& gpu) { gpu.allocations.unpin(start); });
}

SWELL_EXPORT Status hsa_amd_pointer_info(const void* address, PointerInformation* result,
                                         void* (*allocate)(size_t), uint32_t* count,
                                         Agent** agents) {
  return guarded([&](Gpu& gpu) {
    require(address != nullptr && result != nullptr && result->size != 0);
    const Allocation found = gpu.allocations.find(address);
    PointerInformation information{std::min<uint32_t>(result->size, sizeof information),
                                   found.kind};
    if (found.kind != Allocation::Kind::Unknown) {
      information.deviceStart = information.hostStart = found.bytes.data();
      information.bytes = found.bytes.size();
      information.owner = isOnDevice(found.pool) ? Agent::Gpu : Agent::Cpu;
      information.flags = flagsOf(found.pool);
    }
    std::memcpy(result, &information, information.size);
    if (allocate != nullptr && count != nullptr && agents != nullptr) {
      *agents = static_cast<Agent*>(allocate(sizeof(Agent)));
      require(*agents != nullptr, Status::OutOfResources);
      **agents = Agent::Gpu;
      *count = found.kind != Allocation::Kind::Unknown;
    }
  });
}

SWELL_EXPORT Status hsa_memory_copy(void* to, const void* from, size_t size) {
  return guarded([&](Gpu&) {
    require(to != nullptr && from != nullptr);
    std::memmove(to, from, size);
  });
}

SWELL_EXPORT Status hsa_amd_memory_fill(uint32_t* start, uint32_t value, size_t count) {
  return guarded([&](Gpu&) {
    require(start != nullptr && reinterpret_cast<uintptr_t>(start) % sizeof value == 0);
    std::fill_n(start, count, value);
  });
}

SWELL_EXPORT Status hsa_amd_memory_async_copy(void* to, Agent, const void* from, Agent, size_t size,
                                              uint32_t count, Signal* const* dependencies,
                                              Signal* completion) {
  return guarded([&](Gpu& gpu) {
    require(to != nullptr && from != nullptr);
    gpu.after(dependenciesOf(dependencies, count), completion,
              [=] { std::memmove(to, from, size); });
  });
}

SWELL_EXPORT Status hsa_amd_memory_async_copy_on_engine(void* to, Agent toAgent, const void* from,
                                                        Agent fromAgent, size_t size,
                                                        uint32_t count, Signal* const* dependencies,
                                                        Signal* completion, uint32_t, bool) {
  return hsa_amd_memory_async_copy(to, toAgent, from, fromAgent, size, count, dependencies,
                                   completion);
}

SWELL_EXPORT Status hsa_amd_memory_async_copy_rect(
    const PitchedPointer* to, const emulator::Extent* toOrigin, const PitchedPointer* from,
    const emulator::Extent* fromOrigin, const emulator::Extent* size, Agent, uint32_t,
    uint32_t count, Signal* const* dependencies, Signal* completion) {
  return guarded([&](Gpu& gpu) {
    require(to && toOrigin && from && fromOrigin && size);
    gpu.after(
        dependenciesOf(dependencies, count), completion,
        [to = *to, toOrigin = *toOrigin, from = *from, fromOrigin = *fromOrigin, size = *size] {
          for (size_t z = 0; z < size[2]; ++z)
            for (size_t y = 0; y < size[1]; ++y)
              std::memmove(to.at(toOrigin, y, z), from.at(fromOrigin, y, z), size[0]);
        });
  });
}

SWELL_EXPORT Status hsa_amd_memory_copy_engine_status(Agent to, Agent, uint32_t* engines) {
  return guarded([&](Gpu&) { put<uint32_t>(engines, to == Agent::Gpu ? 1 : 2); });
}

SWELL_EXPORT Status hsa_amd_ipc_memory_create(void* start, size_t, SharedHandle* handle) {
  return guarded([&](Gpu& gpu) { put<SharedHandle>(handle, gpu.allocations.share(start)); });
}

SWELL_EXPORT Status hsa_amd_ipc_memory_attach(const void* bytes, size_t, uint32_t, const Agent*,
                                              void** result) {
  return guarded([&](Gpu& gpu) {
    require(bytes != nullptr && result != nullptr);
    SharedHandle handle;
    std::memcpy(&handle, bytes, sizeof handle);
    *result = gpu.allocations.attach(handle);
  });
}

SWELL_EXPORT Status hsa_amd_ipc_memory_detach(void* start) {
  return guarded([&](Gpu& gpu) { gpu.allocations.free(start); });
}

SWELL_EXPORT Status hsa_amd_svm_attributes_set(uint8_t* start, size_t size, Advice* advice,
                                               size_t count) {
  return guarded([&](Gpu& gpu) {
    for (const Advice& one : std::span(advice, count))
      gpu.managedMemory.advise({start, size}, one);
  });
}

SWELL_EXPORT Status hsa_amd_svm_attributes_get(uint8_t* start, size_t size, Advice* advice,
                                               size_t count) {
  return guarded([&](Gpu& gpu) {
    for (Advice& one : std::span(advice, count))
      gpu.managedMemory.query({start, size}, one);
  });
}

SWELL_EXPORT Status hsa_amd_svm_prefetch_async(uint8_t* start, size_t size, Agent agent,
                                               uint32_t count, Signal* const* dependencies,
                                               Signal* completion) {
  return guarded([&](Gpu& gpu) {
    requireAgent(agent);
    gpu.managedMemory.advise({start, size},
                             {Advice::Kind::PrefetchLocation, static_cast<uint64_t>(agent)});
    gpu.after(dependenciesOf(dependencies, count), completion, [] {});
  });
}

SWELL_EXPORT Status hsa_amd_vmem_address_reserve_align(void** result, size_t size, uint64_t address,
                                                       uint64_t alignment, uint64_t) {
  return guarded([&](Gpu& gpu) {
    require(result != nullptr);
    *result = gpu.virtualMemory.reserve(size, address, alignment);
  });
}

SWELL_EXPORT Status hsa_amd_vmem_address_reserve(void** result, size_t size, uint64_t address,
                                                 uint64_t flags) {
  return hsa_amd_vmem_address_reserve_align(result, size, address, 0, flags);
}

SWELL_EXPORT Status hsa_amd_vmem_address_free(void* start, size_t size) {
  return guarded([&](Gpu& gpu) { gpu.virtualMemory.free(start, size); });
}

SWELL_EXPORT Status hsa_amd_vmem_handle_create(Pool, size_t size, uint32_t, uint64_t,
                                               Storage** result) {
  return guarded([&](Gpu& gpu) {
    require(result != nullptr);
    require(size <= gpu.allocations.available(), Status::OutOfResources);
    *result = VirtualMemory::create(size);
  });
}

SWELL_EXPORT Status hsa_amd_vmem_handle_release(Storage* storage) {
  return guarded([&](Gpu&) {
    require(storage != nullptr, Status::InvalidAllocation);
    VirtualMemory::release(storage);
  });
}

SWELL_EXPORT Status hsa_amd_vmem_export_shareable_handle(int* file, Storage* storage, uint64_t) {
  return guarded([&](Gpu&) {
    require(file != nullptr && storage != nullptr);
    *file = fcntl(storage->file, F_DUPFD_CLOEXEC, 0);
    require(*file >= 0, Status::OutOfResources);
  });
}

SWELL_EXPORT Status hsa_amd_vmem_import_shareable_handle(int file, Storage** result) {
  return guarded([&](Gpu&) {
    require(result != nullptr);
    *result = VirtualMemory::import(file);
  });
}

SWELL_EXPORT Status hsa_amd_vmem_map(void* start, size_t size, size_t offset, Storage* storage,
                                     uint64_t) {
  return guarded([&](Gpu& gpu) {
    require(storage != nullptr, Status::InvalidAllocation);
    gpu.virtualMemory.map(start, size, *storage, offset);
  });
}

SWELL_EXPORT Status hsa_amd_vmem_unmap(void* start, size_t size) {
  return guarded([&](Gpu& gpu) { gpu.virtualMemory.unmap(start, size); });
}

SWELL_EXPORT Status hsa_amd_vmem_set_access(void* start, size_t size, const AccessRequest* requests,
                                            size_t count) {
  return guarded([&](Gpu& gpu) {
    require(requests != nullptr && count != 0);
    for (const auto& [access, agent] : std::span(requests, count)) {
      requireAgent(agent);
      if (agent == Agent::Gpu)
        gpu.virtualMemory.setAccess(start, size, access);
    }
  });
}

SWELL_EXPORT Status hsa_amd_vmem_get_access(void* address, VirtualMemory::Access* result,
                                            Agent agent) {
  return guarded([&](Gpu& gpu) {
    const VirtualMemory::Access access = gpu.virtualMemory.access(address);
    put<VirtualMemory::Access>(result,
                               agent == Agent::Gpu ? access : VirtualMemory::Access::ReadWrite);
  });
}

} // namespace swell::exec
