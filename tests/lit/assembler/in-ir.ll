; Module-level assembly joins the compiler's code in one object, and inline assembly has its macros.
; RUN: swell compile %s -mcpu=gfx1100 -o %t.hsaco
; RUN: %python -c "import numpy; numpy.save('%t.npy', numpy.zeros(3, 'i4'))"
; DEFINE: %{run} = --kernel k --grid 1 --block 1 --arg %t.npy --out %t.out && \
; DEFINE:   %python -c "import numpy; print(*numpy.load('%t.out/arg0.npy'))" | FileCheck %s
; RUN: swell run %t.hsaco %{run}
; CHECK: 47 5 22
; RUN: swell dis %t.hsaco | FileCheck %s --check-prefix=CODE
; CODE: v_add_nc_u32_e64 v{{[0-9]+}}, 1, v{{[0-9]+}}

; It survives bitcode, MIR text and -S.
; RUN: llvm-as %s -o %t.bc && swell compile %t.bc -mcpu=gfx1100 -o - | cmp - %t.hsaco
; RUN: swell compile %s -mcpu=gfx1100 -c -o %t.o
; RUN: for input in %s %t.bc; do for pass in regalloc expand-inline-asm; do \
; RUN:   swell llc $input -mcpu=gfx1100 -stop-after=$pass -o %t.mir && \
; RUN:   swell llc %t.mir -mcpu=gfx1100 -start-after=$pass -filetype=obj -o - | cmp - %t.o || exit 1; done; done
; RUN: swell compile %s -mcpu=gfx1100 -S -o %t.s
; RUN: rm -r %t.out && swell run %t.s %{run}

; RUN: sed 's/^@five =/& internal/' %s | not swell compile - -mcpu=gfx1100 -o %t.bad 2>&1 | grep "'five'.*llvm.used"
; RUN: sed 's/s_setpc_b64/s_frob/' %s | not swell compile - -mcpu=gfx1100 -o %t.bad 2>&1 | FileCheck %s --check-prefix=BAD
; BAD: <stdin>:[[@LINE+4]]:1: error: in module-level assembly: 's_frob s[30:31]': swell knows no instruction

target triple = "amdgcn-amd-amdhsa"

module asm "STEP = 7"
module asm ".macro add_step register"
module asm "  v_add_nc_u32 \5Cregister, STEP, \5Cregister"
module asm ".endm"
module asm ".globl by_hand"
module asm ".hidden by_hand"
module asm ".type by_hand,@function"
module asm "by_hand:"
module asm "  s_waitcnt 0"
module asm "  add_step v0"
module asm "  s_setpc_b64 s[30:31]"
module asm ".data"
module asm ".p2align 3"
module asm "pointer: .quad five"

@five = addrspace(1) global i32 5
@pointer = external hidden addrspace(1) global ptr addrspace(1)
declare hidden i32 @by_hand(i32)

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %called = call i32 @by_hand(i32 40)
  store i32 %called, ptr addrspace(1) %out
  %address = load ptr addrspace(1), ptr addrspace(1) @pointer
  %loaded = load i32, ptr addrspace(1) %address
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %loaded, ptr addrspace(1) %second
  %stepped = call i32 asm ".rept 3\0Aadd_step $0\0A.endr", "=v,0"(i32 0)
  %long = call i32 asm "v_add_nc_u32_e64 $0, 1, $1", "=v,v"(i32 %stepped)
  %moved = call i32 asm "v_fma_f32_e64_dpp $0, $1, $1, 1.0 row_shr:1", "=&v,v"(i32 %long)
  call void asm sideeffect "; $0", "v"(i32 %moved)
  %third = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %long, ptr addrspace(1) %third
  ret void
}
