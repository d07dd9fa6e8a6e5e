// The shapes of control flow, and the steps that work-items take together.
// Blocks are written in an order in which only a cycle's edges go backwards.
#include "writer.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

constexpr unsigned kDeepestLoop = 3;

/// The scope of code that only some of the lanes run.
Scope narrowed(Scope scope, std::span<Label* const> escapes) {
  scope.escapes.insert(scope.escapes.end(), escapes.begin(), escapes.end());
  scope.isConverged = false;
  return scope;
}

} // namespace

void Writer::chooseConstructs() {
  constructs_ = {&Writer::conditional};
  for (auto construct :
       {&Writer::multiway, &Writer::escape, &Writer::deadEnd, &Writer::lattice, &Writer::loop,
        &Writer::loop, &Writer::tangle, &Writer::callSomething, &Writer::callSomething,
        &Writer::exchange, &Writer::crossLane, &Writer::crossLane, &Writer::crowd})
    if (random.percent(55))
      constructs_.push_back(construct);
  if (random.percent(15))
    constructs_.push_back(&Writer::columns);
  mostPhis_ = random.oneOf({2, 2, 4, 4, 4, 8, 20});
}

void Writer::straight() {
  for (unsigned count = random.oneOf({0, 0, 1, 1, 2, 4}); count > 0; --count) {
    wantsUniform = random.percent(style_.uniformShare);
    (this->*random.among(style_.operations))();
  }
}

/// Code with one entry, which ends in an open block. Most of what it computes is used.
void Writer::region(const Scope& scope, unsigned budget) {
  uint32_t newest = pool.back().id;
  bool wasRepeating = std::exchange(repeats_, scope.depth > 0);
  straight();
  while (budget > 0) {
    unsigned share = random.between(1, budget);
    budget -= share;
    (this->*random.among(constructs_))(scope, share - 1);
    straight();
  }
  for (Term term : Pool(pool))
    if (term.id > newest && random.percent(isUnused(term) ? 70 : 3))
      report(term);
  repeats_ = wasRepeating;
}

void Writer::join(Label& label) {
  place(label, label.edges.size() > 1 ? random.below(mostPhis_ + 1) : random.percent(15));
}

void Writer::forkEitherWay(Label& one, Label& other) {
  Term test = condition();
  bool swaps = random.percent(50);
  fork(test, swaps ? other : one, swaps ? one : other);
}

void Writer::arms(std::span<Label* const> labels, Label& end, Scope scope, unsigned budget,
                  bool mayFall) {
  scope.escapes.push_back(&end);
  scope.isConverged = false;
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i]->edges.empty())
      continue;
    join(*labels[i]);
    region(scope, budget / labels.size());
    bool falls = mayFall && i + 1 < labels.size() && random.percent(30);
    jump(falls ? *random.among(labels.subspan(i + 1)) : end);
  }
  join(end);
}

void Writer::conditional(const Scope& scope, unsigned budget) {
  Label* labels[] = {&label(), &label()};
  Label& end = label();
  bool hasElse = random.percent(50);
  forkEitherWay(*labels[0], hasElse ? *labels[1] : end);
  arms(std::span(labels).first(1 + hasElse), end, scope, budget, false);
}

void Writer::multiway(const Scope& scope, unsigned budget) {
  std::vector<Label*> labels(random.between(2, 5));
  for (Label*& each : labels)
    each = &label();
  wantsUniform = random.percent(style_.uniformShare);
  Shape shape = random.oneOf({kWord, kWord, kLong, kByte});
  int first = random.oneOf({0, 0, -3, 100});
  Term selector = binary("add", binary("and", operand(shape, 0), 7), first);
  std::vector<Label*> targets = {random.among(labels)};
  std::string text = fmt::format("switch $, label %{} [", targets[0]->name);
  for (int value = first; value < first + 9; value += random.between(1, 3)) {
    targets.push_back(random.among(labels));
    text += fmt::format(" {} {}, label %{}", shape.text(), value, targets.back()->name);
  }
  branch(text + " ]", {selector}, targets);
  arms(std::span(labels).first(labels.size() - 1), *labels.back(), scope, budget, true);
}

/// A break, a continue or an early return.
void Writer::escape(const Scope& scope, unsigned budget) {
  if (scope.escapes.empty())
    return loop(scope, budget);
  Label& target = *random.among(scope.escapes);
  Label& stay = label();
  Label& away = random.percent(40) ? label() : target;
  forkEitherWay(away, stay);
  if (&away != &target) {
    join(away);
    region(scope, budget / 2);
    jump(target);
  }
  join(stay);
}

/// A way out that no work-item takes.
void Writer::deadEnd(const Scope& scope, unsigned budget) {
  Label& away = label();
  Label& stay = label();
  fork(binary("icmp eq", item_, style_.trial.block), away, stay);
  join(away);
  if (random.percent(30)) {
    Label& spin = label();
    jump(spin);
    place(spin, 0);
    report(anyValue());
    jump(spin);
  } else {
    if (random.percent(50))
      call({}, "@llvm.trap", {});
    write("unreachable");
  }
  join(stay);
  region(scope, budget);
}

/// Forward branches with no structure.
void Writer::lattice(const Scope& scope, unsigned budget) {
  std::vector<Label*> nodes(random.between(3, 6));
  for (Label*& node : nodes)
    node = &label();
  forkEitherWay(*nodes[0], *nodes[1]);
  for (size_t i = 0; i + 1 < nodes.size(); ++i) {
    if (nodes[i]->edges.empty())
      continue;
    std::span<Label* const> later = std::span(nodes).subspan(i + 1);
    join(*nodes[i]);
    region(narrowed(scope, later), budget / nodes.size());
    Label& one = *random.among(later);
    Label& other = *random.among(later);
    if (&one == &other)
      jump(one);
    else
      forkEitherWay(one, other);
  }
  join(*nodes.back());
}

Term Writer::turns(bool isUniform) {
  if (isUniform)
    return number(kWord, random.oneOf({1, 2, 3, 3, 5}));
  wantsUniform = random.percent(style_.uniformShare);
  return binary("add", binary("and", operand(kWord, 0), 3), 1);
}

/// Returns the number of the turn, from 1.
Term Writer::startCycle(Label& header, const Pool* dominating) {
  place(header, random.below(mostPhis_ + 1), dominating);
  header.counter = "%turn." + header.name;
  return keep(binary("add", keep(named(kWord, header.counter)), 1));
}

/// Which lanes run a cross-lane operation together is plain only if the loop has one way round and
/// one way out.
void Writer::loop(const Scope& scope, unsigned budget) {
  if (scope.depth >= kDeepestLoop)
    return conditional(scope, budget);
  Label& header = label();
  Label& latch = label();
  Label& end = label();
  bool isOrderly = random.percent(40);
  Scope inner{{},
              scope.depth + 1,
              isOrderly && scope.isConverged && random.percent(50),
              isOrderly && scope.knowsLanes};
  if (!isOrderly) {
    inner.escapes = scope.escapes;
    inner.escapes.insert(inner.escapes.end(), {&latch, &end, &end});
  }
  Term limit = turns(inner.isConverged || random.percent(25));
  if (inner.isConverged || random.percent(70))
    jump(header);
  else
    forkEitherWay(header, end);
  uint32_t newest = pool.back().id;
  Term turn = startCycle(header);
  bool testsFirst = random.percent(30);
  if (testsFirst) {
    Label& first = label();
    fork(binary("icmp ugt", turn, limit), end, first);
    join(first);
  }
  region(inner, budget / 2);
  if (!isOrderly && random.percent(35)) {
    Label& rest = label();
    Term again = condition();
    fork(binary("and", again, binary("icmp ult", turn, limit)), header, rest, textOf(turn));
    join(rest);
  }
  region(inner, budget - budget / 2);
  if (!latch.edges.empty()) {
    jump(latch);
    join(latch);
  }
  if (testsFirst)
    jump(header, textOf(turn));
  else
    fork(binary("icmp slt", turn, limit), header, end, textOf(turn));
  join(end);
  for (Term term : Pool(pool))
    if (term.id > newest && random.percent(20))
      report(term);
}

/// A cycle with several entries. Each of its blocks counts a turn.
void Writer::tangle(const Scope& scope, unsigned budget) {
  if (scope.depth + 2 > kDeepestLoop)
    return lattice(scope, budget);
  std::vector<Label*> nodes(random.between(2, 4));
  for (Label*& node : nodes)
    node = &label();
  Label& end = label();
  Term limit = binary("add", turns(random.percent(30)), 2);
  forkEitherWay(*nodes[0], *nodes[1]);
  Pool dominating = pool;
  Scope inner{scope.escapes, scope.depth + 2};
  inner.escapes.push_back(&end);
  for (size_t i = 0; i < nodes.size(); ++i) {
    Term turn = startCycle(*nodes[i], &dominating);
    region(inner, budget / nodes.size());
    Label& onward = label();
    fork(binary("icmp ult", turn, limit), onward, end);
    join(onward);
    Term test = condition();
    fork(test, *nodes[(i + 1) % nodes.size()], *random.among(nodes), textOf(turn));
  }
  join(end);
}

void Writer::callSomething(const Scope& scope, unsigned budget) {
  if (!style_.callees.empty()) {
    Callee callee = random.among(style_.callees);
    std::string target = callee.name;
    if (random.percent(25))
      target = textOf(emit(kFlat, "select $, $, $",
                           {condition(), named(kFlat, target), named(kFlat, target + ".twin")}));
    std::vector<Term> arguments = {results_, input_, item_};
    for (Shape shape : callee.parameters)
      arguments.push_back(shape.isPointer() ? window(shape) : operand(shape));
    keep(call(callee.result, callee.result.text(), target, arguments));
  }
  region(scope, budget);
}

void Writer::barrier() {
  write("fence syncscope(\"workgroup\") release");
  call({}, "@llvm.amdgcn.s.barrier", {});
  write("fence syncscope(\"workgroup\") acquire");
}

/// Reads what another work-item wrote, at an address that may be uniform.
void Writer::exchange(const Scope& scope, unsigned budget) {
  if (scope.isConverged) {
    wantsUniform = random.percent(50);
    Term other = below(kWord, style_.trial.block);
    Shape shape = someShape();
    bool isShared = has(kShared) && random.percent(70);
    Term base = isShared ? named(kShared, "@lds") : groupResults_;
    unsigned stride = isShared ? kWindowBytes : kOutputBytes;
    Term value = operand(shape);
    store(offset(base, item_, stride), 16, value);
    barrier();
    keep(load(offset(base, other, stride), 16, shape));
    barrier();
  }
  region(scope, budget);
}

void Writer::readLanes(bool isConverged, unsigned variant) {
  const Subtarget& target = style_.trial.target;
  Shape mask = kWord.integer(target.waveSize());
  auto ballot = [&](Term test) {
    return call(mask, "@llvm.amdgcn.ballot." + mask.suffix(), {test});
  };
  auto laneRank = [&](Term lanes) {
    Term low =
        call(kWord, "@llvm.amdgcn.mbcnt.lo", {cast("trunc", lanes, kWord), number(kWord, 0)});
    return mask == kWord ? low
                         : call(kWord, "@llvm.amdgcn.mbcnt.hi",
                                {cast("trunc", binary("lshr", lanes, 32), kWord), low});
  };
  wantsUniform = false;
  Term value = operand(random.oneOf({kWord, kWord, kLong, kShort}), 0);
  Term result;
  // The last three read the other lanes of a quad, and GFX8 brought two of them.
  unsigned way = random.below(!isConverged ? 4 : target.atLeast(Generation::Gfx8) ? 7 : 5);
  Term word = way < 4 ? value : convert(value, kWord);
  if (way < 2) {
    result = ballot(condition());
    result = way == 0 ? result : laneRank(result);
  } else if (way == 2) {
    result = intrinsic("amdgcn.readfirstlane", {value});
  } else if (way == 3) {
    Term above = intrinsic("ctlz", {ballot(number(kBool, 1)), number(kBool, 0)});
    Term last = cast("trunc", binary("xor", above, mask.bits - 1), kWord);
    // In whole-wave mode any lane may be read.
    bool isWholeWave = variant % 2 == 1;
    if (isWholeWave) {
      value = intrinsic("amdgcn.set.inactive", {convert(value, kWord), number(kWord, ~variant)});
      last = number(kWord, 7 * variant % mask.bits);
    }
    result = intrinsic("amdgcn.readlane", {value, last});
    result = isWholeWave ? intrinsic("amdgcn.strict.wwm", {result}) : result;
  } else if (way == 4) {
    result =
        call(kWord, "@llvm.amdgcn.ds.swizzle", {word, number(kWord, 0x8000 + random.below(256))});
  } else if (way == 5) {
    Term lane = laneRank(number(mask, -1));
    lane = binary("xor", lane, below(kWord, 4));
    result = call(kWord, "@llvm.amdgcn.ds.bpermute", {binary("shl", lane, 2), word});
  } else {
    Term all = number(kWord, 15);
    result =
        intrinsic("amdgcn.update.dpp", {operand(kWord, 50), word, number(kWord, random.below(256)),
                                        all, all, anyConstant(kBool)});
    result = random.percent(50) ? result : binary("add", result, word);
  }
  result.isUniform = way == 0 || way == 2 || way == 3;
  keep(result);
}

void Writer::crossLane(const Scope& scope, unsigned budget) {
  if (scope.knowsLanes)
    readLanes(scope.isConverged, budget);
  region(scope, budget);
}

/// LDS accesses from one base that are far apart.
void Writer::columns(const Scope& scope, unsigned budget) {
  if (isKernel_ && !style_.trial.hasMatrices) {
    Shape shape = random.oneOf({kWord, kLong});
    Term base = offset(named(kShared, "@columns"), item_, 8);
    std::vector<unsigned> rows;
    for (unsigned count = random.oneOf({3, 6, 12}); count > 0; --count) {
      rows.push_back(random.below(kColumnRows));
      Term value = operand(shape);
      store(offset(base, rows.back() * kRowBytes), 8, value);
      for (unsigned reads = random.oneOf({0, 0, 2}); reads > 0; --reads)
        keep(load(offset(base, random.among(rows) * kRowBytes), 8, shape));
    }
  }
  region(scope, budget);
}

/// Many values, all live across a region.
void Writer::crowd(const Scope& scope, unsigned budget) {
  bool isUniform = random.percent(40);
  bool isMasks = random.percent(25);
  Shape shape = random.percent(50) ? kWord.times(4) : someShape();
  unsigned dwords = random.oneOf({16, 30, 30, 50, 50, 110});
  unsigned count = std::min(dwords / (isMasks ? 2 : (shape.totalBits() + 31) / 32), 30u);
  // More than the VGPRs hold.
  if (style_.trial.hasMatrices && !isMasks && !isUniform && random.percent(40)) {
    shape = kWord.times(random.oneOf({4, 16}));
    count = random.between(260, 340) / shape.count;
  }
  std::vector<Term> values;
  for (unsigned i = 0; i < count; ++i) {
    wantsUniform = isUniform;
    Term value = isMasks ? operand(kWord, 0) : readInput(shape);
    values.push_back(keep(isMasks ? binary("icmp ult", value, operand(kWord, 50)) : value));
  }
  if (random.percent(50))
    conditional(scope, budget);
  else
    loop(scope, budget);
  // A sum needs every one of them, and costs less than reporting each.
  Term sum = number(isMasks ? kWord : shape, 0);
  sum = shape.isFloat() && !isMasks ? real(shape, 0) : sum;
  for (Term value : values)
    sum = isMasks ? select(value, binary("mul", sum, 3), item_)
                  : flushed(binary(shape.isFloat() ? "fadd" : "sub", flushed(value), sum));
  report(sum);
}

void Writer::body(Scope scope, unsigned budget, Shape result) {
  chooseConstructs();
  if (style_.trial.hasMatrices && isKernel_) {
    constructs_.push_back(&Writer::matrixLoop);
    region(scope, random.below(2));
    matrixLoop(scope, random.below(3));
  }
  scope.escapes.resize(random.oneOf({0, 0, 0, 1, 2}));
  for (Label*& exit : scope.escapes)
    exit = &label();
  scope.isConverged &= scope.escapes.empty();
  auto leave = [&] {
    if (result == Shape())
      write("ret void");
    else
      write("ret $", {operand(result)});
  };
  region(scope, budget);
  leave();
  for (Label* exit : scope.escapes) {
    if (exit->edges.empty())
      continue;
    join(*exit);
    region({.depth = scope.depth}, 0);
    leave();
  }
}

} // namespace swell::fuzz
