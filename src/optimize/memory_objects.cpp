// Follows pointers back to stack objects, globals and arguments, while those can still be told
// apart. It runs after inlining, since `noalias` holds only within one call.
#include "optimize/optimize.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr uint32_t kUnknown = 0;
/// All that an argument without `noalias` could point to.
constexpr uint32_t kShared = 1;
constexpr uint32_t kDynamicLds = 2;
constexpr uint32_t kFirstDistinct = 3;
/// Not yet reached round a loop, or undefined.
constexpr uint32_t kUnvisited = UINT32_MAX;
constexpr unsigned kMaxObjectRounds = 8;

uint32_t meet(uint32_t a, uint32_t b) {
  return a == kUnvisited ? b : b == kUnvisited || a == b ? a : kUnknown;
}

/// The address that an instruction's memory operand describes, if it has one.
Value pointerOf(const Inst& inst) {
  if (inst.opcode != G_INTRINSIC)
    return inst.opcode == G_FENCE ? Value() : inst.source(inst.opcode == G_STORE);
  if (has(inst.intrinsic(), IntrinsicFlag::ToLds))
    return inst.source(2);
  return inst.isIntrinsic(Intrinsic::LoadingInstruction) ? inst.source(1) : Value();
}

class ObjectFinder {
public:
  explicit ObjectFinder(Function& function)
      : function_(function), objects_(function.values.size(), kUnvisited),
        firstGlobal_(kFirstDistinct + function.signature.parameters.size()),
        firstSlot_(firstGlobal_ + function.module.globals.size()),
        hasPlainPointer_(std::ranges::any_of(function.signature.parameters, [](const Parameter& p) {
          return p.type.isPointer() && !p.noAlias;
        })) {}

  void run() {
    for (Value value : function_.pooledValues())
      if (!function_.isUndefined(value))
        objects_[value] = kUnknown;
    std::vector<const Inst*> pointers;
    std::vector<const Inst*> accesses;
    for (const Block& block : function_.blocks) {
      for (InstId id : block.insts) {
        const Inst& inst = function_[id];
        if (inst.memory && pointerOf(inst))
          accesses.push_back(&inst);
        if (inst.defCount == 1 && function_.type(inst.result()).isPointer())
          pointers.push_back(&inst);
        else
          for (Operand def : inst.defs())
            objects_[def.value()] = kUnknown;
      }
    }
    for (unsigned round = 0; propagate(pointers); ++round)
      if (round == kMaxObjectRounds)
        return;
    findWrittenArguments();
    for (const Inst* access : accesses) {
      uint32_t object = objects_[pointerOf(*access)];
      MemoryOperand& memory = function_.memoryOperands[access->memory];
      memory.object = memoryObject(object);
      if (access->opcode == G_LOAD && memory.isSimple() && memory.space != AddressSpace::Local &&
          isNeverWritten(object))
        memory.flags.set(MemoryFlag::Invariant);
    }
  }

private:
  /// Every work-item of a kernel makes the same promises about its arguments.
  bool isNeverWritten(uint32_t object) const {
    if (object >= firstGlobal_ && object < firstSlot_)
      return function_.module.globals[GlobalId(object - firstGlobal_)].isConstant;
    if (object < kFirstDistinct || object >= firstGlobal_ || !function_.info.isKernel())
      return false;
    return function_.signature.parameters[object - kFirstDistinct].readOnly ||
           !mayBeWritten_[object - kFirstDistinct];
  }

  /// An argument is `readonly`, whether or not the IR says so, if its pointers only reach loads.
  void findWrittenArguments() {
    const std::vector<Parameter>& parameters = function_.signature.parameters;
    for (const Parameter& parameter : parameters)
      mayBeWritten_.push_back(!parameter.noAlias);
    if (!function_.info.isKernel() || std::ranges::none_of(parameters, [](const Parameter& given) {
          return given.noAlias && !given.readOnly;
        }))
      return;
    for (const Block& block : function_.blocks) {
      for (InstId id : block.insts) {
        const Inst& inst = function_[id];
        for (Operand use : inst.uses()) {
          uint32_t object = use.isValue() ? objects_[use.value()] : kUnknown;
          if (object < kFirstDistinct || object >= firstGlobal_)
            continue;
          bool staysKnown = (inst.opcode == G_LOAD && function_.memory(inst).isSimple()) ||
                            (inst.defCount == 1 && objects_[inst.result()] == object);
          if (!staysKnown && inst.opcode != G_ICMP)
            mayBeWritten_[object - kFirstDistinct] = true;
        }
      }
    }
  }

  bool propagate(std::span<const Inst* const> pointers) {
    bool changed = false;
    for (const Inst* inst : pointers) {
      uint32_t object = objectOf(*inst);
      changed |= std::exchange(objects_[inst->result()], object) != object;
    }
    return changed;
  }

  uint32_t objectOf(const Inst& inst) const {
    switch (inst.opcode) {
    case G_PTR_ADD:
    case G_PTRMASK:
    case G_ADDRSPACE_CAST:
      return objects_[inst.source(0)];
    case G_SELECT:
      return meet(objects_[inst.source(1)], objects_[inst.source(2)]);
    case G_PHI: {
      uint32_t object = kUnvisited;
      for (unsigned i = 1; i < inst.operandCount; i += 2)
        object = meet(object, objects_[inst[i].value()]);
      return object;
    }
    case G_FRAME_INDEX:
      return firstSlot_ + inst[1].frameSlot().index;
    case G_ARGUMENT:
      return objectOfArgument(inst[1].immediate());
    case G_GLOBAL_VALUE:
      return objectOfGlobal(function_.symbols[inst[1].symbol()].global);
    default:
      return kUnknown;
    }
  }

  uint32_t objectOfArgument(unsigned index) const {
    const Parameter& parameter = function_.signature.parameters[index];
    return parameter.noAlias || parameter.byValue ? kFirstDistinct + index : kShared;
  }

  uint32_t objectOfGlobal(GlobalId id) const {
    const Global& global = function_.module.globals[id];
    if (global.kind != GlobalKind::Variable)
      return kUnknown;
    bool isLds = global.space == AddressSpace::Local;
    if (isLds && !global.isDefined && global.size == 0)
      return hasPlainPointer_ ? kShared : kDynamicLds;
    // No argument of a kernel can point into its static LDS.
    if (hasPlainPointer_ && !(isLds && function_.info.isKernel()))
      return kShared;
    return firstGlobal_ + id.index;
  }

  Function& function_;
  IndexedVector<Value, uint32_t> objects_;
  uint32_t firstGlobal_;
  uint32_t firstSlot_;
  bool hasPlainPointer_;
  std::vector<bool> mayBeWritten_;
};

} // namespace

void identifyMemoryObjects(Function& function) {
  ObjectFinder(function).run();
}

} // namespace swell
