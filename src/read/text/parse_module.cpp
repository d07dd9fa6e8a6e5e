// The top level of a module: the index of its symbols, and their declarations.
#include "read/text/parser.h"

#include "read/ir_triple.h"

#include <algorithm>

namespace swell {

std::unique_ptr<Unit> openText(std::string_view text, uint32_t base, Linker& linker) {
  std::unique_ptr<std::string> terminated;
  if (!text.ends_with('\n')) {
    terminated = std::make_unique<std::string>(std::string(text) + '\n');
    text = *terminated;
  }
  return std::make_unique<Parser>(text, base, linker, std::move(terminated));
}

Parser::Parser(std::string_view source, uint32_t base, Linker& linker,
               std::unique_ptr<std::string> owned)
    : Lexer(source, base), owned_(std::move(owned)), linker_(linker), types_(linker.types) {
  for (next(); token != Token::End;)
    indexEntity();
}

bool Parser::isFollowedBy(Token wanted) {
  Detour ahead(*this, tokenEnd());
  return token == wanted;
}

bool Parser::atEntity() {
  bool isName = token == Token::GlobalName || token == Token::LocalName ||
                token == Token::MetadataName || token == Token::ComdatName;
  // `target("name")` is a type.
  if (token == Token::Target)
    return !isFollowedBy(Token::LeftParen);
  return token == Token::End || token >= Token::Define || (isName && isFollowedBy(Token::Equals));
}

void Parser::step() {
  if (token == Token::LeftParen || token == Token::LeftBracket || token == Token::LeftBrace)
    skipGroup();
  else
    next();
}

void Parser::indexEntity() {
  SourceLocation where = location();
  switch (token) {
  case Token::GlobalName:
    return indexVariable();
  case Token::LocalName:
    return indexType();
  case Token::MetadataName:
    return indexMetadata();
  case Token::Define:
  case Token::Declare:
    return indexFunction();
  case Token::Attributes:
    return parseAttributeGroup();
  case Token::ComdatName:
    next();
    expect(Token::Equals, "'='");
    expect(Token::Word, "'comdat'");
    return expect(Token::Word, "the kind of comdat");
  case Token::ModuleAsm:
    next();
    expect(Token::Asm, "'asm'");
    if (assembly.empty())
      assemblyLocation = where;
    if (assembly += parseString(); !assembly.empty() && !assembly.ends_with('\n'))
      assembly += '\n';
    return;
  case Token::UseListOrder:
    return skipUseListOrder();
  case Token::SourceFilename:
    next();
    expect(Token::Equals, "'='");
    parseString();
    return;
  case Token::Target: {
    next();
    bool isTriple = acceptWord("triple");
    if (!isTriple && !acceptWord("datalayout"))
      failExpected("'triple' or 'datalayout'");
    expect(Token::Equals, "'='");
    std::string_view value = parseString();
    if (!isTriple)
      return checkDataLayout(value, where);
    triple = value;
    tripleLocation = where;
    return;
  }
  default:
    failExpected("a definition or declaration");
  }
}

void Parser::parsePrefix(UnitSymbol& symbol) {
  constexpr std::pair<std::string_view, IrLinkage> kLinkages[] = {
      {"internal", IrLinkage::Internal},
      {"linkonce_odr", IrLinkage::LinkOnceOdr},
      {"private", IrLinkage::Private},
      {"linkonce", IrLinkage::LinkOnce},
      {"weak", IrLinkage::Weak},
      {"weak_odr", IrLinkage::WeakOdr},
      {"common", IrLinkage::Common},
      {"appending", IrLinkage::Appending},
      {"external", IrLinkage::External},
      {"extern_weak", IrLinkage::ExternWeak},
      {"available_externally", IrLinkage::AvailableExternally}};
  if (token != Token::Word)
    return;
  for (auto [word, linkage] : kLinkages) {
    if (acceptWord(word)) {
      symbol.linkage = linkage;
      symbol.isDefinition &= symbol.kind == GlobalKind::Function || !word.starts_with("extern");
      break;
    }
  }
  if (!acceptWord("dso_local"))
    acceptWord("dso_preemptable");
  if (acceptWord("hidden"))
    symbol.visibility = Visibility::Hidden;
  else if (acceptWord("protected"))
    symbol.visibility = Visibility::Protected;
  else
    acceptWord("default");
  acceptWord("dllexport"); // PAL's front end writes it, and it changes no ELF symbol.
}

void Parser::addSymbol(UnitSymbol symbol, Definition definition) {
  if (std::exchange(symbolNumbers_[symbol.name], symbols.size()) != NameTable::kAbsent)
    fail(symbol.location, "'@{}' is already defined", symbol.name);
  symbols.push_back(symbol);
  definitions_.push_back(std::move(definition));
}

void Parser::indexVariable() {
  UnitSymbol symbol{.name = text, .location = location(), .isDefinition = true};
  next();
  expect(Token::Equals, "'='");
  parsePrefix(symbol);
  Definition definition{.start = location()};
  for (; !atEntity(); step()) {
    if (token == Token::Word && text == "alias") {
      symbol.kind = GlobalKind::Alias;
      symbol.isDefinition = true;
    }
  }
  addSymbol(symbol, std::move(definition));
}

void Parser::indexFunction() {
  UnitSymbol symbol{.kind = GlobalKind::Function, .isDefinition = token == Token::Define};
  next();
  while (!symbol.isDefinition && accept(Token::MetadataName))
    skipMetadata();
  parsePrefix(symbol);
  Definition definition{.start = location()};
  symbol.isEntry = token == Token::Convention &&
                   static_cast<CallingConvention>(number) >= CallingConvention::Kernel;
  SourceLocation suspect;
  for (; token != Token::GlobalName; step()) {
    if (token == Token::Word && !suspect)
      suspect = location();
    if (token == Token::End || (token >= Token::Define && atEntity())) {
      seek(suspect ? suspect : location());
      failExpected("the function's name");
    }
  }
  symbol.name = text;
  symbol.location = location();
  next();
  if (token != Token::LeftParen)
    failExpected("'('");
  skipGroup();
  parseFunctionProperties(definition);
  if (symbol.isDefinition) {
    definition.attachments = location();
    while (accept(Token::MetadataName))
      skipMetadata();
    if (token != Token::LeftBrace)
      failExpected("'{'");
    definition.body = location();
    skipGroup();
    definition.bodyBytes = location().offset - definition.body.offset;
  }
  addSymbol(symbol, std::move(definition));
}

void Parser::parseFunctionProperties(Definition& function) {
  while (true) {
    if (token == Token::AddrSpace) {
      function.space = parseAddressSpace();
    } else if (accept(Token::Align)) {
      function.alignLog2 = parseAlignment();
    } else if (acceptWord("section")) {
      function.section = parseString();
    } else if (token == Token::Word &&
               (text == "prefix" || text == "prologue" || text == "personality" || text == "gc")) {
      refuseFunctionProperty(text, location());
    } else if (!parseFunctionAttribute(function.attributes)) {
      return;
    }
  }
}

Entity& Parser::currentEntity() {
  uint32_t symbol = symbolNumbers_.find(text);
  if (symbol == NameTable::kAbsent) {
    // An intrinsic need not be declared.
    if (!text.starts_with("llvm."))
      fail(location(), "'@{}' is never defined", text);
    symbol = symbols.size();
    addSymbol({text, location(), GlobalKind::Function}, {});
  }
  return linker_.entityOf(*this, symbol);
}

void Parser::readDeclaration(uint32_t symbol, Declaration& declaration) {
  Detour detour(*this, definitions_[symbol].start);
  if (symbols[symbol].kind != GlobalKind::Function)
    return parseVariable(UnitSymbol(symbols[symbol]), declaration);
  Definition& definition = definitions_[symbol];
  parsePrototype(definition, declaration.prototype);
  declaration.space = definition.space;
  declaration.alignLog2 = definition.alignLog2;
  declaration.section = definition.section;
}

AttributeSet& Parser::functionAttributes(uint32_t symbol) {
  Definition& definition = definitions_[symbol];
  if (!definition.resolvedAttributes)
    definition.resolvedAttributes = &resolve(definition.attributes);
  return *definition.resolvedAttributes;
}

void Parser::parsePrototype(Definition& definition, IrPrototype& prototype) {
  prototype.convention = parseConvention();
  parseParameterAttributes(prototype.result.attributes);
  prototype.result.type = parseType();
  expect(Token::GlobalName, "the function's name");
  expect(Token::LeftParen, "'('");
  definition.firstName = parameterNames_.size();
  while (token != Token::RightParen) {
    if (!prototype.parameters.empty())
      expect(Token::Comma, "',' or ')'");
    prototype.isVariadic = accept(Token::Ellipsis);
    if (prototype.isVariadic)
      break;
    IrParameter& parameter = prototype.parameters.emplace_back(IrParameter{parseType()});
    parseParameterAttributes(parameter.attributes);
    if (token == Token::Word)
      refuseAttribute({text, {}, location()});
    parameterNames_.push_back(token == Token::LocalName ? takeName() : Name());
    if (parameterNames_.back().number == kNotNumbered)
      parameter.name = parameterNames_.back().text;
  }
  expect(Token::RightParen, "')'");
}

void Parser::parseVariable(const UnitSymbol& symbol, Declaration& declaration) {
  if (!acceptWord("unnamed_addr"))
    acceptWord("local_unnamed_addr");
  declaration.space = parseAddressSpace();
  bool isSetOutside = acceptWord("externally_initialized");
  bool isAlias = symbol.kind == GlobalKind::Alias;
  bool isConstant = !isAlias && acceptWord("constant");
  if (!isConstant && !acceptWord(isAlias ? "alias" : "global"))
    failExpected("'global', 'constant' or 'alias'");
  declaration.isConstant = isConstant && !isSetOutside;
  declaration.valueType = parseType();
  if (isAlias) {
    expectComma();
    // An expression here has no type written before it.
    if (token == Token::GetElementPtr || token == Token::Cast)
      parseExpression(declaration.initializer.emplace(Constant{.location = location()}));
    else
      declaration.initializer = parseTypedConstant();
    if (const IrType* pointer = declaration.initializer->type; pointer->is(TypeKind::Pointer))
      declaration.space = pointer->low.addressSpace();
  } else if (symbol.isDefinition) {
    declaration.initializer = parseConstant(declaration.valueType);
  }
  parseVariableProperties(declaration);
  if (!atEntity())
    failExpected("a definition or declaration");
}

void Parser::parseVariableProperties(Declaration& variable) {
  while (accept(Token::Comma)) {
    if (accept(Token::Align)) {
      variable.alignLog2 = parseAlignment();
    } else if (token == Token::MetadataName) {
      variable.attachments.push_back(parseAttachment());
    } else if (acceptWord("section")) {
      variable.section = parseString();
    } else if (acceptWord("comdat")) {
      if (token == Token::LeftParen)
        skipGroup();
    } else if (token == Token::Word && text.find("sanitize") != std::string_view::npos) {
      next();
    } else {
      failExpected("'align', 'section', 'comdat' or metadata");
    }
  }
  for (AttributeList ignored; token == Token::AttributeName || token == Token::String;)
    if (!parseFunctionAttribute(ignored))
      failExpected("an attribute, or the number of a group");
}

} // namespace swell
