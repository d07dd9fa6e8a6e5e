// Joins emitted functions, kernel descriptors, variables and metadata into one code object.
#include "elf/emit.h"

#include "asm/instruction_printer.h"
#include "elf/assembly_writer.h"
#include "elf/debug_sections.h"
#include "elf/elf_builder.h"
#include "elf/placement.h"
#include "mir/module.h"

#include <algorithm>

namespace swell {
namespace {

constexpr uint32_t kNoSymbol = UINT32_MAX;
/// What an object may hold besides zeroed data. Code reaches data with 64-bit offsets, so this
/// guards only the compiler's own memory.
constexpr uint64_t kMaxSectionBytes = uint64_t{1} << 31;

// By Relocation.
constexpr RelocationType kRelocationTypes[] = {
    RelocationType::Absolute32,       RelocationType::Absolute32Low,
    RelocationType::Absolute32High,   RelocationType::Relative32Low,
    RelocationType::Relative32High,   RelocationType::GotRelative32Low,
    RelocationType::GotRelative32High};

// By Os.
constexpr uint8_t kOsAbis[] = {64, 65, 66, 0};

uint32_t elfFlags(const Subtarget& target) {
  constexpr uint32_t kGenericVersion = 1 << 24;
  uint32_t flags = target.processor->elfMachine;
  // Only HSA tells "any" from "on". Setting has the values of its two fields.
  if (target.os != Os::Hsa)
    return flags | uint32_t{target.has(Feature::Xnack)} << 8 |
           uint32_t{target.has(Feature::SramEcc)} << 9;
  return flags | static_cast<uint32_t>(target.xnack) << 8 |
         static_cast<uint32_t>(target.sramEcc) << 10 |
         (target.has(Feature::GenericTarget) ? kGenericVersion : 0);
}

class ObjectAssembler {
public:
  explicit ObjectAssembler(const Module& module)
      : module_(module), choices_(chooseSections(module)),
        symbolOf_(module.globals.size(), kNoSymbol) {}

  ObjectFile assemble(std::span<const EmittedFunction> functions,
                      std::span<const EmittedKernel> kernels) {
    bool isHsa = module_.target.os == Os::Hsa;
    object_.flags = elfFlags(module_.target);
    object_.osAbi = kOsAbis[static_cast<unsigned>(module_.target.os)];
    object_.abiVersion =
        isHsa ? module_.codeObjectVersion - 2 : 0; // ELFABIVERSION_AMDGPU_HSA_V2 is 0.
    for (GlobalId id : undefinedReferences(module_, functions))
      addSymbol(id, STT_NOTYPE, {});
    for (const EmittedFunction& function : functions)
      addFunction(function);
    for (ObjectSection& section : object_.sections)
      endCode(section);
    for (const EmittedKernel& kernel : kernels) {
      if (symbolOf_[kernel.symbol] == kNoSymbol)
        addAlias(kernel.symbol);
      addDescriptor(kernel);
    }
    for (GlobalId id : module_.globals.ids())
      if (module_.globals[id].kind == GlobalKind::Variable && !choices_[id].name.empty())
        addVariable(id);
    for (GlobalId id : module_.globals.ids())
      if (module_.globals[id].kind == GlobalKind::Alias && symbolOf_[id] == kNoSymbol)
        addAlias(id);
    addRelocations(functions);
    if (isHsa) {
      std::string note = metadataNote(module_, kernels);
      place({".note", SectionKind::Note}, 2, note, note.size());
    }
    addDebugSections(debugSections(module_, functions));
    return std::move(object_);
  }

private:
  struct Place {
    uint32_t section = ObjectSymbol::kUndefined;
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  static void padCode(ObjectSection& section, uint64_t size, uint32_t word) {
    while (section.bytes.size() < size)
      section.bytes += bytesOf(word);
    section.size = size;
  }

  /// Appends `size` bytes, which start with `bytes` and go on with zeros.
  Place place(SectionChoice choice, unsigned alignLog2, std::string_view bytes, uint64_t size) {
    auto found = std::ranges::find(object_.sections, choice.name, &ObjectSection::name);
    uint32_t index = found - object_.sections.begin();
    if (found == object_.sections.end())
      object_.sections.push_back({std::string(choice.name), choice.kind});
    ObjectSection& section = object_.sections[index];
    uint64_t alignment = uint64_t{1} << alignLog2;
    uint64_t offset = alignUp(section.size, alignment);
    section.alignment = std::max(section.alignment, alignment);
    bool isStored = choice.kind != SectionKind::Zeroed;
    if (alignment >= kMaxSectionBytes || (isStored && offset + size > kMaxSectionBytes))
      fail("section '{}' would take more than 2 GiB", choice.name);
    if (choice.kind == SectionKind::Text)
      padCode(section, offset, kNopWord);
    if (isStored) {
      section.bytes.resize(offset);
      section.bytes += bytes;
      section.bytes.resize(offset + size);
    }
    section.size = offset + size;
    return {index, offset, size};
  }

  void endCode(ObjectSection& section) const {
    CodeEnd end = codeEnd(module_.target);
    uint64_t line = uint64_t{1} << end.lineLog2;
    section.alignment = std::max(section.alignment, line);
    padCode(section, alignUp(section.size, line) + end.count * sizeof(uint32_t), end.word);
  }

  void addSymbol(GlobalId id, uint8_t type, Place where) {
    constexpr uint8_t kVisibilities[] = {STV_DEFAULT, STV_HIDDEN, STV_PROTECTED};
    const Global& global = module_.globals[id];
    uint8_t binding = global.linkage == Linkage::External ? STB_GLOBAL : STB_WEAK;
    uint8_t visibility = kVisibilities[static_cast<unsigned>(global.visibility)];
    if (global.isLocal()) {
      binding = STB_LOCAL;
      visibility = STV_DEFAULT;
    }
    symbolOf_[id] = object_.symbols.size();
    object_.symbols.push_back(
        {symbolName(global), where.section, where.offset, where.size, type, binding, visibility});
  }

  void addFunction(const EmittedFunction& function) {
    std::string_view code = bytesOf(function.code);
    unsigned alignLog2 = codeAlignLog2(module_.globals[function.global], function.info);
    addSymbol(function.global, STT_FUNC,
              place(choices_[function.global], alignLog2, code, code.size()));
  }

  void addDescriptor(const EmittedKernel& kernel) {
    KernelDescriptor descriptor = encodeDescriptor(*kernel.function, kernel.resources);
    Place where = place({".rodata", SectionKind::ReadOnly}, kDescriptorAlignLog2,
                        bytesOf(descriptor), sizeof descriptor);
    uint32_t code = symbolOf_[kernel.symbol];
    object_.sections[where.section].relocations.push_back({where.offset + kDescriptorEntryOffset,
                                                           code, RelocationType::Relative64,
                                                           kDescriptorEntryOffset});
    // The descriptor's distance to the code is fixed when linking, so nothing may preempt the code.
    ObjectSymbol& entry = object_.symbols[code];
    ObjectSymbol symbol{entry.name + ".kd", where.section, where.offset,    where.size,
                        STT_OBJECT,         entry.binding, entry.visibility};
    if (entry.visibility == STV_DEFAULT)
      entry.visibility = STV_PROTECTED;
    object_.symbols.push_back(std::move(symbol));
  }

  void addVariable(GlobalId id) {
    const Global& global = module_.globals[id];
    addSymbol(id, STT_OBJECT, place(choices_[id], global.alignLog2, global.data, global.size));
  }

  void addAlias(GlobalId id) {
    Symbol target = resolveAlias(module_, id);
    if (choices_[target.global].name.empty())
      return;
    const ObjectSymbol& aliasee = object_.symbols[symbolOf_[target.global]];
    addSymbol(id, aliasee.type, {aliasee.section, aliasee.offset + target.offset, aliasee.size});
  }

  void relocate(GlobalId owner, uint64_t offset, RelocationType type, GlobalId target,
                int64_t addend) {
    if (symbolOf_[target] == kNoSymbol)
      fail(module_.globals[owner].location, "'{}' refers to '{}', which has no address",
           module_.globals[owner].name, module_.globals[target].name);
    const ObjectSymbol& symbol = object_.symbols[symbolOf_[owner]];
    object_.sections[symbol.section].relocations.push_back(
        {symbol.offset + offset, symbolOf_[target], type, addend});
  }

  void addRelocations(std::span<const EmittedFunction> functions) {
    for (const EmittedFunction& function : functions)
      for (const auto& [offset, symbol] : function.references)
        relocate(function.global, offset,
                 kRelocationTypes[static_cast<unsigned>(symbol.relocation)], symbol.global,
                 symbol.offset);
    for (GlobalId id : module_.globals.ids()) {
      if (choices_[id].name.empty())
        continue;
      for (const DataRelocation& relocation : module_.globals[id].relocations) {
        bool isWhole = relocation.bytes == sizeof(uint64_t);
        relocate(id, relocation.offset,
                 isWhole ? RelocationType::Absolute64 : RelocationType::Absolute32,
                 relocation.target, relocation.addend);
      }
    }
  }

  /// References are to sections' own symbols, since another object can take a function's name.
  void addDebugSections(std::vector<DebugSection> sections) {
    if (sections.empty())
      return;
    uint32_t firstSection = object_.sections.size();
    uint32_t firstSymbol = object_.symbols.size();
    for (uint32_t i = 0; i < firstSection + sections.size(); ++i)
      object_.symbols.push_back({"", i, 0, 0, STT_SECTION, STB_LOCAL});
    for (DebugSection& section : sections) {
      std::vector<ObjectRelocation> relocations;
      for (auto [offset, function, target, addend] : section.references) {
        if (!function) {
          relocations.push_back(
              {offset, firstSymbol + firstSection + target, RelocationType::Absolute32});
          continue;
        }
        const ObjectSymbol& code = object_.symbols[symbolOf_[function]];
        relocations.push_back({offset, firstSymbol + code.section, RelocationType::Absolute64,
                               static_cast<int64_t>(code.offset + addend)});
      }
      object_.sections.push_back({std::string(section.name), SectionKind::Debug, 1,
                                  section.bytes.size(), std::move(section.bytes),
                                  std::move(relocations)});
    }
  }

  const Module& module_;
  IndexedVector<GlobalId, SectionChoice> choices_;
  IndexedVector<GlobalId, uint32_t> symbolOf_;
  ObjectFile object_;
};

/// As `ld.lld --no-undefined` does, this leaves only weak symbols for the loader to find.
void requireDefinitions(const Module& module, std::span<const EmittedFunction> functions) {
  for (GlobalId id : undefinedReferences(module, functions))
    if (const Global& global = module.globals[id];
        global.linkage != Linkage::ExternalWeak || !global.isPreemptible())
      fail(global.location,
           "'{}' is used but not defined; define it, give a library that does with "
           "--link-library, or compile with -c and link later",
           global.name);
}

} // namespace

std::string writeModule(const Module& module, std::span<const EmittedFunction> functions,
                        OutputKind kind) {
  bool isHsa = module.target.os == Os::Hsa;
  if (isHsa && module.target.has(Feature::GenericTarget) && module.codeObjectVersion < 6)
    fail("{} needs code object version 6", module.target.processor->name);
  // Only HSA has kernel descriptors and metadata.
  std::vector<EmittedKernel> kernels =
      isHsa ? findKernels(module, functions) : std::vector<EmittedKernel>();
  if (kind == OutputKind::Assembly)
    return writeAssembly(module, functions, kernels);
  if (kind == OutputKind::Loadable)
    requireDefinitions(module, functions);
  ObjectFile object = ObjectAssembler(module).assemble(functions, kernels);
  return kind == OutputKind::Relocatable ? writeRelocatable(object) : writeLoadable(object);
}

} // namespace swell
