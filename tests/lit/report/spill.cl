// A spill is blamed on the line whose values were spilled, and the limit on what set it.
// RUN: %root/scripts/opencl-to-ir -g %s -o %t.ll
// RUN: swell report %t.ll --kernel spills | FileCheck %s
// RUN: swell report %t.ll --kernel capped | FileCheck %s --check-prefix=CAPPED
// RUN: swell report %t.ll --kernel roomy | FileCheck %s --check-prefix=ROOMY

#define N 150
#define BODY                                                                                       \
  float v[N];                                                                                      \
  _Pragma("unroll") for (int k = 0; k < N; k++) v[k] = data[get_local_id(0) + 1024 * k];           \
  _Pragma("nounroll") for (int round = 0; round < rounds; round++)                                 \
      _Pragma("unroll") for (int k = 0; k < N; k++) v[k] += v[(k + 1) % N];                        \
  _Pragma("unroll") for (int k = 0; k < N; k++) data[get_local_id(0) + 1024 * k] = v[k];

// CHECK: [[#VGPRS:]] {{ *[0-9]+ +}}[[#SPILLED:]]v 0s {{.*}} spills
// CHECK: == spills
// CHECK-EMPTY:
// CHECK-NEXT: spill.cl:{{[0-9:]+}} vgpr-pressure: [[#LIVE:]] VGPRs are live here and the limit is [[#VGPRS]], which spills [[#SPILLED]]
// CHECK: Try: Work-groups of up to 1024 set the limit; at 256 there would be 256.
// CHECK-SAME: Keep [[#LIVE - VGPRS]] fewer live
__attribute__((reqd_work_group_size(1024, 1, 1))) kernel void spills(global float *data, int rounds) {
  float v[N + 60];
#pragma unroll
  for (int k = 0; k < N + 60; k++)
    v[k] = data[get_local_id(0) + 1024 * k];
#pragma nounroll
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int k = 0; k < N + 60; k++)
      // CHECK: spill.cl:[[#@LINE+3]]:{{[0-9]+}}: spill: {{[0-9]+}} VGPRs computed here are spilled to scratch, {{.*}} [loop depth 1]
      // CHECK-NEXT: | v[k] += v
      // CHECK: reloads here, at loop depth 1
      v[k] += v[(k + 1) % (N + 60)];
  }
#pragma unroll
  for (int k = 0; k < N + 60; k++)
    data[get_local_id(0) + 1024 * k] = v[k];
}

// CAPPED: vgpr-pressure: {{.*}} the limit is 96
// CAPPED: Try: "amdgpu-waves-per-eu" sets the limit, by asking for 16 waves; without it there would be 256.
__attribute__((amdgpu_waves_per_eu(16))) kernel void capped(global float *data, int rounds) { BODY }

// On gfx1100, 168 VGPRs allow 9 waves and 144 allow 10.
// ROOMY: [[#USED:]] {{ *[0-9]+ +}}0v 0s {{.*}} 9/16 VGPRs roomy
// ROOMY: spill.cl:[[#@LINE+3]]:{{[0-9]+}}: occupancy-vgprs: [[#USED]] VGPRs allow 9 of 16 waves on a SIMD; [[#USED - 144]] fewer would allow 10.
// ROOMY: spill.cl:[[#@LINE+2]]:{{[0-9]+}}: 1{{[0-9][0-9]}} VGPRs for values computed here
// ROOMY: amdgpu_waves_per_eu(10)
kernel void roomy(global float *data, int rounds) { BODY }
