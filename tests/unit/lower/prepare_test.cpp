// What each step of `prepare` achieves, and where it must hold back.
#include "lower/prepare.h"
#include "unit/read/ir_text.h"

namespace swell {
namespace {

class Prepared {
public:
  explicit Prepared(std::string_view body)
      : module_(lowerIr(
            fmt::format("declare void @outside(ptr addrspace(5))\n"
                        "define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, "
                        "ptr addrspace(1) "
                        "noalias %own, ptr addrspace(3) %lds, ptr %flat, i32 %n, i1 %c) {{\n"
                        "entry: %id = call i32 @llvm.amdgcn.workitem.id.x()\n{}\nret void }}",
                        body))),
        kernel(*named(*module_, "k").function) {
    prepare(kernel);
    checkForm(kernel);
  }
  size_t count(std::string_view text) const { return occurrences(kernel, text); }

private:
  std::unique_ptr<Module> module_;

public:
  Function& kernel;
};

TEST(Promotion, MakesPhisAndVectors) {
  Prepared code(R"(
  %a = alloca [4 x i32], addrspace(5)
  store <4 x i32> zeroinitializer, ptr addrspace(5) %a, align 4
  br i1 %c, label %then, label %end
then:
  store i32 %n, ptr addrspace(5) %a
  store i32 %n, ptr addrspace(3) %lds
  br label %end
end:
  %at = getelementptr i32, ptr addrspace(5) %a, i32 %id
  %x = load i32, ptr addrspace(5) %at
  store i32 %x, ptr addrspace(1) %p)");
  EXPECT_EQ(code.count("addrspace 5"), 0u);
  EXPECT_EQ(code.count("G_PHI"), 1u);
  EXPECT_EQ(code.count("G_EXTRACT_VECTOR_ELT"), 1u);
  EXPECT_EQ(code.kernel.frame.front().bytes, 0u);
}

TEST(Promotion, LeavesWhatEscapesOrIsLargeOrVolatile) {
  Prepared code(R"(
  %passed = alloca i32, addrspace(5)
  %large = alloca [64 x i32], addrspace(5)
  %watched = alloca i32, addrspace(5)
  call void @outside(ptr addrspace(5) %passed)
  %at = getelementptr i32, ptr addrspace(5) %large, i32 %id
  store i32 1, ptr addrspace(5) %at
  store volatile i32 1, ptr addrspace(5) %watched)");
  EXPECT_EQ(code.count("G_FRAME_INDEX"), 3u);
}

TEST(AddressSpaces, FollowLoopsButNotMixtures) {
  Prepared code(R"(
  %local = addrspacecast ptr addrspace(3) %lds to ptr
  %either = select i1 %c, ptr %local, ptr %flat
  store i8 0, ptr %either
  store i16 0, ptr %flat
  %end = getelementptr inbounds i32, ptr %local, i32 %n
  br label %loop
loop:
  %at = phi ptr [%local, %entry], [%next, %loop]
  store i32 0, ptr %at
  %next = getelementptr inbounds i32, ptr %at, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:)");
  EXPECT_EQ(code.count("(s8), align 1, addrspace 0"), 1u);
  EXPECT_EQ(code.count("(s16), align 2, addrspace 1"), 1u);
  EXPECT_EQ(code.count("(s32), align 4, addrspace 3"), 1u);
  EXPECT_EQ(code.count("(p0) = G_PHI"), 0u);
}

TEST(NoClobber, EndsAtWhatMayHaveWritten) {
  auto isMarked = [](std::string_view before, std::string_view after = "") {
    return Prepared(fmt::format("br label %loop\nloop: {}\n%x = load i16, ptr addrspace(1) %p\n"
                                "store i16 %x, ptr addrspace(3) %lds\n{}\n"
                                "br i1 %c, label %loop, label %done\n"
                                "done: store i8 0, ptr addrspace(1) %p",
                                before, after))
               .count("noclobber") == 1;
  };
  EXPECT_TRUE(isMarked("store i8 0, ptr addrspace(1) %own"));
  EXPECT_TRUE(
      isMarked("call void @llvm.amdgcn.s.barrier() fence syncscope(\"workgroup\") acquire"));
  EXPECT_FALSE(isMarked("store i8 0, ptr addrspace(1) %q"));
  EXPECT_FALSE(isMarked("", "store i8 0, ptr %flat"));
  EXPECT_FALSE(isMarked("call void @outside(ptr addrspace(5) null)"));
  EXPECT_FALSE(isMarked("%f = load atomic i32, ptr addrspace(1) %own monotonic fence acquire"));
}

TEST(Addresses, ShareABaseOnlyWhereNothingWraps) {
  auto wideLoads = [](std::string_view flag, std::string_view extension,
                      std::string_view index = "xor i32 %id, %n") {
    return Prepared(fmt::format(R"(
  %i = {2}
  %j = add {0} i32 %i, 1
  %wi = {1} i32 %i to i64
  %wj = {1} i32 %j to i64
  %a = getelementptr i32, ptr addrspace(1) %p, i64 %wi
  %b = getelementptr i32, ptr addrspace(1) %p, i64 %wj
  %x = load i32, ptr addrspace(1) %a
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %q)",
                                flag, extension, index))
        .count("(s64), align 4, addrspace 1");
  };
  EXPECT_EQ(wideLoads("nuw", "zext"), 1u);
  EXPECT_EQ(wideLoads("nsw", "sext"), 1u);
  EXPECT_EQ(wideLoads("", "sext", "shl i32 %n, 1"), 1u);
  EXPECT_EQ(wideLoads("nsw", "zext"), 0u);
  EXPECT_EQ(wideLoads("nuw", "sext"), 0u);
}

TEST(Merging, KernelArgumentsTakeOneLoad) {
  Prepared code("store ptr addrspace(1) %q, ptr addrspace(1) %p\n"
                "store ptr addrspace(3) %lds, ptr addrspace(1) %own");
  EXPECT_EQ(code.count("G_LOAD"), 1u);
  EXPECT_EQ(code.count("load (s256)"), 1u);
}

TEST(Merging, LdsFollowsAlignment) {
  auto stores = [](unsigned alignment) {
    std::string body = fmt::format("store i32 0, ptr addrspace(3) %lds, align {}\n", alignment);
    for (unsigned i = 1; i < 4; ++i)
      body += fmt::format("%a{0} = getelementptr i32, ptr addrspace(3) %lds, i32 {0}\n"
                          "store i32 {0}, ptr addrspace(3) %a{0}\n",
                          i);
    return Prepared(body).count("G_STORE");
  };
  EXPECT_EQ(stores(16), 1u);
  EXPECT_EQ(stores(4), 2u);
}

TEST(Merging, ALoadDoesNotRisePastAStoreThatSank) {
  Prepared code(R"(
  %a = getelementptr i32, ptr addrspace(3) %lds, i32 1
  %b = getelementptr i32, ptr addrspace(3) %lds, i32 3
  store i64 1, ptr addrspace(3) %a, align 8
  %x = load i32, ptr addrspace(3) %lds
  store i64 2, ptr addrspace(3) %b
  %y = load i32, ptr addrspace(3) %a
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p)");
  EXPECT_EQ(code.count("load (s32), align 4, addrspace 3"), 2u);
}

TEST(Graph, ConstantBranchesGo) {
  Prepared code(R"(
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  %wide = icmp ugt i32 %size, 32
  br i1 %wide, label %then, label %end
then:
  br label %end
end:
  %x = phi i32 [1, %then], [2, %entry]
  store i32 %x, ptr addrspace(1) %p)");
  EXPECT_EQ(code.kernel.blocks.size(), 1u);
  EXPECT_EQ(code.count("G_CONSTANT i32 2"), 1u);
}

TEST(Numbering, KeepsConvergentOperationsAndOnlyCommonFlags) {
  Prepared code(R"(
  %a = add nuw i32 %id, %n
  %x = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %a)
  store volatile i32 %x, ptr addrspace(1) %p
  br i1 %c, label %then, label %end
then:
  %b = add i32 %id, %n
  %y = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %b)
  store volatile i32 %y, ptr addrspace(1) %p
  br label %end
end:)");
  EXPECT_EQ(code.count("G_ADD"), 1u);
  EXPECT_EQ(code.count("nuw G_ADD"), 0u);
  EXPECT_EQ(code.count("readfirstlane"), 2u);
}

TEST(Sinking, EntersBranchesButNotLoops) {
  Prepared code(R"(
  %a = mul i32 %n, 3
  %b = xor i32 %n, 5
  br i1 %c, label %then, label %loop
then:
  store i32 %a, ptr addrspace(1) %p
  br label %loop
loop:
  store i32 %b, ptr addrspace(1) %p
  br i1 %c, label %loop, label %end
end:)");
  std::string text = toString(code.kernel);
  EXPECT_GT(text.find("G_MUL"), text.find("bb.1:"));
  EXPECT_LT(text.find("G_BR", text.find("G_XOR")), text.rfind("G_STORE"));
}

} // namespace
} // namespace swell
