; What a front end with no optimiser writes the long way.
; RUN: swell compile -mcpu=gfx1100 -S %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}negation:
; CHECK-NOT: {{v_mul|v_fma}}
; CHECK: v_sub_f32
define float @negation(float %x, float %y) {
  %negated = fmul nsz float %y, -1.0
  %same = fadd nsz float 0.0, %x
  %sum = fadd nsz float %same, %negated
  ret float %sum
}

; CHECK-LABEL: {{^}}flushing:
; CHECK: v_mul_f32
define float @flushing(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %flushed = fmul nsz float %x, 1.0
  ret float %flushed
}

; CHECK-LABEL: {{^}}signed_zero:
; CHECK: v_add_f32
define float @signed_zero(float %x) {
  %sum = fadd float %x, 0.0
  ret float %sum
}

; CHECK-LABEL: {{^}}rotation:
; CHECK: v_alignbit_b32 v0, v0, v0, 19
define i32 @rotation(i32 %x) {
  %high = shl i32 %x, 13
  %low = lshr i32 %x, 19
  %both = add i32 %high, %low
  ret i32 %both
}

; CHECK-LABEL: {{^}}greater:
; CHECK-NOT: exec
; CHECK: v_max_i32
; CHECK-NOT: exec
; CHECK: s_setpc_b64
define i32 @greater(i32 %x, i32 %y) {
entry:
  %isLess = icmp slt i32 %x, %y
  br i1 %isLess, label %second, label %done
second:
  br label %done
done:
  %most = phi i32 [%x, %entry], [%y, %second]
  ret i32 %most
}

; CHECK-LABEL: {{^}}short_dividend:
; CHECK-NOT: {{exec|v_mad_u64}}
; CHECK: s_setpc_b64
define i64 @short_dividend(i32 %x, i64 %y) {
  %wide = zext i32 %x to i64
  %quotient = udiv i64 %wide, %y
  ret i64 %quotient
}

; One test, for the quotient and the remainder.
; CHECK-LABEL: {{^}}wide_division:
; CHECK: s_and_saveexec_b32
; CHECK-NOT: saveexec
; CHECK: s_setpc_b64
define i64 @wide_division(i64 %x, i64 %y) {
  %quotient = sdiv i64 %x, %y
  %remainder = srem i64 %x, %y
  %both = xor i64 %quotient, %remainder
  ret i64 %both
}
