#include "mir/atomic_expansion.h"

#include "mir/buffer_access.h"
#include "target/intrinsics.h"

namespace swell {
namespace {

using enum Opcode;

bool isGenericAtomic(const Inst& inst) {
  return inst.is(OpcodeFlag::ThroughPointer) && inst.is(OpcodeFlag::MayStore) && inst.memory &&
         inst.defCount == 1;
}

bool holdsBFloats(const Function& function, const Inst& inst) {
  return inst.memory && function.memory(inst).has(MemoryFlag::BFloat);
}

/// The generic atomic that does the same as the instruction, or None.
Opcode updateOf(const Function& function, const Inst& inst) {
  if (inst.opcode == G_INTRINSIC)
    return has(inst.intrinsic(), IntrinsicFlag::Buffer)
               ? atomicOperation(rawBufferForm(inst.intrinsic()))
               : None;
  if (!isGenericAtomic(inst))
    return None;
  // An update that changes nothing may as well be an addition, which works everywhere.
  bool keepsZero = inst.opcode == G_ATOMICRMW_OR || inst.opcode == G_ATOMICRMW_XOR ||
                   inst.opcode == G_ATOMICRMW_SUB;
  return keepsZero && function.isConstant(inst.source(1), 0) ? G_ATOMICRMW_ADD : inst.opcode;
}

bool hasInstruction(const Function& function, const Inst& inst, Format format, bool returnsValue) {
  std::optional<AtomicData> data = atomicData(function, inst);
  return data && atomicOpcode(updateOf(function, inst), *data, format, returnsValue,
                              function.target) != None;
}

/// Most atomics on global memory do not work across PCIe, and the float ones not on fine-grained
/// memory either, so the IR's metadata must rule that out. The gfx940 family and GFX12 manage
/// within one device.
bool isNative(const Function& function, const Inst& inst) {
  const MemoryOperand& memory = function.memory(inst);
  const Subtarget& target = function.target;
  Opcode update = updateOf(function, inst);
  if (memory.bits < 32 || memory.space == AddressSpace::Private)
    return false;
  if (update == G_ATOMICRMW_XCHG || update == G_ATOMIC_CMPXCHG || update == G_AMDGPU_ATOMIC_CMPXCHG)
    return true;
  Format format = accessFormat(memory.space, target);
  if (!hasInstruction(function, inst, format, true))
    return false;
  if (format == Format::Ds || update == G_ATOMICRMW_ADD)
    return true;
  bool isFloat =
      update == G_ATOMICRMW_FADD || update == G_ATOMICRMW_FMIN || update == G_ATOMICRMW_FMAX;
  bool managesDevice = target.has(Feature::Gfx940Insts) || target.atLeast(Generation::Gfx12);
  // The cache's adder flushes denormals. LLVM says that GFX11's does not, but AMD's RDNA3 and
  // RDNA3.5 manuals say that it does.
  if (update == G_ATOMICRMW_FADD && function.type(inst.result()) == s32 && !managesDevice &&
      !function.info.mode.denormals32.flushesAll() && !memory.has(MemoryFlag::IgnoreDenormalMode))
    return false;
  return memory.has(MemoryFlag::NoFineGrainedMemory) ||
         (managesDevice && memory.scope != Scope::System) ||
         (memory.has(MemoryFlag::NoRemoteMemory) && (managesDevice || !isFloat));
}

/// A 64-bit flat atomic does nothing if its address is in scratch.
bool mayMissScratch(const MemoryOperand& memory) {
  return memory.space == AddressSpace::Flat && memory.bits == 64 &&
         !memory.has(MemoryFlag::NotPrivate);
}

class AtomicExpander {
public:
  AtomicExpander(LoopBuilder& builder, const Inst& inst)
      : builder_(builder), function_(builder.function), inst_(inst),
        update_(updateOf(function_, inst)), type_(function_.type(inst.result())) {}

  Value run() {
    if (inst_.opcode == G_INTRINSIC)
      return updateBuffer();
    MemoryOperand memory = function_.memory(inst_);
    if (memory.space == AddressSpace::Private)
      return updateScratch(inst_.source(0));
    if (memory.bits > 64 || memory.alignment() < memory.bytes())
      fail(inst_.location,
           "an atomic access must be of 8, 16, 32 or 64 bits, and aligned to its size");
    return mayMissScratch(memory) ? updateEitherSpace() : updateSharedMemory();
  }

private:
  /// The value to store. A buffer intrinsic has its data where a generic atomic does.
  Value updated(Value old) {
    LoopBuilder& b = builder_;
    Value operand = inst_.source(1);
    if (Opcode plain = plainUpdate(update_); plain != None) {
      if (!holdsBFloats(function_, inst_))
        return b.apply(plain, old, operand);
      Value wide = b.widenBFloat(old);
      return b.roundToBFloat(b.apply(plain, wide, b.widenBFloat(operand)));
    }
    if (type_.isVector() && update_ != G_ATOMICRMW_XCHG)
      fail(inst_.location, "{} is not supported on vectors", opcodeName(update_));
    switch (update_) {
    case G_ATOMIC_CMPXCHG:
      return b.choose(b.compare(Predicate::Eq, old, operand), inst_.source(2), old);
    case G_ATOMICRMW_NAND:
      return b.apply(G_XOR, b.apply(G_AND, old, operand), UINT64_MAX);
    case G_ATOMICRMW_USUB_COND: {
      Value fits = b.compare(Predicate::Uge, old, operand);
      return b.choose(fits, b.apply(G_SUB, old, operand), old);
    }
    case G_ATOMICRMW_UINC_WRAP: {
      Value wraps = b.compare(Predicate::Uge, old, operand);
      return b.choose(wraps, b.splat(type_, 0), b.apply(G_ADD, old, 1));
    }
    case G_ATOMICRMW_UDEC_WRAP: {
      Value isZero = b.compare(Predicate::Eq, old, 0);
      Value wraps = b.apply(G_OR, isZero, b.compare(Predicate::Ugt, old, operand));
      return b.choose(wraps, operand, b.apply(G_SUB, old, 1));
    }
    default:
      return operand;
    }
  }

  Value access(Opcode opcode, Type result, OperandList sources, const MemoryOperand& memory) {
    Value old = builder_.build(opcode, result, sources);
    function_.def(old).memory = function_.memoryOperands.add(memory);
    return old;
  }

  /// No other lane can see a lane's scratch.
  Value updateScratch(Value pointer) {
    MemoryOperand memory{.bits = function_.memory(inst_).bits,
                         .space = AddressSpace::Private,
                         .alignLog2 = function_.memory(inst_).alignLog2};
    Value old = builder_.load(type_, pointer, memory);
    builder_.store(updated(old), pointer, memory);
    return old;
  }

  Value updateSharedMemory() {
    if (!isNative(function_, inst_))
      return updateByCompareAndSwap();
    return access(update_, type_, inst_.uses(), MemoryOperand(function_.memory(inst_)));
  }

  /// A value of under 32 bits is updated within its dword.
  Value updateByCompareAndSwap() {
    LoopBuilder& b = builder_;
    MemoryOperand memory = function_.memory(inst_);
    Value pointer = inst_.source(0);
    Type field = Type::scalar(memory.bits);
    Type word = Type::scalar(std::max(memory.bits, 32u));
    Value shift = b.splat(word, 0);
    if (memory.alignment() < 4) {
      shift = b.apply(G_SHL, b.apply(G_AND, b.build(G_PTRTOINT, s32, {pointer}), 3), 3);
      pointer = b.apply(G_PTRMASK, pointer, b.splat(indexType(b.type(pointer)), ~uint64_t{3}));
      memory.alignLog2 = 2;
    }
    memory.bits = word.bits();
    memory.flags.clear(MemoryFlag::BFloat);
    memory.failureOrdering = withoutRelease(memory.ordering);
    Value mask = b.apply(G_SHL, b.splat(word, lowBits(field.bits())), shift);
    Value others = b.apply(G_XOR, mask, UINT64_MAX);
    auto fieldOf = [&](Value whole) {
      return b.reinterpret(b.resize(b.apply(G_LSHR, whole, shift), field), type_);
    };
    Value first = b.load(
        word, pointer, {.bits = memory.bits, .space = memory.space, .alignLog2 = memory.alignLog2});
    return fieldOf(b.loop<1>({first}, [&](std::array<Value, 1>& state) {
      Value expected = state[0];
      Value changed = b.resize(b.reinterpret(updated(fieldOf(expected)), field), word);
      Value placed = b.apply(G_SHL, changed, shift);
      Value desired = b.apply(G_OR, b.apply(G_AND, expected, others), placed);
      state[0] = access(G_ATOMIC_CMPXCHG, word, {pointer, expected, desired}, memory);
      return b.compare(Predicate::Ne, state[0], expected);
    })[0]);
  }

  Value updateEitherSpace() {
    LoopBuilder& b = builder_;
    BlockId inScratch = function_.addBlock();
    BlockId elsewhere = function_.addBlock();
    BlockId join = function_.addBlock();
    moveSuccessors(function_, b.block, join);
    b.branch(b.build(G_INTRINSIC, s1, {Intrinsic::IsPrivate, inst_[1]}), inScratch, elsewhere);
    b.start(inScratch);
    Value plain = updateScratch(b.resize(inst_.source(0), Type::pointer(AddressSpace::Private)));
    b.jump(join);
    b.start(elsewhere);
    Value atomic = updateSharedMemory();
    BlockId last = b.block;
    b.jump(join);
    b.start(join);
    return b.build(G_PHI, type_, {plain, inScratch, atomic, last});
  }

  Value updateBuffer() {
    LoopBuilder& b = builder_;
    Type word = Type::scalar(type_.bits());
    auto call = [&](Intrinsic raw, OperandList data, InstFlags flags) {
      auto form = static_cast<unsigned>(inst_.intrinsic()) -
                  static_cast<unsigned>(rawBufferForm(inst_.intrinsic()));
      SmallVector<Operand> sources{static_cast<Intrinsic>(static_cast<unsigned>(raw) + form)};
      sources.append(data);
      sources.append(inst_.uses().subspan(2));
      return b.build(G_INTRINSIC, word, sources, flags);
    };
    Value first = call(Intrinsic::RawBufferLoad, {}, {});
    Value old = b.loop<1>({first}, [&](std::array<Value, 1>& state) {
      Value expected = state[0];
      Value desired = b.reinterpret(updated(b.reinterpret(expected, type_)), word);
      state[0] = call(Intrinsic::RawBufferAtomicCmpswap, {desired, expected}, inst_.flags);
      if (inst_.memory) {
        MemoryOperand memory = function_.memory(inst_);
        memory.flags.clear(MemoryFlag::BFloat);
        function_.def(state[0]).memory = function_.memoryOperands.add(memory);
      }
      return b.compare(Predicate::Ne, state[0], expected);
    })[0];
    return b.reinterpret(old, type_);
  }

  LoopBuilder& builder_;
  Function& function_;
  const Inst& inst_;
  Opcode update_;
  Type type_;
};

} // namespace

Opcode plainUpdate(Opcode atomic) {
  constexpr std::pair<Opcode, Opcode> kPlain[] = {{G_ATOMICRMW_ADD, G_ADD},
                                                  {G_ATOMICRMW_SUB, G_SUB},
                                                  {G_ATOMICRMW_AND, G_AND},
                                                  {G_ATOMICRMW_OR, G_OR},
                                                  {G_ATOMICRMW_XOR, G_XOR},
                                                  {G_ATOMICRMW_MAX, G_SMAX},
                                                  {G_ATOMICRMW_MIN, G_SMIN},
                                                  {G_ATOMICRMW_UMAX, G_UMAX},
                                                  {G_ATOMICRMW_UMIN, G_UMIN},
                                                  {G_ATOMICRMW_FADD, G_FADD},
                                                  {G_ATOMICRMW_FSUB, G_FSUB},
                                                  {G_ATOMICRMW_FMAX, G_FMAXNUM},
                                                  {G_ATOMICRMW_FMIN, G_FMINNUM},
                                                  {G_ATOMICRMW_FMAXIMUM, G_FMAXIMUM},
                                                  {G_ATOMICRMW_FMINIMUM, G_FMINIMUM},
                                                  {G_ATOMICRMW_FMAXIMUMNUM, G_FMAXIMUMNUM},
                                                  {G_ATOMICRMW_FMINIMUMNUM, G_FMINIMUMNUM},
                                                  {G_ATOMICRMW_USUB_SAT, G_USUBSAT}};
  for (auto [known, plain] : kPlain)
    if (known == atomic)
      return plain;
  return None;
}

std::optional<AtomicData> atomicData(const Function& function, const Inst& inst) {
  Type type = function.type(inst.result());
  if (type == v2s16)
    return holdsBFloats(function, inst) ? AtomicData::BFloats : AtomicData::Halves;
  if ((type.isVector() && inst.opcode != G_ATOMICRMW_XCHG) ||
      (type.bits() != 32 && type.bits() != 64))
    return std::nullopt;
  return type.bits() == 32 ? AtomicData::Single : AtomicData::Wide;
}

bool needsAtomicExpansion(const Function& function, const Inst& inst) {
  Opcode update = updateOf(function, inst);
  if (update == None)
    return false;
  // An intrinsic asks for the instruction, whatever memory it may reach.
  if (inst.opcode == G_INTRINSIC)
    return inst.defCount == 1 && atomicData(function, inst) &&
           !hasInstruction(function, inst, Format::Mubuf, false);
  return update != inst.opcode || !isNative(function, inst) ||
         mayMissScratch(function.memory(inst));
}

void expandAtomic(LoopBuilder& builder, const Inst& inst) {
  builder.emit(COPY, {inst[0]}, {AtomicExpander(builder, inst).run()});
}

} // namespace swell
