// A wave pops a packet from the free stack, fills a slot for each active lane, pushes the packet on
// the ready stack and signals the doorbell. It then polls until the host clears the packet's flag.
// The stacks' links are tagged: the low bits are a packet's index, and zero ends a stack.
#include "runtime/host_calls.h"

#include "emulator/fault.h"
#include "emulator/wave.h"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace swell::runtime {
namespace {

/// The library cannot wait for a packet, so there is one for every wave that can be resident.
constexpr uint64_t kPacketCount = 4096;

enum class HostService : uint32_t { FunctionCall = 1, Printf, DeviceMemory, Sanitizer };

/// Of the first word of a slot that carries part of a message.
constexpr emulator::Field kBeginsMessage{0, 1};
constexpr emulator::Field kEndsMessage{1, 1};
constexpr emulator::Field kMessageWords{5, 3};
constexpr unsigned kMessageIdShift = 8;

/// AMD_SIGNAL_KIND_USER
constexpr int64_t kUserSignal = 1;

} // namespace

struct HostCalls::Buffer {
  struct PacketHeader {
    uint64_t next;
    uint64_t activeLanes;
    uint32_t service;
    uint32_t isReady;
  };

  /// amd_signal_t. With a mailbox, whoever changes the value also interrupts the host.
  struct alignas(64) DoorbellSignal {
    int64_t kind;
    int64_t value;
    uint64_t mailboxAddress;
    uint32_t eventId;
  };

  uint64_t headersAddress;
  uint64_t payloadsAddress;
  uint64_t doorbellAddress;
  uint64_t freeStack;
  uint64_t readyStack;
  uint64_t indexMask;
  // The library finds the rest through those.
  uint64_t mailbox;
  DoorbellSignal doorbell;
  PacketHeader headers[kPacketCount];
  Slot payloads[kPacketCount][emulator::kMaximumLanes];
};

HostCalls::HostCalls(emulator::Memory& memory, DeviceHeap& heap)
    : region_(memory.adopt("the buffer for host calls", emulator::HostBytes::zeros(sizeof(Buffer)),
                           emulator::Protection::ReadWrite)),
      heap_(heap) {}

HostCalls::Buffer& HostCalls::buffer() const {
  return *reinterpret_cast<Buffer*>(region_.bytes.data());
}

void HostCalls::prepare(uint64_t waves) {
  // Linking them all would be most of the cost of a small launch.
  const uint64_t wanted = std::min(waves, kPacketCount);
  if (wanted <= packets_)
    return;
  packets_ = wanted;
  Buffer& shared = buffer();
  shared.headersAddress = address() + offsetof(Buffer, headers);
  shared.payloadsAddress = address() + offsetof(Buffer, payloads);
  shared.doorbellAddress = address() + offsetof(Buffer, doorbell);
  shared.indexMask = kPacketCount - 1;
  shared.doorbell = {.kind = kUserSignal, .mailboxAddress = address() + offsetof(Buffer, mailbox)};
  shared.readyStack = 0;
  // Every link has a tag, so that the one to packet 0 is not zero.
  shared.freeStack = kPacketCount;
  for (uint64_t index = 0; index < packets_; ++index)
    shared.headers[index] = {.next = index + 1 < packets_ ? kPacketCount + index + 1 : 0};
  messages_.clear();
}

void HostCalls::serve(const Printer& print) {
  Buffer& shared = buffer();
  for (uint64_t link = std::exchange(shared.readyStack, 0); link != 0;) {
    Buffer::PacketHeader& header = shared.headers[link % kPacketCount];
    if (header.isReady == 0)
      throw emulator::Fault("the buffer for host calls has been overwritten");
    emulator::forEachLane(header.activeLanes, [&](unsigned lane) {
      serveLane(header.service, shared.payloads[link % kPacketCount][lane], lane, print);
    });
    header.isReady = 0;
    link = header.next;
  }
}

void HostCalls::serveLane(uint32_t service, Slot& slot, unsigned lane, const Printer& print) {
  using emulator::Fault;
  switch (static_cast<HostService>(service)) {
  case HostService::Printf:
    return continueMessage(slot, lane, print);
  case HostService::DeviceMemory:
    if (slot[0] == 0)
      slot[0] = heap_.allocate(slot[1]);
    else if (!heap_.free(slot[0]))
      throw Fault(
          fmt::format("free of {:#x}, which malloc did not give or is already free", slot[0]),
          lane);
    return;
  case HostService::FunctionCall:
    throw Fault("the kernel calls a function of the host, which swell does not serve", lane);
  case HostService::Sanitizer:
    throw Fault(fmt::format("AddressSanitizer reports a bad access at {:#x}", slot[0]), lane);
  }
  throw Fault(fmt::format("a host call asks for service {}, which ROCm does not define", service),
              lane);
}

/// A whole message is a word that chooses the stream, the format, and the arguments.
void HostCalls::continueMessage(Slot& slot, unsigned lane, const Printer& print) {
  const auto descriptor = static_cast<uint32_t>(slot[0]);
  if (kBeginsMessage.get(descriptor) != 0) {
    messages_.try_emplace(nextMessage_);
    slot[0] = nextMessage_++ << kMessageIdShift;
  }
  const auto message = messages_.find(slot[0] >> kMessageIdShift);
  if (message == messages_.end())
    throw emulator::Fault("a host call continues a printf that has not begun", lane);
  std::vector<uint64_t>& words = message->second;
  words.insert(words.end(), slot.begin() + 1, slot.begin() + 1 + kMessageWords.get(descriptor));
  if (kEndsMessage.get(descriptor) == 0)
    return;
  if (words.empty() || words[0] > 1)
    throw emulator::Fault("a printf names neither stdout nor stderr", lane);
  const std::string text = formatHipPrintf(
      {reinterpret_cast<const uint8_t*>(words.data() + 1), sizeof words[0] * (words.size() - 1)});
  print(words[0] == 0 ? Stream::Output : Stream::Errors, text);
  slot[0] = text.size();
  messages_.erase(message);
}

} // namespace swell::runtime
