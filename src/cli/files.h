// What the commands share in handling the files that they are given.
#pragma once

#include "elf/open_objects.h"

#include <string>
#include <string_view>

namespace swell {

/// The name that messages give an input.
std::string inputName(std::string_view path);

bool isCodeObject(std::string_view contents);

/// The code objects of a file that `holdsCodeObjects`. Prints warnings, and throws InputError.
std::vector<FoundObject> openObjects(const std::string& path, std::string_view contents,
                                     const ObjectChoice& choice);
/// The same, where the choice must leave one.
FoundObject openObject(const std::string& path, std::string_view contents,
                       const ObjectChoice& choice);

/// Makes a folder for outputs, with its parents.
void createFolder(const std::string& path);

} // namespace swell
