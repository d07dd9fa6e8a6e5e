"""Runs pieces of assembly on the emulator and checks what they leave in v1 to v4, or their fault.

Usage: snippets.py FILE SCRATCH_DIRECTORY. llvm-mc assembles each case of FILE as a kernel:

    == what the case shows [| cpu=gfx600,gfx900 block=64 wave=64 grid=2 lds=256 denormals=0 ...]
    instructions, with ';' between those on one line
    => v1 = an expression in i, the work-item; a float stands for its bits
    => fault: text that the message must hold
    => adds KEY = what the instructions add to that count of --stats, or to that cause's cycles

At the start v0 is the work-item, s4 the work-group, s[2:3] points to the dwords 0 to 255, and
v1 to v4 hold OLD.
"""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

OLD = 0xDEADBEEF
DEFAULTS = """cpu=gfx1100 block=32 wave=32 grid=1 lds=0 scratch=0 denormals=3 ieee=1 vgprs=64 wgp=1
    races=0 find="""

KERNEL = """
.amdhsa_code_object_version 5
.text
.globl k
.p2align 8
.type k,@function
k:
  s_load_dwordx4 s[92:95], s[0:1], 0
  s_mov_b32 s4, {group}
  s_mov_b64 s[90:91], exec
  v_mov_b32 v1, {old}
  v_mov_b32 v2, v1
  v_mov_b32 v3, v1
  v_mov_b32 v4, v1
  s_waitcnt 0
  s_mov_b64 s[2:3], s[92:93]
{body}
  s_waitcnt 0
  s_mov_b64 exec, s[90:91]
  s_mov_b64 s[92:93], s[94:95]
  s_mov_b32 s94, -1
  s_mov_b32 s95, {buffer}
  s_mov_b32 s90, 0
  v_lshlrev_b32 v0, 4, v0
  buffer_store_dword v1, v0, s[92:95], s90 offen
  buffer_store_dword v2, v0, s[92:95], s90 offen offset:4
  buffer_store_dword v3, v0, s[92:95], s90 offen offset:8
  buffer_store_dword v4, v0, s[92:95], s90 offen offset:12
  s_endpgm
.size k, .-k
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size {lds}
  .amdhsa_private_segment_fixed_size {scratch}
  .amdhsa_float_denorm_mode_32 {denormals}
  .amdhsa_float_denorm_mode_16_64 {denormals}
  .amdhsa_next_free_vgpr {vgprs}
  .amdhsa_next_free_sgpr 96
  {directives}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: {lds}
    .private_segment_fixed_size: {scratch}
    .wavefront_size: {wave}
    .sgpr_count: 96
    .vgpr_count: {vgprs}
    .max_flat_workgroup_size: 1024
    .args:
      - {{.offset: 0, .size: 8, .value_kind: global_buffer}}
      - {{.offset: 8, .size: 8, .value_kind: global_buffer}}
.end_amdgpu_metadata
"""


@dataclass
class Case:
    title: str
    options: dict[str, str]
    body: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)


def read_cases(path: Path) -> list[Case]:
    cases: list[Case] = []
    for line in path.read_text().splitlines():
        if line.startswith("== "):
            title, _, options = line[3:].partition("|")
            pairs = (option.split("=") for option in f"{DEFAULTS} {options}".split())
            cases.append(Case(title.strip(), {pair[0]: pair[1] for pair in pairs}))
        elif line.startswith("=> "):
            cases[-1].checks.append(line[3:])
        elif cases and not line.startswith("#"):
            cases[-1].body += line.split(";")
    return cases


def half(value: float) -> int:
    return int(np.float16(value).view(np.uint16))


def expected(expression: str, item: int) -> int:
    names = {"i": item, "OLD": OLD, "half": half, "pair": lambda low, high: low | high << 16}
    value = eval(expression, names)
    return int(np.float32(value).view(np.uint32)) if isinstance(value, float) else value % 2**32


def kernel_for(case: Case, cpu: str) -> tuple[str, str]:
    """The case's assembly and features. `cpu` has a number for a name, and perhaps a setting."""
    name, _, setting = cpu.partition(":")
    generation = int(name[3:-2])
    options = case.options | ({"wave": "64"} if generation < 10 else {})
    directives = {
        f"enable_private_segment {int(options['scratch'] != '0')}": generation >= 11,
        f"wavefront_size32 {int(options['wave'] == '32')}": generation >= 10,
        f"workgroup_processor_mode {options['wgp']}": generation >= 10,
        f"ieee_mode {options['ieee']}": generation < 12,
        "accum_offset 32": name in ("gfx90a", "gfx942", "gfx950"),
    }
    source = KERNEL.format(
        body="\n".join(case.body),
        old=OLD,
        group="ttmp9" if generation >= 12 else "s2",
        buffer=0x31016FAC if generation >= 10 else 0x27000,
        directives="\n".join(f".amdhsa_{text}" for text, wanted in directives.items() if wanted),
        **options,
    )
    features = [f"+wavefrontsize{options['wave']}", setting]
    return source, ",".join(filter(None, features + ["+real-true16"] * (generation >= 11)))


def run(case: Case, cpu: str, work: Path) -> subprocess.CompletedProcess[str]:
    options = case.options
    source, features = kernel_for(case, cpu)
    assemble = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu.partition(':')[0]}"]
    assemble += ["-filetype=obj", f"-mattr={features}", "-o", "k.o"]
    subprocess.run(assemble, input=source, text=True, cwd=work, check=True)
    subprocess.run(["ld.lld-22", "-shared", "k.o", "-o", "k.so"], cwd=work, check=True)
    np.save(work / "data.npy", np.arange(256, dtype=np.uint32))
    np.save(work / "result.npy", np.zeros((int(options["block"]), 4), np.uint32))
    command = ["swell", "run", "k.so", "--kernel=k", "--arg=data.npy", "--arg=result.npy"]
    command += ["--out=.", f"--grid={options['grid']}", f"--block={options['block']}"]
    command += ["--max-instructions=1000000"] + ["--allow-races"] * int(options["races"])
    command += [f"--find-{name}" for name in options["find"].split(",") if name]
    command += ["--stats=stats.json"] * any(check.startswith("adds ") for check in case.checks)
    return subprocess.run(command, cwd=work, capture_output=True, text=True, check=False)


def counts(work: Path) -> dict[str, int]:
    statistics = json.loads((work / "stats.json").read_text())
    assert statistics["format_version"] == 1
    assert statistics["cycles"] == sum(statistics["cycles_by_cause"].values())
    return dict(statistics | statistics["cycles_by_cause"])


def added_counts(case: Case, cpu: str, work: Path) -> dict[str, int]:
    """The s_nop around the instructions keep them from overlapping with the rest of the kernel."""
    found = []
    for body in (case.body, []):
        padded = ["s_nop 15"] * 3 + body + ["s_nop 15"] * 3
        run(Case(case.title, case.options, padded, case.checks), cpu, work).check_returncode()
        found.append(counts(work))
    return {key: found[0][key] - base for key, base in found[1].items() if isinstance(base, int)}


def failures(case: Case, cpu: str, work: Path) -> list[str]:
    if case.checks and case.checks[0].startswith("adds "):
        added = added_counts(case, cpu, work)
        wanted = [check.removeprefix("adds ").split(" = ") for check in case.checks]
        return [f"{key} is {added[key]}" for key, value in wanted if added[key] != int(value)]
    result = run(case, cpu, work)
    found = [] if case.checks else ["it checks nothing"]
    for check in case.checks:
        if check.startswith("fault: "):
            if result.returncode != 1 or check.removeprefix("fault: ") not in result.stderr:
                found.append(f"wanted {check}, got status {result.returncode}: {result.stderr}")
        elif result.returncode != 0:
            return [result.stderr]
        else:
            register, _, expression = check.partition(" = ")
            got = np.load(work / "arg1.npy")[:, int(register[1:]) - 1].tolist()
            wrong = [i for i, value in enumerate(got) if value != expected(expression, i)]
            found += [f"{check}, but work-item {i} has {got[i]:#x}" for i in wrong[:1]]
    return found


def main() -> int:
    work = Path(sys.argv[2])
    work.mkdir(parents=True, exist_ok=True)
    cases = read_cases(Path(sys.argv[1]))
    found = [
        f"{case.title}, on {cpu}: {failure}"
        for case in cases
        for cpu in case.options["cpu"].split(",")
        for failure in failures(case, cpu, work)
    ]
    print(*found, f"{len(cases)} cases, {len(found)} failures", sep="\n")
    return 1 if found or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
