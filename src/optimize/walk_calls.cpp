// Calls: those that stay, and the walk of a callee that is inlined.
#include "mir/module.h"
#include "optimize/rebuilder.h"

#include <algorithm>

namespace swell {

using enum Opcode;

bool Walk::copyCall(const Inst& call, SmallVector<Operand, 16>& sources) {
  const Signature& site = source_.callSites[sources[0].immediate()];
  if (const Inst* address = sources[1].isValue() && function_.optimizing()
                                ? builder_.match(sources[1].value(), G_GLOBAL_VALUE)
                                : nullptr) {
    const Symbol& symbol = function_.symbols[(*address)[1].symbol()];
    if (const Function* known = function_.module.globals[symbol.global].function.get();
        known && !known->info.isEntry() && symbol.offset == 0 &&
        known->signature.convention == site.convention && haveSameTypes(site, known->signature))
      sources[1] = (*address)[1];
  }
  std::span<const Operand> arguments = std::span<const Operand>(sources).subspan(2);
  InlinePolicy* policy = made_.options.inlining;
  const Outline* callee = nullptr;
  if (policy && sources[1].isSymbol()) {
    // The callee's own calls were weighed in it, and are weighed again in the next walk.
    if (isCallee_)
      made_.hasMoreToDo = true;
    else
      callee =
          policy->choose(function_, function_.symbols[sources[1].symbol()].global, site, arguments);
  }
  if (!callee) {
    sources[0] = imm(function_.callSites.size());
    function_.callSites.push_back(site);
    copyPlainly(call, sources);
    return true;
  }

  ValueList results;
  if (!Walk(made_, *callee).runCall(arguments, results))
    return false;
  for (unsigned i = 0; i < call.defCount; ++i)
    define(call.result(i), results[i]);
  // What it gives may settle the count of a loop that the call is in.
  made_.hasMoreToDo |= !loops_.empty() && loops_.back().header;
  return true;
}

bool Walk::runCall(std::span<const Operand> arguments, ValueList& results) {
  isCallee_ = true;
  arguments_ = arguments;
  SourceLocation location = builder_.location;
  // An object that the callee gave no lifetime lives for this call.
  SmallVector<FrameSlot> unmarked;
  for (FrameSlot slot : source_.frame.ids()) {
    const FrameObject& object = source_.frame[slot];
    slots_.push_back(object.bytes > 0 ? function_.frame.add(object) : FrameSlot());
    if (object.bytes > 0 && !object.hasLifetime && function_.optimizing()) {
      function_.frame.back().hasLifetime = true;
      unmarked.push_back(slots_.back());
      builder_.emit(LIFETIME_START, {}, {slots_.back()});
    }
  }
  Value stack;
  if (source_.info.hasDynamicAlloca) {
    function_.info.hasDynamicAlloca = true;
    stack = builder_.build(G_STACKSAVE, Type::pointer(AddressSpace::Private), {});
  }

  walkBlocks();
  if (!returning_)
    return false;
  builder_.block = returning_;
  builder_.location = location;
  if (stack)
    builder_.emit(G_STACKRESTORE, {}, {stack});
  for (FrameSlot slot : unmarked)
    builder_.emit(LIFETIME_END, {}, {slot});
  results = std::move(results_);
  return true;
}

Value Walk::receive(unsigned index) {
  const Parameter& parameter = source_.signature.parameters[index];
  Value argument = arguments_[index].value();
  if (!parameter.byValue)
    return argument;
  FrameSlot slot = function_.frame.add({std::max(parameter.pointeeBytes, 1u), parameter.alignLog2});
  Value copy = builder_.build(G_FRAME_INDEX, Type::pointer(AddressSpace::Private), {slot});
  builder_.copyBytes(copy, {.space = AddressSpace::Private, .alignLog2 = parameter.alignLog2},
                     argument,
                     {.space = parameter.type.addressSpace(), .alignLog2 = parameter.alignLog2},
                     parameter.pointeeBytes);
  made_.memory.clobber(kAllRegions);
  if (function_.type(copy) == parameter.type)
    return copy;
  return builder_.build(G_ADDRSPACE_CAST, parameter.type, {copy});
}

} // namespace swell
