; Line ends, a byte-order mark, tabs and the final newline change nothing in MIR.
; RUN: rm -rf %t && mkdir %t && cd %t
; DEFINE: %{same} = swell compile -mcpu=gfx1100 -x mir - | cmp - k.hsaco
; RUN: swell llc -mcpu=gfx1100 -stop-after=instruction-select %s -o k.mir
; RUN: swell compile -mcpu=gfx1100 k.mir

; RUN: sed 's/$/\r/' k.mir | %{same}
; RUN: (printf '\357\273\277'; cat k.mir) | %{same}
; RUN: head -c -1 k.mir | %{same}
; RUN: head -n -1 k.mir | head -c -1 | %{same}
; RUN: sed 's/$/\r/' k.mir | head -c -1 | %{same}

; Tabs between words, at the ends of lines, and after the indentation that YAML needs.
; RUN: sed 's/\([^ ]\) /\1\t/g; s/^  -\t/  - /' k.mir | %{same}
; RUN: sed 's/.$/&\t/' k.mir | %{same}
; RUN: sed '/^body/,$s/^    /  \t/' k.mir | %{same}

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %is.in = icmp ult i32 %item, %n
  br i1 %is.in, label %then, label %end
then:
  store i32 %item, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
