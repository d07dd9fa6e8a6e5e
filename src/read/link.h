// Links modules, each of them text or bitcode, into one module of text for the parser. So bitcode
// has the same checks and refusals as text, and a MIR file can hold the result as its IR.
#pragma once

#include "support/error.h"

#include <span>
#include <vector>

namespace swell {

/// Is this LLVM bitcode, bare or in its wrapper?
bool isBitcode(std::string_view contents);

struct LinkInput {
  std::string name; ///< For messages.
  std::string_view contents;
  /// It gives only what the other inputs use and do not define, and that becomes internal.
  bool isLibrary = false;
};

/// An error in one of several inputs. If it has a location, that is in the same input.
class LinkError : public Error {
public:
  LinkError(std::string message, SourceLocation location, size_t input)
      : Error(std::move(message), location), input_(input) {}
  size_t input() const { return input_; }

private:
  size_t input_;
};

class LinkedModule {
public:
  /// Throws LinkError. The inputs must outlive this.
  explicit LinkedModule(std::span<const LinkInput> inputs);

  std::string_view text() const { return text_; }
  /// Turns an error in `text` into one in the input that it came from. Bitcode has no lines, so
  /// there the message gains the global's name and the instruction.
  LinkError trace(const Error& error) const;

  /// A global, a type or some metadata.
  struct Piece {
    uint64_t order = 0;
    uint32_t input = 0;
    uint32_t draftBegin = 0; ///< Pieces are drafted as they are needed, and then put in order.
    uint32_t size = 0;
    uint32_t begin = 0;
    std::string name;
  };
  /// The draft from here on is a copy of an input's text from there on.
  struct Mark {
    uint32_t draft;
    uint32_t source;
  };

private:
  std::span<const LinkInput> inputs_;
  std::string text_;
  std::vector<Piece> pieces_;
  std::vector<Mark> marks_;
};

} // namespace swell
