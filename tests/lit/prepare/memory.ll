; Loads that are not needed, and what leaves loops.
; RUN: swell compile -mcpu=gfx1100 -S %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}forwarded:
; CHECK-NOT: global_load
; CHECK: s_setpc_b64
define i32 @forwarded(ptr addrspace(1) %p, ptr addrspace(3) %lds, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  %beside = getelementptr i32, ptr addrspace(1) %p, i32 1
  store i32 1, ptr addrspace(1) %beside
  store i32 2, ptr addrspace(3) %lds
  %y = load i32, ptr addrspace(1) %p
  ret i32 %y
}

; CHECK-LABEL: {{^}}overwritten:
; CHECK: global_load_b32
; CHECK: global_store_b32
; CHECK: global_load_b32
; CHECK: s_barrier
; CHECK: global_load_b32
; CHECK-NOT: global_load
; CHECK: s_setpc_b64
define i32 @overwritten(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %a = load i32, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) %q
  %b = load i32, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.barrier()
  %c = load i32, ptr addrspace(1) %p
  %d = load i32, ptr addrspace(1) %p
  %ab = mul i32 %a, %b
  %cd = mul i32 %c, %d
  %sum = add i32 %ab, %cd
  ret i32 %sum
}

; The load from LDS leaves with the root, but the loop may write what %p points to.
; CHECK-LABEL: {{^}}invariant:
; CHECK: ds_load_b32
; CHECK: v_sqrt_f32
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: global_load_b32
; CHECK: s_cbranch_{{.*}} [[LOOP]]
define void @invariant(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %lds, i32 inreg %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %x = load float, ptr addrspace(3) %lds
  %root = call afn float @llvm.sqrt.f32(float %x)
  %y = load float, ptr addrspace(1) %p
  %sum = fadd float %root, %y
  store float %sum, ptr addrspace(1) %q
  %next = add i32 %i, 1
  %stays = icmp slt i32 %next, %n
  br i1 %stays, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: {{^}}guarded:
; CHECK: .LBB
; CHECK: s_and_saveexec_b32
; CHECK: global_load_b32
define float @guarded(ptr addrspace(1) %p, i32 %last, i32 inreg %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %sum = phi float [0.0, %entry], [%more, %latch]
  %isValid = icmp slt i32 %i, %last
  br i1 %isValid, label %read, label %latch
read:
  %x = load float, ptr addrspace(1) %p
  br label %latch
latch:
  %y = phi float [%x, %read], [1.0, %loop]
  %more = fadd float %sum, %y
  %next = add i32 %i, 1
  %stays = icmp slt i32 %next, %n
  br i1 %stays, label %loop, label %done
done:
  ret float %more
}

; Each half of the pair chooses among four rows, by the same three comparisons.
; CHECK-LABEL: {{^}}rows:
; CHECK-COUNT-6: cndmask
; CHECK-NOT: cndmask
; CHECK: s_setpc_b64
define <2 x i32> @rows(<8 x i32> %all, i32 %row) {
  %array = alloca <8 x i32>, align 32, addrspace(5)
  store <8 x i32> %all, ptr addrspace(5) %array
  %at = getelementptr <2 x i32>, ptr addrspace(5) %array, i32 %row
  %pair = load <2 x i32>, ptr addrspace(5) %at, align 8
  ret <2 x i32> %pair
}

; CHECK-LABEL: {{^}}reciprocal:
; CHECK: v_rcp_iflag_f32
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK-NOT: v_rcp
; CHECK: s_cbranch_{{.*}} [[LOOP]]
define i32 @reciprocal(i32 %x, i32 %y, i32 inreg %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %rest = phi i32 [%x, %entry], [%less, %loop]
  %frozen = freeze i32 %y
  %less = sdiv i32 %rest, %frozen
  %next = add i32 %i, 1
  %stays = icmp slt i32 %next, %n
  br i1 %stays, label %loop, label %done
done:
  ret i32 %less
}
