; A divergent descriptor or callee gets a remark on its use, and the chain back to the lane's ID.
; RUN: swell report %s -mcpu=gfx1100 | FileCheck %s --implicit-check-not=waterfall:
; RUN: swell report %s -mcpu=gfx942 | FileCheck %s --implicit-check-not=waterfall:

; Bitcode has no lines, so the instruction is the place.
; RUN: llvm-as %s -o %t.bc
; RUN: swell report %t.bc -mcpu=gfx1100 | FileCheck %s --check-prefix=BITCODE
; BITCODE: .bc: waterfall:
; BITCODE-NEXT: | call @llvm.amdgcn.raw.buffer.load

; A linked input keeps its own name and lines.
; RUN: echo > %t.first.ll
; RUN: swell report %t.first.ll %s -mcpu=gfx1100 | FileCheck %s --implicit-check-not=waterfall:

; CHECK-LABEL: == descriptor
define amdgpu_kernel void @descriptor(ptr addrspace(4) %table, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %entry = getelementptr <4 x i32>, ptr addrspace(4) %table, i32 %lane
  %buffer = load <4 x i32>, ptr addrspace(4) %entry
; CHECK: waterfall.ll:[[#@LINE+3]]: waterfall: this access is in a waterfall loop
; CHECK: waterfall.ll:[[#@LINE-2]]: depends on this load
; CHECK: waterfall.ll:[[#@LINE-5]]: depends on the work-item ID
  %value = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  %common = load <4 x i32>, ptr addrspace(4) %table
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %common, i32 %lane, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: == callee
define amdgpu_kernel void @callee(ptr addrspace(4) %table) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %entry = getelementptr ptr, ptr addrspace(4) %table, i32 %lane
  %target = load ptr, ptr addrspace(4) %entry
; CHECK: waterfall.ll:[[#@LINE+2]]: waterfall: this call is in a waterfall loop
; CHECK: waterfall.ll:[[#@LINE-4]]: depends on this, which gives each lane its own result
  call void %target()
  ret void
}
; CHECK: The IR has no source lines.

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)
declare float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32>, i32, i32, i32)
declare void @llvm.amdgcn.raw.buffer.store.f32(float, <4 x i32>, i32, i32, i32)
