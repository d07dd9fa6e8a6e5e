"""Runs matrix intrinsics on the emulator, and compares each with NumPy's product.

Usage: matrix.py SCRATCH_DIRECTORY. A layout maps an element to its lane, and to its position among
that lane's items. They are written out for each instruction, as AMD's matrix instruction calculator
gives them, and not derived from the shape as the emulator's are.
"""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]
# From the block, a row and a column. For B they are taken as if it were transposed.
Layout = Callable[[Array, Array, Array], tuple[Array, Array]]

# The bits of -2 to 2.
CODES = {
    "half": [0xC000, 0xBC00, 0, 0x3C00, 0x4000],
    "bfloat": [0xC000, 0xBF80, 0, 0x3F80, 0x4000],
    "fp8": [0xC0, 0xB8, 0, 0x38, 0x40],
    "bf8": [0xC0, 0xBC, 0, 0x3C, 0x40],
    "fp8-942": [0xC8, 0xC0, 0, 0x40, 0x48],
    "bf8-942": [0xC4, 0xC0, 0, 0x40, 0x44],
}


@dataclass
class Case:
    target: str
    # The call, less "llvm.amdgcn.". Its operands are %a, %b, %c and the sparse indices %s.
    call: str
    # Blocks, the side of the result, and the depth.
    shape: tuple[int, int, int]
    # Of A, B and the result.
    formats: str
    inputs: Layout
    output: Layout
    # For a sparse product: where B's elements are. `inputs` is then A's stored half.
    dense: Layout | None = None


def encode(values: Array, name: str) -> NDArray[np.generic]:
    if name in CODES:
        return np.array(CODES[name], "u2" if name in ("half", "bfloat") else "u1")[values + 2]
    return values.astype(name)


def distribute(matrix: NDArray[np.generic], layout: Layout, lanes: int) -> NDArray[np.generic]:
    lane, item = layout(*np.indices(matrix.shape).astype(np.int64))
    registers = np.zeros((lane.max() + 1, item.max() + 1), matrix.dtype)
    registers[lane, item] = matrix
    return np.tile(registers, (lanes // len(registers), 1))


def kernel(call: str) -> str:
    """Each lane has 128 bytes of each buffer."""
    result, _, rest = call.partition(" @")
    arguments = [text.strip().rsplit(" ", 1) for text in rest.partition("(")[2][:-1].split(",")]
    lines = ["%lane = call i32 @llvm.amdgcn.workitem.id.x()"]
    for kind, name in (pair for pair in arguments if pair[1].startswith("%")):
        lines += [f"{name}.at = getelementptr [128 x i8], ptr addrspace(1) {name}.all, i32 %lane"]
        lines += [f"{name} = load {kind}, ptr addrspace(1) {name}.at"]
    lines += [
        f"%d = call {result} @llvm.amdgcn.{rest}",
        f"store {result} %d, ptr addrspace(1) %c.at",
    ]
    parameters = ", ".join(f"ptr addrspace(1) %{name}.all" for name in "abcs")
    return "\n".join([f"define amdgpu_kernel void @k({parameters}) {{", *lines, "ret void", "}"])


def check(case: Case, work: Path) -> None:
    random = np.random.default_rng(1)
    blocks, side, depth = case.shape
    lanes = 32 if len(case.target) == len("gfx1100") else 64
    a, b = random.integers(-2, 3, (2, blocks, side, depth))
    c = random.integers(-9, 10, (blocks, side, side))
    stored, indices = a, np.zeros((lanes, 1), np.int64)
    if case.dense:
        kept = np.sort(np.argsort(random.random((blocks, side, depth // 4, 4)))[..., :2])
        columns = (kept + 4 * np.arange(depth // 4)[:, None]).reshape(blocks, side, -1)
        stored, a = np.take_along_axis(a, columns, 2), np.zeros_like(a)
        np.put_along_axis(a, columns, stored, 2)
        indices = distribute(columns % 4, case.inputs, lanes).astype(np.int64)
    formats = case.formats.split()
    operands = [
        distribute(encode(stored, formats[0]), case.inputs, lanes),
        distribute(encode(b, formats[1]), case.dense or case.inputs, lanes),
        distribute(encode(c, formats[2]), case.output, lanes),
        (indices << 2 * np.arange(indices.shape[1])).sum(1, keepdims=True).astype("u4"),
    ]
    for name, operand in zip("abcs", operands, strict=True):
        padding = 128 // operand.itemsize - operand.shape[1]
        np.save(work / f"{name}.npy", np.pad(operand, ((0, 0), (0, padding))))
    llc = ["llc-22", "-mtriple=amdgcn-amd-amdhsa", "-filetype=obj", "-o", "k.o"]
    llc += f"-mcpu={case.target}".split()
    subprocess.run(llc, input=kernel(case.call), text=True, cwd=work, check=True)
    subprocess.run(["ld.lld-22", "-shared", "k.o", "-o", "k.so"], cwd=work, check=True)
    run = ["swell", "run", "k.so", "--kernel=k", "--grid=1", f"--block={lanes}", "--out=."]
    subprocess.run(run + [f"--arg={name}.npy" for name in "abcs"], cwd=work, check=True)
    want = distribute(c + a @ b.transpose(0, 2, 1), case.output, lanes)
    got = np.load(work / "arg2.npy")[:, : want.shape[1]]
    np.testing.assert_array_equal(got, want, err_msg=case.call)


def runs(side: int, length: int) -> Layout:
    """Each group of `side` lanes holds the next `length` elements of a row."""
    return lambda _, i, k: (side * (k // length) + i, k % length)


def cdna_16(block: Array, i: Array, j: Array) -> tuple[Array, Array]:
    return 16 * (i // 4) + j, 4 * block + i % 4


def cdna_32(block: Array, i: Array, j: Array) -> tuple[Array, Array]:
    return 32 * (i // 4) % 64 + j, 16 * block + 4 * (i // 8) + i % 4


def rdna4_32(_: Array, i: Array, j: Array) -> tuple[Array, Array]:
    return 16 * (i // 8) + j, i % 8


def rdna4_64(_: Array, i: Array, j: Array) -> tuple[Array, Array]:
    return 32 * (i // 4 % 2) + 16 * (i // 8) + j, i % 4


def mfma(result: str, name: str, operand: str) -> str:
    return f"{result} @mfma.{name}({operand} %a, {operand} %b, {result} %c, i32 0, i32 0, i32 0)"


def wmma(result: str, name: str, operand: str) -> str:
    return f"{result} @wmma.{name}({operand} %a, {operand} %b, {result} %c)"


F4, F8, F16, F32 = (f"<{count} x float>" for count in (4, 8, 16, 32))
H4, H8, H16 = (f"<{count} x half>" for count in (4, 8, 16))
WAVE64 = " -mattr=+wavefrontsize64"

# fmt: off
CASES = [
    Case("gfx908", mfma(F32, "f32.32x32x1f32", "float"), (2, 32, 1), "f4 f4 f4",
         lambda b, i, k: (32 * b + i, k), cdna_32),
    Case("gfx90a", mfma(F4, "f32.16x16x4f32", "float"), (1, 16, 4), "f4 f4 f4",
         runs(16, 1), cdna_16),
    Case("gfx90a", mfma(F4, "f32.4x4x4f16", H4), (16, 4, 4), "half half f4",
         lambda b, i, k: (4 * b + i, k), lambda b, i, j: (4 * b + j, i)),
    Case("gfx90a", mfma(F16, "f32.16x16x2bf16", "<2 x i16>"), (4, 16, 2), "bfloat bfloat f4",
         lambda b, i, k: (16 * b + i, k), cdna_16),
    Case("gfx90a", mfma("<4 x double>", "f64.16x16x4f64", "double"), (1, 16, 4), "f8 f8 f8",
         runs(16, 1), lambda _, i, j: (16 * (i % 4) + j, i // 4)),
    Case("gfx942", mfma("double", "f64.4x4x4f64", "double"), (4, 4, 4), "f8 f8 f8",
         lambda b, i, k: (4 * b + 16 * k + i, 0 * k), lambda b, i, j: (16 * i + 4 * b + j, 0 * j)),
    Case("gfx942", mfma(F16, "f32.32x32x8f16", H4), (1, 32, 8), "half half f4",
         runs(32, 4), cdna_32),
    Case("gfx942", mfma(F4, "f32.16x16x8.xf32", "<2 x float>"), (1, 16, 8), "f4 f4 f4",
         runs(16, 2), cdna_16),
    Case("gfx942", mfma("<4 x i32>", "i32.16x16x32.i8", "i64"), (1, 16, 32), "i1 i1 i4",
         runs(16, 8), cdna_16),
    Case("gfx942", mfma(F16, "f32.32x32x16.fp8.bf8", "i64"), (1, 32, 16), "fp8-942 bf8-942 f4",
         runs(32, 8), cdna_32),
    Case("gfx942", f"{F16} @smfmac.f32.32x32x16.f16({H4} %a, {H8} %b, {F16} %c, i32 %s, i32 0, "
         "i32 0)", (1, 32, 16), "half half f4", runs(32, 4), cdna_32, runs(32, 8)),
    Case("gfx950", mfma(F4, "f32.16x16x32.bf16", "<8 x bfloat>"), (1, 16, 32), "bfloat bfloat f4",
         runs(16, 8), cdna_16),
    Case("gfx950", f"{F4} @mfma.scale.f32.16x16x128.f8f6f4(<8 x i32> %a, <8 x i32> %b, {F4} %c, "
         "i32 0, i32 1, i32 0, i32 128, i32 1, i32 32256)", (1, 16, 128), "fp8 bf8 f4",
         runs(16, 32), cdna_16),
    Case("gfx1100", wmma(F8, "f32.16x16x16.f16", H16), (1, 16, 16), "half half f4",
         runs(16, 16), lambda _, i, j: (16 * (i % 2) + j, i // 2)),
    Case("gfx1100" + WAVE64, wmma(F4, "f32.16x16x16.f16", H16), (1, 16, 16), "half half f4",
         runs(16, 16), lambda _, i, j: (16 * (i % 4) + j, i // 4)),
    Case("gfx1200", wmma(H8, "f16.16x16x16.f16", H8)[:-1] + ", i1 0)", (1, 16, 16), "half half f2",
         lambda _, i, k: (16 * (k // 4 % 2) + i, 4 * (k // 8) + k % 4), rdna4_32),
    Case("gfx1200" + WAVE64, wmma(F4, "f32.16x16x16.bf16", "<4 x i16>"), (1, 16, 16),
         "bfloat bfloat f4", runs(16, 4), rdna4_64),
    Case("gfx1200", wmma(F8, "f32.16x16x16.bf8.fp8", "<2 x i32>"), (1, 16, 16), "bf8 fp8 f4",
         runs(16, 8), rdna4_32),
    Case("gfx1200" + WAVE64, "<4 x i32> @wmma.i32.16x16x16.iu8(i1 1, i32 %a, i1 1, i32 %b, "
         "<4 x i32> %c, i1 0)", (1, 16, 16), "i1 i1 i4",
         lambda b, i, k: rdna4_64(b, k, i), rdna4_64),
    Case("gfx1200", f"{F8} @swmmac.f32.16x16x32.f16({H8} %a, {H16} %b, {F8} %c, i16 %s)",
         (1, 16, 32), "half half f4",
         lambda _, i, k: (16 * (k // 4 % 2) + i, 4 * (k // 8) + k % 4), rdna4_32,
         lambda _, j, k: (16 * (k // 8 % 2) + j, 8 * (k // 16) + k % 8)),
]
# fmt: on

if __name__ == "__main__":
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True, exist_ok=True)
    for each in CASES:
        check(each, directory)
