; Real calls: direct, indirect, divergent and recursive.
; RUN: %differential

@operations = internal addrspace(1) externally_initialized global [4 x ptr] [ptr @add, ptr @subtract, ptr @multiply, ptr @add]

define internal i32 @add(i32 %a, i32 %b) noinline {
  %r = add i32 %a, %b
  ret i32 %r
}

define internal i32 @subtract(i32 %a, i32 %b) noinline {
  %r = sub i32 %a, %b
  ret i32 %r
}

define internal i32 @multiply(i32 %a, i32 %b) noinline {
  %r = mul i32 %a, %b
  ret i32 %r
}

; CASE
; WANT (x + y) * (x - u) + y + u
define i32 @values_live_across_calls(i32 %x, i32 %y, i32 %u) {
  %a = call i32 @add(i32 %x, i32 %y)
  %b = call i32 @subtract(i32 %x, i32 %u)
  %c = call i32 @multiply(i32 %a, i32 %b)
  %d = add i32 %c, %y
  %r = add i32 %d, %u
  ret i32 %r
}

; CASE
; WANT np.choose(u & 3, [x + y, x - y, x * y, x + y])
define i32 @uniform_pointer(i32 %x, i32 %y, i32 %u) {
  %n = and i32 %u, 3
  %p = getelementptr ptr, ptr addrspace(1) @operations, i32 %n
  %f = load ptr, ptr addrspace(1) %p
  %r = call i32 %f(i32 %x, i32 %y)
  ret i32 %r
}

; CASE
; WANT np.choose(z & 3, [x + y, x - y, x * y, x + y]) ^ x
define i32 @divergent_pointer(i32 %x, i32 %y, i32 %z) {
  %n = and i32 %z, 3
  %p = getelementptr ptr, ptr addrspace(1) @operations, i32 %n
  %f = load ptr, ptr addrspace(1) %p
  %a = call i32 %f(i32 %x, i32 %y)
  %r = xor i32 %a, %x
  ret i32 %r
}

; Lanes that skip the call keep their registers, and the mask of the branch survives it.
; CASE
; WANT where(x < y, where(z & 1, x * y, x - y), y) + x
define i32 @call_under_a_divergent_branch(i32 %x, i32 %y, i32 %z) {
entry:
  %c = icmp ult i32 %x, %y
  br i1 %c, label %then, label %join
then:
  %odd = trunc i32 %z to i1
  %f = select i1 %odd, ptr @multiply, ptr @subtract
  %a = call i32 %f(i32 %x, i32 %y)
  br label %join
join:
  %b = phi i32 [ %a, %then ], [ %y, %entry ]
  %r = add i32 %b, %x
  ret i32 %r
}

define internal i32 @fibonacci(i32 %n) noinline {
entry:
  %small = icmp ult i32 %n, 2
  br i1 %small, label %base, label %recur
base:
  ret i32 %n
recur:
  %n1 = sub i32 %n, 1
  %n2 = sub i32 %n, 2
  %a = call i32 @fibonacci(i32 %n1)
  %b = call i32 @fibonacci(i32 %n2)
  %r = add i32 %a, %b
  ret i32 %r
}

; CASE
; WANT np.array([0, 1, 1, 2, 3, 5, 8, 13])[x & 7]
define i32 @divergent_recursion(i32 %x) {
  %n = and i32 %x, 7
  %r = call i32 @fibonacci(i32 %n)
  ret i32 %r
}

; Each level adds to a cell in its caller's frame.
define internal void @ping(ptr %total, i32 %n) noinline {
entry:
  %cell = alloca i32, addrspace(5)
  store i32 %n, ptr addrspace(5) %cell
  %flat = addrspacecast ptr addrspace(5) %cell to ptr
  %done = icmp eq i32 %n, 0
  br i1 %done, label %exit, label %recur
recur:
  call void @pong(ptr %flat, i32 %n)
  br label %exit
exit:
  %mine = load i32, ptr addrspace(5) %cell
  %old = load i32, ptr %total
  %new = add i32 %old, %mine
  store i32 %new, ptr %total
  ret void
}

define internal void @pong(ptr %total, i32 %n) noinline {
  %less = sub i32 %n, 1
  tail call void @ping(ptr %total, i32 %less)
  ret void
}

; CASE
; WANT memory[i] + (x & 15) * ((x & 15) + 1) // 2
define i32 @mutual_recursion(ptr addrspace(1) %memory, i32 %i, i32 %x) {
  %p = getelementptr i32, ptr addrspace(1) %memory, i32 %i
  %flat = addrspacecast ptr addrspace(1) %p to ptr
  %n = and i32 %x, 15
  call void @ping(ptr %flat, i32 %n)
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

define internal i32 @position() noinline {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i32 4
  %size = load i16, ptr addrspace(4) %field
  %wide = zext i16 %size to i32
  %a = add i32 %item, %group
  %r = add i32 %a, %wide
  ret i32 %r
}

define internal i32 @forward(ptr %f) noinline {
  %a = call i32 %f()
  %b = call i32 @position()
  %r = add i32 %a, %b
  ret i32 %r
}

; CASE block=48
; WANT 2 * (i + 48)
define i32 @inputs_reach_a_callee() {
  %r = call i32 @forward(ptr @position)
  ret i32 %r
}
