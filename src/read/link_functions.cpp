// Gives each function that is needed its attributes and metadata, and has its body read.
#include "read/body_builder.h"
#include "read/linker.h"

#include <algorithm>

namespace swell {
namespace {

/// The name of a type in OpenCL C.
std::string openClName(const IrType* type, bool isSigned) {
  if (type->is(TypeKind::Vector))
    return fmt::format("{}{}", openClName(type->element, isSigned), type->count);
  constexpr std::pair<Type, std::string_view> kIntegers[] = {
      {s8, "char"}, {s16, "short"}, {s32, "int"}, {s64, "long"}};
  for (auto [low, name] : kIntegers)
    if (type->holdsIntegers() && type->low == low)
      return fmt::format("{}{}", isSigned ? "" : "u", name);
  return toString(type);
}

} // namespace

void Linker::defineFunction(Entity& entity) {
  const IrPrototype& prototype = entity.declaration.prototype;
  Global& global = module.globals[entity.global];
  global.function = std::make_unique<Function>(module, entity.global);
  Function& function = *global.function;
  global.isDefined = true;
  global.hasKnownCallers = global.isLocal() && !global.isRetained && function.optimizing();
  if (prototype.isVariadic)
    fail("a variable number of arguments is not supported");
  if (prototype.convention == CallingConvention::Kernel &&
      !prototype.result.type->is(TypeKind::Void))
    fail("a kernel must return void");

  // From here on, globals may be added.
  applyFunctionAttributes(entity, function);
  entity.unit->openBody(entity.symbol, entity.declaration);
  FunctionInfo& info = function.info;
  applyFunctionMetadata(entity, info);
  BodyBuilder builder(*this, *entity.unit, function, prototype);
  if (options.bodies == Bodies::None) {
    builder.beginBlock(builder.addSlot());
    builder.unreachable();
  } else {
    entity.unit->readBody(builder);
  }
  size_t blockCount = function.blocks.size();
  builder.finishBody();
  needReferences(function, function.blocks.size() != blockCount);
  if (info.isKernel())
    describeKernelArguments(info, prototype, function.target.os, {});
}

/// Thousands of functions share a few sets, whose lists of features are slow to read.
void Linker::applyFunctionAttributes(Entity& entity, Function& function) {
  AttributeSet& set = entity.unit->functionAttributes(entity.symbol);
  CallingConvention convention = entity.declaration.prototype.convention;
  if (set.applied && set.applied->info.convention == convention) {
    function.target = set.applied->target;
    function.info = set.applied->info;
    return;
  }
  FunctionInfo& info = function.info;
  info.convention = convention;
  info.mode.ieee = !info.isShader();
  // The graphics stages have no work-groups, so a wave is all that must fit.
  if (info.isShader() && convention != CallingConvention::Compute)
    info.maxFlatWorkGroupSize = function.target.waveSize();
  for (const Attribute& attribute : set.attributes) {
    if (attribute.key == "target-features") {
      at(attribute.location, [&] { function.target.applyFeatures(attribute.value); });
      function.target.applyFeatures(overridingFeatures_);
    } else if (attribute.key == "amdgpu-tg-split" && attribute.value != "false") {
      function.target.applyFeatures("+tgsplit," + overridingFeatures_);
    }
  }
  applyAttributes(info, set.attributes);
  set.applied =
      std::make_unique<AttributeSet::Applied>(AttributeSet::Applied{function.target, info});
}

void Linker::applyFunctionMetadata(Entity& entity, FunctionInfo& info) {
  constexpr uint64_t kMaxWorkGroupSize = 1024;
  Unit& unit = *entity.unit;
  std::vector<IrParameter>& parameters = entity.declaration.prototype.parameters;
  for (auto [kind, node] : entity.declaration.attachments) {
    for (auto [listed, field] : kParameterStrings) {
      if (kind != listed)
        continue;
      MetadataItems items = unit.readNode(node);
      for (size_t i = 0; i < std::min<size_t>(items.size(), parameters.size()); ++i)
        parameters[i].*field = items[i].string.value_or("");
    }
    if (kind == MetadataKind::RequiredSize || kind == MetadataKind::SizeHint) {
      bool isRequired = kind == MetadataKind::RequiredSize;
      MetadataItems items = unit.readNode(node);
      for (size_t i = 0; i < 3; ++i) {
        uint64_t size = items.size() == 3 ? items[i].bits.value_or(0) : 0;
        if (size == 0 || (isRequired && size > kMaxWorkGroupSize))
          fail(unit.locationOf(node), "a work-group size is three numbers from 1 to {}",
               kMaxWorkGroupSize);
        (isRequired ? info.requiredWorkGroupSize : info.workGroupSizeHint)[i] = size;
      }
    } else if (kind == MetadataKind::Debug) {
      lines.add(unit, entity.source().location, node);
    } else if (kind == MetadataKind::VectorTypeHint) {
      if (MetadataItems items = unit.readNode(node);
          items.size() == 2 && items[0].type && items[0].type->low) {
        entity.hintedType = items[0].type;
        entity.isHintSigned = items[1].bits != 0u;
        info.vectorTypeHint = openClName(entity.hintedType, entity.isHintSigned);
      }
    }
  }
}

/// What only unreachable code mentions is not needed.
void Linker::needReferences(const Function& function, bool hasDroppedCode) {
  if (!hasDroppedCode) {
    for (const Symbol& symbol : function.symbols)
      need(*entityOfGlobal_[symbol.global]);
    return;
  }
  IndexedVector<SymbolId, uint8_t> isUsed(function.symbols.size());
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      for (Operand operand : function[id].uses())
        if (operand.isSymbol())
          isUsed[operand.symbol()] = true;
  for (SymbolId id : isUsed.ids())
    if (isUsed[id])
      need(*entityOfGlobal_[function.symbols[id].global]);
}

/// A library's function runs in its caller's denormal mode. Where all that could call it agree on
/// one, it is compiled for that.
void Linker::settleLibraryModes() {
  std::vector<FunctionInfo*> libraries;
  const FunctionInfo* first = nullptr;
  for (const Entity* entity : entityOfGlobal_) {
    Function* function = module.globals[entity->global].function.get();
    if (function && entity->unit->isLibrary)
      libraries.push_back(&function->info);
    else if (function && !first)
      first = &function->info;
    else if (function && function->info.mode != first->mode)
      return;
  }
  for (FunctionInfo* info : libraries)
    if (first && !info->isEntry())
      info->mode = first->mode;
}

/// The runtime rejects a whole object if the metadata lists a kernel whose symbol it cannot find.
/// So each kernel is exported, by its own name or by that of an alias.
void Linker::exportKernels() {
  if (module.target.os != Os::Hsa)
    return;
  auto isKernel = [](const Global& global) {
    return global.function && global.function->info.isKernel();
  };
  auto makeVisible = [](Global& global) {
    if (global.isLocal() || global.visibility == Visibility::Hidden)
      global.visibility = Visibility::Protected;
    if (global.isLocal())
      global.linkage = Linkage::External;
  };
  IndexedVector<GlobalId, uint8_t> hasExportedAlias(module.globals.size());
  for (Global& alias : module.globals) {
    if (!alias.aliasee || !isKernel(module.globals[alias.aliasee]) || alias.isLocal())
      continue;
    if (alias.aliaseeOffset != 0)
      fail(alias.location, "an alias of a kernel must be of its start");
    makeVisible(alias);
    hasExportedAlias[alias.aliasee] = true;
  }
  for (GlobalId id : module.globals.ids())
    if (Global& global = module.globals[id];
        isKernel(global) && !(global.isLocal() && hasExportedAlias[id]))
      makeVisible(global);
}

} // namespace swell
