"""A kernel of a code object, and launching it on the emulator."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field

from . import _native
from ._arguments import Argument, Extent, Parameter, checked_size, convert
from ._errors import LaunchError, bad_input_as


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
    ) -> Statistics:
        """Runs the kernel on the emulator, with the GIL released.

        Arrays are changed in place, and only if the kernel ends without a fault. `grid` counts
        work-groups. `lds` is bytes of dynamic LDS, and `stack` of dynamic stack for a work-item.
        The kernel faults if `max_instructions` run without a work-group finishing.
        """
        if len(arguments) != len(self.parameters):
            raise LaunchError(
                f"kernel '{self.name}' takes {len(self.parameters)} arguments, "
                f"but {len(arguments)} were given"
            )
        converted = []
        for index, (value, parameter) in enumerate(zip(arguments, self.parameters, strict=True)):
            try:
                converted.append(convert(value, parameter))
            except (TypeError, ValueError, OverflowError) as error:
                raise type(error)(f"argument {index} of kernel '{self.name}': {error}") from None
        with bad_input_as(LaunchError):
            counts = self._object.run(
                self.name.encode(errors="surrogateescape"),
                extent_of(grid, "grid"),
                extent_of(block, "block"),
                converted,
                checked_size(lds, "lds"),
                checked_size(stack, "stack", 1),
                checked_size(max_instructions, "max_instructions", 1, 2**64 - 1),
                allow_races,
            )
        return Statistics(*counts)
