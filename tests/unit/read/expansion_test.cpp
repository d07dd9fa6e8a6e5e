// Runs the code that the translator expands switches, memory intrinsics and bfloat into.
#include "unit/read/ir_text.h"
#include "unit/read/one_work_item.h"

#include <cmath>
#include <random>

namespace swell {
namespace {

constexpr uint64_t kBuffer = 0x10000;

/// A kernel that stores the `%r` of its body, for three 64-bit arguments.
class Computation {
public:
  Computation(std::string_view body, std::string_view type)
      : module_(lowerIr(fmt::format("define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %a, "
                                    "i64 %b, i64 %c) {{\n{}\nstore {} %r, ptr addrspace(1) %out\n"
                                    "ret void }}",
                                    body, type))) {}

  uint64_t operator()(unsigned bytes, uint64_t a, uint64_t b = 0, uint64_t c = 0) const {
    OneWorkItem lane;
    lane.launch(*named(*module_, "k").function, {kBuffer, a, b, c});
    return lane.read(kBuffer, bytes);
  }

private:
  std::unique_ptr<Module> module_;
};

TEST(Expansion, SwitchesReachTheRightCase) {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 60; ++round) {
    unsigned bits = 1 + round % 5;
    std::vector<unsigned> targets(1 << bits);
    std::string cases;
    std::string inputs = "[0, %entry]";
    for (unsigned value = 0; value < targets.size(); ++value) {
      if (random() % 4 < round % 4)
        continue;
      targets[value] = random() % 3;
      cases += fmt::format("i{} {}, label %t{} ", bits, value, targets[value]);
      inputs += targets[value] == 0 ? ", [0, %entry]" : "";
    }
    Computation run(
        fmt::format("entry: %x = trunc i64 %a to i{0}\nswitch i{0} %x, label %t0 [{1}]\n"
                    "t1: br label %t0\nt2: br label %t0\n"
                    "t0: %r = phi i32 {2}, [1, %t1], [2, %t2]",
                    bits, cases, inputs),
        "i32");
    for (unsigned value = 0; value < targets.size(); ++value)
      ASSERT_EQ(run(4, value), targets[value]) << cases;
  }
}

TEST(Expansion, MemoryIntrinsicsMoveEachByte) {
  for (std::string_view name : {"memcpy", "memmove", "memset"}) {
    for (uint64_t length : {0, 1, 15, 16, 39, 259, 1031}) {
      for (std::string written : {std::to_string(length), std::string("%n")}) {
        auto module = lowerIr(fmt::format(
            "define amdgpu_kernel void @k(ptr addrspace(1) %to, ptr %from, i64 %n, i8 %byte) {{\n"
            "call void @llvm.{}(ptr addrspace(1) %to, {}, i64 {}, i1 false) ret void }}",
            name, name == "memset" ? "i8 %byte" : "ptr %from", written));
        for (int distance : {-3, 5}) {
          uint64_t from = kBuffer + distance * (name == "memmove" ? 1 : 1000);
          const OneWorkItem before;
          OneWorkItem lane;
          lane.launch(*named(*module, "k").function, {kBuffer, from, length, 0xa5});
          for (uint64_t at = kBuffer - 20; at < kBuffer + length + 20; ++at) {
            uint64_t moved = name == "memset" ? 0xa5 : before.read(at - kBuffer + from, 1);
            ASSERT_EQ(lane.read(at, 1), at - kBuffer < length ? moved : before.read(at, 1))
                << name << " of " << length;
          }
        }
      }
    }
  }
}

/// Rounds to nearest even, for a number in bfloat's normal range.
uint64_t toBfloat(long double exact) {
  int exponent = 0;
  long double significand = std::nearbyint(std::ldexp(std::frexp(exact, &exponent), 8));
  return std::bit_cast<uint32_t>(static_cast<float>(std::ldexp(significand, exponent - 8))) >> 16;
}

TEST(Expansion, BfloatConversionsRoundOnce) {
  Computation fromSigned("%r = sitofp i64 %a to bfloat", "bfloat");
  Computation fromUnsigned("%r = uitofp i64 %a to bfloat", "bfloat");
  Computation fromDouble("%d = bitcast i64 %a to double %r = fptrunc double %d to bfloat",
                         "bfloat");
  std::mt19937_64 random(2);
  for (unsigned round = 0; round < 300; ++round) {
    // A tie, or just beside one.
    uint64_t number = ((random() % 256 * 2 + 257) << random() % 54) + random() % 3 - 1;
    auto negative = -static_cast<int64_t>(number);
    ASSERT_EQ(fromUnsigned(2, number), toBfloat(number)) << number;
    ASSERT_EQ(fromSigned(2, negative), toBfloat(negative)) << negative;
    auto real = static_cast<double>(negative);
    ASSERT_EQ(fromDouble(2, std::bit_cast<uint64_t>(real)), toBfloat(real)) << negative;
  }
  EXPECT_EQ(fromDouble(2, std::bit_cast<uint64_t>(1e300)), 0x7f80u);
  EXPECT_GT(fromDouble(2, 0x7ff0000000000001), 0x7f80u);
}

TEST(Expansion, BfloatFmaRoundsOnce) {
  std::string body;
  for (char name : {'a', 'b', 'c'})
    body +=
        fmt::format("%{0}1 = trunc i64 %{0} to i16 %{0}2 = bitcast i16 %{0}1 to bfloat\n", name);
  Computation fma(body + "%r = call bfloat @llvm.fma.bf16(bfloat %a2, bfloat %b2, bfloat %c2)",
                  "bfloat");
  // 17 * 17 is halfway between two bfloats, so even the least addend decides.
  uint64_t seventeen = toBfloat(17);
  EXPECT_EQ(fma(2, seventeen, seventeen, toBfloat(0x1p-100)), toBfloat(290));
  EXPECT_EQ(fma(2, seventeen, seventeen, toBfloat(-0x1p-100)), toBfloat(288));
  EXPECT_EQ(fma(2, seventeen, seventeen, 0), toBfloat(288));
  EXPECT_EQ(fma(2, seventeen, seventeen, toBfloat(-288)), toBfloat(1));
}

TEST(Expansion, ReductionsAndWideConstants) {
  Computation largest("%x = trunc i64 %a to i56 %v = bitcast i56 %x to <7 x i8>\n"
                      "%r = call i8 @llvm.vector.reduce.umax.v7i8(<7 x i8> %v)",
                      "i8");
  for (unsigned position = 0; position < 7; ++position)
    EXPECT_EQ(largest(1, 0x01020304050607 | uint64_t{0xff} << position * 8), 0xffu);
  Computation high("%x = zext i64 %a to i100 %y = add i100 %x, -36893488147419103233\n"
                   "%z = ashr i100 %y, 64 %r = trunc i100 %z to i8",
                   "i8");
  EXPECT_EQ(high(1, 0), 0xfdu);
  EXPECT_EQ(high(1, 1), 0xfeu);
}

TEST(Expansion, ValuesMayBeUsedBeforeTheTextDefinesThem) {
  Computation run(
      "br label %first\n"
      "second: %x = extractvalue { i64, i64 } %pair, 1 %r = add i64 %x, %y br label %end\n"
      "first: %pair = insertvalue { i64, i64 } poison, i64 %a, 1\n"
      "%y = bitcast i64 %b to i64 br label %second\n"
      "dead: %loop = bitcast i64 %loop to i64 br label %end\nend:",
      "i64");
  EXPECT_EQ(run(8, 30, 12), 42u);
}

} // namespace
} // namespace swell
