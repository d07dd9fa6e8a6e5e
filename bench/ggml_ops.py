#!/usr/bin/env python3
"""Builds the HIP back end of llama.cpp's ggml through swell cc, with no fallback, and runs its own
test-backend-ops under swell exec, one operation at a time.

The source is vendor/llama.cpp in the source package of llama-cpp-python 0.3.36.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests/hip"))
import toolchain  # noqa: E402


def build(options: argparse.Namespace) -> None:
    rocm = toolchain.install()
    flags = rocm.cmake_flags(options.mcpu)
    flags += [f"-DCMAKE_HIP_COMPILER_LAUNCHER={options.swell};cc", f"-DLLAMA={options.source}"]
    flags += ["-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_COMPILER=clang++-22"]
    flags += [f"-DCMAKE_PREFIX_PATH={HERE / 'ggml'}", "-DCMAKE_BUILD_TYPE=Release"]
    flags += ["-DGGML_HIP=ON", "-DGGML_OPENMP=OFF", "-DGGML_CCACHE=OFF"]
    # The stand-in for hipBLAS waits for its stream, which a graph cannot capture.
    flags.append("-DGGML_HIP_GRAPHS=OFF")
    subprocess.run(
        ["cmake", "-GNinja", "-S", HERE / "ggml", "-B", options.work, *flags], check=True
    )
    environment = {**os.environ, "SWELL_FALLBACK": "0"}
    subprocess.run(
        ["ninja", "-C", options.work, "-k0", f"-j{options.j}"], env=environment, check=True
    )
    os.environ["LD_LIBRARY_PATH"] = str(rocm.libraries)


def test(operation: str, options: argparse.Namespace) -> bool:
    """An operation passes if none of its cases fails in the time allowed, and at least one ends."""
    name, _, pattern = operation.partition(":")
    command = ["timeout", str(options.seconds), "stdbuf", "-oL", options.swell, "exec"]
    command += ["--mcpu", options.mcpu, "--", options.work / "test-backend-ops", "-b", "ROCm0"]
    command += ["-o", name, *(["-p", pattern] if pattern else [])]
    start = time.monotonic()
    with (options.work / f"{name}.log").open("w+") as log:
        status = subprocess.run(command, stdout=log, stderr=log, check=False).returncode
        log.seek(0)
        output = re.sub(r"\x1b\[[\d;]*m", "", log.read())
    good, bad = (len(re.findall(rf"\): .*{word}$", output, re.M)) for word in ("OK", "FAIL"))
    ending = {0: "", 124: ", and then the time ran out"}.get(status, f", status {status}")
    passed = good > 0 and bad == 0 and status in (0, 124)
    verdict = "ok  " if passed else "none" if good + bad + status == 0 else "FAIL"
    seconds = time.monotonic() - start
    print(
        f"{verdict} {operation}: {good} right, {bad} wrong in {seconds:.1f} s{ending}", flush=True
    )
    return verdict != "FAIL"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=os.path.abspath, help="the folder of llama.cpp")
    parser.add_argument("work", type=Path, help="a folder for the build and the logs")
    parser.add_argument("operations", nargs="*", metavar="OP[:REGEX]", help="default: all")
    parser.add_argument("--swell", type=os.path.abspath, default="build/release/swell")
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("--seconds", type=float, default=60, help="for each operation")
    parser.add_argument("-j", type=int, default=os.cpu_count(), help="compiles at a time")
    options = parser.parse_args()
    build(options)
    listing = subprocess.check_output([options.work / "test-backend-ops", "--list-ops"], text=True)
    operations = options.operations or re.findall(r"^  ([A-Z][A-Z_0-9]+)$", listing, re.M)
    results = [test(operation, options) for operation in operations]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
