from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

ERROR_USAGE: int
ERROR_FAULT: int
ERROR_INTERNAL: int
OUTPUT_CODE_OBJECT: int
OUTPUT_RELOCATABLE: int
COMPILE_NO_OPTIMIZATION: int
COMPILE_FAST_CONTRACT: int
COMPILE_KEEP_ASSEMBLY: int
COMPILE_REPORT: int
ALL_PROCESSORS: int
LAUNCH_ALLOW_RACES: int
LAUNCH_CHECK_RACES: int
LAUNCH_CHECK_UNWRITTEN: int
LAUNCH_CHECK_BARRIERS: int
LAUNCH_TIME: int
DEVICE_PROFILE: int
ARGUMENT_VALUE: int
ARGUMENT_BUFFER: int
ARGUMENT_CONST_BUFFER: int
ARGUMENT_NULL: int
ARGUMENT_LOCAL: int
ARGUMENT_IMAGE: int
ARGUMENT_SAMPLER: int
CHANNEL_FLOAT: int
CHANNEL_UINT: int
CHANNEL_SINT: int
CHANNEL_UNORM: int
CHANNEL_SNORM: int

_Extent: TypeAlias = tuple[int, int, int]
_Argument: TypeAlias = tuple[
    int, NDArray[np.uint8] | bytes | int | None, int, tuple[_Extent, int, int, int, bool] | None
]
_Parameter: TypeAlias = tuple[bytes, bytes, bytes, int, int]

class Object:
    def data(self) -> bytes: ...
    def assembly(self) -> bytes | None: ...
    def report(self) -> bytes | None: ...
    def processor(self) -> str: ...
    def find_kernel(self, name: bytes) -> bytes | None: ...
    def kernels(self) -> list[tuple[bytes, list[_Parameter], _Extent, bool, dict[str, int]]]: ...
    def run(
        self,
        kernel: bytes,
        grid: _Extent,
        block: _Extent,
        arguments: Sequence[_Argument],
        reachable: Sequence[_Argument],
        lds: int,
        stack: int,
        max_instructions: int,
        jobs: int,
        shuffle: int,
        flags: int,
        write: Callable[[bool, bytes], None],
    ) -> tuple[int, ...]: ...

class Module:
    def run(
        self,
        kernel: bytes,
        grid: _Extent,
        block: _Extent,
        arguments: Sequence[_Argument],
        reachable: Sequence[_Argument],
        lds: int,
        stack: int,
        max_instructions: int,
        jobs: int,
        shuffle: int,
        flags: int,
        write: Callable[[bool, bytes], None],
    ) -> tuple[int, ...]: ...
    def variable(self, name: bytes) -> NDArray[np.uint8]: ...

class Device:
    def __init__(self, flags: int) -> None: ...
    def load(self, object: Object) -> Module: ...
    def profile(self) -> bytes: ...

def gpu(cpu: str) -> dict[str, int]: ...
def version() -> str: ...
def processors() -> list[str]: ...
def load(name: bytes, contents: bytes, cpu: str, kernel: bytes) -> Object: ...
def compile(
    inputs: Sequence[tuple[bytes, bytes]],
    libraries: Sequence[tuple[bytes, bytes]],
    cpu: str,
    features: str,
    triple: str,
    output: int,
    flags: int,
    version: int,
    jobs: int,
) -> Object: ...
