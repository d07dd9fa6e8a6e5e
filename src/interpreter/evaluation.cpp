// Sets up waves for the interpreter, gives them turns, and collects what a function leaves behind.
#include "interpreter/evaluation.h"

#include "emulator/buffer.h"
#include "emulator/dispatch.h"
#include "interpreter/wave_runner.h"

#include <algorithm>

namespace swell::interpreter {
namespace {

using emulator::WaveStatus;

constexpr uint64_t kTurn = 4096;
constexpr uint64_t kLargestStack = 1 << 20;

emulator::FloatMode modeOf(const FloatMode& mode, const Subtarget& target) {
  using Mode = emulator::FloatMode;
  return {mode.denormalField() << Mode::kDenormalShift | (mode.ieee ? Mode::kIeee : 0) |
              (mode.dx10Clamp ? Mode::kDx10Clamp : 0),
          !target.has(Feature::IeeeMode)};
}

/// Virtual registers borrow physical ones, so the wave has all that there are.
emulator::RegisterCounts allRegisters(const Subtarget& target) {
  return {.agprs = target.has(Feature::Matrix) ? emulator::kFirstAgpr : 0};
}

void describeScratch(emulator::Wave& wave, Register first) {
  emulator::BufferWords words = emulator::Buffer::forScratch(wave.target());
  const uint64_t base = emulator::joinDwords(words[0], words[1]) + wave.scratchOffset;
  words[0] = base;
  words[1] = base >> 32;
  std::ranges::copy(words, &wave.scalars[first]);
}

/// Sets what the prologue that register allocation adds to a kernel would.
void standInForPrologue(emulator::Wave& wave, const Function& function) {
  wave.write(emulator::Location::scalar(emulator::kFlatScratch, 2), wave.flatScratch());
  if (function.info.scratchResource != reg::kNone)
    describeScratch(wave, function.info.scratchResource);
}

void runGroup(emulator::WorkGroup& group, std::span<WaveRunner> runners, uint64_t limit,
              uint64_t turn, const Function& function) {
  const auto any = [&](WaveStatus status) {
    return std::ranges::count(group.waves, status, &emulator::Wave::status) != 0;
  };
  for (uint64_t executed = 0; any(WaveStatus::Running);) {
    if (executed >= limit)
      fail("'{}' did not end in {} instructions", function.name(), limit);
    for (WaveRunner& runner : runners)
      executed += runner.run(std::min(turn, limit));
    const bool released = !any(WaveStatus::Running) && !any(WaveStatus::Yielding);
    for (emulator::Wave& wave : group.waves)
      if (wave.status == WaveStatus::Yielding || (wave.status == WaveStatus::AtBarrier && released))
        wave.status = WaveStatus::Running;
  }
}

void record(std::vector<Output>& outputs, Activation& activation, Operand operand, bool isUse) {
  operand = operand.withoutModifiers();
  auto output = std::ranges::find(outputs, operand, &Output::operand);
  if (output == outputs.end()) {
    output = outputs.insert(output, {operand});
    output->values.resize(activation.isScalar(operand) ? 1 : activation.wave.laneCount);
  }
  output->isImplicitUse |= isUse;
  // A physical register is read again at the end.
  forEachLane(output->values.size() == 1 ? 1 : activation.wave.exec(), [&](unsigned lane) {
    output->values[lane] = operand.isValue() ? activation.read(operand, lane) : WideInteger();
  });
}

} // namespace

Evaluation::Evaluation(const Function& function, emulator::Memory& memory, const Options& options)
    : function_(function), options_(options), device_{.memory = &memory,
                                                      .target = function.target,
                                                      .checksReleases = false,
                                                      .reciprocalError = options.reciprocalError} {
  uint64_t stack = uint64_t{options.stackBytes} + function.info.frameBytes;
  for (const FrameObject& object : function.frame)
    stack += object.bytes + (uint64_t{1} << object.alignLog2);
  if (stack > kLargestStack)
    fail("'{}' needs more than the interpreter's {} bytes of stack", function.name(),
         kLargestStack);
  group_.ldsSize = options.ldsBytes;
  group_.lds.resize(divideRoundingUp(options.ldsBytes, 4));
  emulator::fillWithJunk(group_.lds, 0);
  emulator::Wave& wave = group_.waves.emplace_back();
  wave.device = &device_;
  wave.group = &group_;
  wave.reset(allRegisters(function.target), alignUp(stack, 4), 0);
  wave.mode = modeOf(function.info.mode, function.target);
  wave.write(emulator::Location::scalar(emulator::kExec, 2), lowBits(wave.laneCount));
  wave.scalars[reg::kStackPointer] = 0;
  if (!function.target.has(Feature::FlatScratch))
    describeScratch(wave, 0);
  standInForPrologue(wave, function);
}

emulator::Location Evaluation::locate(Operand physicalRegister) const {
  try {
    const emulator::Location location = emulator::locateRegister(physicalRegister);
    const emulator::Wave& wave = group_.waves[0];
    if (location.isVector() &&
        size_t{location.index} + location.dwords > wave.vgprs.size() / wave.laneCount)
      fail("{} has no such register", function_.target.processor->name);
    return location;
  } catch (const Fault& fault) {
    fail("{}", fault.what());
  }
}

void Evaluation::set(Operand physicalRegister, std::span<const WideInteger> values) {
  emulator::Wave& wave = group_.waves[0];
  const emulator::Location location = locate(physicalRegister);
  if (!location.isVector() && !location.isScalar())
    fail("this register cannot be written");
  const unsigned lanes = location.isVector() ? wave.laneCount : 1;
  if (values.empty() || values.size() > lanes)
    fail("there are {} values for a register that holds {}", values.size(), lanes);
  for (unsigned dword = 0; dword < location.dwords; ++dword) {
    uint32_t* words = location.isVector() ? wave.vgpr(location.index + dword)
                                          : &wave.scalars[location.index + dword];
    for (unsigned lane = 0; lane < lanes; ++lane)
      words[lane] = values[lane % values.size()].word(dword);
  }
}

WideInteger Evaluation::get(Operand physicalRegister, unsigned lane) {
  emulator::Wave& wave = group_.waves[0];
  const emulator::Location location = locate(physicalRegister);
  SmallVector<uint32_t> words;
  for (unsigned dword = 0; dword < location.dwords; ++dword)
    words.push_back(location.isVector() ? wave.vgpr(location.index + dword)[lane]
                                        : wave.scalars[location.index + dword]);
  return {32 * words.size(), words};
}

std::vector<Output> Evaluation::run() {
  std::vector<Output> outputs;
  const auto observe = [&](Activation& activation, const Inst& inst) {
    for (const Operand operand : inst.defs())
      if (operand.isRegister() && operand.reg() != reg::kNull)
        record(outputs, activation, operand, false);
    if (!inst.is(OpcodeFlag::Return) && inst.opcode != Opcode::S_ENDPGM &&
        inst.opcode != Opcode::S_NOP)
      return;
    for (const Operand operand : inst.uses().subspan(explicitUses(inst).size()))
      if (!operand.has(OperandFlag::ImplicitDef))
        record(outputs, activation, operand, true);
  };
  Program program(function_.module, *device_.memory, options_.claims);
  WaveRunner runner(program, group_.waves[0], function_, observe);
  runGroup(group_, {&runner, 1}, options_.instructionLimit, kTurn, function_);
  for (Output& output : outputs)
    for (unsigned lane = 0; output.operand.isRegister() && lane < output.values.size(); ++lane)
      if (output.values[lane])
        output.values[lane] = get(output.operand, lane);
  return outputs;
}

void runKernel(const Function& function, const emulator::CodeObject& object,
               const emulator::Kernel& kernel, const emulator::Launch& launch,
               int8_t reciprocalError, Claims* claims) {
  // Before it is optimised, the kernel may have stack objects that the finished code has not.
  Program program(function.module, object.memory(), claims);
  emulator::Kernel roomy = kernel;
  roomy.descriptor.registers = allRegisters(function.target);
  roomy.descriptor.scratchSize =
      std::max(program.planOf(function).frameBytes, kernel.descriptor.scratchSize);
  roomy.descriptor.hasScratch = true;
  roomy.descriptor.usesDynamicStack = function.info.hasCalls() || function.info.hasDynamicAlloca;
  const emulator::Dispatch dispatch(object, roomy, launch);
  emulator::Device device{.memory = &object.memory(),
                          .target = function.target,
                          .checksReleases = false,
                          .reciprocalError = reciprocalError,
                          .monitors = launch.monitors};
  emulator::WorkGroup group;
  for (uint64_t index = 0; index < dispatch.groupCount(); ++index) {
    dispatch.start(group, index, device);
    if (claims != nullptr)
      claims->forgetStores();
    std::vector<WaveRunner> runners;
    runners.reserve(group.waves.size());
    for (emulator::Wave& wave : group.waves) {
      if (!program.planOf(function).hasPrologue)
        standInForPrologue(wave, function);
      runners.emplace_back(program, wave, function);
    }
    for (emulator::Monitor* monitor : launch.monitors)
      monitor->groupStarted(group);
    runGroup(group, runners, launch.instructionLimit, launch.turn, function);
  }
}

} // namespace swell::interpreter
