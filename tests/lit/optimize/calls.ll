; Which functions are inlined, which are left out, and what those that stay learn from their calls.
; RUN: swell compile -mcpu=gfx1100 -verify-machineinstrs -S %s -o - | FileCheck %s \
; RUN:   --implicit-check-not=folds_away --implicit-check-not=unused_copy
; RUN: swell compile -mcpu=gfx1100 %s -o %t.hsaco && llvm-readelf -s %t.hsaco | not grep unused_weak
; RUN: swell compile -mcpu=gfx1100 -c %s -o %t.o && llvm-readelf -s %t.o | grep unused_weak
; RUN: swell compile -mcpu=gfx1100 -O0 -S %s -o - | grep ^unused_copy:
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison

; Its size is that of what is left.
define linkonce_odr i32 @folds_away(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [%x, %entry], [%more, %loop]
  %more = add i32 %sum, 2
  %next = add i32 %i, 1
  %stays = icmp ult i32 %next, 100
  br i1 %stays, label %loop, label %done
done:
  ret i32 %more
}

define linkonce_odr void @unused_copy() {
  ret void
}

define weak hidden void @unused_weak() {
  ret void
}

; Another definition may replace it.
; CHECK-LABEL: {{^}}replaceable:
define weak i32 @replaceable() {
  ret i32 1
}

; Every call gives it an LDS pointer and 8.
; CHECK-LABEL: {{^}}kept:
; CHECK-NOT: flat_
; CHECK: ds_store_b32 {{.*}} offset:32
define internal void @kept(ptr %p, i32 %index, i32 %value) noinline {
  %at = getelementptr inbounds nuw i32, ptr %p, i32 %index
  store i32 %value, ptr %at
  ret void
}

; CHECK-LABEL: {{^}}k:
; CHECK-DAG: 0x190
; CHECK-DAG: replaceable@
; CHECK-COUNT-3: s_swappc_b64
define amdgpu_kernel void @k(i32 %x) {
  %a = call i32 @folds_away(i32 %x)
  %b = call i32 @folds_away(i32 %a)
  %c = call i32 @replaceable()
  %tile = addrspacecast ptr addrspace(3) @tile to ptr
  %row = getelementptr inbounds i32, ptr %tile, i32 %x
  call void @kept(ptr %tile, i32 8, i32 %b)
  call void @kept(ptr %row, i32 8, i32 %c)
  ret void
}

; A copy that stays is this object's own, also in a compile that resumes from MIR.
; RUN: env WITHOUT_LLC=1 sh %S/../mir/Inputs/resume.sh %s %t.resumed
; CHECK-NOT: .weak own_copy
; CHECK: {{^}}own_copy:
define linkonce_odr hidden i32 @own_copy(i32 %x, i32 %y) noinline {
  %r = mul i32 %x, %y
  ret i32 %r
}

define amdgpu_kernel void @calls_own_copy(ptr addrspace(1) %out, i32 %x) {
  %r = call i32 @own_copy(i32 %x, i32 77)
  store i32 %r, ptr addrspace(1) %out
  ret void
}
