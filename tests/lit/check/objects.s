// Calls, long branches, descriptors and the report, in relocatable and loadable objects.
// RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %s -o %t.o
// RUN: ld.lld -shared %t.o -o %t.so
// RUN: not swell check %t.o | FileCheck %s
// RUN: not swell check %t.so | FileCheck %s
// RUN: llvm-objcopy --strip-sections %t.so %t.stripped
// RUN: not swell check %t.stripped --function k | FileCheck %s --check-prefix=STRIPPED
// STRIPPED: 4 findings

// RUN: swell check %t.o --function k --ignore wait,register | FileCheck %s --check-prefix=IGNORED
// IGNORED: 0 findings in {{[0-9]+}} instructions of 2 functions
// RUN: not swell check %t.o --function none 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: there is no kernel or function 'none'; the kernels are 'k'
// RUN: head -c 200 %t.o > %t.short
// RUN: not swell check %S/Inputs/damage_objects.py %t.short 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: damage_objects.py: error: the file is not an ELF code object
// BAD: short: error: the code object is damaged
// RUN: %python %S/Inputs/damage_objects.py %t.damaged %t.o %t.so

.text
.type helper,@function
helper:
// CHECK: v1 is read before its load arrives [wait]
// CHECK-NEXT: at 0x{{[0-9a-f]+}} (helper+0x0): v_mov_b32_e32 v2, v1
// CHECK-NEXT: after 0x{{[0-9a-f]+}} (k+0x0): global_load_b32 v1, v0, s[0:1]
// CHECK-NEXT: remedy: put s_waitcnt vmcnt(0) before it
  v_mov_b32 v2, v1
// CHECK-NEXT: v8 is beyond the 8 VGPRs that the descriptor of 'k' allocates [register]
// CHECK-NEXT: (helper+0x4): ds_load_b64 v[7:8], v0
// CHECK-NEXT: remedy: allocate at least 9
  ds_load_b64 v[7:8], v0
  s_setpc_b64 s[30:31]
.size helper, .-helper

.globl exported
.type exported,@function
exported:
  s_waitcnt lgkmcnt(0)
// CHECK-NEXT: v0 is read before its load arrives, which a caller may have left in flight
// CHECK-NEXT: (exported+0x4)
// CHECK-NEXT: remedy
  ds_load_b32 v0, v0
// CHECK-NEXT: the function returns before the load of v0 arrives
  s_setpc_b64 s[30:31]
.size exported, .-exported

.globl k
.protected k
.p2align 8
.type k,@function
k:
  global_load_b32 v1, v0, s[0:1]
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, helper@rel32@lo+4
  s_addc_u32 s5, s5, helper@rel32@hi+12
  s_swappc_b64 s[30:31], s[4:5]
// CHECK: v7 is read before its load arrives
// CHECK-NEXT: at {{.*}} (k+0x20)
// CHECK-NEXT: after {{.*}} (helper+0x4)
  v_mov_b32 v2, v7
  s_load_b32 s8, s[0:1], 0
  s_getpc_b64 s[4:5]
.Lfrom:
  s_add_u32 s4, s4, (.Lfar-.Lfrom)&0xffffffff
  s_addc_u32 s5, s5, (.Lfar-.Lfrom)>>32
  s_setpc_b64 s[4:5]
  .long 0xffffffff
.Lfar:
// CHECK: s8 is read before its load arrives
  s_mov_b32 s9, s8
  s_endpgm
.size k, .-k
// CHECK: 6 findings in {{[0-9]+}} instructions of 3 functions

.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 32
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
