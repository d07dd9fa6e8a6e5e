// Running other programs, and reading their kind of command line.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace swell {

using Words = std::vector<std::string>;

/// Replaces this process. Throws if the program cannot be run.
[[noreturn]] void becomeProgram(Words command);

/// The file that becomeProgram would run, or the name itself if there is none.
std::string findProgram(const std::string& name);

/// What the program writes to standard output. Throws if it cannot be run.
std::string outputOf(Words command);

/// A file of the private folder, which is beside the program in a build tree and with the libraries
/// once installed. Throws if it is missing.
std::filesystem::path findPrivateFile(std::string_view name);

/// Splits at white space, with GCC's quotes and backslashes.
Words splitWords(std::string_view text);
/// The reverse. The shell reads the result in the same way.
std::string quoteWords(std::span<const std::string> words);

/// Puts the words of FILE in place of each @FILE that can be read.
Words expandResponseFiles(std::span<const std::string> words);

} // namespace swell
