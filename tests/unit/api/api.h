// Owning wrappers round the C API, and the IR that its tests compile.
#pragma once

#include "swell/swell.h"

#include <gtest/gtest.h>
#include <memory>
#include <string>
#include <vector>

namespace swell::test {

struct Free {
  void operator()(swell_object* object) const { swell_object_free(object); }
  void operator()(swell_diagnostics* diagnostics) const { swell_diagnostics_free(diagnostics); }
};

struct Outcome {
  swell_status status = SWELL_OK;
  std::unique_ptr<swell_object, Free> object;
  std::unique_ptr<swell_diagnostics, Free> diagnostics;

  const swell_diagnostic& first() const { return *swell_diagnostics_get(diagnostics.get(), 0); }
  std::string text() const { return diagnostics ? first().text : ""; }
  std::string bytes() const {
    size_t size = 0;
    const char* data = static_cast<const char*>(swell_object_data(object.get(), &size));
    return data ? std::string(data, size) : "";
  }
};

template <class Call>
Outcome outcomeOf(Call call) {
  swell_object* object = nullptr;
  swell_diagnostics* diagnostics = nullptr;
  Outcome outcome{call(&object, &diagnostics)};
  outcome.object.reset(object);
  outcome.diagnostics.reset(diagnostics);
  return outcome;
}

inline Outcome compileWith(const swell_compile_options* options) {
  return outcomeOf([&](auto... results) { return swell_compile(options, results...); });
}

inline Outcome compile(std::string_view ir, swell_compile_options options = {}) {
  // With no zero byte after it, AddressSanitizer sees a read past the end.
  std::vector<char> exact(ir.begin(), ir.end());
  swell_source source{"k.ll", exact.data(), exact.size()};
  options.struct_size = sizeof options;
  options.inputs = &source;
  options.input_count = 1;
  options.cpu = options.cpu ? options.cpu : "gfx1100";
  return compileWith(&options);
}

inline Outcome load(std::string_view bytes) {
  return outcomeOf(
      [&](auto... results) { return swell_object_load(bytes.data(), bytes.size(), results...); });
}

inline void completeLaunch(swell_launch& launch, const char* kernel, uint32_t block,
                           const std::vector<swell_argument>& arguments) {
  launch.struct_size = sizeof launch;
  launch.kernel = kernel;
  launch.grid[0] = 1;
  launch.block[0] = block;
  launch.arguments = arguments.data();
  launch.argument_count = arguments.size();
}

inline Outcome run(const Outcome& code, const char* kernel, uint32_t block,
                   const std::vector<swell_argument>& arguments, swell_launch launch = {}) {
  completeLaunch(launch, kernel, block, arguments);
  return outcomeOf([&](swell_object**, swell_diagnostics** diagnostics) {
    return swell_run(code.object.get(), &launch, diagnostics);
  });
}

template <class T>
swell_argument buffer(std::vector<T>& values, uint32_t kind = SWELL_ARGUMENT_BUFFER) {
  return {kind, values.data(), values.size() * sizeof(T)};
}

template <class T>
swell_argument value(const T& number) {
  return {SWELL_ARGUMENT_VALUE, &number, sizeof number};
}

/// `scale` sets out[i] = in[i] * by, and `spin` never ends.
constexpr std::string_view kKernels = R"(
define amdgpu_kernel void @scale(ptr addrspace(1) %out, ptr addrspace(1) %in, float %by) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, ptr addrspace(1) %in, i32 %i
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  %x = load float, ptr addrspace(1) %from
  %y = fmul float %x, %by
  store float %y, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @spin() {
  br label %loop
loop:
  call void asm sideeffect "s_nop 0", ""()
  br label %loop
}
)";

#define EXPECT_STATUS(outcome, wanted, part)                                                       \
  do {                                                                                             \
    const ::swell::test::Outcome& checked = (outcome);                                             \
    EXPECT_EQ(checked.status, (wanted)) << checked.text();                                         \
    EXPECT_NE(checked.text().find(part), std::string::npos) << checked.text();                     \
  } while (false)
#define EXPECT_OK(outcome) EXPECT_STATUS(outcome, SWELL_OK, "")

} // namespace swell::test
