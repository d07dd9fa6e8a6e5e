// The top level of a module: its names and function headers.
#include "read/text/parser.h"

#include "read/ir_triple.h"

#include <algorithm>

namespace swell {

void Parser::parseModule() {
  module_.optimizationLevel = options_.optimizationLevel;
  if (!options_.triple.empty())
    setTriple(options_.triple, {});
  for (next(); token != Token::End;)
    parseTopLevel();
  hasReadTopLevel_ = true;
  for (const NamedType& named : namedTypes_)
    if (!named.isDefined)
      fail(named.firstUse, "the type '{}' is never defined", toString(named.type));
  for (const Entity& entity : entities_)
    if (!entity.isDeclared)
      fail(entity.firstUse, "'@{}' is never defined", entity.name);

  chooseTarget();
  applyModuleMetadata();
  for (uint32_t index : definitions_)
    if (entities_[index].valueType)
      finishVariable(entities_[index]);
  finishAliases();
  finishUsedFunctions();
  settleLibraryModes();
  exportKernels();
  if (options_.lines)
    finishLines();
}

void Parser::parseTopLevel() {
  SourceLocation where = location();
  switch (token) {
  case Token::GlobalName:
    return parseVariable();
  case Token::LocalName:
    return parseTypeDefinition();
  case Token::MetadataName:
    return parseMetadataDefinition();
  case Token::Define:
  case Token::Declare:
    return parseFunctionHeader();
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
    if (!parseString().empty())
      fail(where, "module-level assembly is not supported");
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
      checkDataLayout(value, where);
    else if (options_.triple.empty())
      setTriple(value, where);
    return;
  }
  default:
    failExpected("a definition or declaration");
  }
}

uint32_t Parser::findEntity(const Name& name) {
  uint32_t& index = entityNumbers_[name.text];
  if (index == NameTable::kAbsent) {
    index = entities_.size();
    Entity& entity = entities_.emplace_back();
    entity.name = entity.intrinsic.name = name.text;
    entity.firstUse = name.location;
  }
  return index;
}

GlobalId Parser::globalOf(Entity& entity) {
  if (!entity.global) {
    entity.global = module_.globals.add({});
    module_.globals[entity.global].name = entity.name;
  }
  return entity.global;
}

Parser::Entity& Parser::declare(uint32_t index, const Name& name, AddressSpace space) {
  Entity& entity = entities_[index];
  if (std::exchange(entity.isDeclared, true))
    fail(name.location, "'@{}' is already defined", name.text);
  if (entity.type && entity.type != types_.pointer(space))
    fail(entity.firstUse, "'@{}' is in address space {}", name.text, static_cast<unsigned>(space));
  if (name.text.empty() || name.text.find('\0') != std::string_view::npos)
    fail(name.location, "a global's name cannot be empty or hold a null byte");
  entity.type = types_.pointer(space);
  entity.firstUse = name.location;
  definitions_.push_back(index);
  return entity;
}

Parser::Prefix Parser::parsePrefix() {
  constexpr std::pair<std::string_view, Linkage> kLinkages[] = {
      {"private", Linkage::Private},
      {"internal", Linkage::Internal},
      {"linkonce", Linkage::Weak},
      {"linkonce_odr", Linkage::Weak},
      {"weak", Linkage::Weak},
      {"weak_odr", Linkage::Weak},
      {"common", Linkage::Weak},
      {"appending", Linkage::External},
      {"external", Linkage::External},
      {"extern_weak", Linkage::ExternalWeak},
      {"available_externally", Linkage::External}};
  Prefix prefix;
  for (auto [word, linkage] : kLinkages) {
    if (acceptWord(word)) {
      prefix.linkage = linkage;
      prefix.isExternal = word.starts_with("extern");
      prefix.isDefinedElsewhere = word == "available_externally";
      prefix.isCommon = word == "common";
      prefix.isDiscardable = word.starts_with("linkonce");
      prefix.isInterposable = linkage == Linkage::Weak && !word.ends_with("_odr");
      break;
    }
  }
  if (!acceptWord("dso_local"))
    acceptWord("dso_preemptable");
  if (acceptWord("hidden"))
    prefix.visibility = Visibility::Hidden;
  else if (acceptWord("protected"))
    prefix.visibility = Visibility::Protected;
  else
    acceptWord("default");
  return prefix;
}

void Parser::parseFunctionHeader() {
  bool hasBody = token == Token::Define;
  next();
  while (!hasBody && accept(Token::MetadataName))
    skipMetadata();
  Prefix prefix = parsePrefix();
  IrPrototype prototype{parseConvention()};
  parseParameterAttributes(prototype.result.attributes);
  prototype.result.type = parseType();
  if (token != Token::GlobalName)
    failExpected("the function's name");
  Name name = takeName();
  uint32_t index = findEntity(name);

  std::vector<Name> parameterNames;
  expect(Token::LeftParen, "'('");
  while (token != Token::RightParen && !prototype.isVariadic) {
    if (!parameterNames.empty())
      expect(Token::Comma, "',' or ')'");
    prototype.isVariadic = accept(Token::Ellipsis);
    if (prototype.isVariadic)
      break;
    IrParameter& parameter = prototype.parameters.emplace_back(IrParameter{parseType()});
    parseParameterAttributes(parameter.attributes);
    if (token == Token::Word)
      refuseAttribute({text, {}, location()});
    parameterNames.push_back(token == Token::LocalName ? takeName() : Name());
    if (parameterNames.back().number == kNotNumbered)
      parameter.name = parameterNames.back().text;
  }
  expect(Token::RightParen, "')'");

  Global described;
  described.kind = GlobalKind::Function;
  described.name = name.text;
  described.linkage = prefix.linkage;
  described.isInterposable = prefix.isInterposable;
  described.isDiscardable = prefix.isDiscardable;
  described.visibility = prefix.visibility;
  described.isDefined = hasBody && !prefix.isDefinedElsewhere;
  described.location = name.location;
  parseFunctionProperties(entities_[index], described);
  Entity& entity = declare(index, name, described.space);
  entity.prototype = std::move(prototype);
  entity.parameterNames = std::move(parameterNames);
  if (hasBody) {
    while (token == Token::MetadataName) {
      std::string_view kind = takeName().text;
      entity.attachments.push_back({kind, skipMetadata()});
    }
    if (token != Token::LeftBrace)
      failExpected("'{'");
    if (described.isDefined)
      entity.body = location();
    skipGroup();
  }
  if (!name.text.starts_with("llvm.")) {
    GlobalId global = globalOf(entity);
    module_.globals[global] = std::move(described);
  } else if (hasBody || entity.global) {
    fail(name.location, "an intrinsic cannot be defined, nor have its address taken");
  }
}

void Parser::parseFunctionProperties(Entity& entity, Global& function) {
  while (true) {
    if (token == Token::AddrSpace) {
      function.space = parseAddressSpace();
    } else if (accept(Token::Align)) {
      function.alignLog2 = parseAlignment();
    } else if (acceptWord("section")) {
      function.section = parseString();
    } else if (token == Token::Word &&
               (text == "prefix" || text == "prologue" || text == "personality" || text == "gc")) {
      fail(location(), "a function's '{}' is not supported", text);
    } else if (!parseFunctionAttribute(&entity.attributes)) {
      return;
    }
  }
}

} // namespace swell
