// The lines that an assembler reads: those of its files, and of the macros and repetitions that
// are being expanded. It knows where each came from, for messages.
#pragma once

#include "support/error.h"

#include <deque>
#include <memory>
#include <span>
#include <vector>

namespace swell {

/// Macros, repetitions and included files within one another.
constexpr size_t kMaxExpansionDepth = 1000;
constexpr size_t kMaxMacroParameters = 256;
/// The text that all of those may add.
constexpr uint64_t kMaxExpandedBytes = uint64_t{1} << 29;

/// After this, the rest of the text cannot be read.
class AssemblyLimitError : public Error {
public:
  using Error::Error;
};

struct AssemblyLine {
  std::string_view text;
  /// Where it is written. The offsets of the files follow one another in one range.
  SourceLocation location;
  bool isAsWritten = true; ///< No argument has been put into it.
  bool lasts = true;       ///< Its text is a file's, and outlives the next line.
};

/// The lines of a macro or a repetition.
struct MacroBody {
  struct Line {
    size_t end;
    SourceLocation location;
    bool isAsWritten;
  };
  std::string name; ///< Empty for a repetition.
  std::vector<std::string> parameters;
  std::string text;
  std::vector<Line> lines;
};

struct Expansion {
  std::shared_ptr<const MacroBody> body;
  /// One for each parameter; for `.irp`, one for each round.
  std::vector<std::string> arguments;
  uint64_t rounds = 1;
  uint64_t serial = 0;      ///< `\@`
  uint64_t firstUse = 0;    ///< `\+`, in the first round.
  bool isAlternate = false; ///< A parameter needs no backslash.
};

class AssemblySource {
public:
  explicit AssemblySource(uint64_t mostExpandedBytes) : budget_(mostExpandedBytes) {}

  /// The text must outlive this.
  void pushFile(std::string name, std::string_view text);
  void pushIncluded(std::string name, std::string text);
  void pushExpansion(Expansion expansion);

  /// Goes to the next line of the innermost file or expansion. If there is none, or making it
  /// throws, the current line keeps its place and loses its text.
  bool next();
  const AssemblyLine& current() const { return current_; }
  /// Leaves the innermost one.
  void pop() { frames_.pop_back(); }
  /// After this, no line is the current one.
  void close() { current_ = {}; }
  size_t depth() const { return frames_.size(); }
  /// Of the innermost macro, or zero outside any.
  size_t macroDepth() const;
  /// The file that has the line last read.
  std::string_view fileName() const { return fileAt(current_.location).name; }

  /// "file:line:column: kind: message", the line and a caret.
  std::string describe(std::string_view kind, std::string_view message, SourceLocation where) const;
  /// The same for a column of the line last read, with the expansions that led to it.
  std::string describeHere(std::string_view kind, std::string_view message, size_t column) const;
  struct Position {
    std::string_view file;
    uint32_t line;
  };
  std::vector<Position> positionsOf(std::span<const uint32_t> locations) const;
  /// As it is written.
  std::string_view lineAt(SourceLocation where) const;

private:
  struct File {
    std::string name;
    std::string_view text;
    std::string_view code; ///< With spaces for the comments that can span lines.
    uint32_t base;
    /// The last place whose line number was counted.
    mutable std::pair<size_t, size_t> counted{0, 1};
  };
  struct Frame {
    const File* file = nullptr;
    Expansion expansion;
    size_t next = 0; ///< A file's byte, or a body's line.
    uint64_t round = 0;
    SourceLocation caller;
  };

  void push(Frame frame);
  void spend(uint64_t bytes);
  bool nextExpanded(Frame& frame);
  void substitute(std::string_view text, const Frame& frame);
  const File& fileAt(SourceLocation where) const;
  std::string placeOf(SourceLocation where) const;

  std::deque<File> files_;
  std::deque<std::string> texts_;
  std::vector<Frame> frames_;
  AssemblyLine current_;
  std::string substituted_;
  uint64_t budget_;
  uint64_t spent_ = 0;
};

} // namespace swell
