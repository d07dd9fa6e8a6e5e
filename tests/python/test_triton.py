"""The real Triton compiles kernels with swell, and they match NumPy, as its own builds do."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
import swell
import swell.triton
import triton
import triton_kernels
from triton._C.libtriton import llvm
from triton.backends.amd import compiler as amd_compiler
from triton.backends.amd.compiler import HIPBackend, HIPOptions
from triton.compiler import CompiledKernel
from triton.runtime.cache import get_override_manager
from triton_build import build, make_case
from triton_cases import CASES, FP8, Case, from_bfloat


@pytest.fixture(autouse=True)
def installed() -> Iterator[None]:
    swell.triton.install(fallback=False)
    yield
    swell.triton.uninstall()


def run_and_check(kernel: CompiledKernel, case: Case) -> None:
    swell.triton.launch(kernel, *case.arguments, grid=case.grid)
    for result, expected in zip(case.arguments, case.expected, strict=False):
        np.testing.assert_allclose(
            from_bfloat(result) if result.dtype == np.uint16 else result,
            expected,
            rtol=case.tolerance,
            atol=case.tolerance * np.abs(expected).mean(),
        )


@pytest.mark.parametrize("cpu", FP8)
@pytest.mark.parametrize("name", CASES)
def test_kernel_matches_numpy(name: str, cpu: str) -> None:
    kernel = build(make_case(name, cpu), cpu, enable_fp_fusion=True)
    ir = kernel.asm["llir"]
    code = swell.compile(ir, cpu, fp_contract="fast")
    assert kernel.asm["hsaco"] == code.binary
    (reported,) = code.report["kernels"]
    for field in "name", "vgprs", "agprs", "sgprs", "spilled_vgprs", "scratch_bytes":
        assert reported[field] == getattr(code.kernels[kernel.name], field)
    assert reported["occupancy"]["waves"] == code.kernels[kernel.name].occupancy
    if name.startswith(("matmul", "flash")):
        assert ("v_mfma" if cpu == "gfx942" else "v_wmma") in kernel.asm["amdgcn"]
    run_and_check(kernel, make_case(name, cpu))

    options = HIPOptions(arch=cpu, enable_fp_fusion=True)
    kernel.asm["hsaco"] = HIPBackend.make_hsaco(
        HIPBackend.make_amdgcn(ir, {}, options), {}, options
    )
    run_and_check(kernel, make_case(name, cpu))


def test_llvms_optimizer_and_back_end_are_not_called(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TRITON_ALWAYS_COMPILE", "1")
    monkeypatch.delattr(llvm, "optimize_module")
    monkeypatch.delattr(HIPBackend, "make_amdgcn")
    monkeypatch.delattr(HIPBackend, "make_hsaco")
    case = make_case("vector_add")
    kernel = build(case)
    assert kernel.name == "vector_add"
    run_and_check(kernel, case)


def test_other_threads_see_triton_unchanged(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TRITON_ALWAYS_COMPILE", "1")
    to_module, optimize = llvm.to_module, llvm.optimize_module
    seen = []

    def in_mid_stage(*arguments: object) -> object:
        seen.append((amd_compiler.llvm, llvm.optimize_module))
        return to_module(*arguments)

    monkeypatch.setattr(llvm, "to_module", in_mid_stage)
    build(make_case("vector_add"))
    assert seen == [(llvm, optimize)]


def test_the_rest_of_the_stage_is_kept() -> None:
    ours = build(make_case("scan"), waves_per_eu=2)
    swell.triton.uninstall()
    theirs = build(make_case("scan"), waves_per_eu=2)
    assert ours.metadata._replace(hash="") == theirs.metadata._replace(hash="")
    for text in "inreg", '"amdgpu-waves-per-eu"="2,', '"amdgpu-flat-work-group-size"="1,128"':
        assert text in ours.asm["llir"]


@pytest.mark.parametrize("variable", ["TRITON_ENABLE_ASAN", "LLVM_PASS_PLUGIN_PATH"])
def test_instrumentation_keeps_the_optimizer(
    monkeypatch: pytest.MonkeyPatch, variable: str
) -> None:
    def optimize(*arguments: object, **keywords: object) -> None:
        raise InterruptedError

    monkeypatch.setenv(variable, "1")
    monkeypatch.setattr(llvm, "optimize_module", optimize)
    monkeypatch.setattr(llvm, "link_extern_libs", lambda module, paths: None)
    with pytest.raises(InterruptedError):
        build(make_case("vector_add"))


def test_the_cache_keeps_the_compilers_apart() -> None:
    ours = build(make_case("scan"))
    swell.triton.install(fallback=False, llvm_optimizer=True)
    mixed = build(make_case("scan"))
    swell.triton.uninstall()
    theirs = build(make_case("scan"))
    assert ours.asm["llir"] != mixed.asm["llir"] == theirs.asm["llir"]
    assert ours.asm["hsaco"] != theirs.asm["hsaco"] != mixed.asm["hsaco"]
    run_and_check(mixed, make_case("scan"))
    run_and_check(theirs, make_case("scan"))
    swell.triton.install(fallback=False)
    assert build(make_case("scan")).asm["hsaco"] == ours.asm["hsaco"]


def test_a_refused_kernel_goes_to_llvm_with_one_warning() -> None:
    x = np.arange(128, dtype=np.int32)
    cases = [
        Case("has_a_directive", "*i32", {"WIDTH": width}, (1,), [x.copy()], [x + (x < width)], 0)
        for width in (64, 128)
    ]
    swell.triton.install()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for case in cases:
            run_and_check(build(case), case)
        ours = build(make_case("vector_add"), enable_fp_fusion=False)
    assert ours.asm["hsaco"] == swell.compile(ours.asm["llir"], "gfx1100").binary
    (warning,) = [w for w in caught if w.category is swell.triton.FallbackWarning]
    assert "'has_a_directive'" in str(warning.message)

    # The cache now has LLVM's code, which must not hide the refusal.
    swell.triton.install(fallback=False)
    with pytest.raises(swell.CompileError) as refusal:
        build(cases[0])
    assert refusal.value.message in str(warning.message)


@pytest.mark.filterwarnings("ignore::swell.triton.FallbackWarning")
@pytest.mark.parametrize("llvm_optimizer", [False, True])
@pytest.mark.parametrize("name", ["gelu_tanh", "scan"])
def test_the_fallback_is_tritons_own_code(
    monkeypatch: pytest.MonkeyPatch, name: str, llvm_optimizer: bool
) -> None:
    def refuse(*arguments: object, **keywords: object) -> None:
        swell.compile("not IR", "gfx1100")

    monkeypatch.setattr(swell.triton, "compile", refuse)
    swell.triton.install(llvm_optimizer=llvm_optimizer)
    fallen = build(make_case(name))
    swell.triton.uninstall()
    assert fallen.asm["hsaco"] == build(make_case(name)).asm["hsaco"]


def test_a_later_release_needs_only_the_interfaces(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(triton, "__version__", "3.5.1")
    with pytest.raises(RuntimeError, match=r"3\.6 or later"):
        swell.triton.install()
    monkeypatch.setattr(triton, "__version__", "3.10.0+git1234")
    swell.triton.install()
    monkeypatch.setattr(HIPBackend, "make_llir", lambda src, metadata, options: "")
    with pytest.raises(RuntimeError, match="optimize_module"):
        swell.triton.install()
    swell.triton.install(llvm_optimizer=True)
    monkeypatch.setattr(HIPBackend, "make_hsaco", lambda assembly: b"")
    monkeypatch.delattr(HIPOptions, "enable_fp_fusion")
    with pytest.raises(RuntimeError, match=r"make_hsaco.*HIPOptions\.enable_fp_fusion"):
        swell.triton.install()


def test_fusion_can_be_turned_off() -> None:
    kernel = build(make_case("gelu_tanh"), enable_fp_fusion=False)
    assert kernel.asm["hsaco"] == swell.compile(kernel.asm["llir"], "gfx1100").binary


def test_overridden_assembly_is_used(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    case = make_case("vector_add")
    kernel = build(case)
    monkeypatch.setenv("TRITON_KERNEL_OVERRIDE", "1")
    monkeypatch.setenv("TRITON_OVERRIDE_DIR", str(tmp_path / "override"))
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    edited = kernel.asm["amdgcn"].replace("_add_f32", "_mul_f32")
    folder = Path(get_override_manager(kernel.src.hash()).cache_dir)
    folder.mkdir(parents=True)
    (folder / "vector_add.amdgcn").write_text(edited)
    case.expected = [case.arguments[1] * case.arguments[2]]
    run_and_check(build(case), case)


def test_a_fault_names_the_line_of_python() -> None:
    case = make_case("vector_add")
    total, left, right, count = case.arguments
    with pytest.raises(swell.KernelFault) as caught:
        swell.triton.launch(build(case), total, left, right[:100], count, grid=case.grid)
    assert caught.value.file is not None and caught.value.file.endswith("triton_kernels.py")
    lines = ["", *Path(triton_kernels.__file__).read_text().splitlines()]
    assert "tl.load(right" in lines[caught.value.line or 0]


def test_launch_goes_by_the_signature() -> None:
    case = make_case("dropout")
    kernel = build(case)
    result, source, count, _, seed = case.arguments
    swell.triton.launch(kernel, result, source, count, -1, seed, grid=case.grid)
    np.testing.assert_allclose(result, source / 2, rtol=1e-6)
    with pytest.raises(TypeError, match="argument 2 is i32"):
        swell.triton.launch(kernel, result, source, 1.0, 0.5, seed, grid=case.grid)
