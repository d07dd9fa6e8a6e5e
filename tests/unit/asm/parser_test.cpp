// Assembly text as people write it, and the messages for text that is wrong.
#include "unit/asm/instructions.h"

#include <gtest/gtest.h>

namespace swell {
namespace {

void expectAsLlvm(std::string_view processor, const std::vector<std::string>& texts) {
  std::vector<std::string> theirs = askLlvm(texts, targetOf(processor));
  for (size_t i = 0; i < texts.size(); ++i)
    EXPECT_EQ(assembleOurselves(texts[i], targetOf(processor)), theirs[i]) << texts[i];
}

TEST(Parser, ReadsWhatPeopleWrite) {
  expectAsLlvm("gfx1100",
               {
                   "V_PERM_B32 v0, 0, v1, v2;",
                   "v_add_f32 v0, v1, s2",
                   "v_add_f32 v0, -1.5, v2 // a comment",
                   "v_add_f32 v0, -abs(v1), neg(2.0) clamp div:2",
                   "v_mul_f16 v0, 0.333, v200",
                   "v_add_f64 v[0:1], 100.0, v[2:3]",
                   "v_add_f64 v[0:1], 0x40590000, -1",
                   "v_cndmask_b32 v0, v1, v2",
                   "v_cmp_eq_u32 vcc_lo, 1, v2",
                   "v_add_u32 v0, (1 << 4) + 3 * 2 | 1, v[1]",
                   "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0",
                   "v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2] row_mask:0xa",
                   "v_permlanex16_b32 v0, v1, s2, 0x76543210 op_sel:[1,0]",
                   "v_pk_add_f16 v0, v1, 1.0 op_sel_hi:[1,0]",
                   "v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7] op_sel:[0,0,1]",
                   "s_mov_b32 m0, -1",
                   "s_mov_b64 s[0:1], 0xffffffff",
                   "s_mov_b64 s[0:1], src_shared_base",
                   "s_load_dwordx2 s[0:1], s[2:3]",
                   "s_waitcnt vmcnt(3) & lgkmcnt(0)",
                   "s_waitcnt 0",
                   "s_waitcnt_depctr depctr_va_vdst(0)",
                   "s_getreg_b32 s0, hwreg(HW_REG_HW_ID1, 10, 4)",
                   "s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_REALTIME)",
                   "s_endpgm",
                   "ds_read_b32 v0, v1 offset:0x10",
                   "ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,1,0,3,2)",
                   "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,4)",
                   "ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE,8)",
                   "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,3)",
                   "ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,\"01pip\")",
                   "global_load_dwordx4 v[0:3], v[4:5], off glc dlc",
                   "image_load v[0:1], v4, s[8:15] dmask:0x3 dim:2D r128 a16 tfe lwe d16",
               });
}

TEST(Parser, ReadsEachGenerationsOwnSyntax) {
  expectAsLlvm("hawaii", {"v_add_i32 v0, vcc, v1, v2", "s_load_dword s0, s[2:3], 0x1000",
                          "v_mul_f32 v0, 0.15915494, v1", "s_mov_b32 flat_scratch_lo, ttmp2",
                          "s_waitcnt vmcnt(3) lgkmcnt(0)",
                          "buffer_load_dword v0, v[2:3], s[4:7], 0 addr64 offset:4",
                          "v_writelane_b32 v0, s1, m0"});
  expectAsLlvm("gfx900", {"v_add_f32 v0, v1, v2 src0_sel:WORD_1",
                          "v_mov_b32 v0, v1 row_bcast:31 bound_ctrl:0",
                          "s_set_gpr_idx_on s0, gpr_idx(SRC0,DST)", "s_waitcnt vmcnt(35)",
                          "s_mov_b64 s[0:1], xnack_mask", "s_mov_b32 s0, scc",
                          "buffer_load_dword v1, s[4:7], 0 offen lds",
                          "image_load v0, v[2:4], s[8:15] dmask:1 unorm da"});
  expectAsLlvm("gfx90a",
               {"global_load_dword a0, v[2:3], off glc scc", "v_accvgpr_write_b32 acc3, 1.0",
                "v_mfma_f32_4x4x1f32 a[0:3], v0, a9, 0"});
  expectAsLlvm("gfx942", {"global_atomic_add v0, v[2:3], v1, off sc0 sc1", "buffer_wbl2 sc1",
                          "v_mfma_f32_32x32x8f16 v[0:15], v[20:21], v[22:23], v[0:15]"});
  expectAsLlvm("gfx1200",
               {"s_wait_alu depctr_sa_sdst(0)", "s_barrier_signal -1", "s_barrier_signal m0",
                "global_inv scope:SCOPE_DEV", "s_add_u32 s0, s1, s2", "v_max_f32 v0, v1, v2",
                "global_load_b32 v0, v[2:3], off th:TH_LOAD_BYPASS scope:SCOPE_SYS"});
}

TEST(Parser, RefusesWhatAGenerationCannotEncode) {
  for (auto [name, text, message] : std::initializer_list<std::array<const char*, 3>>{
           {"tahiti", "s_load_dword s0, s[2:3], 256", "does not fit"},
           {"tahiti", "v_fma_f32 v0, 0.15915494, v1, v2", "inline constant"},
           {"tahiti", "s_mov_b32 flat_scratch_lo, 0", "a register that"},
           {"tahiti", "v_add_i32_e64 v0, vcc, v1, v2 clamp", "no clamp"},
           {"fiji", "flat_load_dword v0, v[0:1] offset:4", "does not fit"},
           {"fiji", "v_add_f32_sdwa v0, s0, v1", "a VGPR"},
           {"gfx900", "v_fma_f32 v0, s0, s1, v2", "too many SGPRs"},
           {"gfx900", "s_mov_b32 s102, 0", "a register that"},
           {"gfx900", "s_mov_b32 null, 0", "a register that"},
           {"gfx900", "global_load_dword v0, v[0:1], off dlc", "no field for its cache policy"},
           {"gfx900", "s_waitcnt lgkmcnt(16)", "not from 0 to 15"},
           {"gfx908", "global_load_dword a0, v[0:1], off", "a VGPR"},
           {"gfx908", "v_mfma_f32_4x4x1f32 v[0:3], v0, v1, v[0:3]", "an AGPR"},
           {"gfx90a", "v_add_f64 v[1:2], v[4:5], v[4:5]", "even register"},
           {"gfx90a", "ds_write2_b32 v0, v1, a2", "all AGPRs"},
           {"gfx90a", "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[0:1], a[2:17]", "overlaps"},
           {"gfx1030", "global_load_dword v0, v[0:1], off offset:2048", "does not fit"},
           {"gfx1030", "v_mov_b32 v0, v1 wave_shl:1", "no form"},
           {"gfx1030", "v_mov_b32 v0, v1 row_shl:0x7fffffffffffffff", "does not take"},
           {"gfx1200", "buffer_load_b32 v0, off, s[0:3], 0", "a register"},
           {"gfx1200", "global_load_b32 v0, v[0:1], off th:TH_STORE_NT", "temporal hint"},
       })
    EXPECT_NE(assembleOurselves(text, targetOf(name)).find(message), std::string::npos)
        << text << " on " << name << ": " << assembleOurselves(text, targetOf(name));
}

TEST(Parser, SaysWhatIsWrong) {
  std::string deep = "s_nop " + std::string(1000, '(');
  for (auto [text, message] : std::initializer_list<std::pair<std::string_view, const char*>>{
           {"v_frobnicate v0", "no instruction 'v_frobnicate'"},
           {"v_add_f32 v0, v1", "no form of the instruction"},
           {"v_add_f32 v0, v1, v2 glc", "no form of the instruction"},
           {"v_fma_f32 v0, s0, s1, s2", "too many SGPRs"},
           {"v_fma_f32 v0, 100, 200, v1", "two different literals"},
           {"v_mov_b32 v256, 0", "no register"},
           {"v_mov_b32 v0, 0x100000000", "does not fit"},
           {"s_mov_b64 s[1:2], 0", "aligned"},
           {"s_mov_b32 s0, v0", "must be scalar"},
           {"s_mov_b32 s0, 1 / 0", "division by zero"},
           {"ds_load_b32 v0, v1 offset:65536", "does not fit"},
           {"v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v4", "even and one odd"},
           {"s_branch elsewhere", "label in the same"},
           {"s_branch 4", "label in the same"},
           {"a:\na:", "defined twice"},
           {".long 0", "can be in module-level assembly"},
           {"/* open", "never ends"},
           {deep, "nested too deeply"},
       }) {
    try {
      parseAssembly(text, targetOf("gfx1100"));
      ADD_FAILURE() << text << " was accepted";
    } catch (const Error& error) {
      EXPECT_NE(std::string_view(error.what()).find(message), std::string_view::npos)
          << error.what();
    }
  }
}

} // namespace
} // namespace swell
