// `swell check`: reports missing waits, uncovered hazards and illegal operands in a code object.
#include "check/check.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "support/error.h"
#include "support/file.h"
#include "support/words.h"

#include <CLI/CLI.hpp>

namespace swell {
namespace {

struct CheckInvocation {
  std::vector<std::string> files;
  std::vector<std::string> ignored;
  bool isStrict = false;
  ObjectChoice choice{.takesRelocatable = true};
  check::CheckOptions options;
};

/// Returns how many findings there were.
size_t checkObject(const FoundObject& object, const CheckInvocation& invocation) {
  const std::string& path = object.name;
  const check::CodeFile file(object.bytes);
  check::CheckOptions options = invocation.options;
  options.functions = object.functions;
  const check::CheckReport report = check::checkCode(file, options);
  size_t count = 0;
  for (const check::Finding& finding : report.findings) {
    const std::string_view rule = check::kRuleNames[static_cast<size_t>(finding.rule)];
    if (std::ranges::count(invocation.ignored, rule) != 0 ||
        (finding.rule >= check::kFirstStrictRule && !invocation.isStrict))
      continue;
    ++count;
    fmt::print("{}: {} [{}]\n  at {}: {}\n", path, finding.problem, rule,
               file.describe(finding.address), finding.instruction);
    if (finding.earlier)
      fmt::print("  after {}: {}\n", file.describe(*finding.earlier), finding.earlierInstruction);
    fmt::print("  remedy: {}\n", finding.remedy);
  }
  fmt::print("{}: {} in {} of {}\n", path, counted(count, "finding"),
             counted(report.instructions, "instruction"), counted(report.functions, "function"));
  return count;
}

void checkFiles(const CheckInvocation& invocation) {
  bool passes = true;
  // A file that cannot be read stops no other.
  const auto attempt = [&](const std::string& name, const auto& step) {
    std::string message;
    try {
      return step();
    } catch (const InputError& error) {
      message = error.message;
    } catch (const Error& error) {
      message = describe(error, name, {});
    }
    std::fflush(stdout);
    fmt::print(stderr, "{}", message);
    passes = false;
  };
  for (const std::string& path : invocation.files)
    attempt(path, [&] {
      for (const FoundObject& object : openObjects(path, readFile(path), invocation.choice))
        attempt(object.name, [&] { passes &= checkObject(object, invocation) == 0; });
    });
  if (!passes)
    throw InputError{};
}

} // namespace

void addCheckCommand(CLI::App& app) {
  const auto invocation = std::make_shared<CheckInvocation>();
  CLI::App& command =
      *app.add_subcommand("check", "Find missing waits and uncovered hazards in a code object");
  command
      .add_option("files", invocation->files,
                  "Code objects, assembly, or files that hold code objects")
      ->required();
  command
      .add_option("--function,--kernel", invocation->choice.functions,
                  "Check only this and what it calls; it may be repeated")
      ->option_text("NAME")
      ->allow_extra_args(false);
  command.add_option("--mcpu", invocation->choice.cpu, "Only the code for this processor")
      ->option_text("NAME");
  command.add_option("--ignore", invocation->ignored, "Rules to leave out, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(
          std::vector<std::string>(std::begin(check::kRuleNames), std::end(check::kRuleNames))));
  command
      .add_option("--wave-size", invocation->options.waveSize,
                  "For code that no kernel calls; by default the first kernel's")
      ->check(CLI::IsMember({32, 64}));
  command.add_flag("--strict", invocation->isStrict, "Add the rules that LLVM 22 does not keep");
  command.footer("Example: swell check kernels.hsaco --ignore vopd-parity\n\n"
                 "The exit status is 1 if there is a finding.");
  command.callback([invocation] { checkFiles(*invocation); });
}

} // namespace swell
