// Links one object into the shared object that the ROCm loader takes, laid out as ld.lld does:
// segments for read-only data, code, data that is read-only after relocation, and writable data.
#include "elf/elf_builder.h"
#include "elf/symbol_hash.h"
#include "support/error.h"

#include <fmt/core.h>

#include <algorithm>

namespace swell {
namespace {

constexpr uint64_t kPageSize = 0x1000;
constexpr uint32_t kNoSlot = ~0U;

bool isExported(const ObjectSymbol& symbol) {
  return symbol.binding != STB_LOCAL && symbol.visibility != STV_HIDDEN;
}

/// Another code object may supply such a symbol, so only the loader knows its address.
bool isPreemptible(const ObjectSymbol& symbol) {
  return symbol.binding != STB_LOCAL && symbol.visibility == STV_DEFAULT;
}

Elf64_Phdr segment(uint32_t type, uint32_t flags, const Elf64_Shdr& first, uint64_t alignment) {
  const uint64_t fileSize = first.sh_type == SHT_NOBITS ? 0 : first.sh_size;
  return {type,          flags,    first.sh_offset, first.sh_addr,
          first.sh_addr, fileSize, first.sh_size,   alignment};
}

class Linker {
public:
  explicit Linker(const ObjectFile& object)
      : object_(object), elf_(segmentCount()), sectionIndex_(object.sections.size()),
        dynamicIndex_(object.symbols.size()), gotSlot_(object.symbols.size(), kNoSlot) {}

  std::string link() {
    orderDynamicSymbols();
    planDynamicRelocations();
    layOut();
    placeUnloadedSections();
    writeDynamicSymbols();
    relocate();
    elf_.write(dynamic_, 0, bytesOf(dynamicTags()));
    relocateUnloadedSections();
    writeSymbolTable();
    return elf_.finish(object_, segments());
  }

private:
  bool has(SectionKind kind) const {
    return std::ranges::find(object_.sections, kind, &ObjectSection::kind) !=
           object_.sections.end();
  }

  bool hasData() const { return has(SectionKind::Data) || has(SectionKind::Zeroed); }

  size_t segmentCount() const {
    constexpr size_t kAlways = 6; // the headers, two loads, dynamic, relro and stack
    return kAlways + (has(SectionKind::Note) ? 1 : 0) + (has(SectionKind::Text) ? 1 : 0) +
           (hasData() ? 1 : 0);
  }

  void orderDynamicSymbols() {
    std::vector<uint32_t> defined;
    for (uint32_t i = 0; i < object_.symbols.size(); ++i) {
      const ObjectSymbol& symbol = object_.symbols[i];
      if (isExported(symbol))
        (symbol.isDefined() ? defined : exported_).push_back(i);
    }
    std::ranges::sort(defined, {}, [&](uint32_t i) {
      return std::pair(gnuHashBucket(object_.symbols[i].name, defined.size()), i);
    });
    exported_.insert(exported_.end(), defined.begin(), defined.end());
    std::vector<std::string_view> names(1);
    for (const uint32_t i : exported_) {
      dynamicIndex_[i] = static_cast<uint32_t>(names.size());
      names.emplace_back(object_.symbols[i].name);
      dynamicSymbols_.push_back(symbolEntry(object_.symbols[i], dynamicNames_, SHN_UNDEF, 0));
    }
    gnuTable_ = gnuHashTable(names, static_cast<uint32_t>(names.size() - defined.size()));
    systemVTable_ = systemVHashTable(names);
  }

  void planDynamicRelocations() {
    for (const ObjectSection& section : object_.sections) {
      if (section.kind == SectionKind::Debug)
        continue;
      for (const ObjectRelocation& relocation : section.relocations) {
        const bool newSlot = usesGot(relocation.type) && gotSlot_[relocation.symbol] == kNoSlot;
        if (newSlot) {
          gotSlot_[relocation.symbol] = 0;
          gotSymbols_.push_back(relocation.symbol);
        }
        if (newSlot || relocation.type == RelocationType::Absolute64) {
          ++relocationCount_;
          baseRelocationCount_ += isPreemptible(object_.symbols[relocation.symbol]) ? 0 : 1;
        }
      }
    }
    std::ranges::sort(gotSymbols_);
    for (uint32_t slot = 0; slot < gotSymbols_.size(); ++slot)
      gotSlot_[gotSymbols_[slot]] = slot;
  }

  /// Gives a section its place in the file and in memory, opening a segment if one is due.
  uint32_t place(std::string_view name, Elf64_Shdr header, uint64_t size) {
    header.sh_flags |= SHF_ALLOC;
    header.sh_size = size;
    const uint32_t index = elf_.reserve(name, header);
    Elf64_Shdr& placed = elf_.header(index);
    const uint64_t alignment = std::max(kPageSize, placed.sh_addralign);
    if (nextSegmentFlags_ != 0) {
      const uint64_t fileEnd = loads_.back().p_offset + loads_.back().p_filesz;
      const uint64_t start = alignUp(end(), pageAlignment()) + fileEnd % pageAlignment();
      placed.sh_addr = start + (placed.sh_offset - fileEnd);
      loads_.push_back(segment(PT_LOAD, nextSegmentFlags_, placed, alignment));
      nextSegmentFlags_ = 0;
      return index;
    }
    Elf64_Phdr& load = loads_.back();
    if (placed.sh_type == SHT_NOBITS) {
      placed.sh_addr = alignUp(end(), placed.sh_addralign);
    } else {
      placed.sh_addr = load.p_vaddr + (placed.sh_offset - load.p_offset);
      load.p_filesz = placed.sh_offset + size - load.p_offset;
    }
    load.p_memsz = placed.sh_addr + size - load.p_vaddr;
    load.p_align = std::max(load.p_align, alignment);
    return index;
  }

  /// Addresses and file offsets agree modulo this, so what is aligned in one is in the other.
  uint64_t pageAlignment() const {
    uint64_t alignment = kPageSize;
    for (const ObjectSection& section : object_.sections)
      alignment = std::max(alignment, section.alignment);
    return alignment;
  }

  uint64_t end() const { return loads_.back().p_vaddr + loads_.back().p_memsz; }

  uint32_t placeBytes(std::string_view name, Elf64_Shdr header, std::string_view bytes) {
    const uint32_t index = place(name, header, bytes.size());
    elf_.write(index, 0, bytes);
    return index;
  }

  void placeAll(SectionKind kind) {
    for (size_t i = 0; i < object_.sections.size(); ++i) {
      const ObjectSection& section = object_.sections[i];
      if (section.kind == kind) {
        sectionIndex_[i] = place(section.name, headerOf(section), section.size);
        elf_.write(sectionIndex_[i], 0, section.bytes);
      }
    }
  }

  void layOut() {
    loads_.push_back({PT_LOAD, PF_R, 0, 0, 0, 0, 0, kPageSize});
    note_ = elf_.nextIndex();
    placeAll(SectionKind::Note);
    lastNote_ = elf_.nextIndex() - 1;
    symbols_ = place(".dynsym", tableHeader(SHT_DYNSYM, sizeof(Elf64_Sym), 0, 1),
                     bytesOf(dynamicSymbols_).size());
    Elf64_Shdr gnuHeader = tableHeader(SHT_GNU_HASH, 0, symbols_);
    gnuHeader.sh_addralign = sizeof(uint64_t);
    gnuHash_ = placeBytes(".gnu.hash", gnuHeader, bytesOf(gnuTable_));
    systemVHash_ = placeBytes(".hash", tableHeader(SHT_HASH, sizeof(uint32_t), symbols_),
                              bytesOf(systemVTable_));
    names_ = placeBytes(".dynstr", tableHeader(SHT_STRTAB, 0), dynamicNames_.bytes());
    elf_.header(symbols_).sh_link = names_;
    if (relocationCount_ != 0) {
      relocations_ = place(".rela.dyn", tableHeader(SHT_RELA, sizeof(Elf64_Rela), symbols_),
                           relocationCount_ * sizeof(Elf64_Rela));
    }
    placeAll(SectionKind::ReadOnly);

    nextSegmentFlags_ = PF_R | PF_X;
    placeAll(SectionKind::Text);

    nextSegmentFlags_ = PF_R | PF_W;
    placeAll(SectionKind::ReadOnlyAfterRelocation);
    const auto writable = [](Elf64_Shdr header) {
      header.sh_flags = SHF_WRITE;
      return header;
    };
    dynamic_ = place(".dynamic", writable(tableHeader(SHT_DYNAMIC, sizeof(Elf64_Dyn), names_)),
                     bytesOf(dynamicTags()).size());
    if (!gotSymbols_.empty()) {
      got_ = place(".got", writable(tableHeader(SHT_PROGBITS, sizeof(uint64_t))),
                   gotSymbols_.size() * sizeof(uint64_t));
    }
    place(".relro_padding", writable(tableHeader(SHT_NOBITS, 0)),
          alignUp(end(), kPageSize) - end());
    relro_ = loads_.back();

    nextSegmentFlags_ = PF_R | PF_W;
    placeAll(SectionKind::Data);
    placeAll(SectionKind::Zeroed);
  }

  uint64_t addressOf(uint32_t section) { return elf_.header(section).sh_addr; }

  uint32_t sectionOf(const ObjectSymbol& symbol) {
    return symbol.isInSection() ? sectionIndex_[symbol.section] : specialSectionOf(symbol);
  }

  uint64_t addressOf(const ObjectSymbol& symbol) {
    return (symbol.isInSection() ? addressOf(sectionOf(symbol)) : 0) + symbol.offset;
  }

  void writeDynamicSymbols() {
    for (const uint32_t i : exported_) {
      Elf64_Sym& entry = dynamicSymbols_[dynamicIndex_[i]];
      entry.st_shndx = static_cast<uint16_t>(sectionOf(object_.symbols[i]));
      entry.st_value = addressOf(object_.symbols[i]);
    }
    elf_.write(symbols_, 0, bytesOf(dynamicSymbols_));
  }

  Elf64_Rela dynamicRelocation(uint64_t address, uint32_t index, int64_t addend) {
    const ObjectSymbol& symbol = object_.symbols[index];
    if (isPreemptible(symbol)) {
      const auto type = static_cast<uint64_t>(RelocationType::Absolute64);
      return {address, ELF64_R_INFO(uint64_t{dynamicIndex_[index]}, type), addend};
    }
    return {address, static_cast<uint64_t>(RelocationType::LoadBase64),
            static_cast<int64_t>(addressOf(symbol) + static_cast<uint64_t>(addend))};
  }

  void resolve(uint32_t section, const ObjectRelocation& relocation) {
    const ObjectSymbol& symbol = object_.symbols[relocation.symbol];
    uint64_t target = addressOf(symbol);
    if (usesGot(relocation.type))
      target = addressOf(got_) + (gotSlot_[relocation.symbol] * sizeof(uint64_t));
    else if (!symbol.isDefined())
      fail("a loadable object cannot hold the distance to '{}', which is not defined", symbol.name);
    const uint64_t distance = target + static_cast<uint64_t>(relocation.addend) -
                              (addressOf(section) + relocation.offset);
    const std::string_view bytes = bytesOf(distance);
    switch (relocation.type) {
    case RelocationType::Relative64:
      elf_.write(section, relocation.offset, bytes);
      break;
    case RelocationType::Branch16: {
      const int64_t words = static_cast<int64_t>(distance) / 4 - 1;
      if (!fitsSigned(words, 16) || distance % 4 != 0)
        fail("a branch to '{}' is out of range", symbol.name);
      elf_.write(section, relocation.offset, bytesOf(static_cast<int16_t>(words)));
      break;
    }
    case RelocationType::Relative32:
    case RelocationType::GotRelative32:
      if (!fitsSigned(static_cast<int64_t>(distance), 32))
        fail("the distance to '{}' does not fit 32 bits", symbol.name);
      [[fallthrough]];
    case RelocationType::Relative32Low:
    case RelocationType::GotRelative32Low:
      elf_.write(section, relocation.offset, bytes.substr(0, sizeof(uint32_t)));
      break;
    case RelocationType::Relative32High:
    case RelocationType::GotRelative32High:
      elf_.write(section, relocation.offset, bytes.substr(sizeof(uint32_t)));
      break;
    default:
      throw Error(fmt::format("a loadable object cannot hold 32 bits of the address of '{}'; use "
                              "the whole address",
                              symbol.name));
    }
  }

  void relocate() {
    std::vector<Elf64_Rela> entries;
    for (size_t i = 0; i < object_.sections.size(); ++i) {
      if (object_.sections[i].kind == SectionKind::Debug)
        continue;
      for (const ObjectRelocation& relocation : object_.sections[i].relocations) {
        if (relocation.type == RelocationType::Absolute64) {
          const uint64_t address = addressOf(sectionIndex_[i]) + relocation.offset;
          entries.push_back(dynamicRelocation(address, relocation.symbol, relocation.addend));
        } else {
          resolve(sectionIndex_[i], relocation);
        }
      }
    }
    for (const uint32_t symbol : gotSymbols_) {
      const uint64_t address = addressOf(got_) + (gotSlot_[symbol] * sizeof(uint64_t));
      entries.push_back(dynamicRelocation(address, symbol, 0));
    }
    // DT_RELACOUNT promises that the entries with no symbol come first.
    std::ranges::sort(entries, {}, [](const Elf64_Rela& entry) {
      return std::pair(ELF64_R_SYM(entry.r_info), entry.r_offset);
    });
    elf_.write(relocations_, 0, bytesOf(entries));
  }

  std::vector<Elf64_Dyn> dynamicTags() {
    std::vector<Elf64_Dyn> tags;
    const auto add = [&](int64_t tag, uint64_t value) { tags.push_back({tag, {value}}); };
    if (relocationCount_ != 0) {
      add(DT_RELA, addressOf(relocations_));
      add(DT_RELASZ, relocationCount_ * sizeof(Elf64_Rela));
      add(DT_RELAENT, sizeof(Elf64_Rela));
    }
    if (baseRelocationCount_ != 0)
      add(DT_RELACOUNT, baseRelocationCount_);
    add(DT_SYMTAB, addressOf(symbols_));
    add(DT_SYMENT, sizeof(Elf64_Sym));
    add(DT_STRTAB, addressOf(names_));
    add(DT_STRSZ, dynamicNames_.bytes().size());
    add(DT_GNU_HASH, addressOf(gnuHash_));
    add(DT_HASH, addressOf(systemVHash_));
    add(DT_NULL, 0);
    return tags;
  }

  void placeUnloadedSections() {
    for (size_t i = 0; i < object_.sections.size(); ++i)
      if (const ObjectSection& section = object_.sections[i];
          section.kind == SectionKind::Debug && section.name != ".note.GNU-stack")
        sectionIndex_[i] = elf_.append(section.name, headerOf(section), section.bytes);
  }

  /// They hold the file's addresses, and each of them starts at 0.
  void relocateUnloadedSections() {
    for (size_t i = 0; i < object_.sections.size(); ++i) {
      if (object_.sections[i].kind != SectionKind::Debug || sectionIndex_[i] == 0)
        continue;
      for (const auto& [offset, symbol, type, addend] : object_.sections[i].relocations) {
        if (type != RelocationType::Absolute64 && type != RelocationType::Absolute32)
          fail("section '{}' is not loaded, so it can hold only plain addresses",
               object_.sections[i].name);
        const uint64_t address = addressOf(object_.symbols[symbol]) + addend;
        elf_.write(sectionIndex_[i], offset,
                   bytesOf(address).substr(0, type == RelocationType::Absolute64 ? 8 : 4));
      }
    }
  }

  void writeSymbolTable() {
    StringTable names;
    std::vector<Elf64_Sym> entries(1);
    for (const ObjectSymbol& symbol : object_.symbols) {
      if (!isExported(symbol) && !symbol.name.starts_with(".L") && symbol.type != STT_SECTION) {
        entries.push_back(symbolEntry(symbol, names, sectionOf(symbol), addressOf(symbol)));
        entries.back().st_info = ELF64_ST_INFO(STB_LOCAL, symbol.type);
      }
    }
    const auto firstGlobal = static_cast<uint32_t>(entries.size());
    for (const ObjectSymbol& symbol : object_.symbols)
      if (isExported(symbol))
        entries.push_back(symbolEntry(symbol, names, sectionOf(symbol), addressOf(symbol)));
    const uint32_t nameTable = elf_.append(".strtab", tableHeader(SHT_STRTAB, 0), names.bytes());
    elf_.append(".symtab", tableHeader(SHT_SYMTAB, sizeof(Elf64_Sym), nameTable, firstGlobal),
                bytesOf(entries));
  }

  std::vector<Elf64_Phdr> segments() {
    constexpr uint64_t kStart = sizeof(Elf64_Ehdr);
    const uint64_t size = segmentCount() * sizeof(Elf64_Phdr);
    std::vector<Elf64_Phdr> all{{PT_PHDR, PF_R, kStart, kStart, kStart, size, size, 8}};
    all.insert(all.end(), loads_.begin(), loads_.end());
    all.push_back(segment(PT_DYNAMIC, PF_R | PF_W, elf_.header(dynamic_), 8));
    relro_.p_type = PT_GNU_RELRO;
    relro_.p_flags = PF_R;
    relro_.p_align = 1;
    all.push_back(relro_);
    all.push_back({PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 0});
    if (has(SectionKind::Note)) {
      Elf64_Shdr notes = elf_.header(note_);
      notes.sh_size = addressOf(lastNote_) + elf_.header(lastNote_).sh_size - notes.sh_addr;
      all.push_back(segment(PT_NOTE, PF_R, notes, 4));
    }
    return all;
  }

  const ObjectFile& object_;
  ElfBuilder elf_;
  std::vector<uint32_t> sectionIndex_; // by the object's section
  std::vector<uint32_t> dynamicIndex_; // by the object's symbol
  std::vector<uint32_t> gotSlot_;      // by the object's symbol
  std::vector<uint32_t> gotSymbols_;
  std::vector<uint32_t> exported_;
  std::vector<Elf64_Sym> dynamicSymbols_{Elf64_Sym{}};
  StringTable dynamicNames_;
  std::vector<uint32_t> gnuTable_;
  std::vector<uint32_t> systemVTable_;
  uint64_t relocationCount_ = 0;
  uint64_t baseRelocationCount_ = 0;

  std::vector<Elf64_Phdr> loads_;
  Elf64_Phdr relro_{};
  uint32_t nextSegmentFlags_ = 0; // not zero when the next section opens a segment

  // Indices of the sections that the linker makes.
  uint32_t note_ = 0;
  uint32_t lastNote_ = 0;
  uint32_t symbols_ = 0;
  uint32_t gnuHash_ = 0;
  uint32_t systemVHash_ = 0;
  uint32_t names_ = 0;
  uint32_t relocations_ = 0;
  uint32_t dynamic_ = 0;
  uint32_t got_ = 0;
};

} // namespace

std::string writeLoadable(const ObjectFile& object) {
  return Linker(object).link();
}

} // namespace swell
