"""Holds each target intrinsic and each atomic, at every type that it takes, to llc's instructions.

Usage: typed_opcodes.py ROOT CPU. The cases come from swell's own tables of signatures, so a new row
is tested without being named here. A case that either compiler refuses is left out.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from atomics import FLOAT, INTEGER

ROOT, CPU = Path(sys.argv[1]), sys.argv[2]
# Types of one size stand side by side, since those are the ones that can pass for each other.
CLASSES = {
    "any": "i8|i16|f16|bf16|i32|f32|v2i16|v2f16|v2bf16|p3|v3f16|i64|f64|p1|v2f32|v4i16|v4f16|v4bf16"
    "|v3f32|v4f32|v4i32",
    "texel": "f16|bf16|i16|f32|i32|v2f16|v2bf16|v2f32|v4f16|v4bf16|v4i16|v4f32|v4i32",
    "real": "f16|f32|f64",
}
SCALARS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}
# The constant arguments, where zeros will not do.
CONSTANTS = {
    r"\.dpp$": [1, 15, 15, 0],
    r"icmp": [36],
    r"fcmp": [4],
    r"\.lds$": [4, 0, 0],
    r"tbuffer": [22, 0],
    r"gather4": [1, 0, 0, 0],
    r"s\.barrier\.": [-1],
    r"s\.[gs]etreg": [1],
    r"sendmsg\.rtn": [128],
}
# Neither an instruction nor a choice by type.
NOT_COMPARED = (
    r"(if|else|loop|if\.break|end\.cf|endpgm|s\.getpc|s\.waitcnt|make\.buffer\.rsrc"
    r"|set\.inactive|strict\.wwm|wwm)$"
)
# What moves, masks, packs and waits. The compilers are free to differ in these.
PLUMBING = re.compile(
    r"s_(wait|nop|delay|clause|setpc|c?branch|c?mov|cselect|cmp|bitcmp|and|x?or|not|lsh|bfe|pack|add"
    r"|sext)|v_(nop|mov|dual_mov|dual_and|accvgpr|readfirstlane|cndmask|and|x?or|lsh|ashr|bf[ei]"
    r"|pk_mov|perm_b32|pack|alignbit|cmp_(eq|ne)_u)"
)

# Instructions that compute the same, as patterns and what each is read as.
ALIKE = {
    r"_(e32|e64|sdwa)": "",
    r"(dot\d)(c|acc)": r"\1",
    r"mad_legacy_f16": "mad_f16",
    r"bitop3_b16": "bitop3_b32",
    r"cmp_gt": "cmp_lt",
}
# Where llc's choice is not the only right one.
OWN_CHOICE = re.compile(
    # A descriptor bounds the access, so a fourth dword is harmless.
    r"s\.buffer\.load v3f32"
    # swell saves the lane that its caller may still need.
    + r"|writelane"
    # AMD's manual says that the adder flushes denormals, so swell uses a loop.
    + r"|fadd f32 p[017] .*fine" * CPU.startswith("gfx11")
    # llc 22 takes these for 32-bit channels, though not their vectors.
    + r"|image\S* i16"
    + r"|mbcnt\.hi|permlane64" * CPU.startswith("gfx1")
    # These do nothing in wave32.
)


@dataclass
class Case:
    what: str
    result: str
    parameters: list[str]
    statement: str

    def function(self, number: int) -> str:
        """On one line, so that an error's line says which case it is."""
        body = f"{self.statement} ret void"
        if self.result != "void":
            body = f"%r = {self.statement} ret {self.result} %r"
        return f"define {self.result} @f{number}({', '.join(self.parameters)}) {{ {body} }}"


def spelled(mangled: str) -> str:
    if vector := re.fullmatch(r"v(\d+)(.*)", mangled):
        return f"<{vector[1]} x {spelled(vector[2])}>"
    if mangled[0] == "p":
        return f"ptr addrspace({mangled[1:]})"
    return SCALARS.get(mangled, mangled)


def table(file: str, macro: str, fields: str) -> list[list[str]]:
    """The first fields of each row, after the file's own macros."""
    command = ["clang-22", "-E", "-P", "-x", "c", f"-D{macro}={fields}@", f"{ROOT}/src/{file}"]
    text = subprocess.check_output(command, text=True)
    rows = re.sub(r'"\s*"', "", text).split("@")[:-1]
    return [[field.strip().strip('"') for field in row.split("%")] for row in rows]


def signatures() -> Iterator[tuple[str, str]]:
    names = {
        row[0]: row[1] for row in table("target/intrinsics.def", "SWELL_INTRINSIC(a,b,...)", "a%b")
    }
    for key, text in table("read/intrinsic_signatures.def", "SWELL_SIGNATURE(a,b,...)", "a%b"):
        yield names[key], text
    rows = table("target/instruction_intrinsics.def", "SWELL_INSTRUCTION(k,a,o,b,...)", "a%b")
    yield from dict.fromkeys((name, text) for name, text in rows)
    for name in ("load", "sample.lz", "gather4.lz"):
        address = "T:i16|i32 T v8i32" if name == "load" else "T:f16|f32 T v8i32 v4i32 #i1"
        yield f"image.{name}.2d", f"texel = #i32 {address} #i32 #i32"
    yield "image.store.2d", "= texel #i32 T:i16|i32 T v8i32 #i32 #i32"


def call(name: str, words: list[str], types: list[str], result_count: int) -> Case:
    constants = next((row for key, row in CONSTANTS.items() if re.search(key, name)), [])
    if name.startswith("image") and not constants:
        constants = [2 ** int((re.findall(r"^v(\d)", types[0]) or [1])[0]) - 1]
    values = iter(constants)
    parameters, arguments = [], []
    for word, kind in list(zip(words, types, strict=True))[result_count:]:
        if word.startswith("#"):
            arguments.append(f"{kind} {next(values, 0)}")
            continue
        is_descriptor = word in ("p8", "v4i32", "v8i32") and re.search("buffer|image", name)
        parameters.append(f"{spelled(kind)} {'inreg ' * bool(is_descriptor)}%a{len(arguments)}")
        arguments.append(f"{spelled(kind)} %a{len(arguments)}")
    results = [spelled(kind) for kind in types[:result_count]] or ["void"]
    result = results[0] if len(results) == 1 else f"{{{', '.join(results)}}}"
    statement = f"call {result} @llvm.amdgcn.{name}({', '.join(arguments)})"
    return Case(f"{name} {' '.join(types)}", result, parameters, statement)


def intrinsics() -> Iterator[Case]:
    for name, signature in signatures():
        if re.match(NOT_COMPARED, name):
            continue
        words = signature.replace("=", "").split()
        choices = [word.removeprefix("#").removeprefix("T:") for word in words]
        for chosen in product(*(CLASSES.get(choice, choice).split("|") for choice in choices)):
            named = [k for word, k in zip(words, chosen, strict=True) if word.startswith("T:")]
            types = [named[0] if kind == "T" else kind for kind in chosen]
            yield call(name, words, types, signature.split().index("="))


def atomics() -> Iterator[Case]:
    integers = product(["i32", "i64"], INTEGER)
    floats = product(["f16", "bf16", "f32", "f64", "v2f16", "v2bf16", "v2f32", "v4f16"], FLOAT)
    hints = ["", ", !amdgpu.no.fine.grained.memory !0", ", !amdgpu.no.remote.memory !0"]
    for (kind, name), space, scope, hint in product(
        [*integers, *floats], "0137", ["agent", ""], hints
    ):
        if space == "3" and (scope or hint):
            continue
        pointer = spelled(f"p{space}")
        statement = (
            f'atomicrmw {name} {pointer} %p, {spelled(kind)} %x syncscope("{scope}") monotonic'
            f"{hint}, !noalias.addrspace !1"
        )
        parameters = [f"{pointer} {'inreg ' * (space == '7')}%p", f"{spelled(kind)} %x"]
        yield Case(f"{name} {kind} p{space} {scope}{hint}", spelled(kind), parameters, statement)


def compile_all(compiler: list[str], cases: dict[int, Case]) -> dict[int, str]:
    """The assembly of each case that the compiler takes."""
    while cases:
        module = [case.function(number) for number, case in cases.items()]
        result = subprocess.run(
            [*compiler, "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={CPU}"],
            input="\n".join([*module, "!0 = !{} !1 = !{i32 5, i32 6}"]),
            capture_output=True,
            text=True,
            check=False,
            timeout=60,
        )
        if result.returncode == 0:
            parts = re.split(r"^f(\d+):", result.stdout, flags=re.MULTILINE)
            return dict(zip(map(int, parts[1::2]), parts[2::2], strict=True))
        assert compiler[0] != "swell" or "internal error" not in result.stderr, result.stderr
        lines = re.findall(r"<stdin>:(\d+):", result.stderr)
        refused = {list(cases)[int(line) - 1] for line in lines}
        refused |= set(map(int, re.findall(r"function:? '?@?f(\d+)", result.stderr)))
        if not refused and len(cases) > 1:
            halves = [dict(list(cases.items())[start::2]) for start in (0, 1)]
            return compile_all(compiler, halves[0]) | compile_all(compiler, halves[1])
        cases = {
            number: case for number, case in cases.items() if refused and number not in refused
        }
    return {}


def essence(case: Case, assembly: str) -> set[str]:
    for pattern, reading in ALIKE.items():
        assembly = re.sub(pattern, reading, assembly)
    lines = re.findall(r"^\s+([a-z]\w+)([^;\n]*)", assembly, re.MULTILINE)
    found = {" ".join([name, *re.findall(r"\b[ad]16\b", rest)]) for name, rest in lines}
    if case.statement.startswith("atomicrmw"):
        return {name for name in found if re.search(r"atomic|^ds_(?!read|load)", name)}
    return {name for name in found if not PLUMBING.match(name) or "dpp" in name}


def main() -> int:
    cases = dict(enumerate([*intrinsics(), *atomics()]))
    compared = failed = 0
    chunk = 64
    for start in range(0, len(cases), chunk):
        ours = compile_all(["swell", "llc"], dict(list(cases.items())[start : start + chunk]))
        llc = ["llc-22", "-amdgpu-atomic-optimizer-strategy=None"]
        for number, assembly in compile_all(llc, {n: cases[n] for n in ours}).items():
            mine, wanted = (essence(cases[number], text) for text in (ours[number], assembly))
            compared += 1
            if mine != wanted and not OWN_CHOICE.match(cases[number].what):
                failed += 1
                print(f"{cases[number].what}: swell {sorted(mine)}, llc {sorted(wanted)}")
    print(f"{CPU}: {compared} of {len(cases)} cases compared, {failed} differ")
    return 1 if failed or compared < len(cases) / 2 else 0


if __name__ == "__main__":
    sys.exit(main())
