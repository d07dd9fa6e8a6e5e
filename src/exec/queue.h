// An AQL queue and its packet processor: a thread that does the packets one after another.
#pragma once

#include "exec/gpu.h"
#include "exec/status.h"

namespace swell::exec {

class Queue {
public:
  enum class Type : uint32_t { Multiple, Single, Cooperative };
  using ErrorHandler = std::function<void(Status, emulator::QueueHeader*)>;

  static constexpr uint32_t kLeastPackets = 64;
  static constexpr uint32_t kMostPackets = 1 << 17;

  /// The handler may be empty.
  Queue(Gpu& gpu, uint32_t size, Type type, ErrorHandler onError);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  /// Waits for the packet in hand, and drops the others.
  ~Queue();

  /// The header's address is HSA's handle.
  emulator::QueueHeader& header() const { return *header_; }
  static Queue& of(const emulator::QueueHeader& header);

private:
  void serve();
  void process(emulator::DispatchPacket& packet, uint64_t index);
  void report(Status status);

  Gpu& gpu_;
  ErrorHandler onError_;
  emulator::QueueHeader* header_;
  std::span<emulator::DispatchPacket> packets_;
  Signal& doorbell_;
  std::atomic<bool> isStopping_ = false;
  std::thread thread_;
};

} // namespace swell::exec
