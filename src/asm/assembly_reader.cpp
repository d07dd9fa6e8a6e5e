// The loop over statements, with labels, variables, conditions and included files.
#include "asm/assembly_reader.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace swell {
namespace {

/// Later warnings are dropped.
constexpr size_t kMaxLogBytes = 1 << 20;

struct SignTest {
  std::string_view name; ///< After ".if".
  bool negative, zero, positive;
};
constexpr SignTest kSignTests[] = {{"", true, false, true},    {"ne", true, false, true},
                                   {"eq", false, true, false}, {"gt", false, false, true},
                                   {"ge", false, true, true},  {"lt", true, false, false},
                                   {"le", true, true, false}};

/// In a `.s` file such a line is a comment.
bool isPreprocessorLine(std::string_view line) {
  constexpr std::string_view kWords[] = {"include", "define", "if", "ifdef", "ifndef"};
  size_t mark = line.find_first_not_of(" \t");
  return mark != line.npos && line[mark] == '#' &&
         std::ranges::count(kWords, AssemblyLexer(line.substr(mark + 1)).peekName()) != 0;
}

} // namespace

AssemblyReader::AssemblyReader(AssemblyReaderOptions options)
    : options_(std::move(options)), source_(options_.mostExpandedBytes) {}

void AssemblyReader::read(std::string name, std::string_view text) {
  try {
    source_.pushFile(name, text);
  } catch (const Error& error) {
    throw AssemblyError(error.what(),
                        error.location() ? source_.describe("error", error.what(), error.location())
                                         : describe(error, name, {}));
  }
  bool mayNeedPreprocessor = name.ends_with(".S");
  while (source_.depth() != 0) {
    try {
      if (!nextLine(lexer_))
        leaveSource();
      else if (!lexer_.atEnd())
        statement(lexer_);
      else if (mayNeedPreprocessor && isPreprocessorLine(line_.text))
        throw AssemblyLimitError("swell runs no C preprocessor; give it the output of 'clang -E'");
    } catch (const AssemblyLimitError& error) {
      noteError(error);
      break;
    } catch (const AssemblyError&) {
      throw;
    } catch (const Error& error) {
      noteError(error);
    }
  }
  source_.close();
  throwIfFaulty();
}

bool AssemblyReader::nextLine(AssemblyLexer& lexer) {
  lexer = AssemblyLexer();
  if (!source_.next())
    return false;
  lexer = AssemblyLexer(line_.text);
  size_t column = line_.isAsWritten ? lexer.position() - line_.text.data() : 0;
  expressions_.location.offset = line_.location.offset + column;
  return true;
}

bool AssemblyReader::nextLineBefore(std::string_view end, AssemblyLexer& lexer) {
  if (!nextLine(lexer))
    fail("'{}' is missing", end);
  return !lexer.acceptWord(end);
}

void AssemblyReader::leaveSource() {
  source_.pop();
  // A macro may open a condition for its caller to close.
  if (source_.depth() == 0 && !conditions_.empty())
    fail(conditions_.back().location, "this has no '.endif'");
}

void AssemblyReader::noteError(const Error& error, SourceLocation where) {
  where = error.location() ? error.location() : where;
  bool isHere = !where && line_.location;
  size_t column = lexer_.position() - line_.text.data();
  log_ += isHere ? source_.describeHere("error", error.what(), column)
                 : source_.describe("error", error.what(), where);
  if (errorCount_++ == 0) {
    std::string_view line = isHere ? line_.text : where ? source_.lineAt(where) : "";
    line = AssemblyLexer(line).text();
    firstError_ = line.empty() ? error.what() : fmt::format("'{}': {}", line, error.what());
  }
  if (errorCount_ == options_.errorLimit)
    throwIfFaulty();
}

void AssemblyReader::throwIfFaulty() const {
  if (errorCount_ != 0)
    throw AssemblyError(firstError_, log_);
}

void AssemblyReader::warn(std::string_view message) {
  if (log_.size() < kMaxLogBytes)
    log_ += source_.describe("warning", message, expressions_.location);
}

void AssemblyReader::statement(AssemblyLexer& lexer) {
  bool isActive = conditions_.empty() || conditions_.back().isActive;
  std::string storage;
  while (!lexer.atEnd()) {
    AssemblyLexer after = lexer;
    bool isQuoted = isActive && lexer.peek() == '"';
    std::string_view name = isQuoted ? after.symbolName(storage) : after.name();
    if (!name.empty() && after.accept(':')) {
      if (isActive && name == ".")
        fail("'.' cannot be a label");
      if (isActive)
        label(name);
      lexer = after;
      continue;
    }
    if (isActive && !name.empty() && after.peek() == '=' && after.peek(1) != '=') {
      lexer = after;
      lexer.skip(1);
      return assign(name, lexer, false);
    }
    if (auto macro = isActive && !macros_.empty() ? macros_.find(name) : macros_.end();
        macro != macros_.end())
      return callMacro(macro->second, lexer = after);
    if (lexer.peek() != '.')
      return isActive ? instruction(isQuoted ? "" : name, lexer) : void();
    std::swap(lexer, after);
    name = inLowerCase(name, storage);
    if (condition(name, lexer) || !isActive)
      return;
    if (ownDirective(name, lexer) || macroDirective(name, lexer) || directive(name, lexer))
      return lexer.expectEnd();
    lexer = after;
    fail("swell knows no directive '{}'", name);
  }
}

void AssemblyReader::assign(std::string_view name, AssemblyLexer& lexer, bool mustBeNew) {
  if (name == ".") {
    if (!directive(".org", lexer))
      fail("'.' cannot be given a value here");
    return lexer.expectEnd();
  }
  Expression value = expressions_.parse(lexer);
  lexer.expectEnd();
  uint32_t symbol = expressions_.symbolNamed(name);
  if (mustBeNew && expressions_[symbol].state != AssemblySymbol::Undefined)
    fail("'{}' is already defined", name);
  expressions_.assign(symbol, value);
}

bool AssemblyReader::ownDirective(std::string_view name, AssemblyLexer& lexer) {
  if (name == ".set" || name == ".equ" || name == ".equiv") {
    std::string storage;
    std::string_view symbol = lexer.symbolName(storage);
    lexer.expect(',');
    assign(symbol, lexer, name == ".equiv");
  } else if (name == ".include") {
    AssemblyLexer start = lexer;
    std::string path = lexer.string();
    lexer.expectEnd();
    std::swap(lexer, start);
    std::string text = readIncluded(path);
    source_.pushIncluded(std::move(path), std::move(text));
    lexer = start;
  } else if (name == ".error" || name == ".err") {
    AssemblyLexer message = lexer;
    throw Error(lexer.atEnd() ? "the text has reached an error directive" : message.string());
  } else if (name == ".warning") {
    warn(lexer.atEnd() ? "the text has reached a warning directive" : lexer.string());
  } else if (name == ".print") {
    std::string text = lexer.string() + '\n';
    log_ += log_.size() < kMaxLogBytes ? text : "";
  } else if (name == ".end") {
    lexer.expectEnd();
    conditions_.clear();
    while (source_.depth() != 0)
      source_.pop();
  } else {
    return false;
  }
  return true;
}

/// Makes `name` the path at which it was found.
std::string AssemblyReader::readIncluded(std::string& name) const {
  if (options_.readFile == nullptr)
    fail("only a file of assembly can include another file");
  std::vector<std::filesystem::path> folders{
      ".", std::filesystem::path(source_.fileName()).parent_path()};
  folders.insert(folders.end(), options_.includeFolders.begin(), options_.includeFolders.end());
  for (const std::filesystem::path& folder : folders) {
    std::error_code missing;
    if (std::filesystem::is_regular_file(folder / name, missing))
      return options_.readFile(name = folder / name, options_.mostExpandedBytes);
  }
  fail("cannot find the file '{}'; name its folder with -I", name);
}

/// Returns false for any other directive.
bool AssemblyReader::condition(std::string_view name, AssemblyLexer& lexer) {
  bool isActive = conditions_.empty() || conditions_.back().isActive;
  bool opens = name.starts_with(".if");
  if (opens) {
    conditions_.push_back({expressions_.location, source_.depth(), false, !isActive});
  } else if (name != ".else" && name != ".elseif" && name != ".endif") {
    return false;
  } else if (conditions_.empty() || (conditions_.back().hasElse && name != ".endif")) {
    fail("'{}' has no '.if'", name);
  }
  if (name == ".endif") {
    conditions_.pop_back();
    return lexer.expectEnd(), true;
  }
  Condition& open = conditions_.back();
  open.isActive = false;
  open.hasElse = name == ".else";
  // After an error in the test, no branch is read.
  if (std::exchange(open.isSettled, true))
    return true;
  bool isTaken = open.hasElse || holds(opens ? name.substr(3) : "", lexer);
  lexer.expectEnd();
  open.isActive = open.isSettled = isTaken;
  return true;
}

bool AssemblyReader::holds(std::string_view test, AssemblyLexer& lexer) {
  if (const SignTest* sign = std::ranges::find(kSignTests, test, &SignTest::name);
      sign != std::end(kSignTests)) {
    int64_t value = expressions_.absolute(lexer);
    return value < 0 ? sign->negative : value == 0 ? sign->zero : sign->positive;
  }
  bool isNegated = test.starts_with('n');
  if (test == "def" || test == "ndef" || test == "notdef") {
    std::string storage;
    uint32_t symbol = expressions_.find(lexer.symbolName(storage));
    return isNegated ==
           (symbol == kNoEntry || expressions_[symbol].state == AssemblySymbol::Undefined);
  }
  if (test == "b" || test == "nb")
    return isNegated != lexer.text().empty();
  if (test == "eqs" || test == "nes") {
    std::string first = lexer.string();
    lexer.expect(',');
    return isNegated != (first == lexer.string());
  }
  if (test != "c" && test != "nc")
    fail("swell knows no directive '.if{}'", test);
  std::string_view both = lexer.text();
  size_t comma = both.find(',', both.starts_with('"') ? quotedLength(both) : 0);
  if (comma == both.npos)
    lexer.unexpected("','");
  return isNegated != (AssemblyLexer(both.substr(0, comma)).text() ==
                       AssemblyLexer(both.substr(comma + 1)).text());
}

} // namespace swell
