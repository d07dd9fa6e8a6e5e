// Every pass keeps the values of integer operations, at any width, against the host's integers.
#include "unit/interpreter/staged_function.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace swell::interpreter {
namespace {

struct Operation {
  const char* opcode;
  Unsigned (*compute)(unsigned width, Unsigned a, Unsigned b);
  /// Moves the second operand to where the result is defined.
  Unsigned (*limit)(unsigned width, Unsigned a, Unsigned b) = nullptr;
  /// For an opcode with two results.
  Unsigned (*second)(unsigned width, Unsigned a, Unsigned b) = nullptr;
};

Unsigned divisor(unsigned, Unsigned, Unsigned b) {
  return b == 0 ? 1 : b;
}
Unsigned signedDivisor(unsigned width, Unsigned a, Unsigned b) {
  const bool overflows = a == Unsigned{1} << (width - 1) && toSigned(width, b) == -1;
  return b == 0 || overflows ? 1 : b;
}
Unsigned shiftAmount(unsigned width, Unsigned, Unsigned b) {
  return b % width;
}
Unsigned quotient(unsigned, Unsigned a, Unsigned b) {
  return a / b;
}
Unsigned remainder(unsigned, Unsigned a, Unsigned b) {
  return a % b;
}
Unsigned signedQuotient(unsigned width, Unsigned a, Unsigned b) {
  return toSigned(width, a) / toSigned(width, b);
}
Unsigned signedRemainder(unsigned width, Unsigned a, Unsigned b) {
  return toSigned(width, a) % toSigned(width, b);
}

constexpr Operation kDivisions[] = {
    {"G_UDIV", quotient, divisor},
    {"G_UREM", remainder, divisor},
    {"G_SDIV", signedQuotient, signedDivisor},
    {"G_SREM", signedRemainder, signedDivisor},
    {"G_UDIVREM", quotient, divisor, remainder},
    {"G_SDIVREM", signedQuotient, signedDivisor, signedRemainder},
};

constexpr Operation kOthers[] = {
    {"G_ADD", [](unsigned, Unsigned a, Unsigned b) { return a + b; }},
    {"G_SUB", [](unsigned, Unsigned a, Unsigned b) { return a - b; }},
    {"G_MUL", [](unsigned, Unsigned a, Unsigned b) { return a * b; }},
    {"G_XOR", [](unsigned, Unsigned a, Unsigned b) { return a ^ b; }},
    {"G_SHL", [](unsigned, Unsigned a, Unsigned b) { return a << b; }, shiftAmount},
    {"G_LSHR", [](unsigned, Unsigned a, Unsigned b) { return a >> b; }, shiftAmount},
    {"G_ASHR",
     [](unsigned width, Unsigned a, Unsigned b) -> Unsigned { return toSigned(width, a) >> b; },
     shiftAmount},
    {"G_UMIN", [](unsigned, Unsigned a, Unsigned b) { return std::min(a, b); }},
    {"G_SMAX", [](unsigned width, Unsigned a,
                  Unsigned b) { return toSigned(width, a) > toSigned(width, b) ? a : b; }},
    {"G_USUBSAT", [](unsigned, Unsigned a, Unsigned b) { return a > b ? a - b : 0; }},
};

void checkOperation(const Gpu& gpu, const Operation& operation, Shape shape, bool uniform) {
  StagedFunction function;
  const std::string a = function.input(shape, uniform);
  const std::string b = function.input(shape, uniform);
  const std::string first = function.define(shape.text());
  const std::string second = operation.second != nullptr ? function.define(shape.text()) : "";
  function.line(fmt::format("{}{}{} = {} {}, {}", first, second.empty() ? "" : ", ", second,
                            operation.opcode, a, b));
  function.result(StagedFunction::nameOf(first), shape);
  if (!second.empty())
    function.result(StagedFunction::nameOf(second), shape);

  std::mt19937_64 random(shape.bits());
  std::vector<Sample> samples(uniform ? 4 : 32);
  for (Sample& sample : samples) {
    std::array<std::vector<Unsigned>, 4> elements;
    for (unsigned i = 0; i < shape.count; ++i) {
      const Unsigned x = interestingValue(shape.width, random);
      Unsigned y = interestingValue(shape.width, random);
      y = operation.limit != nullptr ? operation.limit(shape.width, x, y) : y;
      elements[0].push_back(x);
      elements[1].push_back(y);
      elements[2].push_back(operation.compute(shape.width, x, y));
      elements[3].push_back(second.empty() ? 0 : operation.second(shape.width, x, y));
    }
    sample = {{pack(shape, elements[0]), pack(shape, elements[1])}, {pack(shape, elements[2])}};
    if (!second.empty())
      sample.results.push_back(pack(shape, elements[3]));
  }
  const bool divides = operation.limit == divisor || operation.limit == signedDivisor;
  function.check(gpu, samples, {.perturbsReciprocals = divides && shape.width <= 64});
}

// The tests that follow give each processor a different share of their cases.

TEST(Division, IsExactAtEveryWidth) {
  unsigned turn = 0;
  for (unsigned width = 2; width <= 64; ++width)
    for (const Operation& operation : kDivisions) {
      ++turn;
      checkOperation(gpus()[(turn + width) % gpus().size()], operation, {width}, turn % 5 == 0);
    }
}

TEST(Division, IsExactAtTheLegalWidthsOnEveryProcessor) {
  for (const Gpu& gpu : gpus())
    for (const unsigned width : {32, 64})
      for (const bool uniform : {false, true})
        for (const Operation& operation : std::span(kDivisions).last(2))
          checkOperation(gpu, operation, {width}, uniform);
}

TEST(Division, IsExactForVectors) {
  unsigned turn = 0;
  for (const Shape shape : {Shape{8, 3}, {16, 2}, {17, 3}, {32, 2}, {64, 2}})
    for (const Operation& operation : kDivisions)
      checkOperation(gpus()[++turn % gpus().size()], operation, shape, false);
}

TEST(Division, IsExactBeyond64Bits) {
  unsigned turn = 0;
  for (const unsigned width : {65, 128})
    for (const Operation& operation : kDivisions)
      checkOperation(gpus()[++turn % gpus().size()], operation, {width}, false);
}

TEST(OddTypes, KeepTheirValues) {
  unsigned turn = 0;
  for (const Shape shape : {Shape{1},
                            {7},
                            {16},
                            {17},
                            {33},
                            {48},
                            {64},
                            {65},
                            {96},
                            {128},
                            {1, 5},
                            {8, 4},
                            {16, 2},
                            {16, 3},
                            {7, 5},
                            {32, 3},
                            {33, 2},
                            {64, 3}})
    for (const Operation& operation : kOthers)
      for (const bool uniform : {false, true})
        checkOperation(gpus()[++turn / 2 % gpus().size()], operation, shape, uniform);
}

struct Chain {
  bool subtracts;
  bool isSigned;
  unsigned width;
  unsigned links;
  /// A bit for each of the two operands and the carry in.
  unsigned uniform;
  bool hasCarryIn;
};

/// The links make one addition or subtraction of `links * width` bits. Only the last is signed.
StagedFunction buildChain(const Chain& chain) {
  StagedFunction function;
  std::vector<std::string> operands;
  for (unsigned i = 0; i < 2 * chain.links; ++i)
    operands.push_back(function.input({chain.width}, ((chain.uniform >> (i % 2)) & 1) != 0));
  std::string carry = chain.hasCarryIn ? function.input({1}, (chain.uniform & 4) != 0) : "";
  for (size_t link = 0; link < chain.links; ++link) {
    const std::string sum = function.define(Shape{chain.width}.text());
    const std::string out = function.define("s1");
    function.line(fmt::format("{}, {} = G_{}{}{} {}, {}{}", sum, out,
                              chain.isSigned && link + 1 == chain.links ? 'S' : 'U',
                              chain.subtracts ? "SUB" : "ADD", carry.empty() ? 'O' : 'E',
                              operands[2 * link], operands[2 * link + 1],
                              carry.empty() ? "" : ", " + carry));
    function.result(StagedFunction::nameOf(sum), {chain.width});
    carry = StagedFunction::nameOf(out);
  }
  function.result(function.emit("s32", "G_ZEXT " + carry), {32});
  return function;
}

Sample sampleChain(const Chain& chain, std::mt19937_64& random, std::mt19937_64 shared) {
  const auto draw = [&](unsigned operand, unsigned width) {
    return interestingValue(width, ((chain.uniform >> operand) & 1) != 0 ? shared : random);
  };
  Sample sample;
  const Unsigned carryIn = chain.hasCarryIn ? draw(2, 1) : 0;
  Signed carry = static_cast<Signed>(carryIn);
  for (unsigned link = 0; link < chain.links; ++link) {
    const bool isSigned = chain.isSigned && link + 1 == chain.links;
    const auto extend = [&](Unsigned value) {
      return isSigned ? toSigned(chain.width, value) : Signed(truncated(chain.width, value));
    };
    const Unsigned a = draw(0, chain.width);
    const Unsigned b = draw(1, chain.width);
    const Signed exact =
        chain.subtracts ? extend(a) - extend(b) - carry : extend(a) + extend(b) + carry;
    carry = exact != extend(exact) ? 1 : 0;
    sample.inputs.insert(sample.inputs.end(), {toWide(chain.width, a), toWide(chain.width, b)});
    sample.results.push_back(toWide(chain.width, exact));
  }
  if (chain.hasCarryIn)
    sample.inputs.push_back(toWide(1, carryIn));
  sample.results.push_back(toWide(32, carry));
  return sample;
}

void checkChain(const Gpu& gpu, const Chain& chain) {
  std::mt19937_64 random(chain.width + chain.uniform);
  std::vector<Sample> samples;
  for (unsigned wave = 0; wave < 8; ++wave)
    for (unsigned lane = 0; lane < 8; ++lane)
      samples.push_back(sampleChain(chain, random, std::mt19937_64(wave)));
  buildChain(chain).check(gpu, samples);
}

TEST(Carries, SelectInEveryMixOfBanks) {
  unsigned turn = 0;
  for (const bool subtracts : {false, true})
    for (const bool isSigned : {false, true})
      for (const bool hasCarryIn : {false, true})
        for (unsigned uniform = 0; uniform < (hasCarryIn ? 8 : 4); ++uniform)
          checkChain(gpus()[++turn % gpus().size()],
                     {subtracts, isSigned, 32, 1, uniform, hasCarryIn});
}

TEST(Carries, RunThroughChainsOfAnyWidth) {
  std::mt19937_64 random(1);
  for (const Gpu& gpu : gpus())
    for (const unsigned width : {7, 16, 32, 33, 64, 96})
      for (const bool subtracts : {false, true})
        checkChain(gpu, {subtracts, random() % 2 == 0, width, 3,
                         static_cast<unsigned>(random() % 8), random() % 2 == 0});
}

TEST(Freeze, KeepsEveryBitOfAnyType) {
  std::mt19937_64 random(1);
  for (const Shape shape :
       {Shape{1056}, {2048}, {32, 13}, {32, 33}, {32, 64}, {1}, {7}, {33}, {16, 3}, {8, 5}}) {
    StagedFunction function;
    function.result(function.emit(shape.text(), "G_FREEZE " + function.input(shape)), shape);
    std::vector<Sample> samples(8);
    for (Sample& sample : samples) {
      WideInteger value(shape.bits(), 0);
      for (unsigned first = 0; first < shape.bits(); first += 64)
        value.insert(first, {64, random()});
      sample = {{value}, {value}};
    }
    for (const Gpu& gpu : gpus())
      function.check(gpu, samples);
  }
}

} // namespace
} // namespace swell::interpreter
