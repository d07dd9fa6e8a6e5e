#!/usr/bin/python3
"""Compiles each test kernel with swell, runs it on the first GPU through AMD's HIP runtime, and
compares every buffer with PoCL's recorded results. Please send us the summary that it prints.

It needs NumPy, clang-22 and libclc-22. HIP_VISIBLE_DEVICES chooses another GPU.
"""

import argparse
import multiprocessing
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

import numpy as np
from case_format import Buffer, Case, Value, difference, find_cases, load_case, scalar
from check_case import make_ir, run
from hip_runtime import Hip, HipError

HERE = Path(__file__).resolve().parent
Result = TypeVar("Result")


def isolated(work: Callable[[Hip], Result], seconds: float) -> Result:
    """Runs in a process of its own, since the runtime aborts at a fault, and may never return."""

    def child(sender: Connection) -> None:
        try:
            sender.send(work(Hip()))
        except HipError as error:
            sender.send(error)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child, args=(sender,))
    process.start()
    sender.close()
    try:
        if not receiver.poll(seconds):
            raise HipError(f"it had not ended after {seconds:g} s")
        result: Result = receiver.recv()
    except EOFError:
        process.join()
        raise HipError(f"the process died with status {process.exitcode}") from None
    finally:
        process.kill()
        process.join()
    if isinstance(result, HipError):
        raise result
    return result


def is_local(arg: Buffer | Value) -> bool:
    return isinstance(arg, Value) and arg.kind == "local"


def differences(hip: Hip, case: Case, code: Path) -> list[str]:
    with np.load(case.path.with_suffix(".npz")) as archive:
        recorded = dict(archive)
    pointers = {n: hip.upload(recorded[f"in{n}"]) for n in case.buffers}
    arguments, lds = [], 0
    for n, arg in enumerate(case.args):
        if isinstance(arg, Buffer):
            arguments.append(bytes(pointers[n]))
        elif is_local(arg):
            # HIP points such an argument at the end of the kernel's own LDS.
            arguments.append(bytes(8))
            lds = int(arg.text)
        elif arg.kind == "bytes":
            arguments.append(bytes.fromhex(arg.text))
        else:
            arguments.append(scalar(arg.kind, arg.text).tobytes())
    hip.launch(code.read_bytes(), case.name, (*case.groups, *case.block), lds, arguments)
    found = []
    for n, buffer in case.buffers.items():
        want = recorded[f"out{n}" if buffer.is_output else f"in{n}"]
        if where := difference(buffer, hip.download(pointers[n], want), want):
            found.append(f"arg{n}{where}")
    return found


def check(case: Case, target: str, level: str, swell: str, seconds: float) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        code = Path(folder, "kernel.hsaco")
        try:
            run(swell, "compile", make_ir(case, Path(folder), target), level, "-o", code)
            return isolated(lambda hip: differences(hip, case, code), seconds)
        except subprocess.CalledProcessError as error:
            return [f"status {error.returncode} from {Path(error.cmd[0]).name}"]
        except HipError as error:
            return [str(error)]


def main() -> int:
    built = HERE.parents[1] / "build/release/swell"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--swell", default=str(built) if built.exists() else "swell")
    parser.add_argument("--only", default="*", metavar="GLOB", help="run only these kernels")
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each; default: 60")
    options = parser.parse_args()
    cases = [load_case(path) for path in find_cases(HERE, options.only)]
    # HIP can give dynamic LDS to only one argument.
    cases = [case for case in cases if sum(map(is_local, case.args)) <= 1]
    if not cases:
        parser.error(f"no kernel matches {options.only}")
    if not shutil.which(options.swell):
        parser.error(f"there is no program {options.swell}; build it, or give --swell")
    try:
        name, target_id, runtime = isolated(Hip.describe, options.timeout)
    except HipError as error:
        sys.exit(f"There is no GPU to test: {error}")

    cpu = target_id.partition(":")[0]
    builds = [(cpu, "-O2"), (cpu, "-O0")]
    if re.fullmatch(r"gfx1\d{3}", cpu):
        builds.append((f"{cpu}-wave64", "-O2"))
    failures = []
    for case in cases:
        print(case.name, file=sys.stderr, flush=True)
        for target, level in builds:
            if found := check(case, target, level, options.swell, options.timeout):
                failures.append(f"FAIL {case.name} {target} {level}: {'; '.join(found)}")

    total = len(cases) * len(builds)
    version = subprocess.check_output([options.swell, "--version"], text=True).strip()
    print(f"\nSummary of {version}\nGPU: {name}, {target_id}")
    print(f"System: HIP {runtime}, Linux {platform.release()}")
    print(
        *failures, f"{total - len(failures)} of {total} builds give the recorded results", sep="\n"
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
