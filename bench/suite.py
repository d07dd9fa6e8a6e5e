#!/usr/bin/python3
"""Measures swell beside llc-22 in every way that docs/performance.md reports.

    suite.py run RUN.json --corpus DIR --triton DIR    measure, print the figures and save them
    suite.py show RUN.json                             print a saved run's figures
    suite.py diff OLD.json NEW.json                    what has changed for swell, by kernel
    suite.py chart RUN.json CHART.svg                  compile time against code quality

The folders are those that make_corpus.py and make_triton.py write. compare.py defines the figures.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from chart import draw
from code_object import REGISTER_FILES, TRIPLE, Failure
from compare import Result, compare, measure, ratios, start_up_seconds, summarise
from executed import COUNTS, count_cases, count_launches

FORMAT_VERSION = 1
CHARTED = "corpus/gfx1100"
# GlobalISel hands a function that it cannot compile to the usual selector.
OTHER_MODES = {
    "llc -O0": ["-O0"],
    "llc -global-isel": ["-O2", "-global-isel", "-global-isel-abort=0"],
}

Json = dict[str, Any]


def describe(result: Result) -> Json:
    code = result.code
    kernels = {
        name: {
            "issues": code.issues_by_function[name],
            "vgprs": kernel[".vgpr_count"],
            "scratch": kernel[".private_segment_fixed_size"],
        }
        for name, kernel in code.kernels.items()
    }
    totals = {
        "seconds": result.seconds,
        "bytes": code.size,
        "issues": code.issues,
        "cycles": code.cycles,
    }
    return totals | {"safe_pairs": code.pairs - code.unsafe_pairs, "kernels": kernels}


def time_passes(module: Path, options: argparse.Namespace) -> Iterator[tuple[str, float]]:
    """Each pass's share of the time."""
    flags = [f"-mtriple={TRIPLE}", f"-mcpu={options.mcpu}", "-filetype=null", "-time-passes"]
    log = subprocess.run(
        [options.swell, "llc", *flags, module], capture_output=True, text=True, check=True
    ).stderr
    for share, name in re.findall(r"([\d.]+)%  (?!total)(\S+)", log):
        yield name, float(share)


def measure_set(name: str, modules: list[Path], options: argparse.Namespace) -> Json:
    startup = start_up_seconds(options.mcpu)
    ours, theirs, rows, described = [], [], [], {}
    passes: dict[str, float] = {}
    for module in modules:
        print(f"{name}: {module.stem}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as work:
            mine, reference = compare(module, options, Path(work))
            results = {"swell": mine, "llc": reference}
            for mode, flags in OTHER_MODES.items() if name == CHARTED else ():
                command = ["llc-22", *flags, f"-mtriple={TRIPLE}", f"-mcpu={options.mcpu}"]
                try:
                    results[mode] = measure([*command, module], Path(work) / "other.o", options)
                except Failure as error:
                    print(f"{mode} is left out: {error}", file=sys.stderr)
        ours.append(mine)
        theirs.append(reference)
        rows.append(ratios(mine, reference, options.mcpu, startup))
        described[module.stem] = {key: describe(result) for key, result in results.items()}
        for step, share in time_passes(module, options):
            passes[step] = passes.get(step, 0) + share / len(modules)
    return {
        "figures": summarise(ours, theirs, rows, options.swell),
        "passes": passes,
        "modules": described,
    }


def measure_all(options: argparse.Namespace) -> Json:
    run: Json = {"format_version": FORMAT_VERSION, "compiled": {}, "executed": {}}
    for cpu in options.cpus.split(","):
        options.mcpu = cpu
        for kind, root in (("corpus", options.corpus), ("triton", options.triton)):
            if modules := sorted((root / cpu).glob(f"{options.only}.ll")) if root else []:
                run["compiled"][f"{kind}/{cpu}"] = measure_set(f"{kind}/{cpu}", modules, options)
        executed = {"cases": dict(count_cases(cpu, options.swell, options.only))}
        if options.triton:
            executed["triton"] = dict(
                count_launches(options.triton / cpu, options.swell, options.only)
            )
        run["executed"] |= {f"{kind}/{cpu}": found for kind, found in executed.items() if found}
    return run


def print_table(title: str, columns: dict[str, dict[str, float]]) -> None:
    print(f"\n{title:28}", *(f"{name:>15}" for name in columns))
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        print(f"{row:28}", *(f"{round(column.get(row, 0), 2):15g}" for column in columns.values()))


def show(run: Json) -> None:
    figures = {}
    for name, measured in run["compiled"].items():
        pairs: Counter[str] = Counter()
        for module in measured["modules"].values():
            pairs.update(
                {f"safe pairs, {side}": module[side]["safe_pairs"] for side in ("swell", "llc")}
            )
        figures[name] = measured["figures"] | pairs
    print_table("Compiled", figures)
    print_table(
        "Per cent of swell's time", {name: s["passes"] for name, s in run["compiled"].items()}
    )
    executed = {
        name: {
            key: geometric_mean(k["swell"][key] / k["llc"][key] for k in kernels.values())
            for key in COUNTS
        }
        for name, kernels in run["executed"].items()
    }
    print_table("Executed, swell over llc", executed)
    print("\nWhere swell loses most")
    for name, measured in run["compiled"].items():
        losses = {
            key: m["swell"]["cycles"] / m["llc"]["cycles"] for key, m in measured["modules"].items()
        }
        worst = sorted(losses, key=losses.__getitem__, reverse=True)[:3]
        print(f"{name:28}", ", ".join(f"{key} {losses[key]:.2f}" for key in worst))


def by_kernel(run: Json) -> dict[str, dict[str, int]]:
    kernels = {
        f"{name}/{module}/{kernel}": figures
        for name, measured in run["compiled"].items()
        for module, sides in measured["modules"].items()
        for kernel, figures in sides["swell"]["kernels"].items()
    }
    return kernels | {
        f"{name}/{kernel}": sides["swell"]
        for name, launches in run["executed"].items()
        for kernel, sides in launches.items()
    }


def diff(old: Json, new: Json) -> None:
    before, after = by_kernel(old), by_kernel(new)
    changes = []
    for name in before.keys() & after.keys():
        moved = {
            key: (was, after[name][key])
            for key, was in before[name].items()
            if was != after[name][key]
        }
        if moved:
            text = ", ".join(f"{key} {was} -> {now}" for key, (was, now) in moved.items())
            changes.append(
                (max((now + 1) / (was + 1) for was, now in moved.values()), f"{name}: {text}")
            )
    for _, line in sorted(changes, reverse=True):
        print(line)
    print(f"{len(changes)} kernels changed, of {len(before.keys() & after.keys())} in both runs")
    ratio = {
        name: {
            key: value / old["compiled"][name]["figures"][key]
            for key, value in measured["figures"].items()
            if old["compiled"][name]["figures"][key]
        }
        for name, measured in new["compiled"].items()
        if name in old["compiled"]
    }
    print_table("New over old", ratio)


def load(path: str) -> Json:
    run: Json = json.loads(Path(path).read_text())
    if run.get("format_version") != FORMAT_VERSION:
        sys.exit(f"{path} is not a run in format {FORMAT_VERSION}")
    return run


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run")
    run.add_argument("saved", type=Path, metavar="RUN.json")
    run.add_argument("--corpus", type=Path, metavar="DIR")
    run.add_argument("--triton", type=Path, metavar="DIR")
    run.add_argument("--cpus", default=",".join(REGISTER_FILES), metavar="A,B")
    run.add_argument("--swell", default="build/release/swell", metavar="PATH")
    run.add_argument("--only", default="*", metavar="GLOB", help="names of modules and cases")
    run.add_argument("--runs", type=int, default=1, help="timed runs of each compiler")
    commands.add_parser("show").add_argument("run", type=load)
    commands.add_parser("diff").add_argument("runs", type=load, nargs=2)
    chart = commands.add_parser("chart")
    chart.add_argument("run", type=load)
    chart.add_argument("chart", type=Path)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    if options.command == "run":
        run = measure_all(options)
        options.saved.write_text(json.dumps(run, indent=1))
        show(run)
    elif options.command == "show":
        show(options.run)
    elif options.command == "diff":
        diff(*options.runs)
    elif CHARTED in options.run["compiled"]:
        modules = list(options.run["compiled"][CHARTED]["modules"].values())
        title = f"{len(modules)} modules for gfx1100; large dots are geometric means"
        draw(title, modules, options.chart)
    else:
        sys.exit(f"the chart needs a run that has {CHARTED}")


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"suite.py: {failure}")
