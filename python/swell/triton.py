"""Makes Triton 3.6 compile for AMD GPUs with swell, from its `llir` stage to the code object.

import swell.triton
swell.triton.install()
"""

import dataclasses
from collections.abc import Sequence
from typing import Any

import triton
from triton.backends import backends
from triton.backends.amd.compiler import HIPBackend, HIPOptions
from triton.compiler import CompiledKernel

from ._arguments import Argument
from ._code import CodeObject, Source, build_key, compile, load
from ._kernel import Statistics

__all__ = ["Backend", "install", "launch", "uninstall"]

SUPPORTED_RELEASE = "3.6."


class Backend(HIPBackend):
    """Triton's AMD back end with its last two stages replaced. Triton makes one for each kernel."""

    _code: CodeObject | None = None

    def hash(self) -> str:
        # Triton's cache must not give LLVM's code for swell's, nor the reverse.
        return f"{super().hash()}-swell-{build_key()}"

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
        # The user has overridden the assembly, and that needs Triton's assembler.
        return bytes(super().make_hsaco(src, metadata, options))


def use_backend(compiler: type) -> None:
    backends["amd"] = dataclasses.replace(backends["amd"], compiler=compiler)


def install() -> None:
    """From now on, Triton compiles for AMD GPUs with swell. Kernels that have run are kept."""
    if not triton.__version__.startswith(SUPPORTED_RELEASE):
        raise RuntimeError(f"swell supports Triton {SUPPORTED_RELEASE}x, not {triton.__version__}")
    use_backend(Backend)


def uninstall() -> None:
    use_backend(HIPBackend)


def launch(kernel: CompiledKernel, *arguments: Argument, grid: int | Sequence[int]) -> Statistics:
    """Runs what `triton.compile` gave on the emulator. Leave out the `constexpr` arguments."""
    types = [kind for kind in getattr(kernel.src, "signature", {}).values() if kind != "constexpr"]
    values = list(arguments)
    if len(types) == len(values):
        for index, value in enumerate(values):
            if types[index] in ("fp16", "fp32", "fp64") and isinstance(value, int):
                values[index] = float(value)
            elif isinstance(value, float) and str(types[index]).startswith(("i", "u", "bf")):
                raise TypeError(f"argument {index} is {types[index]}, so it takes no float")
    metadata = kernel.metadata
    # The last two arguments point to global scratch and to the profiler's, which are unused.
    return (
        load(kernel.asm["hsaco"])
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
