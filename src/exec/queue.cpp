#include "exec/queue.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace swell::exec {
namespace {

using emulator::DispatchPacket;
using emulator::PacketType;
using emulator::QueueHeader;

constexpr uint32_t kDispatchesKernels = 1;
constexpr uint8_t kBarrierValueFormat = 2;

/// The first page of a queue's memory. The packets follow.
struct QueuePage {
  QueueHeader header;
  Queue* owner;
};

struct BarrierPacket {
  uint64_t header;
  std::array<Signal*, 5> dependencies;
  std::array<uint64_t, 2> rest;
};

/// AMD's packet that waits for any condition on one signal.
struct BarrierValuePacket {
  uint16_t header;
  uint8_t format;
  Signal* signal;
  int64_t operand;
  int64_t mask;
  Condition::Kind condition;
  std::array<uint64_t, 3> rest;
};

/// The producer writes the first dword last.
PacketType typeOf(DispatchPacket& packet) {
  return static_cast<PacketType>(std::atomic_ref(packet.header).load());
}

} // namespace

Queue::Queue(Gpu& gpu, uint32_t size, Type type, ErrorHandler onError)
    : gpu_(gpu), onError_(std::move(onError)),
      doorbell_(gpu.signals.create(-1, Signal::Kind::Doorbell)) {
  static std::atomic<uint64_t> count = 0;
  const emulator::Region& region = gpu.memory.adopt(
      "the queue", emulator::HostBytes::zeros(kPageSize + (size * sizeof(DispatchPacket))),
      emulator::Protection::ReadOnly);
  packets_ = {reinterpret_cast<DispatchPacket*>(region.bytes.data() + kPageSize), size};
  for (DispatchPacket& packet : packets_)
    packet.header = static_cast<uint16_t>(PacketType::Invalid);
  header_ = &(new (region.bytes.data()) QueuePage{.owner = this})->header;
  *header_ = {.type = static_cast<uint32_t>(type),
              .features = kDispatchesKernels,
              .packets = region.address + kPageSize,
              .doorbell = reinterpret_cast<uintptr_t>(&doorbell_),
              .size = size,
              .id = count++,
              .sharedApertureHigh = emulator::kSharedAperture >> 32,
              .privateApertureHigh = emulator::kPrivateAperture >> 32};
  thread_ = startThread("swell-queue", [this] { serve(); });
}

Queue::~Queue() {
  isStopping_ = true;
  gpu_.signals.wakeAll();
  thread_.join();
  gpu_.signals.destroy(doorbell_);
  gpu_.memory.release(reinterpret_cast<uintptr_t>(header_));
}

Queue& Queue::of(const QueueHeader& header) {
  return *reinterpret_cast<const QueuePage&>(header).owner;
}

void Queue::serve() {
  for (int64_t index = 0;; ++index) {
    DispatchPacket& packet = packets_[index % packets_.size()];
    gpu_.signals.wait(doorbell_, [&] {
      return isStopping_ || (doorbell_.value >= index && typeOf(packet) != PacketType::Invalid);
    });
    if (isStopping_)
      return;
    const uint64_t start = timestamp();
    process(packet, index);
    auto* completion = reinterpret_cast<Signal*>(packet.completionSignal);
    std::atomic_ref(packet.header).store(static_cast<uint16_t>(PacketType::Invalid));
    std::atomic_ref(header_->readIndex).store(index + 1);
    gpu_.signals.complete(completion, start);
  }
}

void Queue::report(Status status) {
  if (onError_)
    std::exchange(onError_, nullptr)(status, header_);
}

void Queue::process(DispatchPacket& packet, uint64_t index) {
  const PacketType type = typeOf(packet);
  if (type == PacketType::KernelDispatch) {
    const emulator::Submission submission{reinterpret_cast<uintptr_t>(&packet),
                                          reinterpret_cast<uintptr_t>(header_), index};
    if (!gpu_.run(packet, submission, static_cast<Type>(header_->type) == Type::Cooperative))
      report(Status::Exception);
    return;
  }

  const auto dependencies = std::bit_cast<BarrierPacket>(packet).dependencies;
  const auto isZero = [](const Signal* signal) { return signal != nullptr && signal->value == 0; };
  const auto barrier = std::bit_cast<BarrierValuePacket>(packet);
  if (type == PacketType::BarrierAnd) {
    for (const Signal* signal : dependencies)
      if (signal != nullptr)
        gpu_.signals.wait(*signal, [&] { return isStopping_ || isZero(signal); });
  } else if (type == PacketType::BarrierOr) {
    gpu_.signals.anyChange().wait(
        [&] { return isStopping_ || std::ranges::any_of(dependencies, isZero); });
  } else if (type == PacketType::Vendor && barrier.format == kBarrierValueFormat) {
    const Condition condition{barrier.condition, barrier.operand, barrier.mask};
    // The value of a signal that is polled may have been a kernel's to write.
    if (const Signal* signal = barrier.signal)
      gpu_.signals.wait(*signal, [&] {
        return isStopping_ || condition.holds(signal->value) ||
               (signal->isPolled && gpu_.hasFaulted());
      });
  } else {
    gpu_.fault(fmt::format("swell does not implement AQL packets with the header {:#x} {:#x}",
                           packet.header, packet.dimensions));
    report(Status::InvalidPacketFormat);
  }
}

} // namespace swell::exec
