; The shaders' conventions, and amdgpu_gfx, against the registers that llc chooses.
; DEFINE: %{flags} = -global-isel -verify-machineinstrs -stop-after=irtranslator %s -o -
; RUN: swell llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 %{flags} | grep -v '^ *;' | FileCheck %s -DFIRST=0 -DSECOND=1
; RUN: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 %{flags} | grep -v '^ *;' | FileCheck %s -DFIRST=0 -DSECOND=1
; RUN: swell llc -mtriple=amdgcn-mesa-mesa3d -mcpu=gfx1100 %{flags} | grep -v '^ *;' | FileCheck %s -DFIRST=2 -DSECOND=3
; RUN: llc-22 -mtriple=amdgcn-mesa-mesa3d -mcpu=gfx1100 %{flags} | grep -v '^ *;' | FileCheck %s -DFIRST=2 -DSECOND=3
; RUN: swell llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 %s -o %t.s
; RUN: FileCheck %s --check-prefix=CODE < %t.s

; The unused input takes no register.
; CHECK-LABEL: name: pixel
; CHECK: psInputAddr: 2
; CHECK: ieee: false
; CHECK-DAG: COPY $sgpr[[FIRST]]
; CHECK-DAG: COPY $sgpr[[SECOND]]
; CHECK-DAG: COPY $vgpr0
; CHECK-NOT: COPY $vgpr
; CHECK: SI_RETURN_TO_EPILOG implicit $sgpr0, implicit $sgpr1, implicit $vgpr0
; CODE-LABEL: pixel:
; CODE-NOT: s_endpgm
; CODE-NOT: s_setpc
; CODE: .size pixel
define amdgpu_ps { i64, float } @pixel(i64 inreg %a, <2 x float> %unused, float %x) {
  %first = insertvalue { i64, float } poison, i64 %a, 0
  %both = insertvalue { i64, float } %first, float %x, 1
  ret { i64, float } %both
}

; CHECK-LABEL: name: compute
; CHECK: $sgpr4 = COPY
; CHECK: G_SI_CALL {{.*}} csr_amdgpu_si_gfx,
; CHECK: S_ENDPGM 0
define amdgpu_cs void @compute(i32 inreg %a, i32 %x) {
  call amdgpu_gfx void @elsewhere(i32 inreg %a, i32 %x)
  ret void
}
declare hidden amdgpu_gfx void @elsewhere(i32 inreg, i32)

; An ordinary callee overwrites SGPRs that this function must preserve.
; CODE-LABEL: graphics:
; CODE: v_writelane_b32 [[LANES:v[0-9]+]], s29, [[LANE:[0-9]+]]
; CODE: s_swappc_b64
; CODE: v_readlane_b32 s29, [[LANES]], [[LANE]]
define amdgpu_gfx void @graphics() {
  call void @ordinary()
  ret void
}
declare hidden void @ordinary()
