"""`swell.Device`, the layouts of arrays, and host calls through ROCm's real device library."""

import gc
import json
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Literal

import numpy as np
import pytest
import swell
import triton

OCKL = Path(triton.__file__).parent / "backends/amd/lib/ockl.bc"

KERNELS = """
@total = protected addrspace(1) global [2 x i32] [i32 5, i32 0]

define amdgpu_kernel void @count() {
  %old = atomicrmw add ptr addrspace(1) @total, i32 1 monotonic
  ret void
}

define amdgpu_kernel void @number(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = call i32 @llvm.amdgcn.workgroup.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  %x = load i32, ptr addrspace(1) %from
  %y = add i32 %x, %i
  store i32 %y, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @follow(ptr addrspace(1) %table) {
  %pointer = load ptr addrspace(1), ptr addrspace(1) %table
  store i32 7, ptr addrspace(1) %pointer
  ret void
}
"""

HOST_CALLS = """
declare i64 @__ockl_fprintf_stdout_begin()
declare i64 @__ockl_fprintf_stderr_begin()
declare i64 @__ockl_fprintf_append_string_n(i64, ptr, i64, i32)
declare i64 @__ockl_fprintf_append_args(i64, i32, i64, i64, i64, i64, i64, i64, i64, i32)
declare i64 @__ockl_dm_alloc(i64)
declare void @__ockl_dm_dealloc(i64)

@format = private addrspace(4) constant [70 x i8]
  c"a format that is too long for one packet says that lane %d has %.1f\\0A\\00\\00"

define internal i64 @say(i64 %begun) {
  %text = addrspacecast ptr addrspace(4) @format to ptr
  %more = call i64 @__ockl_fprintf_append_string_n(i64 %begun, ptr %text, i64 69, i32 0)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %lane to i64
  %count = call i64 @__ockl_fprintf_append_args(
    i64 %more, i32 2, i64 %wide, i64 4612811918334230528, i64 0, i64 0, i64 0, i64 0, i64 0, i32 1)
  ret i64 %count
}

define amdgpu_kernel void @print(ptr addrspace(1) %count) {
  %begun = call i64 @__ockl_fprintf_stdout_begin()
  %printed = call i64 @say(i64 %begun)
  store i64 %printed, ptr addrspace(1) %count
  ret void
}

define amdgpu_kernel void @assert() {
  %begun = call i64 @__ockl_fprintf_stderr_begin()
  %printed = call i64 @say(i64 %begun)
  call void @llvm.trap()
  unreachable
}

define internal ptr addrspace(1) @element(ptr addrspace(1) %array) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, 64
  %i = add i32 %first, %lane
  %p = getelementptr i64, ptr addrspace(1) %array, i32 %i
  ret ptr addrspace(1) %p
}

; Replaces each size with a block whose first word is that size.
define amdgpu_kernel void @malloc(ptr addrspace(1) %blocks) {
  %p = call ptr addrspace(1) @element(ptr addrspace(1) %blocks)
  %size = load i64, ptr addrspace(1) %p
  %address = call i64 @__ockl_dm_alloc(i64 %size)
  store i64 %address, ptr addrspace(1) %p
  %failed = icmp eq i64 %address, 0
  br i1 %failed, label %end, label %write
write:
  %block = inttoptr i64 %address to ptr addrspace(1)
  store i64 %size, ptr addrspace(1) %block
  br label %end
end:
  ret void
}

; The reverse.
define amdgpu_kernel void @free(ptr addrspace(1) %blocks) {
  %p = call ptr addrspace(1) @element(ptr addrspace(1) %blocks)
  %address = load i64, ptr addrspace(1) %p
  %block = inttoptr i64 %address to ptr addrspace(1)
  %size = load volatile i64, ptr addrspace(1) %block
  store i64 %size, ptr addrspace(1) %p
  call void @__ockl_dm_dealloc(i64 %address)
  ret void
}
"""
SAID = "a format that is too long for one packet says that lane {} has 2.5\n"


@pytest.fixture(scope="module")
def code() -> swell.CodeObject:
    return swell.compile(KERNELS, "gfx1100")


@pytest.fixture(scope="module", params=["gfx942", "gfx1100", "gfx1201"])
def calls(request: pytest.FixtureRequest) -> swell.CodeObject:
    version = {"gfx942": 9402, "gfx1100": 11000, "gfx1201": 12001}[request.param]
    settings = f"""
@__oclc_ISA_version = addrspace(4) constant i32 {version}
@__oclc_ABI_version = addrspace(4) constant i32 600
@__oclc_wavefrontsize64 = addrspace(4) constant i8 {int(version < 10000)}
"""
    return swell.compile(HOST_CALLS, request.param, libraries=[OCKL, settings])


def test_a_module_keeps_its_variables(code: swell.CodeObject) -> None:
    device = swell.Device()
    module, other = device.load(code), device.load(code)
    total = module.variable("total", np.int32)
    module.launch("count", grid=3, block=2)
    assert total.tolist() == [11, 0]
    total[0] = 100
    module.launch("count", grid=1, block=1)
    assert other.variable("total", np.int32)[0] == 5
    with pytest.raises(swell.LoadError, match="no variable 'count'"):
        module.variable("count")
    with pytest.raises(swell.LaunchError, match="no kernel 'total'"):
        module.launch("total", grid=1, block=1)
    del device, module, other
    gc.collect()
    assert total[0] == 101


def test_the_sanitizer_and_the_shuffle(code: swell.CodeObject) -> None:
    source, target = np.arange(8, dtype=np.int32), np.zeros(8, np.int32)
    module = swell.Device(sanitize=True, shuffle=5).load(code)
    module.launch("number", source, target, grid=8, block=1)
    assert list(target) == list(2 * source)
    # Each group reads what the one before it writes.
    with pytest.raises(swell.KernelFault, match="races at address"):
        module.launch("number", source[:-1], source[1:], grid=7, block=1)
    with pytest.raises(ValueError, match="no check 'racing'"):
        swell.Device(sanitize=["racing"])


def test_a_device_works_in_place_and_a_launch_does_not(code: swell.CodeObject) -> None:
    ones, out = np.ones(4, np.int32), np.zeros(3, np.int32)
    with pytest.raises(swell.KernelFault, match="offset 12 of argument 1"):
        code.kernels["number"].launch(ones, out, grid=4, block=1)
    assert out.tolist() == [0, 0, 0]
    module = swell.Device(jobs=1).load(code)
    with pytest.raises(swell.KernelFault, match="offset 12 of argument 1"):
        module.launch("number", ones, out, grid=4, block=1)
    assert out.tolist() == [1, 2, 3]

    table = np.array([out.ctypes.data])
    with pytest.raises(swell.KernelFault, match="out of bounds"):
        module.launch("follow", table, grid=1, block=1)
    module.launch("follow", table, grid=1, block=1, reach=[out])
    assert out[0] == 7


def test_an_array_may_be_larger_than_four_gibibytes(code: swell.CodeObject) -> None:
    vast = np.zeros(2**30 + 1, np.int32)
    table = np.array([vast[-1:].ctypes.data])
    swell.Device().load(code).launch("follow", table, grid=1, block=1, reach=[vast])
    assert vast[-1] == 7


@pytest.mark.parametrize(("dtype", "order"), [(">i4", "C"), ("<i4", "F"), (">i4", "F")])
def test_the_kernel_sees_c_order_and_little_endian(
    code: swell.CodeObject, dtype: str, order: Literal["C", "F"]
) -> None:
    array = np.array([[10, 20, 30], [40, 50, 60]], dtype, order=order)
    with pytest.raises(swell.KernelFault):
        code.kernels["number"].launch(array, array, grid=7, block=1)
    code.kernels["number"].launch(array, array, grid=6, block=1, jobs=2)
    swell.Device().load(code).launch("number", array, array, grid=6, block=1)
    assert array.tolist() == [[10, 22, 34], [46, 58, 70]]


def test_a_profile_sums_launches(code: swell.CodeObject, tmp_path: Path) -> None:
    device = swell.Device(profile=True)
    counts = device.load(code).launch("count", grid=2, block=1, timed=True)
    assert device.load(code).launch("count", grid=2, block=1).cycles is None
    (kernel,) = device.profile()["kernels"]
    assert counts.cycles and counts.nanoseconds
    assert (kernel["launches"], kernel["instructions"]) == (2, 2 * counts.instructions)
    assert (kernel["cycles"], kernel["nanoseconds"]) == (2 * counts.cycles, 2 * counts.nanoseconds)

    device.save_profile(tmp_path / "profile.json")
    assert json.loads((tmp_path / "profile.json").read_text()) == device.profile()
    (tmp_path / "k.ll").write_text(KERNELS)
    program = Path(sysconfig.get_path("scripts")) / "swell"
    command = [str(program), "report", "k.ll", "-mcpu=gfx1100", "--profile", "profile.json"]
    assert "atomicrmw" in subprocess.check_output(command, cwd=tmp_path, text=True)
    with pytest.raises(ValueError, match="profile"):
        swell.Device().profile()


def test_printf_and_assert(calls: swell.CodeObject, capsys: pytest.CaptureFixture[str]) -> None:
    count = np.zeros(1, np.int64)
    calls.kernels["print"].launch(count, grid=2, block=70)
    assert capsys.readouterr().out == 2 * "".join(map(SAID.format, range(70)))
    assert count[0] == len(SAID.format(69))

    module = swell.Device().load(calls)
    with pytest.raises(swell.KernelFault, match=r"(?s)trapped.*lane 0 has 2\.5$"):
        module.launch("assert", grid=1, block=2)
    module.launch("print", count, grid=1, block=1)
    assert capsys.readouterr() == (SAID.format(0), SAID.format(0) + SAID.format(1))


def test_an_error_in_printing_ends_the_launch(
    calls: swell.CodeObject, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    module, count = swell.Device().load(calls), np.zeros(1, np.int64)
    with monkeypatch.context() as patch, Path(__file__).open() as unwritable:
        patch.setattr(sys, "stdout", unwritable)
        with pytest.raises(OSError, match="not writable"):
            module.launch("print", count, grid=1, block=64)
    module.launch("print", count, grid=1, block=1)
    assert capsys.readouterr().out == SAID.format(0)


def test_the_heap_lasts_from_launch_to_launch(calls: swell.CodeObject) -> None:
    module = swell.Device().load(calls)
    sizes = np.resize([8, 100, 3072, 3073, 2**21, 16], 128)
    blocks = sizes.copy()
    module.launch("malloc", blocks, grid=2, block=64)
    order = blocks.argsort()
    assert blocks.all() and (np.diff(blocks[order]) >= sizes[order][:-1]).all()
    large = blocks[3:4].copy()
    module.launch("free", blocks, grid=2, block=64)
    assert (blocks == sizes).all()
    with pytest.raises(swell.KernelFault, match=r"a block from malloc, .* has been freed"):
        module.launch("free", large, grid=1, block=1)

    blocks = np.array([2**60, 5000])
    calls.kernels["malloc"].launch(blocks, grid=1, block=2)
    assert blocks[0] == 0 and blocks[1] != 0
