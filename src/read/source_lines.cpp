#include "read/source_lines.h"

#include <algorithm>

namespace swell {

void SourceLines::add(Unit& unit, SourceLocation owner, MetadataId node) {
  if (!table_)
    return;
  std::vector<LineTable::Entry>& entries = table_->entries;
  if (const Unit::Node& known = unit.nodes[node]; known.memoKind == Unit::Node::Memo::Line)
    return entries.push_back({owner.offset, entries[known.memo].source});
  DebugNode place = unit.readDebugNode(node);
  size_t index = entries.size();
  add(unit, owner, place.isLocation ? place.scope : node, place.line, place.column);
  if (place.isLocation && entries.size() > index)
    unit.memoized(node, Unit::Node::Memo::Line, [&] { return index; });
}

void SourceLines::add(Unit& unit, SourceLocation owner, MetadataId scope, uint32_t line,
                      uint64_t column) {
  if (!table_ || !scope)
    return;
  uint32_t file = unit.memoized(scope, Unit::Node::Memo::File, [&] { return fileOf(unit, scope); });
  // As in LLVM, a column that 16 bits cannot hold is unknown.
  if (file != kNoFile)
    table_->entries.push_back(
        {owner.offset, {file, line, column <= UINT16_MAX ? static_cast<uint32_t>(column) : 0}});
}

void SourceLines::addVariable(Unit& unit, SourceLocation owner,
                              std::span<const Attachment> attachments) {
  addsFiles_ = false;
  for (auto [kind, node] : attachments)
    if (table_ && !table_->files.empty() && kind == MetadataKind::Debug)
      if (MetadataId variable = unit.readDebugNode(node).variable)
        add(unit, owner, variable);
}

void SourceLines::finish() {
  if (table_ && !std::ranges::is_sorted(table_->entries, {}, &LineTable::Entry::offset))
    std::ranges::sort(table_->entries, {}, &LineTable::Entry::offset);
}

uint32_t SourceLines::fileOf(Unit& unit, MetadataId scope) {
  MetadataId node = unit.readDebugNode(scope).file;
  if (!node)
    return kNoFile;
  return unit.memoized(node, Unit::Node::Memo::File, [&] {
    DebugNode file = unit.readDebugNode(node);
    // DWARF's strings end at a null byte, and its list of files at an empty name.
    auto clean = [](std::string_view path) { return std::string(path.substr(0, path.find('\0'))); };
    SourceFile source{clean(file.directory), clean(file.fileName)};
    if (source.name.empty())
      return kNoFile;
    uint32_t& index = fileNumbers_[filePaths_.emplace_back(source.directory + '\0' + source.name)];
    if (index == kNoFile && addsFiles_) {
      index = table_->files.size();
      table_->files.push_back(std::move(source));
    }
    return index;
  });
}

} // namespace swell
