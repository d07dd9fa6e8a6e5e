#!/usr/bin/python3
"""Compares swell's build of a set of kernels with LLVM's, in the loops where the time goes.

DIR is named for a processor, and holds each module as NAME.ll. DIR/llvm/NAME.hsaco is LLVM's build,
and DIR/llvm/NAME.json has swell's "flags", LLVM's "seconds" and, if the IR does not say, the
launch's "block" and "lds". Where the build is missing, llc-22 -O3 makes it and the JSON.

With --raw, swell gets DIR/raw/NAME.ll or NAME.bc, the module from before LLVM's optimiser, and
LLVM's time includes that optimiser's.

These are geometric means of swell over LLVM, over a module's kernels and then over the modules:

    loop_issues   instructions in the innermost matrix loops for each matrix instruction, less waits
                  and hints; a VOPD pair is one
    loop_cycles   llvm-mca's cycles for an iteration of those loops, for each matrix instruction
    issues        instructions in the whole module
    occupancy     waves that the VGPR count allows
    speed         the CPU time of LLVM's back end, as recorded, over swell's
    executed      with --run: the instructions that `swell diff --stats` executes
    modelled      with --run: the cycles that it models

and these are over all of them:

    most_loop_issues, most_loop_cycles, most_modelled, least_speed    the worst module's
    more_loop_scratch   kernels with more scratch accesses in those loops than LLVM's
    lost_loops          kernels in which only LLVM has a matrix loop
    unmodelled_loops    kernels left out of loop_cycles, because llvm-mca never finishes on them
    extra_scratch       swell's bytes of scratch less LLVM's
    differ, compared    with --run: kernels that differ, and the share that is found equal
    compared_loops      with --run: that share of the kernels that have a matrix loop

The exit status is 1 if a module fails or a kernel differs.

Example: bench/hot_loops.py sets/gfx942 --run
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from code_loops import Loops, functions, issued, weigh_matrix_loops
from code_object import REGISTER_FILES, Failure, Kernel, read_kernels, run, waves
from compare import Command, cpu_seconds

FIGURES = ["loop_issues", "loop_cycles", "issues", "occupancy", "speed", "executed", "modelled"]
COUNTS = ["more_loop_scratch", "lost_loops", "unmodelled_loops", "extra_scratch"]
SCRATCH = ".private_segment_fixed_size"
TIMED_RUNS = 3


@dataclass
class Build:
    issues: int
    kernels: dict[str, Kernel]
    loops: dict[str, Loops]


def inspect(obj: Path, cpu: str) -> Build:
    kernels, code = read_kernels(obj), functions(obj, cpu)
    loops = {name: found for name in kernels if (found := weigh_matrix_loops(code[name], cpu))}
    return Build(issued([each.text for body in code.values() for each in body]), kernels, loops)


def build_reference(module: Path, cpu: str, reference: Path, work: Path) -> None:
    command: Command = ["llc-22", "-O3", f"-mcpu={cpu}", "-filetype=obj", module]
    command += ["-o", work / "llc.o"]
    run(*command)
    facts = {"flags": [], "seconds": {"backend": cpu_seconds(command, 1)}}
    reference.parent.mkdir(exist_ok=True)
    reference.with_suffix(".json").write_text(json.dumps(facts) + "\n")
    run("ld.lld-22", "-shared", work / "llc.o", "-o", reference)


def run_both(
    swell: str, module: Path, reference: Path, ours: Path, facts: dict[str, Any]
) -> list[dict[str, Any]]:
    stats = ours.with_suffix(".json")
    command: Command = [swell, "diff", reference, ours, "--ir", module, "--stats", stats]
    command += ["--allow", "contract"] if "-fp-contract=fast" in facts["flags"] else []
    command += [f"--{name}={facts[name]}" for name in ("block", "lds") if name in facts]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not stats.exists():
        raise Failure(f"swell diff wrote no statistics: {done.stderr.strip()}")
    kernels: list[dict[str, Any]] = json.loads(stats.read_text())["kernels"]
    return kernels


def measure(
    module: Path, options: argparse.Namespace, work: Path, totals: Counter[str]
) -> dict[str, float]:
    cpu, obj = options.dir.name, work / "swell.hsaco"
    reference = options.dir / "llvm" / f"{module.stem}.hsaco"
    if not reference.exists():
        build_reference(module, cpu, reference, work)
    facts = json.loads(reference.with_suffix(".json").read_text())
    source, seconds = module, facts["seconds"]["backend"]
    if options.raw:
        found = list(options.dir.glob(f"raw/{module.stem}.*"))
        if len(found) != 1 or "optimize" not in facts["seconds"]:
            raise Failure("--raw needs one file in raw/, and the optimiser's seconds in the JSON")
        source, seconds = found[0], seconds + facts["seconds"]["optimize"]
    command = [options.swell, "compile", f"-mcpu={cpu}", *facts["flags"], source, "-o", obj]
    run(*command)
    ours, theirs = inspect(obj, cpu), inspect(reference, cpu)
    if missing := theirs.kernels.keys() - ours.kernels.keys():
        raise Failure(f"kernels missing: {sorted(missing)}")
    pairs = [(ours.kernels[name], kernel) for name, kernel in theirs.kernels.items()]
    loops = [(ours.loops[name], loop) for name, loop in theirs.loops.items() if name in ours.loops]
    samples = {
        "loop_issues": [a.issues / b.issues for a, b in loops],
        "loop_cycles": [ratio for a, b in loops if not math.isnan(ratio := a.cycles / b.cycles)],
        "issues": [ours.issues / theirs.issues],
        "occupancy": [waves(cpu, a) / waves(cpu, b) for a, b in pairs],
        "speed": [seconds / cpu_seconds(command, TIMED_RUNS)],
    }
    totals["unmodelled_loops"] += len(loops) - len(samples["loop_cycles"])
    totals["lost_loops"] += len(theirs.loops) - len(loops)
    totals["more_loop_scratch"] += sum(a.scratch > b.scratch for a, b in loops)
    totals["extra_scratch"] += sum(a[SCRATCH] - b[SCRATCH] for a, b in pairs)
    if options.run:
        kernels = run_both(options.swell, module, reference, obj, facts)
        equal = [kernel for kernel in kernels if kernel["verdict"] == "equal"]
        samples["executed"] = [b / a for a, b in (kernel["instructions"] for kernel in equal)]
        samples["modelled"] = [b / a for a, b in (kernel["cycles"] for kernel in equal)]
        totals["differ"] += sum(kernel["verdict"] == "differs" for kernel in kernels)
        totals["equal"] += len(equal)
        totals["kernels"] += len(pairs)
        totals["equal_loops"] += sum(kernel["name"] in theirs.loops for kernel in equal)
        totals["loops"] += len(theirs.loops)
    return {name: geometric_mean(values) for name, values in samples.items() if values}


def summarise(rows: list[dict[str, float]], totals: Counter[str]) -> Iterator[tuple[str, float]]:
    for name in FIGURES:
        if values := [row[name] for row in rows if name in row]:
            yield name, geometric_mean(values)
            if name in ("loop_issues", "loop_cycles", "modelled"):
                yield f"most_{name}", max(values)
            elif name == "speed":
                yield "least_speed", min(values)
    yield from ((name, totals[name]) for name in COUNTS)
    if totals["kernels"]:
        yield "differ", totals["differ"]
        yield "compared", totals["equal"] / totals["kernels"]
    if totals["loops"]:
        yield "compared_loops", totals["equal_loops"] / totals["loops"]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dir", type=lambda text: Path(text).resolve(), metavar="DIR")
    parser.add_argument("--swell", default="build/release/swell", metavar="PATH")
    parser.add_argument("--only", default="*", metavar="GLOB", help="module names to compile")
    parser.add_argument("--raw", action="store_true", help="give swell the unoptimised IR")
    parser.add_argument("--run", action="store_true", help="also run both builds, with swell diff")
    options = parser.parse_args()
    if options.dir.name not in REGISTER_FILES:
        parser.error(f"DIR must be named for one of {', '.join(REGISTER_FILES)}")
    if not (modules := sorted(options.dir.glob(f"{options.only}.ll"))):
        parser.error(f"{options.dir} has no such module")
    rows, totals = [], Counter[str]()
    print(f"{'':36}", *(f"{name:>11}" for name in FIGURES))
    for module in modules:
        try:
            with tempfile.TemporaryDirectory() as work:
                rows.append(measure(module, options, Path(work), totals))
        except Failure as error:
            print(f"FAIL {module.stem}: {error}", flush=True)
            continue
        cells = (f"{rows[-1][name]:11.2f}" if name in rows[-1] else " " * 11 for name in FIGURES)
        print(f"{module.stem:36.36}", *cells, flush=True)
    summary = (f"{name} {round(value, 2):g}" for name, value in summarise(rows, totals))
    print(f"{len(rows)} of {len(modules)} modules:", *summary)
    return int(len(rows) < len(modules) or totals["differ"] != 0)


if __name__ == "__main__":
    sys.exit(main())
