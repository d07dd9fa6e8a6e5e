#include "mir/buffer_access.h"

#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

enum class Size : uint8_t { Any, Byte, Short, SignedByte, SignedShort, Halves };

struct Row {
  Opcode opcode;
  Intrinsic operation;
  Size size = Size::Any;
};

#define SWELL_ATOMIC(opcode, id) {G_AMDGPU_BUFFER_ATOMIC_##opcode, Intrinsic::RawBufferAtomic##id}
// An operation's general form is its last.
constexpr Row kRows[] = {
    {G_AMDGPU_S_BUFFER_LOAD_UBYTE, Intrinsic::SBufferLoad, Size::Byte},
    {G_AMDGPU_S_BUFFER_LOAD_SBYTE, Intrinsic::SBufferLoad, Size::SignedByte},
    {G_AMDGPU_S_BUFFER_LOAD_USHORT, Intrinsic::SBufferLoad, Size::Short},
    {G_AMDGPU_S_BUFFER_LOAD_SSHORT, Intrinsic::SBufferLoad, Size::SignedShort},
    {G_AMDGPU_S_BUFFER_LOAD, Intrinsic::SBufferLoad},
    {G_AMDGPU_BUFFER_LOAD_UBYTE, Intrinsic::RawBufferLoad, Size::Byte},
    {G_AMDGPU_BUFFER_LOAD_SBYTE, Intrinsic::RawBufferLoad, Size::SignedByte},
    {G_AMDGPU_BUFFER_LOAD_USHORT, Intrinsic::RawBufferLoad, Size::Short},
    {G_AMDGPU_BUFFER_LOAD_SSHORT, Intrinsic::RawBufferLoad, Size::SignedShort},
    {G_AMDGPU_BUFFER_LOAD, Intrinsic::RawBufferLoad},
    {G_AMDGPU_BUFFER_LOAD_FORMAT_D16, Intrinsic::RawBufferLoadFormat, Size::Halves},
    {G_AMDGPU_BUFFER_LOAD_FORMAT, Intrinsic::RawBufferLoadFormat},
    {G_AMDGPU_TBUFFER_LOAD_FORMAT_D16, Intrinsic::RawTbufferLoad, Size::Halves},
    {G_AMDGPU_TBUFFER_LOAD_FORMAT, Intrinsic::RawTbufferLoad},
    {G_AMDGPU_BUFFER_STORE_BYTE, Intrinsic::RawBufferStore, Size::Byte},
    {G_AMDGPU_BUFFER_STORE_SHORT, Intrinsic::RawBufferStore, Size::Short},
    {G_AMDGPU_BUFFER_STORE, Intrinsic::RawBufferStore},
    {G_AMDGPU_BUFFER_STORE_FORMAT_D16, Intrinsic::RawBufferStoreFormat, Size::Halves},
    {G_AMDGPU_BUFFER_STORE_FORMAT, Intrinsic::RawBufferStoreFormat},
    {G_AMDGPU_TBUFFER_STORE_FORMAT_D16, Intrinsic::RawTbufferStore, Size::Halves},
    {G_AMDGPU_TBUFFER_STORE_FORMAT, Intrinsic::RawTbufferStore},
    SWELL_ATOMIC(SWAP, Swap),
    SWELL_ATOMIC(ADD, Add),
    SWELL_ATOMIC(SUB, Sub),
    SWELL_ATOMIC(SMIN, Smin),
    SWELL_ATOMIC(UMIN, Umin),
    SWELL_ATOMIC(SMAX, Smax),
    SWELL_ATOMIC(UMAX, Umax),
    SWELL_ATOMIC(AND, And),
    SWELL_ATOMIC(OR, Or),
    SWELL_ATOMIC(XOR, Xor),
    SWELL_ATOMIC(INC, Inc),
    SWELL_ATOMIC(DEC, Dec),
    SWELL_ATOMIC(CMPSWAP, Cmpswap),
    SWELL_ATOMIC(FADD, Fadd),
    SWELL_ATOMIC(FMIN, Fmin),
    SWELL_ATOMIC(FMAX, Fmax),
};
#undef SWELL_ATOMIC

#define SWELL_ATOMIC(id, name) {Intrinsic::RawBufferAtomic##id, G_ATOMICRMW_##name}
constexpr std::pair<Intrinsic, Opcode> kAtomics[] = {
    SWELL_ATOMIC(Swap, XCHG),
    SWELL_ATOMIC(Add, ADD),
    SWELL_ATOMIC(Sub, SUB),
    SWELL_ATOMIC(Smin, MIN),
    SWELL_ATOMIC(Umin, UMIN),
    SWELL_ATOMIC(Smax, MAX),
    SWELL_ATOMIC(Umax, UMAX),
    SWELL_ATOMIC(And, AND),
    SWELL_ATOMIC(Or, OR),
    SWELL_ATOMIC(Xor, XOR),
    SWELL_ATOMIC(Inc, UINC_WRAP),
    SWELL_ATOMIC(Dec, UDEC_WRAP),
    SWELL_ATOMIC(Fadd, FADD),
    SWELL_ATOMIC(Fmin, FMIN),
    SWELL_ATOMIC(Fmax, FMAX),
    SWELL_ATOMIC(CondSub, USUB_COND),
    SWELL_ATOMIC(SubClamp, USUB_SAT),
    {Intrinsic::RawBufferAtomicCmpswap, G_ATOMIC_CMPXCHG}};
#undef SWELL_ATOMIC

} // namespace

Opcode atomicOperation(Intrinsic operation) {
  const auto* row = std::ranges::find(kAtomics, operation, &std::pair<Intrinsic, Opcode>::first);
  return row == std::end(kAtomics) ? None : row->second;
}

Opcode bufferOpcode(Intrinsic operation, unsigned bits, bool hasHalves) {
  for (const Row& row : kRows)
    if (row.operation == operation &&
        (row.size == Size::Any || (row.size == Size::Halves && hasHalves) ||
         (row.size == Size::Byte && bits <= 8) || (row.size == Size::Short && bits == 16)))
      return row.opcode;
  return None;
}

std::optional<BufferAccess> bufferAccess(const Function& function, const Inst& inst) {
  bool isIntrinsic = inst.opcode == G_INTRINSIC;
  BufferAccess access{};
  if (isIntrinsic) {
    if (has(inst.intrinsic(), IntrinsicFlag::Buffer))
      access.operation = rawBufferForm(inst.intrinsic());
    else if (inst.isIntrinsic(Intrinsic::SBufferLoad))
      access.operation = Intrinsic::SBufferLoad;
    else
      return std::nullopt;
  } else {
    if (!inst.is(OpcodeFlag::ThroughBuffer))
      return std::nullopt;
    const Row* row = std::ranges::find(kRows, inst.opcode, &Row::opcode);
    access.operation = row->operation;
    access.isSigned = row->size == Size::SignedByte || row->size == Size::SignedShort;
  }

  // The operands are taken from the last to the first.
  unsigned next = inst.operandCount;
  auto number = [&] {
    Operand operand = inst[--next];
    std::optional<uint64_t> bits =
        operand.isValue() ? function.constantOf(operand.value()) : operand.payload;
    if (!bits)
      fail(inst.location, "a buffer access's cache policy and format must be constants");
    return static_cast<uint32_t>(*bits);
  };
  bool isScalarLoad = access.operation == Intrinsic::SBufferLoad;
  bool hasIndex =
      !isScalarLoad && (isIntrinsic ? isStructuredBuffer(inst.intrinsic()) : number() != 0);
  access.policy = number();
  if (has(access.operation, IntrinsicFlag::Typed))
    access.format = number();
  if (!isScalarLoad) {
    access.fixedOffset = isIntrinsic ? 0 : number();
    access.scalarOffset = --next;
  }
  access.offset = inst[--next].value();
  if (hasIndex || (!isIntrinsic && !isScalarLoad))
    --next;
  if (hasIndex)
    access.index = inst[next].value();
  access.descriptor = --next;
  return access;
}

} // namespace swell
