// The files and options of one compilation, as the commands that compile take them.
#pragma once

#include "cli/commands.h"
#include "driver/compile.h"

namespace swell {

struct Compilation {
  CompileOptions options;
  std::string input = "-";
  std::vector<std::string> moreInputs;
  std::vector<std::string> libraries;
  std::vector<std::string> features;
  std::string language;
  bool verifiesEach = false;

  void addInputs(CLI::App& command);
  /// The options that decide what code is made.
  void addOptions(CLI::App& command);

  /// Reads the files, and compiles them. Throws InputError.
  std::string run();
  /// The same, with the first file already read.
  std::string run(std::string_view first);
  /// Writes a file, unless it is one of the inputs.
  void write(const std::string& path, std::string_view contents) const;
};

/// As compileSource, with the verifier and the interpreter run after every pass.
std::string compileVerifying(const std::string& path, std::string_view text,
                             CompileOptions options);

} // namespace swell
