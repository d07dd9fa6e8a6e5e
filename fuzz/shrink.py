"""Shrinks a failing kernel. The interpreter rejects any step that would make it undefined."""

import argparse
import re
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import harness
from ir_types import TYPE
from memory import UndefinedError

NAME = re.compile(r"[%@][\w.]+")
# Gives what a line may become, or None if it does not apply. An empty line is dropped.
Edit = Callable[[str], str | None]


def prune_blocks(lines: list[str]) -> list[str]:
    """Drops one function's unreachable blocks, and the phis' inputs from edges that are gone."""
    blocks: dict[str, list[str]] = {}
    for line in lines:
        if line.endswith(":"):
            body = blocks["%" + line[:-1]] = []
        else:
            body.append(line)
    reached = [next(iter(blocks))]
    edges: dict[str, list[str]] = {name: [] for name in blocks}
    for name in reached:
        for target in re.findall(r"label (%[\w.]+)", blocks[name][-1]):
            edges[target].append(name)
            if target not in reached:
                reached.append(target)
    kept = []
    for name in (name for name in blocks if name in reached):
        kept.append(name[1:] + ":")
        for line in blocks[name]:
            if " = phi " in line:
                inputs = {
                    source: value for value, source in re.findall(r"\[ (.*?), (%[\w.]+) \]", line)
                }
                pairs = ", ".join(f"[ {inputs[source]}, {source} ]" for source in edges[name])
                kept.append(f"{line[: line.index(' [')]} {pairs}")
            else:
                kept.append(line)
    return kept


def tidy(lines: list[str]) -> list[str]:
    """Removes what nothing reaches or uses."""
    text = "\n".join(line for line in lines if line)

    def function(match: re.Match[str]) -> str:
        if match[2] != "@test" and len(re.findall(match[2] + r"\b", text)) == 1:
            return ""
        body = prune_blocks(match[3].splitlines())
        uses = Counter(NAME.findall("\n".join(body)))
        for index, line in reversed(list(enumerate(body))):
            if (
                line.startswith("  %")
                and uses[line.split()[0]] == 1
                and not re.search("atomicrmw|cmpxchg|@callee", line)
            ):
                uses.subtract(NAME.findall(line))
                body[index] = ""
        return "\n".join([match[1], *filter(None, body), "}"])

    return re.sub(
        r"(define [^\n]*?(@\w+)\([^\n]*)\n(.*?)\n\}", function, text, flags=re.DOTALL
    ).splitlines()


def drop_effect(line: str) -> str | None:
    return "" if re.match(r"  (store|call|fence|%.*(atomicrmw|cmpxchg|@callee))", line) else None


def take_branch(index: int) -> Edit:
    def edit(line: str) -> str | None:
        targets = re.findall(r"label %[\w.]+", line)
        return f"  br {targets[index]}" if len(targets) > 1 else None

    return edit


def zero_operand(index: int) -> Edit:
    def edit(line: str) -> str | None:
        operands = list(
            re.finditer(
                r"((?!label|ptr)(?<![\w(])(?:<[^>]*>|i\d+|half|b?float|double) |\[ |\w, )%[vpa]\d+",
                line,
            )
        )
        if not line.startswith("  ") or index >= len(operands) or "phi ptr" in line:
            return None
        return line[: operands[index].end(1)] + "zeroinitializer" + line[operands[index].end() :]

    return edit


def skip_operation(line: str) -> str | None:
    match = re.match(
        rf"(  %\w+ =) (?:add|sub|mul|and|or|xor|shl|[al]shr|f(?:add|sub|mul)|select [^,]*,) "
        rf"({TYPE} %[\w.]+)",
        line,
    )
    return f"{match[1]} freeze {match[2]}" if match else None


EDITS = [
    take_branch(0),
    take_branch(-1),
    drop_effect,
    *map(zero_operand, (2, 1, 0)),
    skip_operation,
]


def symptom(text: str, level: str) -> str:
    try:
        fault = harness.find_fault(text, harness.interpret(text), level)
    except (UndefinedError, KeyError, subprocess.CalledProcessError):
        return ""
    return (
        "wrong"
        if fault.startswith("wrong")
        else re.sub(r"/\S+|[\w.]*\d\w*", "", fault.partition("\n")[0])
    )


def shrink(text: str, level: str) -> str:
    wanted = symptom(text, level)
    lines = text.splitlines()
    previous: list[str] = []
    while wanted and len(lines) != len(previous):
        previous = lines
        for edit in EDITS:
            span = len(lines)
            while span := min(span, sum(edit(line) is not None for line in lines) + 1) // 2:
                start = 0
                while chosen := [i for i, line in enumerate(lines) if edit(line) is not None][
                    start : start + span
                ]:
                    trial = tidy(
                        [edit(line) or "" if i in chosen else line for i, line in enumerate(lines)]
                    )
                    if symptom("\n".join(trial), level) == wanted:
                        lines = trial
                    else:
                        start += span
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("-O", dest="level", choices=["0", "2", "opt"], default="2")
    options = parser.parse_args()
    print(shrink(options.file.read_text(), "-O" + options.level), end="")


if __name__ == "__main__":
    main()
