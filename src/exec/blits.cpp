#include "exec/blits.h"

#include <algorithm>
#include <cstring>
#include <optional>

namespace swell::exec {
namespace {

using emulator::Protection;

uint8_t* blitBytes(emulator::Memory& memory, uint64_t address, uint64_t size, bool isWritten) {
  const emulator::Region* region = memory.find(address);
  return region != nullptr && region->holds(address, size) &&
                 (!isWritten || region->protection == Protection::ReadWrite)
             ? region->at(address)
             : nullptr;
}

/// The explicit arguments, if they have just those sizes.
template <size_t Count>
std::optional<std::array<uint64_t, Count>>
blitArguments(const KernelMetadata& kernel, const emulator::DispatchPacket& packet,
              emulator::Memory& memory, const uint32_t (&sizes)[Count]) {
  if (std::ranges::count(kernel.arguments, false, &ArgumentMetadata::isHidden) != Count)
    return std::nullopt;
  std::array<uint64_t, Count> values{};
  for (size_t index = 0; index < Count; ++index) {
    const ArgumentMetadata& slot = kernel.arguments[index];
    const uint8_t* bytes = blitBytes(memory, packet.kernargs + slot.offset, slot.size, false);
    if (slot.size != sizes[index] || bytes == nullptr)
      return std::nullopt;
    std::memcpy(&values[index], bytes, slot.size);
  }
  return values;
}

bool blitCopy(const KernelMetadata& kernel, const emulator::DispatchPacket& packet,
              emulator::Memory& memory) {
  const auto arguments = blitArguments(kernel, packet, memory, {8, 8, 8, 4, 4, 8, 4});
  if (!arguments)
    return false;
  const auto [source, target, size, remainder, unit, end, stride] = *arguments;
  const uint8_t* from = blitBytes(memory, source, size, false);
  uint8_t* to = blitBytes(memory, target, size, true);
  if (from == nullptr || to == nullptr || unit == 0 || remainder != size % unit ||
      end != target + size - remainder || stride != packet.workItems[0])
    return false;
  std::memmove(to, from, size);
  return true;
}

bool blitFill(const KernelMetadata& kernel, const emulator::DispatchPacket& packet,
              emulator::Memory& memory) {
  constexpr uint64_t kCachedBytes = 16 << 10;
  const auto arguments = blitArguments(kernel, packet, memory, {8, 8, 4, 4, 8, 4});
  if (!arguments)
    return false;
  const auto [target, source, units, unit, end, stride] = *arguments;
  const uint64_t period = units * unit;
  const uint64_t size = end - target;
  const uint8_t* pattern = blitBytes(memory, source, period, false);
  uint8_t* to = blitBytes(memory, target, size, true);
  if (pattern == nullptr || to == nullptr || period == 0 || size == 0 || size % period != 0 ||
      stride != packet.workItems[0] * units)
    return false;
  std::memmove(to, pattern, period);
  for (uint64_t done = period, piece = period; done < size; done += piece) {
    piece = std::min(done <= kCachedBytes ? done : piece, size - done);
    std::memcpy(to + done, to, piece);
  }
  return true;
}

} // namespace

bool runBlit(const KernelMetadata& kernel, const emulator::DispatchPacket& packet,
             emulator::Memory& memory) {
  if (kernel.name == "__amd_rocclr_copyBuffer")
    return blitCopy(kernel, packet, memory);
  return kernel.name == "__amd_rocclr_fillBufferAligned" && blitFill(kernel, packet, memory);
}

} // namespace swell::exec
