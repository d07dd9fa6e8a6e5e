#include "elf/disassembler/disassemble.h"

#include "asm/instruction_printer.h"
#include "elf/disassembler/instruction_text.h"
#include "elf/disassembler/outline.h"
#include "elf/elf_builder.h"
#include "elf/metadata_document.h"
#include "elf/streamer.h"
#include "support/demangle.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <set>

#include <fmt/format.h>

namespace swell {
namespace {

constexpr uint64_t kWordBytes = sizeof(uint32_t);
/// A run of one word this long is written with `.fill`.
constexpr uint64_t kLeastFilledWords = 4;

/// The directives that make exactly these notes, or nothing.
std::string metadataDirectives(const ElfSection& section) {
  try {
    Streamer again;
    std::string text;
    for (std::span<const uint8_t> document : readMetadataNotes(section.contents)) {
      std::string yaml = printMetadata(unpackMetadata(asText(document)).root);
      again.addNote(kNoteOwner, kMetadataNote, packMetadata(parseMetadataYaml(yaml).root));
      text += fmt::format("\n\t.amdgpu_metadata\n{}\t.end_amdgpu_metadata\n", yaml);
    }
    return !text.empty() && again.object.sections[0].bytes == asText(section.contents) ? text : "";
  } catch (const Error&) {
    return "";
  }
}

class Disassembler {
public:
  Disassembler(const ObjectOutline& outline, const DisassembleOptions& options)
      : outline_(outline), options_(options), isImplied_(outline.symbols.size()) {}

  std::string printObject() {
    const Subtarget& target = outline_.target;
    std::set<unsigned> sizes{target.waveSize()};
    for (const OutlineSection& section : outline_.sections)
      for (auto [offset, size] : section.waveSizes)
        sizes.insert(size);
    if (sizes.contains(64) && target.atLeast(Generation::Gfx10))
      line("; Assemble with -mattr={}+wavefrontsize64",
           sizes.size() > 1 ? "+wavefrontsize32," : "");
    line("\t.amdgcn_target \"{}\"", targetId(target));
    if (target.os == Os::Hsa)
      line("\t.amdhsa_code_object_version {}", outline_.codeObjectVersion);
    declareSymbols();
    std::string metadata;
    for (const OutlineSection& section : outline_.sections) {
      bool isMetadata = section.isPrinted && section.name == ".note" && section.symbols.empty() &&
                        section.labels.empty() && section.references.empty();
      std::string directives = isMetadata ? metadataDirectives(section) : "";
      metadata += directives;
      if (section.isPrinted && directives.empty())
        printSection(section);
    }
    for (const OutlineSymbol& symbol : outline_.symbols)
      if (symbol.absolute && !symbol.spelling.empty())
        line("\t.set {}, {}", symbol.spelling, static_cast<int64_t>(symbol.value));
    return std::move(out_ += metadata);
  }

  std::string printFunction(std::string_view name) {
    for (const OutlineSymbol& symbol : outline_.symbols) {
      if (symbol.name != name || symbol.section == 0 || symbol.spelling.empty())
        continue;
      const OutlineSection& section = outline_.sections[symbol.section];
      uint64_t end = outline_.endOfCode(section, symbol.offset);
      if (symbol.offset < end)
        printRange(section, symbol.offset,
                   symbol.size != 0 && symbol.size < end - symbol.offset
                       ? symbol.offset + symbol.size
                       : end);
    }
    return std::move(out_);
  }

private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::vformat_to(std::back_inserter(out_), format, fmt::make_format_args(args...));
    out_ += '\n';
  }

  void declare(const OutlineSymbol& symbol, uint8_t visibility) {
    constexpr std::string_view kVisibilities[] = {"", ".internal", ".hidden", ".protected"};
    if (symbol.exported)
      line("\t{} {}", symbol.weak ? ".weak" : ".globl", symbol.spelling);
    if (visibility != STV_DEFAULT)
      line("\t{} {}", kVisibilities[visibility], symbol.spelling);
    if (symbol.type == STT_FUNC || symbol.type == STT_OBJECT)
      line("\t.type {},@{}", symbol.spelling, symbol.function ? "function" : "object");
    if (symbol.size != 0)
      line("\t.size {}, {}", symbol.spelling, symbol.size);
  }

  /// A descriptor takes the binding and visibility that its kernel has by then, so those come
  /// first.
  void declareSymbols() {
    for (const OutlineSection& section : outline_.sections) {
      for (const auto& [offset, kernel] : section.kernels) {
        declare(outline_.symbols[kernel.code], outline_.symbols[kernel.descriptor].visibility);
        isImplied_[kernel.code] = kDeclared;
        isImplied_[kernel.descriptor] = kDefined;
      }
    }
    for (const OutlineSymbol& symbol : outline_.symbols) {
      if (symbol.section != 0 || symbol.spelling.empty())
        continue;
      declare(symbol, symbol.visibility);
      if (symbol.defined && !symbol.absolute && symbol.common)
        line("\t.comm {}, {}, {}", symbol.spelling, symbol.size, std::countr_zero(symbol.value));
      else if (symbol.defined && !symbol.absolute)
        line("\t.amdgpu_lds {}, {}, {}", symbol.spelling, symbol.size, symbol.value);
    }
  }

  void printSection(const OutlineSection& section) {
    constexpr std::pair<uint64_t, char> kLetters[] = {{SHF_ALLOC, 'a'},
                                                      {SHF_WRITE, 'w'},
                                                      {SHF_EXECINSTR, 'x'},
                                                      {SHF_MERGE, 'M'},
                                                      {SHF_STRINGS, 'S'}};
    std::string flags;
    for (auto [flag, letter] : kLetters)
      flags.append((section.flags & flag) != 0, letter);
    std::string_view type = section.type == SHT_NOBITS       ? "nobits"
                            : section.type == SHT_NOTE       ? "note"
                            : section.type == SHT_INIT_ARRAY ? "init_array"
                            : section.type == SHT_FINI_ARRAY ? "fini_array"
                                                             : "progbits";
    std::string rest =
        (section.flags & SHF_MERGE) != 0 ? fmt::format(",{}", section.entrySize) : "";
    rest += section.group;
    std::string name;
    printSymbolName(name, section.name);
    if (!sectionNames_.insert(name + section.group).second)
      rest += fmt::format(",unique,{}", &section - outline_.sections.data());
    line("\n\t.section {},\"{}{}\",@{}{}", name, flags, section.group.empty() ? "" : "G", type,
         rest);
    if (section.alignment > 1)
      line("\t.p2align {}", std::countr_zero(section.alignment));
    printRange(section, 0, section.size);
    printLabels(section, section.size, UINT64_MAX);
  }

  /// Those up to `last`. One that is inside an instruction counts back from its end.
  void printLabels(const OutlineSection& section, uint64_t offset, uint64_t last) {
    auto define = [&](std::string_view name, uint64_t at) {
      at == offset ? line("{}:", name)
                   : line("\t.set {}, .{:+}", name, static_cast<int64_t>(at - offset));
    };
    for (; symbol_ != section.symbols.end() && symbol_->first <= last; ++symbol_) {
      const OutlineSymbol& symbol = outline_.symbols[symbol_->second];
      if (isImplied_[symbol_->second] == kDefined)
        continue;
      out_ += symbol.type != STT_NOTYPE ? "\n" : "";
      if (std::string plain = demangled(symbol.name); plain != symbol.name)
        line("; {}", plain);
      if (section.waveSizes.contains(offset) && offset % kKernelAlignment == 0 &&
          section.alignment >= kKernelAlignment)
        line("\t.p2align {}", std::countr_zero(kKernelAlignment));
      if (isImplied_[symbol_->second] != kDeclared)
        declare(symbol, symbol.visibility);
      define(symbol.spelling, symbol_->first);
    }
    for (; label_ != section.labels.end() && label_->first <= last; ++label_)
      define(label_->second, label_->first);
  }

  void printRange(const OutlineSection& section, uint64_t offset, uint64_t end) {
    symbol_ = section.symbols.lower_bound(offset);
    label_ = section.labels.lower_bound(offset);
    uint64_t codeEnd = 0;
    Subtarget target;
    while (offset < end) {
      printLabels(section, offset, offset);
      if (offset >= codeEnd) {
        codeEnd = section.executable && section.type != SHT_NOBITS
                      ? outline_.endOfCode(section, offset)
                      : end;
        target = outline_.targetAt(section, offset);
        auto first = section.symbols.find(offset);
        isData_ =
            !section.executable || section.type == SHT_NOBITS ||
            (first != section.symbols.end() && outline_.symbols[first->second].type == STT_OBJECT);
      }
      uint64_t size = printKernel(section, offset);
      if (size == 0 && !isData_ && offset < codeEnd)
        size = printInstruction(section, offset, codeEnd, target);
      offset += size != 0 ? size : printData(section, offset, std::min(end, nextMark(section)));
    }
  }

  uint64_t nextMark(const OutlineSection& section) const {
    return std::min(symbol_ == section.symbols.end() ? section.size : symbol_->first,
                    label_ == section.labels.end() ? section.size : label_->first);
  }

  uint64_t printKernel(const OutlineSection& section, uint64_t offset) {
    auto found = section.kernels.find(offset);
    if (found == section.kernels.end())
      return 0;
    const OutlineKernel& kernel = found->second;
    line("\n\t.amdhsa_kernel {}", outline_.symbols[kernel.code].spelling);
    DescriptorValues usual = usualDescriptorValues(outline_.target);
    for (size_t i = 0; i < kDescriptorFieldCount; ++i) {
      using enum DescriptorField;
      // An assembler's options decide the usual values of the last three.
      constexpr DescriptorField kAlways[] = {
          GroupSegmentSize,      PrivateSegmentSize, KernargSize, UserSgprCount,
          NextFreeVgpr,          NextFreeSgpr,       Wave32,      TgSplit,
          WorkGroupProcessorMode};
      auto field = static_cast<DescriptorField>(i);
      if (kernel.values[field] != usual[field] || std::ranges::count(kAlways, field) != 0)
        printDescriptorField(out_, field, kernel.values[field], outline_.target);
    }
    line("\t.end_amdhsa_kernel");
    return sizeof(KernelDescriptor);
  }

  static uint32_t wordAt(const OutlineSection& section, uint64_t offset) {
    uint32_t word = 0;
    std::memcpy(&word, &section.contents[offset], sizeof word);
    return word;
  }

  /// Returns the bytes that it has printed: none unless one word is repeated enough.
  uint64_t printRun(const OutlineSection& section, uint64_t offset, uint64_t end) {
    if (auto reference = section.references.lower_bound(offset);
        reference != section.references.end())
      end = std::min(end, reference->first);
    uint64_t count = 0;
    while (offset + (count + 1) * kWordBytes <= end &&
           wordAt(section, offset + count * kWordBytes) == wordAt(section, offset))
      ++count;
    if (count < kLeastFilledWords)
      return 0;
    line("\t.fill {}, 4, {:#x}", count, wordAt(section, offset));
    return count * kWordBytes;
  }

  /// What stands for the instruction's literal or target, or nothing if it must be data.
  std::optional<std::string_view> unresolvedText(const OutlineSection& section, uint64_t offset,
                                                 const Decoded& decoded) const {
    uint64_t end = offset + decoded.size;
    Operand branch = decoded.first[OperandRole::Target];
    auto reference = section.references.lower_bound(offset);
    if (reference != section.references.end() && reference->first < end) {
      bool fits = reference->first + kWordBytes == end &&
                  reference->second.size == (branch.isNone() ? kWordBytes : 2);
      return fits ? std::optional<std::string_view>(reference->second.operand) : std::nullopt;
    }
    auto label = branch.isNone() ? section.labels.end()
                                 : section.labels.find(end + int64_t{4} * branch.immediate());
    return label == section.labels.end() ? std::string_view() : label->second;
  }

  uint64_t printInstruction(const OutlineSection& section, uint64_t offset, uint64_t end,
                            const Subtarget& target) {
    std::optional<Decoded> decoded = decode(section.contents.first(end).subspan(offset), target);
    if (!decoded) {
      uint64_t run = printRun(section, offset, std::min(end, nextMark(section)));
      return run != 0 ? run : printData(section, offset, std::min(end, offset + kWordBytes));
    }
    bool isPadding = decoded->first.opcode == Opcode::S_CODE_END ||
                     wordAt(section, offset) == kNopWord || wordAt(section, offset) == 0;
    if (uint64_t run = isPadding ? printRun(section, offset, std::min(end, nextMark(section))) : 0)
      return run;
    std::optional<InstructionText>& printer = printers_[target.has(Feature::Wave64)];
    if (!printer)
      printer.emplace(target);
    std::optional<std::string_view> unresolved = unresolvedText(section, offset, *decoded);
    auto bytes = section.contents.subspan(offset, decoded->size);
    if (std::ranges::binary_search(section.unfollowed, offset))
      line("\t.warning \"an address made from this is right only if its section is as far away as "
           "it was\"");
    if (!printer->print(text_, *decoded, bytes, unresolved.value_or("")) || !unresolved) {
      line("\t; {}", text_);
      uint64_t done = 0;
      while (done < bytes.size())
        done += printData(section, offset + done, offset + bytes.size());
      return done;
    }
    (out_ += '\t') += text_;
    if (options_.showsEncodings) {
      constexpr size_t kTextColumns = 60;
      out_ +=
          fmt::format("{:{}}; {:06x}:", "", kTextColumns - std::min(text_.size(), kTextColumns - 1),
                      section.address + offset);
      for (uint64_t word = 0; word < bytes.size(); word += kWordBytes)
        out_ += fmt::format(" {:08x}", wordAt(section, offset + word));
    }
    out_ += '\n';
    return bytes.size();
  }

  /// One line, which is a reference or ends by `end`.
  uint64_t printData(const OutlineSection& section, uint64_t offset, uint64_t end) {
    constexpr uint64_t kBytesOfLine = 16;
    if (section.type == SHT_NOBITS)
      return line("\t.zero {}", end - offset), end - offset;
    if (auto next = section.references.lower_bound(offset); next != section.references.end()) {
      const OutlineReference& reference = next->second;
      if (next->first == offset && reference.size < kWordBytes)
        fail("a branch's relocation in section '{}' is not on a branch", section.name);
      if (next->first == offset)
        return line("\t.{} {}", reference.size == kWordBytes ? "long" : "quad", reference.text),
               reference.size;
      end = std::min(end, next->first);
    }
    if (uint64_t run = printRun(section, offset, end))
      return run;
    uint64_t size = std::min(end - offset, kBytesOfLine);
    uint64_t unit = size >= kWordBytes ? kWordBytes : 1;
    size -= size % unit;
    for (uint64_t i = 0; i < size; i += unit)
      out_ += fmt::format("{} {:#0{}x}",
                          i != 0      ? ","
                          : unit == 1 ? "\t.byte"
                                      : "\t.long",
                          unit == 1 ? section.contents[offset + i] : wordAt(section, offset + i),
                          2 + 2 * unit);
    out_ += '\n';
    return size;
  }

  static constexpr uint64_t kKernelAlignment = 256;
  enum Implied : uint8_t { kNot, kDeclared, kDefined };

  const ObjectOutline& outline_;
  const DisassembleOptions& options_;
  std::vector<Implied> isImplied_; ///< What a kernel's directives do for each symbol.
  std::set<std::string> sectionNames_;
  std::array<std::optional<InstructionText>, 2> printers_;   ///< For wave32 and wave64.
  std::multimap<uint64_t, uint32_t>::const_iterator symbol_; ///< The next to print.
  std::map<uint64_t, std::string>::const_iterator label_;
  bool isData_ = false;
  std::string text_;
  std::string out_;
};

} // namespace

std::string disassemble(std::string_view file, const DisassembleOptions& options) {
  ObjectOutline outline = outlineObject(asBytes(file), options.waveSize);
  Disassembler disassembler(outline, options);
  return options.function.empty() ? disassembler.printObject()
                                  : disassembler.printFunction(options.function);
}

} // namespace swell
