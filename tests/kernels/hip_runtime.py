"""The few calls of AMD's HIP runtime that launch a case, through ctypes."""

import ctypes
import os
import re
from collections.abc import Sequence
from ctypes import byref, c_size_t, c_void_p

import numpy as np

HOST_TO_DEVICE, DEVICE_TO_HOST = 1, 2
NAMES = ("libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6")


class HipError(Exception):
    pass


class Hip:
    def __init__(self) -> None:
        folders = ("", os.environ.get("ROCM_PATH", "/opt/rocm") + "/lib/")
        reasons = []
        for path in (folder + name for folder in folders for name in NAMES):
            try:
                self.library = ctypes.CDLL(path)
                break
            except OSError as error:
                reasons.append(str(error))
        else:
            raise HipError("\n  ".join(["set ROCM_PATH or LD_LIBRARY_PATH to find HIP", *reasons]))
        self.library.hipGetErrorName.restype = ctypes.c_char_p

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise HipError(f"{self.library.hipGetErrorName(status).decode()} from {name}")

    def describe(self) -> tuple[str, str, int]:
        """The first device's name and target ID, and the runtime's version."""
        version = ctypes.c_int()
        self.call("hipRuntimeGetVersion", byref(version))
        # The structure starts with the name. Where the target ID is depends on the release.
        properties = ctypes.create_string_buffer(8192)
        self.call("hipGetDevicePropertiesR0600", properties, 0)
        targets = re.findall(rb"gfx[0-9a-f]+(?::[a-z]+[+-])*", properties.raw)
        return properties.value.decode(), targets[-1].decode(), version.value

    def upload(self, array: np.ndarray) -> c_void_p:
        pointer, size = c_void_p(), c_size_t(array.nbytes)
        self.call("hipMalloc", byref(pointer), size)
        self.call("hipMemcpy", pointer, array.tobytes(), size, HOST_TO_DEVICE)
        return pointer

    def download(self, pointer: c_void_p, like: np.ndarray) -> np.ndarray:
        array = np.empty(like.shape, like.dtype)
        address, size = c_void_p(array.ctypes.data), c_size_t(array.nbytes)
        self.call("hipMemcpy", address, pointer, size, DEVICE_TO_HOST)
        return array

    def launch(
        self, code: bytes, name: str, sizes: Sequence[int], lds: int, arguments: Sequence[bytes]
    ) -> None:
        """`sizes` are the grid's three and the block's three. This waits for the kernel."""
        module, function = c_void_p(), c_void_p()
        self.call("hipModuleLoadData", byref(module), code)
        self.call("hipModuleGetFunction", byref(function), module, name.encode())
        pointers = (ctypes.c_char_p * len(arguments))(*arguments)
        self.call("hipModuleLaunchKernel", function, *sizes, lds, None, pointers, None)
        self.call("hipDeviceSynchronize")
