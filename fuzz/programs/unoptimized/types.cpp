#include "types.h"

#include "support/bits.h"

#include <algorithm>

#include <fmt/core.h>

namespace swell::fuzz {

bool isSourceShape(Shape shape) {
  return shape == kBool || (shape.bits >= 8 && shape.bits <= 64 && shape.totalBits() <= 128 &&
                            std::has_single_bit(shape.totalBits()));
}

std::string SourceTypes::node(const std::string& operands) {
  std::string& name = nodes_[operands];
  if (name.empty()) {
    name = fmt::format("!{}", ++lastNode_);
    metadata += fmt::format("{} = !{{{}}}\n", name, operands);
  }
  return name;
}

std::string SourceTypes::loopNode(const std::string& hint) {
  std::string operands = node(R"(!"llvm.loop.mustprogress")");
  operands += hint.empty() ? "" : ", " + node(hint);
  std::string name = fmt::format("!{}", ++lastNode_);
  metadata += fmt::format("{0} = distinct !{{{0}, {1}}}\n", name, operands);
  return name;
}

std::string SourceTypes::charNode() {
  return node(fmt::format(R"(!"omnipotent char", {}, i64 0)", node(R"(!"Simple C++ TBAA")")));
}

std::string SourceTypes::scalarNode(std::string_view name) {
  return node(fmt::format(R"(!"{}", {}, i64 0)", name, charNode()));
}

const SourceType& SourceTypes::add(SourceType type) {
  std::string key = type.text + type.tbaa;
  return types_.try_emplace(key, std::move(type)).first->second;
}

const SourceType& SourceTypes::scalar(Shape shape) {
  bool isBool = shape == kBool;
  Shape stored = isBool ? kByte : shape;
  unsigned bytes = stored.totalBits() / 8;
  return add({.kind = isBool ? SourceType::Bool : SourceType::Scalar,
              .shape = stored,
              .bytes = bytes,
              .alignment = bytes,
              .text = stored.text(),
              .tbaa = shape == kByte || shape.count ? charNode() : scalarNode(shape.text()),
              .takesAnyBits = !isBool && !shape.isFloat()});
}

const SourceType& SourceTypes::pointerTo(const SourceType& pointee) {
  return add({.kind = SourceType::Pointer,
              .shape = kFlat,
              .members = {&pointee},
              .bytes = 8,
              .alignment = 8,
              .text = "ptr",
              .tbaa = node(fmt::format(R"(!"p1 {}.{}", {}, i64 0)", pointee.text,
                                       pointee.tbaa.substr(1), scalarNode("any pointer"))),
              .hasPointers = true});
}

const SourceType& SourceTypes::arrayOf(const SourceType& element, unsigned length) {
  SourceType type = element;
  type.kind = SourceType::Array;
  type.members = {&element};
  type.length = length;
  type.bytes *= length;
  type.text = fmt::format("[{} x {}]", length, element.text);
  return add(std::move(type));
}

const SourceType& SourceTypes::structOf(std::vector<const SourceType*> members) {
  SourceType type{.kind = SourceType::Struct,
                  .members = std::move(members),
                  .text = fmt::format("%struct.S{}", types_.size()),
                  .takesAnyBits = true};
  std::string fields;
  std::string path = fmt::format(R"(!"S{}")", types_.size());
  unsigned filled = 0;
  for (const SourceType* member : type.members) {
    type.offsets.push_back(alignUp(type.bytes, member->alignment));
    type.bytes = type.offsets.back() + member->bytes;
    filled += member->bytes;
    type.alignment = std::max(type.alignment, member->alignment);
    type.hasPadding |= member->hasPadding;
    type.hasPointers |= member->hasPointers;
    type.takesAnyBits &= member->takesAnyBits;
    fields += (fields.empty() ? "" : ", ") + member->text;
    path +=
        fmt::format(", {}, i64 {}", member->kind == SourceType::Array ? charNode() : member->tbaa,
                    type.offsets.back());
  }
  type.bytes = alignUp(type.bytes, type.alignment);
  type.hasPadding |= filled != type.bytes;
  type.takesAnyBits &= !type.hasPadding;
  type.tbaa = node(path);
  structures += fmt::format("{} = type {{ {} }}\n", type.text, fields);
  return add(std::move(type));
}

} // namespace swell::fuzz
