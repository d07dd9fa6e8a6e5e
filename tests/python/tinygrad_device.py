"""An AMD device for tinygrad whose GPU is the emulator. It loads code as the real one does."""

import ctypes
import struct
from typing import Any

import numpy as np
import swell
from tinygrad.device import Compiled, Device, Program, TinyELF
from tinygrad.renderer.cstyle import HIPRenderer
from tinygrad.renderer.llvmir import AMDLLVMRenderer
from tinygrad.runtime import ops_amd
from tinygrad.runtime.autogen import amdgpu_kd, libc
from tinygrad.runtime.ops_python import PythonAllocator
from tinygrad.runtime.support.elf import elf_loader

R_AMDGPU_REL64 = 5
# Without AQL queues, tinygrad sets the scratch buffer, the dispatch packet and the arguments.
USER_SGPRS = 0b1111111
USER_SGPRS_SET = 0b0001011

loaded: list[bytes] = []


def load_as_tinygrad_does(lib: bytes, name: str) -> swell.Kernel:
    """What runs is the image from `elf_loader`, with the descriptor at the start of `.rodata`."""
    image, sections, relocations = elf_loader(lib)
    for at, target, kind, addend in relocations:
        assert kind == R_AMDGPU_REL64
        image[at : at + 8] = struct.pack("<q", target - at + addend)
    named = {section.name: section for section in sections}
    start = named[".rodata"].header.sh_addr
    layout = amdgpu_kd.llvm_amdhsa_kernel_descriptor_t
    descriptor = layout.from_buffer_copy(image[start : start + ctypes.sizeof(layout)])
    assert descriptor.kernel_code_properties & USER_SGPRS & ~USER_SGPRS_SET == 0

    table = named[".dynsym"].content
    symbols = (libc.Elf64_Sym * (len(table) // 24)).from_buffer_copy(table)
    names = named[".dynstr"].content
    addresses = {names[each.st_name :].split(b"\0")[0].decode(): each.st_value for each in symbols}
    assert addresses[f"{name}.kd"] == start
    assert addresses[name] == start + descriptor.kernel_code_entry_byte_offset

    rebuilt = bytearray(lib)
    for section in (named[".text"], named[".rodata"]):
        header = section.header
        contents = image[header.sh_addr : header.sh_addr + header.sh_size]
        rebuilt[header.sh_offset : header.sh_offset + header.sh_size] = contents
    kernel = swell.load(rebuilt).kernels[name]
    assert not kernel.has_dynamic_stack
    return kernel


class EmulatedProgram(Program):
    def __init__(self, device: Compiled, code: TinyELF) -> None:
        loaded.append(code.lib)
        self.kernel = load_as_tinygrad_does(code.lib, code.name)

    def __call__(self, *buffers: memoryview, **launch: Any) -> None:  # noqa: ANN401
        arrays = [np.frombuffer(buffer, np.uint8) for buffer in buffers]
        grid, block = launch["global_size"], launch["local_size"]
        self.kernel.launch(*arrays, *launch["vals"], grid=grid, block=block)


def open_device(cpu: str) -> Compiled:
    class AMDDevice(Compiled):
        def __init__(self, name: str) -> None:
            renderers = [HIPRenderer, AMDLLVMRenderer]
            super().__init__(name, PythonAllocator(self), renderers, EmulatedProgram, arch=cpu)

    ops_amd.AMDDevice = AMDDevice
    return Device["AMD"]
