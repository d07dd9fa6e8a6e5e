// swell_compile: turns C's options into the driver's, and the driver's errors into diagnostics.
#include "driver/compile.h"

#include "api/boundary.h"
#include "api/object.h"
#include "report/forms.h"
#include "report/reporter.h"

#include <algorithm>

using namespace swell;
using namespace swell::api;

namespace {

/// By SWELL_OUTPUT_*.
constexpr OutputKind kOutputKinds[] = {OutputKind::Loadable, OutputKind::Relocatable,
                                       OutputKind::Assembly};
constexpr uint32_t kKnownFlags = SWELL_COMPILE_NO_OPTIMIZATION | SWELL_COMPILE_FAST_CONTRACT |
                                 SWELL_COMPILE_KEEP_ASSEMBLY | SWELL_COMPILE_REPORT;

CompileOptions convert(const swell_compile_options& given) {
  require(given.input_count != 0, "there is no input");
  require(given.output < std::size(kOutputKinds), "the output is no SWELL_OUTPUT_ value");
  require((given.flags & ~kKnownFlags) == 0,
          "the flags have a bit that this library does not know");
  uint32_t version = given.code_object_version;
  require(version == 0 || (version >= 4 && version <= 6),
          "the code object version must be 4, 5 or 6");
  CompileOptions options;
  options.read.cpu = textOf(given.cpu);
  options.read.features = textOf(given.features);
  options.read.triple = textOf(given.triple);
  options.read.codeObjectVersion = version;
  options.read.optimizationLevel = (given.flags & SWELL_COMPILE_NO_OPTIMIZATION) != 0 ? 0 : 2;
  options.output = kOutputKinds[given.output];
  options.contractsAll = (given.flags & SWELL_COMPILE_FAST_CONTRACT) != 0;
  options.keepsAssembly = (given.flags & SWELL_COMPILE_KEEP_ASSEMBLY) != 0;
  options.jobs = given.jobs == SWELL_ALL_PROCESSORS ? 0 : std::max(given.jobs, 1U);
  return options;
}

void addSources(std::vector<LinkInput>& inputs, std::span<const swell_source> sources,
                bool areLibraries) {
  for (const swell_source& source : sources) {
    std::string name = source.name ? source.name
                                   : fmt::format("<{} {}>", areLibraries ? "library" : "input",
                                                 &source - sources.data());
    std::span<const uint8_t> bytes = bytesOf(source.data, source.size, name);
    const char* first = bytes.empty() ? "" : static_cast<const char*>(source.data);
    inputs.push_back({std::move(name), {first, bytes.size()}, areLibraries});
  }
}

Failure locate(const Error& error, const LinkInput& input) {
  Failure failure{SWELL_ERROR_INPUT, error.what(), input.name};
  failure.text = describe(error, input.name, input.contents);
  if (error.location() && error.location().offset <= input.contents.size()) {
    std::string_view before = input.contents.substr(0, error.location().offset);
    failure.line = std::ranges::count(before, '\n') + 1;
    failure.column = before.size() - before.rfind('\n');
  }
  return failure;
}

std::string compileSources(const swell_compile_options& given, CompileDetails& details,
                           std::string& json) {
  CompileOptions options = convert(given);
  std::vector<LinkInput> inputs;
  addSources(inputs, arrayOf(given.inputs, given.input_count, "the list of inputs"), false);
  addSources(inputs, arrayOf(given.libraries, given.library_count, "the list of libraries"), true);
  options.name = inputs[0].name;
  options.linked.assign(inputs.begin() + 1, inputs.end());
  report::Report report{.inputs = {options.name}};
  std::unique_ptr<CompileObserver> reporter;
  if ((given.flags & SWELL_COMPILE_REPORT) != 0)
    reporter = report::makeReporter(report);
  options.reporter = reporter.get();
  std::string log;
  try {
    std::string output = compile(inputs[0].contents, options, log, &details);
    if (reporter)
      json = report::toJson(report);
    return output;
  } catch (const LinkError& error) {
    throw locate(error, inputs[error.input()]);
  } catch (const Error& error) {
    throw locate(error, inputs[0]);
  }
}

} // namespace

swell_status swell_compile(const swell_compile_options* options, swell_object** object,
                           swell_diagnostics** diagnostics) {
  return guard(diagnostics, [&] {
    require(object != nullptr, "the address for the object is null");
    *object = nullptr;
    const swell_compile_options given = readSized(
        options, SWELL_SIZE_THROUGH(swell_compile_options, jobs), "swell_compile_options");
    CompileDetails details;
    std::string json;
    std::string output = compileSources(given, details, json);
    *object = new swell_object(std::move(output), given.output, details.target,
                               std::move(details.kernels));
    (*object)->assembly = std::move(details.assembly);
    (*object)->report = std::move(json);
  });
}
