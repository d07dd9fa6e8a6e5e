"""Makes Triton compile for AMD GPUs with swell, from its `llir` stage to the code object.

import swell.triton
swell.triton.install()  # or install(emulate="gfx942"), to run kernels with no GPU
"""

import dataclasses
import functools
import inspect
import operator
import os
import tempfile
import warnings
from collections.abc import Sequence
from types import FunctionType
from typing import Any

import numpy as np
import triton
from triton._C.libtriton import ir, llvm
from triton.backends import backends
from triton.backends.amd.compiler import HIPBackend, HIPOptions
from triton.compiler import CompiledKernel

from . import _triton_driver
from ._arguments import Argument
from ._code import CodeObject, Source, build_key, compile, load
from ._device import Device
from ._errors import CompileError, InternalError
from ._kernel import Statistics
from ._triton_tensors import tensor

__all__ = ["Backend", "FallbackWarning", "install", "launch", "tensor", "uninstall"]

OLDEST_RELEASE = (3, 6)


class FallbackWarning(UserWarning):
    """swell refused a kernel, so Triton's LLVM compiled it."""


class LlvmWithoutOptimizer:
    """Stands for Triton's bindings to LLVM."""

    def __getattr__(self, name: str) -> object:
        return getattr(llvm, name)

    def optimize_module(self, *arguments: object, **keywords: object) -> None:
        pass


class StrictBackend(HIPBackend):
    """Triton's AMD back end with its last two stages replaced. Triton makes one for each kernel."""

    llvm_optimizer = False
    is_emulated = False
    _code: CodeObject | None = None

    def runs_llvm_optimizer(self) -> bool:
        # AddressSanitizer's instrumentation and a plugin's passes are part of that pipeline.
        return bool(
            self.llvm_optimizer
            or triton.knobs.compilation.enable_asan
            or os.environ.get("LLVM_PASS_PLUGIN_PATH")
        )

    def hash(self) -> str:
        # Triton's cache must not give LLVM's code for swell's, nor the reverse.
        optimizer = "llvm" if self.runs_llvm_optimizer() else "own"
        # Nor may the autotuner's cache give modelled times to a real GPU.
        gpu = "emulated" if self.is_emulated else "real"
        return f"{super().hash()}-swell-{build_key()}-{optimizer}-optimizer-{gpu}"

    def make_llir(self, src: ir.module, metadata: dict[str, Any], options: HIPOptions) -> str:
        if self.is_emulated:
            # Such a kernel may reach tensors that are not its arguments.
            metadata["makes_pointers"] = "tt.int_to_ptr" in str(src)
        stage = HIPBackend.make_llir
        if not self.runs_llvm_optimizer():
            # Triton's own code runs, so all that it does round the optimiser is kept. It gets a
            # copy of its globals, since other threads and back ends share the real ones.
            scope = stage.__globals__ | {"llvm": LlvmWithoutOptimizer()}
            stage = FunctionType(stage.__code__, scope, closure=stage.__closure__)
        return str(stage(src, metadata, options))

    def make_amdgcn(self, src: str, metadata: dict[str, Any], options: HIPOptions) -> str:
        self._code = compile(
            Source("<llir>", src),
            options.arch,
            features="+xnack" if triton.knobs.compilation.enable_asan else "",
            fp_contract="fast" if options.enable_fp_fusion else "on",
            keep_assembly=True,
        )
        if len(self._code.kernels) != 1:
            raise ValueError(f"Triton needs one kernel, and the IR has {list(self._code.kernels)}")
        (metadata["name"],) = self._code.kernels
        if triton.knobs.amd.dump_amdgcn:
            print(self._code.assembly)
        return self._code.assembly

    def make_hsaco(self, src: str, metadata: dict[str, Any], options: HIPOptions) -> bytes:
        # Triton keeps its back ends alive, in the cache of their hashes.
        code, self._code = self._code, None
        if code is not None and src == code.assembly:
            return code.binary
        # The assembly is LLVM's or the user's, and that needs Triton's assembler.
        return bytes(super().make_hsaco(src, metadata, options))


# The kernels and reasons that have been warned of. An autotuner compiles one kernel many times.
_warned: set[tuple[str, str]] = set()


class Backend(StrictBackend):
    """The same, but a kernel that swell refuses goes to Triton's LLVM."""

    _ttgir = ""
    _unoptimized = ""  # The LLVM IR that was made of it.

    def hash(self) -> str:
        return f"{super().hash()}-or-llvm"

    def make_llir(self, src: ir.module, metadata: dict[str, Any], options: HIPOptions) -> str:
        if self.runs_llvm_optimizer():
            return super().make_llir(src, metadata, options)
        self._ttgir = str(src)  # The stage lowers the module in place.
        self._unoptimized = super().make_llir(src, metadata, options)
        return self._unoptimized

    def make_optimized_llir(self, ttgir: str, metadata: dict[str, Any], options: HIPOptions) -> str:
        """Runs the whole stage again, since some of its steps must come after the optimiser."""
        context = ir.context()
        ir.load_dialects(context)
        self.load_dialects(context)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".ttgir") as file:
            file.write(ttgir)
            file.flush()
            module = ir.parse_mlir_module(file.name, context)
        module.context = context
        return str(HIPBackend.make_llir(module, metadata, options))

    def make_amdgcn(self, src: str, metadata: dict[str, Any], options: HIPOptions) -> str:
        ttgir, unoptimized = self._ttgir, self._unoptimized
        self._ttgir = self._unoptimized = ""
        try:
            return super().make_amdgcn(src, metadata, options)
        except (CompileError, InternalError) as error:
            reason = error.message
        # IR that the user has overridden goes to LLVM's back end as it is.
        if src == unoptimized:
            src = self.make_optimized_llir(ttgir, metadata, options)
        assembly = str(HIPBackend.make_amdgcn(src, metadata, options))
        name = metadata["name"]
        if (name, reason) not in _warned:
            _warned.add((name, reason))
            message = f"Triton's LLVM compiled '{name}', which swell refused: {reason}"
            warnings.warn(message, FallbackWarning, stacklevel=1)
        return assembly


def missing_interfaces(llvm_optimizer: bool) -> list[str]:
    """What the back ends above use of Triton, and this release lacks."""
    missing = []
    for stage in "make_llir", "make_amdgcn", "make_hsaco":
        method = getattr(HIPBackend, stage, None)
        # If `add_stages` no longer called the method, LLVM would compile everything unnoticed.
        if (
            method is None
            or list(inspect.signature(method).parameters) != ["src", "metadata", "options"]
            or f"self.{stage}(" not in inspect.getsource(HIPBackend.add_stages)
        ):
            missing.append(f"the stage HIPBackend.{stage}(src, metadata, options)")
    code = getattr(getattr(HIPBackend, "make_llir", None), "__code__", None)
    if not llvm_optimizer and not (code and {"llvm", "optimize_module"} <= set(code.co_names)):
        missing.append("a call of llvm.optimize_module in HIPBackend.make_llir")
    for owner, path in [
        (HIPOptions, "arch"),
        (HIPOptions, "enable_fp_fusion"),
        (triton, "knobs.compilation.enable_asan"),
        (triton, "knobs.amd.dump_amdgcn"),
    ]:
        try:
            operator.attrgetter(path)(owner)
        except AttributeError:
            missing.append(f"{owner.__name__}.{path}")
    return missing


def use_backend(compiler: type) -> None:
    backends["amd"] = dataclasses.replace(backends["amd"], compiler=compiler)


def install(
    *,
    fallback: bool = True,
    llvm_optimizer: bool = False,
    emulate: str | None = None,
    device: Device | None = None,
) -> None:
    """From now on, Triton compiles for AMD GPUs with swell. Kernels that have run are kept.

    A kernel that swell refuses goes to Triton's LLVM, with a `FallbackWarning`. With
    `fallback=False` it raises `CompileError`. With `llvm_optimizer=True`, swell gets the IR after
    LLVM's optimiser, which is otherwise skipped.

    With `emulate`, the name of a processor, kernels run on the emulator and take NumPy arrays and
    CPU tensors. `device` is the `swell.Device` to use, for settings such as a profile.
    """
    if tuple(map(int, triton.__version__.split(".")[:2])) < OLDEST_RELEASE:
        raise RuntimeError(f"swell needs Triton 3.6 or later, not {triton.__version__}")
    if missing := missing_interfaces(llvm_optimizer):
        raise RuntimeError(
            f"swell needs {', '.join(missing)}, which Triton {triton.__version__} lacks"
        )
    if emulate is not None:
        _triton_driver.activate(_triton_driver.EmulatedDriver(emulate, device or Device()))
    elif device is not None:
        raise ValueError("a device needs `emulate`, the name of its processor")
    else:
        _triton_driver.deactivate()
    base = Backend if fallback else StrictBackend
    settings = {"llvm_optimizer": llvm_optimizer, "is_emulated": emulate is not None}
    use_backend(type(base.__name__, (base,), settings))


def uninstall() -> None:
    _triton_driver.deactivate()
    use_backend(HIPBackend)


load_once = functools.lru_cache(load)


def launch(kernel: CompiledKernel, *arguments: Argument, grid: int | Sequence[int]) -> Statistics:
    """Runs what `triton.compile` gave on the emulator. Leave out the `constexpr` arguments."""
    types = [kind for kind in getattr(kernel.src, "signature", {}).values() if kind != "constexpr"]
    # A Triton kernel is told the strides, so it must see an array in Fortran order as it lies.
    values = [
        each.T if isinstance(each, np.ndarray) and each.flags.fnc else each for each in arguments
    ]
    if len(types) == len(values):
        for index, value in enumerate(values):
            if types[index] in ("fp16", "fp32", "fp64") and isinstance(value, int):
                values[index] = float(value)
            elif isinstance(value, float) and str(types[index]).startswith(("i", "u", "bf")):
                raise TypeError(f"argument {index} is {types[index]}, so it takes no float")
    metadata = kernel.metadata
    # The last two arguments point to global scratch and to the profiler's, which are unused.
    return (
        load_once(kernel.asm["hsaco"])
        .kernels[metadata.name]
        .launch(
            *values,
            None,
            None,
            grid=grid,
            block=metadata.num_warps * metadata.warp_size,
            lds=metadata.shared,
        )
    )
