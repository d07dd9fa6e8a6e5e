"""A kernel of a code object, and launching it on the emulator."""

import operator
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from . import _native
from ._arguments import (
    Argument,
    Extent,
    NativeArgument,
    Parameter,
    Rearranged,
    checked_size,
    convert,
)
from ._errors import LaunchError, bad_input_as, decode


@dataclass(frozen=True)
class Statistics:
    """What a launch executed. An instruction counts once for a wave."""

    work_groups: int
    waves: int
    instructions: int
    scalar: int
    vector: int
    dual: int
    scalar_memory: int
    vector_memory: int
    lds: int
    control: int
    cycles: int | None = None
    """If the launch was `timed`: the modelled time of each wave, summed over the waves."""
    nanoseconds: int | None = None
    """If the launch was `timed`: its modelled time on a whole GPU."""


CHECKS = {
    "races": _native.LAUNCH_CHECK_RACES,
    "unwritten": _native.LAUNCH_CHECK_UNWRITTEN,
    "barriers": _native.LAUNCH_CHECK_BARRIERS,
}


class Settings(NamedTuple):
    jobs: int
    stack: int
    max_instructions: int
    shuffle: int
    flags: int

    @staticmethod
    def checked(
        jobs: int,
        stack: int,
        max_instructions: int,
        allow_races: bool,
        sanitize: bool | Iterable[str],
        shuffle: int,
    ) -> "Settings":
        if isinstance(sanitize, str):
            sanitize = sanitize.split(",")
        checks = set(CHECKS if sanitize is True else sanitize or ())
        if unknown := checks - CHECKS.keys():
            raise ValueError(f"there is no check {min(unknown)!r}; choose from {', '.join(CHECKS)}")
        return Settings(
            checked_size(operator.index(jobs), "jobs") or _native.ALL_PROCESSORS,
            checked_size(stack, "stack", 1),
            checked_size(max_instructions, "max_instructions", 1, 2**64 - 1),
            checked_size(shuffle, "shuffle"),
            sum(CHECKS[name] for name in checks)
            | (_native.LAUNCH_ALLOW_RACES if allow_races else 0),
        )


def extent_of(value: int | Sequence[int], name: str) -> Extent:
    axes = list(value) if isinstance(value, Sequence) else [value]
    if not 1 <= len(axes) <= 3:
        raise ValueError(f"the {name} must have 1 to 3 axes")
    sizes = [checked_size(operator.index(size), f"an axis of the {name}", 1) for size in axes]
    x, y, z = (*sizes, 0, 0)[:3]
    return x, y, z


@dataclass(frozen=True)
class Kernel:
    """A kernel of a code object, and what it uses."""

    name: str
    parameters: tuple[Parameter, ...]
    required_block: Extent | None
    has_dynamic_stack: bool
    _object: _native.Object = field(repr=False, compare=False)
    kernarg_bytes: int
    wave_size: int
    max_block_size: int
    vgprs: int
    """With the AGPRs."""
    agprs: int
    sgprs: int
    spilled_vgprs: int
    spilled_sgprs: int
    lds_bytes: int
    """For each work-group, without dynamic LDS."""
    scratch_bytes: int
    """For each work-item, without a dynamic stack."""
    occupancy: int
    """The waves on a SIMD that those registers and that LDS allow, with the largest block."""

    def launch(
        self,
        *arguments: Argument,
        grid: int | Sequence[int],
        block: int | Sequence[int],
        lds: int = 0,
        stack: int = 16 * 1024,
        max_instructions: int = 200_000_000,
        allow_races: bool = False,
        jobs: int = 0,
        timed: bool = False,
        sanitize: bool | Iterable[str] = False,
        shuffle: int = 0,
    ) -> Statistics:
        """Runs the kernel on the emulator, with the GIL released.

        Arrays are changed in place, and only if the kernel ends without a fault. `grid` counts
        work-groups. `lds` is bytes of dynamic LDS, and `stack` of dynamic stack for a work-item.
        The kernel faults if `max_instructions` run without a work-group finishing.
        `jobs` is the most threads to use, or 0 for one for each processor; the result is the same
        for any number. A `timed` launch is slower, and gives its modelled time.
        `sanitize` is true for all of "races", "unwritten" and "barriers", or names some of them.
        `shuffle`, if it is not 0, is the seed of an order for the work-groups and waves.
        """
        settings = Settings.checked(jobs, stack, max_instructions, allow_races, sanitize, shuffle)
        return launch_with(self._object, self, arguments, grid, block, lds, settings, timed)


def encode_name(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def write(is_error: bool, text: bytes) -> None:
    """What a kernel prints goes where `print` goes, so notebooks and pytest see it."""
    print(decode(text), end="", file=sys.stderr if is_error else sys.stdout)


def run(
    runner: _native.Object | _native.Module,
    kernel: Kernel,
    arguments: Sequence[NativeArgument],
    grid: int | Sequence[int],
    block: int | Sequence[int],
    lds: int,
    settings: Settings,
    timed: bool,
    reachable: Sequence[NativeArgument],
) -> Statistics:
    with bad_input_as(LaunchError):
        counts = runner.run(
            encode_name(kernel.name),
            extent_of(grid, "grid"),
            extent_of(block, "block"),
            arguments,
            reachable,
            checked_size(lds, "lds"),
            settings.stack,
            settings.max_instructions,
            settings.jobs,
            settings.shuffle,
            settings.flags | (_native.LAUNCH_TIME if timed else 0),
            write,
        )
    return Statistics(*counts)


def launch_with(
    runner: _native.Object | _native.Module,
    kernel: Kernel,
    arguments: Sequence[Argument],
    grid: int | Sequence[int],
    block: int | Sequence[int],
    lds: int,
    settings: Settings,
    timed: bool,
    reachable: Sequence[NativeArgument] = (),
) -> Statistics:
    if len(arguments) != len(kernel.parameters):
        raise LaunchError(
            f"kernel '{kernel.name}' takes {len(kernel.parameters)} arguments, "
            f"but {len(arguments)} were given"
        )
    rearranged = Rearranged(arguments)
    converted = []
    for index, (value, parameter) in enumerate(zip(arguments, kernel.parameters, strict=True)):
        try:
            converted.append(convert(value, parameter, rearranged))
        except (TypeError, ValueError, OverflowError) as error:
            raise type(error)(f"argument {index} of kernel '{kernel.name}': {error}") from None
    counts = run(runner, kernel, converted, grid, block, lds, settings, timed, reachable)
    rearranged.copy_back()
    return counts
