// A counter that only ends its loop counts up to zero instead, so that the carry of its step is the
// test. Any other is tested after its step, so that its old value needs no register.
#include "analysis/known_bits.h"
#include "analysis/uniformity.h"
#include "lower/strength_reduction.h"
#include "mir/cfg.h"
#include "mir/generic_builder.h"

namespace swell {

bool shortenExitTest(Function& function, const Loop& loop, BlockId preheader,
                     const Uniformity& uniformity, KnownBits& known,
                     const IndexedVector<Value, uint32_t>& useCounts) {
  using enum Opcode;
  const std::vector<InstId>& insts = function[loop.last].insts;
  if (function[loop.last].successors.size() != 2)
    return false;
  const Inst& branch = function[insts[insts.size() - 2]];
  const Inst& test = function.def(branch.source(0));
  if (test.opcode != G_ICMP || test[1].predicate() > Predicate::Ne ||
      function.type(test.source(1)) != s32 || useCounts[test.result()] != 1 ||
      uniformity.isDivergent(test.result()))
    return false;
  // The carry comes only once, so the loop must end there.
  bool testsEquality = test[1].predicate() == Predicate::Eq;
  if (testsEquality == (branch[1].block() == loop.header))
    return false;
  Value bound = test.source(2);
  const Inst& tested = function.def(test.source(1));
  const Inst& phi = tested.opcode == G_ADD ? function.def(tested.source(0)) : tested;
  if (!phi.isPhi() || phi.block != loop.header ||
      (!function.constantOf(bound) && function.def(bound).block >= loop.header))
    return false;
  Operand& start = incoming(phi, preheader);
  Operand& next = incoming(phi, loop.last);
  const Inst& step = function.def(next.value());
  bool testsOld = &tested == &phi;
  if (step.opcode != G_ADD || step[1] != phi[0] || !function.constantOf(step.source(1)) ||
      (!testsOld && &tested != &step) || useCounts[phi.result()] != (testsOld ? 2 : 1))
    return false;

  int64_t stride = signExtend(*function.constantOf(step.source(1)), 32);
  uint64_t size = std::abs(stride);
  bool countsToZero =
      useCounts[next.value()] == (testsOld ? 1 : 2) && std::has_single_bit(size) &&
      ((known[start.value()].possible() | known[bound].possible()) & (size - 1)) == 0;
  if (!countsToZero && !testsOld)
    return false;
  GenericBuilder builder(function);
  builder.location = test.location;
  auto plus = [&](Value value, int64_t addend) {
    std::optional<uint64_t> fixed = function.constantOf(value);
    return fixed ? function.constant(s32, *fixed + addend)
                 : builder.apply(G_ADD, value, function.constant(s32, addend));
  };
  builder.atEndOf(preheader, [&] {
    bound = testsOld ? plus(bound, stride) : bound;
    if (!countsToZero)
      return;
    Value from = stride > 0 ? start.value() : bound;
    Value to = stride > 0 ? bound : start.value();
    std::optional<uint64_t> fixed = function.constantOf(to);
    start = fixed ? plus(from, -static_cast<int64_t>(*fixed)) : builder.apply(G_SUB, from, to);
  });
  builder.atEndOf(loop.last, [&] {
    if (!countsToZero) {
      function.def(next.value()).flags = {};
      branch[0] = builder.compare(test[1].predicate(), next.value(), bound);
      return;
    }
    Value carry = function.addValue(s1);
    next = function.addValue(s32);
    builder.emit(G_UADDO, {next, carry}, {phi[0], function.constant(s32, size)});
    branch[0] = testsEquality ? carry : builder.apply(G_XOR, carry, function.constant(s1, 1));
  });
  return true;
}

} // namespace swell
