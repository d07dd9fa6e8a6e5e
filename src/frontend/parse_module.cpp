// The top level of a module: variables, aliases, function headers and attribute groups.
#include "frontend/parser.h"

#include <algorithm>

namespace swell {
namespace {

bool isUsedList(std::string_view name) {
  // The linker gives the lists of further inputs a suffix.
  return name.starts_with("llvm.used") || name.starts_with("llvm.compiler.used");
}

std::string_view checkedTriple(std::string_view triple, SourceLocation where) {
  if (triple.substr(0, triple.find('-')) != "amdgcn")
    fail(where, "this module is for '{}'; swell compiles for amdgcn", triple);
  return triple;
}

Os systemOf(std::string_view triple) {
  constexpr std::pair<std::string_view, Os> kSystems[] = {
      {"-amdhsa", Os::Hsa}, {"-amdpal", Os::Pal}, {"-mesa3d", Os::Mesa}};
  for (auto [name, system] : kSystems)
    if (triple.find(name) != std::string_view::npos)
      return system;
  return Os::None;
}

/// The settings of a target ID such as `gfx90a:xnack-`, as -mattr would give them.
std::string targetSettings(std::string_view id, const Processor* processor) {
  std::string_view rest = id.substr(std::min(id.size(), id.find(':')));
  std::string features;
  while (!rest.empty()) {
    std::string_view setting = rest.substr(1, rest.find(':', 1) - 1);
    rest.remove_prefix(setting.size() + 1);
    std::string_view name = setting.substr(0, setting.size() - 1);
    if ((name != "xnack" && name != "sramecc") ||
        (!setting.ends_with('+') && !setting.ends_with('-')))
      fail("a target ID takes xnack+, xnack-, sramecc+ and sramecc-, not '{}'", setting);
    if (!processor->features.has(name == "xnack" ? Feature::Xnack : Feature::SramEcc))
      fail("{} has no '{}' setting", processor->name, name);
    if (features.find(name) != std::string::npos)
      fail("the target ID '{}' gives '{}' twice", id, name);
    features += fmt::format("{}{},", setting.back(), name);
  }
  return features;
}

} // namespace

void Parser::parseModule() {
  module_.optimizationLevel = options_.optimizationLevel;
  if (!options_.triple.empty())
    module_.triple = checkedTriple(options_.triple, {});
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
    if (isTriple && options_.triple.empty())
      module_.triple = checkedTriple(value, where);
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

void Parser::parseVariable() {
  Name name = takeName();
  expect(Token::Equals, "'='");
  Prefix prefix = parsePrefix();
  if (!acceptWord("unnamed_addr"))
    acceptWord("local_unnamed_addr");
  AddressSpace space = parseAddressSpace();
  bool isSetOutside = acceptWord("externally_initialized");
  bool isAlias = acceptWord("alias");
  bool isConstant = !isAlias && acceptWord("constant");
  if (!isAlias && !isConstant && !acceptWord("global"))
    failExpected("'global', 'constant' or 'alias'");

  uint32_t index = findEntity(name);
  const IrType* type = parseType();
  std::optional<Constant> initializer;
  if (isAlias) {
    expectComma();
    // An expression here has no type written before it.
    if (token == Token::GetElementPtr || token == Token::Cast) {
      initializer = Constant{.location = location()};
      parseExpression(*initializer);
    } else {
      initializer = parseTypedConstant();
    }
    const IrType* pointer = initializer->type;
    if (!pointer->is(TypeKind::Pointer))
      fail(initializer->location, "an alias must be an address");
    space = pointer->low.addressSpace();
  } else if (!prefix.isExternal) {
    initializer = parseConstant(type);
  }
  if (prefix.isCommon && !entities_[index].commonTypes.empty())
    return mergeCommon(entities_[index], type);
  Entity& entity = declare(index, name, space);
  entity.valueType = type;
  entity.isInterposable = prefix.isInterposable;
  if (prefix.isCommon)
    entity.commonTypes.push_back(type);
  if (!prefix.isDefinedElsewhere)
    entity.initializer = initializer;

  Global described;
  described.kind = isAlias ? GlobalKind::Alias : GlobalKind::Variable;
  described.name = name.text;
  described.linkage = prefix.linkage;
  described.visibility = prefix.visibility;
  described.space = space;
  described.isDefined = entity.initializer.has_value();
  described.isConstant = isConstant && !isSetOutside;
  described.location = name.location;
  parseVariableProperties(entity, described);
  if (name.text.starts_with("llvm.global_ctors") || name.text.starts_with("llvm.global_dtors")) {
    if (type->count > 0)
      fail(name.location, "global constructors and destructors are not supported");
  } else if (!isUsedList(name.text) && !name.text.starts_with("llvm.global.annotations")) {
    GlobalId global = globalOf(entity);
    module_.globals[global] = std::move(described);
  }
}

/// The linker keeps every definition of a common variable, since it does not know their sizes.
void Parser::mergeCommon(Entity& entity, const IrType* type) {
  std::optional<uint8_t> alignLog2 = entity.alignLog2;
  Global ignored;
  parseVariableProperties(entity, ignored);
  entity.alignLog2 = std::max(entity.alignLog2, alignLog2);
  entity.commonTypes.push_back(type);
}

void Parser::parseVariableProperties(Entity& entity, Global& variable) {
  while (accept(Token::Comma)) {
    if (accept(Token::Align)) {
      entity.alignLog2 = parseAlignment();
    } else if (token == Token::MetadataName) {
      if (text == "absolute_symbol")
        fail(location(), "a variable at an absolute address is not supported");
      std::string_view kind = takeName().text;
      entity.attachments.push_back({kind, skipMetadata()});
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
  while (token == Token::AttributeName || token == Token::String)
    parseFunctionAttribute(nullptr);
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
    parameterNames.push_back(token == Token::LocalName ? takeName() : Name());
    if (parameterNames.back().number == kNotNumbered)
      parameter.name = parameterNames.back().text;
  }
  expect(Token::RightParen, "')'");

  Global described;
  described.kind = GlobalKind::Function;
  described.name = name.text;
  described.linkage = prefix.linkage;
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

void Parser::parseAttributeGroup() {
  next();
  uint32_t& index = groupNumbers_[text];
  expect(Token::AttributeName, "'#' and a number");
  if (index == NameTable::kAbsent) {
    index = groups_.size();
    groups_.emplace_back();
  }
  expect(Token::Equals, "'='");
  expect(Token::LeftBrace, "'{'");
  while (token != Token::RightBrace) {
    if (accept(Token::Align)) {
      accept(Token::Equals);
      parseAlignment();
    } else if (!parseFunctionAttribute(&groups_[index])) {
      failExpected("an attribute or '}'");
    }
  }
  next();
}

std::vector<Parser::Attribute> Parser::attributesOf(const Entity& entity) const {
  std::vector<Attribute> all = entity.attributes.attributes;
  // As in LLVM, a group that is never defined is empty.
  for (const Name& group : entity.attributes.groups)
    if (uint32_t index = groupNumbers_.find(group.text); index != NameTable::kAbsent)
      all.insert(all.end(), groups_[index].attributes.begin(), groups_[index].attributes.end());
  return all;
}

/// The first function that names a processor gives the module's, and its default features.
void Parser::chooseTarget() {
  Attribute cpu;
  std::string_view features;
  for (size_t i = 0; i < definitions_.size() && cpu.value.empty(); ++i) {
    if (!entities_[definitions_[i]].body)
      continue;
    for (const Attribute& attribute : attributesOf(entities_[definitions_[i]])) {
      if (attribute.key == "target-cpu")
        cpu = attribute;
      else if (attribute.key == "target-features" && features.empty())
        features = attribute.value;
    }
  }
  if (!options_.cpu.empty())
    cpu = {{}, options_.cpu};
  Os system = systemOf(module_.triple);
  if (cpu.value.empty() && system == Os::Hsa)
    fail("the IR names no \"target-cpu\"; choose a processor with -mcpu");
  // As in LLVM, the other systems default to the first generation.
  if (cpu.value.empty())
    cpu.value = processors().front().name;
  try {
    module_.target = Subtarget(findProcessor(cpu.value.substr(0, cpu.value.find(':'))), system);
    overridingFeatures_ = targetSettings(cpu.value, module_.target.processor) + options_.features;
  } catch (const Error& error) {
    throw Error(error.what(), cpu.location);
  }
  module_.target.applyFeatures(features, true);
  module_.target.applyFeatures(overridingFeatures_);
}

void Parser::finishVariable(Entity& entity) {
  if (isUsedList(entity.name) && entity.initializer) {
    const Constant& list = *entity.initializer;
    for (uint64_t i = 0; list.kind == ConstantKind::Aggregate && i < list.type->partCount(); ++i) {
      const Constant* entry = &list.operands[i];
      while (entry->kind == ConstantKind::Cast)
        entry = entry->operands;
      if (entry->kind == ConstantKind::Address)
        module_.globals[GlobalId(entry->bits)].isRetained = true;
    }
  }
  if (!entity.global)
    return;
  Global& global = module_.globals[entity.global];
  if (global.kind == GlobalKind::Alias) {
    StaticValue target = entity.initializer ? evaluate(*entity.initializer) : StaticValue();
    if (!target.global)
      fail(global.location, "an alias must be the address of a global");
    global.aliasee = target.global;
    global.aliaseeOffset = static_cast<int64_t>(target.number);
    global.size = entity.valueType->low || entity.valueType->is(TypeKind::Array)
                      ? layOut(entity.valueType, global.location)->size
                      : 0;
    return;
  }
  if (entity.initializer || !entity.valueType->isOpaque)
    global.size = layOut(entity.valueType, global.location)->size;
  global.alignLog2 = entity.alignLog2.value_or(entity.valueType->alignLog2);
  for (const IrType* type : std::span(entity.commonTypes).subspan(!entity.commonTypes.empty())) {
    global.size = std::max(global.size, layOut(type, global.location)->size);
    global.alignLog2 = std::max(global.alignLog2, type->alignLog2);
  }
  if (global.section == "llvm.metadata")
    global.isDefined = false;
  if (!global.isDefined)
    return;
  if (global.space == AddressSpace::Local) {
    if (entity.initializer->kind != ConstantKind::Undefined)
      fail(entity.initializer->location, "LDS cannot be initialised; write 'poison'");
  } else if (pointerBits(global.space) != 64 && global.space != AddressSpace::Constant32Bit) {
    fail(global.location, "a variable cannot be in address space {}",
         static_cast<unsigned>(global.space));
  } else {
    setInitializer(global, *entity.initializer);
  }
}

/// Points each alias straight at a variable or function.
void Parser::finishAliases() {
  for (Global& global : module_.globals) {
    if (global.kind == GlobalKind::Alias) {
      for (unsigned steps = 0; module_.globals[global.aliasee].kind == GlobalKind::Alias; ++steps) {
        if (steps > kMaxNesting)
          fail(global.location, "this alias leads back to itself, or through too many others");
        global.aliaseeOffset += module_.globals[global.aliasee].aliaseeOffset;
        global.aliasee = module_.globals[global.aliasee].aliasee;
      }
      const Global& aliasee = module_.globals[global.aliasee];
      if (!aliasee.isDefined || aliasee.space == AddressSpace::Local)
        fail(global.location, "an alias must be of something defined here, and not in LDS");
    }
    for (const DataRelocation& relocation : global.relocations)
      if (module_.globals[relocation.target].space == AddressSpace::Local)
        fail(global.location, "an initialiser cannot hold the address of an LDS variable");
  }
}

} // namespace swell
