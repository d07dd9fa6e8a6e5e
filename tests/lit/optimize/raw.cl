// What clang emits before any LLVM pass compiles as well as what its optimiser leaves.
// RUN: %root/scripts/opencl-to-ir %s -Xclang -disable-llvm-passes -o %t.ll
// RUN: swell compile -verify-machineinstrs -S %t.ll -o - | FileCheck %s \
// RUN:   --implicit-check-not='{{(scratch|flat)_(load|store)|s_swappc}}'
// RUN: swell compile --verify-each %t.ll -o %t.hsaco

typedef struct {
  global const float *data;
  float weights[2][3];
  bool negates;
} Filter;

static float weigh(const Filter *filter, int row, int column) {
  float product = filter->weights[row][column] * filter->data[3 * row + column];
  return filter->negates ? -product : product;
}

// Nested aggregates and their copies become values, and the weights fold.
// CHECK-LABEL: {{^}}aggregates:
// CHECK-NOT: branch
// CHECK: s_endpgm
kernel void aggregates(global float *out, global const float *in) {
  Filter first = {in + 6 * get_local_id(0), {{1, 2, 3}, {4, 5, 6}}, true}, second = first;
  float sum = 0;
  for (int row = 0; row < 2; ++row)
    for (int column = 0; column < 3; ++column)
      sum += weigh(&second, row, column);
  out[get_local_id(0)] = sum;
}

// The inner count follows from the outer counter, and neither counter steps by addition.
// CHECK-LABEL: {{^}}triangle:
// CHECK-NOT: branch
// CHECK-COUNT-6: global_store_b32
// CHECK-NOT: {{branch|global_store}}
// CHECK: s_endpgm
kernel void triangle(volatile global uint *out) {
  for (uint size = 2; size <= 8; size *= 2)
    for (uint stride = size / 2; stride; stride /= 2)
      *out = size + stride;
}

// A loop that leaves early through a scope's cleanup still unrolls, so its array is in registers.
// CHECK-LABEL: {{^}}early_exit:
// CHECK-COUNT-4: global_store_b32
// CHECK: s_endpgm
kernel void early_exit(global int *out, int limit) {
  int squares[4];
  for (int i = 0; i < 4; ++i)
    squares[i] = (limit + i) * limit;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    int at = 64 * i + get_local_id(0);
    if (at > limit)
      return;
    out[at] = squares[i];
  }
}

// The sum is loaded before the loop and stored after it, and several iterations' loads go together.
// CHECK-LABEL: {{^}}accumulator:
// CHECK-COUNT-4: global_load_b32
// CHECK-NOT: global_store
// CHECK: s_cbranch_scc
// CHECK-NEXT: {{^}}.LBB
// CHECK: global_store_b32
kernel void accumulator(global float *restrict out, global const float *restrict in, int count) {
  for (int i = 0; i < count; ++i)
    out[get_local_id(0)] += in[64 * i + get_local_id(0)];
}

// One load serves both sides of the loop, since the loop stores another type.
// CHECK-LABEL: {{^}}across_loop:
// CHECK: global_load_b32
// CHECK-NOT: global_load
// CHECK: s_endpgm
kernel void across_loop(global int *out, global float *scale, int count) {
  float before = scale[get_local_id(0)];
  for (int i = 0; i < count; ++i)
    out[i] = before;
  scale[64 + get_local_id(0)] = scale[get_local_id(0)] * 2;
}

// CHECK-LABEL: {{^}}dead_store:
// CHECK: global_store_b32
// CHECK-NOT: global_store
// CHECK: s_endpgm
kernel void dead_store(global int *out, int value) {
  *out = 0;
  *out += value;
}

// A stride that doubles is a power of two, so nothing divides.
// CHECK-LABEL: {{^}}doubling:
// CHECK-NOT: v_rcp
// CHECK: s_endpgm
kernel void doubling(global uint *out, uint count) {
  for (uint stride = 1; stride < count; stride *= 2)
    out[stride] = (uint)get_local_id(0) % (2 * stride);
}

// CHECK-LABEL: {{^}}either_load:
// CHECK: global_load_b32
// CHECK-NOT: global_load
// CHECK: s_endpgm
kernel void either_load(global int *out, global const int *edge, global const int *inner) {
  uint i = get_local_id(0);
  out[i] = i < 4 ? edge[i] : inner[i];
}
