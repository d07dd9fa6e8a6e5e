// A linked object has lost the relocations of its code. They are found again from the sequences
// that start with s_getpc_b64, so that the text stays right wherever its sections are put.
#include "elf/disassembler/outline.h"

#include "asm/decoder.h"
#include "asm/expression.h"
#include "asm/instruction_printer.h"
#include "elf/elf_builder.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>
#include <utility>

namespace swell {
namespace {

constexpr std::string_view kDescriptorEnding = ".kd";

bool isPrintedSection(const ElfSection& section) {
  constexpr uint32_t kTypes[] = {SHT_PROGBITS, SHT_NOBITS, SHT_NOTE, SHT_INIT_ARRAY,
                                 SHT_FINI_ARRAY};
  return (section.flags & SHF_ALLOC) != 0 && std::ranges::count(kTypes, section.type) != 0 &&
         !section.name.empty();
}

std::string withAddend(std::string text, int64_t addend) {
  return addend == 0 ? text : fmt::format("{}{:+}", text, addend);
}

class Outliner {
public:
  Outliner(std::span<const uint8_t> file, unsigned waveSize)
      : header_(readElfHeader(file)), elf_(readLinkableElf(file)) {
    outline.target = targetOfHeader(header_);
    if (waveSize != 0)
      outline.target.applyFeatures(fmt::format("+wavefrontsize{}", waveSize));
    outline.codeObjectVersion = header_.abiVersion + kFirstCodeObjectVersion;
    if (!header_.isRelocatable)
      loadable_ = readLoadableElf(file);
    addSections();
    addSymbols(elf_.symbols.empty() ? loadable_.symbols : elf_.symbols);
    addGroups();
    header_.isRelocatable ? addRelocations() : addDynamicRelocations();
    for (uint32_t symbol = 0; symbol < outline.symbols.size(); ++symbol)
      addKernel(symbol);
    for (uint32_t section = 0; section < outline.sections.size(); ++section)
      if (outline.sections[section].isPrinted && outline.sections[section].executable)
        followCode(section);
  }

  ObjectOutline outline;

private:
  struct Place {
    uint32_t section = 0;
    uint64_t offset = 0;
  };

  void addSections() {
    for (const ElfSection& section : elf_.sections) {
      OutlineSection& added = outline.sections.emplace_back(OutlineSection{section});
      bool isLinkers = section.name == ".got" || section.name == ".relro_padding";
      added.isPrinted = isPrintedSection(section) && (header_.isRelocatable || !isLinkers);
      added.address = header_.isRelocatable ? 0 : added.address;
      if (added.isPrinted)
        byAddress_[added.address] = outline.sections.size() - 1;
    }
    if (byAddress_.empty() && !header_.isRelocatable)
      fail("the code object has no section headers, without which swell cannot disassemble it");
  }

  bool isPrinted(uint32_t section) const {
    return section < outline.sections.size() && outline.sections[section].isPrinted;
  }

  /// Two inputs of a link can each have a local symbol of one name.
  std::string uniqueName(std::string name) {
    for (size_t length = name.size(); !taken_.insert(name).second;)
      name = fmt::format("{}.{}", name.substr(0, length), ++renamed_);
    std::string spelling;
    printSymbolName(spelling, name);
    return spelling;
  }

  void addSymbols(const std::vector<ElfSymbol>& symbols) {
    for (const ElfSymbol& symbol : symbols)
      outline.symbols.push_back({symbol});
    for (bool isExported : {true, false}) {
      for (uint32_t index = 0; index < symbols.size(); ++index) {
        OutlineSymbol& symbol = outline.symbols[index];
        if (symbol.exported != isExported || symbol.name.empty() || symbol.type == STT_SECTION ||
            symbol.type == STT_FILE || (symbol.section != 0 && !isPrinted(symbol.section)))
          continue;
        symbol.spelling = uniqueName(symbol.name);
        byName_.try_emplace(symbol.name, index);
        if (symbol.section == 0)
          continue;
        symbol.offset = symbol.value - outline.sections[symbol.section].address;
        outline.sections[symbol.section].symbols.emplace(symbol.offset, index);
      }
    }
  }

  void addGroups() {
    for (const ElfSection& group : elf_.sections) {
      if (group.type != SHT_GROUP || group.info >= outline.symbols.size() ||
          group.contents.size() < sizeof(uint32_t) || outline.symbols[group.info].spelling.empty())
        continue;
      std::vector<uint32_t> words(group.contents.size() / sizeof(uint32_t));
      std::memcpy(words.data(), group.contents.data(), words.size() * sizeof(uint32_t));
      for (uint32_t member : std::span(words).subspan(1))
        if (isPrinted(member))
          outline.sections[member].group =
              fmt::format(",{}{}", outline.symbols[group.info].spelling,
                          words[0] == GRP_COMDAT ? ",comdat" : "");
    }
  }

  /// An address just past a section's end still belongs to it.
  std::optional<Place> placeOf(uint64_t address) const {
    auto next = byAddress_.upper_bound(address);
    if (next == byAddress_.begin())
      return std::nullopt;
    auto [start, section] = *std::prev(next);
    if (address - start > outline.sections[section].size)
      return std::nullopt;
    return Place{section, address - start};
  }

  /// A local label, or a symbol that nothing can take the place of. In a relocatable file only a
  /// local symbol gives the same relocation as a label.
  std::string nameOf(Place place) {
    OutlineSection& section = outline.sections[place.section];
    if (auto found = section.symbols.find(place.offset); found != section.symbols.end())
      if (const OutlineSymbol& symbol = outline.symbols[found->second];
          !symbol.exported || (symbol.visibility != STV_DEFAULT && !header_.isRelocatable))
        return symbol.spelling;
    return labelAt(place);
  }

  const std::string& labelAt(Place place) {
    OutlineSection& section = outline.sections[place.section];
    std::string& label = section.labels[place.offset];
    if (label.empty())
      label =
          uniqueName(header_.isRelocatable ? fmt::format(".L{}_{:x}", place.section, place.offset)
                                           : fmt::format(".L{:x}", section.address + place.offset));
    return label;
  }

  void refer(Place from, RelocationType type, const std::string& name, int64_t addend,
             Place to = {0, 0}) {
    using enum RelocationType;
    const auto* known = std::ranges::find(kRelocationOfSpecifier, type);
    bool hasSpecifier =
        known != std::end(kRelocationOfSpecifier) && type != Absolute64 && type != Absolute32;
    if (name.empty() ||
        (known == std::end(kRelocationOfSpecifier) && type != Relative32 && type != Branch16))
      fail("swell cannot write a relocation of section '{}' as text",
           outline.sections[from.section].name);
    std::string text = withAddend(
        name + std::string(hasSpecifier ? kSpecifierNames[known - kRelocationOfSpecifier] : ""),
        addend);
    // In an instruction, a plain symbol counts from its own place unless something is subtracted.
    std::string operand =
        type == Relative32 ? fmt::format("{}+{}", name, addend)
        : type == Absolute32
            ? fmt::format("{}-{}", name, static_cast<int64_t>(0 - static_cast<uint64_t>(addend)))
            : text;
    outline.sections[from.section].references[from.offset] = {
        type == Relative32 ? text + "-." : text, operand, relocationBytes(type), to.section,
        to.offset + addend};
  }

  void addRelocations() {
    for (uint32_t section = 0; section < outline.sections.size(); ++section) {
      for (auto [offset, type, index, addend] : elf_.relocations[section]) {
        if (!isPrinted(section) || type == RelocationType::None)
          continue;
        const OutlineSymbol& symbol = outline.symbols[index];
        if (symbol.type != STT_SECTION || !isPrinted(symbol.section)) {
          refer({section, offset}, type, symbol.spelling, addend, {symbol.section, symbol.offset});
          continue;
        }
        const auto& symbols = outline.sections[symbol.section].symbols;
        auto next = symbols.upper_bound(std::max<int64_t>(addend, 0));
        Place base{symbol.section, next == symbols.begin() ? 0 : std::prev(next)->first};
        refer({section, offset}, type, nameOf(base), addend - base.offset, base);
      }
    }
  }

  /// What the loader will store: a name, and what is added to it.
  std::pair<std::string, int64_t> valueOf(const ElfRelocation& relocation) {
    if (relocation.type == RelocationType::LoadBase64) {
      std::optional<Place> place = placeOf(relocation.addend);
      return {place ? nameOf(*place) : "", 0};
    }
    auto found = byName_.find(loadable_.symbols[relocation.symbol].name);
    bool isKnown = found != byName_.end() && relocation.type == RelocationType::Absolute64;
    return {isKnown ? outline.symbols[found->second].spelling : "", relocation.addend};
  }

  void addDynamicRelocations() {
    for (const ElfRelocation& relocation : loadable_.relocations) {
      auto [name, addend] = valueOf(relocation);
      std::optional<Place> place = placeOf(relocation.address);
      if (place && place->offset < outline.sections[place->section].size)
        refer(*place, RelocationType::Absolute64, name, addend);
      else if (addend == 0 && !name.empty())
        tableEntries_[relocation.address] = name;
    }
  }

  void addKernel(uint32_t index) {
    const OutlineSymbol& symbol = outline.symbols[index];
    if (symbol.spelling.empty() || symbol.section == 0 || !symbol.name.ends_with(kDescriptorEnding))
      return;
    OutlineSection& section = outline.sections[symbol.section];
    KernelDescriptor words;
    if (symbol.offset > section.contents.size() ||
        section.contents.size() - symbol.offset < sizeof words)
      return;
    std::memcpy(words.data(), &section.contents[symbol.offset], sizeof words);
    Place field{symbol.section, symbol.offset + kDescriptorEntryOffset};
    uint64_t distance = 0;
    std::memcpy(&distance, &section.contents[field.offset], sizeof distance);
    if (std::optional<Place> code = placeOf(symbol.value + distance);
        code && !header_.isRelocatable)
      refer(field, RelocationType::Relative64, nameOf(*code), kDescriptorEntryOffset, *code);

    std::string_view name = symbol.name;
    auto code = byName_.find(name.substr(0, name.size() - kDescriptorEnding.size()));
    auto reference = section.references.lower_bound(symbol.offset);
    std::optional<DescriptorValues> values = unpackDescriptor(words, outline.target);
    if (!values || code == byName_.end() || byName_[name] != index ||
        reference == section.references.end() || reference->first != field.offset ||
        section.references.lower_bound(symbol.offset + sizeof words) != std::next(reference) ||
        symbol.offset % sizeof words != 0 || outline.target.os != Os::Hsa)
      return;
    const OutlineSymbol& entry = outline.symbols[code->second];
    if (entry.section == 0 || reference->second.section != entry.section ||
        reference->second.offset != entry.offset + kDescriptorEntryOffset ||
        entry.weak != symbol.weak || entry.exported != symbol.exported ||
        !section.kernels.try_emplace(symbol.offset, OutlineKernel{*values, code->second, index})
             .second)
      return;
    unsigned waveSize = (*values)[DescriptorField::Wave32] != 0 ? 32 : 64;
    outline.sections[entry.section].waveSizes[entry.offset] = waveSize;
    if (!std::exchange(hasKernel_, true))
      outline.target.features.set(Feature::Wave64, waveSize == 64);
  }

  void followCode(uint32_t index) {
    OutlineSection& section = outline.sections[index];
    for (uint64_t offset = 0; offset < section.contents.size();) {
      Subtarget target = outline.targetAt(section, offset);
      auto code = section.contents.first(outline.endOfCode(section, offset));
      while (offset < code.size()) {
        std::optional<Decoded> decoded = decode(code.subspan(offset), target);
        offset = std::min<uint64_t>(offset + (decoded ? decoded->size : 4), code.size());
        if (!decoded)
          continue;
        if (Operand branch = decoded->first[OperandRole::Target]; !branch.isNone()) {
          uint64_t to = offset + int64_t{4} * branch.immediate();
          if (to <= section.size && !section.references.contains(offset - 4))
            labelAt({index, to});
        } else if (decoded->first.opcode == Opcode::S_GETPC_B64 && !header_.isRelocatable &&
                   !followAddress({index, offset}, decoded->first.operands[0], code, target)) {
          section.unfollowed.push_back(offset - decoded->size);
        }
      }
    }
  }

  /// Looks for the additions to each half of what s_getpc_b64 gave, which is `base`.
  bool followAddress(Place base, Operand pair, std::span<const uint8_t> code,
                     const Subtarget& target) {
    constexpr unsigned kMostBetween = 8;
    std::array<uint64_t, 2> literals{};
    uint64_t distance = 0;
    unsigned half = 0;
    for (uint64_t offset = base.offset, step = 0; half < 2; ++step) {
      std::optional<Decoded> next = decode(code.subspan(offset), target);
      if (!next || step == kMostBetween)
        return false;
      offset += next->size;
      const DecodedInst& add = next->first;
      if (add.opcode != (half == 0 ? Opcode::S_ADD_U32 : Opcode::S_ADDC_U32) ||
          add.operands[1] != pair.part(half))
        continue;
      if (!add.operands[2].isImmediate())
        return false;
      distance |= uint64_t{add.operands[2].payload} << 32 * half;
      literals[half++] = next->size > sizeof(uint32_t) ? offset - sizeof(uint32_t) : 0;
    }
    uint64_t address = outline.sections[base.section].address + base.offset + distance;
    auto entry = tableEntries_.find(address);
    bool isInTable = entry != tableEntries_.end();
    std::optional<Place> place = placeOf(address);
    if (literals[0] == 0 || literals[1] == 0 || (!isInTable && !place))
      return !isInTable && place && place->section == base.section;
    using enum RelocationType;
    constexpr RelocationType kTypes[2][2] = {{Relative32Low, Relative32High},
                                             {GotRelative32Low, GotRelative32High}};
    for (half = 0; half < 2; ++half)
      refer({base.section, literals[half]}, kTypes[isInTable][half],
            isInTable ? entry->second : nameOf(*place), literals[half] - base.offset);
    return true;
  }

  ElfHeader header_;
  LinkableElf elf_;
  LoadableElf loadable_;
  std::map<uint64_t, uint32_t> byAddress_;
  std::unordered_map<std::string_view, uint32_t> byName_;
  std::unordered_map<uint64_t, std::string> tableEntries_; ///< Of the GOT, by address.
  std::unordered_set<std::string> taken_;
  uint64_t renamed_ = 0;
  bool hasKernel_ = false;
};

} // namespace

Subtarget ObjectOutline::targetAt(const OutlineSection& section, uint64_t offset) const {
  Subtarget result = target;
  if (auto found = section.waveSizes.find(offset); found != section.waveSizes.end())
    result.features.set(Feature::Wave64, found->second == 64);
  return result;
}

uint64_t ObjectOutline::endOfCode(const OutlineSection& section, uint64_t offset) const {
  auto next = section.symbols.upper_bound(offset);
  while (next != section.symbols.end() && symbols[next->second].type == STT_NOTYPE)
    ++next;
  return std::min<uint64_t>(next == section.symbols.end() ? UINT64_MAX : next->first,
                            section.contents.size());
}

ObjectOutline outlineObject(std::span<const uint8_t> file, unsigned waveSize) {
  return std::move(Outliner(file, waveSize).outline);
}

} // namespace swell
