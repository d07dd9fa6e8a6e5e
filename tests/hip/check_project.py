#!/usr/bin/env python3
"""Installs a build, and with that copy builds a CMake HIP project through swell-cc and ccache, and
runs it. The second build must come from the cache."""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

import toolchain

CPU = "gfx942"


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with SWELL_LIBRARIES")
    build = parser.parse_args().build
    flags = toolchain.install().cmake_flags(CPU)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        output("cmake", "--install", build, "--prefix", work / "installed")
        os.environ["PATH"] = f"{work}/installed/bin:{os.environ['PATH']}"
        os.environ |= {"SWELL_FALLBACK": "0", "CCACHE_DIR": str(work / "ccache")}
        flags += ["-DCMAKE_HIP_COMPILER_LAUNCHER=swell-cc;ccache", "-DCMAKE_BUILD_TYPE=Release"]
        output("cmake", "-GNinja", "-S", Path(__file__).parent / "project", "-B", work, *flags)
        for _ in range(2):
            output("cmake", "--build", work, "--clean-first")
            for program in work / "symbols", work / "grid_sync":
                assert re.search(rb"swell \d+\.\d+", program.read_bytes())
                assert output("swell", "exec", program) == "PASS\n"
        hits = re.findall(r"_cache_hit\t(\d+)", output("ccache", "--print-stats"))
        assert sum(map(int, hits)) == 2, hits
    print("the installed launcher builds the project")


if __name__ == "__main__":
    main()
