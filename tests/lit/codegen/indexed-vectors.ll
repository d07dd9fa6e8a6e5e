; A uniform index picks a register through M0.
; RUN: %differential gfx1100 && %differential gfx900 && %differential gfx942 && %differential gfx803
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o - | FileCheck %s --check-prefix=MOVREL
; MOVREL: v_movreld_b32
; MOVREL: v_movrels_b32
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o - | FileCheck %s --check-prefix=MODE
; MODE: s_set_gpr_idx_on
; MODE-NEXT: v_mov_b32
; MODE-NEXT: s_set_gpr_idx_off
; RUN: for cpu in gfx900 gfx1100; do for pass in instruction-select regalloc; do \
; RUN:   swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=$cpu -verify-machineinstrs %s -o %t.s && \
; RUN:   swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=$cpu -stop-after=$pass %s -o %t.mir && \
; RUN:   swell llc -mcpu=$cpu %t.mir -o - | diff - %t.s || exit 1; done; done

; CASE
; WANT where(i & 1, y, x + u % 8) ^ (x + v % 8)
define i32 @eight(i32 %x, i32 %y, i32 %u, i32 %v, i32 %i) {
entry:
  %one = insertelement <8 x i32> poison, i32 %x, i32 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %start = add <8 x i32> %all, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %u.1 = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %u)
  %to = urem i32 %u.1, 8
  %v.1 = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %from = urem i32 %v.1, 8
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %join
then:
  %changed = insertelement <8 x i32> %start, i32 %y, i32 %to
  br label %join
join:
  %vector = phi <8 x i32> [ %start, %entry ], [ %changed, %then ]
  %a = extractelement <8 x i32> %vector, i32 %to
  %b = extractelement <8 x i32> %start, i32 %from
  %r = xor i32 %a, %b
  ret i32 %r
}

; CASE
; WANT where(i & 1, y, x + u % 7) ^ (x + v % 7)
define i64 @wide(i64 %x, i64 %y, i32 %u, i32 %v, i32 %i) {
entry:
  %one = insertelement <7 x i64> poison, i64 %x, i32 0
  %all = shufflevector <7 x i64> %one, <7 x i64> poison, <7 x i32> zeroinitializer
  %start = add <7 x i64> %all, <i64 0, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6>
  %u.1 = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %u)
  %to = urem i32 %u.1, 7
  %v.1 = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  %from = urem i32 %v.1, 7
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %join
then:
  %changed = insertelement <7 x i64> %start, i64 %y, i32 %to
  br label %join
join:
  %vector = phi <7 x i64> [ %start, %entry ], [ %changed, %then ]
  %a = extractelement <7 x i64> %vector, i32 %to
  %b = extractelement <7 x i64> %start, i32 %from
  %r = xor i64 %a, %b
  ret i64 %r
}

; An index that is out of range makes poison, and must overwrite nothing. In llc's code it does.
; MOVREL-LABEL: out_of_range:
; MOVREL: s_min_u32 m0, s{{[0-9]+}}, 7
define <8 x i32> @out_of_range(<8 x i32> %x, i32 inreg %index) {
  %r = insertelement <8 x i32> %x, i32 0, i32 %index
  ret <8 x i32> %r
}
