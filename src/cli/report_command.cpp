// `swell report`: compiles, and explains the code as text, as JSON or as a page. Of finished
// code it gives the figures.
#include "cli/compilation.h"
#include "cli/files.h"
#include "cli/graphviz.h"
#include "report/forms.h"
#include "report/object_report.h"
#include "report/profile_match.h"
#include "report/reporter.h"
#include "support/demangle.h"
#include "support/file.h"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <unistd.h>

namespace swell {
namespace {

struct ReportRequest : Compilation {
  std::string output;
  std::vector<std::string> kernels;
  std::string sourceFolder;
  std::string profile;
  uint32_t dynamicLds = 0;
  bool wantsJson = false;
  bool wantsAll = false;
};

/// The IR chooses these paths, so only a plain file of a source's size is read.
void readSources(report::Report& report, const std::string& folder) {
  constexpr uintmax_t kLargestSource = 16 << 20;
  for (size_t i = 0; i < report.sources.size(); ++i) {
    const SourceFile& file = report.lineTable.files[i];
    auto path = std::filesystem::path(folder.empty() ? file.directory : folder) / file.name;
    std::error_code notPlain;
    uintmax_t size = std::filesystem::file_size(path, notPlain);
    if (size > 0 && size <= kLargestSource && access(path.c_str(), R_OK) == 0)
      report.sources[i] = report::Lines(readFile(std::filesystem::absolute(path)));
  }
}

void keepOnly(report::Report& report, std::span<const std::string> names) {
  for (const std::string& name : names)
    if (std::ranges::none_of(report.functions,
                             [&](const auto& each) { return namesSymbol(name, each.name); }))
      fail("'{}' has no kernel or function '{}'; without --kernel, the report lists them",
           report.inputs[0], name);
  std::erase_if(report.functions, [&](const report::FunctionReport& function) {
    return std::ranges::none_of(names,
                                [&](const auto& name) { return namesSymbol(name, function.name); });
  });
  for (report::FunctionReport& function : report.functions)
    function.isUnused = false;
}

runtime::Profile readProfile(const std::string& path) {
  const std::string text = readFile(path);
  try {
    return runtime::Profile::fromJson(text);
  } catch (const Error& error) {
    fail("'{}' is not a profile that swell can read: {}", path, error.what());
  }
}

std::string pageOf(const report::Report& report) {
  std::string layout;
  try {
    layout = layOutGraphs(report::toDot(report));
  } catch (const Error& error) {
    fmt::print(stderr, "swell: warning: the page has no control-flow graphs: {}\n", error.what());
  }
  return report::toPage(report, layout);
}

/// The text has a report for each object. The JSON has one, for one processor.
void reportOnObjects(const ReportRequest& request, std::string_view contents, bool wantsPage) {
  if (wantsPage || !request.profile.empty() || !request.moreInputs.empty())
    throw CLI::ValidationError(
        "a page, a profile and further inputs need IR, and this is finished code");
  std::vector<FoundObject> objects = openObjects(
      request.input, contents,
      {.cpu = request.options.read.cpu, .functions = request.kernels, .takesRelocatable = true});
  std::string name = inputName(request.input);
  report::Report report{.dynamicLdsBytes = request.dynamicLds};
  std::string text;
  try {
    if (request.wantsJson)
      keepOneProcessor(objects);
    for (const FoundObject& object : objects) {
      if (!request.wantsJson)
        report = {.dynamicLdsBytes = request.dynamicLds};
      report.inputs.push_back(name = object.name);
      report::addCodeObject(report, object.bytes, object.functions);
      if (!request.wantsJson)
        text += (text.empty() ? "" : "\n") + report::toText(report, request.wantsAll);
    }
  } catch (const Error& error) {
    throw InputError{describe(error, name, {})};
  }
  request.write(request.output.empty() ? "-" : request.output,
                request.wantsJson ? report::toJson(report) : text);
}

void makeReport(ReportRequest& request) {
  const std::string& output = request.output;
  bool wantsPage = request.wantsJson ? output.ends_with(".html") : !output.empty();
  if (!request.profile.empty() && request.wantsJson && !wantsPage)
    throw CLI::ValidationError("--profile is for the text and the page; it is JSON already");
  const std::string contents = readFile(request.input);
  if (holdsCodeObjects(request.input, contents))
    return reportOnObjects(request, contents, wantsPage);
  report::Report report{.inputs = {inputName(request.input)},
                        .dynamicLdsBytes = request.dynamicLds};
  std::unique_ptr<CompileObserver> reporter = report::makeReporter(report);
  request.options.reporter = reporter.get();
  // Linking changes no figure, and would need every symbol defined.
  request.options.output = OutputKind::Relocatable;
  request.run(contents);
  if (!request.kernels.empty())
    keepOnly(report, request.kernels);
  if (!request.profile.empty())
    report::attachProfile(report, readProfile(request.profile));
  if (wantsPage || !request.wantsJson)
    readSources(report, request.sourceFolder);
  if (wantsPage)
    request.write(output, pageOf(report));
  if (request.wantsJson)
    request.write(wantsPage || output.empty() ? "-" : output, report::toJson(report));
  else if (!wantsPage)
    writeFile("-", report::toText(report, request.wantsAll));
}

} // namespace

void addReportCommand(CLI::App& app) {
  auto request = std::make_shared<ReportRequest>();
  CLI::App& command = *app.add_subcommand(
      "report", "Explain each kernel's registers, occupancy, spills and divergence");
  request->addInputs(command);
  command.option_defaults()->take_last();
  command
      .add_option("-o", request->output,
                  "Write a web page. With --json, a name that does not end in .html gets the JSON.")
      ->option_text("FILE");
  command.add_flag("--json", request->wantsJson, "Print JSON in place of text");
  command.add_flag("--all", request->wantsAll,
                   "Print every remark, and the functions that no kernel calls");
  command.add_option("--kernel", request->kernels, "Report only on this kernel or function")
      ->option_text("NAME")
      ->take_all()
      ->allow_extra_args(false);
  command.add_option("--lds", request->dynamicLds, "Dynamic LDS to count in the occupancy")
      ->option_text("BYTES");
  command
      .add_option("--source-dir", request->sourceFolder,
                  "Where the source is; by default where it was compiled")
      ->option_text("DIR");
  command
      .add_option("--profile", request->profile,
                  "Show what each line cost, from `swell run --profile`")
      ->option_text("FILE");
  request->addOptions(command);
  command.footer("Examples: swell report saxpy.ll -mcpu=gfx1100\n"
                 "          swell report saxpy.ll -o saxpy.html");
  command.callback([request] { makeReport(*request); });
}

} // namespace swell
