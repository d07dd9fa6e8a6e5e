// LLVM IR constants, as a reader hands them over, and their bytes in a global's initialiser.
#pragma once

#include "mir/module.h"
#include "read/ir_types.h"
#include "target/opcodes.h"

#include <optional>

namespace swell {

enum class ConstantKind : uint8_t {
  Zero,
  Undefined,
  Bits,      ///< An integer or float of at most 64 bits.
  Bytes,     ///< A string or a wider integer, little-endian and as long as its type.
  Aggregate, ///< An array, structure or vector, with an operand for each part.
  Splat,
  Address, ///< Of the global whose index is in `bits`.
  Offset,  ///< A getelementptr: the operand plus `bits` bytes.
  Cast,
  Binary,
  Choice, ///< A select, or a comparison whose predicate is in `bits`.
  Lanes,  ///< extractelement, insertelement or shufflevector, by the generic opcode.
};

struct Constant {
  const IrType* type = nullptr;
  ConstantKind kind = ConstantKind::Zero;
  Opcode opcode{}; ///< Of a cast or a binary operation.
  SourceLocation location;
  uint64_t bits = 0;
  union {
    const Constant* operands = nullptr;
    const uint8_t* bytes;
  };

  /// An element or member of a vector or aggregate.
  Constant part(uint64_t index) const;
};
static_assert(sizeof(Constant) == 32);

[[noreturn]] void failConstantType(const Constant& constant);

/// What the flat null pointer becomes in an address space. In some, 0 is a valid address.
uint64_t nullAddress(AddressSpace space);

/// Throws unless `opcode`, such as G_ZEXT, can convert between these types.
void checkCast(Opcode opcode, const IrType* from, const IrType* to, SourceLocation location);

/// A number, or a global's address plus one.
struct StaticValue {
  GlobalId global;
  uint64_t number = 0;
};
/// Throws if a scalar constant is neither.
StaticValue evaluate(const Constant& constant);

/// Fills in a variable's data and relocations.
void setInitializer(Global& variable, const Constant& constant);

} // namespace swell
