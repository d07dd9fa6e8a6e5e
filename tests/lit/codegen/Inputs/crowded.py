"""Kernels that need more registers than they may use, checked against the interpreter."""

import sys
from collections.abc import Iterator

import harness
from assembly import SNIPPETS


def kernel(attributes: str, body: list[str]) -> str:
    lines = [
        "%item = call i32 @llvm.amdgcn.workitem.id.x()",
        "%group = call i32 @llvm.amdgcn.workgroup.id.x()",
        "%results = getelementptr [2048 x i8], ptr addrspace(1) %out, i32 %item",
        *body,
        "ret void",
    ]
    return (
        "; launch: block=40 out=81920\n"
        "define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, "
        f"ptr addrspace(1) noalias %in) {attributes} {{\nentry:\n"
        + "".join(f"{line}\n" if line.endswith(":") else f"  {line}\n" for line in lines)
        + "}\n"
    )


def load(name: str, kind: str, index: str, offset: int) -> Iterator[str]:
    yield f"{name}.row = getelementptr i32, ptr addrspace(1) %in, i32 {index}"
    yield f"{name}.at = getelementptr i32, ptr addrspace(1) {name}.row, i32 {offset}"
    yield f"{name} = load {kind}, ptr addrspace(1) {name}.at, align 4"


def store(name: str, kind: str, offset: int) -> Iterator[str]:
    yield f"{name}.to = getelementptr i32, ptr addrspace(1) %results, i32 {offset}"
    yield f"store {kind} {name}, ptr addrspace(1) {name}.to, align 4"


def rotation(count: int, values: str, turns: str, step: int) -> list[str]:
    """A loop that only permutes its phis, so that its back edge has cycles of copies."""
    body = [line for i in range(count) for line in load(f"%first{i}", "i32", values, i)]
    body += [f"%few = and i32 {turns}, 3", "%limit = add i32 %few, 2", "br label %loop", "loop:"]
    for i in range(count):
        first = i if i % 7 == 0 else f"%first{i}"
        body.append(f"%v{i} = phi i32 [ {first}, %entry ], [ %v{(i + step) % count}, %loop ]")
    body += [
        "%turn = phi i32 [ 0, %entry ], [ %next, %loop ]",
        "%next = add i32 %turn, 1",
        "%again = icmp ult i32 %next, %limit",
        "br i1 %again, label %loop, label %done",
        "done:",
    ]
    return body + [line for i in range(count) for line in store(f"%v{i}", "i32", i)]


def tuples(live: int, index: str, kind: str) -> list[str]:
    """Wide loads, from addresses that stay live among other values."""
    body = [line for i in range(live) for line in load(f"%v{i}", "i32", index, 3 * i)]
    for i in range(0, live, 3):
        body.append(f"%index{i} = and i32 %v{i}, 63")
        body += load(f"%wide{i}", kind, f"%index{i}", 0)
    body += ["%some = icmp ne i32 %item, 5", "br i1 %some, label %use, label %done", "use:"]
    for i in range(0, live, 3):
        body += [*store(f"%wide{i}", kind, 2 * i), *load(f"%again{i}", "i32", f"%index{i}", 40)]
        body += store(f"%again{i}", "i32", 2 * i + 1)
    body += ["br label %done", "done:"]
    return body + [line for i in range(live) for line in store(f"%v{i}", "i32", 350 + i)]


def wide_operands(live: int) -> list[str]:
    """One instruction whose tuples fill nearly all the registers."""
    body = [line for i in range(live) for line in load(f"%v{i}", "i32", "%item", 3 * i)]
    operands = {"%octet": "<8 x i32>", "%pair": "i64", "%quad": "<4 x i32>"}
    for name, kind in reversed(operands.items()):
        body += load(name, kind, "%item", len(body))
    arguments = ", ".join(f"{kind} {name}" for name, kind in operands.items())
    body.append(f'%result = call <8 x i32> asm "", "=v,0,v,v"({arguments})')
    body += [*store("%result", "<8 x i32>", 100), *store("%octet", "<8 x i32>", 200)]
    return body + [line for i in range(live) for line in store(f"%v{i}", "i32", 2 * i)]


def bodies() -> Iterator[list[str]]:
    for count, step in [(14, 1), (15, 5), (16, 1), (40, 4), (130, 1), (300, 7)]:
        for values in ("%item", "%group"):
            for turns in ("%item", "%group"):
                yield rotation(count, values, turns, step)
    yield from map(wide_operands, range(0, 16, 3))
    yield [*rotation(20, "%item", "%item", 1), *(x.replace("%v", "%w") for x in wide_operands(3))]
    naming = [f"%named{i} = call i32 {SNIPPETS[i]}(i32 %item, i32 1)" for i in (3, 4, 5)]
    naming += [line for i in (3, 4, 5) for line in store(f"%named{i}", "i32", 300 + i)]
    yield [
        *rotation(70, "%group", "%item", 1),
        *naming,
        *(x.replace("%v", "%w") for x in wide_operands(3)),
    ]
    for live in (9, 20, 60):
        yield tuples(live, "%group", "<16 x i32>")
        yield tuples(live, "%item", "<4 x i32>")


def main() -> None:
    for attributes in ("", '"amdgpu-num-vgpr"="16" "amdgpu-num-sgpr"="24"'):
        for number, body in enumerate(bodies()):
            text = kernel(attributes, body)
            launch = harness.interpret(text)
            for level in harness.LEVELS:
                if fault := harness.find_fault(text, launch, level):
                    sys.exit(f"kernel {number} {attributes} {level}: {fault}")


if __name__ == "__main__":
    main()
