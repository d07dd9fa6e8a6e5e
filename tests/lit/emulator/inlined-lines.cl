// A fault in inlined code names each call on the way to it, from DWARF 4 and 5.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{run} = llc-22 -mcpu=gfx1100 -filetype=obj k.ll -o k.o && ld.lld-22 -shared k.o -o k.so && \
// DEFINE:   not swell run k.so --kernel k --grid 1 --block 1 --arg null --arg i32:3 2>&1 | FileCheck %s
// RUN: %root/scripts/opencl-to-ir -gdwarf-5 %s -o k.ll && %{run}
// RUN: %root/scripts/opencl-to-ir -gdwarf-4 %s -o k.ll && %{run}
// RUN: %root/scripts/opencl-to-ir -gline-tables-only %s -o k.ll && %{run}

// CHECK: at {{.*}}inlined-lines.cl:[[@LINE+1]]:
static void put(global int *to, int value) { *to = value * value; }

static void fill(global int *to, int count) {
  for (int i = 0; i < count; ++i)
    // CHECK-SAME: , inlined at {{[^ ]*}}inlined-lines.cl:[[@LINE+1]]:5
    put(to + i * count, i);
}

kernel void other(global int *to) { fill(to, to[9]); }

kernel void k(global int *to, int count) {
  if (count > 100)
    fill(to + 1, count / 7);
  // CHECK-SAME: , inlined at {{[^ ]*}}inlined-lines.cl:[[@LINE+1]]:3
  fill(to, count);
}
