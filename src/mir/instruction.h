// An instruction, generic or machine, and what it says about the memory it touches.
#pragma once

#include "mir/operand.h"
#include "mir/type_tag.h"
#include "support/error.h"
#include "target/opcodes.h"

#include <span>

namespace swell {

enum class InstFlag : uint8_t {
  // LLVM's flags.
  NoNans,
  NoInfs,
  NoSignedZeros,
  AllowReciprocal,
  AllowContract,
  ApproximateFunctions,
  Reassociate,
  NoUnsignedWrap,
  NoSignedWrap,
  NoUnsignedSignedWrap,
  InBounds,
  Exact,
  Disjoint,
  NonNegative,
  // The error that !fpmath allows. A looser bound sets the tighter ones too.
  Allows1Ulp,
  Allows2Ulp,
  Allows2Point5Ulp,
  /// An instance of an opcode that need not have any: inline assembly, or an intrinsic.
  SideEffects,
  // Output modifiers.
  Clamp,
  Multiply2,
  Multiply4,
  Divide2,
  /// The first half of a VOPD pair. Both halves read their sources before either writes.
  DualWithNext,
  /// Nothing may come between this instruction and the next.
  BundledWithNext,
  /// The return of a function whose MIR text just ends. It is not printed either.
  Implied,
  /// A constant that MIR text wrote as G_FCONSTANT, and that is printed so.
  Float,
  /// A load to LDS that only WAIT_ASYNCMARK waits for.
  Asynchronous,
};
using InstFlags = Flags<InstFlag>;

/// Results come first, then sources and immediate fields, then implicit operands beyond those that
/// the opcode table gives. `inst[i]` is operand i, counting the results.
struct Inst {
  Opcode opcode{};
  uint16_t defCount = 0;
  InstFlags flags;
  Operand* operandData = nullptr;
  uint32_t operandCount = 0;
  BlockId block;
  SourceLocation location;
  MemoryId memory;

  Operand& operator[](size_t position) const {
    assert(position < operandCount);
    return operandData[position];
  }
  std::span<Operand> operands() const { return {operandData, operandCount}; }
  std::span<Operand> defs() const { return {operandData, defCount}; }
  std::span<Operand> uses() const { return {operandData + defCount, operandCount - defCount}; }
  Value result(unsigned position = 0) const { return (*this)[position].value(); }
  /// The value of an operand, counting from the first that is not a result.
  Value source(unsigned position) const { return (*this)[defCount + position].value(); }
  bool has(InstFlag flag) const { return flags.has(flag); }
  bool is(OpcodeFlag flag) const { return info(opcode).flags.has(flag); }
  bool isPhi() const { return opcode == Opcode::G_PHI || opcode == Opcode::PHI; }
  bool isIntrinsic(Intrinsic id) const {
    return opcode == Opcode::G_INTRINSIC && intrinsic() == id;
  }
  Intrinsic intrinsic() const { return (*this)[defCount].intrinsic(); }
};
static_assert(sizeof(Inst) == 32);

enum class Ordering : uint8_t {
  NotAtomic,
  Unordered,
  Monotonic,
  Acquire,
  Release,
  AcquireRelease,
  SequentiallyConsistent
};
/// What is left of an ordering when nothing is written.
constexpr Ordering withoutRelease(Ordering ordering) {
  if (ordering == Ordering::Release)
    return Ordering::Monotonic;
  return ordering == Ordering::AcquireRelease ? Ordering::Acquire : ordering;
}

enum class Scope : uint8_t { SingleThread, Wavefront, WorkGroup, Agent, System };

enum class MemoryFlag : uint8_t {
  Volatile,
  NonTemporal,
  Invariant,       ///< Nothing writes it while the kernel runs.
  NoClobber,       ///< Nothing in this kernel can have written it before this load.
  Dereferenceable, ///< It can be read even where the program would not.
  OneAddressSpace, ///< A "-one-as" scope.
  // A fence restricted by "amdgpu-synchronize-as". With neither, it orders every space.
  FenceLocal,
  FenceGlobal,
  // An atomic's metadata.
  NoFineGrainedMemory,
  NoRemoteMemory,
  IgnoreDenormalMode,
  NotPrivate, ///< A flat access that !noalias.addrspace keeps out of scratch.
  BFloat,     ///< A float atomic whose 16-bit elements are bfloats, and not halves.
};

/// !alias.scope and !noalias. Each bit stands for a set of scopes of one domain, and has that
/// meaning throughout one call of its function, and nowhere else.
struct AliasScopes {
  static constexpr unsigned kSetCount = 8;
  uint8_t inside = 0;  ///< The sets that are all that its !alias.scope has of their domain.
  uint8_t outside = 0; ///< The sets that its !noalias lists in full.

  bool operator==(const AliasScopes&) const = default;
  bool excludes(AliasScopes other) const {
    return ((inside & other.outside) | (outside & other.inside)) != 0;
  }
  /// Keeps what is also true of another access.
  void intersect(AliasScopes other) {
    inside &= other.inside;
    outside &= other.outside;
  }
};

struct MemoryOperand {
  uint32_t bits = 0; ///< The size in memory, which for an extending load is less than the result's.
  /// Accesses with different objects, neither 0, cannot overlap.
  uint16_t object = 0;
  AliasScopes scopes;
  TypeTag typeTag; ///< Only a simple load or store has one.
  AddressSpace space = AddressSpace::Flat;
  Flags<MemoryFlag, uint16_t> flags;
  uint8_t alignLog2 = 0;
  Ordering ordering = Ordering::NotAtomic;
  Ordering failureOrdering = Ordering::NotAtomic;
  Scope scope = Scope::System;

  unsigned bytes() const { return (bits + 7) / 8; }
  uint64_t alignment() const { return uint64_t{1} << alignLog2; }
  bool has(MemoryFlag flag) const { return flags.has(flag); }
  bool isAtomic() const { return ordering != Ordering::NotAtomic; }
  /// Neither volatile nor atomic: it may be merged, moved or dropped.
  bool isSimple() const { return !isAtomic() && !has(MemoryFlag::Volatile); }
  /// Keeps the alias facts that are also true of another access, so that this can stand for both.
  void intersectAliasFacts(const MemoryOperand& other) {
    object = object == other.object ? object : 0;
    scopes.intersect(other.scopes);
    typeTag.intersect(other.typeTag);
  }
  /// The part of this access that starts `byteOffset` in.
  MemoryOperand part(uint64_t byteOffset, unsigned partBits) const {
    MemoryOperand result = *this;
    result.bits = partBits;
    result.alignLog2 = std::countr_zero(alignment() | byteOffset);
    return result;
  }
};
static_assert(sizeof(MemoryOperand) == 20);

/// An object whose number does not fit is an unknown one.
constexpr uint16_t memoryObject(uint64_t number) {
  return number <= UINT16_MAX ? number : 0;
}

} // namespace swell
