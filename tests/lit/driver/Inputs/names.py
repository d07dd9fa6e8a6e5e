"""Odd names must come back unchanged from assembly, metadata, MIR and JSON."""

import json
import re
import subprocess
from pathlib import Path

import yaml

NAMES = [
    "größe",
    "核",
    "a b",
    'q"uote',
    "back\\slash",
    "it's: #1",
    "a\ttab",
    "1st",
    "true",
    "v0",
    "a,b;c@d",
]


def quoted(name: str) -> str:
    return '"' + "".join(f"\\{byte:02X}" for byte in name.encode()) + '"'


def run(*command: str) -> bytes:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def strings_in(value: object) -> set[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return {text for item in value for text in strings_in(item)}
    return {value} if isinstance(value, str) else set()


def module(name: str) -> str:
    variable, callee = quoted(name + ".data"), quoted(name + ".callee")
    return f"""@{variable} = protected addrspace(1) global i32 7
define hidden i32 @{callee}() noinline {{
  %v = load i32, ptr addrspace(1) @{variable}
  ret i32 %v
}}
define amdgpu_kernel void @{quoted(name)}(ptr addrspace(1) %{quoted(name)}) {{
  %v = call i32 @{callee}()
  store i32 %v, ptr addrspace(1) %{quoted(name)}
  ret void
}}
"""


def described(path: str) -> tuple[bytes, bytes, list[bytes]]:
    """An object's code, metadata and symbols."""
    run("llvm-objcopy-22", "--dump-section=.text=text", "--dump-section=.note=note", path, "copy")
    symbols = run("llvm-nm-22", "--extern-only", "--defined-only", "--just-symbol-name", path)
    # llvm-mc keeps the escapes of `.amdhsa_kernel` in the descriptor's name.
    names = [re.sub(rb'\\([\\"])', rb"\1", name) for name in symbols.splitlines()]
    return Path("text").read_bytes(), Path("note").read_bytes(), sorted(names)


Path("names.ll").write_text("".join(map(module, NAMES)))
compile_ir = ["swell", "compile", "-mcpu=gfx1100", "names.ll"]
run(*compile_ir)
run(*compile_ir, "-c")
run(*compile_ir, "-S")

run(
    "llvm-mc-22",
    "-triple=amdgcn-amd-amdhsa",
    "-mcpu=gfx1100",
    "-filetype=obj",
    "names.s",
    "-o=mc.o",
)
assert described("mc.o") == described("names.o")

(document,) = re.findall(
    r"(?s)\.amdgpu_metadata\n(.*?)\s*\.end_amdgpu", Path("names.s").read_text()
)
kernels = yaml.safe_load(document.replace("!str ", "!!str "))["amdhsa.kernels"]
assert [(each[".name"], each[".args"][0][".name"]) for each in kernels] == [(n, n) for n in NAMES]

run(
    "swell",
    "llc",
    "-mtriple=amdgcn-amd-amdhsa",
    "-mcpu=gfx1100",
    "-stop-after=legalizer",
    "names.ll",
)
resumed = run("swell", "compile", "-mcpu=gfx1100", "names.mir", "-o", "-")
assert resumed == Path("names.hsaco").read_bytes()

report = json.loads(run("swell", "report", "-mcpu=gfx1100", "names.ll", "--json"))
assert set(NAMES) <= strings_in(report)

# A name need not be UTF-8, but JSON must be.
Path("bytes.ll").write_text(module("x").replace("\\78", "\\FF\\C3"))
json.loads(run("swell", "report", "-mcpu=gfx1100", "bytes.ll", "--json"))
