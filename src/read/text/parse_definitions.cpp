// Decides which functions' bodies are read, and gives each its attributes.
#include "read/text/parser.h"

#include <algorithm>

namespace swell {

/// Reads the bodies that the object needs. The others' functions become declarations.
void Parser::finishUsedFunctions() {
  IndexedVector<GlobalId, uint32_t> unread(module_.globals.size(), NameTable::kAbsent);
  size_t unreadCount = 0;
  std::vector<uint32_t> needed;
  for (uint32_t index : definitions_) {
    const Entity& entity = entities_[index];
    if (!entity.body)
      continue;
    Global& global = module_.globals[entity.global];
    global.isDefined = options_.readsUnusedBodies || !global.isLocal() || global.isRetained ||
                       entity.prototype.convention >= CallingConvention::Kernel;
    if (global.isDefined) {
      needed.push_back(index);
    } else {
      unread[entity.global] = index;
      ++unreadCount;
    }
  }
  auto need = [&](GlobalId id) {
    if (unread[id] == NameTable::kAbsent)
      return;
    needed.push_back(std::exchange(unread[id], NameTable::kAbsent));
    module_.globals[id].isDefined = true;
    --unreadCount;
  };
  for (const Global& global : module_.globals) {
    if (global.aliasee)
      need(global.aliasee);
    for (const DataRelocation& relocation : global.relocations)
      need(relocation.target);
  }
  for (size_t i = 0; i < needed.size(); ++i) { // NOLINT(modernize-loop-convert): it grows.
    finishFunction(needed[i]);
    const Function& function = *module_.globals[entities_[needed[i]].global].function;
    if (unreadCount == 0 || function.symbols.size() == 0)
      continue;
    for (const Block& block : function.blocks)
      for (InstId id : block.insts)
        for (Operand operand : function[id].uses())
          if (operand.isSymbol())
            need(function.symbols[operand.symbol()].global);
  }
}

void Parser::finishFunction(uint32_t index) {
  Entity& entity = entities_[index];
  SourceLocation where = entity.firstUse;
  auto owned = std::make_unique<Function>(module_, entity.global);
  Function& function = *owned;
  module_.globals[entity.global].function = std::move(owned);
  Global& global = module_.globals[entity.global];
  global.hasKnownCallers = global.isLocal() && !global.isRetained && function.optimizing();
  FunctionInfo& info = function.info;
  info.convention = entity.prototype.convention;
  info.mode.ieee = !info.isShader();
  // The graphics stages have no work-groups, so a wave is all that must fit.
  if (info.isShader() && info.convention != CallingConvention::Compute)
    info.maxFlatWorkGroupSize = function.target.waveSize();
  if (entity.prototype.isVariadic)
    fail(where, "a variable number of arguments is not supported");
  if (info.isKernel() && !entity.prototype.result.type->is(TypeKind::Void))
    fail(where, "a kernel must return void");

  std::vector<Attribute> attributes = attributesIn(entity.attributes);
  for (const Attribute& attribute : attributes) {
    entity.isFromLibrary |= attribute.key == kLibraryAttribute;
    if (attribute.key == "target-features") {
      try {
        function.target.applyFeatures(attribute.value);
      } catch (const Error& error) {
        throw Error(error.what(), attribute.location);
      }
      function.target.applyFeatures(overridingFeatures_);
    } else if (attribute.key == "amdgpu-tg-split" && attribute.value != "false") {
      function.target.applyFeatures("+tgsplit," + overridingFeatures_);
    }
  }
  applyAttributes(info, attributes);
  applyFunctionMetadata(entity, info);
  constants_.emplace();
  parseBody(index, function);
  // No optimiser has seen a library's function together with its callers.
  constexpr size_t kMaxInlinedFromLibrary = 400;
  info.alwaysInline |= entities_[index].isFromLibrary && !info.noInline && function.optimizing() &&
                       function.instCount() <= kMaxInlinedFromLibrary;
  if (info.isKernel())
    describeKernelArguments(info, entities_[index].prototype, function.target.os, where);
}

/// A library's function runs in its caller's denormal mode. Where all that could call it agree on
/// one, it is compiled for that.
void Parser::settleLibraryModes() {
  std::vector<FunctionInfo*> libraries;
  const FunctionInfo* first = nullptr;
  for (uint32_t index : definitions_) {
    const Entity& entity = entities_[index];
    Function* function = entity.body ? module_.globals[entity.global].function.get() : nullptr;
    if (function && entity.isFromLibrary)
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
void Parser::exportKernels() {
  if (module_.target.os != Os::Hsa)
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
  IndexedVector<GlobalId, uint8_t> hasExportedAlias(module_.globals.size());
  for (Global& alias : module_.globals) {
    if (!alias.aliasee || !isKernel(module_.globals[alias.aliasee]) || alias.isLocal())
      continue;
    if (alias.aliaseeOffset != 0)
      fail(alias.location, "an alias of a kernel must be of its start");
    makeVisible(alias);
    hasExportedAlias[alias.aliasee] = true;
  }
  for (GlobalId id : module_.globals.ids())
    if (Global& global = module_.globals[id];
        isKernel(global) && !(global.isLocal() && hasExportedAlias[id]))
      makeVisible(global);
}

} // namespace swell
