// `swell exec`: becomes a program, with the library that stands in for AMD's HSA runtime preloaded.
#include "cli/child_process.h"
#include "cli/commands.h"
#include "elf/fat_binary.h"
#include "exec/options.h"
#include "runtime/profile.h"
#include "support/error.h"
#include "support/file.h"

#include <CLI/CLI.hpp>
#include <filesystem>

namespace swell {
namespace {

struct ExecRequest {
  exec::Options options;
  std::string profile;
};

void appendToVariable(const char* name, const std::string& item) {
  const char* old = std::getenv(name);
  setenv(name, (old != nullptr && *old != 0 ? fmt::format("{}:{}", old, item) : item).c_str(), 1);
}

/// Each process adds to the file, so it starts as an empty profile.
void startProfile(const std::string& path) {
  if (path.empty()) {
    unsetenv(exec::kProfileVariable);
    return;
  }
  std::error_code unknown;
  if (path == "-" ||
      (std::filesystem::exists(path, unknown) && !std::filesystem::is_regular_file(path, unknown)))
    fail("the profile '{}' must be a plain file, since each process adds to it", path);
  writeFile(path, runtime::Profile().toJson());
  setenv(exec::kProfileVariable, std::filesystem::absolute(path).c_str(), 1);
}

/// The processor that a program has code for: `usual` if it can be, or if the file does not say.
std::string processorOf(const std::string& program, const std::string& usual) {
  std::vector<std::string> found;
  const std::string path = std::filesystem::absolute(findProgram(program));
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing))
    return usual;
  try {
    UnpackingBudget budget;
    readFatBinary(readFile(path), budget, [&](std::string_view, const BundleEntry& entry) {
      const size_t start = entry.id.find("gfx");
      if (start != std::string::npos && entry.id.find("generic") == std::string::npos)
        found.push_back(entry.id.substr(start));
    });
  } catch (const Error&) {
    // Whether it can run is for the system to say.
    return usual;
  }
  return found.empty() || std::ranges::count(found, usual) != 0 ? usual : found[0];
}

[[noreturn]] void runOnEmulatedGpu(ExecRequest& request, Words command) {
  if (request.options.mcpu.empty())
    request.options.mcpu = processorOf(command[0], exec::Options().mcpu);
  request.options.mcpu = exec::targetIdOf(exec::parseDevice(request.options.mcpu));
  const std::filesystem::path library = findPrivateFile("libhsa-runtime64.so");
  if (library.string().find_first_of(" :") != std::string::npos)
    fail("LD_PRELOAD cannot name '{}', because of a space or a colon in it", library.string());
  setenv(exec::kOptionsVariable, exec::formatOptions(request.options).c_str(), 1);
  startProfile(request.profile);
  appendToVariable("LD_PRELOAD", library);
  // For a program that opens HSA by name, where AMD's is not installed.
  appendToVariable("LD_LIBRARY_PATH", library.parent_path());
  becomeProgram(std::move(command));
}

} // namespace

void addExecCommand(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("exec", "Run a HIP program on an emulated GPU");
  command.footer("Example: swell exec --mcpu gfx942 -- ./my_program --its-option");
  const auto request = std::make_shared<ExecRequest>();
  exec::Options& options = request->options;
  options.mcpu.clear();
  command.add_option("--mcpu", options.mcpu,
                     "A processor or a target ID (default: the program's own, or gfx1100)");
  command.add_option("-j", options.threads,
                     "Threads for a launch's work-groups (default: one for each processor)");
  command
      .add_option("--max-instructions", options.instructionLimit,
                  "Fault when this many run without a work-group finishing (default: no limit)")
      ->check(CLI::PositiveNumber);
  command.add_flag("--allow-races", options.allowsRaces,
                   "Do not check for stores in flight at a release");
  addSanitizerOptions(command, options.checks, options.shuffleSeed);
  command
      .add_option("--profile", request->profile,
                  "Write what each kernel and source line cost over all launches, as JSON")
      ->option_text("FILE");
  addProgramOption(command, "The program and its arguments",
                   [request](Words words) { runOnEmulatedGpu(*request, std::move(words)); });
}

} // namespace swell
