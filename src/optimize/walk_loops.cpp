// Loops. An iteration that is peeled is walked as straight code, so a loop whose count is known is
// gone once all are. What remains is opened as a loop, which may be rotated, or hold several
// copies.
#include "mir/cfg.h"
#include "optimize/counted_loops.h"
#include "optimize/properties.h"
#include "optimize/rebuilder.h"
#include "optimize/unroll_plan.h"

#include <algorithm>

namespace swell {

using enum Opcode;

namespace {

bool isRepeatable(const Inst& inst) {
  return isPure(inst) && inst.opcode != G_FREEZE;
}

} // namespace

/// Walks the header. Returns the block to go on with.
BlockId Walk::startIteration(LoopId id) {
  const Loop& blocks = (*outline_.loops)[id];
  bool isFirst = loops_.empty() || loops_.back().id != id;
  if (!enter(blocks.header))
    return BlockId(blocks.last.index + 1);
  if (isFirst)
    planLoop(loops_.emplace_back(ActiveLoop{id}));
  ActiveLoop& loop = loops_.back();
  if (loop.header) {
    --loop.copiesLeft;
  } else if (loop.peelsLeft > 0 && function_.instCount() < made_.options.sizeLimit) {
    --loop.peelsLeft;
  } else {
    openLoop(loop);
  }
  if (!loop.isRotated)
    copyBlock(blocks.header);
  return BlockId(blocks.header.index + 1);
}

void Walk::planLoop(ActiveLoop& loop) {
  if (!function_.optimizing())
    return;
  loop.peelsLeft = countFullCopies(outline_, loop.id,
                                   [&](Value value) { return symbolicOf(function_, map(value)); });
  const LoopShape& shape = outline_.shapes[loop.id];
  if (loop.peelsLeft > 0 || !made_.options.isFinal || !shape.tests.contains(shape.latch) ||
      function_.instCount() >= made_.options.sizeLimit)
    return;
  std::optional<LoopEdges> edges = findLoopEdges(source_, *outline_.loops, loop.id);
  std::optional<LoopCount> count =
      edges ? countLoop(source_, *outline_.loops, loop.id, *edges) : std::nullopt;
  if (!count || count->test != shape.latch) {
    loop.copies = choosePartialCopies(shape, {});
    return;
  }
  uint32_t iterations = count->repeats + 1;
  loop.copies = choosePartialCopies(shape, iterations);
  if (loop.copies > 1) {
    loop.counter = count->counter.phi;
    loop.leftOver = iterations % loop.copies;
    loop.end = count->counter.start + uint64_t{iterations - loop.leftOver} * count->counter.step;
  }
}

/// Those that an iteration takes from the one before: a rotated loop's include what its test
/// loads or freezes. The rest of the test's results are computed again.
ValueList Walk::headerValues(const ActiveLoop& loop) const {
  ValueList values;
  for (InstId id : source_[(*outline_.loops)[loop.id].header].insts)
    if (source_[id].isPhi() || (loop.isRotated && !isRepeatable(source_[id])))
      for (Operand def : source_[id].defs())
        values.push_back(def.value());
  return values;
}

void Walk::openLoop(ActiveLoop& loop) {
  BlockId header = (*outline_.loops)[loop.id].header;
  BlockId body(header.index + 1);
  const LoopShape& shape = outline_.shapes[loop.id];
  EntryValues entry = [&](Value value) { return symbolicOf(function_, map(value)); };
  SmallVector<bool, 16> isFixed;
  for (InstId id : phis(source_, header))
    isFixed.push_back(shape.latch && function_.optimizing() &&
                      (incoming(source_[id], shape.latch) == source_[id][0] ||
                       staysConstant(outline_, loop.id, entry, source_[id].result())));
  loop.isRotated = function_.optimizing() && loop.copies == 1 && shouldRotate(outline_, loop.id);
  if (loop.isRotated) {
    copyBlock(header);
    if (!enter(body))
      return;
    // Its count may now be split into groups.
    made_.hasMoreToDo = true;
  }
  ValueList carried = headerValues(loop);
  ValueList values;
  for (uint32_t i = 0; i < carried.size(); ++i)
    values.push_back(map(carried[i]));
  ValueList starts = values;
  loop.header = graph_.openLoop(values);
  loop.copiesLeft = loop.copies - 1;
  for (size_t i = 0; i < carried.size(); ++i) {
    const Inst& def = source_.def(carried[i]);
    if (def.isPhi() && isFixed[i]) {
      define(carried[i], starts[i]);
      continue;
    }
    if (def.isPhi() && shape.latch) {
      auto knownOf = [&](Value value) {
        return value == carried[i] ? builder_.known[starts[i]] : builder_.known[map(value)];
      };
      builder_.known.assume(values[i], counterRange(source_, *outline_.loops, def, shape.latch,
                                                    loop.isRotated, knownOf));
    }
    define(carried[i], values[i]);
  }
  made_.memory.enterLoop(outline_.effects[loop.id], !isCallee_);
  if (!loop.isRotated)
    return;
  for (InstId id : source_[header].insts)
    if (isRepeatable(source_[id]))
      copy(source_[id]);
  pending_[body].push_back(withInputs({builder_.block}, header, body));
}

/// In a counted loop of several copies, only the last tests.
std::optional<bool> Walk::forcedWay(const Inst& conditional) const {
  if (loops_.empty())
    return std::nullopt;
  const ActiveLoop& loop = loops_.back();
  if (!loop.counter || !loop.header || conditional.block != outline_.shapes[loop.id].latch ||
      (loop.copiesLeft == 0 && loop.leftOver == 0))
    return std::nullopt;
  return outline_.isIn(loop.id, conditional[1].block());
}

/// Returns whether the loop's blocks are to be walked again.
bool Walk::endIteration(ActiveLoop& loop) {
  BlockId header = (*outline_.loops)[loop.id].header;
  bool goesOn = !pending_[header].empty();
  if (!loop.header || (loop.copiesLeft > 0 && goesOn))
    return goesOn;
  UnrollHint hint = loop.copies > 1 ? UnrollHint::Never : outline_.shapes[loop.id].hint;
  BlockId opened = loop.header;
  graph_.closeLoop(opened, goesOn && loop.leftOver > 0 ? endGroup(loop) : takeBackEdge(loop), hint);
  return !pending_[header].empty();
}

std::optional<Edge> Walk::takeBackEdge(const ActiveLoop& loop) {
  BlockId header = (*outline_.loops)[loop.id].header;
  Edges& waiting = pending_[header];
  if (waiting.size() == 1 && !loop.isRotated)
    return Edges(std::move(waiting))[0];
  if (!enter(header))
    return std::nullopt;
  Edge edge{builder_.block};
  if (loop.isRotated) {
    copyBlock(header);
    Edges again = std::move(pending_[BlockId(header.index + 1)]);
    if (again.empty())
      return std::nullopt;
    edge = again[0];
  }
  ValueList values;
  for (Value value : headerValues(loop))
    values.push_back(map(value));
  edge.inputs = graph_.hold(values);
  return edge;
}

/// Tests for the end of the whole groups, after which the iterations that are left over are peeled.
std::optional<Edge> Walk::endGroup(ActiveLoop& loop) {
  BlockId header = (*outline_.loops)[loop.id].header;
  enter(header);
  ValueList values;
  for (Value value : headerValues(loop))
    values.push_back(map(value));
  Value end = function_.constant(source_.type(loop.counter), loop.end);
  auto [back, out] =
      graph_.branch(builder_.compare(Predicate::Ne, builder_.standIn(map(loop.counter)), end));
  back.inputs = graph_.hold(values);
  for (size_t i = 0; Value value : headerValues(loop)) {
    if (value == loop.counter)
      values[i] = end;
    ++i;
  }
  out.inputs = graph_.hold(values);
  pending_[header].push_back(out);
  loop = {.id = loop.id, .peelsLeft = loop.leftOver};
  return back;
}

} // namespace swell
