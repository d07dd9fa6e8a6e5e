; HIP's __shfl_xor. Some lanes are inactive, and read as zero.
; RUN: %differential gfx1100 && %differential gfx900 && %differential gfx942 && %differential gfx1030
; RUN: for cpu in gfx900 gfx1100; do swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=$cpu %s -o - | FileCheck %s || exit 1; done

; CHECK-NOT: ds_bpermute

; CASE
; WANT where(y & 3, x + at(where(y & 3, x, 0), lane ^ 1), 7)
define i32 @xor_1(i32 %x, i32 %y) {
entry:
  %bits = and i32 %y, 3
  %runs = icmp ne i32 %bits, 0
  br i1 %runs, label %then, label %join
then:
  %moved = call i32 @shuffle_xor(i32 %x, i32 1, i32 32)
  %sum = add i32 %x, %moved
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 7, %entry ]
  ret i32 %r
}

; CASE
; WANT where(y & 3, x + at(where(y & 3, x, 0), lane ^ 2), 7)
define i32 @xor_2(i32 %x, i32 %y) {
entry:
  %bits = and i32 %y, 3
  %runs = icmp ne i32 %bits, 0
  br i1 %runs, label %then, label %join
then:
  %moved = call i32 @shuffle_xor(i32 %x, i32 2, i32 32)
  %sum = add i32 %x, %moved
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 7, %entry ]
  ret i32 %r
}

; CASE
; WANT where(y & 3, x + at(where(y & 3, x, 0), lane ^ 4), 7)
define i32 @xor_4(i32 %x, i32 %y) {
entry:
  %bits = and i32 %y, 3
  %runs = icmp ne i32 %bits, 0
  br i1 %runs, label %then, label %join
then:
  %moved = call i32 @shuffle_xor(i32 %x, i32 4, i32 32)
  %sum = add i32 %x, %moved
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 7, %entry ]
  ret i32 %r
}

; CASE
; WANT where(y & 3, x + at(where(y & 3, x, 0), lane ^ 7), 7)
define i32 @xor_7(i32 %x, i32 %y) {
entry:
  %bits = and i32 %y, 3
  %runs = icmp ne i32 %bits, 0
  br i1 %runs, label %then, label %join
then:
  %moved = call i32 @shuffle_xor(i32 %x, i32 7, i32 32)
  %sum = add i32 %x, %moved
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 7, %entry ]
  ret i32 %r
}

; CASE
; WANT where(y & 3, x + at(where(y & 3, x, 0), lane ^ 8), 7)
define i32 @xor_8(i32 %x, i32 %y) {
entry:
  %bits = and i32 %y, 3
  %runs = icmp ne i32 %bits, 0
  br i1 %runs, label %then, label %join
then:
  %moved = call i32 @shuffle_xor(i32 %x, i32 8, i32 32)
  %sum = add i32 %x, %moved
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 7, %entry ]
  ret i32 %r
}

; CASE
; WANT where(y & 3, x + at(where(y & 3, x, 0), lane ^ 15), 7)
define i32 @xor_15(i32 %x, i32 %y) {
entry:
  %bits = and i32 %y, 3
  %runs = icmp ne i32 %bits, 0
  br i1 %runs, label %then, label %join
then:
  %moved = call i32 @shuffle_xor(i32 %x, i32 15, i32 32)
  %sum = add i32 %x, %moved
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 7, %entry ]
  ret i32 %r
}

; CASE
; WANT where(y & 3, x + at(where(y & 3, x, 0), lane ^ 16), 7)
define i32 @xor_16(i32 %x, i32 %y) {
entry:
  %bits = and i32 %y, 3
  %runs = icmp ne i32 %bits, 0
  br i1 %runs, label %then, label %join
then:
  %moved = call i32 @shuffle_xor(i32 %x, i32 16, i32 32)
  %sum = add i32 %x, %moved
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 7, %entry ]
  ret i32 %r
}

; CASE
; WANT where(y & 3, x + at(where(y & 3, x, 0), lane ^ 21), 7)
define i32 @xor_21(i32 %x, i32 %y) {
entry:
  %bits = and i32 %y, 3
  %runs = icmp ne i32 %bits, 0
  br i1 %runs, label %then, label %join
then:
  %moved = call i32 @shuffle_xor(i32 %x, i32 21, i32 32)
  %sum = add i32 %x, %moved
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 7, %entry ]
  ret i32 %r
}

; The upper lanes of each pair of rows read downwards, and the lower ones themselves.
; CHECK-LABEL: beyond_the_width:
; CHECK: ds_bpermute
; CASE
; WANT at(x, lane & 15)
define i32 @beyond_the_width(i32 %x) {
  %r = call i32 @shuffle_xor(i32 %x, i32 16, i32 16)
  ret i32 %r
}

define internal i32 @shuffle_xor(i32 %x, i32 %mask, i32 %width) alwaysinline {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %negated = sub i32 0, %width
  %first = and i32 %lane, %negated
  %end = add i32 %first, %width
  %other = xor i32 %lane, %mask
  %inside = icmp slt i32 %other, %end
  %index = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %index, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %x)
  ret i32 %r
}
