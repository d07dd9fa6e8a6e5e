#!/usr/bin/python3
"""Runs `swell diff` on every kernel of a corpus, with llc's build as the reference.

It prints each kernel that differs or is not compared, and then the totals. The exit status is 1 if
a kernel differs, or if fewer than --require per cent are compared.

Example: bench/diff_corpus.py ~/.cache/swell/corpus/gfx1100 --objects llc-objects/gfx1100
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from code_object import run

SUMMARY = re.compile(r"(\d+) equal, (\d+) different, (\d+) not compared; (\d+) of (\d+) instr")
TOTALS = ["equal", "different", "not compared", "ran", "instructions"]


def compare(module: Path, options: argparse.Namespace, work: Path) -> str:
    relocatable = (options.objects or work) / f"{module.stem}.o"
    if not relocatable.exists():
        relocatable.parent.mkdir(parents=True, exist_ok=True)
        # llc takes the object's header from -mcpu alone.
        if not (cpu := re.search(r'"target-cpu"="([^"]+)"', module.read_text())):
            sys.exit(f'{module} has no "target-cpu"')
        run("llc-22", "-O2", f"-mcpu={cpu[1]}", "-filetype=obj", module, "-o", relocatable)
    run("ld.lld-22", "-shared", relocatable, "-o", work / "llc.hsaco")
    command = [options.swell, "diff", work / "llc.hsaco", module]
    command += [f"--tries={options.tries}", f"--seed={options.seed}"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if not SUMMARY.search(result.stdout):
        sys.exit(f"{module}: swell diff exited {result.returncode}: {result.stderr}")
    return result.stdout


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="a folder of .ll files for one processor")
    parser.add_argument("--swell", type=Path, default=Path("build/release/swell"))
    parser.add_argument("--objects", type=Path, help="where llc's objects are kept between runs")
    parser.add_argument("--only", default="", help="only modules whose name matches this")
    parser.add_argument("--tries", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--require", type=float, default=90)
    parser.add_argument("--verbose", action="store_true", help="print the equal kernels too")
    options = parser.parse_args()
    modules = [p for p in sorted(options.corpus.glob("*.ll")) if re.search(options.only, p.stem)]
    if not modules:
        sys.exit(f"{options.corpus} has no such module")
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as directory:
        for module in modules:
            report = compare(module, options, Path(directory))
            *kernels, summary = re.findall(r"^\S.*\n(?:  .*\n)*", report, re.MULTILINE)
            totals.update(dict(zip(TOTALS, map(int, SUMMARY.findall(summary)[0]), strict=True)))
            for kernel in kernels:
                totals["racing"] += "races with itself" in kernel
                if options.verbose or ": equal on" not in kernel:
                    print(f"{module.stem}: {kernel}", end="", flush=True)
    kernel_count = totals["equal"] + totals["different"] + totals["not compared"]
    compared = 100 * (kernel_count - totals["not compared"]) / kernel_count
    print(", ".join(f"{totals[name]} {name}" for name in TOTALS[:3]), f"({compared:.1f}% compared)")
    print(f"{totals['racing']} race with themselves on some input")
    share = 100 * totals["ran"] / totals["instructions"]
    print(f"{totals['ran']} of swell's {totals['instructions']} instructions ran ({share:.1f}%)")
    return int(totals["different"] != 0 or compared < options.require)


if __name__ == "__main__":
    sys.exit(main())
