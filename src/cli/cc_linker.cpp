// swell in the place of lld: it compiles the bitcode of a device link, and hands anything else on.
#include "cli/cc_command.h"
#include "cli/commands.h"
#include "driver/compile.h"
#include "elf/fat_binary.h"
#include "support/file.h"

#include <algorithm>
#include <deque>
#include <optional>

namespace swell {
namespace {

struct DeviceLink {
  CompileOptions options;
  Words inputs;
  std::string output = "a.out";
  bool savesTemporaries = false;
  /// The first flag that swell cannot honour.
  std::string unknown;
};

bool consumePrefix(std::string_view& word, std::string_view prefix) {
  const bool hasIt = word.starts_with(prefix);
  if (hasIt)
    word.remove_prefix(prefix.size());
  return hasIt;
}

/// These say what swell does anyway, or only tune LLVM.
bool isNeedlessLinkerFlag(std::string_view word) {
  constexpr std::string_view kWhole[] = {"--no-undefined",     "-shared", "--whole-archive",
                                         "--no-whole-archive", "-g",      "--gc-sections"};
  constexpr std::string_view kPrefixes[] = {"-plugin-opt=", "--lto-", "--thinlto-",
                                            "-mllvm=", "-L"};
  return std::ranges::count(kWhole, word) != 0 ||
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

DeviceLink readDeviceLink(const Words& words) {
  DeviceLink link;
  ReadOptions& read = link.options.read;
  read.internalizes = true;
  for (size_t i = 0; i < words.size(); ++i) {
    std::string_view word = words[i];
    const bool hasValue = i + 1 < words.size();
    if (word == "-o" && hasValue)
      link.output = words[++i];
    else if ((word == "-flavor" || word == "-m" || word == "-mllvm" || word == "-L") && hasValue)
      ++i;
    else if (consumePrefix(word, "-plugin-opt=mcpu="))
      read.cpu = word;
    else if (consumePrefix(word, "-plugin-opt=-mattr="))
      read.features += fmt::format("{},", word);
    else if (consumePrefix(word, "-plugin-opt=O") || consumePrefix(word, "--lto-O"))
      read.optimizationLevel = word == "0" ? 0 : word == "1" ? 1 : word == "2" ? 2 : 3;
    else if (word == "-save-temps" || word == "--save-temps")
      link.savesTemporaries = true;
    else if (!word.starts_with('-'))
      link.inputs.emplace_back(word);
    else if (!isNeedlessLinkerFlag(word) && link.unknown.empty())
      link.unknown = word;
  }
  return link;
}

struct LinkedCode {
  std::string object;
  std::string assembly;
};

/// Throws Error or InputError if swell refuses.
LinkedCode compileDeviceLink(const DeviceLink& link) {
  if (!link.unknown.empty())
    fail("it does not know the linker's flag '{}'", link.unknown);
  std::deque<std::string> files;
  std::vector<LinkInput> inputs;
  for (const std::string& path : link.inputs) {
    // Clang asks for whole archives.
    const auto addMember = [&](std::string_view member, std::string_view contents) {
      inputs.push_back({fmt::format("{}({})", path, member), contents});
    };
    if (!readArchive(files.emplace_back(readFile(path)), addMember))
      inputs.push_back({path, files.back()});
  }
  for (const LinkInput& input : inputs)
    if (!isBitcode(input.contents))
      fail("'{}' is not bitcode", input.name);
  if (inputs.empty())
    fail("there is no input");
  CompileOptions options = link.options;
  options.name = inputs[0].name;
  options.linked.assign(inputs.begin() + 1, inputs.end());
  LinkedCode code{compileSource(options.name, inputs[0].contents, options)};
  if (link.savesTemporaries) {
    options.output = OutputKind::Assembly;
    code.assembly = compileSource(options.name, inputs[0].contents, options);
  }
  return code;
}

[[noreturn]] void becomeRealLinker(std::string_view name, Words arguments) {
  const char* compiler = std::getenv(kCompilerVariable);
  if (compiler == nullptr)
    fail("swell is a linker only for a compiler that 'swell cc' runs");
  Words question = splitWords(compiler);
  question.push_back(fmt::format("-print-prog-name={}", name));
  std::string path = outputOf(question);
  // hipcc may print more before it.
  path.erase(path.find_last_not_of('\n') + 1);
  path.erase(0, path.rfind('\n') + 1);
  // Were that swell again, it would now stop.
  unsetenv(kCompilerVariable);
  arguments.insert(arguments.begin(), path);
  becomeProgram(arguments);
}

} // namespace

void actAsLinker(std::string_view name, const Words& arguments) {
  Words words = expandResponseFiles(arguments);
  if (std::erase_if(words, [](auto& word) { return word.starts_with(kLinkerMark); }) == 0)
    becomeRealLinker(name, arguments);

  const DeviceLink link = readDeviceLink(words);
  const std::string what = fmt::format("the code for {}", link.options.read.cpu);
  std::optional<LinkedCode> code;
  try {
    code = compileDeviceLink(link);
  } catch (const InputError& error) {
    fallBack(what, error.message);
  } catch (const Error& error) {
    fallBack(what, error.what());
  }
  if (!code) {
    // The front end has left out the passes that come before a link.
    if (const unsigned level = link.options.read.optimizationLevel; level != 0)
      words.push_back(fmt::format("--lto-newpm-passes=lto-pre-link<O{0}>,lto<O{0}>", level));
    becomeRealLinker(name, words);
  }
  if (link.savesTemporaries)
    writeFile(link.output + ".s", code->assembly);
  writeFile(link.output, code->object);
}

} // namespace swell
