; A product takes signs as modifiers, and an addend that is one inline constant.
; RUN: %differential
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o - | FileCheck %s

; CHECK-LABEL: negated:
; CHECK: v_wmma_f32_16x16x16_f16 {{.*}}neg_lo:[0,1,1] neg_hi:[0,1,0]
; CASE
define <8 x float> @negated(ptr addrspace(1) %memory, i32 %i, <8 x float> %x) {
  %row = and i32 %i, 15
  %p = getelementptr <16 x i16>, ptr addrspace(1) %memory, i32 %row
  %bits = load <16 x i16>, ptr addrspace(1) %p
  %small = and <16 x i16> %bits, splat (i16 3)
  %a = uitofp <16 x i16> %small to <16 x half>
  %b = fneg <16 x half> %a
  %c = fneg <8 x float> %x
  %r = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %a, <16 x half> %b, <8 x float> %c)
  ret <8 x float> %r
}

; CHECK-LABEL: magnitude:
; CHECK: v_wmma_f32_16x16x16_f16 {{.*}}neg_hi:[0,0,1]
; CASE
define <8 x float> @magnitude(ptr addrspace(1) %memory, i32 %i, <8 x float> %x) {
  %row = and i32 %i, 15
  %p = getelementptr <16 x i16>, ptr addrspace(1) %memory, i32 %row
  %bits = load <16 x i16>, ptr addrspace(1) %p
  %small = and <16 x i16> %bits, splat (i16 3)
  %a = uitofp <16 x i16> %small to <16 x half>
  %c = call <8 x float> @llvm.fabs.v8f32(<8 x float> %x)
  %r = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %a, <16 x half> %a, <8 x float> %c)
  ret <8 x float> %r
}

; CHECK-LABEL: from_two:
; CHECK: v_wmma_f32_16x16x16_f16 {{.*}}, 2.0
; CASE
define <8 x float> @from_two(ptr addrspace(1) %memory, i32 %i, <8 x float> %x) {
  %row = and i32 %i, 15
  %p = getelementptr <16 x i16>, ptr addrspace(1) %memory, i32 %row
  %bits = load <16 x i16>, ptr addrspace(1) %p
  %small = and <16 x i16> %bits, splat (i16 3)
  %a = uitofp <16 x i16> %small to <16 x half>
  %r = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %a, <16 x half> %a, <8 x float> splat (float 2.0))
  ret <8 x float> %r
}
