// Expands the operations that need a loop, in generic instructions of any type.
#include "legalize/legalize.h"

#include "mir/buffer_access.h"
#include "mir/builder.h"
#include "mir/cfg.h"
#include "target/intrinsics.h"
#include "target/memory_opcodes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

bool isAtomicUpdate(const Inst& inst) {
  return inst.memory && inst.defCount == 1 && inst.is(OpcodeFlag::MayStore) &&
         inst.opcode >= G_ATOMIC_CMPXCHG && inst.opcode <= G_ATOMICRMW_USUB_SAT;
}

AtomicData atomicData(Type type) {
  return type == v2s16       ? AtomicData::Halves
         : type.bits() == 32 ? AtomicData::Single
                             : AtomicData::Wide;
}

/// Most atomics on global memory do not work across PCIe, and the float ones not on fine-grained
/// memory either, so the IR's metadata must rule that out. The gfx940 family and GFX12 manage
/// within one device.
bool isNative(const Function& function, const Inst& inst) {
  const MemoryOperand& memory = function.memory(inst);
  const Subtarget& target = function.target;
  Type type = function.type(inst.result());
  bool moves = inst.opcode == G_ATOMICRMW_XCHG || inst.opcode == G_ATOMIC_CMPXCHG ||
               inst.opcode == G_AMDGPU_ATOMIC_CMPXCHG;
  if (memory.bits < 32 || memory.space == AddressSpace::Private)
    return false;
  if (moves)
    return true;
  Format format = accessFormat(memory.space, target);
  if ((type.isVector() && type != v2s16) ||
      atomicOpcode(inst.opcode, atomicData(type), format, true, target) == None)
    return false;
  if (format == Format::Ds || inst.opcode == G_ATOMICRMW_ADD)
    return true;
  bool isFloat = inst.opcode == G_ATOMICRMW_FADD || inst.opcode == G_ATOMICRMW_FMIN ||
                 inst.opcode == G_ATOMICRMW_FMAX;
  bool managesDevice = target.has(Feature::Gfx940Insts) || target.atLeast(Generation::Gfx12);
  // gfx90a's sum flushes denormals.
  if (inst.opcode == G_ATOMICRMW_FADD && type == s32 && !managesDevice &&
      !target.atLeast(Generation::Gfx11) && function.info.mode.denormals32 &&
      !memory.has(MemoryFlag::IgnoreDenormalMode))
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

/// A buffer intrinsic's update, if the processor has no instruction for it.
Opcode missingBufferAtomic(const Function& function, const Inst& inst) {
  if (!has(inst.intrinsic(), IntrinsicFlag::Buffer))
    return None;
  Opcode operation = atomicOperation(rawBufferForm(inst.intrinsic()));
  if (operation == None)
    return None;
  Type type = function.type(inst.result());
  return (type.bits() == 32 || type.bits() == 64) &&
                 atomicOpcode(operation, atomicData(type), Format::Mubuf, true, function.target) ==
                     None &&
                 atomicOpcode(operation, atomicData(type), Format::Mubuf, false, function.target) ==
                     None
             ? operation
             : None;
}

bool needsLoop(const Function& function, const Inst& inst) {
  switch (inst.opcode) {
  case G_UDIV:
  case G_SDIV:
  case G_UREM:
  case G_SREM:
  case G_UDIVREM:
  case G_SDIVREM:
    return function.type(inst.result()).elementBits() > 64;
  case G_INTRINSIC:
    return missingBufferAtomic(function, inst) != None;
  case G_FREM:
    return !inst.has(InstFlag::ApproximateFunctions);
  default:
    return isAtomicUpdate(inst) &&
           (!isNative(function, inst) || mayMissScratch(function.memory(inst)));
  }
}

class LoopExpander : Builder {
public:
  using Builder::Builder;

  void run() {
    for (BlockId original : function.blocks.ids()) {
      order_.push_back(original);
      if (std::ranges::none_of(function[original].insts,
                               [&](InstId id) { return needsLoop(function, function[id]); }))
        continue;
      for (InstId id : rewrite(original)) {
        Inst& inst = function[id];
        location = inst.location;
        // An update that changes nothing may as well be an addition, which works everywhere.
        if ((inst.opcode == G_ATOMICRMW_OR || inst.opcode == G_ATOMICRMW_XOR ||
             inst.opcode == G_ATOMICRMW_SUB) &&
            function.isConstant(inst.source(1), 0))
          inst.opcode = G_ATOMICRMW_ADD;
        if (needsLoop(function, inst) && inst.defCount == 2)
          expandBothResults(inst);
        else if (needsLoop(function, inst))
          emit(COPY, {inst[0]},
               {inst.opcode == G_INTRINSIC ? expandBufferAtomic(inst)
                : inst.memory              ? expandAtomic(inst)
                                           : expandElements(inst)});
        else
          append(id);
      }
    }
    reorderBlocks(function, order_);
  }

private:
  Type type(Value value) const { return function.type(value); }
  Value constant(Type constantType, int64_t value) {
    return constantType.bits() <= 64 ? function.constant(constantType, value)
                                     : build(G_SEXT, constantType, {function.constant(s64, value)});
  }
  Value binary(Opcode opcode, Value a, Value b) { return build(opcode, type(a), {a, b}); }
  Value binary(Opcode opcode, Value a, int64_t b) {
    return binary(opcode, a, constant(type(a), b));
  }
  Value compare(Predicate predicate, Value a, Value b) {
    return build(G_ICMP, s1, {predicate, a, b});
  }
  Value compare(Predicate predicate, Value a, int64_t b) {
    return compare(predicate, a, constant(type(a), b));
  }
  Value select(Value condition, Value a, Value b) {
    return build(G_SELECT, type(a), {condition, a, b});
  }
  Value resize(Value value, Type to) {
    return build(to.bits() > type(value).bits()   ? G_ZEXT
                 : to.bits() < type(value).bits() ? G_TRUNC
                                                  : G_BITCAST,
                 to, {value});
  }
  BlockId addBlock() { return function.addBlock(); }
  void start(BlockId next) { block = order_.emplace_back(next); }

  void branch(Value condition, BlockId taken, BlockId otherwise) {
    if (condition) {
      emit(G_BRCOND, {}, {condition, taken});
      addEdge(function, block, taken);
    }
    emit(G_BR, {}, {otherwise});
    addEdge(function, block, otherwise);
  }

  /// A do-while loop. `body` replaces the state with the next, and returns whether to go round
  /// again.
  template <size_t Count, class Body>
  std::array<Value, Count> loop(std::array<Value, Count> state, Body body) {
    BlockId entry = block;
    BlockId header = addBlock();
    BlockId exit = addBlock();
    moveSuccessors(function, entry, exit);
    branch({}, {}, header);
    start(header);
    for (Value& value : state)
      value = build(G_PHI, type(value), {value, entry, value, header});
    std::array<Value, Count> phis = state;
    branch(body(state), header, exit);
    for (size_t i = 0; i < Count; ++i)
      function.def(phis[i])[3] = state[i];
    start(exit);
    return state;
  }

  /// A buffer intrinsic has its data where a generic atomic does, after one other source.
  Value update(const Inst& inst, Value old) {
    Opcode opcode = inst.opcode == G_INTRINSIC ? missingBufferAtomic(function, inst) : inst.opcode;
    constexpr std::pair<Opcode, Opcode> kPlain[] = {
        {G_ATOMICRMW_ADD, G_ADD},           {G_ATOMICRMW_SUB, G_SUB},
        {G_ATOMICRMW_AND, G_AND},           {G_ATOMICRMW_OR, G_OR},
        {G_ATOMICRMW_XOR, G_XOR},           {G_ATOMICRMW_MAX, G_SMAX},
        {G_ATOMICRMW_MIN, G_SMIN},          {G_ATOMICRMW_UMAX, G_UMAX},
        {G_ATOMICRMW_UMIN, G_UMIN},         {G_ATOMICRMW_FADD, G_FADD},
        {G_ATOMICRMW_FSUB, G_FSUB},         {G_ATOMICRMW_FMAX, G_FMAXNUM},
        {G_ATOMICRMW_FMIN, G_FMINNUM},      {G_ATOMICRMW_FMAXIMUM, G_FMAXIMUM},
        {G_ATOMICRMW_FMINIMUM, G_FMINIMUM}, {G_ATOMICRMW_USUB_SAT, G_USUBSAT}};
    Value operand = inst.source(1);
    for (auto [atomic, plain] : kPlain)
      if (opcode == atomic)
        return binary(plain, old, operand);
    if (type(old).isVector() && opcode != G_ATOMICRMW_XCHG)
      fail(location, "{} is not supported on vectors", opcodeName(opcode));
    switch (opcode) {
    case G_ATOMIC_CMPXCHG:
      return select(compare(Predicate::Eq, old, operand), inst.source(2), old);
    case G_ATOMICRMW_NAND:
      return binary(G_XOR, binary(G_AND, old, operand), -1);
    case G_ATOMICRMW_USUB_COND:
      return select(compare(Predicate::Uge, old, operand), binary(G_SUB, old, operand), old);
    case G_ATOMICRMW_UINC_WRAP:
      return select(compare(Predicate::Uge, old, operand), constant(type(old), 0),
                    binary(G_ADD, old, 1));
    case G_ATOMICRMW_UDEC_WRAP:
      return select(
          binary(G_OR, compare(Predicate::Eq, old, 0), compare(Predicate::Ugt, old, operand)),
          operand, binary(G_SUB, old, 1));
    default:
      return operand;
    }
  }

  Value access(Opcode opcode, Type resultType, OperandList sources, MemoryOperand memory) {
    Operand result = resultType ? function.addValue(resultType) : Operand();
    emit(opcode, OperandList(&result, resultType ? 1 : 0), sources).memory =
        function.memoryOperands.add(memory);
    return resultType ? result.value() : Value();
  }

  /// No other lane can see a lane's scratch.
  Value updateScratch(const Inst& inst, Value pointer) {
    MemoryOperand memory{.bits = function.memory(inst).bits,
                         .space = AddressSpace::Private,
                         .alignLog2 = function.memory(inst).alignLog2};
    Value old = access(G_LOAD, type(inst.result()), {pointer}, memory);
    access(G_STORE, {}, {update(inst, old), pointer}, memory);
    return old;
  }

  /// A value of under 32 bits is updated within its dword.
  Value updateByCompareAndSwap(const Inst& inst) {
    MemoryOperand memory = function.memory(inst);
    Value pointer = inst.source(0);
    Type valueType = type(inst.result());
    Type field = Type::scalar(memory.bits);
    Type word = Type::scalar(std::max(memory.bits, 32u));
    Value shift = constant(word, 0);
    if (memory.alignment() < 4) {
      shift = binary(G_SHL, binary(G_AND, build(G_PTRTOINT, s32, {pointer}), 3), 3);
      pointer = build(G_PTRMASK, type(pointer),
                      {pointer, constant(Type::scalar(type(pointer).bits()), ~int64_t{3})});
      memory.alignLog2 = 2;
    }
    memory.bits = word.bits();
    memory.failureOrdering = memory.ordering == Ordering::Release          ? Ordering::Monotonic
                             : memory.ordering == Ordering::AcquireRelease ? Ordering::Acquire
                                                                           : memory.ordering;
    Value others = binary(G_XOR, binary(G_SHL, constant(word, lowBits(field.bits())), shift), -1);
    auto fieldOf = [&](Value whole) {
      return resize(resize(binary(G_LSHR, whole, shift), field), valueType);
    };
    Value first =
        access(G_LOAD, word, {pointer},
               {.bits = memory.bits, .space = memory.space, .alignLog2 = memory.alignLog2});
    return fieldOf(loop<1>({first}, [&](std::array<Value, 1>& state) {
      Value expected = state[0];
      Value updated =
          binary(G_SHL, resize(resize(update(inst, fieldOf(expected)), field), word), shift);
      state[0] = access(G_ATOMIC_CMPXCHG, word,
                        {pointer, expected, binary(G_OR, binary(G_AND, expected, others), updated)},
                        memory);
      return compare(Predicate::Ne, state[0], expected);
    })[0]);
  }

  Value expandAtomic(const Inst& inst) {
    MemoryOperand memory = function.memory(inst);
    if (memory.space == AddressSpace::Private)
      return updateScratch(inst, inst.source(0));
    if (memory.bits > 64 || memory.alignment() < memory.bytes())
      fail(location, "an atomic access must be of 8, 16, 32 or 64 bits, and aligned to its size");
    if (!mayMissScratch(memory))
      return updateByCompareAndSwap(inst);
    BlockId inScratch = addBlock();
    BlockId elsewhere = addBlock();
    BlockId join = addBlock();
    moveSuccessors(function, block, join);
    branch(build(G_INTRINSIC, s1, {Intrinsic::IsPrivate, inst[1]}), inScratch, elsewhere);
    start(inScratch);
    Value plain = updateScratch(inst, resize(inst.source(0), Type::pointer(AddressSpace::Private)));
    branch({}, {}, join);
    start(elsewhere);
    Value atomic = isNative(function, inst) ? access(inst.opcode, type(plain), inst.uses(), memory)
                                            : updateByCompareAndSwap(inst);
    BlockId last = block;
    branch({}, {}, join);
    start(join);
    return build(G_PHI, type(plain), {plain, inScratch, atomic, last});
  }

  Value expandBufferAtomic(const Inst& inst) {
    Type valueType = type(inst.result());
    Type word = Type::scalar(valueType.bits());
    auto call = [&](Intrinsic raw, OperandList data) {
      auto form = static_cast<unsigned>(inst.intrinsic()) -
                  static_cast<unsigned>(rawBufferForm(inst.intrinsic()));
      SmallVector<Operand> sources{static_cast<Intrinsic>(static_cast<unsigned>(raw) + form)};
      sources.append(data);
      sources.append(inst.uses().subspan(2));
      Value result = build(G_INTRINSIC, word, sources, data.empty() ? InstFlags() : inst.flags);
      if (!data.empty())
        function.def(result).memory = inst.memory;
      return result;
    };
    Value old = loop<1>({call(Intrinsic::RawBufferLoad, {})}, [&](std::array<Value, 1>& state) {
      Value expected = state[0];
      Value updated = resize(update(inst, resize(expected, valueType)), word);
      state[0] = call(Intrinsic::RawBufferAtomicCmpswap, {updated, expected});
      return compare(Predicate::Ne, state[0], expected);
    })[0];
    return resize(old, valueType);
  }

  /// Long division, a bit at a time, from the dividend's first set bit.
  Value divide(Opcode opcode, Value x, Value y) {
    Type integer = type(x);
    unsigned bits = integer.bits();
    if (opcode == G_SDIV || opcode == G_SREM) {
      Value sign = binary(G_ASHR, opcode == G_SDIV ? binary(G_XOR, x, y) : x, bits - 1);
      Value magnitude = divide(opcode == G_SDIV ? G_UDIV : G_UREM, build(G_ABS, integer, {x}),
                               build(G_ABS, integer, {y}));
      return binary(G_SUB, binary(G_XOR, magnitude, sign), sign);
    }
    Value skipped = binary(G_UMIN, build(G_CTLZ, s32, {x}), bits - 1);
    auto [quotient, remainder, step] =
        loop<3>({binary(G_SHL, x, skipped), constant(integer, 0), skipped},
                [&](std::array<Value, 3>& state) {
                  auto& [digits, rest, done] = state;
                  Value shifted = build(G_FSHL, integer, {rest, digits, constant(integer, 1)});
                  Value fits = binary(G_OR, compare(Predicate::Slt, rest, 0),
                                      compare(Predicate::Uge, shifted, y));
                  rest = select(fits, binary(G_SUB, shifted, y), shifted);
                  digits = binary(G_OR, binary(G_SHL, digits, 1), resize(fits, integer));
                  done = binary(G_ADD, done, 1);
                  return compare(Predicate::Ult, done, bits);
                });
    return opcode == G_UDIV ? quotient : remainder;
  }

  /// Long division of the mantissas, as integers, for as many steps as the exponents differ by.
  Value remainder(Value x, Value y) {
    Type number = type(x);
    if (number == s16)
      return build(G_FPTRUNC, s16, {remainder(build(G_FPEXT, s32, {x}), build(G_FPEXT, s32, {y}))});
    unsigned precision = number == s32 ? 24 : 53;
    auto split = [&](Value value) {
      Value fraction = function.addValue(number);
      Value exponent = function.addValue(s32);
      emit(G_FFREXP, {fraction, exponent}, {build(G_FABS, number, {value})});
      return std::pair(
          build(G_FPTOUI, number, {binary(G_FLDEXP, fraction, constant(s32, precision))}),
          exponent);
    };
    auto [dividend, xExponent] = split(x);
    auto [divisor, yExponent] = split(y);
    Value rest = loop<2>({dividend, binary(G_SUB, xExponent, yExponent)},
                         [&, divisor = divisor](std::array<Value, 2>& state) {
                           auto& [part, steps] = state;
                           part = binary(G_SHL,
                                         select(compare(Predicate::Uge, part, divisor),
                                                binary(G_SUB, part, divisor), part),
                                         1);
                           steps = binary(G_SUB, steps, 1);
                           return compare(Predicate::Sge, steps, 0);
                         })[0];
    Value result =
        binary(G_FLDEXP, build(G_UITOFP, number, {rest}), binary(G_SUB, yExponent, precision + 1));
    result = select(
        build(G_FCMP, s1, {Predicate::Olt, build(G_FABS, number, {x}), build(G_FABS, number, {y})}),
        x, binary(G_FCOPYSIGN, result, x));
    constexpr unsigned kNanOrInfinity = 0x207;
    Value isInvalid = binary(G_OR, build(G_IS_FPCLASS, s1, {x, imm(kNanOrInfinity)}),
                             build(G_FCMP, s1, {Predicate::Ueq, y, constant(number, 0)}));
    return select(isInvalid, constant(number, number == s32 ? 0x7fc00000 : 0x7ff8000000000000),
                  result);
  }

  Value expandElements(const Inst& inst) {
    Type whole = type(inst.result());
    SmallVector<Operand> results;
    for (unsigned i = 0; i < whole.count(); ++i) {
      auto element = [&](unsigned source) {
        return build(G_EXTRACT, whole.element(),
                     {inst.source(source), imm(i * whole.elementBits())});
      };
      Value x = element(0);
      Value y = element(1);
      results.push_back(inst.opcode == G_FREM ? remainder(x, y) : divide(inst.opcode, x, y));
    }
    return whole.isVector() ? build(G_BUILD_VECTOR, whole, results) : results[0].value();
  }

  void expandBothResults(const Inst& inst) {
    Inst division = inst;
    division.opcode = inst.opcode == G_UDIVREM ? G_UDIV : G_SDIV;
    emit(COPY, {inst[0]}, {expandElements(division)});
    emit(G_SUB, {inst[1]}, {inst.source(0), binary(G_MUL, inst.result(), inst.source(1))});
  }

  std::vector<BlockId> order_;
};

} // namespace

void expandToLoops(Function& function) {
  LoopExpander(function).run();
}

} // namespace swell
