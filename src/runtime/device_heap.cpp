#include "runtime/device_heap.h"

#include "support/bits.h"
#include "support/error.h"

namespace swell::runtime {
namespace {

/// Zeros are a heap with no slabs.
constexpr uint64_t kHeapRecordBytes = 128 << 10;
/// `free` finds a block's slab by rounding down to this, and knows a large block by its page
/// alignment.
constexpr uint64_t kSlabBytes = 2 << 20;
/// More than any GPU has. The host would promise it, and then fail to give it.
constexpr uint64_t kLargestBlock = uint64_t{1} << 39;

} // namespace

uint64_t DeviceHeap::records() {
  if (records_ == 0)
    records_ = memory_
                   .adopt("the heap's records", emulator::HostBytes::zeros(kHeapRecordBytes),
                          emulator::Protection::ReadWrite)
                   .address;
  return records_;
}

uint64_t DeviceHeap::allocate(uint64_t size) {
  if (size > kLargestBlock)
    return 0;
  const bool maybeSlab = size == kSlabBytes;
  emulator::Region space;
  try {
    space = memory_.reserve(maybeSlab ? 2 * size : size);
  } catch (const Error&) {
    return 0;
  }
  const uint64_t address = maybeSlab ? alignUp(space.address, kSlabBytes) : space.address;
  memory_.map({maybeSlab ? "a slab of malloc" : "a block from malloc", address,
               space.bytes.part(address - space.address, size)});
  blocks_.insert(address);
  return address;
}

bool DeviceHeap::free(uint64_t address) {
  return blocks_.erase(address) != 0 && memory_.release(address);
}

} // namespace swell::runtime
