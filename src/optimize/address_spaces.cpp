// Finds the flat pointers that are always in one address space, and computes them there instead.
// A flat access waits on two counters and takes a 64-bit vector address, so any other is cheaper.
//
// In LDS and scratch the twin of a flat pointer has 32 bits. That is enough for an access, whose
// address must be valid. Any other use takes the twin only where no bits can have been lost.
#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "optimize/passes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr Type kFlatPointer = Type::pointer(AddressSpace::Flat);
/// Not yet reached round a loop, or undefined.
constexpr auto kAnySpace = static_cast<AddressSpace>(UINT16_MAX);
constexpr unsigned kMaxRounds = 8;
constexpr unsigned kMaxNarrowingDepth = 3;

AddressSpace meet(AddressSpace a, AddressSpace b) {
  return a == kAnySpace ? b : b == kAnySpace || a == b ? a : AddressSpace::Flat;
}

bool isNarrow(AddressSpace space) {
  return space == AddressSpace::Local || space == AddressSpace::Private;
}

bool fitsInFlat(AddressSpace space) {
  return space == AddressSpace::Global || space == AddressSpace::Constant || isNarrow(space);
}

/// How well a twin stands for its flat pointer, from worst to best.
enum class Fidelity : uint8_t {
  LowBits, ///< The flat pointer may have left its aperture.
  Exact,   ///< The flat pointer is the twin's cast.
  Ordered, ///< And twins compare alike, for neither is null, which is -1 in LDS and scratch.
};

class Inference : GenericBuilder {
public:
  explicit Inference(Function& function) : GenericBuilder(function) {}

  bool run() {
    for (const Block& current : function.blocks)
      for (InstId id : current.insts)
        if (const Inst& inst = function[id];
            inst.defCount == 1 && inst[0].isValue() && type(inst.result()) == kFlatPointer)
          pointers_.push_back(&inst);
    if (pointers_.empty())
      return false;
    spaces_.assign(function.values.size(), AddressSpace::Flat);
    fidelities_.assign(function.values.size(), Fidelity::Ordered);
    for (const Inst* inst : pointers_)
      spaces_[inst->result()] = kAnySpace;
    for (unsigned round = 0; propagate(); ++round)
      if (round == kMaxRounds)
        return false;

    twins_.resize(function.values.size());
    bool found = false;
    for (const Inst* inst : pointers_) {
      if (AddressSpace space = spaces_[inst->result()]; fitsInFlat(space)) {
        twins_[inst->result()] = inst->opcode == G_ADDRSPACE_CAST
                                     ? inst->source(0)
                                     : function.addValue(Type::pointer(space));
        found = true;
      }
    }
    for (size_t i = 0; found && i < function.blocks.size(); ++i)
      rewriteBlock(BlockId(i));
    replaced_.apply(function);
    return found;
  }

private:
  AddressSpace spaceOf(Value value) const {
    return function.isUndefined(value) ? kAnySpace : spaces_[value];
  }

  /// Only the host writes constant memory, kernel arguments included, and it can only name global
  /// memory. A structure that was copied whole gives its pointers in parts.
  bool isFromHost(const Inst& inst, unsigned depth = 0) const {
    constexpr unsigned kMaxDepth = 5;
    if (inst.opcode == G_LOAD)
      return function.memory(inst).space == AddressSpace::Constant;
    bool regroups = inst.opcode == G_INTTOPTR || inst.opcode == G_BITCAST ||
                    inst.opcode == G_BUILD_VECTOR || inst.opcode == G_UNMERGE_VALUES;
    // An integer that the host passes may be an address in another aperture.
    return regroups && depth < kMaxDepth && (depth != 1 || inst.opcode == G_BITCAST) &&
           std::ranges::all_of(
               inst.uses(),
               [&](Operand use) {
                 const Inst& def = function.def(use.value());
                 return (depth > 0 || def.opcode != G_LOAD) && isFromHost(def, depth + 1);
               });
  }

  AddressSpace derive(const Inst& inst) const {
    switch (inst.opcode) {
    case G_ADDRSPACE_CAST: {
      AddressSpace from = type(inst.source(0)).addressSpace();
      return fitsInFlat(from) ? from : AddressSpace::Flat;
    }
    case G_PTR_ADD:
      return spaceOf(inst.source(0));
    case G_SELECT:
      return meet(spaceOf(inst.source(1)), spaceOf(inst.source(2)));
    case G_PHI: {
      AddressSpace space = kAnySpace;
      for (unsigned i = 1; i < inst.operandCount; i += 2)
        space = meet(space, spaceOf(inst[i].value()));
      return space;
    }
    case G_LOAD:
    case G_INTTOPTR:
      return isFromHost(inst) ? AddressSpace::Global : AddressSpace::Flat;
    default:
      return AddressSpace::Flat;
    }
  }

  /// Is it in an object, and so neither null nor negative?
  bool isInObject(Value pointer) const {
    const Inst* def = &function.def(pointer);
    for (unsigned step = 0; step < kMaxNarrowingDepth; ++step)
      if (def->opcode == G_PTR_ADD && def->has(InstFlag::InBounds))
        def = &function.def(def->source(0));
    return def->opcode == G_FRAME_INDEX || def->opcode == G_GLOBAL_VALUE ||
           function.constantOf(def->result()).value_or(UINT32_MAX) <= INT32_MAX;
  }

  Fidelity deriveFidelity(const Inst& inst) const {
    if (inst.opcode == G_ADDRSPACE_CAST)
      return isInObject(inst.source(0)) ? Fidelity::Ordered : Fidelity::Exact;
    if (inst.opcode == G_PTR_ADD && !inst.has(InstFlag::InBounds))
      return Fidelity::LowBits;
    Fidelity least = Fidelity::Ordered;
    for (Operand use : inst.uses())
      if (use.isValue() && type(use.value()) == kFlatPointer)
        least = std::min(least, fidelities_[use.value()]);
    return least;
  }

  bool propagate() {
    bool changed = false;
    for (const Inst* inst : pointers_) {
      AddressSpace space = derive(*inst);
      changed |= std::exchange(spaces_[inst->result()], space) != space;
      Fidelity fidelity = isNarrow(space) ? deriveFidelity(*inst) : Fidelity::Ordered;
      changed |= std::exchange(fidelities_[inst->result()], fidelity) != fidelity;
    }
    return changed;
  }

  Value twinOf(Value value, Fidelity needed = Fidelity::LowBits) const {
    return value.index < twins_.size() && fidelities_[value] >= needed ? twins_[value] : Value();
  }

  Value narrow(Value offset, Type to, unsigned depth = 0) {
    if (type(offset) == to)
      return offset;
    const Inst& def = function.def(offset);
    if ((def.opcode == G_ZEXT || def.opcode == G_SEXT) && type(def.source(0)) == to)
      return def.source(0);
    bool distributes = def.opcode == G_ADD || def.opcode == G_MUL ||
                       (def.opcode == G_SHL &&
                        function.constantOf(def.source(1)).value_or(UINT64_MAX) < to.bits());
    if (!distributes || depth == kMaxNarrowingDepth)
      return resize(offset, to);
    Value first = narrow(def.source(0), to, depth + 1);
    return apply(def.opcode, first, narrow(def.source(1), to, depth + 1));
  }

  /// Makes a phi, select or addition work in its result's address space.
  void retype(InstId id, Value twin) {
    Inst& inst = function[id];
    for (Operand& use : inst.uses())
      if (use.isValue() && type(use.value()) == kFlatPointer)
        use = twinOf(use.value()) ? twinOf(use.value()) : function.undefined(type(twin));
    if (inst.opcode == G_PTR_ADD) {
      inst[2] = narrow(inst.source(1), indexType(type(twin)));
      if (fidelities_[inst.result()] == Fidelity::LowBits)
        inst.flags = {};
    }
    inst[0] = twin;
    function.values[twin].def = id;
  }

  void retarget(Inst& access) {
    Operand& pointer = access.uses()[pointerPosition(access)];
    Value twin = twinOf(pointer.value());
    MemoryOperand memory = function.memory(access);
    if (!twin || memory.has(MemoryFlag::Volatile))
      return;
    memory.space = type(twin).addressSpace();
    if (memory.space == AddressSpace::Constant) {
      if (access.opcode != G_LOAD || !memory.isSimple())
        return;
      memory.flags.set(MemoryFlag::Invariant);
    }
    pointer = twin;
    access.memory = function.memoryOperands.add(memory);
  }

  /// Lets an instruction that is not itself a pointer use the twins. False if it is not needed.
  bool updateUser(Inst& inst) {
    if (isAccess(inst)) {
      retarget(inst);
    } else if (inst.opcode == G_ADDRSPACE_CAST) {
      if (Value twin = twinOf(inst.source(0), Fidelity::Exact);
          twin && type(twin) == type(inst.result())) {
        replaced_.replace(inst.result(), twin);
        return false;
      }
    } else if (inst.opcode == G_ICMP) {
      Predicate predicate = inst[1].predicate();
      bool isEquality = predicate == Predicate::Eq || predicate == Predicate::Ne;
      Value a = twinOf(inst.source(1), isEquality ? Fidelity::Exact : Fidelity::Ordered);
      Value b = twinOf(inst.source(2), isEquality ? Fidelity::Exact : Fidelity::Ordered);
      if (a && b && type(a) == type(b)) {
        inst[2] = a;
        inst[3] = b;
      }
    }
    return true;
  }

  void rewriteBlock(BlockId current) {
    ValueList afterPhis;
    for (InstId id : rewrite(current)) {
      Inst& inst = function[id];
      location = inst.location;
      for (; !inst.isPhi() && !afterPhis.empty(); afterPhis.pop_back())
        emit(G_ADDRSPACE_CAST, {afterPhis.back()}, {twins_[afterPhis.back()]});
      if (!updateUser(inst))
        continue;
      Value flat = inst.defCount == 1 && inst[0].isValue() ? inst.result() : Value();
      Value twin = twinOf(flat);
      bool isSource = inst.opcode == G_LOAD || inst.opcode == G_INTTOPTR;
      bool moves = twin && inst.opcode != G_ADDRSPACE_CAST && !isSource;
      // The flat computation is dead unless something other than an access uses it.
      bool staysFlat = moves && fidelities_[flat] == Fidelity::LowBits;
      if (staysFlat)
        emit(inst.opcode, inst.defs(), inst.uses(), inst.flags);
      if (moves)
        retype(id, twin);
      append(id);
      if (staysFlat)
        continue;
      if (moves && inst.isPhi())
        afterPhis.push_back(flat);
      else if (moves)
        emit(G_ADDRSPACE_CAST, {flat}, {twin});
      else if (twin && isSource)
        emit(G_ADDRSPACE_CAST, {twin}, {flat});
    }
  }

  std::vector<const Inst*> pointers_;
  IndexedVector<Value, AddressSpace> spaces_;
  IndexedVector<Value, Fidelity> fidelities_;
  /// For a flat pointer, the same address in its own space.
  IndexedVector<Value, Value> twins_;
  Substitution replaced_;
};

} // namespace

bool inferAddressSpaces(Function& function) {
  return Inference(function).run();
}

} // namespace swell
