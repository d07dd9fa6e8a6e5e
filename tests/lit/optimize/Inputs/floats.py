"""Folds float operations on constants, and compares with NumPy. Nothing may be left to run."""

import itertools
import random
import subprocess
from typing import Any

import numpy as np
from kernels import LANES, run

Float = np.floating[Any]
TYPES: dict[str, type[Float]] = {"half": np.float16, "float": np.float32, "double": np.float64}
BINARY: dict[str, np.ufunc] = {
    "fadd": np.add,
    "fsub": np.subtract,
    "fmul": np.multiply,
    "fdiv": np.divide,
}
UNARY = {"sqrt": np.sqrt, "floor": np.floor, "ceil": np.ceil, "rint": np.rint, "trunc": np.trunc}

np.seterr(all="ignore")
chance = random.Random(1)
bodies: list[str] = []
wanted: list[int] = []


def number(dtype: type[Float]) -> Float:
    size, info = np.dtype(dtype).itemsize, np.finfo(dtype)
    anything = np.frombuffer(chance.randbytes(size), dtype)[0]
    tiny = info.smallest_subnormal * dtype(chance.randrange(2000))
    return dtype(chance.choice([anything, anything, tiny, chance.randrange(-99, 99) / 4, info.max]))


def bits_of(value: Float) -> int:
    return int(value.view(f"u{value.itemsize}"))


def add(text: str, sources: list[Float], result: Float) -> None:
    if np.isnan([*sources, result]).any():
        return
    names = {np.dtype(dtype): name for name, dtype in TYPES.items()}
    lines = [
        f"%s{i} = bitcast i{8 * value.itemsize} {bits_of(value)} to {names[value.dtype]}"
        for i, value in enumerate(sources)
    ]
    bits = 8 * result.itemsize
    lines += [f"%r = {text}", f"%b = bitcast {names[result.dtype]} %r to i{bits}"]
    lines += [f"%w = {'bitcast' if bits == 64 else 'zext'} i{bits} %b to i64", "ret i64 %w"]
    bodies.append("\n".join(lines))
    wanted.append(bits_of(result))


for (name, dtype), _ in itertools.product(TYPES.items(), range(25)):
    a, b = number(dtype), number(dtype)
    for operation, compute in BINARY.items():
        add(f"{operation} {name} %s0, %s1", [a, b], compute(a, b))
    for operation, compute in UNARY.items():
        add(f"call {name} @llvm.{operation}({name} %s0)", [a], compute(a))
    for other, to in TYPES.items():
        if other != name:
            cast = "fpext" if np.dtype(to).itemsize > a.itemsize else "fptrunc"
            add(f"{cast} {name} %s0 to {other}", [a], to(a))

for body, right, got in zip(bodies, wanted, run(bodies, [[0] * LANES] * 2), strict=True):
    assert got[0] == right, f"{body}\n{got[0]:#x}, not {right:#x}"
assembly = subprocess.check_output(
    ["swell", "compile", "-mcpu=gfx1100", "-S", "k.ll", "-o", "-"], text=True
)
assert not any(suffix in assembly for suffix in ("_f16", "_f32", "_f64"))
