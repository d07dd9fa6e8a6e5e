; llc's own MIR, with its structured control flow, compiles to code that does what the IR says.
; Single passes carry that control flow through.
; DEFINE: %{target} = -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; DEFINE: %{run} = --kernel steps --grid 1,1,1 --block 64,1,1 --arg %t.npy --out
; RUN: /usr/bin/python3 -c "import numpy; numpy.save('%t.npy', numpy.arange(1, 65, dtype='u4'))"
; RUN: llc-22 %{target} -filetype=obj %s -o %t.o && ld.lld-22 -shared %t.o -o %t.hsaco
; RUN: swell run %t.hsaco %{run} %t.want

; RUN: llc-22 %{target} -global-isel -stop-after=irtranslator %s -o %t.mir
; RUN: FileCheck %s --check-prefix=INTRINSICS < %t.mir
; RUN: swell llc %{target} -run-pass=none %t.mir -o - | FileCheck %s --check-prefix=INTRINSICS
; RUN: swell llc %{target} -run-pass=legalizer %t.mir -o %t.legal.mir
; RUN: FileCheck %s --check-prefix=PSEUDOS < %t.legal.mir
; RUN: llc-22 %{target} -run-pass=none -verify-machineinstrs %t.legal.mir -o /dev/null
; RUN: swell compile -mcpu=gfx1100 -verify-machineinstrs %t.mir -o %t.hsaco
; RUN: swell run %t.hsaco %{run} %t.got && cmp %t.want/arg0.npy %t.got/arg0.npy

; RUN: llc-22 %{target} -global-isel -stop-after=legalizer %s -o %t.mir
; RUN: swell llc %{target} -run-pass=none %t.mir -o - | FileCheck %s --check-prefix=PSEUDOS
; RUN: swell compile -mcpu=gfx1100 -verify-machineinstrs %t.mir -o %t.hsaco
; RUN: swell run %t.hsaco %{run} %t.got && cmp %t.want/arg0.npy %t.got/arg0.npy

; INTRINSICS-DAG: intrinsic(@llvm.amdgcn.if)
; INTRINSICS-DAG: intrinsic(@llvm.amdgcn.else)
; INTRINSICS-DAG: intrinsic(@llvm.amdgcn.loop)
; PSEUDOS-DAG: = SI_IF
; PSEUDOS-DAG: = SI_ELSE
; PSEUDOS-DAG: SI_LOOP

define amdgpu_kernel void @steps(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %first = load i32, ptr addrspace(1) %at
  br label %loop
loop:
  %n = phi i32 [%first, %entry], [%next, %join]
  %count = phi i32 [0, %entry], [%more, %join]
  %is_odd = trunc i32 %n to i1
  br i1 %is_odd, label %odd, label %even
odd:
  %tripled = mul i32 %n, 3
  %up = add i32 %tripled, 1
  store volatile i32 %up, ptr addrspace(1) %at
  br label %join
even:
  %down = lshr i32 %n, 1
  %seen = load volatile i32, ptr addrspace(1) %at
  br label %join
join:
  %next = phi i32 [%up, %odd], [%down, %even]
  %more = add i32 %count, 1
  %done = icmp eq i32 %next, 1
  br i1 %done, label %exit, label %loop
exit:
  store i32 %more, ptr addrspace(1) %at
  ret void
}
