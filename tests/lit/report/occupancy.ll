; The other limits on occupancy, and a stack of unknown size.
; RUN: swell report %s -mcpu=gfx900 | FileCheck %s

; CHECK: 4/10 attribute capped
; CHECK: 8/10 SGPRs scalars
; CHECK: 2/10 VGPRs caller
; CHECK: 0+ {{.*}} outside

; CHECK-LABEL: == capped
; CHECK: occupancy.ll:[[#@LINE+1]]: occupancy-attribute: "amdgpu-waves-per-eu" allows 4 of 10 waves
define amdgpu_kernel void @capped() "amdgpu-waves-per-eu"="1,4" "amdgpu-flat-work-group-size"="1,64" {
  ret void
}

; CHECK-LABEL: == scalars
; CHECK: occupancy-sgprs: [[#USED:]] SGPRs allow 8 of 10 waves on a SIMD;
; CHECK-SAME: [[#USED - 88]] fewer would allow 9
define amdgpu_kernel void @scalars() "amdgpu-flat-work-group-size"="1,64" {
  call void asm sideeffect "s_mov_b32 s90, 0", "~{s90}"()
  ret void
}

; CHECK-LABEL: == caller
; CHECK: occupancy-vgprs: {{.*}} in the callee 'hungry'
; CHECK: occupancy.ll:[[#@LINE+2]]: {{9[0-9]}} VGPRs for values computed here
define internal void @hungry(ptr addrspace(1) %data) noinline "amdgpu-flat-work-group-size"="1,64" {
  %all = load volatile <96 x i32>, ptr addrspace(1) %data
  store volatile <96 x i32> %all, ptr addrspace(1) %data
  ret void
}

define amdgpu_kernel void @caller(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="1,64" {
  call void @hungry(ptr addrspace(1) %data)
  ret void
}

; CHECK-LABEL: == outside
; CHECK-DAG: Try: A callee that is not in the module may use every register.
; CHECK-DAG: occupancy.ll:[[#@LINE+2]]: dynamic-alloca
define amdgpu_kernel void @outside(i32 %count) {
  %array = alloca i32, i32 %count, addrspace(5)
  call void @elsewhere(ptr addrspace(5) %array)
  ret void
}

declare void @elsewhere(ptr addrspace(5))
