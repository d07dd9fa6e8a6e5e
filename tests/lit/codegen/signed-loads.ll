; RUN: %differential gfx1100 && %differential gfx900 && %differential gfx803 && %differential tahiti
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o - | FileCheck %s

; CHECK-LABEL: signed_byte:
; CHECK: global_load_i8
; CASE
define i32 @signed_byte(ptr addrspace(1) %memory, i32 %i) {
  %p = getelementptr i8, ptr addrspace(1) %memory, i32 %i
  %a = load i8, ptr addrspace(1) %p
  %r = sext i8 %a to i32
  ret i32 %r
}

; CHECK-LABEL: signed_half:
; CHECK: global_load_i16
; CASE
define i32 @signed_half(ptr addrspace(1) %memory, i32 %i) {
  %p = getelementptr i16, ptr addrspace(1) %memory, i32 %i
  %a = load i16, ptr addrspace(1) %p
  %r = sext i16 %a to i32
  ret i32 %r
}

; CHECK-LABEL: also_unsigned:
; CHECK: global_load_u8
; CASE
define i32 @also_unsigned(ptr addrspace(1) %memory, i32 %i) {
  %p = getelementptr i8, ptr addrspace(1) %memory, i32 %i
  %a = load i8, ptr addrspace(1) %p
  %r = sext i8 %a to i32
  %plain = zext i8 %a to i32
  %sum = mul i32 %r, %plain
  ret i32 %sum
}
