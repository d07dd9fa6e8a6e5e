#!/usr/bin/env python3
"""Builds the HIP programs that check themselves, and runs each on AMD's runtime under swell exec.

A program is built once for each `// flags:` line that it has, or else at -O3. It must print PASS.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import toolchain

PROGRAMS = Path(__file__).resolve().parent / "programs"
SECONDS = 120


@dataclass(frozen=True)
class Build:
    source: Path
    flags: str
    cpu: str
    by_swell: bool
    exec_flags: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.source.stem} {self.flags} on {self.cpu}{' by swell' * self.by_swell}"


def run(command: list[str], folder: str) -> str:
    """Returns the output, or raises RuntimeError with it."""
    with subprocess.Popen(
        command,
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(timeout=SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output = process.communicate()[0] + "it did not end\n"
    if process.returncode != 0:
        raise RuntimeError(f"status {process.returncode} from {' '.join(command)}\n{output}")
    return output


def check(build: Build, swell: Path, rocm: toolchain.Rocm) -> bool:
    compiler = ["clang++-22", *rocm.compile_flags(build.cpu), *build.flags.split()]
    if build.by_swell:
        compiler[:0] = ["env", "SWELL_FALLBACK=0", str(swell), "cc"]
    try:
        with tempfile.TemporaryDirectory() as folder:
            run([*compiler, str(build.source), "-o", "program", *rocm.link_flags()], folder)
            runner = [str(swell), "exec", "--mcpu", build.cpu, *build.exec_flags, "--"]
            output = run([*runner, "./program"], folder)
        if "PASS" not in output.splitlines():
            raise RuntimeError(f"it did not print PASS\n{output}")
    except RuntimeError as error:
        print(f"FAIL {build}: {error}", flush=True)
        return False
    print(f"ok   {build}", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("swell", type=Path, help="the swell program")
    parser.add_argument("cpus", nargs="+", help="processors")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="GLOB", help="the programs")
    parser.add_argument("--cc", action="store_true", help="build through swell cc")
    parser.add_argument("--sanitize", action="store_true", help="and shuffle the waves")
    parser.add_argument("--runtime", default="6.3.3", help="the release of HIP's runtime")
    parser.add_argument("-j", type=int, default=os.cpu_count(), help="programs at a time")
    options = parser.parse_args()
    rocm = toolchain.install(options.runtime)
    builds = [
        Build(source, flags, cpu, options.cc, ("--sanitize", "--shuffle=1") * options.sanitize)
        for pattern in options.only
        for source in sorted(PROGRAMS.glob(f"{pattern}.hip"))
        for flags in re.findall(r"^// flags: (.*)", source.read_text(), re.MULTILINE) or ["-O3"]
        for cpu in options.cpus
    ]
    with ThreadPoolExecutor(options.j) as pool:
        passes = list(pool.map(lambda build: check(build, options.swell.resolve(), rocm), builds))
    print(f"{sum(passes)} of {len(passes)} passed")
    return 0 if passes and all(passes) else 1


if __name__ == "__main__":
    sys.exit(main())
