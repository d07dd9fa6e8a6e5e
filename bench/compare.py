#!/usr/bin/python3
"""Compiles a folder of LLVM IR with swell and with llc-22 -O2, side by side.

A module passes if swell's object links, disassembles, has llc's kernels with the same interface,
is not implausibly short, and equals what llvm-mc makes of swell's own assembly. Nothing here runs
the code. These figures are geometric means over the modules that pass:

    speed       llc's CPU time / swell's, each a whole process
    net_speed   the same, with llc's start-up (an empty module) taken off llc's time
    bytes       swell / llc: size of the functions
    issues      swell / llc: instructions, less waits and hints; a safe VOPD pair is one
    cycles      swell / llc: llvm-mca's estimate for the code read straight through
    occupancy   swell / llc: waves per SIMD that the VGPR count allows, per kernel
    memory      swell / llc: peak resident memory

and these are over all of them:

    least_speed, most_cycles    the worst module's
    most_memory_mb              swell's largest peak of resident memory
    program_mb                  swell, stripped, with the shared libraries that it loads
    extra_scratch               swell's bytes of scratch less llc's
    unsafe_pairs                swell's VOPD pairs that the GFX11 source-parity erratum forbids

`--require speed=20` sets a floor on a speed or on occupancy, and a ceiling on the rest.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from code_object import REGISTER_FILES, TRIPLE, Code, Failure, check_interface, inspect, run, waves

MEANS = ["speed", "net_speed", "bytes", "issues", "cycles", "occupancy", "memory"]
TOTALS = ["least_speed", "most_cycles", "most_memory_mb", "program_mb"]
TOTALS += ["extra_scratch", "unsafe_pairs"]
HIGHER_IS_BETTER = {"speed", "net_speed", "least_speed", "occupancy"}
MEGABYTE = 1e6

Command = list[str | Path]


@dataclass
class Result:
    seconds: float
    peak_bytes: int
    code: Code


def cpu_seconds(command: Command, runs: int) -> float:
    """The least CPU time of several runs."""
    times = []
    for _ in range(runs):
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        times.append(usage.ru_utime + usage.ru_stime)
    return min(times)


def peak_bytes(command: Command, work: Path) -> int:
    """A child's peak starts at its parent's, so the parent has to be smaller than Python."""
    run("/usr/bin/time", "--format=%M", "--output", work / "peak", *command)
    return int((work / "peak").read_text()) * 1024


def program_bytes(program: str) -> int:
    path = shutil.which(program) or program
    loaded = subprocess.run(["ldd", path], capture_output=True, text=True, check=False).stdout
    with tempfile.NamedTemporaryFile() as stripped:
        run("strip", path, "-o", stripped.name)
        return sum(map(os.path.getsize, [stripped.name, *re.findall(r"=> (/\S+)", loaded)]))


def measure(compiler: Command, obj: Path, options: argparse.Namespace) -> Result:
    """The options give `mcpu`, `runs` and `swell`, here and below."""
    command = [*compiler, "-filetype=obj", "-o", obj]
    peak = peak_bytes(command, obj.parent)
    return Result(cpu_seconds(command, options.runs), peak, inspect(obj, options.mcpu))


def compare(module: Path, options: argparse.Namespace, work: Path) -> tuple[Result, Result]:
    cpu = f"-mcpu={options.mcpu}"
    flags: Command = ["-O2", f"-mtriple={TRIPLE}", cpu, module]
    obj, assembly, again = work / "swell.o", work / "swell.s", work / "again.o"
    run(options.swell, "llc", *flags, "-o", assembly)
    ours = measure([options.swell, "llc", *flags], obj, options)
    run("ld.lld-22", "-shared", "--no-undefined", obj, "-o", work / "swell.hsaco")
    run("llvm-mc-22", f"-triple={TRIPLE}", cpu, "-filetype=obj", assembly, "-o", again)
    if run("llvm-readelf-22", "-x.text", obj) != run("llvm-readelf-22", "-x.text", again):
        raise Failure("the object's .text differs from llvm-mc's encoding of the assembly")
    theirs = measure(["llc-22", *flags], work / "llc.o", options)
    check_interface(ours.code, theirs.code)
    if ours.code.issues < theirs.code.issues / 3:
        raise Failure(f"only {ours.code.issues} instructions against llc's {theirs.code.issues}")
    return ours, theirs


def ratios(ours: Result, theirs: Result, cpu: str, startup: float) -> dict[str, float]:
    return {
        "speed": theirs.seconds / ours.seconds,
        "net_speed": max(theirs.seconds - startup, 1e-3) / ours.seconds,
        "bytes": ours.code.size / theirs.code.size,
        "issues": ours.code.issues / theirs.code.issues,
        "cycles": ours.code.cycles / theirs.code.cycles,
        "occupancy": geometric_mean(
            waves(cpu, kernel) / waves(cpu, theirs.code.kernels[name])
            for name, kernel in ours.code.kernels.items()
        ),
        "memory": ours.peak_bytes / theirs.peak_bytes,
    }


def print_totals(program: str, results: list[Result]) -> None:
    print(
        f"{Path(program).name}: {sum(r.seconds for r in results):.2f} CPU s,",
        f"at most {max(r.peak_bytes for r in results) / MEGABYTE:.1f} MB resident,",
        f"a program of {program_bytes(program) / MEGABYTE:.1f} MB,",
        f"{sum(r.code.pairs for r in results)} VOPD pairs,",
        f"{sum(r.code.scratch for r in results)} bytes of scratch",
    )


def requirement(text: str) -> tuple[str, float]:
    name, _, bound = text.partition("=")
    if name not in MEANS + TOTALS:
        raise argparse.ArgumentTypeError(f"the figures are {', '.join(MEANS + TOTALS)}")
    return name, float(bound)


def start_up_seconds(cpu: str) -> float:
    empty: Command = ["llc-22", f"-mtriple={TRIPLE}", f"-mcpu={cpu}", "-filetype=obj"]
    return cpu_seconds([*empty, os.devnull, "-o", os.devnull], 5)


def summarise(
    ours: list[Result], theirs: list[Result], rows: list[dict[str, float]], swell: str
) -> dict[str, float]:
    return {name: geometric_mean(row[name] for row in rows) for name in MEANS} | {
        "least_speed": min(row["speed"] for row in rows),
        "most_cycles": max(row["cycles"] for row in rows),
        "most_memory_mb": max(r.peak_bytes for r in ours) / MEGABYTE,
        "program_mb": program_bytes(swell) / MEGABYTE,
        "extra_scratch": sum(r.code.scratch for r in ours) - sum(r.code.scratch for r in theirs),
        "unsafe_pairs": sum(r.code.unsafe_pairs for r in ours),
    }


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dir", type=Path, help="a folder of .ll files")
    parser.add_argument("--mcpu", default="gfx1100", choices=REGISTER_FILES)
    parser.add_argument("--swell", default="build/release/swell", metavar="PATH")
    parser.add_argument("--only", default="*", metavar="GLOB", help="module names to compile")
    parser.add_argument("--runs", type=int, default=1, help="timed runs of each compiler")
    parser.add_argument(
        "--require", action="append", default=[], type=requirement, metavar="FIGURE=BOUND"
    )
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    modules = sorted(options.dir.glob(f"{options.only}.ll"))
    startup = start_up_seconds(options.mcpu)
    ours, theirs, rows = [], [], []
    print(f"{'':36}", *(f"{name:>9}" for name in MEANS))
    for module in modules:
        try:
            with tempfile.TemporaryDirectory() as work:
                mine, reference = compare(module, options, Path(work))
        except Failure as error:
            print(f"FAIL {module.stem}: {error}", flush=True)
            continue
        ours.append(mine)
        theirs.append(reference)
        rows.append(ratios(mine, reference, options.mcpu, startup))
        print(f"{module.stem:36.36}", *(f"{rows[-1][name]:9.2f}" for name in MEANS), flush=True)
    if not rows:
        print(f"0 of {len(modules)} modules")
        return 1

    print_totals(options.swell, ours)
    print_totals("llc-22", theirs)
    figures = summarise(ours, theirs, rows, options.swell)
    missed = [
        name
        for name, bound in options.require
        if (figures[name] < bound if name in HIGHER_IS_BETTER else figures[name] > bound)
    ]
    verdict = f", short on {' '.join(missed)}" if missed else ""
    summary = (f"{name} {round(value, 2):g}" for name, value in figures.items())
    print(f"{len(rows)} of {len(modules)} modules{verdict}:", *summary)
    return 1 if missed or len(rows) < len(modules) else 0


if __name__ == "__main__":
    sys.exit(main())
