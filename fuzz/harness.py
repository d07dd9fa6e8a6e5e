"""Compiles a test kernel with swell, runs it on the emulator, and compares with the interpreter.

The kernel is `@test(ptr addrspace(1) %out, ptr addrspace(1) %in, ...)`. A comment such as
`; launch: groups=2 block=40 out=4096 seed=7` gives its grid, its output's size, and
the seed of its inputs.
"""

import random
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import float_ops
import integer_ops
import numpy as np
from ir_types import TYPE, Type, Value, pack, parse_type, split_list
from memory import Buffer, Pointer

import interpreter
import target

LEVELS = ("-O2", "-O0")
WITH_LLC = "llc"
INPUT_BYTES = 2048
TIME_LIMIT_SECONDS = 120
HEADER = (
    'target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-'
    'i64:64-n32:64-S32-A5-G1"\ntarget triple = "amdgcn-amd-amdhsa"\n'
)


def random_value(rng: random.Random, kind: Type) -> Value:
    """An edge value as often as not."""
    if kind.count:
        return tuple(random_value(rng, kind.scalar) for _ in range(kind.count))
    if rng.random() < 0.5:
        return rng.choice(
            float_ops.edge_values(kind.element)
            if kind.is_float
            else integer_ops.edge_values(kind.bits)
        )
    if kind.is_float and rng.random() < 0.6:
        return float_ops.FORMATS[kind.element].encode(rng.uniform(-1, 1) * 2 ** rng.randint(-2, 9))
    bits = kind.bits if kind.is_float else rng.choice([kind.bits, rng.randint(1, kind.bits)])
    return (rng.getrandbits(bits) ^ -rng.getrandbits(1)) % (1 << kind.bits)


def complete(text: str) -> str:
    """Adds the target, and a declaration of each intrinsic called."""
    declarations = {}
    for result, name, arguments in re.findall(rf"call ({TYPE}) (@llvm\.[\w.]+)\((.*)\)", text):
        if name not in declarations:
            types = [re.findall(TYPE, argument)[0] for argument in split_list(arguments)]
            declarations[name] = f"declare {result} {name}({', '.join(types)})\n"
    return HEADER + text + "\n" + "".join(declarations.values())


@dataclass
class Launch:
    groups: int
    block: int
    input: bytes
    scalars: list[str]
    expected: Buffer


def plan(text: str, contents: bytes = b"") -> tuple[Launch, list[Value]]:
    """Returns a launch whose output is still zero, and the kernel's arguments."""
    settings = {"groups": 1, "block": 40, "out": 4096, "seed": 0}
    for line in re.findall(r"; launch: (.*)", text):
        settings |= {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line)}
    rng = random.Random(settings["seed"])
    while len(contents) < INPUT_BYTES:
        kind = Type(rng.choice(["i32", "i64", "i16", "i8", "float", "double", "half"]))
        contents += b"".join(
            random_value(rng, kind).to_bytes(kind.size, "little") for _ in range(8 // kind.size)
        )
    output = Buffer(bytes(settings["out"]))
    arguments: list[Value] = [Pointer(output, 0), Pointer(Buffer(contents), 0)]
    scalars = []
    for parameter in split_list(re.findall(r"@test\((.*%\w+)\)", text)[0])[2:]:
        kind = parse_type(parameter.rpartition(" ")[0])
        arguments.append(random_value(rng, kind))
        size = 1 << (kind.size - 1).bit_length()
        scalars += ["--arg", "bytes:" + pack(kind, arguments[-1])[0].to_bytes(size, "little").hex()]
    return Launch(settings["groups"], settings["block"], contents, scalars, output), arguments


def interpret(text: str, contents: bytes = b"") -> Launch:
    """Raises UndefinedError if the kernel has no one meaning."""
    launch, arguments = plan(text, contents)
    module = interpreter.Module(text)
    for group in range(launch.groups):
        interpreter.run_group(module, arguments, group, launch.block)
    return launch


class ToolError(Exception):
    """The compiler or the emulator failed."""


def run(*arguments: str | Path) -> None:
    try:
        done = subprocess.run(
            arguments, capture_output=True, text=True, timeout=TIME_LIMIT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise ToolError(f"{arguments[0]} {arguments[1]}: no end") from None
    if done.returncode:
        raise ToolError(
            f"{arguments[0]} {arguments[1]}: status {done.returncode}: {done.stderr.strip()[:400]}"
        )


def emulate(text: str, launch: Launch, level: str) -> bytes:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "test.ll").write_text(complete(text))
        np.save(folder / "out.npy", np.zeros(len(launch.expected.data), np.uint8))
        np.save(folder / "in.npy", np.frombuffer(launch.input, np.uint8))
        if level == WITH_LLC:
            run(
                "llc-22",
                *target.FLAGS,
                "-filetype=obj",
                folder / "test.ll",
                "-o",
                folder / "test.o",
            )
            run("ld.lld-22", "-shared", folder / "test.o", "-o", folder / "test.hsaco")
        else:
            run(
                "swell",
                "compile",
                "--verify-machineinstrs",
                folder / "test.ll",
                *target.FLAGS,
                level,
                "-o",
                folder / "test.hsaco",
            )
        options = ["--kernel", "test", "--grid", str(launch.groups), "--block", str(launch.block)]
        options += ["--arg", f"{folder}/out.npy", "--arg", f"{folder}/in.npy", *launch.scalars]
        run(
            "swell",
            "run",
            folder / "test.hsaco",
            *options,
            "--max-instructions",
            "20000000",
            "--out",
            folder,
        )
        return bytes(np.load(folder / "arg0.npy").tobytes())


def ask_llc(text: str) -> Launch:
    """For IR that the interpreter cannot read. The kernel must define every bit that it stores."""
    launch, _ = plan(text)
    launch.expected = Buffer(emulate(text, launch, WITH_LLC))
    return launch


def find_fault(text: str, launch: Launch, level: str) -> str:
    """Says what went wrong, if anything did."""
    try:
        got = emulate(text, launch, level)
    except ToolError as error:
        return str(error)
    for offset in launch.expected.differences(got):
        span = slice(offset, offset + 4)
        expected = launch.expected.data[span].hex()
        return f"wrong result: {got[span].hex()} at offset {offset}, not {expected}"
    return ""
