; The checker is silent on both compilers' code, and the mutation tool finds what it should.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: for cpu in tahiti fiji gfx900 gfx90a gfx942 gfx1010 gfx1030 gfx1100 gfx1200; do \
; RUN:   swell compile %s -mcpu=$cpu -o $cpu.hsaco && swell compile %s -mcpu=$cpu -O0 -c -o $cpu.O0 && \
; RUN:   llc -mtriple=amdgcn-amd-amdhsa -mcpu=$cpu -filetype=obj %s -o $cpu.o || exit 1; done
; RUN: swell compile %s -mcpu=gfx1100 -mattr=+wavefrontsize64 -o wave64.hsaco
; RUN: swell check --strict *.hsaco *.O0
; RUN: swell check --ignore vopd-parity *.o
; RUN: %python %S/../../../bench/check_mutants.py gfx942.o --swell swell --require 100 | FileCheck %s
; CHECK: hazard remedies: [[N:[1-9][0-9]*]] of [[N]] caught
; CHECK: waits that the emulator needs: [[M:[1-9][0-9]*]] of [[M]] caught

define internal float @scale(float %x, float %y) noinline {
  %quotient = fdiv float %x, %y
  %root = call float @llvm.sqrt.f32(float %quotient)
  ret float %root
}

define amdgpu_kernel void @k(ptr addrspace(1) %data, ptr addrspace(1) %weights, i32 %count) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 1.0, %entry ], [ %chosen, %loop ]
  %index = add i32 %i, %item
  %at = getelementptr float, ptr addrspace(1) %weights, i32 %index
  %weight = load float, ptr addrspace(1) %at
  %scaled = call float @scale(float %sum, float %weight)
  %less = fcmp olt float %scaled, %weight
  %chosen = select i1 %less, float %sum, float %scaled
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  %out = getelementptr float, ptr addrspace(1) %data, i32 %item
  store float %chosen, ptr addrspace(1) %out
  ret void
}
