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

/// Changes each instruction after the pass, and gives the error or else the summary.
std::string verifyWithFault(std::string_view faultyPass,
                            const std::function<void(const Function&, Inst&)>& change,
                            std::string_view source = kSource) {
  std::string log;
  CompileOptions options{.read = {.cpu = "gfx1100"}};
  CompileOptions plain{.read = {.cpu = "gfx1100", .optimizationLevel = 0}};
  const auto plant = [&](std::string_view pass, const Function& function) {
    for (const Block& block : function.blocks)
      for (const InstId id : block.insts)
        if (pass == faultyPass)
          change(function, const_cast<Inst&>(function[id]));
  };
  options.afterPass = plant;
  diff::PassVerifier verifier(compile(source, options, log), compile(source, plain, log));
  bool isFirst = true;
  plain.afterPass = [&](std::string_view, const Function& function) {
    if (std::exchange(isFirst, false))
      verifier.beforeOptimizer(function.module);
  };
  options.afterPass = [&](std::string_view pass, const Function& function) {
    plant(pass, function);
    verifier.after(pass, function);
  };
  try {
    compile(source, plain, log);
    compile(source, options, log);
    return verifier.finish();
  } catch (const Error& error) {
    return error.what();
  }
}

std::string verifyWithFault(std::string_view faultyPass, Opcode from, Opcode to,
                            std::string_view source = kSource) {
  const auto change = [&](const Function&, Inst& inst) {
    if (has(from, OpcodeFlag::Generic) ? inst.opcode == from
                                       : info(inst.opcode).base == info(from).base)
      inst.opcode = has(to, OpcodeFlag::Generic) ? to : withVariant(to, info(inst.opcode).variant);
  };
  return verifyWithFault(faultyPass, change, source);
}

/// A kernel that stores the `%r` of its body.
std::string kernelWith(std::string_view body) {
  return fmt::format(R"(define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %item
  {}
  store i32 %r, ptr addrspace(1) %to
  ret void
}})",
                     body);
}

void expectStart(const std::string& text, std::string_view start) {
  EXPECT_TRUE(text.starts_with(start)) << text;
}

TEST(PassVerifier, PassesASoundCompile) {
  expectStart(verifyWithFault("none", Opcode::G_SUB, Opcode::G_ADD), "k: unchanged on ");
}

TEST(PassVerifier, NamesTheOptimizer) {
  expectStart(verifyWithFault(kTranslator, Opcode::G_SUB, Opcode::G_ADD,
                              kernelWith("%r = sub i32 7, %item")),
              "the pass 'optimize' changes the result of kernel 'k'");
}

TEST(PassVerifier, LetsTheOptimizerChangePoison) {
  const std::string summary =
      verifyWithFault(kTranslator, Opcode::G_XOR, Opcode::G_OR,
                      kernelWith("%x = sub nuw i32 7, %item %r = xor i32 %x, %item"));
  expectStart(summary, "k: unchanged on ");
  EXPECT_TRUE(summary.ends_with("after 'optimize'\n")) << summary;
}

TEST(PassVerifier, FindsAFalseFlag) {
  const auto change = [](const Function&, Inst& inst) {
    if (inst.opcode == Opcode::G_SUB)
      inst.flags.set(InstFlag::NoUnsignedWrap);
  };
  expectStart(verifyWithFault("legalizer", change, kernelWith("%r = sub i32 7, %item")),
              "the pass 'legalizer' changes the result of kernel 'k'");
}

TEST(PassVerifier, FindsAFalseClaimOfALoad) {
  const std::string source = kernelWith("store volatile i32 1, ptr addrspace(1) %to "
                                        "%r = load volatile i32, ptr addrspace(1) %to");
  const auto afterClaiming = [&](void (*claim)(MemoryOperand&)) {
    const auto change = [&](const Function& function, Inst& inst) {
      if (inst.opcode == Opcode::G_LOAD)
        claim(const_cast<MemoryOperand&>(function.memory(inst)));
    };
    return verifyWithFault("legalizer", change, source);
  };
  EXPECT_NE(afterClaiming([](MemoryOperand& memory) {
              memory.alignLog2 = 3;
            }).find("is not aligned to 8 bytes"),
            std::string::npos);
  EXPECT_NE(afterClaiming([](MemoryOperand& memory) {
              memory.flags.set(MemoryFlag::NoClobber);
            }).find("claims that nothing has"),
            std::string::npos);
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
