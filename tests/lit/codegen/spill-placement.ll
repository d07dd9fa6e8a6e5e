; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s

; The dwords of a tuple are spilled together.
; CHECK-LABEL: wide_spills:
; CHECK: scratch_store_b128
; CHECK: scratch_load_b128
define amdgpu_kernel void @wide_spills(ptr addrspace(1) %p) "amdgpu-num-vgpr"="16" {
  %a = call <4 x i32> asm sideeffect "", "=v"()
  call void asm sideeffect "", "~{v0},~{v1},~{v2},~{v3},~{v4},~{v5},~{v6},~{v7},~{v8},~{v9},~{v10},~{v11},~{v12},~{v13},~{v14},~{v15}"()
  call void asm sideeffect "", "v"(<4 x i32> %a)
  ret void
}

; What waits for a load is put off until the next block's load has been issued.
; CHECK-LABEL: loads_overlap:
; CHECK: global_load_b32
; CHECK-NOT: vmcnt
; CHECK: global_load_b32
define float @loads_overlap(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %l, float %w, i1 %c) {
entry:
  %a = load float, ptr addrspace(1) %p
  %b = fmul float %a, %w
  br i1 %c, label %then, label %join
then:
  store float %w, ptr addrspace(3) %l
  br label %join
join:
  %d = load float, ptr addrspace(1) %q
  %r = fadd float %b, %d
  ret float %r
}
