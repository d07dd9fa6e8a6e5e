; Buffer fat pointers. The flags 822173696 ask for the range check of a raw buffer.
; RUN: %differential

; CASE
; WANT np.where((x & 63) < 47, memory[(x & 63) + 1], 0)
define i32 @load_with_range_check(ptr addrspace(1) %memory, i32 %x) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %memory, i16 0, i64 192, i32 822173696)
  %start = addrspacecast ptr addrspace(8) %buffer to ptr addrspace(7)
  %index = and i32 %x, 63
  %at = getelementptr i32, ptr addrspace(7) %start, i32 %index
  %next = getelementptr inbounds i32, ptr addrspace(7) %at, i32 1
  %r = load i32, ptr addrspace(7) %next
  ret i32 %r
}

; CASE
; WANT np.array([memory[: (k & 7) + 1].sum(dtype="u4") for k in x])
define i32 @loop_to_an_end_pointer(ptr addrspace(1) %memory, i32 %x) {
entry:
  %start = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %memory, i16 0, i64 4096, i32 822173696)
  %count = and i32 %x, 7
  %last = getelementptr i32, ptr addrspace(7) %start, i32 %count
  br label %loop
loop:
  %at = phi ptr addrspace(7) [%start, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %value = load i32, ptr addrspace(7) %at
  %more = add i32 %sum, %value
  %next = getelementptr i32, ptr addrspace(7) %at, i32 1
  %done = icmp eq ptr addrspace(7) %at, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

; CASE
; WANT np.where(x & 1, memory[3], memory[64 + 5]) + np.where(x & 1, 12, 20).astype("u4")
define i32 @select_between_buffers(ptr addrspace(1) %memory, i32 %x) {
  %upper = getelementptr i32, ptr addrspace(1) %memory, i32 64
  %a = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %memory, i16 0, i64 256, i32 822173696)
  %b = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %upper, i16 0, i64 256, i32 822173696)
  %a3 = getelementptr i32, ptr addrspace(7) %a, i32 3
  %b5 = getelementptr i32, ptr addrspace(7) %b, i32 5
  %odd = trunc i32 %x to i1
  %at = select i1 %odd, ptr addrspace(7) %a3, ptr addrspace(7) %b5
  %value = load i32, ptr addrspace(7) %at
  %offset = ptrtoint ptr addrspace(7) %at to i32
  %r = add i32 %value, %offset
  ret i32 %r
}

; CASE
; WANT memory[i * 4]
; HOLDS after["memory"][i * 4] == memory[i * 4] + x
; HOLDS after["memory"][i * 4 + 1] == y
define i32 @atomics(ptr addrspace(1) %memory, i32 %i, i32 %x, i32 %y) {
  %start = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %memory, i16 0, i64 65536, i32 822173696)
  %at = getelementptr [4 x i32], ptr addrspace(7) %start, i32 %i
  %old = atomicrmw add ptr addrspace(7) %at, i32 %x syncscope("agent") seq_cst
  %next = getelementptr i32, ptr addrspace(7) %at, i32 1
  %seen = load atomic i32, ptr addrspace(7) %next syncscope("agent") acquire, align 4
  %pair = cmpxchg ptr addrspace(7) %next, i32 %seen, i32 %y syncscope("agent") monotonic monotonic
  ret i32 %old
}

; CASE
; HOLDS after["memory"].view("u1")[i * 16 + 6] == memory.view("u1")[i * 16 + 14]
; HOLDS after["memory"].view("u1")[i * 16 + 7] == memory.view("u1")[i * 16 + 7]
; WANT memory.view("u1")[i * 16 + 13]
define i8 @seven_bytes(ptr addrspace(1) %memory, i32 %i) {
  %start = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %memory, i16 0, i64 65536, i32 822173696)
  %to = getelementptr [4 x i32], ptr addrspace(7) %start, i32 %i
  %from = getelementptr i8, ptr addrspace(7) %to, i32 8
  %bytes = load <7 x i8>, ptr addrspace(7) %from, align 4
  store <7 x i8> %bytes, ptr addrspace(7) %to, align 4
  %r = extractelement <7 x i8> %bytes, i32 5
  ret i8 %r
}

; CASE
; WANT memory[(x & 15) + 2]
define i32 @through_memory_and_vectors(ptr addrspace(1) %memory, i32 %x) {
  %slot = alloca ptr addrspace(7), align 32, addrspace(5)
  %start = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %memory, i16 0, i64 4096, i32 822173696)
  %one = insertelement <2 x ptr addrspace(7)> poison, ptr addrspace(7) %start, i32 0
  %two = insertelement <2 x ptr addrspace(7)> %one, ptr addrspace(7) %start, i32 1
  %both = getelementptr i32, <2 x ptr addrspace(7)> %two, <2 x i32> <i32 1, i32 2>
  %second = extractelement <2 x ptr addrspace(7)> %both, i32 1
  store volatile ptr addrspace(7) %second, ptr addrspace(5) %slot
  %back = load volatile ptr addrspace(7), ptr addrspace(5) %slot
  %index = and i32 %x, 15
  %at = getelementptr i32, ptr addrspace(7) %back, i32 %index
  %r = load i32, ptr addrspace(7) %at
  ret i32 %r
}
