// Queues and their indices.
#include "exec/queue.h"
#include "preload/entry.h"
#include "preload/lookup.h"
#include "preload/orders.h"

#include <algorithm>
#include <bit>

namespace swell::exec {

using emulator::QueueHeader;

SWELL_EXPORT Status hsa_queue_create(Agent agent, uint32_t size, Queue::Type type,
                                     void (*onError)(Status, QueueHeader*, void*), void* data,
                                     uint32_t, uint32_t, QueueHeader** result) {
  return guarded([&](Gpu& gpu) {
    requireAgent(agent);
    require(result != nullptr && std::has_single_bit(size) && size <= Queue::kMostPackets &&
            type <= Queue::Type::Cooperative);
    require(agent == Agent::Gpu, Status::InvalidQueueCreation);
    // HIP's handler aborts the program. Its waiting functions report the fault instead.
    Queue::ErrorHandler handler;
    if (onError != nullptr && !isIn(Library::Hip, reinterpret_cast<void*>(onError)))
      handler = [=](Status status, QueueHeader* queue) { onError(status, queue, data); };
    *result = &(new Queue(gpu, std::max(size, Queue::kLeastPackets), type, handler))->header();
  });
}

SWELL_EXPORT Status hsa_queue_destroy(QueueHeader* queue) {
  return guarded([&](Gpu&) {
    require(queue != nullptr);
    require(!refuseOrphan(), Status::NotInitialized);
    delete &Queue::of(*queue);
  });
}

SWELL_EXPORT uint64_t hsa_queue_load_read_index_relaxed(QueueHeader* queue) {
  return std::atomic_ref(queue->readIndex).load();
}
SWELL_LOAD_ORDERS(hsa_queue_load_read_index);

SWELL_EXPORT uint64_t hsa_queue_load_write_index_relaxed(QueueHeader* queue) {
  return std::atomic_ref(queue->writeIndex).load();
}
SWELL_LOAD_ORDERS(hsa_queue_load_write_index);

SWELL_EXPORT void hsa_queue_store_write_index_relaxed(QueueHeader* queue, uint64_t index) {
  std::atomic_ref(queue->writeIndex).store(index);
}
SWELL_STORE_ORDERS(hsa_queue_store_write_index);

SWELL_EXPORT uint64_t hsa_queue_add_write_index_relaxed(QueueHeader* queue, uint64_t count) {
  return std::atomic_ref(queue->writeIndex).fetch_add(count);
}
SWELL_ALL_ORDERS(hsa_queue_add_write_index);

SWELL_EXPORT uint64_t hsa_queue_cas_write_index_relaxed(QueueHeader* queue, uint64_t expected,
                                                        uint64_t index) {
  std::atomic_ref(queue->writeIndex).compare_exchange_strong(expected, index);
  return expected;
}
SWELL_ALL_ORDERS(hsa_queue_cas_write_index);

// These three change only the speed of a real GPU, or whether it records times.

SWELL_EXPORT Status hsa_amd_queue_set_priority(QueueHeader* queue, uint32_t) {
  return guarded([&](Gpu&) { require(queue != nullptr, Status::InvalidQueue); });
}

SWELL_EXPORT Status hsa_amd_queue_cu_set_mask(const QueueHeader* queue, uint32_t, const uint32_t*) {
  return guarded([&](Gpu&) { require(queue != nullptr, Status::InvalidQueue); });
}

SWELL_EXPORT Status hsa_amd_profiling_set_profiler_enabled(QueueHeader* queue, int) {
  return guarded([&](Gpu&) { require(queue != nullptr, Status::InvalidQueue); });
}

} // namespace swell::exec
