"""Writes a case for each atomic operation, type and address space, and checks them all.

Each work-item updates a cell that holds x with the operand y. It returns the old value, which the
atomic gave, and the new one. Operations whose order does not matter also meet on one cell.
"""

import sys
from pathlib import Path

from differential import check

INTEGER = {
    "xchg": "y",
    "add": "x + y",
    "sub": "x - y",
    "and": "x & y",
    "nand": "~(x & y)",
    "or": "x | y",
    "xor": "x ^ y",
    "max": "where(signed(x) > signed(y), x, y)",
    "min": "where(signed(x) < signed(y), x, y)",
    "umax": "np.maximum(x, y)",
    "umin": "np.minimum(x, y)",
    "uinc_wrap": "where(x >= y, x - x, x + 1)",
    "udec_wrap": "where((x == 0) | (x > y), y, x - 1)",
    "usub_cond": "where(x >= y, x - y, x)",
    "usub_sat": "x - np.minimum(x, y)",
}
FLOAT = {
    "xchg": "y",
    "fadd": "x + y",
    "fsub": "x - y",
    "fmax": "np.maximum(x, y)",
    "fmin": "np.minimum(x, y)",
    "fmaximum": "np.maximum(x, y)",
    "fminimum": "np.minimum(x, y)",
}
TOTALS = {
    "add": "y.sum(dtype=y.dtype)",
    "xor": "np.bitwise_xor.reduce(y)",
    "umax": "y.max()",
    "fadd": "y.sum()",
}
# llc-22 stops with "Cannot select" on these.
NOT_IN_LLC = ("usub_cond", "usub_sat")
INTEGERS = ["i8", "i16", "i32", "i64"]
FLOATS = ["half", "float", "double"]
# Each gives a pointer's type, and the code that makes %cells. The flat pointer is to LDS in some
# lanes and to global memory in the rest.
SPACES = {
    "global": ("ptr addrspace(1)", "%cells = getelementptr i8, ptr addrspace(1) %memory, i32 0"),
    "local": ("ptr addrspace(3)", "%cells = getelementptr i8, ptr addrspace(3) @lds, i32 0"),
    "flat": ("ptr", "%cells = call ptr @either(ptr addrspace(1) %memory, i32 %i)"),
    "private": ("ptr addrspace(5)", "%cells = alloca [64 x i64], addrspace(5)"),
}
PRELUDE = """
@lds = internal addrspace(3) global [64 x i64] poison, align 8
define internal ptr @either(ptr addrspace(1) %memory, i32 %i) alwaysinline {
  %global = addrspacecast ptr addrspace(1) %memory to ptr
  %c = icmp ult i32 %i, 40
  %p = select i1 %c, ptr addrspacecast (ptr addrspace(3) @lds to ptr), ptr %global
  ret ptr %p
}
!0 = !{}
"""
# These let a float operation be one instruction.
RELAXED = ", !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0"
BARRIER = """fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire"""


def own_cell(name: str, kind: str, space: str, update: str, want: str) -> str:
    """`update` acts on POINTER and defines %old."""
    pointer, cells = SPACES[space]
    parameters = f"ptr addrspace(1) %memory, i32 %i, {kind} %x, {kind} %y"
    return f"""
; CASE
; WANT np.stack([x, {want}], 1)
define <2 x {kind}> @{name}.{kind}.{space}({parameters}) {{
  {cells}
  %p = getelementptr {kind}, {pointer} %cells, i32 %i
  store {kind} %x, {pointer} %p
  {update.replace("POINTER", f"{pointer} %p")}
  %new = load {kind}, {pointer} %p
  %first = insertelement <2 x {kind}> poison, {kind} %old, i32 0
  %r = insertelement <2 x {kind}> %first, {kind} %new, i32 1
  ret <2 x {kind}> %r
}}"""


def shared_cell(operation: str, kind: str, space: str, hints: str) -> str:
    pointer, cells = SPACES[space]
    name = f"shared.{operation}.{kind}.{space}{'.relaxed' * bool(hints)}"
    return f"""
; CASE
; WANT {TOTALS[operation]}
define {kind} @{name}(ptr addrspace(1) %memory, {kind} %y) {{
  {cells}
  %p = getelementptr {kind}, {pointer} %cells, i32 1
  store {kind} zeroinitializer, {pointer} %p
  {BARRIER}
  %unused = atomicrmw {operation} {pointer} %p, {kind} %y syncscope("agent") monotonic{hints}
  {BARRIER}
  %r = load {kind}, {pointer} %p
  ret {kind} %r
}}"""


def compare_exchange(kind: str, space: str) -> str:
    update = f"""%wrong = and {kind} %y, 1
  %expected = xor {kind} %x, %wrong
  %pair = cmpxchg POINTER, {kind} %expected, {kind} %y acq_rel monotonic
  %seen = extractvalue {{ {kind}, i1 }} %pair, 0
  %swapped = extractvalue {{ {kind}, i1 }} %pair, 1
  %refused = trunc {kind} %y to i1
  %agrees = xor i1 %swapped, %refused
  %old = select i1 %agrees, {kind} %seen, {kind} 0"""
    return own_cell("cmpxchg", kind, space, update, "where(y & 1, x, y)")


def cases() -> list[str]:
    found = []
    for kind in INTEGERS + FLOATS:
        operations = INTEGER if kind in INTEGERS else FLOAT
        for space in SPACES:
            for operation, want in operations.items():
                update = (
                    f'%old = atomicrmw {operation} POINTER, {kind} %y syncscope("agent") seq_cst'
                )
                found.append(own_cell(operation, kind, space, update, want))
                if kind == "float":
                    found.append(
                        own_cell(f"{operation}.relaxed", kind, space, update + RELAXED, want)
                    )
            if kind in INTEGERS:
                found.append(compare_exchange(kind, space))
        for space in ("global", "local"):
            for operation in sorted(TOTALS.keys() & operations.keys()):
                found.append(shared_cell(operation, kind, space, ""))
            if kind == "float":
                found.append(shared_cell("fadd", kind, space, RELAXED))
    return found


def main() -> int:
    work = Path(sys.argv[1])
    ours_only = [case for case in cases() if any(name in case for name in NOT_IN_LLC)]
    shared = [case for case in cases() if case not in ours_only]
    status = check(PRELUDE + "\n".join(shared), work / "shared", forms=["inlined"])
    return status | check(PRELUDE + "\n".join(ours_only), work / "ours", ["O2", "O0"], ["inlined"])


if __name__ == "__main__":
    sys.exit(main())
