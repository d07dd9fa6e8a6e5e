#!/usr/bin/env python3
"""Times `swell run` on the kernels of emulator_speed.cl, as whole processes, on one thread and all.

With --baseline it times another build too, and checks that both give the same bytes.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).resolve().with_suffix(".cl")
ITEMS, BLOCK = 512 * 512, 256


def measure(command: list[str], runs: int, work: Path) -> tuple[float, bytes]:
    """The least wall time in milliseconds, and the result."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, cwd=work)
        times.append(time.perf_counter() - start)
    return 1000 * min(times), (work / "arg1.npy").read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--swell", type=Path, default=Path("build/release/swell"))
    parser.add_argument("--baseline", type=Path, metavar="SWELL")
    parser.add_argument("--mcpu", choices=("gfx942", "gfx1100"), default="gfx1100")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    swell = str(options.swell.resolve())
    builds = {"1 thread": [swell, "run", "-j1"], "all": [swell, "run"]}
    if options.baseline:
        builds["baseline"] = [str(options.baseline.resolve()), "run"]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        halves = np.random.default_rng(1).uniform(-1, 1, 2 * ITEMS).astype(np.float16)
        np.save(work / "in.npy", halves.view(np.uint32))
        to_ir = SOURCE.parent.parent / "scripts/opencl-to-ir"
        subprocess.run([to_ir, f"-mcpu={options.mcpu}", SOURCE, "-o", work / "k.ll"], check=True)
        subprocess.run([swell, "compile", work / "k.ll"], check=True)
        names = re.findall(r"^KERNEL\((\w+)\)", SOURCE.read_text(), re.MULTILINE)
        print(f"{'milliseconds':16}", *(f"{build:>9}" for build in builds))
        for name, groups in [("copy", 1), *((name, ITEMS // BLOCK) for name in names)]:
            launch = ["k.hsaco", f"--kernel={name}", f"--grid={groups}", f"--block={BLOCK}"]
            launch += ["--arg=in.npy", "--arg=in.npy", "--out=."]
            rows = [measure([*build, *launch], options.runs, work) for build in builds.values()]
            label = name if groups > 1 else "one group"
            print(f"{label:16}", *(f"{elapsed:9.1f}" for elapsed, _ in rows), flush=True)
            if len({result for _, result in rows}) != 1:
                sys.exit(f"{name}: the results differ")


if __name__ == "__main__":
    main()
