// The assembly language that files, module-level assembly and inline assembly share: labels,
// variables, conditions, macros, repetitions and included files. A subclass takes what is left.
#pragma once

#include "asm/assembly_source.h"
#include "asm/expression.h"
#include "support/file.h"

namespace swell {

struct AssemblyReaderOptions {
  /// For `.include` and `.incbin`, after the current folder and that of the file itself.
  std::vector<std::string> includeFolders;
  /// Null where no file may be read, as in the library.
  ReadsFile readFile = nullptr;
  unsigned errorLimit = 1; ///< Zero for none.
  uint64_t mostExpandedBytes = kMaxExpandedBytes;
};

/// Its own message is the first fault, after the line that has it.
class AssemblyError : public Error {
public:
  AssemblyError(std::string first, std::string report)
      : Error(std::move(first)), report_(std::move(report)) {}
  /// Every fault and warning, each with its file, line and column.
  const std::string& report() const { return report_; }

private:
  std::string report_;
};

class AssemblyReader {
public:
  explicit AssemblyReader(AssemblyReaderOptions options);
  AssemblyReader(const AssemblyReader&) = delete;
  virtual ~AssemblyReader() = default;

  /// The text must outlive this. Throws an AssemblyError.
  void read(std::string name, std::string_view text);
  /// What `.warning` and `.print` said.
  const std::string& log() const { return log_; }

protected:
  virtual void label(std::string_view name) = 0;
  /// The name is in lower case. False if there is no such directive.
  virtual bool directive(std::string_view name, AssemblyLexer& lexer) = 0;
  /// The lexer stands before the name, which may be empty.
  virtual void instruction(std::string_view name, AssemblyLexer& lexer) = 0;

  /// For a directive that takes the lines up to `end`, which returns false.
  bool nextLineBefore(std::string_view end, AssemblyLexer& lexer);
  const AssemblyLine& currentLine() const { return line_; }
  const AssemblySource& source() const { return source_; }
  std::string readIncluded(std::string& name) const;
  void warn(std::string_view message);
  /// Runs a step that comes after the last line, and notes any Error at `where`.
  template <class Step>
  void attempt(SourceLocation where, Step step) {
    try {
      step();
    } catch (const AssemblyError&) {
      throw;
    } catch (const Error& error) {
      noteError(error, where);
    }
  }
  void throwIfFaulty() const;

  Expressions expressions_;

private:
  struct Condition {
    SourceLocation location;
    size_t depth;  ///< Of the source.
    bool isActive; ///< Its lines are being read.
    bool isSettled;
    bool hasElse = false;
  };
  struct Macro {
    struct Parameter {
      std::string usual;
      bool isRequired = false;
      bool takesRest = false;
    };
    std::shared_ptr<const MacroBody> body;
    std::vector<Parameter> parameters;
    uint64_t uses = 0;
  };

  // assembly_reader.cpp
  bool nextLine(AssemblyLexer& lexer);
  void statement(AssemblyLexer& lexer);
  bool ownDirective(std::string_view name, AssemblyLexer& lexer);
  void assign(std::string_view name, AssemblyLexer& lexer, bool mustBeNew);
  bool condition(std::string_view name, AssemblyLexer& lexer);
  bool holds(std::string_view test, AssemblyLexer& lexer);
  void leaveSource();
  void noteError(const Error& error, SourceLocation where = {});

  // macros.cpp
  bool macroDirective(std::string_view name, AssemblyLexer& lexer);
  void readBody(MacroBody& body, bool isMacro, AssemblyLexer& lexer);
  void readParameters(MacroBody& body, Macro& macro, AssemblyLexer& lexer);
  void defineMacro(AssemblyLexer& lexer);
  void repeat(std::string_view name, AssemblyLexer& lexer);
  void callMacro(Macro& macro, AssemblyLexer& lexer);
  std::string macroArgument(AssemblyLexer& lexer);

  AssemblyReaderOptions options_;
  AssemblySource source_;
  const AssemblyLine& line_ = source_.current();
  AssemblyLexer lexer_;
  std::vector<Condition> conditions_;
  std::unordered_map<std::string_view, Macro> macros_;
  uint64_t macroUses_ = 0;
  bool isAlternate_ = false; ///< After `.altmacro`.
  unsigned errorCount_ = 0;
  std::string firstError_;
  std::string log_;
};

} // namespace swell
