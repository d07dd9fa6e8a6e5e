// Compiling through the C API: outputs, kernels, diagnostics, and the rules of the header.
#include "unit/api/api.h"

#include <cfenv>
#include <cstring>
#include <elf.h>

namespace swell::test {
namespace {

uint16_t elfType(const std::string& bytes) {
  Elf64_Ehdr header{};
  std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
  return header.e_type;
}

TEST(Compile, GivesEachOutput) {
  Outcome loadable = compile(kKernels);
  EXPECT_OK(loadable);
  EXPECT_EQ(loadable.diagnostics, nullptr);
  EXPECT_EQ(elfType(loadable.bytes()), ET_DYN);
  EXPECT_STREQ(swell_object_processor(loadable.object.get()), "gfx1100");
  EXPECT_EQ(swell_object_assembly(loadable.object.get(), nullptr), nullptr);

  Outcome relocatable = compile(kKernels, {.output = SWELL_OUTPUT_RELOCATABLE});
  EXPECT_EQ(elfType(relocatable.bytes()), ET_REL);
  Outcome assembly = compile(kKernels, {.output = SWELL_OUTPUT_ASSEMBLY});
  EXPECT_NE(assembly.bytes().find("v_mul_f32"), std::string::npos);
  EXPECT_EQ(swell_object_assembly(assembly.object.get(), nullptr), assembly.bytes());
  for (const Outcome* each : {&loadable, &relocatable, &assembly})
    EXPECT_EQ(swell_object_kernel_count(each->object.get()), 2U);

  Outcome both = compile(kKernels, {.flags = SWELL_COMPILE_KEEP_ASSEMBLY});
  EXPECT_EQ(both.bytes(), loadable.bytes());
  EXPECT_EQ(swell_object_assembly(both.object.get(), nullptr), assembly.bytes());
}

TEST(Compile, ReportsWithoutChangingTheCode) {
  Outcome plain = compile(kKernels, {});
  EXPECT_EQ(swell_object_report(plain.object.get(), nullptr), nullptr);
  EXPECT_EQ(swell_object_report(nullptr, nullptr), nullptr);
  Outcome reported = compile(kKernels, {.flags = SWELL_COMPILE_REPORT, .jobs = 2});
  EXPECT_EQ(reported.bytes(), plain.bytes());
  size_t size = 0;
  std::string json = swell_object_report(reported.object.get(), &size);
  EXPECT_EQ(json.size(), size);
  for (size_t i = 0; const swell_kernel* kernel = swell_object_kernel(plain.object.get(), i); ++i) {
    size_t start = json.find(std::string("\"name\": \"") + kernel->name);
    ASSERT_NE(start, std::string::npos);
    EXPECT_EQ(json.find("\"vgprs\": ", start),
              json.find("\"vgprs\": " + std::to_string(kernel->vgprs) + ",", start));
  }
}

TEST(Compile, HonoursEachOption) {
  constexpr std::string_view kIr = "define float @f(float %a, float %b, float %c) {\n"
                                   "%p = fmul float %a, %b\n%s = fadd float %p, %c\nret float %s }";
  auto has = [&](swell_compile_options options, const char* part) {
    options.output = SWELL_OUTPUT_ASSEMBLY;
    return compile(kIr, options).bytes().find(part) != std::string::npos;
  };
  EXPECT_FALSE(has({}, "v_fma"));
  EXPECT_TRUE(has({.flags = SWELL_COMPILE_FAST_CONTRACT}, "v_fma"));
  EXPECT_TRUE(has({}, "s_delay_alu"));
  EXPECT_FALSE(has({.flags = SWELL_COMPILE_NO_OPTIMIZATION}, "s_delay_alu"));
  EXPECT_TRUE(has({.code_object_version = 5}, "code_object_version 5"));
  EXPECT_TRUE(has({.cpu = "gfx90a:xnack-"}, "gfx90a:xnack-"));
  Outcome wide = compile(kKernels, {.features = "+wavefrontsize64"});
  EXPECT_EQ(swell_object_kernel(wide.object.get(), 0)->wave_size, 64U);
  Outcome other = compile(kIr, {.triple = "amdgcn-amd-amdpal"});
  EXPECT_OK(other);
  EXPECT_EQ(swell_object_kernel_count(other.object.get()), 0U);
}

TEST(Compile, WorksForEveryListedProcessor) {
  size_t count = 0;
  for (; const char* name = swell_processor_name(count); ++count) {
    Outcome code = compile(kKernels, {.cpu = name});
    EXPECT_OK(code);
    EXPECT_STREQ(swell_object_processor(code.object.get()), name);
  }
  EXPECT_GT(count, 30U);
  EXPECT_EQ(swell_api_version(), uint32_t{SWELL_API_VERSION});
}

TEST(Compile, LinksInputsAndLibraries) {
  auto source = [](const char* name, std::string_view ir) {
    return swell_source{name, ir.data(), ir.size()};
  };
  std::vector<swell_source> inputs{source("main.ll", R"(
declare i32 @twice(i32)
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %x = call i32 @twice(i32 21)
  store i32 %x, ptr addrspace(1) %p
  ret void
})"),
                                   source("more.ll", kKernels)};
  swell_source library = source(nullptr, "define i32 @twice(i32 %x) {\n%y = add i32 %x, %x\n"
                                         "ret i32 %y\n}\ndefine void @unused() {\nnonsense\n}");
  swell_compile_options options{sizeof options, inputs.data(), 2, &library, 1, "gfx1100"};
  Outcome code = compileWith(&options);
  EXPECT_OK(code);
  EXPECT_EQ(swell_object_kernel_count(code.object.get()), 3U);
  std::vector<int> out(1);
  EXPECT_OK(run(code, "k", 1, {buffer(out)}));
  EXPECT_EQ(out[0], 42);

  library = source(nullptr, "define i32 @twice(i32 %x) {\n  ret i32 %y\n}");
  Outcome failed = compileWith(&options);
  ASSERT_EQ(failed.status, SWELL_ERROR_INPUT);
  EXPECT_STREQ(failed.first().file, "<library 0>");
  EXPECT_EQ(failed.first().line, 2U);
  inputs[1] = inputs[0];
  inputs[1].name = "again.ll";
  EXPECT_STATUS(compileWith(&options), SWELL_ERROR_INPUT, "already defined, in main.ll");
}

TEST(Kernels, CountTheCapOnWavesInTheirOccupancy) {
  Outcome compiled = compile(R"(
define amdgpu_kernel void @k() "amdgpu-waves-per-eu"="1,8" "amdgpu-flat-work-group-size"="32,32" {
  ret void
})");
  Outcome loaded = load(compiled.bytes());
  for (const Outcome* code : {&compiled, &loaded})
    EXPECT_EQ(swell_object_kernel(code->object.get(), 0)->occupancy, 8U);
}

TEST(Kernels, HaveTheOccupancyOfTheReport) {
  for (std::string cpu : {"gfx700", "gfx900", "gfx942", "gfx1030", "gfx1100"}) {
    for (int waves = 1; waves <= 10; ++waves) {
      // Version 4's metadata does not say whether a work-group spans compute units.
      std::string text = R"(@tile = addrspace(3) global [)" + std::to_string(waves % 3 * 4000 + 4) +
                         R"( x i8] poison
define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,)" +
                         std::to_string(waves) + R"(" {
  store volatile i8 0, ptr addrspace(3) @tile
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400})";
      swell_source input{"k.ll", text.data(), text.size()};
      swell_compile_options options{sizeof options, &input, 1, nullptr, 0, cpu.c_str()};
      options.flags = SWELL_COMPILE_REPORT;
      Outcome compiled = compileWith(&options);
      Outcome loaded = load(compiled.bytes());
      std::string report = swell_object_report(compiled.object.get(), nullptr);
      size_t reported =
          std::stoul(report.substr(report.find("\"waves\":", report.find("\"occupancy\"")) + 8));
      for (const Outcome* code : {&compiled, &loaded})
        EXPECT_EQ(swell_object_kernel(code->object.get(), 0)->occupancy, reported)
            << cpu << ", " << waves;
    }
  }
}

TEST(Kernels, TellWhatTheyUse) {
  Outcome compiled = compile(R"(
@tile = addrspace(3) global [8192 x i32] poison
define amdgpu_kernel void @k(i16 %n, ptr addrspace(1) %p) #0 !reqd_work_group_size !0 {
  %stack = alloca [100 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %stack
  store volatile i32 1, ptr addrspace(3) @tile
  call void asm sideeffect "v_mov_b32 v39, s19", "~{v39}"()
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="128,128" }
!0 = !{i32 64, i32 2, i32 1})");
  Outcome loaded = load(compiled.bytes());
  for (const Outcome* code : {&compiled, &loaded}) {
    const swell_kernel* kernel = swell_object_find_kernel(code->object.get(), "k");
    ASSERT_NE(kernel, nullptr) << code->text();
    EXPECT_EQ(kernel, swell_object_kernel(code->object.get(), 0));
    EXPECT_EQ(kernel->vgprs, 40U);
    EXPECT_GE(kernel->sgprs, 20U);
    EXPECT_EQ(kernel->lds_bytes, 32768U);
    EXPECT_EQ(kernel->scratch_bytes / 100, 4U);
    EXPECT_EQ(kernel->has_dynamic_stack, 0U);
    EXPECT_EQ(kernel->max_block_size, 128U);
    EXPECT_EQ(kernel->required_block[1], 2U);
    // Four groups of four waves share the LDS of four SIMDs.
    EXPECT_EQ(kernel->occupancy, 4U);
    ASSERT_EQ(kernel->parameter_count, 2U);
    EXPECT_EQ(swell_kernel_parameter(kernel, 0)->size, 2U);
    EXPECT_STREQ(swell_kernel_parameter(kernel, 1)->name, "p");
    EXPECT_STREQ(swell_kernel_parameter(kernel, 1)->kind, "global_buffer");
    EXPECT_EQ(swell_kernel_parameter(kernel, 1)->offset, 8U);
    EXPECT_EQ(swell_kernel_parameter(kernel, 2), nullptr);
    EXPECT_EQ(swell_object_kernel(code->object.get(), 1), nullptr);
    EXPECT_EQ(swell_object_find_kernel(code->object.get(), "other"), nullptr);
  }
}

TEST(Diagnostics, GiveThePlaceAndPrintNothing) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  Outcome failed = compile("define i32 @f(i32 %a) {\n  %b = add i32 %a 1\n}");
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  ASSERT_EQ(failed.status, SWELL_ERROR_INPUT);
  EXPECT_EQ(failed.object, nullptr);
  EXPECT_EQ(swell_diagnostics_count(failed.diagnostics.get()), 1U);
  EXPECT_EQ(swell_diagnostics_get(failed.diagnostics.get(), 1), nullptr);
  EXPECT_EQ(failed.first().severity, SWELL_SEVERITY_ERROR);
  EXPECT_STREQ(failed.first().file, "k.ll");
  EXPECT_EQ(failed.first().line, 2U);
  EXPECT_EQ(failed.first().column, 19U);
  EXPECT_STREQ(failed.first().message, "expected ','");
  EXPECT_TRUE(failed.text().starts_with("k.ll:2:19: error: expected ','\n  %b = add"));
  EXPECT_STATUS(compile(kKernels, {.cpu = "gfx1"}), SWELL_ERROR_INPUT, "gfx1");
}

TEST(Diagnostics, ComeFromEveryTruncation) {
  for (size_t size = 0; size < kKernels.size(); ++size) {
    Outcome outcome = compile(kKernels.substr(0, size));
    EXPECT_EQ(outcome.status, outcome.object ? SWELL_OK : SWELL_ERROR_INPUT) << outcome.text();
  }
  std::string bytes = compile(kKernels).bytes();
  for (size_t size = 0; size < 2048; size += 13)
    EXPECT_EQ(load(bytes.substr(0, size)).status, SWELL_ERROR_INPUT) << size;
}

TEST(Open, TakesAssemblyAndChoosesAKernel) {
  Outcome compiled = compile(kKernels, {.output = SWELL_OUTPUT_ASSEMBLY});
  std::string text = compiled.bytes();
  swell_source file{"k.s", text.data(), text.size()};
  auto open = [&](const char* kernel) {
    return outcomeOf(
        [&](auto... results) { return swell_object_open(&file, "gfx1100", kernel, results...); });
  };
  const char* name = swell_object_kernel(compiled.object.get(), 0)->name;
  EXPECT_NE(swell_object_find_kernel(open(name).object.get(), name), nullptr);
  EXPECT_STATUS(open("absent"), SWELL_ERROR_INPUT, "no kernel or function 'absent'");
}

TEST(Usage, IsChecked) {
  EXPECT_STATUS(compileWith(nullptr), SWELL_ERROR_USAGE, "is null");
  swell_compile_options options{};
  EXPECT_STATUS(compileWith(&options), SWELL_ERROR_USAGE, "struct_size");
  options.struct_size = sizeof options;
  EXPECT_STATUS(compileWith(&options), SWELL_ERROR_USAGE, "no input");
  options.input_count = 1;
  EXPECT_STATUS(compileWith(&options), SWELL_ERROR_USAGE, "is null");
  EXPECT_EQ(swell_compile(&options, nullptr, nullptr), SWELL_ERROR_USAGE);
  EXPECT_STATUS(compile(kKernels, {.output = 3}), SWELL_ERROR_USAGE, "SWELL_OUTPUT_");
  EXPECT_STATUS(compile(kKernels, {.flags = 1U << 31}), SWELL_ERROR_USAGE, "flags");
  EXPECT_STATUS(compile(kKernels, {.code_object_version = 3}), SWELL_ERROR_USAGE, "5 or 6");
  swell_object_free(nullptr);
  swell_diagnostics_free(nullptr);
  EXPECT_EQ(swell_diagnostics_count(nullptr), 0U);
  EXPECT_EQ(swell_object_kernel(nullptr, 0), nullptr);
}

TEST(Compatibility, TakesALargerStructUnlessItsNewFieldsAreSet) {
  swell_source source{nullptr, kKernels.data(), kKernels.size()};
  struct {
    swell_compile_options known;
    uint64_t future;
  } options{{.inputs = &source, .input_count = 1, .cpu = "gfx900"}};
  options.known.struct_size = sizeof options;
  EXPECT_OK(compileWith(&options.known));
  options.future = 1;
  EXPECT_STATUS(compileWith(&options.known), SWELL_ERROR_USAGE, "newer than this library");
}

/// A field that is added goes after these, which never move.
TEST(Compatibility, KeepsTheLayoutOfVersion1) {
  EXPECT_EQ(sizeof(swell_source), 24U);
  EXPECT_EQ(sizeof(swell_argument), 24U);
  EXPECT_EQ(offsetof(swell_diagnostic, text), 32U);
  EXPECT_EQ(offsetof(swell_compile_options, jobs), 76U);
  EXPECT_EQ(offsetof(swell_kernel, occupancy), 68U);
  EXPECT_EQ(offsetof(swell_parameter, size), 28U);
  EXPECT_EQ(offsetof(swell_image, reserved), 44U);
  EXPECT_EQ(offsetof(swell_statistics, control), 80U);
  EXPECT_EQ(offsetof(swell_launch, progress_context), 96U);
}

TEST(FloatEnvironment, NeitherChangesResultsNorIsChanged) {
  constexpr std::string_view kIr = "define float @f() {\n%x = fadd float 1.0, 0x3E10000000000000\n"
                                   "%y = fmul float %x, 3.0\nret float %y }";
  std::string expected = compile(kIr).bytes();
  Outcome code = compile(kKernels);
  std::vector<float> values{1.1F};
  float by = 1.1F;
  float product = values[0] * by;
  for (int mode : {FE_UPWARD, FE_DOWNWARD}) {
    values[0] = by;
    std::fesetround(mode);
    EXPECT_EQ(compile(kIr).bytes(), expected);
    EXPECT_OK(run(code, "scale", 1, {buffer(values), buffer(values), value(by)}));
    EXPECT_EQ(std::fegetround(), mode);
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(values[0], product);
  }
}

} // namespace
} // namespace swell::test
