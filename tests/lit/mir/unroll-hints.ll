; Each kind of loop hint survives MIR text.
; RUN: sh %S/Inputs/resume.sh %s %t
; RUN: swell llc -mcpu=gfx1100 -stop-after=irtranslator %s -o %t.mir && FileCheck %s < %t.mir
; CHECK: G_BR {{.*}} ; swell: unroll=full
; CHECK: G_BR {{.*}} ; swell: unroll=4
; CHECK: G_BR {{.*}} ; swell: unroll=enable
; CHECK: G_BR {{.*}} ; swell: unroll=disable

; RUN: sed s/unroll=4/unroll=often/ %t.mir | not swell llc -mcpu=gfx1100 -x mir - -o /dev/null 2>&1 | FileCheck %s --check-prefix=BAD
; BAD: error: expected a number

target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
entry:
  br label %full
full:
  %i = phi i32 [ 0, %entry ], [ %i1, %full ]
  store volatile i32 %i, ptr addrspace(1) %p
  %i1 = add i32 %i, 1
  %i.more = icmp ult i32 %i1, 16
  br i1 %i.more, label %full, label %count, !llvm.loop !0
count:
  %j = phi i32 [ 0, %full ], [ %j1, %count ]
  store volatile i32 %j, ptr addrspace(1) %p
  %j1 = add i32 %j, 1
  %j.more = icmp ult i32 %j1, 64
  br i1 %j.more, label %count, label %enable, !llvm.loop !2
enable:
  %k = phi i32 [ 0, %count ], [ %k1, %enable ]
  store volatile i32 %k, ptr addrspace(1) %p
  %k1 = add i32 %k, 1
  %k.more = icmp ult i32 %k1, 8
  br i1 %k.more, label %enable, label %disable, !llvm.loop !4
disable:
  %l = phi i32 [ 0, %enable ], [ %l1, %body ]
  %l.more = icmp ult i32 %l, 4
  br i1 %l.more, label %body, label %end
body:
  store volatile i32 %l, ptr addrspace(1) %p
  %l1 = add i32 %l, 1
  br label %disable, !llvm.loop !6
end:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.full"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.count", i32 4}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.enable"}
!6 = distinct !{!6, !7}
!7 = !{!"llvm.loop.unroll.disable"}
