; A local function saves no registers, and its callers keep clear of those that it writes.
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o - | FileCheck %s
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -stop-after=regalloc %s -o %t.mir
; RUN: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs -run-pass=none %t.mir -o /dev/null
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -run-pass=none %t.mir -o - | diff %t.mir -

; CHECK-LABEL: local:
; CHECK-NOT: scratch_
; CHECK: s_setpc_b64
define internal void @local() noinline {
  call void asm sideeffect "v_mov_b32 v40, 0", "~{v40},~{v1}"()
  ret void
}

; Its own callers expect v40 to be kept.
; CHECK-LABEL: exported:
; CHECK-DAG: scratch_store_b32 off, v40
; CHECK-DAG: v_mov_b32_e32 [[KEPT:v[2-9]]], v1
; CHECK: s_swappc_b64
; CHECK-DAG: v_add_nc_u32_e32 v0, v0, [[KEPT]]
; CHECK-DAG: scratch_load_b32 v40
define i32 @exported(i32 %x, i32 %y) {
  call void @local()
  %r = add i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: address_taken:
; CHECK: scratch_store_b32 off, v40
@pointer = addrspace(1) global ptr @address_taken
define internal void @address_taken() {
  call void asm sideeffect "v_mov_b32 v40, 0", "~{v40}"()
  ret void
}
