; A write that fails or is interrupted leaves the old file, and nothing partial.
; RUN: rm -rf %t && mkdir %t && cd %t && echo old > out && ln -s out link
; DEFINE: %{refused} = sh %S/Inputs/refused.sh 1

; To a writer, a limit on the size of files is a disk that fills part way.
; RUN: (ulimit -f 1; %{refused} swell compile %s -mcpu=gfx1100 -o out) | grep "cannot write 'out'"
; RUN: (ulimit -f 1; %{refused} swell compile %s -mcpu=gfx1100 -o link) | grep "cannot write 'link'"
; RUN: grep -x old out
; RUN: %{refused} swell compile %s -mcpu=gfx1100 -o /dev/full | grep 'No space left'
; RUN: not swell compile %s -mcpu=gfx1100 -o - > /dev/full

; A link stays a link.
; RUN: swell compile %s -mcpu=gfx1100 -o link && test -L link && grep -q ELF out

; RUN: %python %S/Inputs/interrupt.py

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}
