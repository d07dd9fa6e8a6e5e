#include "analysis/call_graph.h"
#include "optimize/known_loads.h"
#include "optimize/rebuilder.h"

namespace swell {

using enum Opcode;

Construction::Construction(Function& function, const RebuildOptions& options, size_t expectedSize)
    : function(function), options(options),
      builder(function, *this, Simplifier::Code::Generic, expectedSize), graph(builder),
      memory(builder, graph), strides_(builder, *this) {}

Results Construction::produce(const Operation& operation) {
  if (operation.opcode == G_SELECT) {
    if (std::optional<bool> way = graph.decide(operation[0]))
      return operation[*way ? 1 : 2];
    if (Value merged = graph.selectByPhi(operation[0], operation[1], operation[2]))
      return merged;
  }
  if (operation.opcode == G_ICMP && isFullGroupTest(function, operation))
    return function.constant(s1, 1);
  if (options.isFinal && (operation.opcode == G_MUL || operation.opcode == G_ADD))
    return strides_.compute(operation);
  return builder.compute(operation);
}

Value Construction::load(Type type, Value pointer, const MemoryOperand& described) {
  if (Value known = foldKnownLoad(builder, type, pointer, described))
    return known;
  // `std::min` and its kin choose between references.
  if (const Inst* choice = builder.match(pointer, G_SELECT);
      choice && canLoadBoth(function, *choice, described)) {
    MemoryOperand either = described;
    either.typeTag = {};
    Value ifTrue = memory.load(type, choice->source(1), either);
    Value ifFalse = memory.load(type, choice->source(2), either);
    return builder.make(G_SELECT, type, {choice->source(0), ifTrue, ifFalse});
  }
  return memory.load(type, pointer, described);
}

bool rebuildFunction(Function& function, IndexedVector<Value, uint32_t> useCounts,
                     const RebuildOptions& options) {
  constexpr uint64_t kCallSize = 16;
  Function old(function.module, function.global);
  old.swapBody(function);
  Outline outline(old, std::move(useCounts), [&](const Inst& call) {
    GlobalId callee = call.opcode == G_CALL ? directCallee(old, call) : GlobalId();
    return callee && options.inlining ? options.inlining->sizeOf(callee) : kCallSize;
  });
  size_t size = 0;
  for (const Block& block : old.blocks)
    size += block.insts.size();
  function.values.reserve(size + size / 2);
  Construction construction(function, options, size + size / 2);
  Walk(construction, outline).run();
  construction.graph.finish();
  return construction.hasMoreToDo || construction.graph.hasNeedlessPhi();
}

} // namespace swell
