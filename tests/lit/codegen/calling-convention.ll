; swell's code calls llc's and llc's calls swell's, linked by ld.lld.
; RUN: %differential

%record = type { i8, i64, [5 x i32] }

declare i32 @narrow(i1 zeroext, i8 signext, i16 zeroext, half, i1)
declare signext i8 @narrow_result(i32)
declare { i64, float, <3 x i16>, i1 } @aggregate({ i32, double }, <3 x i16>, <4 x i8>)
declare i64 @stack_arguments(<16 x i32>, <8 x i32>, <4 x i32>, i16, i32, i64, i8, double)
declare i32 @by_value(i32, ptr addrspace(5) byval(%record) align 8, i32)
declare void @by_hidden_pointer(ptr addrspace(5) sret(%record), i64)
declare [40 x i32] @long_result(i32)
declare i32 @in_registers(i32 inreg, i32, i64 inreg)
declare void @overwrite_registers()
declare i32 @call_back(ptr, i32)
declare i32 @inputs()

; llc gives a kernel the registers of the functions in its own module, whatever it calls.
define internal void @reserve_registers() alwaysinline {
  call void asm sideeffect "", "~{v127}"()
  ret void
}

; CASE
; WANT (x & 1) + signed(x.astype("u1")).astype(int) + (x & 0xffff) + (y * 8).astype(int) + 9 * (y < 0)
define i32 @narrow_arguments(i32 %x, half %y) {
  call void @reserve_registers()
  %bit = trunc i32 %x to i1
  %byte = trunc i32 %x to i8
  %short = trunc i32 %x to i16
  %negative = fcmp olt half %y, 0.0
  %r = call i32 @narrow(i1 zeroext %bit, i8 signext %byte, i16 zeroext %short, half %y, i1 %negative)
  ret i32 %r
}

; CASE
; WANT signed(x.astype("u1"))
define i32 @extended_result(i32 %x) {
  call void @reserve_registers()
  %byte = call signext i8 @narrow_result(i32 %x)
  %r = sext i8 %byte to i32
  ret i32 %r
}

; CASE
; WANT where(x & 1, x.astype(int) + (x >> 16 & 255) + (y * 8).astype(int) + z[:, 2], 0)
define i64 @aggregates(i32 %x, double %y, <4 x i16> %z) {
  call void @reserve_registers()
  %s0 = insertvalue { i32, double } poison, i32 %x, 0
  %s = insertvalue { i32, double } %s0, double %y, 1
  %three = shufflevector <4 x i16> %z, <4 x i16> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %bytes = bitcast i32 %x to <4 x i8>
  %all = call { i64, float, <3 x i16>, i1 } @aggregate({ i32, double } %s, <3 x i16> %three, <4 x i8> %bytes)
  %a = extractvalue { i64, float, <3 x i16>, i1 } %all, 0
  %f = extractvalue { i64, float, <3 x i16>, i1 } %all, 1
  %vector = extractvalue { i64, float, <3 x i16>, i1 } %all, 2
  %odd = extractvalue { i64, float, <3 x i16>, i1 } %all, 3
  %b = fptosi float %f to i64
  %last = extractelement <3 x i16> %vector, i32 2
  %c = zext i16 %last to i64
  %ab = add i64 %a, %b
  %sum = add i64 %ab, %c
  %r = select i1 %odd, i64 %sum, i64 0
  ret i64 %r
}

; The i64 is split between the last register and the stack.
; CASE
; WANT y + x[:, 15] + 1234 + 77 + 200 + (z * 8).astype(int).astype("u8")
define i64 @arguments_on_the_stack(<16 x i32> %x, i64 %y, double %z) {
  call void @reserve_registers()
  %r = call i64 @stack_arguments(<16 x i32> %x, <8 x i32> zeroinitializer, <4 x i32> zeroinitializer, i16 1234, i32 77, i64 %y, i8 200, double %z)
  ret i64 %r
}

; The callee overwrites its copy, and the caller's record stays as it was.
; CASE
; WANT 2 * x + y + 3
define i32 @a_record_by_value(i32 %x, i32 %y) {
  call void @reserve_registers()
  %record = alloca %record, align 8, addrspace(5)
  store %record zeroinitializer, ptr addrspace(5) %record
  %field = getelementptr %record, ptr addrspace(5) %record, i32 0, i32 2, i32 4
  store i32 %x, ptr addrspace(5) %field
  %a = call i32 @by_value(i32 %y, ptr addrspace(5) byval(%record) align 8 %record, i32 3)
  %b = load i32, ptr addrspace(5) %field
  %r = add i32 %a, %b
  ret i32 %r
}

; CASE
; WANT x
define i64 @a_record_returned(i64 %x) {
  call void @reserve_registers()
  %record = alloca %record, align 8, addrspace(5)
  call void @by_hidden_pointer(ptr addrspace(5) sret(%record) %record, i64 %x)
  %field = getelementptr %record, ptr addrspace(5) %record, i32 0, i32 1
  %r = load i64, ptr addrspace(5) %field
  ret i64 %r
}

; CASE
; WANT x
define i32 @a_result_too_long_for_registers(i32 %x) {
  call void @reserve_registers()
  %all = call [40 x i32] @long_result(i32 %x)
  %r = extractvalue [40 x i32] %all, 39
  ret i32 %r
}

; CASE
; WANT x + 5 + 7
define i32 @scalar_arguments(i32 %x) {
  call void @reserve_registers()
  %r = call i32 @in_registers(i32 inreg 5, i32 %x, i64 inreg 30064771072)
  ret i32 %r
}

; CASE
; WANT x.sum(1) + y.sum(1) + u.sum(1)
define i32 @saved_registers(<16 x i32> %x, <16 x i32> %y, <16 x i32> %u) {
  call void @reserve_registers()
  call void @overwrite_registers()
  %xy = add <16 x i32> %x, %y
  %all = add <16 x i32> %xy, %u
  %r = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %all)
  ret i32 %r
}

define internal i32 @square(i32 %a) noinline {
  %r = mul i32 %a, %a
  ret i32 %r
}

; CASE
; WANT where(x & 1, x * x + x, y)
define i32 @callback_for_some_lanes(i32 %x, i32 %y) {
entry:
  call void @reserve_registers()
  %odd = trunc i32 %x to i1
  br i1 %odd, label %then, label %join
then:
  %a = call i32 @call_back(ptr @square, i32 %x)
  br label %join
join:
  %r = phi i32 [ %a, %then ], [ %y, %entry ]
  ret i32 %r
}

; CASE block=40
; WANT i + 40 + 40
define i32 @implicit_inputs() {
  call void @reserve_registers()
  %r = call i32 @inputs()
  ret i32 %r
}

;--- library
%record = type { i8, i64, [5 x i32] }

define i32 @narrow(i1 zeroext %bit, i8 signext %byte, i16 zeroext %short, half %h, i1 %flag) {
  %a = zext i1 %bit to i32
  %b = sext i8 %byte to i32
  %c = zext i16 %short to i32
  %scaled = fmul half %h, 8.0
  %d = fptosi half %scaled to i32
  %e = select i1 %flag, i32 9, i32 0
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %r = add i32 %abcd, %e
  ret i32 %r
}

define signext i8 @narrow_result(i32 %a) {
  %r = trunc i32 %a to i8
  ret i8 %r
}

define { i64, float, <3 x i16>, i1 } @aggregate({ i32, double } %s, <3 x i16> %three, <4 x i8> %bytes) {
  %n = extractvalue { i32, double } %s, 0
  %d = extractvalue { i32, double } %s, 1
  %byte = extractelement <4 x i8> %bytes, i32 2
  %a = zext i32 %n to i64
  %b = zext i8 %byte to i64
  %sum = add i64 %a, %b
  %scaled = fmul double %d, 8.0
  %f = fptrunc double %scaled to float
  %odd = trunc i32 %n to i1
  %r0 = insertvalue { i64, float, <3 x i16>, i1 } poison, i64 %sum, 0
  %r1 = insertvalue { i64, float, <3 x i16>, i1 } %r0, float %f, 1
  %r2 = insertvalue { i64, float, <3 x i16>, i1 } %r1, <3 x i16> %three, 2
  %r = insertvalue { i64, float, <3 x i16>, i1 } %r2, i1 %odd, 3
  ret { i64, float, <3 x i16>, i1 } %r
}

define i64 @stack_arguments(<16 x i32> %vector, <8 x i32>, <4 x i32>, i16 %short, i32 %int, i64 %long, i8 %byte, double %d) {
  %last = extractelement <16 x i32> %vector, i32 15
  %a = zext i32 %last to i64
  %b = zext i16 %short to i64
  %c = zext i32 %int to i64
  %e = zext i8 %byte to i64
  %scaled = fmul double %d, 8.0
  %f = fptosi double %scaled to i64
  %ab = add i64 %a, %b
  %ce = add i64 %c, %e
  %fl = add i64 %f, %long
  %abce = add i64 %ab, %ce
  %r = add i64 %abce, %fl
  ret i64 %r
}

define i32 @by_value(i32 %a, ptr addrspace(5) byval(%record) align 8 %record, i32 %b) {
  %field = getelementptr %record, ptr addrspace(5) %record, i32 0, i32 2, i32 4
  %c = load i32, ptr addrspace(5) %field
  store volatile i32 0, ptr addrspace(5) %field
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

define void @by_hidden_pointer(ptr addrspace(5) sret(%record) %record, i64 %a) {
  %field = getelementptr %record, ptr addrspace(5) %record, i32 0, i32 1
  store i64 %a, ptr addrspace(5) %field
  ret void
}

define [40 x i32] @long_result(i32 %a) {
  %r = insertvalue [40 x i32] zeroinitializer, i32 %a, 39
  ret [40 x i32] %r
}

define i32 @in_registers(i32 inreg %a, i32 %b, i64 inreg %c) {
  %shifted = lshr i64 %c, 32
  %high = trunc i64 %shifted to i32
  %ab = add i32 %a, %b
  %r = add i32 %ab, %high
  ret i32 %r
}

; Both the registers that a callee must save and those that it need not.
define void @overwrite_registers() {
  %low = call <32 x i32> asm sideeffect "", "={v[0:31]},0"(<32 x i32> zeroinitializer)
  %middle = call <32 x i32> asm sideeffect "", "={v[32:63]},0"(<32 x i32> zeroinitializer)
  %high = call <32 x i32> asm sideeffect "", "={v[64:95]},0"(<32 x i32> zeroinitializer)
  call void asm sideeffect "", "{s[0:15]}"(<16 x i32> zeroinitializer)
  call void asm sideeffect "", "{s[36:51]}"(<16 x i32> zeroinitializer)
  call void asm sideeffect "", "{s[52:67]}"(<16 x i32> zeroinitializer)
  call void asm sideeffect "", "{s[68:83]}"(<16 x i32> zeroinitializer)
  call void asm sideeffect "", "{s[84:99]}"(<16 x i32> zeroinitializer)
  ret void
}

define i32 @call_back(ptr %f, i32 %a) {
  %b = call i32 %f(i32 %a)
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @inputs() {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.z()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %in_packet = getelementptr i8, ptr addrspace(4) %packet, i32 4
  %in_hidden = getelementptr i8, ptr addrspace(4) %hidden, i32 12
  %size = load i16, ptr addrspace(4) %in_packet
  %again = load i16, ptr addrspace(4) %in_hidden
  %sizes = add i16 %size, %again
  %a = zext i16 %sizes to i32
  %b = add i32 %item, %group
  %r = add i32 %a, %b
  ret i32 %r
}
