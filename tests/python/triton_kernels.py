"""Triton kernels for the tests: element-wise, reductions, scans, atomics and matrix products."""

# mypy: disable-error-code="no-untyped-def"
# ruff: noqa: ANN001, ANN201 (Triton gives annotations a meaning of its own)
import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def my_slice(count, WIDTH: tl.constexpr):
    at = tl.arange(0, WIDTH) + WIDTH * tl.program_id(axis=0)
    return at, at < count


@triton.jit
def vector_add(total, left, right, count, WIDTH: tl.constexpr):
    at, inside = my_slice(count, WIDTH)
    first = tl.load(left + at, inside)
    second = tl.load(right + at, inside)
    tl.store(total + at, first + second, inside)


@triton.jit
def has_a_directive(values, WIDTH: tl.constexpr):
    """swell refuses data in inline assembly. This word is `s_nop 0`."""
    at = values + tl.arange(0, WIDTH)
    text: tl.constexpr = ".long 0xbf800000\nv_add_nc_u32 $0, 1, $1"
    tl.store(at, tl.inline_asm_elementwise(text, "=v,v", [tl.load(at)], tl.int32, True, 1))


@triton.jit
def gelu_tanh(result, source, count, WIDTH: tl.constexpr):
    at, inside = my_slice(count, WIDTH)
    x = tl.load(source + at, inside)
    inner = x * (0.7978845608 + 0.0356774081 * x * x)
    tl.store(result + at, (libdevice.tanh(inner) + 1) * (x / 2), inside)


@triton.jit
def dropout(result, source, count, rate, seed, WIDTH: tl.constexpr):
    at, inside = my_slice(count, WIDTH)
    scaled = tl.load(source + at, inside) / (1 - rate)
    tl.store(result + at, tl.where(tl.rand(seed, at) <= rate, 0.0, scaled), inside)


@triton.jit
def histogram(tallies, masses, samples, weights, count, bins, WIDTH: tl.constexpr):
    at, inside = my_slice(count, WIDTH)
    weight = tl.load(weights + at, inside)
    slot = tl.load(samples + at, inside, 0) % bins
    tl.atomic_add(masses + slot, weight, inside, sem="relaxed")
    tl.atomic_add(tallies + slot, 1, inside)


@triton.jit
def my_row(length, WIDTH: tl.constexpr):
    column = tl.arange(0, WIDTH)
    return tl.program_id(axis=0) * length + column, column < length


@triton.jit
def softmax(result, source, length, WIDTH: tl.constexpr):
    at, inside = my_row(length, WIDTH)
    logits = tl.load(source + at, inside, float("-inf"))
    odds = tl.exp(logits - tl.max(logits))
    tl.store(result + at, odds / tl.sum(odds), inside)


@triton.jit
def scan(result, source, length, WIDTH: tl.constexpr):
    at, inside = my_row(length, WIDTH)
    running = tl.cumsum(tl.load(source + at, inside, 0.0))
    tl.store(result + at, running, inside)


@triton.jit
def layer_norm(result, source, gain, bias, length, epsilon, WIDTH: tl.constexpr):
    start = length * tl.program_id(axis=0)
    sums = tl.zeros((WIDTH,), tl.float32)
    squares = tl.zeros((WIDTH,), tl.float32)
    for piece in range(tl.cdiv(length, WIDTH)):
        column = piece * WIDTH + tl.arange(0, WIDTH)
        x = tl.load(source + start + column, column < length, 0.0).to(tl.float32)
        sums += x
        squares += x * x
    mean = tl.sum(sums) / length
    deviation = tl.sqrt(tl.sum(squares) / length - mean * mean + epsilon)
    for piece in range(tl.cdiv(length, WIDTH)):
        column = piece * WIDTH + tl.arange(0, WIDTH)
        inside = column < length
        y = (tl.load(source + start + column, inside).to(tl.float32) - mean) / deviation
        y = y * tl.load(gain + column, inside) + tl.load(bias + column, inside)
        tl.store(result + start + column, y, inside)


@triton.jit
def matmul(product, left, right, height, width, depth, TILE: tl.constexpr, STEP: tl.constexpr):
    row = (TILE * tl.program_id(axis=0) + tl.arange(0, TILE))[:, None]
    column = (TILE * tl.program_id(axis=1) + tl.arange(0, TILE))[None, :]
    wide: tl.constexpr = tl.int32 if left.dtype.element_ty.is_int() else tl.float32
    total = tl.zeros((TILE, TILE), wide)
    for step in range(tl.cdiv(depth, STEP)):
        inner = step * STEP + tl.arange(0, STEP)
        across = inner[None, :]
        down = inner[:, None]
        a = tl.load(left + row * depth + across, (row < height) & (across < depth), 0.0)
        b = tl.load(right + down * width + column, (down < depth) & (column < width), 0.0)
        total = tl.dot(a, b, total, out_dtype=wide)
    tl.store(product + row * width + column, total, (row < height) & (column < width))


@triton.jit
def flash_attention(result, queries, keys, values, length, scale, TILE: tl.constexpr):
    """Causal, with heads of TILE features."""
    tile = tl.program_id(axis=0)
    span = tl.arange(0, TILE)
    square = tl.program_id(axis=1) * length * TILE + span[:, None] * TILE + span[None, :]
    query = tl.load(queries + square + tile * TILE * TILE)
    peak = tl.full((TILE,), float("-inf"), tl.float32)
    mass = tl.zeros((TILE,), tl.float32)
    mixed = tl.zeros((TILE, TILE), tl.float32)
    for earlier in range(tile + 1):
        at = square + earlier * TILE * TILE
        scores = scale * tl.dot(query, tl.trans(tl.load(keys + at)))
        is_future = earlier * TILE + span[None, :] > tile * TILE + span[:, None]
        scores = tl.where(is_future, float("-inf"), scores)
        higher = tl.maximum(tl.max(scores, axis=1), peak)
        decay = tl.exp(peak - higher)
        odds = tl.exp(scores - higher[:, None])
        mass = tl.sum(odds, axis=1) + decay * mass
        mixed = tl.dot(odds.to(tl.float16), tl.load(values + at), decay[:, None] * mixed)
        peak = higher
    tl.store(result + square + tile * TILE * TILE, mixed / mass[:, None])
