// Writes a relocatable ELF object, for a linker to finish.
#include "elf/elf_builder.h"

#include <map>

namespace swell {
namespace {

/// A group's table must come before its members, and can be filled in only after them.
class SectionGroups {
public:
  SectionGroups(const ObjectFile& object, ElfBuilder& elf) : elf_(elf) {
    for (const ObjectSection& section : object.sections) {
      if (section.group.empty())
        continue;
      Group& group = groups_[section.groupSymbol];
      group.words.assign(1, section.isComdat ? GRP_COMDAT : 0);
      group.memberCount += section.relocations.empty() ? 1 : 2;
    }
    for (auto& [symbol, group] : groups_) {
      Elf64_Shdr header = tableHeader(SHT_GROUP, sizeof(uint32_t));
      header.sh_size = (1 + group.memberCount) * sizeof(uint32_t);
      group.index = elf.reserve(".group", header);
    }
  }

  /// The section of the file that was just added for this one: itself, or its relocations.
  void addMember(const ObjectSection& section) {
    if (section.group.empty())
      return;
    groups_[section.groupSymbol].words.push_back(elf_.nextIndex() - 1);
    elf_.header(elf_.nextIndex() - 1).sh_flags |= SHF_GROUP;
  }

  void finish(uint32_t symbolTable, std::span<const uint64_t> entryOf) {
    for (const auto& [symbol, group] : groups_) {
      elf_.header(group.index).sh_link = symbolTable;
      elf_.header(group.index).sh_info = entryOf[symbol];
      elf_.write(group.index, 0, bytesOf(group.words));
    }
  }

private:
  struct Group {
    uint32_t index = 0;
    uint32_t memberCount = 0;
    std::vector<uint32_t> words;
  };

  ElfBuilder& elf_;
  std::map<uint32_t, Group> groups_;
};

} // namespace

std::string writeRelocatable(const ObjectFile& object) {
  ElfBuilder elf(0);
  SectionGroups groups(object, elf);
  const uint32_t firstSection = elf.nextIndex();
  bool describesStack = false;
  for (const ObjectSection& section : object.sections) {
    elf.write(elf.reserve(section.name, headerOf(section)), 0, section.bytes);
    groups.addMember(section);
    describesStack |= section.name == ".note.GNU-stack";
  }
  if (!describesStack)
    elf.append(".note.GNU-stack", tableHeader(SHT_PROGBITS, 0), {});

  StringTable names;
  std::vector<Elf64_Sym> symbols(1);
  std::vector<uint64_t> entryOf(object.symbols.size());
  const auto addSymbols = [&](bool local) {
    for (size_t i = 0; i < object.symbols.size(); ++i) {
      const ObjectSymbol& symbol = object.symbols[i];
      if ((symbol.binding == STB_LOCAL) == local) {
        const uint32_t section =
            symbol.isInSection() ? firstSection + symbol.section : specialSectionOf(symbol);
        entryOf[i] = symbols.size();
        symbols.push_back(symbolEntry(symbol, names, section, symbol.offset));
      }
    }
  };
  addSymbols(true);
  const auto firstGlobal = static_cast<uint32_t>(symbols.size());
  addSymbols(false);
  const uint32_t nameTable = elf.append(".strtab", tableHeader(SHT_STRTAB, 0), names.bytes());
  const uint32_t symbolTable =
      elf.append(".symtab", tableHeader(SHT_SYMTAB, sizeof(Elf64_Sym), nameTable, firstGlobal),
                 bytesOf(symbols));

  for (uint32_t i = 0; i < object.sections.size(); ++i) {
    const ObjectSection& section = object.sections[i];
    if (section.relocations.empty())
      continue;
    std::vector<Elf64_Rela> entries;
    entries.reserve(section.relocations.size());
    for (const ObjectRelocation& relocation : section.relocations) {
      const auto type = static_cast<uint64_t>(relocation.type);
      entries.push_back(
          {relocation.offset, ELF64_R_INFO(entryOf[relocation.symbol], type), relocation.addend});
    }
    Elf64_Shdr header = tableHeader(SHT_RELA, sizeof(Elf64_Rela), symbolTable, firstSection + i);
    header.sh_flags = SHF_INFO_LINK;
    elf.append(".rela" + section.name, header, bytesOf(entries));
    groups.addMember(section);
  }
  groups.finish(symbolTable, entryOf);
  return elf.finish(object, {});
}

} // namespace swell
