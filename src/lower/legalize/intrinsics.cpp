#include "lower/legalize/intrinsics.h"

#include "lower/legalize/float_division.h"
#include "lower/legalize/memory.h"

namespace swell::legalization {

using enum Opcode;

Value lowerIntrinsic(LegalBuilder& mir, const Inst& inst) {
  switch (inst.intrinsic()) {
  case Intrinsic::IsShared:
  case Intrinsic::IsPrivate:
    return mir.compare(Predicate::Eq, mir.dwords(inst.source(1))[1],
                       aperture(mir, inst.isIntrinsic(Intrinsic::IsShared)
                                         ? AddressSpace::Local
                                         : AddressSpace::Private));
  case Intrinsic::MakeBufferRsrc: {
    // A descriptor is a 48-bit address, a stride, a number of records and a word of flags.
    Value result = mir.merge(mir.type(inst.result()),
                             Values{mir.cast(inst.source(1), Type::scalar(48)), inst.source(2),
                                    mir.cast(inst.source(3), s32), inst.source(4)});
    // Its dwords are made here, not in the loops that use it.
    return mir.merge(mir.type(result), mir.dwords(result));
  }
  case Intrinsic::RsqClamp: {
    if (isAvailable(V_RSQ_CLAMP_F32_e64, mir.target))
      return {};
    Value root = mir.intrinsic(Intrinsic::Rsq, inst.source(1));
    Value largest = mir.constantLike(root, mir.type(root) == s32 ? 0x7f7fffff : 0x7fefffffffffffff);
    return mir.binary(G_FMAXNUM, mir.binary(G_FMINNUM, root, largest), mir.fneg(largest));
  }
  case Intrinsic::FdivFast:
    return divideWithoutDenormals(mir, inst.source(1), inst.source(2));
  default:
    return {};
  }
}

std::optional<Results> lowerBufferAccess(LegalBuilder& mir, Inst& inst,
                                         const BufferAccess& access) {
  Type data = mir.type(inst.defCount > 0 ? inst.result() : inst.source(1));
  bool isScalarLoad = access.operation == Intrinsic::SBufferLoad;
  // The data's type will no longer show the size once it is legal.
  MemoryOperand memory{.bits = data.bits(), .space = AddressSpace::BufferResource};
  if (inst.memory)
    memory = mir.function.memory(inst);
  memory.bits = alignUp(data.bits(), 8);
  if ((access.policy & cache::kVolatileInIntrinsic) != 0)
    memory.flags.set(MemoryFlag::Volatile);
  if (isScalarLoad) {
    memory.flags |= {MemoryFlag::Invariant, MemoryFlag::Dereferenceable};
    // Reading too much is harmless, since the descriptor bounds the access.
    if (memory.bits > 16 && (data.dwords() != 3 || !mir.target.atLeast(Generation::Gfx12)))
      memory.bits = 32 * std::bit_ceil(data.dwords());
  }
  inst.memory = mir.function.memoryOperands.add(memory);
  Opcode opcode = bufferOpcode(access.operation, memory.bits, data.elementBits() == 16);
  if (opcode == None)
    return std::nullopt;

  Type carrier = memory.bits > data.bits() || data.bits() < 32
                     ? Type::vector(divideRoundingUp(memory.bits, 32), s32)
                     : containerOf(data);
  if (data == s16 && opcode != G_AMDGPU_BUFFER_STORE_SHORT &&
      opcode != G_AMDGPU_BUFFER_LOAD_USHORT && !isScalarLoad)
    carrier = s16;
  SmallVector<Operand, 10> sources;
  for (unsigned i = inst.defCount + 1; i < access.descriptor; ++i)
    sources.push_back(mir.legal(mir.cast(inst[i].value(), carrier)));
  sources.push_back(mir.legal(mir.cast(inst[access.descriptor].value(), Type::vector(4, s32))));
  if (isScalarLoad) {
    sources.append({{access.offset, imm(access.policy)}});
  } else {
    sources.append({{access.index ? access.index : mir.constant(s32, 0), access.offset,
                     inst[access.scalarOffset], imm(0)}});
    if (has(access.operation, IntrinsicFlag::Typed))
      sources.push_back(imm(access.format));
    sources.append({{imm(access.policy), imm(access.index ? -1 : 0)}});
  }
  if (!isRegisterType(carrier))
    fail(inst.location, "a buffer access cannot have the type {}", toString(data));
  Operand loaded = inst.defCount > 0 ? mir.function.addValue(carrier) : Operand();
  mir.builder.emit(opcode, OperandList(&loaded, inst.defCount > 0), sources).memory = inst.memory;
  if (inst.defCount > 1)
    fail(inst.location, "a buffer load that reports faults is not supported");
  return Results(inst.defCount > 0 ? mir.cast(loaded.value(), data) : Value());
}

} // namespace swell::legalization
