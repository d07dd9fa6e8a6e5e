// Whole-file input and output. The path "-" is the standard stream.
#pragma once

#include "support/limits.h"

#include <string>
#include <string_view>

namespace swell {

std::string readFile(const std::string& path, size_t mostBytes = kMaxInputBytes);

/// Throws if text starts with UTF-16's byte order mark, or with an ASCII character in UTF-16.
void refuseUtf16(std::string_view text);

/// Replaces the file in one step, so that a failure or an interrupt leaves nothing partial.
void writeFile(const std::string& path, std::string_view contents);

/// Code that the library shares is given `readFile`, since the library opens no file.
using ReadsFile = std::string (*)(const std::string& path, size_t mostBytes);

} // namespace swell
