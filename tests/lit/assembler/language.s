// Expressions, variables, conditions, macros and repetitions, against llvm-mc.
// RUN: rm -rf %t && split-file %s %t
// RUN: sh %S/Inputs/like_llvm.sh %t/expressions.s %t/a gfx900
// RUN: sh %S/Inputs/like_llvm.sh %t/conditions.s %t/b gfx90a --defsym .LGIVEN=7
// RUN: sh %S/Inputs/like_llvm.sh %t/macros.s %t/c gfx1100 -I %t/headers

// Line endings and a byte order mark change nothing.
// RUN: printf '\357\273\277' > %t/windows.s && sed 's/$/\r/' %t/macros.s >> %t/windows.s
// RUN: swell as -c -mcpu=gfx1100 %t/windows.s -I%t/headers -o %t/windows.o && cmp %t/windows.o %t/c.o

//--- expressions.s
.data
.quad 1 + 2 * 3, 1 | 2 + 3, 6 & 3 << 1, 7 / -2, -7 % 3, -8 >> 1, 5 ^ 1, 4 ! 1, ~0, !5, !0, +3
.quad 1 < 2, 2 <= 1, 1 == 1, 1 != 1, 1 <> 2, 3 > 2 && 1, 0 || 2, 1 + 1 == 2, -1 >= 0
.quad 0x1F, 0b101, 017, 'a', '\n', 10ULL, 0xffffffffffffffff
.quad max(1, 5, later), or(1, 2, 8), alignto(13, 8), totalnumvgprs(3, 5), extrasgprs(1, 0, 0)
.quad extrasgprs(1, 1, 0), occupancy(10, 4, 256, 7, 8, 90, 65)
x = 1
.long x, y
x = x + 1
.set y, x * 10
.long x, y
.equ y, 3
.long y, z
.equiv z, later - 1
later = 9
start: .byte end - start, (end - start) * 2, . - start
1: .long 1f - 1b
1: .long 1b - start
end:
size = end - start
.short size
"a name": .uleb128 size, 300 /* a comment
  of two lines */ , 1 << 40
.sleb128 -1, 64, -65
.text
base = 4
  v_add_f32 v[base], v[base+1], v[ base * 2 ]
  s_load_dwordx2 s[base:base+1], [s2, s3], base * 4
  ds_read_b32 v0, v1 offset:base<<2
  v_mov_b32 v0, end - start
  v_mov_b32 v0, -base
base = 5
  v_mov_b32 v0, -base
base = 4
  v_add_f32 v0, -|v1|, |base|
  s_mov_b32 s0, .Lafter - .
  s_mov_b32 s0, lit(1)
  v_mul_f32_e32 v0, neg(2.0), v1
  v_rcp_f64 v[0:1], 0.15915494309189532
  s_cbranch_scc0 1f
  s_branch -1
1: s_call_b64 s[0:1], 1b
.Lafter:
  s_getreg_b32 s0, hwreg(HW_REG_HW_ID, base, 4)
  s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)
  s_waitcnt vmcnt_sat(99) & lgkmcnt(base)
  tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]
  tbuffer_load_format_x v0, off, s[0:3], dfmt:4, nfmt:7, 0
  buffer_load_dword v0, off, s[0:3], src_scc noglc
  v_mov_b32 v0, lds_direct
.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr

//--- conditions.s
.if .amdgcn.gfx_generation_number == 9 && .amdgcn.gfx_generation_stepping == 10
  .long 1
  .if 0
    what this is does not matter
    .if 1
    .else
    .endif
  .elseif .LGIVEN - 7
    .long 2
  .elseif .LGIVEN
    .long 3
  .else
    .long 4
  .endif
.else
  .error "no"
.endif
.irp test, ifeq, ifne, ifgt, ifge, iflt, ifle
  .irp value, -1, 0, 1
    .\test \value
      .byte 1
    .else
      .byte 0
    .endif
  .endr
.endr
.macro strings a, b
  .ifb \b
    .byte 5
  .endif
  .ifnb \b
    .ifc \a, \b
      .byte 6
    .endif
    .ifnes "\a", "\b"
      .byte 7
    .endif
  .endif
.endm
strings x
strings x, x
strings x y
.ifdef .LGIVEN
  .ifndef other
    .byte 8
  .endif
.endif
.end
this is not read

//--- headers/common.inc
.macro load to:req, from=s[0:1], rest:vararg
  global_load_b32 \to, v0, \from \rest
.endm

//--- macros.s
.include "common.inc"
  load v1
  load v2, s[2:3], offset:4 glc
  load from=s[4:5], to=v3
.macro count n ; down to zero
  .if \n == 0
    .exitm
  .endif
.Lcount\@:
  s_add_u32 s\()0, s0, \n
  s_cbranch_scc1 .Lcount\@
  count (\n - 1)
.endm
  count 3
.macro define name, value
  .macro \name
    s_movk_i32 s1, \value * 2
  .endm
.endm
  define first 1 + 2
  first
.purgem first
  define first, "5"
  first
i = 0
.rept 3
  .rept 2
    v_mov_b32 v[i], i
    i = i + 1
  .endr
  s_nop \+
.endr
.rept 0
  nothing
.endr
.irpc digit, 147
  v_mov_b32 v\digit, s\digit
.endr
.altmacro
.macro alternate number, text
  v_mov_b32 v\number, text
.endm
  alternate %i+1, <1 + 1>
.noaltmacro
  V_ADD_F32_E64 v0, v1, v2 ; a comment
# another
  v_fma_f32_e64_dpp v5, v1, v2, s3 row_shr:1
