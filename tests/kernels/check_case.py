#!/usr/bin/python3
"""Compiles a case, runs it on the emulator, and compares every buffer with PoCL's results.

swell's code at -O2 and -O0 tests the compiler, and llc's tests the emulator. swell's must also pass
`swell check`. case_format.py describes a case.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np
from case_format import Buffer, Case, difference, load_case

TO_IR = Path(__file__).resolve().parents[2] / "scripts/opencl-to-ir"
LLC_FAULTS = {
    "irreducible": "fix-irreducible puts poison on a live edge, and the kernel never ends",
    "half_io": "a multiply becomes v_fma_mix with +0, which loses -0",
}


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def make_ir(case: Case, work: Path, target: str) -> Path:
    cpu, _, size = target.partition("-wave")
    flags = [f"-mcpu={cpu}", *(["-mwavefrontsize64"] if size else [])]
    ir = work / f"{case.name}.ll"
    # Clang would flush f32 denormals before GFX9, but the recorded results keep them.
    flags += ["-Xclang", "-fdenormal-fp-math-f32=ieee"]
    run(TO_IR, case.path, *flags, *case.flags, "-o", ir)
    return ir


def build(case: Case, swell: Path, work: Path, target: str) -> list[Path]:
    ir = make_ir(case, work, target)
    objects = []
    for level in ("-O2", "-O0"):
        objects.append(work / f"swell{level}.hsaco")
        run(swell, "compile", ir, level, "-o", objects[-1])
    run(swell, "check", "--strict", *objects)
    if target == "gfx1100" and case.name not in LLC_FAULTS:
        objects.append(work / "llc.hsaco")
        run("llc-22", "-mcpu=gfx1100", "-O2", "-filetype=obj", ir, "-o", work / "llc.o")
        run("ld.lld-22", "-shared", "--no-undefined", work / "llc.o", "-o", objects[-1])
    return objects


def launch_flags(case: Case, work: Path) -> list[str]:
    """For `swell run`. The inputs are written to `work`."""
    grid, block = (",".join(map(str, sizes)) for sizes in (case.groups, case.block))
    flags = [f"--kernel={case.name}", f"--grid={grid}", f"--block={block}"]
    with np.load(case.path.with_suffix(".npz")) as recorded:
        for n, arg in enumerate(case.args):
            if isinstance(arg, Buffer):
                np.save(work / f"in{n}.npy", recorded[f"in{n}"])
                flags.append(f"--arg={work}/in{n}.npy")
            else:
                flags.append(f"--arg={arg.kind}:{arg.text}")
    return flags


def differences(case: Case, code: Path, swell: Path, work: Path, *flags: str) -> list[str]:
    with np.load(case.path.with_suffix(".npz")) as archive:
        recorded = dict(archive)
    run(swell, "run", code, *launch_flags(case, work), f"--out={work}", *flags)
    found = []
    for n, buffer in case.buffers.items():
        want = recorded[f"out{n}" if buffer.is_output else f"in{n}"]
        if where := difference(buffer, np.load(work / f"arg{n}.npy"), want):
            found.append(f"{code.stem}: arg{n}{where}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path, help="NAME.cl")
    parser.add_argument("swell", type=Path, help="the swell program")
    parser.add_argument("work", type=Path, help="a folder for the IR, the objects and the buffers")
    parser.add_argument("targets", nargs="+", help="processors, such as fiji or gfx1100-wave64")
    options = parser.parse_args()
    swell, work = options.swell.absolute(), options.work
    work.mkdir(parents=True, exist_ok=True)
    case = load_case(options.case)
    found = []
    for target in options.targets:
        try:
            codes = build(case, swell, work, target)
            lines = [line for code in codes for line in differences(case, code, swell, work)]
            # The sanitizer is silent, and no result depends on the order of the waves.
            lines += differences(case, codes[0], swell, work, "--sanitize", "--shuffle=1")
            found += [f"{target} {line}" for line in lines]
        except subprocess.CalledProcessError as error:
            found.append(f"status {error.returncode} from {' '.join(map(str, error.cmd))}")
    print("\n".join(found) or "every build gives the recorded results")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
