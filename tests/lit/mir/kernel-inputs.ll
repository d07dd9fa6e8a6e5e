; Where each generation and system puts a kernel's inputs and arguments.
; DEFINE: %{llc} = swell llc -verify-machineinstrs -stop-after=legalizer %s -o -
; DEFINE: %{hsa} = %{llc} -mtriple=amdgcn-amd-amdhsa
; RUN: %{hsa} -mcpu=fiji | grep -v '^ *;' | FileCheck %s --check-prefixes=CHECK,BUFFER,GFX8
; RUN: %{hsa} -mcpu=gfx900:xnack- | grep -v '^ *;' | FileCheck %s --check-prefixes=CHECK,BUFFER,GFX9
; RUN: %{hsa} -mcpu=gfx942:sramecc+:xnack- | grep -v '^ *;' | FileCheck %s --check-prefixes=CHECK,GFX942
; RUN: %{hsa} -mcpu=gfx1200 | grep -v '^ *;' | FileCheck %s --check-prefixes=CHECK,GFX12
; RUN: %{llc} -mtriple=amdgcn-- -mcpu=gfx900 | grep -v '^ *;' | FileCheck %s --check-prefixes=CHECK,BARE
; RUN: not %{hsa} -mcpu=gfx1100:xnack+ 2>&1 | grep "gfx1100 has no 'xnack' setting"
; RUN: not %{hsa} -mcpu=gfx900:xnack 2>&1 | grep "not 'xnack'"
; RUN: not %{hsa} -mcpu=gfx900:xnack+:xnack- 2>&1 | grep "gives 'xnack' twice"

; CHECK-LABEL: name: ids
; BUFFER: privateSegmentBuffer:
; BUFFER-NEXT: $sgpr0_sgpr1_sgpr2_sgpr3
; BUFFER-NEXT: kernargSegmentPtr:
; BUFFER-NEXT: $sgpr4_sgpr5
; BUFFER-NEXT: workGroupIDX:
; BUFFER-NEXT: $sgpr6
; BUFFER-NEXT: workGroupIDZ:
; BUFFER-NEXT: $sgpr7
; BUFFER-NEXT: privateSegmentWaveByteOffset:
; BUFFER-NEXT: $sgpr8
; BUFFER: workItemIDY:
; BUFFER-NEXT: $vgpr1
; GFX942-NOT: privateSegment
; GFX942: workItemIDY:
; GFX942-NEXT: $vgpr0
; GFX942-NEXT: mask: 1047552
; GFX12-NOT: workGroupID
; GFX12: [[SIXTEEN:%[0-9]+]]:_(s32) = G_CONSTANT i32 16
; GFX12: [[BOTH:%[0-9]+]]:_(s32) = COPY $ttmp7
; GFX12: G_LSHR [[BOTH]], [[SIXTEEN]]
; BARE: scratchRSrcReg: '$sgpr8_sgpr9_sgpr10_sgpr11'
; BARE: G_CONSTANT i64 36
define amdgpu_kernel void @ids(ptr addrspace(1) %out) {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %sum = add i32 %y, %z
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: name: flat_stack
; BUFFER: flatScratchInit:
; BUFFER-NEXT: $sgpr6_sgpr7
; GFX8-NOT: $src_private_base
; GFX8: G_CONSTANT i64 192
; GFX8-NOT: $src_private_base
; GFX9: COPY $src_private_base
; GFX942-NOT: flatScratchInit
; CHECK: S_ENDPGM
define amdgpu_kernel void @flat_stack(ptr addrspace(1) %out) {
  %slot = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  store ptr %flat, ptr addrspace(1) %out
  ret void
}
