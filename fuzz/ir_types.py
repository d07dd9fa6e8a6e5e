"""LLVM's first-class types, and how their values look as text and as bits.

An integer or a float is its bit pattern, a vector or a structure is a tuple, and poison is None.
"""

import re
import struct
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

Value = Any

# Total and fraction bits.
FLOATS = {"half": (16, 10), "bfloat": (16, 7), "float": (32, 23), "double": (64, 52)}
FLOAT_SUFFIXES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
TYPE = r"(?:<[^>]*>|\{[^}]*\}|\[[^\]]*\]|ptr addrspace\(\d\)|\w+)"


@dataclass(frozen=True)
class Type:
    element: str
    count: int = 0  # Zero for a scalar.

    def __str__(self) -> str:
        return f"<{self.count} x {self.element}>" if self.count else self.element

    @cached_property
    def is_float(self) -> bool:
        return self.element in FLOATS

    @cached_property
    def is_integer(self) -> bool:
        return self.element[0] == "i"

    @cached_property
    def bits(self) -> int:
        """Of one element."""
        return FLOATS[self.element][0] if self.is_float else int(self.element[1:])

    @cached_property
    def total_bits(self) -> int:
        return self.bits * (self.count or 1)

    @cached_property
    def size(self) -> int:
        """The bytes that a store writes."""
        return (self.total_bits + 7) // 8

    @property
    def scalar(self) -> "Type":
        return Type(self.element)

    @property
    def suffix(self) -> str:
        """How it is spelled in an intrinsic's name."""
        return (f"v{self.count}" if self.count else "") + FLOAT_SUFFIXES.get(
            self.element, self.element
        )

    def with_bits(self, bits: int) -> "Type":
        """Integers in the same shape."""
        return Type(f"i{bits}", self.count)


@cache
def parse_type(text: str) -> Type:
    match = re.fullmatch(r"[<\[](\d+) x (.*)[>\]]", text)
    return Type(match[2], int(match[1])) if match else Type(text)


def split_list(text: str) -> list[str]:
    """Splits at the commas that no bracket encloses."""
    parts = [""]
    depth = 0
    for token in re.split(r"([<>(){}\[\],])", text):
        depth += (token in ("<", "(", "{", "[")) - (token in (">", ")", "}", "]"))
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


def signed(value: int, bits: int) -> int:
    return value - (value >> (bits - 1) << bits)


def pack(kind: Type, value: Value) -> tuple[int, int]:
    """Returns a value's bits, and a mask of those that are unknown."""
    bits = unknown = 0
    for index, element in enumerate(value if kind.count else (value,)):
        if type(element) is int:
            bits |= element << index * kind.bits
        else:
            unknown |= (1 << kind.bits) - 1 << index * kind.bits
    return bits, unknown


def unpack(kind: Type, bits: int, unknown: int = 0) -> Value:
    mask = (1 << kind.bits) - 1
    if not kind.count:
        return None if unknown & mask else bits & mask
    shifts = range(0, kind.total_bits, kind.bits)
    return tuple(None if unknown >> shift & mask else bits >> shift & mask for shift in shifts)


def format_constant(kind: Type, value: Value) -> str:
    if kind.count:
        return (
            "<"
            + ", ".join(f"{kind.element} {format_constant(kind.scalar, x)}" for x in value)
            + ">"
        )
    if kind.element == "float":  # Written as the double of the same value.
        value = struct.unpack("Q", struct.pack("d", *struct.unpack("f", struct.pack("I", value))))[
            0
        ]
    if kind.is_float:
        return {"half": f"0xH{value:04X}", "bfloat": f"0xR{value:04X}"}.get(
            kind.element, f"0x{value:016X}"
        )
    return ("false", "true")[value] if kind.bits == 1 else str(signed(value, kind.bits))


def parse_constant(kind: Type, text: str) -> Value:
    if text.startswith("<"):
        return tuple(
            parse_constant(kind.scalar, part.split()[-1]) for part in split_list(text[1:-1])
        )
    if kind.count:
        return (parse_constant(kind.scalar, text.split()[-1].rstrip(")")),) * kind.count
    words = {"poison": None, "undef": None, "zeroinitializer": 0, "false": 0, "true": 1}
    if text in words:
        return words[text]
    if not kind.is_float:
        return int(text) % (1 << kind.bits)
    bits = int(text[2:].lstrip("HR"), 16)
    if kind.element == "float":
        return struct.unpack("I", struct.pack("f", *struct.unpack("d", struct.pack("Q", bits))))[0]
    return bits
