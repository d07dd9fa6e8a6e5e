// The parts of ELF that relocatable and loadable objects share.
#include "elf/elf_builder.h"

#include <algorithm>

namespace swell {

uint32_t StringTable::add(std::string_view text) {
  const auto offset = static_cast<uint32_t>(bytes_.size());
  bytes_ += text;
  bytes_ += '\0';
  return offset;
}

Elf64_Sym symbolEntry(const ObjectSymbol& symbol, StringTable& names, uint32_t section,
                      uint64_t value) {
  return {.st_name = names.add(symbol.name),
          .st_info = static_cast<uint8_t>(ELF64_ST_INFO(symbol.binding, symbol.type)),
          .st_other = symbol.visibility,
          .st_shndx = static_cast<uint16_t>(section),
          .st_value = value,
          .st_size = symbol.size};
}

Elf64_Shdr headerOf(const ObjectSection& section) {
  Elf64_Shdr header{};
  header.sh_type = SHT_PROGBITS;
  header.sh_flags = SHF_ALLOC;
  header.sh_size = section.size;
  header.sh_addralign = section.alignment;
  switch (section.kind) {
  case SectionKind::Note:
    header.sh_type = SHT_NOTE;
    break;
  case SectionKind::ReadOnly:
    break;
  case SectionKind::Debug:
    header.sh_flags = 0;
    break;
  case SectionKind::Text:
    header.sh_flags |= SHF_EXECINSTR;
    break;
  case SectionKind::Zeroed:
    header.sh_type = SHT_NOBITS;
    [[fallthrough]];
  case SectionKind::ReadOnlyAfterRelocation:
  case SectionKind::Data:
    header.sh_flags |= SHF_WRITE;
    break;
  }
  header.sh_type = section.type != 0 ? section.type : header.sh_type;
  header.sh_flags |= section.flags;
  header.sh_entsize = section.entrySize;
  return header;
}

uint32_t specialSectionOf(const ObjectSymbol& symbol) {
  constexpr uint32_t kLdsSection = 0xff00; // SHN_AMDGPU_LDS
  // From kUndefined down.
  constexpr uint32_t kIndices[] = {SHN_UNDEF, SHN_ABS, SHN_COMMON, kLdsSection};
  return kIndices[ObjectSymbol::kUndefined - symbol.section];
}

Elf64_Shdr tableHeader(uint32_t type, uint64_t entrySize, uint32_t link, uint32_t info) {
  Elf64_Shdr header{};
  header.sh_type = type;
  header.sh_link = link;
  header.sh_info = info;
  header.sh_addralign = std::clamp<uint64_t>(entrySize, 1, sizeof(uint64_t));
  header.sh_entsize = entrySize;
  return header;
}

ElfBuilder::ElfBuilder(size_t segmentCount)
    : file_(sizeof(Elf64_Ehdr) + (segmentCount * sizeof(Elf64_Phdr)), '\0') {}

uint32_t ElfBuilder::reserve(std::string_view name, Elf64_Shdr header) {
  header.sh_name = sectionNames_.add(name);
  header.sh_offset = alignUp(file_.size(), header.sh_addralign);
  file_.resize(header.sh_offset + (header.sh_type == SHT_NOBITS ? 0 : header.sh_size));
  headers_.push_back(header);
  return nextIndex() - 1;
}

uint32_t ElfBuilder::append(std::string_view name, Elf64_Shdr header, std::string_view bytes) {
  header.sh_size = bytes.size();
  const uint32_t index = reserve(name, header);
  write(index, 0, bytes);
  return index;
}

void ElfBuilder::write(uint32_t section, uint64_t offset, std::string_view bytes) {
  bytes.copy(file_.data() + headers_[section].sh_offset + offset, bytes.size());
}

std::string ElfBuilder::finish(const ObjectFile& object, std::span<const Elf64_Phdr> segments) {
  // The table holds its own name, so its size is known only once that has been added.
  const uint32_t names = reserve(".shstrtab", tableHeader(SHT_STRTAB, 0));
  headers_[names].sh_size = sectionNames_.bytes().size();
  file_ += sectionNames_.bytes();
  file_.resize(alignUp(file_.size(), alignof(Elf64_Shdr)));

  const bool loadable = !segments.empty();
  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                  object.osAbi, object.abiVersion},
      .e_type = static_cast<uint16_t>(loadable ? ET_DYN : ET_REL),
      .e_machine = EM_AMDGPU,
      .e_version = EV_CURRENT,
      .e_entry = 0,
      .e_phoff = loadable ? sizeof(Elf64_Ehdr) : 0,
      .e_shoff = file_.size(),
      .e_flags = object.flags,
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_phentsize = static_cast<uint16_t>(loadable ? sizeof(Elf64_Phdr) : 0),
      .e_phnum = static_cast<uint16_t>(segments.size()),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<uint16_t>(headers_.size()),
      .e_shstrndx = static_cast<uint16_t>(names),
  };
  file_ += bytesOf(headers_);
  char* next = std::ranges::copy(bytesOf(header), file_.data()).out;
  for (const Elf64_Phdr& segment : segments)
    next = std::ranges::copy(bytesOf(segment), next).out;
  return std::move(file_);
}

} // namespace swell
