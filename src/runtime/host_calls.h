// The host's side of the "hostcall" protocol of ROCm's device library, through which HIP and Triton
// print, report failed assertions and get memory for malloc. A call is served on the wave's thread
// as soon as it rings the doorbell, so output has the order of execution.
#pragma once

#include "runtime/device_heap.h"
#include "runtime/printf_format.h"

#include <unordered_map>

namespace swell::runtime {

class HostCalls {
public:
  HostCalls(emulator::Memory& memory, DeviceHeap& heap);

  /// For `hidden_hostcall_buffer`.
  uint64_t address() const { return region_.address; }

  /// Answers the calls that are waiting. Throws a Fault at one that is wrong.
  void serve(const Printer& print);

  /// Call it before a launch of that many waves.
  void prepare(uint64_t waves);
  /// Forgets the calls that a launch left unfinished.
  void abandon() { packets_ = 0; }

private:
  struct Buffer;
  /// What one lane passes. The first two words are also the result.
  using Slot = std::array<uint64_t, 8>;

  Buffer& buffer() const;
  void serveLane(uint32_t service, Slot& slot, unsigned lane, const Printer& print);
  void continueMessage(Slot& slot, unsigned lane, const Printer& print);

  emulator::Region& region_;
  DeviceHeap& heap_;
  /// How many are on the free stack between launches.
  uint64_t packets_ = 0;
  /// The calls of printf that have begun, by their IDs.
  std::unordered_map<uint64_t, std::vector<uint64_t>> messages_;
  uint64_t nextMessage_ = 0;
};

} // namespace swell::runtime
