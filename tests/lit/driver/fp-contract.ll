; RUN: swell llc -mcpu=gfx1100 %s -o - | FileCheck %s --check-prefix=APART
; RUN: swell llc -mcpu=gfx1100 -fp-contract=on %s -o - | FileCheck %s --check-prefix=APART
; RUN: swell llc -mcpu=gfx1100 -fp-contract=fast %s -o - | FileCheck %s --check-prefix=FUSED

; APART: v_mul_f32
; APART: v_add_f32
; FUSED-NOT: v_mul_f32
; FUSED: v_fma
define float @multiply_add(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %sum = fadd float %product, %c
  ret float %sum
}
