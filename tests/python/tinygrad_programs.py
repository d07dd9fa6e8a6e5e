"""Runs tinygrad programs on the emulated AMD device. Usage: tinygrad_programs.py CPU"""

import sys
from pathlib import Path

import numpy as np
import pytest
import swell.tinygrad
import tinygrad_device
from numpy.lib.stride_tricks import sliding_window_view
from tinygrad import Tensor
from tinygrad.device import CompileError
from tinygrad.helpers import DEV
from tinygrad.renderer import llvmir


def main(cpu: str) -> None:
    device = tinygrad_device.open_device(cpu)
    with pytest.raises(AttributeError, match="llvm"):
        llvmir.AMDLLVMRenderer(DEV.target("AMD", arch=cpu))
    swell.tinygrad.install()
    assert isinstance(device.compiler, swell.tinygrad.Compiler)

    random = np.random.default_rng(1)
    for dtype, height in (("f4", 37), ("f2", 64)):
        a = random.standard_normal((height, 48)).astype(dtype)
        b = random.standard_normal((48, 32)).astype(dtype)
        product = Tensor(a).matmul(Tensor(b), dtype="float32").numpy()
        np.testing.assert_allclose(
            product, a.astype(float) @ b, atol=1e-4 if height == 37 else 2e-2
        )

    pictures = random.standard_normal((2, 3, 12, 12)).astype("f4")
    filters = random.standard_normal((8, 3, 3, 3)).astype("f4")
    windows = sliding_window_view(
        np.pad(pictures, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3)
    )
    convolved = np.einsum("ncyxij,ocij->noyx", windows.astype(float), filters)
    features = Tensor(pictures).conv2d(Tensor(filters), padding=1)
    np.testing.assert_allclose(features.numpy(), convolved, atol=1e-4)

    # This is several kernels, which tinygrad may give to its worker processes.
    odds = np.exp(convolved.reshape(16, 144))
    chances = features.reshape(16, 144).softmax().numpy()
    np.testing.assert_allclose(chances, odds / odds.sum(1, keepdims=True), rtol=1e-4)

    with pytest.raises(CompileError, match="<tinygrad>:1:"):
        device.compiler.compile("nonsense")
    assert len(tinygrad_device.loaded) >= 5
    assert "libLLVM" not in Path("/proc/self/maps").read_text()


if __name__ == "__main__":
    main(sys.argv[1])
