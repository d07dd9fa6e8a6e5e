"""Writes random arithmetic and memory accesses, guarded so that nothing is poison or undefined."""

import random
from dataclasses import dataclass, replace

import assembly
import float_ops
import integer_ops
from builder import I1, I8, I32, I64, Builder, Value, constant
from ir_types import Type, format_constant

GLOBAL, SHARED, STACK, FLAT = (
    Type(f"ptr{x}") for x in (" addrspace(1)", " addrspace(3)", " addrspace(5)", "")
)
CONSTANT = Type("ptr addrspace(4)")
# Each pointer in the pool has this many bytes after it, which only its own work-item touches.
WINDOW_BYTES = 128
OUTPUT_BYTES = 8192
READABLE_BYTES = 1024


@dataclass
class Style:
    """What one program has much of. Programs that leave things out reach deeper into the rest."""

    types: list[Type]
    weights: dict[str, float]
    uniform_share: float


def is_pointer(kind: Type) -> bool:
    return kind.element.startswith("ptr")


class Expressions(Builder):
    def __init__(self, rng: random.Random, style: Style, output: Value, constants: Value) -> None:
        super().__init__(rng)
        self.style = style
        self.output = output
        self.constants = constants

    def some_type(self, is_float: bool | None = None, is_vector: bool | None = None) -> Type:
        fitting = [
            t
            for t in self.style.types
            if is_float in (None, t.is_float) and is_vector in (None, t.count > 0)
        ]
        return self.rng.choice(
            fitting or [Type("float" if is_float else "i32", 2 if is_vector else 0)]
        )

    def any_value(self) -> Value:
        return self.choose([x for x in self.pool if not is_pointer(x.kind)])

    def operand(self, kind: Type, constant_share: float = 0.15) -> Value:
        if self.chance(constant_share):
            return self.random_constant(kind)
        candidates = [
            x for x in self.pool if x.kind == kind and (x.is_uniform or not self.wants_uniform)
        ]
        if candidates and self.chance(0.9):
            return self.choose(candidates)
        return self.keep(
            self.convert(self.any_value(), kind) if self.chance(0.5) else self.read_input(kind)
        )

    def without_nans(self, value: Value) -> Value:
        """A NaN's bits are not specified, so none may be seen."""
        if not value.kind.is_float:
            return value
        return self.select(self.binary("fcmp ord", value, value), value, constant(value.kind, 1))

    def convert(self, value: Value, kind: Type) -> Value:
        source = value.kind
        if source.count == kind.count and source.is_integer and kind.is_integer:
            return self.resize(value, kind)
        if source.count == kind.count and self.chance(0.7):
            if source.is_integer:
                return self.cast(self.rng.choice(["uitofp", "sitofp"]), value, kind)
            if kind.is_integer:
                return self.call(
                    kind,
                    f"@llvm.fpto{self.rng.choice('su')}i.sat.{kind.suffix}.{source.suffix}",
                    value,
                )
            if kind.bits != source.bits:
                return self.cast("fpext" if kind.bits > source.bits else "fptrunc", value, kind)
        value = self.without_nans(value)
        if source.total_bits != kind.total_bits:
            value = self.resize(
                self.cast("bitcast", value, Type(f"i{source.total_bits}")),
                Type(f"i{kind.total_bits}"),
            )
        return self.cast("bitcast", value, kind)

    def below(self, kind: Type, limit: int) -> Value:
        if self.chance(0.4):
            return constant(kind, self.rng.randrange(limit))
        if limit & limit - 1 and self.chance(0.3):
            return self.binary("urem", self.operand(kind, 0), limit)
        return self.binary("and", self.operand(kind, 0), (1 << limit.bit_length() - 1) - 1)

    def condition(self) -> Value:
        """Mostly true for about half of the lanes, so that branches do diverge."""
        self.wants_uniform = self.chance(self.style.uniform_share)
        if self.chance(0.35):
            return self.operand(I1, 0.03)
        if self.chance(0.2):
            return self.keep(self.compare(self.some_type(is_vector=False)))
        bit = self.binary("and", self.operand(I32, 0), self.rng.choice([1, 2, 3, 4, 8, 32]))
        return self.keep(self.binary(self.rng.choice(["icmp eq", "icmp ne"]), bit, 0))

    def compare(self, kind: Type | None = None) -> Value:
        kind = kind or self.some_type()
        name = (
            "fcmp " + self.rng.choice(float_ops.PREDICATES)
            if kind.is_float
            else "icmp " + self.rng.choice(integer_ops.PREDICATES)
        )
        return self.binary(name, self.operand(kind, 0.05), self.operand(kind, 0.3))

    def logic(self) -> Value:
        a, b = self.condition(), self.operand(I1)
        return (
            self.select(a, b, self.operand(I1, 0.7))
            if self.chance(0.3)
            else self.binary(self.rng.choice(["and", "or", "xor", "icmp eq"]), a, b)
        )

    def arithmetic(self) -> Value:
        kind = self.some_type(is_float=False)
        name = self.rng.choice(
            ["add", "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"]
        )
        return self.binary(
            name,
            self.operand(kind, 0.05),
            self.below(kind, kind.bits) if "sh" in name else self.operand(kind, 0.3),
        )

    def narrowed(self, kind: Type) -> Value:
        """A value with known high or low bits, or a complement, for selection's patterns."""
        value = self.operand(kind, 0.05)
        amount = self.rng.choice(
            [self.rng.randrange(kind.bits), *(x for x in (8, 16, 24, 32) if x < kind.bits)]
        )
        match self.rng.randrange(6):
            case 0:
                return self.binary(
                    "and", value, (1 << amount) - 1 << self.rng.choice([0, 0, 8, 16])
                )
            case 1 | 2:
                return self.binary(self.rng.choice(["lshr", "ashr", "shl"]), value, amount)
            case 3:
                return self.resize(self.resize(value, kind.with_bits(amount or 1)), kind)
            case 4:
                return self.binary("xor", value, -1)
        return value

    def idiom(self) -> Value:
        """A tree of single uses, which is what gets fused."""
        kind = self.some_type(is_float=False)
        value = self.narrowed(kind)
        for _ in range(self.rng.randint(1, 4)):
            name = self.rng.choice(
                [
                    "add",
                    "sub",
                    "mul",
                    "and",
                    "or",
                    "xor",
                    "shl",
                    "lshr",
                    "ashr",
                    "smin",
                    "smax",
                    "umin",
                    "umax",
                ]
            )
            if "sh" in name:
                value = self.binary(name, value, self.below(kind, kind.bits))
                continue
            operands = [
                value,
                self.random_constant(kind) if self.chance(0.3) else self.narrowed(kind),
            ]
            self.rng.shuffle(operands)
            value = (
                self.intrinsic(name, *operands)
                if name in integer_ops.BINARY
                else self.binary(name, *operands)
            )
        return value

    def division(self) -> Value:
        kind = self.some_type(is_float=False, is_vector=False)
        name = self.rng.choice(["udiv", "urem", "sdiv", "srem"])
        if kind.bits == 1:
            return self.binary("udiv", self.operand(kind), 1)
        if self.chance(0.4):
            edges = integer_ops.edge_values(kind.bits)[1:-1]
            return self.binary(name, self.narrowed(kind), self.rng.choice(edges))
        divisor = self.narrowed(kind)
        is_safe = self.binary("icmp ugt", self.binary("add", divisor, 1), 1)
        return self.binary(
            name, self.narrowed(kind), self.select(is_safe, divisor, constant(kind, 1))
        )

    def integer_intrinsic(self) -> Value:
        kind = self.some_type(is_float=False)
        a = self.narrowed(kind)
        name = self.rng.choice([*integer_ops.INTRINSICS, *integer_ops.OVERFLOWING])
        if name in integer_ops.OVERFLOWING:
            pair = self.call(
                Type(f"{{ {kind}, {kind.with_bits(1)} }}"),
                f"@llvm.{name}.with.overflow.{kind.suffix}",
                a,
                self.operand(kind),
            )
            self.keep(self.emit(kind.with_bits(1), f"extractvalue {pair}, 1", pair))
            return self.emit(kind, f"extractvalue {pair}, 0", pair)
        if name in integer_ops.UNARY:
            return self.intrinsic("ctpop" if name == "bswap" and kind.bits % 16 else name, a)
        if name in integer_ops.FLAGGED:
            return self.intrinsic(name, a, constant(I1, 0))
        if name in integer_ops.FUNNEL_SHIFTS:
            return self.intrinsic(name, a, self.operand(kind), self.operand(kind, 0.5))
        if name in integer_ops.THREE_WAY:
            return self.call(
                kind.with_bits(32),
                f"@llvm.{name}.{kind.with_bits(32).suffix}.{kind.suffix}",
                a,
                self.operand(kind),
            )
        return self.intrinsic(
            name, a, self.below(kind, kind.bits) if "shl" in name else self.operand(kind, 0.3)
        )

    def float_operand(self, kind: Type) -> Value:
        if self.chance(0.1):
            return constant(
                kind,
                float_ops.FORMATS[kind.element].encode(
                    self.rng.choice([0.0, -0.0, 0.5, 1, -1, 2, 4])
                ),
            )
        value = self.operand(kind)
        value = self.intrinsic("fabs", value) if self.chance(0.15) else value
        return self.emit(kind, f"fneg {value}", value) if self.chance(0.15) else value

    def floating(self) -> Value:
        kind = self.some_type(is_float=True)
        value = self.float_operand(kind)
        for _ in range(self.rng.randint(1, 2)):
            name = self.rng.choice(
                [
                    *float_ops.BINARY,
                    *["fadd", "fsub", "fmul", "fma"] * 3,
                    "fdiv",
                    "frem",
                    "copysign",
                    "unary",
                    "unary",
                ]
            )
            if name == "unary":
                value = self.intrinsic(self.rng.choice(list(float_ops.UNARY)), value)
            elif name == "copysign":
                value = self.intrinsic(name, value, self.without_nans(self.float_operand(kind)))
            else:
                operands = [value, *(self.float_operand(kind) for _ in range(1 + (name == "fma")))]
                self.rng.shuffle(operands)
                value = (
                    self.binary(name, *operands)
                    if name in float_ops.INSTRUCTIONS
                    else self.intrinsic(name, *operands)
                )
        return value

    def contracted(self) -> Value:
        """Sums of products of small integers, which are exact however they are fused or ordered."""
        kind = self.some_type(is_float=True)
        kind = Type("float", kind.count) if kind.element == "bfloat" else kind
        flags = self.rng.choice(["contract", "fast"])

        def signed(value: Value) -> Value:
            value = self.intrinsic("fabs", value) if self.chance(0.15) else value
            return self.emit(kind, f"fneg {value}", value) if self.chance(0.3) else value

        def small() -> Value:
            source = Type("half", kind.count) if self.chance(0.4) else kind
            number = self.cast("sitofp", self.operand(kind.with_bits(4)), source)
            return signed(self.cast("fpext", number, kind))

        total = small()
        for _ in range(self.rng.randint(1, 3)):
            terms = [signed(total), signed(self.binary(f"fmul {flags}", small(), small()))]
            self.rng.shuffle(terms)
            total = self.binary(f"{self.rng.choice(['fadd', 'fsub'])} {flags}", *terms)
        return self.cast("fptosi", total, kind.with_bits(32))

    def inline_assembly(self) -> Value:
        snippet = self.rng.choice(assembly.SNIPPETS)
        value = self.call(snippet.result, str(snippet), *map(self.operand, snippet.operands))
        return replace(value, is_uniform=False)

    def conversion(self) -> Value:
        return self.convert(self.any_value(), self.some_type())

    def selection(self) -> Value:
        kind = self.some_type()
        condition = self.compare(kind) if self.chance(0.3) else self.condition()
        return self.select(condition, self.operand(kind, 0.3), self.operand(kind, 0.3))

    def vector(self) -> Value:
        kind = self.some_type(is_vector=True)
        vector, index = self.operand(kind), self.below(I32, kind.count)
        if self.chance(0.4):
            return self.emit(kind.scalar, f"extractelement {vector}, {index}", vector, index)
        if self.chance(0.6):
            element = self.operand(kind.scalar)
            return self.emit(
                kind, f"insertelement {vector}, {element}, {index}", vector, element, index
            )
        mask, other = Type("i32", self.rng.choice([kind.count, 2, 3, 4])), self.operand(kind)
        indices = format_constant(
            mask, [self.rng.randrange(2 * kind.count) for _ in range(mask.count)]
        )
        return self.emit(
            Type(kind.element, mask.count),
            f"shufflevector {vector}, {other}, {mask} {indices}",
            vector,
            other,
        )

    def offset(self, base: Value, index: Value | int, scale: int = 1) -> Value:
        index = constant(I32, index) if isinstance(index, int) else index
        element = f"i{8 * scale}" if scale <= 8 else f"[{scale} x i8]"
        return self.emit(
            base.kind,
            f"getelementptr {self.rng.choice(['', 'inbounds '])}{element}, {base}, {index}",
            base,
            index,
        )

    def address(self, base: Value, size: int, room: int, alignment: int = 0) -> tuple[Value, int]:
        alignment = alignment or self.rng.choice([1, 2, 4, 4, 4, 8, 16])
        places = (room - size) // alignment + 1
        if self.chance(0.5):
            return self.offset(base, alignment * self.rng.randrange(min(places, 6))), alignment
        fixed = self.rng.randrange(places)
        index = self.below(self.rng.choice([I32, I32, I64]), places - fixed)
        if self.chance(0.3):  # The two parts cancel, so one of them is negative.
            shift = self.rng.randint(-3000, 3000)
            moved = self.emit(
                base.kind,
                f"getelementptr [{alignment} x i8], {base}, {self.binary('add', index, shift)}",
                base,
                index,
            )
            return self.emit(
                base.kind, f"getelementptr i8, {moved}, i32 {(fixed - shift) * alignment}", moved
            ), alignment
        return self.offset(self.offset(base, index, alignment), fixed * alignment), alignment

    def load_from(self, pointer: Value, alignment: int, kind: Type) -> Value:
        whole = Type(f"i{8 * kind.size}") if kind.total_bits % 8 else kind
        value = self.emit(
            whole,
            f"load {'volatile ' * self.chance(0.03)}{whole}, {pointer}, align {alignment}",
            pointer,
        )
        return value if whole is kind else self.convert(value, kind)

    def store_to(self, pointer: Value, alignment: int, value: Value) -> None:
        self.unused.discard(value)
        value = (
            self.convert(value, Type(f"i{8 * value.kind.size}"))
            if value.kind.total_bits % 8
            else self.without_nans(value)
        )
        self.write(f"store {value}, {pointer}, align {alignment}")

    def read_input(self, kind: Type) -> Value:
        index = self.binary(
            "and", self.choose([x for x in self.pool if x.kind == I32]), READABLE_BYTES // 32 - 1
        )
        alignment = self.rng.choice([1, 2, 4, 4, 16, 16])
        return self.load_from(
            self.offset(self.offset(self.constants, index, 16), alignment * self.rng.randrange(8)),
            alignment,
            kind,
        )

    def window(self, kind: Type | None = None) -> Value:
        return self.choose(
            [x for x in self.pool if x.kind in ([kind] if kind else [GLOBAL, SHARED, STACK, FLAT])]
        )

    def load(self) -> Value:
        kind = self.some_type()
        if self.chance(0.3):
            return self.load_from(*self.address(self.constants, kind.size, READABLE_BYTES), kind)
        window = self.window(CONSTANT if self.chance(0.3) else None)
        return self.load_from(*self.address(window, kind.size, WINDOW_BYTES), kind)

    def store(self) -> None:
        value = self.operand(self.some_type())
        self.store_to(*self.address(self.window(), value.kind.size, WINDOW_BYTES), value)

    def neighbours(self) -> None:
        """Accesses that may be merged, unless one between them gets in the way."""
        kind = self.rng.choice([I8, Type("i16"), I32, I32, I64])
        base, alignment = self.address(self.window(), 6 * kind.size, WINDOW_BYTES)
        for index in self.rng.choices(range(6), k=self.rng.randint(2, 7)):
            pointer = self.offset(base, index * kind.size)
            known = min(alignment, index * kind.size & -index * kind.size or alignment)
            if self.chance(0.1):
                self.store()
            if self.chance(0.5):
                self.keep(self.load_from(pointer, known, kind))
            else:
                self.store_to(pointer, known, self.operand(kind))

    def pointer(self) -> Value:
        window = self.window()
        if self.chance(0.5):
            return self.select(self.condition(), window, self.window(window.kind))
        return self.cast("addrspacecast", window, FLAT)

    def cursor(self) -> Value:
        """A pointer into the input, with a part that may be uniform and one that may not."""
        pointer = self.cast("addrspacecast", self.constants, CONSTANT)
        for self.wants_uniform in (True, False):
            pointer = self.offset(pointer, self.binary("and", self.operand(I32, 0), 31), 16)
        return pointer

    def assembled(self) -> Value:
        """A value whose parts may be in different register files."""
        kind = (
            self.some_type(is_vector=True)
            if self.chance(0.5)
            else Type(self.rng.choice(["i16", "i32"]), 2)
        )
        value = Value(kind, "poison")
        for index in range(kind.count):
            self.wants_uniform = self.chance(0.5)
            element = self.operand(kind.scalar)
            value = self.emit(
                kind, f"insertelement {value}, {element}, i32 {index}", value, element
            )
        return (
            value if kind in self.style.types else self.convert(value, Type(f"i{kind.total_bits}"))
        )

    def atomic(self) -> Value:
        kind = self.rng.choice([I32, I32, I32, I64, I8, Type("i16")])
        pointer, _ = self.address(
            self.window(self.rng.choice([GLOBAL, SHARED])), kind.size, WINDOW_BYTES, kind.size
        )
        if self.chance(0.2):
            pair = self.emit(
                Type(f"{{ {kind}, i1 }}"),
                f"cmpxchg {pointer}, {self.operand(kind)}, {self.operand(kind)} "
                "monotonic monotonic",
                pointer,
            )
            return self.emit(
                *self.rng.choice(
                    [(kind, f"extractvalue {pair}, 0"), (I1, f"extractvalue {pair}, 1")]
                ),
                pair,
            )
        name = self.rng.choice(
            ["add", "sub", "and", "or", "xor", "xchg", "min", "max", "umin", "umax"]
        )
        return self.emit(
            kind,
            f'atomicrmw {name} {pointer}, {self.operand(kind)} syncscope("agent") monotonic',
            pointer,
        )

    def bulk(self) -> None:
        most = self.rng.randint(1, WINDOW_BYTES - 16)
        size = self.below(self.rng.choice([I32, I64]), most)
        (to, alignment), (source, other) = (
            self.address(self.window(), most, WINDOW_BYTES) for _ in range(2)
        )
        spaces = [f"p{x.kind.element[-2] if x.kind != FLAT else 0}" for x in (to, source)]
        destination = f"{to.kind} align {alignment} {to.text}"
        if self.chance(0.3):
            call = f"memset.{spaces[0]}.{size.kind}({destination}, {self.operand(I8)}"
        else:
            name = (
                "memmove" if to.kind == source.kind or FLAT in (to.kind, source.kind) else "memcpy"
            )
            call = f"{name}.{'.'.join(spaces)}.{size.kind}({destination}, "
            call += f"{source.kind} align {other} {source.text}"
        self.write(f"call void @llvm.{call}, {size}, i1 false)")

    def observe(self, value: Value) -> None:
        """Stores a value where, most likely, nothing else goes."""
        if is_pointer(value.kind):
            value = self.load_from(self.offset(value, 4), 4, I32)
        place = self.rng.randrange(WINDOW_BYTES, OUTPUT_BYTES - WINDOW_BYTES, 16)
        self.store_to(self.offset(self.output, place), 16, value)

    def expression(self) -> None:
        self.wants_uniform = self.chance(self.style.uniform_share)
        (name,) = self.rng.choices(list(self.style.weights), list(self.style.weights.values()))
        if value := getattr(self, name)():
            self.keep(value)


# The methods above that `expression` picks from, and how often.
WEIGHTS = {
    "arithmetic": 8,
    "idiom": 5,
    "compare": 2,
    "logic": 3,
    "division": 0.7,
    "integer_intrinsic": 3,
    "floating": 4,
    "conversion": 3,
    "selection": 3,
    "vector": 2,
    "load": 3,
    "store": 2,
    "neighbours": 0.7,
    "pointer": 0.7,
    "contracted": 1,
    "inline_assembly": 1,
    "cursor": 1,
    "assembled": 1.5,
    "atomic": 0.4,
    "bulk": 0.2,
}
