// Chooses a module's triple, processor, features and code object version, from its IR and from the
// options, and reads its named metadata.
#include "read/linker.h"

#include "read/ir_triple.h"

#include <algorithm>

namespace swell {
namespace {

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

/// Linked inputs can each have a triple. The first gives the system, and the processor must suit
/// all.
void Linker::addTriple(std::string_view triple, SourceLocation where) {
  std::optional<std::string_view> subArchitecture = subArchitectureOf(triple);
  if (!subArchitecture)
    fail(where, "this module is for '{}'; swell compiles for amdgcn", triple);
  if (triples_.empty())
    module.triple = triple;
  triples_.push_back({triple, *subArchitecture, where});
}

/// The first function that names a processor gives the module's, and its default features.
void Linker::findTargetAttributes() {
  Unit& first = *units_.front();
  for (MetadataId node : first.namedNodes(kTargetNodes)) {
    if (MetadataItems items = first.readNode(node); items.size() == 2) {
      cpu_ = {{}, items[0].string.value_or(""), first.locationOf(node)};
      features_ = {{}, items[1].string.value_or(""), first.locationOf(node)};
      return;
    }
  }
  for (const auto& unit : units_) {
    if (unit->isLibrary && !options.cpu.empty())
      return;
    for (uint32_t i = 0; i < unit->symbols.size() && cpu_.value.empty(); ++i) {
      const UnitSymbol& symbol = unit->symbols[i];
      if (symbol.kind != GlobalKind::Function || !symbol.isDefinition ||
          symbol.linkage == IrLinkage::AvailableExternally)
        continue;
      Attribute own;
      for (Attribute attribute :
           at(symbol.location, [&] { return std::span(unit->functionAttributes(i).attributes); })) {
        attribute.location = attribute.location ? attribute.location : symbol.location;
        if (attribute.key == "target-cpu")
          cpu_ = attribute;
        else if (attribute.key == "target-features")
          own = attribute;
      }
      // A helper that was built for no processor names only the features that it needs.
      bool isHelper = unit->isLibrary || symbol.linkage == IrLinkage::Internal ||
                      symbol.linkage == IrLinkage::Private;
      if (features_.value.empty() && (!isHelper || !cpu_.value.empty()))
        features_ = own;
    }
  }
}

void Linker::chooseTarget() {
  if (!options.triple.empty())
    addTriple(options.triple, {});
  // A library's triple matters only if it has to be refused, or names a processor.
  for (const auto& unit : units_)
    if (options.triple.empty() && unit->triple &&
        (!unit->isLibrary || (!unit->triple->empty() && subArchitectureOf(*unit->triple) != "")))
      addTriple(*unit->triple, unit->tripleLocation);
  for (const auto& unit : units_)
    if (!unit->isLibrary)
      at(unit->start, [&] { readModuleFlags(*unit); });
  findTargetAttributes();
  Attribute cpu = cpu_;
  std::string_view madeFor = cpu.value;
  if (!options.cpu.empty())
    cpu = {{}, options.cpu};
  std::string implied;
  if (cpu.value.empty()) {
    // One processor is a closer choice than its family.
    for (const Triple& triple : triples_) {
      if (!triple.subArchitecture.empty() && (implied.empty() || implied.ends_with("-generic"))) {
        implied = impliedProcessor(triple.subArchitecture);
        cpu = {{}, implied, triple.location};
      }
    }
  }
  Os system = systemOf(module.triple);
  if (cpu.value.empty() && system == Os::Hsa)
    fail("the IR names no \"target-cpu\"; choose a processor with -mcpu");
  // As in LLVM, the other systems default to the first generation.
  if (cpu.value.empty())
    cpu.value = std::ranges::find_if(processors(), [&](const Processor& processor) {
                  return triples_.empty() ||
                         suitsSubArchitecture(processor, triples_.back().subArchitecture);
                })->name;
  at(cpu.location, [&] {
    module.target = Subtarget(findProcessor(cpu.value.substr(0, cpu.value.find(':'))), system);
    overridingFeatures_ = targetSettings(cpu.value, module.target.processor) + options.features;
  });
  chosenCpu_ = cpu.value;
  overridingFeatures_.insert(0, settingsInModuleFlags());
  for (const Triple& triple : triples_)
    if (!suitsSubArchitecture(*module.target.processor, triple.subArchitecture))
      fail(triple.location, "the triple '{}' contradicts the processor {}", triple.text,
           module.target.processor->name);
  try {
    module.target.applyFeatures(features_.value);
  } catch (const Error& error) {
    if (madeFor.empty() || madeFor == cpu.value)
      throw Error(error.what(), features_.location);
    fail("{}, and this IR was made for {}; make it again, giving clang -mcpu={}", error.what(),
         madeFor, cpu.value);
  }
  module.target.applyFeatures(overridingFeatures_);
}

std::vector<uint64_t> Linker::moduleFlag(std::string_view name) const {
  std::vector<uint64_t> values;
  for (auto [flag, value] : moduleFlags_)
    if (flag == name)
      values.push_back(value);
  return values;
}

void Linker::readModuleFlags(Unit& unit) {
  for (MetadataId flag : unit.namedNodes("llvm.module.flags"))
    if (MetadataItems parts = unit.readNode(flag);
        parts.size() == 3 && parts[1].string && parts[2].bits)
      moduleFlags_.emplace_back(*parts[1].string, *parts[2].bits);
}

/// LLVM 23 moved these from each function's features to the module.
std::string Linker::settingsInModuleFlags() {
  std::string features;
  for (std::string_view name : {"xnack", "sramecc"}) {
    std::vector<uint64_t> values = moduleFlag(fmt::format("amdgpu.{}", name));
    if (values.empty())
      continue;
    if (std::ranges::min(values) != std::ranges::max(values))
      fail("the inputs disagree on the module flag \"amdgpu.{}\"", name);
    features += fmt::format("{}{},", values[0] ? '+' : '-', name);
  }
  return features;
}

void Linker::chooseCodeObjectVersion() {
  constexpr unsigned kVersionScale = 100;
  auto setting = std::ranges::find(module.globals, "__oclc_ABI_version", &Global::name);
  const Constant* libraries = setting == module.globals.end()
                                  ? nullptr
                                  : settingAt(GlobalId(setting - module.globals.begin()));
  std::vector<uint64_t> asked = moduleFlag("amdhsa_code_object_version");
  // Up to LLVM 18 the flag had another name. Up to 17 it was 4 by default, which gives way to
  // device libraries that are set for a later version.
  for (uint64_t version : moduleFlag("amdgpu_code_object_version"))
    asked.push_back(libraries && libraries->bits > version ? 5 * kVersionScale : version);
  if (libraries && asked.empty() && libraries->bits < 5 * kVersionScale)
    asked.push_back(libraries->bits);
  uint64_t version = options.codeObjectVersion != 0 ? options.codeObjectVersion
                     : asked.empty()                ? module.codeObjectVersion
                                                    : std::ranges::min(asked) / kVersionScale;
  if (version < 4 || version > 6)
    fail("swell does not write code object version {}; use 4, 5 or 6", version);
  module.codeObjectVersion = version;

  // The hidden arguments moved in version 5. Code that does not read them suits any version.
  if (libraries)
    asked.push_back(libraries->bits);
  for (uint64_t assumed : asked)
    if ((assumed / kVersionScale < 5) != (version < 5) &&
        intrinsicNumbers_.find("llvm.amdgcn.implicitarg.ptr") != NameTable::kAbsent)
      fail("this IR reads the hidden arguments where code object version {} has them, so it cannot "
           "be compiled for version {}; make all of it, with its device libraries, for one version",
           assumed / kVersionScale, version);
}

void Linker::applyModuleMetadata() {
  chooseCodeObjectVersion();
  for (const auto& unit : units_) {
    at(unit->start, [&] {
      std::vector<MetadataId> versions = unit->namedNodes("opencl.ocl.version");
      if (!versions.empty() && !unit->isLibrary && module.openClVersion.empty())
        if (MetadataItems parts = unit->readNode(versions[0]); parts.size() >= 2)
          for (unsigned i : {0, 1})
            module.openClVersion.push_back(parts[i].bits.value_or(0));
      for (MetadataId format : unit->namedNodes("llvm.printf.fmts"))
        if (MetadataItems parts = unit->readNode(format); !parts.empty() && parts[0].string)
          module.printfFormats.emplace_back(*parts[0].string);
    });
  }
}

} // namespace swell
