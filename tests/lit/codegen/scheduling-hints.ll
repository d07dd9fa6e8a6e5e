; RUN: swell llc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; A load goes up past a barrier only if the mask names its kind.
; CHECK-LABEL: held:
; CHECK: v_sqrt_f32
; CHECK: global_load_dword
define float @held(float %x, ptr addrspace(1) %p) {
  %y = fmul float %x, %x
  %a = call float @llvm.amdgcn.sqrt.f32(float %y)
  call void @llvm.amdgcn.sched.barrier(i32 128)
  %b = load float, ptr addrspace(1) %p
  %c = fadd float %a, %b
  ret float %c
}

; CHECK-LABEL: let_through:
; CHECK: global_load_dword
; CHECK: v_sqrt_f32
define float @let_through(float %x, ptr addrspace(1) %p) {
  %y = fmul float %x, %x
  %a = call float @llvm.amdgcn.sqrt.f32(float %y)
  call void @llvm.amdgcn.sched.barrier(i32 1056)
  %b = load float, ptr addrspace(1) %p
  %c = fadd float %a, %b
  ret float %c
}

; CHECK-LABEL: groups:
; CHECK-NOT: ds_read
; CHECK-COUNT-2: v_mfma
; CHECK-NOT: v_mfma
; CHECK: ds_read
; CHECK-NOT: ds_read
; CHECK: v_mfma
; CHECK-NOT: v_mfma
; CHECK: ds_read
define <4 x float> @groups(<4 x float> %s0, <4 x half> %a, ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %x = load <4 x float>, ptr addrspace(3) %p
  %y = load <4 x float>, ptr addrspace(3) %q
  %s1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %s0, i32 0, i32 0, i32 0)
  %s2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %s1, i32 0, i32 0, i32 0)
  %s3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %s2, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 8, i32 2, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 8, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 1, i32 0)
  %z = fadd <4 x float> %x, %y
  %r = fmul <4 x float> %z, %s3
  ret <4 x float> %r
}

; Each ID orders its own instructions. As one order, these would put the read last.
; CHECK-LABEL: two_pipelines:
; CHECK-NOT: v_mfma
; CHECK: ds_read
; CHECK: v_mfma
; CHECK: v_exp_f32
; CHECK: v_mfma
define <4 x float> @two_pipelines(<4 x float> %s0, <4 x half> %a, ptr addrspace(3) %p, float %x) {
  %e = call float @llvm.amdgcn.exp2.f32(float %x)
  %s1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %s0, i32 0, i32 0, i32 0)
  %s2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %s1, i32 0, i32 0, i32 0)
  %y = load <4 x float>, ptr addrspace(3) %p
  call void @llvm.amdgcn.sched.group.barrier(i32 8, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 1024, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 8, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 1, i32 1)
  %z = insertelement <4 x float> %y, float %e, i32 0
  %r = fmul <4 x float> %z, %s2
  ret <4 x float> %r
}

; CHECK-LABEL: attention_strategy:
; CHECK-NOT: v_mfma
; CHECK: v_exp_f32
; CHECK-NOT: v_exp_f32
; CHECK: v_mfma
; CHECK-NOT: v_mfma
; CHECK: v_exp_f32
; CHECK: v_mfma
define <4 x float> @attention_strategy(<4 x float> %s0, <4 x half> %a, float %x, float %y) {
  call void @llvm.amdgcn.iglp.opt(i32 2)
  %s1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %s0, i32 0, i32 0, i32 0)
  %s2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %s1, i32 0, i32 0, i32 0)
  %e = call float @llvm.amdgcn.exp2.f32(float %x)
  %f = call float @llvm.amdgcn.exp2.f32(float %y)
  %t = insertelement <4 x float> %s2, float %e, i32 0
  %r = insertelement <4 x float> %t, float %f, i32 1
  ret <4 x float> %r
}
