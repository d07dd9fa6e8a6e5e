#include "cli/child_process.h"

#include "support/error.h"
#include "support/file.h"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <unistd.h>
#include <utility>

namespace swell {
namespace {

void appendExpanded(Words& result, std::span<const std::string> words, unsigned depth) {
  constexpr unsigned kDeepest = 16;
  for (const std::string& word : words) {
    std::error_code missing;
    // A pipe can be read only once, and that is the compiler's turn.
    if (word.starts_with('@') && depth < kDeepest &&
        std::filesystem::is_regular_file(word.substr(1), missing))
      appendExpanded(result, splitWords(readFile(word.substr(1))), depth + 1);
    else
      result.push_back(word);
  }
}

} // namespace

void becomeProgram(Words command) {
  std::vector<char*> arguments;
  for (std::string& word : command)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::signal(SIGXFSZ, SIG_DFL);
  execvp(arguments[0], arguments.data());
  fail("cannot run '{}': {}", command[0], std::strerror(errno));
}

std::string findProgram(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr && name.find('/') == std::string::npos ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');)
    if (const auto file = std::filesystem::path(folder) / name; access(file.c_str(), X_OK) == 0)
      return file;
  return name;
}

std::string outputOf(Words command) {
  FILE* pipe = popen(quoteWords(command).c_str(), "r");
  if (pipe == nullptr)
    fail("cannot run '{}': {}", command[0], std::strerror(errno));
  std::string output;
  for (int character; (character = std::fgetc(pipe)) != EOF;)
    output += static_cast<char>(character);
  if (pclose(pipe) != 0)
    fail("'{}' failed", command[0]);
  return output;
}

std::filesystem::path findPrivateFile(std::string_view name) {
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* place : {"preload", SWELL_PRELOAD_FROM_BIN})
    if (auto path = (folder / place / name).lexically_normal(); exists(path))
      return path;
  fail("swell's {} is not in {}", name,
       (folder / SWELL_PRELOAD_FROM_BIN).lexically_normal().string());
}

Words splitWords(std::string_view text) {
  Words words;
  bool isInWord = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char character = text[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(character))) {
      isInWord = false;
      continue;
    }
    if (!std::exchange(isInWord, true))
      words.emplace_back();
    if (character == '\\' && i + 1 < text.size())
      words.back() += text[++i];
    else if (quote != 0 ? character == quote : character == '"' || character == '\'')
      quote = quote != 0 ? 0 : character;
    else
      words.back() += character;
  }
  return words;
}

std::string quoteWords(std::span<const std::string> words) {
  std::string text;
  for (const std::string& word : words) {
    text += '\'';
    for (const char character : word)
      text += character == '\'' || character == '\\' ? fmt::format("'\\{}'", character)
                                                     : std::string(1, character);
    text += "' ";
  }
  return text;
}

Words expandResponseFiles(std::span<const std::string> words) {
  Words result;
  appendExpanded(result, words, 0);
  return result;
}

} // namespace swell
