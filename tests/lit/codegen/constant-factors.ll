; RUN: %differential gfx1100 && %differential gfx900
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o - | FileCheck %s --implicit-check-not=v_mul
; CHECK: v_lshl_add_u32

; CASE
; WANT x * 3
define i32 @times_3(i32 %x) {
  %r = mul i32 %x, 3
  ret i32 %r
}

; CASE
; WANT x * 2147483649
define i32 @times_2147483649(i32 %x) {
  %r = mul i32 %x, 2147483649
  ret i32 %r
}
