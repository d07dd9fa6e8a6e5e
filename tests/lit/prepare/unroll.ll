; Which loops are unrolled, and how far.
; RUN: swell compile -mcpu=gfx1100 -S %s -o - | FileCheck %s
; RUN: llvm-as %s -o %t.bc
; RUN: swell compile -mcpu=gfx1100 -S %t.bc -o - | FileCheck %s

; CHECK-LABEL: {{^}}in_full:
; CHECK-NOT: branch
; CHECK-COUNT-2: global_load_b128
; CHECK-NOT: {{branch|global_load}}
; CHECK: s_endpgm
define amdgpu_kernel void @in_full(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = shl i32 %id, 12
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %sum = phi float [0.0, %entry], [%more, %body]
  %next = add i32 %i, 1
  %stays = icmp ult i32 %i, 8
  br i1 %stays, label %body, label %done
body:
  %index = add nsw i32 %row, %i
  %at = getelementptr inbounds float, ptr addrspace(1) %in, i32 %index
  %x = load float, ptr addrspace(1) %at
  %more = fadd float %sum, %x
  br label %test
done:
  store float %sum, ptr addrspace(1) %out
  ret void
}

; The counter goes into the 32-bit offset, and the copies into the offset field.
; CHECK-LABEL: {{^}}in_part:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: global_load_b128 v[{{.*}}], [[OFFSET:v[0-9]+]], s[{{.*}}]{{$}}
; CHECK-NEXT: global_load_b128 v[{{.*}}], [[OFFSET]], s[{{.*}}] offset:16
; CHECK-NOT: global_load
; CHECK: s_cbranch_scc1 [[LOOP]]
; CHECK-NOT: branch
; CHECK: global_load_b96
; CHECK-NOT: branch
; CHECK: s_endpgm
define amdgpu_kernel void @in_part(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = shl i32 %id, 12
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %sum = phi float [0.0, %entry], [%more, %body]
  %next = add i32 %i, 1
  %stays = icmp ult i32 %i, 1019
  br i1 %stays, label %body, label %done
body:
  %index = add nsw i32 %row, %i
  %at = getelementptr inbounds float, ptr addrspace(1) %in, i32 %index
  %x = load float, ptr addrspace(1) %at
  %more = fadd float %sum, %x
  br label %test
done:
  store float %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}forbidden:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: global_load_b32
; CHECK-NOT: {{branch|global_load}}
; CHECK: s_cbranch_scc1 [[LOOP]]
; CHECK-NOT: branch
; CHECK: s_endpgm
define amdgpu_kernel void @forbidden(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = shl i32 %id, 12
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %sum = phi float [0.0, %entry], [%more, %body]
  %next = add i32 %i, 1
  %stays = icmp ult i32 %i, 8
  br i1 %stays, label %body, label %done
body:
  %index = add nsw i32 %row, %i
  %at = getelementptr inbounds float, ptr addrspace(1) %in, i32 %index
  %x = load float, ptr addrspace(1) %at
  %more = fadd float %sum, %x
  br label %test, !llvm.loop !0
done:
  store float %sum, ptr addrspace(1) %out
  ret void
}

; Eight iterations' loads go together, and a rotated loop runs what is left.
; CHECK-LABEL: {{^}}unknown_count:
; CHECK: s_cbranch_scc
; CHECK-COUNT-8: global_load_b32
; CHECK-NOT: global_load
; CHECK: s_cbranch_scc1
; CHECK: global_load_b32
; CHECK-NOT: {{branch|global_load}}
; CHECK: s_cbranch_scc1
define amdgpu_kernel void @unknown_count(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = shl i32 %id, 12
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %sum = phi float [0.0, %entry], [%more, %body]
  %next = add i32 %i, 1
  %stays = icmp ult i32 %i, %n
  br i1 %stays, label %body, label %done
body:
  %index = add nsw i32 %row, %i
  %at = getelementptr inbounds float, ptr addrspace(1) %in, i32 %index
  %x = load float, ptr addrspace(1) %at
  %more = fadd float %sum, %x
  br label %test
done:
  store float %sum, ptr addrspace(1) %out
  ret void
}

; A loop that tests at the bottom is weighed as any other is.
; CHECK-LABEL: {{^}}rotated:
; CHECK-NOT: branch
; CHECK-COUNT-7: global_store_b32
; CHECK-NOT: {{branch|global_store}}
; CHECK: s_endpgm
define amdgpu_kernel void @rotated(ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %stays = icmp ne i32 %next, 7
  br i1 %stays, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: {{^}}asked_in_full:
; CHECK-NOT: branch
; CHECK-COUNT-7: global_store_b32
; CHECK-NOT: {{branch|global_store}}
; CHECK: s_endpgm
define amdgpu_kernel void @asked_in_full(ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %stays = icmp ne i32 %next, 7
  br i1 %stays, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

; CHECK-LABEL: {{^}}asked_for_three:
; CHECK-COUNT-3: global_store_b32
; CHECK-NOT: global_store
; CHECK: s_cbranch_scc1
; CHECK: global_store_b32
; CHECK-NOT: global_store
; CHECK: s_endpgm
define amdgpu_kernel void @asked_for_three(ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %stays = icmp ne i32 %next, 7
  br i1 %stays, label %loop, label %done, !llvm.loop !4
done:
  ret void
}

; Too large to index in registers, until the index is constant.
; CHECK-LABEL: {{^}}array:
; CHECK-NOT: {{scratch_|branch}}
; CHECK: s_endpgm
define amdgpu_kernel void @array(ptr addrspace(1) %out, i32 %n) {
entry:
  %array = alloca [48 x i32], addrspace(5)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %i
  %x = xor i32 %i, %n
  store i32 %x, ptr addrspace(5) %at
  %next = add i32 %i, 1
  %stays = icmp slt i32 %next, 48
  br i1 %stays, label %loop, label %done
done:
  %last = getelementptr i32, ptr addrspace(5) %array, i32 40
  %y = load i32, ptr addrspace(5) %last
  store i32 %y, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.full"}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.count", i32 3}
