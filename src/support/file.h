// Whole-file input and output. The path "-" is the standard stream.
#pragma once

#include <string>
#include <string_view>

namespace swell {

std::string readFile(const std::string& path);

/// Replaces the file in one step, so that a failure leaves the old one and nothing partial.
void writeFile(const std::string& path, std::string_view contents);

} // namespace swell
