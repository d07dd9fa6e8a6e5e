; Pointers as data: in vectors, in memory, in initializers, as integers, and null across casts.
; RUN: %python %fuzz/check.py --llc %s
; launch: out=10240
@table = internal addrspace(4) constant [4 x i32] [i32 11, i32 22, i32 33, i32 44]
@links = internal addrspace(4) constant [2 x ptr addrspace(4)] [ptr addrspace(4) @table, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @table, i64 2)]
@functions = internal addrspace(4) constant [2 x ptr] [ptr @double, ptr @negate]
@lds = internal addrspace(3) global [64 x i32] poison

define internal i32 @double(i32 %v) {
  %r = shl i32 %v, 1
  ret i32 %r
}

define internal i32 @negate(i32 %v) {
  %r = sub i32 0, %v
  ret i32 %r
}

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %slot = alloca [2 x ptr], addrspace(5)
  %own = alloca i32, addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %results = getelementptr [256 x i8], ptr addrspace(1) %out, i32 %item
  %source = getelementptr i32, ptr addrspace(1) %in, i32 %item
  %x = load i32, ptr addrspace(1) %source, align 4
  %bit = and i32 %item, 1
  %odd = icmp ne i32 %bit, 0
  %link.at = getelementptr ptr addrspace(4), ptr addrspace(4) @links, i32 %bit
  %link = load ptr addrspace(4), ptr addrspace(4) %link.at
  %entry = load i32, ptr addrspace(4) %link
  %function.at = getelementptr ptr, ptr addrspace(4) @functions, i32 %bit
  %function = load ptr, ptr addrspace(4) %function.at
  %r0 = call i32 %function(i32 %entry)

  %shared = getelementptr i32, ptr addrspace(3) @lds, i32 %item
  store i32 %x, ptr addrspace(3) %shared
  store i32 %n, ptr addrspace(5) %own
  %shared.flat = addrspacecast ptr addrspace(3) %shared to ptr
  %own.flat = addrspacecast ptr addrspace(5) %own to ptr
  %half = insertelement <2 x ptr> poison, ptr %shared.flat, i32 0
  %both = insertelement <2 x ptr> %half, ptr %own.flat, i32 1
  store volatile <2 x ptr> %both, ptr addrspace(5) %slot, align 8
  %picked.at = getelementptr ptr, ptr addrspace(5) %slot, i32 %bit
  %picked = load ptr, ptr addrspace(5) %picked.at
  %number = ptrtoint ptr %picked to i128
  %again = inttoptr i128 %number to ptr
  %r1 = load i32, ptr %again
  %is.shared = call i1 @llvm.amdgcn.is.shared(ptr %again)
  %r2 = zext i1 %is.shared to i32

  %maybe = select i1 %odd, ptr %shared.flat, ptr null
  %narrow = addrspacecast ptr %maybe to ptr addrspace(3)
  %wide = addrspacecast ptr addrspace(3) %narrow to ptr
  %is.null = icmp eq ptr %wide, null
  %r3 = sext i1 %is.null to i32

  %indices = insertelement <3 x i16> <i16 -1, i16 0, i16 5>, i16 9, i32 %bit
  %middle = getelementptr i32, ptr addrspace(1) %source, i64 4
  %spread = getelementptr { i16, i32 }, ptr addrspace(1) %middle, <3 x i16> %indices, i32 1
  %mask = insertelement <3 x i1> splat (i1 true), i1 %odd, i32 2
  %gathered = call <3 x i32> @llvm.masked.gather.v3i32.v3p1(<3 x ptr addrspace(1)> align 4 %spread, <3 x i1> %mask, <3 x i32> splat (i32 -5))
  %r4 = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %gathered)
  %moved = getelementptr i32, <3 x ptr addrspace(1)> %spread, <3 x i64> <i64 1, i64 -1, i64 0>
  %below = icmp ult <3 x ptr addrspace(1)> %moved, %spread
  %below.bits = bitcast <3 x i1> %below to i3
  %r5 = zext i3 %below.bits to i32
  %rounded = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %source, i64 -16)
  %r6 = load i32, ptr addrspace(1) %rounded

  %v0 = insertelement <7 x i32> poison, i32 %r0, i32 0
  %v1 = insertelement <7 x i32> %v0, i32 %r1, i32 1
  %v2 = insertelement <7 x i32> %v1, i32 %r2, i32 2
  %v3 = insertelement <7 x i32> %v2, i32 %r3, i32 3
  %v4 = insertelement <7 x i32> %v3, i32 %r4, i32 4
  %v5 = insertelement <7 x i32> %v4, i32 %r5, i32 5
  %v6 = insertelement <7 x i32> %v5, i32 %r6, i32 6
  store <7 x i32> %v6, ptr addrspace(1) %results
  ret void
}
