// Bitcode's metadata. Of debug information, only what a line table needs is written.
#include "read/bitcode/bitcode_unit.h"

namespace swell::bitcode {
namespace {

enum MetadataCode : uint8_t {
  kValue = 2,
  kTuple = 3,
  kName = 4,
  kDistinctTuple = 5,
  kKind = 6,
  kLocation = 7,
  kNamedNodes = 10,
  kFile = 16,
  kCompileUnit = 20,
  kSubprogram = 21,
  kLexicalBlock = 22,
  kLexicalBlockFile = 23,
  kStrings = 35,
  kGlobalAttachment = 36,
  kIndexOffset = 38,
  kIndex = 39,
  kLastCode = 49,
};

} // namespace

void Unit::readMetadata(const BlockPlace& place, bool isOfModule) {
  std::string name;
  for (BlockReader reader(stream_, place); reader.nextRecord(operands_);) {
    Fields fields = fieldsOf(reader.record);
    switch (reader.record.code) {
    case kStrings:
      readStrings(fields, reader.blob);
      break;
    case kName:
      name = fields.takeText();
      break;
    case kNamedNodes:
      namedNodes_.push_back({name, reader.record});
      break;
    case kGlobalAttachment:
      if (!isOfModule)
        failDamaged("a function holds a global's metadata");
      globalAttachments_.resize(symbols.size());
      entryOf(globalAttachments_, fields[0], "a global") = reader.record;
      break;
    case kKind:
    case kIndexOffset:
    case kIndex:
      break;
    default:
      if (reader.record.code > kLastCode)
        failUnknown("kind of metadata", reader.record.code);
      nodes_.push_back({reader.record});
    }
  }
}

/// The record is [count, offset of the characters]. The lengths come first in the blob.
void Unit::readStrings(Fields fields, std::string_view blob) {
  if (fields[1] > blob.size())
    failDamaged("a metadata string is outside its record");
  BitReader lengths(blob, 0, fields[1] * 8);
  std::string_view characters = blob.substr(fields[1]);
  for (uint64_t count = fields[0]; count > 0; --count) {
    uint64_t length = lengths.variable(6);
    if (length > characters.size())
      failDamaged("a metadata string is outside its record");
    nodes_.push_back({{kStrings}, characters.substr(0, length)});
    characters.remove_prefix(length);
  }
}

uint32_t Unit::needNode(uint64_t id) {
  NodeEntry& node = entryOf(nodes_, id, "metadata");
  if (node.linkedNumber == kNone) {
    node.linkedNumber = out_.newNode();
    pendingNodes_.push_back(id);
  }
  return node.linkedNumber;
}

void Unit::putMetadata(uint64_t id) {
  const NodeEntry& node = entryOf(nodes_, id, "metadata");
  if (node.record.code == kStrings)
    out_.put('!', Quoted{node.string});
  else if (node.record.code == kValue)
    putTypedConstant(fieldsOf(node.record)[1]);
  else
    out_.put('!', needNode(id));
}

void Unit::putOptionalMetadata(uint64_t operand) {
  if (operand == 0)
    out_.put("null");
  else
    putMetadata(operand - 1);
}

void Unit::putLocation(uint64_t line, uint64_t column, uint64_t scope, uint64_t inlinedAt) {
  out_.put("!DILocation(line: ", line, ", column: ", column, ", scope: ");
  putOptionalMetadata(scope);
  if (inlinedAt != 0)
    out_.put(", inlinedAt: !", needNode(inlinedAt - 1));
  out_.put(')');
}

void Unit::putAttachments(Fields pairs, std::string_view separator) {
  while (!pairs.empty()) {
    const std::string& kind = entryOf(metadataKinds_, pairs.take(), "a kind of metadata");
    uint64_t id = pairs.take();
    // A variable's !dbg says nothing of lines.
    if (!kind.empty() &&
        (kind != "dbg" || entryOf(nodes_, id, "metadata").record.code == kSubprogram))
      out_.put(separator, '!', kind, " !", needNode(id));
  }
}

void Unit::writeNode(uint32_t id) {
  const Record& record = nodes_[id].record;
  Fields fields = fieldsOf(record);
  auto putString = [&](std::string_view label, uint64_t operand) {
    out_.put(label, Quoted{operand ? entryOf(nodes_, operand - 1, "metadata").string : ""});
  };
  auto putField = [&](std::string_view label, uint64_t operand) {
    out_.put(label);
    putOptionalMetadata(operand);
  };
  out_.put('!', nodes_[id].linkedNumber, " = ");
  switch (record.code) {
  case kTuple:
  case kDistinctTuple:
    out_.put(record.code == kTuple ? "!{" : "distinct !{");
    while (!fields.empty()) {
      putOptionalMetadata(fields.take());
      out_.put(fields.empty() ? "" : ", ");
    }
    return out_.put("}\n");
  case kLocation:
    putLocation(fields[1], fields[2], fields[3] + 1, fields[4]);
    return out_.put('\n');
  case kFile:
    putString("!DIFile(filename: ", fields[1]);
    putString(", directory: ", fields[2]);
    break;
  case kCompileUnit:
    putField("distinct !DICompileUnit(language: DW_LANG_C99, file: ", fields[2]);
    out_.put(", emissionKind: LineTablesOnly");
    break;
  case kSubprogram:
    putString("distinct !DISubprogram(name: ", fields[2]);
    putField(", file: ", fields[4]);
    out_.put(", line: ", fields[5], ", scopeLine: ", fields[7]);
    putField(", type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: ",
             fields[12]);
    break;
  case kLexicalBlock:
  case kLexicalBlockFile:
    putField("distinct !DILexicalBlock(scope: ", fields[1]);
    putField(", file: ", fields[2]);
    break;
  default:
    return out_.put("!{}\n");
  }
  out_.put(")\n");
}

} // namespace swell::bitcode
