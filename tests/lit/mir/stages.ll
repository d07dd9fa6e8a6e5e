; One kernel through each stage, and the flags that stop and resume it.
; DEFINE: %{llc} = swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; RUN: sh %S/Inputs/resume.sh %s %t

; RUN: %{llc} -stop-after=legalizer %s -o %t.mir
; RUN: FileCheck %s --check-prefix=LEGAL < %t.mir
; LEGAL:      {{^}}name: "count up"
; LEGAL-NEXT: legalized: true
; LEGAL-NEXT: regBankSelected: false
; LEGAL:      isEntryFunction: true
; LEGAL:      kernargSegmentPtr:
; LEGAL-NEXT:   reg: '$sgpr0_sgpr1'
; LEGAL:      ; A branch here may diverge
; LEGAL:      :_(s32) = G_ATOMICRMW_ADD {{.*}} :: (load store syncscope("agent") monotonic (s32), addrspace 1) ; swell: no-remote-memory
; LEGAL:      {{^ *}}G_FENCE 5, 3

; RUN: %{llc} -stop-before=lower-branches %s -o - | FileCheck %s --check-prefix=SELECTED
; SELECTED: {{^}}selected: true
; SELECTED: [[MASK:%[0-9]+]]:sreg_32_xm0_xexec = V_CMP_{{.*}}_e64
; SELECTED: S_CBRANCH_VCCNZ %bb.{{[0-9]}}, implicit undef $vcc, implicit [[MASK]] ; swell: divergent

; MIR says where it stopped, whatever its line ends, and standard input needs -x.
; RUN: swell compile -mcpu=gfx1100 %s -o %t.hsaco
; RUN: swell compile -mcpu=gfx1100 %t.mir -o - | cmp %t.hsaco -
; RUN: (printf '\357\273\277'; sed 's/$/\r/' %t.mir) | swell compile -mcpu=gfx1100 -x mir - | cmp %t.hsaco -

; RUN: grep successors: %t.mir
; RUN: %{llc} -stop-after=legalizer -simplify-mir %s -o - | not grep 'successors: %%bb.[0-9]$'

; LLVM finds no wait or hazard to add to the finished kernel, and does once its waits are gone.
; DEFINE: %{peer} = llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -x mir -o -
; DEFINE: %{late} = %{peer} -run-pass=si-insert-waitcnts,post-RA-hazard-rec
; DEFINE: %{waits} = sed -nE '/^name: +halve/,$d; /^ +(S_WAIT|V_NOP)/p'
; RUN: %{llc} -stop-after=branch-relaxation %s -o %t.mir
; RUN: %{waits} %t.mir > %t.waits
; RUN: %{late} %t.mir | %{waits} | diff %t.waits -
; RUN: grep -v S_WAITCNT %t.mir | %{late} | %{waits} | grep S_WAITCNT

; llc emits the instructions that swell does.
; DEFINE: %{code} = sed -nE '/^halve:/,$d; s/ *;.*//; s/\.LBB.*/0/; /^\t(s|v|global)_/p' | llvm-mc-22 -triple=amdgcn -mcpu=gfx1100
; RUN: %{llc} %s -o - | %{code} > %t.s
; RUN: %{peer} -start-before=amdgpu-asm-printer %t.mir | %{code} | diff -b %t.s -
; RUN: grep 'global_atomic_add_u32.*glc' %t.s

define amdgpu_kernel void @"count up"(ptr addrspace(1) %total, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %loop, label %done

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = atomicrmw add ptr addrspace(1) %total, i32 %id syncscope("agent") monotonic, !amdgpu.no.remote.memory !0
  %next = add i32 %i, %old
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done

done:
  %sum = phi i32 [ 7, %entry ], [ %next, %loop ]
  %half = call i32 @halve(i32 %sum)
  fence syncscope("workgroup") release
  store i32 %half, ptr addrspace(1) %out
  ret void
}

define internal i32 @halve(i32 %x) alwaysinline {
  %half = lshr i32 %x, 1
  ret i32 %half
}

!0 = !{}
