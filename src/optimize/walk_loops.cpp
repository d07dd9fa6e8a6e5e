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
    loop.bound = findBound(outline_, loop.id);
    loop.copies = loop.bound ? chooseRuntimeCopies(outline_, loop.id, *loop.bound)
                             : choosePartialCopies(shape, {});
    if (loop.copies == 1)
      loop.bound.reset();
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

/// Chooses the values that get phis: the header's, less those that never change or that always
/// equal an earlier one, and in a rotated loop what the test loads or freezes. For each of the
/// header's phis, gives the one that it equals, or none if it keeps its first value.
ValueList Walk::chooseCarried(ActiveLoop& loop) {
  constexpr size_t kMaxCompared = 32;
  BlockId latch = outline_.shapes[loop.id].latch;
  EntryValues entry = [&](Value value) { return symbolicOf(function_, map(value)); };
  auto stepsAlike = [&](const Inst& a, const Inst& b) {
    const Inst& x = source_.def(incoming(a, latch).value());
    const Inst& y = source_.def(incoming(b, latch).value());
    return incoming(a, latch) == incoming(b, latch) ||
           (x.opcode == G_ADD && y.opcode == G_ADD && x[1] == a[0] && y[1] == b[0] &&
            x[2] == y[2] && x.flags == y.flags);
  };
  ValueList equals;
  for (InstId id : phis(source_, (*outline_.loops)[loop.id].header)) {
    const Inst& phi = source_[id];
    Value& equal = equals.emplace_back(phi.result());
    if (latch && function_.optimizing()) {
      Value next = incoming(phi, latch).value();
      if (next == phi.result() ||
          (!outline_.isIn(loop.id, source_.def(next).block) && map(next) == map(phi.result())) ||
          staysConstant(outline_, loop.id, entry, phi.result()))
        equal = {};
      for (size_t i = loop.carried.size(), end = i - std::min(i, kMaxCompared);
           equal == phi.result() && i-- > end;)
        if (map(loop.carried[i]) == map(phi.result()) &&
            stepsAlike(source_.def(loop.carried[i]), phi))
          equal = loop.carried[i];
    }
    if (equal == phi.result())
      loop.carried.push_back(equal);
  }
  for (InstId id : source_[(*outline_.loops)[loop.id].header].insts)
    if (loop.isRotated && !source_[id].isPhi() && !isRepeatable(source_[id]))
      for (Operand def : source_[id].defs())
        loop.carried.push_back(def.value());
  return equals;
}

uint32_t Walk::holdMapped(std::span<const Value> values) {
  ValueList mapped;
  for (Value value : values)
    mapped.push_back(map(value));
  return graph_.hold(mapped);
}

/// Tells the simplifier what holds of a new phi, whose input from the latch it cannot yet see.
void Walk::describeCounter(const Inst& old, Value phi, const ActiveLoop& loop) {
  BlockId latch = outline_.shapes[loop.id].latch;
  builder_.known.assume(phi, counterRange(source_, *outline_.loops, old, latch, loop.isRotated,
                                          [&](Value value) { return builder_.known[map(value)]; }));
  const Inst& next = source_.def(incoming(old, latch).value());
  if ((next.opcode == G_SHL || next.opcode == G_LSHR) && next[1] == old[0] &&
      builder_.isPowerOfTwoOrZero(map(old.result())))
    builder_.notePowerOfTwoOrZero(phi);
}

uint32_t Walk::holdPhis(BlockId header) {
  ValueList all;
  for (InstId id : phis(source_, header))
    all.push_back(source_[id].result());
  return holdMapped(all);
}

/// Asks whether an iteration that starts with this value, and the rest of a group, all go on.
Value Walk::testForGroup(const ActiveLoop& loop, Value start) {
  using enum Predicate;
  const LoopBound& bound = *loop.bound;
  Value end = map(bound.end);
  builder_.standIn(start);
  Value room = builder_.make(G_SUB, end, start);
  Value fits = builder_.makeCompare(
      Ugt, room, function_.constant(function_.type(end), uint64_t{loop.copies - 1} * bound.step));
  if (bound.goesOnIf == Ne)
    return fits;
  return builder_.make(G_AND, builder_.makeCompare(bound.goesOnIf, start, end), fits);
}

/// Ends a group. While there is room for another, goes round; otherwise to the loop's own test.
void Walk::testAfterGroup(ActiveLoop& loop, BlockId latch) {
  BlockId header = (*outline_.loops)[loop.id].header;
  Value next = incoming(source_.def(loop.bound->counter), latch).value();
  auto [back, out] = graph_.branch(testForGroup(loop, map(next)));
  ValueList carried;
  for (Value phi : loop.carried)
    carried.push_back(incoming(source_.def(phi), latch).value());
  back.inputs = holdMapped(carried);
  graph_.closeLoop(loop.header, back, UnrollHint::Never);
  graph_.join({out}, {});
  pending_[header].push_back(loop.skipping);
  loop = {.id = loop.id, .isRemainder = true};
}

void Walk::openLoop(ActiveLoop& loop) {
  BlockId header = (*outline_.loops)[loop.id].header;
  BlockId body(header.index + 1);
  BlockId latch = outline_.shapes[loop.id].latch;
  loop.isRotated = function_.optimizing() && loop.copies == 1 && shouldRotate(outline_, loop.id);
  if (loop.bound) {
    auto [entering, skipping] = graph_.branch(testForGroup(loop, map(loop.bound->counter)));
    loop.skipping = {skipping.from, skipping.target, holdPhis(header)};
    graph_.join({entering}, {});
  }
  ValueList equals = chooseCarried(loop);
  if (loop.isRotated) {
    copyBlock(header);
    if (!enter(body))
      return;
    // Its iterations may now be put in groups.
    made_.hasMoreToDo |= made_.options.isFinal;
  }
  ValueList values;
  for (Value value : loop.carried)
    values.push_back(map(value));
  loop.header = graph_.openLoop(values);
  loop.copiesLeft = loop.copies - 1;
  for (size_t i = 0; i < values.size(); ++i) {
    if (const Inst& def = source_.def(loop.carried[i]); def.isPhi() && latch)
      describeCounter(def, values[i], loop);
    define(loop.carried[i], values[i]);
  }
  for (size_t i = 0; InstId id : phis(source_, header))
    if (Value equal = equals[i++]; equal && equal != source_[id].result())
      define(source_[id].result(), map(equal));
  made_.memory.enterLoop(outline_.effects[loop.id], !isCallee_);
  if (!loop.isRotated)
    return;
  for (InstId id : source_[header].insts)
    if (isRepeatable(source_[id]))
      copy(source_[id]);
  pending_[body].push_back(withInputs({builder_.block}, header, body));
}

/// In a counted loop of several copies, only the last tests.
std::optional<bool> Walk::forcedWay(const Inst& conditional) {
  if (loops_.empty())
    return std::nullopt;
  ActiveLoop& loop = loops_.back();
  if ((!loop.counter && !loop.bound) || !loop.header ||
      conditional.block != outline_.shapes[loop.id].latch)
    return std::nullopt;
  if (loop.copiesLeft > 0 || loop.leftOver > 0)
    return outline_.isIn(loop.id, conditional[1].block());
  if (loop.bound)
    testAfterGroup(loop, conditional.block);
  return std::nullopt;
}

/// Returns whether the loop's blocks are to be walked again.
bool Walk::endIteration(ActiveLoop& loop) {
  BlockId header = (*outline_.loops)[loop.id].header;
  bool goesOn = !pending_[header].empty();
  if (!loop.header || (loop.copiesLeft > 0 && goesOn))
    return goesOn;
  UnrollHint hint =
      loop.copies > 1 || loop.isRemainder ? UnrollHint::Never : outline_.shapes[loop.id].hint;
  BlockId opened = loop.header;
  graph_.closeLoop(opened, goesOn && loop.leftOver > 0 ? endGroup(loop) : takeBackEdge(loop), hint);
  return !pending_[header].empty();
}

std::optional<Edge> Walk::takeBackEdge(const ActiveLoop& loop) {
  BlockId header = (*outline_.loops)[loop.id].header;
  Edges& waiting = pending_[header];
  if (waiting.size() == 1 && !loop.isRotated) {
    Edge edge = Edges(std::move(waiting))[0];
    ValueList inputs(graph_.inputsOf(edge, phis(source_, header).size()));
    for (size_t i = 0; InstId id : phis(source_, header))
      values_[source_[id].result()] = inputs[i++];
    edge.inputs = holdMapped(loop.carried);
    return edge;
  }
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
  edge.inputs = holdMapped(loop.carried);
  return edge;
}

/// Tests for the end of the whole groups, after which the iterations that are left over are peeled.
std::optional<Edge> Walk::endGroup(ActiveLoop& loop) {
  BlockId header = (*outline_.loops)[loop.id].header;
  enter(header);
  Value end = function_.constant(source_.type(loop.counter), loop.end);
  auto [back, out] =
      graph_.branch(builder_.compare(Predicate::Ne, builder_.standIn(map(loop.counter)), end));
  back.inputs = holdMapped(loop.carried);
  values_[loop.counter] = end;
  out.inputs = holdPhis(header);
  pending_[header].push_back(out);
  loop = {.id = loop.id, .peelsLeft = loop.leftOver};
  return back;
}

} // namespace swell
