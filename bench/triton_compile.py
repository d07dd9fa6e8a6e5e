#!/usr/bin/env python3
"""Times a whole triton.compile with swell's hook and without it. Needs swell's wheel and Triton.

Each time is the least CPU time of several compiles, with Triton's cache off. The kernels are the
tests' twelve, or those of the script that makes the Triton set.
"""

import argparse
import functools
import importlib
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean

Kernels = Iterator[tuple[str, Callable[[], object]]]


def kernels_of_tests(cpus: list[str]) -> Kernels:
    sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/python"))
    from triton_build import build, make_case
    from triton_cases import CASES

    for cpu in cpus:
        for name in CASES:
            yield f"{cpu}/{name}", functools.partial(build, make_case(name, cpu), cpu)


def kernels_of_set(cpus: list[str], script: Path, packages: Path) -> Kernels:
    sys.path.append(str(script.parent))
    maker = importlib.import_module(script.stem)
    compiler = maker.Compiler(maker.Packages(packages.resolve()), maker.TRITON)
    for cpu in cpus:
        target = compiler.amd.GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
        for kernel in [*maker.own(cpu), *maker.sglang(cpu), *maker.liger(cpu)]:
            arguments = compiler.source(kernel), target, dict(kernel.options)
            yield f"{cpu}/{kernel.name}", functools.partial(compiler.triton.compile, *arguments)


def milliseconds(build: Callable[[], object]) -> float:
    start = time.process_time()
    build()
    return 1000 * (time.process_time() - start)


def compare(build: Callable[[], object], runs: int) -> tuple[float, float]:
    hook = importlib.import_module("swell.triton")
    # A kernel that went to LLVM would not be a measure of swell.
    warnings.simplefilter("error", hook.FallbackWarning)
    plain, hooked = [], []
    for _ in range(runs):
        hook.uninstall()
        plain.append(milliseconds(build))
        hook.install()
        hooked.append(milliseconds(build))
    return min(plain), min(hooked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpus", nargs="+", metavar="CPU")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--set",
        nargs=2,
        type=Path,
        metavar=("SCRIPT", "PACKAGES"),
        help="the set's script, and the folder in which it keeps Triton and the kernels' packages",
    )
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # Triton's deprecation notices.
    ratios: list[float] = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(TRITON_CACHE_DIR=cache, TRITON_ALWAYS_COMPILE="1")
        kernels = kernels_of_set(args.cpus, *args.set) if args.set else kernels_of_tests(args.cpus)
        print(f"{'kernel':56} {'LLVM, ms':>9} {'swell, ms':>9} ratio")
        for name, build in kernels:
            if not ratios:  # The first compiles pay for imports, and for hashing the compilers.
                compare(build, 1)
            plain, hooked = compare(build, args.runs)
            ratios.append(plain / hooked)
            print(f"{name:56} {plain:9.1f} {hooked:9.1f} {ratios[-1]:5.2f}", flush=True)
    print(f"geometric mean of {len(ratios)}: {geometric_mean(ratios):.3f}")


if __name__ == "__main__":
    main()
