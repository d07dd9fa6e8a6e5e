// Inline assembly, shrinking, hints and long branches.
#include "unit/llvm_tools.h"
#include "unit/machine_function.h"

#include <gtest/gtest.h>

namespace swell {
namespace {

Function& withAssembly(Module& module, std::string text) {
  Function& function = addFunction(module, "f", "");
  module.inlineAssembly[0].text = std::move(text);
  Builder builder(function, BlockId(0));
  builder.location = {42};
  builder.emit(Opcode::INLINEASM, {physical(reg::vgpr(4), 2)},
               {imm(0), physical(reg::sgpr(7)), imm(9), implicitDef(physical(reg::kVccLo))});
  builder.emit(Opcode::S_ENDPGM, {}, {imm(0)});
  return function;
}

TEST(InlineAssembly, SubstitutesOperands) {
  Module module = emptyModule();
  Function& function = withAssembly(module, "v_lshlrev_b64 $0, ${1}, ${2:n} ; $$\n\ts_nop $2");
  expandInlineAssembly(function);
  EXPECT_EQ(listing(function), "v_lshlrev_b64 v[4:5], s7, -9; s_nop 9; s_endpgm");
}

TEST(InlineAssembly, LabelsBecomeBlocks) {
  Module module = emptyModule();
  Function& function =
      withAssembly(module, "1: s_cbranch_scc0 done${:uid}\ns_branch 1b\ndone${:uid}:");
  expandInlineAssembly(function);
  EXPECT_EQ(listing(function), "s_cbranch_scc0 .LBB0_4; s_branch .LBB0_1; s_endpgm");
  EXPECT_TRUE(function[BlockId(1)].predecessors.contains(BlockId(0)));
  EXPECT_TRUE(function[BlockId(1)].predecessors.contains(BlockId(2)));
  EXPECT_TRUE(function[BlockId(4)].predecessors.contains(BlockId(1)));
  EXPECT_EQ(function[BlockId(2)].successors.size(), 1u);
}

TEST(InlineAssembly, ErrorsHaveTheCallsLocation) {
  for (const char* text :
       {"v_nope", "s_nop $3", "s_nop ${1", "s_nop $", "s_nop ${1:q}", "v_mov_b32 $0, 0"}) {
    Module module = emptyModule();
    try {
      expandInlineAssembly(withAssembly(module, text));
      ADD_FAILURE() << text;
    } catch (const Error& error) {
      EXPECT_EQ(error.location().offset, 42u) << text;
    }
  }
}

TEST(Shrink, PicksTheShortestForm) {
  for (auto [before, wanted] : std::initializer_list<std::pair<const char*, const char*>>{
           {"v_add_f32_e64 v0, v1, v2", "v_add_f32_e32 v0, v1, v2"},
           {"v_sub_f32_e64 v0, v1, s2", "v_subrev_f32_e32 v0, s2, v1"},
           {"v_add_f32_e64 v0, -v1, v2", "v_sub_f32_e32 v0, v2, v1"},
           {"v_sub_f32_e64 v0, v1, -v2", "v_add_f32_e32 v0, v1, v2"},
           {"v_cmp_lt_u32_e64 vcc_lo, v1, 5", "v_cmp_gt_u32_e32 vcc_lo, 5, v1"},
           {"v_cmp_nle_f32_e64 vcc_lo, v1, s0", "v_cmp_nge_f32_e32 vcc_lo, s0, v1"},
           {"v_cndmask_b32_e64 v0, 0, v1, vcc_lo", "v_cndmask_b32_e32 v0, 0, v1, vcc_lo"},
           {"v_add_co_ci_u32_e64 v0, vcc_lo, v1, 0, vcc_lo",
            "v_add_co_ci_u32_e32 v0, vcc_lo, 0, v1, vcc_lo"},
           {"v_add_f16_e64 v0.h, v1.l, v127.h", "v_add_f16_e32 v0.h, v1.l, v127.h"},
           {"v_fma_f32 v0, v1, s2, v0", "v_fmac_f32_e32 v0, s2, v1"},
           {"v_fma_f32 v0, v1, v2, 0x1234", "v_fmaak_f32 v0, v1, v2, 0x1234"},
           {"v_fma_f32 v0, v1, 0x1234, v2", "v_fmamk_f32 v0, v1, 0x1234, v2"},
           {"s_mov_b32 s0, -100", "s_movk_i32 s0, 0xff9c"},
           {"s_add_i32 s0, 100, s0", "s_addk_i32 s0, 0x64"},
           {"s_cmp_lt_u32 0x9000, s0", "s_cmpk_gt_u32 s0, 0x9000"},
           {"s_cmp_eq_u32 s0, -100", "s_cmpk_eq_i32 s0, 0xff9c"},
       })
    EXPECT_EQ(after(shrinkInstructions, before), wanted);
}

TEST(Shrink, LeavesWhatNeedsTheLongForm) {
  for (const char* code :
       {"v_add_f32_e64 v0, |v1|, v2", "v_add_f32_e64 v0, v1, v2 clamp", "v_add_f32_e64 v0, s1, s2",
        "v_lshlrev_b32_e64 v0, v1, s2", "v_cmp_lt_u32_e64 s0, 5, v1",
        "v_cndmask_b32_e64 v0, v1, 0, vcc_lo", "v_add_co_ci_u32_e64 v0, null, 0, v1, vcc_lo",
        "v_add_f16_e64 v0.l, v1.l, v128.l", "v_fma_f32 v0, v1, v2, v3",
        "v_fma_f32 v0, 0x1234, v2, 1.0", "s_mov_b32 s0, 0x8000", "s_add_i32 s0, s1, 0x64",
        "s_cmp_lt_i32 s0, 0x9000", "s_cmp_lt_u32 s0, 0xffffff9c"})
    EXPECT_EQ(after(shrinkInstructions, code), code);
}

TEST(AluDelays, NameTheProducerAndShareAnInstruction) {
  EXPECT_EQ(after(insertAluDelays,
                  "v_mov_b32 v0, 0; v_mov_b32 v1, 0; v_not_b32 v2, v0; s_mov_b32 s0, 0;"
                  "v_not_b32 v3, s0; v_rcp_f32 v4, v9; v_not_b32 v5, v4"),
            "v_mov_b32_e32 v0, 0; v_mov_b32_e32 v1, 0; "
            "s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(SALU_CYCLE_1); "
            "v_not_b32_e32 v2, v0; s_mov_b32 s0, 0; v_not_b32_e32 v3, s0; v_rcp_f32_e32 v4, v9; "
            "s_delay_alu instid0(TRANS32_DEP_1); v_not_b32_e32 v5, v4");
}

TEST(Clauses, CoverRunsOfOneKind) {
  EXPECT_EQ(after(formClauses,
                  "s_load_b32 s2, s[0:1]; s_load_b32 s3, s[0:1]; global_load_b32 v0, v1, s[0:1];"
                  "flat_load_b32 v2, v[4:5]"),
            "s_clause 1; s_load_b32 s2, s[0:1], 0; s_load_b32 s3, s[0:1], 0; "
            "global_load_b32 v0, v1, s[0:1]; flat_load_b32 v2, v[4:5]");
}

/// A loop of `count` two-word instructions, which a branch before it can skip.
Function& longLoop(Module& module, unsigned count, std::string_view exit) {
  Function& function = addFunction(
      module, "f",
      fmt::format(
          "s_cbranch_execz done\nloop: s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 loop\ndone: {}\ns_endpgm",
          exit));
  function.info.spareSgprPair = reg::sgpr(10);
  std::vector<InstId>& insts = function[BlockId(2)].insts;
  Builder builder(function, BlockId(2));
  builder.emit(Opcode::V_MOV_B32_e32, {physical(reg::kVgpr0)}, {imm(1000)});
  insts.insert(insts.begin() + 1, count, insts.back());
  insts.pop_back();
  return function;
}

TEST(LongBranches, AreLeftOutWhenAShortOneReaches) {
  Module module = emptyModule();
  Function& function = longLoop(module, 16000, "");
  relaxBranches(function);
  EXPECT_EQ(listing(function).find("s_setpc"), std::string::npos);
}

TEST(LongBranches, GoBothWaysAndKeepScc) {
  Module module = emptyModule();
  Function& function = longLoop(module, 16400, "s_cselect_b32 s0, 1, 2");
  EXPECT_THROW(emitFunction(function, OutputKind::Relocatable), Error);
  relaxBranches(function);
  std::string text = listing(function);
  EXPECT_TRUE(text.starts_with("s_cbranch_execnz .LBB0_2; s_getpc_b64 s[10:11]; "
                               "s_addc_u32 s10, s10, .LBB0_8-.; s_addc_u32 s11, s11, 0; "
                               "s_bitcmp1_b32 s10, 0; s_bitset0_b32 s10, 0; s_setpc_b64 s[10:11]"));
  EXPECT_NE(
      text.find("s_cbranch_scc0 .LBB0_6; s_getpc_b64 s[10:11]; s_add_u32 s10, s10, .LBB0_4-.; "
                "s_addc_u32 s11, s11, -1; s_setpc_b64 s[10:11]"),
      std::string::npos);

  EmittedFunction emitted = emitFunction(function, OutputKind::Assembly);
  Workspace workspace;
  workspace.assemble(emitted.text, "a.o");
  EXPECT_TRUE(workspace.section("a.o", ".text") ==
              std::string_view(reinterpret_cast<const char*>(emitted.code.data()),
                               emitted.code.size() * 4));
}

} // namespace
} // namespace swell
