"""Builds one function in SSA form, keeping a pool of the values that dominate the current point."""

import random
from dataclasses import dataclass, field

import harness
from ir_types import Type, format_constant

I1, I8, I32, I64 = Type("i1"), Type("i8"), Type("i32"), Type("i64")


@dataclass(frozen=True, eq=False)
class Value:
    kind: Type
    text: str
    is_uniform: bool = True  # A guess, which only steers choices.

    def __str__(self) -> str:
        return f"{self.kind} {self.text}"


@dataclass
class Edge:
    source: str
    pool: list[Value]
    counter: Value | None


@dataclass
class Label:
    """A block that may not have been written yet. Its phis get their inputs last of all."""

    name: str
    edges: list[Edge] = field(default_factory=list)
    phis: list[Value] = field(default_factory=list)
    counter: Value | None = None  # The phi that counts a cycle's turns.
    lines: list[str] = field(default_factory=list)


def constant(kind: Type, value: int) -> Value:
    value %= 1 << kind.bits
    return Value(kind, format_constant(kind, (value,) * kind.count if kind.count else value))


class Builder:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.names = 0
        self.block = Label("entry")
        self.blocks = [self.block]
        self.pool: list[Value] = []
        self.unused: set[Value] = set()
        self.wants_uniform = False

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def write(self, line: str) -> None:
        self.block.lines.append(line)

    def emit(self, kind: Type, text: str, *operands: Value) -> Value:
        value = Value(kind, self.fresh("%v"), all(x.is_uniform for x in operands))
        self.write(f"{value.text} = {text}")
        self.unused.difference_update(operands)
        return value

    def keep(self, value: Value) -> Value:
        if value.text[0] == "%" and value not in self.pool:
            self.pool.append(value)
            self.unused.add(value)
        return value

    def binary(self, name: str, a: Value, b: Value | int) -> Value:
        b = constant(a.kind, b) if isinstance(b, int) else b
        return self.emit(
            a.kind.with_bits(1) if "cmp" in name else a.kind, f"{name} {a}, {b.text}", a, b
        )

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        return self.emit(a.kind, f"select {condition}, {a}, {b}", condition, a, b)

    def cast(self, name: str, value: Value, kind: Type) -> Value:
        return value if value.kind == kind else self.emit(kind, f"{name} {value} to {kind}", value)

    def resize(self, value: Value, kind: Type) -> Value:
        return self.cast(
            "trunc" if kind.bits < value.kind.bits else self.rng.choice(["zext", "sext"]),
            value,
            kind,
        )

    def call(self, result: Type, name: str, *operands: Value) -> Value:
        return self.emit(
            result, f"call {result} {name}({', '.join(map(str, operands))})", *operands
        )

    def intrinsic(self, name: str, *operands: Value) -> Value:
        return self.call(operands[0].kind, f"@llvm.{name}.{operands[0].kind.suffix}", *operands)

    def random_constant(self, kind: Type) -> Value:
        return Value(kind, format_constant(kind, harness.random_value(self.rng, kind)))

    def choose(self, candidates: list[Value]) -> Value:
        """Favours recent values, so that chains form, but reaches far back too."""
        if self.wants_uniform:
            candidates = [x for x in candidates if x.is_uniform] or candidates
        return self.rng.choice(candidates[-3:] if self.chance(0.5) else candidates)

    def label(self) -> Label:
        return Label(self.fresh("b"))

    def branch(self, text: str, targets: list[Label], counter: Value | None = None) -> None:
        self.write(text)
        for target in targets:
            target.edges.append(Edge(self.block.name, list(self.pool), counter))

    def jump(self, target: Label, counter: Value | None = None) -> None:
        self.branch(f"br label %{target.name}", [target], counter)

    def fork(
        self, condition: Value, taken: Label, otherwise: Label, *, counter: Value | None = None
    ) -> None:
        self.branch(
            f"br {condition}, label %{taken.name}, label %{otherwise.name}",
            [taken, otherwise],
            counter,
        )

    def place(self, label: Label, phis: int, pool: list[Value] | None = None) -> None:
        """Starts a block. Without a `pool`, its edges so far decide what dominates it."""
        if pool is None:
            common = set.intersection(*(set(edge.pool) for edge in label.edges))
            pool = [x for x in label.edges[0].pool if x in common]
        self.block, self.pool = label, list(pool)
        self.blocks.append(label)
        for _ in range(phis):
            model = self.choose(self.rng.choice(label.edges).pool if label.edges else pool)
            kind = I1 if self.chance(0.15) else model.kind
            label.phis.append(
                self.keep(Value(kind, self.fresh("%p"), model.is_uniform and self.chance(0.7)))
            )

    def incoming(self, phi: Value, edge: Edge) -> str:
        self.wants_uniform = phi.is_uniform
        candidates = [x for x in edge.pool if x.kind == phi.kind]
        if phi.kind.element.startswith("ptr"):  # The pool starts with a pointer of each kind.
            return self.choose(candidates).text
        return (
            self.choose(candidates)
            if candidates and self.chance(0.85)
            else self.random_constant(phi.kind)
        ).text

    def text(self) -> str:
        lines = []
        for block in self.blocks:
            lines.append(f"{block.name}:")
            for phi in [*block.phis, *([block.counter] if block.counter else [])]:
                inputs = {
                    edge.source: (edge.counter.text if edge.counter else "0")
                    if phi is block.counter
                    else self.incoming(phi, edge)
                    for edge in block.edges
                }
                pairs = ", ".join(
                    f"[ {inputs[edge.source]}, %{edge.source} ]" for edge in block.edges
                )
                lines.append(f"  {phi.text} = phi {phi.kind} {pairs}")
            lines += ["  " + line for line in block.lines]
        return "\n".join(lines)
