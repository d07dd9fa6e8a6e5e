// `.file` and `.loc`, and the `.debug_line` that they make: DWARF 5 if there is a file 0, else 4.
#pragma once

#include "asm/expression.h"
#include "elf/streamer.h"

#include <map>

namespace swell {

class LineProgram {
public:
  void readFile(AssemblyLexer& lexer, Expressions& expressions);
  void readLocation(AssemblyLexer& lexer, Expressions& expressions);
  /// A `.loc` describes the next bytes that are emitted.
  void addPendingRow(SectionOffset place) {
    if (isPending_) [[unlikely]]
      addRow(place);
  }
  bool hasFiles() const { return !files_.empty(); }
  /// For text that has no `.file`.
  void addRow(SectionOffset place, std::string_view file, uint32_t line);
  void write(Streamer& streamer) const;

private:
  struct File {
    std::string name;
    uint32_t directory = 0;
    std::optional<std::string> checksum;
    std::optional<std::string> source;
  };
  struct Row {
    uint64_t offset = 0;
    uint32_t file = 1;
    uint32_t line = 1;
    uint32_t column = 0;
    uint32_t isa = 0;
    uint32_t discriminator = 0;
    bool isStatement = true;
    bool startsBlock = false;
    bool endsPrologue = false;
    bool startsEpilogue = false;
  };

  void addRow(SectionOffset place);
  uint32_t directoryNumber(const std::string& name);
  void writeOldFiles(Streamer& streamer) const;
  void writeFiles(Streamer& streamer) const;
  static std::string encodeRows(std::span<const Row> rows, uint64_t end, size_t& addressAt);

  std::vector<std::string> directories_{""};
  std::unordered_map<std::string, uint32_t> directoryNumbers_;
  std::map<uint32_t, File> files_;
  std::map<uint32_t, std::vector<Row>> rows_;                  ///< By section.
  std::unordered_map<std::string_view, uint32_t> fileNumbers_; ///< Of those with no `.file`.
  Row pending_;
  bool isPending_ = false;
};

} // namespace swell
