"""Pieces of inline assembly with every kind of constraint, and what each computes."""

from collections.abc import Callable
from dataclasses import dataclass

from ir_types import Type, Value

I32, I64, QUAD, OCTET = Type("i32"), Type("i64"), Type("i32", 4), Type("i32", 8)


@dataclass(frozen=True)
class Snippet:
    text: str
    constraints: str
    result: Type
    operands: list[Type]
    meaning: Callable[..., Value]

    def __str__(self) -> str:
        return f'asm "{self.text}", "{self.constraints}"'


def first(a: Value, *_: Value) -> Value:
    return a


def exclusive_or(a: int, b: int) -> int:
    return a ^ b


SNIPPETS = [
    Snippet("v_xor_b32 $0, $1, $2", "=v,v,v", I32, [I32, I32], exclusive_or),
    Snippet("v_xor_b32 $0, $0, $2", "=v,0,v", I32, [I32, I32], exclusive_or),
    Snippet(r"v_mov_b32 $0, $1\0Av_xor_b32 $0, $0, $2", "=&v,v,v", I32, [I32, I32], exclusive_or),
    Snippet("v_xor_b32 v1, v5, v2", "={v1},{v5},{v2}", I32, [I32, I32], exclusive_or),
    Snippet("v_xor_b32 v4, v4, $2", "={v4},0,v", I32, [I32, I32], exclusive_or),
    Snippet(
        r"v_mov_b32 v0, $1\0Av_mov_b32 v7, $2\0Av_xor_b32 $0, v0, v7",
        "=v,v,v,~{v0},~{v7}",
        I32,
        [I32, I32],
        exclusive_or,
    ),
    Snippet(
        r"s_mov_b64 s[4:5], 0\0As_cmp_eq_u32 s4, 1\0As_mov_b64 vcc, 0\0Av_xor_b32 $0, $1, $2",
        "=v,v,v,~{vcc},~{s4},~{s5},~{scc}",
        I32,
        [I32, I32],
        exclusive_or,
    ),
    Snippet("", "=v,0", I64, [I64], first),
    Snippet("", "=v,0,v", QUAD, [QUAD, I32], first),
    Snippet("", "=v,0,v,v", I64, [I64, I32, OCTET], first),
    Snippet("", "=v,0,v,v", OCTET, [OCTET, I64, QUAD], first),
]
BY_TEXT = {str(snippet): snippet for snippet in SNIPPETS}
