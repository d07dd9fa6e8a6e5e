; Before allocation, a product's accumulator is tied to its result and yet may be a constant.
; RUN: swell compile %s -mcpu=gfx1100 -o %t.so --verify-each 2>&1 | FileCheck %s
; CHECK: k: unchanged

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %item, 15
  %from = getelementptr <16 x half>, ptr addrspace(1) %in, i32 %row
  %a = load <16 x half>, ptr addrspace(1) %from
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %a, <16 x half> %a, <8 x float> zeroinitializer)
  %to = getelementptr <8 x float>, ptr addrspace(1) %out, i32 %item
  store <8 x float> %d, ptr addrspace(1) %to
  ret void
}
