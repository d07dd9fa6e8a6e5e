// Every machine opcode as MIR text: llc's verifier accepts it, and reading it changes nothing.
#include "mir/builder.h"
#include "mir/module.h"
#include "mirtext/mir_file.h"
#include "unit/asm/instructions.h"

#include <gtest/gtest.h>

namespace swell {
namespace {

/// Leaves out control flow, GDS, what llc accepts only with related operands, and the forms of DPP8
/// that its selector does not make.
bool standsAlone(Opcode opcode) {
  std::string_view name = opcodeName(opcode);
  bool storesAtSgpr = info(opcode).variant == Variant::Sgpr && has(opcode, OpcodeFlag::MayStore);
  return !info(opcode).flags.hasAny(
             {OpcodeFlag::Terminator, OpcodeFlag::Call, OpcodeFlag::AlwaysGds}) &&
         !storesAtSgpr && !name.starts_with("V_MOVREL") && !name.starts_with("V_DIV_SCALE") &&
         (!name.ends_with("dpp8") || opcode == Opcode::V_MOV_B32_dpp8);
}

/// Plain operands, since llc's verifier has more rules on the rest than the hardware has.
void addInstance(Builder& builder, Generator& generator, Opcode opcode) {
  constexpr unsigned kPlainest = 1000;
  for (unsigned tries = 0; tries < kPlainest; ++tries) {
    AssemblyStatement statement = generator.make(opcode, kPlainest * kPlainest);
    try {
      encode(statement.view(), builder.function.target);
    } catch (const Error&) {
      continue;
    }
    InstId id = builder.function.addInst(opcode, info(opcode).defCount, statement.operands.size());
    std::ranges::copy(statement.operands, builder.function[id].operands().begin());
    if (info(opcode).format == Format::Mimg)
      builder.function[id].memory = builder.function.memoryOperands.add({.bits = 32});
    builder.append(id);
    return;
  }
  ADD_FAILURE() << opcodeName(opcode);
}

class MachineText : public testing::TestWithParam<const char*> {};

TEST_P(MachineText, EveryOpcode) {
  std::string start = fmt::format(R"(--- |
  target triple = "amdgcn-amd-amdhsa"
  define amdgpu_kernel void @all() "target-cpu"="{}" {{ ret void }}
...
---
name: all
body: |
  bb.0:
    S_ENDPGM 0
...
)",
                                  GetParam());
  MirFile file = readMirFile(start, {});
  Function& function = *file.module->globals[GlobalId(0)].function;
  InstId end = function[BlockId(0)].insts.back();
  function[BlockId(0)].insts.clear();
  Builder builder(function, BlockId(0));
  Generator generator(function.target);
  for (unsigned i = 0; i < kOpcodeCount; ++i)
    if (auto opcode = static_cast<Opcode>(i);
        isAvailable(opcode, function.target) && standsAlone(opcode))
      addInstance(builder, generator, opcode);
  builder.append(end);
  std::string text = printMirFile(file, false);
  EXPECT_TRUE(printMirFile(readMirFile(text, {}), false) == text);
  Workspace workspace;
  workspace.write("all.mir", text);
  // It throws, with the verifier's messages, if llc fails or is missing.
  workspace.run(fmt::format("sed '/^tracksRegLiveness/d' all.mir | llc-22 -mcpu={} -x mir "
                            "-run-pass=none -verify-machineinstrs -o again.mir",
                            GetParam()));
  EXPECT_NE(workspace.read("again.mir").find("S_ENDPGM"), std::string::npos);
}

INSTANTIATE_TEST_SUITE_P(Each, MachineText,
                         testing::Values("hawaii", "fiji", "gfx900", "gfx908", "gfx90a", "gfx950",
                                         "gfx1010", "gfx1100", "gfx1200"));

} // namespace
} // namespace swell
