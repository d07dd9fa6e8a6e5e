"""Compiling and loading code objects."""

import functools
import hashlib
import json
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, SupportsIndex, TypeAlias

from . import _native
from ._arguments import Parameter, checked_size
from ._errors import CompileError, LaunchError, LoadError, bad_input_as, decode
from ._kernel import Kernel, encode_name


@dataclass(frozen=True)
class Source:
    """IR with a name for errors to give."""

    name: str
    contents: str | bytes


Input: TypeAlias = str | bytes | bytearray | memoryview | os.PathLike[str] | Source


class CodeObject:
    """What `compile` and `load` give. It never changes, so threads may share it."""

    def __init__(
        self, native: _native.Object, rebuild: Callable[[int], _native.Object] | None = None
    ) -> None:
        self._native = native
        self._rebuild = rebuild

    def _with_flag(self, flag: int, wanted: str) -> _native.Object:
        if self._rebuild is None:
            raise ValueError(f"a code object that was loaded has no {wanted}")
        return self._rebuild(flag)

    @functools.cached_property
    def binary(self) -> bytes:
        """The ELF file, as hipModuleLoadData takes it."""
        return self._native.data()

    @property
    def cpu(self) -> str:
        return self._native.processor()

    @functools.cached_property
    def assembly(self) -> str:
        """What llvm-mc turns into the same code. Without `keep_assembly`, this compiles again."""
        text = self._native.assembly()
        if text is None:
            text = self._with_flag(_native.COMPILE_KEEP_ASSEMBLY, "assembly").assembly()
        return decode(text or b"")

    @functools.cached_property
    def report(self) -> dict[str, Any]:
        """Each kernel's cost and its causes, as `swell report --json`. This compiles again."""
        text = self._with_flag(_native.COMPILE_REPORT, "report").report()
        return dict(json.loads(text or b""))

    @functools.cached_property
    def kernels(self) -> Mapping[str, Kernel]:
        """By name, in the object's order."""
        kernels = {}
        for raw_name, described, block, has_stack, numbers in self._native.kernels():
            name = raw_name.decode(errors="surrogateescape")
            parameters = tuple(
                Parameter(decode(own_name), decode(type_name), decode(kind), offset, size)
                for own_name, type_name, kind, offset, size in described
            )
            required = block if any(block) else None
            kernels[name] = Kernel(name, parameters, required, has_stack, self._native, **numbers)
        return MappingProxyType(kernels)

    def kernel(self, name: str) -> Kernel:
        """By its name, mangled or not. Raises LaunchError unless that stands for one."""
        if name in self.kernels:
            return self.kernels[name]
        found = None if "\0" in name else self._native.find_kernel(encode_name(name))
        if found is None:
            names = list(self.kernels)
            raise LaunchError(f"there is no kernel '{name}'; the metadata lists {names}")
        return self.kernels[found.decode(errors="surrogateescape")]

    def __bytes__(self) -> bytes:
        return self.binary

    def __repr__(self) -> str:
        return f"<swell.CodeObject for {self.cpu} with kernels {list(self.kernels)}>"


def read_inputs(given: Input | Sequence[Input], role: str) -> list[tuple[bytes, bytes]]:
    is_one = isinstance(given, str | bytes | bytearray | memoryview | os.PathLike | Source)
    inputs: Sequence[object] = [given] if is_one or not isinstance(given, Sequence) else given
    sources = []
    for index, each in enumerate(inputs):
        name = f"<{role}>" if len(inputs) == 1 else f"<{role} {index}>"
        contents = each
        if isinstance(each, Source):
            name, contents = each.name, each.contents
        elif isinstance(each, os.PathLike):
            name, contents = os.fspath(each), Path(each).read_bytes()
        if isinstance(contents, str):
            contents = contents.encode(errors="surrogateescape")
        if not isinstance(contents, bytes | bytearray | memoryview):
            raise TypeError(f"IR is a str, bytes, a path or a Source, not a {type(each).__name__}")
        sources.append((os.fsencode(name), bytes(contents)))
    return sources


def compile(
    ir: Input | Sequence[Input],
    cpu: str | None = None,
    *,
    features: str | Sequence[str] = (),
    libraries: Input | Sequence[Input] = (),
    triple: str | None = None,
    optimize: bool = True,
    fp_contract: Literal["on", "fast"] = "on",
    code_object_version: Literal[4, 5, 6] | None = None,
    relocatable: bool = False,
    keep_assembly: bool = False,
    jobs: SupportsIndex = 1,
) -> CodeObject:
    """Compiles LLVM IR to a code object, with the GIL released.

    `ir` is text, bitcode or a `pathlib.Path`, or several of them to link. Only what is used is
    taken from `libraries`. `cpu` and `triple` are by default the IR's, and `features` are those of
    -mattr, such as "+cumode". `jobs` is the most threads to use, or 0 for one for each processor;
    the result is the same for any number. Raises CompileError.
    """
    if fp_contract not in ("on", "fast"):
        raise ValueError(f"fp_contract must be 'on' or 'fast', not {fp_contract!r}")
    inputs = read_inputs(ir, "input")
    library_list = read_inputs(libraries, "library")
    feature_list = features if isinstance(features, str) else ",".join(features)
    threads = checked_size(operator.index(jobs), "jobs") or _native.ALL_PROCESSORS
    output = _native.OUTPUT_RELOCATABLE if relocatable else _native.OUTPUT_CODE_OBJECT
    flags = _native.COMPILE_FAST_CONTRACT if fp_contract == "fast" else 0
    flags |= 0 if optimize else _native.COMPILE_NO_OPTIMIZATION

    def build(more_flags: int) -> _native.Object:
        with bad_input_as(CompileError):
            return _native.compile(
                inputs,
                library_list,
                cpu or "",
                feature_list,
                triple or "",
                output,
                flags | more_flags,
                checked_size(code_object_version or 0, "code_object_version"),
                threads,
            )

    return CodeObject(build(_native.COMPILE_KEEP_ASSEMBLY if keep_assembly else 0), build)


def load(
    binary: bytes | bytearray | memoryview | os.PathLike[str], *, cpu: str = "", kernel: str = ""
) -> CodeObject:
    """Reads a loadable code object from any compiler, or assembly. Raises LoadError.

    Of those in a program, library, host object, archive or bundle, `cpu` and `kernel` choose one.
    """
    name = os.fsencode(binary) if isinstance(binary, os.PathLike) else b""
    contents = Path(binary).read_bytes() if isinstance(binary, os.PathLike) else binary
    with bad_input_as(LoadError):
        return CodeObject(_native.load(name, bytes(memoryview(contents)), cpu, encode_name(kernel)))


@functools.cache
def build_key() -> str:
    """Tells builds of swell apart in a client's cache, which the version alone would not."""
    digest = hashlib.sha256(Path(_native.__file__).read_bytes())
    for module in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(module.read_bytes())
    return digest.hexdigest()[:16]
