#include "trial.h"

#include "check/check.h"
#include "driver/compile.h"
#include "emulator/launch.h"
#include "inputs.h"
#include "support/file.h"

namespace swell::fuzz {
namespace {

/// Each family is as likely as another, and its first processor has half of its share.
const Processor& chooseProcessor(Random& random) {
  std::string_view name = random.oneOf<std::string_view>(
      {"gfx600", "gfx701", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"});
  const Processor& usual = findProcessor(name);
  auto hasMatrices = [](const Processor& p) { return p.features.has(Feature::Matrix); };
  std::vector<const Processor*> family;
  for (const Processor& other : processors())
    if (other.generation == usual.generation && hasMatrices(other) == hasMatrices(usual))
      family.push_back(&other);
  return random.percent(50) ? usual : *random.among(family);
}

std::string targetFlags(const Trial& trial) {
  return fmt::format("-mcpu={} -mattr={}", trial.target.processor->name, trial.features());
}

template <class T>
emulator::Argument byValue(T value) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(&value);
  return {.bytes = {bytes, bytes + sizeof value}};
}

} // namespace

std::string emulate(const Trial& trial, std::string_view codeObject) {
  using emulator::Argument;
  using emulator::Protection;
  emulator::Memory memory;
  emulator::CodeObject object(
      {reinterpret_cast<const uint8_t*>(codeObject.data()), codeObject.size()}, memory);
  Inputs inputs(trial.seed, trial.groups * trial.block);
  auto& output = memory.allocate("the output", std::move(inputs.output), Protection::ReadWrite);
  auto& input = memory.allocate("the input", std::move(inputs.input), Protection::ReadOnly);
  auto [word, wide, half, second, byte] = inputs.scalars;
  emulator::Launch launch;
  launch.grid[0] = trial.groups;
  launch.block[0] = trial.block;
  launch.instructionLimit = 2'000'000;
  launch.arguments = {Argument::pointer(Argument::Kind::Buffer, output.address),
                      Argument::pointer(Argument::Kind::Buffer, input.address),
                      byValue(word),
                      byValue(wide),
                      byValue(half),
                      byValue(second),
                      byValue(byte)};
  run(object, object.kernel("test"), launch);
  return {output.bytes.begin(), output.bytes.end()};
}

Trial::Trial(uint64_t seed, bool wantsUnoptimized)
    : seed(seed), hasMatrices(seed % 8 == 5 && !wantsUnoptimized),
      isUnoptimized(seed % 4 == 2 || wantsUnoptimized) {
  Random random(Random(seed).bits());
  target = Subtarget(hasMatrices ? findProcessor(random.oneOf<std::string_view>(
                                       {"gfx908", "gfx90a", "gfx942", "gfx942", "gfx950", "gfx1100",
                                        "gfx1151", "gfx1201"}))
                                 : chooseProcessor(random));
  if (target.waveSize() == 32 && random.percent(30))
    target.applyFeatures("+wavefrontsize64");
  level = random.percent(isUnoptimized ? 90 : 70) ? 2 : 0;
  // Multiples of four, so that every quad of lanes is whole.
  block = hasMatrices ? random.oneOf({64, 64, 128}) : random.oneOf({8, 12, 12, 20, 36, 36, 68});
  groups = block < 36 ? random.between(1, 2) : 1;
}

std::string Trial::features() const {
  return fmt::format("+wavefrontsize{}", target.waveSize());
}

std::string Trial::flags() const {
  return fmt::format("{} -O{}", targetFlags(*this), level);
}

std::string buildWithSwell(const Trial& trial) {
  CompileOptions options;
  options.read.cpu = trial.target.processor->name;
  options.read.features = trial.features();
  options.read.optimizationLevel = trial.level;
  options.passes.verify = true;
  std::string log;
  std::string object;
  const std::string& text = trial.afterOpt.empty() ? trial.program : trial.afterOpt;
  try {
    object = compile(text, options, log);
  } catch (const Error& error) {
    throw Error(describe(error, "program", text));
  }
  for (const check::Finding& finding : checkCode(check::CodeFile(object), {}).findings)
    fail("swell check: {}: {}", finding.instruction, finding.problem);
  return object;
}

std::string optimizeWithLlvm(const Trial& trial, const std::string& folder) {
  writeFile(folder + "/opt.ll", trial.program);
  // In LLVM 22 the first of these passes takes set.inactive for uniform, and the second miscomputes
  // an index whose parts are huge and cancel.
  std::string command = fmt::format(
      "cd '{}' && ulimit -t 20 && opt-22 {} -O2 -amdgpu-enable-uniform-intrinsic-combine=0 "
      "-disable-promote-alloca-to-vector -S opt.ll -o opt.ll 2>opt.err",
      folder, targetFlags(trial));
  if (std::system(command.c_str()) != 0)
    fail("opt cannot optimise it");
  return readFile(folder + "/opt.ll");
}

std::string buildWithLlc(const Trial& trial, const std::string& folder) {
  writeFile(folder + "/llc.ll", trial.program);
  std::string command = fmt::format(
      "cd '{}' && ulimit -t 20 && ulimit -v 4000000 && (llc-22 {} -O2 -filetype=obj llc.ll && "
      "ld.lld-22 --threads=1 -shared llc.o -o llc.hsaco) 2>/dev/null",
      folder, targetFlags(trial));
  if (std::system(command.c_str()) != 0)
    fail("llc cannot build it");
  return readFile(folder + "/llc.hsaco");
}

} // namespace swell::fuzz
