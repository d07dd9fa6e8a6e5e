// Each array that stays in scratch has its reason, on the line that is the reason.
// RUN: %root/scripts/opencl-to-ir -g -mllvm -disable-promote-alloca-to-vector %s -o %t.ll
// RUN: swell report %t.ll | FileCheck %s --implicit-check-not=scratch-array
// RUN: swell report %t.ll -O0 --kernel fits | FileCheck %s --check-prefix=O0

// CHECK-LABEL: == indexed
kernel void indexed(global int *data, int at) {
  int table[64];
#pragma unroll
  for (int k = 0; k < 64; k++)
    table[k] = data[k];
  // CHECK: scratch.cl:[[#@LINE+3]]:{{[0-9]+}}: scratch-array: an object of 256 bytes stays in scratch: it has a variable index here, and its 64 parts are more than the 32
  // CHECK-NEXT: | data[0] = table[at];
  // CHECK: alloca [64 x i32]
  data[0] = table[at];
}

// CHECK-LABEL: == often
kernel void often(global int *data) {
  int table[24];
#pragma unroll
  for (int k = 0; k < 24; k++)
    table[k] = data[k];
  // CHECK: scratch.cl:[[#@LINE+1]]:{{[0-9]+}}: scratch-array: an object of 96 bytes {{.*}} here and in 5 other accesses
  int at = table[data[24]];
  data[0] = table[table[table[table[table[at]]]]];
}

__attribute__((noinline)) void fill(int *out, int value) { out[value & 1] = value; }

// CHECK-LABEL: == escapes
kernel void escapes(global int *data) {
  int pair[2] = {0, 0};
  // CHECK: scratch.cl:[[#@LINE+1]]:{{[0-9]+}}: scratch-array: an object of 8 bytes {{.*}} its address is used here
  fill(pair, data[0]);
  data[0] = pair[0] - pair[1];
}

// O0: scratch-array: an object of 32 bytes stays in scratch: nothing is promoted without optimisation
kernel void fits(global int *data, int at) {
  int table[8];
#pragma unroll
  for (int k = 0; k < 8; k++)
    table[k] = data[k];
  data[0] = table[at];
}
