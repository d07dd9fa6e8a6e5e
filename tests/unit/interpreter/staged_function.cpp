#include "unit/interpreter/staged_function.h"

#include "driver/pipeline.h"
#include "mir/printer.h"
#include "mir/spelling.h"

#include <algorithm>
#include <gtest/gtest.h>

namespace swell::interpreter {
namespace {

constexpr Gpu kGpus[] = {
    {"tahiti", ""},  {"hawaii", ""},  {"fiji", ""},    {"gfx900", ""},
    {"gfx942", ""},  {"gfx1010", ""}, {"gfx1100", ""}, {"gfx1100", "+wavefrontsize64"},
    {"gfx1200", ""},
};

constexpr std::string_view kCheckedPasses[] = {"legalizer", "regbankselect", "instruction-select",
                                               "branch-relaxation"};

std::string describe(const Values& values) {
  std::string text;
  for (const WideInteger& value : values)
    text += " " + value.toString();
  return text;
}

} // namespace

std::span<const Gpu> gpus() {
  return kGpus;
}

Subtarget targetOf(const Gpu& gpu) {
  Subtarget target(findProcessor(gpu.cpu));
  target.applyFeatures(gpu.features);
  return target;
}

std::string Shape::text() const {
  return count == 1 ? fmt::format("s{}", width) : fmt::format("<{} x s{}>", count, width);
}

std::string StagedFunction::define(const std::string& type) {
  return fmt::format("%{}:_({})", names_++, type);
}

std::string StagedFunction::nameOf(const std::string& definition) {
  return definition.substr(0, definition.find(':'));
}

std::string StagedFunction::emit(const std::string& type, const std::string& operation) {
  const std::string definition = define(type);
  line(definition + " = " + operation);
  return nameOf(definition);
}

std::string StagedFunction::input(Shape shape, bool uniform) {
  unsigned& next = uniform ? sgprs_ : vgprs_;
  const Register first = uniform ? reg::sgpr(next) : reg::vgpr(next);
  inputs_.push_back({shape, physical(first, shape.dwords())});
  next += shape.dwords();
  std::string name;
  for (unsigned dword = 0; dword < shape.dwords(); ++dword)
    name += (dword == 0 ? "" : ", ") + emit("s32", "COPY " + registerName(first + dword, 1));
  if (shape.dwords() > 1)
    name = emit(Shape{32 * shape.dwords()}.text(), "G_MERGE_VALUES " + name);
  if (shape.bits() % 32 != 0)
    name = emit(Shape{shape.bits()}.text(), "G_TRUNC " + name);
  return shape.count == 1 ? name : emit(shape.text(), "G_BITCAST " + name);
}

void StagedFunction::result(const std::string& name, Shape shape) {
  std::string whole = name;
  if (shape.count != 1)
    whole = emit(Shape{shape.bits()}.text(), "G_BITCAST " + whole);
  if (shape.bits() % 32 != 0)
    whole = emit(Shape{32 * shape.dwords()}.text(), "G_ANYEXT " + whole);
  results_.push_back({shape, physical(reg::vgpr(resultVgprs_), shape.dwords())});
  std::string parts;
  for (unsigned dword = 0; dword < shape.dwords(); ++dword) {
    const std::string part = shape.dwords() == 1 ? whole : define("s32");
    const std::string target = registerName(reg::vgpr(resultVgprs_++), 1);
    parts += (dword == 0 ? "" : ", ") + part;
    copiesOut_ += fmt::format("    {} = COPY {}\n", target, nameOf(part));
    returned_ += (returned_.empty() ? " implicit " : ", implicit ") + target;
  }
  if (shape.dwords() > 1)
    line(parts + " = G_UNMERGE_VALUES " + whole);
}

std::string StagedFunction::text() const {
  return fmt::format("---\nname: f\nbody: |\n  bb.0:\n{}{}    SI_RETURN{}\n...\n", body_,
                     copiesOut_, returned_);
}

/// Returns how many samples the wave took.
size_t StagedFunction::checkWave(const Function& function, std::span<const Sample> samples,
                                 const Run& run, int8_t reciprocalError) const {
  const auto isUniform = [&](size_t i) { return !reg::isVector(inputs_[i].registers.reg()); };
  const auto agrees = [&](const Sample& sample) {
    for (size_t i = 0; i < inputs_.size(); ++i)
      if (isUniform(i) && sample.inputs[i] != samples[0].inputs[i])
        return false;
    return true;
  };
  size_t lanes = 1;
  while (lanes < std::min<size_t>(samples.size(), function.target.waveSize()) &&
         agrees(samples[lanes]))
    ++lanes;

  emulator::Memory none;
  Evaluation evaluation(function, run.memory != nullptr ? *run.memory : none,
                        {.reciprocalError = reciprocalError, .ldsBytes = 0, .stackBytes = 512});
  evaluation.set(physical(reg::kExecLo, 2), Values{{64, lowBits(lanes)}});
  for (size_t i = 0; i < inputs_.size(); ++i) {
    for (unsigned dword = 0; dword < inputs_[i].shape.dwords(); ++dword) {
      Values values;
      for (const Sample& sample : samples.first(isUniform(i) ? 1 : lanes)) {
        // The bits above a narrow input must not matter.
        WideInteger padded = WideInteger::ones(32 * inputs_[i].shape.dwords());
        padded.insert(0, sample.inputs[i]);
        values.emplace_back(32, padded.word(dword));
      }
      evaluation.set(inputs_[i].registers.part(dword), values);
    }
  }
  evaluation.run();
  for (unsigned lane = 0; lane < lanes; ++lane) {
    Values results;
    for (const Port& port : results_)
      results.push_back(evaluation.get(port.registers, lane).resized(port.shape.bits()));
    if (results != samples[lane].results)
      fail("lane {} with reciprocals off by {}: the inputs{} give{}, not{}", lane,
           int{reciprocalError}, describe(samples[lane].inputs), describe(results),
           describe(samples[lane].results));
  }
  return lanes;
}

void StagedFunction::check(const Gpu& gpu, std::span<const Sample> samples, const Run& run) const {
  ASSERT_FALSE(samples.empty());
  const std::string source = text();
  std::string stage = "as written";
  std::string listing;
  const auto checkStage = [&](std::string_view pass, const Function& function) {
    stage = fmt::format("after {}", pass);
    if (pass != "reading" && std::ranges::count(kCheckedPasses, pass) == 0)
      return;
    try {
      const int reach = run.perturbsReciprocals && pass != "reading" ? 1 : 0;
      for (int error = -reach; error <= reach; ++error)
        for (auto rest = samples; !rest.empty();)
          rest = rest.subspan(checkWave(function, rest, run, static_cast<int8_t>(error)));
    } catch (const Error&) {
      listing = toString(function);
      throw;
    }
  };
  try {
    MirFile file = readMirFile(
        source, {.cpu = gpu.cpu, .features = gpu.features, .triple = "amdgcn-amd-amdhsa"});
    Function& function = *file.module->globals.front().function;
    checkStage("reading", function);
    const PassSelection passes{.verify = true};
    Pipeline(passes).run(function, file.documents.front(), checkStage);
  } catch (const Error& error) {
    ADD_FAILURE() << gpu.cpu << gpu.features << ", " << stage << ": " << error.what() << "\n"
                  << source << listing;
  }
}

Unsigned truncated(unsigned width, Unsigned value) {
  return value << (128 - width) >> (128 - width);
}

Signed toSigned(unsigned width, Unsigned value) {
  return static_cast<Signed>(value << (128 - width)) >> (128 - width);
}

WideInteger toWide(unsigned width, Unsigned value) {
  WideInteger result(width, static_cast<uint64_t>(value));
  result.insert(64, {64, static_cast<uint64_t>(value >> 64)});
  return result;
}

Unsigned interestingValue(unsigned width, std::mt19937_64& random) {
  const Unsigned bits = Unsigned{random()} << 64 | random();
  const Unsigned near = Unsigned{random() % 3} - 1;
  const Unsigned choices[] = {near,
                              (Unsigned{1} << (width - 1)) + near,
                              (Unsigned{1} << (random() % width)) + near,
                              -(Unsigned{1} << (random() % width)) + near,
                              random() % 1024,
                              truncated(width, bits) >> (random() % width),
                              bits,
                              bits};
  return truncated(width, choices[random() % std::size(choices)]);
}

WideInteger pack(Shape shape, std::span<const Unsigned> elements) {
  WideInteger result(shape.bits(), 0);
  for (unsigned i = 0; i < shape.count; ++i)
    result.insert(i * shape.width, toWide(shape.width, elements[i]));
  return result;
}

} // namespace swell::interpreter
