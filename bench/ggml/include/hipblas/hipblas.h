// A stand-in for the few calls of hipBLAS that ggml makes. It waits for the stream and computes on
// the host, so it works only under `swell exec`, where device memory is the host's.
#pragma once

#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <cstdint>
#include <cstring>

using hipblasHandle_t = hipStream_t*;
enum hipblasStatus_t {
  HIPBLAS_STATUS_SUCCESS,
  HIPBLAS_STATUS_NOT_INITIALIZED,
  HIPBLAS_STATUS_ALLOC_FAILED,
  HIPBLAS_STATUS_INVALID_VALUE,
  HIPBLAS_STATUS_MAPPING_ERROR,
  HIPBLAS_STATUS_EXECUTION_FAILED,
  HIPBLAS_STATUS_INTERNAL_ERROR,
  HIPBLAS_STATUS_NOT_SUPPORTED,
  HIPBLAS_STATUS_ARCH_MISMATCH
};
enum hipblasOperation_t { HIPBLAS_OP_N, HIPBLAS_OP_T };
enum hipblasDatatype_t { HIPBLAS_R_16F, HIPBLAS_R_16B, HIPBLAS_R_32F };
enum { HIPBLAS_GEMM_DEFAULT, HIPBLAS_SIDE_RIGHT, HIPBLAS_FILL_MODE_UPPER, HIPBLAS_DIAG_NON_UNIT };

namespace blas {

inline float get(const void* data, hipblasDatatype_t type, int64_t index) {
  if (type == HIPBLAS_R_32F)
    return static_cast<const float*>(data)[index];
  if (type == HIPBLAS_R_16F)
    return static_cast<const _Float16*>(data)[index];
  return __builtin_bit_cast(float, uint32_t{static_cast<const uint16_t*>(data)[index]} << 16);
}

inline void set(void* data, hipblasDatatype_t type, int64_t index, float value) {
  const auto bits = __builtin_bit_cast(uint32_t, value);
  if (type == HIPBLAS_R_32F)
    static_cast<float*>(data)[index] = value;
  else if (type == HIPBLAS_R_16F)
    static_cast<_Float16*>(data)[index] = value;
  else
    static_cast<uint16_t*>(data)[index] = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

template <class Work>
hipblasStatus_t forEachInBatch(hipblasHandle_t handle, int count, Work work) {
  if (hipStreamSynchronize(*handle) != hipSuccess)
    return HIPBLAS_STATUS_EXECUTION_FAILED;
  for (int i = 0; i < count; ++i)
    work(i);
  return HIPBLAS_STATUS_SUCCESS;
}

} // namespace blas

inline hipblasStatus_t hipblasCreate(hipblasHandle_t* handle) {
  *handle = new hipStream_t();
  return HIPBLAS_STATUS_SUCCESS;
}

inline hipblasStatus_t hipblasDestroy(hipblasHandle_t handle) {
  delete handle;
  return HIPBLAS_STATUS_SUCCESS;
}

inline hipblasStatus_t hipblasSetStream(hipblasHandle_t handle, hipStream_t stream) {
  *handle = stream;
  return HIPBLAS_STATUS_SUCCESS;
}

inline hipblasStatus_t hipblasGemmStridedBatchedEx(
    hipblasHandle_t handle, hipblasOperation_t opA, hipblasOperation_t opB, int m, int n, int k,
    const void* alpha, const void* a, hipblasDatatype_t typeA, int lda, int64_t strideA,
    const void* b, hipblasDatatype_t typeB, int ldb, int64_t strideB, const void* beta, void* c,
    hipblasDatatype_t typeC, int ldc, int64_t strideC, int count, hipblasDatatype_t compute, int) {
  using blas::get;
  return blas::forEachInBatch(handle, count, [&](int batch) {
    for (int64_t j = 0; j < n; ++j) {
      for (int64_t i = 0; i < m; ++i) {
        float sum = 0;
        for (int64_t l = 0; l < k; ++l)
          sum +=
              get(a, typeA, batch * strideA + (opA == HIPBLAS_OP_N ? i + l * lda : l + i * lda)) *
              get(b, typeB, batch * strideB + (opB == HIPBLAS_OP_N ? l + j * ldb : j + l * ldb));
        const int64_t place = batch * strideC + i + j * ldc;
        const float keep = get(beta, compute, 0);
        blas::set(c, typeC, place,
                  get(alpha, compute, 0) * sum + (keep == 0 ? 0 : keep * get(c, typeC, place)));
      }
    }
  });
}

inline hipblasStatus_t hipblasGemmEx(hipblasHandle_t handle, hipblasOperation_t opA,
                                     hipblasOperation_t opB, int m, int n, int k, const void* alpha,
                                     const void* a, hipblasDatatype_t typeA, int lda, const void* b,
                                     hipblasDatatype_t typeB, int ldb, const void* beta, void* c,
                                     hipblasDatatype_t typeC, int ldc, hipblasDatatype_t compute,
                                     int) {
  return hipblasGemmStridedBatchedEx(handle, opA, opB, m, n, k, alpha, a, typeA, lda, 0, b, typeB,
                                     ldb, 0, beta, c, typeC, ldc, 0, 1, compute, 0);
}

template <class In, class Out>
hipblasStatus_t
hipblasGemmBatchedEx(hipblasHandle_t handle, hipblasOperation_t opA, hipblasOperation_t opB, int m,
                     int n, int k, const void* alpha, In a, hipblasDatatype_t typeA, int lda, In b,
                     hipblasDatatype_t typeB, int ldb, const void* beta, Out c,
                     hipblasDatatype_t typeC, int ldc, int count, hipblasDatatype_t compute, int) {
  return blas::forEachInBatch(handle, count, [&](int i) {
    hipblasGemmEx(handle, opA, opB, m, n, k, alpha, a[i], typeA, lda, b[i], typeB, ldb, beta, c[i],
                  typeC, ldc, compute, 0);
  });
}

inline hipblasStatus_t hipblasSgemmStridedBatched(hipblasHandle_t handle, hipblasOperation_t opA,
                                                  hipblasOperation_t opB, int m, int n, int k,
                                                  const float* alpha, const float* a, int lda,
                                                  int64_t strideA, const float* b, int ldb,
                                                  int64_t strideB, const float* beta, float* c,
                                                  int ldc, int64_t strideC, int count) {
  constexpr hipblasDatatype_t f32 = HIPBLAS_R_32F;
  return hipblasGemmStridedBatchedEx(handle, opA, opB, m, n, k, alpha, a, f32, lda, strideA, b, f32,
                                     ldb, strideB, beta, c, f32, ldc, strideC, count, f32, 0);
}

inline hipblasStatus_t hipblasSgemm(hipblasHandle_t handle, hipblasOperation_t opA,
                                    hipblasOperation_t opB, int m, int n, int k, const float* alpha,
                                    const float* a, int lda, const float* b, int ldb,
                                    const float* beta, float* c, int ldc) {
  return hipblasSgemmStridedBatched(handle, opA, opB, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c,
                                    ldc, 0, 1);
}

inline hipblasStatus_t hipblasSgemmBatched(hipblasHandle_t handle, hipblasOperation_t opA,
                                           hipblasOperation_t opB, int m, int n, int k,
                                           const float* alpha, const float* const* a, int lda,
                                           const float* const* b, int ldb, const float* beta,
                                           float* const* c, int ldc, int count) {
  constexpr hipblasDatatype_t f32 = HIPBLAS_R_32F;
  return hipblasGemmBatchedEx(handle, opA, opB, m, n, k, alpha, a, f32, lda, b, f32, ldb, beta, c,
                              f32, ldc, count, f32, 0);
}

/// Only X A = alpha B, with A upper triangular.
inline hipblasStatus_t hipblasStrsmBatched(hipblasHandle_t handle, int, int, hipblasOperation_t,
                                           int, int m, int n, const float* alpha,
                                           const float* const* a, int lda, float* const* b, int ldb,
                                           int count) {
  return blas::forEachInBatch(handle, count, [&](int batch) {
    for (int64_t j = 0; j < n; ++j) {
      for (int64_t i = 0; i < m; ++i) {
        float rest = *alpha * b[batch][i + j * ldb];
        for (int64_t l = 0; l < j; ++l)
          rest -= b[batch][i + l * ldb] * a[batch][l + j * lda];
        b[batch][i + j * ldb] = rest / a[batch][j + j * lda];
      }
    }
  });
}
