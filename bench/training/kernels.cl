// What the release build is tuned on: the kinds of code that real kernels are made of. It is only
// ever compiled. `bench/training/refresh` writes the IR files.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define LANE __builtin_amdgcn_workitem_id_x()
#define X ((int)(__builtin_amdgcn_workgroup_id_x() * 16 + LANE))
#define Y ((int)(__builtin_amdgcn_workgroup_id_y() * 16 + __builtin_amdgcn_workitem_id_y()))
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define UNROLL _Pragma("unroll")
#define KERNEL kernel __attribute__((reqd_work_group_size(256, 1, 1))) void

static void synchronise(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#if defined(MATRIX)
typedef __attribute__((ext_vector_type(16))) _Float16 halves;
typedef __attribute__((ext_vector_type(4))) _Float16 fewHalves;

KERNEL tile(global const uint4* in, global uchar4* out, int depth, int stride) {
  local ushort shared[4096];
  float16 sums[2] = {0};
  for (int start = 0; start < depth; start += 32) {
    UNROLL for (int i = 0; i < 2; ++i)
      ((local uint4*)shared)[LANE ^ i * 264] = start + i < depth ? in[(start + i) * stride + LANE] : 0;
    synchronise();
    UNROLL for (int k = 0; k < 4; ++k) {
      ushort16 a = ((local ushort16*)shared)[LANE / 4 ^ k], b;
      UNROLL for (int i = 0; i < 16; ++i) b[i] = shared[LANE % 32 + 64 * i + 1024 * k];
#if MATRIX == 11
      sums[k % 2].lo = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(
          __builtin_astype(a, halves), __builtin_astype(b, halves), sums[k % 2].lo);
#else
      sums[k % 2] = __builtin_amdgcn_mfma_f32_32x32x8f16(__builtin_astype(a.lo.lo, fewHalves),
          __builtin_astype(b.lo.lo, fewHalves), sums[k % 2], 0, 0, 0);
#endif
    }
  }
  UNROLL for (int i = 0; i < 4; ++i) {
    half2 pair = (half2)(sums[0][i], sums[1][i]) * (half2)(sums[0][i + 4]);
    out[i * stride + LANE] = __builtin_astype(pair, uchar4).wxzy + (uchar4)(i, 1, 2, LANE);
  }
}
#elif defined(IMAGES)
float4 sample(int, float, float, int8, int4, bool, int, int) __asm("llvm.amdgcn.image.sample.lz.2d.v4f32.f32.v8i32.v4i32");
void put(float4, int, int, int, int8, int, int) __asm("llvm.amdgcn.image.store.2d.v4f32.i32.v8i32");

kernel void blur(constant int8* in, constant int8* out, int width, int height, constant double* weights) {
  int x = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + LANE;
  if (x >= width || Y >= height)
    return;
  double3 sum = 0;
  UNROLL for (int i = 0; i < 3; ++i) {
    float4 pixel = sample(15, x + i, Y, *in, (int4)(0x1000b092, 0xfff000, 0x20000000, 1 << 30), 0, 0, 0);
    sum += __builtin_convertvector(pixel.xyz, double3) * weights[i];
  }
  int exponent;
  __asm("v_bfi_b32 %0, %1, %2, %3" : "=v"(exponent) : "v"(x), "v"(width), "v"(height));
  put((float4)(sum.x, __builtin_logf(sum.y), __builtin_expf(sum.z), __builtin_ldexpf(x, exponent)), 15, x, Y, *out, 0, 0);
}
#elif defined(TILES)
KERNEL normalise(global half* in, global float* out, int columns, float epsilon) {
  local float partial[8];
  __amdgpu_buffer_rsrc_t buffer = __builtin_amdgcn_make_buffer_rsrc(in, 0, 1 << 30, 0x27000);
  float8 values[2];
  float sum = 0;
  UNROLL for (int i = 0; i < 2; ++i) {
    int column = LANE * 8 + i * 2048;
    uint4 bits = __builtin_amdgcn_raw_buffer_load_b128(buffer, column < columns ? column * 2 : 1 << 31, 0, 0);
    values[i] = __builtin_convertvector(__builtin_astype(bits, half8), float8);
    UNROLL for (int k = 0; k < 8; ++k) sum += values[i][k] * values[i][k];
  }
  sum += __builtin_astype(__builtin_amdgcn_update_dpp(0, __builtin_astype(sum, int), 0x118, 15, 15, true), float);
  sum += __builtin_astype(__builtin_amdgcn_update_dpp(0, __builtin_astype(sum, int), 0x114, 15, 15, true), float);
  if (LANE % 32 == 0)
    partial[LANE / 32] = sum;
  synchronise();
  float scale = 1 / __builtin_sqrtf(partial[LANE % 8] / columns + epsilon);
  UNROLL for (int i = 0; i < 16; ++i)
    if (LANE + i * 256 < columns)
      out[LANE + i * 256] = __builtin_exp2f(values[i / 8][i % 8] * scale);
}
#else
static float curve(float x, constant float* knots, int kind) {
  if (kind == 1 || x > 1)
    return knots[0] * __builtin_amdgcn_exp2f(knots[1] * __builtin_amdgcn_logf(x));
  if (x < 0.04045f)
    return __builtin_fabsf(x) / 12.92f;
  int knot = MIN(MAX((int)(x * 255), 0), 254);
  return knots[knot] + (x - __builtin_floorf(x)) * (knots[knot + 1] - knots[knot]);
}

kernel void filter(global const float4* in, global float4* out, int width, int height, int radius,
                   float4 gain, constant float* knots, int kind) {
  if (X >= width || Y >= height)
    return;
  float4 centre = in[Y * width + X], sum = 0, weights = 0;
  for (int j = -radius; j <= radius; ++j) {
    UNROLL for (int i = -2; i <= 2; ++i) {
      float4 pixel = in[MIN(MAX(Y + j, 0), height - 1) * width + MIN(MAX(X + i, 0), width - 1)];
      float4 weight = gain / (1 + (pixel - centre) * (pixel - centre));
      sum += weight * pixel;
      weights += weight;
    }
  }
  float4 pixel = weights > 0 ? sum / weights : centre;
  UNROLL for (int c = 0; c < 3; ++c) pixel[c] = curve(pixel[c], knots, kind);
  switch (kind) {
  case 2: pixel = MAX(pixel.yzxw * 0.3f - pixel.zxyw, (float4)0); break;
  case 3: pixel.x = pixel.y > pixel.z ? curve(pixel.y - pixel.z, knots, 0) : -pixel.x; break;
  case 7: pixel = MIN(pixel * __builtin_amdgcn_rsqf(pixel.x * pixel.x + pixel.y * pixel.y), gain); break;
  }
  out[Y * width + X] = pixel;
}

KERNEL product(global const float* a, global const float* b, global float* c, int m, int n, int depth) {
  local float left[16][65], right[16][65];
  float sums[4][4] = {0};
  for (int start = 0; start < depth; start += 16) {
    UNROLL for (int i = 0; i < 2; ++i) {
      int k = LANE / 32 + 8 * i;
      left[k][LANE % 32] = start + k < depth && X < m ? a[(start + k) * m + X] : 0;
      right[k][LANE % 32] = start + k < depth && Y < n ? b[(long)(start + k) * n + Y] : 0;
    }
    synchronise();
    _Pragma("unroll 2") for (int k = 0; k < 16; ++k)
      UNROLL for (int i = 0; i < 16; ++i)
        sums[i / 4][i % 4] += left[k][LANE % 16 * 4 + i / 4] * right[k][LANE / 16 * 4 + i % 4];
    synchronise();
  }
  UNROLL for (int i = 0; i < 16; ++i)
    if (X + i / 4 < m)
      c[(Y + i % 4) / 3 * m + X + i / 4] = sums[i / 4][i % 4];
}

__attribute__((noinline)) static void mix(private uint* words, ulong* length, uint count) {
  uint a = words[0], b = words[1], c = words[2], d = words[3];
  UNROLL for (int i = 0; i < 12; ++i) {
    uint next = b + __builtin_rotateleft32(a + ((b & c) | (~b & d)) + words[4 + i] + i * 0x9e3779b9, 5 + i);
    a = d, d = c, c = b, b = next ^ (next >> 8 & 0xff);
  }
  words[count % 4] += a, words[1] ^= b, words[2] += c, words[3] += d;
  *length = (*length << 7 | *length >> 57) + (ulong)a * count;
}

KERNEL search(global const uchar* text, global const uint* table, global uint* found, ulong size) {
  local uint counts[256];
  uint words[16];
  ulong length = size;
  UNROLL for (int i = 0; i < 16; ++i) words[i] = text[X * 32 + 2 * i] | text[X * 32 + 2 * i + 1] << 8;
  for (uint round = 0; round < table[0] && words[0] != table[words[1] & 1023]; ++round)
    mix(words, &length, round);
  counts[LANE] = words[2];
  UNROLL for (uint step = 1; step < 32; step *= 2) {
    synchronise();
    if (LANE >= step)
      counts[LANE] += counts[LANE - step];
  }
  if (length < size)
    __atomic_fetch_add(found, counts[LANE], __ATOMIC_RELAXED);
}
#endif
