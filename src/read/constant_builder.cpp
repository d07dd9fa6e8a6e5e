#include "read/constant_builder.h"

#include <algorithm>

namespace swell {
namespace {

void setProducedType(Constant& constant, const IrType* produced) {
  if (!constant.type)
    constant.type = produced;
  if (produced != constant.type)
    failConstantType(constant);
}

} // namespace

std::span<uint8_t> ConstantBuilder::setBytes(Constant& constant, uint64_t count) {
  std::span bytes(arena_->allocate<uint8_t>(count), count);
  std::ranges::fill(bytes, 0);
  constant.kind = ConstantKind::Bytes;
  constant.bytes = bytes.data();
  return bytes;
}

void ConstantBuilder::setOperands(Constant& constant, ConstantKind kind,
                                  std::span<const Constant> operands) {
  Constant* kept = arena_->allocate<Constant>(operands.size());
  std::uninitialized_copy(operands.begin(), operands.end(), kept);
  constant.kind = kind;
  constant.operands = kept;
}

void ConstantBuilder::beginFloat(Constant& constant) {
  if (!constant.type->holdsFloats() || constant.type->is(TypeKind::Vector))
    failConstantType(constant);
  constant.kind = ConstantKind::Bits;
}

std::span<uint8_t> ConstantBuilder::beginString(Constant& constant, uint64_t length) {
  const IrType* type = constant.type;
  if (!type->is(TypeKind::Array) || type->count != length ||
      !type->element->is(TypeKind::Integer) || type->element->low != s8)
    failConstantType(constant);
  return setBytes(constant, length);
}

void ConstantBuilder::setAggregate(Constant& constant, std::span<const Constant> parts) {
  const IrType* type = constant.type;
  if (!type->isAggregate() && !type->is(TypeKind::Vector))
    failConstantType(constant);
  if (parts.size() != type->partCount())
    fail(constant.location, "a constant of type '{}' needs {} elements", toString(type),
         type->partCount());
  for (size_t i = 0; i < parts.size(); ++i)
    if (parts[i].type != (type->element ? type->element : type->members[i].type))
      failConstantType(parts[i]);
  setOperands(constant, ConstantKind::Aggregate, parts);
}

void ConstantBuilder::setSplat(Constant& constant, const Constant& element) {
  if (!constant.type->is(TypeKind::Vector) || constant.type->element != element.type)
    failConstantType(constant);
  setOperands(constant, ConstantKind::Splat, {&element, 1});
}

void ConstantBuilder::setBinary(Constant& constant, Opcode opcode, const Constant& a,
                                const Constant& b) {
  setProducedType(constant, a.type);
  if (!a.type->holdsIntegers() || a.type != b.type)
    failConstantType(constant);
  constant.opcode = opcode;
  setOperands(constant, ConstantKind::Binary, std::array{a, b});
}

void ConstantBuilder::setCast(Constant& constant, Opcode opcode, const Constant& source,
                              const IrType* to) {
  checkCast(opcode, source.type, to, constant.location);
  setProducedType(constant, to);
  constant.opcode = opcode;
  setOperands(constant, ConstantKind::Cast, {&source, 1});
}

void ConstantBuilder::setOffset(Constant& constant, const IrType* element,
                                std::span<const Constant> operands) {
  const IrType* type = layOut(element, constant.location);
  if (!operands[0].type->holdsPointers())
    failConstantType(operands[0]);
  setProducedType(constant, operands[0].type);
  setOperands(constant, ConstantKind::Offset, operands.first(1));
  for (const Constant& index : operands.subspan(1)) {
    if (!index.type->is(TypeKind::Integer) || index.kind > ConstantKind::Bits)
      fail(index.location, "an index in a constant expression must be a number");
    uint64_t position = signExtend(index.bits, std::min(index.type->low.bits(), 64u));
    if (&index == &operands[1]) {
      constant.bits = position * type->size;
      continue;
    }
    if (type->is(TypeKind::Struct) ? position >= type->members.size() : !type->element)
      fail(index.location, "'{}' has no such part", toString(type));
    constant.bits += type->part(position).offset;
    type = type->part(position).type;
  }
}

void ConstantBuilder::setComparison(Constant& constant, Predicate predicate, const Constant& a,
                                    const Constant& b) {
  if (a.type != b.type)
    failConstantType(b);
  constant.opcode = predicate >= Predicate::Eq ? Opcode::G_ICMP : Opcode::G_FCMP;
  constant.bits = static_cast<uint64_t>(predicate);
  setOperands(constant, ConstantKind::Choice, std::array{a, b});
}

void ConstantBuilder::setOperation(Constant& constant, Opcode opcode,
                                   std::span<const Constant> operands) {
  constant.opcode = opcode;
  setOperands(constant, opcode == Opcode::G_SELECT ? ConstantKind::Choice : ConstantKind::Lanes,
              operands);
}

} // namespace swell
