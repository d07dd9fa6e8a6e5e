// The files, lines and columns that !dbg gives. The rest of the debug information is never read.
#include "read/text/parser.h"

#include <algorithm>

namespace swell {

void Parser::recordLine(SourceLocation owner, SourceLocation node, std::string_view name) {
  if (!options_.lines)
    return;
  std::vector<LineTable::Entry>& entries = options_.lines->entries;
  if (uint32_t known = lineEntries_.find(name); known != NameTable::kAbsent) {
    entries.push_back({owner.offset, entries[known].source});
    return;
  }
  SourceLocation resume = location();
  DebugNode place = readDebugNode(node);
  uint32_t file = fileOf(place.kind == "DILocation" ? place.scope : node);
  if (file != NameTable::kAbsent) {
    if (!name.empty())
      lineEntries_[name] = entries.size();
    entries.push_back({owner.offset, {file, place.line, place.column}});
  }
  seek(resume);
}

/// A report names the line of an LDS variable. That must add no file to the object's table.
void Parser::finishLines() {
  LineTable& lines = *options_.lines;
  size_t fileCount = lines.files.size();
  for (const Entity& entity : entities_)
    if (fileCount > 0 && entity.global &&
        module_.globals[entity.global].space == AddressSpace::Local)
      for (auto [kind, node] : entity.attachments)
        if (kind == "dbg")
          recordLine(entity.firstUse, readDebugNode(node).variable);
  if (lines.files.size() > fileCount) {
    lines.files.resize(fileCount);
    std::erase_if(lines.entries, [&](const auto& entry) { return entry.source.file >= fileCount; });
  }
  std::ranges::sort(lines.entries, {}, &LineTable::Entry::offset);
}

Parser::DebugNode Parser::readDebugNode(SourceLocation reference) {
  DebugNode node;
  if (!reference)
    return node;
  seekNode(reference);
  if (token != Token::MetadataName)
    return node;
  node.kind = text;
  next();
  expect(Token::LeftParen, "'('");
  while (token != Token::RightParen && token != Token::End) {
    std::string_view field = token == Token::Label ? text : "";
    if (token == Token::LeftParen)
      skipGroup();
    else
      next();
    // As in LLVM, a column that 16 bits cannot hold is unknown.
    if (field == "line")
      node.line = parseUnsigned();
    else if (field == "column" && number <= UINT16_MAX)
      node.column = parseUnsigned();
    else if ((field == "scope" || field == "file") && token != Token::Null)
      (field == "scope" ? node.scope : node.file) = skipMetadata();
    else if (field == "var" && token != Token::Null)
      node.variable = skipMetadata();
    else if (field == "filename" || field == "directory")
      (field == "filename" ? node.fileName : node.directory) = parseString();
  }
  return node;
}

uint32_t Parser::fileOf(SourceLocation scope) {
  if (!scope)
    return NameTable::kAbsent;
  seek(scope);
  std::string_view name = token == Token::MetadataName && number != kNotNumbered ? text : "";
  if (uint32_t known = scopeFiles_.find(name); known != NameTable::kAbsent)
    return known;
  DebugNode file = readDebugNode(readDebugNode(scope).file);
  // DWARF's strings end at a null byte, and its list of files at an empty name.
  auto clean = [](std::string_view path) { return std::string(path.substr(0, path.find('\0'))); };
  SourceFile source{clean(file.directory), clean(file.fileName)};
  if (source.name.empty())
    return NameTable::kAbsent;
  uint32_t& index = fileNumbers_[filePaths_.emplace_back(source.directory + '\0' + source.name)];
  if (index == NameTable::kAbsent) {
    index = options_.lines->files.size();
    options_.lines->files.push_back(std::move(source));
  }
  if (!name.empty())
    scopeFiles_[name] = index;
  return index;
}

} // namespace swell
