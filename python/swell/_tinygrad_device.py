"""A device for tinygrad whose GPU is the emulator. Its buffers are the host's memory."""

import ctypes
from collections.abc import Sequence

import numpy as np
from tinygrad.device import BufferSpec, Compiled, LRUAllocator, Program, TinyELF
from tinygrad.renderer import Renderer

from ._code import load
from ._device import Device


class HostAllocator(LRUAllocator):
    def _alloc(self, size: int, options: BufferSpec) -> memoryview:
        if options.external_ptr is not None:
            return memoryview((ctypes.c_uint8 * size).from_address(options.external_ptr)).cast("B")
        return np.zeros(size, np.uint8).data

    def _as_buffer(self, source: memoryview) -> memoryview:
        return source

    def _copyin(self, destination: memoryview, source: memoryview) -> None:
        destination[: source.nbytes] = source.cast("B")

    def _copyout(self, destination: memoryview, source: memoryview) -> None:
        destination.cast("B")[:] = source[: destination.nbytes]

    def _offset(self, buffer: memoryview, size: int, offset: int) -> memoryview:
        return buffer[offset : offset + size]


class EmulatedProgram(Program):
    def __init__(self, device: "EmulatedDevice", code: TinyELF) -> None:
        self._module = device.emulator.load(load(code.lib))
        self._name = code.name

    def __call__(
        self,
        *buffers: memoryview,
        global_size: Sequence[int] = (1, 1, 1),
        local_size: Sequence[int] | None = None,
        vals: Sequence[int] = (),
        wait: bool = False,
        **_: object,
    ) -> float | None:
        """With `wait`, which BEAM and DEBUG=2 give, the result is the modelled time in seconds."""
        if 0 in global_size:
            return 0.0 if wait else None
        arrays = [np.frombuffer(buffer, np.uint8) for buffer in buffers]
        counts = self._module.launch(
            self._name, *arrays, *vals, grid=global_size, block=local_size or 1, timed=wait
        )
        return None if counts.nanoseconds is None else counts.nanoseconds / 1e9


class EmulatedDevice(Compiled):
    def __init__(self, name: str, cpu: str, emulator: Device, renderer: type[Renderer]) -> None:
        self.emulator = emulator
        super().__init__(name, HostAllocator(self), [renderer], EmulatedProgram, arch=cpu)
