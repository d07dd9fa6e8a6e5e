// A loadable file is placed at address zero. A relocatable one has each section 4 GiB after the
// last, so that the low half of an address is the offset that a disassembler shows.
#include "check/code_file.h"

#include "support/demangle.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace swell::check {
namespace {

constexpr unsigned kSectionShift = 32;
/// After every section that a file can have.
constexpr uint64_t kTableAddress = uint64_t{UINT16_MAX} << kSectionShift;
constexpr std::string_view kDescriptorSuffix = ".kd";
/// The size of an amd_kernel_code_t.
constexpr uint64_t kOldKernelHeaderSize = 256;

} // namespace

CodeFile::CodeFile(std::string_view contents) : file_(contents.begin(), contents.end()) {
  const ElfHeader header = readElfHeader(file_);
  target_ = emulator::targetFromFlags(header.flags);
  isRelocatable_ = header.isRelocatable;
  const LinkableElf elf = readLinkableElf(file_);
  if (isRelocatable_) {
    loadSections(elf);
  } else {
    lines_ = LineReader(file_);
    loadSegments();
  }
  for (const ElfSymbol& symbol : elf.symbols) {
    const uint64_t skipped = symbol.oldKernel ? kOldKernelHeaderSize : 0;
    if (symbol.defined)
      addSymbol({symbol.name, addressOf(symbol) + skipped,
                 symbol.size - std::min(skipped, symbol.size), symbol.exported},
                symbol.function || symbol.oldKernel);
  }
  findKernels();
}

/// Zero if it is in no section.
uint64_t CodeFile::addressOf(const ElfSymbol& symbol) const {
  if (symbol.section == 0)
    return 0;
  return symbol.value + (isRelocatable_ ? uint64_t{symbol.section} << kSectionShift : 0);
}

/// `contents` are part of the file.
void CodeFile::addSegment(uint64_t address, std::span<const uint8_t> contents, bool isCode) {
  if (!contents.empty())
    segments_.push_back({address,
                         std::span(file_).subspan(contents.data() - file_.data(), contents.size()),
                         isCode});
}

void CodeFile::loadSegments() {
  const LoadableElf elf = readLoadableElf(file_);
  for (const LoadSegment& segment : elf.segments)
    addSegment(segment.address, segment.contents, segment.executable);
  std::ranges::sort(segments_, {}, &Segment::address);
  for (const ElfSymbol& symbol : elf.symbols)
    if (symbol.defined)
      addSymbol({symbol.name, symbol.value, symbol.size, true}, symbol.function);
  for (const ElfRelocation& relocation : elf.relocations)
    if (relocation.type == RelocationType::Absolute64 ||
        relocation.type == RelocationType::LoadBase64)
      patch(relocation.address, elf.symbols[relocation.symbol].value + relocation.addend, 8);
}

void CodeFile::loadSections(const LinkableElf& elf) {
  for (uint64_t index = 0; index < elf.sections.size(); ++index)
    if (const ElfSection& section = elf.sections[index]; section.loaded)
      addSegment(index << kSectionShift, section.contents, section.executable);
  table_.resize(elf.symbols.size() * sizeof(uint64_t));
  segments_.push_back({kTableAddress, table_, false});
  std::ranges::sort(segments_, {}, &Segment::address);
  for (uint64_t index = 0; index < elf.sections.size(); ++index) {
    for (const auto& [offset, type, symbol, addend] : elf.relocations[index]) {
      using enum RelocationType;
      const uint64_t place = (index << kSectionShift) + offset;
      uint64_t address = addressOf(elf.symbols[symbol]);
      if (type == GotRelative32Low || type == GotRelative32High) {
        const uint64_t slot = kTableAddress + uint64_t{8} * symbol;
        patch(slot, address, 8);
        address = slot;
      }
      const uint64_t distance = address + addend - place;
      if (type == Relative64)
        patch(place, distance, 8);
      else if (type == Relative32Low || type == GotRelative32Low)
        patch(place, distance, 4);
      else if (type == Relative32High || type == GotRelative32High)
        patch(place, distance >> 32, 4);
    }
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
  const Segment* segment = segmentAt(address);
  if (segment == nullptr)
    return;
  const std::span<uint8_t> rest = segment->bytes.subspan(address - segment->address);
  if (rest.size() < size)
    fail("the code object is damaged: a relocation is out of bounds");
  std::memcpy(rest.data(), &value, size);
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
    text += fmt::format(" ({}+{:#x})", demangled(function->name), address - function->address);
  if (const SourcePlace place = lines_.find(address); place.line != 0)
    text += fmt::format(" at {}:{}", place.file, place.line);
  return text;
}

} // namespace swell::check
