// Makes constants for both readers, and checks their types. Each function completes a constant
// that has its type and location. Operands last until `clear`.
#pragma once

#include "read/ir_constants.h"

namespace swell {

class ConstantBuilder {
public:
  void clear() { arena_.emplace(); }

  /// An integer of at most 64 bits. Those beyond its type's are dropped.
  static void setInteger(Constant& constant, uint64_t bits) {
    if (!constant.type->is(TypeKind::Integer)) [[unlikely]]
      failConstantType(constant);
    constant.kind = ConstantKind::Bits;
    constant.bits = bits & lowBits(constant.type->low.bits());
  }
  static bool isWideInteger(const IrType* type) {
    return type->is(TypeKind::Integer) && type->low.bits() > 64;
  }
  /// `fill` writes the number, little-endian, into zeroed bytes.
  template <class Fill>
  void setWideInteger(Constant& constant, Fill fill) {
    Type type = constant.type->low;
    std::span<uint8_t> bytes = setBytes(constant, type.bytes());
    fill(bytes);
    bytes.back() &= lowBits((type.bits() - 1) % 8 + 1);
  }
  /// Throws unless the type is a scalar float's. The caller then sets the bits.
  static void beginFloat(Constant& constant);
  /// Returns the characters, zeroed, for the caller to write.
  std::span<uint8_t> beginString(Constant& constant, uint64_t length);
  void setAggregate(Constant& constant, std::span<const Constant> parts);
  void setSplat(Constant& constant, const Constant& element);

  // Expressions. One that has no type yet gets what it produces.
  void setBinary(Constant& constant, Opcode opcode, const Constant& a, const Constant& b);
  void setCast(Constant& constant, Opcode opcode, const Constant& source, const IrType* to);
  /// A getelementptr, whose operands are its base and then its indices.
  void setOffset(Constant& constant, const IrType* element, std::span<const Constant> operands);
  void setComparison(Constant& constant, Predicate predicate, const Constant& a, const Constant& b);
  /// A select, extractelement, insertelement or shufflevector. The translator checks the types, as
  /// it does for the instructions.
  void setOperation(Constant& constant, Opcode opcode, std::span<const Constant> operands);

private:
  std::span<uint8_t> setBytes(Constant& constant, uint64_t count);
  void setOperands(Constant& constant, ConstantKind kind, std::span<const Constant> operands);

  std::optional<Arena> arena_{std::in_place};
};

} // namespace swell
