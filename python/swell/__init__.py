"""Compiles LLVM IR for AMD GPUs with no LLVM, and runs the result on the CPU.

    code = swell.compile(ir, cpu="gfx1100")
    code.kernels["saxpy"].launch(2.0, x, y, grid=4, block=64)

The modules `swell.triton` and `swell.tinygrad` make those packages compile with swell, and can
give them an emulated GPU.
"""

from . import _native
from ._arguments import Image, Local, Parameter, Sampler
from ._code import CodeObject, Source, compile, load
from ._device import Device, Module
from ._errors import CompileError, Error, InternalError, KernelFault, LaunchError, LoadError
from ._kernel import Kernel, Statistics

__all__ = [
    "CodeObject",
    "CompileError",
    "Device",
    "Error",
    "Image",
    "InternalError",
    "Kernel",
    "KernelFault",
    "LaunchError",
    "LoadError",
    "Local",
    "Module",
    "Parameter",
    "Sampler",
    "Source",
    "Statistics",
    "compile",
    "load",
    "processors",
]
__version__ = _native.version()


def processors() -> list[str]:
    """The names that `compile` takes as `cpu`."""
    return _native.processors()
