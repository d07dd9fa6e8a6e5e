; The shapes that the commonest code must have. Other tests check that it computes the right values.
; RUN: swell compile -mcpu=gfx1100 -S %s -o - | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: if_else:
; CHECK: s_and_saveexec_b32 [[SAVED:s[0-9]+]], vcc_lo
; CHECK: s_cbranch_execz
; CHECK: s_and_not1_b32 exec_lo, [[SAVED]], vcc_lo
; CHECK: s_cbranch_execz
; CHECK: s_mov_b32 exec_lo, [[SAVED]]
; CHECK-NOT: exec
; CHECK: s_setpc_b64
define void @if_else(ptr addrspace(1) %p, i32 %x) {
  %small = icmp ult i32 %x, 5
  br i1 %small, label %then, label %else
then:
  store i32 1, ptr addrspace(1) %p
  br label %end
else:
  store i8 2, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

; CHECK-LABEL: uniform_loop:
; CHECK-NOT: exec
; CHECK: s_cbranch_scc
; CHECK-NOT: exec
; CHECK: s_endpgm
define amdgpu_kernel void @uniform_loop(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: signed_index:
; CHECK: v_mad_i64_i32 [[ADDRESS:v\[[0-9:]+\]]], null, v2, 4, v[0:1]
; CHECK: global_load_b32 v0, [[ADDRESS]], off
define i32 @signed_index(ptr addrspace(1) %p, i32 %i) {
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}

; The last load cannot join the one before the store, which may write what it reads.
; CHECK-LABEL: lds_pairs:
; CHECK: ds_load_2addr_stride64_b32 {{.*}} offset1:8
; CHECK: ds_load_b32 {{.*}} offset:20
; CHECK: ds_store_b32
; CHECK: ds_load_b32 {{.*}} offset:40
define i32 @lds_pairs(ptr addrspace(3) %p, ptr addrspace(3) %other) {
  %pb = getelementptr i32, ptr addrspace(3) %p, i32 512
  %pc = getelementptr i32, ptr addrspace(3) %p, i32 5
  %pd = getelementptr i32, ptr addrspace(3) %p, i32 10
  %a = load i32, ptr addrspace(3) %p
  %b = load i32, ptr addrspace(3) %pb
  %c = load i32, ptr addrspace(3) %pc
  %ab = add i32 %a, %b
  %abc = xor i32 %ab, %c
  store i32 %abc, ptr addrspace(3) %other
  %d = load i32, ptr addrspace(3) %pd
  ret i32 %d
}

; An atomic that changes nothing needs no compare-and-swap loop.
; CHECK-LABEL: atomic_read:
; CHECK-NOT: cmpswap
; CHECK: global_atomic_add_u32
define i32 @atomic_read(ptr addrspace(1) %p) {
  %r = atomicrmw or ptr addrspace(1) %p, i32 0 syncscope("agent") monotonic
  ret i32 %r
}

; A descriptor that the loop does not change is put together before it.
; CHECK-LABEL: invariant_descriptor:
; CHECK: [[LOOP:\.LBB[0-9_]+]]:
; CHECK-NOT: s_mov_b{{32|64}} s
; CHECK: s_cbranch_scc{{[01]}} [[LOOP]]
define amdgpu_kernel void @invariant_descriptor(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n) {
entry:
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 4096, i32 159744)
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %q, i16 0, i64 4096, i32 159744)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %from, i32 0, i32 %i, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %x, ptr addrspace(8) %to, i32 0, i32 %i, i32 0)
  %next = add i32 %i, 4
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The sum is cleared once, for the loop and for the way round it.
; CHECK-LABEL: cleared_once:
; CHECK: v_{{(dual_)?}}mov_b32{{.*}} [[SUM:v[0-9]+]], 0
; CHECK-NOT: mov_b32{{.*}} [[SUM]], 0
; CHECK: s_endpgm
define amdgpu_kernel void @cleared_once(ptr addrspace(1) %p, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %p, i32 %lane
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %before, label %end
before:
  %x = load float, ptr addrspace(1) %own
  br label %loop
loop:
  %i = phi i32 [ 0, %before ], [ %next, %loop ]
  %sum = phi float [ 0.0, %before ], [ %added, %loop ]
  %added = fadd float %sum, %x
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  %total = phi float [ 0.0, %entry ], [ %added, %loop ]
  store float %total, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: two_channels:
; CHECK: image_load v[0:1], {{.*}} dmask:0xa
; CHECK: v_sub_f32_e32 v0, v1, v0
define float @two_channels(<8 x i32> inreg %image, i32 %x) {
  %pixel = call <4 x float> @llvm.amdgcn.image.load.1d.v4f32.i32(i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %green = extractelement <4 x float> %pixel, i32 1
  %alpha = extractelement <4 x float> %pixel, i32 3
  %r = fsub float %alpha, %green
  ret float %r
}

; In the order written this needs 256 registers at once.
; CHECK-LABEL: loads_first:
; CHECK-NOT: scratch_
; CHECK: .amdhsa_kernel loads_first
; CHECK: .amdhsa_next_free_vgpr
; CHECK-SAME: {{ [0-9][0-9]$}}
define amdgpu_kernel void @loads_first(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <256 x float>, ptr addrspace(1) %in, i32 %lane
  %to = getelementptr float, ptr addrspace(1) %out, i32 %lane
  %all = load <256 x float>, ptr addrspace(1) %from
  %sum = call float @llvm.vector.reduce.fadd.v256f32(float 0.0, <256 x float> %all)
  store float %sum, ptr addrspace(1) %to
  ret void
}
