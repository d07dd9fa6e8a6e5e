#!/usr/bin/python3
"""Compiles matmul.cl for gfx1100, runs it on the emulator and checks the product against NumPy."""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
SIZE = 64
TILE = 16
TOLERANCE = 1e-4


def run(*command: str | Path) -> None:
    words = [os.path.relpath(word) if isinstance(word, Path) else word for word in command]
    print("$", shlex.join(words), flush=True)
    subprocess.run(command, check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("swell", type=Path, help="the swell program")
    parser.add_argument("work", type=Path, help="a folder for the files made on the way")
    options = parser.parse_args()
    swell, work = options.swell.absolute(), options.work
    work.mkdir(parents=True, exist_ok=True)

    a, b = np.random.default_rng(0).uniform(-1, 1, (2, SIZE, SIZE)).astype(np.float32)
    for name, matrix in {"a": a, "b": b, "c": np.zeros_like(a)}.items():
        np.save(work / f"{name}.npy", matrix)

    ir, code = work / "matmul.ll", work / "matmul.hsaco"
    run(HERE / "../scripts/opencl-to-ir", HERE / "matmul.cl", "-o", ir)
    run(swell, "compile", ir, "-o", code)
    launch = ["--grid", f"{SIZE // TILE},{SIZE // TILE}", "--block", f"{TILE},{TILE}"]
    arguments = [*(f"--arg={work / name}.npy" for name in "abc"), f"--arg=i32:{SIZE}"]
    run(swell, "run", code, "--kernel", "matmul", *launch, *arguments, "--out", work)

    error = np.abs(np.load(work / "arg2.npy") - a.astype(np.float64) @ b).max()
    is_right = error <= TOLERANCE
    verdict = "matches" if is_right else "DOES NOT MATCH"
    print(f"The {SIZE}x{SIZE} product {verdict} NumPy's (largest error {error:.1e}).")
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
