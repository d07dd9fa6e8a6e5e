#include "read/ir_constants.h"

namespace swell {
namespace {

constexpr uint64_t kMaxInitializerBytes = uint64_t{1} << 31;

bool isValidCast(Opcode opcode, const IrType* from, const IrType* to) {
  if (!from->low || !to->low)
    return false;
  if (opcode == Opcode::G_BITCAST) {
    if ((from->holdsPointers() || to->holdsPointers()) && !from->scalar()->isByte &&
        !to->scalar()->isByte)
      return from->low == to->low;
    return from->low.bits() == to->low.bits();
  }
  if (!from->hasShapeOf(to))
    return false;
  bool integers = from->holdsIntegers() && to->holdsIntegers();
  bool floats = from->holdsFloats() && to->holdsFloats();
  switch (opcode) {
  case Opcode::G_TRUNC:
    return integers && from->low.bits() > to->low.bits();
  case Opcode::G_ZEXT:
  case Opcode::G_SEXT:
    return integers && from->low.bits() < to->low.bits();
  case Opcode::G_FPTRUNC:
    return floats && from->low.bits() > to->low.bits();
  case Opcode::G_FPEXT:
    return floats && from->low.bits() < to->low.bits();
  case Opcode::G_SITOFP:
  case Opcode::G_UITOFP:
    return from->holdsIntegers() && to->holdsFloats();
  case Opcode::G_PTRTOINT:
    return from->holdsPointers() && to->holdsIntegers();
  case Opcode::G_INTTOPTR:
    return from->holdsIntegers() && to->holdsPointers();
  case Opcode::G_ADDRSPACE_CAST:
    return from->holdsPointers() && to->holdsPointers() && from != to;
  default:
    return from->holdsFloats() && to->holdsIntegers();
  }
}

[[noreturn]] void refuse(const Constant& constant) {
  fail(constant.location, "this expression cannot be computed before the program is loaded; an "
                          "initialiser may hold a number, or an address plus a number");
}

StaticValue evaluateCast(const Constant& constant) {
  Type from = constant.operands[0].type->low;
  Type to = constant.type->low;
  StaticValue value = evaluate(constant.operands[0]);
  if (constant.opcode != Opcode::G_BITCAST &&
      (constant.type->holdsFloats() || constant.operands[0].type->holdsFloats()))
    refuse(constant);
  if (constant.opcode == Opcode::G_SEXT)
    value.number = signExtend(value.number, from.bits());
  if (from.bits() == to.bits())
    return value;
  if (value.global)
    refuse(constant);
  if (constant.opcode != Opcode::G_ADDRSPACE_CAST)
    return value;
  if (value.number != nullAddress(from.addressSpace()))
    refuse(constant);
  return {{}, nullAddress(to.addressSpace())};
}

StaticValue evaluateBinary(const Constant& constant) {
  StaticValue a = evaluate(constant.operands[0]);
  StaticValue b = evaluate(constant.operands[1]);
  if (constant.opcode == Opcode::G_ADD && !(a.global && b.global))
    return {a.global ? a.global : b.global, a.number + b.number};
  if (constant.opcode == Opcode::G_SUB && (!b.global || a.global == b.global))
    return {b.global ? GlobalId() : a.global, a.number - b.number};
  if (a.global || b.global ||
      (constant.opcode != Opcode::G_MUL && constant.opcode != Opcode::G_XOR))
    refuse(constant);
  return {{}, constant.opcode == Opcode::G_MUL ? a.number * b.number : a.number ^ b.number};
}

void writeBits(Global& variable, uint64_t bitOffset, uint64_t bits, SourceLocation location) {
  if (bits == 0)
    return;
  uint64_t end = divideRoundingUp(bitOffset + std::bit_width(bits), 8);
  if (end > kMaxInitializerBytes)
    fail(location, "this initialiser is too large");
  if (variable.data.size() < end)
    variable.data.resize(end);
  unsigned shift = bitOffset % 8;
  for (uint64_t byte = bitOffset / 8; byte < end; ++byte) {
    variable.data[byte] |= static_cast<char>(bits << shift);
    bits >>= 8 - std::exchange(shift, 0);
  }
}

/// Offsets are in bits, because a vector's elements are packed.
void write(Global& variable, uint64_t bitOffset, const Constant& constant) {
  const IrType* type = constant.type;
  if (constant.kind == ConstantKind::Zero || constant.kind == ConstantKind::Undefined)
    return;
  if (constant.kind == ConstantKind::Bytes) {
    for (uint64_t i = 0, size = type->low ? type->low.bytes() : type->count; i < size; ++i)
      writeBits(variable, bitOffset + i * 8, constant.bytes[i], constant.location);
  } else if (constant.kind == ConstantKind::Aggregate || constant.kind == ConstantKind::Splat) {
    for (uint64_t i = 0; i < type->partCount(); ++i) {
      uint64_t offset = type->low ? i * type->low.elementBits() : type->part(i).offset * 8;
      write(variable, bitOffset + offset, constant.part(i));
    }
  } else if (StaticValue value = evaluate(constant); value.global) {
    variable.relocations.push_back({bitOffset / 8, value.global,
                                    signExtend(value.number, type->low.bits()),
                                    static_cast<uint8_t>(type->low.bytes())});
  } else {
    writeBits(variable, bitOffset, value.number, constant.location);
  }
}

} // namespace

Constant Constant::part(uint64_t index) const {
  const IrType* partType = type->part(index).type;
  switch (kind) {
  case ConstantKind::Zero:
  case ConstantKind::Undefined:
    return {partType, kind, {}, location};
  case ConstantKind::Bytes:
    return {partType, ConstantKind::Bits, {}, location, bytes[index]};
  case ConstantKind::Splat:
    return operands[0];
  case ConstantKind::Aggregate:
    return operands[index];
  default:
    fail(location, "expected a list of elements, not an expression");
  }
}

void failConstantType(const Constant& constant) {
  fail(constant.location, "this constant cannot have type '{}'", toString(constant.type));
}

uint64_t nullAddress(AddressSpace space) {
  using enum AddressSpace;
  return space == Local || space == Private || space == Region ? UINT32_MAX : 0;
}

void checkCast(Opcode opcode, const IrType* from, const IrType* to, SourceLocation location) {
  if (!isValidCast(opcode, from, to))
    fail(location, "this cast cannot convert '{}' to '{}'", toString(from), toString(to));
}

StaticValue evaluate(const Constant& constant) {
  Type type = constant.type->low;
  if (!type || type.isVector() || type.bits() > 64)
    refuse(constant);
  StaticValue value;
  switch (constant.kind) {
  case ConstantKind::Address:
    return {GlobalId(constant.bits)};
  case ConstantKind::Offset:
    value = evaluate(constant.operands[0]);
    value.number += constant.bits;
    break;
  case ConstantKind::Cast:
    value = evaluateCast(constant);
    break;
  case ConstantKind::Binary:
    value = evaluateBinary(constant);
    break;
  case ConstantKind::Aggregate:
  case ConstantKind::Splat:
    return evaluate(constant.operands[0]);
  case ConstantKind::Choice:
    refuse(constant);
  case ConstantKind::Lanes:
    fail(constant.location, "an initialiser cannot hold an expression on a vector's elements");
  default:
    value.number = constant.bits;
  }
  value.number &= lowBits(type.bits());
  return value;
}

void setInitializer(Global& variable, const Constant& constant) {
  write(variable, 0, constant);
}

} // namespace swell
