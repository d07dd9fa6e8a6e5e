// The source lines that !dbg gives, by the place of each instruction in the IR text.
#pragma once

#include "support/error.h"

#include <algorithm>
#include <vector>

namespace swell {

struct SourceFile {
  std::string directory;
  std::string name;
};

struct SourceLine {
  uint32_t file = 0; ///< An index in the table's files.
  uint32_t line = 0; ///< 0 for code that comes from no one line.
  uint32_t column = 0;
  bool operator==(const SourceLine&) const = default;
};

struct LineTable {
  struct Entry {
    uint32_t offset;
    SourceLine source;
  };
  std::vector<SourceFile> files;
  std::vector<Entry> entries; ///< In order of offset.

  const SourceLine* find(SourceLocation location) const {
    auto entry = std::ranges::lower_bound(entries, location.offset, {}, &Entry::offset);
    return entry != entries.end() && entry->offset == location.offset ? &entry->source : nullptr;
  }
};

} // namespace swell
