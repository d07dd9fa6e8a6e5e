"""Random counted loops, of every shape that is peeled, rotated or unrolled, against Python.

Usage: loops.py FIRST_SEED COUNT. Counters start and end near zero, and near both wraps.
"""

import random
import sys

from kernels import LANES, holds, run, signed

MASK = 2**32 - 1
MOST_ITERATIONS = 400
# The step, the predicate, whether the test comes first, and the sum at which the loop breaks.
Shape = tuple[int, str, bool, int | None]
# A value's name, and a constant to add.
Bound = tuple[str, int]


def simulate(shape: Shape, start: int, end: int, table: list[int]) -> tuple[int, bool] | None:
    """The result, and whether a step wrapped as a signed number; None if it runs too long."""
    step, predicate, at_top, breaks_at = shape
    counter, total, wrapped = start, 1, False
    for _ in range(MOST_ITERATIONS):
        if at_top and not holds(predicate, counter, end, 32):
            return total << 32 | counter, wrapped
        total = (total * 3 + table[counter % 64] + (counter >> 2)) & MASK
        if total % 16 == breaks_at:
            return total << 32 | counter, wrapped
        wrapped |= not -(2**31) <= signed(counter, 32) + step < 2**31
        counter = (counter + step) & MASK
        if not at_top and not holds(predicate, counter, end, 32):
            return total << 32 | counter, wrapped
    return None


def write(shape: Shape, start: Bound, end: Bound, flags: str, hint: int) -> str:
    step, predicate, at_top, breaks_at = shape
    top = f"%c = icmp {predicate} i32 %n, %end\nbr i1 %c, label %body, label %exit"
    bottom = f"%d = icmp {predicate} i32 %next, %end\nbr i1 %d, label %loop, label %exit"
    leave = f"%low = and i32 %more, 15\n%b = icmp eq i32 %low, {breaks_at}\n"
    leave += "br i1 %b, label %exit, label %latch"
    ways = [("%n", "%total", "%loop") if at_top else ("%next", "%more", "%latch")]
    ways += [("%n", "%more", "%body")] * (breaks_at is not None)
    return f"""entry:
      %start = add i32 {start[0]}, {signed(start[1], 32)}
      %end = add i32 {end[0]}, {signed(end[1], 32)}
      br label %loop
    loop:
      %n = phi i32 [%start, %entry], [%next, %latch]
      %total = phi i32 [1, %entry], [%more, %latch]
      {top if at_top else "br label %body"}
    body:
      %index = urem i32 %n, 64
      %at = getelementptr i32, ptr addrspace(1) %in, i32 %index
      %entry.value = load i32, ptr addrspace(1) %at
      %scaled = mul i32 %total, 3
      %sum = add i32 %scaled, %entry.value
      %quarter = udiv i32 %n, 4
      %more = add i32 %sum, %quarter
      {"br label %latch" if breaks_at is None else leave}
    latch:
      %next = add {flags} i32 %n, {step}
      {"br label %loop" if at_top else bottom}, !llvm.loop !{hint}
    exit:
      %last = phi i32 {", ".join(f"[{way[0]}, {way[2]}]" for way in ways)}
      %result = phi i32 {", ".join(f"[{way[1]}, {way[2]}]" for way in ways)}
      %pair = insertelement <2 x i32> poison, i32 %last, i32 0
      %both = insertelement <2 x i32> %pair, i32 %result, i32 1
      %wide = bitcast <2 x i32> %both to i64
      ret i64 %wide"""


def make_loop(
    chance: random.Random, inputs: list[list[int]], uniform: int
) -> tuple[str, list[int]]:
    while True:
        step = chance.choice([1, 1, 1, 2, 3, 8, -1, -4])
        predicate = chance.choice(
            ["ne", "slt", "ult", "sle", "ule"] if step > 0 else ["ne", "sgt", "ugt", "sge"]
        )
        shape = step, predicate, chance.random() < 0.5, chance.choice([None, None, 5])
        near = chance.choice([0, 0, 0, -20, 2**31 - 30, 2**31 - 150])
        start = chance.choice(["0", "0", "%x", "%u"]), near & MASK
        count = chance.choice([chance.randrange(-2, 12), chance.randrange(150)])
        end = chance.choice(["0", "%y", "%u", start[0]]), (near + count * step) & MASK
        results = []
        for x, y in zip(*inputs, strict=True):
            named = {"0": 0, "%x": x, "%y": y, "%u": uniform}
            first, last = ((named[name] + offset) & MASK for name, offset in (start, end))
            if result := simulate(shape, first, last, inputs[0] + inputs[1]):
                results.append(result)
        if len(results) == LANES:
            flags = "nsw" if chance.random() < 0.7 and not any(r[1] for r in results) else ""
            return write(shape, start, end, flags, chance.randrange(4)), [r[0] for r in results]


for seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
    chance = random.Random(seed)
    inputs = [[chance.randrange(20) for _ in range(LANES)] for _ in "xy"]
    uniform = chance.randrange(20)
    bodies, wanted = zip(*(make_loop(chance, inputs, uniform) for _ in range(80)), strict=True)
    for body, right, got in zip(bodies, wanted, run(bodies, inputs, uniform), strict=True):
        assert got == right, f"seed {seed}, %u = {uniform}:\n{body}\n{inputs}\n{got}\n{right}"
