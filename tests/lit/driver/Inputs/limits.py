"""Gives swell inputs at and past each limit, with little memory and processor time to spend."""

import resource
import shutil
import subprocess
from pathlib import Path

DEEP = 100_000
SWELL = shutil.which("swell") or "swell"


def addition(kind: str) -> str:
    return f"""define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i8, ptr addrspace(1) %out, i32 %item
  %a = load {kind}, ptr addrspace(1) %p
  %b = add {kind} %a, %a
  store {kind} %b, ptr addrspace(1) %p
  ret void
}}
declare i32 @llvm.amdgcn.workitem.id.x()
"""


def nested_array(depth: int) -> str:
    return f"@g = addrspace(1) global {'[1 x ' * depth}i8{']' * depth} zeroinitializer\n"


def machine_function(line: str) -> str:
    return f"name: f\nbody: |\n  bb.0:\n    {line}\n"


def limit_resources() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    # A sanitizer reserves far more than this.
    if b"__asan_init" not in Path(SWELL).read_bytes():
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))


def expect(name: str, text: str | None, message: str) -> None:
    """An empty message means that it must compile."""
    if text is not None:
        Path(name).write_text(text)
    command = [SWELL, "compile", "-mcpu=gfx1100", name, "-o", "out"]
    done = subprocess.run(command, capture_output=True, preexec_fn=limit_resources, check=False)
    wanted = (1, False) if message else (0, True)
    assert (done.returncode, Path("out").exists()) == wanted, (name, done)
    assert message.encode() in done.stderr, (name, done.stderr)
    Path("out").unlink(missing_ok=True)


expect("integer.ll", addition("i16384"), "")
expect("integer.ll", addition("i16385"), "from 1 to 16384 bits")
expect("integer.mir", machine_function("%0:_(s65535) = G_IMPLICIT_DEF"), "16384")
expect("vector.ll", addition("<2048 x i32>"), "")
expect("vector.ll", addition("<32768 x i8>"), "from 1 to 32767 elements")
expect("vector.ll", addition("<16385 x i64>"), "at most 1048576 bits")
TOO_WIDE = "vector.ll:1:27: error: a vector here is too wide"
expect("vector.ll", addition("<4096 x i32>").replace("addrspace(1)", "addrspace(7)"), TOO_WIDE)
expect("vector.ll", "define amdgpu_kernel void @k(<4097 x i31> %v) { ret void }", TOO_WIDE)
expect("vector.mir", machine_function("%0:_(<16385 x s64>) = G_IMPLICIT_DEF"), "1048576 bits")
expect("aggregate.ll", addition("[300 x <1024 x i32>]"), "too large to hold in registers")
expect("type.ll", nested_array(199), "")
expect("type.ll", nested_array(DEEP), "nested too deeply")
expect("constant.ll", f"@g = global i8 {'add (i8 ' * DEEP}1{', i8 1)' * DEEP}", "nested too deeply")
expect("yaml.mir", f"name: f\nbody: {'[' * DEEP}{']' * DEEP}", "nested too deeply")
expect("number.mir", machine_function("%16000000:_(s32) = G_IMPLICIT_DEF"), "")
with Path("huge.ll").open("wb") as huge:
    huge.truncate((1 << 30) + 1)
expect("huge.ll", None, "'huge.ll' is larger than 1024 MiB")
Path("huge.ll").unlink()
