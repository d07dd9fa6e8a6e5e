#include "interpreter/claims.h"

#include "emulator/fault.h"

#include <fmt/core.h>

namespace swell::interpreter {
namespace {

/// Does the result equal that of the same operation on unbounded integers?
bool isExactAs(const ElementOperation& operation, bool isSigned) {
  const unsigned width = 2 * operation.sources[0].width() + 2;
  const WideInteger a = operation.sources[0].resized(width, isSigned);
  const WideInteger result = operation.results[0].resized(width, isSigned);
  if (operation.opcode == Opcode::G_TRUNC)
    return result == a;
  const WideInteger b = operation.sources[1].resized(width, isSigned);
  switch (operation.opcode) {
  case Opcode::G_ADD:
  case Opcode::G_PTR_ADD:
    return result == a + b;
  case Opcode::G_SUB:
    return result == a - b;
  case Opcode::G_MUL:
    return result == a * b;
  case Opcode::G_SHL:
    return result == a << operation.sources[1].atMost(width);
  default:
    return true;
  }
}

} // namespace

bool flagsHold(const ElementOperation& operation, InstFlags flags) {
  const WideInteger& a = operation.sources[0];
  const WideInteger& b = operation.sources[1];
  const WideInteger& result = operation.results[0];
  switch (operation.opcode) {
  case Opcode::G_PTR_ADD:
    // Only the lowest dword of a buffer pointer is added to.
    return a.width() > 64 || !flags.has(InstFlag::NoUnsignedWrap) || isExactAs(operation, false);
  case Opcode::G_ADD:
  case Opcode::G_SUB:
  case Opcode::G_MUL:
  case Opcode::G_SHL:
  case Opcode::G_TRUNC:
    return (!flags.has(InstFlag::NoUnsignedWrap) || isExactAs(operation, false)) &&
           (!flags.has(InstFlag::NoSignedWrap) || isExactAs(operation, true));
  case Opcode::G_LSHR:
  case Opcode::G_ASHR:
    return !flags.has(InstFlag::Exact) || result << b.atMost(a.width()) == a;
  case Opcode::G_UDIV:
  case Opcode::G_SDIV:
    return !flags.has(InstFlag::Exact) || result * b == a;
  case Opcode::G_OR:
    return !flags.has(InstFlag::Disjoint) || (a & b).isZero();
  case Opcode::G_ZEXT:
  case Opcode::G_UITOFP:
    return !flags.has(InstFlag::NonNegative) || !a.isNegative();
  default:
    return true;
  }
}

void Claims::check(const emulator::Wave& wave, const emulator::Place& place,
                   const MemoryOperand& memory, bool stores) {
  if (place.address % memory.alignment() != 0)
    throw emulator::Fault(fmt::format("the address {:#x} is not aligned to {} bytes, as is claimed",
                                      place.address, memory.alignment()),
                          place.lane);
  if (place.space != emulator::Space::Global ||
      (!stores && !memory.flags.hasAny({MemoryFlag::Invariant, MemoryFlag::NoClobber})))
    return;
  for (uint64_t address = place.address; address < place.address + memory.bytes(); ++address) {
    if (stores)
      writers_[address] = &wave;
    else if (const auto writer = writers_.find(address);
             writer != writers_.end() && writer->second == &wave)
      throw emulator::Fault(
          fmt::format("the wave has written {:#x}, and the load claims that nothing has", address),
          place.lane);
  }
}

} // namespace swell::interpreter
