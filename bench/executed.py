"""Runs swell's and llc's builds of a kernel on the emulator, and reads what each executed."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from code_object import TRIPLE, run

CASES = Path(__file__).resolve().parent.parent / "tests/kernels"
sys.path.append(str(CASES))
from case_format import find_cases, load_case  # noqa: E402
from check_case import LLC_FAULTS, launch_flags, make_ir  # noqa: E402

COUNTS = ["instructions", "memory_instructions", "cycles"]

Counts = dict[str, dict[str, int]]
"""By compiler, then by the names in COUNTS."""


def count(ir: Path, launch: list[str], cpu: str, swell: str, work: Path) -> Counts:
    counts = {}
    for name, compiler in (("swell", [swell, "llc"]), ("llc", ["llc-22"])):
        obj, loadable, stats = work / "code.o", work / "code.hsaco", work / "stats.json"
        run(*compiler, "-O2", f"-mtriple={TRIPLE}", f"-mcpu={cpu}", "-filetype=obj", ir, "-o", obj)
        run("ld.lld-22", "-shared", obj, "-o", loadable)
        run(swell, "run", loadable, *launch, f"--stats={stats}")
        found = json.loads(stats.read_text())
        counts[name] = {key: found[key] for key in COUNTS}
    return counts


def count_cases(cpu: str, swell: str, only: str) -> Iterator[tuple[str, Counts]]:
    for case in map(load_case, find_cases(CASES, only)):
        if case.name not in LLC_FAULTS:
            with tempfile.TemporaryDirectory() as folder:
                work = Path(folder)
                yield (
                    case.name,
                    count(make_ir(case, work, cpu), launch_flags(case, work), cpu, swell, work),
                )


def count_launches(folder: Path, swell: str, only: str) -> Iterator[tuple[str, Counts]]:
    """For a processor's folder from make_triton.py."""
    for launch in sorted(folder.glob(f"{only}.json")):
        flags = json.loads(launch.read_text())
        with tempfile.TemporaryDirectory() as work:
            yield (
                launch.stem,
                count(launch.with_suffix(".ll"), flags, folder.name, swell, Path(work)),
            )
