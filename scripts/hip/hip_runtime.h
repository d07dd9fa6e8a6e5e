// What scripts/hip-to-ir gives for <hip/hip_runtime.h>: the qualifiers, the indices and the
// barrier. The rest of HIP, with its maths, atomics and host calls, needs ROCm's own headers.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(most) __attribute__((amdgpu_flat_work_group_size(1, most)))

struct dim3 {
  unsigned x, y, z;
};

#define HIP_AXES(what)                                                                             \
  (dim3{__builtin_amdgcn_##what##_x(), __builtin_amdgcn_##what##_y(),                              \
        __builtin_amdgcn_##what##_z()})
#define threadIdx HIP_AXES(workitem_id)
#define blockIdx HIP_AXES(workgroup_id)
#define blockDim HIP_AXES(workgroup_size)
// The hidden arguments start with the counts of work-groups.
#define gridDim (*(const dim3*)__builtin_amdgcn_implicitarg_ptr())
#define warpSize ((int)__builtin_amdgcn_wavefrontsize())

__attribute__((nodebug)) __device__ __forceinline__ void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
