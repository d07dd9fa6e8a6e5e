; IR as tinygrad writes it, and what its loader needs: the descriptor at the start of .rodata, only
; R_AMDGPU_REL64, and no user SGPRs but the scratch buffer, the dispatch packet and the arguments.
; DEFINE: %{check} = llvm-readelf -rs %t.o | FileCheck %s --check-prefix=ELF --implicit-check-not=R_AMDGPU
; DEFINE: %{flags} = -mtriple=amdgcn-amd-amdhsa %s
; RUN: swell llc -mcpu=gfx1100 -mattr=+cumode %{flags} -filetype=obj -o %t.o && %{check}
; RUN: swell llc -mcpu=gfx1100 -mattr=+cumode %{flags} -o - | FileCheck %s
; RUN: swell llc -mcpu=gfx1200 -mattr=+cumode %{flags} -filetype=obj -o %t.o && %{check}
; RUN: swell llc -mcpu=gfx1200 -mattr=+cumode %{flags} -o - | FileCheck %s
; RUN: swell llc -mcpu=gfx942 %{flags} -filetype=obj -o %t.o && %{check}
; RUN: swell llc -mcpu=gfx942 %{flags} -o - | FileCheck %s

; ELF: R_AMDGPU_REL64
; ELF: 0000000000000000 64 OBJECT {{.*}} r_16_16.kd

; CHECK-LABEL: {{^}}r_16_16:
; CHECK-NOT: {{flat_|scratch_|branch}}
; CHECK: s_endpgm
; CHECK: .amdhsa_private_segment_fixed_size 0
; CHECK-NOT: .amdhsa_user_sgpr_{{queue_ptr|dispatch_id|flat_scratch_init|private_segment_size|kernarg_preload_length}} {{[1-9]}}
; CHECK: .end_amdhsa_kernel

@local_0 = internal unnamed_addr addrspace(3) global [16 x float] undef, align 16
define amdgpu_kernel void @r_16_16(float* noalias align 32 %data0, float* noalias align 32 %data1) #0
{
  %total = alloca [1 x float]
  %local = addrspacecast [16 x float] addrspace(3)* @local_0 to [16 x float]*
  %id = tail call i32 @llvm.amdgcn.workitem.id.x();
  %from = getelementptr inbounds float, float* %data1, i32 %id
  %x = load float, float* %from
  %power = call float @llvm.exp2.float(float %x)
  %own = getelementptr inbounds float, float* %local, i32 %id
  store float %power, float* %own
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store float 0.0, float* %total
  br label %test
test:
  %i = phi i32 [ 0, %0 ], [ %next, %body ]
  %next = add i32 %i, 1
  %stays = icmp ult i32 %i, 16
  br i1 %stays, label %body, label %done
body:
  %other = getelementptr inbounds float, float* %local, i32 %i
  %y = load float, float* %other
  %old = load float, float* %total
  %new = fadd nsz arcp contract afn float %old, %y
  store float %new, float* %total
  br label %test
done:
  %sum = load float, float* %total
  store float %sum, float* %data0
  ret void
}
attributes #0 = { alwaysinline nounwind "no-builtins" "amdgpu-flat-work-group-size"="1,16" }
