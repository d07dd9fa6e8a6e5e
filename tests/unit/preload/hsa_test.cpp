// The library of `swell exec`, through HSA's interface and with no HIP.
#include "unit/api/api.h"
#include "unit/preload/hsa.h"

#include <algorithm>
#include <dlfcn.h>
#include <numeric>
#include <ranges>
#include <span>

namespace swell::test {
namespace {

/// Work-item i of groups of 64 adds i to values[i], and 1 to the total.
constexpr std::string_view kAddIndex = R"(
define amdgpu_kernel void @add(ptr addrspace(1) %values, ptr addrspace(1) %total) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = shl i32 %group, 6
  %i = add i32 %first, %lane
  %place = getelementptr i32, ptr addrspace(1) %values, i32 %i
  %old = load i32, ptr addrspace(1) %place
  %new = add i32 %old, %i
  store i32 %new, ptr addrspace(1) %place
  %count = atomicrmw add ptr addrspace(1) %total, i32 1 monotonic
  ret void
})";

/// The kernel's arguments, and what they point to.
struct Work {
  explicit Work(size_t count) : values(allocate<uint32_t>(count)) {
    arguments[0] = values;
    arguments[1] = total;
  }
  Work(const Work&) = delete;
  ~Work() {
    for (void* start : std::initializer_list<void*>{values, total, arguments})
      EXPECT_EQ(hsa_amd_memory_pool_free(start), 0);
  }

  uint32_t* values;
  uint32_t* total = allocate<uint32_t>(1);
  uint32_t** arguments = allocate<uint32_t*>(64);
};

TEST(Hsa, NamesItsGpu) {
  std::array<char, 64> name{};
  EXPECT_EQ(hsa_agent_get_info(gpu(), 0, name.data()), 0);
  EXPECT_STREQ(name.data(), "gfx1100");
}

TEST(Hsa, NamesWhatItLacks) {
  uint64_t value = 0;
  const Handle agent = gpu();
  testing::internal::CaptureStderr();
  EXPECT_NE(hsa_ext_image_create(), 0);
  EXPECT_NE(hsa_agent_get_info(agent, 0x7777, &value), 0);
  EXPECT_NE(TestExecutable(compile(kAddIndex, {.cpu = "gfx942"}).bytes()).status, 0);
  EXPECT_NE(TestExecutable("not a code object").status, 0);
  const std::string text = testing::internal::GetCapturedStderr();
  for (const char* part : {"does not implement hsa_ext_image_create", "attribute 0x7777",
                           "is for gfx942, and the GPU is a gfx1100"})
    EXPECT_NE(text.find(part), std::string::npos) << text;
  EXPECT_EQ(TestExecutable(compile(kAddIndex, {.cpu = "gfx11-generic"}).bytes()).status, 0);
}

TEST(Hsa, RunsAGridWithAPartialGroupAfterItsBarrier) {
  const TestExecutable code(compile(kAddIndex).bytes());
  const Work work(100);
  const TestSignal go;
  const TestSignal done;
  TestQueue queue;
  queue.barrier(go);
  queue.launch(code.descriptor("add"), 100, 64, work.arguments, done);
  EXPECT_EQ(done.wait(1'000'000), 1);
  hsa_signal_store_screlease(go, 0);
  done.wait();
  EXPECT_EQ(*work.total, 100U);
  EXPECT_EQ(std::accumulate(work.values, work.values + 100, 0U), 4950U);
}

TEST(Hsa, KeepsMemoryPinnedWhileAnyRangeHoldsIt) {
  const TestExecutable code(compile(kAddIndex).bytes());
  const Work work(1);
  std::vector<uint32_t> values(64);
  void* mapped = nullptr;
  for (const auto& [first, count] : {std::pair{0, 8}, {0, 40}, {4, 8}, {30, 34}})
    EXPECT_EQ(hsa_amd_memory_lock(&values[first], 4 * count, nullptr, 0, &mapped), 0);
  EXPECT_EQ(hsa_amd_memory_unlock(values.data()), 0);
  EXPECT_EQ(hsa_amd_memory_unlock(&values[4]), 0);
  work.arguments[0] = values.data();
  const TestSignal done;
  TestQueue queue;
  queue.launch(code.descriptor("add"), 64, 64, work.arguments, done);
  done.wait();
  EXPECT_EQ(std::accumulate(values.begin(), values.end(), 0U), 2016U);
  EXPECT_EQ(hsa_amd_memory_unlock(values.data()), 0);
  EXPECT_EQ(hsa_amd_memory_unlock(&values[30]), 0);
  EXPECT_NE(hsa_amd_memory_unlock(&values[30]), 0);
}

TEST(Hsa, LetsACopyPassOneThatWaits) {
  const TestSignal go;
  const TestSignal first;
  const TestSignal second;
  int a = 1;
  int b = 0;
  int c = 0;
  const std::array<Handle, 2> both{go, second};
  EXPECT_EQ(hsa_amd_memory_async_copy(&c, gpu(), &b, gpu(), sizeof c, 2, both.data(), first), 0);
  EXPECT_EQ(hsa_amd_memory_async_copy(&b, gpu(), &a, gpu(), sizeof b, 1, &go, second), 0);
  hsa_signal_store_screlease(go, 0);
  first.wait();
  EXPECT_EQ(c, 1);
}

/// ThreadSanitizer checks the library with this.
TEST(Hsa, ServesManyThreads) {
  constexpr uint32_t kThreads = 4;
  constexpr uint32_t kRounds = 6;
  constexpr uint32_t kLaunches = 20;
  constexpr uint32_t kItems = 256;
  const std::string bytes = compile(kAddIndex).bytes();
  const TestExecutable sharedCode(bytes);
  TestQueue sharedQueue;
  uint32_t* total = allocate<uint32_t>(1);
  const auto client = [&] {
    TestQueue ownQueue;
    for (uint32_t round = 0; round < kRounds; ++round) {
      const TestExecutable ownCode(bytes);
      const Work work(kItems);
      work.arguments[1] = total;
      const TestSignal launched(kLaunches);
      const TestSignal copied;
      TestSignal handled;
      std::vector<uint32_t> result(kItems);
      EXPECT_EQ(hsa_amd_memory_async_copy(result.data(), gpu(), work.values, gpu(), 4 * kItems, 1,
                                          &launched, copied),
                0);
      const auto onCopied = [](int64_t, void* signal) {
        hsa_signal_store_screlease(*static_cast<Handle*>(signal), 0);
        return false;
      };
      EXPECT_EQ(hsa_amd_signal_async_handler(copied, 0, 0, onCopied, &handled), 0);
      for (uint32_t launch = 0; launch < kLaunches; ++launch)
        (round % 3 == 2 ? sharedQueue : ownQueue)
            .launch((round % 2 == 0 ? sharedCode : ownCode).descriptor("add"), kItems, 64,
                    work.arguments, launched);
      handled.wait();
      for (uint32_t i = 0; i < kItems; ++i)
        EXPECT_EQ(result[i], i * kLaunches);
    }
  };
  std::vector<std::jthread> threads;
  for (uint32_t thread = 0; thread < kThreads; ++thread)
    threads.emplace_back(client);
  threads.clear();
  EXPECT_EQ(*total, kThreads * kRounds * kLaunches * kItems);
  EXPECT_EQ(hsa_amd_memory_pool_free(total), 0);
}

/// Only a long launch spreads over threads.
TEST(Hsa, RunsLongLaunchesSideBySide) {
  constexpr uint32_t kItems = 1 << 17;
  const TestExecutable code(compile(kAddIndex).bytes());
  const Work first(kItems);
  const Work second(kItems);
  second.arguments[1] = first.total;
  const TestSignal done(2);
  std::array<TestQueue, 2> queues;
  queues[0].launch(code.descriptor("add"), kItems, 64, first.arguments, done);
  queues[1].launch(code.descriptor("add"), kItems, 64, second.arguments, done);
  done.wait();
  EXPECT_EQ(*first.total, 2 * kItems);
  for (const Work* work : {&first, &second})
    EXPECT_TRUE(std::ranges::equal(std::span(work->values, kItems), std::views::iota(0U, kItems)));
}

/// The look-up starts after the caller, and so finds the library's function only if the caller
/// still seems to be this program.
TEST(Hsa, KeepsTheCallerOfDlsym) {
  EXPECT_NE(dlsym(RTLD_NEXT, "hsa_init"), nullptr);
  EXPECT_EQ(dlsym(dlopen("libc.so.6", RTLD_LAZY), "hsa_init"), nullptr);
  EXPECT_NE(dlerror(), nullptr);
}

TEST(HsaDeathTest, ReportsAFaultAndGoesOn) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto overrun = [] {
    constexpr int kException = 0x1016;
    const TestExecutable code(compile(kAddIndex).bytes());
    const Work work(70);
    const TestSignal done(2);
    TestQueue queue;
    queue.launch(code.descriptor("add"), 71, 64, work.arguments, done);
    queue.launch(code.descriptor("add"), 64, 64, work.arguments, done);
    done.wait();
    std::_Exit(queue.error == kException && work.values[1] <= 1 ? 0 : 1);
  };
  EXPECT_EXIT(overrun(), testing::ExitedWithCode(0),
              "kernel 'add', work-group .1,0,0., wave 0, lane 6: .* offset 280 of the device "
              "allocation at .*, which has 280 bytes");
}

} // namespace
} // namespace swell::test
