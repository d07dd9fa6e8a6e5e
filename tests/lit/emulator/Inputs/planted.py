"""Runs each kernel of an OpenCL file under --sanitize, as swell and as llc compile it.

A kernel with a line that ends in `// fault: TEXT` must fault there with that text, and name any
line that ends in `// after`. Any other must finish, and give the same result when it is shuffled.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

source, work = Path(sys.argv[1]), Path(sys.argv[2])
work.mkdir(parents=True, exist_ok=True)
TO_IR = Path(__file__).parents[4] / "scripts/opencl-to-ir"


def run(*command: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=work, check=check, capture_output=True, text=True)


kernels: dict[str, list[str]] = {}
for number, line in enumerate(source.read_text().splitlines(), 1):
    if found := re.match(r"KERNEL\((\w+)\)", line):
        expected = kernels[found[1]] = []
    elif found := re.search(r"// fault: (.*)", line):
        expected += [found[1], rf"\n  at \S+ \S+ at \S*{source.name}:{number}:"]
    elif line.endswith("// after"):
        expected.append(rf"\n  after \S+ \S+ at \S*{source.name}:{number}:")
assert kernels

np.save(work / "data.npy", np.arange(1, 513, dtype="u4"))
np.save(work / "zeros.npy", np.zeros(4, "u4"))
for cpu in sys.argv[3:]:
    run(TO_IR, "-g", "-cl-std=CL2.0", f"-mcpu={cpu}", source, "-o", "k.ll")
    run("swell", "compile", "k.ll", "-o", "ours.so")
    run("llc-22", f"-mcpu={cpu}", "-filetype=obj", "k.ll", "-o", "k.o")
    run("ld.lld-22", "-shared", "k.o", "-o", "theirs.so")
    for code in "ours.so", "theirs.so":
        for name, patterns in kernels.items():
            launch = ["swell", "run", code, f"--kernel={name}", "--grid=2", "--block=128"]
            launch += ["--arg=data.npy", "--arg=zeros.npy", "--out=.", "--sanitize"]
            result = run(*launch, check=False)
            context = f"{cpu} {code} {name}\n{result.stderr}"
            assert result.returncode == (1 if patterns else 0), context
            assert all(re.search(pattern, result.stderr) for pattern in patterns), context
            if not patterns:
                data = np.load(work / "arg0.npy")
                result = run(*launch, "--shuffle=3", check=False)
                assert result.returncode == 0, context + result.stderr
                assert (np.load(work / "arg0.npy") == data).all(), context
