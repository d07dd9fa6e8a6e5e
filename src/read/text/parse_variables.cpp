// Global variables and aliases. They are laid out and initialised once all the top level is read.
#include "read/text/parser.h"

#include <algorithm>

namespace swell {
namespace {

bool isUsedList(std::string_view name) {
  // The linker gives the lists of further inputs a suffix.
  return name.starts_with("llvm.used") || name.starts_with("llvm.compiler.used");
}

} // namespace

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
  described.isInterposable = prefix.isInterposable;
  described.isDiscardable = prefix.isDiscardable;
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
    if (!parseFunctionAttribute(nullptr))
      failExpected("an attribute, or the number of a group");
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
        // Addresses wrap.
        global.aliaseeOffset +=
            static_cast<uint64_t>(module_.globals[global.aliasee].aliaseeOffset);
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
