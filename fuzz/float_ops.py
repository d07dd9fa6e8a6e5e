"""What LLVM's floating-point instructions and intrinsics mean, rounded once from exact values."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np
from ir_types import FLOATS, Value

Number = float | int | Fraction


@dataclass(frozen=True)
class Loose:
    """A result with more than one right answer: any NaN, or any value near one of `choices`."""

    choices: tuple[float, ...]
    ulps: float = 0
    absolute: float = 0


ANY_NAN = Loose((math.nan,))


class Format:
    def __init__(self, name: str) -> None:
        self.bits, self.fraction = FLOATS[name]
        self.sign = 1 << self.bits - 1
        self.infinity = self.sign - (1 << self.fraction)
        self.lowest_exponent = 2 - (1 << self.bits - self.fraction - 2)
        self.padding = 16 if name == "bfloat" else 0
        self.layout = struct.Struct({"half": "e", "double": "d"}.get(name, "f"))

    def decode(self, value: Value) -> float:
        if value is ANY_NAN:
            return math.nan
        return float(
            self.layout.unpack((value << self.padding).to_bytes(self.layout.size, "little"))[0]
        )

    def encode(self, number: Number) -> Value:
        """Rounds to nearest, with ties to even."""
        if isinstance(number, float) and (number == 0 or not math.isfinite(number)):
            sign = self.sign if math.copysign(1, number) < 0 else 0
            return ANY_NAN if math.isnan(number) else sign | (self.infinity if number else 0)
        top, bottom = (-number if number < 0 else number).as_integer_ratio()
        if top == 0:
            return 0
        exponent = top.bit_length() - bottom.bit_length()
        exponent -= top << max(-exponent, 0) < bottom << max(exponent, 0)
        exponent = max(exponent, self.lowest_exponent)
        top <<= max(self.fraction - exponent, 0)
        bottom <<= max(exponent - self.fraction, 0)
        whole, rest = divmod(top, bottom)
        whole += 2 * rest + whole % 2 > bottom
        magnitude = min(whole + (exponent - self.lowest_exponent << self.fraction), self.infinity)
        return magnitude | (self.sign if number < 0 else 0)

    def flush(self, value: Value) -> Value:
        return value & self.sign if type(value) is int and not value & self.infinity else value

    def accepts(self, expected: Loose, bits: int) -> bool:
        got = self.decode(bits)
        for choice in expected.choices:
            rounded = self.encode(choice)
            if rounded == bits or (rounded is ANY_NAN and math.isnan(got)):
                return True
            if math.isfinite(choice) and (expected.ulps or expected.absolute):
                exponent = (
                    max(math.frexp(choice)[1] - 1, self.lowest_exponent)
                    if choice
                    else self.lowest_exponent
                )
                ulp = math.ldexp(1, exponent - self.fraction)
                if abs(got - choice) <= max(expected.ulps * ulp, expected.absolute):
                    return True
        return False

    def classify(self, bits: int) -> int:
        """The bit that llvm.is.fpclass tests."""
        magnitude = bits & ~self.sign
        if magnitude > self.infinity:
            return bits >> self.fraction - 1 & 1
        rank = (magnitude > 0) + (magnitude >= 1 << self.fraction) + (magnitude == self.infinity)
        return 5 - rank if bits & self.sign else 6 + rank


FORMATS = {name: Format(name) for name in FLOATS}


def on_doubles(function: Callable[..., Value]) -> Callable[..., float]:
    """NumPy gives IEEE's infinities and NaNs where Python raises."""

    def apply(*operands: float) -> float:
        with np.errstate(all="ignore"):
            return float(function(*operands))

    return apply


def fma(a: float, b: float, c: float) -> Number:
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    return Fraction(a) * Fraction(b) + Fraction(c) if math.isfinite(c) else c


def extremum(choose: Callable[..., float], skips_nan: bool) -> Callable[..., float]:
    def apply(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return (b if math.isnan(a) else a) if skips_nan else math.nan
        return choose(a, b, key=lambda x: (x, math.copysign(1, x)))

    return apply


def round_away(a: float) -> float:
    return math.copysign(int(abs(Fraction(a)) + Fraction(1, 2)), a) if math.isfinite(a) else a


def ldexp(a: float, exponent: int) -> Number:
    beyond_any_range = 4000
    scale = Fraction(2) ** max(-beyond_any_range, min(exponent, beyond_any_range))
    return Fraction(a) * scale if a and math.isfinite(a) else a


# A double has more than twice the bits of the narrower formats, so rounding these twice is exact.
INSTRUCTIONS: dict[str, Callable[..., Number]] = {
    "fadd": lambda a, b: a + b,
    "fsub": lambda a, b: a - b,
    "fmul": lambda a, b: a * b,
    "fdiv": on_doubles(np.divide),
    "frem": on_doubles(np.fmod),
}
UNARY: dict[str, Callable[..., Number]] = {
    "sqrt": on_doubles(np.sqrt),
    "ceil": on_doubles(np.ceil),
    "floor": on_doubles(np.floor),
    "trunc": on_doubles(np.trunc),
    "rint": on_doubles(np.rint),
    "nearbyint": on_doubles(np.rint),
    "roundeven": on_doubles(np.rint),
    "round": round_away,
    "canonicalize": lambda a: a,
}
BINARY: dict[str, Callable[..., Number]] = {
    "minimum": extremum(min, False),
    "maximum": extremum(max, False),
    "minimumnum": extremum(min, True),
    "maximumnum": extremum(max, True),
}
# Each with the error in ulps that OpenCL allows, or for the native sine and cosine an absolute one.
APPROXIMATE: dict[str, tuple[Callable[..., float], float, float]] = {
    "exp": (on_doubles(np.exp), 3, 0),
    "exp2": (on_doubles(np.exp2), 3, 0),
    "exp10": (on_doubles(lambda a: np.power(10.0, a)), 3, 0),
    "log": (on_doubles(np.log), 3, 0),
    "log2": (on_doubles(np.log2), 3, 0),
    "log10": (on_doubles(np.log10), 3, 0),
    "sin": (on_doubles(np.sin), 4, 2**-11),
    "cos": (on_doubles(np.cos), 4, 2**-11),
}
# In the order of their encoding, whose bits are: equal, greater, less, unordered.
PREDICATES = [
    "false",
    "oeq",
    "ogt",
    "oge",
    "olt",
    "ole",
    "one",
    "ord",
    "uno",
    "ueq",
    "ugt",
    "uge",
    "ult",
    "ule",
    "une",
    "true",
]


def compare(predicate: str, a: float, b: float) -> int:
    return PREDICATES.index(predicate) >> (0 if a == b else 1 if a > b else 2 if a < b else 3) & 1


@cache
def edge_values(name: str) -> list[int]:
    form = FORMATS[name]
    normal = 1 << form.fraction
    values = [
        0,
        1,
        3,
        normal - 1,
        normal,
        normal + 1,
        form.infinity - 1,
        form.infinity,
        form.infinity + normal // 2,
    ]
    for number in (
        0.5,
        1,
        1.5,
        2,
        2.5,
        3,
        10,
        127,
        256,
        65504,
        65520,
        2**form.fraction,
        2**31,
        2**32,
        2**63,
        2**64,
    ):
        values += [form.encode(number), form.encode(number) - 1]
    return sorted({value | sign for value in values for sign in (0, form.sign)})
