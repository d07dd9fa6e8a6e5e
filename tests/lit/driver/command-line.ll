; The commands, their flags and their defaults.
; RUN: rm -rf %t && mkdir %t && cd %t && cp %s k.ll

; Each kind of output, under its default name.
; RUN: swell compile k.ll && llvm-readelf -h k.hsaco | FileCheck %s --check-prefix=LOADABLE
; RUN: swell compile k.ll -c && llvm-readelf -h k.o | FileCheck %s --check-prefix=RELOCATABLE
; RUN: swell compile k.ll -S && FileCheck %s --check-prefix=ASSEMBLY < k.s
; LOADABLE: ABI Version: 4
; LOADABLE: Type: DYN
; LOADABLE: gfx1100
; RELOCATABLE: Type: REL
; ASSEMBLY: .amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
; ASSEMBLY: {{^}}k:
; ASSEMBLY: global_store_b32
; ASSEMBLY: s_endpgm
; ASSEMBLY: .amdhsa_wavefront_size32 1

; llvm-mc makes the same code and descriptor of the assembly.
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj k.s -o mc.o
; RUN: llvm-readelf -x .text -x .rodata k.o > ours && llvm-readelf -x .text -x .rodata mc.o | diff ours -

; llc's spelling, the standard streams, and the flags that choose among LLVM's selectors.
; RUN: swell llc < k.ll | cmp - k.s
; RUN: swell-llc -mtriple=amdgcn-amd-amdhsa -march=amdgcn -mcpu=gfx1100 -O3 -filetype=obj k.ll -o - | cmp - k.o
; RUN: swell llc -global-isel -global-isel-abort=1 -new-reg-bank-select -mattr=-real-true16 k.ll -o - | cmp - k.s
; RUN: swell llc -filetype=null k.ll -o nothing && not test -e nothing
; RUN: swell compile - -o - < k.ll | cmp - k.hsaco

; RUN: swell compile k.ll --amdhsa-code-object-version=5 -o - | llvm-readelf -h - | FileCheck %s --check-prefix=V5
; V5: ABI Version: 3
; RUN: swell compile k.ll -S -mattr=+cumode -o - | FileCheck %s --check-prefix=CU
; CU: .amdhsa_workgroup_processor_mode 0

; Line ends, a byte-order mark, tabs and the final newline change nothing.
; RUN: sed 's/$/\r/' k.ll | swell compile - | cmp - k.hsaco
; RUN: tr '\n' '\r' < k.ll | swell compile - | cmp - k.hsaco
; RUN: printf '\357\273\277' | cat - k.ll | swell compile - | cmp - k.hsaco
; RUN: tr ' ' '\t' < k.ll | head -c -1 | swell compile - | cmp - k.hsaco

; RUN: swell compile k.ll -print-after=legalizer -time-passes 2>&1 | FileCheck %s --check-prefix=TRACE
; TRACE: IR Dump After legalizer
; TRACE: G_STORE
; TRACE: ms {{.*}} regalloc

; `swell run` takes IR too.
; RUN: %python -c "import numpy; numpy.save('a.npy', numpy.zeros(3, 'i4'))"
; RUN: swell run k.ll --kernel k --grid 1 --block 3 --arg a.npy --arg i32:-4 --out .
; RUN: %python -c "import numpy; assert numpy.load('arg0.npy').tolist() == [0, -4, -8]"

; RUN: swell targets | FileCheck %s --check-prefix=TARGETS
; TARGETS: gfx1100: wave32
; RUN: swell --help | FileCheck %s --check-prefix=HELP
; HELP-DAG: compile
; HELP-DAG: llc
; HELP-DAG: run
; HELP-DAG: targets
; RUN: swell --version | grep -E '^swell [0-9]+\.[0-9]+'

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %factor) "target-cpu"="gfx1100" {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %i
  %product = mul i32 %i, %factor
  store i32 %product, ptr addrspace(1) %p
  ret void
}
