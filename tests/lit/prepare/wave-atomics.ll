; One lane does a wave's atomics to one address, and each lane gets the value of its turn.
; RUN: %differential
; RUN: %differential gfx942
; RUN: swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o - | FileCheck %s

@counter = internal addrspace(3) global i64 poison

define internal void @set_counter(i64 %value) alwaysinline {
  store i64 %value, ptr addrspace(3) @counter
  fence syncscope("workgroup") seq_cst
  ret void
}

; CASE block=32
; WANT np.where(x & 1 != 0, 1000 + 3 * (np.cumsum(x & 1) - 1), 0).astype("u4")
; HOLDS after["memory"][7] == 1000 + 3 * (x & 1).sum()
define i32 @tickets(ptr addrspace(1) %memory, i32 %x) {
  %p = getelementptr i32, ptr addrspace(1) %memory, i32 7
  store i32 1000, ptr addrspace(1) %p
  fence syncscope("agent") seq_cst
  %odd = trunc i32 %x to i1
  br i1 %odd, label %take, label %done
take:
  %old = atomicrmw add ptr addrspace(1) %p, i32 3 syncscope("agent") monotonic
  br label %done
done:
  %r = phi i32 [ 0, %0 ], [ %old, %take ]
  ret i32 %r
}

; CASE block=32
; WANT (5 - 0x100000001 * i.astype("i8")).astype("u8")
define i64 @wide_difference(i32 %i) {
  call void @set_counter(i64 5)
  %old = atomicrmw sub ptr addrspace(3) @counter, i64 4294967297 syncscope("workgroup") monotonic
  ret i64 %old
}

; These need a compare-and-swap loop.
; CASE block=32
; WANT np.cumsum(x) - x + 1
define double @running_sum(ptr addrspace(1) %memory, double %x) {
  store double 1.0, ptr addrspace(1) %memory
  fence seq_cst
  %old = atomicrmw fadd ptr addrspace(1) %memory, double %x monotonic
  ret double %old
}

; CASE block=32
; WANT np.maximum.accumulate(np.concatenate([[9], x[:-1]])).astype("u4")
; HOLDS after["memory"][0] == x.max()
define i32 @running_maximum(ptr addrspace(1) %memory, i32 %x) {
  store i32 9, ptr addrspace(1) %memory
  fence seq_cst
  %old = atomicrmw umax ptr addrspace(1) %memory, i32 %x monotonic
  ret i32 %old
}

; CHECK-LABEL: {{^}}count:
; CHECK: s_bcnt1
define amdgpu_kernel void @count(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: {{^}}own_address:
; CHECK-NOT: s_bcnt1
; CHECK: s_endpgm
define amdgpu_kernel void @own_address(ptr addrspace(1) %p) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %old = atomicrmw add ptr addrspace(1) %q, i32 1 syncscope("agent") monotonic
  ret void
}

; Each lane keeps what readfirstlane gave in its own last iteration, so the amounts differ.
; CASE block=32
; HOLDS after["memory"][7] == (x & 3).sum()
define i32 @stale_amount(ptr addrspace(1) %memory, i32 %x) {
entry:
  %p = getelementptr i32, ptr addrspace(1) %memory, i32 7
  store i32 0, ptr addrspace(1) %p
  fence syncscope("agent") seq_cst
  %last = and i32 %x, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %amount = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %last
  br i1 %more, label %loop, label %done
done:
  %old = atomicrmw add ptr addrspace(1) %p, i32 %amount syncscope("agent") monotonic
  ret i32 0
}
