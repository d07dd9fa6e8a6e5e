"""`kernel[grid](...)` on the emulator, with the real Triton and no ROCm."""

import runpy
import sys
from collections import namedtuple
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ml_dtypes
import numpy as np
import pytest
import swell
import swell.triton
import triton
import triton.language as tl
import triton.testing
import triton_device_kernels as kernels
from numpy.typing import NDArray
from triton.compiler import make_backend
from triton.runtime.jit import JITFunction
from triton.tools.tensor_descriptor import TensorDescriptor


@pytest.fixture(autouse=True)
def device() -> Iterator[swell.Device]:
    emulator = swell.Device(profile=True)
    swell.triton.install(emulate="gfx942", device=emulator, fallback=False)
    yield emulator
    swell.triton.uninstall()


def copied(x: NDArray[Any], bias: NDArray[Any] | None = None) -> NDArray[np.float32]:
    out = np.zeros(x.shape, np.float32)
    strided = x if hasattr(x, "stride") else swell.triton.tensor(x)
    kernels.copy[(x.shape[0],)](
        out, x, *x.shape, strided.stride(0), strided.stride(1), bias=bias, BLOCK=8
    )
    return out


@pytest.mark.parametrize("cpu", ["gfx942", "gfx950", "gfx1100", "gfx1201"])
def test_an_ordinary_script(
    cpu: str, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.setattr(sys, "argv", ["", cpu])
    runpy.run_path(str(Path(__file__).with_name("triton_launch.py")))
    assert capsys.readouterr().out.endswith("first: 12345\nPASS\n")


def test_views_are_used_as_they_lie() -> None:
    x = np.arange(48, dtype=np.float32).reshape(6, 8)
    fixed = np.broadcast_to(x[0], (3, 8))
    for view in x, x.T, x[1::2, 3:], x[::-1, ::-2], fixed, x[:0]:
        np.testing.assert_array_equal(copied(view), view)
    np.testing.assert_array_equal(copied(x, bias=x[1]), x + x[1])
    with pytest.raises(swell.KernelFault, match="read-only"):
        kernels.copy[(1,)](fixed, x.copy(), 6, 8, 8, 1, None, 8)
    with pytest.raises(TypeError, match="big-endian"):
        kernels.copy[(1,)](x, x.astype(">f4"), 6, 8, 8, 1, None, 8)


def test_a_fault_names_the_line_of_python() -> None:
    x = np.zeros((2, 8), np.float32)
    with pytest.raises(swell.KernelFault, match="offset 64 of argument 1") as caught:
        kernels.copy[(3,)](np.zeros(24, np.float32), x, 3, 8, 8, 1, None, 8)
    assert caught.value.line
    assert "tl.load(x" in Path(kernels.__file__).read_text().splitlines()[caught.value.line - 1]


def test_narrow_floats() -> None:
    values = np.array([[0.5, -1.5, 3, 0]])
    for dtype in np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fnuz, ml_dtypes.float8_e5m2:
        np.testing.assert_array_equal(copied(values.astype(dtype)), values)
    bits = values.astype(ml_dtypes.bfloat16).view(np.uint16)
    np.testing.assert_array_equal(copied(triton.reinterpret(bits, tl.bfloat16)), values)


class Storage:
    """What the launcher asks of a PyTorch tensor, which is too large to install here."""

    dtype = "torch.float32"

    def __init__(self, array: NDArray[Any], first: int, device: str = "cpu") -> None:
        self.array, self.first, self.device = array, first, SimpleNamespace(type=device)

    def data_ptr(self) -> int:
        return int(self.array[self.first :].ctypes.data)

    def nbytes(self) -> int:
        return self.array.nbytes

    def untyped_storage(self) -> "Storage":
        return Storage(self.array, 0)


def test_a_tensor_reaches_all_of_its_storage() -> None:
    x, out = np.arange(8, dtype=np.float32), np.zeros(4, np.float32)
    kernels.copy[(1,)](out, Storage(x, 5), 1, 4, 0, -1, None, 8)
    assert out.tolist() == [5, 4, 3, 2]
    with pytest.raises(TypeError, match=r"argument 1 .* on the CPU"):
        kernels.copy[(1,)](out, Storage(x, 5, "cuda"), 1, 4, 0, -1, None, 8)


def test_scalars_and_tuples() -> None:
    out = np.zeros(6)
    kernels.scalars[(1,)](out, True, np.int64(-(2**40)), 0.5, -3.0, np.float32(0.25), 0.1)
    assert out.tolist() == [1, -(2**40), 0.5, -3, 0.25, 0.1]
    term = namedtuple("term", "array weight")
    x = np.array([2, 3], np.float32)
    kernels.weigh[(1,)](out, (term(x, 10), (x[1:], 1), (x, 0.5)))
    assert out[0] == 24


def test_tensor_descriptors() -> None:
    x, out = np.arange(64, dtype=np.float32).reshape(8, 8), np.zeros((6, 8), np.float32)
    described = TensorDescriptor.from_tensor(x, [8, 8], padding="nan")
    kernels.through_descriptors[(1,)](out, described, 6, 8)
    np.testing.assert_array_equal(out, np.vstack([x[4:], np.full((2, 8), np.nan)]))


def test_tensors_of_pointers() -> None:
    held = {"deep": (np.array([1], np.float32),)}
    local, near = np.array([2], np.float32), np.array([10], np.float32)
    inner = np.array([held["deep"][0].ctypes.data, local.ctypes.data])
    table, out = np.array([inner.ctypes.data], np.uint64), np.zeros(2, np.float32)
    kernels.gather[(2,)](out, table, near.ctypes.data, 0)
    assert out.tolist() == [11, 12]
    with pytest.raises(swell.KernelFault, match="out of bounds"):
        kernels.gather[(2,)](out, table, near.ctypes.data, 2)


def test_print_and_assert(capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.raises(swell.KernelFault, match="not positive"):
        kernels.check[(1,)](np.array([1, -2], np.float32), num_warps=1)
    assert "not positive" in capsys.readouterr().err
    kernels.check[(1,)](np.array([1, 2.5], np.float32), num_warps=1)
    printed = capsys.readouterr()
    assert "idx (1) value: 2.500000\n" in printed.out and not printed.err


def test_the_autotuner_prefers_coalesced_loads(device: swell.Device) -> None:
    configs = [triton.Config({"STEP": step}) for step in (16, 1)]
    tuned = triton.autotune(configs, [], reset_to_zero=["total"], restore_value=["counted"])(
        kernels.accumulate
    )
    total, counted, x = np.zeros(1, np.float32), np.array([5], np.int32), np.ones(4096, np.float32)
    tuned[(1,)](total, counted, x)
    assert (total[0], counted[0]) == (4096, 6)
    assert tuned.best_config is configs[1]
    strided, straight = device.profile()["kernels"]
    assert strided["uncoalesced_accesses"] > 0 == straight["uncoalesced_accesses"]

    milliseconds = triton.testing.do_bench(lambda: tuned[(1,)](total, counted, x))
    assert milliseconds == straight["nanoseconds"] / straight["launches"] / 1e6
    assert counted[0] < 20
    assert triton.testing.do_bench(x.sum) > 0


def test_a_compiled_kernel_and_the_device_s_properties() -> None:
    x, out = np.ones(4, np.float32), np.zeros(4, np.float32)
    compiled = kernels.copy.warmup(out, x, 1, 4, 4, 1, None, 8, grid=(1,))
    compiled[(1, 1, 1)](out, x, 1, 4, 4, 1, None, 8)
    assert out.all() and compiled.n_regs > 0
    assert triton.runtime.driver.active.utils.get_device_properties(0)["max_shared_mem"] == 65536


def test_a_real_gpu_does_not_share_the_cache() -> None:
    target = triton.runtime.driver.active.get_current_target()
    emulated = make_backend(target).hash()
    swell.triton.install(fallback=False)
    assert make_backend(target).hash() != emulated
    assert triton.runtime.driver._active is None


def test_uninstall_and_bad_settings() -> None:
    swell.triton.uninstall()
    with pytest.raises(swell.LaunchError, match="gfx1"):
        swell.triton.install(emulate="gfx1")
    with pytest.raises(ValueError, match="emulate"):
        swell.triton.install(device=swell.Device())
    assert not hasattr(JITFunction.run, "__wrapped__")
    assert triton.runtime.driver._active is None
