; An available_externally body is used when optimising, as a weak definition. One that nothing
; calls, and every one at -O0, is only a declaration.
; RUN: llvm-as %s -o %t.bc
; RUN: swell compile -mcpu=gfx1100 %s -o %t.hsaco && swell compile -mcpu=gfx1100 %t.bc -o - | cmp %t.hsaco -
; RUN: %python -c "import numpy; numpy.save('%t.npy', numpy.zeros(1, 'i4'))"
; RUN: swell run %t.hsaco --kernel k --grid 1 --block 1 --arg %t.npy --out %t.out
; RUN: %python -c "import numpy; assert numpy.load('%t.out/arg0.npy')[0] == 7"
; RUN: swell compile -mcpu=gfx1100 -O0 -c %s -o - | llvm-nm - | FileCheck %s --implicit-check-not=unused
; CHECK: U seven

$k = comdat any

define available_externally i32 @seven() {
  ret i32 7
}

define available_externally fp128 @unused(fp128 %x) {
  ret fp128 %x
}

define weak_odr amdgpu_kernel void @k(ptr addrspace(1) %out) comdat {
  %x = call i32 @seven()
  store i32 %x, ptr addrspace(1) %out
  ret void
}
