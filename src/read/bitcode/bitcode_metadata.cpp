// Bitcode's metadata. Of debug information, only what a line table needs is read.
#include "read/bitcode/bitcode_unit.h"

#include <algorithm>

namespace swell::bitcode {

/// Each record is [id, name].
void BitcodeUnit::readMetadataKinds() {
  std::string name;
  for (const Record& record : file_.metadataKinds) {
    Fields fields = fieldsOf(record);
    uint64_t id = fields.take();
    if (id > file_.stream.bytes.size())
      failDamaged("an id is too large");
    name.resize(fields.size());
    std::ranges::copy(fields.takeRest(), name.data());
    metadataKinds_.resize(std::max<size_t>(metadataKinds_.size(), id + 1));
    metadataKinds_[id] = metadataKindOf(name);
  }
}

void BitcodeUnit::addNodes() {
  for (size_t i = nodes.size(); i < file_.nodes.size(); ++i)
    nodes.push_back({{base_ + file_.nodes[i].record.place}});
}

MetadataItems BitcodeUnit::readNode(MetadataId node) {
  MetadataItems items;
  const NodeRecord& tuple = file_.nodes[node.index];
  if (tuple.record.code == kStrings)
    items.push_back({tuple.string});
  if (tuple.record.code != kTuple && tuple.record.code != kDistinctTuple)
    return items;
  for (uint64_t operand : fieldsOf(tuple.record).takeRest()) {
    MetadataItem& item = items.emplace_back();
    MetadataId id = optionalNodeAt(operand);
    if (!id)
      continue;
    const NodeRecord& part = file_.nodes[id.index];
    if (part.record.code == kStrings) {
      item.string = part.string;
    } else if (part.record.code != kValueNode) {
      item.node = id;
    } else if (Fields value = fieldsOf(part.record);
               (item.type = typeAt(value[0]))->low && !item.type->holdsPointers()) {
      if (Constant number = constantAt(value[1], {}); number.kind == ConstantKind::Bits)
        item.bits = number.bits;
    }
  }
  return items;
}

DebugNode BitcodeUnit::readDebugNode(MetadataId id) {
  const Record& record = file_.nodes[id.index].record;
  Fields fields = fieldsOf(record);
  auto string = [&](uint64_t operand) {
    return operand ? file_.nodes[nodeAt(operand - 1).index].string : "";
  };
  switch (record.code) {
  case kLocationNode:
    return {true, static_cast<uint32_t>(fields[1]), fields[2], nodeAt(fields[3])};
  case kFileNode:
    return {.fileName = string(fields[1]), .directory = string(fields[2])};
  case kSubprogram:
  case kGlobalVariableNode:
    return {.line = static_cast<uint32_t>(fields[5]), .file = optionalNodeAt(fields[4])};
  case kLexicalBlock:
  case kLexicalBlockFile:
    return {.file = optionalNodeAt(fields[2])};
  case kGlobalVariableExpression:
    return {.variable = optionalNodeAt(fields[1])};
  default:
    return {};
  }
}

std::vector<MetadataId> BitcodeUnit::namedNodes(std::string_view name) {
  std::vector<MetadataId> listed;
  for (const auto& [each, record] : file_.namedNodes)
    if (each == name)
      for (uint64_t id : fieldsOf(record).takeRest())
        listed.push_back(nodeAt(id));
  return listed;
}

} // namespace swell::bitcode
