; An address is taken apart through an extension only where the sum under it does not wrap.
; RUN: %differential

; The sum is known to be below 32, but only because it wraps.
; CASE block=32
; WANT (x & 15) + 7
define i32 @small_by_wrapping(ptr addrspace(1) %memory, i32 %x) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %memory, i32 %id
  %value = add i32 %id, 7
  store i32 %value, ptr addrspace(1) %own
  fence syncscope("agent") seq_cst
  %large = or i32 %x, -16
  %small = add i32 %large, 16
  %index = zext i32 %small to i64
  %p = getelementptr i32, ptr addrspace(1) %memory, i64 %index
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
