// Metadata. Definitions are only indexed; the few nodes that matter are read on demand.
#include "read/text/parser.h"

#include <algorithm>

namespace swell {

/// The node that the current name has, as `NameTable` would give it.
uint32_t& Parser::nodeNumber() {
  if (number >= sourceSize())
    return nodeNumbers_[text];
  if (number >= numberedNodes_.size())
    numberedNodes_.resize(number * 2 + 1, NameTable::kAbsent);
  return numberedNodes_[number];
}

void Parser::indexMetadata() {
  if (std::exchange(nodeNumber(), nodes.size()) != NameTable::kAbsent && number != kNotNumbered)
    fail(location(), "'!{}' is already defined", text);
  next();
  expect(Token::Equals, "'='");
  acceptWord("distinct");
  nodes.push_back({location()});
  skipMetadata();
}

void Parser::skipMetadata() {
  acceptWord("distinct");
  if (token == Token::MetadataName) {
    bool isReference = number != kNotNumbered;
    next();
    if (isReference)
      return;
    if (token != Token::LeftParen)
      failExpected("'('");
    return skipGroup();
  }
  expect(Token::Exclamation, "metadata");
  if (token == Token::LeftBrace)
    skipGroup();
  else
    expect(Token::String, "'{' or a string");
}

MetadataId Parser::parseNode() {
  if (token == Token::MetadataName && number != kNotNumbered) {
    MetadataId node(nodeNumber());
    if (!node)
      fail(location(), "'!{}' is never defined", text);
    next();
    return node;
  }
  acceptWord("distinct");
  MetadataId node = nodes.add({location()});
  skipMetadata();
  return node;
}

MetadataItems Parser::readNode(MetadataId node) {
  MetadataItems items;
  Detour detour(*this, locationOf(node));
  bool isTuple = accept(Token::Exclamation) && accept(Token::LeftBrace);
  if (!isTuple && token == Token::String)
    items.push_back({text});
  while (isTuple && token != Token::RightBrace) {
    if (!items.empty())
      expectComma();
    MetadataItem item;
    if (token == Token::Exclamation && isFollowedBy(Token::String)) {
      next();
      item.string = parseString();
    } else if (token == Token::Exclamation || token == Token::MetadataName) {
      item.node = parseNode();
    } else if (!accept(Token::Null)) {
      item.type = parseType();
      if (token == Token::GlobalName)
        next();
      else if (Constant constant = parseConstant(item.type); constant.kind == ConstantKind::Bits)
        item.bits = constant.bits;
    }
    items.push_back(item);
  }
  return items;
}

DebugNode Parser::readDebugNode(MetadataId id) {
  DebugNode node;
  Detour detour(*this, locationOf(id));
  if (token != Token::MetadataName)
    return node;
  node.isLocation = text == "DILocation";
  next();
  expect(Token::LeftParen, "'('");
  while (token != Token::RightParen && token != Token::End) {
    std::string_view field = token == Token::Label ? text : "";
    step();
    if (field == "line")
      node.line = parseUnsigned();
    else if (field == "column")
      node.column = parseUnsigned();
    else if ((field == "scope" || field == "file") && token != Token::Null)
      (field == "scope" ? node.scope : node.file) = parseNode();
    else if (field == "var" && token != Token::Null)
      node.variable = parseNode();
    else if (field == "filename" || field == "directory")
      (field == "filename" ? node.fileName : node.directory) = parseString();
  }
  return node;
}

std::vector<MetadataId> Parser::namedNodes(std::string_view name) {
  std::vector<MetadataId> listed;
  if (MetadataId list(nodeNumbers_.find(name)); list)
    for (const MetadataItem& item : readNode(list))
      if (item.node)
        listed.push_back(item.node);
  return listed;
}

Attachment Parser::parseAttachment() {
  MetadataKind kind = token == Token::MetadataName ? metadataKindOf(text) : MetadataKind::Other;
  expect(Token::MetadataName, "metadata after the last operand");
  if (kind != MetadataKind::Other)
    return {kind, parseNode()};
  skipMetadata();
  return {kind};
}

void Parser::parseAttachments() {
  while (accept(Token::Comma) || token == Token::MetadataName)
    builder_->annotate(parseAttachment());
}

} // namespace swell
