// Devices, which keep their modules and share the host's memory, and what kernels print.
#include "unit/api/api.h"

#include <thread>

namespace swell::test {
namespace {

constexpr std::string_view kDeviceKernels = R"(
@total = protected addrspace(1) global i32 5

define amdgpu_kernel void @count(ptr addrspace(1) %seen) {
  %old = load i32, ptr addrspace(1) @total
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) @total
  store i32 %old, ptr addrspace(1) %seen
  ret void
}

define amdgpu_kernel void @follow(ptr addrspace(1) %table, i32 %index) {
  %pointer = load ptr addrspace(1), ptr addrspace(1) %table
  store volatile i32 7, ptr addrspace(1) %pointer
  %element = getelementptr i32, ptr addrspace(1) %pointer, i32 %index
  store volatile i32 8, ptr addrspace(1) %element
  ret void
}

; One record of OpenCL's printf, and then a store.
define amdgpu_kernel void @say(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %slot = getelementptr i8, ptr addrspace(4) %hidden, i32 72
  %buffer = load ptr addrspace(1), ptr addrspace(4) %slot
  %record = getelementptr i8, ptr addrspace(1) %buffer, i32 8
  store volatile i32 8, ptr addrspace(1) %buffer
  store volatile <2 x i32> <i32 1, i32 42>, ptr addrspace(1) %record
  store volatile i32 1, ptr addrspace(1) %out
  ret void
}
!llvm.printf.fmts = !{!0}
!0 = !{!"1:1:4:said %d"}
)";

template <class Call>
Outcome statusOf(Call call) {
  return outcomeOf([&](swell_object**, swell_diagnostics** list) { return call(list); });
}

int appendText(void* context, const char* text, size_t size) {
  static_cast<std::string*>(context)->append(text, size);
  return 0;
}

struct Loaded {
  explicit Loaded(uint32_t flags = 0) {
    EXPECT_EQ(swell_device_create(flags, &device, nullptr), SWELL_OK);
    EXPECT_EQ(swell_module_load(device, compile(kDeviceKernels).object.get(), &module, nullptr),
              SWELL_OK);
  }
  Loaded(const Loaded&) = delete;
  ~Loaded() {
    swell_device_free(device);
    swell_module_free(module);
  }

  Outcome run(const char* kernel, const std::vector<swell_argument>& arguments,
              swell_launch launch = {}) const {
    completeLaunch(launch, kernel, 1, arguments);
    return statusOf([&](auto list) { return swell_module_run(module, &launch, list); });
  }

  int* total() const {
    void* data = nullptr;
    size_t size = 0;
    EXPECT_EQ(swell_module_variable(module, "total", &data, &size, nullptr), SWELL_OK);
    EXPECT_EQ(size, sizeof(int));
    return static_cast<int*>(data);
  }

  swell_device* device = nullptr;
  swell_module* module = nullptr;
};

TEST(Device, KeepsVariablesWhereARunDoesNot) {
  Loaded loaded;
  Outcome code = compile(kDeviceKernels);
  std::vector<int> seen{0};
  for (int wanted : {5, 6}) {
    EXPECT_OK(loaded.run("count", {buffer(seen)}));
    EXPECT_EQ(seen[0], wanted);
    EXPECT_OK(run(code, "count", 1, {buffer(seen)}));
    EXPECT_EQ(seen[0], 5);
  }
  *loaded.total() = 20;
  // A variable can be an argument too.
  EXPECT_OK(loaded.run("say", {{SWELL_ARGUMENT_BUFFER, loaded.total(), sizeof(int)}}));
  EXPECT_OK(loaded.run("count", {buffer(seen)}));
  EXPECT_EQ(seen[0], 1);
  void* data = nullptr;
  for (const char* name : {"missing", "count"})
    EXPECT_STATUS(statusOf([&](auto list) {
                    return swell_module_variable(loaded.module, name, &data, nullptr, list);
                  }),
                  SWELL_ERROR_INPUT, "exports no variable");
}

TEST(Device, FollowsPointersOnlyToWhatItMayReach) {
  Loaded loaded;
  std::vector<int> target{0, 0};
  std::vector<int*> table{target.data()};
  swell_argument reachable = buffer(target);
  const swell_launch reaching{.reachable = &reachable, .reachable_count = 1};
  EXPECT_STATUS(loaded.run("follow", {buffer(table), value(2)}, reaching), SWELL_ERROR_FAULT,
                "offset 8 of memory that the launch may reach, which has 8 bytes");
  EXPECT_EQ(target, (std::vector<int>{7, 0}));
  EXPECT_OK(loaded.run("follow", {buffer(table), value(1)}, reaching));
  EXPECT_EQ(target, (std::vector<int>{7, 8}));
  const Outcome unreached = loaded.run("follow", {buffer(table), value(1)});
  EXPECT_STATUS(unreached, SWELL_ERROR_FAULT, "out of bounds");
  EXPECT_EQ(unreached.text().find("freed"), std::string::npos);
  reachable.kind = SWELL_ARGUMENT_CONST_BUFFER;
  EXPECT_STATUS(loaded.run("follow", {buffer(table), value(1)}, reaching), SWELL_ERROR_FAULT,
                "read-only");
  EXPECT_STATUS(run(compile(kDeviceKernels), "follow", 1, {buffer(table), value(1)}, reaching),
                SWELL_ERROR_USAGE, "swell_device");
}

TEST(Device, PrintsEvenIfTheKernelFaults) {
  Loaded loaded;
  std::vector<int> out{0};
  std::string text;
  const swell_launch printing{.write_stdout = appendText, .write_context = &text};
  EXPECT_STATUS(loaded.run("say", {{SWELL_ARGUMENT_NULL}}, printing), SWELL_ERROR_FAULT, "store");
  EXPECT_OK(loaded.run("say", {buffer(out)}, printing));
  EXPECT_OK(run(compile(kDeviceKernels), "say", 1, {buffer(out)}, printing));
  EXPECT_EQ(text, "said 42said 42said 42");
}

TEST(Device, RefusesACallbackThatUsesIt) {
  Loaded loaded;
  std::vector<int> out{0};
  const auto launchAgain = [](void* context, const char*, size_t) {
    EXPECT_STATUS(static_cast<Loaded*>(context)->run("count", {{SWELL_ARGUMENT_NULL}}),
                  SWELL_ERROR_USAGE, "callback");
    return 1;
  };
  EXPECT_STATUS(
      loaded.run("say", {buffer(out)}, {.write_stdout = launchAgain, .write_context = &loaded}),
      SWELL_ERROR_CANCELLED, "cancelled");
  EXPECT_OK(loaded.run("say", {buffer(out)}));
}

TEST(Device, LetsThreadsTakeTurnsAndSumsTheirProfile) {
  Loaded loaded(SWELL_DEVICE_PROFILE);
  std::vector<std::jthread> threads;
  for (unsigned thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      swell_module* own = nullptr;
      EXPECT_EQ(swell_module_load(loaded.device, compile(kKernels).object.get(), &own, nullptr),
                SWELL_OK);
      std::vector<int> seen{0};
      for (unsigned launch = 0; launch < 10; ++launch)
        EXPECT_OK(loaded.run("count", {buffer(seen)}, {.jobs = 2}));
      swell_module_free(own);
    });
  }
  threads.clear();
  EXPECT_EQ(*loaded.total(), 45);
  std::string json;
  EXPECT_EQ(swell_device_profile(loaded.device, appendText, &json, nullptr), SWELL_OK);
  EXPECT_NE(json.find(R"("name": "count", "processor": "gfx1100", "launches": 40)"),
            std::string::npos);
  EXPECT_EQ(swell_device_profile(Loaded().device, appendText, &json, nullptr), SWELL_ERROR_USAGE);
}

TEST(Device, ModelsTimeOnlyWhenAsked) {
  Loaded loaded;
  std::vector<int> seen{0};
  swell_statistics counts{sizeof counts};
  EXPECT_OK(
      loaded.run("count", {buffer(seen)}, {.flags = SWELL_LAUNCH_TIME, .statistics = &counts}));
  swell_gpu gpu{sizeof gpu};
  EXPECT_EQ(swell_processor_gpu("gfx1100", &gpu, nullptr), SWELL_OK);
  EXPECT_GT(counts.cycles, counts.instructions);
  EXPECT_NEAR(counts.nanoseconds, 2000 + 1000.0 * counts.cycles / gpu.megahertz, 2);
  EXPECT_OK(loaded.run("count", {buffer(seen)}, {.statistics = &counts}));
  EXPECT_EQ(counts.cycles + counts.nanoseconds, 0U);
  EXPECT_EQ(swell_processor_gpu("gfx1", &gpu, nullptr), SWELL_ERROR_INPUT);
}

} // namespace
} // namespace swell::test
