#include "read/ir_types.h"

#include "support/small_vector.h"

#include <algorithm>

namespace swell {
namespace {

constexpr uint64_t kMaxObjectBytes = uint64_t{1} << 48;
constexpr uint64_t kMaxIntegerAlignment = 8;

void layOutLeaf(const IrType& type) {
  uint64_t alignment = std::bit_ceil(type.low.bytes());
  if (type.is(TypeKind::Integer))
    alignment = std::min(alignment, kMaxIntegerAlignment);
  type.alignLog2 = std::countr_zero(alignment);
  type.size = alignUp(type.low.bytes(), alignment);
  type.leafCount = 1;
  type.isLaidOut = true;
}

void layOutNested(const IrType& type, SourceLocation location, unsigned depth) {
  if (depth + type.depth > kMaxNesting)
    fail(location, "this type contains itself, or is nested too deeply");
  if (type.isLaidOut)
    return;
  if (!type.isAggregate() || type.isOpaque)
    fail(location, "the type '{}' has no size", toString(&type));
  if (type.is(TypeKind::Array)) {
    const IrType& element = *type.element;
    layOutNested(element, location, depth + 1);
    if (element.size > 0 && type.count > kMaxObjectBytes / element.size)
      fail(location, "the type '{}' is too large", toString(&type));
    type.alignLog2 = element.alignLog2;
    type.size = type.count * element.size;
    type.leafCount = type.count * element.leafCount;
    type.depth = element.depth + 1;
  }
  for (IrType::Member& member : type.members) {
    layOutNested(*member.type, location, depth + 1);
    uint8_t alignLog2 = type.isPacked ? 0 : member.type->alignLog2;
    member.offset = alignUp(type.size, uint64_t{1} << alignLog2);
    member.firstLeaf = type.leafCount;
    type.alignLog2 = std::max(type.alignLog2, alignLog2);
    type.size = member.offset + member.type->size;
    type.leafCount += member.type->leafCount;
    type.depth = std::max<unsigned>(type.depth, member.type->depth + 1);
    if (type.size > kMaxObjectBytes)
      fail(location, "the type '{}' is too large", toString(&type));
  }
  type.size = alignUp(type.size, uint64_t{1} << type.alignLog2);
  type.isLaidOut = true;
}

/// Messages leave out what is nested more deeply than this.
constexpr unsigned kPrintedDepth = 4;

std::string spell(const IrType* type, unsigned depth) {
  constexpr std::string_view kPrimitives[] = {"void", "label",  "metadata", "token",
                                              "half", "bfloat", "float",    "double"};
  if (depth > kPrintedDepth)
    return "...";
  std::string members;
  for (const IrType::Member& member : type->name.empty() ? type->members : type->members.first(0))
    members += (members.empty() ? "" : ", ") + spell(member.type, depth + 1);
  switch (type->kind) {
  case TypeKind::Integer:
    return fmt::format("{}{}", type->isByte ? 'b' : 'i', type->low.bits());
  case TypeKind::Pointer:
    if (type->low.addressSpace() == AddressSpace::Flat)
      return "ptr";
    return fmt::format("ptr addrspace({})", static_cast<unsigned>(type->low.addressSpace()));
  case TypeKind::Vector:
    return fmt::format("<{} x {}>", type->count, spell(type->element, depth + 1));
  case TypeKind::Array:
    return fmt::format("[{} x {}]", type->count, spell(type->element, depth + 1));
  case TypeKind::Struct:
    if (!type->name.empty())
      return fmt::format("%{}", type->name);
    return type->isPacked ? "<{ " + members + " }>" : "{ " + members + " }";
  case TypeKind::Function:
    return fmt::format("{} ({})", spell(type->element, depth + 1), members);
  default:
    return std::string(kPrimitives[static_cast<unsigned>(type->kind)]);
  }
}

} // namespace

AddressSpace checkAddressSpace(uint64_t number, SourceLocation location) {
  if (number > UINT16_MAX)
    fail(location, "expected an address space up to 65535");
  return static_cast<AddressSpace>(number);
}

uint8_t alignmentLog2(uint64_t bytes, SourceLocation location) {
  constexpr uint64_t kMaxAlignment = uint64_t{1} << 31;
  if (!std::has_single_bit(bytes) || bytes > kMaxAlignment)
    fail(location, "an alignment must be a power of two, up to {}", kMaxAlignment);
  return std::countr_zero(bytes);
}

const IrType* layOut(const IrType* type, SourceLocation location) {
  if (!type->isLaidOut)
    layOutNested(*type, location, 0);
  return type;
}

std::string toString(const IrType* type) {
  return spell(type, 0);
}

TypeTable::TypeTable() {
  constexpr Type kLowTypes[] = {{}, {}, {}, {}, s16, s16, s32, s64};
  for (unsigned i = 0; i < primitives_.size(); ++i)
    primitives_[i] = intern({.kind = static_cast<TypeKind>(i), .low = kLowTypes[i]});
}

std::span<IrType::Member> TypeTable::copyMembers(std::span<const IrType* const> members) {
  auto* copy = arena_.allocate<IrType::Member>(members.size());
  for (size_t i = 0; i < members.size(); ++i)
    copy[i] = {members[i], 0, 0};
  return {copy, members.size()};
}

const IrType* TypeTable::intern(const IrType& shape, std::span<const IrType* const> members) {
  uint64_t variety =
      static_cast<unsigned>(shape.kind) * 2 + (shape.isPacked || shape.isVariadic || shape.isByte);
  SmallVector<uint64_t, 16> key = {variety << 32 | shape.low.raw(), shape.count,
                                   reinterpret_cast<uintptr_t>(shape.element)};
  for (const IrType* member : members)
    key.push_back(reinterpret_cast<uintptr_t>(member));
  std::string_view bytes(reinterpret_cast<const char*>(key.data()), key.size() * sizeof key[0]);
  if (uint32_t number = numbers_.find(bytes); number != NameTable::kAbsent)
    return types_[number];

  char* storedKey = arena_.allocate<char>(bytes.size());
  bytes.copy(storedKey, bytes.size());
  numbers_[{storedKey, bytes.size()}] = types_.size();
  auto* type = new (arena_.allocate<IrType>(1)) IrType(shape);
  type->scalarKind = type->scalar()->kind;
  type->members = copyMembers(members);
  if (type->low)
    layOutLeaf(*type);
  types_.push_back(type);
  return type;
}

const IrType* TypeTable::addInteger(uint64_t bits, SourceLocation location) {
  if (bits == 0 || bits > kMaxIntegerBits)
    fail(location, "an integer must have from 1 to {} bits", kMaxIntegerBits);
  const IrType* type = intern({.kind = TypeKind::Integer, .low = Type::scalar(bits)});
  if (bits < integers_.size())
    integers_[bits] = type;
  return type;
}

const IrType* TypeTable::byte(uint64_t bits, SourceLocation location) {
  return intern({.kind = TypeKind::Integer, .isByte = true, .low = integer(bits, location)->low});
}

const IrType* TypeTable::addPointer(AddressSpace space) {
  auto number = static_cast<unsigned>(space);
  const IrType* type = intern({.kind = TypeKind::Pointer, .low = Type::pointer(space)});
  if (number < pointers_.size())
    pointers_[number] = type;
  return type;
}

const IrType* TypeTable::vector(uint64_t count, const IrType* element, SourceLocation location) {
  if (!element->low || element->is(TypeKind::Vector))
    fail(location, "a vector cannot hold '{}'", toString(element));
  if (count == 0 || count > Type::kMaxElements || count * element->low.bits() > kMaxVectorBits)
    fail(location, "a vector must have from 1 to {} elements, and at most {} bits",
         Type::kMaxElements, kMaxVectorBits);
  return intern({.kind = TypeKind::Vector,
                 .low = Type::vector(count, element->low),
                 .count = count,
                 .element = element});
}

const IrType* TypeTable::array(uint64_t count, const IrType* element) {
  return intern({.kind = TypeKind::Array, .count = count, .element = element});
}

const IrType* TypeTable::structure(std::span<const IrType* const> members, bool isPacked) {
  return intern({.kind = TypeKind::Struct, .isPacked = isPacked}, members);
}

const IrType* TypeTable::function(const IrType* result, std::span<const IrType* const> parameters,
                                  bool isVariadic) {
  return intern({.kind = TypeKind::Function, .isVariadic = isVariadic, .element = result},
                parameters);
}

IrType* TypeTable::addNamedStructure(std::string_view name) {
  return new (arena_.allocate<IrType>(1)) IrType{
      .kind = TypeKind::Struct, .scalarKind = TypeKind::Struct, .isOpaque = true, .name = name};
}

void TypeTable::setBody(IrType& structure, std::span<const IrType* const> members, bool isPacked) {
  structure.members = copyMembers(members);
  structure.isPacked = isPacked;
  structure.isOpaque = false;
}

} // namespace swell
