; Allocating SGPRs adds a block for an edge's copies, before VGPRs are allocated under pressure.
; RUN: %python %fuzz/check.py %s
; launch: out=640

define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) "amdgpu-num-vgpr"="16" {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %results = getelementptr [16 x i8], ptr addrspace(1) %out, i32 %item
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %limit = add i32 %group, 3
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %turn, 1
  %again = icmp ult i32 %next, %limit
  br i1 %again, label %loop, label %done
done:
  %sum = add i32 %a, %item
  %result = mul i32 %sum, %b
  store i32 %result, ptr addrspace(1) %results, align 4
  ret void
}
