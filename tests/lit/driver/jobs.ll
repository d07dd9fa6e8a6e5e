; Any number of threads gives the same bytes, and the same error.
; RUN: split-file %s %t
; RUN: swell compile %t/calls.ll -mcpu=gfx1100 -o %t/1.hsaco
; RUN: swell llc %t/calls.ll -mcpu=gfx1100 -stop-after=regalloc -o %t/1.mir
; RUN: for n in 0 2 3 64; do \
; RUN:   swell compile %t/calls.ll -mcpu=gfx1100 -j $n -o - | cmp - %t/1.hsaco || exit 1; \
; RUN:   swell llc %t/calls.ll -mcpu=gfx1100 -j$n -stop-after=regalloc -o - | cmp - %t/1.mir || exit 1; \
; RUN: done
; RUN: not swell compile %t/errors.ll -mcpu=gfx1100 -j 1 2>&1 | FileCheck %s
; RUN: not swell compile %t/errors.ll -mcpu=gfx1100 -j 4 2>&1 | FileCheck %s
; RUN: not swell compile %t/calls.ll -j -1 2>&1 | FileCheck %s --check-prefix=USAGE

; CHECK: errors.ll:2:3: error: {{.*}}first_mistake
; CHECK-NOT: error
; USAGE: -j

;--- calls.ll
define internal i32 @leaf(i32 %x) noinline {
  %r = udiv i32 1000000, %x
  ret i32 %r
}

define internal i32 @even(i32 %x) noinline {
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %x, 1
  %inner = call i32 @odd(i32 %less)
  %sum = add i32 %inner, %x
  ret i32 %sum
done:
  ret i32 1
}

define internal i32 @odd(i32 %x) noinline {
  %a = call i32 @leaf(i32 %x)
  %b = call i32 @even(i32 %a)
  %r = mul i32 %a, %b
  ret i32 %r
}

define amdgpu_kernel void @one(ptr addrspace(1) %p, i32 %x) {
  %r = call i32 @leaf(i32 %x)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @two(ptr addrspace(1) %p, i32 %x) {
  %r = call i32 @even(i32 %x)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @three(ptr addrspace(1) %p, i64 %x, i64 %y) {
  %r = sdiv i64 %x, %y
  store i64 %r, ptr addrspace(1) %p
  ret void
}

;--- errors.ll
define amdgpu_kernel void @slow(ptr addrspace(1) %p, i128 %x, i128 %y) {
  call void asm sideeffect "first_mistake", ""()
  %r = sdiv i128 %x, %y
  store i128 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @quick() {
  call void asm sideeffect "second_mistake", ""()
  ret void
}
