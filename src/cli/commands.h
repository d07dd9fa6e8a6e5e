// The subcommands of `swell`. Each adds its options, and a callback that throws on failure.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
class Option;
} // namespace CLI

namespace swell {

struct CompileOptions;

/// An error in an input file, with its message ready to print.
struct InputError {
  std::string message;
};

void addAssembleCommand(CLI::App& app);
void addCcCommand(CLI::App& app);
void addCheckCommand(CLI::App& app);
void addCompileCommand(CLI::App& app);
void addDiffCommand(CLI::App& app);
void addDisassembleCommand(CLI::App& app);
void addEvalCommand(CLI::App& app);
void addExecCommand(CLI::App& app);
void addLlcCommand(CLI::App& app);
void addReportCommand(CLI::App& app);
/// --sanitize and --shuffle.
void addSanitizerOptions(CLI::App& command, std::string& checks, uint32_t& shuffleSeed);
void addRunCommand(CLI::App& app);
void addTargetsCommand(CLI::App& app);

/// Ends a command with another program's words, and has `action` run with them just as they were
/// typed.
void addProgramOption(CLI::App& command, const char* description,
                      std::function<void(std::vector<std::string>)> action);

/// An option that takes one to three sizes, with commas between.
CLI::Option* addExtentOption(CLI::App& command, const char* name, std::vector<uint32_t>& extent,
                             const char* description);

/// Compiles a file's contents, printing what the options ask for. Throws InputError.
std::string compileSource(const std::string& path, std::string_view text,
                          const CompileOptions& options);

} // namespace swell
