"""Check that each malformed body is refused with status 1, at its last line, for its own reason."""

import subprocess

VALUE = "%0:_(s32) = COPY $vgpr0"
SCALARS = "%0:sgpr_32 = COPY $sgpr0|%1:sgpr_32 = COPY $sgpr1|%2:sgpr_32 = COPY $sgpr2"
FORK = "%1:_(s1) = G_TRUNC %0|G_BRCOND %1, %bb.2"
LEGAL = "legalized: true"
BANKED = "regBankSelected: true"
PAIR = "V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11"

# The document's fields, the lines of its body, and part of the message.
CASES = [
    ("", "V_FROB_B32 0", "the opcode 'V_FROB_B32' is not supported"),
    ("", "$vgpr256 = IMPLICIT_DEF", "the register '$vgpr256' is not supported"),
    ("", "$vgpr0_vgpr2 = IMPLICIT_DEF", "the register '$vgpr0_vgpr2' is not supported"),
    ("", "$vgpr0 = V_MOV_B32_e32", "too few operands"),
    ("", "$vgpr0 = V_MOV_B32_e32 1, 2", "too many operands"),
    ("", "V_MOV_B32_e32 1", "has 1 results, not 0"),
    ("", "$sgpr0 = V_MOV_B32_e32 1", "operand 1 has the wrong kind, bank or size"),
    ("", "$vgpr0 = V_MOV_B32_e32 4294967296", "does not fit"),
    ("", "$vgpr0 = V_MOV_B32_e32 @missing", "no global named 'missing'"),
    ("", "$vgpr0 = V_FMA_F32_e64 0, $sgpr0, 0, $sgpr1, 0, $sgpr2, 0, 0", "cannot"),
    ("", f"$vgpr0, $vgpr2 = {PAIR} 0, 1", "cannot"),
    ("", "S_BRANCH %bb.9", "this block is not defined"),
    ("", "bb.0:", "this block is defined twice"),
    ("", 'INLINEASM &"s_nop 0", 1', "only as swell prints it"),
    ("", "%0:_(s32) = COPY -1", "it copies only registers"),
    ("", "%0:_ = COPY $vgpr0", "%0 has no type"),
    ("", "%0:_(s0) = COPY $vgpr0", "at least one bit"),
    ("", "%0:scc(s1) = COPY $scc", "class or bank 'scc' is not supported"),
    ("", "%0:_(s64) = COPY $vgpr0", "the sizes differ"),
    ("tracksRegLiveness: true", "%0:_(s32) = G_ADD %0, %0", "%0 is not defined before this use"),
    ("", "%0:_(p5) = G_FRAME_INDEX %stack.0", "stack object 0 is not declared"),
    ("", "%0:_(s128) = G_CONSTANT i256 1", "not of its register's size"),
    ("", f"{VALUE}|{VALUE}", "%0 is defined twice"),
    ("", f"{VALUE}|%1:_(s64) = G_ADD %0, %0", "wrong kind or type"),
    ("", f"{VALUE}|%1:_(s32) = G_ADD %0", "it has 1 operands, and needs 2"),
    ("", f"{VALUE}|%1:_(s64) = G_TRUNC %0", "do not agree"),
    ("", f"{VALUE}|%1:_(s1) = G_ICMP floatpred(oeq), %0, %0", "wrong kind or type"),
    ("", f"{VALUE}|bb.1:|%1:_(s32) = G_PHI %0, %bb.1", "not the predecessors"),
    ("", "%0:_(p3) = COPY $vgpr0|%1:_(s32) = G_LOAD %0", "needs a memory operand"),
    ("", "%0:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.rcp)", "too few operands"),
    ("", "%0:_(s32) = G_INTRINSIC intrinsic(@frob)", "'frob' is not an intrinsic"),
    ("", f"{VALUE}|S_CBRANCH_SCC0 0", "not supported before allocation"),
    ("", f"{VALUE}|{FORK}|bb.1:|SI_RETURN|bb.2:|S_ENDPGM 0", "only as a function's one exit"),
    ("", "%0:_(p0) = COPY $sgpr0_sgpr1|$sgpr30_sgpr31 = G_SI_CALL %0, 0, csr_amdgpu", "ADJCALL"),
    (BANKED, VALUE, "has no bank"),
    # llc's verifier accepts these three.
    (LEGAL, f"{VALUE}|%1:_(s32) = G_SREM %0, %0", "G_SREM of s32 is not legal"),
    (LEGAL, f"{VALUE}|%1:_(s7) = G_TRUNC %0|%2:_(s7) = G_ADD %1, %1", "G_ADD of s7 is not legal"),
    (BANKED, "%0:vgpr(s32) = COPY $vgpr0|%1:sgpr(s32) = G_ADD %0, %0", "cannot come from a VGPR"),
    ("", f"{SCALARS}|%3:vgpr_32 = V_ADD3_U32_e64 %0, %1, %2", "constant bus"),
    ("", "%0:vgpr_32 = V_ADD_U32_e64 100, 200, 0", "more than one literal"),
]


def main() -> None:
    flags = ["-mcpu=gfx1100", "-x", "mir", "-run-pass=none", "-verify-machineinstrs"]
    for fields, body, reason in CASES:
        lines = ["name: f", fields, "body: |", "  bb.0:"]
        lines += ["    " + line for line in body.split("|")]
        done = subprocess.run(
            ["swell", "llc", *flags],
            input="\n".join(lines),
            capture_output=True,
            text=True,
            check=False,
        )
        message = done.stderr.partition("\n")[0]
        assert done.returncode == 1, (body, done.returncode, message)
        assert message.startswith(f"<stdin>:{len(lines)}:") and reason in message, (body, message)


if __name__ == "__main__":
    main()
