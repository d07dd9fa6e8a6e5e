// Joins emitted functions, kernel descriptors, variables and metadata into one code object.
#include "elf/emit.h"

#include "asm/instruction_printer.h"
#include "elf/assembler/assemble.h"
#include "elf/assembly_writer.h"
#include "elf/debug_sections.h"
#include "elf/elf_builder.h"
#include "elf/placement.h"
#include "mir/module.h"

#include <algorithm>

namespace swell {
namespace {

constexpr uint32_t kNoSymbol = UINT32_MAX;

class ModuleEmitter {
public:
  explicit ModuleEmitter(const Module& module)
      : module_(module), choices_(chooseSections(module)),
        symbolOf_(module.globals.size(), kNoSymbol) {}

  ObjectFile assemble(std::span<const EmittedFunction> functions,
                      std::span<const EmittedKernel> kernels, OutputKind kind) {
    streamer_.setTarget(module_.target, module_.codeObjectVersion);
    auto emit = [&] { emitModule(functions, kernels); };
    if (module_.assembly.empty())
      emit();
    else
      assembleAround(module_, kind, streamer_, emit);
    streamer_.identify("swell " SWELL_VERSION);
    if (kind == OutputKind::Loadable)
      requireDefinitions();
    return std::move(object_);
  }

private:
  struct Place {
    uint32_t section = ObjectSymbol::kUndefined;
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  void emitModule(std::span<const EmittedFunction> functions,
                  std::span<const EmittedKernel> kernels) {
    undefined_ = undefinedReferences(module_, functions);
    for (GlobalId id : undefined_)
      addSymbol(id, STT_NOTYPE, {});
    for (const EmittedFunction& function : functions)
      addFunction(function);
    for (uint32_t section = 0; section < object_.sections.size(); ++section)
      if (object_.sections[section].kind == SectionKind::Text)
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
    if (module_.target.os == Os::Hsa)
      streamer_.addNote(kNoteOwner, kMetadataNote, metadataNote(module_, kernels));
    addDebugSections(debugSections(module_, functions));
  }

  /// As `ld.lld --no-undefined` does, this leaves only weak symbols for the loader to find.
  void requireDefinitions() const {
    for (GlobalId id : undefined_)
      if (const Global& global = module_.globals[id];
          !object_.symbols[symbolOf_[id]].isDefined() &&
          (global.linkage != Linkage::ExternalWeak || !global.isPreemptible()))
        fail(global.location,
             "'{}' is used but not defined; define it, give a library that does with "
             "--link-library, or compile with -c and link later",
             global.name);
  }

  /// Appends `size` bytes, which start with `bytes` and go on with zeros.
  Place place(SectionChoice choice, unsigned alignLog2, std::string_view bytes, uint64_t size) {
    streamer_.switchTo({std::string(choice.name), choice.kind});
    if (streamer_.section().kind != choice.kind)
      fail("module-level assembly gives section '{}' other permissions than the module needs",
           choice.name);
    streamer_.align(uint64_t{1} << alignLog2);
    Place where{streamer_.current(), streamer_.offset(), size};
    bytes = bytes.substr(0, size);
    streamer_.append(bytes);
    streamer_.fill(size - bytes.size());
    return where;
  }

  void endCode(uint32_t section) {
    CodeEnd end = codeEnd(module_.target);
    streamer_.switchTo(section);
    streamer_.align(uint64_t{1} << end.lineLog2, bytesOf(end.word));
    streamer_.fill(end.count * sizeof(uint32_t), bytesOf(end.word));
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
    symbolOf_[id] = streamer_.addSymbol(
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
    streamer_.relocate(where.section, {where.offset + kDescriptorEntryOffset, code,
                                       RelocationType::Relative64, kDescriptorEntryOffset});
    // The descriptor's distance to the code is fixed when linking, so nothing may preempt the code.
    ObjectSymbol& entry = object_.symbols[code];
    ObjectSymbol symbol{entry.name + ".kd", where.section, where.offset,    where.size,
                        STT_OBJECT,         entry.binding, entry.visibility};
    if (entry.visibility == STV_DEFAULT)
      entry.visibility = STV_PROTECTED;
    streamer_.addSymbol(std::move(symbol));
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
    streamer_.relocate(symbol.section, {symbol.offset + offset, symbolOf_[target], type, addend});
  }

  void addRelocations(std::span<const EmittedFunction> functions) {
    for (const EmittedFunction& function : functions)
      for (const auto& [offset, symbol] : function.references)
        relocate(function.global, offset,
                 kRelocationOfSpecifier[static_cast<unsigned>(symbol.relocation)], symbol.global,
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
  void addDebugSections(const std::vector<DebugSection>& sections) {
    if (sections.empty())
      return;
    std::vector<uint32_t> indices;
    for (const DebugSection& section : sections) {
      if (!streamer_.switchTo({std::string(section.name), SectionKind::Debug}))
        fail("both the module and its assembly have a section '{}'", section.name);
      streamer_.append(section.bytes);
      indices.push_back(streamer_.current());
    }
    for (uint32_t section = 0; section < object_.sections.size(); ++section)
      streamer_.sectionSymbol(section);
    for (size_t i = 0; i < sections.size(); ++i) {
      for (auto [offset, function, target, addend] : sections[i].references) {
        if (!function) {
          streamer_.relocate(indices[i], {offset, streamer_.sectionSymbol(indices[target]),
                                          RelocationType::Absolute32});
          continue;
        }
        const ObjectSymbol& code = object_.symbols[symbolOf_[function]];
        streamer_.relocate(indices[i], {offset, streamer_.sectionSymbol(code.section),
                                        RelocationType::Absolute64,
                                        static_cast<int64_t>(code.offset + addend)});
      }
    }
  }

  const Module& module_;
  IndexedVector<GlobalId, SectionChoice> choices_;
  IndexedVector<GlobalId, uint32_t> symbolOf_;
  std::vector<GlobalId> undefined_;
  Streamer streamer_;
  ObjectFile& object_ = streamer_.object;
};

} // namespace

std::string writeModule(const Module& module, std::span<const EmittedFunction> functions,
                        OutputKind kind) {
  bool isHsa = module.target.os == Os::Hsa;
  checkCodeObjectVersion(module.target, module.codeObjectVersion);
  // Only HSA has kernel descriptors and metadata.
  std::vector<EmittedKernel> kernels =
      isHsa ? findKernels(module, functions) : std::vector<EmittedKernel>();
  if (kind == OutputKind::Assembly)
    return writeAssembly(module, functions, kernels);
  ObjectFile object = ModuleEmitter(module).assemble(functions, kernels, kind);
  return kind == OutputKind::Relocatable ? writeRelocatable(object) : writeLoadable(object);
}

} // namespace swell
