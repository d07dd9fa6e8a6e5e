; Inline assembly takes and gives AGPRs, tied or named, in kernels and in functions.
; RUN: swell llc -mcpu=gfx908 -verify-machineinstrs %s -o - | FileCheck %s
; RUN: swell llc -mcpu=gfx950 -verify-machineinstrs %s -o - | FileCheck %s --check-prefixes=CHECK,DIRECT
; RUN: swell llc -mcpu=gfx942 -verify-machineinstrs -O0 %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: tied:
; DIRECT: global_load_dword [[A:a[0-9]+]]
; CHECK: v_accvgpr_write_b32 a{{[0-9]+}}, 17
; DIRECT: global_store_dword v{{.*}}, [[A]]
define amdgpu_kernel void @tied(ptr addrspace(1) %p) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %item
  %x = load i32, ptr addrspace(1) %own
  %y = call i32 asm "v_accvgpr_write_b32 $0, 17", "=a,0"(i32 %x)
  store i32 %y, ptr addrspace(1) %own
  ret void
}

; A literal reaches an AGPR through a VGPR.
; CHECK-LABEL: named:
; CHECK: v_mov_b32_e32 [[V:v[0-9]+]], 0x12345
; CHECK: v_accvgpr_write_b32 a7, [[V]]
; CHECK: v_accvgpr_read_b32 v9, a7
; CHECK: v_accvgpr_write_b32 a9, 1
; CHECK: v_accvgpr_read_b32 v0, a9
define i32 @named() {
  %y = call i32 asm "v_accvgpr_read_b32 v9, $1\0Av_accvgpr_write_b32 $0, 1", "={a9},{a7},~{v9}"(i32 74565)
  ret i32 %y
}

; A callee's last move is too near for the AGPR move that reads it.
; CHECK-LABEL: after_call:
; CHECK: s_swappc_b64
; CHECK-NEXT: s_nop
; CHECK-NEXT: v_accvgpr_write_b32 a{{[0-9]+}}, v0
define amdgpu_kernel void @after_call() {
  %y = call i32 @named() noinline
  call void asm sideeffect "", "a"(i32 %y)
  ret void
}

; From gfx90a, an AGPR that is only clobbered leaves fewer VGPRs to a large work-group.
; CHECK-LABEL: crowded:
define amdgpu_kernel void @crowded(ptr addrspace(1) %p) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <128 x i32>, ptr addrspace(1) %p, i32 %item
  %x = load volatile <128 x i32>, ptr addrspace(1) %own
  call void asm sideeffect "", "~{a17}"()
  store volatile <128 x i32> %x, ptr addrspace(1) %own
  ret void
}

; So does one that a callee writes.
; CHECK-LABEL: crowded_caller:
define amdgpu_kernel void @crowded_caller(ptr addrspace(1) %p) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <128 x i32>, ptr addrspace(1) %p, i32 %item
  %x = load volatile <128 x i32>, ptr addrspace(1) %own
  %y = call i32 @named() noinline
  store volatile <128 x i32> %x, ptr addrspace(1) %own
  store volatile i32 %y, ptr addrspace(1) %p
  ret void
}

; Or only clobbers, however high it is. From gfx90a, a function preserves those from a32.
; CHECK-LABEL: {{^}}clobberer:
; DIRECT: scratch_store_dword off, a43
; CHECK: v_accvgpr_write_b32 a43, 1
; DIRECT: scratch_load_dword a43
; CHECK-LABEL: calls_clobberer:
define hidden void @clobberer() noinline {
  call void asm sideeffect "v_accvgpr_write_b32 a43, 1", "~{a43}"()
  ret void
}

define amdgpu_kernel void @calls_clobberer(ptr addrspace(1) %p) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <128 x i32>, ptr addrspace(1) %p, i32 %item
  %x = load volatile <128 x i32>, ptr addrspace(1) %own
  call void @clobberer()
  store volatile <128 x i32> %x, ptr addrspace(1) %own
  ret void
}
