; Cases where the middle end must hold back, or that once went wrong.
; RUN: %differential
; RUN: %differential gfx942
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o - | FileCheck %s

; The second store writes what the first did, but into a new lifetime.
; CASE
; WANT x * 2
define i32 @stored_again(i32 %x) {
entry:
  %pair = alloca [2 x i32], addrspace(5)
  br label %loop
loop:
  %n = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %pair)
  %twice = insertelement <2 x i32> poison, i32 %x, i32 0
  %both = insertelement <2 x i32> %twice, i32 %x, i32 1
  store <2 x i32> %both, ptr addrspace(5) %pair, align 4
  %at = getelementptr i32, ptr addrspace(5) %pair, i32 %n
  %value = load i32, ptr addrspace(5) %at
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %pair)
  %more = add i32 %sum, %value
  %next = add i32 %n, 1
  %stays = icmp ult i32 %next, 2
  br i1 %stays, label %loop, label %done
done:
  ret i32 %more
}

; The flag keeps the ballot in the loop, where each group of lanes runs it alone. To thread the jump
; would let them all run it together.
; CHECK-LABEL: {{^}}flagged_exit:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: v_readfirstlane_b32
; CHECK: s_bcnt1
; CHECK: s_{{c?}}branch{{.*}} [[LOOP]]
define i32 @flagged_exit(i32 %x, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %mine = icmp eq i32 %first, %x
  br i1 %mine, label %serve, label %test
serve:
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %count = call i64 @llvm.ctpop.i64(i64 %lanes)
  store volatile i64 %count, ptr addrspace(1) %out
  br label %test
test:
  %served = phi i1 [true, %serve], [false, %loop]
  br i1 %served, label %done, label %again
again:
  store volatile i32 0, ptr addrspace(1) %out
  br label %loop
done:
  ret i32 %first
}

; A value leaves two unrolled loops by several exits, which meet only later.
; CASE
define i32 @many_exits(ptr addrspace(1) %memory, i32 %x) {
entry:
  br label %outer
outer:
  %row = phi i32 [0, %entry], [%row.next, %outer.latch]
  %start = phi i32 [%x, %entry], [%mixed, %outer.latch]
  br label %inner
inner:
  %column = phi i32 [0, %outer], [%column.next, %inner.latch]
  %state = phi i32 [%start, %outer], [%mixed, %inner.latch]
  %shifted = lshr i32 %state, 3
  %mixed = xor i32 %state, %shifted
  %low = and i32 %mixed, 7
  %leaves = icmp eq i32 %low, %row
  br i1 %leaves, label %found, label %inner.latch
inner.latch:
  %column.next = add i32 %column, 1
  %goes = icmp ult i32 %column.next, 3
  br i1 %goes, label %inner, label %outer.latch
outer.latch:
  %row.next = add i32 %row, 1
  %stays = icmp ult i32 %row.next, 2
  br i1 %stays, label %outer, label %missed
found:
  %a = load volatile i32, ptr addrspace(1) %memory
  br label %done
missed:
  br label %done
done:
  %extra = phi i32 [%a, %found], [0, %missed]
  %place = mul i32 %column, 100
  %sum = add i32 %mixed, %place
  %result = add i32 %sum, %extra
  ret i32 %result
}

; Like operations on neighbouring floats become one.
; CHECK-LABEL: {{^}}paired:
; CHECK-COUNT-2: v_pk_fma_f32
; CHECK-NOT: v_{{fma|mul|add}}_f32
; CHECK: s_setpc
; CASE
define <4 x float> @paired(ptr addrspace(1) %memory, i32 %i, float %y) {
  %at = getelementptr <4 x i32>, ptr addrspace(1) %memory, i32 %i
  %bits = load <4 x i32>, ptr addrspace(1) %at
  %x = sitofp <4 x i32> %bits to <4 x float>
  %x0 = extractelement <4 x float> %x, i32 0
  %x1 = extractelement <4 x float> %x, i32 1
  %x2 = extractelement <4 x float> %x, i32 2
  %x3 = extractelement <4 x float> %x, i32 3
  %r0 = call float @llvm.fma.f32(float %x0, float %y, float %x2)
  %r1 = call float @llvm.fma.f32(float %x1, float %y, float %x3)
  %r2 = call float @llvm.fma.f32(float %r0, float %r0, float %x0)
  %r3 = call float @llvm.fma.f32(float %r1, float %r1, float %x1)
  %v0 = insertelement <4 x float> poison, float %r0, i32 0
  %v1 = insertelement <4 x float> %v0, float %r1, i32 1
  %v2 = insertelement <4 x float> %v1, float %r2, i32 2
  %v3 = insertelement <4 x float> %v2, float %r3, i32 3
  ret <4 x float> %v3
}

; Two halves that a loop carries apart stay in one register, and are added as one.
; CHECK-LABEL: {{^}}carried_halves:
; CHECK: {{^}}.LBB
; CHECK-NOT: {{v_perm|v_lshl_or|v_pack}}
; CHECK: v_pk_add_f16
; CHECK-NOT: {{v_perm|v_lshl_or|v_pack}}
; CHECK: s_cbranch
; CASE
define <2 x half> @carried_halves(<2 x half> %x, <2 x half> %y, i32 %u) {
entry:
  %x0 = extractelement <2 x half> %x, i32 0
  %x1 = extractelement <2 x half> %x, i32 1
  %count = and i32 %u, 7
  br label %loop
loop:
  %n = phi i32 [0, %entry], [%next, %loop]
  %low = phi half [%x0, %entry], [%low.next, %loop]
  %high = phi half [%x1, %entry], [%high.next, %loop]
  %v0 = insertelement <2 x half> poison, half %low, i32 0
  %v1 = insertelement <2 x half> %v0, half %high, i32 1
  %sum = fadd <2 x half> %v1, %y
  %low.next = extractelement <2 x half> %sum, i32 0
  %high.next = extractelement <2 x half> %sum, i32 1
  %next = add i32 %n, 1
  %stays = icmp ult i32 %next, %count
  br i1 %stays, label %loop, label %done
done:
  ret <2 x half> %sum
}
