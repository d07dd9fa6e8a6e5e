; Static and dynamic LDS, fixed and dynamic allocas, and flat pointers to both.
; RUN: %differential

@bytes = internal addrspace(3) global [67 x i8] poison
@words = internal addrspace(3) global [64 x i32] poison, align 4
@dynamic = external addrspace(3) global [0 x i64], align 16
@also_dynamic = external addrspace(3) global [0 x i32], align 4

define internal void @barrier() alwaysinline convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

; CASE lds=512
; WANT x[::-1] + y[::-1]
define i64 @dynamic_lds_follows_static(i32 %i, i64 %x, i8 %y) {
  %p = getelementptr i64, ptr addrspace(3) @dynamic, i32 %i
  %q = getelementptr i8, ptr addrspace(3) @bytes, i32 %i
  store i64 %x, ptr addrspace(3) %p
  store i8 %y, ptr addrspace(3) %q
  call void @barrier()
  %j = sub i32 63, %i
  %pj = getelementptr i64, ptr addrspace(3) @dynamic, i32 %j
  %qj = getelementptr i8, ptr addrspace(3) @bytes, i32 %j
  %a = load i64, ptr addrspace(3) %pj
  %byte = load i8, ptr addrspace(3) %qj
  %b = zext i8 %byte to i64
  %r = add i64 %a, %b
  ret i64 %r
}

; CASE lds=512
; WANT x >> 32
define i32 @dynamic_arrays_share_an_address(i32 %i, i64 %x) {
  %p = getelementptr i64, ptr addrspace(3) @dynamic, i32 %i
  store i64 %x, ptr addrspace(3) %p
  call void @barrier()
  %q = getelementptr [2 x i32], ptr addrspace(3) @also_dynamic, i32 %i, i32 1
  %r = load i32, ptr addrspace(3) %q
  ret i32 %r
}

define internal i32 @rotate(i32 %i, i32 %value) noinline convergent {
  %p = getelementptr i32, ptr addrspace(3) @words, i32 %i
  store i32 %value, ptr addrspace(3) %p
  call void @barrier()
  %next = add i32 %i, 1
  %j = and i32 %next, 63
  %q = getelementptr i32, ptr addrspace(3) @words, i32 %j
  %r = load i32, ptr addrspace(3) %q
  call void @barrier()
  ret i32 %r
}

; CASE
; WANT np.roll(x, -2)
define i32 @lds_in_a_shared_function(i32 %i, i32 %x) {
  %a = call i32 @rotate(i32 %i, i32 %x)
  %r = call i32 @rotate(i32 %i, i32 %a)
  ret i32 %r
}

; CASE lds=256
; WANT np.roll(x, -1) + x
define i32 @the_same_function_from_another_kernel(i32 %i, i32 %x) {
  %p = getelementptr i32, ptr addrspace(3) @also_dynamic, i32 %i
  store i32 %x, ptr addrspace(3) %p
  %a = call i32 @rotate(i32 %i, i32 %x)
  %b = load volatile i32, ptr addrspace(3) %p
  %r = add i32 %a, %b
  ret i32 %r
}

; CASE
; WANT y + np.choose(x % 3, [1000, 1, 0])
define i32 @one_flat_pointer_to_three_spaces(ptr addrspace(1) %memory, i32 %i, i32 %x, i32 %y) {
  %cell = alloca i32, addrspace(5)
  %lds = getelementptr i32, ptr addrspace(3) @words, i32 %i
  %global = getelementptr i32, ptr addrspace(1) %memory, i32 %i
  %a = addrspacecast ptr addrspace(5) %cell to ptr
  %b = addrspacecast ptr addrspace(3) %lds to ptr
  %c = addrspacecast ptr addrspace(1) %global to ptr
  %n = urem i32 %x, 3
  %first = icmp eq i32 %n, 0
  %second = icmp eq i32 %n, 1
  %bc = select i1 %second, ptr %b, ptr %c
  %p = select i1 %first, ptr %a, ptr %bc
  store volatile i32 %y, ptr %p
  %back = load volatile i32, ptr %p
  %private = call i1 @llvm.amdgcn.is.private(ptr %p)
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
  %one = zext i1 %shared to i32
  %kind = select i1 %private, i32 1000, i32 %one
  %r = add i32 %back, %kind
  ret i32 %r
}

; A null pointer is 0 when flat and -1 in LDS.
; CASE
; WANT where(x & 1, -1, 16)
define i32 @null_changes_space(i32 %x) {
  %odd = trunc i32 %x to i1
  %flat = addrspacecast ptr addrspace(3) inttoptr (i32 16 to ptr addrspace(3)) to ptr
  %p = select i1 %odd, ptr null, ptr %flat
  %back = addrspacecast ptr %p to ptr addrspace(3)
  %r = ptrtoint ptr addrspace(3) %back to i32
  ret i32 %r
}

define internal void @fill(ptr addrspace(5) %array, i32 %count, i32 %first) noinline {
entry:
  %own = alloca [16 x i32], addrspace(5)
  store volatile <16 x i32> zeroinitializer, ptr addrspace(5) %own, align 4
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr addrspace(5) %array, i32 %n
  %value = add i32 %first, %n
  store i32 %value, ptr addrspace(5) %p
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE
; WANT x + y + (u & 31) + (z & 15)
define i32 @uniform_and_divergent_sizes(i32 %x, i32 %y, i32 %z, i32 %u) {
  %last = and i32 %u, 31
  %count = add i32 %last, 1
  %own_last = and i32 %z, 15
  %own_count = add i32 %own_last, 1
  %a = alloca i32, i32 %count, addrspace(5)
  %b = alloca i32, i32 %own_count, addrspace(5)
  call void @fill(ptr addrspace(5) %a, i32 %count, i32 %x)
  call void @fill(ptr addrspace(5) %b, i32 %own_count, i32 %y)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %last
  %q = getelementptr i32, ptr addrspace(5) %b, i32 %own_last
  %from_a = load i32, ptr addrspace(5) %p
  %from_b = load i32, ptr addrspace(5) %q
  %r = add i32 %from_a, %from_b
  ret i32 %r
}

; Without the restores this would need more than the 16 KiB of stack that a run has.
; CASE
; WANT x + 200
define i32 @alloca_in_a_loop(i32 %x) {
entry:
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ %x, %entry ], [ %r, %loop ]
  %saved = call ptr addrspace(5) @llvm.stacksave.p5()
  %array = alloca [25 x i32], addrspace(5)
  call void @fill(ptr addrspace(5) %array, i32 2, i32 %value)
  %p = getelementptr i32, ptr addrspace(5) %array, i32 1
  %r = load i32, ptr addrspace(5) %p
  call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 200
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %r
}

define internal i32 @misalignment(ptr addrspace(5) %p) noinline {
  %address = ptrtoint ptr addrspace(5) %p to i32
  %r = and i32 %address, 255
  ret i32 %r
}

; The far end of the large array is beyond an instruction's offset field.
; CASE
; WANT x + 3
define i32 @large_and_aligned_frames(i32 %x) {
  %small = alloca i8, addrspace(5)
  %large = alloca [2000 x i32], addrspace(5)
  %aligned = alloca i32, align 256, addrspace(5)
  store volatile i8 1, ptr addrspace(5) %small
  %end = getelementptr i32, ptr addrspace(5) %large, i32 1996
  call void @fill(ptr addrspace(5) %end, i32 4, i32 %x)
  %zero = call i32 @misalignment(ptr addrspace(5) %aligned)
  %p = getelementptr i32, ptr addrspace(5) %large, i32 1999
  %a = load i32, ptr addrspace(5) %p
  %r = add i32 %a, %zero
  ret i32 %r
}
