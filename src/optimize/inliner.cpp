// Inlines what must be (alwaysinline) and what costs no space: a call that is its callee's only
// one, or whose callee is smaller than a call. Clang has already made the harder choices.
#include "mir/cfg.h"
#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "optimize/optimize.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr size_t kTinyBody = 12;
/// Nested inlining can grow without bound. This many copies of the module, and then some, are made.
constexpr size_t kModuleGrowth = 32;
constexpr size_t kSpareGrowth = 1 << 18;

size_t countInstructions(const Function& function) {
  size_t count = 0;
  for (const Block& block : function.blocks)
    count += block.insts.size();
  return count;
}

bool haveSameTypes(std::span<const Parameter> a, std::span<const Parameter> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const Parameter& x, const Parameter& y) { return x.type == y.type; });
}

/// Is `running` a mode that code which assumes `assumed` was written for?
bool allowsMode(const FloatMode& assumed, FloatMode running) {
  running.denormals32 = meet(assumed.denormals32, running.denormals32);
  running.denormals16And64 = meet(assumed.denormals16And64, running.denormals16And64);
  return running == assumed;
}

/// Copies one callee's body to the end of the builder's block, and leaves the builder in the block
/// where it returns.
class BodyCopier {
public:
  BodyCopier(GenericBuilder& builder, const Function& callee, Substitution& results)
      : builder_(builder), caller_(builder.function), callee_(callee), results_(results),
        values_(callee.values.size()), firstSlot_(caller_.frame.size()) {}

  void copy(const Inst& call) {
    caller_.frame.insert(caller_.frame.end(), callee_.frame.begin(), callee_.frame.end());
    blocks_.add(builder_.block);
    while (blocks_.size() < callee_.blocks.size())
      blocks_.add(caller_.addBlock());
    Value stack;
    if (callee_.info.hasDynamicAlloca) {
      caller_.info.hasDynamicAlloca = true;
      stack = builder_.build(G_STACKSAVE, Type::pointer(AddressSpace::Private), {});
    }

    const Inst* exit = nullptr;
    for (BlockId block : callee_.blocks.ids()) {
      builder_.block = blocks_[block];
      for (InstId id : callee_[block].insts) {
        const Inst& inst = callee_[id];
        if (inst.opcode == G_ARGUMENT)
          values_[inst.result()] = pass(call, inst[1].immediate());
        else if (inst.opcode == G_RETURN)
          exit = &inst;
        else
          copyInstruction(inst);
      }
    }
    builder_.block = exit ? blocks_[exit->block] : caller_.addBlock();
    for (unsigned i = 0; i < call.defCount; ++i)
      results_.replace(call.result(i), exit ? map(exit->source(i))
                                            : caller_.undefined(caller_.type(call.result(i))));
    if (stack)
      builder_.emit(G_STACKRESTORE, {}, {stack});
  }

private:
  Value pass(const Inst& call, unsigned index) {
    const Parameter& parameter = callee_.signature.parameters[index];
    Value argument = call.source(2 + index);
    if (!parameter.byValue)
      return argument;
    FrameSlot slot = caller_.frame.add({std::max(parameter.pointeeBytes, 1u), parameter.alignLog2});
    Value copy = builder_.build(G_FRAME_INDEX, Type::pointer(AddressSpace::Private), {slot});
    builder_.copyBytes(copy, {.space = AddressSpace::Private, .alignLog2 = parameter.alignLog2},
                       argument,
                       {.space = parameter.type.addressSpace(), .alignLog2 = parameter.alignLog2},
                       parameter.pointeeBytes);
    if (caller_.type(copy) == parameter.type)
      return copy;
    return builder_.build(G_ADDRSPACE_CAST, parameter.type, {copy});
  }

  Value map(Value value) {
    if (!values_[value]) {
      Type type = callee_.type(value);
      auto bits = callee_.constantOf(value);
      values_[value] = bits                         ? caller_.constant(type, *bits)
                       : callee_.isUndefined(value) ? caller_.undefined(type)
                                                    : caller_.addValue(type);
    }
    return values_[value];
  }

  Operand map(Operand operand) {
    switch (operand.kind) {
    case OperandKind::Value:
      return map(operand.value());
    case OperandKind::Block:
      return blocks_[operand.block()];
    case OperandKind::Symbol:
      return caller_.symbols.add(callee_.symbols[operand.symbol()]);
    case OperandKind::FrameSlot:
      return FrameSlot(firstSlot_ + operand.payload);
    default:
      return operand;
    }
  }

  void copyInstruction(const Inst& inst) {
    SmallVector<Operand, 16> operands;
    for (Operand operand : inst.operands())
      operands.push_back(map(operand));
    if (inst.opcode == G_CALL) {
      operands[inst.defCount] = imm(caller_.callSites.size());
      caller_.callSites.push_back(callee_.callSites[inst[inst.defCount].immediate()]);
    }
    std::span<const Operand> all = operands;
    Inst& copy = builder_.emit(inst.opcode, all.first(inst.defCount), all.subspan(inst.defCount),
                               inst.flags);
    copy.location = inst.location;
    if (inst.memory) {
      copy.memory = caller_.memoryOperands.add(callee_.memory(inst));
      // They say nothing of another call of the callee, or of the caller's own accesses.
      caller_.memoryOperands[copy.memory].scopes = {};
    }
  }

  GenericBuilder& builder_;
  Function& caller_;
  const Function& callee_;
  Substitution& results_;
  IndexedVector<Value, Value> values_;
  IndexedVector<BlockId, BlockId> blocks_;
  size_t firstSlot_;
};

class Inliner {
public:
  Inliner(Module& module, const CallGraph& graph)
      : module_(module), graph_(graph), sizes_(module.globals.size()) {}

  bool run() {
    std::vector<GlobalId> order = graph_.bottomUp();
    for (GlobalId id : order)
      budget_ += kModuleGrowth * module_.globals[id].function->instCount();
    bool changed = false;
    for (GlobalId id : order) {
      Function& function = *module_.globals[id].function;
      if (!graph_[id].callees.empty())
        changed |= inlineInto(function);
      sizes_[id] = countInstructions(function);
    }
    return changed;
  }

private:
  const Function* chooseCallee(const Function& caller, const Inst& call) const {
    GlobalId id = directCallee(caller, call);
    // A callee whose size is unknown has no body, or is further up a cycle of calls.
    if (!id || sizes_[id] == 0 || sizes_[id] > budget_)
      return nullptr;
    const Global& global = module_.globals[id];
    const Function& callee = *global.function;
    const Signature& site = caller.callSites[call.uses()[0].immediate()];
    if (!haveSameTypes(site.parameters, callee.signature.parameters) ||
        !haveSameTypes(site.results, callee.signature.results) ||
        callee.target.features != caller.target.features)
      return nullptr;
    if (site.inlining == Inlining::Never ||
        (callee.info.addressHighBits != 0 &&
         callee.info.addressHighBits != caller.info.addressHighBits))
      return nullptr;
    if (site.inlining == Inlining::Always || callee.info.alwaysInline)
      return &callee;
    if (!caller.optimizing() || callee.info.noInline || global.linkage == Linkage::Weak ||
        !allowsMode(callee.info.mode, caller.info.mode))
      return nullptr;
    bool isOnlyUse = global.isLocal() && graph_[id].callCount == 1 && !graph_[id].isAddressTaken;
    bool isTiny = sizes_[id] <= kTinyBody + site.parameters.size() && graph_[id].callees.empty();
    return isOnlyUse || isTiny ? &callee : nullptr;
  }

  bool inlineInto(Function& caller) {
    GenericBuilder builder(caller);
    Substitution results;
    bool changed = false;
    for (BlockId block : caller.blocks.ids()) {
      for (InstId id : builder.rewrite(block)) {
        const Function* callee =
            caller[id].opcode == G_CALL ? chooseCallee(caller, caller[id]) : nullptr;
        if (!callee) {
          builder.append(id);
          continue;
        }
        budget_ -= sizes_[callee->global];
        builder.location = caller[id].location;
        BodyCopier(builder, *callee, results).copy(caller[id]);
        changed = true;
      }
      if (builder.block != block)
        moveSuccessors(caller, block, builder.block);
    }
    if (changed) {
      results.apply(caller);
      computeEdges(caller);
      sortBlocks(caller);
    }
    return changed;
  }

  Module& module_;
  const CallGraph& graph_;
  IndexedVector<GlobalId, size_t> sizes_;
  size_t budget_ = kSpareGrowth;
};

} // namespace

bool inlineCalls(Module& module, const CallGraph& graph) {
  return Inliner(module, graph).run();
}

} // namespace swell
