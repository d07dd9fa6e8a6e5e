; WMMA. Both halves of a wave hold the same rows of A and columns of B.
; RUN: %differential

; CASE
define <8 x i32> @signed_by_unsigned(ptr addrspace(1) %memory, i32 %i, <8 x i32> %x) {
  %row = and i32 %i, 15
  %pa = getelementptr <4 x i32>, ptr addrspace(1) %memory, i32 %row
  %pb = getelementptr <4 x i32>, ptr addrspace(1) %pa, i32 16
  %a = load <4 x i32>, ptr addrspace(1) %pa
  %b = load <4 x i32>, ptr addrspace(1) %pb
  %p = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8.v8i32.v4i32(i1 true, <4 x i32> %a, i1 false, <4 x i32> %b, <8 x i32> %x, i1 true)
  %r = xor <8 x i32> %p, %x
  ret <8 x i32> %r
}

; CASE
define <8 x float> @halves(ptr addrspace(1) %memory, i32 %i, <8 x float> %x) {
  %row = and i32 %i, 15
  %pa = getelementptr <16 x i16>, ptr addrspace(1) %memory, i32 %row
  %bits = load <16 x i16>, ptr addrspace(1) %pa
  %small = and <16 x i16> %bits, splat (i16 3)
  %a = uitofp <16 x i16> %small to <16 x half>
  %b = fneg <16 x half> %a
  %high = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied.v16f16.v16f16(<16 x half> %a, <16 x half> %b, <16 x half> %a, i1 true)
  %first = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %a, <16 x half> %b, <8 x float> %x)
  %odd = shufflevector <16 x half> %high, <16 x half> poison, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 0, i32 2, i32 4, i32 6>
  %second = fpext <8 x half> %odd to <8 x float>
  %r = fadd <8 x float> %first, %second
  ret <8 x float> %r
}
