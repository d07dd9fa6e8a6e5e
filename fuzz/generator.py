"""Writes a random test kernel, with its callees, that ends and has no undefined behaviour."""

import random
from dataclasses import dataclass, replace

from builder import I1, I32, I64, Label, Value, constant
from expressions import (
    CONSTANT,
    FLAT,
    GLOBAL,
    OUTPUT_BYTES,
    SHARED,
    STACK,
    WEIGHTS,
    WINDOW_BYTES,
    Expressions,
    Style,
    is_pointer,
)
from ir_types import Type, parse_type

from target import WAVE_SIZE

COMMON_TYPES = [
    "i1",
    "i8",
    "i16",
    "i32",
    "i64",
    "half",
    "float",
    "double",
    "<2 x i16>",
    "<2 x half>",
    "<4 x i32>",
    "<4 x float>",
]
RARE_TYPES = [
    "i7",
    "i17",
    "i24",
    "i33",
    "i48",
    "i65",
    "i96",
    "i128",
    "bfloat",
    "<3 x i1>",
    "<3 x i8>",
    "<4 x i8>",
    "<3 x i16>",
    "<3 x half>",
    "<2 x i32>",
    "<3 x i32>",
    "<2 x i64>",
    "<2 x double>",
    "<8 x i32>",
    "<16 x i32>",
    "<3 x i17>",
]
ARGUMENT_TYPES = [
    "i8",
    "i16",
    "i32",
    "i32",
    "i64",
    "float",
    "double",
    "half",
    "<2 x i32>",
    "<4 x i32>",
]
CONSTRUCTS = [
    "conditional",
    "partial",
    "loop",
    "loop",
    "switch",
    "escape",
    "lattice",
    "tangle",
    "callee",
    "exchange",
    "cross_lane",
    "crowd",
    "dead_end",
    "columns",
]
MAX_ITEMS = 64
COLUMN_ROWS = 40
ROW_BYTES = 8 * MAX_ITEMS
MAX_LOOP_DEPTH = 3
# For programs whose only floats are small integers.
FLUSHED = '"denormal-fp-math-f32"="preserve-sign" '


@dataclass(frozen=True)
class Scope:
    escapes: tuple[Label, ...] = ()  # Later blocks that code here may jump to.
    loop_depth: int = 0
    is_converged: bool = False  # Do all the group's work-items get here together?
    has_known_lanes: bool = False  # Is it plain which lanes of a wave run this together?


@dataclass
class Callee:
    name: str
    result: Type
    parameters: list[Type]


class Function(Expressions):
    def __init__(self, rng: random.Random, style: Style, callees: list[Callee]) -> None:
        super().__init__(rng, style, Value(GLOBAL, "%results", False), Value(GLOBAL, "%in"))
        self.callees = callees
        self.constructs = [name for name in CONSTRUCTS if self.chance(0.6)] + ["conditional"]
        self.most_phis = rng.choice([2, 4, 4, 8, 8, 30])
        self.item = Value(I32, "%item", False)
        self.variables: list[Value] = []
        self.block_size = 0

    def phi_count(self) -> int:
        return self.rng.randint(0, self.most_phis)

    def straight(self) -> None:
        for _ in range(self.rng.choice([0, 1, 2, 3, 6])):
            self.expression()
        if self.variables and self.chance(0.5):  # As unoptimized code keeps its variables.
            slot, kind = self.rng.choice(self.variables), self.rng.choice([I32, I32, I32, I64])
            pointer = self.offset(
                slot, self.below(I32, 2) if self.chance(0.3) else self.rng.randrange(2), kind.size
            )
            self.keep(self.load_from(pointer, kind.size, kind))
            if self.chance(0.6):
                self.store_to(pointer, kind.size, self.operand(kind))

    def region(self, scope: Scope, budget: int) -> None:
        """Code with one entry, which ends in an open block. Most of what it computes is used."""
        before = set(self.pool) - set(self.block.phis)
        self.straight()
        while budget > 0:
            share = self.rng.randint(1, budget)
            budget -= share
            getattr(self, self.rng.choice(self.constructs))(scope, share - 1)
            self.straight()
        for value in list(self.pool):
            if value not in before and self.chance(0.7 if value in self.unused else 0.05):
                self.observe(value)

    def join(self, label: Label) -> None:
        self.place(label, self.phi_count() if len(label.edges) > 1 else self.chance(0.2))

    def conditional(self, scope: Scope, budget: int) -> None:
        end = self.label()
        arms = [self.label() for _ in range(self.rng.randint(1, 2))]
        targets = self.rng.sample([*arms, end][:2], 2)
        self.fork(self.condition(), *targets)
        self.arms(arms, end, scope, budget)

    def partial(self, scope: Scope, budget: int) -> None:
        """A value that is poison in the lanes that will not use it."""
        condition, arm, end = self.condition(), self.label(), self.label()
        skipped = self.block
        self.fork(condition, arm, end)
        self.join(arm)
        self.region(Scope(loop_depth=scope.loop_depth), budget)
        value, last = self.any_value(), self.block
        self.jump(end)
        self.join(end)
        phi = self.emit(
            value.kind,
            f"phi {value.kind} [ poison, %{skipped.name} ], [ {value.text}, %{last.name} ]",
            condition,
            value,
        )
        self.keep(self.select(condition, phi, self.operand(value.kind)))

    def arms(
        self, arms: list[Label], end: Label, scope: Scope, budget: int, may_fall: bool = False
    ) -> None:
        inner = replace(
            scope,
            is_converged=False,
            escapes=(*scope.escapes, end),
            has_known_lanes=scope.has_known_lanes and not scope.loop_depth,
        )
        for index, arm in enumerate(arms):
            if arm.edges:
                self.join(arm)
                self.region(inner, budget // len(arms))
                self.jump(self.rng.choice([*arms[index + 1 :], end, end]) if may_fall else end)
        self.join(end)

    def switch(self, scope: Scope, budget: int) -> None:
        end, arms = self.label(), [self.label() for _ in range(self.rng.randint(1, 4))]
        self.wants_uniform = self.chance(self.style.uniform_share)
        kind = self.rng.choice([I32, I32, I64, Type("i8")])
        first = self.rng.choice([0, 0, -3, 100])
        selector = self.binary("add", self.binary("and", self.operand(kind, 0), 7), first)
        targets = self.rng.choices([*arms, end], k=self.rng.randint(2, 8))
        numbers = self.rng.sample(range(first, first + 9), len(targets) - 1)
        cases = " ".join(
            f"{constant(kind, n)}, label %{target.name}"
            for n, target in zip(numbers, targets[1:], strict=True)
        )
        self.branch(f"switch {selector}, label %{targets[0].name} [ {cases} ]", targets)
        self.arms(arms, end, replace(scope, has_known_lanes=False), budget, may_fall=True)

    def escape(self, scope: Scope, budget: int) -> None:
        """A break, a continue or an early return."""
        if not scope.escapes:
            return self.loop(scope, budget)
        target, stay = self.rng.choice(scope.escapes), self.label()
        away = self.label() if self.chance(0.4) else target
        self.fork(self.condition(), *self.rng.sample([away, stay], 2))
        if away is not target:
            self.join(away)
            self.region(replace(scope, is_converged=False, has_known_lanes=False), budget // 2)
            self.jump(target)
        return self.join(stay)

    def dead_end(self, scope: Scope, budget: int) -> None:
        """A way out that no work-item takes."""
        if self.block_size:
            away, stay = self.label(), self.label()
            number = self.rng.choice([self.item, Value(I32, "%group")])
            self.fork(self.binary("icmp eq", number, MAX_ITEMS), away, stay)
            self.join(away)
            if self.chance(0.3):
                spin = self.label()
                self.jump(spin)
                self.place(spin, 0)
                self.observe(self.any_value())
                self.jump(spin)
            else:
                if self.chance(0.5):
                    self.write("call void @llvm.trap()")
                self.write("unreachable")
            self.join(stay)
        self.region(scope, budget)

    def columns(self, scope: Scope, budget: int) -> None:
        """LDS accesses from one base that are far apart."""
        if self.block_size:
            kind = self.rng.choice([I32, I64])
            base = self.offset(Value(SHARED, "@columns"), self.item, I64.size)
            rows = self.rng.choices(range(COLUMN_ROWS), k=self.rng.choice([3, 6, 20]))
            for index, row in enumerate(rows):
                self.store_to(self.offset(base, row * ROW_BYTES), kind.size, self.operand(kind))
                for earlier in self.rng.choices(rows[: index + 1], k=self.rng.choice([0, 0, 2])):
                    self.keep(
                        self.load_from(self.offset(base, earlier * ROW_BYTES), kind.size, kind)
                    )
        self.region(scope, budget)

    def lattice(self, scope: Scope, budget: int) -> None:
        """Forward branches with no structure."""
        nodes = [self.label() for _ in range(self.rng.randint(3, 7))]
        self.fork(self.condition(), *nodes[:2])
        for index, node in enumerate(nodes):
            later = nodes[index + 1 :]
            if not node.edges:
                continue
            self.join(node)
            if later:
                self.region(Scope((*scope.escapes, *later), scope.loop_depth), budget // len(nodes))
                if len(later) > 1 and self.chance(0.7):
                    self.fork(self.condition(), *self.rng.sample(later, 2))
                else:
                    self.jump(self.rng.choice(later))

    def turns(self, is_uniform: bool) -> Value:
        if is_uniform:
            return constant(I32, self.rng.randint(1, 3))
        self.wants_uniform = self.chance(self.style.uniform_share)
        return self.binary("add", self.binary("and", self.operand(I32, 0), 3), 1)

    def start_cycle(self, header: Label, pool: list[Value] | None = None) -> Value:
        self.place(header, self.phi_count(), pool)
        header.counter = self.keep(Value(I32, self.fresh("%turn")))
        return self.keep(self.binary("add", header.counter, 1))

    def loop(self, scope: Scope, budget: int) -> None:
        if scope.loop_depth >= MAX_LOOP_DEPTH:
            return self.conditional(scope, budget)
        header, latch, end = self.label(), self.label(), self.label()
        is_converged = scope.is_converged and self.chance(0.3)
        limit = self.turns(is_converged or self.chance(0.2))
        if is_converged or self.chance(0.7):
            self.jump(header)
        else:
            self.fork(self.condition(), header, end)
        before = set(self.pool)
        turn = self.start_cycle(header)
        inner = Scope(
            () if is_converged else (*scope.escapes, latch, end, end),
            scope.loop_depth + 1,
            is_converged,
            is_converged,
        )
        tests_first = self.chance(0.3)
        if tests_first:
            body = self.label()
            self.fork(self.binary("icmp ugt", turn, limit), end, body)
            self.join(body)
        self.region(inner, budget // 2)
        if not is_converged and self.chance(0.3):
            rest = self.label()
            self.fork(
                self.binary("and", self.condition(), self.binary("icmp ult", turn, limit)),
                header,
                rest,
                counter=turn,
            )
            self.join(rest)
        self.region(inner, budget // 2)
        if latch.edges:
            self.jump(latch)
            self.join(latch)
        if tests_first:
            self.jump(header, turn)
        else:
            self.fork(self.binary("icmp slt", turn, limit), header, end, counter=turn)
        self.join(end)
        for value in list(self.pool):
            if value not in before and self.chance(0.3):
                self.observe(value)
        return None

    def tangle(self, scope: Scope, budget: int) -> None:
        """A cycle with several entries. Each of its blocks counts a turn."""
        if scope.loop_depth >= MAX_LOOP_DEPTH - 1:
            return self.lattice(scope, budget)
        nodes, end = [self.label() for _ in range(self.rng.randint(2, 5))], self.label()
        limit = self.binary("add", self.turns(self.chance(0.3)), 2)
        self.fork(self.condition(), *nodes[:2])
        pool = self.pool
        for index, node in enumerate(nodes):
            turn = self.start_cycle(node, pool)
            self.region(Scope((*scope.escapes, end), scope.loop_depth + 2), budget // len(nodes))
            following = nodes[(index + 1) % len(nodes)]
            onward = self.label()
            self.fork(self.binary("icmp ult", turn, limit), onward, end)
            self.join(onward)
            self.fork(self.condition(), following, self.rng.choice(nodes), counter=turn)
        return self.join(end)

    def callee(self, scope: Scope, budget: int) -> None:
        if self.callees:
            callee = self.rng.choice(self.callees)
            target = callee.name
            if self.chance(0.25):
                twins = [Value(FLAT, name) for name in (callee.name, callee.name + "_twin")]
                target = self.select(self.condition(), *twins).text
            arguments = [
                self.window(kind) if is_pointer(kind) else self.operand(kind)
                for kind in callee.parameters
            ]
            self.keep(self.call(callee.result, target, self.output, self.constants, *arguments))
        self.region(scope, budget)

    def barrier(self) -> None:
        self.write('fence syncscope("workgroup") release')
        self.write("call void @llvm.amdgcn.s.barrier()")
        self.write('fence syncscope("workgroup") acquire')

    def exchange(self, scope: Scope, budget: int) -> None:
        """Reads what another work-item wrote, at an address that may be uniform."""
        if scope.is_converged:
            self.wants_uniform = self.chance(0.5)
            other = self.below(I32, self.block_size)
            kind = self.some_type()
            base, stride = self.rng.choice(
                [
                    (Value(SHARED, "@lds"), WINDOW_BYTES),
                    (Value(GLOBAL, "%group.results"), OUTPUT_BYTES),
                ]
            )
            self.store_to(self.offset(base, self.item, stride), 16, self.operand(kind))
            self.barrier()
            self.keep(self.load_from(self.offset(base, other, stride), 16, kind))
            self.barrier()
        self.region(scope, budget)

    def cross_lane(self, scope: Scope, budget: int) -> None:
        if scope.has_known_lanes:
            if self.chance(0.5):
                mask = Type(f"i{WAVE_SIZE}")
                value = self.call(mask, f"@llvm.amdgcn.ballot.{mask}", self.condition())
            else:
                value = self.intrinsic(
                    "amdgcn.readfirstlane", self.operand(self.rng.choice([I32, I64, Type("i16")]))
                )
            self.keep(replace(value, is_uniform=True))
        self.region(scope, budget)

    def crowd(self, scope: Scope, budget: int) -> None:
        """Many values, all live across a region."""
        self.wants_uniform = self.chance(0.5)
        if self.chance(0.3):
            values = [
                self.keep(self.binary("icmp ult", self.operand(I32, 0), self.operand(I32)))
                for _ in range(self.rng.choice([10, 40]))
            ]
        else:
            values = [
                self.keep(self.read_input(self.some_type()))
                for _ in range(self.rng.choice([5, 10, 30, 50]))
            ]
        self.conditional(scope, budget) if self.chance(0.5) else self.loop(scope, budget)
        for value in values:
            self.observe(value)

    def open_frame(self) -> None:
        if self.chance(0.15):  # What follows this is out of reach of an instruction's offset.
            padding = self.emit(STACK, "alloca [5000 x i8], align 16, addrspace(5)")
            self.write(f"store volatile i8 0, {padding}, align 1")
        stack = self.emit(
            STACK,
            f"alloca [{WINDOW_BYTES} x i8], align {self.rng.choice([16, 16, 64])}, addrspace(5)",
        )
        self.variables = [
            self.emit(STACK, "alloca [4 x i32], align 16, addrspace(5)")
            for _ in range(self.rng.choice([0, 0, 3]))
        ]
        for variable in self.variables:
            self.store_to(variable, 16, self.random_constant(Type("i32", 4)))
        self.write(
            f"call void @llvm.memcpy.p5.p1.i32({STACK} align 16 {stack.text}, "
            f"{GLOBAL} align 16 %in, i32 {WINDOW_BYTES}, i1 false)"
        )
        self.keep(replace(stack, is_uniform=False))
        self.keep(self.output)
        self.keep(self.cast("addrspacecast", self.constants, CONSTANT))
        self.keep(self.cast("addrspacecast", self.output, FLAT))

    def body(self, scope: Scope, budget: int, result: Type | None) -> str:
        exits = [self.label() for _ in range(self.rng.choice([0, 0, 1, 3]))]
        self.region(
            replace(scope, escapes=tuple(exits), is_converged=scope.is_converged and not exits),
            budget,
        )
        for label in [self.block, *exits]:
            if label is not self.block:
                if not label.edges:
                    continue
                self.join(label)
                self.region(Scope(), 0)
            self.write(f"ret {self.operand(result) if result else 'void'}")
        return self.text()


def choose_style(rng: random.Random) -> Style:
    names = [
        "i32",
        *rng.sample(COMMON_TYPES, rng.choice([0, 1, 2, 5])),
        *rng.sample(RARE_TYPES, rng.choice([0, 0, 1, 3])),
    ]
    weights = {name: weight * rng.choice([0, 0, 1, 1, 3]) for name, weight in WEIGHTS.items()} | {
        "arithmetic": 3
    }
    return Style([parse_type(name) for name in names], weights, rng.choice([0.1, 0.4, 0.7, 0.95]))


def register_limits(rng: random.Random) -> str:
    limits = {"vgpr": rng.choice([0, 0, 16, 24, 48]), "sgpr": rng.choice([0, 0, 24, 48])}
    return "".join(f'"amdgpu-num-{file}"="{count}" ' for file, count in limits.items() if count)


def write_callee(rng: random.Random, style: Style, callees: list[Callee]) -> str:
    """Adds a function to `callees`. It has a twin, for indirect calls to choose between."""
    parameters = [
        I32,
        SHARED,
        *rng.choices([*style.types, STACK, FLAT], k=rng.choice([1, 3, 6, 35])),
    ]
    callee = Callee(f"@callee{len(callees)}", rng.choice(style.types), parameters)
    text = ""
    for name, budget in [(callee.name, rng.randint(0, 4)), (callee.name + "_twin", 0)]:
        function = Function(rng, style, callees)
        arguments = [
            function.keep(Value(kind, f"%a{index}", False)) for index, kind in enumerate(parameters)
        ]
        function.open_frame()
        body = function.body(Scope(loop_depth=1), budget, callee.result)
        signature = ", ".join(map(str, [function.output, function.constants, *arguments]))
        inlining = "noinline " * function.chance(0.7)
        text += f"define internal {callee.result} {name}({signature}) "
        text += f"{inlining}{register_limits(rng)}{{\n{body}\n}}\n\n"
    callees.append(callee)
    return text


def generate(seed: int) -> str:
    rng = random.Random(seed)
    style = choose_style(rng)
    callees: list[Callee] = []
    text = "".join(write_callee(rng, style, callees) for _ in range(rng.choice([0, 0, 0, 1, 2])))
    kernel = Function(rng, style, callees)
    groups, kernel.block_size = rng.choice([(1, 12), (2, 9), (1, 36), (1, 36)])
    scalars = [
        Value(parse_type(name), f"%a{i}")
        for i, name in enumerate(["i32", *rng.choices(ARGUMENT_TYPES, k=rng.choice([1, 4, 12]))])
    ]
    kernel.write("%item = call i32 @llvm.amdgcn.workitem.id.x()")
    kernel.write("%group = call i32 @llvm.amdgcn.workgroup.id.x()")
    kernel.write(
        f"%group.results = getelementptr [{kernel.block_size * OUTPUT_BYTES} x i8], "
        f"{GLOBAL} %out, i32 %group"
    )
    kernel.write(
        f"%results = getelementptr [{OUTPUT_BYTES} x i8], {GLOBAL} %group.results, i32 %item"
    )
    kernel.open_frame()
    shared = kernel.keep(kernel.offset(Value(SHARED, "@lds"), kernel.item, WINDOW_BYTES))
    kernel.write(
        f"call void @llvm.memset.p3.i32({SHARED} align 16 {shared.text}, i8 90, "
        f"i32 {WINDOW_BYTES}, i1 false)"
    )
    for value in [
        Value(I32, "%group"),
        *scalars,
        kernel.item,
        kernel.binary("mul", kernel.item, 0x9E3779B1),
    ]:
        kernel.keep(value)
    kernel.keep(kernel.cast("trunc", kernel.item, I1))
    body = kernel.body(
        Scope(is_converged=True, has_known_lanes=True), rng.choice([2, 5, 10, 20]), None
    )
    attributes = register_limits(rng)
    attributes += f'"amdgpu-flat-work-group-size"="1,{kernel.block_size}" ' * kernel.chance(0.3)
    attributes += FLUSHED * (
        kernel.chance(0.3)
        and not (style.weights["floating"] or any(t.is_float for t in style.types))
    )
    aliasing = rng.choice(["", "noalias "])
    signature = ", ".join(
        [f"{GLOBAL} {aliasing}%out", f"{GLOBAL} {aliasing}%in", *map(str, scalars)]
    )
    return (
        f"; launch: groups={groups} block={kernel.block_size} "
        f"out={groups * kernel.block_size * OUTPUT_BYTES} seed={seed}\n"
        f"@columns = internal addrspace(3) global [{COLUMN_ROWS * ROW_BYTES} x i8] "
        "poison, align 8\n"
        f"@lds = internal addrspace(3) global [{MAX_ITEMS * WINDOW_BYTES} x i8] "
        "poison, align 16\n\n"
        f"{text}define amdgpu_kernel void @test({signature}) {attributes}{{\n{body}\n}}\n"
    )
