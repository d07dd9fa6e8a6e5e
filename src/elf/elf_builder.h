// The parts of ELF that relocatable and loadable objects share: string tables, symbol entries,
// section headers and the file header.
#pragma once

#include "elf/object_file.h"
#include "support/bits.h"

#include <elf.h>

#include <bit>
#include <span>
#include <string_view>

namespace swell {

static_assert(std::endian::native == std::endian::little, "structures are written as they are");

template <typename T>
std::string_view bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

template <typename T>
std::string_view bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

class StringTable {
public:
  uint32_t add(std::string_view text);
  std::string_view bytes() const { return bytes_; }

private:
  std::string bytes_{'\0'};
};

Elf64_Sym symbolEntry(const ObjectSymbol& symbol, StringTable& names, uint32_t section,
                      uint64_t value);

/// The type, flags, size and alignment of a section's header.
Elf64_Shdr headerOf(const ObjectSection& section);

/// The SHN_* of a symbol that is in no section.
uint32_t specialSectionOf(const ObjectSymbol& symbol);

/// The header of a table whose entries have `entrySize` bytes, or of a string table for zero.
Elf64_Shdr tableHeader(uint32_t type, uint64_t entrySize, uint32_t link = 0, uint32_t info = 0);

class ElfBuilder {
public:
  explicit ElfBuilder(size_t segmentCount);

  /// Makes room for `header.sh_size` bytes at the end of the file. Returns the section's index.
  uint32_t reserve(std::string_view name, Elf64_Shdr header);
  uint32_t append(std::string_view name, Elf64_Shdr header, std::string_view bytes);
  void write(uint32_t section, uint64_t offset, std::string_view bytes);

  Elf64_Shdr& header(uint32_t section) { return headers_[section]; }
  uint32_t nextIndex() const { return static_cast<uint32_t>(headers_.size()); }

  /// With no segments the file is a relocatable object.
  std::string finish(const ObjectFile& object, std::span<const Elf64_Phdr> segments);

private:
  std::string file_;
  std::vector<Elf64_Shdr> headers_{Elf64_Shdr{}};
  StringTable sectionNames_;
};

} // namespace swell
