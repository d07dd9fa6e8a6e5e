"""Runs every operation at many types on edge values, divergent and uniform, at both levels."""

import argparse
import random
import re
import sys
from collections.abc import Iterator, Sequence

import harness
import sweep_cases
from ir_types import Type, format_constant, pack
from sweep_cases import Case, Suite

import target

# A kernel that fails is split, down to the cases at fault.
CASES_PER_KERNEL = 64
# Constant operands need a kernel for each row, so only a few rows are tried that way.
ROWS_PER_CONSTANT_ROW = 32


def slot(kind: Type) -> int:
    return (kind.size + 15) // 16 * 16


def operand_rows(suite: Suite, count: int) -> list[list[int]]:
    rng = random.Random(suite.name)
    kind = suite.kind
    top = 1 << kind.bits - 1
    corners = [0, 1, top, top - 1, 2 * top - 1]
    rows = [
        [sum(x << i for i in range(0, kind.total_bits, kind.bits)) for x in (a, b, a)]
        for a in corners
        for b in corners
    ]
    while len(rows) < count:
        row = [pack(kind, harness.random_value(rng, kind))[0] for _ in "abc"]
        if rng.random() < 0.15:  # Operands that are nearly or wholly equal.
            row[1] = row[0] ^ rng.getrandbits(1) << rng.randrange(kind.total_bits)
        rows.append(row)
    return rows


def kernel(
    suite: Suite, cases: list[Case], rows: int, uniform: str, constants: Sequence[int] = ()
) -> str:
    """Row N's operands %a, %b and %c are `constants`, or scalar loads if `uniform` names them."""
    kind = suite.kind
    offset = sum(slot(case.result) for case in cases)
    stride = offset + sweep_cases.SPARE_BYTES
    groups, block = (rows, 1) if uniform else (1, rows)
    lines = [
        "%item = call i32 @llvm.amdgcn.workitem.id.x()",
        "%group = call i32 @llvm.amdgcn.workgroup.id.x()",
        "%row = add i32 %item, %group",
        f"%results = getelementptr [{stride} x i8], ptr addrspace(1) %out, i32 %row",
        f"%spare = getelementptr i8, ptr addrspace(1) %results, i32 {offset}",
    ]
    for index, name in enumerate("abc"):
        whole, exact = f"i{kind.size * 8}", f"i{kind.total_bits}"
        row = "%group" if name in uniform else "%row"
        lines += [
            f"%{name}.row = getelementptr [{3 * slot(kind)} x i8], ptr addrspace(1) %in, i32 {row}",
            f"%{name}.at = getelementptr i8, ptr addrspace(1) %{name}.row, "
            f"i32 {index * slot(kind)}",
        ]
        if constants:
            text = format_constant(Type(exact), constants[index])
            lines.append(f"%{name} = bitcast {exact} {text} to {kind}")
        elif whole == exact:
            lines.append(f"%{name} = load {kind}, ptr addrspace(1) %{name}.at, align 16")
        else:
            lines += [
                f"%{name}.bytes = load {whole}, ptr addrspace(1) %{name}.at, align 16",
                f"%{name}.bits = trunc {whole} %{name}.bytes to {exact}",
                f"%{name} = bitcast {exact} %{name}.bits to {kind}",
            ]
    offset = 0
    for index, case in enumerate(cases):
        body = [*case.lines, f"%p = getelementptr i8, ptr addrspace(1) %results, i32 {offset}"]
        body.append(f"store {case.result} %r, ptr addrspace(1) %p, align 16")
        lines += [re.sub(r"%([p-z])\b", rf"%\g<1>{index}", line) for line in body]
        offset += slot(case.result)
    return (
        f"; launch: groups={groups} block={block} out={stride * rows}\n{suite.globals}\n"
        "define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, "
        "ptr addrspace(1) noalias readonly %in) "
        f"{suite.attributes} {{\nentry:\n"
        + "".join(f"  {line}\n" for line in [*suite.setup, *lines])
        + "  ret void\n}\n"
    )


def compare(text: str, launch: harness.Launch, level: str, rows: list[list[int]], size: int) -> str:
    """If anything is wrong, shows the first result, of `size` bytes, in the row at fault."""
    try:
        got = harness.emulate(text, launch, level)
    except harness.ToolError as error:
        return str(error)
    for offset in launch.expected.differences(got):
        row, column = divmod(offset, len(got) // len(rows))
        span = slice(offset - column, offset - column + size)
        loose = launch.expected.loose.get(offset)
        expected = loose[1] if loose else launch.expected.data[span][::-1].hex()
        return f"{' '.join(map(hex, rows[row]))} gave {got[span][::-1].hex()}, not {expected}"
    return ""


def first_fault(suite: Suite, cases: list[Case], rows: list[list[int]]) -> str:
    def contents(chosen: list[list[int]]) -> bytes:
        size, bits = slot(suite.kind), suite.kind.total_bits
        junk = int.from_bytes(b"\xa5" * size) >> bits << bits  # It ends up above odd widths.
        return b"".join((x | junk).to_bytes(size, "little") for row in chosen for x in row)

    size = cases[0].result.size
    launch = harness.interpret(kernel(suite, cases, len(rows), ""), contents(rows))
    for uniform, level in [("", "-O2"), ("abc", "-O2"), ("b", "-O2"), ("", "-O0"), ("abc", "-O0")]:
        launch.groups, launch.block = (len(rows), 1) if uniform else (1, len(rows))
        if fault := compare(kernel(suite, cases, len(rows), uniform), launch, level, rows, size):
            return f"{level}, uniform operands '{uniform}': {fault}"
    for row in rows[::-ROWS_PER_CONSTANT_ROW]:
        text = kernel(suite, cases, 1, "", row)
        if fault := compare(text, harness.interpret(text, contents([row])), "-O2", [row], size):
            return f"-O2, constant operands: {fault}"
    return ""


def faults(suite: Suite, cases: list[Case], rows: list[list[int]]) -> Iterator[str]:
    fault = first_fault(suite, cases, rows)
    if fault and len(cases) == 1:
        yield f"{suite.name}: {'; '.join(cases[0].lines)}\n    {fault}"
    elif fault:
        yield from faults(suite, cases[: len(cases) // 2], rows)
        yield from faults(suite, cases[len(cases) // 2 :], rows)


def uses_flat_pointer(case: sweep_cases.Case) -> bool:
    return any(line.endswith(" to ptr") for line in case.lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites", nargs="?", default="", help="a pattern for the start of a suite's name"
    )
    parser.add_argument(
        "--rows", type=int, default=96, help="sets of operands for each case, up to 1024"
    )
    parser.add_argument("--only", default="", help="a pattern for the text of a case")
    options = parser.parse_args()
    total = failed = 0
    for suite in sweep_cases.suites():
        if not re.match(options.suites, suite.name):
            continue
        cases = [case for case in suite.cases if re.search(options.only, " ".join(case.lines))]
        cases = [case for case in cases if target.HAS_FLAT or not uses_flat_pointer(case)]
        rows = operand_rows(suite, options.rows)
        total += len(cases)
        for first in range(0, len(cases), CASES_PER_KERNEL):
            for fault in faults(suite, cases[first : first + CASES_PER_KERNEL], rows):
                print(fault, flush=True)
                failed += 1
    print(f"{total} cases, {failed} failed")
    sys.exit(bool(failed or not total))


if __name__ == "__main__":
    main()
