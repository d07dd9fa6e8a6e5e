"""Checks which pairs of !tbaa tags let a load pass a store, against LLVM's own analysis."""

import itertools
import re
import subprocess

METADATA = """
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"Pair", !2, i64 0, !2, i64 4, !3, i64 8}
!5 = !{!"Other", !2, i64 0, !1, i64 4}
!6 = !{!"Outer", !3, i64 0, !4, i64 4, !4, i64 16}
!7 = !{!"another root"}
!8 = !{!"long", !7, i64 0}
!9 = !{!"any pointer", !1, i64 0}
!10 = !{!"p1 int", !9, i64 0}
!11 = !{!"old", !0}
"""
TAGS = [
    *(f"!{{!{n}, !{n}, i64 0}}" for n in (1, 2, 3, 8, 9, 10)),
    *(f"!{{!4, !{n}, i64 {offset}}}" for n, offset in ((2, 0), (2, 4), (3, 8))),
    *(f"!{{!5, !{n}, i64 {offset}}}" for n, offset in ((2, 0), (1, 4))),
    *(f"!{{!6, !{n}, i64 {offset}}}" for n, offset in ((3, 0), (2, 4), (2, 8), (2, 16), (3, 24))),
    '!{!"older", !11}',
    '!{!"oldest", !11, i64 0}',
    "!{!3, !3, i64 0, i64 1}",
    '!{!"fixed", !0, i64 1}',
]
KERNEL = """
define amdgpu_kernel void @k{0}_{1}(ptr addrspace(1) %p, ptr addrspace(1) %q) {{
  %a = load i32, ptr addrspace(1) %p, !tbaa !10{0}
  store i32 1, ptr addrspace(1) %q, !tbaa !10{1}
  %b = load i32, ptr addrspace(1) %p, !tbaa !10{0}
  %d = sub i32 %a, %b
  store volatile i32 %d, ptr addrspace(1) %q
  ret void
}}
"""
IMMUTABLE = 2  # The last tags, which no store can have.


def run(command: str, given: bytes) -> bytes:
    return subprocess.run(command.split(), input=given, stdout=subprocess.PIPE, check=True).stdout


def apart(output: bytes, load: bytes) -> set[bytes]:
    bodies = re.split(rb"(?m)^(?:define .*@)?(k\d+_\d+)[(:]", output)[1:]
    return {
        name
        for name, body in zip(bodies[::2], bodies[1::2], strict=True)
        if not re.search(load, body)
    }


pairs = list(itertools.product(range(len(TAGS)), range(len(TAGS) - IMMUTABLE)))
text = 'target triple = "amdgcn-amd-amdhsa"\n' + "".join(KERNEL.format(*pair) for pair in pairs)
text += METADATA + "".join(f"!10{i} = {tag}\n" for i, tag in enumerate(TAGS))
wanted = apart(run("opt-22 -S -passes=gvn,dce", text.encode()), rb"= load")
assert 0 < len(wanted) < len(pairs)
for given in (text.encode(), run("llvm-as-22", text.encode())):
    found = apart(run("swell compile - -mcpu=gfx900 -S -o -", given), rb"global_load")
    assert found == wanted, found ^ wanted
assert not apart(
    run("swell compile - -mcpu=gfx900 -enable-tbaa=false -S -o -", text.encode()), rb"global_load"
)
