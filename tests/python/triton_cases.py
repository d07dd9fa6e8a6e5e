"""A launch of each Triton kernel, with NumPy's result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]

# Triton's name, the bits of the fraction, and the exponent's bias.
FP8 = {"gfx942": ("fp8e4b8", 3, 8), "gfx1100": ("fp8e5", 2, 15), "gfx1200": ("fp8e4nv", 3, 7)}


@dataclass
class Case:
    kernel: str
    types: str
    """Triton's, with spaces between. `%16` promises a multiple of 16."""
    constants: dict[str, int]
    grid: tuple[int, ...]
    arguments: list[Any]
    expected: list[Array]
    """For the first arguments."""
    tolerance: float
    uses_buffers: bool = True
    """Arrays are promised to be under 2 GiB, so Triton reaches them through buffer resources."""


CASES: dict[str, Callable[[Generator, str], Case]] = {}


def case(make: Callable[[Generator, str], Case]) -> None:
    CASES[make.__name__] = make


def normal(random: Generator, shape: int | tuple[int, ...], dtype: DTypeLike = "f4") -> Array:
    return random.standard_normal(shape).astype(dtype)


def junk(like: Array, dtype: DTypeLike | None = None) -> Array:
    return np.full(like.shape, 77, dtype or like.dtype)


def to_bfloat(values: Array) -> Array:
    return (values.view(np.uint32) >> 16).astype(np.uint16)


def from_bfloat(bits: Array) -> Array:
    return (bits.astype(np.uint32) << 16).view(np.float32)


def philox_uniform(seed: int, count: int) -> Array:
    """The first word of Philox4x32-10 for each counter, scaled as `tl.rand` does it."""
    low = 2**32 - 1
    words = [np.arange(count, dtype=np.uint64), *np.zeros((3, count), np.uint64)]
    for turn in range(10):
        keys = (seed + turn * 0x9E3779B9) & low, (turn * 0xBB67AE85) & low
        first, second = words[0] * 0xD2511F53, words[2] * 0xCD9E8D57
        mixed = (second >> 32) ^ words[1] ^ keys[0], (first >> 32) ^ words[3] ^ keys[1]
        words = [mixed[0], second & low, mixed[1], first & low]
    signed = words[0].astype(np.uint32).view(np.int32)
    return np.asarray(np.maximum(signed, ~signed).astype(np.float32) * np.float32(4.6566127342e-10))


@case
def vector_add(random: Generator, cpu: str) -> Case:
    x, y = normal(random, (2, 2500)).copy()
    types = "*fp32 *fp32 *fp32 i32"
    arguments = [junk(x), x, y, x.size]
    return Case("vector_add", types, {"WIDTH": 1024}, (3,), arguments, [x + y], 0, False)


@case
def gelu_tanh(random: Generator, cpu: str) -> Case:
    x = 2 * normal(random, 2512)
    wide = x.astype(float)
    expected = wide / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (wide + 0.044715 * wide**3)))
    types = "*fp32 *fp32 i32%16"
    arguments = [junk(x), x, x.size]
    return Case("gelu_tanh", types, {"WIDTH": 1024}, (3,), arguments, [expected], 1e-6, False)


@case
def dropout(random: Generator, cpu: str) -> Case:
    x = normal(random, 2512)
    expected = np.where(philox_uniform(99, x.size) > 0.25, x / 0.75, 0)
    types = "*fp32 *fp32 i32%16 fp32 i32"
    arguments = [junk(x), x, x.size, 0.25, 99]
    return Case("dropout", types, {"WIDTH": 1024}, (3,), arguments, [expected], 1e-6)


@case
def histogram(random: Generator, cpu: str) -> Case:
    samples = random.integers(0, 2**30, 1300, np.int32)
    weights = normal(random, samples.size)
    expected: list[Array] = [np.bincount(samples % 37), np.bincount(samples % 37, weights)]
    types = "*i32 *fp32 *i32 *fp32 i32 i32"
    arguments = [np.zeros(37, np.int32), np.zeros(37, np.float32), samples, weights, 1300, 37]
    return Case("histogram", types, {"WIDTH": 512}, (3,), arguments, expected, 1e-5, False)


@case
def softmax(random: Generator, cpu: str) -> Case:
    x = 3 * normal(random, (3, 777))
    odds = np.exp(x.astype(float))
    expected = odds / odds.sum(1, keepdims=True)
    types = "*fp32 *fp32 i32"
    return Case("softmax", types, {"WIDTH": 1024}, (3,), [junk(x), x, 777], [expected], 1e-5)


@case
def scan(random: Generator, cpu: str) -> Case:
    x = normal(random, (3, 901))
    expected = x.astype(float).cumsum(1)
    types = "*fp32 *fp32 i32"
    return Case("scan", types, {"WIDTH": 1024}, (3,), [junk(x), x, 901], [expected], 1e-5)


@case
def layer_norm(random: Generator, cpu: str) -> Case:
    x = normal(random, (3, 1328), "f2") + 1
    gain, bias = normal(random, (2, 1328), "f2")
    centred = x - x.mean(1, float, keepdims=True)
    expected = centred / np.sqrt(centred.var(1, keepdims=True) + 1e-5) * gain + bias
    types = "*fp16 *fp16 *fp16 *fp16 i32%16 fp32"
    arguments = [junk(x), x, gain, bias, 1328, 1e-5]
    return Case("layer_norm", types, {"WIDTH": 1024}, (3,), arguments, [expected], 1e-3)


def matmul(
    types: str,
    tile: tuple[int, int],
    random_matrix: Callable[[tuple[int, int]], Array],
    decode: Callable[[Array], Array],
    result: DTypeLike,
    tolerance: float,
) -> Case:
    """Each side ends in a partial tile."""
    side, step = tile
    height, width, depth = side + 16, side + 32, 3 * step + 16
    left, right = random_matrix((height, depth)), random_matrix((depth, width))
    expected = decode(left).astype(float) @ decode(right)
    arguments = [junk(expected, result), left, right, height, width, depth]
    constants = {"TILE": side, "STEP": step}
    types += " i32%16" * 3
    return Case("matmul", types, constants, (2, 2), arguments, [expected], tolerance)


@case
def matmul_f16(random: Generator, cpu: str) -> Case:
    types = "*fp16 *fp16 *fp16"
    return matmul(types, (128, 32), lambda size: normal(random, size, "f2"), np.asarray, "f2", 1e-3)


@case
def matmul_bf16(random: Generator, cpu: str) -> Case:
    def matrix(size: tuple[int, int]) -> Array:
        return to_bfloat(normal(random, size))

    made = matmul("*bf16 *bf16 *bf16", (64, 32), matrix, from_bfloat, "u2", 8e-3)
    made.uses_buffers = False
    return made


@case
def matmul_i8(random: Generator, cpu: str) -> Case:
    def matrix(size: tuple[int, int]) -> Array:
        return random.integers(-128, 128, size, np.int8)

    return matmul("*i32 *i8 *i8", (64, 64), matrix, np.asarray, "i4", 0)


@case
def matmul_fp8(random: Generator, cpu: str) -> Case:
    name, fraction_bits, bias = FP8[cpu]

    def matrix(size: tuple[int, int]) -> Array:
        magnitude = random.integers(1, (bias + 2) << fraction_bits, size, np.uint8)
        return np.asarray(magnitude | (random.integers(0, 2, size, np.uint8) << 7))

    def decode(bits: Array) -> Array:
        exponent, fraction = np.divmod(bits.astype(int) & 0x7F, 1 << fraction_bits)
        digits = np.where(exponent > 0, fraction + (1 << fraction_bits), 2 * fraction)
        signed = np.where(bits >> 7, -digits, digits)
        return np.asarray(np.ldexp(signed, exponent - bias - fraction_bits))

    return matmul(f"*fp32 *{name} *{name}", (64, 64), matrix, decode, "f4", 1e-5)


@case
def flash_attention(random: Generator, cpu: str) -> Case:
    queries, keys, values = normal(random, (3, 2, 192, 64), "f2")
    odds = np.tril(np.exp(queries.astype(float) @ keys.swapaxes(1, 2) / 8))
    expected = odds / odds.sum(2, keepdims=True) @ values
    types = "*fp16 *fp16 *fp16 *fp16 i32%16 fp32"
    arguments = [junk(queries), queries, keys, values, 192, 1 / 8]
    return Case("flash_attention", types, {"TILE": 64}, (3, 2), arguments, [expected], 2e-3)
