// Macros and repetitions: their definitions, and the arguments of their uses. AssemblySource puts
// the arguments into the lines.
#include "asm/assembly_reader.h"

#include <algorithm>

namespace swell {
namespace {

bool opensRepetition(std::string_view name) {
  return name == ".rept" || name == ".rep" || name == ".irp" || name == ".irpc";
}

bool closesMacro(std::string_view name) {
  return name == ".endm" || name == ".endmacro";
}

bool isOperatorCharacter(char c) {
  return c != '\0' && std::string_view("+-~/*=|^&!<>").find(c) != std::string_view::npos;
}

/// Runs `step`, and keeps its Error for later: a body is passed over even if its heading is wrong.
template <class Step>
void keepingError(std::optional<Error>& kept, SourceLocation where, Step step) {
  try {
    step();
  } catch (const Error& error) {
    kept.emplace(error.what(), where);
  }
}

} // namespace

bool AssemblyReader::macroDirective(std::string_view name, AssemblyLexer& lexer) {
  if (name == ".macro") {
    defineMacro(lexer);
  } else if (opensRepetition(name)) {
    repeat(std::string(name), lexer);
  } else if (name == ".purgem") {
    if (macros_.erase(lexer.peekName()) == 0)
      fail("there is no macro '{}'", lexer.peekName());
    lexer.name();
  } else if (name == ".exitm") {
    size_t depth = source_.macroDepth();
    if (depth == 0)
      fail("'.exitm' is in no macro");
    lexer.expectEnd();
    while (!conditions_.empty() && conditions_.back().depth >= depth)
      conditions_.pop_back();
    while (source_.depth() >= depth)
      source_.pop();
  } else if (name == ".altmacro" || name == ".noaltmacro") {
    isAlternate_ = name == ".altmacro";
  } else if (closesMacro(name) || name == ".endr") {
    fail("'{}' has nothing to end", name);
  } else {
    return false;
  }
  return true;
}

void AssemblyReader::readBody(MacroBody& body, bool isMacro, AssemblyLexer& lexer) {
  SourceLocation start = expressions_.location;
  std::string storage;
  for (size_t depth = 1;;) {
    if (!nextLine(lexer))
      fail(start, "this has no '{}'", isMacro ? ".endm" : ".endr");
    std::string_view name = lexer.name();
    while (!name.empty() && lexer.accept(':'))
      name = lexer.name();
    name = inLowerCase(name, storage);
    depth += isMacro ? name == ".macro" : opensRepetition(name);
    depth -= isMacro ? closesMacro(name) : name == ".endr";
    if (depth == 0) {
      if (AssemblyLexer(line_.text).peekName().size() != name.size() || !lexer.atEnd())
        fail("'{}' must be alone on its line", name);
      return;
    }
    if (!name.empty() || !AssemblyLexer(line_.text).atEnd()) {
      body.text += line_.text;
      body.lines.push_back({body.text.size(), line_.location, line_.isAsWritten});
    }
  }
}

void AssemblyReader::readParameters(MacroBody& body, Macro& macro, AssemblyLexer& lexer) {
  std::string storage;
  body.name = lexer.symbolName(storage);
  if (macros_.contains(body.name))
    fail("the macro '{}' is defined twice", body.name);
  for (lexer.accept(','); !lexer.atEnd(); lexer.accept(',')) {
    std::string_view name = lexer.symbolName(storage);
    if (std::ranges::count(body.parameters, name) != 0)
      fail("the macro has two parameters named '{}'", name);
    if (body.parameters.size() == kMaxMacroParameters)
      fail("a macro can have {} parameters", kMaxMacroParameters);
    if (!macro.parameters.empty() && macro.parameters.back().takesRest)
      fail("a vararg parameter must be the last");
    body.parameters.emplace_back(name);
    Macro::Parameter& parameter = macro.parameters.emplace_back();
    if (lexer.accept(':')) {
      parameter.isRequired = lexer.acceptWord("req");
      parameter.takesRest = !parameter.isRequired && lexer.acceptWord("vararg");
      if (!parameter.isRequired && !parameter.takesRest)
        lexer.unexpected("'req' or 'vararg'");
    }
    if (lexer.accept('='))
      parameter.usual = macroArgument(lexer);
  }
}

void AssemblyReader::defineMacro(AssemblyLexer& lexer) {
  auto body = std::make_shared<MacroBody>();
  Macro macro{body};
  std::optional<Error> error;
  keepingError(error, expressions_.location, [&] { readParameters(*body, macro, lexer); });
  readBody(*body, true, lexer);
  if (error)
    throw *error;
  macros_.emplace(body->name, std::move(macro));
}

void AssemblyReader::repeat(std::string_view name, AssemblyLexer& lexer) {
  auto body = std::make_shared<MacroBody>();
  Expansion expansion{.body = body, .serial = macroUses_, .isAlternate = isAlternate_};
  std::optional<Error> error;
  keepingError(error, expressions_.location, [&] {
    if (name.starts_with(".rep")) {
      expansion.rounds = expressions_.bounded(lexer, INT64_MAX);
      return lexer.expectEnd();
    }
    std::string storage;
    body->parameters.emplace_back(lexer.symbolName(storage));
    lexer.accept(',');
    for (; !lexer.atEnd(); lexer.accept(',')) {
      std::string argument = macroArgument(lexer);
      for (char c : name == ".irpc" ? argument : "")
        expansion.arguments.emplace_back(1, c);
      if (name == ".irp")
        expansion.arguments.push_back(std::move(argument));
    }
    expansion.rounds = expansion.arguments.size();
  });
  readBody(*body, false, lexer);
  if (error)
    throw *error;
  source_.pushExpansion(std::move(expansion));
}

/// A comma ends an argument, and so does a space unless an operator follows it.
std::string AssemblyReader::macroArgument(AssemblyLexer& lexer) {
  if (isAlternate_ && lexer.accept('%'))
    return std::to_string(expressions_.absolute(lexer));
  std::string argument;
  if (isAlternate_ && lexer.peek() == '<') {
    size_t length = 1;
    for (; length < lexer.rest().size() && lexer.peek(length) != '>'; ++length)
      argument += lexer.peek(length += lexer.peek(length) == '!');
    if (length >= lexer.rest().size())
      fail("'<' has no '>'");
    lexer.skip(length + 1);
    return argument;
  }
  bool isInOperator = false; // One that had a space before it.
  for (size_t depth = 0; !lexer.atEnd() && (depth != 0 || lexer.peek() != ',');) {
    char c = lexer.peek();
    size_t length = c == '\'' ? quotedLength(lexer.rest()) : 1;
    if (c == '"' && (length = quotedLength(lexer.rest())) == 1)
      fail("a string never ends");
    argument += c == '"' ? lexer.rest().substr(1, length - 2) : lexer.rest().substr(0, length);
    depth += c == '(' || c == '[';
    depth -= depth != 0 && (c == ')' || c == ']');
    const char* end = lexer.position() + length;
    lexer.skip(length);
    isInOperator &= isOperatorCharacter(c);
    if (lexer.position() == end || lexer.atEnd())
      continue;
    if (depth != 0)
      argument += ' ';
    else if (isOperatorCharacter(lexer.peek()))
      isInOperator = true;
    else if (!isInOperator)
      break;
  }
  return argument;
}

void AssemblyReader::callMacro(Macro& macro, AssemblyLexer& lexer) {
  const MacroBody& body = *macro.body;
  Expansion expansion{
      macro.body,  std::vector<std::string>(body.parameters.size()), 1, macroUses_++, macro.uses++,
      isAlternate_};
  bool hasNamed = false;
  for (size_t index = 0; !lexer.atEnd(); ++index, lexer.accept(',')) {
    AssemblyLexer after = lexer;
    std::string_view name = after.name();
    if (!name.empty() && after.peek(1) != '=' && after.accept('=')) {
      index = std::ranges::find(body.parameters, name) - body.parameters.begin();
      if (index == body.parameters.size())
        fail("the macro '{}' has no parameter '{}'", body.name, name);
      hasNamed = true;
      lexer = after;
    } else if (hasNamed) {
      fail("an argument without a name cannot follow one with a name");
    } else if (index >= body.parameters.size()) {
      fail("the macro '{}' is given too many arguments", body.name);
    }
    expansion.arguments[index] =
        macro.parameters[index].takesRest ? std::string(lexer.text()) : macroArgument(lexer);
  }
  for (size_t i = 0; i < body.parameters.size(); ++i) {
    if (expansion.arguments[i].empty() && macro.parameters[i].isRequired)
      fail("the macro '{}' needs an argument for '{}'", body.name, body.parameters[i]);
    if (expansion.arguments[i].empty())
      expansion.arguments[i] = macro.parameters[i].usual;
  }
  source_.pushExpansion(std::move(expansion));
}

} // namespace swell
