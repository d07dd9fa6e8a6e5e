// Running on the emulator through the C API.
#include "unit/api/api.h"

#include <cfenv>

namespace swell::test {
namespace {

constexpr float kTwo = 2;

TEST(Run, WritesBuffersAndCounts) {
  Outcome code = load(compile(kKernels).bytes());
  std::vector<float> in{1, 2, 3};
  std::vector<float> out(4, -1);
  swell_statistics counts{sizeof counts};
  EXPECT_OK(run(code, "scale", 3,
                {buffer(out), buffer(in, SWELL_ARGUMENT_CONST_BUFFER), value(kTwo)},
                {.statistics = &counts}));
  EXPECT_EQ(out, (std::vector<float>{2, 4, 6, -1}));
  EXPECT_EQ(counts.waves, 1U);
  EXPECT_EQ(counts.vector_memory, 2U);
  EXPECT_GT(counts.instructions, counts.vector_memory);
}

TEST(Run, IgnoresAndKeepsTheCallersRounding) {
  Outcome code = load(compile(kKernels).bytes());
  constexpr float kThird = 1.0F / 3;
  std::vector<float> in{5};
  std::vector<float> out(1);
  constexpr float kNearest = kThird * 5;
  for (const int mode : {FE_UPWARD, FE_DOWNWARD}) {
    std::fesetround(mode);
    EXPECT_OK(run(code, "scale", 1, {buffer(out), buffer(in), value(kThird)}));
    EXPECT_EQ(std::fegetround(), mode);
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(out[0], kNearest);
  }
}

TEST(Run, LetsBuffersOverlap) {
  Outcome code = compile(R"(
define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  store volatile i32 7, ptr addrspace(1) %a
  %second = getelementptr i32, ptr addrspace(1) %b, i32 1
  %seen = load volatile i32, ptr addrspace(1) %second
  store i32 %seen, ptr addrspace(1) %b
  ret void
})");
  std::vector<int> values{1, 2, 3};
  swell_argument tail{SWELL_ARGUMENT_BUFFER, &values[1], 2 * sizeof(int)};
  swell_argument head{SWELL_ARGUMENT_BUFFER, values.data(), 2 * sizeof(int)};
  EXPECT_OK(run(code, "k", 1, {tail, head}));
  EXPECT_EQ(values, (std::vector<int>{7, 7, 3}));
}

TEST(Run, GivesLocalMemory) {
  Outcome code = compile(R"(
@dynamic = external addrspace(3) global [0 x i32]
define amdgpu_kernel void @argument(ptr addrspace(3) %p) {
  %third = getelementptr i32, ptr addrspace(3) %p, i32 2
  store volatile i32 1, ptr addrspace(3) %third
  ret void
}
define amdgpu_kernel void @variable() {
  store volatile i32 1, ptr addrspace(3) @dynamic
  ret void
})");
  EXPECT_OK(run(code, "argument", 1, {{SWELL_ARGUMENT_LOCAL, nullptr, 12}}));
  EXPECT_STATUS(run(code, "argument", 1, {{SWELL_ARGUMENT_LOCAL, nullptr, 8}}), SWELL_ERROR_FAULT,
                "LDS");
  EXPECT_OK(run(code, "variable", 1, {}, {.dynamic_lds = 4}));
  EXPECT_STATUS(run(code, "variable", 1, {}), SWELL_ERROR_FAULT, "LDS");
}

TEST(Run, SamplesImages) {
  Outcome code = compile(R"(
define amdgpu_kernel void @k(ptr addrspace(4) %image, ptr addrspace(4) %sampler, ptr addrspace(1) %out) {
  %i = load <8 x i32>, ptr addrspace(4) %image
  %s = load <4 x i32>, ptr addrspace(4) %sampler
  %x = call float @llvm.amdgcn.image.sample.lz.2d.f32.f32(i32 1, float 1.0, float 1.5, <8 x i32> %i,
                                                          <4 x i32> %s, i1 false, i32 0, i32 0)
  store float %x, ptr addrspace(1) %out
  ret void
})");
  const float texels[] = {1, 2, 10, 20};
  swell_image image{sizeof image, texels, {2, 2}, 1, 4, SWELL_CHANNEL_FLOAT, 1};
  constexpr size_t kLinearToEdge = 0x22;
  std::vector<float> out(1);
  std::vector<swell_argument> arguments{{SWELL_ARGUMENT_IMAGE, &image},
                                        {SWELL_ARGUMENT_SAMPLER, nullptr, kLinearToEdge},
                                        buffer(out)};
  EXPECT_OK(run(code, "k", 1, arguments));
  EXPECT_EQ(out[0], 15);
  image.channels = 3;
  EXPECT_STATUS(run(code, "k", 1, arguments), SWELL_ERROR_INPUT, "no image format");
}

TEST(Run, ReportsAFaultAndLeavesBuffersAlone) {
  Outcome code = compile(kKernels);
  std::vector<float> in(64, 1);
  std::vector<float> out(63);
  EXPECT_STATUS(run(code, "scale", 64, {buffer(out), buffer(in), value(kTwo)}), SWELL_ERROR_FAULT,
                "argument 0");
  EXPECT_EQ(out, std::vector<float>(63));
  EXPECT_STATUS(
      run(code, "scale", 1, {buffer(out, SWELL_ARGUMENT_CONST_BUFFER), buffer(in), value(kTwo)}),
      SWELL_ERROR_FAULT, "read-only");
  EXPECT_STATUS(run(code, "scale", 1, {buffer(out), {SWELL_ARGUMENT_NULL}, value(kTwo)}),
                SWELL_ERROR_FAULT, "kernel 'scale'");
  EXPECT_STATUS(run(code, "scale", 1, {buffer(out), {SWELL_ARGUMENT_BUFFER}, value(kTwo)}),
                SWELL_ERROR_FAULT, "0 bytes");
  EXPECT_STATUS(run(code, "spin", 1, {}, {.max_instructions = 100}), SWELL_ERROR_FAULT, "100");
}

TEST(Run, GivesAFaultsSourceLine) {
  Outcome code = compile(R"(
define amdgpu_kernel void @k(ptr addrspace(1) %p) !dbg !2 {
  store i32 1, ptr addrspace(1) %p, !dbg !3
  ret void
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = distinct !DISubprogram(name: "k", file: !1, line: 3, spFlags: DISPFlagDefinition, unit: !0)
!3 = !DILocation(line: 12, column: 5, scope: !2))");
  Outcome fault = run(code, "k", 1, {{SWELL_ARGUMENT_NULL}});
  ASSERT_EQ(fault.status, SWELL_ERROR_FAULT) << code.text();
  EXPECT_STREQ(fault.first().file, "k.cl");
  EXPECT_EQ(fault.first().line, 12U);
  EXPECT_EQ(fault.first().column, 5U);
}

TEST(Run, CanBeCancelled) {
  uint64_t seen = 0;
  auto stop = [](void* context, const swell_statistics* soFar) {
    *static_cast<uint64_t*>(context) = soFar->instructions;
    return 1;
  };
  EXPECT_STATUS(
      run(compile(kKernels), "spin", 1, {}, {.progress = stop, .progress_context = &seen}),
      SWELL_ERROR_CANCELLED, "cancelled");
  EXPECT_GT(seen, 0U);
}

TEST(Run, RefusesAWrongLaunch) {
  Outcome code = compile(kKernels);
  EXPECT_STATUS(run(code, "absent", 1, {}), SWELL_ERROR_INPUT, "no kernel 'absent'");
  EXPECT_STATUS(run(code, "scale", 1, {}), SWELL_ERROR_INPUT, "takes 3 arguments");
  EXPECT_STATUS(run(code, "spin", 2000, {}), SWELL_ERROR_INPUT, "at most 1024");
  EXPECT_STATUS(run(code, "spin", 0, {}), SWELL_ERROR_USAGE, "axis 0 of the block");
  EXPECT_STATUS(run(code, nullptr, 1, {}), SWELL_ERROR_USAGE, "name is null");
  EXPECT_STATUS(run(code, "spin", 1, {{99}}), SWELL_ERROR_USAGE, "SWELL_ARGUMENT_");
  EXPECT_STATUS(run(code, "spin", 1, {{SWELL_ARGUMENT_BUFFER, nullptr, 4}}), SWELL_ERROR_USAGE,
                "argument 0 is null");
  swell_statistics unsized{};
  EXPECT_STATUS(run(code, "spin", 1, {}, {.statistics = &unsized}), SWELL_ERROR_USAGE, "sizeof");
  EXPECT_STATUS(run(Outcome{}, "spin", 1, {}), SWELL_ERROR_USAGE, "object is null");
  EXPECT_STATUS(run(compile(kKernels, {.output = SWELL_OUTPUT_RELOCATABLE}), "spin", 1, {}),
                SWELL_ERROR_USAGE, "only a code object");
}

} // namespace
} // namespace swell::test
