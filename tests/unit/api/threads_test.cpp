// Many callers at once, and many threads in one call. ThreadSanitizer watches these in CI.
#include "unit/api/api.h"

#include <fmt/core.h>
#include <random>
#include <thread>

namespace swell::test {
namespace {

/// Functions that call each other at random, round cycles too, and kernels that call them. Every
/// function whose number is a multiple of `brokenEvery`, if that is set, fails late.
std::string randomCallGraph(unsigned seed, unsigned brokenEvery = 0) {
  constexpr unsigned kFunctions = 20;
  constexpr const char* kOperations[] = {"udiv", "mul", "srem", "xor"};
  std::mt19937 random(seed);
  std::string ir;
  for (unsigned i = 0; i < kFunctions; ++i) {
    ir += fmt::format("define internal i32 @f{}(i32 %v0) noinline {{\n", i);
    unsigned steps = 1 + random() % 5;
    for (unsigned step = 1; step <= steps; ++step) {
      unsigned callee = random() % (random() % 8 == 0 ? kFunctions : i + 1);
      ir += callee != i && random() % 3 == 0
                ? fmt::format("%v{} = call i32 @f{}(i32 %v{})\n", step, callee, step - 1)
                : fmt::format("%v{} = {} i32 %v{}, %v{}\n", step, kOperations[random() % 4],
                              step - 1, random() % step);
    }
    if (brokenEvery != 0 && i % brokenEvery == brokenEvery - 1)
      ir += fmt::format("call void asm sideeffect \"mistake{}\", \"\"()\n", i);
    ir += fmt::format("%r = add i32 %v{}, %v0\nret i32 %r\n}}\n", steps);
    ir += fmt::format("define amdgpu_kernel void @k{0}(ptr addrspace(1) %p) {{\n"
                      "%i = call i32 @llvm.amdgcn.workitem.id.x()\n%r = call i32 @f{0}(i32 %i)\n"
                      "%s = add i32 %r, %i\nstore i32 %s, ptr addrspace(1) %p\nret void\n}}\n",
                      i);
  }
  return ir;
}

TEST(Jobs, GiveTheSameBytes) {
  unsigned seed = 0;
  for (const char* cpu : {"gfx803", "gfx942", "gfx1100", "gfx1200"}) {
    std::string ir = randomCallGraph(++seed);
    Outcome alone = compile(ir, {.cpu = cpu});
    EXPECT_OK(alone);
    for (uint32_t jobs : {2U, 7U, SWELL_ALL_PROCESSORS})
      EXPECT_TRUE(compile(ir, {.cpu = cpu, .jobs = jobs}).bytes() == alone.bytes()) << cpu;
  }
}

TEST(Jobs, GiveTheSameError) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::string ir = randomCallGraph(seed, 3);
    Outcome alone = compile(ir);
    EXPECT_STATUS(alone, SWELL_ERROR_INPUT, "mistake");
    EXPECT_EQ(compile(ir, {.jobs = 8}).text(), alone.text());
  }
}

TEST(Threads, CompileRunAndFailAtOnce) {
  constexpr const char* kProcessors[] = {"gfx700", "gfx942", "gfx1030", "gfx1100", "gfx1200"};
  const Outcome shared = compile(kKernels);
  const std::string calls = randomCallGraph(9);
  std::vector<float> in{1, 2, 3, 4};
  std::vector<std::string> results(2 * std::size(kProcessors));
  auto work = [&](size_t index) {
    const char* cpu = kProcessors[index / 2];
    results[index] = compile(calls, {.cpu = cpu, .jobs = 2}).bytes();
    const Outcome own = compile(kKernels, {.cpu = cpu, .flags = SWELL_COMPILE_KEEP_ASSEMBLY});
    for (const Outcome* code : {&shared, &own}) {
      float by = static_cast<float>(index);
      std::vector<float> out(4);
      EXPECT_OK(run(*code, "scale", 4, {buffer(out), buffer(in), value(by)}));
      EXPECT_EQ(out[3], 4 * by);
      EXPECT_EQ(run(*code, "scale", 5, {buffer(out), buffer(in), value(by)}).status,
                SWELL_ERROR_FAULT);
    }
    EXPECT_EQ(compile("define").status, SWELL_ERROR_INPUT);
  };
  {
    std::vector<std::jthread> threads;
    for (size_t index = 0; index < results.size(); ++index)
      threads.emplace_back(work, index);
  }
  for (size_t index = 0; index < results.size(); ++index)
    EXPECT_TRUE(results[index] == compile(calls, {.cpu = kProcessors[index / 2]}).bytes());
}

} // namespace
} // namespace swell::test
