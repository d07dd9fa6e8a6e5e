#include "cli/compilation.h"

#include "cli/files.h"
#include "support/file.h"

#include <CLI/CLI.hpp>
#include <filesystem>

namespace swell {
namespace {

/// An error's text. If the file was never IR, that says more than where its parsing stopped.
std::string explain(const Error& error, std::string_view path, std::string_view contents) {
  constexpr std::string_view kHip = "this looks like HIP, and swell reads LLVM IR; make that with "
                                    "scripts/hip-to-ir, or with clang";
  constexpr std::pair<std::string_view, std::string_view> kNotes[] = {
      {".cl", "this looks like OpenCL C, and swell reads LLVM IR; make that with "
              "scripts/opencl-to-ir, or with clang"},
      {".hip", kHip},
      {".cpp", kHip},
      {".cu", kHip},
      {".s", "this looks like assembly, and swell reads LLVM IR; 'swell as' assembles it"}};
  if (isCodeObject(contents))
    return describe(Error("this is an ELF object, and swell compiles LLVM IR; 'swell run' and "
                          "'swell check' take code objects"),
                    inputName(path), {});
  std::string text = describe(error, inputName(path), contents);
  for (auto [extension, note] : kNotes)
    if (path.ends_with(extension))
      text += fmt::format("{}: note: {}\n", path, note);
  return text;
}

} // namespace

void Compilation::addInputs(CLI::App& command) {
  command.add_option("input", input, "LLVM IR, bitcode or MIR, or - for standard input")
      ->required();
  command.add_option("more", moreInputs, "Further IR or bitcode, to link with it");
}

void Compilation::addOptions(CLI::App& command) {
  command.add_option("--mcpu", options.read.cpu, "The processor; by default the IR's target-cpu")
      ->option_text("NAME");
  command.add_option("--mattr", features, "Features to turn on or off")
      ->option_text("+A,-B")
      ->take_all()
      ->allow_extra_args(false);
  command
      .add_option("-O", options.read.optimizationLevel,
                  "0 for no optimisation; 1 to 3 are the default")
      ->check(CLI::Range(0, 3))
      ->option_text("LEVEL");
  command.add_option("--link-library", libraries, "Take what is used from this IR or bitcode")
      ->option_text("FILE")
      ->take_all()
      ->allow_extra_args(false);
  command.add_option("-j", options.jobs, "Threads for the functions; 0 is one for each processor")
      ->option_text("N");
  command
      .add_option_function<std::string>(
          "--fp-contract",
          [this](const std::string& mode) { options.contractsAll = mode == "fast"; },
          "fast fuses any multiply and add; on, the default, those that the IR allows")
      ->check(CLI::IsMember({"on", "fast"}))
      ->option_text("on|fast");
  command.add_flag("--enable-tbaa", options.read.usesTypeTags, "=false ignores !tbaa");
  command
      .add_option("--amdhsa-code-object-version", options.read.codeObjectVersion,
                  "4, 5 or 6; by default the IR's")
      ->check(CLI::Range(4, 6))
      ->option_text("N");
  command.add_option("-x", language, "The input's language; by default mir for a .mir file")
      ->check(CLI::IsMember({"ir", "mir"}));
}

std::string Compilation::run() {
  return run(readFile(input));
}

std::string Compilation::run(std::string_view first) {
  CompileOptions given = options;
  for (const std::string& list : features)
    given.read.features += list + ",";
  given.isMir =
      language.empty() ? CLI::detail::to_lower(input).ends_with(".mir") : language == "mir";
  std::vector<std::string> paths = moreInputs;
  paths.insert(paths.end(), libraries.begin(), libraries.end());
  std::vector<std::string> contents(paths.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    contents[i] = readFile(paths[i]);
    given.linked.push_back({paths[i], contents[i], i >= moreInputs.size()});
  }
  if (verifiesEach)
    return compileVerifying(input, first, given);
  return compileSource(input, first, given);
}

void Compilation::write(const std::string& path, std::string_view contents) const {
  using Paths = std::span<const std::string>;
  std::error_code missing;
  for (Paths paths : {Paths(&input, 1), Paths(moreInputs), Paths(libraries)})
    for (const std::string& each : paths)
      if (path != "-" && std::filesystem::equivalent(path, each, missing))
        fail("the output would overwrite '{}'; name another file with -o", each);
  writeFile(path, contents);
}

std::string compileSource(const std::string& path, std::string_view text,
                          const CompileOptions& options) {
  std::string log;
  try {
    std::string result = compile(text, options, log);
    fmt::print(stderr, "{}", log);
    return result;
  } catch (const LinkError& error) {
    LinkInput input =
        error.input() == 0 ? LinkInput{path, text} : options.linked[error.input() - 1];
    throw InputError{log + explain(error, input.name, input.contents)};
  } catch (const Error& error) {
    throw InputError{log + explain(error, path, text)};
  }
}

} // namespace swell
