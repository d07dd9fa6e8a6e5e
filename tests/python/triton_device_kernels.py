"""Kernels that use what Triton's launcher provides, and little else."""

import triton
import triton.language as tl


@triton.jit
def copy(out, x, rows, columns, row_step, column_step, bias, BLOCK: tl.constexpr):
    row, column = tl.program_id(0), tl.arange(0, BLOCK)
    mask = column < columns
    value = tl.load(x + row * row_step + column * column_step, mask).to(tl.float32)
    if bias is not None:
        value += tl.load(bias + column, mask)
    tl.store(out + row * columns + column, value, mask)


@triton.jit
def scalars(out, flag, big, half: tl.float16, brain: tl.bfloat16, single, double: tl.float64):
    tl.store(out, flag)
    tl.store(out + 1, big)
    tl.store(out + 2, half)
    tl.store(out + 3, brain)
    tl.store(out + 4, single)
    tl.store(out + 5, double)


@triton.jit
def weigh(out, terms):
    total = 0.0
    for index in tl.static_range(len(terms)):
        total += tl.load(terms[index][0]) * terms[index][1]
    tl.store(out, total)


@triton.jit
def through_descriptors(out, described, rows, columns):
    made = tl.make_tensor_descriptor(out, [rows, columns], [columns, 1], [8, 8])
    made.store([0, 0], described.load([4, 0]))


@triton.jit
def gather(out, table, direct, offset):
    inner = tl.load(table).to(tl.pointer_type(tl.int64))
    far = tl.load(inner + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    near = direct.to(tl.int64).to(tl.pointer_type(tl.float32))
    tl.store(out + tl.program_id(0), tl.load(far + offset) + tl.load(near))


@triton.jit(debug=True)
def check(x):
    value = tl.load(x + tl.arange(0, 2))
    tl.device_print("value", value)
    tl.device_assert(value > 0, "not positive")


@triton.jit
def accumulate(total, counted, x, STEP: tl.constexpr):
    """Adds the 4,096 elements of `x`, in an order that STEP chooses."""
    index = tl.arange(0, 256)
    partial = tl.zeros([256], tl.float32)
    for start in tl.range(tl.num_programs(0) * 16):
        partial += tl.load(x + index * STEP + start * (256 if STEP == 1 else 1))
    tl.atomic_add(total, tl.sum(partial))
    tl.atomic_add(counted, 1)
