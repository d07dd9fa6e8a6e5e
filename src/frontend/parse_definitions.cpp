// Decides which functions' bodies are read, and gives each its attributes.
#include "frontend/parser.h"

#include "frontend/link.h"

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

  std::vector<Attribute> attributes = attributesOf(entity);
  // The mode for f32 overrides the general one, in whichever order they are written.
  std::partition(attributes.begin(), attributes.end(),
                 [](const Attribute& attribute) { return attribute.key == "denormal-fp-math"; });
  for (auto [key, value, at] : attributes) {
    entity.isFromLibrary |= key == kLibraryAttribute;
    if (key == "target-features") {
      function.target.applyFeatures(value, true);
      function.target.applyFeatures(overridingFeatures_);
    }
    info.alwaysInline |= key == "alwaysinline";
    info.noInline |= key == "noinline";
    applyAttribute(info, key, value, at);
  }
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

} // namespace swell
