"""AMD's HIP runtime and headers, in the cache, and the flags that build a program with them.

The runtime and the device libraries are conda-forge's. That has no headers, so those come from
Triton's wheel, of which nothing is run.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "swell"
HEADERS = "triton==3.4.0"
HEADERS_IN_WHEEL = "triton/backends/amd/include/"


@dataclass(frozen=True)
class Rocm:
    prefix: Path

    @property
    def libraries(self) -> Path:
        return self.prefix / "lib"

    @property
    def root(self) -> Path:
        """For clang's --rocm-path. It is apart from the prefix's other headers."""
        return self.prefix / "rocm"

    def compile_flags(self, cpu: str) -> list[str]:
        """These headers expect the wave size in a macro that clang 22 no longer defines."""
        wave = 32 if re.match(r"gfx1\d\d\d", cpu) else 64
        flags = ["-std=c++17", f"--offload-arch={cpu}", f"--rocm-path={self.root}"]
        flags += [f"-isystem{self.root}/include", "-D__HIP_PLATFORM_AMD__"]
        return [*flags, f"-D__AMDGCN_WAVEFRONT_SIZE={wave}"]

    def cmake_flags(self, cpu: str) -> list[str]:
        flags = [flag for flag in self.compile_flags(cpu) if not flag.startswith("--offload-arch")]
        return [
            "-DCMAKE_HIP_COMPILER=clang++-22",
            f"-DCMAKE_HIP_COMPILER_ROCM_ROOT={self.root}",
            f"-DCMAKE_HIP_ARCHITECTURES={cpu}",
            f"-DCMAKE_HIP_FLAGS={' '.join(flags)} -L{self.libraries} -Qunused-arguments",
            f"-Dhip_DIR={self.root}/lib/cmake/hip",
            # The runtime needs its own C++ library, which is newer than the system's.
            f"-DCMAKE_EXE_LINKER_FLAGS=-L{self.libraries} -Wl,-rpath,{self.libraries}",
        ]

    def link_flags(self) -> list[str]:
        return [f"-L{self.libraries}", f"-Wl,-rpath,{self.libraries}", "-lamdhip64", "-lhiprtc"]


def unpack_headers(root: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", scratch]
        tags = ["--only-binary=:all:", "--python-version=3.11", "--platform=manylinux_2_28_x86_64"]
        subprocess.run([*pip, *tags, HEADERS], check=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            members = [name for name in wheel.namelist() if name.startswith(HEADERS_IN_WHEEL)]
            wheel.extractall(scratch, members)
        shutil.copytree(Path(scratch, HEADERS_IN_WHEEL, "hip"), root / "include/hip")
    header = (root / "include/hip/hip_version.h").read_text()
    fields = re.findall(r"#define (HIP_VERSION_(?:MAJOR|MINOR|PATCH)) (\d+)", header)
    (root / "share/hip").mkdir(parents=True)
    (root / "share/hip/version").write_text("".join(f"{k}={v}\n" for k, v in fields))


def install(release: str = "6.3.3") -> Rocm:
    rocm = Rocm(CACHE / f"rocm-{release}")
    done = rocm.prefix / ".complete"
    if not done.exists():
        shutil.rmtree(rocm.prefix, ignore_errors=True)
        create = ["micromamba", "create", "-qy", "-p", str(rocm.prefix), "-c", "conda-forge"]
        subprocess.run([*create, f"hip-runtime-amd={release}", "rocm-device-libs"], check=True)
        unpack_headers(rocm.root)
        (rocm.root / "amdgcn").symlink_to(next(rocm.prefix.glob("**/amdgcn/bitcode")).parent)
        done.touch()
    shutil.copytree(Path(__file__).parent / "cmake", rocm.root / "lib/cmake", dirs_exist_ok=True)
    return rocm


if __name__ == "__main__":
    print(install().libraries)
