#!/usr/bin/python3
"""Gives `swell as` each instruction line of LLVM's test/MC/AMDGPU that llvm-mc-22 takes.

A line counts once for each processor and set of features that a RUN line of its file names, if
swell has that processor. Each line stands alone, so those that name a symbol are left out. The exit
status is 1 if any line gets other bytes than llvm-mc's, or fewer than --require per cent are taken.

Example: bench/assembler_lines.py llvm-project/llvm/test/MC/AMDGPU --cache build/mc-lines
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from code_object import run

# What llvm-mc prints for the line that follows each of ours.
MARKER = "s_nop 0x7abc"
SLOT_BYTES = 32
# swell reads both spellings of 16-bit registers at once.
FEATURES_OF_SYNTAX = {"+real-true16", "-real-true16"}

Target = tuple[str, str]


def lines_by_target(tests: Path, processors: set[str]) -> dict[Target, set[str]]:
    found: dict[Target, set[str]] = defaultdict(set)
    for path in sorted(tests.glob("*.s")):
        text = path.read_text(errors="replace")
        code = {re.split(r"//|;|#", line)[0].strip() for line in text.splitlines()}
        code = {line for line in code if re.fullmatch(r"[A-Za-z]\w*(\s[^=\\].*)?", line)}
        for command in re.findall(r"RUN:[^|\n]*llvm-mc([^|\n]*)", text):
            cpu = re.search(r"-mcpu[= ](\S+)", command)
            features = ",".join(re.findall(r'-mattr[= ]"?([^\s"]+)', command))
            if cpu and cpu[1] in processors:
                found[cpu[1], features] |= {line for line in code if "/*" not in line}
    return found


def ask_llvm(target: Target, lines: list[str]) -> dict[str, str]:
    """The bytes, in hexadecimal, of each line that llvm-mc takes."""
    command = ["llvm-mc-22", "-triple=amdgcn", f"-mcpu={target[0]}", f"-mattr={target[1]}"]
    source = "".join(f"{line}\n{MARKER}\n" for line in lines)
    output = subprocess.run(
        [*command, "-show-encoding"],
        input=source,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        check=False,
    ).stdout
    answers = re.split(MARKER + ".*\n", output)[:-1]
    if len(answers) != len(lines):
        sys.exit(f"llvm-mc gave {len(answers)} answers to {len(lines)} lines for {target}")
    taken = {}
    for line, answer in zip(lines, answers, strict=True):
        encoding = re.search(r"encoding: \[(.*)\]", answer)
        if encoding and "fixup A" not in answer:
            taken[line] = encoding[1].replace("0x", "").replace(",", "")
    return taken


def ask_swell(swell: Path, target: Target, lines: list[str], work: Path) -> dict[str, str]:
    """The bytes of each line, padded to its slot, or the message that refuses it."""
    features = ",".join(f for f in target[1].split(",") if f not in FEATURES_OF_SYNTAX)
    source, output = work / "lines.s", work / "lines.o"
    command = [str(swell), "as", str(source), "-c", "-o", str(output), f"-mcpu={target[0]}"]
    command += ["--error-limit=0"]
    command += [f"-mattr={features}"] * bool(features)

    def assemble(some: list[str]) -> str:
        source.write_text("".join(f"{line}\n.balign {SLOT_BYTES}, 0xee\n" for line in some))
        return subprocess.run(command, capture_output=True, text=True, check=False).stderr

    errors = re.findall(r"lines\.s:(\d+):\d+: (error: .*)", assemble(lines))
    answers = {lines[int(number) // 2]: message for number, message in errors}
    taken = [line for line in lines if line not in answers]
    if not taken:
        return answers
    if message := assemble(taken):
        return dict.fromkeys(lines, "error: " + message.splitlines()[0])
    run("llvm-objcopy-22", "--dump-section", f".text={work / 'text'}", output)
    code = (work / "text").read_bytes()
    for index, line in enumerate(taken):
        answers[line] = code[index * SLOT_BYTES : (index + 1) * SLOT_BYTES].hex()
    return answers


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tests", type=Path, help="LLVM 22's test/MC/AMDGPU")
    parser.add_argument("--swell", type=Path, default=Path("build/release/swell"))
    parser.add_argument("--cache", type=Path, help="where llvm-mc's answers are kept between runs")
    parser.add_argument("--only", default="", help="only processors whose name matches this")
    parser.add_argument("--log", type=Path, help="a file for each line that is refused or differs")
    parser.add_argument("--require", type=float, default=99)
    options = parser.parse_args()
    processors = set(re.findall(r"[\w-]+", run(options.swell, "targets")))
    total = refused = different = 0
    log = []
    with tempfile.TemporaryDirectory() as directory:
        cache = options.cache or Path(directory)
        cache.mkdir(parents=True, exist_ok=True)
        for target, lines in sorted(lines_by_target(options.tests, processors).items()):
            if not re.search(options.only, target[0]):
                continue
            kept = cache / f"{target[0]}{target[1]}.json"
            if not kept.exists():
                kept.write_text(json.dumps(ask_llvm(target, sorted(lines))))
            theirs = json.loads(kept.read_text())
            ours = ask_swell(options.swell, target, list(theirs), Path(directory)) if theirs else {}
            for line, code in theirs.items():
                total += 1
                if ours[line] != code.ljust(2 * SLOT_BYTES, "e"):
                    refused += ours[line].startswith("error")
                    different += not ours[line].startswith("error")
                    log.append(f"{' '.join(target)}\t{line}\t{code}\t{ours[line]}\n")
    if options.log:
        options.log.write_text("".join(log))
    share = 100 * (total - refused - different) / total
    print(f"{total} lines: {share:.3f}% get llvm-mc's bytes, {refused} refused, {different} differ")
    return 1 if different or share < options.require else 0


if __name__ == "__main__":
    sys.exit(main())
