// Where each global goes.
#include "elf/placement.h"

#include <algorithm>

namespace swell {
namespace {

constexpr unsigned kKernelAlignLog2 = 8;
constexpr unsigned kInstructionAlignLog2 = 2;

/// LDS and scratch are laid out by the compiler, and have no symbols.
bool livesInObject(const Global& global) {
  return global.space != AddressSpace::Local && global.space != AddressSpace::Region &&
         global.space != AddressSpace::Private && global.section != "llvm.metadata";
}

SectionChoice usualSection(const Global& global) {
  if (global.kind == GlobalKind::Function)
    return {".text", SectionKind::Text};
  if (global.isConstant && global.relocations.empty())
    return {".rodata", SectionKind::ReadOnly};
  if (global.isConstant)
    return {".data.rel.ro", SectionKind::ReadOnlyAfterRelocation};
  if (global.relocations.empty() && global.section.empty() &&
      global.data.find_first_not_of('\0') == std::string::npos)
    return {".bss", SectionKind::Zeroed};
  return {".data", SectionKind::Data};
}

} // namespace

IndexedVector<GlobalId, SectionChoice> chooseSections(const Module& module) {
  IndexedVector<GlobalId, SectionChoice> choices(module.globals.size());
  std::vector<SectionChoice> named{{".text", SectionKind::Text},
                                   {".rodata", SectionKind::ReadOnly},
                                   {".note", SectionKind::Note}};
  for (GlobalId id : module.globals.ids()) {
    const Global& global = module.globals[id];
    if (!global.isDefined || global.kind == GlobalKind::Alias || !livesInObject(global))
      continue;
    SectionChoice choice = usualSection(global);
    if (!global.section.empty())
      choice.name = global.section;
    auto other = std::ranges::find(named, choice.name, &SectionChoice::name);
    if (other == named.end())
      named.push_back(choice);
    else if (other->kind != choice.kind)
      fail(global.location,
           "'{}' needs other permissions than the rest of section '{}'; give it "
           "a section of its own",
           global.name, choice.name);
    choices[id] = choice;
  }
  return choices;
}

CodeEnd codeEnd(const Subtarget& target) {
  constexpr uint32_t kCodeEndWord = 0xbf9f0000;
  // Mesa's loader adds its own.
  if (target.os != Os::Hsa && target.os != Os::Pal)
    return {};
  if (target.has(Feature::Gfx90aInsts))
    return {kNopWord, 6, 256};
  if (target.atLeast(Generation::Gfx11))
    return {kCodeEndWord, 7, 96};
  return target.atLeast(Generation::Gfx10) ? CodeEnd{kCodeEndWord, 6, 48} : CodeEnd{};
}

unsigned codeAlignLog2(const Global& global, const FunctionInfo& info) {
  return std::max<unsigned>(global.alignLog2,
                            info.isEntry() ? kKernelAlignLog2 : kInstructionAlignLog2);
}

Symbol resolveAlias(const Module& module, GlobalId id) {
  Symbol symbol{id};
  for (size_t steps = 0; module.globals[symbol.global].kind == GlobalKind::Alias; ++steps) {
    const Global& alias = module.globals[symbol.global];
    if (steps == module.globals.size())
      fail(alias.location, "the alias '{}' leads back to itself", alias.name);
    symbol.global = alias.aliasee;
    symbol.offset += static_cast<uint64_t>(alias.aliaseeOffset);
  }
  return symbol;
}

std::vector<GlobalId> undefinedReferences(const Module& module,
                                          std::span<const EmittedFunction> functions) {
  std::vector<GlobalId> found;
  auto note = [&](GlobalId id) {
    const Global& global = module.globals[id];
    if (!livesInObject(global))
      fail(global.location, "'{}' is not in global memory, so an object cannot hold its address",
           global.name);
    if (!global.isDefined && global.kind != GlobalKind::Alias)
      found.push_back(id);
  };
  for (const EmittedFunction& function : functions)
    for (const EmittedFunction::Reference& reference : function.references)
      note(reference.symbol.global);
  for (const Global& global : module.globals)
    if (livesInObject(global))
      for (const DataRelocation& relocation : global.relocations)
        note(relocation.target);
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

} // namespace swell
