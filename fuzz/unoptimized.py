"""Writes a random kernel in the manner of a front end with no optimiser.

It has counted loops, variables on the stack, and affine addresses that alias. The parts of an
index may be huge and cancel, and an addition has only the flags that are true of it.
"""

import random
from dataclasses import dataclass
from itertools import pairwise

from builder import I1, I32, I64, Builder, Label, Value, constant
from expressions import GLOBAL, SHARED, STACK
from ir_types import Type

# In dwords. Each work-item has a window of results, of LDS and of stack to itself.
INPUT_SIZE = 512
WINDOW_SIZE = 128
ARRAY_SIZES = [4, 12, 40]
MOST_TURNS = 120
HINTS = ["unroll.disable", "unroll.full", "unroll.enable", 'unroll.count", i32 3', "mustprogress"]


@dataclass(frozen=True)
class Index:
    """An i32 that is within a range, modulo 2^32."""

    value: Value
    low: int
    high: int

    def read(self, least: int) -> tuple[int, int] | None:
        """Its range among the 2^32 numbers from `least`, unless it goes round their end."""
        low = (self.low - least) % 2**32 + least
        high = low + self.high - self.low
        return (low, high) if high < least + 2**32 else None


def fixed(number: int) -> Index:
    return Index(constant(I32, number), number, number)


def holds(predicate: str, a: int, b: int, bits: int) -> bool:
    bias = 1 << bits - 1 if predicate[0] == "s" else 0
    a, b = (a + bias) % (1 << bits), (b + bias) % (1 << bits)
    return {"ne": a != b, "lt": a < b, "le": a <= b, "gt": a > b, "ge": a >= b}[predicate[-2:]]


class Kernel(Builder):
    def __init__(self, rng: random.Random, groups: int, block: int) -> None:
        super().__init__(rng)
        self.block_size = block
        self.item = Index(self.call(I32, "@llvm.amdgcn.workitem.id.x"), 0, block - 1)
        self.group = Index(self.call(I32, "@llvm.amdgcn.workgroup.id.x"), 0, groups - 1)
        self.zero = self.binary("ashr", self.group.value, 5)  # Which the compiler cannot know.
        self.counters: list[Index] = []
        self.variables = [self.emit(STACK, "alloca i32, addrspace(5)") for _ in range(3)]
        self.array_size = rng.choice(ARRAY_SIZES)
        self.array = self.emit(STACK, f"alloca [{self.array_size} x i32], align 16, addrspace(5)")
        self.recent: list[Value] = []  # Pointers that may be used again.
        self.pool = [self.item.value, self.group.value, Value(I32, "%a0")]
        # Neither 0 nor -1.
        self.divisors = [self.binary("or", self.binary("shl", x, 2), 1) for x in self.pool]

    def combine(self, name: str, a: Index, b: Index) -> Index:
        def ends(x: tuple[int, int], y: tuple[int, int]) -> tuple[int, int]:
            results = [
                {"add": p + q, "sub": p - q, "mul": p * q, "shl": p << q % 32}[name]
                for p in x
                for q in y
            ]
            return min(results), max(results)

        flags = ""
        for flag, least, share in [(" nuw", 0, 0.3), (" nsw", -(2**31), 0.85)]:
            x, y = a.read(least), b.read(least)
            if x and y and all(least <= end < least + 2**32 for end in ends(x, y)):
                flags += flag * self.chance(share)
        value = self.binary(name + flags, a.value, b.value)
        return Index(value, *ends((a.low, a.high), (b.low, b.high)))

    def scaled(self, index: Index, factor: int) -> Index:
        if factor > 0 and factor & factor - 1 == 0:
            return self.combine("shl", index, fixed(factor.bit_length() - 1))
        return self.combine("mul", index, fixed(factor))

    def hidden(self, number: int) -> Index:
        return Index(self.binary("xor", self.zero, number), number, number)

    def pointers(self, base: Value, size: int, own: list[Index], shared: bool) -> list[Value]:
        """A few addresses that differ by constants, within `size` dwords of the sum of `own`."""
        terms, low, high = [], 0, 0
        for source in [*self.counters, *([self.item, self.group] if shared else [])]:
            factor = self.rng.choice([1, 1, 2, 3, 4, -1])
            if self.chance(0.7) and high - low + (source.high - source.low) * abs(factor) < size:
                terms.append(self.scaled(source, factor))
                low, high = low + terms[-1].low, high + terms[-1].high
        if self.chance(0.4):
            big = self.rng.choice([2**31 - 1, -(2**31), 2**32, 5000]) + self.rng.randint(-20, 20)
            terms += [self.hidden(big), self.rng.choice([self.hidden, fixed])(-big)]
        terms += own
        self.rng.shuffle(terms)
        place = self.rng.randint(0, len(terms))
        extension = self.rng.choice(["", "", "sext", "zext", "zext nneg"])
        start = self.rng.randrange(size - high + low)
        pointers = []
        for step in self.rng.sample(range(4), self.rng.randint(1, 4)):
            number = fixed((start + step) % (size - high + low) - low)
            parts = [*terms[:place], number, *terms[place:]]
            first = parts[0]
            for term in parts[1:]:
                first = self.combine("add", first, term)
            index = self.cast(extension, first.value, I64) if extension else first.value
            inbounds = "inbounds " * self.chance(0.7)
            pointers.append(self.emit(base.kind, f"getelementptr {inbounds}i32, {base}, {index}"))
        return pointers

    def window(self) -> list[Index]:
        group = self.scaled(self.group, self.block_size * 2 * WINDOW_SIZE)
        return [group, self.scaled(self.item, 2 * WINDOW_SIZE)]

    def writable(self) -> list[Value]:
        size = self.rng.choice([6, WINDOW_SIZE])
        match self.rng.randrange(6):
            case 0:
                pointers = [self.rng.choice(self.variables)]
            case 1:
                pointers = self.pointers(self.array, self.array_size, [], shared=False)
            case 2:
                own = [self.scaled(self.item, 8)]
                pointers = self.pointers(Value(SHARED, "@lds"), 8, own, shared=False)
            case 3 if self.recent:
                return self.rng.choices(self.recent[-6:], k=2)
            case _:
                pointers = self.pointers(Value(GLOBAL, "%out"), size, self.window(), shared=False)
        self.recent += pointers
        return pointers

    def operand(self) -> Value:
        return self.choose([*(x.value for x in self.counters), *self.pool])

    def load(self, pointer: Value) -> Value:
        kind = self.rng.choice([I32, I32, I32, I32, Type("i16"), Type("i16", 2)])
        value = self.emit(kind, f"load {kind}, {pointer}, align 4")
        return self.keep(
            self.cast("bitcast", value, I32) if kind.count else self.resize(value, I32)
        )

    def accumulate(self, value: Value) -> None:
        variable = self.rng.choice(self.variables)
        old = self.binary("mul", self.emit(I32, f"load i32, {variable}"), 31)
        self.write(f"store {self.keep(self.binary('add', old, value))}, {variable}")

    def wide(self) -> Value:
        value = self.resize(self.operand(), I64)
        return self.binary("shl", value, self.rng.choice([0, 0, 0, 9, 32]))

    def strided(self, index: Value, stride: Value) -> Value:
        base, total = self.operand(), constant(I32, 0)
        for lead in self.rng.choices(range(-1, 4), k=5):
            factors = self.rng.sample([self.binary("add", index, lead), stride], 2)
            terms = [self.binary("mul", *factors), self.rng.choice([base, base, index, stride])]
            element = self.binary("add", *self.rng.sample(terms, 2))
            total = self.binary("xor", self.binary("mul", total, 3), element)
            if self.chance(0.3):  # One that the later ones cannot use.
                arm, end = self.label(), self.label()
                self.fork(self.cast("trunc", total, I1), arm, end)
                self.enter(arm)
                product = self.binary("mul", self.binary("add", index, lead + 1), stride)
                variable = self.rng.choice(self.variables)
                self.write(f"store {self.binary('add', base, product)}, {variable}")
                self.jump(end)
                self.enter(end)
        return total

    def choice(self, a: Value, b: Value, depth: int = 0) -> Value:
        """Branches that only choose a value."""
        arms, end = [self.label() for _ in range(self.rng.randint(1, 2))], self.label()
        inputs = [f"[ {a.text}, %{self.block.name} ]"] * (len(arms) == 1)
        self.fork(self.binary("icmp slt", a, self.operand()), *self.rng.sample([*arms, end][:2], 2))
        for arm in arms:
            self.enter(arm)
            value = self.binary(self.rng.choice(["add", "xor", "mul"]), a, b)
            value = self.choice(b, value, depth + 1) if depth < 2 and self.chance(0.3) else value
            inputs.append(f"[ {value.text}, %{self.block.name} ]")
            self.jump(end)
        self.enter(end)
        return self.emit(I32, f"phi i32 {', '.join(inputs)}")

    def arithmetic(self) -> Value:
        a, b = self.operand(), self.operand()
        predicate = self.rng.choice(["eq", "ne", "ult", "uge", "ugt", "slt", "sle", "sgt"])
        match self.rng.randrange(8):
            case 0:
                amount = self.rng.randint(1, 30)
                right = self.binary("lshr", a, 32 - amount - self.chance(0.2))
                join = self.rng.choice(["add", "or", "xor"])
                return self.binary(join, self.binary("shl", a, amount), right)
            case 1:
                test = self.binary(f"icmp {predicate}", a, b)
                return self.select(test, *self.rng.sample([a, b], 2))
            case 2:
                wide = self.binary("lshr", self.cast("zext", a, I64), self.rng.choice([0, 5, 33]))
                test = self.binary(f"icmp {predicate}", wide, self.rng.choice([0, 3, 2**32, -1]))
                return self.binary("mul", self.cast("zext", test, I32), b)
            case 3:
                x, y = self.wide(), self.wide()
                is_safe = self.binary("icmp ugt", self.binary("add", y, 1), 1)
                y = self.select(is_safe, y, constant(I64, 7))
                sign = self.rng.choice("su")
                total = self.binary(
                    "xor", self.binary(sign + "div", x, y), self.binary(sign + "rem", x, y)
                )
                total = self.binary("add", total, self.binary("lshr", total, 32))
                return self.cast("trunc", total, I32)
            case 4 if self.chance(0.5):
                divisor = self.rng.choice(self.divisors)
                divisor = self.emit(I32, f"freeze {divisor}") if self.chance(0.5) else divisor
                return self.binary(self.rng.choice(["udiv", "sdiv", "urem", "srem"]), a, divisor)
            case 4:
                return self.binary("add", a, self.binary("mul", b, -1))
            case 5 if self.chance(0.3):
                signs = [self.binary("icmp slt", x, self.rng.choice([0, 0, 1])) for x in (a, b)]
                return self.cast("zext", self.binary("icmp ne", *signs), I32)
            case 5:
                return self.strided(a, b)
            case 6:
                return self.choice(a, b)
        step = self.binary("add", a, self.rng.randint(-3, 3))
        return self.binary(self.rng.choice(["mul", "shl"]), step, self.rng.randint(1, 9))

    def access_row(self) -> None:
        """A wide access to the array, at a variable place."""
        kind, dwords = Type("i32", self.rng.choice([2, 3, 4])), self.rng.choice([1, 2, 4])
        row = self.binary("urem", self.operand(), (self.array_size - kind.count) // dwords + 1)
        pointer = self.emit(STACK, f"getelementptr [{dwords} x i32], {self.array}, {row}")
        vector = self.emit(kind, f"load {kind}, {pointer}, align {4 * dwords}")
        first, second = (self.rng.randrange(kind.count) for _ in range(2))
        self.accumulate(self.emit(I32, f"extractelement {vector}, i32 {first}"))
        vector = self.emit(kind, f"insertelement {vector}, {self.operand()}, i32 {second}")
        self.write(f"store {vector}, {pointer}, align {4 * dwords}")

    def statement(self, turns: int, depth: int) -> None:
        match self.rng.randrange(8 if depth < 4 else 5):
            case 0:
                for pointer in self.pointers(Value(GLOBAL, "%in"), INPUT_SIZE, [], shared=True):
                    self.accumulate(self.load(pointer))
            case 1 | 2:
                for pointer in self.writable():
                    self.accumulate(self.load(pointer))
            case 3:
                for pointer in self.writable():
                    self.write(f"store {self.operand()}, {pointer}, align 4")
            case 4 if self.chance(0.2):
                self.access_row()
            case 4:
                self.accumulate(self.arithmetic())
            case 5:
                arm, end = self.label(), self.label()
                self.fork(self.cast("trunc", self.operand(), I1), arm, end)
                self.enter(arm)
                self.region(turns, depth + 1)
                self.jump(end)
                self.enter(end)
            case _:
                self.loop(turns, depth + 1)

    def enter(self, label: Label) -> None:
        self.block = label
        self.blocks.append(label)

    def region(self, turns: int, depth: int, is_kept: bool = False) -> None:
        before = list(self.pool), list(self.recent)
        for _ in range(self.rng.choice([1, 1, 2, 3])):
            self.statement(turns, depth)
        if not is_kept:
            self.pool, self.recent = before

    def choose_counter(self, tests: int) -> tuple[Type, int, int, int, str, int]:
        """A counter whose test passes `tests` times and then fails. It may wrap on the way."""
        while True:
            bits = self.rng.choice([8, 16, 32, 32, 32, 32, 64])
            step = self.rng.choice([1, 1, 1, 2, 3, -1, -2, 60])
            start = self.rng.choice([0, 0, 0, 5, tests, -tests // 2, 2 ** (bits - 1) - tests // 2])
            lead = self.rng.choice([0, step])
            predicate = self.rng.choice(["ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt"])
            values = [start + lead + step * turn for turn in range(tests + 1)]
            bound = values[-1] + self.rng.randint(-2, 2)
            if [holds(predicate, x, bound, bits) for x in values] == [True] * tests + [False]:
                return Type(f"i{bits}"), start, step, lead, predicate, bound

    def loop(self, turns: int, depth: int) -> None:
        count = self.rng.choice([n for n in (0, 1, 2, 3, 4, 7, 12, 16, 37, 64) if n <= turns])
        tests_first = count == 0 or self.chance(0.6)
        kind, start, step, lead, predicate, bound = self.choose_counter(count - (not tests_first))
        header, body, latch, end = (self.label() for _ in range(4))
        counter, following = Value(kind, self.fresh("%i")), Value(kind, self.fresh("%i"))
        entering = self.block
        self.jump(header)
        self.enter(header)
        self.write(
            f"{counter.text} = phi {kind} [ {constant(kind, start).text}, %{entering.name} ], "
            f"[ {following.text}, %{latch.name} ]"
        )
        self.write(f"{following.text} = add {counter}, {constant(kind, step).text}")
        limit = constant(kind, bound)
        if self.chance(0.25):
            limit = self.binary("xor", self.resize(self.zero, kind), limit)
        stays = self.binary(f"icmp {predicate}", following if lead else counter, limit)
        if self.chance(0.1):  # Lanes leave at different times.
            stays = self.binary("and", stays, self.cast("trunc", self.operand(), I1))
        narrow = self.keep(self.cast("trunc" if kind == I64 else "sext", counter, I32))
        if tests_first and self.chance(0.3):
            self.region(turns // (count + 1), 4, is_kept=True)
        self.fork(stays, body, end) if tests_first else self.jump(body)
        self.enter(body)
        half = 2 ** (min(kind.bits, 32) - 1)
        values = [(start + step * turn + half) % (2 * half) - half for turn in range(count or 1)]
        is_index = all(b - a == step for a, b in pairwise(values))
        self.counters += [Index(narrow, min(values), max(values))] * is_index
        self.region(turns // (count or 1), depth, is_kept=not tests_first)
        del self.counters[len(self.counters) - is_index :]
        if self.chance(0.1):
            self.fork(self.binary("icmp ult", self.operand(), 2**31), latch, end)
        else:
            self.jump(latch)
        self.enter(latch)
        hint = f", !llvm.loop !{self.rng.randrange(len(HINTS))}" * self.chance(0.3)
        back = f"label %{header.name}"
        self.write(
            f"br {back}{hint}" if tests_first else f"br {stays}, {back}, label %{end.name}{hint}"
        )
        self.enter(end)

    def body(self) -> str:
        lds = self.emit(SHARED, f"getelementptr [8 x i32], {SHARED} @lds, {self.item.value}")
        self.write(f"call void @llvm.memset.p3.i32({lds}, i8 7, i32 32, i1 false)")
        size = 4 * self.array_size
        self.write(f"call void @llvm.memset.p5.i32({self.array}, i8 9, i32 {size}, i1 false)")
        for variable in self.variables:
            self.write(f"store {self.operand()}, {variable}")
        start = self.combine("add", *self.window()).value
        results = self.emit(GLOBAL, f"getelementptr i32, {GLOBAL} %out, {start}")
        for _ in range(3):
            self.region(MOST_TURNS, 0, is_kept=True)
        finals = [self.emit(I32, f"load i32, {variable}") for variable in self.variables]
        for index, value in enumerate(finals + self.pool[-4:]):
            place = f"getelementptr i32, {results}, i32 {WINDOW_SIZE + index}"
            self.write(f"store {value}, {self.emit(GLOBAL, place)}")
        self.write("ret void")
        return self.text()


def generate(seed: int) -> str:
    rng = random.Random(seed)
    groups, block = rng.choice([(2, 3), (2, 5), (3, 2)])
    body = Kernel(rng, groups, block).body()
    aliasing = rng.choice(["", "noalias "])
    hints = ""
    for number, hint in enumerate(HINTS):
        name = hint if '"' in hint else hint + '"'
        hints += f"!{number} = distinct !{{!{number}, !{number + len(HINTS)}}}\n"
        hints += f'!{number + len(HINTS)} = !{{!"llvm.loop.{name}}}\n'
    return (
        f"; launch: groups={groups} block={block} out={groups * block * 8 * WINDOW_SIZE} "
        f"seed={seed}\n@lds = internal addrspace(3) global [{8 * block} x i32] poison, align 16\n\n"
        f"define amdgpu_kernel void @test({GLOBAL} {aliasing}%out, {GLOBAL} {aliasing}%in, "
        f"i32 %a0) {{\n{body}\n}}\n\n{hints}"
    )
