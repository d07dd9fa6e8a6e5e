#!/usr/bin/python3
"""Shows how compile time and memory grow with the size of each awkward shape of program.

Each shape is compiled at 1, 10 and 100 times its size. The time is the whole process's CPU time,
the least of several runs, and the memory is its peak. The status is 1 if ten times the size ever
takes more than 13 times the time.

Example: bench/scaling.py switch phis --mcpu gfx942
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

MOST_GROWTH = 13
FACTORS = [1, 10, 100]
Lines = Iterator[str]


def kernel(body: Iterable[str], name: str = "k") -> Lines:
    """In the body, %x differs between lanes, %n does not, and %p is the lane's own address."""
    yield f"define amdgpu_kernel void @{name}(ptr addrspace(1) %out, i32 %n) {{"
    yield "entry:"
    yield "%item = call i32 @llvm.amdgcn.workitem.id.x()"
    yield "%p = getelementptr i32, ptr addrspace(1) %out, i32 %item"
    yield "%x = load i32, ptr addrspace(1) %p"
    yield from body
    yield "ret void\n}"


def load(name: str, index: int) -> Lines:
    yield f"{name}.p = getelementptr i32, ptr addrspace(1) %p, i32 {index * 64}"
    yield f"{name} = load i32, ptr addrspace(1) {name}.p"


def store(value: object) -> str:
    return f"store volatile i32 {value}, ptr addrspace(1) %p"


def long_block(size: int) -> Lines:
    yield "%v0 = add i32 %x, %n"
    for i in range(size):
        yield from load(f"%a{i}", i)
        yield f"%m{i} = mul i32 %v{i}, %a{i}"
        yield f"%v{i + 1} = xor i32 %m{i}, %v{i // 8 * 8}"
        yield f"store i32 %v{i + 1}, ptr addrspace(1) %a{i}.p"


def early_exits(size: int) -> Lines:
    """Each hangs on one step more of one chain of values."""
    yield "%v0 = add i32 %x, %n"
    for i in range(size):
        yield f"%v{i + 1} = mul i32 %v{i}, %n\n%c{i} = icmp eq i32 %v{i + 1}, {i}"
        yield f"br i1 %c{i}, label %exit, label %next{i}\nnext{i}:\n{store(i)}"
    yield "br label %exit\nexit:"


def many_blocks(size: int) -> Lines:
    """Diamonds in a row, uniform and divergent by turns."""
    yield "%v0 = add i32 %x, %n"
    for i in range(size):
        yield f"%c{i} = icmp ult i32 {f'%v{i}' if i % 2 else '%n'}, {i}"
        yield f"br i1 %c{i}, label %then{i}, label %else{i}"
        yield f"then{i}:\n%a{i} = mul i32 %v{i}, {i}\n{store(f'%a{i}')}\nbr label %join{i}"
        yield f"else{i}:\n%b{i} = load volatile i32, ptr addrspace(1) %p\nbr label %join{i}"
        yield f"join{i}:\n%v{i + 1} = phi i32 [ %a{i}, %then{i} ], [ %b{i}, %else{i} ]"
    yield store(f"%v{size}")


def nested_branches(size: int) -> Lines:
    for i in range(size):
        yield f"%v{i} = load volatile i32, ptr addrspace(1) %p"
        yield f"%c{i} = icmp ne i32 %v{i}, {i}"
        yield f"br i1 %c{i}, label %then{i}, label %join{i}\nthen{i}:"
    for i in reversed(range(size)):
        yield f"br label %join{i}\njoin{i}:\n{store(i)}"


def nested_loops(size: int) -> Lines:
    yield "br label %head0"
    for i in range(size):
        before = f"%head{i - 1}" if i else "%entry"
        yield f"head{i}:\n%i{i} = phi i32 [ 0, {before} ], [ %next{i}, %latch{i} ]"
        yield f"br label %{f'head{i + 1}' if i + 1 < size else f'latch{i}'}"
    for i in reversed(range(size)):
        yield f"latch{i}:\n{store(f'%i{i}')}\n%next{i} = add i32 %i{i}, 1"
        yield f"%c{i} = icmp ult i32 %next{i}, {'%x' if i % 2 else '%n'}"
        yield f"br i1 %c{i}, label %head{i}, label %{f'latch{i - 1}' if i else 'end'}"
    yield "end:"


def switch(size: int) -> Lines:
    yield "switch i32 %x, label %end ["
    yield from (f"i32 {3 * i}, label %case{i}" for i in range(size))
    yield "]"
    for i in range(size):
        yield f"case{i}:\n%v{i} = mul i32 %x, {i + 3}\n{store(i)}\nbr label %end"
    inputs = "".join(f", [ %v{i}, %case{i} ]" for i in range(size))
    yield f"end:\n%v = phi i32 [ 0, %entry ]{inputs}\n{store('%v')}"


def many_phis(size: int) -> Lines:
    """A loop in which each value takes its neighbour's place."""
    yield "br label %loop\nloop:"
    for i in range(size):
        yield f"%v{i} = phi i32 [ {i if i else '%x'}, %entry ], [ %w{(i + 1) % size}, %loop ]"
    yield from (f"%w{i} = add i32 %v{i}, %x" for i in range(size))
    yield f"{store('%v0')}\n%c = icmp ult i32 %v0, %n\nbr i1 %c, label %loop, label %end\nend:"


def irreducible(size: int) -> Lines:
    """One cycle that can be entered at each of its blocks."""
    yield "switch i32 %x, label %end ["
    yield from (f"i32 {i}, label %node{i}" for i in range(size))
    yield "]"
    for i in range(size):
        before = (i - 1) % size
        yield f"node{i}:\n%v{i} = phi i32 [ %x, %entry ], [ %w{before}, %node{before} ]"
        yield f"%w{i} = add i32 %v{i}, {i}\n{store(f'%w{i}')}\n%c{i} = icmp ult i32 %w{i}, %n"
        yield f"br i1 %c{i}, label %node{(i + 1) % size}, label %end"
    yield "end:"


def small_irreducibles(size: int) -> Lines:
    """Cycles of two entries, in a row."""
    for i in range(size):
        yield f"%c{i} = icmp ult i32 %x, {i}\nbr i1 %c{i}, label %a{i}, label %b{i}"
        for this, other in [("a", "b"), ("b", "a")]:
            yield f"{this}{i}:\n%v{this}{i} = load volatile i32, ptr addrspace(1) %p"
            yield f"%c{this}{i} = icmp eq i32 %v{this}{i}, %n"
            yield f"br i1 %c{this}{i}, label %{other}{i}, label %end{i}"
        yield f"end{i}:"


def live_values(size: int) -> Lines:
    """All are live through a branch for every ten of them."""
    for i in range(size):
        yield f"%v{i} = load volatile i32, ptr addrspace(1) %p"
    yield from many_branches(size // 10)
    yield from (store(f"%v{i}") for i in range(size))


def many_branches(count: int) -> Lines:
    for i in range(count):
        yield f"%c{i} = icmp ult i32 %x, {i}\nbr i1 %c{i}, label %then{i}, label %join{i}"
        yield f"then{i}:\n{store(i)}\nbr label %join{i}\njoin{i}:"


def many_kernels(size: int) -> Lines:
    for i in range(size):
        yield from kernel(many_branches(2), f"k{i}")


def in_kernel(body: Callable[[int], Lines]) -> Callable[[int], Lines]:
    return lambda size: kernel(body(size))


# Each with its smallest size.
SHAPES: dict[str, tuple[Callable[[int], Lines], int]] = {
    "long-block": (in_kernel(long_block), 300),
    "many-blocks": (in_kernel(many_blocks), 100),
    "early-exits": (in_kernel(early_exits), 100),
    "nested-branches": (in_kernel(nested_branches), 40),
    "nested-loops": (in_kernel(nested_loops), 30),
    "switch": (in_kernel(switch), 100),
    "phis": (in_kernel(many_phis), 200),
    "irreducible": (in_kernel(irreducible), 30),
    "small-irreducibles": (in_kernel(small_irreducibles), 50),
    "live-values": (in_kernel(live_values), 200),
    "kernels": (many_kernels, 50),
}


def measure(command: list[str], runs: int) -> tuple[float, float]:
    """Milliseconds and megabytes. `time` starts it, as a child of Python inherits Python's peak."""
    results = []
    for _ in range(runs):
        process = subprocess.Popen(command)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(command)} failed")
        results.append(usage.ru_utime + usage.ru_stime)
    report = subprocess.run(["time", "-f%M", *command], capture_output=True, check=True).stderr
    return 1000 * min(results), int(report.split()[-1]) / 1000


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shapes", nargs="*", help=f"of {', '.join(SHAPES)}; by default all")
    parser.add_argument("--swell", default=f"{Path(__file__).parents[1]}/build/release/swell")
    parser.add_argument("--command", default="compile", choices=["compile", "report"])
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("-O", default="2", dest="level")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--print", type=int, metavar="FACTOR", help="only print the IR")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"there is no shape '{unknown.pop()}'")

    def module(name: str, factor: int) -> str:
        write, size = SHAPES[name]
        return "\n".join([*write(size * factor), "declare i32 @llvm.amdgcn.workitem.id.x()\n"])

    if options.print:
        print(*(module(name, options.print) for name in options.shapes))
        return 0
    print("| Shape | Size | ms at 1, 10, 100 times | Growth | MB |\n|---|---|---|---|---|")
    is_linear = True
    with tempfile.NamedTemporaryFile(suffix=".ll") as file:
        command = [options.swell, options.command, file.name, f"-mcpu={options.mcpu}"]
        command += [f"-O{options.level}", "-o", os.devnull]
        for name in options.shapes or SHAPES:
            costs = []
            for factor in FACTORS:
                Path(file.name).write_text(module(name, factor))
                costs.append(measure(command, options.runs))
            times, memory = zip(*costs, strict=True)
            growth = [times[1] / times[0], times[2] / times[1]]
            is_linear &= max(growth) <= MOST_GROWTH
            cells = [", ".join(f"{x:.1f}" for x in row) for row in (times, growth, memory)]
            print(f"| {name} | {SHAPES[name][1]} | {' | '.join(cells)} |", flush=True)
    return 0 if is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
