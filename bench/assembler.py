#!/usr/bin/python3
"""Compares `swell as` with llvm-mc-22 on llc's assembly, and takes objects through `swell dis`.

For each module, the two relocatable objects must have the same sections, bytes, relocations and
symbols. So must what each assembler makes of `swell dis`'s text, in the sections that are loaded.
With --linked, ld.lld's object goes through `swell dis` and `swell as` too, and swell's own.
Times are the processor's, for the whole command. The exit status is 1 if anything differs, or if
swell is less than --require times as fast.

Example: bench/assembler.py ~/.cache/swell/corpus/gfx1100 ~/.cache/swell/hip/gfx942 --cache build/s
"""

import argparse
import re
import resource
import sys
import tempfile
from pathlib import Path

from code_object import TRIPLE, Failure, run
from same_objects import differences


def require_same(what: str, first: Path, second: Path, only_loaded: bool) -> None:
    if names := differences(first, second, only_loaded):
        raise Failure(f"{what} differs in {', '.join(names)[:200]}")


def seconds_of(*command: str | Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(*command)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def code_of(swell: Path, linked: Path) -> list[str]:
    """Its instructions, with each address that a linker chose replaced by what is there."""
    text = run(swell, "dis", linked)
    order: dict[str, str] = {}
    text = re.sub(r"\.L[0-9a-f]+", lambda m: order.setdefault(m[0], f".L{len(order)}"), text)
    return [line for line in text.splitlines() if re.match(r"\t[a-z]|\t\.(long|fill)", line)]


def check_linked(swell: Path, linked: Path, work: Path, is_ours: bool) -> None:
    run(swell, "dis", linked, "-o", work / "linked.s")
    run(swell, "as", work / "linked.s", "-o", work / "again.hsaco")
    if is_ours:
        for name, path in (("first", linked), ("second", work / "again.hsaco")):
            run(
                "llvm-objcopy-22", "-O", "binary", "-j", ".text", "-j", ".rodata", path, work / name
            )
        if (work / "first").read_bytes() != (work / "second").read_bytes():
            raise Failure("swell's loadable object differs after swell dis and swell as")
    elif code_of(swell, linked) != code_of(swell, work / "again.hsaco"):
        raise Failure("ld.lld's object differs after swell dis and swell as")


def measure(module: Path, options: argparse.Namespace, work: Path) -> tuple[float, float]:
    cpu, swell = module.parent.name, options.swell
    source = (options.cache or work) / f"{module.parent.parent.name}-{cpu}" / f"{module.stem}.s"
    if not source.exists():
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(run("llc-22", "-O2", f"-mcpu={cpu}", module, "-o", "-"))
    llvm_mc = ["llvm-mc-22", f"-triple={TRIPLE}", f"-mcpu={cpu}", "-filetype=obj"]
    ours, theirs, again = work / "swell.o", work / "llvm.o", work / "again.o"
    times = (
        seconds_of(swell, "as", "-c", source, "-o", ours),
        seconds_of(*llvm_mc, source, "-o", theirs),
    )
    require_same("the object", ours, theirs, False)
    if options.round_trip:
        run(swell, "dis", theirs, "-o", work / "again.s")
        for assembler in ([swell, "as", "-c"], llvm_mc):
            run(*assembler, work / "again.s", "-o", again)
            require_same(f"what {assembler[0]} makes of swell dis", again, theirs, True)
    if options.linked:
        run("ld.lld-22", "-shared", theirs, "-o", work / "lld.hsaco")
        check_linked(swell, work / "lld.hsaco", work, False)
        run(swell, "compile", module, "-o", work / "swell.hsaco")
        check_linked(swell, work / "swell.hsaco", work, True)
    return times


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", type=Path, nargs="+", help="folders of IR, named for a processor")
    parser.add_argument("--swell", type=Path, default=Path("build/release/swell"))
    parser.add_argument("--cache", type=Path, help="where llc's assembly is kept between runs")
    parser.add_argument("--only", default="", help="only modules whose name matches this")
    parser.add_argument("--no-round-trip", dest="round_trip", action="store_false")
    parser.add_argument("--linked", action="store_true")
    parser.add_argument("--require", type=float, default=10)
    options = parser.parse_args()
    passes = True
    with tempfile.TemporaryDirectory() as directory:
        for folder in options.sets:
            modules = [p for p in sorted(folder.glob("*.ll")) if re.search(options.only, p.stem)]
            times = []
            for module in modules:
                try:
                    times.append(measure(module, options, Path(directory)))
                except Failure as failure:
                    print(f"{module}: {failure}")
            if not times:
                sys.exit(f"{folder}: no module was measured")
            ours, theirs = (sum(column) for column in zip(*times, strict=True))
            print(
                f"{folder}: {len(times)} of {len(modules)} the same; swell {ours:.2f} s, "
                f"llvm-mc {theirs:.2f} s, {theirs / ours:.1f} times as fast",
                flush=True,
            )
            passes &= len(times) == len(modules) and theirs >= options.require * ours
    return 0 if passes else 1


if __name__ == "__main__":
    sys.exit(main())
