// The host's part of malloc and free in a kernel. ROCm's device library keeps small blocks in
// slabs, and asks the host for each slab and for each block of more than 3,072 bytes.
#pragma once

#include "emulator/memory.h"

#include <unordered_set>

namespace swell::runtime {

class DeviceHeap {
public:
  explicit DeviceHeap(emulator::Memory& memory) : memory_(memory) {}

  /// The address of the library's own records, for `hidden_heap_v1`.
  uint64_t records();

  /// Null if the host has no room.
  uint64_t allocate(uint64_t size);
  /// Returns whether `allocate` gave that address, and it was still in use.
  bool free(uint64_t address);

private:
  emulator::Memory& memory_;
  uint64_t records_ = 0;
  std::unordered_set<uint64_t> blocks_;
};

} // namespace swell::runtime
