#!/usr/bin/python3
"""Plants faults in a copy of the tree, one at a time, and shows that swell-fuzz catches each.

Example: fuzz/programs/plant_faults.py allocator
"""

import argparse
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COPY = ROOT / "build/planted"
BATCH = 50
MOST_PROGRAMS = 5000


@dataclass
class Fault:
    part: str
    what: str
    file: str
    right: str
    wrong: str


FAULTS = [
    Fault(
        "poison",
        "A stride turns an `or disjoint` into a sum after a plain `or` was merged with it",
        "simplify/strides.cpp",
        "    if (hasSum && builder_.match(earlier.factor, G_OR)) {",
        "    if (hasSum && builder_.match(earlier.factor, G_OR))\n"
        "      function_.def(earlier.factor).opcode = G_ADD;\n"
        "    if (hasSum && builder_.match(earlier.factor, G_OR)) {",
    ),
    Fault(
        "poison",
        "Known bits trust the `nuw` of a subtraction that a plain one may be merged with",
        "analysis/known_bits.cpp",
        "  case G_SUB:\n    return sum(",
        "  case G_SUB:\n    if (inst.has(InstFlag::NoUnsignedWrap))\n"
        "      return Known::atMost(source(0).maximum());\n    return sum(",
    ),
    Fault(
        "pointers",
        "A flat pointer that may have left LDS or scratch is compared in 32 bits",
        "optimize/address_spaces.cpp",
        "return Fidelity::LowBits;",
        "return Fidelity::Ordered;",
    ),
    Fault(
        "optimizer",
        "An inlined callee works on a `byval` argument itself, and not on a copy",
        "optimize/walk_calls.cpp",
        "  if (!parameter.byValue)\n",
        "  if (!parameter.byValue || parameter.pointeeBytes != 0)\n",
    ),
    Fault(
        "optimizer",
        "Only a loop's stores of the same size are taken to overwrite a load",
        "optimize/memory_effects.cpp",
        "return mayAlias(store, read);",
        "return store.bits == read.bits && mayAlias(store, read);",
    ),
    Fault(
        "legalizer",
        "A division is not corrected when the remainder equals the divisor",
        "lower/legalize/division.cpp",
        "mir.compare(Predicate::Uge, remainder, y)",
        "mir.compare(Predicate::Ugt, remainder, y)",
    ),
    Fault(
        "legalizer",
        "A wide sum with overflow drops the carry between its dwords",
        "lower/legalize/integers.cpp",
        "mir.withCarry(opcode, a[i], b[i], carry)",
        "mir.withCarry(opcode, a[i], b[i], i == 0 ? carry : Value())",
    ),
    Fault(
        "masks",
        "A boolean phi keeps a lane's old bit",
        "controlflow/lane_masks.cpp",
        "  restrict(variable, variable, exec(), false);\n  add(",
        "  add(",
    ),
    Fault(
        "masks",
        "An OR is taken to hold only active lanes if one source does",
        "controlflow/lane_masks.cpp",
        "return source(1) && source(2);",
        "return source(1) || source(2);",
    ),
    Fault(
        "allocator",
        "A slot is given away while a loop still needs it",
        "regalloc/affinity.cpp",
        "blockEnd(loops[loop].last)",
        "blockEnd(loops[loop].header)",
    ),
    Fault(
        "allocator",
        "An edge's copies run in the other edge's lanes",
        "regalloc/parallel_copy.cpp",
        "kRestrict[dwords - 1][whenSet]",
        "kRestrict[dwords - 1][true]",
    ),
    Fault(
        "waits",
        "A load is counted as one older after each branch",
        "finalize/wait_scoreboard.cpp",
        "= clock.issued - entry.younger;",
        "= clock.issued - entry.younger - (entry.younger > 0);",
    ),
    Fault(
        "waits",
        "A join forgets the second edge's pending loads",
        "finalize/wait_scoreboard.cpp",
        "if (other.empty() || into == other)",
        "if (other.empty() || !into.empty())",
    ),
]
CATCHERS = {
    "wrong result": "lli's result",
    "at the allocation": "the allocation checker",
    "swell check": "swell check",
    "work-group": "the emulator",
}


def build() -> None:
    command = ["cmake", "--build", "--preset", "dev", "--target", "swell-fuzz"]
    done = subprocess.run(command, cwd=COPY, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"The copy does not build:\n{done.stdout}{done.stderr}")


def first_failure(programs: int) -> tuple[int, str] | None:
    """The seed, and what is said of it."""
    for first in range(0, programs, BATCH):
        command = [f"{COPY}/build/dev/swell-fuzz", "run", str(first), str(BATCH)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as fuzzer:
            if found := re.search(r"(?m)^seed (\d+) \(.*", fuzzer.communicate()[0]):
                return int(found[1]), found[0]
    return None


def is_caught(fault: Fault) -> bool:
    path = COPY / "src" / fault.file
    source = path.read_text()
    if source.count(fault.right) != 1:
        sys.exit(f"{fault.file} no longer has one '{fault.right}'")
    path.write_text(source.replace(fault.right, fault.wrong))
    try:
        build()
    finally:
        path.write_text(source)
    verdict = f"Not in {MOST_PROGRAMS} | "
    if failure := first_failure(MOST_PROGRAMS):
        seed, message = failure
        catcher = next((name for sign, name in CATCHERS.items() if sign in message), message)
        verdict = f"{seed} | {catcher}"
    print(f"| {fault.part} | {fault.what} | {verdict} |", flush=True)
    return failure is not None


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = list(dict.fromkeys(fault.part for fault in FAULTS))
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    chosen = parser.parse_args().parts or parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part '{unknown.pop()}'")
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(ROOT, COPY, ignore=shutil.ignore_patterns("build", ".*"))
    configure = ["cmake", "--preset", "dev", "-DSWELL_UNITY=ON"]
    subprocess.run(configure, cwd=COPY, capture_output=True, check=True)
    build()
    if failure := first_failure(BATCH):
        sys.exit(f"With no fault planted: {failure[1]}")
    print("| Part | Fault | First seed | Caught by |\n|---|---|---|---|")
    results = [is_caught(fault) for fault in FAULTS if fault.part in chosen]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
