"""Short texts that `swell as` must refuse, and large ones that it must take in linear time."""

import subprocess
import sys
from pathlib import Path

KERNEL = "k:\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 4\n{}\n.end_amdhsa_kernel"
SGPRS = ".amdhsa_next_free_sgpr 4\n"
REFUSED = {
    ".macro m\nm\n.endm\nm": "nested more than 1000 deep",
    '.include "case.s"': "nested more than 1000 deep",
    '.include "absent.inc"': "cannot find the file",
    ".macro m a\nm \\a\\a\n.endm\nm x": "more than 512 MiB",
    ".rept 1 << 60\n.if 0 ; " + "x" * 100000 + "\n.endif\n.endr": "more than 512 MiB",
    ".rept -1\n.endr": "-1 is not from 0",
    ".rept 2": "no '.endr'",
    ".macro m a:req\n.endm\nm": "needs an argument for 'a'",
    ".macro m\n.endm\nm 1": "too many arguments",
    ".else": "has no '.if'",
    ".if later\n.endif\nlater = 1": "'later' must be defined before this line",
    ".zero 1 << 40": "larger than 1024 MiB",
    ".long 1\n.org 0": "cannot go back",
    ".bss\n.long 1": "can hold only zeros",
    ".bss\ns_nop 0": "can hold only zeros",
    ".long " + "(" * 1000: "nested too deeply",
    "a = b\nb = a\n.long a": "in terms of itself",
    ".long 1 / later\nlater = 0": "division by zero",
    "a:\n.data\nb:\n.rodata\n.long a - b": "only a label of this section",
    "a:\na = 1": "is a label",
    "a:\n.byte a": "does not fit 1 bytes",
    "a:\ns_mov_b32 s0, a@abs32@lo": "cannot hold 32 bits of the address",
    "s_branch far\n.zero 1 << 17\nfar:": "out of range",
    "s_branch 1f": "no label '1:' comes after",
    "ds_read_b32 v0, v1 offset:later\nlater = 4": "must be defined before",
    "v_add_f64 v[0:1], 3.1415, v[0:1]": "cannot hold 3.1415",
    "v_mul_f16 v0, 1e9, v0": "cannot hold",
    "v_add_co_u32 v0, v1, v2": "no form of the instruction",
    "s_getreg_b32 s0, hwreg(HW_REG_HW_ID1)": "gfx900 has no HW_ID1",
    "/* open": "never ends",
    '.ascii "open': "never ends",
    '.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"': "not the target that was asked for",
    ".amd_kernel_code_t": "version 4 to 6",
    KERNEL.format(""): "needs .amdhsa_next_free_sgpr",
    KERNEL.format(".amdhsa_next_free_sgpr 103"): "the limit is 102",
    KERNEL.format(SGPRS + ".amdhsa_accum_offset 4"): "gfx900 has no .amdhsa_accum_offset",
    KERNEL.format(SGPRS + ".amdhsa_user_sgpr_count 1\n.amdhsa_user_sgpr_queue_ptr 1"): "2 user",
    ".amdgpu_metadata\n[[": "'.end_amdgpu_metadata' is missing",
    ".amdgpu_metadata\n" + "[" * 1000 + "\n.end_amdgpu_metadata": "in the metadata",
}
COUNT = 40000
# Each would take minutes, or overflow the stack, if its cost were not linear.
TAKEN = [
    "".join(f"a{i + 1} = a{i} + a{i}\n" for i in range(COUNT)) + f".long a{COUNT}\na0 = 0",
    "".join(f"x{i} = x{i + 1}\n" for i in range(COUNT))
    + "s_mov_b32 s0, x0\n" * COUNT
    + f"x{COUNT} = 1",
    ".long " + "b + " * COUNT + "0\nb = 1",
    "1: s_branch 1f\n" * COUNT + "1:",
    ".rept 1 << 60\n.endr",
    ".if 1\n" * COUNT + ".endif\n" * COUNT,
]


def assemble(text: str, name: str = "case.s") -> subprocess.CompletedProcess[str]:
    Path(name).write_text(text + "\n")
    command = ["swell", "as", "-mcpu=gfx900", name, "-o", "case.hsaco"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


for text, message in REFUSED.items():
    result = assemble(text)
    if result.returncode != 1 or message not in result.stderr or "case.s:" not in result.stderr:
        sys.exit(f"{text[:200]!r} gave {result.returncode}, not {message!r}: {result.stderr[:500]}")
for text in TAKEN:
    if (result := assemble(text)).returncode:
        sys.exit(f"{text[:200]!r}: {result.stderr[:500]}")
if "no C preprocessor" not in assemble("#if 0\ns_trap 2\n#endif", "case.S").stderr:
    sys.exit("a line for the preprocessor was passed over")
