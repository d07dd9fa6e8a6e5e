// LLVM IR types and their layout on AMDGPU. They live only while a module is read.
#pragma once

#include "mir/type.h"
#include "read/name_table.h"
#include "support/arena.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/limits.h"

#include <array>
#include <span>

namespace swell {

enum class TypeKind : uint8_t {
  Void,
  Label,
  Metadata,
  Token,
  Half,
  BFloat,
  Float,
  Double,
  Integer,
  Pointer,
  Vector,
  Array,
  Struct,
  Function,
};

/// Types are interned, so equal types are the same object.
struct IrType {
  struct Member {
    const IrType* type;
    uint64_t offset;
    uint64_t firstLeaf;
  };

  TypeKind kind = TypeKind::Void;
  TypeKind scalarKind = TypeKind::Void; ///< A vector's element's kind, or else `kind`.
  bool isPacked = false;
  bool isVariadic = false;
  bool isByte = false;   ///< b32 and the like: an integer that a bitcast can make of a pointer.
  bool isOpaque = false; ///< A named structure with no body yet.
  Type low;              ///< Of a scalar or vector.
  uint64_t count = 1;    ///< Of a vector or array.
  const IrType* element = nullptr; ///< Of a vector or array; a function's result.
  std::span<Member> members;       ///< Of a structure; a function's parameters.
  std::string_view name;

  // Set by `layOut`, since a structure can be defined after its first mention.
  mutable bool isLaidOut = false;
  mutable uint8_t alignLog2 = 0;
  mutable uint16_t depth = 0;
  mutable uint64_t size = 0; ///< With padding, as an array's element.
  mutable uint64_t leafCount = 0;

  bool is(TypeKind wanted) const { return kind == wanted; }
  bool isAggregate() const { return kind == TypeKind::Array || kind == TypeKind::Struct; }
  // These three hold for vectors too.
  bool holdsIntegers() const { return scalarKind == TypeKind::Integer; }
  bool holdsPointers() const { return scalarKind == TypeKind::Pointer; }
  bool holdsFloats() const {
    return scalarKind >= TypeKind::Half && scalarKind <= TypeKind::Double;
  }
  const IrType* scalar() const { return kind == TypeKind::Vector ? element : this; }
  bool hasShapeOf(const IrType* other) const {
    return is(TypeKind::Vector) == other->is(TypeKind::Vector) && count == other->count;
  }
  /// How many elements or members an aggregate or vector has.
  uint64_t partCount() const { return kind == TypeKind::Struct ? members.size() : count; }
  /// An element or member of a type that is laid out.
  Member part(uint64_t index) const {
    if (kind == TypeKind::Struct)
      return members[index];
    return {element, index * element->size, index * element->leafCount};
  }
};

/// Each throws if the number is out of range.
AddressSpace checkAddressSpace(uint64_t number, SourceLocation location);
uint8_t alignmentLog2(uint64_t bytes, SourceLocation location);

/// Computes size, alignment and offsets. Throws if the type has no size.
const IrType* layOut(const IrType* type, SourceLocation location);

/// Calls `visit(type, offset)` for each scalar or vector in a type that is laid out.
template <class Visit>
void forEachLeaf(const IrType* type, uint64_t offset, Visit&& visit) {
  if (type->low)
    return visit(type, offset);
  for (uint64_t i = 0; type->leafCount > 0 && i < type->partCount(); ++i)
    forEachLeaf(type->part(i).type, offset + type->part(i).offset, visit);
}

/// The type as LLVM prints it.
std::string toString(const IrType* type);

class TypeTable {
public:
  TypeTable();

  /// Void to Double.
  const IrType* primitive(TypeKind kind) const { return primitives_[static_cast<unsigned>(kind)]; }
  const IrType* integer(uint64_t bits, SourceLocation location = {}) {
    return bits < integers_.size() && integers_[bits] ? integers_[bits]
                                                      : addInteger(bits, location);
  }
  const IrType* byte(uint64_t bits, SourceLocation location = {});
  const IrType* pointer(AddressSpace space) {
    auto number = static_cast<unsigned>(space);
    return number < pointers_.size() && pointers_[number] ? pointers_[number] : addPointer(space);
  }
  const IrType* vector(uint64_t count, const IrType* element, SourceLocation location = {});
  const IrType* array(uint64_t count, const IrType* element);
  const IrType* structure(std::span<const IrType* const> members, bool isPacked = false);
  const IrType* function(const IrType* result, std::span<const IrType* const> parameters,
                         bool isVariadic);
  /// `element` in the shape of a scalar or vector type.
  const IrType* withElement(const IrType* shape, const IrType* element) {
    return shape->is(TypeKind::Vector) ? vector(shape->count, element) : element;
  }
  IrType* addNamedStructure(std::string_view name);
  void setBody(IrType& structure, std::span<const IrType* const> members, bool isPacked);

private:
  const IrType* addInteger(uint64_t bits, SourceLocation location);
  const IrType* addPointer(AddressSpace space);
  const IrType* intern(const IrType& shape, std::span<const IrType* const> members = {});
  std::span<IrType::Member> copyMembers(std::span<const IrType* const> members);

  Arena arena_;
  NameTable numbers_;
  std::vector<const IrType*> types_;
  std::array<const IrType*, static_cast<unsigned>(TypeKind::Integer)> primitives_{};
  std::array<const IrType*, 65> integers_{};
  std::array<const IrType*, 10> pointers_{};
};

} // namespace swell
