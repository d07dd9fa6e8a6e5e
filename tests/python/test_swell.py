"""The package itself: compiling, kernels, launches, errors, threads and the command."""

import ast
import pickle
import re
import signal
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import swell

SAXPY = """
define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) %x, ptr addrspace(1) %y) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, 64
  %i = add i32 %first, %item
  %px = getelementptr float, ptr addrspace(1) %x, i32 %i
  %py = getelementptr float, ptr addrspace(1) %y, i32 %i
  %vx = load float, ptr addrspace(1) %px
  %vy = load float, ptr addrspace(1) %py
  %product = fmul float %a, %vx
  %sum = fadd float %product, %vy
  store float %sum, ptr addrspace(1) %py
  ret void
}
"""
SPIN = """
define amdgpu_kernel void @spin() {
  br label %loop
loop:
  call void asm sideeffect "s_nop 0", ""()
  br label %loop
}
"""
SCRIPTS = Path(sysconfig.get_path("scripts"))


def saxpy(cpu: str = "gfx1100") -> swell.Kernel:
    return swell.compile(SAXPY, cpu=cpu).kernels["saxpy"]


def store_kernel(ir_type: str, opencl_type: str = "") -> swell.Kernel:
    ir = f"""define amdgpu_kernel void @k({ir_type} %v, ptr addrspace(1) %p) !kernel_arg_type !0 {{
      store {ir_type} %v, ptr addrspace(1) %p
      ret void
    }}
    !0 = !{{!"{opencl_type}", !"void*"}}"""
    return swell.compile(ir, "gfx1100").kernels["k"]


@pytest.mark.parametrize("cpu", ["gfx803", "gfx942", "gfx1100", "gfx1200"])
def test_a_launch_changes_arrays_in_place(cpu: str) -> None:
    x = np.arange(128, dtype=np.float32)
    y = np.ones((2, 64), np.float32)
    kernel = saxpy(cpu)
    counts = kernel.launch(2.0, x, y, grid=2, block=64)
    np.testing.assert_array_equal(y.ravel(), 2 * x + 1)
    assert (counts.work_groups, counts.waves) == (2, 128 // kernel.wave_size)
    assert cpu in swell.processors()


def test_a_code_object_describes_itself() -> None:
    code = swell.compile(SAXPY, cpu="gfx1100")
    kernel = code.kernels["saxpy"]
    assert code.cpu == "gfx1100"
    assert bytes(code).startswith(b"\x7fELF")
    assert f".vgpr_count: {kernel.vgprs}" in " ".join(code.assembly.split())
    assert (kernel.scratch_bytes, kernel.lds_bytes, kernel.occupancy) == (0, 0, 16)
    assert [(each.name, each.size) for each in kernel.parameters] == [("a", 4), ("x", 8), ("y", 8)]
    # Only the IR says that `a` is a float.
    assert kernel.parameters[0].type_name == "float"
    untyped = tuple(replace(each, type_name="") for each in kernel.parameters)
    assert swell.load(code.binary).kernels == {"saxpy": replace(kernel, parameters=untyped)}
    kept = swell.compile(SAXPY, "gfx1100", keep_assembly=True)
    assert (kept.binary, kept.assembly) == (code.binary, code.assembly)
    with pytest.raises(ValueError, match="no assembly"):
        _ = swell.load(code.binary).assembly


def test_a_bundle_or_assembly_is_loaded() -> None:
    ir = SAXPY.replace("@saxpy", "@_ZN3ops5saxpyEfPfS0_")
    codes = {cpu: swell.compile(ir, cpu) for cpu in ("gfx942", "gfx1100")}
    head, body = b"__CLANG_OFFLOAD_BUNDLE__" + (2).to_bytes(8, "little"), b""
    for cpu, code in codes.items():
        name = f"hipv4-amdgcn-amd-amdhsa--{cpu}".encode()
        fields = (4096 + len(body), len(code.binary), len(name))
        head += b"".join(field.to_bytes(8, "little") for field in fields) + name
        body += code.binary
    bundle = head.ljust(4096, b"\0") + body
    loaded = swell.load(bundle, cpu="gfx942", kernel="ops::saxpy")
    assert loaded.binary == codes["gfx942"].binary
    assert loaded.kernel("ops::saxpy(float, float*, float*)").name == "_ZN3ops5saxpyEfPfS0_"
    with pytest.raises(swell.LoadError, match="has code for gfx1100 and gfx942"):
        swell.load(bundle)
    assert swell.load(codes["gfx942"].assembly.encode()).kernels == loaded.kernels


def test_a_code_object_explains_itself() -> None:
    code = swell.compile(swell.Source("saxpy.ll", SAXPY), cpu="gfx1100")
    (kernel,) = code.report["kernels"]
    assert (kernel["name"], kernel["vgprs"]) == ("saxpy", code.kernels["saxpy"].vgprs)
    remark = kernel["remarks"][0]
    place = remark["place"]["ir"]
    assert (remark["kind"], place["file"]) == ("divergent-load", "saxpy.ll")
    assert "load" in SAXPY.splitlines()[place["line"] - 1]
    with pytest.raises(ValueError, match="no report"):
        _ = swell.load(code.binary).report


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_docs_examples_run(page: str) -> None:
    text = (Path(__file__).parents[2] / page).read_text()
    x, y = np.ones(256, np.float32), np.ones(256, np.float32)
    names = {"swell": swell, "ir": SAXPY, "x": x, "y": y}
    for block in text.split("```python\n")[1:]:
        code = block.split("```")[0]
        if "triton" not in code and "tinygrad" not in code:
            exec(code, names)
    assert (y == 3).all()


def test_options_reach_the_compiler() -> None:
    def build(**options: Any) -> swell.CodeObject:  # noqa: ANN401
        return swell.compile(SAXPY + SPIN, "gfx1100", **options)

    assert build(features=["+wavefrontsize64", "+cumode"]).kernels["saxpy"].wave_size == 64
    assert "v_fma" in build(fp_contract="fast").assembly
    assert "v_fma" not in build().assembly
    assert "code_object_version 5" in build(code_object_version=5).assembly
    assert build(optimize=False).binary != build().binary
    assert build(relocatable=True).binary[16] == 1
    assert build(jobs=0).binary == build(jobs=3).binary == build().binary
    with pytest.raises(ValueError, match="5 or 6"):
        build(code_object_version=3)


def test_bitcode_inputs_and_libraries_link() -> None:
    main = """declare float @half(float)
    define amdgpu_kernel void @k(float %x, ptr addrspace(1) %p) {
      %y = call float @half(float %x)
      store float %y, ptr addrspace(1) %p
      ret void
    }"""
    library = b"define float @half(float %x) {\n %y = fmul float %x, 0.5\n ret float %y\n}"
    bitcode = subprocess.check_output(["llvm-as-22"], input=library)
    code = swell.compile([main, SAXPY], "gfx942", libraries=bitcode)
    assert list(code.kernels) == ["k", "saxpy"]
    out = np.zeros(1, np.float32)
    code.kernels["k"].launch(5.0, out, grid=1, block=1)
    assert out[0] == 2.5
    broken = swell.Source("half.ll", library.replace(b"0.5", b"%z"))
    with pytest.raises(swell.CompileError) as caught:
        swell.compile(main, "gfx942", libraries=[broken])
    assert (caught.value.file, caught.value.line) == ("half.ll", 2)


def test_an_error_has_its_place(tmp_path: Path) -> None:
    path = tmp_path / "bad.ll"
    path.write_text("define i32 @f(i32 %a) {\n  %b = add i32 %a 1\n}")
    with pytest.raises(swell.CompileError) as caught:
        swell.compile(path, cpu="gfx1100")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.file, error.line, error.column) == (str(path), 2, 19)
        assert error.message == "expected ','"
        assert str(error).startswith(f"{path}:2:19: error: expected ','\n  %b = add")
    with pytest.raises(swell.CompileError, match="gfx1"):
        swell.compile(SAXPY, cpu="gfx1")
    with pytest.raises(swell.CompileError):
        swell.compile(b"\xff\xfe\x00", cpu="gfx1100")
    with pytest.raises(swell.LoadError):
        swell.load(b"not an object")
    with pytest.raises(TypeError, match="not a int"):
        swell.compile(7)  # type: ignore[arg-type]


@pytest.mark.parametrize(
    ("ir_type", "opencl_type", "value", "expected"),
    [
        ("i8", "", -128, np.int8(-128)),
        ("i32", "", 2**32 - 1, np.uint32(2**32 - 1)),
        ("i64", "", -5, np.int64(-5)),
        ("half", "", 1.5, np.float16(1.5)),
        ("double", "", 0.1, np.float64(0.1)),
        ("float", "float", 3, np.float32(3)),
        ("i16", "", np.int16(9), np.int16(9)),
        ("<2 x i16>", "", b"\1\2\3\4", np.uint32(0x04030201)),
    ],
)
def test_values_take_the_parameters_size(
    ir_type: str, opencl_type: str, value: float, expected: np.generic
) -> None:
    out = np.zeros((), expected.dtype)
    store_kernel(ir_type, opencl_type).launch(value, out, grid=1, block=1)
    assert out == expected


def test_wrong_arguments_are_refused() -> None:
    x = np.zeros(128, np.float32)
    cases: list[tuple[tuple[Any, ...], type[Exception], str]] = [
        ((1.0, x), swell.LaunchError, "takes 3 arguments"),
        ((np.float64(1), x, x), TypeError, "argument 0 .* is a float"),
        ((bytes(8), x, x), swell.LaunchError, "argument 0"),
        ((1.0, x[::2], x), ValueError, "argument 1 .* not contiguous"),
        ((1.0, x.view(">f4"), x), ValueError, "argument 1 .* may not overlap"),
        ((1.0, x, 5), TypeError, "argument 2 .* takes no number"),
        ((1.0, x, [1.0]), TypeError, "a list cannot"),
    ]
    for arguments, kind, message in cases:
        with pytest.raises(kind, match=message):
            saxpy().launch(*arguments, grid=1, block=64)
    for number in (2**32, -(2**31) - 1):
        with pytest.raises(OverflowError, match="32 bits"):
            store_kernel("i32", "int").launch(number, x, grid=1, block=1)
    with pytest.raises(ValueError, match="grid"):
        saxpy().launch(1.0, x, x, grid=(1, 0), block=64)
    with pytest.raises(TypeError, match="not a float"):
        store_kernel("i32", "int").launch(1.5, x, grid=1, block=1)


def test_a_fault_leaves_arrays_alone() -> None:
    x = np.ones(100, np.float32)
    y = np.zeros(128, np.float32)
    with pytest.raises(swell.KernelFault, match=r"work-group \(1,0,0\)"):
        saxpy().launch(1.0, x, y, grid=2, block=64)
    assert not y.any()
    y.flags.writeable = False
    with pytest.raises(swell.KernelFault, match="read-only"):
        saxpy().launch(1.0, x, y, grid=1, block=64)


def test_images_samplers_and_local_memory() -> None:
    ir = """define amdgpu_kernel void @k(ptr addrspace(4) %image, ptr addrspace(4) %sampler,
                                         ptr addrspace(3) %local, ptr addrspace(1) %out) {
      %i = load <8 x i32>, ptr addrspace(4) %image
      %s = load <4 x i32>, ptr addrspace(4) %sampler
      %x = call float @llvm.amdgcn.image.sample.lz.2d.f32.f32(i32 2, float 2.5, float 7.0,
                          <8 x i32> %i, <4 x i32> %s, i1 false, i32 0, i32 0)
      store volatile float %x, ptr addrspace(3) %local
      %y = load volatile float, ptr addrspace(3) %local
      store float %y, ptr addrspace(1) %out
      ret void
    }"""
    texels = np.arange(12, dtype=np.uint8).reshape(2, 3, 2)
    out = np.zeros(1, np.float32)
    arguments = swell.Image(texels, normalized=True), swell.Sampler("clamp_to_edge"), swell.Local(4)
    swell.compile(ir, "gfx1100").kernels["k"].launch(*arguments, out, grid=1, block=1)
    assert out[0] == pytest.approx(texels[1, 2, 1] / 255)


def lets_another_thread_run(work: Callable[[], object]) -> bool:
    """With no switch forced, the other thread can only get the GIL if `work` lets go of it."""
    gate = threading.Lock()
    passed = []

    def wait() -> None:
        with gate:
            passed.append(True)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with gate:
            thread = threading.Thread(target=wait)
            thread.start()
        for _ in range(10_000):
            work()
            if passed:
                break
        seen = bool(passed)
    finally:
        sys.setswitchinterval(interval)
    thread.join()
    return seen


def test_the_gil_is_released() -> None:
    kernel = saxpy()
    x = np.zeros(64, np.float32)
    assert not lets_another_thread_run(swell.processors)
    assert lets_another_thread_run(lambda: swell.compile(SAXPY, "gfx1100"))
    assert lets_another_thread_run(lambda: kernel.launch(1.0, x, x, grid=1, block=64))
    with ThreadPoolExecutor(4) as pool:
        binaries = set(pool.map(lambda _: swell.compile(SAXPY, "gfx1100").binary, range(32)))
    assert len(binaries) == 1


def test_a_signal_stops_a_launch() -> None:
    kernel = swell.compile(SPIN, "gfx1100").kernels["spin"]
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
            kernel.launch(grid=1, block=1, max_instructions=2**40)
    finally:
        signal.signal(signal.SIGVTALRM, previous)


def test_the_wheel_carries_the_commands() -> None:
    def output(*command: str | Path) -> bytes:
        return subprocess.check_output(command, input=SAXPY.encode())

    code = swell.compile(SAXPY, "gfx1100")
    assert output(SCRIPTS / "swell", "compile", "-", "-mcpu=gfx1100") == code.binary
    assert output(SCRIPTS / "swell-llc", "-mcpu=gfx1100").decode() == code.assembly
    assert output(SCRIPTS / "swell", "--version").decode() == f"swell {swell.__version__}\n"
    assert version("swell") == swell.__version__


def test_the_stubs_match_the_module() -> None:
    def check(statements: list[ast.stmt], scope: object) -> None:
        names = []
        for statement in statements:
            match statement:
                case ast.AnnAssign(target=ast.Name(id=name)) if not name.startswith("_"):
                    names.append(name)
                case ast.ClassDef(name=name):
                    names.append(name)
                    check(statement.body, getattr(scope, name))
                case ast.FunctionDef(name=name):
                    names += [] if name == "__init__" else [name]
                    given = re.findall(r"(\w+): ", getattr(scope, name).__doc__)
                    assert given == [each.arg for each in statement.args.args if each.annotation]
        assert sorted(names) == sorted(name for name in vars(scope) if not name.startswith("_"))

    package = Path(swell.__file__).parent
    assert (package / "py.typed").exists()
    check(ast.parse((package / "_native.pyi").read_text()).body, swell._native)


@pytest.mark.parametrize(
    ("ir_type", "dtype", "bits"),
    [
        ("half", "u2", 0x4000),
        ("bfloat", "u2", 0x4000),
        ("float", "u4", 0x40000000),
        ("i32", "u4", 2),
    ],
)
def test_an_integer_is_converted_for_a_float(ir_type: str, dtype: str, bits: int) -> None:
    ir = f"""define amdgpu_kernel void @k({ir_type} %x, ptr addrspace(1) %p) {{
      store {ir_type} %x, ptr addrspace(1) %p
      ret void
    }}"""
    out = np.zeros(1, dtype)
    swell.compile(ir, "gfx1100").kernels["k"].launch(2, out, grid=1, block=1)
    assert out[0] == bits


def test_a_type_that_contradicts_the_metadata_is_refused() -> None:
    ir = """define amdgpu_kernel void @k(float %x, ptr addrspace(1) %p) !kernel_arg_type !0 {
      store float %x, ptr addrspace(1) %p
      ret void
    }
    !0 = !{!"float", !"float*"}"""
    kernel = swell.load(swell.compile(ir, "gfx1100").binary).kernels["k"]
    out = np.zeros(1, "f4")
    wrong: list[tuple[Any, ...]] = [(2, np.arange(4)), (2, np.zeros(1)), (np.int32(2), out)]
    for arguments in wrong:
        with pytest.raises(TypeError, match="is a float"):
            kernel.launch(*arguments, grid=1, block=1)
    kernel.launch(2, out.view(np.uint8), grid=1, block=1)
    assert out[0] == 2
