// A whole module as assembly text, from which llvm-mc makes the sections of our own object.
#include "elf/assembly_writer.h"

#include "asm/instruction_printer.h"
#include "elf/debug_sections.h"
#include "elf/placement.h"
#include "mir/module.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

namespace swell {
namespace {

constexpr size_t kBytesPerLine = 16;

class AssemblyWriter {
public:
  explicit AssemblyWriter(const Module& module)
      : module_(module), sections_(chooseSections(module)) {}

  std::string write(std::span<const EmittedFunction> functions,
                    std::span<const EmittedKernel> kernels) {
    bool isHsa = module_.target.os == Os::Hsa;
    if (isHsa) {
      line("\t.amdgcn_target \"{}\"", targetId(module_.target));
      line("\t.amdhsa_code_object_version {}", module_.codeObjectVersion);
    }
    if (!module_.assembly.empty())
      line("\t.text\n{}", module_.assembly);
    if (const LineTable* table = lineTableOf(functions))
      for (size_t i = 0; i < table->files.size(); ++i)
        line("\t.file {} {} {}", i + 1, stringLiteral(table->files[i].directory),
             stringLiteral(table->files[i].name));
    CodeEnd end = codeEnd(module_.target);
    for (GlobalId id : undefinedReferences(module_, functions))
      declare(module_.globals[id]);
    std::vector<std::string_view> codeSections;
    for (const EmittedFunction& function : functions) {
      writeFunction(function);
      if (end.count != 0 && std::ranges::find(codeSections, current_) == codeSections.end())
        codeSections.push_back(current_);
    }
    for (std::string_view name : codeSections) {
      switchTo({name, SectionKind::Text});
      line("\t.p2alignl {}, {:#x}", end.lineLog2, end.word);
      line("\t.fill {}, 4, {:#x}", end.count, end.word);
    }
    for (const EmittedKernel& kernel : kernels)
      writeDescriptor(kernel);
    for (GlobalId id : module_.globals.ids()) {
      const Global& global = module_.globals[id];
      if (global.kind == GlobalKind::Variable && !sections_[id].name.empty())
        writeVariable(id);
      else if (global.kind == GlobalKind::Alias)
        writeAlias(id);
    }
    writeDebugSections(debugSections(module_, functions));
    line("\n\t.section \".note.GNU-stack\",\"\",@progbits");
    if (isHsa)
      line("\t.amdgpu_metadata\n{}\t.end_amdgpu_metadata", metadataYaml(module_, kernels));
    return std::move(out_);
  }

private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::vformat_to(std::back_inserter(out_), format, fmt::make_format_args(args...));
    out_ += '\n';
  }

  static std::string quoted(std::string_view name) {
    std::string text;
    printSymbolName(text, name);
    return text;
  }

  void writeDebugSections(std::span<const DebugSection> sections) {
    for (const DebugSection& section : sections) {
      line("\n\t.section {},\"\",@progbits\n.L{}:", section.name, section.name);
      if (&section == &sections[kLineSection])
        continue;
      uint64_t done = 0;
      for (auto [offset, function, target, addend] : section.references) {
        writeBytes(section.bytes, done, offset);
        if (function)
          line("\t.quad {}+{}", quoted(symbolName(module_.globals[function])), addend);
        else
          line("\t.long .L{}", sections[target].name);
        done = offset + (function ? sizeof(uint64_t) : sizeof(uint32_t));
      }
      writeBytes(section.bytes, done, section.bytes.size());
    }
  }

  void switchTo(SectionChoice section) {
    out_ += '\n';
    if (std::exchange(current_, section.name) == section.name)
      return;
    std::string_view permissions = section.kind == SectionKind::Text       ? "ax"
                                   : section.kind == SectionKind::ReadOnly ? "a"
                                                                           : "aw";
    line("\t.section {},\"{}\",@{}", quoted(section.name), permissions,
         section.kind == SectionKind::Zeroed ? "nobits" : "progbits");
  }

  /// Writes a symbol's binding and visibility, and returns its spelling.
  std::string declare(const Global& global) {
    std::string name = quoted(symbolName(global));
    if (global.isLocal())
      return name;
    line("\t{} {}", global.linkage == Linkage::External ? ".globl" : ".weak", name);
    if (global.visibility != Visibility::Default)
      line("\t{} {}", global.visibility == Visibility::Hidden ? ".hidden" : ".protected", name);
    return name;
  }

  void writeFunction(const EmittedFunction& function) {
    const Global& global = module_.globals[function.global];
    switchTo(sections_[function.global]);
    std::string name = declare(global);
    line("\t.p2align {}", codeAlignLog2(global, function.info));
    line("\t.type {},@function\n{}:", name, name);
    out_ += function.text;
    line("\t.size {}, .-{}", name, name);
  }

  void writeDescriptor(const EmittedKernel& kernel) {
    switchTo({".rodata", SectionKind::ReadOnly});
    line("\t.p2align {}, 0", kDescriptorAlignLog2);
    line("\t.amdhsa_kernel {}", quoted(symbolName(module_.globals[kernel.symbol])));
    printDescriptor(out_, *kernel.function, kernel.resources);
    line("\t.end_amdhsa_kernel");
  }

  void writeBytes(std::string_view data, uint64_t from, uint64_t to) {
    uint64_t given = std::clamp<uint64_t>(data.size(), from, to);
    for (uint64_t start = from; start < given; start += kBytesPerLine) {
      const char* separator = "\t.byte ";
      for (uint64_t i = start; i < std::min(start + kBytesPerLine, given); ++i)
        out_ += fmt::format("{}{}", std::exchange(separator, ", "), static_cast<uint8_t>(data[i]));
      out_ += '\n';
    }
    if (given < to)
      line("\t.zero {}", to - given);
  }

  void writeVariable(GlobalId id) {
    const Global& global = module_.globals[id];
    switchTo(sections_[id]);
    std::string name = declare(global);
    line("\t.p2align {}, 0", global.alignLog2);
    line("\t.type {},@object\n{}:", name, name);
    std::vector<DataRelocation> relocations = global.relocations;
    std::ranges::sort(relocations, {}, &DataRelocation::offset);
    uint64_t done = 0;
    for (const DataRelocation& relocation : relocations) {
      writeBytes(global.data, done, relocation.offset);
      out_ += relocation.bytes == sizeof(uint64_t) ? "\t.quad " : "\t.long ";
      printSymbol(out_, module_, {relocation.target, Relocation::None, relocation.addend});
      out_ += '\n';
      done = relocation.offset + relocation.bytes;
    }
    if (sections_[id].kind == SectionKind::Zeroed)
      line("\t.zero {}", global.size);
    else
      writeBytes(global.data, done, global.size);
    line("\t.size {}, {}", name, global.size);
  }

  void writeAlias(GlobalId id) {
    Symbol target = resolveAlias(module_, id);
    if (sections_[target.global].name.empty())
      return;
    std::string name = declare(module_.globals[id]);
    out_ += fmt::format("\t.set {}, ", name);
    printSymbol(out_, module_, target);
    out_ += '\n';
  }

  const Module& module_;
  IndexedVector<GlobalId, SectionChoice> sections_;
  std::string out_;
  std::string_view current_;
};

} // namespace

std::string writeAssembly(const Module& module, std::span<const EmittedFunction> functions,
                          std::span<const EmittedKernel> kernels) {
  return AssemblyWriter(module).write(functions, kernels) + "\t.ident\t\"swell " SWELL_VERSION
                                                            "\"\n";
}

} // namespace swell
