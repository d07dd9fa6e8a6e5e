// Prints a linked module as IR text without its code, for the first document of a MIR file.
#pragma once

#include <string>

namespace swell {

class Linker;

/// Reading the text gives the same target, globals and function interfaces. Each variable is a
/// structure of bytes and pointers, and each body is `unreachable`. LLVM reads it too.
std::string printInterface(const Linker& linker);

} // namespace swell
