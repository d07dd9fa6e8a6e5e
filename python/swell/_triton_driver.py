"""A driver for Triton whose GPU is the emulator. It needs neither ROCm nor PyTorch."""

import ctypes
import functools
import itertools
import operator
import sys
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import triton
import triton.testing
from triton.backends.amd.compiler import HIPBackend
from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase
from triton.compiler import CompiledKernel
from triton.runtime.autotuner import Autotuner, Heuristics
from triton.runtime.jit import JITFunction
from triton.tools.tensor_descriptor import TensorDescriptor

from . import _native
from ._arguments import NativeArgument, Parameter
from ._code import load
from ._device import Device, Module
from ._errors import LaunchError, bad_input_as
from ._kernel import Kernel, run
from ._triton_tensors import Allocation, array_allocation, as_triton_takes, follow_pointers, locate

# They round as Triton's own launcher does, which truncates to bf16.
FLOAT_ENCODERS: dict[str, Callable[[float], bytes]] = {
    "fp16": lambda value: np.float16(value).tobytes(),
    "bf16": lambda value: bytes(ctypes.c_float(value))[2:],
    "fp32": lambda value: bytes(ctypes.c_float(value)),
    "f32": lambda value: bytes(ctypes.c_float(value)),
    "fp64": lambda value: bytes(ctypes.c_double(value)),
}


class Clock:
    """Modelled time. Modelling is slow, so launches count only while an event could read it."""

    def __init__(self) -> None:
        self.nanoseconds = 0
        self.launches = 0
        self.events: weakref.WeakSet[Event] = weakref.WeakSet()
        self.is_paused = False

    def is_running(self) -> bool:
        return len(self.events) != 0 and not self.is_paused


class Event:
    """Stands for `torch.cuda.Event`."""

    def __init__(self, clock: Clock, **_options: bool) -> None:
        self._clock = clock
        self._readings: tuple[int, int, float] | None = None

    def record(self, _stream: object = None) -> None:
        clock = self._clock
        clock.events.add(self)
        clock.is_paused = False
        self._readings = clock.nanoseconds, clock.launches, time.perf_counter()

    def synchronize(self) -> None:
        """A launch has ended by the time that it returns."""

    def elapsed_time(self, end: "Event") -> float:
        """In milliseconds. With no launch between the events, the host's time counts."""
        if self._readings is None or end._readings is None:
            raise RuntimeError("both events must have been recorded")
        modelled, launches, seconds = map(operator.sub, end._readings, self._readings)
        return float(modelled / 1e6 + (0 if launches else seconds * 1e3))


class Function:
    """A loaded kernel. Triton holds it as both the module and the function."""

    def __init__(self, module: Module, kernel: Kernel, clock: Clock) -> None:
        self.module = module
        self.kernel = kernel
        self.clock = clock


def flatten(kinds: Sequence[Any], values: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """The type and value of each of the code object's parameters."""
    if len(kinds) != len(values):
        raise TypeError(f"the kernel takes {len(kinds)} arguments, but {len(values)} were given")
    for kind, value in zip(kinds, values, strict=True):
        if not isinstance(kind, str):
            yield from flatten(kind, value)
        elif kind.startswith("tensordesc"):
            # Without hardware for descriptors, Triton passes the fields and then the layout again.
            layout = [*value.shape, *value.strides]
            flags = [value.padding == "nan"]
            if hasattr(value, "round_f32_to_tf32"):
                flags.append(value.round_f32_to_tf32)
            yield "*", value.base
            yield from (("i", each) for each in (*layout, *flags, *layout))
        elif kind != "constexpr":
            yield kind, value


def buffer_kind(allocation: Allocation) -> int:
    return _native.ARGUMENT_BUFFER if allocation.writable else _native.ARGUMENT_CONST_BUFFER


class Arguments:
    """A launch's arguments, and the memory that they lead to."""

    def __init__(self) -> None:
        self.values: list[NativeArgument] = []
        self.allocations: list[Allocation] = []
        self.bare_pointers: list[int] = []
        self.integers: list[int] = []

    def add(self, kind: str, value: Any, parameter: Parameter) -> None:  # noqa: ANN401
        if kind[0] == "*":
            address, allocation = locate(value)
            if allocation is not None and allocation.start <= address < allocation.end:
                self.allocations.append(allocation)
                self.values.append(
                    (buffer_kind(allocation), address, allocation.end - address, None)
                )
                return
            if address != 0 and allocation is None:
                self.bare_pointers.append(address)
            value = address
        if kind in FLOAT_ENCODERS:
            encoded = FLOAT_ENCODERS[kind](value)
        else:
            bits = operator.index(value) % (1 << 8 * parameter.size)
            encoded = bits.to_bytes(parameter.size, "little")
            self.integers.append(bits)
        self.values.append((_native.ARGUMENT_VALUE, encoded, 0, None))

    def reachable(self, makes_pointers: bool) -> list[NativeArgument]:
        allocations = self.allocations
        if makes_pointers or self.bare_pointers:
            addresses = self.integers if makes_pointers else self.bare_pointers
            allocations = allocations + follow_pointers(addresses, allocations)
        return [
            (buffer_kind(each), each.start, each.end - each.start, None) for each in allocations
        ]


def scratch(metadata: Any, name: str, programs: int) -> Any:  # noqa: ANN401
    """A script's own allocator is not asked, since it is likely to want a GPU's memory."""
    size = getattr(metadata, f"{name}_scratch_size", 0) * programs
    if size == 0:
        return None
    alignment = getattr(metadata, f"{name}_scratch_align")
    space = np.zeros(size + alignment, np.uint8)
    return space[-array_allocation(space).start % alignment :]


class Launcher:
    """Triton makes one for each compiled kernel."""

    def __init__(self, source: Any, metadata: Any) -> None:  # noqa: ANN401
        self._kinds = list(source.signature.values())
        self._metadata = metadata
        # A kernel that another back end compiled may.
        self._makes_pointers = getattr(metadata, "makes_pointers", True)

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        _stream: int,
        function: Function,
        _packed_metadata: object,
        launch_metadata: object,
        enter_hook: Callable[[object], None] | None,
        exit_hook: Callable[[object], None] | None,
        *values: object,
    ) -> None:
        if enter_hook is not None:
            enter_hook(launch_metadata)
        grid = [operator.index(size) for size in (x, y, z)]
        if 0 not in grid:
            self._launch(function, grid, values)
        if exit_hook is not None:
            exit_hook(launch_metadata)

    def _launch(self, function: Function, grid: list[int], values: Sequence[object]) -> None:
        kernel, metadata, clock = function.kernel, self._metadata, function.clock
        flat = list(flatten(self._kinds, values))
        programs = grid[0] * grid[1] * grid[2]
        flat += [("*", scratch(metadata, name, programs)) for name in ("global", "profile")]
        if len(flat) != len(kernel.parameters):
            raise LaunchError(
                f"kernel '{kernel.name}' has {len(kernel.parameters)} parameters, and swell "
                f"expects {len(flat)} from Triton {triton.__version__}"
            )
        arguments = Arguments()
        for index, parameter in enumerate(kernel.parameters):
            try:
                arguments.add(*flat[index], parameter)
            except TypeError as error:
                raise TypeError(f"argument {index} of kernel '{kernel.name}': {error}") from None
        counts = run(
            function.module._native,
            kernel,
            arguments.values,
            grid,
            metadata.num_warps * metadata.warp_size,
            metadata.shared,
            function.module._settings,
            clock.is_running(),
            arguments.reachable(self._makes_pointers),
        )
        clock.nanoseconds += counts.nanoseconds or 0
        clock.launches += 1


# Triton keeps a kernel's code for each device's number, and those of real GPUs start at 0.
device_numbers = itertools.count(-1, -1)


class EmulatedDriver(DriverBase):
    """It is also its own `utils`."""

    launcher_cls = Launcher

    def __init__(self, cpu: str, device: Device) -> None:
        super().__init__()
        with bad_input_as(LaunchError):
            self._gpu = _native.gpu(cpu)
        self._cpu = cpu
        self._number = next(device_numbers)
        self._clock = Clock()
        self.device = device
        self.utils = self

    @classmethod
    def is_active(cls) -> bool:
        return True

    def map_python_to_cpp_type(self, ty: str) -> str:
        return str(ty_to_cpp(ty))

    def get_current_target(self) -> GPUTarget:
        return GPUTarget("hip", self._cpu, self._gpu["wave_size"])

    def get_current_device(self) -> int:
        return self._number

    def set_current_device(self, _device: object) -> None:
        """There is one."""

    def get_current_stream(self, _device: object = None) -> int:
        return 0

    def get_active_torch_device(self) -> object:
        import torch

        return torch.device("cpu")

    def get_device_properties(self, _device: object = None) -> dict[str, Any]:
        gpu = self._gpu
        bus_bits = 8000
        return {
            "arch": self._cpu,
            "warpSize": gpu["wave_size"],
            "max_shared_mem": gpu["lds_bytes"],
            "max_num_regs": gpu["vgprs_per_unit"],
            "multiprocessor_count": gpu["compute_units"],
            "max_threads_per_sm": gpu["waves_per_unit"] * gpu["wave_size"],
            "sm_clock_rate": gpu["megahertz"] * 1000,
            # In kHz, for two transfers a cycle. Only the product of these two means anything.
            "mem_clock_rate": gpu["gigabytes_per_second"] * 8_000_000 // (2 * bus_bits),
            "mem_bus_width": bus_bits,
            "cooperativeLaunch": 1,
        }

    def load_binary(
        self, name: str, binary: bytes, _shared: int, _device: object
    ) -> tuple[Function, Function, int, int, int]:
        module = self.device.load(load(binary))
        kernel = module._kernel(name)
        function = Function(module, kernel, self._clock)
        return function, function, kernel.vgprs, kernel.scratch_bytes // 4, kernel.max_block_size

    def unload_module(self, _module: Function) -> None:
        """It goes with the last reference to it."""

    def get_device_interface(self) -> object:
        return SimpleNamespace(
            Event=functools.partial(Event, self._clock),
            synchronize=lambda device=None: None,
            current_device=self.get_current_device,
            empty_cache=lambda: None,
        )

    def get_benchmarker(self) -> Callable[..., Any]:
        return self.benchmark

    def benchmark(
        self, call: Callable[[], object], *, quantiles: Sequence[float] | None = None, **_: object
    ) -> float | list[float]:
        """The model gives the same time for every run, so one is enough."""
        start, end = Event(self._clock), Event(self._clock)
        try:
            start.record()
            call()
            end.record()
        finally:
            # An exception's traceback would keep them alive.
            self._clock.events -= {start, end}
        elapsed = start.elapsed_time(end)
        return elapsed if quantiles is None else [elapsed] * len(quantiles)

    def get_empty_cache_for_benchmark(self) -> None:
        return None

    def clear_cache(self, _cache: None) -> None:
        """`do_bench` counts this in the estimate from which it chooses how often to repeat, and not
        in its result. So an hour here makes it measure once, and not for 100 modelled ms.
        """
        self._clock.nanoseconds += 3600 * 10**9
        self._clock.is_paused = True


def taking_arrays(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(*values: object, **keywords: object) -> object:
        named = {name: as_triton_takes(value) for name, value in keywords.items()}
        return method(*map(as_triton_takes, values), **named)

    return call


def describing_arrays(check: Callable[[Any], None]) -> Callable[[Any], None]:
    def post_init(descriptor: Any) -> None:  # noqa: ANN401
        base = descriptor.base = as_triton_takes(descriptor.base)
        padding = descriptor.padding
        # Triton asks the dtype if it is a float in a way that only PyTorch's answers.
        if isinstance(base, np.ndarray) and padding == "nan" and "float" in base.dtype.name:
            descriptor.padding = "zero"
        check(descriptor)
        descriptor.padding = padding

    return post_init


def without_torch(is_within_2gb: Callable[[Any], bool]) -> Callable[[Any], bool]:
    """Triton 3.6 imports PyTorch there, even for a tensor that knows its own range."""

    def answer(tensor: Any) -> bool:  # noqa: ANN401
        if hasattr(tensor, "ptr_range"):
            return bool(tensor.ptr_range() < 2**31)
        return "torch" in sys.modules and is_within_2gb(tensor)

    return answer


def bench_without_graph(
    fn: Callable[[], object],
    rep: int = 20,
    grad_to_none: object = None,
    quantiles: object = None,
    return_mode: str = "mean",
) -> object:
    return triton.testing.do_bench(
        fn, rep=rep, grad_to_none=grad_to_none, quantiles=quantiles, return_mode=return_mode
    )


# What `activate` has replaced.
originals: list[tuple[object, str, object]] = []


@functools.cache
def outlive_the_driver() -> None:
    """Triton has whichever driver is then active unload a kernel, and there may be none."""
    if unload := getattr(CompiledKernel, "__del__", None):
        CompiledKernel.__del__ = lambda kernel, emulated=Function: (
            None if isinstance(getattr(kernel, "module", None), emulated) else unload(kernel)
        )


def activate(driver: EmulatedDriver) -> None:
    deactivate()
    outlive_the_driver()
    replacements = [
        (triton.runtime.driver, "_active", driver),
        *((kind, "run", taking_arrays(kind.run)) for kind in (JITFunction, Autotuner, Heuristics)),
        (triton, "reinterpret", taking_arrays(triton.reinterpret)),
        (
            TensorDescriptor,
            "from_tensor",
            staticmethod(taking_arrays(TensorDescriptor.from_tensor)),
        ),
        (TensorDescriptor, "__post_init__", describing_arrays(TensorDescriptor.__post_init__)),
        (HIPBackend, "is_within_2gb", staticmethod(without_torch(HIPBackend.is_within_2gb))),
        (triton.testing, "do_bench_cudagraph", bench_without_graph),
    ]
    for owner, name, replacement in replacements:
        originals.append((owner, name, vars(owner)[name]))
        setattr(owner, name, replacement)


def deactivate() -> None:
    while originals:
        setattr(*originals.pop())
