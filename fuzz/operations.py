"""Turns an instruction or intrinsic that touches no memory into a function of its operands."""

import math
from collections.abc import Callable
from functools import reduce

import float_ops
import integer_ops
from float_ops import ANY_NAN, FORMATS, Loose
from ir_types import Type, Value, pack, signed, unpack

Function = Callable[..., Value]


def by_element(result: Type, function: Function) -> Function:
    """Applies a function to each element. A scalar operand goes with every one."""
    if not result.count:
        return function
    return lambda *operands: tuple(
        map(function, *(x if type(x) is tuple else (x,) * result.count for x in operands))
    )


def strict(result: Type, function: Function) -> Function:
    """Poison, or an operand that is known only roughly, gives poison. Integers wrap."""
    mask = (1 << result.bits) - 1

    def apply(*operands: Value) -> Value:
        for x in operands:
            if type(x) is not int and x is not ANY_NAN:
                return None
        value = function(*operands)
        return value & mask if isinstance(value, int) else value

    return by_element(result, apply)


def integer_instruction(name: str, flags: list[str], kind: Type) -> Function:
    operation = integer_ops.INSTRUCTIONS[name]

    def apply(a: int, b: int) -> Value:
        value = operation(kind.bits, a, b)
        if (
            flags
            and value is not None
            and any(integer_ops.breaks_flag(name, f, kind.bits, a, b) for f in flags)
        ):
            return None
        return value

    return strict(kind, apply)


def rounded(
    function: Function, result: Type, source: Type, flushes: bool, ulps: float = 0
) -> Function:
    """Where the mode flushes denormals, LLVM allows the operands and the result to be kept."""
    into, form = FORMATS[result.element], FORMATS[source.element]

    def apply(*operands: Value) -> Value:
        exact = function(*map(form.decode, operands))
        if not flushes:
            return Loose((exact,), ulps) if ulps else into.encode(exact)
        choices = [exact, function(*(form.decode(form.flush(x)) for x in operands))]
        choices = [x if ulps else into.decode(into.encode(x)) for x in choices]
        choices += [math.copysign(0, x) for x in choices if abs(x) <= 2.0**into.lowest_exponent]
        if not ulps and len({into.encode(x) for x in choices}) == 1:
            return into.encode(exact)
        return Loose(tuple(choices), ulps)

    return strict(result, apply)


def to_integer(result: Type, source: Type, is_signed: bool, saturates: bool) -> Function:
    def apply(bits: Value) -> Value:
        number = FORMATS[source.element].decode(bits)
        if math.isnan(number):
            return 0 if saturates else None
        whole = (
            int(number) if math.isfinite(number) else (1 if number > 0 else -1) << result.bits + 1
        )
        clamped = integer_ops.clamp(whole, result.bits, is_signed)
        return clamped if saturates or clamped == whole else None

    return strict(result, apply)


def cast(name: str, result: Type, source: Type, flushes: bool) -> Function:
    match name:
        case "addrspacecast":
            return lambda a: a
        case "bitcast":
            return lambda a: unpack(result, *pack(source, a))
        case "trunc" | "zext":
            return strict(result, lambda a: a)
        case "sext":
            return strict(result, lambda a: signed(a, source.bits))
        case "uitofp":
            return strict(result, FORMATS[result.element].encode)
        case "sitofp":
            return strict(result, lambda a: FORMATS[result.element].encode(signed(a, source.bits)))
        case "fptosi" | "fptoui":
            return to_integer(result, source, name == "fptosi", False)
    return rounded(lambda a: a, result, source, flushes)


def sign_operation(name: str, kind: Type) -> Function:
    sign = FORMATS[kind.element].sign

    def apply(a: Value, b: Value = 0) -> Value:
        if a is ANY_NAN or b is ANY_NAN:
            return a if a is ANY_NAN else None
        return a ^ sign if name == "fneg" else a & ~sign | b & sign

    return strict(kind, apply)


def pair(first: Function, second: Function) -> Function:
    return lambda *operands: (first(*operands), second(*operands))


def float_intrinsic(name: str, result: Type, types: list[Type], flushes: bool) -> Function:
    kind = types[0]
    form = FORMATS[kind.element]
    match name:
        case "fabs" | "copysign":
            return sign_operation(name, kind)
        case "fptosi.sat" | "fptoui.sat":
            return to_integer(result, kind, name == "fptosi.sat", True)
        case "lround" | "llround" | "lrint" | "llrint":
            whole = float_intrinsic(name.lstrip("l"), kind, types, False)
            convert = to_integer(result, kind, True, False)
            return lambda a: convert(whole(a))
        case "is.fpclass":
            return strict(
                result, lambda a, mask: None if a is ANY_NAN else mask >> form.classify(a) & 1
            )
        case "ldexp":
            return strict(
                kind,
                lambda a, n: form.encode(float_ops.ldexp(form.decode(a), signed(n, types[1].bits))),
            )
        case "frexp":
            exponent = strict(
                kind.with_bits(32),
                lambda a: math.frexp(x)[1] if math.isfinite(x := form.decode(a)) else None,
            )
            return pair(rounded(lambda a: math.frexp(a)[0], kind, kind, flushes), exponent)
        case "modf":
            return pair(
                *(rounded(lambda a, i=i: math.modf(a)[i], kind, kind, flushes) for i in (0, 1))
            )
        case "minnum" | "maxnum":
            ordered = rounded(
                float_ops.BINARY[name[:3] + "imumnum"], kind.scalar, kind.scalar, flushes
            )

            def either_zero(a: Value, b: Value) -> Value:
                if any(type(x) is int and form.classify(x) == 0 for x in (a, b)):
                    return None
                return (
                    Loose((0.0, -0.0))
                    if {form.flush(a), form.flush(b)} == {0, form.sign}
                    and (flushes or {a, b} == {0, form.sign})
                    else ordered(a, b)
                )

            return strict(kind, either_zero)
        case "canonicalize" if flushes:
            return strict(kind, lambda a: form.encode(form.decode(form.flush(a))))
    if name in float_ops.APPROXIMATE:
        function, ulps, absolute = float_ops.APPROXIMATE[name]
        if absolute:  # The hardware's sine and cosine are good only for small angles.
            return strict(
                kind,
                lambda a: (
                    Loose((function(x),), ulps, absolute)
                    if abs(x := form.decode(a)) <= math.pi
                    else None
                ),
            )
        return rounded(function, kind, kind, flushes, ulps)
    return rounded(
        (float_ops.UNARY | float_ops.BINARY | {"fma": float_ops.fma})[name], kind, kind, flushes
    )


def reduction(name: str, kind: Type) -> Function:
    if name in float_ops.INSTRUCTIONS:
        step = rounded(float_ops.INSTRUCTIONS[name], kind, kind, False)
        return lambda start, vector: reduce(step, vector, start)
    if name in integer_ops.INSTRUCTIONS:
        step = integer_instruction(name, [], kind)
    else:
        step = intrinsic(name.removeprefix("f"), kind, [kind], False)
    return lambda vector: reduce(step, vector)


def intrinsic(name: str, result: Type, types: list[Type], flushes: bool) -> Function:
    kind = types[0]
    if name.startswith("vector.reduce."):
        return reduction(name.removeprefix("vector.reduce."), result)
    if name == "experimental.cttz.elts":
        return lambda vector, _: next((i for i, x in enumerate(vector) if x), len(vector))
    if kind.is_float:
        return float_intrinsic(name, result, types, flushes)
    if name.endswith(".with.overflow"):
        flag = strict(
            kind.with_bits(1),
            lambda a, b: integer_ops.overflows(name[1:4], name[0] == "s", kind.bits, a, b),
        )
        return pair(integer_instruction(name[1:4], [], kind), flag)
    operation = integer_ops.INTRINSICS[name]
    return strict(result, lambda *operands: operation(kind.bits, *operands))


def instruction(name: str, flags: list[str], kind: Type, flushes: bool, ulps: float) -> Function:
    """`kind` is the first operand's type. A compare's predicate is its last flag."""
    match name:
        case "icmp":
            compare = integer_ops.comparison(flags[-1])
            return strict(kind.with_bits(1), lambda a, b: compare(kind.bits, a, b))
        case "fcmp":
            decode = FORMATS[kind.element].decode
            return strict(
                kind.with_bits(1), lambda a, b: float_ops.compare(flags[-1], decode(a), decode(b))
            )
        case "select":
            return by_element(
                kind, lambda condition, a, b: None if condition is None else a if condition else b
            )
        case "freeze":
            return lambda a: a
        case "fneg":
            return sign_operation(name, kind)
        case "extractvalue":
            return lambda a, index: a[index]
        case "extractelement":
            return lambda a, index: a[index] if index is not None and index < len(a) else None
        case "insertelement":
            return lambda a, x, i: (
                (*a[:i], x, *a[i + 1 :]) if i is not None and i < len(a) else (None,) * len(a)
            )
        case "shufflevector":
            return lambda a, b, mask: tuple(None if i is None else (a + b)[i] for i in mask)
    if name in float_ops.INSTRUCTIONS:
        return rounded(float_ops.INSTRUCTIONS[name], kind, kind, flushes, ulps)
    return integer_instruction(name, flags, kind)
