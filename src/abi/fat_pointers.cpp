// Buffer fat pointers: address space 7. The low dword is an offset and the rest a descriptor.
// Afterwards no arithmetic or access uses one; they remain only as bits that are stored or passed.
//
// The two parts are separate values, so that a descriptor stays uniform when its offsets are not.
#include "abi/lowering.h"
#include "mir/atomic_expansion.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr Type kFatPointer = Type::pointer(AddressSpace::BufferFatPointer);
constexpr Type kDescriptor = Type::pointer(AddressSpace::BufferResource);
constexpr unsigned kWidestAccess = 128;

constexpr std::pair<Opcode, Intrinsic> kAtomics[] = {
    {G_ATOMICRMW_XCHG, Intrinsic::RawPtrBufferAtomicSwap},
    {G_ATOMICRMW_ADD, Intrinsic::RawPtrBufferAtomicAdd},
    {G_ATOMICRMW_SUB, Intrinsic::RawPtrBufferAtomicSub},
    {G_ATOMICRMW_AND, Intrinsic::RawPtrBufferAtomicAnd},
    {G_ATOMICRMW_OR, Intrinsic::RawPtrBufferAtomicOr},
    {G_ATOMICRMW_XOR, Intrinsic::RawPtrBufferAtomicXor},
    {G_ATOMICRMW_MAX, Intrinsic::RawPtrBufferAtomicSmax},
    {G_ATOMICRMW_MIN, Intrinsic::RawPtrBufferAtomicSmin},
    {G_ATOMICRMW_UMAX, Intrinsic::RawPtrBufferAtomicUmax},
    {G_ATOMICRMW_UMIN, Intrinsic::RawPtrBufferAtomicUmin},
    {G_ATOMICRMW_UINC_WRAP, Intrinsic::RawPtrBufferAtomicInc},
    {G_ATOMICRMW_UDEC_WRAP, Intrinsic::RawPtrBufferAtomicDec},
    {G_ATOMICRMW_USUB_COND, Intrinsic::RawPtrBufferAtomicCondSub},
    {G_ATOMICRMW_USUB_SAT, Intrinsic::RawPtrBufferAtomicSubClamp},
    {G_ATOMICRMW_FADD, Intrinsic::RawPtrBufferAtomicFadd},
    {G_ATOMICRMW_FMAX, Intrinsic::RawPtrBufferAtomicFmax},
    {G_ATOMICRMW_FMIN, Intrinsic::RawPtrBufferAtomicFmin},
    {G_ATOMIC_CMPXCHG, Intrinsic::RawPtrBufferAtomicCmpswap}};

class FatPointerLowering : GenericBuilder {
public:
  explicit FatPointerLowering(Function& function)
      : GenericBuilder(function), parts_(function.values.size()) {}

  void run() {
    for (BlockId current : function.blocks.ids()) {
      std::vector<InstId> old = rewrite(current);
      auto body = std::ranges::find_if(old, [&](InstId id) { return !function[id].isPhi(); });
      size_t firstPhi = phis_.size();
      for (InstId id : std::span(old.begin(), body))
        visitPhi(id);
      for (const Inst* phi : std::span(phis_).subspan(firstPhi))
        defineWhole(phi->result(), parts_[phi->result()]);
      for (InstId id : std::span(body, old.end()))
        visit(id);
    }
    for (const Inst* phi : phis_) {
      Parts whole = parts_[phi->result()];
      for (unsigned i = 1; i < phi->operandCount; i += 2) {
        Parts input = partsOf((*phi)[i].value());
        function.def(whole.descriptor)[i] = input.descriptor;
        function.def(whole.offset)[i] = input.offset;
      }
    }
  }

private:
  struct Parts {
    Value descriptor;
    Value offset;
  };

  /// Only an undefined pointer has no instruction of its own, and so no parts yet.
  Parts partsOf(Value pointer) {
    if (pointer.index < parts_.size() && parts_[pointer].offset)
      return parts_[pointer];
    return {function.undefined(kDescriptor), function.undefined(s32)};
  }

  Parts takeApart(Value pointer) {
    ValueList dwords = split(reinterpret(pointer, Type::scalar(kFatPointer.bits())), s32);
    Value bits = join(Type::scalar(kDescriptor.bits()), std::span(dwords).subspan(1));
    return {reinterpret(bits, kDescriptor), dwords[0]};
  }

  /// The whole is dead code unless something needs it.
  void defineWhole(Value pointer, Parts parts) {
    if (pointer.index < parts_.size())
      parts_[pointer] = parts;
    ValueList dwords = {parts.offset};
    dwords.append(split(reinterpret(parts.descriptor, Type::scalar(kDescriptor.bits())), s32));
    emit(G_INTTOPTR, {pointer}, {join(Type::scalar(kFatPointer.bits()), dwords)});
  }

  void visitPhi(InstId id) {
    const Inst& phi = function[id];
    if (type(phi.result()) != kFatPointer)
      return append(id);
    location = phi.location;
    parts_[phi.result()] = {build(G_PHI, kDescriptor, phi.uses()), build(G_PHI, s32, phi.uses())};
    phis_.push_back(&phi);
  }

  void visit(InstId id) {
    const Inst& inst = function[id];
    location = inst.location;
    if (inst.memory && inst.opcode != G_FENCE &&
        function.memory(inst).space == AddressSpace::BufferFatPointer) {
      lowerAccess(inst);
    } else if (inst.opcode == G_INTRINSIC && has(inst.intrinsic(), IntrinsicFlag::ToLds) &&
               type(inst.source(1)) == kFatPointer) {
      lowerLoadToLds(inst);
    } else if (inst.defCount == 1 && type(inst.result()).element() == kFatPointer &&
               lowerArithmetic(inst)) {
      return;
    } else {
      append(id);
    }
    for (Operand def : inst.defs())
      if (type(def.value()) == kFatPointer)
        parts_[def.value()] = takeApart(def.value());
  }

  /// G_ADDRSPACE_CAST, G_PTR_ADD or G_PTRMASK on one pointer.
  Parts derive(const Inst& inst, Parts base, Value operand) {
    if (inst.opcode == G_ADDRSPACE_CAST) {
      if (type(operand) != kDescriptor)
        fail(location, "only a pointer in address space 8 can be cast to address space 7");
      return {operand, function.constant(s32, 0)};
    }
    operand = resize(operand, s32, G_SEXT);
    if (inst.opcode == G_PTRMASK)
      return {base.descriptor, apply(G_AND, base.offset, operand)};
    InstFlags flags;
    flags.set(InstFlag::NoUnsignedWrap,
              inst.has(InstFlag::NoUnsignedWrap) ||
                  (inst.has(InstFlag::NoUnsignedSignedWrap) &&
                   function.constantOf(operand).value_or(UINT32_MAX) <= INT32_MAX));
    return {base.descriptor, apply(G_ADD, base.offset, operand, flags)};
  }

  void deriveEach(const Inst& inst) {
    bool casts = inst.opcode == G_ADDRSPACE_CAST;
    ValueList bases = elements(inst.source(0));
    ValueList operands = casts ? bases : elements(inst.source(1));
    SmallVector<Operand> results;
    for (unsigned i = 0; i < bases.size(); ++i) {
      results.push_back(function.addValue(kFatPointer));
      defineWhole(results.back().value(),
                  derive(inst, casts ? Parts() : takeApart(bases[i]), operands[i]));
    }
    emit(G_BUILD_VECTOR, {inst.result()}, results);
  }

  /// Returns false if the instruction only moves the pointer's bits.
  bool lowerArithmetic(const Inst& inst) {
    Value result = inst.result();
    bool derives =
        inst.opcode == G_ADDRSPACE_CAST || inst.opcode == G_PTR_ADD || inst.opcode == G_PTRMASK;
    if (type(result).isVector()) {
      if (derives)
        deriveEach(inst);
      return derives;
    }
    if (derives) {
      defineWhole(result, derive(inst, partsOf(inst.source(0)), inst.uses().back().value()));
    } else if (inst.opcode == G_SELECT) {
      Parts a = partsOf(inst.source(1));
      Parts b = partsOf(inst.source(2));
      Value descriptor = a.descriptor == b.descriptor
                             ? a.descriptor
                             : choose(inst.source(0), a.descriptor, b.descriptor);
      defineWhole(result, {descriptor, choose(inst.source(0), a.offset, b.offset)});
    } else if (inst.opcode == G_FREEZE) {
      Parts source = partsOf(inst.source(0));
      defineWhole(result, {build(G_FREEZE, kDescriptor, {source.descriptor}),
                           build(G_FREEZE, s32, {source.offset})});
    } else if (inst.isIntrinsic(Intrinsic::MakeBufferRsrc)) {
      defineWhole(result,
                  {build(G_INTRINSIC, kDescriptor, inst.uses()), function.constant(s32, 0)});
    } else {
      return false;
    }
    return true;
  }

  Value emitAccess(Intrinsic id, Type result, OperandList data, Parts pointer, unsigned byteOffset,
                   const MemoryOperand& memory) {
    Value offset = byteOffset == 0
                       ? pointer.offset
                       : apply(G_ADD, pointer.offset, byteOffset, InstFlag::NoUnsignedWrap);
    Value zero = function.constant(s32, 0);
    SmallVector<Operand, 8> uses = {id};
    uses.append(data);
    uses.append(OperandList{pointer.descriptor, offset, zero, zero});
    Operand def = result ? function.addValue(result) : Value();
    InstFlags flags;
    flags.set(InstFlag::SideEffects, has(id, IntrinsicFlag::WritesMemory) || !memory.isSimple());
    emit(G_INTRINSIC, OperandList(&def, result ? 1 : 0), uses, flags).memory =
        function.memoryOperands.add(memory);
    return def.value();
  }

  /// A load or store of any type, as whole dwords and then what is left.
  void transfer(const Inst& inst, Parts pointer, const MemoryOperand& memory) {
    bool stores = inst.opcode == G_STORE;
    Type whole = type(inst[0].value());
    unsigned total = whole.bytes() * 8;
    bool mustAlign = !function.target.has(Feature::UnalignedAccessMode) ||
                     !function.target.has(Feature::UnalignedBufferAccess);
    unsigned widest = mustAlign && memory.alignment() < 4 ? 8 * memory.alignment() : kWidestAccess;
    Type unit = Type::scalar(1 << std::countr_zero(total | widest | 32));
    ValueList units;
    if (stores)
      units = split(
          resize(reinterpret(inst.source(0), Type::scalar(whole.bits())), Type::scalar(total)),
          unit);
    for (unsigned done = 0, bits = 0; done < total; done += bits) {
      bits = std::min(total - done >= 32 ? (total - done) / 32 * 32 : std::bit_floor(total - done),
                      widest);
      Type piece = Type::scalar(bits);
      Type moved = bits > 32 ? Type::vector(bits / 32, s32) : piece;
      MemoryOperand part = memory.part(done / 8, bits);
      if (stores) {
        Value data = join(piece, std::span(units).subspan(done / unit.bits(), bits / unit.bits()));
        emitAccess(Intrinsic::RawPtrBufferStore, {}, {reinterpret(data, moved)}, pointer, done / 8,
                   part);
      } else {
        Value data = emitAccess(Intrinsic::RawPtrBufferLoad, moved, {}, pointer, done / 8, part);
        units.append(split(reinterpret(data, piece), unit));
      }
    }
    if (!stores)
      emit(COPY, {inst[0]},
           {reinterpret(resize(join(Type::scalar(total), units), Type::scalar(whole.bits())),
                        whole)});
  }

  void update(const Inst& inst, Parts pointer, const MemoryOperand& memory) {
    const auto* row =
        std::ranges::find(kAtomics, inst.opcode, &std::pair<Opcode, Intrinsic>::first);
    if (row == std::end(kAtomics) || (memory.bits != 32 && memory.bits != 64))
      fail(location, "a buffer has no {} of {} bits", opcodeName(inst.opcode), memory.bits);
    Type whole = type(inst.result());
    bool isBits = inst.opcode == G_ATOMICRMW_XCHG || inst.opcode == G_ATOMIC_CMPXCHG;
    Type moved = isBits ? Type::scalar(memory.bits) : whole;
    SmallVector<Operand, 2> data = {reinterpret(inst.uses().back().value(), moved)};
    if (inst.opcode == G_ATOMIC_CMPXCHG)
      data.push_back(reinterpret(inst.source(1), moved));
    emit(COPY, {inst[0]},
         {reinterpret(emitAccess(row->second, moved, data, pointer, 0, memory), whole)});
  }

  void lowerLoadToLds(const Inst& inst) {
    Parts pointer = partsOf(inst.source(1));
    Intrinsic id = has(inst.intrinsic(), IntrinsicFlag::Asynchronous)
                       ? Intrinsic::RawPtrBufferLoadAsyncLds
                       : Intrinsic::RawPtrBufferLoadLds;
    emit(G_INTRINSIC, {},
         {id, pointer.descriptor, inst.source(2), inst.source(3), pointer.offset,
          function.constant(s32, 0), inst.source(4), inst.source(5)},
         inst.flags)
        .memory = inst.memory;
  }

  void fence(const MemoryOperand& memory, Ordering ordering) {
    MemoryOperand fenced{.ordering = ordering, .scope = memory.scope};
    fenced.flags.set(MemoryFlag::OneAddressSpace, memory.has(MemoryFlag::OneAddressSpace));
    emit(G_FENCE, {}, {}).memory = function.memoryOperands.add(fenced);
  }

  /// As in LLVM, an ordering stronger than monotonic becomes fences on either side.
  void lowerAccess(const Inst& inst) {
    using enum Ordering;
    MemoryOperand memory = function.memory(inst);
    Ordering ordering = memory.ordering;
    bool acquires =
        (ordering >= Acquire && ordering != Release) || memory.failureOrdering >= Acquire;
    memory.ordering = std::min(ordering, Monotonic);
    memory.failureOrdering = std::min(memory.failureOrdering, Monotonic);
    memory.space = AddressSpace::BufferResource;
    if (memory.isAtomic() && memory.bits > 64)
      fail(location, "a buffer has no atomic access of {} bits", memory.bits);
    if (ordering >= Release)
      fence(memory, ordering == SequentiallyConsistent ? ordering : Release);
    Parts pointer = partsOf(inst.source(inst.opcode == G_STORE ? 1 : 0));
    if (inst.opcode == G_LOAD || inst.opcode == G_STORE)
      transfer(inst, pointer, memory);
    else
      update(inst, pointer, memory);
    if (acquires)
      fence(memory, Acquire);
  }

  IndexedVector<Value, Parts> parts_;
  std::vector<const Inst*> phis_;
};

} // namespace

void lowerFatPointers(Function& function) {
  if (std::ranges::none_of(function.values, [](const ValueInfo& value) {
        return value.type.element() == kFatPointer;
      }))
    return;
  // Once an atomic is an intrinsic, it asks for the instruction.
  LoopBuilder builder(function);
  builder.expandEach(
      [&](const Inst& inst) {
        return inst.memory && function.memory(inst).space == AddressSpace::BufferFatPointer &&
               needsAtomicExpansion(function, inst);
      },
      [&](const Inst& inst) { expandAtomic(builder, inst); });
  FatPointerLowering(function).run();
}

} // namespace swell
