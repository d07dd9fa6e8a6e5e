// `swell exec`: becomes a program, with the library that stands in for AMD's HSA runtime preloaded.
#include "cli/commands.h"
#include "exec/options.h"
#include "runtime/profile.h"
#include "support/error.h"
#include "support/file.h"

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <unistd.h>

namespace swell {
namespace {

struct ExecRequest {
  exec::Options options;
  std::string profile;
  std::vector<std::string> command;
};

/// It is beside the program in a build tree, and with the libraries once installed.
std::filesystem::path findHsaLibrary() {
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* place : {"preload", SWELL_PRELOAD_FROM_BIN})
    if (auto path = (folder / place / "libhsa-runtime64.so").lexically_normal(); exists(path))
      return path;
  fail("swell's libhsa-runtime64.so is not in {}",
       (folder / SWELL_PRELOAD_FROM_BIN).lexically_normal().string());
}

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

[[noreturn]] void becomeProgram(ExecRequest& request) {
  request.options.mcpu = exec::targetIdOf(exec::parseDevice(request.options.mcpu));
  const std::filesystem::path library = findHsaLibrary();
  if (library.string().find_first_of(" :") != std::string::npos)
    fail("LD_PRELOAD cannot name '{}', because of a space or a colon in it", library.string());
  setenv(exec::kOptionsVariable, exec::formatOptions(request.options).c_str(), 1);
  startProfile(request.profile);
  appendToVariable("LD_PRELOAD", library);
  // For a program that opens HSA by name, where AMD's is not installed.
  appendToVariable("LD_LIBRARY_PATH", library.parent_path());
  std::signal(SIGXFSZ, SIG_DFL);

  std::vector<char*> arguments;
  for (std::string& argument : request.command)
    arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  fail("cannot run '{}': {}", request.command[0], std::strerror(errno));
}

} // namespace

void addExecCommand(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("exec", "Run a HIP program on an emulated GPU");
  command.footer("Example: swell exec --mcpu gfx942 -- ./my_program --its-option");
  const auto request = std::make_shared<ExecRequest>();
  exec::Options& options = request->options;
  command.add_option("--mcpu", options.mcpu, "The GPU: a processor or a target ID")
      ->capture_default_str();
  command.add_option("-j", options.threads,
                     "Threads for a launch's work-groups (default: one for each processor)");
  command
      .add_option("--max-instructions", options.instructionLimit,
                  "Fault when this many run without a work-group finishing (default: no limit)")
      ->check(CLI::PositiveNumber);
  command.add_flag("--allow-races", options.allowsRaces,
                   "Do not check for stores in flight at a release");
  command
      .add_option("--profile", request->profile,
                  "Write what each kernel and source line cost over all launches, as JSON")
      ->option_text("FILE");
  command.add_option("command", request->command, "The program and its arguments")->required();
  command.positionals_at_end();
  command.callback([request] { becomeProgram(*request); });
}

} // namespace swell
