// Turns !tbaa metadata into a `TypeTag`. A tag in a form that is not understood says nothing.
#include "read/text/parser.h"

namespace swell {

/// A type is its name, and then each field's type and offset. A scalar's one field is its parent.
TypeTag Parser::readTypePath(SourceLocation type, uint64_t offset, SourceLocation accessed,
                             unsigned depth) {
  type = definitionOf(type);
  std::vector<MetadataItem> items = readNode(type);
  if (items.empty() || !items[0].string || depth > kMaxNesting)
    return {};
  if (type.offset == accessed.offset) {
    if (offset != 0 || items.size() > 3)
      return {};
    accessed = {};
  }
  if (items.size() == 1)
    return accessed ? TypeTag() : typeTree_.root(*items[0].string);
  size_t field = 1;
  while (field + 3 < items.size() && items[field + 3].bits <= offset)
    field += 2;
  // Within a scalar the offset is 0, and a third item may be the old form's flag.
  uint64_t start = accessed && field + 1 < items.size() ? items[field + 1].bits.value_or(0) : 0;
  TypeTag parent = readTypePath(items[field].node, offset - start, accessed, depth + 1);
  return typeTree_.child(parent, *items[0].string, offset);
}

/// A tag is a base type, the type accessed and an offset, or in the old form is itself the type.
/// A last item of 1 says that the memory is constant.
Parser::AccessType Parser::readAccessType(SourceLocation tag) {
  tag = definitionOf(tag);
  std::vector<MetadataItem> items = readNode(tag);
  if (!items.empty() && items[0].string)
    return {readTypePath(tag, 0, tag, 0), items.size() == 3 && items[2].bits == 1u};
  if (items.size() < 3 || !items[1].node || !items[2].bits)
    return {};
  TypeTag path = readTypePath(items[0].node, *items[2].bits, definitionOf(items[1].node), 0);
  // In the form with sizes, which gets no path, the fourth item is a size.
  return {path, path.code != 0 && items.size() == 4 && items[3].bits == 1u};
}

void Parser::annotateType(Annotations& annotations, SourceLocation tag, std::string_view name) {
  if (!options_.usesTypeTags || module_.optimizationLevel == 0)
    return;
  uint32_t index = name.empty() ? NameTable::kAbsent : accessTypeNumbers_.find(name);
  if (index == NameTable::kAbsent) {
    index = accessTypes_.size();
    accessTypes_.push_back(readAccessType(tag));
    accessTypeNumbers_[name] = index;
  }
  annotations.type = accessTypes_[index];
}

} // namespace swell
