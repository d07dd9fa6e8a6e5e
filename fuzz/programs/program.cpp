// Chooses a program's style, and writes its globals, its callees and its kernel.
#include "unoptimized/source_writer.h"

#include <algorithm>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

constexpr Shape kHalf{Shape::Float, 16};
constexpr Shape kBfloat{Shape::Bfloat, 16};
constexpr Shape kSingle{Shape::Float, 32};
constexpr Shape kDouble{Shape::Float, 64};
constexpr Shape kCommonShapes[] = {kBool,
                                   kByte,
                                   kShort,
                                   kLong,
                                   kLong,
                                   kHalf,
                                   kBfloat,
                                   kSingle,
                                   kSingle,
                                   kDouble,
                                   {Shape::Integer, 16, 2},
                                   {Shape::Float, 16, 2},
                                   {Shape::Integer, 32, 4}};

/// Any width or length that fits in a window.
Shape rareShape(Random& random) {
  unsigned way = random.below(10);
  if (way < 4)
    return kWord.integer(random.percent(50) ? random.between(2, 70)
                                            : random.oneOf({24, 33, 48, 65, 96, 128, 128, 160}));
  if (way == 4)
    return {Shape::Integer, random.oneOf({3u, 12u, 17u, 24u, 40u}), random.between(2, 3)};
  Shape element =
      random.oneOf({kBool, kByte, kByte, kShort, kWord, kLong, kHalf, kBfloat, kSingle, kDouble});
  return element.times(std::min(random.oneOf({2u, 2u, 3u, 3u, 4u, 5u, 8u, 16u}),
                                element.isFloat() ? 4 : 512 / element.bits));
}

DenormalMode someDenormals(Random& random) {
  using enum Denormals;
  return random.oneOf<DenormalMode>(
      {{Flush, Flush}, {Flush, Flush}, {Flush, Keep}, {Keep, Flush}, {Dynamic, Dynamic}});
}

void chooseStyle(Random& random, Style& style) {
  style.shapes = {kWord};
  for (unsigned count = random.oneOf({0, 1, 2, 4}); count > 0; --count)
    style.shapes.push_back(random.among(kCommonShapes));
  for (unsigned count = random.oneOf({0, 0, 1, 2}); count > 0; --count)
    style.shapes.push_back(rareShape(random));
  style.spaces = {kGlobal};
  for (Shape space : {kShared, kStack, kFlat, kBuffer})
    if (random.percent(space == kBuffer ? 12 : 45) &&
        (space != kFlat || style.trial.target.has(Feature::FlatAddressSpace)))
      style.spaces.push_back(space);
  style.operations.assign(2, &Writer::arithmetic);
  for (auto operation :
       {&Writer::shift, &Writer::division, &Writer::integerIntrinsic, &Writer::carry,
        &Writer::bitField, &Writer::narrowArithmetic, &Writer::comparison, &Writer::conversion,
        &Writer::shuffle, &Writer::assembly, &Writer::loadInput, &Writer::loadWindow,
        &Writer::storeWindow, &Writer::atomic, &Writer::transfer, &Writer::deriveWindow,
        &Writer::affineChain, &Writer::identities})
    style.operations.insert(style.operations.end(), random.oneOf({0, 0, 0, 1, 1, 3}), operation);
  for (auto operation :
       {&Writer::twins, &Writer::twins, &Writer::strides, &Writer::partialOperation,
        &Writer::speculatedAddress, &Writer::floatAtomic, &Writer::aggregate,
        &Writer::comparePointers, &Writer::compareIdiom, &Writer::selectIdiom, &Writer::neighbours,
        &Writer::cursor, &Writer::assembleVector})
    style.operations.insert(style.operations.end(), random.oneOf({0, 0, 0, 0, 0, 1, 2}), operation);
  if (std::ranges::any_of(style.shapes, &Shape::isFloat)) {
    style.operations.insert(style.operations.end(), random.oneOf({1, 4, 12}), &Writer::floating);
    for (auto operation : {&Writer::fastMathTwins, &Writer::floatIdentities, &Writer::contraction})
      style.operations.insert(style.operations.end(), random.oneOf({0, 0, 1}), operation);
    if (random.percent(35)) {
      style.singleDenormals = someDenormals(random);
      style.otherDenormals = random.percent(50) ? DenormalMode() : someDenormals(random);
    }
  }
  if (style.trial.hasMatrices)
    style.operations.insert(style.operations.end(), random.oneOf({0, 1, 4}), &Writer::assembly);
  style.uniformShare = random.oneOf({10, 40, 70, 95});
}

std::string writeFunctions(Random& random, Style& style) {
  std::string text;
  for (unsigned count = random.oneOf({0, 0, 0, 0, 0, 1, 1, 2}); count > 0; --count) {
    Callee callee{fmt::format("@callee{}", count), random.among(style.shapes), style.spaces};
    std::erase(callee.parameters, kBuffer);
    for (unsigned more = random.oneOf({1, 2, 3, 6, 30}); more > 0; --more)
      callee.parameters.push_back(random.among(style.shapes));
    unsigned budget = random.below(3);
    text += Writer(random, style).writeCallee(callee, callee.name, budget);
    text += Writer(random, style).writeCallee(callee, callee.name + ".twin", 0);
    style.callees.push_back(callee);
  }
  return text + Writer(random, style).writeKernel();
}

} // namespace

Writer::Writer(Random& random, Style& style)
    : FunctionBuilder(random, style.declarations), style_(style) {
  results_ = named(kGlobal, "%results", false);
  input_ = named(kGlobal, "%in");
  item_ = keep(named(kWord, "%item", false));
}

bool Writer::has(Shape space) const {
  return std::ranges::count(style_.spaces, space) != 0;
}

void Writer::openStack() {
  // What follows this is out of reach of an instruction's offset.
  if (random.percent(10))
    write("store volatile i8 0, $",
          {emit(kStack, "alloca [5000 x i8], align 16, addrspace(5)", {})});
  for (unsigned count = random.between(1, 2); count > 0; --count) {
    Term stack = emit(
        kStack,
        fmt::format("alloca [16 x i32], align {}, addrspace(5)", random.oneOf({16, 16, 16, 64})),
        {});
    Shape whole = kWord.times(kWindowBytes / 4);
    store(keep(stack), 16, readInput(whole));
  }
}

std::string Writer::registerLimits() {
  std::string text;
  if (unsigned vgprs = style_.trial.hasMatrices ? random.oneOf({0, 0, 0, 0, 64, 128})
                                                : random.oneOf({0, 0, 16, 16, 24, 48}))
    text += fmt::format(" \"amdgpu-num-vgpr\"=\"{}\"", vgprs);
  if (unsigned sgprs = random.oneOf({0, 0, 24, 48}))
    text += fmt::format(" \"amdgpu-num-sgpr\"=\"{}\"", sgprs);
  return text;
}

/// A callee may leave the mode to its caller, and must then be right in the kernel's.
std::string Writer::denormalAttributes() {
  constexpr const char* kModes[] = {"ieee", "preserve-sign", "dynamic"};
  DenormalMode single = style_.singleDenormals;
  DenormalMode other = style_.otherDenormals;
  if (!isKernel_ && random.percent(30))
    single = other = {Denormals::Dynamic, Denormals::Dynamic};
  if (single.keepsAll() && other.keepsAll())
    return "";
  auto spelling = [&](DenormalMode mode) {
    return fmt::format("{},{}", kModes[static_cast<int>(mode.output)],
                       kModes[static_cast<int>(mode.input)]);
  };
  return fmt::format(R"( "denormal-fp-math"="{}" "denormal-fp-math-f32"="{}")", spelling(other),
                     spelling(single));
}

std::string Writer::writeCallee(const Callee& callee, const std::string& name, unsigned budget) {
  std::string parameters = "ptr addrspace(1) %results, ptr addrspace(1) %in, i32 %item";
  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    Term parameter = keep(named(callee.parameters[i], fmt::format("%a{}", i), false));
    parameters += fmt::format(", {} {}", parameter.shape.text(), textOf(parameter));
  }
  if (has(kStack) && random.percent(40))
    openStack();
  body({.depth = 2}, budget, callee.result);
  std::string attributes = random.percent(70) ? " noinline" : "";
  attributes += registerLimits();
  attributes += denormalAttributes();
  const char* linkage = random.oneOf({"internal", "internal", "hidden"});
  return fmt::format("define {} {} {}({}){} {{\n{}}}\n\n", linkage, callee.result.text(), name,
                     parameters, attributes, finish());
}

/// Puts the windows and the arguments in the pool.
void Writer::openKernel() {
  const Trial& trial = style_.trial;
  isKernel_ = true;
  style_.declarations.insert("declare i32 @llvm.amdgcn.workitem.id.x()\n");
  write("%item = call i32 @llvm.amdgcn.workitem.id.x()");
  Term group = keep(call(kWord, "@llvm.amdgcn.workgroup.id.x", {}));
  Term output = named(kGlobal, "%out");
  groupResults_ = offset(output, group, trial.block * kOutputBytes);
  counters_ = offset(output, trial.groups * trial.block * kOutputBytes);
  write(fmt::format("%results = getelementptr inbounds [{} x i8], $, $", kOutputBytes),
        {groupResults_, item_});
  keep(results_);
  Term second = keep(offset(results_, kWindowBytes));
  if (has(kStack))
    openStack();
  if (has(kShared)) {
    Term shared = keep(offset(named(kShared, "@lds"), item_, kWindowBytes));
    store(shared, 16, readInput(kWord.times(kWindowBytes / 4)));
  }
  if (has(kFlat))
    keep(cast("addrspacecast", window(), kFlat));
  if (has(kBuffer)) {
    // A raw buffer of dwords. One whose base differs between lanes needs a waterfall loop.
    int flags = trial.target.atLeast(Generation::Gfx10) ? 0x31016000 : 0x27000;
    bool isDivergent = random.percent(40);
    Term buffer = call(kBuffer, "@llvm.amdgcn.make.buffer.rsrc.p7.p1",
                       {isDivergent ? second : groupResults_, number(kShort, 0),
                        number(kLong, 1 << 20), number(kWord, flags)});
    keep(isDivergent ? buffer : offset(buffer, item_, kOutputBytes));
  }
  for (Term scalar : {named(kWord, "%word"), named(kLong, "%wide"), named(kShort, "%half"),
                      named(kWord, "%second"), named(kByte, "%byte")})
    keep(scalar);
  keep(binary("mul", item_, 0x9E3779B1));
}

std::string Writer::closeKernel() {
  const Trial& trial = style_.trial;
  std::string attributes = registerLimits();
  attributes += denormalAttributes();
  if (random.percent(trial.hasMatrices ? 85 : 40))
    attributes += fmt::format(" \"amdgpu-flat-work-group-size\"=\"1,{}\"", trial.block);
  const char* aliasing = random.oneOf({"", "noalias "});
  return fmt::format(
      "define amdgpu_kernel void @test(ptr addrspace(1) {0}%out, ptr addrspace(1) "
      "{0}%in, i32 %word, i64 %wide, i16 %half, i32 %second, i8 %byte){1} {{\n{2}}}\n\n",
      aliasing, attributes, finish());
}

std::string Writer::writeKernel() {
  openKernel();
  body({.isConverged = true, .knowsLanes = true},
       style_.trial.hasMatrices ? random.between(1, 3) : random.oneOf({1, 2, 2, 3, 3, 4, 6, 12}),
       {});
  return closeKernel();
}

std::string generateProgram(const Trial& trial) {
  Random random(trial.seed * 0x2545f4914f6cdd1d);
  Style style{trial};
  chooseStyle(random, style);
  std::string text = fmt::format("; seed {}: {}\ntarget triple = \"amdgcn-amd-amdhsa\"\n\n",
                                 trial.seed, trial.flags());
  text += fmt::format("@lds = internal addrspace(3) global [{} x i8] poison, align 16\n",
                      trial.block * kWindowBytes);
  if (trial.hasMatrices)
    text += fmt::format("@tiles = internal addrspace(3) global [{} x i8] poison, align 16\n",
                        trial.block * kMostFactors * kFactorBytes);
  else
    text += fmt::format("@columns = internal addrspace(3) global [{} x i8] poison, align 16\n",
                        kColumnRows * kRowBytes);
  text += "@table = internal addrspace(4) constant [16 x i64] [";
  for (unsigned i = 0; i < 16; ++i)
    text += fmt::format("{}i64 {}", i ? ", " : "", static_cast<int64_t>(random.integer(64)));
  text += "], align 16\n\n";
  std::string metadata = "!0 = !{}\n";
  text +=
      trial.isUnoptimized ? writeSource(random, style, metadata) : writeFunctions(random, style);
  for (const std::string& declaration : style.declarations)
    text += declaration;
  return text + metadata;
}

} // namespace swell::fuzz
