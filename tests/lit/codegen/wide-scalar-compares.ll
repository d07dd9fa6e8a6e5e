; Ordered comparisons of uniform 64-bit values stay on the scalar unit.
; RUN: %differential gfx1100 && %differential gfx900
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o - | FileCheck %s --implicit-check-not=v_cmp
; CHECK: s_subb_u32

; CASE
define i32 @apart(i64 %u, i64 %v) {
  %a = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %u)
  %b = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %v)
  %ult = icmp ult i64 %a, %b
  %bit0 = select i1 %ult, i32 1, i32 0
  %r0 = or i32 %bit0, 256
  %ule = icmp ule i64 %a, %b
  %bit1 = select i1 %ule, i32 2, i32 0
  %r1 = or i32 %bit1, %r0
  %ugt = icmp ugt i64 %a, %b
  %bit2 = select i1 %ugt, i32 4, i32 0
  %r2 = or i32 %bit2, %r1
  %uge = icmp uge i64 %a, %b
  %bit3 = select i1 %uge, i32 8, i32 0
  %r3 = or i32 %bit3, %r2
  %slt = icmp slt i64 %a, %b
  %bit4 = select i1 %slt, i32 16, i32 0
  %r4 = or i32 %bit4, %r3
  %sle = icmp sle i64 %a, %b
  %bit5 = select i1 %sle, i32 32, i32 0
  %r5 = or i32 %bit5, %r4
  %sgt = icmp sgt i64 %a, %b
  %bit6 = select i1 %sgt, i32 64, i32 0
  %r6 = or i32 %bit6, %r5
  %sge = icmp sge i64 %a, %b
  %bit7 = select i1 %sge, i32 128, i32 0
  %r7 = or i32 %bit7, %r6
  ret i32 %r7
}

; CASE
define i32 @same_high_half(i64 %u, i64 %v) {
  %a = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %u)
  %b = xor i64 %a, 1
  %ult = icmp ult i64 %a, %b
  %bit0 = select i1 %ult, i32 1, i32 0
  %r0 = or i32 %bit0, 256
  %ule = icmp ule i64 %a, %b
  %bit1 = select i1 %ule, i32 2, i32 0
  %r1 = or i32 %bit1, %r0
  %ugt = icmp ugt i64 %a, %b
  %bit2 = select i1 %ugt, i32 4, i32 0
  %r2 = or i32 %bit2, %r1
  %uge = icmp uge i64 %a, %b
  %bit3 = select i1 %uge, i32 8, i32 0
  %r3 = or i32 %bit3, %r2
  %slt = icmp slt i64 %a, %b
  %bit4 = select i1 %slt, i32 16, i32 0
  %r4 = or i32 %bit4, %r3
  %sle = icmp sle i64 %a, %b
  %bit5 = select i1 %sle, i32 32, i32 0
  %r5 = or i32 %bit5, %r4
  %sgt = icmp sgt i64 %a, %b
  %bit6 = select i1 %sgt, i32 64, i32 0
  %r6 = or i32 %bit6, %r5
  %sge = icmp sge i64 %a, %b
  %bit7 = select i1 %sge, i32 128, i32 0
  %r7 = or i32 %bit7, %r6
  ret i32 %r7
}

; CASE
define i32 @same_but_for_the_sign(i64 %u, i64 %v) {
  %a = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %u)
  %b = xor i64 %a, -9223372036854775808
  %ult = icmp ult i64 %a, %b
  %bit0 = select i1 %ult, i32 1, i32 0
  %r0 = or i32 %bit0, 256
  %ule = icmp ule i64 %a, %b
  %bit1 = select i1 %ule, i32 2, i32 0
  %r1 = or i32 %bit1, %r0
  %ugt = icmp ugt i64 %a, %b
  %bit2 = select i1 %ugt, i32 4, i32 0
  %r2 = or i32 %bit2, %r1
  %uge = icmp uge i64 %a, %b
  %bit3 = select i1 %uge, i32 8, i32 0
  %r3 = or i32 %bit3, %r2
  %slt = icmp slt i64 %a, %b
  %bit4 = select i1 %slt, i32 16, i32 0
  %r4 = or i32 %bit4, %r3
  %sle = icmp sle i64 %a, %b
  %bit5 = select i1 %sle, i32 32, i32 0
  %r5 = or i32 %bit5, %r4
  %sgt = icmp sgt i64 %a, %b
  %bit6 = select i1 %sgt, i32 64, i32 0
  %r6 = or i32 %bit6, %r5
  %sge = icmp sge i64 %a, %b
  %bit7 = select i1 %sge, i32 128, i32 0
  %r7 = or i32 %bit7, %r6
  ret i32 %r7
}

; CASE
define i32 @equal(i64 %u, i64 %v) {
  %a = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %u)
  %b = call i64 asm "", "=s,0"(i64 %a)
  %ult = icmp ult i64 %a, %b
  %bit0 = select i1 %ult, i32 1, i32 0
  %r0 = or i32 %bit0, 256
  %ule = icmp ule i64 %a, %b
  %bit1 = select i1 %ule, i32 2, i32 0
  %r1 = or i32 %bit1, %r0
  %ugt = icmp ugt i64 %a, %b
  %bit2 = select i1 %ugt, i32 4, i32 0
  %r2 = or i32 %bit2, %r1
  %uge = icmp uge i64 %a, %b
  %bit3 = select i1 %uge, i32 8, i32 0
  %r3 = or i32 %bit3, %r2
  %slt = icmp slt i64 %a, %b
  %bit4 = select i1 %slt, i32 16, i32 0
  %r4 = or i32 %bit4, %r3
  %sle = icmp sle i64 %a, %b
  %bit5 = select i1 %sle, i32 32, i32 0
  %r5 = or i32 %bit5, %r4
  %sgt = icmp sgt i64 %a, %b
  %bit6 = select i1 %sgt, i32 64, i32 0
  %r6 = or i32 %bit6, %r5
  %sge = icmp sge i64 %a, %b
  %bit7 = select i1 %sge, i32 128, i32 0
  %r7 = or i32 %bit7, %r6
  ret i32 %r7
}
