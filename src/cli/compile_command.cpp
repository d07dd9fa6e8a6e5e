// `swell compile`, `swell llc`, which is the same compiler with llc's flags, and `swell targets`.
#include "cli/commands.h"
#include "driver/compile.h"
#include "support/file.h"

#include <CLI/CLI.hpp>

namespace swell {
namespace {

struct Invocation {
  CompileOptions options;
  std::string input = "-";
  std::vector<std::string> moreInputs;
  std::vector<std::string> libraries;
  std::string output;
  std::vector<std::string> features;
  std::string fileType = "asm";
  std::string language;
};

void compileFile(Invocation& invocation, const char* extension) {
  for (const std::string& list : invocation.features)
    invocation.options.read.features += list + ",";
  invocation.options.isMir = invocation.language.empty() ? invocation.input.ends_with(".mir")
                                                         : invocation.language == "mir";
  std::vector<std::string> paths = invocation.moreInputs;
  paths.insert(paths.end(), invocation.libraries.begin(), invocation.libraries.end());
  std::vector<std::string> contents(paths.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    contents[i] = readFile(paths[i]);
    invocation.options.linked.push_back({paths[i], contents[i], i >= invocation.moreInputs.size()});
  }
  std::string result =
      compileSource(invocation.input, readFile(invocation.input), invocation.options);
  std::string output = invocation.output;
  if (output.empty())
    output = invocation.input == "-"
                 ? "-"
                 : std::filesystem::path(invocation.input).replace_extension(extension).string();
  std::error_code missing;
  paths.push_back(invocation.input);
  for (const std::string& path : paths)
    if (output != "-" && std::filesystem::equivalent(output, path, missing))
      fail("the output would overwrite '{}'; name another file with -o", output);
  if (invocation.fileType != "null")
    writeFile(output, result);
}

void addSharedOptions(CLI::App& command, Invocation& invocation) {
  CompileOptions& options = invocation.options;
  command.option_defaults()->take_last();
  command.add_option("-o", invocation.output, "The output, or - for standard output")
      ->option_text("FILE");
  command
      .add_option("--link-library", invocation.libraries,
                  "Take what is used from this IR or bitcode")
      ->option_text("FILE")
      ->take_all()
      ->allow_extra_args(false);
  command.add_option("--mcpu", options.read.cpu, "The processor; by default the IR's target-cpu")
      ->option_text("NAME");
  command.add_option("--mattr", invocation.features, "Features to turn on or off")
      ->option_text("+A,-B")
      ->take_all()
      ->allow_extra_args(false);
  command
      .add_option("-O", options.read.optimizationLevel,
                  "0 for no optimisation; 1 to 3 are the default")
      ->check(CLI::Range(0, 3))
      ->option_text("LEVEL");
  command.add_option("-j", options.jobs, "Threads for the functions; 0 is one for each processor")
      ->option_text("N");
  command
      .add_option_function<std::string>(
          "--fp-contract", [&](const std::string& mode) { options.contractsAll = mode == "fast"; },
          "fast fuses any multiply and add; on, the default, those that the IR allows")
      ->check(CLI::IsMember({"on", "fast"}))
      ->option_text("on|fast");
  command
      .add_option("--amdhsa-code-object-version", options.read.codeObjectVersion,
                  "5 or 6; by default the IR's")
      ->check(CLI::Range(5, 6))
      ->option_text("N");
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
  command
      .add_option("-x", invocation.language, "The input's language; by default mir for a .mir file")
      ->check(CLI::IsMember({"ir", "mir"}));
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
}

} // namespace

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
    throw InputError{log +
                     describe(error, input.name == "-" ? "<stdin>" : input.name, input.contents)};
  } catch (const Error& error) {
    throw InputError{log + describe(error, path == "-" ? "<stdin>" : path, text)};
  }
}

void addCompileCommand(CLI::App& app) {
  auto invocation = std::make_shared<Invocation>();
  OutputKind& kind = invocation->options.output;
  CLI::App& command =
      *app.add_subcommand("compile", "Compile LLVM IR to a code object that ROCm loads");
  command
      .add_option("input", invocation->input, "LLVM IR, bitcode or MIR, or - for standard input")
      ->required();
  command.add_option("more", invocation->moreInputs, "Further IR or bitcode, to link with it");
  addSharedOptions(command, *invocation);
  CLI::Option* assembly =
      command.add_flag_callback("-S", [&kind] { kind = OutputKind::Assembly; }, "Write assembly");
  command
      .add_flag_callback(
          "-c", [&kind] { kind = OutputKind::Relocatable; }, "Write a relocatable object")
      ->excludes(assembly);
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
  addPassOptions(command, invocation->options);
  command
      .add_option("--mtriple", invocation->options.read.triple, "The triple; by default the IR's")
      ->option_text("TRIPLE");
  command.add_option("--march", "The architecture")->check(CLI::IsMember({"amdgcn"}));
  command.add_option("--filetype", invocation->fileType, "What to write")
      ->check(CLI::IsMember({"asm", "obj", "null"}))
      ->capture_default_str();
  // These choose among LLVM's selectors, and swell has one.
  for (const char* flag : {"--global-isel", "--new-reg-bank-select", "--allow-ginsert-as-artifact",
                           "--regbankselect-fast", "--regbankselect-greedy"})
    command.add_flag(flag)->group("");
  command.add_option("--global-isel-abort")->group("");
  command.footer("Example: swell llc -mcpu=gfx1100 -filetype=obj saxpy.ll -o saxpy.o");
  command.callback([invocation] {
    bool isAssembly = invocation->fileType == "asm";
    invocation->options.output = isAssembly ? OutputKind::Assembly : OutputKind::Relocatable;
    compileFile(*invocation, invocation->options.passes.stops() ? ".mir"
                             : isAssembly                       ? ".s"
                                                                : ".o");
  });
}

void addTargetsCommand(CLI::App& app) {
  app.add_subcommand("targets", "List the processors and their features")->callback([] {
    for (const Processor& processor : processors()) {
      Subtarget target(processor);
      fmt::print("{}{}{}: wave{}, {} VGPRs for each lane of a SIMD, {} KiB of LDS\n ",
                 processor.name, processor.otherNames.empty() ? "" : " ", processor.otherNames,
                 target.waveSize(), processor.vgprsPerSimd, processor.ldsBytes / 1024);
      for (unsigned i = 0; i < static_cast<unsigned>(Feature::Count); ++i)
        if (target.has(static_cast<Feature>(i)))
          fmt::print(" {}", featureName(static_cast<Feature>(i)));
      fmt::print("\n");
    }
  });
}

} // namespace swell
