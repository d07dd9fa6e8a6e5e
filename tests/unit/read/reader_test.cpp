// What the reader makes of globals, attributes, metadata and single instructions.
#include "target/intrinsics.h"
#include "unit/read/ir_text.h"

namespace swell {
namespace {

using namespace std::string_view_literals;

TEST(Reader, InitializersFollowTheDataLayout) {
  auto module = readIr(R"(
%s = type { i8, %inner, <3 x i16>, i1 }
%inner = type <{ i8, half }>
@a = addrspace(1) global %s { i8 -1, %inner <{ i8 2, half 1.5 }>, <3 x i16> splat (i16 258), i1 true }
@b = addrspace(4) constant [4 x i8] c"a\00\\\ff", align 16
@c = addrspace(1) global i72 -2
@d = addrspace(1) global <3 x i5> <i5 1, i5 -1, i5 2>
@e = addrspace(1) global [2 x float] [float 0x36A0000000000000, float -0.0]
@f = addrspace(1) global ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5))
)");
  EXPECT_EQ(named(*module, "a").data, "\xff\2\0\x3e\0\0\0\0\2\1\2\1\2\1\0\0\1"sv);
  EXPECT_EQ(named(*module, "a").size, 24u);
  EXPECT_EQ(named(*module, "b").data, "a\0\\\xff"sv);
  EXPECT_EQ(named(*module, "b").alignLog2, 4);
  EXPECT_EQ(named(*module, "c").data, "\xfe\xff\xff\xff\xff\xff\xff\xff\xff");
  EXPECT_EQ(named(*module, "d").data, "\xe1\x0b");
  EXPECT_EQ(named(*module, "e").data, "\1\0\0\0\0\0\0\x80"sv);
  EXPECT_EQ(named(*module, "f").data, "\xff\xff\xff\xff");
}

TEST(Reader, RelocationsAndAliases) {
  auto module = readIr(R"(
@p = addrspace(1) global { i32, ptr } { i32 0, ptr addrspacecast (ptr addrspace(1)
    getelementptr inbounds ([4 x i32], ptr addrspace(1) @t, i64 0, i64 -3) to ptr) }
@t = hidden addrspace(1) global [4 x i32] zeroinitializer
@outer = alias i8, getelementptr (i8, ptr addrspace(1) @inner, i64 1)
@inner = weak alias i32, getelementptr (i32, ptr addrspace(1) @t, i64 2)
@far = alias i8, getelementptr (i8, ptr addrspace(1) @t, i64 9223372036854775807)
@wrapped = alias i8, getelementptr (i8, ptr addrspace(1) @far, i64 1)
)");
  ASSERT_EQ(named(*module, "p").relocations.size(), 1u);
  DataRelocation relocation = named(*module, "p").relocations[0];
  EXPECT_EQ(relocation.offset, 8u);
  EXPECT_EQ(module->globals[relocation.target].name, "t");
  EXPECT_EQ(relocation.addend, -12);
  EXPECT_EQ(named(*module, "outer").aliasee, relocation.target);
  EXPECT_EQ(named(*module, "outer").aliaseeOffset, 9);
  EXPECT_EQ(named(*module, "wrapped").aliaseeOffset, INT64_MIN);
}

TEST(Reader, LineEndingsAndLayoutChangeNothing) {
  auto print = [](std::string_view text) { return toString(*named(*readIr(text), "f").function); };
  std::string plain = print("define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  ret i32 %2\n}\n");
  EXPECT_EQ(print("\xef\xbb\xbf"
                  "define i32 @f(i32) {\r\n\tadd i32 %0, 1 ; }\r\n\tret i32 %2\r\n}"),
            plain);
  EXPECT_EQ(print("define i32 @\"f\"(i32 %\"a }\") { %x = add i32 %\"a }\", 1 ret i32 %x }"),
            plain);
}

TEST(Reader, AttributesAndOptions) {
  std::string_view text = R"(
define amdgpu_kernel void @k() #0 !reqd_work_group_size !0 !vec_type_hint !2 { ret void }
attributes #0 = { "target-cpu"="gfx1100" "target-features"="+dpp,+wavefrontsize64"
  "denormal-fp-math-f32"="ieee" "denormal-fp-math"="preserve-sign,preserve-sign"
  "amdgpu-flat-work-group-size"="1,128" "amdgpu-waves-per-eu"="2,8" memory(argmem: read) }
!llvm.module.flags = !{!1}
!0 = !{i32 64, i32 2, i32 1}
!1 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!2 = !{<4 x i32> poison, i32 0}
)";
  auto module = readModule(text, {});
  const Function& kernel = *named(*module, "k").function;
  EXPECT_EQ(module->codeObjectVersion, 5u);
  EXPECT_EQ(kernel.target.waveSize(), 64u);
  EXPECT_EQ(kernel.info.mode,
            (FloatMode{.denormals16And64 = {Denormals::Flush, Denormals::Flush}}));
  EXPECT_EQ(kernel.info.maxFlatWorkGroupSize, 128u);
  EXPECT_EQ(kernel.info.requiredWorkGroupSize, (std::array<uint32_t, 3>{64, 2, 1}));
  EXPECT_EQ(kernel.info.maxWaves, 8);
  EXPECT_EQ(kernel.info.vectorTypeHint, "uint4");

  module = readModule(text, {.features = "+wavefrontsize32", .codeObjectVersion = 6});
  EXPECT_EQ(named(*module, "k").function->target.waveSize(), 32u);
  EXPECT_EQ(module->codeObjectVersion, 6u);
}

TEST(Reader, InstructionMetadata) {
  auto module = readIr(R"(
define void @f(ptr %p, float %x) !dbg !4 {
    #dbg_value(float %x, !4, !DIExpression(), !4)
  %a = fdiv float %x, %x, !dbg !4, !fpmath !0
  %b = atomicrmw fadd ptr %p, float %a syncscope("agent-one-as") acquire, !noalias.addrspace !1,
      !amdgpu.no.remote.memory !{}
  fence syncscope("workgroup") release, !mmra !3
  ret void
}
!0 = !{float 2.0}
!1 = !{i32 5, i32 6}
!2 = !{!"amdgpu-synchronize-as", !"local"}
!3 = !{!2}
!4 = distinct !DISubprogram(name: ")f", flags: DIFlagA | DIFlagB)
)");
  const Function& function = *named(*module, "f").function;
  const auto& insts = function.blocks.front().insts;
  EXPECT_EQ(function[insts[2]].flags, InstFlags(InstFlag::Allows1Ulp, InstFlag::Allows2Ulp));
  using enum MemoryFlag;
  const MemoryOperand& atomic = function.memory(function[insts[3]]);
  EXPECT_EQ(atomic.flags, decltype(atomic.flags)(OneAddressSpace, NotPrivate, NoRemoteMemory));
  EXPECT_EQ(atomic.scope, Scope::Agent);
  EXPECT_EQ(function.memory(function[insts[4]]).flags, decltype(atomic.flags)(FenceLocal));
}

TEST(Reader, InlineAssembly) {
  auto module = readIr(R"(
define void @f(i32 %x, i64 %y) {
  %r = call { i32, i64 } asm "a\0Ab", "=&v,={s[4:5]},1,n,s,~{vcc},~{memory}"(i64 %y, i32 -5, i32 %x)
  ret void
})");
  const InlineAssembly& assembly = module->inlineAssembly.at(0);
  EXPECT_EQ(assembly.text, "a\nb");
  ASSERT_EQ(assembly.constraints.size(), 5u);
  EXPECT_TRUE(assembly.constraints[0].earlyClobber && assembly.clobbersMemory);
  EXPECT_EQ(assembly.constraints[1].fixed, reg::sgpr(4));
  EXPECT_EQ(assembly.constraints[2].tiedTo, 1);
  EXPECT_EQ(assembly.constraints[4].bank, Bank::Sgpr);
  EXPECT_EQ(
      occurrences(*named(*module, "f").function, "INLINEASM 0, %1, -5, %0, implicit-def $vcc"), 1u);
}

TEST(Reader, ImageIntrinsicsKeepTheirDimension) {
  auto module = readIr(R"(
define void @f(<8 x i32> %i, <4 x i32> %s, float %x) {
  %a = call <4 x float> @llvm.amdgcn.image.sample.l.3d.v4f32.f32(i32 15, float %x, float %x,
      float %x, float %x, <8 x i32> %i, <4 x i32> %s, i1 false, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.1darray.v4f32.i16(<4 x float> %a, i32 15, i16 0, i16 1,
      <8 x i32> %i, i32 0, i32 0)
  ret void
})");
  const Function& function = *named(*module, "f").function;
  const auto& insts = function.blocks.front().insts;
  EXPECT_EQ(function[insts[3]][1].variant(), static_cast<unsigned>(ImageDimension::D3));
  EXPECT_EQ(function[insts[4]][0].variant(), static_cast<unsigned>(ImageDimension::Array1D));
  EXPECT_TRUE(function[insts[4]].has(InstFlag::SideEffects));
}

TEST(Reader, ShufflesLookThroughBuiltVectors) {
  auto module = readIr(R"(
define float @f(<2 x float> %v, float %x) {
  %a = insertelement <2 x float> %v, float %x, i32 0
  %b = shufflevector <2 x float> %a, <2 x float> %v, <3 x i32> <i32 3, i32 0, i32 2>
  %c = extractelement <3 x float> %b, i64 1
  ret float %c
})");
  EXPECT_EQ(occurrences(*named(*module, "f").function, "G_UNMERGE_VALUES"), 1u);
  EXPECT_EQ(occurrences(*named(*module, "f").function, "G_RETURN %1\n"), 1u);
}

} // namespace
} // namespace swell
