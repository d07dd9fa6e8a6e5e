#include "optimize/inliner.h"

#include "mir/dead_code.h"
#include "optimize/properties.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

// Sizes in instructions that are not free. They are near LLVM's for this target, where a call
// costs far more than on a CPU: it saves registers, and hides what its pointers point to.
constexpr uint64_t kTinyBody = 12;
constexpr uint64_t kSmallBody = 250;
/// Its flat accesses can then learn their address spaces.
constexpr uint64_t kPointerUsingBody = 700;
/// An object whose address it is given can then live in registers.
constexpr uint64_t kStackUsingBody = 2400;
/// Past this, a caller takes only tiny callees, and those that are called nowhere else.
constexpr size_t kMaxCallerBlocks = 1100;
constexpr uint64_t kKeptCallSize = 16;
/// Nested inlining and unrolling can grow without bound. This many copies of the module, and then
/// some, are made.
constexpr uint64_t kModuleGrowth = 32;
constexpr uint64_t kSpareGrowth = 1 << 20;

/// Is `running` a mode that code which assumes `assumed` was written for?
bool allowsMode(const FloatMode& assumed, FloatMode running) {
  running.denormals32 = meet(assumed.denormals32, running.denormals32);
  running.denormals16And64 = meet(assumed.denormals16And64, running.denormals16And64);
  return running == assumed;
}

bool isStackAddress(const Function& function, Value pointer) {
  constexpr unsigned kMaxSteps = 6;
  const Inst* def = &function.def(pointer);
  for (unsigned step = 0;
       step < kMaxSteps && (def->opcode == G_PTR_ADD || def->opcode == G_ADDRSPACE_CAST); ++step)
    def = &function.def(def->source(0));
  return def->opcode == G_FRAME_INDEX;
}

} // namespace

Inliner::Inliner(Module& module, const CallGraph& graph)
    : module_(module), graph_(graph), callees_(module.globals.size()), budget_(kSpareGrowth) {
  for (GlobalId id : module.globals.ids()) {
    callees_[id].callsLeft = graph[id].callCount;
    if (const Function* function = module.globals[id].function.get())
      budget_ += kModuleGrowth * function->instCount();
  }
}

void Inliner::finished(Function& function, uint32_t originalSize) {
  Callee& own = callees_[function.global];
  uint64_t size = 0;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      size += !isFree(function, inst) && !isLifetimeMarker(inst);
      if (GlobalId callee = inst.opcode == G_CALL ? directCallee(function, inst) : GlobalId()) {
        ++callees_[callee].callsLeft;
        own.isRecursive |= callees_[callee].size == 0 && module_.globals[callee].function;
      }
    }
  }
  own.size = size;
  budget_ -=
      std::min<uint64_t>(budget_, std::max(function.instCount(), originalSize) - originalSize);
  for (GlobalId id : graph_[function.global].callees) {
    Global& global = module_.globals[id];
    if (--callees_[id].callsLeft == 0 && global.isLocal() && !global.isRetained &&
        !graph_[id].isAddressTaken && callees_[id].size != 0 && id != function.global) {
      callees_[id].outline.reset();
      global.function.reset();
      global.isDefined = false;
    }
  }
}

bool Inliner::mayInlineInto(const Function& caller) const {
  const CallGraph::Node& node = graph_[caller.global];
  return (node.hasIndirectCall && caller.optimizing()) ||
         std::ranges::any_of(
             caller.callSites,
             [](const Signature& site) { return site.inlining == Inlining::Always; }) ||
         std::ranges::any_of(node.callees, [&](GlobalId id) {
           const Function* callee = module_.globals[id].function.get();
           return callee &&
                  (callee->info.alwaysInline || (caller.optimizing() && !callee->info.noInline));
         });
}

uint64_t Inliner::sizeOf(GlobalId callee) const {
  const Function* function = module_.globals[callee].function.get();
  uint64_t size = callees_[callee].size;
  return function && size != 0 && !function->info.noInline ? size : kKeptCallSize;
}

bool Inliner::canInline(const Function& caller, const Global& global, const Signature& site) const {
  const Function& callee = *global.function;
  return haveSameTypes(site, callee.signature) && site.inlining != Inlining::Never &&
         callee.target.features == caller.target.features &&
         (callee.info.addressHighBits == 0 ||
          callee.info.addressHighBits == caller.info.addressHighBits);
}

bool Inliner::isWorthInlining(const Function& caller, GlobalId id,
                              std::span<const Operand> arguments) const {
  const Global& global = module_.globals[id];
  const FunctionInfo& info = global.function->info;
  if (!caller.optimizing() || info.noInline || global.isInterposable ||
      !allowsMode(info.mode, caller.info.mode))
    return false;
  uint64_t size = callees_[id].size;
  if (size <= kTinyBody + arguments.size() ||
      (global.isLocal() && callees_[id].callsLeft == 1 && !graph_[id].isAddressTaken))
    return true;
  uint64_t limit = kSmallBody;
  for (Operand argument : arguments)
    if (isStackAddress(caller, argument.value()))
      limit = kStackUsingBody;
    else if (caller.type(argument.value()) == Type::pointer(AddressSpace::Flat))
      limit = std::max(limit, kPointerUsingBody);
  return size <= limit && caller.blocks.size() + global.function->blocks.size() <= kMaxCallerBlocks;
}

const Outline* Inliner::choose(const Function& caller, GlobalId id, const Signature& site,
                               std::span<const Operand> arguments) {
  Callee& callee = callees_[id];
  const Global& global = module_.globals[id];
  // A callee whose size is unknown has no body, or is further up a cycle of calls.
  if (callee.size == 0 || !global.function || callee.size + caller.instCount() > budget_ ||
      !canInline(caller, global, site))
    return nullptr;
  if (site.inlining != Inlining::Always && !global.function->info.alwaysInline &&
      (callee.isRecursive || !isWorthInlining(caller, id, arguments)))
    return nullptr;
  if (!callee.outline)
    callee.outline = std::make_unique<Outline>(*global.function, countUses(*global.function),
                                               [](const Inst&) { return kKeptCallSize; });
  return callee.outline.get();
}

} // namespace swell
