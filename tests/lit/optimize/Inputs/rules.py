"""Small random expressions, of the shapes that the simplifier's rules look for, against Python.

Usage: rules.py FIRST_SEED COUNT. An operation has a flag only if it holds in every lane.
"""

import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kernels import LANES, holds, run, signed

PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]
OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "shl": lambda a, b: a << b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "lshr": lambda a, b: a >> b,
    "udiv": lambda a, b: a // b,
    "urem": lambda a, b: a % b,
    "umin": min,
    "umax": max,
}
SIGNED_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "ashr": lambda a, b: a >> b,
    "sdiv": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "srem": lambda a, b: abs(a) % abs(b) * (1 if a >= 0 else -1),
    "smin": min,
    "smax": max,
}


@dataclass
class Value:
    name: str
    bits: int
    lanes: list[int]

    def __str__(self) -> str:
        return f"i{self.bits} {self.name}"


class Writer:
    def __init__(self, chance: random.Random, inputs: list[list[int]]) -> None:
        self.chance = chance
        self.lines: list[str] = []
        self.values = [Value("%x", 32, inputs[0]), Value("%y", 32, inputs[1])]
        self.numbers: list[int] = []

    def emit(self, text: str, bits: int, lanes: Sequence[int]) -> Value:
        value = Value(f"%v{len(self.lines)}", bits, [lane % 2**bits for lane in lanes])
        self.lines.append(f"{value.name} = {text}")
        self.values.append(value)
        return value

    def constant(self, bits: int, number: int | None = None) -> Value:
        pick = self.chance.choice
        if number is None:
            power = 2 ** self.chance.randrange(pick([3, 7, bits]))
            fresh = [0, power, power - 1, -power, 3 * power, self.chance.randrange(-4, 20)]
            number = pick(fresh + self.numbers[-3:])
            self.numbers.append(number)
        number %= 2**bits
        return Value(str(signed(number, bits)), bits, [number] * LANES)

    def recent(self) -> Value:
        return self.values[-1] if self.chance.random() < 0.7 else self.chance.choice(self.values)

    def partner(self, first: Value) -> Value:
        if self.chance.random() < 0.6:
            return self.constant(first.bits)
        return self.chance.choice([value for value in self.values if value.bits == first.bits])

    def flags(self, name: str, a: Value, b: Value) -> str:
        pairs, bits, found = list(zip(a.lanes, b.lanes, strict=True)), a.bits, []
        if name in ("add", "sub", "mul", "shl"):
            compute, half = OPERATIONS[name], 2 ** (bits - 1)
            if all(0 <= compute(x, y) < 2**bits for x, y in pairs):
                found.append("nuw")
            as_signed = [
                (signed(x, bits), y if name == "shl" else signed(y, bits)) for x, y in pairs
            ]
            if all(-half <= compute(x, y) < half for x, y in as_signed):
                found.append("nsw")
        if name == "or" and not any(x & y for x, y in pairs):
            found.append("disjoint")
        return " ".join(flag for flag in found if self.chance.random() < 0.7)

    def binary(self) -> None:
        a = self.recent()
        name = self.chance.choice([*OPERATIONS, *SIGNED_OPERATIONS, "add", "add", "and", "shl"])
        b = self.partner(a)
        if name in ("shl", "lshr", "ashr"):
            b = self.constant(
                a.bits, self.chance.randrange(min(self.chance.choice([5, 64]), a.bits))
            )
        elif self.chance.random() < 0.2:
            a, b = b, a
        if name[1:] in ("div", "rem") and {0, 2**a.bits - 1} & set(b.lanes):
            return
        pairs = zip(a.lanes, b.lanes, strict=True)
        if name in OPERATIONS:
            lanes = [OPERATIONS[name](x, y) for x, y in pairs]
        else:
            lanes = [
                SIGNED_OPERATIONS[name](signed(x, a.bits), signed(y, a.bits)) for x, y in pairs
            ]
        if name[1:] in ("min", "max"):
            self.emit(f"call i{a.bits} @llvm.{name}.i{a.bits}({a}, {b})", a.bits, lanes)
        else:
            self.emit(f"{name} {self.flags(name, a, b)} {a}, {b.name}", a.bits, lanes)

    def resize(self, value: Value | None = None, bits: int | None = None) -> Value:
        value, bits = value or self.recent(), bits or self.chance.choice([1, 8, 16, 32, 32, 64, 64])
        if bits == value.bits:
            return value
        name = "trunc" if bits < value.bits else self.chance.choice(["zext", "sext"])
        lanes = [signed(x, value.bits) if name == "sext" else x for x in value.lanes]
        return self.emit(f"{name} {value} to i{bits}", bits, lanes)

    def compare(self) -> None:
        a, predicate = self.recent(), self.chance.choice(PREDICATES)
        b = self.partner(a)
        lanes = [int(holds(predicate, x, y, a.bits)) for x, y in zip(a.lanes, b.lanes, strict=True)]
        condition = self.emit(f"icmp {predicate} {a}, {b.name}", 1, lanes)
        if self.chance.random() < 0.6:
            arms = [
                self.chance.choice([a, b, self.partner(a), self.constant(a.bits, 0)]) for _ in "tf"
            ]
            lanes = [arms[1 - bit].lanes[lane] for lane, bit in enumerate(condition.lanes)]
            self.emit(f"select {condition}, {arms[0]}, {arms[1]}", a.bits, lanes)

    def write(self) -> tuple[str, list[int]]:
        steps: list[Callable[[], object]] = [*[self.binary] * 5, self.resize, self.compare]
        for _ in range(self.chance.randrange(2, 8)):
            self.chance.choice(steps)()
        result = self.resize(self.values[-1], 64)
        return "\n".join([*self.lines, f"ret {result}"]), result.lanes


for seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
    chance = random.Random(seed)
    low, high = chance.choice([(0, 300), (-300, 300), (0, 2**32), (2**31 - 40, 2**31 + 40)])
    inputs = [[chance.randrange(low, high) % 2**32 for _ in range(LANES)] for _ in "xy"]
    bodies, wanted = zip(*(Writer(chance, inputs).write() for _ in range(500)), strict=True)
    for body, right, got in zip(bodies, wanted, run(bodies, inputs), strict=True):
        assert got == right, f"seed {seed}:\n{body}\n{inputs}\n{got}\n{right}"
