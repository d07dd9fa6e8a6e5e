// `swell eval`: runs one function of a MIR file on one wave, and prints what it leaves in
// registers.
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/npy.h"
#include "interpreter/evaluation.h"
#include "mir/spelling.h"
#include "mirtext/mir_file.h"
#include "support/file.h"

#include <CLI/CLI.hpp>

namespace swell {
namespace {

using interpreter::WideInteger;

struct EvalOptions {
  std::string file;
  std::string function;
  ReadOptions read;
  std::vector<std::string> features;
  std::vector<std::string> settings;
  std::vector<std::string> arrays;
  std::string output;
  std::string reciprocal = "exact";
  interpreter::Options run;
};

struct NamedArray {
  std::string name;
  std::unique_ptr<NpyArray> array;
  uint64_t address;
};

std::pair<std::string, std::string> splitAssignment(const std::string& text) {
  const size_t equals = text.find('=');
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::string checkAssignment(const std::string& text) {
  const size_t equals = text.find('=');
  return equals == 0 || equals == std::string::npos ? "needs a name, '=' and a value" : "";
}

NamedArray loadArray(const std::string& text, emulator::Memory& memory) {
  const auto [name, path] = splitAssignment(text);
  if (!std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; }))
    fail("the name '{}' may have only letters, digits and underscores", name);
  auto array = std::make_unique<NpyArray>(path);
  const emulator::Region& region = memory.adopt(
      "@" + name, emulator::HostBytes(array->data(), nullptr), emulator::Protection::ReadWrite);
  return {name, std::move(array), region.address};
}

std::optional<WideInteger> parseFloatBits(const std::string& text, unsigned width) {
  char* end = nullptr;
  const uint64_t bits = width == 32 ? emulator::bitsOf(std::strtof(text.c_str(), &end))
                                    : emulator::bitsOf(std::strtod(text.c_str(), &end));
  if (*end != '\0' || width > 64 || text.find_first_of(".n") == std::string::npos)
    return std::nullopt;
  return WideInteger(width, bits);
}

WideInteger parseValue(const std::string& text, unsigned width,
                       std::span<const NamedArray> arrays) {
  if (!text.starts_with('@')) {
    auto value = WideInteger::parse(width, text);
    if (value || (value = parseFloatBits(text, width)))
      return *value;
    fail("'{}' is not a value of {} bits", text, width);
  }
  const size_t plus = std::min(text.find('+'), text.size());
  const auto array = std::ranges::find(arrays, text.substr(1, plus - 1), &NamedArray::name);
  const auto offset = WideInteger::parse(64, plus == text.size() ? "0" : text.substr(plus + 1));
  if (array == arrays.end() || !offset || width < 64)
    fail("'{}' must be a name that --memory gives, with any +OFFSET, in at least 64 bits", text);
  return {width, array->address + offset->low()};
}

void applySetting(const std::string& text, std::span<const NamedArray> arrays,
                  interpreter::Evaluation& evaluation) {
  const auto [name, list] = splitAssignment(text);
  const Operand target = findRegister(std::string_view(name).substr(name.starts_with('$') ? 1 : 0));
  if (!target.isRegister())
    fail("there is no register '{}'", name);
  try {
    std::vector<WideInteger> values;
    for (const std::string& item : CLI::detail::split(list, ','))
      values.push_back(parseValue(CLI::detail::trim_copy(item), 32 * target.dwords, arrays));
    evaluation.set(target, values);
  } catch (const Error& error) {
    fail("cannot set {}: {}", name, error.what());
  }
}

void print(const interpreter::Output& output) {
  const Operand operand = output.operand;
  std::string text = operand.isRegister() ? registerName(operand.reg(), operand.dwords)
                                          : fmt::format("%{}", operand.payload);
  const bool same =
      std::ranges::count(output.values, output.values[0]) == std::ssize(output.values);
  const char* separator = same ? " = " : " = [";
  for (const auto& value : std::span(output.values).first(same ? 1 : output.values.size()))
    text += std::exchange(separator, ", ") + (value ? value->toString() : "-");
  fmt::print("{}{}\n", text, same ? "" : "]");
}

const Function& findFunction(const Module& module, const std::string& name) {
  std::vector<const Function*> found;
  for (const Global& global : module.globals)
    if (global.function && (name.empty() || global.name == name))
      found.push_back(global.function.get());
  if (found.size() == 1)
    return *found[0];
  if (name.empty())
    fail("the file has {} functions; name one with --function", found.size());
  fail("there is no function '{}'", name);
}

void evaluateText(std::string_view text, const EvalOptions& options) {
  const MirFile file = readMirFile(text, options.read);
  emulator::Memory memory;
  std::vector<NamedArray> arrays;
  for (const std::string& each : options.arrays)
    arrays.push_back(loadArray(each, memory));
  interpreter::Evaluation evaluation(findFunction(*file.module, options.function), memory,
                                     options.run);
  for (const std::string& setting : options.settings)
    applySetting(setting, arrays, evaluation);
  for (const interpreter::Output& output : evaluation.run())
    print(output);
  if (options.output.empty())
    return;
  createFolder(options.output);
  for (const NamedArray& array : arrays)
    std::move(*array.array).write(fmt::format("{}/{}.npy", options.output, array.name));
}

void evaluateFile(EvalOptions& options) {
  for (const std::string& list : options.features)
    options.read.features += list + ",";
  if (options.reciprocal != "exact")
    options.run.reciprocalError = options.reciprocal == "high" ? 1 : -1;
  const std::string text = readFile(options.file);
  try {
    evaluateText(text, options);
  } catch (const Error& error) {
    throw InputError{describe(error, inputName(options.file), text)};
  }
}

} // namespace

void addEvalCommand(CLI::App& app) {
  const auto options = std::make_shared<EvalOptions>();
  CLI::App& command = *app.add_subcommand("eval", "Run one function of a MIR file on one wave");
  command.add_option("file", options->file, "MIR at any stage, or - for standard input")
      ->required();
  command.add_option("--function", options->function, "Its name, if the file has several")
      ->option_text("NAME");
  command
      .add_option("--set", options->settings,
                  "A register's first value, or a list that repeats across its lanes.\n"
                  "A value is an integer, a float with a point, or @NAME[+OFFSET].")
      ->option_text("$REG=V[,V...]")
      ->check(checkAssignment)
      ->allow_extra_args(false);
  command.add_option("--memory", options->arrays, "An array in global memory, at address @NAME")
      ->option_text("NAME=FILE.npy")
      ->check(checkAssignment)
      ->allow_extra_args(false);
  command.add_option("--out", options->output, "Write each array to DIR/NAME.npy afterwards")
      ->option_text("DIR");
  command.add_option("--mcpu", options->read.cpu, "The processor; by default the IR's target-cpu")
      ->option_text("NAME");
  command.add_option("--mtriple", options->read.triple, "The triple; by default the IR's")
      ->option_text("TRIPLE");
  command.add_option("--mattr", options->features, "Features to turn on or off")
      ->option_text("+A,-B")
      ->allow_extra_args(false);
  command.add_option("--reciprocal", options->reciprocal, "Make reciprocals one unit high or low")
      ->check(CLI::IsMember({"exact", "high", "low"}));
  command
      .add_option("--stack", options->run.stackBytes, "Bytes of stack beyond the function's frame")
      ->capture_default_str();
  command.add_option("--max-instructions", options->run.instructionLimit, "Stop after this many")
      ->check(CLI::PositiveNumber.description(""))
      ->capture_default_str();
  command.footer(
      "Example: swell eval divide.mir -mcpu=gfx1100 --set '$vgpr0=7' --set '$vgpr1=1,2'");
  command.callback([options] { evaluateFile(*options); });
}

} // namespace swell
