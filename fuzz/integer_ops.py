"""What LLVM's integer instructions and intrinsics mean, in Python's unbounded integers.

Each function takes the width and its operands, and gives a result of any size, or None (poison).
"""

import operator
from collections.abc import Callable
from functools import cache

from ir_types import signed

Operation = Callable[..., int | None]


def quotient(bits: int, a: int, b: int) -> int | None:
    a, b = signed(a, bits), signed(b, bits)
    if b == 0 or (b == -1 and a == -(1 << bits - 1)):
        return None
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(bits: int, a: int, b: int) -> int | None:
    whole = quotient(bits, a, b)
    return None if whole is None else a - whole * b


def clamp(value: int, bits: int, is_signed: bool) -> int:
    lowest = -(1 << bits - 1) if is_signed else 0
    return max(lowest, min(value, lowest + (1 << bits) - 1))


# The unbounded results of the operations that can overflow.
EXACT = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "shl": operator.lshift}


def overflows(name: str, is_signed: bool, bits: int, a: int, b: int) -> bool:
    if is_signed:
        a, b = signed(a, bits), b if name == "shl" else signed(b, bits)
    exact = EXACT[name](a, b)
    return bool(exact != clamp(exact, bits, is_signed))


def breaks_flag(name: str, flag: str, bits: int, a: int, b: int) -> bool:
    if flag == "disjoint":
        return a & b != 0
    if flag == "exact":
        return (
            INSTRUCTIONS[name[0] + "rem"](bits, a, b) != 0 if "div" in name else a % (1 << b) != 0
        )
    return overflows(name, flag == "nsw", bits, a, b)


INSTRUCTIONS: dict[str, Operation] = {
    "add": lambda n, a, b: a + b,
    "sub": lambda n, a, b: a - b,
    "mul": lambda n, a, b: a * b,
    "and": lambda n, a, b: a & b,
    "or": lambda n, a, b: a | b,
    "xor": lambda n, a, b: a ^ b,
    "shl": lambda n, a, b: a << b if b < n else None,
    "lshr": lambda n, a, b: a >> b if b < n else None,
    "ashr": lambda n, a, b: signed(a, n) >> b if b < n else None,
    "udiv": lambda n, a, b: a // b if b else None,
    "urem": lambda n, a, b: a % b if b else None,
    "sdiv": quotient,
    "srem": remainder,
}

UNARY: dict[str, Operation] = {
    "ctpop": lambda n, a: a.bit_count(),
    "bitreverse": lambda n, a: int(f"{a:0{n}b}"[::-1], 2),
    "bswap": lambda n, a: int.from_bytes(a.to_bytes(n // 8, "little"), "big"),
}

# The second operand says whether the one awkward input gives poison.
FLAGGED: dict[str, Operation] = {
    "abs": lambda n, a, flag: None if flag and a == 1 << n - 1 else abs(signed(a, n)),
    "ctlz": lambda n, a, flag: None if flag and not a else n - a.bit_length(),
    "cttz": lambda n, a, flag: (a & -a).bit_length() - 1 if a else None if flag else n,
}

BINARY: dict[str, Operation] = {
    "umin": lambda n, a, b: min(a, b),
    "umax": lambda n, a, b: max(a, b),
    "smin": lambda n, a, b: min(signed(a, n), signed(b, n)),
    "smax": lambda n, a, b: max(signed(a, n), signed(b, n)),
    "uadd.sat": lambda n, a, b: clamp(a + b, n, False),
    "usub.sat": lambda n, a, b: clamp(a - b, n, False),
    "sadd.sat": lambda n, a, b: clamp(signed(a, n) + signed(b, n), n, True),
    "ssub.sat": lambda n, a, b: clamp(signed(a, n) - signed(b, n), n, True),
    "ushl.sat": lambda n, a, b: clamp(a << b, n, False) if b < n else None,
    "sshl.sat": lambda n, a, b: clamp(signed(a, n) << b, n, True) if b < n else None,
}

FUNNEL_SHIFTS: dict[str, Operation] = {
    "fshl": lambda n, a, b, c: (a << n | b) << c % n >> n,
    "fshr": lambda n, a, b, c: (a << n | b) >> c % n,
}

THREE_WAY: dict[str, Operation] = {
    "ucmp": lambda n, a, b: (a > b) - (a < b),
    "scmp": lambda n, a, b: (signed(a, n) > signed(b, n)) - (signed(a, n) < signed(b, n)),
}

INTRINSICS = UNARY | FLAGGED | BINARY | FUNNEL_SHIFTS | THREE_WAY
OVERFLOWING = [sign + name for sign in "su" for name in ("add", "sub", "mul")]
REDUCTIONS = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]
PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]


def comparison(predicate: str) -> Operation:
    relation = getattr(operator, predicate[-2:])
    if predicate[0] == "s":
        return lambda n, a, b: relation(signed(a, n), signed(b, n))
    return lambda n, a, b: relation(a, b)


@cache
def edge_values(bits: int) -> list[int]:
    values = [0, 1, 2, 3, 7, 10, -1, -2, -3, bits - 1, bits, bits // 2]
    for power in (8, 15, 16, 22, 23, 24, 31, 32, 63, 64, 96, 128, bits - 2, bits - 1):
        if 0 <= power < bits:
            values += [1 << power, (1 << power) - 1, (1 << power) + 1, -(1 << power)]
    return sorted({value % (1 << bits) for value in values})
