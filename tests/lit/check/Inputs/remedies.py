"""Checks that `swell check` is silent on pieces of assembly, and is not once their remedy is gone.

Usage: remedies.py FILE SCRATCH_DIRECTORY. Each case of FILE becomes some functions:

    == what the case shows | processors, each perhaps with +wave64 or +noxnack
    instructions, with ';' between those on one line
    + the remedy
    - instructions that stand only where the remedy does not
    => text that the report must hold without the remedy

A case with no => must be silent as it is. A remedy of s_nop must also be the least that will do.
"""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

FEATURES = {"wave64": "+wavefrontsize64", "noxnack": "-xnack"}


def variants(lines: list[str]) -> list[tuple[str, list[str]]]:
    """The code of each function, and what must be said of it."""
    wanted = [line[3:] for line in lines if line.startswith("=> ")]
    code = [line for line in lines if not line.startswith(("=> ", "#"))]

    def keeping(mark: str) -> str:
        kept = (line.lstrip("+-") for line in code if line[:1] not in "+-" or line[:1] == mark)
        return "\n".join(kept).replace(";", "\n")

    found = [(keeping("+"), []), *([(keeping("-"), wanted)] if wanted else [])]
    for count in re.findall(r"^\+ s_nop ([1-9]\d*)$", "\n".join(code), re.MULTILINE):
        weaker = keeping("+").replace(f" s_nop {count}", f" s_nop {int(count) - 1}")
        found.append((weaker, ["put s_nop"]))
    return found


def check(target: str, functions: list[tuple[str, str, list[str]]], work: Path) -> list[str]:
    cpu, *settings = target.split("+")
    source = "".join(
        f".type f{number},@function\nf{number}:\n{code}\ns_endpgm\n.size f{number}, .-f{number}\n"
        for number, (_, code, _) in enumerate(functions)
    )
    assemble = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-filetype=obj"]
    assemble += [f"-mattr={FEATURES[name]}" for name in settings] + ["-o", str(work / "k.o")]
    subprocess.run(assemble, input=source, text=True, check=True)
    command = ["swell", "check", "--strict", str(work / "k.o")]
    command += ["--wave-size=64"] * ("wave64" in settings)
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert f"of {len(functions)} function" in result.stdout, result.stderr
    said: dict[int, str] = defaultdict(str)
    for finding in re.finditer(r".*\]\n  at \w+ \(f(\d+)\+.*\n(  .*\n)+", result.stdout):
        said[int(finding[1])] += finding[0]
    assert result.returncode == bool(said)
    return [
        f"{title}, on {target}: wanted {wanted or 'silence'}, got: {said[number]}"
        for number, (title, _, wanted) in enumerate(functions)
        if bool(said[number]) != bool(wanted) or not all(text in said[number] for text in wanted)
    ]


def main() -> int:
    work = Path(sys.argv[2])
    work.mkdir(parents=True, exist_ok=True)
    by_target: dict[str, list[tuple[str, str, list[str]]]] = defaultdict(list)
    cases = Path(sys.argv[1]).read_text().split("\n== ")[1:]
    for case in cases:
        heading, *lines = filter(None, case.splitlines())
        title, targets = heading.split(" | ")
        for target in targets.split():
            by_target[target] += [(title, code, wanted) for code, wanted in variants(lines)]
    found = [failure for item in by_target.items() for failure in check(*item, work)]
    print(*found, f"{len(cases)} cases, {len(found)} failures", sep="\n")
    return 1 if found or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
