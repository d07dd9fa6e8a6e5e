; LDS accesses at far offsets pair up from a new base, in the order that their tuples want.
; RUN: %differential
; RUN: %differential gfx942
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o - | FileCheck %s

@tile = internal addrspace(3) global [4096 x i32] poison, align 16

define amdgpu_kernel void @owner(ptr addrspace(1) %out, i32 %x) {
  %a = call <4 x i32> @far(i32 %x, i32 %x) noinline
  %b = call i32 @swizzled(i32 %x, i32 %x) noinline
  %r = insertelement <4 x i32> %a, i32 %b, i32 0
  store <4 x i32> %r, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}far:
; CHECK-COUNT-2: ds_write2_b32
; CHECK-COUNT-2: ds_read2_b32
; CASE
; WANT np.stack([at(x, i ^ 1) + k for k in (1, 0, 3, 2)], axis=1)
define <4 x i32> @far(i32 %i, i32 %x) {
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  %other.index = xor i32 %i, 1
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %other.index
  %x0 = add i32 %x, 0
  %to0 = getelementptr i8, ptr addrspace(3) %own, i32 8196
  store i32 %x0, ptr addrspace(3) %to0
  %x1 = add i32 %x, 1
  %to1 = getelementptr i8, ptr addrspace(3) %own, i32 8468
  store i32 %x1, ptr addrspace(3) %to1
  %x2 = add i32 %x, 2
  %to2 = getelementptr i8, ptr addrspace(3) %own, i32 8740
  store i32 %x2, ptr addrspace(3) %to2
  %x3 = add i32 %x, 3
  %to3 = getelementptr i8, ptr addrspace(3) %own, i32 9012
  store i32 %x3, ptr addrspace(3) %to3
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %from0 = getelementptr i8, ptr addrspace(3) %other, i32 8196
  %y0 = load i32, ptr addrspace(3) %from0
  %r0 = insertelement <4 x i32> poison, i32 %y0, i32 1
  %from1 = getelementptr i8, ptr addrspace(3) %other, i32 8468
  %y1 = load i32, ptr addrspace(3) %from1
  %r1 = insertelement <4 x i32> %r0, i32 %y1, i32 0
  %from2 = getelementptr i8, ptr addrspace(3) %other, i32 8740
  %y2 = load i32, ptr addrspace(3) %from2
  %r2 = insertelement <4 x i32> %r1, i32 %y2, i32 3
  %from3 = getelementptr i8, ptr addrspace(3) %other, i32 9012
  %y3 = load i32, ptr addrspace(3) %from3
  %r3 = insertelement <4 x i32> %r2, i32 %y3, i32 2
  ret <4 x i32> %r3
}

; The bit that the base lacks is added, and the other is flipped.
; CHECK-LABEL: {{^}}swizzled:
; CHECK: ds_write2st64_b32
; CASE
; WANT x + 1
define i32 @swizzled(i32 %i, i32 %x) {
  %lane = and i32 %i, 63
  %bytes = shl i32 %lane, 2
  %first = xor i32 %bytes, 8
  %second = xor i32 %bytes, 1032
  %p = getelementptr i8, ptr addrspace(3) @tile, i32 %first
  %q = getelementptr i8, ptr addrspace(3) @tile, i32 %second
  %y = add i32 %x, 1
  store i32 %x, ptr addrspace(3) %p
  store i32 %y, ptr addrspace(3) %q
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %back = getelementptr i8, ptr addrspace(3) %p, i32 1024
  %r = load volatile i32, ptr addrspace(3) %back
  ret i32 %r
}
