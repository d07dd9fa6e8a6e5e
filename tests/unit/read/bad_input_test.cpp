// Bad input gets a message that points at the fault. In each case, "^" marks where.
#include "unit/read/ir_text.h"

#include <random>

namespace swell {
namespace {

void expectError(std::string text, std::string_view message) {
  size_t marker = text.find('^');
  text.erase(marker, 1);
  try {
    lowerIr(text);
    ADD_FAILURE() << "accepted: " << text;
  } catch (const Error& error) {
    std::string described = describe(error, "input", text);
    EXPECT_NE(std::string_view(error.what()).find(message), std::string_view::npos) << described;
    EXPECT_EQ(error.location().offset, marker) << described;
  }
}

void expectErrorInBody(std::string_view body, std::string_view message) {
  expectError(fmt::format("define void @f(i32 %x, i1 %c, ptr %p, <2 x i8> %v) {{\nentry:\n{}\n"
                          "ret void\n}}",
                          body),
              message);
}

TEST(BadInput, Syntax) {
  expectErrorInBody("%a = ^frob i32 %x", "expected an instruction");
  expectErrorInBody("%a = add i32 %x ^1", "expected ','");
  expectErrorInBody("%a = icmp ^oeq i32 %x, 1", "a predicate");
  expectErrorInBody("%a = add i32 %x, 1\n^next:", "to end the block");
  expectErrorInBody("%a = load i32, ptr %p, align ^3", "power of two");
  expectErrorInBody("fence syncscope(^\"galaxy\") acquire", "unknown synchronisation scope");
  expectErrorInBody("%a = ^va_arg ptr %p, i32", "that swell supports");
  expectErrorInBody("%5 = add i32 %x, 1\n^%2 = add i32 %x, 1", "must rise");
  expectError("define void @f() ^{\nret void\n", "no matching");
  expectError("@s = constant [1 x i8] ^c\"a", "no closing quote");
  expectError("@x = global ^fp128 zeroinitializer", "a type that swell supports");
  expectError("@x = global i8 0 ^#name", "the number of a group");
  expectError("define ^x86_stdcallcc void @f() { ret void }", "calling convention");
  expectError("^target triple = \"x86_64-linux-gnu\"", "amdgcn");
}

TEST(BadInput, Types) {
  expectErrorInBody("%a = add i64 ^%x, 1", "has type 'i32', not 'i64'");
  expectErrorInBody("^%a = fadd i32 %x, %x", "expected floats");
  expectErrorInBody("^%a = zext i32 %x to i8", "cannot convert");
  expectErrorInBody("%a = fadd float ^0x3FB999999999999A, 1.0", "exactly");
  expectErrorInBody("^br i32 %x, label %a, label %a\na:", "type i1");
  expectErrorInBody("^ret i32 0\na:", "returns 'void'");
  expectErrorInBody("^%a = getelementptr {i8, i8}, ptr %p, i32 0, i32 2", "constant below 2");
  expectErrorInBody("%a = shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 ^4>", "below 4");
  expectErrorInBody("^%a = load atomic i32, ptr %p release, align 4", "release");
  expectErrorInBody("^%a = atomicrmw add ptr %p, i32 1 monotonic, align 2", "aligned");
  expectErrorInBody("^%a = load [100000 x i32], ptr %p", "too large");
  expectError("%t = type { %t }\n^@x = global %t zeroinitializer", "contains itself");
  expectError("@x = global [2 x i8] ^[i8 1]", "needs 2 elements");
  expectError("@x = global ptr ^@y\n@y = addrspace(1) global i8 0", "address space 1");
}

TEST(BadInput, Names) {
  expectErrorInBody("%a = add i32 ^%nowhere, 1", "never defined");
  expectErrorInBody("br label ^%nowhere\na:", "never defined");
  expectErrorInBody("br label %a\na: %b = phi i32 [^%nowhere, %entry]", "never defined");
  expectErrorInBody("call void ^@nowhere()", "never defined");
  expectErrorInBody("^%x = add i32 1, 1", "already in use");
  expectError("@a = global i8 0\n^@a = global i8 0", "already defined");
  expectError("^@a = alias i8, ptr @b\n@b = alias i8, ptr @a", "back to itself");
}

TEST(BadInput, ControlFlow) {
  expectErrorInBody("%a = add i32 ^%b, 1\n%b = add i32 %x, 1", "does not dominate");
  expectErrorInBody("%a = bitcast i32 ^%a to i32", "does not dominate");
  expectErrorInBody("br i1 %c, label %a, label %b\na: %y = bitcast i32 %x to float\nbr label %b\n"
                    "b: store float ^%y, ptr %p",
                    "does not dominate");
  expectErrorInBody("br i1 %c, label %a, label %b\na: %y = add i32 %x, 1\nbr label %b\n"
                    "b: %z = phi i32 [%y, %a], [^%y, %entry]",
                    "does not dominate");
  expectErrorInBody("br i1 %c, label %a, label %b\na: br label %b\nb: ^%z = phi i32 [1, %a]",
                    "each predecessor");
  expectErrorInBody("br label %a\na: %z = phi i32 [1, %entry], [^2, %a]", "does not branch");
  expectErrorInBody("br i1 %c, label %a, label %a\na: %z = phi i32 [1, %entry], [^2, %entry]",
                    "two different values");
  expectErrorInBody("^br label %entry\na:", "first block");
  expectErrorInBody("switch i32 %x, label %a [i32 1, label %a i32 ^1, label %a]\na:", "twice");
}

TEST(BadInput, Intrinsics) {
  expectErrorInBody("^call void @llvm.amdgcn.s.barrier.signal(i32 -1)",
                    "gfx1100 has no instruction");
  expectErrorInBody("^%a = call i32 @llvm.smin.i32(i32 %x)", "takes 2 arguments");
  expectErrorInBody("^%a = call i32 @llvm.smin.i32(i32 %x, i1 %c)", "argument 2");
  expectErrorInBody("^%a = call i64 @llvm.amdgcn.workitem.id.x()", "cannot return 'i64'");
  expectErrorInBody("^call void @llvm.amdgcn.s.sleep(i32 %x)", "must be a constant");
  expectErrorInBody("^%a = call i32 asm \"\", \"=v,v\"()", "1 outputs, then 0 inputs");
  expectErrorInBody("^call void asm \"\", \"{v[0:1]}\"(i32 %x)", "not the size");
  expectErrorInBody("^call void asm \"\", \"~{v256}\"()", "not a register");
}

TEST(BadInput, Lds) {
  expectError("@a = addrspace(3) global [65537 x i8] poison\n"
              "define amdgpu_kernel void ^@k() { store i8 0, ptr addrspace(3) @a ret void }",
              "needs 65537 bytes of LDS");
  expectError("@a = addrspace(3) global i8 ^1", "cannot be initialised");
}

TEST(BadInput, UnknownProcessorIsLocated) {
  std::string_view text = "define void @f() \"target-cpu\"=\"gfx1\" { ret void }";
  try {
    readModule(text, {});
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.location().offset, text.find('"'));
  }
}

TEST(BadInput, DeepNestingIsRefused) {
  std::string text = "@x = external global ";
  for (unsigned i = 0; i < 100000; ++i)
    text += "[1 x ";
  EXPECT_THROW(readIr(text), Error);
}

TEST(BadInput, DamagedTextIsReadOrRefused) {
  const std::string original = R"(%pair = type { i32, <3 x half> }
@table = addrspace(4) constant [2 x ptr] [ptr @g, ptr getelementptr (i8, ptr @g, i64 0)]
@lds = addrspace(3) global [4 x %pair] poison, align 8
define internal i32 @g(ptr addrspace(5) byval(%pair) %p, i32 inreg %n) alwaysinline {
  %v = load %pair, ptr addrspace(5) %p, !nontemporal !0
  %w = extractvalue %pair %v, 0
  switch i32 %n, label %b [ i32 1, label %a i32 2, label %b ]
a: br label %b
b: %r = phi i32 [ %w, %0 ], [ %w, %0 ], [ 7, %a ]
  ret i32 %r
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, <2 x i16> %q) #0 !reqd_work_group_size !0 {
  %s = alloca %pair, addrspace(5)
  call void @llvm.memmove.p5.p3.i32(ptr addrspace(5) %s, ptr addrspace(3) @lds, i32 16, i1 false)
  %x = call i32 @g(ptr addrspace(5) byval(%pair) %s, i32 inreg 3)
  %y = call i32 asm "v_mov_b32 $0, $1", "=v,0"(i32 %x)
  %z = shufflevector <2 x i16> %q, <2 x i16> splat (i16 1), <2 x i32> <i32 3, i32 poison>
  %u = cmpxchg ptr addrspace(1) %out, i32 %x, i32 %y syncscope("agent") acq_rel monotonic
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
!0 = !{i32 1, i32 2, i32 1}
)";
  lowerIr(original);
  std::mt19937 random(1);
  for (unsigned round = 0; round < 3000; ++round) {
    std::string text = original;
    size_t at = random() % text.size();
    text.replace(at, random() % 6, original.substr(random() % original.size(), random() % 6));
    try {
      lowerIr(text);
    } catch (const Error& error) {
      EXPECT_FALSE(std::string_view(error.what()).starts_with("internal")) << error.what() << text;
    }
  }
}

} // namespace
} // namespace swell
