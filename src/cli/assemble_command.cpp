// `swell as` and `swell dis`.
#include "cli/commands.h"
#include "cli/files.h"
#include "elf/assembler/assemble.h"
#include "elf/disassembler/disassemble.h"
#include "elf/fat_binary.h"
#include "support/file.h"
#include "support/mapped_file.h"

#include <CLI/CLI.hpp>
#include <filesystem>

namespace swell {
namespace {

struct AssembleInvocation {
  std::string input;
  std::string output;
  std::vector<std::string> features;
  std::vector<std::string> definitions;
  bool isRelocatable = false;
  AssembleOptions options{.reader = {.readFile = readFile, .errorLimit = kUsualErrorLimit}};
};

std::pair<std::string, int64_t> parseDefinition(const std::string& text) {
  try {
    AssemblyLexer lexer(text);
    std::string name(lexer.name());
    lexer.expect('=');
    bool isNegative = lexer.accept('-');
    uint64_t value = lexer.integer();
    lexer.expectEnd();
    return {name, isNegative ? 0 - value : value};
  } catch (const Error& error) {
    throw CLI::ValidationError("--defsym", fmt::format("in '{}': {}", text, error.what()));
  }
}

void writeBesides(const std::string& input, const std::string& output, std::string_view contents) {
  std::error_code missing;
  if (output != "-" && std::filesystem::equivalent(output, input, missing))
    fail("the output would overwrite '{}'; name another file with -o", input);
  writeFile(output, contents);
}

void assembleFile(AssembleInvocation& invocation) {
  AssembleOptions& options = invocation.options;
  for (const std::string& list : invocation.features)
    options.features += list + ",";
  for (const std::string& definition : invocation.definitions)
    options.definitions.push_back(parseDefinition(definition));
  options.output = invocation.isRelocatable ? OutputKind::Relocatable : OutputKind::Loadable;
  if (invocation.output.empty())
    invocation.output = invocation.input == "-"
                            ? "-"
                            : std::filesystem::path(invocation.input)
                                  .replace_extension(invocation.isRelocatable ? ".o" : ".hsaco")
                                  .string();
  MappedFile file(invocation.input);
  std::string_view text = file.contents();
  std::string name = inputName(invocation.input);
  if (looksLikeBinary(text))
    throw InputError{
        describe(Error("this is an object, and not assembly; 'swell dis' prints it"), name, {})};
  std::string log;
  try {
    std::string object = assemble(name, text, options, log);
    fmt::print(stderr, "{}", log);
    writeBesides(invocation.input, invocation.output, object);
  } catch (const AssemblyError& error) {
    throw InputError{error.report()};
  }
}

struct DisassembleInvocation {
  std::string input;
  std::string output = "-";
  ObjectChoice choice{.takesRelocatable = true};
  DisassembleOptions options;
};

void disassembleFile(const DisassembleInvocation& invocation) {
  std::vector<FoundObject> objects =
      openObjects(invocation.input, readFile(invocation.input), invocation.choice);
  std::string text;
  for (const FoundObject& object : objects) {
    if (objects.size() > 1)
      text += fmt::format("{}; {}\n", text.empty() ? "" : "\n", object.name);
    try {
      DisassembleOptions options = invocation.options;
      if (invocation.choice.functions.empty())
        text += disassemble(object.bytes, options);
      for (const std::string& function : object.functions) {
        options.function = function;
        text += disassemble(object.bytes, options);
      }
    } catch (const Error& error) {
      throw InputError{describe(error, object.name, {})};
    }
  }
  writeBesides(invocation.input, invocation.output, text);
}

} // namespace

void addAssembleCommand(CLI::App& app) {
  const auto invocation = std::make_shared<AssembleInvocation>();
  AssembleOptions& options = invocation->options;
  CLI::App& command = *app.add_subcommand("as", "Assemble text to a code object");
  command.add_option("input", invocation->input, "Assembly, or - for standard input")->required();
  command
      .add_option("-o", invocation->output, "The output; by default the input with .hsaco or .o")
      ->option_text("FILE");
  command.add_flag("-c", invocation->isRelocatable, "Write a relocatable object, for a linker");
  command.add_flag("-g", options.describesLines, "Add a line table for the text, if it has none");
  command.add_option("--mcpu", options.cpu, "The processor; by default that of .amdgcn_target")
      ->option_text("NAME");
  command.add_option("--mtriple", options.triple, "By default that of .amdgcn_target, or amdhsa")
      ->option_text("TRIPLE");
  auto addList = [&](const char* name, std::vector<std::string>& list, const char* description,
                     const char* value) {
    command.add_option(name, list, description)
        ->option_text(value)
        ->take_all()
        ->allow_extra_args(false);
  };
  addList("--mattr", invocation->features, "Features to turn on or off", "+A,-B");
  addList("-I", options.reader.includeFolders, "A folder for .include and .incbin", "FOLDER");
  addList("--defsym", invocation->definitions, "Define a symbol", "NAME=NUMBER");
  command
      .add_option("--amdhsa-code-object-version", options.codeObjectVersion,
                  "4, 5 or 6, unless the text says; by default 6")
      ->check(CLI::Range(4, 6))
      ->option_text("N");
  command
      .add_option("--error-limit", options.reader.errorLimit, "Stop after this many; 0 is never")
      ->option_text("N");
  command.footer("Example: swell as kernel.s -mcpu=gfx942 -o kernel.hsaco");
  command.callback([invocation] { assembleFile(*invocation); });
}

void addDisassembleCommand(CLI::App& app) {
  const auto invocation = std::make_shared<DisassembleInvocation>();
  CLI::App& command = *app.add_subcommand("dis", "Print a code object as assembly");
  command.add_option("input", invocation->input, "A code object, or a file that holds some")
      ->required();
  command.add_option("-o", invocation->output, "The output; by default standard output")
      ->option_text("FILE");
  command.add_option("--mcpu", invocation->choice.cpu, "Only the code for this processor")
      ->option_text("NAME");
  command
      .add_option("--kernel,--function", invocation->choice.functions, "Only this function's code")
      ->option_text("NAME")
      ->take_all()
      ->allow_extra_args(false);
  command
      .add_option("--wave-size", invocation->options.waveSize, "For an object that has no kernel")
      ->check(CLI::IsMember({32, 64}));
  command.add_flag("--encodings", invocation->options.showsEncodings,
                   "Show each instruction's address and words");
  command.footer("Example: swell dis kernel.hsaco -o kernel.s");
  command.callback([invocation] { disassembleFile(*invocation); });
}

} // namespace swell
