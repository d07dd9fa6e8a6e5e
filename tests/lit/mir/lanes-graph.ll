; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -stop-after=lower-branches %s -o %t.mir
; RUN: FileCheck %s < %t.mir
; CHECK: after=lower-branches {{.*}} lanes variable=
; CHECK: bb.0: ; swell: lanes-to={{[0-9]}} lanes-to={{[0-9]}}
; CHECK: SPLIT_LANES

; DEFINE: %{refused} = not swell llc -mcpu=gfx1100 -x mir - -o /dev/null
; RUN: sed -E 's/(bb.0: .*)lanes-to=[0-9]/\1lanes-to=77/' %t.mir | %{refused} 2>&1 | FileCheck %s --check-prefix=EDGE
; EDGE: error: block 0 of 'f' has lanes' edges that do not match
; RUN: sed -E 's/ variable=[0-9]+//g' %t.mir | %{refused} 2>&1 | FileCheck %s --check-prefix=TWICE
; TWICE: error: {{.*}} is defined twice
; RUN: %{refused} -run-pass=si-peephole < %t.mir 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: error: 'si-peephole' must come before 'lower-branches'

define i32 @f(i32 %x, i1 %c, ptr addrspace(1) %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %y = load volatile i32, ptr addrspace(1) %p
  %small = icmp ult i32 %y, 5
  br label %join
join:
  %a = phi i32 [ %x, %entry ], [ %y, %then ]
  %b = phi i1 [ false, %entry ], [ %small, %then ]
  %r = select i1 %b, i32 %a, i32 9
  ret i32 %r
}
