// Sections, symbols, data, relocations, descriptors, metadata and line tables, against llvm-mc.
// RUN: rm -rf %t && split-file %s %t
// RUN: sh %S/Inputs/like_llvm.sh %t/sections.s %t/a gfx1030 -I %t
// RUN: sh %S/Inputs/like_llvm.sh %t/relocations.s %t/b gfx900
// RUN: for cpu in gfx600 gfx700 gfx802 gfx900 gfx90a gfx942 gfx1010 gfx1100 gfx1200 gfx11-generic; do \
// RUN:   sh %S/Inputs/like_llvm.sh %t/kernel.s %t/c $cpu || exit 1; done
// RUN: sh %S/Inputs/like_llvm.sh %t/kernel.s %t/c gfx1100 -mattr=+wavefrontsize64,+cumode
// RUN: sh %S/Inputs/like_llvm.sh %t/lines.s %t/d gfx900

// A number that is not yet known is padded, and has the same value.
// RUN: swell as -c -mcpu=gfx900 %t/padded.s -o - | llvm-objdump -s - | FileCheck %s
// CHECK: 0000 ac828080 00ffffff ff7f

//--- bytes.txt
0123456789
//--- sections.s
  s_nop 1
  .byte 1
  .p2align 2, 0
  .p2align 5
  .p2alignl 6, 0xbf9f0000
  .balign 128, 0, 4
.section .rodata.str1.1,"aMS",@progbits,1
  .asciz "a\tb\101\x42\\\"", ";"
  .string "//"
.pushsection .data
  .ascii "one" "two"
  .balignw 4, 0x1234
  .float 1.5, -2, 1e-3, inf, nan
  .double 0.1, -0x1.8p1
  .fill 3, 2, 0x1234
  .fill 1, 8, 0xffffffff
  .zero 3, 7
  .skip 2
  .org 100
  . = . + 4
  .incbin "bytes.txt", 2, 5
  .2byte -1
  .8byte 5
.popsection
  .byte 0
.section "a section", "aw"
  .globl variable, other
  .protected variable
  .type variable, @object
variable: .long 1, 2
  .size variable, . - variable
  .set other, variable + 4
  .weak fallback
fallback: .int 3
.previous
  .byte 0
.section .text.inline,"axG",@progbits,inline,comdat
  .weak inline
  .hidden inline
  .type inline, %function
inline: s_setpc_b64 s[30:31]
  .long variable@rel32@lo
.bss
  .zero 16
  .local mine
  .comm mine, 8, 4
  .comm shared, 12, 3
  .amdgpu_lds tile, 64, 16
  .globl constant
.text
  v_mov_b32 v0, tile@abs32@lo
constant = 42
.section .init_array,"aw",@init_array
  .quad inline
  .ident "by hand"
  .addrsig

//--- relocations.s
  .globl exported
local:
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, table@rel32@lo+4
  s_addc_u32 s1, s1, table@rel32@hi+12
  s_add_u32 s0, s0, elsewhere@gotpcrel32@lo+4
  s_addc_u32 s1, s1, exported@gotpcrel32@hi+12
  s_mov_b32 s0, elsewhere@gotpcrel
  v_mov_b32 v0, elsewhere@abs32@lo
  v_mov_b32 v0, table@abs32@hi
  s_mov_b32 s0, elsewhere
  s_mov_b32 s0, elsewhere - 4
  s_mov_b32 s0, local
  s_mov_b32 s0, exported + -4
  s_mov_b32 s0, SCRATCH_RSRC_DWORD0
  s_add_u32 s0, s0, (local - exported) & 0xffffffff
  s_addc_u32 s1, s1, (local - exported) >> 32
  s_branch exported
exported:
  s_endpgm
.data
  .long 0
table:
  .quad local + 4, exported, elsewhere - 8, table - .
  .long elsewhere, elsewhere - .
  .quad exported - table

//--- kernel.s
  .globl k
  .p2align 8
  .type k,@function
k:
  v_mov_b32 v37, s20
  s_endpgm
.rodata
.p2align 6
.macro describe extra:vararg
.amdhsa_kernel k
  \extra
  .amdhsa_group_segment_fixed_size lds
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_user_sgpr_dispatch_ptr 1
  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
  .amdhsa_next_free_sgpr max(.amdgcn.next_free_sgpr, sgprs)
  .amdhsa_float_round_mode_32 2 ; towards minus infinity
  .amdhsa_exception_int_div_zero 1
  .amdhsa_system_vgpr_workitem_id 1
.end_amdhsa_kernel
.endm
.if .amdgcn.gfx_generation_number == 9 && .amdgcn.gfx_generation_minor + .amdgcn.gfx_generation_stepping > 0
  describe .amdhsa_accum_offset 36
.else
  describe
.endif
lds = 1024
sgprs = 30
.amdgpu_metadata
---
amdhsa.version: [ 1, 2 ]
amdhsa.printf: [ "1:1:4:%d;\n" ]
amdhsa.kernels:
  - .symbol: k.kd // out of order
    .name: !str 12
    .kernarg_segment_size: 0x10
    .group_segment_fixed_size: 1024 ; bytes
    .private_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .wavefront_size: 64
    .sgpr_count: 30
    .vgpr_count: "38"
    .max_flat_workgroup_size: 256
    .uses_dynamic_stack: false
    .args:
      - { .size: 8, .offset: 0, .value_kind: global_buffer, .name: n, .type_name: 'float*' }
    .own: [ -3, {}, "a\"b" ]
...
.end_amdgpu_metadata

//--- lines.s
.file "lines.c"
.file 1 "/src" "a.c"
.file 2 "include/b.h"
.cfi_sections .debug_frame
.cfi_startproc
.loc 1 100 3 prologue_end
.loc 2 5 0 is_stmt 0 discriminator 3
  s_nop 0
.loc 2 6
  .fill 20, 4, 0xbf800000
.loc 1 90 1 is_stmt 1 epilogue_begin
  .fill 400, 4, 0xbf800000
.cfi_def_cfa 64, 16
.cfi_undefined 2560
.cfi_escape 0x0f, 1, 0x30
.loc 1 91
  s_endpgm
.cfi_endproc

//--- padded.s
.data
.uleb128 later
.sleb128 299 - later
later = 300
