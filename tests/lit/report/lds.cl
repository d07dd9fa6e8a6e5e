// An LDS limit is blamed on the largest variable, and the saving that it asks for is exact.
// RUN: %root/scripts/opencl-to-ir -g -DWORDS=10000 %s -o %t.ll
// RUN: swell report %t.ll | FileCheck %s
// RUN: %root/scripts/opencl-to-ir -DWORDS=8128 %s -o %t.enough.ll
// RUN: swell report %t.enough.ll | FileCheck %s --check-prefix=ENOUGH
// RUN: swell report %t.enough.ll --lds 4 | FileCheck %s --check-prefix=DYNAMIC
// RUN: not swell report %t.enough.ll --lds 40000 2>&1 | FileCheck %s --check-prefix=TOO-MUCH

// Linking keeps the lines, and what the IR says of variables leaves the object as bitcode gives it.
// RUN: echo > %t.empty.ll
// RUN: swell report %t.ll --link-library %t.empty.ll | FileCheck %s
// RUN: llvm-as %t.ll -o %t.bc
// RUN: swell compile %t.ll -o %t.text.hsaco
// RUN: swell compile %t.bc -o %t.bitcode.hsaco
// RUN: cmp %t.text.hsaco %t.bitcode.hsaco

// A WGP has 128 KiB and four SIMDs, and a group of 256 is eight waves.
// CHECK: 40256 0 6/16 LDS tiles
// ENOUGH: 32768 0 8/16 LDS tiles
// ENOUGH: enough.ll:{{[0-9]+}}: occupancy-lds
// ENOUGH-NEXT: | @tiles.large = internal
// DYNAMIC: 32768 0 6/16 LDS tiles
// DYNAMIC: 4 fewer would allow 8
// DYNAMIC: 4 bytes of dynamic LDS
// TOO-MUCH: error: the kernel 'tiles' cannot run: with its dynamic LDS it needs 72768 bytes
kernel void tiles(global int *data) {
  local int small[64];
  // CHECK: lds.cl:[[#@LINE+3]]: occupancy-lds: 40256 bytes of LDS for 256 work-items allow 6 of 16 waves on a SIMD; 7488 fewer would allow 8
  // CHECK: lds.cl:[[#@LINE+2]]: 40000 bytes for 'tiles.large'
  // CHECK: lds.cl:[[#@LINE-3]]: 256 bytes for 'tiles.small'
  local int large[WORDS];
  small[data[0]] = large[data[1]] = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  data[0] = small[data[2]] + large[data[3]];
}
