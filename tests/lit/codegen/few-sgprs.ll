; However few SGPRs the attribute asks for, the widest scalar load has room beside the reserved ones.
; RUN: swell compile -mcpu=gfx900 -S %s -o - | grep s_load_dwordx16
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %in) "amdgpu-num-sgpr"="24" {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %wide = load <16 x i32>, ptr addrspace(4) %in
  store volatile <16 x i32> %wide, ptr addrspace(1) %out
  store volatile ptr addrspace(4) %packet, ptr addrspace(1) %out
  store volatile i32 %y, ptr addrspace(1) %out
  store volatile i32 %z, ptr addrspace(1) %out
  %id = call i64 @llvm.amdgcn.dispatch.id()
  store volatile i64 %id, ptr addrspace(1) %out
  ret void
}
