; Structures and arrays as values: in phis, selects, memory, arguments and results.
; RUN: %python %fuzz/check.py --llc %s
; launch: out=10240
%inner = type { i8, <3 x i16>, i1 }
%outer = type { i32, [2 x %inner], double, ptr addrspace(1) }
%packed = type <{ i8, i64, i16 }>

define internal %outer @swap(%outer %a, i1 %bit, {} %nothing) noinline {
  %first = extractvalue %outer %a, 1, 0
  %second = extractvalue %outer %a, 1, 1
  %marked = insertvalue %inner %second, i1 %bit, 2
  %b = insertvalue %outer %a, %inner %marked, 1, 0
  %c = insertvalue %outer %b, %inner %first, 1, 1
  ret %outer %c
}

define internal void @large(ptr addrspace(5) sret([40 x i32]) %result, ptr addrspace(5) byval([40 x i32]) %array, i32 %i) noinline {
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store i32 77, ptr addrspace(5) %at
  %whole = load [40 x i32], ptr addrspace(5) %array
  store [40 x i32] %whole, ptr addrspace(5) %result
  ret void
}

define internal [40 x i32] @too_large_for_registers([40 x i32] %a, i8 signext %b, i32 inreg %c) noinline {
  %wide = sext i8 %b to i32
  %sum = add i32 %wide, %c
  %r = insertvalue [40 x i32] %a, i32 %sum, 37
  ret [40 x i32] %r
}

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
entry:
  %array = alloca [40 x i32], addrspace(5)
  %copy = alloca [40 x i32], addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %results = getelementptr [256 x i8], ptr addrspace(1) %out, i32 %item
  %source = getelementptr i32, ptr addrspace(1) %in, i32 %item
  %x = load i32, ptr addrspace(1) %source, align 4
  %byte = trunc i32 %x to i8
  %bit = trunc i32 %item to i1
  %a = insertvalue %outer { i32 5, [2 x %inner] [%inner { i8 1, <3 x i16> <i16 1, i16 2, i16 3>, i1 true }, %inner zeroinitializer], double 2.0, ptr addrspace(1) null }, i8 %byte, 1, 1, 0
  %b = insertvalue %outer %a, ptr addrspace(1) %results, 3
  br label %loop
loop:
  %state = phi %outer [ %b, %entry ], [ %chosen, %loop ]
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %swapped = call %outer @swap(%outer %state, i1 %bit, {} zeroinitializer)
  %odd = trunc i32 %x to i1
  %chosen = select i1 %odd, %outer %swapped, %outer %state
  %next = add i32 %turn, 3
  %again = icmp ult i32 %next, %item
  br i1 %again, label %loop, label %done
done:
  %to = extractvalue %outer %chosen, 3
  %got.byte = extractvalue %outer %chosen, 1, 0, 0
  %got.bit = extractvalue %outer %swapped, 1, 0, 2
  %got.vector = extractvalue %outer %chosen, 1, 1, 1
  %bits = bitcast <3 x i16> %got.vector to i48
  %long = sext i48 %bits to i64
  %short = sext i1 %got.bit to i16
  %p0 = insertvalue %packed poison, i8 %got.byte, 0
  %p1 = insertvalue %packed %p0, i64 %long, 1
  %p2 = insertvalue %packed %p1, i16 %short, 2
  store %packed %p2, ptr addrspace(1) %to, align 1

  %loaded = load [40 x i32], ptr addrspace(1) %source
  %changed = call [40 x i32] @too_large_for_registers([40 x i32] %loaded, i8 signext %byte, i32 inreg %n)
  store [40 x i32] %changed, ptr addrspace(5) %array
  call void @large(ptr addrspace(5) sret([40 x i32]) %copy, ptr addrspace(5) byval([40 x i32]) %array, i32 %item)
  %whole = load [40 x i32], ptr addrspace(5) %copy
  %rest = getelementptr i8, ptr addrspace(1) %results, i32 16
  store [40 x i32] %whole, ptr addrspace(1) %rest
  %original.at = getelementptr i32, ptr addrspace(5) %array, i32 %item
  %original = load i32, ptr addrspace(5) %original.at
  %last = getelementptr i8, ptr addrspace(1) %results, i32 200
  store i32 %original, ptr addrspace(1) %last
  ret void
}
