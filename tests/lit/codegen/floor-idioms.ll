; RUN: %differential
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o - | FileCheck %s

; CHECK-LABEL: parts:
; CHECK-DAG: v_fract_f32
; CHECK-DAG: v_cvt_flr_i32_f32
; CASE
define float @parts(float %x) {
  %a = fmul nnan ninf float %x, -3.750000e-01
  %floor = call float @llvm.floor.f32(float %a)
  %rest = fsub float %a, %floor
  %fraction = call float @llvm.minnum.f32(float %rest, float 0x3FEFFFFFE0000000)
  %whole = fptosi float %floor to i32
  %back = sitofp i32 %whole to float
  %r = call float @llvm.fma.f32(float %back, float 4.0, float %fraction)
  ret float %r
}

; For an infinity the minimum is a number, where v_fract gives a NaN.
; CHECK-LABEL: may_be_infinite:
; CHECK-NOT: v_fract_f32
define float @may_be_infinite(float %x) {
  %floor = call float @llvm.floor.f32(float %x)
  %rest = fsub float %x, %floor
  %r = call float @llvm.minnum.f32(float %rest, float 0x3FEFFFFFE0000000)
  ret float %r
}
