// A kernel's MIR gives the results of its finished code after each pass, with divergent loops,
// calls, scratch, globals and a barrier in play.
#include "driver/compile.h"
#include "unit/interpreter/staged_function.h"

#include <cstring>
#include <gtest/gtest.h>

namespace swell::interpreter {
namespace {

constexpr unsigned kItems = 96;

constexpr std::string_view kSource = R"(
target triple = "amdgcn-amd-amdhsa"
@shared = internal addrspace(3) global [96 x i32] poison
@table = internal addrspace(4) constant [4 x i32] [i32 3, i32 5, i32 7, i32 11]

define internal i32 @pick(i32 %index, i32 %value) noinline {
  %array = alloca [64 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 %value, ptr addrspace(5) %slot
  %again = load volatile i32, ptr addrspace(5) %slot
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %factor = load i32, ptr addrspace(4) %entry
  %product = mul i32 %again, %factor
  ret i32 %product
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %bound = and i32 %id, 7
  %skips = icmp eq i32 %bound, 0
  br i1 %skips, label %done, label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 1
  %small = icmp ult i32 %next, 4
  %more = icmp ult i32 %next, %bound
  br i1 %more, label %loop, label %done
done:
  %count = phi i32 [100, %entry], [%next, %loop]
  %flag = phi i1 [true, %entry], [%small, %loop]
  %index = select i1 %flag, i32 1, i32 3
  %value = call i32 @pick(i32 %index, i32 %count)
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %value, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = sub i32 95, %id
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %result = load i32, ptr addrspace(3) %theirs
  %address = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %address
  ret void
}
)";

std::vector<uint32_t> expectedResults() {
  std::vector<uint32_t> results;
  for (unsigned id = kItems; id-- > 0;)
    results.push_back(id % 8 == 0 ? 500 : id % 8 * (id % 8 < 4 ? 5 : 11));
  return results;
}

void checkEachPass(const Gpu& gpu) {
  const ReadOptions read{.cpu = gpu.cpu, .features = gpu.features};
  std::string log;
  const std::string code = compile(kSource, {.read = read}, log);
  MirFile file = translateToMir(std::array{LinkInput{"", kSource}}, read);
  const auto check = [&](std::string_view pass, const Function& function) {
    if (!function.info.isKernel() || pass == "live-units" || pass == "machine-scheduler")
      return;
    emulator::Memory memory;
    const emulator::CodeObject object({reinterpret_cast<const uint8_t*>(code.data()), code.size()},
                                      memory);
    const auto& out = memory.allocate("out", std::vector<uint8_t>(size_t{4} * kItems),
                                      emulator::Protection::ReadWrite);
    const emulator::Launch launch{
        .block = {kItems, 1, 1},
        .arguments = {emulator::Argument::pointer(emulator::Argument::Kind::Buffer, out.address)},
        .dynamicStack = 1024};
    runKernel(function, object, object.kernel("k"), launch);
    std::vector<uint32_t> results(kItems);
    std::memcpy(results.data(), out.bytes.data(), out.bytes.size());
    EXPECT_EQ(results, expectedResults()) << gpu.cpu << gpu.features << " after " << pass;
  };
  const PassSelection all;
  for (const bool kernels : {true, false}) {
    for (const GlobalId id : file.module->globals.ids()) {
      Function* function = file.module->globals[id].function.get();
      if (function == nullptr || function->info.isKernel() != kernels)
        continue;
      check(kTranslator, *function);
      file.documents[id].lastPass = kTranslator;
      // The kernel runs with its callee still generic, and then with it at each stage.
      Pipeline(all).run(*function, file.documents[id], [&](std::string_view pass, const Function&) {
        for (const Global& global : file.module->globals)
          if (global.function)
            check(pass, *global.function);
      });
    }
  }
}

TEST(Kernel, GivesTheSameResultsAfterEachPass) {
  for (const Gpu& gpu : gpus())
    checkEachPass(gpu);
}

} // namespace
} // namespace swell::interpreter
