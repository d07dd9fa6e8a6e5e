// Kernels for emulator_speed.py, each of which leans on one part of the emulator. `in` has 512 x 512
// dwords, each two halves from -1 to 1, and `out` a dword for each work-item.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define N 512
#define KERNEL(name) kernel void name(global const uint *in, global uint *out)
#define ID ((uint)get_global_id(0))
#define NTH(k) ((ID + (k) * 4096) % (N * N))

KERNEL(copy) { out[ID] += in[ID]; }

KERNEL(bytes) {
  uint sum = 0;
  for (uint k = 0; k < 64; ++k) sum += ((global const uchar *)in)[NTH(k) * 3];
  out[ID] = sum;
}

KERNEL(wide_loads) {
  uint4 sum = 0;
  for (uint k = 0; k < 64; ++k) sum += ((global const uint4 *)in)[NTH(k) / 4];
  out[ID] = sum.x ^ sum.y ^ sum.z ^ sum.w;
}

KERNEL(scratch) {
  volatile uint table[64];
  for (uint k = 0; k < 64; ++k) table[k] = ID * k;
  uint at = in[ID];
  for (uint k = 0; k < 64; ++k) at = table[at % 64] + k;
  out[ID] = at;
}

KERNEL(divide) {
  float x = as_half2(in[ID]).x, sum = 1;
  for (uint k = 1; k < 64; ++k) sum += (x + k) / sqrt(sum * sum + 1);
  out[ID] = as_uint(sum);
}

KERNEL(transcendentals) {
  float x = as_half2(in[ID]).x;
  for (uint k = 0; k < 32; ++k) x = native_sin(native_log(native_exp(x) + 1) * 3);
  out[ID] = as_uint(x);
}

KERNEL(halves) {
  half2 x = as_half2(in[ID]), sum = 0;
  for (uint k = 0; k < 64; ++k) sum = fma(sum, x, (half2)(0.25h)) - x.yx;
  out[ID] = as_uint(sum);
}

KERNEL(doubles) {
  double x = as_half2(in[ID]).x, sum = 1;
  for (uint k = 0; k < 32; ++k) sum = fma(sum, x, 0.5) / (2 - x);
  out[ID] = as_uint((float)sum);
}

KERNEL(shuffles) {
  uint x = in[ID];
  for (uint k = 0; k < 32; ++k) {
    x += __builtin_amdgcn_update_dpp(0u, x, 0x111, 15, 15, true);
    x ^= __builtin_amdgcn_ds_bpermute((ID ^ k) % 32 * 4, x) >> 3;
  }
  out[ID] = x;
}

KERNEL(histogram) {
  local uint bins[256];
  bins[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = 0; k < 16; ++k) atomic_inc(&bins[in[NTH(k)] % 256]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[get_local_id(0)], bins[get_local_id(0)]);
}

// Each wave makes tiles of 16 x 16 of A times B transposed, with matrix instructions.
KERNEL(product) {
  const uint lanes = __builtin_amdgcn_wavefrontsize(), lane = ID % lanes, tile = ID / lanes;
  if (tile >= N * N / 256) return;
  global const half *a = (global const half *)in + (tile / (N / 16) * 16 + lane % 16) * N;
  global const half *b = (global const half *)in + (N + tile % (N / 16) * 16 + lane % 16) * N;
#ifdef __GFX11__
  float8 sum = 0;
  for (uint k = 0; k < N / 16; ++k)
    sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(((global const half16 *)a)[k],
                                                     ((global const half16 *)b)[k], sum);
  ((global float8 *)out)[ID] = sum;
#else
  float4 sum = 0;
  for (uint k = lane / 16; k < N / 4; k += 4)
    sum = __builtin_amdgcn_mfma_f32_16x16x16f16(((global const half4 *)a)[k],
                                                ((global const half4 *)b)[k], sum, 0, 0, 0);
  ((global float4 *)out)[ID] = sum;
#endif
}
