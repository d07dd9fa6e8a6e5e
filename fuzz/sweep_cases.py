"""The cases of the sweep. Each computes %r from %a, %b and %c, and may use %q to %z on the way."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import float_ops
import integer_ops
from ir_types import FLOATS, Type, format_constant, parse_type

WIDTHS = [1, 7, 8, 16, 17, 24, 32, 33, 48, 64, 65, 96, 128, 200]
INTEGER_VECTORS = [
    "<3 x i1>",
    "<3 x i7>",
    "<5 x i8>",
    "<2 x i16>",
    "<3 x i16>",
    "<3 x i32>",
    "<3 x i33>",
    "<3 x i64>",
]
FLOAT_VECTORS = ["<2 x half>", "<3 x half>", "<3 x bfloat>", "<3 x float>", "<3 x double>"]
MEMORY_TYPES = [*(f"i{bits}" for bits in WIDTHS), "half", "double", "<5 x i1>", "<3 x i8>"]
MEMORY_TYPES += ["<7 x i8>", "<16 x i8>", "<3 x i16>", "<5 x i32>", "<3 x i64>", "<17 x i32>"]
INDEXED_TYPES = [
    "<5 x i1>",
    "<3 x i7>",
    "<4 x i8>",
    "<13 x i8>",
    "<2 x half>",
    "<7 x i16>",
    "<3 x float>",
    "<16 x i32>",
    "<37 x i32>",
    "<5 x double>",
    "<3 x i65>",
]
# Of each address space, for each row. The global ones are at %spare.
SPARE_BYTES = 128
DIVISIONS = ["udiv", "urem", "sdiv", "srem"]
SHIFTS = ["shl", "lshr", "ashr"]


@dataclass
class Case:
    result: Type
    lines: list[str]


@dataclass
class Suite:
    name: str
    kind: Type
    cases: Iterable[Case]
    attributes: str = ""
    globals: str = "!0 = !{float 2.5}\n!1 = !{float 1.0}"
    setup: list[str] = field(default_factory=list)


def case(result: Type, *lines: str) -> Case:
    """The last line is what %r is."""
    return Case(result, [*lines[:-1], f"%r = {lines[-1]}"])


def constant(kind: Type, value: int) -> str:
    text = format_constant(kind.scalar, value % (1 << kind.bits))
    return f"splat ({kind.element} {text})" if kind.count else text


def call(name: str, kind: Type, *operands: str, result: Type | None = None) -> str:
    """An operand with no type of its own has `kind`. A `result` is part of the intrinsic's name."""
    typed = [x if x[0] in "i<" and " " in x else f"{kind} {x}" for x in operands]
    suffix = f"{result.suffix}.{kind.suffix}" if result else kind.suffix
    return f"call {result or kind} @llvm.{name}.{suffix}({', '.join(typed)})"


def both_fields(first: Type, second: Type, callee: str) -> Iterator[Case]:
    pair = f"{{ {first}, {second} }}"
    for index, kind in enumerate((first, second)):
        yield case(kind, f"%x = call {pair} @llvm.{callee}", f"extractvalue {pair} %x, {index}")


def integer_cases(kind: Type) -> Iterator[Case]:
    bits, flag = kind.bits, kind.with_bits(1)
    amount = (
        f"%x = urem {kind} %b, {constant(kind, bits)}" if bits > 1 else f"%x = xor {kind} %b, %b"
    )
    for name in integer_ops.INSTRUCTIONS:
        yield (
            case(kind, amount, f"{name} {kind} %a, %x")
            if name in SHIFTS
            else case(kind, f"{name} {kind} %a, %b")
        )
    for name in integer_ops.UNARY:
        if name != "bswap" or bits % 16 == 0:
            yield case(kind, call(name, kind, "%a"))
    for name in integer_ops.FLAGGED:
        yield from (case(kind, call(name, kind, "%a", f"i1 {word}")) for word in ("false", "true"))
    for name in integer_ops.BINARY:
        yield case(kind, amount, call(name, kind, "%a", "%x" if "shl" in name else "%b"))
    for name in integer_ops.FUNNEL_SHIFTS:
        for operands in [
            ("%b", "%c"),
            ("%a", "%c"),
            *(("%b", constant(kind, n)) for n in (0, 1, 8, 32, 37)),
        ]:
            yield case(kind, call(name, kind, "%a", *operands))
    for name in integer_ops.THREE_WAY:
        for result in map(kind.with_bits, (2, 32, 64)):
            yield case(result, call(name, kind, "%a", "%b", result=result))
    for name in integer_ops.OVERFLOWING:
        yield from both_fields(
            kind, flag, f"{name}.with.overflow.{kind.suffix}({kind} %a, {kind} %b)"
        )
    for predicate in integer_ops.PREDICATES:
        yield case(flag, f"icmp {predicate} {kind} %a, %b")
        yield case(
            kind,
            f"%x = icmp {predicate} {kind} %a, {constant(kind, -3)}",
            f"select {flag} %x, {kind} %b, {kind} %c",
        )
    for other in map(kind.with_bits, (1, 8, 16, 17, 32, 48, 64, 65, 128)):
        for name in (
            ["trunc"] if other.bits < bits else ["zext", "sext"] if other.bits > bits else []
        ):
            yield case(other, f"{name} {kind} %a to {other}")
    for other in (Type(name, kind.count) for name in FLOATS):
        yield from (case(other, f"{name} {kind} %a to {other}") for name in ("uitofp", "sitofp"))
    for part in (1, 8, 11, 16, 32):
        if kind.total_bits % part == 0 and kind.total_bits <= 48 * part:
            parts = Type(f"i{part}", kind.total_bits // part)
            yield case(
                kind,
                f"%x = bitcast {kind} %a to {parts}",
                f"%y = add {parts} %x, {constant(parts, 1)}",
                f"bitcast {parts} %y to {kind}",
            )
    if kind.count:
        yield case(
            Type("i64"), call("experimental.cttz.elts", kind, "%a", "i1 false", result=Type("i64"))
        )
    for name in integer_ops.REDUCTIONS if kind.count else []:
        yield case(
            kind.scalar, f"call {kind.scalar} @llvm.vector.reduce.{name}.{kind.suffix}({kind} %a)"
        )


def constant_cases(kind: Type) -> Iterator[Case]:
    bits = kind.bits
    top = 1 << bits - 1
    for value in sorted(
        {
            x % (2 * top)
            for x in (1, -1, 2, 3, 7, -7, 14, -16, 641, 2**32 + 1, 10**15, top, top - 1, top + 1)
        }
        - {0}
    ):
        for name in [*DIVISIONS, "mul", "add", "and"]:
            yield case(kind, f"{name} {kind} %a, {constant(kind, value)}")
    for amount in sorted({x for x in (0, 1, 8, 16, 31, 32, 33, 64, 65, bits - 1) if x < bits}):
        yield from (case(kind, f"{name} {kind} %a, {constant(kind, amount)}") for name in SHIFTS)
    for name in DIVISIONS:
        yield case(
            kind,
            f"%x = mul {kind} %a, {constant(kind, 3)}",
            f"{name.replace('div', 'div exact')} {kind} %x, {constant(kind, 3)}",
        )
        yield case(kind, f"{name} {kind} {constant(kind, -100)}, %a")


def flag_cases(kind: Type) -> Iterator[Case]:
    """A flag promises nothing about the bits above an odd width, which an extension shows."""
    wide = kind.with_bits(2 * kind.bits + 16)
    operations = [f"{name} {flag}" for name in integer_ops.EXACT for flag in ("nuw", "nsw")]
    for operation in [*operations, "or disjoint", "lshr exact", "ashr exact"]:
        for operands in ("%a, %b", f"{constant(kind, 63)}, %b", f"%a, {constant(kind, 3)}"):
            for extension in ("zext", "sext"):
                yield case(
                    wide, f"%x = {operation} {kind} {operands}", f"{extension} {kind} %x to {wide}"
                )


def small_range_cases(kind: Type) -> Iterator[Case]:
    """The operands' high bits are known, which lets the compiler take shorter ways."""
    for bits in (b for b in (8, 16, 22, 23, 24, 25, 31, 32, 33) if b < kind.bits):
        spare = constant(kind, kind.bits - bits)
        for shift in ("lshr", "ashr"):
            operands = [f"%x = {shift} {kind} %a, {spare}", f"%y = {shift} {kind} %b, {spare}"]
            for name in [*DIVISIONS, "mul"]:
                yield case(kind, *operands, f"{name} {kind} %x, %y")
            for name in DIVISIONS:
                yield case(kind, operands[0], f"{name} {kind} %x, {constant(kind, 7)}")
            yield case(
                Type("float"),
                operands[0],
                f"{'u' if shift == 'lshr' else 's'}itofp {kind} %x to float",
            )


def float_cases(kind: Type, flushes: bool) -> Iterator[Case]:
    flag, exponent, form = kind.with_bits(1), kind.with_bits(32), float_ops.FORMATS[kind.element]
    negated = [f"%x = fneg {kind} %a", f"%y = {call('fabs', kind, '%b')}"]
    for name in float_ops.INSTRUCTIONS:
        yield case(kind, f"{name} {kind} %a, %b")
        yield case(kind, *negated, f"{name} {kind} %x, %y")
        for number in (constant(kind, form.encode(x)) for x in (0.0, -0.0, 1, -1, 0.5, 3)):
            yield from (
                case(kind, f"{name} {kind} {pair}") for pair in (f"%a, {number}", f"{number}, %a")
            )
    for name in [*float_ops.UNARY, "fabs"]:
        yield case(kind, call(name, kind, "%a"))
    for name in [*float_ops.BINARY, "minnum", "maxnum", "copysign"]:
        yield case(kind, call(name, kind, "%a", "%b"))
        yield case(kind, *negated, call(name, kind, "%x", "%y"))
    yield case(kind, f"fneg {kind} %a")
    literal = constant(kind, form.encode(10))
    yield case(kind, f"fsub {kind} {literal}, {literal}")
    yield case(kind, call("fma", kind, "%a", literal, constant(kind, form.encode(-10))))
    yield case(kind, call("fma", kind, "%a", "%b", "%c"))
    yield case(kind, *negated, call("fma", kind, "%x", "%y", "%x"))
    for name in float_ops.APPROXIMATE if kind.element != "double" else ():
        yield case(kind, call(name, kind, "%a"))
    for bound in ("!0", "!1") if kind.element == "float" else ():
        yield case(kind, f"fdiv {kind} %a, %b, !fpmath {bound}")
        yield case(kind, f"fdiv {kind} {constant(kind, form.encode(1))}, %b, !fpmath {bound}")
        yield case(kind, f"{call('sqrt', kind, '%a')}, !fpmath {bound}")
    for other in (Type(name, kind.count) for name in FLOATS if FLOATS[name][0] != kind.bits):
        yield case(
            other, f"{'fpext' if other.bits > kind.bits else 'fptrunc'} {kind} %a to {other}"
        )
    if flushes:
        return
    for predicate in float_ops.PREDICATES:
        yield case(flag, f"fcmp {predicate} {kind} %a, %b")
        yield case(
            kind, f"%x = fcmp {predicate} {kind} %a, %b", f"select {flag} %x, {kind} %a, {kind} %b"
        )
    for mask in [0, 3, 0x60, 0x90, 0x1F8, 0x204, 0x3FF, *(1 << bit for bit in range(10))]:
        yield case(flag, f"call {flag} @llvm.is.fpclass.{kind.suffix}({kind} %a, i32 {mask})")
    for other in map(kind.with_bits, (1, 8, 16, 17, 32, 33, 64, 65, 128, 200)):
        for name in ("fptosi", "fptoui"):
            yield case(other, f"{name} {kind} %a to {other}")
            yield case(other, call(f"{name}.sat", kind, "%a", result=other))
    for name, bits in [("lround", 32), ("lrint", 32), ("llrint", 64)]:
        yield case(kind.with_bits(bits), call(name, kind, "%a", result=kind.with_bits(bits)))
    whole = kind.with_bits(kind.bits)
    for power in map(kind.with_bits, (8, 12, 32, 64)):
        cast = (
            "trunc" if power.bits < kind.bits else "sext" if power.bits > kind.bits else "bitcast"
        )
        scale = f"call {kind} @llvm.ldexp.{kind.suffix}.{power.suffix}({kind} %a, {power} %y)"
        yield case(
            kind, f"%x = bitcast {kind} %b to {whole}", f"%y = {cast} {whole} %x to {power}", scale
        )
    yield from both_fields(kind, exponent, f"frexp.{kind.suffix}.{exponent.suffix}({kind} %a)")
    yield from both_fields(kind, kind, f"modf.{kind.suffix}({kind} %a)")
    for name in ("fadd", "fmul", "fminimum", "fmaximum") if kind.count else ():
        start = f"{kind.scalar} {constant(kind.scalar, form.encode(3))}, " if len(name) == 4 else ""
        yield case(
            kind.scalar,
            f"call {kind.scalar} @llvm.vector.reduce.{name}.{kind.suffix}({start}{kind} %a)",
        )


def memory_suite(kind: Type) -> Suite:
    """Stores between known bytes, and then loads either the value or all the bytes."""
    area = Type("i32", (kind.size + 16 + 7) // 4)
    size = SPARE_BYTES
    setup = [
        f"%stack = alloca [{size} x i8], align 16, addrspace(5)",
        "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
        f"%shared = getelementptr [{size} x i8], ptr addrspace(3) @lds, i32 %lane",
    ]

    def cases() -> Iterator[Case]:
        for alignment in (1, 2, 4, 8, 16):
            for space, base in (
                [(1, "%a.at"), (4, "%a.at"), (0, "%a.at")] if kind.total_bits % 8 == 0 else []
            ):
                pointer = f"ptr addrspace({space})" if space else "ptr"
                cast = (
                    f"%x = addrspacecast ptr addrspace(1) {base} to {pointer}"
                    if space != 1
                    else f"%x = freeze {pointer} {base}"
                )
                yield case(
                    kind,
                    cast,
                    f"%y = getelementptr i8, {pointer} %x, i32 {alignment}",
                    f"load {kind}, {pointer} %y, align {alignment}",
                )
            for space, base in [(3, "%shared"), (5, "%stack"), (1, "%spare")]:
                own = f"ptr addrspace({space})"
                for is_flat, volatile in [(False, ""), (False, "volatile "), (True, "volatile ")]:
                    pointer = "ptr" if is_flat else own
                    lines = [
                        f"%x = addrspacecast {own} {base} to ptr"
                        if is_flat
                        else f"%x = getelementptr i8, {own} {base}, i32 0",
                        f"store {volatile}{area} {constant(area, 0x5A6B7C8D)}, "
                        f"{pointer} %x, align 16",
                        f"%y = getelementptr i8, {pointer} %x, i32 {alignment}",
                        f"store {volatile}{kind} %a, {pointer} %y, align {alignment}",
                    ]
                    yield case(area, *lines, f"load {volatile}{area}, {pointer} %x, align 16")
                    yield case(
                        kind, *lines, f"load {volatile}{kind}, {pointer} %y, align {alignment}"
                    )

    lds = f"@lds = internal addrspace(3) global [{size * 256} x i8] poison, align 16"
    return Suite(f"memory {kind}", kind, cases(), globals=lds, setup=setup)


def index_cases(kind: Type) -> Iterator[Case]:
    whole = f"i{kind.total_bits}"
    for index in ("i8", "i32", "i64"):
        cast = (
            "trunc"
            if int(index[1:]) < kind.total_bits
            else "zext"
            if int(index[1:]) > kind.total_bits
            else "bitcast"
        )
        lines = [
            f"%x = bitcast {kind} %b to {whole}",
            f"%y = {cast} {whole} %x to {index}",
            f"%z = urem {index} %y, {kind.count}",
        ]
        yield case(kind.scalar, *lines, f"extractelement {kind} %a, {index} %z")
        element = f"%w = extractelement {kind} %c, i32 1"
        yield case(kind, *lines, element, f"insertelement {kind} %a, {kind.scalar} %w, {index} %z")
    for count, step in [(1, 1), (2, 3), (5, 1), (8, 7), (kind.count, -1)]:
        mask = Type("i32", count)
        indices = format_constant(mask, [(1 + i * step) % (2 * kind.count) for i in range(count)])
        yield case(
            Type(kind.element, count), f"shufflevector {kind} %a, {kind} %b, {mask} {indices}"
        )


def suites() -> Iterator[Suite]:
    for kind in [*(Type(f"i{bits}") for bits in WIDTHS), *map(parse_type, INTEGER_VECTORS)]:
        yield Suite(f"integer {kind}", kind, integer_cases(kind))
        if not kind.count or kind.bits == 16:
            yield Suite(f"constant {kind}", kind, constant_cases(kind))
    for kind in map(Type, ("i7", "i8", "i16", "i24", "i32", "i48")):
        yield Suite(f"flags {kind}", kind, flag_cases(kind))
    for kind in map(Type, ("i32", "i64", "i128")):
        yield Suite(f"range {kind}", kind, small_range_cases(kind))
    for kind in map(parse_type, [*FLOATS, *FLOAT_VECTORS]):
        yield Suite(f"float {kind}", kind, float_cases(kind, False))
    yield Suite(
        "float flushed",
        Type("float"),
        float_cases(Type("float"), True),
        '"denormal-fp-math-f32"="preserve-sign,preserve-sign"',
    )
    yield from map(memory_suite, map(parse_type, MEMORY_TYPES))
    for kind in map(parse_type, INDEXED_TYPES):
        yield Suite(f"index {kind}", kind, index_cases(kind))
