#include "elf/elf_reader.h"

#include "support/error.h"

#include <algorithm>
#include <cstring>
#include <elf.h>

namespace swell {
namespace {

using Bytes = std::span<const uint8_t>;

constexpr unsigned kOldKernelType = 10;
constexpr uint32_t kMachineMask = 0xff;
constexpr uint64_t kNoteAlignment = 4;

[[noreturn]] void damaged(std::string_view what) {
  fail("the code object is damaged: {}", what);
}

Bytes slice(Bytes bytes, uint64_t offset, uint64_t size, std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    damaged(fmt::format("{} is out of bounds", what));
  }
  return bytes.subspan(offset, size);
}

template <typename T>
T read(Bytes bytes, uint64_t offset, std::string_view what) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof(T), what).data(), sizeof(T));
  return value;
}

/// The file's bytes from a virtual address to the end of its segment.
Bytes bytesAt(const LoadableElf& elf, uint64_t address, std::string_view what) {
  for (const LoadSegment& segment : elf.segments) {
    if (address - segment.address < segment.contents.size()) {
      return segment.contents.subspan(address - segment.address);
    }
  }
  damaged(fmt::format("{} is in no loaded segment", what));
}

void readNotes(Bytes notes, LoadableElf& elf) {
  const auto padded = [](uint64_t size) {
    return (size + kNoteAlignment - 1) & ~(kNoteAlignment - 1);
  };
  uint64_t offset = 0;
  while (offset < notes.size()) {
    const auto header = read<Elf64_Nhdr>(notes, offset, "a note");
    offset += sizeof(header);
    const Bytes owner = slice(notes, offset, header.n_namesz, "a note's name");
    offset += padded(header.n_namesz);
    const Bytes contents = slice(notes, offset, header.n_descsz, "a note's contents");
    offset += padded(header.n_descsz);
    if (header.n_type == kMetadataNote && std::ranges::equal(owner, kNoteOwner)) {
      elf.metadata.push_back(contents);
    }
  }
}

struct DynamicTags {
  uint64_t symbols = 0;
  uint64_t strings = 0;
  uint64_t stringsSize = 0;
  uint64_t hash = 0;
  uint64_t gnuHash = 0;
  uint64_t relocations = 0;
  uint64_t relocationsSize = 0;
};

DynamicTags readTags(Bytes dynamic) {
  DynamicTags tags;
  for (uint64_t offset = 0; offset < dynamic.size(); offset += sizeof(Elf64_Dyn)) {
    const auto entry = read<Elf64_Dyn>(dynamic, offset, "a dynamic tag");
    const uint64_t value = entry.d_un.d_val;
    switch (entry.d_tag) {
    case DT_NULL:
      return tags;
    case DT_SYMTAB:
      tags.symbols = value;
      break;
    case DT_STRTAB:
      tags.strings = value;
      break;
    case DT_STRSZ:
      tags.stringsSize = value;
      break;
    case DT_HASH:
      tags.hash = value;
      break;
    case DT_GNU_HASH:
      tags.gnuHash = value;
      break;
    case DT_RELA:
      tags.relocations = value;
      break;
    case DT_RELASZ:
      tags.relocationsSize = value;
      break;
    case DT_REL:
    case DT_RELR:
    case DT_JMPREL:
      fail("the code object has dynamic relocations in a form other than DT_RELA");
    default:
      break;
    }
  }
  return tags;
}

/// No tag gives the number of dynamic symbols: it follows from either hash table.
uint64_t countSymbols(const LoadableElf& elf, const DynamicTags& tags) {
  constexpr std::string_view kWhat = "the symbol hash table";
  const Bytes table = bytesAt(elf, tags.hash != 0 ? tags.hash : tags.gnuHash, kWhat);
  const auto word = [&](uint64_t index) -> uint64_t {
    return read<uint32_t>(table, index * sizeof(uint32_t), kWhat);
  };
  if (tags.hash != 0) {
    return word(1);
  }
  const uint64_t bucketCount = word(0);
  const uint64_t firstHashed = word(1);
  const uint64_t buckets = 4 + (2 * word(2));
  uint64_t last = 0;
  for (uint64_t bucket = 0; bucket < bucketCount; ++bucket) {
    last = std::max(last, word(buckets + bucket));
  }
  if (last < firstHashed) {
    return firstHashed;
  }
  while ((word(buckets + bucketCount + last - firstHashed) & 1) == 0) {
    ++last;
  }
  return last + 1;
}

std::string_view stringAt(Bytes strings, uint64_t offset, std::string_view what) {
  if (offset >= strings.size()) {
    damaged(fmt::format("{} is out of bounds", what));
  }
  const std::string_view rest(reinterpret_cast<const char*>(&strings[offset]),
                              strings.size() - offset);
  return rest.substr(0, rest.find('\0'));
}

std::vector<ElfSymbol> readSymbols(Bytes table, uint64_t count, Bytes strings) {
  std::vector<ElfSymbol> symbols;
  for (uint64_t index = 0; index < count; ++index) {
    const auto symbol = read<Elf64_Sym>(table, index * sizeof(Elf64_Sym), "a symbol");
    symbols.push_back({.name = std::string(stringAt(strings, symbol.st_name, "a symbol's name")),
                       .value = symbol.st_value,
                       .size = symbol.st_size,
                       .section = symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : uint16_t{0},
                       .defined = symbol.st_shndx != SHN_UNDEF,
                       .absolute = symbol.st_shndx == SHN_ABS,
                       .weak = ELF64_ST_BIND(symbol.st_info) == STB_WEAK,
                       .exported = ELF64_ST_BIND(symbol.st_info) != STB_LOCAL,
                       .function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC,
                       .oldKernel = ELF64_ST_TYPE(symbol.st_info) == kOldKernelType,
                       .common = symbol.st_shndx == SHN_COMMON,
                       .type = static_cast<uint8_t>(ELF64_ST_TYPE(symbol.st_info)),
                       .visibility = static_cast<uint8_t>(ELF64_ST_VISIBILITY(symbol.st_other))});
  }
  return symbols;
}

void readRelocations(Bytes table, uint64_t size, size_t symbolCount,
                     std::vector<ElfRelocation>& relocations) {
  for (uint64_t offset = 0; offset < size; offset += sizeof(Elf64_Rela)) {
    const auto entry = read<Elf64_Rela>(table, offset, "a relocation");
    if (ELF64_R_SYM(entry.r_info) >= symbolCount) {
      damaged("a relocation names a symbol that does not exist");
    }
    relocations.push_back({.address = entry.r_offset,
                           .type = static_cast<RelocationType>(ELF64_R_TYPE(entry.r_info)),
                           .symbol = static_cast<uint32_t>(ELF64_R_SYM(entry.r_info)),
                           .addend = entry.r_addend});
  }
}

void readDynamicTables(const DynamicTags& tags, LoadableElf& elf) {
  if (tags.symbols == 0 || tags.strings == 0 || (tags.hash == 0 && tags.gnuHash == 0)) {
    damaged("it has no dynamic symbol, string or hash table");
  }
  const Bytes table = bytesAt(elf, tags.symbols, "the dynamic symbol table");
  const Bytes strings = slice(bytesAt(elf, tags.strings, "the dynamic string table"), 0,
                              tags.stringsSize, "the dynamic string table");
  elf.symbols = readSymbols(table, countSymbols(elf, tags), strings);
  if (tags.relocationsSize != 0) {
    readRelocations(bytesAt(elf, tags.relocations, "the relocation table"), tags.relocationsSize,
                    elf.symbols.size(), elf.relocations);
  }
}

/// A file with too many for its header keeps the number in the first section header.
uint64_t sectionCount(Bytes bytes, const Elf64_Ehdr& header) {
  if (header.e_shnum != 0 || header.e_shoff == 0) {
    return header.e_shnum;
  }
  return static_cast<uint32_t>(read<Elf64_Shdr>(bytes, header.e_shoff, "a section header").sh_size);
}

Elf64_Shdr sectionHeader(Bytes bytes, const Elf64_Ehdr& header, uint64_t index) {
  const Bytes table = slice(bytes, header.e_shoff, sectionCount(bytes, header) * sizeof(Elf64_Shdr),
                            "the section header table");
  return read<Elf64_Shdr>(table, index * sizeof(Elf64_Shdr), "a section header");
}

Bytes contentsOf(Bytes bytes, const Elf64_Shdr& section) {
  return section.sh_type == SHT_NOBITS || section.sh_type == SHT_NULL
             ? Bytes()
             : slice(bytes, section.sh_offset, section.sh_size, "a section");
}

Elf64_Ehdr readHeader(Bytes bytes) {
  if (!looksLikeElf(bytes)) {
    fail("the file is not an ELF code object");
  }
  const auto header = read<Elf64_Ehdr>(bytes, 0, "the ELF header");
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
      header.e_machine != EM_AMDGPU) {
    fail("the ELF file is not for an AMD GPU");
  }
  return header;
}

} // namespace

bool looksLikeElf(Bytes bytes) {
  return bytes.size() >= SELFMAG && std::memcmp(bytes.data(), ELFMAG, SELFMAG) == 0;
}

bool isForAmdGpu(Bytes elf) {
  return looksLikeElf(elf) && elf.size() >= offsetof(Elf64_Ehdr, e_version) &&
         read<uint16_t>(elf, offsetof(Elf64_Ehdr, e_machine), "the ELF header") == EM_AMDGPU;
}

const Processor* findProcessorOf(const ElfHeader& header) {
  const auto found =
      std::ranges::find(processors(), header.flags & kMachineMask, &Processor::elfMachine);
  return found == processors().end() ? nullptr : &*found;
}

Subtarget targetOfHeader(const ElfHeader& header) {
  const Processor* processor = findProcessorOf(header);
  if (processor == nullptr) {
    fail("the code object is for an unknown processor (EF_AMDGPU_MACH {:#x})",
         header.flags & kMachineMask);
  }
  const auto os = std::min<size_t>(std::ranges::find(kOsAbis, header.osAbi) - kOsAbis,
                                   static_cast<size_t>(Os::None));
  Subtarget target(*processor, static_cast<Os>(os));
  // From version 4, HSA has two bits for each setting. The rest have one, for "on or any".
  const bool hasTwoBits = target.os == Os::Hsa && header.abiVersion + kFirstCodeObjectVersion >= 4;
  const auto apply = [&](Setting& setting, Feature feature, unsigned position) {
    if (setting == Setting::Unsupported) {
      return;
    }
    setting = hasTwoBits ? static_cast<Setting>(header.flags >> (8 + 2 * position) & 3)
              : (header.flags >> (8 + position) & 1) != 0 ? Setting::Any
                                                          : Setting::Off;
    target.features.set(feature, setting == Setting::Any || setting == Setting::On);
  };
  apply(target.xnack, Feature::Xnack, 0);
  apply(target.sramEcc, Feature::SramEcc, 1);
  return target;
}

ElfHeader readElfHeader(Bytes bytes) {
  const Elf64_Ehdr header = readHeader(bytes);
  return {header.e_flags, header.e_ident[EI_ABIVERSION], header.e_type == ET_REL,
          header.e_ident[EI_OSABI]};
}

LoadableElf readLoadableElf(Bytes bytes) {
  const Elf64_Ehdr header = readHeader(bytes);
  if (header.e_type != ET_DYN) {
    fail("the code object is not loadable; link it with 'ld.lld -shared', or compile it "
         "without -c");
  }
  if (header.e_phentsize != sizeof(Elf64_Phdr)) {
    damaged("its program headers have the wrong size");
  }
  LoadableElf elf{readElfHeader(bytes)};
  const Bytes programHeaders =
      slice(bytes, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr), "the program header table");
  DynamicTags tags;
  for (uint64_t offset = 0; offset < programHeaders.size(); offset += sizeof(Elf64_Phdr)) {
    const auto segment = read<Elf64_Phdr>(programHeaders, offset, "a program header");
    const Bytes contents = segment.p_filesz == 0
                               ? Bytes()
                               : slice(bytes, segment.p_offset, segment.p_filesz, "a segment");
    if (segment.p_type == PT_LOAD) {
      if (segment.p_filesz > segment.p_memsz) {
        damaged("a segment is larger in the file than in memory");
      }
      elf.segments.push_back({.address = segment.p_vaddr,
                              .memorySize = segment.p_memsz,
                              .contents = contents,
                              .writable = (segment.p_flags & PF_W) != 0,
                              .executable = (segment.p_flags & PF_X) != 0});
    } else if (segment.p_type == PT_DYNAMIC) {
      tags = readTags(contents);
    } else if (segment.p_type == PT_NOTE) {
      readNotes(contents, elf);
    }
  }
  readDynamicTables(tags, elf);
  return elf;
}

std::vector<ElfSection> readSections(Bytes bytes) {
  if (const Elf64_Ehdr header = readHeader(bytes); sectionCount(bytes, header) != header.e_shnum) {
    fail("the code object has more than {} sections", SHN_LORESERVE);
  }
  return readHostSections(bytes);
}

std::vector<ElfSection> readHostSections(Bytes bytes) {
  const auto header = read<Elf64_Ehdr>(bytes, 0, "the ELF header");
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    fail("the ELF file is not for an AMD GPU, nor for a 64-bit little-endian host");
  }
  std::vector<ElfSection> sections;
  for (uint64_t index = 0; index < sectionCount(bytes, header); ++index) {
    const Elf64_Shdr section = sectionHeader(bytes, header, index);
    const uint32_t nameTable = header.e_shstrndx == SHN_XINDEX
                                   ? sectionHeader(bytes, header, 0).sh_link
                                   : header.e_shstrndx;
    const Bytes names = contentsOf(bytes, sectionHeader(bytes, header, nameTable));
    sections.push_back(
        {.name = names.empty() ? "" : stringAt(names, section.sh_name, "a section's name"),
         .contents = contentsOf(bytes, section),
         .loaded = section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_ALLOC) != 0,
         .executable = (section.sh_flags & SHF_EXECINSTR) != 0,
         .compressed = (section.sh_flags & SHF_COMPRESSED) != 0,
         .type = section.sh_type,
         .info = section.sh_info,
         .flags = section.sh_flags,
         .address = section.sh_addr,
         .size = section.sh_size,
         .alignment = section.sh_addralign,
         .entrySize = section.sh_entsize});
  }
  return sections;
}

std::vector<Bytes> readMetadataNotes(Bytes notes) {
  LoadableElf elf;
  readNotes(notes, elf);
  return std::move(elf.metadata);
}

LinkableElf readLinkableElf(Bytes bytes) {
  const Elf64_Ehdr header = readHeader(bytes);
  LinkableElf elf{.sections = readSections(bytes)};
  elf.relocations.resize(elf.sections.size());
  for (unsigned index = 0; index < header.e_shnum && elf.symbols.empty(); ++index) {
    if (const Elf64_Shdr table = sectionHeader(bytes, header, index); table.sh_type == SHT_SYMTAB) {
      elf.symbols = readSymbols(contentsOf(bytes, table), table.sh_size / sizeof(Elf64_Sym),
                                contentsOf(bytes, sectionHeader(bytes, header, table.sh_link)));
    }
  }
  for (unsigned index = 0; index < header.e_shnum && header.e_type == ET_REL; ++index) {
    if (const Elf64_Shdr table = sectionHeader(bytes, header, index); table.sh_type == SHT_RELA) {
      if (table.sh_info >= elf.sections.size()) {
        damaged("relocations are for a section that does not exist");
      }
      readRelocations(contentsOf(bytes, table), table.sh_size, elf.symbols.size(),
                      elf.relocations[table.sh_info]);
    }
  }
  return elf;
}

} // namespace swell
