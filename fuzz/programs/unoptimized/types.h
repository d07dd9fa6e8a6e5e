// The types of an imagined C++ source, with their TBAA nodes. The host lays each out as a GPU does.
#pragma once

#include "../builder.h"

#include <map>

namespace swell::fuzz {

struct SourceType {
  enum Kind : uint8_t { Scalar, Bool, Pointer, Array, Struct };
  Kind kind = Scalar;
  Shape shape;                            ///< In memory, unless it is an aggregate.
  std::vector<const SourceType*> members; ///< An array or a pointer has one.
  std::vector<unsigned> offsets;          ///< Of a structure's members.
  unsigned length = 0;                    ///< Of an array.
  unsigned bytes = 0;
  unsigned alignment = 1;
  std::string text;
  std::string tbaa;
  bool hasPadding = false;
  bool hasPointers = false;
  bool takesAnyBits = false; ///< It is all integers.

  bool isAggregate() const { return kind == Array || kind == Struct; }
  bool isNumber() const { return kind == Scalar || kind == Bool; }
  /// Do its bytes depend on its value alone?
  bool isComparable() const { return !hasPadding && !hasPointers; }
};

class SourceTypes {
public:
  const SourceType& scalar(Shape shape);
  const SourceType& pointerTo(const SourceType& pointee);
  const SourceType& arrayOf(const SourceType& element, unsigned length);
  const SourceType& structOf(std::vector<const SourceType*> members);

  /// The name of the metadata node with these operands.
  std::string node(const std::string& operands);
  std::string loopNode(const std::string& hint);
  std::string charNode();

  std::string structures; ///< Their definitions.
  std::string metadata;

private:
  const SourceType& add(SourceType type);
  std::string scalarNode(std::string_view name);

  std::map<std::string, SourceType> types_;
  std::map<std::string, std::string> nodes_;
  unsigned lastNode_ = 0;
};

/// Bools are `kBool`. The rest must have a size that is a power of two, and no more than 16 bytes.
bool isSourceShape(Shape shape);

} // namespace swell::fuzz
