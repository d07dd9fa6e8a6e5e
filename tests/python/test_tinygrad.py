"""The real tinygrad compiles with swell. Its settings are read once, so each test is a process."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def run_without_llvm(arguments: list[str], **settings: str) -> str:
    # tinygrad takes this file for libLLVM, and cannot load it.
    environment = {**os.environ, "LLVM_PATH": __file__, "PARALLEL": "0", **settings}
    return subprocess.check_output([sys.executable, "-B", *arguments], env=environment, text=True)


@pytest.mark.parametrize(
    ("cpu", "device", "workers"),
    [("gfx1100", "AMD", "0"), ("gfx1201", "AMD:LLVM", "2"), ("gfx942", "AMD", "0")],
)
def test_programs_match_numpy(cpu: str, device: str, workers: str) -> None:
    script = str(Path(__file__).with_name("tinygrad_programs.py"))
    run_without_llvm([script, cpu], DEV=device, PARALLEL=workers)


def test_the_null_device_shows_tensor_cores_in_the_assembly() -> None:
    script = """
import swell.tinygrad
from tinygrad import Tensor
swell.tinygrad.install()
a = Tensor.empty(64, 64, dtype="half")
(a @ a).realize()
"""
    output = run_without_llvm(["-c", script], DEV="NULL:AMDLLVM:gfx1100", DEBUG="7", CCACHE="0")
    assert "v_wmma_f32_16x16x16_f16" in output


def test_a_model_trains_to_the_losses_of_the_cpu_device() -> None:
    script = str(Path(__file__).with_name("tinygrad_training.py"))
    expected = json.loads(run_without_llvm([script], DEV="CPU", CC="clang-22"))
    assert expected[-1] < 0.7 * expected[0]
    for cpu in "gfx942", "gfx1100":
        losses = json.loads(run_without_llvm([script, cpu], DEV="").splitlines()[-1])
        assert losses == pytest.approx(expected, rel=1e-4)
