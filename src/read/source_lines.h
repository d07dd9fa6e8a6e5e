// Fills a line table from !dbg. The rest of the debug information is never read.
#pragma once

#include "read/unit.h"
#include "support/line_table.h"

#include <deque>

namespace swell {

class SourceLines {
public:
  /// With no table it does nothing.
  explicit SourceLines(LineTable* table) : table_(table) {}

  /// Notes the line of the instruction or function at `owner`.
  void add(Unit& unit, SourceLocation owner, MetadataId node);
  void add(Unit& unit, SourceLocation owner, MetadataId scope, uint32_t line, uint64_t column);
  /// A report names the line of an LDS variable. That adds no file to the object's table.
  void addVariable(Unit& unit, SourceLocation owner, std::span<const Attachment> attachments);
  void finish();

private:
  static constexpr uint32_t kNoFile = NameTable::kAbsent;
  uint32_t fileOf(Unit& unit, MetadataId scope);

  LineTable* table_;
  bool addsFiles_ = true;
  NameTable fileNumbers_;
  std::deque<std::string> filePaths_;
};

} // namespace swell
