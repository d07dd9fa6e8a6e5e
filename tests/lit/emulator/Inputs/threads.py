import os
import re
import subprocess
from pathlib import Path

import numpy as np

GROUPS = 256
np.save("data.npy", np.arange(GROUPS * 64, dtype="u4"))
np.save("other.npy", np.zeros(GROUPS * 64, "u4"))


def outcome(kernel: str, *flags: str, **variables: str) -> tuple[str, bytes, bytes]:
    """The fault, or the two arrays."""
    command = ["swell", "run", "k.hsaco", f"--kernel={kernel}", f"--grid={GROUPS}", "--block=64"]
    command += ["--arg=data.npy", "--arg=other.npy", "--out=.", *flags]
    result = subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | variables
    )
    if result.returncode != 0:
        return result.stderr, b"", b""
    return "", Path("arg0.npy").read_bytes(), Path("arg1.npy").read_bytes()


kernels = re.findall(r"amdgpu_kernel void @(\w+)", Path("k.ll").read_text())
assert len(kernels) == 11
for kernel in kernels:
    # The profile makes the lanes access memory one by one.
    expected = outcome(kernel, "-j1", "--profile=profile.json")
    assert bool(expected[2]) == (kernel != "late_faults"), (kernel, expected[0])
    for threads, level in (1, "baseline"), (2, "avx2"), (3, "avx512"), (8, "avx512"):
        assert outcome(kernel, f"-j{threads}", SWELL_HOST_VECTORS=level) == expected, kernel

assert "work-group (237,0,0), wave 0, lane 0" in outcome("late_faults")[0]
assert "must be baseline, avx2 or avx512" in outcome("apart", SWELL_HOST_VECTORS="sse")[0]

assert outcome("in_place", "--shuffle=1") == outcome("in_place")
first, again, second = (outcome("tickets", f"--shuffle={seed}") for seed in (1, 1, 2))
assert first == again
assert len({first, second, outcome("tickets")}) == 3
tickets = [np.sort(np.frombuffer(data, "u4")[-GROUPS * 64 :]) for _, data, _ in (first, second)]
assert (tickets[0] == tickets[1]).all()
