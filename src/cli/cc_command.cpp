#include "cli/cc_command.h"

#include "cli/commands.h"
#include "support/error.h"

#include <CLI/CLI.hpp>

namespace swell {
namespace {

/// What a compiler's command line asks for.
struct CompilerRequest {
  bool hasDeviceCode = false;
  /// It stops before there is any machine code.
  bool stopsEarly = false;
  bool isDeviceOnly = false;
  bool wantsAssembly = false;
  /// A flag that needs LLVM's own passes or files.
  std::string obstacle;
  Words searchFlags;
};

bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, word) != 0;
}

bool startsWithAny(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

/// The compiler is the first word, after any other launchers.
size_t compilerLength(const Words& command) {
  size_t length = 1;
  while (length < command.size() &&
         isAnyOf(std::filesystem::path(command[length - 1]).filename().string(),
                 {"ccache", "sccache", "distcc", "icecc"}))
    ++length;
  return length;
}

CompilerRequest readRequest(const Words& command) {
  const size_t length = compilerLength(command);
  CompilerRequest request;
  request.hasDeviceCode =
      std::filesystem::path(command[length - 1]).filename().string().starts_with("hipcc");
  const Words words = expandResponseFiles(std::span(command).subspan(length));
  bool sanitizesDevice = true;
  bool hasXnack = false;
  std::string sanitizer;
  for (size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if (isAnyOf(word, {"-x", "-B"}) && i + 1 < words.size())
      word += words[++i];
    else if (isAnyOf(word, {"-o", "-MF", "-MT", "-MQ", "-include", "-Xarch_host", "-Xlinker"}))
      ++i;
    request.hasDeviceCode |=
        isAnyOf(word, {"-xhip", "--hip-link"}) || (word.ends_with(".hip") && word[0] != '-') ||
        startsWithAny(word, {"--offload-arch=gfx", "--cuda-gpu-arch=gfx", "--offload-arch=native"});
    request.stopsEarly |= isAnyOf(word, {"-E", "-M", "-MM", "-fsyntax-only", "-emit-llvm",
                                         "--cuda-host-only", "--offload-host-only"});
    request.isDeviceOnly |=
        isAnyOf(word, {"--cuda-device-only", "--offload-device-only", "--genco"});
    request.wantsAssembly |= word == "-S";
    if (startsWithAny(word, {"-fhip-emit-relocatable", "-fprofile-instr-generate",
                             "-fprofile-generate", "-fpass-plugin"}))
      request.obstacle = word;
    if (word.starts_with("-fsanitize=") && word.find("address") != std::string::npos)
      sanitizer = word;
    hasXnack |= word.ends_with("xnack+");
    sanitizesDevice &= word != "-fno-gpu-sanitize";
    if (word.starts_with("-B"))
      request.searchFlags.push_back(word);
  }
  // Clang instruments device code only where XNACK is on.
  if (!sanitizer.empty() && sanitizesDevice && hasXnack)
    request.obstacle = sanitizer;
  if (request.isDeviceOnly && request.wantsAssembly)
    request.obstacle = "-S for the device";
  return request;
}

} // namespace

void fallBack(std::string_view what, std::string_view reason) {
  const char* allowed = std::getenv("SWELL_FALLBACK");
  reason = reason.substr(0, reason.find_last_not_of('\n') + 1);
  if (allowed != nullptr && std::string_view(allowed) == "0")
    fail("swell refuses {}, and SWELL_FALLBACK is 0: {}", what, reason);
  fmt::print(stderr, "swell: note: LLVM compiles {}, which swell refuses: {}\n", what, reason);
}

[[noreturn]] static void launchCompiler(Words command) {
  const CompilerRequest request = readRequest(command);
  if (!request.hasDeviceCode || request.stopsEarly)
    becomeProgram(command);
  if (!request.obstacle.empty()) {
    fallBack("this device code", request.obstacle + " needs LLVM");
    becomeProgram(command);
  }

  const auto flags = command.begin() + static_cast<ptrdiff_t>(compilerLength(command));
  const char* oldPath = std::getenv("COMPILER_PATH");
  Words compiler{"env", "-u", "COMPILER_PATH"};
  if (oldPath != nullptr)
    compiler.push_back(fmt::format("COMPILER_PATH={}", oldPath));
  compiler.push_back(flags[-1]);
  compiler.insert(compiler.end(), request.searchFlags.begin(), request.searchFlags.end());
  setenv(kCompilerVariable, quoteWords(compiler).c_str(), 1);

  // -B comes before the user's own. The variable reaches the clang that the linker wrapper runs.
  const std::string linkers = findPrivateFile("lld").parent_path();
  setenv("COMPILER_PATH", (oldPath != nullptr ? linkers + ":" + oldPath : linkers).c_str(), 1);
  command.insert(flags, "-B" + linkers);
  command.insert(std::ranges::find(command, "--"),
                 {"--config=" + findPrivateFile("clang.cfg").string(),
                  "--start-no-unused-arguments", "-foffload-lto", "-Xoffload-linker",
                  fmt::format("{}{}", kLinkerMark, SWELL_VERSION), "--end-no-unused-arguments"});
  becomeProgram(command);
}

void addCcCommand(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("cc", "Run a HIP compiler, with swell as its device code generator");
  command.footer("With SWELL_FALLBACK=0, what swell refuses is an error, and does not go to LLVM.\n"
                 "Example: swell cc clang++-22 -O3 --offload-arch=gfx1100 -c kernel.hip");
  addProgramOption(command, "The compiler and its arguments", launchCompiler);
}

} // namespace swell
