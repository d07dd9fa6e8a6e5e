; Each verdict of swell diff, on builds that are made to differ by editing the IR.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %s -o a.o && ld.lld -shared a.o -o a.so
; RUN: swell diff a.so %s > same.txt && FileCheck %s --check-prefix=SAME < same.txt
; RUN: swell diff a.so %s | diff - same.txt

; SAME: modes: equal on {{[0-9]+}} inputs, which ran 100% of
; SAME-NEXT: finds: equal on {{[0-9]+}} inputs, which ran 100% of
; SAME-NEXT: silent: not compared: it stored nothing
; SAME-NEXT: fused: equal
; SAME-NEXT: strict: equal
; SAME-NEXT: compares: equal
; SAME-NEXT: racy: equal
; SAME-NEXT: races with itself on {{[1-9][0-9]*}} of {{[0-9]+}} inputs: offset 0 of argument 0 has a store
; SAME-NEXT: 6 equal, 0 different, 1 not compared

; A fault behind a comparison with an unlikely constant is found.
; RUN: sed 's/mul i32 %x, 3$/mul i32 %x, 5/' %s > b.ll
; RUN: not swell diff a.so b.ll --kernel modes | FileCheck %s --check-prefix=MODE
; MODE: modes: differs
; MODE-NEXT: dwords, the first at offset {{[0-9]+}} of argument 0
; MODE-NEXT: A: 0x
; MODE-NEXT: B: 0x
; MODE-NEXT: in A, from a store by work-group 0, {{.*}}: global_store_b32
; MODE-NEXT: in B, from a store
; MODE-NEXT: input: grid {{.*}}, 4242)

; So is one in a kernel that stores only if its hash matches.
; RUN: sed 's/product, 77$/product, 78/' %s > b.ll
; RUN: not swell diff a.so b.ll --kernel finds | FileCheck %s --check-prefix=HASH
; HASH: finds: differs

; Fusing is allowed where the flags say so, and nowhere else.
; RUN: sed 's/fmul float/fmul contract float/; s/fadd float/fadd contract float/' %s > b.ll
; RUN: swell compile b.ll -mcpu=gfx1100 -o fused.so
; RUN: not swell diff a.so fused.so --ir %s --kernel strict | FileCheck %s --check-prefix=STRICT
; STRICT: strict: differs
; RUN: swell diff a.so fused.so --kernel strict --allow contract | FileCheck %s --check-prefix=LOOSE
; RUN: sed 's/ contract float/ float/' %s > b.ll && swell compile b.ll -mcpu=gfx1100 -o unfused.so
; RUN: swell diff a.so unfused.so --ir %s --kernel fused | FileCheck %s --check-prefix=LOOSE
; LOOSE: equal {{.*}} within what the float flags allow

; The flags do not excuse a constant that is wrong in its fourth digit.
; RUN: sed 's/product, 1.0$/product, 1.0009765625/' %s > b.ll
; RUN: not swell diff a.so b.ll --kernel fused | FileCheck %s --check-prefix=WRONG
; WRONG: fused: differs

; Under nnan a comparison may take a loaded NaN either way.
; RUN: sed 's/fcmp nnan olt/fcmp ult/' %s > b.ll && swell compile b.ll -mcpu=gfx1100 -o unordered.so
; RUN: swell diff a.so unordered.so --ir %s --kernel compares | FileCheck %s --check-prefix=POISON
; POISON: compares: equal {{.*}} undefined through poison
; RUN: not swell diff a.so unordered.so --kernel compares

; RUN: sed 's/@silent/@other/' %s > b.ll && not swell diff a.so b.ll --tries 1 | FileCheck %s --check-prefix=NAMES
; NAMES: silent: differs
; NAMES-NEXT: only A has it
; RUN: not swell diff a.o %s 2>&1 | FileCheck %s --check-prefix=UNLINKED
; UNLINKED: a.o: error: the code object is not loadable

; RUN: swell compile %s -mcpu=gfx942 -o plain.so
; RUN: swell compile %s -mcpu=gfx942 -o verified.so --verify-each 2>&1 | FileCheck %s --check-prefix=EACH
; RUN: cmp plain.so verified.so
; EACH: modes: unchanged on {{[1-4]}} inputs by the {{[0-9]+}} passes after 'read'
; EACH: silent: not run: it stored nothing
; EACH: fused: unchanged

define amdgpu_kernel void @modes(ptr addrspace(1) %data, i32 %count, i32 %mode) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %at = call ptr addrspace(1) @element(ptr addrspace(1) %data)
  %inside = icmp ult i32 %item, %count
  br i1 %inside, label %work, label %done
work:
  %x = load i32, ptr addrspace(1) %at
  %rare = icmp eq i32 %mode, 4242
  br i1 %rare, label %triple, label %step
triple:
  %tripled = mul i32 %x, 3
  store volatile i32 %tripled, ptr addrspace(1) %at
  br label %done
step:
  %stepped = add i32 %x, 1
  store i32 %stepped, ptr addrspace(1) %at
  br label %done
done:
  ret void
}

define amdgpu_kernel void @finds(ptr addrspace(1) %out, ptr addrspace(1) %words, ptr addrspace(1) %digest) {
  %word = load i32, ptr addrspace(1) %words
  %odd = or i32 %word, 1
  %product = mul i32 %odd, 2654435761
  %hash = xor i32 %product, 77
  %turned = call i32 @llvm.bitreverse.i32(i32 %hash)
  %sum = add i32 %turned, %word
  %wanted = load i32, ptr addrspace(1) %digest
  %found = icmp eq i32 %sum, %wanted
  br i1 %found, label %mark, label %done
mark:
  %old = atomicrmw xchg ptr addrspace(1) %out, i32 99 monotonic
  br label %done
done:
  ret void
}

define amdgpu_kernel void @silent(ptr addrspace(1) %out) {
  ret void
}

define amdgpu_kernel void @fused(ptr addrspace(1) %data) {
  %at = call ptr addrspace(1) @element(ptr addrspace(1) %data)
  %x = load float, ptr addrspace(1) %at
  %product = fmul contract float %x, %x
  %sum = fadd contract float %product, 1.0
  store float %sum, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @strict(ptr addrspace(1) %data) {
  %at = call ptr addrspace(1) @element(ptr addrspace(1) %data)
  %x = load float, ptr addrspace(1) %at
  %product = fmul float %x, %x
  %sum = fadd float %product, %x
  store float %sum, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @compares(ptr addrspace(1) %data) {
  %at = call ptr addrspace(1) @element(ptr addrspace(1) %data)
  %bits = load i32, ptr addrspace(1) %at
  %often.nan = or i32 %bits, 2130706432
  %x = bitcast i32 %often.nan to float
  %less = fcmp nnan olt float %x, 0.5
  %answer = select i1 %less, i32 7, i32 9
  store i32 %answer, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @racy(ptr addrspace(1) %out) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %value = add i32 %group, 100
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define internal ptr addrspace(1) @element(ptr addrspace(1) %data) alwaysinline {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = shl i32 %group, 10
  %index = add i32 %first, %item
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %index
  ret ptr addrspace(1) %at
}
