// Writes a relocatable ELF object, for a linker to finish.
#include "elf/elf_builder.h"

namespace swell {

std::string writeRelocatable(const ObjectFile& object) {
  ElfBuilder elf(0);
  const uint32_t firstSection = elf.nextIndex();
  for (const ObjectSection& section : object.sections)
    elf.write(elf.reserve(section.name, headerOf(section)), 0, section.bytes);
  elf.append(".note.GNU-stack", tableHeader(SHT_PROGBITS, 0), {});

  StringTable names;
  std::vector<Elf64_Sym> symbols(1);
  std::vector<uint64_t> entryOf(object.symbols.size());
  const auto addSymbols = [&](bool local) {
    for (size_t i = 0; i < object.symbols.size(); ++i) {
      const ObjectSymbol& symbol = object.symbols[i];
      if ((symbol.binding == STB_LOCAL) == local) {
        const uint32_t section = symbol.isDefined() ? firstSection + symbol.section : SHN_UNDEF;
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
  }
  return elf.finish(object, {});
}

} // namespace swell
