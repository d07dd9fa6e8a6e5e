kernel void k(global int* out, int index) {
  int twice = index * 2;
  out[index] = twice;
}

// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{clang} = clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -emit-llvm -x cl - < %s
// RUN: %{clang} -g -S -o k.ll && %{clang} -g -c -o k.bc && %{clang} -c -o plain.bc
// RUN: swell compile k.ll -o text.hsaco && swell compile k.bc -o bitcode.hsaco
// RUN: cmp text.hsaco bitcode.hsaco
// RUN: swell compile k.bc -c -o k.o && ld.lld -shared k.o -o linked.hsaco
// RUN: swell compile k.ll -S -o - | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -o assembled.o
// RUN: ld.lld -shared assembled.o -o assembled.hsaco
// RUN: llvm-dwarfdump --verify --quiet text.hsaco k.o linked.hsaco assembled.o assembled.hsaco
// RUN: llvm-objdump -dl text.hsaco | FileCheck %s --check-prefix=LISTING
// LISTING:      <stdin>:3
// LISTING:      global_store

// Debug information changes no code, and without it there is no table.
// RUN: swell compile plain.bc -c -o plain.o
// RUN: llvm-objcopy -O binary -j .text plain.o plain.text && llvm-objcopy -O binary -j .text k.o k.text
// RUN: cmp plain.text k.text
// RUN: llvm-readelf -S plain.o | not grep debug

// RUN: llc -mcpu=gfx1100 -filetype=obj k.bc -o llc.o && ld.lld -shared llc.o -o llc.hsaco
// RUN: %python -c "import numpy; numpy.save('out.npy', numpy.zeros(4, 'i4'))"
// RUN: for file in k.bc text.hsaco linked.hsaco assembled.hsaco llc.hsaco; do \
// RUN:   not swell run $file --kernel k --grid 1 --block 1 --arg out.npy --arg i32:1000 2>&1 | FileCheck %s; \
// RUN: done
// CHECK: (k+0x{{[0-9a-f]+}}) at <stdin>:3:14{{(, inlined at .*)?}}: global_store_b32
