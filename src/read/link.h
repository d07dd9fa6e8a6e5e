// The inputs of a compile, each of them IR text or bitcode, and places in them.
//
// The inputs' locations follow one another in one range. Text has one for each byte, so those of a
// first input are its offsets. Bitcode has one for every four bits, which is one for each record.
#pragma once

#include "support/error.h"

#include <span>
#include <vector>

namespace swell {

struct Module;

/// Is this LLVM bitcode, bare or in its wrapper?
bool isBitcode(std::string_view contents);

struct LinkInput {
  std::string name; ///< For messages.
  std::string_view contents;
  /// It gives only what the other inputs use and do not define, and that becomes internal.
  bool isLibrary = false;

  /// Text has a location for its end, and one for a final newline that it may lack.
  uint64_t locationCount() const { return contents.size() * (isBitcode(contents) ? 2 : 1) + 2; }
};

/// An error in one of several inputs. If it has a location, that is an offset in the same input.
class LinkError : public Error {
public:
  LinkError(std::string message, SourceLocation location, size_t input)
      : Error(std::move(message), location), input_(input) {}
  size_t input() const { return input_; }

private:
  size_t input_;
};

struct InputPlace {
  uint32_t input = 0;
  uint32_t offset = 0; ///< From the input's first location.
};
InputPlace placeOf(std::span<const LinkInput> inputs, SourceLocation location);

/// Finds the input that an error is in. Bitcode has no lines, so there the message gains the
/// global's name and the instruction.
LinkError traceError(std::span<const LinkInput> inputs, const Error& error);

/// Lines to show a person, in the order of their locations.
struct InputListing {
  std::string text;
  std::vector<uint32_t> locations; ///< The first of each line.

  void add(uint32_t location, std::string_view line) {
    text.append(line).push_back('\n');
    locations.push_back(location);
  }
};
/// All of each text, and an outline of what each bitcode gave to the module.
InputListing listInputs(std::span<const LinkInput> inputs, const Module& module);

} // namespace swell
