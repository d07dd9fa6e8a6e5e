// A loadable file is placed at address zero. A relocatable one has each section 4 GiB after the
// last, so that the low half of an address is the offset that a disassembler shows.
#include "check/code_file.h"

#include "elf/object_file.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>
#include <elf.h>

namespace swell::check {
namespace {

constexpr unsigned kSectionShift = 32;
constexpr uint64_t kTableAddress = uint64_t{SHN_LORESERVE} << kSectionShift;
constexpr std::string_view kDescriptorSuffix = ".kd";
/// STT_AMDGPU_HSA_KERNEL, whose code follows an amd_kernel_code_t.
constexpr unsigned kOldKernelType = 10;
constexpr uint64_t kOldKernelHeaderSize = 256;

std::span<uint8_t> partOf(std::span<uint8_t> bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    fail("the code object is damaged: a section, symbol or relocation is out of bounds");
  return bytes.subspan(offset, size);
}

template <class T>
T entryOf(std::span<uint8_t> table, uint64_t index) {
  T entry;
  std::memcpy(&entry, partOf(table, index * sizeof entry, sizeof entry).data(), sizeof entry);
  return entry;
}

} // namespace

struct CodeFile::Sections {
  std::span<uint8_t> file;
  std::span<uint8_t> headers;
  bool isRelocatable;

  size_t count() const { return headers.size() / sizeof(Elf64_Shdr); }
  Elf64_Shdr operator[](uint64_t index) const { return entryOf<Elf64_Shdr>(headers, index); }
  std::span<uint8_t> contents(uint64_t index) const {
    const Elf64_Shdr header = (*this)[index];
    return partOf(file, header.sh_offset, header.sh_size);
  }
  /// Zero if it is undefined.
  uint64_t addressOf(const Elf64_Sym& symbol) const {
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE)
      return 0;
    return symbol.st_value + (isRelocatable ? uint64_t{symbol.st_shndx} << kSectionShift : 0);
  }
};

CodeFile::CodeFile(std::string_view contents) : file_(contents.begin(), contents.end()) {
  if (!looksLikeElf(file_))
    fail("the file is not an ELF code object");
  const auto header = entryOf<Elf64_Ehdr>(file_, 0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_AMDGPU)
    fail("the ELF file is not for an AMD GPU");
  target_ = emulator::targetFromFlags(header.e_flags);
  isRelocatable_ = header.e_type == ET_REL;
  const Sections sections{file_, partOf(file_, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)),
                          isRelocatable_};
  if (isRelocatable_) {
    loadSections(sections);
  } else {
    lines_ = LineReader(file_);
    loadSegments();
  }
  readSymbols(sections);
  findKernels();
}

void CodeFile::loadSegments() {
  const LoadableElf elf = readLoadableElf(file_);
  for (const LoadSegment& segment : elf.segments)
    if (!segment.contents.empty())
      segments_.push_back({segment.address,
                           std::span(file_).subspan(segment.contents.data() - file_.data(),
                                                    segment.contents.size()),
                           segment.executable});
  std::ranges::sort(segments_, {}, &Segment::address);
  for (const DynamicSymbol& symbol : elf.symbols)
    if (symbol.defined)
      addSymbol({symbol.name, symbol.value, symbol.size, true}, symbol.function);
  for (const DynamicRelocation& relocation : elf.relocations)
    if (const auto type = static_cast<RelocationType>(relocation.type);
        type == RelocationType::Absolute64 || type == RelocationType::LoadBase64)
      patch(relocation.address, elf.symbols[relocation.symbol].value + relocation.addend, 8);
}

void CodeFile::loadSections(const Sections& sections) {
  for (uint64_t index = 0; index < sections.count(); ++index) {
    const Elf64_Shdr section = sections[index];
    if (section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_ALLOC) != 0)
      segments_.push_back({index << kSectionShift, sections.contents(index),
                           (section.sh_flags & SHF_EXECINSTR) != 0});
    if (section.sh_type == SHT_SYMTAB)
      table_.resize(sections.contents(index).size() / sizeof(Elf64_Sym) * sizeof(uint64_t));
  }
  segments_.push_back({kTableAddress, table_, false});
  std::ranges::sort(segments_, {}, &Segment::address);
  for (uint64_t index = 0; index < sections.count(); ++index) {
    const Elf64_Shdr section = sections[index];
    if (section.sh_type != SHT_RELA)
      continue;
    for (uint64_t number = 0; number < section.sh_size / sizeof(Elf64_Rela); ++number) {
      const auto relocation = entryOf<Elf64_Rela>(sections.contents(index), number);
      const uint64_t symbol = ELF64_R_SYM(relocation.r_info);
      const uint64_t place = (uint64_t{section.sh_info} << kSectionShift) + relocation.r_offset;
      uint64_t address =
          sections.addressOf(entryOf<Elf64_Sym>(sections.contents(section.sh_link), symbol));
      using enum RelocationType;
      const auto type = static_cast<RelocationType>(ELF64_R_TYPE(relocation.r_info));
      if (type == GotRelative32Low || type == GotRelative32High) {
        patch(kTableAddress + 8 * symbol, address, 8);
        address = kTableAddress + 8 * symbol;
      }
      const uint64_t distance = address + relocation.r_addend - place;
      if (type == Relative64)
        patch(place, distance, 8);
      else if (type == Relative32Low || type == GotRelative32Low)
        patch(place, distance, 4);
      else if (type == Relative32High || type == GotRelative32High)
        patch(place, distance >> 32, 4);
    }
  }
}

void CodeFile::readSymbols(const Sections& sections) {
  for (uint64_t index = 0; index < sections.count(); ++index) {
    if (sections[index].sh_type != SHT_SYMTAB)
      continue;
    const std::span<uint8_t> table = sections.contents(index);
    const std::span<uint8_t> strings = sections.contents(sections[index].sh_link);
    for (uint64_t number = 0; number < table.size() / sizeof(Elf64_Sym); ++number) {
      const auto symbol = entryOf<Elf64_Sym>(table, number);
      const auto text = strings.subspan(std::min<size_t>(symbol.st_name, strings.size()));
      const unsigned type = ELF64_ST_TYPE(symbol.st_info);
      const uint64_t header = type == kOldKernelType ? kOldKernelHeaderSize : 0;
      if (symbol.st_shndx != SHN_UNDEF)
        addSymbol({std::string(text.begin(), std::ranges::find(text, 0)),
                   sections.addressOf(symbol) + header,
                   symbol.st_size - std::min(header, symbol.st_size),
                   ELF64_ST_BIND(symbol.st_info) != STB_LOCAL},
                  type == STT_FUNC || type == kOldKernelType);
    }
    return;
  }
}

void CodeFile::addSymbol(CodeSymbol symbol, bool isFunction) {
  if (isFunction && !codeAt(symbol.address).empty())
    functions_.push_back(std::move(symbol));
  else if (symbol.name.ends_with(kDescriptorSuffix))
    descriptors_.push_back(std::move(symbol));
}

void CodeFile::findKernels() {
  for (CodeSymbol& symbol : descriptors_) {
    const std::span<const uint8_t> bytes = bytesAt(symbol.address);
    if (bytes.size() < emulator::kDescriptorSize)
      fail("the descriptor '{}' is cut short", symbol.name);
    const auto descriptor = emulator::parseDescriptor(bytes.data(), symbol.address, target_);
    if (codeAt(descriptor.entry).empty())
      fail("the descriptor '{}' does not point to code", symbol.name);
    symbol.name.resize(symbol.name.size() - kDescriptorSuffix.size());
    const uint64_t header = descriptor.preloadLength != 0 ? emulator::kPreloadHeaderSize : 0;
    functions_.push_back({symbol.name, descriptor.entry - header, 0, true, descriptor});
  }
  // Assembly written by hand may have no function symbols.
  if (functions_.empty())
    for (const Segment& segment : segments_)
      if (segment.isCode && !segment.bytes.empty())
        functions_.push_back({"code", segment.address, segment.bytes.size()});
  std::ranges::sort(functions_, {},
                    [](const CodeSymbol& symbol) { return std::tie(symbol.address, symbol.name); });
  std::vector<CodeSymbol> merged;
  for (CodeSymbol& symbol : functions_) {
    if (merged.empty() || merged.back().address != symbol.address) {
      merged.push_back(std::move(symbol));
      continue;
    }
    CodeSymbol& first = merged.back();
    first.size = std::max(first.size, symbol.size);
    first.isExported |= symbol.isExported;
    if (symbol.descriptor) {
      first.name = std::move(symbol.name);
      first.descriptor = symbol.descriptor;
    }
  }
  functions_ = std::move(merged);
}

const CodeFile::Segment* CodeFile::segmentAt(uint64_t address) const {
  const auto next = std::ranges::upper_bound(segments_, address, {}, &Segment::address);
  if (next == segments_.begin() || address - next[-1].address >= next[-1].bytes.size())
    return nullptr;
  return &next[-1];
}

void CodeFile::patch(uint64_t address, uint64_t value, size_t size) {
  if (const Segment* segment = segmentAt(address))
    std::memcpy(partOf(segment->bytes, address - segment->address, size).data(), &value, size);
}

std::span<const uint8_t> CodeFile::bytesAt(uint64_t address) const {
  const Segment* segment = segmentAt(address);
  return segment ? segment->bytes.subspan(address - segment->address) : std::span<uint8_t>();
}

std::span<const uint8_t> CodeFile::codeAt(uint64_t address) const {
  const Segment* segment = segmentAt(address);
  if (segment == nullptr || !segment->isCode || address % 4 != 0)
    return {};
  return segment->bytes.subspan(address - segment->address);
}

const CodeSymbol* CodeFile::functionAt(uint64_t address) const {
  const auto next = std::ranges::upper_bound(functions_, address, {}, &CodeSymbol::address);
  if (next == functions_.begin() ||
      (next[-1].size != 0 && address - next[-1].address >= next[-1].size))
    return nullptr;
  return &next[-1];
}

std::string CodeFile::describe(uint64_t address) const {
  std::string text = fmt::format("{:#x}", isRelocatable_ ? address & UINT32_MAX : address);
  if (const CodeSymbol* function = functionAt(address))
    text += fmt::format(" ({}+{:#x})", function->name, address - function->address);
  if (const SourcePlace place = lines_.find(address); place.line != 0)
    text += fmt::format(" at {}:{}", place.file, place.line);
  return text;
}

} // namespace swell::check
