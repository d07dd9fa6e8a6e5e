"""Calls each instruction intrinsic on each processor that has it, built by swell and by llc."""

import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

TABLE = Path(__file__).resolve().parents[4] / "src/target/instruction_intrinsics.def"
TARGETS = [("hawaii", 64), ("tahiti", 64), ("gfx908", 64), ("gfx90a", 64), ("gfx942", 64)]
TARGETS += [("gfx950", 64), ("gfx1100", 32), ("gfx1100", 64), ("gfx1200", 32), ("gfx1200", 64)]
SCALARS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}
SLOT = 128  # Bytes, enough for any argument or result.
LANES = 64
ARGUMENT_SLOTS = 16
DRAWS = 4
# The emulator does not know their layouts. loads-to-lds.test looks at their assembly.
NOT_EMULATED = ("_TR_B6", "_TR_B64", "_TR_B64_w64", "_TR_B128_w64")


@dataclass(frozen=True)
class Row:
    name: str
    signature: str
    places: str


def ir_type(word: str) -> str:
    word = word.removeprefix("#").replace("T:", "").split("|")[0].replace("T", "i32")
    if vector := re.fullmatch(r"v(\d+)(\w+)", word):
        return f"<{vector[1]} x {ir_type(vector[2])}>"
    return f"ptr addrspace({word[1]})" if word[0] == "p" else SCALARS.get(word, word)


def constant(row: Row, word: str, place: str, draw: int, choose: random.Random) -> int:
    if draw == 0 or place == "zero":
        return 0
    if word == "#i1":
        return choose.randrange(2)
    if row.name.startswith("mfma.scale"):
        return choose.randrange(5 if place in "34" else 4)
    if "mfma" in row.name:
        return choose.randrange(8) if place == "5" else draw % 2
    return choose.randrange(256) if row.name == "bitop3" else draw


def call(row: Row, number: int, draw: int) -> str:
    """Each argument is a slot of the input. The last draw gives some constants instead."""
    choose = random.Random(f"{row.name} {draw}")
    results, words = (side.split() for side in row.signature.split("="))
    lines, arguments = [], []
    # llc 22 picks the wrong half of a constant, and an untied WMMA need not keep its other half.
    gives_constants = draw == DRAWS - 1 and not re.search("^0 (high0|word1)$|high2", row.places)
    for i, (word, place) in enumerate(zip(words, row.places.split() or "0", strict=False)):
        kind, value = ir_type(word), f"%a{number}.{i}"
        if word[0] == "#":
            value = str(constant(row, word, place, draw, choose))
        elif word[0] == "p":
            value = "%own" if word == "p1" else "%local"
        elif gives_constants and kind == "i32" and place != "6":
            value = "0" if place == "5" and choose.randrange(2) else str(choose.getrandbits(31))
        elif gives_constants and place == "2":
            value = "zeroinitializer"
        else:
            offset = choose.randrange(ARGUMENT_SLOTS) * SLOT * LANES
            lines.append(f"{value}.at = getelementptr i8, ptr addrspace(1) %own, i32 {offset}")
            lines.append(f"{value} = load volatile {kind}, ptr addrspace(1) {value}.at")
        arguments.append(f"{kind} {value}")
    kind = "{i32, i32}" if len(results) == 2 else ir_type(results[0]) if results else "void"
    callee = f"call {kind} @llvm.amdgcn.{row.name}({', '.join(arguments)})"
    if not results:
        return "\n".join([*lines, callee, ""])
    if ".sr.pk.fp4." in row.name:  # llc 22 loses the bytes that are not written.
        lines.append(f"%all{number} = {callee}")
        callee = f"and i32 %all{number}, {0xFF << 8 * draw}"
    lines.append(f"%r{number} = {callee}")
    lines.append(
        f"%p{number} = getelementptr i8, ptr addrspace(1) %to, i32 {number * SLOT * LANES}"
    )
    lines.append(f"store volatile {kind} %r{number}, ptr addrspace(1) %p{number}")
    return "\n".join([*lines, ""])


def module(calls: str) -> str:
    return f"""target triple = "amdgcn-amd-amdhsa"
@lds = internal addrspace(3) global [{LANES} x <4 x i32>] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {{
%lane = call i32 @llvm.amdgcn.workitem.id.x()
%own = getelementptr [{SLOT} x i8], ptr addrspace(1) %in, i32 %lane
%to = getelementptr [{SLOT} x i8], ptr addrspace(1) %out, i32 %lane
%local = getelementptr <4 x i32>, ptr addrspace(3) @lds, i32 %lane
%bits = load <4 x i32>, ptr addrspace(1) %own
store volatile <4 x i32> %bits, ptr addrspace(3) %local
{calls}ret void
}}
attributes #0 = {{ "amdgpu-flat-work-group-size"="1,{LANES}" }}
"""


def is_accepted(row: Row, flags: list[str]) -> bool:
    command = ["swell", "llc", *flags, "-stop-after=irtranslator", "-o", "-", "-"]
    text = module(call(row, 0, 0))
    result = subprocess.run(command, input=text, text=True, capture_output=True, check=False)
    return result.returncode == 0


def results_of(compiler: list[str], ir: Path, calls: int) -> np.ndarray:
    work = ir.parent
    for command in (
        [*compiler, "-verify-machineinstrs", "-filetype=obj", ir, "-o", work / "k.o"],
        ["ld.lld-22", "-shared", work / "k.o", "-o", work / "k.so"],
        ["swell", "run", work / "k.so", "--kernel=k", "--grid=1", f"--block={LANES}",
         f"--arg={work}/in.npy", f"--arg={work}/out.npy", f"--out={work}"],
    ):  # fmt: skip
        subprocess.run(list(map(str, command)), check=True)
    return np.asarray(np.load(work / "arg1.npy").reshape(calls, -1))


def main() -> int:
    work = Path(sys.argv[1])
    work.mkdir(parents=True, exist_ok=True)
    found = re.findall(r'^SWELL_\w+\(\w+, "(.*)", (\w+), "(.*)", "(.*)"\)', TABLE.read_text(), re.M)
    emulated = [fields for fields in found if not fields[1].endswith(NOT_EMULATED)]
    rows = list(dict.fromkeys(Row(name, types, places) for name, _, types, places in emulated))
    # With bit 6 of each byte clear, the floats of every format are finite.
    bits = np.random.default_rng(1).integers(0, 256, ARGUMENT_SLOTS * SLOT * LANES, np.uint8)
    np.save(work / "in.npy", bits & 0x8F | 0x30)
    failures, untried = [], set(rows)
    for cpu, wave in TARGETS:
        flags = [f"-mcpu={cpu}", f"-mattr=+wavefrontsize{wave}"]
        accepted = [row for row in rows if is_accepted(row, flags)]
        untried -= set(accepted)
        calls = [(row, draw) for row in accepted for draw in range(DRAWS)]
        ir = work / f"{cpu}-{wave}.ll"
        ir.write_text(module("".join(call(row, n, draw) for n, (row, draw) in enumerate(calls))))
        np.save(work / "out.npy", np.zeros(len(calls) * SLOT * LANES, np.uint8))
        want = results_of(["llc-22", "-O1", *flags], ir, len(calls))
        for level in ("-O0", "-O2"):
            got = results_of(["swell", "llc", level, *flags], ir, len(calls))
            for n in np.flatnonzero((got != want).any(axis=1)):
                failures.append(f"{cpu} wave{wave} {level}: call {n}, {calls[n][0].name}, differs")
    failures += [f"no processor has {row}" for row in untried]
    print(*failures, f"{len(rows)} rows, {len(failures)} failures", sep="\n")
    return 1 if failures or not rows else 0


if __name__ == "__main__":
    sys.exit(main())
