; RUN: rm -rf %t && mkdir %t && cd %t && %python -c "import numpy as n; n.save('out.npy', n.zeros(256, 'u4'))"
; DEFINE: %{run} = swell run k.hsaco --kernel=k --grid=1 --block=256 --arg=out.npy --out=.
; DEFINE: %{want} = %python -c "import numpy as n, sys; assert (n.load('arg0.npy') == n.arange(256) // int(sys.argv[1]) * 17).all()"
; RUN: swell compile -mcpu=gfx1201 --verify-each %s -o k.hsaco && %{run} && %{want} 32
; RUN: swell compile -mcpu=gfx1200 -O0 -mattr=+wavefrontsize64 %s -o k.hsaco && %{run} && %{want} 64
; RUN: swell run k.hsaco --kernel=after_branch --grid=1 --block=256 --arg=out.npy --arg=i32:1 --out=. && %{want} 64
; RUN: swell compile -mcpu=gfx1201 --verify-each %s -o k.hsaco
; RUN: swell run k.hsaco --kernel=after_branch --grid=1 --block=256 --arg=out.npy --arg=i32:1 --out=. && %{want} 32
; RUN: not swell compile -mcpu=gfx1100 %s -o k.hsaco 2>&1 | grep 'wave.id'
target triple = "amdgcn-amd-amdhsa"

define i32 @in_callee() noinline {
  %wave = call i32 @llvm.amdgcn.wave.id()
  ret i32 %wave
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = call i32 @llvm.amdgcn.wave.id()
  %other = call i32 @in_callee()
  %high = shl i32 %other, 4
  %both = or i32 %high, %own
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %both, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @after_branch(ptr addrspace(1) %out, i32 %calls) {
entry:
  %wanted = icmp ne i32 %calls, 0
  br i1 %wanted, label %call, label %join
call:
  %called = call i32 @in_callee()
  br label %join
join:
  %other = phi i32 [ %called, %call ], [ 0, %entry ]
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = call i32 @llvm.amdgcn.wave.id()
  %high = shl i32 %other, 4
  %both = or i32 %high, %own
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %both, ptr addrspace(1) %to
  ret void
}
