// Scheduling after allocation, and VOPD pairs.
#include "analysis/register_access.h"
#include "schedule/post_schedule.h"
#include "schedule/vopd.h"
#include "unit/machine_function.h"

#include <gtest/gtest.h>

#include <random>

namespace swell {
namespace {

bool pairs(const char* code, std::string_view features = "") {
  return after(createVopd, code, features).find("::") != std::string::npos;
}

TEST(Vopd, FollowsTheRules) {
  EXPECT_TRUE(pairs("v_mov_b32 v0, v2; v_mov_b32 v1, v3"));
  EXPECT_FALSE(pairs("v_mov_b32 v0, v2; v_mov_b32 v1, v3", "+wavefrontsize64"));
  EXPECT_FALSE(pairs("v_mov_b32 v0, v2; v_mov_b32 v4, v3")) << "two even results";
  EXPECT_FALSE(pairs("v_mov_b32 v0, v3; v_mov_b32 v1, v0")) << "the second reads the first";
  EXPECT_TRUE(pairs("v_mov_b32 v0, v1; v_mov_b32 v1, v2")) << "it may overwrite a source";
  EXPECT_FALSE(pairs("v_and_b32 v0, 1, v2; v_add_nc_u32 v1, 1, v3")) << "neither can lead";
  EXPECT_TRUE(pairs("v_mov_b32 v0, 100; v_mov_b32 v1, 100"));
  EXPECT_FALSE(pairs("v_mov_b32 v0, 100; v_mov_b32 v1, 101"));
  EXPECT_FALSE(pairs("v_mov_b32 v0, 100; v_fmaak_f32 v1, v2, v3, 1.0")) << "K is always a literal";
  EXPECT_FALSE(pairs("v_cndmask_b32 v0, s0, v2; v_mov_b32 v1, s1")) << "VCC is on the constant bus";
  EXPECT_FALSE(pairs("v_fmac_f32 v0, v2, v4; v_fmamk_f32 v1, v3, 100, v6")) << "two even addends";
}

TEST(Vopd, SeesADependenceThroughAnImplicitDefinition) {
  Module module = emptyModule();
  Function& function = addFunction(module, "f", "v_mov_b32 v2, 0\nv_add_f32 v5, v0, v3");
  Inst& move = function[function.blocks.front().insts[0]];
  function.setOperands(move, OperandList{move[0], move[1], implicitDef(physical(reg::vgpr(2), 2))});
  createVopd(function);
  EXPECT_FALSE(move.has(InstFlag::DualWithNext));
}

TEST(Vopd, AvoidsTheParityErratum) {
  const char* code = "v_mov_b32 v0, v4; v_mov_b32 v1, v6";
  EXPECT_FALSE(pairs(code));
  EXPECT_TRUE(pairs(code, "-vopd-src-parity-hazard"));
}

TEST(Vopd, ExchangesSourcesAndHalves) {
  EXPECT_EQ(after(createVopd, "v_add_f32 v0, v2, v3; v_sub_f32 v1, v4, v5"),
            "v_dual_add_f32 v0, v2, v3 :: v_dual_subrev_f32 v1, v5, v4");
  EXPECT_EQ(after(createVopd, "v_and_b32 v0, 1, v2; v_mov_b32 v1, 0"),
            "v_dual_mov_b32 v1, 0 :: v_dual_and_b32 v0, 1, v2");
}

TEST(PostSchedule, InterleavesChains) {
  EXPECT_EQ(
      after(schedulePostAllocation,
            "v_not_b32 v0, v0; v_bfrev_b32 v0, v0; v_not_b32 v1, v1; v_bfrev_b32 v1, v1"),
      "v_not_b32_e32 v0, v0; v_not_b32_e32 v1, v1; v_bfrev_b32_e32 v0, v0; v_bfrev_b32_e32 v1, v1");
}

TEST(PostSchedule, BringsPartnersTogether) {
  auto both = [](Function& function) {
    schedulePostAllocation(function);
    createVopd(function);
  };
  EXPECT_EQ(
      after(both,
            "v_mov_b32 v0, 0; v_mov_b32 v2, 0; v_not_b32 v4, 0; v_mov_b32 v1, 0; v_mov_b32 v3, 0"),
      "v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, 0; v_dual_mov_b32 v2, 0 :: v_dual_mov_b32 v3, 0; "
      "v_not_b32_e32 v4, 0");
}

TEST(PostSchedule, KeepsClustersAndRespectsExec) {
  for (const char* code : {"v_not_b32_e32 v1, v1; ds_load_b32 v2, v0; ds_load_b32 v3, v1",
                           "v_not_b32_e32 v0, v0; v_bfrev_b32_e32 v0, v0; s_mov_b32 exec_lo, s0; "
                           "v_not_b32_e32 v1, v1"})
    EXPECT_EQ(after(schedulePostAllocation, code), code);
}

/// Runs a block on hashes, so that the result changes if any instruction sees a different value.
std::vector<uint64_t> fingerprint(const Function& function) {
  std::vector<uint64_t> state(reg::kCount);
  uint64_t memory = 0;
  std::vector<uint64_t> seen(function.instCount());
  for (InstId id : function.blocks.front().insts) {
    const Inst& inst = function[id];
    uint64_t hash = (id.index + 1) * 0x9e3779b97f4a7c15;
    forEachRead(inst, [&](Register first, unsigned dwords) {
      for (unsigned r = first; r < first + dwords; ++r)
        hash += state[r] * 31 + (state[r] >> 7);
    });
    if (info(inst.opcode).format == Format::Ds)
      memory = hash += memory * 3;
    seen[id.index] = hash;
    forEachWrite(
        inst, [&](Register first, unsigned dwords) { std::fill_n(&state[first], dwords, hash); });
  }
  seen.insert(seen.end(), state.begin(), state.end());
  return seen;
}

TEST(PostSchedule, KeepsEveryDependenceInRandomCode) {
  constexpr const char* kShapes[] = {
      "v_add_f32 v{0}, v{1}, v{2}",      "v_fmac_f32 v{0}, s{1}, v{2}",
      "v_and_b32 v{0}, v{1}, v{2}",      "v_rcp_f32 v{0}, v{1}",
      "v_cmp_lt_u32 vcc_lo, v{1}, v{2}", "v_cndmask_b32 v{0}, v{1}, v{2}",
      "s_add_u32 s{0}, s{1}, s{2}",      "s_cselect_b32 s{0}, s{1}, s{2}",
      "ds_load_b64 v[{0}:{0}+1], v{1}",  "ds_store_b32 v{1}, v{2}",
      "v_readfirstlane_b32 s{0}, v{1}"};
  std::mt19937 random(1);
  for (unsigned registers : {3, 8, 20, 40, 100}) {
    std::string code;
    for (int i = 0; i < 600; ++i)
      code += fmt::format(fmt::runtime(kShapes[random() % std::size(kShapes)]),
                          random() % registers, random() % registers, random() % registers) +
              "\n";
    Module module = emptyModule();
    Function& function = addFunction(module, "f", code);
    std::vector<uint64_t> before = fingerprint(function);
    std::vector<InstId> order = function.blocks.front().insts;
    schedulePostAllocation(function);
    createVopd(function);
    EXPECT_TRUE(function.blocks.front().insts != order);
    EXPECT_TRUE(fingerprint(function) == before) << registers << " registers";
    EXPECT_NO_THROW(emitFunction(function, OutputKind::Relocatable));
  }
}

} // namespace
} // namespace swell
