// Plants a fault after one pass, and expects the pass verifier to name that pass.
#include "diff/pass_verifier.h"
#include "driver/compile.h"

#include <gtest/gtest.h>

namespace swell {
namespace {

constexpr std::string_view kSource = R"(
define internal i32 @mix(i32 %x, i32 %y) noinline {
  %mixed = xor i32 %x, %y
  ret i32 %mixed
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %count) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %item, %count
  br i1 %inside, label %work, label %done
work:
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %item
  %x = load i32, ptr addrspace(1) %from
  %mixed = call i32 @mix(i32 %x, i32 %item)
  %less = sub i32 %mixed, %x
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %less, ptr addrspace(1) %to
  br label %done
done:
  ret void
}
)";

/// Changes each `from` into `to` after the pass, and gives the error or else the summary.
std::string verifyWithFault(std::string_view faultyPass, Opcode from, Opcode to) {
  std::string log;
  CompileOptions options{.read = {.cpu = "gfx1100"}};
  diff::PassVerifier verifier(
      compile(kSource, options, log),
      compile(kSource, {.read = {.cpu = "gfx1100", .optimizationLevel = 0}}, log));
  options.afterPass = [&](std::string_view pass, const Function& function) {
    for (const Block& block : function.blocks)
      for (const InstId id : block.insts)
        if (pass == faultyPass && info(function[id].opcode).base == info(from).base &&
            (!has(from, OpcodeFlag::Generic) || function[id].opcode == from)) {
          const Variant variant = info(function[id].opcode).variant;
          const_cast<Inst&>(function[id]).opcode =
              has(to, OpcodeFlag::Generic) ? to : withVariant(to, variant);
        }
    verifier.after(pass, function);
  };
  try {
    compile(kSource, options, log);
    return verifier.finish();
  } catch (const Error& error) {
    return error.what();
  }
}

void expectStart(const std::string& text, std::string_view start) {
  EXPECT_TRUE(text.starts_with(start)) << text;
}

TEST(PassVerifier, PassesASoundCompile) {
  expectStart(verifyWithFault("none", Opcode::G_SUB, Opcode::G_ADD), "k: unchanged on ");
}

TEST(PassVerifier, NamesAGenericPass) {
  for (const char* pass : {"prepare", "legalizer", "regbankselect"})
    expectStart(verifyWithFault(pass, Opcode::G_SUB, Opcode::G_ADD),
                fmt::format("the pass '{}' changes the result of kernel 'k'", pass));
}

TEST(PassVerifier, NamesAMachinePass) {
  for (const char* pass : {"instruction-select", "si-shrink-instructions"})
    expectStart(verifyWithFault(pass, Opcode::V_SUB_U32_e64, Opcode::V_ADD_U32_e64),
                fmt::format("the pass '{}' changes the result of kernel 'k'", pass));
}

TEST(PassVerifier, NamesTheCallee) {
  expectStart(verifyWithFault("legalizer", Opcode::G_XOR, Opcode::G_OR),
              "the pass 'legalizer', on 'mix', changes the result of kernel 'k'");
}

TEST(PassVerifier, NamesEveryPassSinceTheLastRun) {
  const std::string message =
      verifyWithFault("regalloc", Opcode::V_SUB_U32_e64, Opcode::V_ADD_U32_e64);
  expectStart(message, "the pass 'live-units', ");
  EXPECT_NE(message.find("or 'regalloc' changes"), std::string::npos) << message;
}

} // namespace
} // namespace swell
