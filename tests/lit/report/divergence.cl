// A divergent branch or load has the chain back to its source, and a uniform one has no remark.
// RUN: %root/scripts/opencl-to-ir -g %s -o %t.ll
// RUN: swell report %t.ll | FileCheck %s --implicit-check-not=divergent-
// RUN: sed s/+wavefrontsize32// %t.ll | swell report - -mcpu=gfx900 | FileCheck %s --implicit-check-not=divergent-

// CHECK-LABEL: == through_a_load
kernel void through_a_load(global const int *in, global volatile int *out, int flag) {
  size_t lane = get_local_id(0);
  int value = in[lane];
  // CHECK: divergence.cl:[[#@LINE+5]]:{{[0-9]+}}: divergent-branch
  // CHECK: divergence.cl:[[#@LINE-2]]:{{[0-9]+}}: depends on this load
  // CHECK: divergence.cl:[[#@LINE-4]]:{{[0-9]+}}: depends on the work-item ID
  // CHECK: divergence.cl:[[#@LINE-4]]:{{[0-9]+}}: divergent-load
  // CHECK: divergence.cl:[[#@LINE-6]]:{{[0-9]+}}: depends on the work-item ID
  if (value > 7)
    out[0] = 1;
  out[1] = 2;
  if (flag)
    out[2] = 3;
}

// CHECK-LABEL: == through_a_join
kernel void through_a_join(global volatile int *out, int a, int b) {
  int chosen = a;
  if (atomic_inc(out) > 3) {
    out[1] = 1;
    chosen = b;
  }
  out[2] = 2;
  // CHECK: divergence.cl:[[#@LINE-5]]:{{[0-9]+}}: divergent-branch
  // CHECK: divergence.cl:[[#@LINE+3]]:{{[0-9]+}}: divergent-branch
  // CHECK: divergence.cl:[[#@LINE-7]]:{{[0-9]+}}: depends on which way each lane went here
  // CHECK: divergence.cl:[[#@LINE-8]]:{{[0-9]+}}: depends on this atomic
  if (chosen > 9)
    out[3] = 3;
}

// CHECK-LABEL: == through_a_loop
kernel void through_a_loop(global volatile int *out) {
  uint lane = get_local_id(0), state = 1;
  // CHECK: divergence.cl:[[#@LINE+3]]:{{[0-9]+}}: divergent-loop: {{.*}} [loop depth 1]
  // CHECK: divergence.cl:[[#@LINE-2]]:{{[0-9]+}}: depends on the work-item ID
  do
    state = state * 5 + 1;
  while (state < lane);
  // CHECK: divergence.cl:[[#@LINE+2]]:{{[0-9]+}}: divergent-branch
  // CHECK: divergence.cl:[[#@LINE-3]]:{{[0-9]+}}: depends on when each lane left this loop
  if (state & 8)
    out[0] = 1;
}
