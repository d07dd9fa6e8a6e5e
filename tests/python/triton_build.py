"""Compiles a case with the real Triton, by whichever back end is installed."""

from typing import Any

import numpy as np
import triton
import triton_kernels
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, CompiledKernel
from triton_cases import CASES, Case


def make_case(name: str, cpu: str = "gfx1100") -> Case:
    return CASES[name](np.random.default_rng(1), cpu)


def build(case: Case, cpu: str = "gfx1100", **options: object) -> CompiledKernel:
    function = getattr(triton_kernels, case.kernel)
    types = case.types.split()
    promises: dict[tuple[int], list[Any]] = {}
    for index, name in enumerate(types):
        if name.startswith("*") or name.endswith("%16"):
            promises[index,] = [["tt.divisibility", 16]]
        if name.startswith("*") and case.uses_buffers:
            promises[index,].append(["tt.pointer_range", 32])
    plain = [name.removesuffix("%16") for name in types] + ["constexpr"] * len(case.constants)
    signature = dict(zip(function.arg_names, plain, strict=True))
    target = GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
    return triton.compile(ASTSource(function, signature, case.constants, promises), target, options)
