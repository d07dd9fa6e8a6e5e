"""Builds the cases of an IR file with swell and with llc, runs them, and compares the results.

Usage: differential.py FILE SCRATCH_DIRECTORY [CPU]. A case is a function under a comment like this:

    ; CASE [block=64] [lds=0]     one work-group of that size, with that much dynamic LDS
    ; WANT expression             what each work-item returns, in NumPy (optional)
    ; HOLDS expression            any other condition, which may read `after` (optional)
    define i32 @name(i32 %i, i32 %x, i32 %u) {

It is run inlined into a kernel and as a real call. Its parameters' names choose their values:

    %i                    the work-item
    %x, %y, %z            random, for each work-item; floats are small, so sums are exact
    %u, %v, %w            random and uniform
    %memory               a pointer to 1,024 random dwords
    %image, %other        pointers to the descriptors of RGBA float images, 8x4 and 5x6
    %volume               the same, 4x3x2
    %nearest, %linear     pointers to samplers that clamp to the edge

An expression sees these names, and `after[NAME]` for a buffer or image once the kernel has run.
Text after a line `;--- library` is compiled apart, and linked in every pairing of compilers.
"""

import re
import subprocess
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

WAVE = 32
COMPILERS = {
    "llc": ["llc-22", "-O2", "-amdgpu-atomic-optimizer-strategy=None"],
    "O2": ["swell", "llc", "-O2"],
    "O0": ["swell", "llc", "-O0"],
}
FORMS = {"inlined": "alwaysinline", "called": "noinline"}
ELEMENTS = {"i8": "u1", "i16": "u2", "i32": "u4", "i64": "u8"}
ELEMENTS |= {"half": "f2", "float": "f4", "double": "f8"}
IMAGES = {"image": (4, 8, 4), "other": (6, 5, 4), "volume": (2, 3, 4, 4)}
SAMPLERS = {"nearest": "CLK_FILTER_NEAREST", "linear": "CLK_FILTER_LINEAR"}
DIVERGENT = ("x", "y", "z")
UNIFORM = ("u", "v", "w")
CASE = re.compile(r"^; CASE(.*)\n((?:;.*\n)*)define (.+) @([\w.]+)\((.*)\) \{$", re.MULTILINE)


@dataclass
class Case:
    name: str
    result: str
    parameters: dict[str, str]
    options: dict[str, int]
    checks: list[tuple[str, str]]


def read_case(match: re.Match[str]) -> Case:
    settings, comments, result, name, parameters = match.groups()
    options = {"block": 64, "lds": 0}
    options |= {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", settings)}
    types = {name: kind for kind, name in re.findall(r" *([^,]+) %(\w+)", parameters)}
    checks = re.findall(r"^; (WANT|HOLDS) (.*)", comments, re.MULTILINE)
    return Case(name, result, types, options, checks)


def kernel_for(case: Case) -> str:
    arguments = ["ptr addrspace(1) %results"]
    body = ["%i = call i32 @llvm.amdgcn.workitem.id.x()"]
    for name, kind in case.parameters.items():
        if name in DIVERGENT:
            arguments.append(f"ptr addrspace(1) %{name}.all")
            body.append(f"%{name}.own = getelementptr {kind}, {arguments[-1]}, i32 %i")
            body.append(f"%{name} = load {kind}, ptr addrspace(1) %{name}.own")
        elif name != "i":
            arguments.append(f"{kind} %{name}")
    passed = ", ".join(f"{kind} %{name}" for name, kind in case.parameters.items())
    body.append(f"%result = call {case.result} @{case.name}({passed})")
    body.append(f"%own = getelementptr {case.result}, ptr addrspace(1) %results, i32 %i")
    body += [f"store {case.result} %result, ptr addrspace(1) %own", "ret void"]
    header = f"define amdgpu_kernel void @{case.name}.kernel({', '.join(arguments)}) {{"
    return "\n  ".join([header, *body]) + "\n}\n"


def random_values(random: np.random.Generator, kind: str, *shape: int) -> Array:
    if vector := re.fullmatch(r"<(\d+) x (\w+)>", kind):
        return random_values(random, vector[2], *shape, int(vector[1]))
    dtype = np.dtype((ELEMENTS[kind], shape))
    if dtype.base.kind == "f":
        return np.asarray(random.integers(-64, 64, shape) / 8).astype(dtype.base)
    return np.frombuffer(random.bytes(dtype.itemsize), dtype)[0, ...]


def make_inputs(case: Case, work: Path) -> tuple[dict[str, Array], list[str]]:
    """The value of each kernel argument, and the flags that pass them."""
    random = np.random.default_rng(zlib.crc32(case.name.encode()))
    values, flags = {}, []
    for name, kind in {"results": case.result, **case.parameters}.items():
        if name == "i":
            continue
        argument = str(work / f"{name}.npy")
        if name in UNIFORM:
            values[name] = random_values(random, kind, 1)
            argument = f"bytes:{values[name].tobytes().hex()}"
        elif name in SAMPLERS:
            values[name] = np.zeros(0)
            argument = f"sampler:CLK_ADDRESS_CLAMP_TO_EDGE|{SAMPLERS[name]}"
        elif name in IMAGES:
            values[name] = random_values(random, "float", *IMAGES[name])
            argument = f"image:{argument}"
        elif name == "memory":
            values[name] = random_values(random, "i32", 1024)
        else:
            values[name] = random_values(random, kind, case.options["block"])
        np.save(work / f"{name}.npy", values[name])
        flags.append(f"--arg={argument}")
    return values, flags


def expression_names(count: int) -> dict[str, Any]:
    i = np.arange(count)

    def at(values: Array, lanes: Array) -> Any:  # noqa: ANN401
        return values[i // WAVE * WAVE + np.asarray(lanes).astype(np.int64) % WAVE]

    def ballot(condition: Array) -> Array:
        return np.repeat((condition << i % WAVE).reshape(-1, WAVE).sum(1), WAVE)

    def signed(values: Array) -> Array:
        return values.view(f"i{values.itemsize}")

    names = {"np": np, "where": np.where, "i": i, "lane": i % WAVE}
    return names | {"at": at, "ballot": ballot, "signed": signed}


def mismatch(got: Array, want: Array) -> str:
    wrong = np.argwhere((got != want) & ((got == got) | (want == want)))
    if not wrong.size:
        return ""
    first = tuple(wrong[0].tolist())
    return f"{list(first)} is {got[first]}, not {want[first]} ({len(wrong)} differ)"


def unmet_checks(case: Case, before: dict[str, Array], after: dict[str, Array]) -> Iterator[str]:
    names = expression_names(case.options["block"]) | before | {"after": after}
    results = after["results"]
    for kind, expression in case.checks:
        value = np.asarray(eval(expression, names))
        if kind == "HOLDS":
            if not value.all():
                yield f"{expression} is false"
        elif where := mismatch(
            results, np.broadcast_to(value.astype(results.dtype), results.shape)
        ):
            yield f"against {expression}, result{where}"


def failures(case: Case, objects: list[Path], work: Path) -> Iterator[str]:
    before, flags = make_inputs(case, work)
    flags += [f"--{option}={value}" for option, value in case.options.items()]
    flags += [f"--kernel={case.name}.kernel", "--grid=1", f"--out={work}"]
    reference: dict[str, Array] = {}
    for code in objects:
        where = f"{case.name}, {code.stem}"
        command = ["swell", "run", str(code), "--max-instructions=1000000", *flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            yield f"{where}: {result.stderr.strip()}"
            continue
        after = {
            name: np.load(work / f"arg{n}.npy")
            for n, name in enumerate(before)
            if name not in (*UNIFORM, *SAMPLERS)
        }
        reference = reference or after
        yield from (f"{where}: {problem}" for problem in unmet_checks(case, before, after))
        for name, array in after.items():
            if problem := mismatch(array, reference[name]):
                yield f"{where}: against the first build, {name}{problem}"


def run(*command: str | Path) -> None:
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")


def compile_all(source: str, stem: Path, compilers: Sequence[str], cpu: str) -> dict[str, Path]:
    ir = stem.with_suffix(".ll")
    ir.write_text(f'target triple = "amdgcn-amd-amdhsa"\n{source}')
    objects = {name: Path(f"{stem}-{name}.o") for name in compilers}
    for name, path in objects.items():
        run(*COMPILERS[name], f"-mcpu={cpu}", "-filetype=obj", ir, "-o", path)
    return objects


def link(output: Path, *objects: Path) -> Path:
    run("ld.lld-22", "-shared", "--no-undefined", *objects, "-o", output)
    return output


def build(
    source: str,
    cases: list[Case],
    work: Path,
    compilers: Sequence[str],
    forms: Sequence[str],
    cpu: str,
) -> Iterator[Path]:
    """Loadable objects. The others are compared with the first."""
    source, _, library = source.partition(";--- library\n")
    libraries = compile_all(library, work / "library", compilers, cpu) if library else {}
    for form in forms:
        module = CASE.sub(rf"define internal \3 @\4(\5) convergent {FORMS[form]} {{", source)
        objects = compile_all(module + "".join(map(kernel_for, cases)), work / form, compilers, cpu)
        for name, path in objects.items():
            for other, callee in libraries.items():
                yield link(work / f"{form}-{name}-calls-{other}.so", path, callee)
            if not libraries:
                yield link(path.with_suffix(".so"), path)
        if not libraries and form == "called":
            unlinked = work / f"{form}-no-linker.hsaco"
            run("swell", "compile", f"-mcpu={cpu}", work / f"{form}.ll", "-o", unlinked)
            yield unlinked


def check(
    source: str,
    work: Path,
    compilers: Sequence[str] = tuple(COMPILERS),
    forms: Sequence[str] = tuple(FORMS),
    cpu: str = "gfx1100",
) -> int:
    work.mkdir(parents=True, exist_ok=True)
    cases = [read_case(match) for match in CASE.finditer(source)]
    if not cases or len(cases) != source.count("; CASE"):
        sys.exit("each CASE must stand above a one-line `define`, and there must be one")
    objects = list(build(source, cases, work, compilers, forms, cpu))
    found = [failure for case in cases for failure in failures(case, objects, work)]
    print(*found, f"{len(cases)} cases in {len(objects)} builds, {len(found)} failures", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    file, scratch, processor, *_ = *sys.argv[1:], "gfx1100"
    sys.exit(check(Path(file).read_text(), Path(scratch), cpu=processor))
