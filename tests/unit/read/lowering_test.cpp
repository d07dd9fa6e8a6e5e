// Inlining, LDS layout, kernel inputs and the calling convention.
#include "unit/read/ir_text.h"
#include "unit/read/one_work_item.h"

#include <map>

namespace swell {
namespace {

TEST(Inliner, TakesOnlyWhatIsFreeOrRequired) {
  std::string large;
  for (unsigned i = 0; i < 1000; ++i)
    large += "store volatile i32 0, ptr null\n";
  std::string text = fmt::format(R"(
define internal void @once() {{ {0} ret void }}
define internal void @twice() {{ {0} ret void }}
define internal void @forced() alwaysinline {{ {0} ret void }}
define internal void @barred() noinline {{ ret void }}
define internal void @unused() {{ call void @once() ret void }}
define void @tiny() {{ ret void }}
define internal void @recursive() alwaysinline {{ call void @recursive() ret void }}
define amdgpu_kernel void @k() {{
  call void @once() call void @twice() call void @twice() call void @forced() call void @forced()
  call void @barred() call void @tiny() call void @recursive() ret void
}})",
                                 large);
  auto calleesAt = [&](unsigned level) {
    auto module = lowerIr(text, level);
    EXPECT_FALSE(named(*module, "unused").isDefined || named(*module, "forced").isDefined);
    std::string names;
    for (GlobalId callee : named(*module, "k").function->info.callees)
      names += module->globals[callee].name + " ";
    return names;
  };
  EXPECT_EQ(calleesAt(2), "twice barred recursive ");
  EXPECT_EQ(calleesAt(0), "once twice barred tiny recursive ");
}

TEST(Lds, SharedVariablesHaveOneAddress) {
  auto module = lowerIr(R"(
@odd = addrspace(3) global [3 x i8] poison
@wide = addrspace(3) global [2 x i64] poison
@shared = addrspace(3) global i32 poison
@dynamic = external addrspace(3) global [0 x i32], align 16
define void @callee() noinline { store i32 1, ptr addrspace(3) @shared ret void }
define void @orphan() { store i32 1, ptr addrspace(3) @shared ret void }
define amdgpu_kernel void @a() {
  store i8 2, ptr addrspace(3) @odd store i64 3, ptr addrspace(3) @wide ret void
}
define amdgpu_kernel void @b() {
  store i8 2, ptr addrspace(3) @odd call void @callee() store i8 4, ptr addrspace(3) @dynamic ret void
})");
  EXPECT_EQ(named(*module, "a").function->info.ldsBytes, 19u);
  const Function& kernel = *named(*module, "b").function;
  EXPECT_EQ(kernel.info.ldsBytes, 16u);
  OneWorkItem lane;
  lane.launch(kernel, {});
  EXPECT_EQ(lane.lds[0], 1u);
  EXPECT_EQ(lane.lds[1] & 0xff, 2u);
  EXPECT_EQ(lane.lds[4] & 0xff, 4u);
  EXPECT_EQ(occurrences(*named(*module, "orphan").function, "G_TRAP"), 1u);
}

TEST(Inputs, ComeFromUseAndNotFromAttributes) {
  auto module = lowerIr(R"(
define i32 @callee() noinline {
  %p = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %x = load i32, ptr addrspace(4) %p
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %sum = add i32 %x, %y
  ret i32 %sum
}
define amdgpu_kernel void @k(i8 %a, <3 x i32> %b, ptr addrspace(4) byref([5 x i8]) align 2 %c)
    "amdgpu-no-workgroup-id-y" "amdgpu-no-implicitarg-ptr" "amdgpu-no-heap-ptr" {
  %y = call i32 @callee()
  store volatile i32 %y, ptr addrspace(1) null
  ret void
})");
  using enum Input;
  const Function& kernel = *named(*module, "k").function;
  EXPECT_EQ(kernel.info.inputs, Flags<Input>(KernargSegmentPointer, ImplicitArgumentPointer,
                                             WorkGroupIdX, WorkGroupIdY, WorkItemIdX));
  EXPECT_EQ(kernel.info.userSgprCount, 14);
  EXPECT_EQ(occurrences(kernel, "= COPY $sgpr15"), 1u);
  EXPECT_EQ(occurrences(kernel, "implicit $sgpr8_sgpr9, implicit $sgpr13, implicit-def $vgpr0"),
            1u);
  std::map<std::string_view, uint32_t> offsets;
  for (const KernelArgument& argument : kernel.info.arguments)
    offsets[argument.name.empty() ? argument.valueKind : argument.name] = argument.offset;
  EXPECT_EQ(offsets.at("b"), 16u);
  EXPECT_EQ(offsets.at("c"), 32u);
  EXPECT_EQ(offsets.at("hidden_block_count_x"), 40u);
  EXPECT_EQ(offsets.at("hidden_global_offset_x"), 80u);
  EXPECT_FALSE(offsets.contains("hidden_heap_v1"));
  EXPECT_EQ(kernel.info.kernargBytes, 40u + 256);
}

TEST(CallingConvention, PlacesAreLlvms) {
  auto module = lowerIr(R"(
define void @f(<3 x half> %a, <2 x i8> %b, i65 %c, <5 x i32> inreg %d, <24 x i32> %e, i8 %g,
               ptr addrspace(5) byval([3 x i32]) align 16 %h, i64 %i) { ret void })");
  const Function& function = *named(*module, "f").function;
  for (const char* place : {"$vgpr30\n", "$sgpr3\n", "$sgpr16\n"})
    EXPECT_EQ(occurrences(function, place), 1u) << place;
  EXPECT_EQ(occurrences(function, "$sgpr4"), 0u);
  std::vector<int32_t> offsets;
  for (const FrameObject& object : function.frame)
    offsets.push_back(object.offset);
  EXPECT_EQ(offsets, (std::vector<int32_t>{0, 16, 28, 32}));
}

TEST(CallingConvention, ValuesSurviveACallAndAReturn) {
  constexpr uint64_t kFrom = 0x10000;
  constexpr uint64_t kTo = 0x20000;
  constexpr std::pair<std::string_view, unsigned> kTypes[] = {
      {"i8", 1},           {"i72", 9},
      {"<3 x half>", 6},   {"<5 x i8>", 5},
      {"<8 x i1>", 1},     {"<2 x ptr>", 16},
      {"<32 x i32>", 128}, {"[33 x i32]", 132},
      {"[40 x i16]", 80},  {"<{ i8, i64, <2 x i16> }>", 13}};
  for (auto [type, bytes] : kTypes) {
    for (std::string_view attribute : {"", "inreg"}) {
      for (std::string_view inlining : {"noinline", "alwaysinline"}) {
        auto module = lowerIr(fmt::format(R"(
define {0} @f(<29 x i32> %pad, {0} {1} %x, ptr addrspace(5) byval({0}) %p, i1 %c) {2} {{
  store {0} %x, ptr addrspace(5) %p
  br i1 %c, label %a, label %b
a: %y = load {0}, ptr addrspace(5) %p ret {0} %y
b: ret {0} zeroinitializer
}}
define amdgpu_kernel void @k(ptr %from, ptr %to) {{
  %p = alloca {0}, addrspace(5)
  store i8 77, ptr addrspace(5) %p
  %x = load {0}, ptr %from
  %y = call {0} @f(<29 x i32> poison, {0} %x, ptr addrspace(5) %p, i1 true)
  store {0} %y, ptr %to
  %kept = load i8, ptr addrspace(5) %p
  store i8 %kept, ptr %from
  ret void
}})",
                                          type, attribute, inlining));
        const OneWorkItem before;
        OneWorkItem lane;
        lane.launch(*named(*module, "k").function, {kFrom, kTo});
        for (unsigned i = 0; i < bytes; ++i)
          ASSERT_EQ(lane.read(kTo + i, 1), before.read(kFrom + i, 1)) << type;
        EXPECT_EQ(lane.read(kFrom, 1), 77u) << type;
      }
    }
  }
}

TEST(MemoryObjects, NoaliasDoesNotOutliveInlining) {
  auto module = lowerIr(R"(
define internal void @f(ptr noalias %a, ptr noalias %b) { store i8 0, ptr %a store i8 0, ptr %b ret void }
define amdgpu_kernel void @k(ptr %p, ptr %q, ptr noalias %r) {
  call void @f(ptr %p, ptr %q)
  store i8 0, ptr %r
  ret void
})");
  const Function& kernel = *named(*module, "k").function;
  std::vector<uint32_t> objects;
  for (InstId id : kernel.blocks.front().insts)
    if (kernel[id].opcode == Opcode::G_STORE)
      objects.push_back(kernel.memory(kernel[id]).object);
  ASSERT_EQ(objects.size(), 3u);
  EXPECT_EQ(objects[0], objects[1]);
  EXPECT_TRUE(objects[0] != 0 && objects[2] != 0 && objects[2] != objects[0]);
}

} // namespace
} // namespace swell
