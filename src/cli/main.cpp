// The `swell` program. Exit status: 0 done, 1 the input is wrong, 2 wrong usage.
#include "cli/cc_command.h"
#include "cli/commands.h"
#include "support/error.h"

#include <CLI/CLI.hpp>
#include <csignal>

namespace {

using namespace swell;

std::span<char*> typedWords;

struct Command {
  std::string_view name;
  void (*add)(CLI::App&);
  bool hasLlvmFlags = false;
};

constexpr Command kCommands[] = {{"compile", addCompileCommand, true},
                                 {"llc", addLlcCommand, true},
                                 {"report", addReportCommand, true},
                                 {"run", addRunCommand, true},
                                 {"as", addAssembleCommand, true},
                                 {"dis", addDisassembleCommand, true},
                                 {"check", addCheckCommand, true},
                                 {"diff", addDiffCommand, true},
                                 {"eval", addEvalCommand, true},
                                 {"exec", addExecCommand},
                                 {"cc", addCcCommand},
                                 {"targets", addTargetsCommand}};

/// LLVM's long options have one dash, and CLI11's have two.
void addSecondDashes(std::vector<std::string>& arguments) {
  for (size_t i = 1; i < arguments.size(); ++i) {
    std::string& argument = arguments[i];
    bool isValue =
        arguments[i - 1] == "--mattr" || arguments[i - 1] == "-o" || argument.starts_with("-I");
    if (!isValue && argument.size() > 2 && argument[0] == '-' && argument[1] != '-' &&
        !std::isdigit(static_cast<unsigned char>(argument[2])))
      argument.insert(0, "-");
  }
}

int run(std::string_view program, std::vector<std::string> arguments) {
  if (program.ends_with("swell-llc"))
    arguments.insert(arguments.begin(), "llc");
  if (program.ends_with("swell-cc"))
    arguments.insert(arguments.begin(), "cc");
  if (const auto name = program.substr(program.rfind('/') + 1); name == "lld" || name == "ld.lld") {
    actAsLinker(name, arguments);
    return 0;
  }
  if (!arguments.empty() && arguments[0] == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  CLI::App app("An AMD GPU code generator and emulator", "swell");
  app.set_version_flag("--version", "swell " SWELL_VERSION);
  app.require_subcommand(1);
  app.footer("Example: swell compile saxpy.ll -mcpu=gfx1100\n"
             "'swell COMMAND --help' has each command's options, and an example.");
  // Start-up counts, so only the command that is named gets its options built.
  const Command* named =
      std::ranges::find(kCommands, arguments.empty() ? "" : arguments[0], &Command::name);
  for (const Command& command : kCommands)
    if (named == std::end(kCommands) || named == &command)
      command.add(app);
  if (named != std::end(kCommands) && named->hasLlvmFlags)
    addSecondDashes(arguments);
  if (named == std::end(kCommands) && (arguments.empty() || !arguments[0].starts_with('-'))) {
    if (!arguments.empty())
      fmt::print(stderr, "swell: error: there is no command '{}'\n", arguments[0]);
    fmt::print(stderr, "{}", app.help());
    return 2;
  }
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0)
      return app.exit(error);
    fmt::print(stderr, "swell: error: {}\n'swell {}{}--help' has the options, and an example.\n",
               error.what(), named == std::end(kCommands) ? "" : named->name,
               named == std::end(kCommands) ? "" : " ");
    return 2;
  }
  return 0;
}

} // namespace

void swell::addProgramOption(CLI::App& command, const char* description,
                             std::function<void(std::vector<std::string>)> action) {
  const CLI::Option* option = command.add_option("command")
                                  ->description(description)
                                  ->required()
                                  ->expected(1, -1)
                                  ->allow_extra_args();
  command.positionals_at_end();
  // CLI11 would take "[a,b]" for a list, so it only counts the words.
  command.callback([&command, option, action = std::move(action)] {
    const auto words = typedWords.last(std::ranges::count(command.parse_order(), option));
    action({words.begin(), words.end()});
  });
}

int main(int argc, char** argv) {
  typedWords = {argv, argv + argc};
  // A write past `ulimit -f` then fails, as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return run(argv[0], {argv + 1, argv + argc});
  } catch (const InputError& error) {
    fmt::print(stderr, "{}", error.message);
  } catch (const Error& error) {
    fmt::print(stderr, "swell: error: {}\n", error.what());
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "swell: error: out of memory\n");
  } catch (const std::exception& error) {
    fmt::print(stderr, "swell: error: {}\n", error.what());
  }
  return 1;
}
