// `swell compile`, and `swell llc`, which is the same compiler with llc's flags.
#include "cli/commands.h"
#include "cli/compilation.h"

#include <CLI/CLI.hpp>
#include <filesystem>

namespace swell {
namespace {

struct Invocation : Compilation {
  std::string output;
  std::string fileType = "asm";
};

void compileFile(Invocation& invocation, const char* extension) {
  std::string result = invocation.run();
  std::string output = invocation.output;
  if (output.empty())
    output = invocation.input == "-"
                 ? "-"
                 : std::filesystem::path(invocation.input).replace_extension(extension).string();
  if (invocation.fileType != "null")
    invocation.write(output, result);
}

void addSharedOptions(CLI::App& command, Invocation& invocation) {
  CompileOptions& options = invocation.options;
  command.option_defaults()->take_last();
  command.add_option("-o", invocation.output, "The output, or - for standard output")
      ->option_text("FILE");
  invocation.addOptions(command);
  command.add_option("--print-before", options.printBefore, "Print Machine IR before these passes")
      ->delimiter(',')
      ->option_text("A,B")
      ->take_all()
      ->allow_extra_args(false);
  command.add_option("--print-after", options.printAfter, "Print Machine IR after these passes")
      ->delimiter(',')
      ->option_text("A,B")
      ->take_all()
      ->allow_extra_args(false);
  command.add_flag_callback(
      "--print-before-all", [&] { options.printBefore.emplace_back("all"); },
      "Print it before every pass");
  command.add_flag_callback(
      "--print-after-all", [&] { options.printAfter.emplace_back("all"); },
      "Print it after every pass");
  command.add_flag("--time-passes", options.timePasses, "Print the time that each pass takes");
  command.add_flag("--verify-machineinstrs", options.passes.verify,
                   "Check Machine IR after each pass");
}

void addPassOptions(CLI::App& command, CompileOptions& options) {
  PassSelection& passes = options.passes;
  CLI::Option* only =
      command
          .add_option("--run-pass,--passes", passes.only, "Run only these passes, and write MIR")
          ->delimiter(',')
          ->option_text("A,B")
          ->take_all()
          ->allow_extra_args(false);
  auto add = [&](const char* flag, std::string& pass, const char* help) {
    return command.add_option(flag, pass, help)->option_text("PASS")->excludes(only);
  };
  CLI::Option* start = add("--start-before", passes.startBefore, "Resume MIR with this pass");
  add("--start-after", passes.startAfter, "Resume MIR after this pass")->excludes(start);
  CLI::Option* stop = add("--stop-before", passes.stopBefore, "Write MIR before this pass");
  add("--stop-after", passes.stopAfter, "Write MIR after this pass")->excludes(stop);
  command.add_flag("--simplify-mir", options.simplifyMir,
                   "Leave out the successors that branches imply");
  command.add_option("--march", "The architecture")->check(CLI::IsMember({"amdgcn"}));
  // These choose among LLVM's selectors, and swell has one.
  for (const char* flag : {"--global-isel", "--new-reg-bank-select", "--allow-ginsert-as-artifact",
                           "--regbankselect-fast", "--regbankselect-greedy"})
    command.add_flag(flag)->group("");
  command.add_option("--global-isel-abort")->group("");
}

} // namespace

void addCompileCommand(CLI::App& app) {
  auto invocation = std::make_shared<Invocation>();
  OutputKind& kind = invocation->options.output;
  CLI::App& command =
      *app.add_subcommand("compile", "Compile LLVM IR to a code object that ROCm loads");
  invocation->addInputs(command);
  addSharedOptions(command, *invocation);
  CLI::Option* assembly =
      command.add_flag_callback("-S", [&kind] { kind = OutputKind::Assembly; }, "Write assembly");
  command
      .add_flag_callback(
          "-c", [&kind] { kind = OutputKind::Relocatable; }, "Write a relocatable object")
      ->excludes(assembly);
  command.add_flag(
      "--verify-each", invocation->verifiesEach,
      "Verify and run the kernels after each pass, and name one that changes a result");
  command.footer("Example: swell compile saxpy.ll -mcpu=gfx1100 -o saxpy.hsaco");
  command.callback([invocation, &kind] {
    compileFile(*invocation, kind == OutputKind::Assembly      ? ".s"
                             : kind == OutputKind::Relocatable ? ".o"
                                                               : ".hsaco");
  });
}

void addLlcCommand(CLI::App& app) {
  auto invocation = std::make_shared<Invocation>();
  CLI::App& command = *app.add_subcommand("llc", "Compile with llc's flags and defaults");
  command.add_option("input", invocation->input,
                     "LLVM IR, bitcode or MIR; by default standard input");
  addSharedOptions(command, *invocation);
  command
      .add_option("--mtriple", invocation->options.read.triple, "The triple; by default the IR's")
      ->option_text("TRIPLE");
  command.add_option("--filetype", invocation->fileType, "What to write")
      ->check(CLI::IsMember({"asm", "obj", "null"}))
      ->capture_default_str();
  addPassOptions(command, invocation->options);
  command.footer("Example: swell llc -mcpu=gfx1100 -filetype=obj saxpy.ll -o saxpy.o");
  command.callback([invocation] {
    bool isAssembly = invocation->fileType == "asm";
    invocation->options.output = isAssembly ? OutputKind::Assembly : OutputKind::Relocatable;
    compileFile(*invocation, invocation->options.passes.stops() ? ".mir"
                             : isAssembly                       ? ".s"
                                                                : ".o");
  });
}

} // namespace swell
