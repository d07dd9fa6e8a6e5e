// Each case is the expected code. The test takes its remedies out and the pass must put them back.
#include "unit/machine_function.h"

#include <gtest/gtest.h>

namespace swell {
namespace {

const std::string kWait = "s_waitcnt_depctr depctr_va_vdst(0);";
constexpr std::string_view kWave64 = "+wavefrontsize64";

void expectRemedies(const std::string& code, std::string_view features = "") {
  auto redo = [](Function& function) {
    for (Block& block : function.blocks) {
      std::erase_if(block.insts, [&](InstId id) {
        const Inst& inst = function[id];
        return inst.opcode == Opcode::S_WAITCNT_DEPCTR || inst.opcode == Opcode::V_NOP_e32 ||
               (inst.opcode == Opcode::V_MOV_B32_e32 && inst[0] == inst[1]);
      });
    }
    fixHazards(function);
  };
  EXPECT_EQ(after(redo, code, features), after([](Function&) {}, code, features));
}

std::string repeated(std::string_view code, int count) {
  std::string all;
  while (count-- > 0)
    all += code;
  return all;
}

TEST(Hazards, TranscendentalResultNeedsSixInstructions) {
  expectRemedies("v_rcp_f32 v0, v1;" + repeated("v_mov_b32 v2, 0;", 5) + kWait +
                 "v_mov_b32 v3, v0");
  expectRemedies("v_rcp_f32 v0, v1;" + repeated("v_mov_b32 v2, 0;", 6) + "v_mov_b32 v3, v0");
  expectRemedies("v_rcp_f32 v0, v1;" +
                 repeated("v_dual_mov_b32 v2, 0 :: v_dual_mov_b32 v5, 0;", 5) + kWait +
                 "v_dual_mov_b32 v2, 0 :: v_dual_mov_b32 v3, v0");
}

TEST(Hazards, TranscendentalResultOrTwoMoreTranscendentalsOrMemory) {
  expectRemedies("v_rcp_f32 v0, v1; v_rcp_f32 v2, v1;" + kWait + "v_mov_b32 v3, v0");
  expectRemedies("v_rcp_f32 v0, v1; v_rcp_f32 v2, v1; v_rcp_f32 v4, v1; v_mov_b32 v3, v0");
  expectRemedies("v_rcp_f32 v0, v1; ds_store_b32 v1, v1; v_mov_b32 v3, v0");
}

TEST(Hazards, CrossBranchesAndBackEdges) {
  expectRemedies("v_rcp_f32 v0, v1; s_cbranch_execz join;" + repeated("v_mov_b32 v2, 0;", 6) +
                 "join:" + kWait + "v_mov_b32 v3, v0");
  expectRemedies("loop:" + kWait + "v_sqrt_f32 v0, v0; s_cbranch_scc0 loop");
}

TEST(Hazards, PermutationAfterCompare) {
  expectRemedies(
      "v_cmpx_eq_u32 v0, v1; s_nop 0; v_mov_b32 v3, v3; v_permlane16_b32 v2, v3, s0, s1");
  expectRemedies("v_cmpx_eq_u32 v0, v1; v_mov_b32 v4, 0; v_permlane16_b32 v2, v3, s0, s1");
}

TEST(Hazards, MatrixResultAsTheNextFactor) {
  std::string first = "v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7];";
  expectRemedies(first + "v_nop; v_wmma_f16_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]");
  expectRemedies(first + first);
}

TEST(Hazards, PartialForwardingInWave64) {
  std::string start = "v_mov_b32 v0, 0; s_mov_b32 exec_lo, -1; v_mov_b32 v1, 0;";
  expectRemedies(start + kWait + "v_add_f32 v2, v0, v1", kWave64);
  expectRemedies(start + "v_add_f32 v2, v0, v3", kWave64);
  expectRemedies(start + "v_add_f32 v2, v0, v1");
}

TEST(Hazards, MaskWriteInWave64) {
  expectRemedies("v_cndmask_b32 v0, v1, v2, s[2:3]; s_mov_b32 s3, 0;"
                 "s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vcc(0) depctr_va_sdst(0);"
                 "s_mov_b32 s4, s3",
                 kWave64);
  // One write's wait does not cover the next, of another mask or of the other half.
  const std::string wait = "s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vcc(0) depctr_va_sdst(0);";
  expectRemedies("v_cndmask_b32 v0, v1, v2, s[2:3]; v_cndmask_b32 v0, v1, v2, s[4:5];"
                 "s_mov_b32 s2, 0;" +
                     wait + "s_mov_b32 s3, 0;" + wait + "s_mov_b64 s[4:5], 0;" + wait +
                     "s_mov_b32 s2, s4",
                 kWave64);
  expectRemedies("v_cndmask_b32 v0, v1, v2, s3; s_mov_b32 s3, 0; s_mov_b32 s4, s3");
}

TEST(Hazards, EachMaskWriteHasItsOwnWait) {
  std::string wait = "s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vcc(0) depctr_va_sdst(0);";
  expectRemedies("v_cndmask_b32 v0, v1, v2, s[2:3]; v_cndmask_b32 v0, v1, v2, s[4:5];"
                 "s_mov_b32 s3, 0;" +
                     wait + "s_mov_b32 s2, 0;" + wait + "s_mov_b64 s[4:5], 0;" + wait +
                     "s_mov_b32 s4, s3",
                 kWave64);
}

} // namespace
} // namespace swell
