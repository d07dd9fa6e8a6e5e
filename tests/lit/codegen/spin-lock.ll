; Lanes of two waves take turns at a lock, which the holder releases within the loop.
; RUN: %python %fuzz/check.py --llc %s
define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %total = getelementptr i32, ptr addrspace(1) %out, i32 1
  br label %try
try:
  %pair = cmpxchg ptr addrspace(1) %out, i32 0, i32 1 syncscope("agent") acquire monotonic
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %critical, label %latch
critical:
  %old = load i32, ptr addrspace(1) %total
  %new = add i32 %old, %item
  store i32 %new, ptr addrspace(1) %total
  store atomic i32 0, ptr addrspace(1) %out syncscope("agent") release, align 4
  br label %latch
latch:
  %done = phi i1 [ true, %critical ], [ false, %try ]
  call void @llvm.amdgcn.wave.barrier()
  br i1 %done, label %exit, label %try
exit:
  ret void
}
