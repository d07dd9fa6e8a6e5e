; Before GFX9, FLAT_SCRATCH holds the size of the stack, which the interpreter makes larger.
; RUN: swell compile %s -mcpu=gfx803 -o %t.so --verify-each 2>&1 | FileCheck %s
; CHECK: k: unchanged

; The legalizer leaves the saturation to a plain conversion.
define internal void @fill(ptr %to, float %x) noinline {
  %large = fmul float %x, 0x4600000000000000
  %whole = call i32 @llvm.fptosi.sat.i32.f32(float %large)
  store volatile i32 %whole, ptr %to
  ret void
}

@used = addrspace(1) global ptr @fill

define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x) {
  %slot = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  call void @fill(ptr %flat, float %x)
  %value = load i32, ptr addrspace(5) %slot
  store i32 %value, ptr addrspace(1) %out
  ret void
}
