// Global variables and aliases: their sizes, initialisers and checks.
#include "read/linker.h"

#include <algorithm>

namespace swell {
namespace {

bool isUsedList(std::string_view name) {
  return name.starts_with("llvm.used") || name.starts_with("llvm.compiler.used");
}

bool isConstructorList(std::string_view name) {
  return name.starts_with("llvm.global_ctors") || name.starts_with("llvm.global_dtors");
}

} // namespace

/// These arrays speak to the compiler, and are not in the object.
bool Linker::isSpecialList(std::string_view name) {
  return name.starts_with("llvm.") && (isUsedList(name) || isConstructorList(name) ||
                                       name.starts_with("llvm.global.annotations"));
}

void Linker::applySpecialList(Entity& entity) {
  const Declaration& declaration = entity.declaration;
  if (!declaration.initializer)
    return;
  if (isConstructorList(entity.source().name) && declaration.valueType->count > 0)
    fail("global constructors and destructors are not supported");
  if (!isUsedList(entity.source().name))
    return;
  const Constant& list = *declaration.initializer;
  for (uint64_t i = 0; list.kind == ConstantKind::Aggregate && i < list.type->partCount(); ++i) {
    const Constant* entry = &list.operands[i];
    while (entry->kind == ConstantKind::Cast)
      entry = entry->operands;
    if (entry->kind == ConstantKind::Address) {
      module.globals[GlobalId(entry->bits)].isRetained = true;
      need(*entityOfGlobal_[GlobalId(entry->bits)]);
    }
  }
}

void Linker::defineAlias(Entity& entity) {
  const Declaration& declaration = entity.declaration;
  Global& global = module.globals[entity.global];
  if (!declaration.initializer->type->is(TypeKind::Pointer))
    fail(declaration.initializer->location, "an alias must be an address");
  StaticValue target = evaluate(*declaration.initializer);
  if (!target.global || !givesDefinition(entity.source()))
    fail("an alias must be the address of a global");
  global.isDefined = true;
  global.aliasee = target.global;
  global.aliaseeOffset = static_cast<int64_t>(target.number);
  if (declaration.valueType->low || declaration.valueType->is(TypeKind::Array))
    global.size = layOut(declaration.valueType, global.location)->size;
  need(*entityOfGlobal_[target.global]);
}

void Linker::defineVariable(Entity& entity) {
  Declaration& declaration = entity.declaration;
  for (auto [kind, node] : declaration.attachments)
    if (kind == MetadataKind::AbsoluteSymbol)
      fail("a variable at an absolute address is not supported");
  if (!givesDefinition(entity.source()))
    declaration.initializer.reset();
  const IrType* type = declaration.valueType;
  if (declaration.initializer || !type->isOpaque)
    layOut(type, {});
  module.globals[entity.global].size = type->size;
  module.globals[entity.global].alignLog2 = declaration.alignLog2.value_or(type->alignLog2);
  if (entity.source().linkage == IrLinkage::Common && declaration.initializer)
    mergeCommons(entity);

  Global& global = module.globals[entity.global];
  global.isConstant = declaration.isConstant;
  global.isDefined = declaration.initializer && global.section != "llvm.metadata";
  if (!global.isDefined)
    return;
  if (global.space == AddressSpace::Local) {
    if (declaration.initializer->kind != ConstantKind::Undefined)
      fail(declaration.initializer->location, "LDS cannot be initialised; write 'poison'");
  } else if (pointerBits(global.space) != 64 && global.space != AddressSpace::Constant32Bit) {
    fail("a variable cannot be in address space {}", static_cast<unsigned>(global.space));
  } else {
    setInitializer(global, *declaration.initializer);
  }
  for (const DataRelocation& relocation : global.relocations)
    need(*entityOfGlobal_[relocation.target]);
}

/// A common variable is as large, and as aligned, as any of its definitions.
void Linker::mergeCommons(Entity& entity) {
  for (Place other : shared_[sharedNumbers_.find(entity.source().name)].otherCommons) {
    at(other.source().location, [&] {
      if (other.source().kind != GlobalKind::Variable)
        fail("only a variable can be common");
      Declaration declaration;
      other.unit->readDeclaration(other.symbol, declaration);
      const IrType* type = layOut(declaration.valueType, {});
      Global& global = module.globals[entity.global];
      global.size = std::max(global.size, type->size);
      global.alignLog2 =
          std::max(global.alignLog2, declaration.alignLog2.value_or(type->alignLog2));
    });
  }
}

/// Points each alias straight at a variable or function.
void Linker::finishAliases() {
  for (Global& global : module.globals) {
    if (global.aliasee) {
      for (unsigned steps = 0; module.globals[global.aliasee].aliasee; ++steps) {
        if (steps > kMaxNesting)
          fail(global.location, "this alias leads back to itself, or through too many others");
        // Addresses wrap.
        global.aliaseeOffset += static_cast<uint64_t>(module.globals[global.aliasee].aliaseeOffset);
        global.aliasee = module.globals[global.aliasee].aliasee;
      }
      const Global& aliasee = module.globals[global.aliasee];
      if (!aliasee.isDefined || aliasee.space == AddressSpace::Local)
        fail(global.location, "an alias must be of something defined here, and not in LDS");
    }
    for (const DataRelocation& relocation : global.relocations)
      if (module.globals[relocation.target].space == AddressSpace::Local)
        fail(global.location, "an initialiser cannot hold the address of an LDS variable");
  }
}

const Constant* Linker::settingAt(GlobalId global) {
  Entity& entity = *entityOfGlobal_[global];
  if (!module.globals[global].name.starts_with("__oclc_"))
    return nullptr;
  declare(entity);
  const std::optional<Constant>& value = entity.declaration.initializer;
  bool isSettled = value && value->kind == ConstantKind::Bits && entity.declaration.isConstant &&
                   !module.globals[global].isInterposable;
  return isSettled ? &*value : nullptr;
}

} // namespace swell
