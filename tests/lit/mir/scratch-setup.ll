; The prologue that makes scratch memory usable, on each generation and system.
; DEFINE: %{llc} = swell llc -stop-after=regalloc %s -o -
; DEFINE: %{hsa} = %{llc} -mtriple=amdgcn-amd-amdhsa
; RUN: %{hsa} -mcpu=fiji | grep -v '^ *;' | FileCheck %s --check-prefixes=CHECK,GFX8,HSA,BUFFER
; RUN: %{hsa} -mcpu=gfx900 | grep -v '^ *;' | FileCheck %s --check-prefixes=CHECK,GFX9,HSA,BUFFER
; RUN: %{hsa} -mcpu=gfx1030 | grep -v '^ *;' | FileCheck %s --check-prefixes=CHECK,GFX10,HSA,BUFFER
; RUN: %{hsa} -mcpu=gfx942 | grep -v '^ *;' | FileCheck %s --check-prefixes=CHECK,FLAT
; RUN: %{llc} -mtriple=amdgcn -mcpu=gfx900 > %t.mir
; RUN: grep -v '^ *;' %t.mir | FileCheck %s --check-prefixes=CHECK,BARE,BUFFER
; RUN: swell llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none %t.mir -o - | diff %t.mir -
; RUN: %{llc} -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030 | grep -v '^ *;' | FileCheck %s --check-prefixes=CHECK,PAL,BUFFER

; CHECK-LABEL: name: kernel
; GFX8: $flat_scr_lo = S_MOV_B32 $sgpr13
; GFX8-NEXT: $sgpr12 = S_ADD_I32 $sgpr12, $sgpr17
; GFX8-NEXT: $flat_scr_hi = S_LSHR_B32 $sgpr12, 8
; GFX9: $flat_scr_lo = S_ADD_U32 $sgpr12, $sgpr17
; GFX9-NEXT: $flat_scr_hi = S_ADDC_U32 $sgpr13, 0
; GFX10: $sgpr12 = S_ADD_U32 $sgpr12, $sgpr17
; GFX10: S_SETREG_B32 $sgpr12, {{-2028|63508}}
; GFX10-NEXT: S_SETREG_B32 $sgpr13, {{-2027|63509}}
; HSA-NEXT: $sgpr0 = S_ADD_U32 $sgpr0, $sgpr17
; HSA-NEXT: $sgpr1 = S_ADDC_U32 $sgpr1, 0
; BARE: $sgpr64 = S_MOV_B32 &SCRATCH_RSRC_DWORD0
; BARE: $sgpr67 = S_MOV_B32 14680064
; PAL: $sgpr64_sgpr65_sgpr66_sgpr67 = S_LOAD_DWORDX4_IMM $sgpr64_sgpr65, 0
; PAL-NEXT: $sgpr67 = S_BITSET0_B32 21
; BUFFER: $sgpr32 = S_MOV_B32 {{1024|512}}
; BUFFER: BUFFER_STORE_DWORD_OFFSET {{.*}}, 0, 0, 0, 0,
; BUFFER: BUFFER_STORE_DWORD_OFFSET {{.*}}, 0, 4, 0, 0,
; BARE: $sgpr0_sgpr1 = S_MOV_B64 $sgpr64_sgpr65
; FLAT-NOT: $flat_scr_lo
; FLAT: $sgpr32 = S_MOV_B32 16
; FLAT: SCRATCH_STORE_DWORDX2_ST
; CHECK: SI_CALL
define amdgpu_kernel void @kernel() {
  %slot = alloca i64, addrspace(5)
  store volatile i64 1, ptr addrspace(5) %slot
  call void @elsewhere(ptr addrspace(5) %slot)
  ret void
}
declare hidden void @elsewhere(ptr addrspace(5))

; A pointer counts one lane's bytes, and the stack pointer the wave's.
; CHECK-LABEL: name: leaf
; BUFFER: S_LSHR_B32 $sgpr32, {{6|5}}
; FLAT-NOT: S_LSHR_B32
; CHECK: S_SETPC_B64_return
define ptr addrspace(5) @leaf() {
  %slot = alloca i32, addrspace(5)
  ret ptr addrspace(5) %slot
}
