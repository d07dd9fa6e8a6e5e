// What the commands share in handling the files that they are given.
#pragma once

#include <string>
#include <string_view>

namespace swell {

/// The name that messages give an input.
std::string inputName(std::string_view path);

bool isCodeObject(std::string_view contents);

/// Makes a folder for outputs, with its parents.
void createFolder(const std::string& path);

} // namespace swell
