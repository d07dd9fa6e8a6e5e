; An atomic on the last bytes of a buffer works on a dword that overhangs it.
; RUN: rm -rf %t && mkdir %t && cd %t && %python -c "import numpy as n; n.save('x.npy', n.zeros(3, 'u2'))"
; DEFINE: %{run} = --grid 3 --block 2 --arg x.npy
; DEFINE: %{want} = %python -c "import numpy as n; assert n.load('arg0.npy').tolist() == [0, 0, 0x106]"
; RUN: swell compile -mcpu=gfx942 %s -o own.so
; RUN: swell run own.so --kernel narrow %{run} --arg i32:2 --out . && %{want}
; RUN: llc-22 -mcpu=gfx1100 -filetype=obj %s -o k.o && ld.lld-22 -shared k.o -o llc.so
; RUN: swell run llc.so --kernel narrow %{run} --arg i32:2 --out . && %{want}
; RUN: not swell run own.so --kernel narrow %{run} --arg i32:3 2>&1 | grep 'store out of bounds'
; RUN: not swell run own.so --kernel wide %{run} 2>&1 | grep 'store out of bounds'
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @narrow(ptr addrspace(1) %x, i32 %index) {
  %p = getelementptr i16, ptr addrspace(1) %x, i32 %index
  %sum = atomicrmw add ptr addrspace(1) %p, i16 1 monotonic
  %bits = atomicrmw or ptr addrspace(1) %p, i16 256 monotonic
  ret void
}

define amdgpu_kernel void @wide(ptr addrspace(1) %x) {
  %p = getelementptr i32, ptr addrspace(1) %x, i32 1
  %sum = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret void
}
