; Recursion, stack space of a divergent size, and frames too large for an instruction's offset.
; RUN: %python %fuzz/check.py --llc %s
; launch: out=10240
define internal i32 @fibonacci(i32 %k) {
entry:
  %small = icmp ult i32 %k, 2
  br i1 %small, label %base, label %deeper
base:
  ret i32 %k
deeper:
  %k1 = sub i32 %k, 1
  %k2 = sub i32 %k, 2
  %a = call i32 @fibonacci(i32 %k1)
  %b = tail call i32 @fibonacci(i32 %k2)
  %sum = add i32 %a, %b
  ret i32 %sum
}

define internal i32 @dynamic(i32 %count, i32 %value) noinline {
entry:
  %aligned = alloca i32, align 128, addrspace(5)
  store volatile i32 %count, ptr addrspace(5) %aligned
  br label %loop
loop:
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %size = phi i32 [ %count, %entry ], [ %index, %loop ]
  %mark = call ptr addrspace(5) @llvm.stacksave.p5()
  %array = alloca i32, i32 %size, align 64, addrspace(5)
  %index = sub i32 %size, 1
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 %value, ptr addrspace(5) %at
  %f = call i32 @fibonacci(i32 %size)
  %back = load volatile i32, ptr addrspace(5) %at
  call void @llvm.stackrestore.p5(ptr addrspace(5) %mark)
  %part = xor i32 %back, %f
  %sum = add i32 %total, %part
  %again = icmp ne i32 %index, 0
  br i1 %again, label %loop, label %done
done:
  %kept = load volatile i32, ptr addrspace(5) %aligned
  %result = add i32 %sum, %kept
  ret i32 %result
}

define internal i32 @large(i32 %index, i32 %value, <32 x i32> %many) noinline "amdgpu-num-vgpr"="48" {
  %first = alloca [1500 x i32], addrspace(5)
  %second = alloca [300 x i32], addrspace(5)
  %a = getelementptr i32, ptr addrspace(5) %first, i32 1499
  %b = getelementptr i32, ptr addrspace(5) %second, i32 %index
  store volatile i32 %value, ptr addrspace(5) %a
  store volatile i32 %index, ptr addrspace(5) %b
  %f = call i32 @fibonacci(i32 3)
  %factor = insertelement <32 x i32> splat (i32 3), i32 %f, i32 %index
  %scaled = mul <32 x i32> %many, %factor
  %all = call i32 @llvm.vector.reduce.xor.v32i32(<32 x i32> %scaled)
  %p = load volatile i32, ptr addrspace(5) %a
  %q = load volatile i32, ptr addrspace(5) %b
  %sum = add i32 %p, %q
  %result = add i32 %sum, %all
  ret i32 %result
}

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %results = getelementptr [256 x i8], ptr addrspace(1) %out, i32 %item
  %source = getelementptr i32, ptr addrspace(1) %in, i32 %item
  %x = load i32, ptr addrspace(1) %source, align 4
  %low = and i32 %item, 7
  %count = add i32 %low, 1
  %a = call i32 @dynamic(i32 %count, i32 %x)
  %many = load <32 x i32>, ptr addrspace(1) %source, align 4
  %b = call i32 @large(i32 %low, i32 %x, <32 x i32> %many)
  store i32 %a, ptr addrspace(1) %results
  %second = getelementptr i32, ptr addrspace(1) %results, i32 1
  store i32 %b, ptr addrspace(1) %second
  ret void
}
