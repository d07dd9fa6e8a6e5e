#!/usr/bin/python3
"""Runs clang-tidy on each source file that has changed since it last passed.

A file has changed if it, a header of ours that it includes, or the linter has. Passes are
remembered by content in the user's cache, so the choice needs no base commit, and a machine with
no cache checks everything.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "swell/tidy"


@cache
def includes(path: Path, build: Path) -> list[Path]:
    folders = [path.parent, ROOT / "src", ROOT / "tests", ROOT / "include", build / "generated"]
    names = re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)
    return [folder / name for name in names for folder in folders if (folder / name).exists()]


def stamp(source: Path, build: Path, linter: bytes) -> Path:
    """The file whose presence says that this version of the source has passed."""
    digest = hashlib.sha256(linter)
    files = [source]
    for path in files:
        digest.update(path.read_bytes())
        files += [header for header in includes(path, build) if header not in files]
    return PASSED / digest.hexdigest()


def check(source: Path, passed: Path, build: Path) -> bool:
    command = [TIDY, "--quiet", f"-p={build}", str(source)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout + result.stderr, flush=True)
        return False
    passed.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with compile_commands.json")
    parser.add_argument("--all", action="store_true", help="check unchanged files too")
    options = parser.parse_args()
    build = options.build
    linter = subprocess.check_output([TIDY, "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    commands = json.loads((build / "compile_commands.json").read_text())
    sources = sorted({Path(command["file"]) for command in commands})
    stamps = {source: stamp(source, build, linter) for source in sources}
    changed = [source for source in sources if options.all or not stamps[source].exists()]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda source: check(source, stamps[source], build), changed))
    failed = results.count(False)
    print(f"clang-tidy: checked {len(changed)} of {len(sources)} files, {failed} with findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
