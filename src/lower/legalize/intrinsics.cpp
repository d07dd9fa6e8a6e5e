// The intrinsics that need more than their operands in registers, and buffer accesses.
#include "lower/legalize/legalizer.h"

#include "mir/buffer_access.h"

namespace swell {

using enum Opcode;

void Legalizer::legalizeIntrinsic(InstId id) {
  Inst& inst = function_[id];
  if (std::optional<BufferAccess> access = bufferAccess(function_, inst))
    return legalizeBufferAccess(id, *access);
  Value result;
  switch (inst.intrinsic()) {
  case Intrinsic::IsShared:
  case Intrinsic::IsPrivate:
    result = compare(Predicate::Eq, dwords(inst.source(1))[1],
                     aperture(inst.isIntrinsic(Intrinsic::IsShared) ? AddressSpace::Local
                                                                    : AddressSpace::Private));
    break;
  case Intrinsic::MakeBufferRsrc:
    // A descriptor is a 48-bit address, a stride, a number of records and a word of flags.
    result =
        merge(type(inst.result()), Values{cast(inst.source(1), Type::scalar(48)), inst.source(2),
                                          cast(inst.source(3), s32), inst.source(4)});
    // Its dwords are made here, not in the loops that use it.
    result = merge(type(result), dwords(result));
    break;
  case Intrinsic::RsqClamp: {
    if (isAvailable(V_RSQ_CLAMP_F32_e64, target_))
      return keepWithLegalOperands(id);
    Value root = intrinsic(Intrinsic::Rsq, inst.source(1));
    Value largest = constantLike(root, type(root) == s32 ? 0x7f7fffff : 0x7fefffffffffffff);
    result = binary(G_FMAXNUM, binary(G_FMINNUM, root, largest), fneg(largest));
    break;
  }
  case Intrinsic::FdivFast:
    result = divideWithoutDenormals(inst.source(1), inst.source(2));
    break;
  default:
    return keepWithLegalOperands(id);
  }
  replacements_[inst.result()] = result;
}

void Legalizer::legalizeBufferAccess(InstId id, const BufferAccess& access) {
  Inst& inst = function_[id];
  Type data = type(inst.defCount > 0 ? inst.result() : inst.source(1));
  bool isScalarLoad = access.operation == Intrinsic::SBufferLoad;
  // The data's type will no longer show the size once it is legal.
  MemoryOperand memory{.bits = data.bits(), .space = AddressSpace::BufferResource};
  if (inst.memory)
    memory = function_.memory(inst);
  memory.bits = alignUp(data.bits(), 8);
  if ((access.policy & cache::kVolatileInIntrinsic) != 0)
    memory.flags.set(MemoryFlag::Volatile);
  if (isScalarLoad) {
    memory.flags |= {MemoryFlag::Invariant, MemoryFlag::Dereferenceable};
    // Reading too much is harmless, since the descriptor bounds the access.
    if (memory.bits > 16 && (data.dwords() != 3 || !target_.atLeast(Generation::Gfx12)))
      memory.bits = 32 * std::bit_ceil(data.dwords());
  }
  inst.memory = function_.memoryOperands.add(memory);
  Opcode opcode = bufferOpcode(access.operation, memory.bits, data.elementBits() == 16);
  if (opcode == None)
    return keepWithLegalOperands(id);

  Type carrier = memory.bits > data.bits() || data.bits() < 32
                     ? Type::vector(divideRoundingUp(memory.bits, 32), s32)
                     : containerOf(data);
  if (data == s16 && opcode != G_AMDGPU_BUFFER_STORE_SHORT &&
      opcode != G_AMDGPU_BUFFER_LOAD_USHORT && !isScalarLoad)
    carrier = s16;
  SmallVector<Operand, 10> sources;
  for (unsigned i = inst.defCount + 1; i < access.descriptor; ++i)
    sources.push_back(legal(cast(inst[i].value(), carrier)));
  sources.push_back(legal(cast(inst[access.descriptor].value(), Type::vector(4, s32))));
  if (isScalarLoad) {
    sources.append({{access.offset, imm(access.policy)}});
  } else {
    sources.append({{access.index ? access.index : constant(s32, 0), access.offset,
                     inst[access.scalarOffset], imm(0)}});
    if (has(access.operation, IntrinsicFlag::Typed))
      sources.push_back(imm(access.format));
    sources.append({{imm(access.policy), imm(access.index ? -1 : 0)}});
  }
  if (!isRegisterType(carrier))
    fail(inst.location, "a buffer access cannot have the type {}", toString(data));
  Operand loaded = inst.defCount > 0 ? function_.addValue(carrier) : Operand();
  builder_.emit(opcode, OperandList(&loaded, inst.defCount > 0), sources).memory = inst.memory;
  if (inst.defCount > 1)
    fail(inst.location, "a buffer load that reports faults is not supported");
  if (inst.defCount > 0)
    replacements_[inst.result()] = cast(loaded.value(), data);
}

} // namespace swell
