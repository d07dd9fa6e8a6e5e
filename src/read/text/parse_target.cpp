// Chooses a module's triple, processor, features and code object version, from its IR and from the
// options.
#include "read/text/parser.h"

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
void Parser::setTriple(std::string_view triple, SourceLocation where) {
  std::optional<std::string_view> subArchitecture = subArchitectureOf(triple);
  if (!subArchitecture)
    fail(where, "this module is for '{}'; swell compiles for amdgcn", triple);
  if (triples_.empty())
    module_.triple = triple;
  triples_.push_back({triple, *subArchitecture, where});
}

/// The first function that names a processor gives the module's, and its default features.
void Parser::chooseTarget() {
  Attribute cpu;
  Attribute features;
  for (size_t i = 0; i < definitions_.size() && cpu.value.empty(); ++i) {
    const Entity& entity = entities_[definitions_[i]];
    if (!entity.body)
      continue;
    Attribute own;
    bool isHelper = module_.globals[entity.global].isLocal();
    for (const Attribute& attribute : attributesIn(entity.attributes)) {
      isHelper |= attribute.key == kLibraryAttribute;
      if (attribute.key == "target-cpu")
        cpu = attribute;
      else if (attribute.key == "target-features")
        own = attribute;
    }
    // A helper that was built for no processor names only the features that it needs.
    if (features.value.empty() && (!isHelper || !cpu.value.empty()))
      features = own;
  }
  std::string_view madeFor = cpu.value;
  if (!options_.cpu.empty())
    cpu = {{}, options_.cpu};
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
  Os system = systemOf(module_.triple);
  if (cpu.value.empty() && system == Os::Hsa)
    fail("the IR names no \"target-cpu\"; choose a processor with -mcpu");
  // As in LLVM, the other systems default to the first generation.
  if (cpu.value.empty())
    cpu.value = std::ranges::find_if(processors(), [&](const Processor& processor) {
                  return triples_.empty() ||
                         suitsSubArchitecture(processor, triples_.back().subArchitecture);
                })->name;
  try {
    module_.target = Subtarget(findProcessor(cpu.value.substr(0, cpu.value.find(':'))), system);
    overridingFeatures_ = targetSettings(cpu.value, module_.target.processor) + options_.features;
  } catch (const Error& error) {
    throw Error(error.what(), cpu.location);
  }
  overridingFeatures_.insert(0, settingsInModuleFlags());
  for (const Triple& triple : triples_)
    if (!suitsSubArchitecture(*module_.target.processor, triple.subArchitecture))
      fail(triple.location, "the triple '{}' contradicts the processor {}", triple.text,
           module_.target.processor->name);
  try {
    module_.target.applyFeatures(features.value);
  } catch (const Error& error) {
    if (madeFor.empty() || madeFor == cpu.value)
      throw Error(error.what(), features.location);
    fail("{}, and this IR was made for {}; make it again, giving clang -mcpu={}", error.what(),
         madeFor, cpu.value);
  }
  module_.target.applyFeatures(overridingFeatures_);
}

/// LLVM 23 moved these from each function's features to the module.
std::string Parser::settingsInModuleFlags() {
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

void Parser::chooseCodeObjectVersion() {
  constexpr unsigned kVersionScale = 100;
  const Constant* libraries = findSetting("__oclc_ABI_version");
  std::vector<uint64_t> asked = moduleFlag("amdhsa_code_object_version");
  // Up to LLVM 18 the flag had another name. Up to 17 it was 4 by default, which gives way to
  // device libraries that are set for a later version.
  for (uint64_t version : moduleFlag("amdgpu_code_object_version"))
    asked.push_back(libraries && libraries->bits > version ? 5 * kVersionScale : version);
  if (libraries && asked.empty() && libraries->bits < 5 * kVersionScale)
    asked.push_back(libraries->bits);
  uint64_t version = options_.codeObjectVersion != 0 ? options_.codeObjectVersion
                     : asked.empty()                 ? module_.codeObjectVersion
                                                     : std::ranges::min(asked) / kVersionScale;
  if (version < 4 || version > 6)
    fail("swell does not write code object version {}; use 4, 5 or 6", version);
  module_.codeObjectVersion = version;

  // The hidden arguments moved in version 5. Code that does not read them suits any version.
  // An intrinsic need not be declared, so only the text can say.
  if (libraries)
    asked.push_back(libraries->bits);
  for (uint64_t assumed : asked)
    if ((assumed / kVersionScale < 5) != (version < 5) &&
        sourceText().find("llvm.amdgcn.implicitarg.ptr") != std::string_view::npos)
      fail("this IR reads the hidden arguments where code object version {} has them, so it cannot "
           "be compiled for version {}; make all of it, with its device libraries, for one version",
           assumed / kVersionScale, version);
}

} // namespace swell
