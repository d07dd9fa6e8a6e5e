"""Makes tinygrad 0.14's AMD back end compile with swell, so that it needs no libLLVM or comgr.

import swell.tinygrad
swell.tinygrad.install()
"""

import re
import threading
from importlib.metadata import version

from tinygrad import device
from tinygrad.helpers import Target
from tinygrad.renderer import Renderer, llvmir

from ._code import CodeObject, Source, build_key, compile
from ._errors import Error

__all__ = ["AMDLLVMRenderer", "Compiler", "install", "uninstall"]

SUPPORTED_RELEASE = "0.14."
# tinygrad's loader applies no dynamic relocation, and a call of an external function needs one.
HELPER_DEFINITION = re.compile(r"^define (?!amdgpu_kernel|internal|private)", re.MULTILINE)

select_renderer = device.Compiled._select_renderer
construction = threading.Lock()


class Compiler(device.Compiler):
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
            raise device.CompileError(str(error)) from error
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


def select_with_swell(self: device.Compiled) -> Renderer:
    # A copy, which shares the device's cache of renderers, leaves the device's own list alone.
    view = object.__new__(device.Compiled)
    view.__dict__.update(self.__dict__)
    view.renderers = [
        AMDLLVMRenderer if kind is llvmir.AMDLLVMRenderer else kind for kind in self.renderers
    ]
    if self.device.split(":")[0] == "AMD":
        view.renderers.sort(key=lambda kind: kind is not AMDLLVMRenderer)
    return select_renderer(view)


def install() -> None:
    """From now on the AMD device compiles with swell, unless DEV names a renderer such as HIP."""
    if not (release := version("tinygrad")).startswith(SUPPORTED_RELEASE):
        raise RuntimeError(f"swell supports tinygrad {SUPPORTED_RELEASE}x, not {release}")
    device.Compiled._select_renderer = select_with_swell


def uninstall() -> None:
    device.Compiled._select_renderer = select_renderer
