#!/usr/bin/python3
"""Builds csmith's programs as kernels, and compares their checksums with the host's.

swell gets each program twice: as clang writes it at -O2 before any LLVM pass, and at -O0.

Example: fuzz/csmith/campaign.py 0 1000 -j 2
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import numpy as np

PROCESSORS = ["gfx701", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"]
STYLES = {"raw": ["-O2", "-Xclang", "-disable-llvm-passes"], "O0": ["-O0"]}
CLANG = ["clang-22", "-w", f"-I{Path(__file__).resolve().parent}", "-I/usr/include/csmith"]
# The host counts basic blocks, so the programs that are skipped are the same on every machine.
MOST_BLOCKS = 1_000_000
TOO_LONG = 77
# Far more than any block needs. A kernel that reaches the limit is a failure, and is not skipped.
INSTRUCTIONS_PER_BLOCK = 400
TIME_LIMIT_SECONDS = 900


class Verdict(Enum):
    PASSED = "passed"
    SKIPPED = f"skipped for running over {MOST_BLOCKS} blocks on the host"
    NO_REFERENCE = "with no result from the host"
    BY_LLVM = "confirmed only by LLVM's build"
    FAILED = "failed"


class ToolError(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class Trial:
    seed: int
    cpu: str
    swell: Path
    folder: Path

    def run(self, *command: str | Path) -> str:
        name = Path(command[0]).name
        try:
            done = subprocess.run(
                command,
                cwd=self.folder,
                capture_output=True,
                text=True,
                timeout=TIME_LIMIT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise ToolError(f"{name} did not end") from None
        if done.returncode:
            message = done.stderr.strip().partition("\n")[0]
            raise ToolError(f"{name} gave status {done.returncode}: {message}", done.returncode)
        return done.stdout

    def on_host(self) -> int:
        limits = [f"-DMOST_BLOCKS={MOST_BLOCKS}", f"-DTOO_LONG={TOO_LONG}"]
        counting = ["-fsanitize-coverage=trace-pc,no-prune", "-fno-sanitize-link-runtime"]
        self.run(*CLANG, *limits, *counting, "program.c", "-o", "host")
        return int(self.run("./host"))

    def emulate(self, code: str) -> int:
        np.save(self.folder / "out.npy", np.zeros(1, np.uint64))
        launch = ["--kernel=test", "--grid=1", "--block=1", "--arg=out.npy", "--out=."]
        limit = f"--max-instructions={MOST_BLOCKS * INSTRUCTIONS_PER_BLOCK}"
        self.run(self.swell, "run", code, *launch, limit)
        return int(np.load(self.folder / "arg0.npy")[0])

    def by_swell(self, style: str) -> int:
        target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={self.cpu}", "-nogpulib", "-ffreestanding"]
        self.run(*CLANG, *target, *STYLES[style], "-S", "-emit-llvm", "program.c", f"-o{style}.ll")
        self.run(
            self.swell, "compile", "-verify-machineinstrs", f"{style}.ll", "-o", f"{style}.hsaco"
        )
        return self.emulate(f"{style}.hsaco")

    def by_llvm(self, style: str) -> int | None:
        try:
            self.run("opt-22", "-O2", f"{style}.ll", "-o", "llvm.bc")
            self.run("llc-22", "-filetype=obj", "llvm.bc", "-o", "llvm.o")
            self.run("ld.lld-22", "-shared", "llvm.o", "-o", "llvm.hsaco")
            return self.emulate("llvm.hsaco")
        except ToolError:
            return None

    def judge(self) -> tuple[Verdict, str]:
        self.run("csmith", "--no-argc", "--seed", str(self.seed), "-o", "program.c")
        try:
            expected = self.on_host()
        except ToolError as error:
            is_long = error.status == TOO_LONG
            return (Verdict.SKIPPED, "") if is_long else (Verdict.NO_REFERENCE, str(error))
        outcome = Verdict.PASSED, ""
        for style in STYLES:
            try:
                found = self.by_swell(style)
            except ToolError as error:
                return Verdict.FAILED, f"{style}.ll: {error}"
            difference = f"{style}.ll: the checksum is {found:#x}, not {expected:#x}"
            if found != expected and found != self.by_llvm(style):
                return Verdict.FAILED, difference
            if found != expected:
                outcome = Verdict.BY_LLVM, difference
        return outcome


def attempt(seed: int, options: argparse.Namespace) -> Verdict:
    cpu = options.mcpu or PROCESSORS[seed % len(PROCESSORS)]
    with tempfile.TemporaryDirectory() as folder:
        verdict, message = Trial(seed, cpu, options.swell, Path(folder)).judge()
        if message:
            print(f"seed {seed} ({cpu}): {verdict.value}: {message}", flush=True)
        if message and options.keep:
            shutil.copytree(folder, options.keep / str(seed), dirs_exist_ok=True)
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many seeds")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("--swell", default="swell", help="the program; by default on the path")
    parser.add_argument("--mcpu", help=f"by default the seeds take turns on {' '.join(PROCESSORS)}")
    parser.add_argument("--keep", type=Path, help="a folder for the files of each seed listed")
    options = parser.parse_args()
    for tool in (options.swell, "csmith", "clang-22"):
        if not shutil.which(tool):
            parser.error(f"cannot find {tool}")
    options.swell = Path(str(shutil.which(options.swell))).absolute()
    with ThreadPoolExecutor(options.jobs) as pool:
        seeds = range(options.first, options.first + options.count)
        tally = Counter(pool.map(lambda seed: attempt(seed, options), seeds))
    print(f"{options.count} programs: " + ", ".join(f"{tally[x]} {x.value}" for x in Verdict))
    return 1 if tally[Verdict.FAILED] or not tally[Verdict.PASSED] else 0


if __name__ == "__main__":
    sys.exit(main())
