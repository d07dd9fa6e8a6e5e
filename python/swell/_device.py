"""An emulated GPU that lasts from launch to launch."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arguments import Argument, NativeArgument, buffer_of
from ._code import CodeObject
from ._errors import LoadError, bad_input_as
from ._kernel import Kernel, Settings, Statistics, encode_name, launch_with


class Device:
    """Keeps modules, their variables and the heap, and works on the host's arrays in place.

    The keywords are those of `Kernel.launch`, for every launch. With `profile`, launches are
    slower and keep to one thread. Launches from several threads take turns.
    """

    def __init__(
        self,
        *,
        profile: bool = False,
        jobs: int = 0,
        stack: int = 16 * 1024,
        max_instructions: int = 200_000_000,
        allow_races: bool = False,
        sanitize: bool | Iterable[str] = False,
        shuffle: int = 0,
    ) -> None:
        self._settings = Settings.checked(
            jobs, stack, max_instructions, allow_races, sanitize, shuffle
        )
        self._native = _native.Device(_native.DEVICE_PROFILE if profile else 0)

    def load(self, code: CodeObject) -> "Module":
        """Each call makes new variables, which last as long as the module or a view of one."""
        with bad_input_as(LoadError):
            return Module(code, self._native.load(code._native), self._settings)

    def profile(self) -> dict[str, Any]:
        """What each kernel, line and instruction has cost, over the launches that succeeded."""
        return dict(json.loads(self._native.profile()))

    def save_profile(self, path: str | os.PathLike[str]) -> None:
        """Writes the profile as JSON, for `swell report --profile`."""
        Path(path).write_bytes(self._native.profile())


class Module:
    """A code object on a device."""

    def __init__(self, code: CodeObject, native: _native.Module, settings: Settings) -> None:
        self.code = code
        self._native = native
        self._settings = settings

    def launch(
        self,
        kernel: str,
        *arguments: Argument,
        grid: int | Sequence[int],
        block: int | Sequence[int],
        lds: int = 0,
        reach: Sequence[NDArray[Any]] = (),
        timed: bool = False,
    ) -> Statistics:
        """As `Kernel.launch`, but a fault leaves the arrays as the kernel had made them.

        The kernel sees the host's addresses. `reach` lists the arrays that are not arguments, but
        to which it may follow a pointer.
        """
        reachable: list[NativeArgument] = [buffer_of(array) for array in reach]
        described = self._kernel(kernel)
        return launch_with(
            self._native, described, arguments, grid, block, lds, self._settings, timed, reachable
        )

    def variable(self, name: str, dtype: DTypeLike = np.uint8) -> NDArray[Any]:
        """A view of a variable that the code object exports, which the host may also write."""
        with bad_input_as(LoadError):
            return self._native.variable(encode_name(name)).view(dtype)

    def _kernel(self, name: str) -> Kernel:
        return self.code.kernel(name)
