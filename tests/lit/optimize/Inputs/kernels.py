"""Runs functions of two i32 on the emulator, each inlined into one kernel."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

LANES = 32
PARAMETERS = "i32 %x, i32 %y, i32 %u, ptr addrspace(1) %in"


def run(bodies: Sequence[str], inputs: list[list[int]], uniform: int = 0) -> list[list[int]]:
    """Each body reads %x, %y and the uniform %u, and returns an i64. Gives a row for each."""
    text, calls = "", ""
    for row, body in enumerate(bodies):
        text += f"define internal i64 @f{row}({PARAMETERS}) alwaysinline {{\n{body}\n}}\n"
        calls += f"%r{row} = call i64 @f{row}({PARAMETERS})\n"
        calls += (
            f"%p{row} = getelementptr [{LANES} x i64], ptr addrspace(1) %out, i32 {row}, i32 %i\n"
        )
        calls += f"store i64 %r{row}, ptr addrspace(1) %p{row}\n"
    text += f"""define amdgpu_kernel void @k(
        ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %u) {{
      %i = call i32 @llvm.amdgcn.workitem.id.x()
      %px = getelementptr [{LANES} x i32], ptr addrspace(1) %in, i32 0, i32 %i
      %py = getelementptr [{LANES} x i32], ptr addrspace(1) %in, i32 1, i32 %i
      %x = load i32, ptr addrspace(1) %px
      %y = load i32, ptr addrspace(1) %py
      {calls} ret void\n}}
      !0 = distinct !{{!0}}
      !1 = distinct !{{!1, !{{!"llvm.loop.unroll.count", i32 3}}}}
      !2 = distinct !{{!2, !{{!"llvm.loop.unroll.enable"}}}}
      !3 = distinct !{{!3, !{{!"llvm.loop.unroll.count", i32 16}}}}\n"""
    Path("k.ll").write_text(text)
    np.save("in.npy", np.array(inputs, np.uint32))
    np.save("zeros.npy", np.zeros((len(bodies), LANES), np.uint64))
    command = f"swell run k.ll --mcpu gfx1100 --kernel k --grid 1 --block {LANES} --out out"
    arguments = ["--arg", "zeros.npy", "--arg", "in.npy", "--arg", f"u32:{uniform}"]
    subprocess.run([*command.split(), *arguments], check=True)
    return [row.tolist() for row in np.load("out/arg0.npy")]


def signed(value: int, bits: int) -> int:
    return value - (value >> (bits - 1) << bits)


def holds(predicate: str, a: int, b: int, bits: int) -> bool:
    if predicate[0] == "s":
        a, b = signed(a, bits), signed(b, bits)
    answers = {"eq": a == b, "ne": a != b, "lt": a < b, "le": a <= b, "gt": a > b, "ge": a >= b}
    return answers[predicate[-2:]]
