; A load after a join goes before the branch, if every lane will come to it and find the same.
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: past_another_space:
; CHECK: global_load_b32
; CHECK: ds_store_b32
define i32 @past_another_space(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %l, i32 %i) {
entry:
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %join
then:
  store i32 %i, ptr addrspace(3) %l
  br label %join
join:
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %r = load i32, ptr addrspace(1) %own
  ret i32 %r
}

; CHECK-LABEL: may_alias:
; CHECK: global_store_b32
; CHECK: global_load_b32
define i32 @may_alias(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %l, i32 %i) {
entry:
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %join
then:
  store i32 %i, ptr addrspace(1) %q
  br label %join
join:
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %r = load i32, ptr addrspace(1) %own
  ret i32 %r
}

; CHECK-LABEL: acquires:
; CHECK: buffer_gl0_inv
; CHECK: global_load_b32
define i32 @acquires(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %l, i32 %i) {
entry:
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %join
then:
  fence acquire
  br label %join
join:
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %r = load i32, ptr addrspace(1) %own
  ret i32 %r
}

; CHECK-LABEL: may_trap:
; CHECK: s_trap
; CHECK: global_load_b32
define i32 @may_trap(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %l, i32 %i) {
entry:
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %join
then:
  call void @llvm.trap()
  br label %join
join:
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %r = load i32, ptr addrspace(1) %own
  ret i32 %r
}

; CHECK-LABEL: may_return:
; CHECK: ds_store_b32
; CHECK: global_load_b32
define i32 @may_return(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %l, i32 %i) {
entry:
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %join
then:
  store i32 %i, ptr addrspace(3) %l
  %big = icmp ugt i32 %i, 99
  br i1 %big, label %out, label %join
out:
  ret i32 0
join:
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %r = load i32, ptr addrspace(1) %own
  ret i32 %r
}

; CHECK-LABEL: store_waits_for_the_next_load:
; CHECK: global_load_b32
; CHECK-NOT: vmcnt
; CHECK: global_load_b32
; CHECK: ds_store_b32
define i32 @store_waits_for_the_next_load(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %to, i1 %c, i1 %d) {
entry:
  br i1 %c, label %first, label %middle
first:
  %a = load i32, ptr addrspace(1) %p
  br label %middle
middle:
  %x = phi i32 [ 0, %entry ], [ %a, %first ]
  store i32 %x, ptr addrspace(3) %to
  br i1 %d, label %second, label %end
second:
  %b = load i32, ptr addrspace(1) %q
  br label %end
end:
  %y = phi i32 [ 0, %middle ], [ %b, %second ]
  ret i32 %y
}

; CHECK-LABEL: store_may_feed_the_next_load:
; CHECK: global_load_b32
; CHECK: global_store_b32
; CHECK: global_load_b32
define i32 @store_may_feed_the_next_load(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(1) %to, i1 %c, i1 %d) {
entry:
  br i1 %c, label %first, label %middle
first:
  %a = load i32, ptr addrspace(1) %p
  br label %middle
middle:
  %x = phi i32 [ 0, %entry ], [ %a, %first ]
  store i32 %x, ptr addrspace(1) %to
  br i1 %d, label %second, label %end
second:
  %b = load i32, ptr addrspace(1) %q
  br label %end
end:
  %y = phi i32 [ 0, %middle ], [ %b, %second ]
  ret i32 %y
}
