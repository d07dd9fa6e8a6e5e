"""Makes tinygrad 0.14's AMD back end compile with swell, so that it needs no libLLVM or comgr.

import swell.tinygrad
swell.tinygrad.install()  # or install(emulate="gfx1100"), to run with no GPU
"""

import functools
import re
import threading
from importlib.metadata import version

from tinygrad import device as tinygrad_device
from tinygrad.helpers import Target
from tinygrad.renderer import Renderer, llvmir

from . import _native
from ._code import CodeObject, Source, build_key, compile
from ._device import Device
from ._errors import Error, LaunchError, bad_input_as
from ._tinygrad_device import EmulatedDevice

__all__ = ["AMDLLVMRenderer", "Compiler", "install", "uninstall"]

SUPPORTED_RELEASE = "0.14."
# tinygrad's loader applies no dynamic relocation, and a call of an external function needs one.
HELPER_DEFINITION = re.compile(r"^define (?!amdgpu_kernel|internal|private)", re.MULTILINE)

select_renderer = tinygrad_device.Compiled._select_renderer
construction = threading.Lock()


class Compiler(tinygrad_device.Compiler):
    """Stands for tinygrad's AMDLLVMCompiler."""

    def __init__(self, arch: str) -> None:
        self.arch = arch
        self._last: CodeObject | None = None
        super().__init__(f"compile_swell_{build_key()}_{re.sub(r'[^a-z0-9]', sign_name, arch)}")

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Compiler, (self.arch,)

    def compile(self, src: str) -> bytes:
        ir = Source("<tinygrad>", HELPER_DEFINITION.sub("define internal ", src))
        try:
            code = compile(ir, self.arch, features="+cumode")
        except Error as error:
            raise tinygrad_device.CompileError(str(error)) from error
        self._last = code
        return code.binary

    def disassemble(self, lib: bytes) -> None:
        code = self._last
        if code is not None and code.binary == lib:
            print(code.assembly)
        else:
            print("; this kernel came from tinygrad's cache: set CCACHE=0 to see its assembly")


def sign_name(sign: re.Match[str]) -> str:
    """The cache's key names an SQL table, and a target ID has punctuation."""
    return f"_{ord(sign[0]):x}"


class AMDLLVMRenderer(llvmir.AMDLLVMRenderer):
    """tinygrad's renderer with swell's compiler. The class's name is what DEV=AMD:LLVM selects.

    tinygrad's worker processes get it by pickle, so it works where `install` was never called.
    """

    def __init__(self, target: Target) -> None:
        from tinygrad.runtime.support import compiler_llvm

        # The base class makes its compiler from this name, and LLVM's fails without libLLVM.
        with construction:
            original = compiler_llvm.AMDLLVMCompiler
            compiler_llvm.AMDLLVMCompiler = Compiler
            try:
                super().__init__(target)
            finally:
                compiler_llvm.AMDLLVMCompiler = original


def select_with_swell(self: tinygrad_device.Compiled) -> Renderer:
    # A copy, which shares the device's cache of renderers, leaves the device's own list alone.
    view = object.__new__(tinygrad_device.Compiled)
    view.__dict__.update(self.__dict__)
    view.renderers = [
        AMDLLVMRenderer if kind is llvmir.AMDLLVMRenderer else kind for kind in self.renderers
    ]
    if self.device.split(":")[0] == "AMD":
        view.renderers.sort(key=lambda kind: kind is not AMDLLVMRenderer)
    return select_renderer(view)


def emulate_amd(cpu: str, emulator: Device) -> None:
    with bad_input_as(LaunchError):
        _native.gpu(cpu)
    devices = tinygrad_device.Device
    if any(name.split(":")[0] == "AMD" for name in devices._opened_devices):
        raise RuntimeError("tinygrad has opened its AMD device; call install before it does")
    emulated = functools.partial(
        EmulatedDevice, cpu=cpu, emulator=emulator, renderer=AMDLLVMRenderer
    )
    devices.get_class = lambda name: (
        emulated if name.split(":")[0] == "AMD" else type(devices).get_class(devices, name)
    )


def install(*, emulate: str | None = None, device: Device | None = None) -> None:
    """From now on the AMD device compiles with swell, unless DEV names a renderer such as HIP.

    With `emulate`, the name of a processor, the AMD device is the emulator. `device` is the
    `swell.Device` to use, for settings such as a profile.
    """
    if not (release := version("tinygrad")).startswith(SUPPORTED_RELEASE):
        raise RuntimeError(f"swell supports tinygrad {SUPPORTED_RELEASE}x, not {release}")
    if emulate is not None:
        emulate_amd(emulate, device or Device())
    elif device is not None:
        raise ValueError("a device needs `emulate`, the name of its processor")
    tinygrad_device.Compiled._select_renderer = select_with_swell


def uninstall() -> None:
    """A device that tinygrad has opened stays as it is."""
    tinygrad_device.Compiled._select_renderer = select_renderer
    vars(tinygrad_device.Device).pop("get_class", None)
