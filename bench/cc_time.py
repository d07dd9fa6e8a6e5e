#!/usr/bin/env python3
"""Times some of ggml's HIP sources with clang alone and through swell cc, in CPU seconds.

It takes the commands from a folder in which ggml_ops.py has built.
"""

import argparse
import os
import resource
import shlex
import subprocess
import tempfile
from pathlib import Path

SOURCES = (
    "mmq-instance-q4_k",
    "mmvq",
    "fattn-mma-f16-instance-ncols1_16-ncols2_4",
    "fattn-vec-instance-q4_0-q4_0",
    "softmax",
    "rope",
    "norm",
)


def used() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        before = used()
        subprocess.check_call([*command, "-w", "-o", "out", "-MF", "out.d"], cwd=folder)
        return used() - before


def show(name: str, clang: float, swell: float, host: float) -> None:
    shares = f"{swell / clang:8.0%} {(swell + host) / (clang + host):9.0%}"
    print(f"{name:42} {clang:6.2f} {swell:6.2f} {host:6.2f} {shares}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder of the build")
    parser.add_argument("--swell", type=os.path.abspath, default="build/release/swell")
    options = parser.parse_args()
    os.environ["SWELL_FALLBACK"] = "0"
    lines = subprocess.check_output(["ninja", "-C", options.work, "-t", "commands"], text=True)
    print(f"{'':42}  clang  swell   host   device with host")
    rows = []
    for name in SOURCES:
        line = next(line for line in lines.splitlines() if line.endswith(f"/{name}.cu"))
        clang = shlex.split(line)[2:]
        device = [*clang, "--cuda-device-only"]
        commands = device, [options.swell, "cc", *device], [*clang, "--cuda-host-only"]
        rows.append([seconds(command) for command in commands])
        show(name, *rows[-1])
    show("all", *map(sum, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
