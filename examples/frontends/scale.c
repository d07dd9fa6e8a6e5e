// OpenMP offload. A bare kernel needs no runtime on the device.
#ifdef __AMDGPU__
#define LANE __builtin_amdgcn_workitem_id_x()
#else
#define LANE 0
#endif

void scale(float* values, float factor) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(64) is_device_ptr(values)
  values[LANE] *= factor;
}
