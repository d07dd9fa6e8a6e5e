// Compiles a kernel with libswell, prints what it uses, and runs it on the emulator.
//   cc saxpy.c $(pkg-config --cflags --libs swell)
#include <stdio.h>
#include <swell/swell.h>

static const char kIr[] =
    "define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) %x, ptr addrspace(1) %y) {\n"
    "  %i = call i32 @llvm.amdgcn.workitem.id.x()\n"
    "  %px = getelementptr float, ptr addrspace(1) %x, i32 %i\n"
    "  %py = getelementptr float, ptr addrspace(1) %y, i32 %i\n"
    "  %vx = load float, ptr addrspace(1) %px\n"
    "  %vy = load float, ptr addrspace(1) %py\n"
    "  %sum = call float @llvm.fma.f32(float %a, float %vx, float %vy)\n"
    "  store float %sum, ptr addrspace(1) %py\n"
    "  ret void\n"
    "}\n";

static int report(swell_diagnostics* diagnostics) {
  for (size_t i = 0; i < swell_diagnostics_count(diagnostics); ++i)
    fputs(swell_diagnostics_get(diagnostics, i)->text, stderr);
  swell_diagnostics_free(diagnostics);
  return 1;
}

int main(int argc, char** argv) {
  swell_source source = {"saxpy.ll", kIr, sizeof kIr - 1};
  swell_compile_options options = {.struct_size = sizeof options,
                                   .inputs = &source,
                                   .input_count = 1,
                                   .cpu = argc > 1 ? argv[1] : "gfx1100"};
  swell_object* object;
  swell_diagnostics* diagnostics;
  if (swell_compile(&options, &object, &diagnostics) != SWELL_OK)
    return report(diagnostics);
  swell_diagnostics_free(diagnostics);

  // On a GPU, swell_object_data(object, &size) is what hipModuleLoadData takes.
  const swell_kernel* kernel = swell_object_kernel(object, 0);
  printf("%s on %s: %u VGPRs, %u SGPRs, %u waves on a SIMD\n", kernel->name,
         swell_object_processor(object), kernel->vgprs, kernel->sgprs, kernel->occupancy);

  float a = 2;
  const float x[] = {1, 2, 3, 4};
  float y[] = {10, 20, 30, 40};
  swell_argument arguments[] = {{SWELL_ARGUMENT_VALUE, &a, sizeof a},
                                {SWELL_ARGUMENT_CONST_BUFFER, x, sizeof x},
                                {SWELL_ARGUMENT_BUFFER, y, sizeof y}};
  swell_launch launch = {.struct_size = sizeof launch,
                         .kernel = "saxpy",
                         .grid = {1},
                         .block = {4},
                         .arguments = arguments,
                         .argument_count = 3};
  swell_status status = swell_run(object, &launch, &diagnostics);
  swell_object_free(object);
  if (status != SWELL_OK)
    return report(diagnostics);
  swell_diagnostics_free(diagnostics);
  printf("y = %g %g %g %g\n", y[0], y[1], y[2], y[3]);
  return 0;
}
