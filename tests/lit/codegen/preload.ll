; Leading `inreg` arguments arrive in SGPRs, as far as they fit, after a header that loads them.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: swell compile -mcpu=gfx942 -S %s -o k.s && FileCheck %s < k.s
; RUN: swell compile -mcpu=gfx1100 -S %s -o - | not grep 'preload\|s_branch'
; RUN: swell compile -mcpu=gfx942 %s -o k.hsaco
; RUN: %python -c "import numpy as n; n.save('out.npy', n.zeros(1, 'u8'))"
; RUN: swell run k.hsaco --kernel=k --grid=1 --block=1 --out=. --arg=out.npy --arg=u8:1 --arg=u16:20 \
; RUN:   --arg=u64:300 --arg=bytes:0000000000000000000000000000000000000000000000000000000000000000 --arg=u32:4000
; RUN: %python -c "import numpy as n; assert n.load('arg0.npy')[0] == 4321"

; The assembly, and a resumed run, give the same code.
; RUN: swell llc -mcpu=gfx942 -filetype=obj %s -o k.o && llvm-objcopy -O binary -j .text k.o k.text
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj k.s -o s.o && llvm-objcopy -O binary -j .text s.o s.text
; RUN: cmp k.text s.text
; RUN: swell llc -mcpu=gfx942 -stop-after=regbankselect %s -o k.mir
; RUN: swell llc -mcpu=gfx942 -start-after=regbankselect -filetype=obj k.mir -o m.o && cmp k.o m.o

; CHECK-LABEL: k:
; CHECK-NEXT: s_load_dwordx2 s[2:3], s[0:1], 0
; CHECK-NEXT: s_load_dwordx4 s[4:7], s[0:1], {{8|0x8}}
; CHECK-NEXT: s_waitcnt
; CHECK-NEXT: s_branch 58
; CHECK-NEXT: .p2align 8
; CHECK: .amdhsa_user_sgpr_kernarg_preload_length 6
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i8 inreg %a, i16 inreg %b, i64 inreg %c,
                             <8 x i32> inreg %too_far, i32 inreg %d) {
  %a64 = zext i8 %a to i64
  %b64 = zext i16 %b to i64
  %d64 = zext i32 %d to i64
  %ab = add i64 %a64, %b64
  %cd = add i64 %c, %d64
  %sum = add i64 %ab, %cd
  store i64 %sum, ptr addrspace(1) %out
  ret void
}
