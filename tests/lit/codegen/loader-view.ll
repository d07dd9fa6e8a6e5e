; Where the registers are fixed, the descriptors, the metadata and the ELF flags are llc's.
; RUN: for flags in tahiti hawaii tonga fiji gfx900 gfx906 gfx908 gfx90a "gfx90a -mattr=-xnack,+sramecc" \
; RUN:     gfx942 gfx950 gfx9-generic gfx1010 gfx1030 "gfx1030 -mattr=+wavefrontsize64,+cumode" \
; RUN:     gfx1100 gfx1151 gfx1200; do \
; RUN:   echo $flags; \
; RUN:   swell llc -mcpu=$flags -filetype=obj %s -o %t.ours || exit 1; \
; RUN:   llc -mcpu=$flags -filetype=obj %s -o %t.theirs || exit 1; \
; RUN:   for file in %t.ours %t.theirs; do \
; RUN:     llvm-readelf -h -n -x .rodata $file | grep -viE 'section|Size of|AMDGPU  ' > $file.txt; \
; RUN:   done; \
; RUN:   grep -q sgpr_count %t.ours.txt && diff %t.ours.txt %t.theirs.txt || exit 1; \
; RUN: done
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @plain(ptr addrspace(1) %p) #0 {
  call void asm sideeffect "s_mov_b32 s60, 0\0Av_mov_b32 v40, vcc_lo", "~{s60},~{v40},~{vcc}"()
  ret void
}

define amdgpu_kernel void @capped(i32 %n) #1 {
  call void asm sideeffect "s_mov_b32 s60, 0\0Av_mov_b32 v5, 0", "~{s60},~{v5}"()
  ret void
}

attributes #0 = { "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-implicitarg-ptr" "amdgpu-no-flat-scratch-init"
  "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-cluster-id-x"
  "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-lds-kernel-id"
  "amdgpu-flat-work-group-size"="1,256" }
attributes #1 = { "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-implicitarg-ptr" "amdgpu-no-flat-scratch-init"
  "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-cluster-id-x"
  "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-lds-kernel-id"
  "amdgpu-flat-work-group-size"="1,64" "amdgpu-waves-per-eu"="1,3" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
