#include "elf/metadata_document.h"

#include "support/error.h"

#include <bit>
#include <cctype>

#include <msgpack/object.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>

namespace swell {
namespace {

struct StringSink {
  std::string bytes;
  void write(const char* data, size_t size) { bytes.append(data, size); }
};

void pack(msgpack::packer<StringSink>& packer, const MetadataNode& node) {
  auto packText = [&](std::string_view text) {
    packer.pack_str(text.size()).pack_str_body(text.data(), text.size());
  };
  if (!node.key.empty())
    packText(node.key);
  switch (node.kind) {
  case MetadataNode::Number:
    packer.pack_uint64(node.number);
    break;
  case MetadataNode::Negative:
    packer.pack_int64(static_cast<int64_t>(node.number));
    break;
  case MetadataNode::Real:
    packer.pack_double(std::bit_cast<double>(node.number));
    break;
  case MetadataNode::Nil:
    packer.pack_nil();
    break;
  case MetadataNode::Boolean:
    node.number ? packer.pack_true() : packer.pack_false();
    break;
  case MetadataNode::Text:
    packText(node.text);
    break;
  case MetadataNode::List:
    packer.pack_array(node.children.size());
    break;
  case MetadataNode::Map:
    packer.pack_map(node.children.size());
    break;
  }
  for (const MetadataNode& child : node.children)
    pack(packer, child);
}

/// LLVM reads even a quoted scalar as a number or a truth value if it can, unless it has a tag.
bool needsTag(std::string_view text) {
  constexpr std::string_view kWords[] = {"y",  "n",   "yes", "no",  "true",     "false",
                                         "on", "off", "nan", "inf", "infinity", "null"};
  auto matches = [&](std::string_view word) {
    return std::ranges::equal(text, word, {}, [](unsigned char c) { return std::tolower(c); });
  };
  bool startsAsName =
      !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) || text[0] == '_');
  return !startsAsName || std::ranges::any_of(kWords, matches);
}

void printText(std::string& out, std::string_view text) {
  auto isPlain = [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == '.' || c == '-';
  };
  bool tagged = needsTag(text);
  if (!tagged && std::ranges::all_of(text, isPlain)) {
    out += text;
    return;
  }
  out += tagged ? "!str \"" : "\"";
  for (char c : text) {
    if (std::iscntrl(static_cast<unsigned char>(c)) || c == '"' || c == '\\')
      out += fmt::format("\\x{:02x}", static_cast<unsigned>(c));
    else
      out += c;
  }
  out += '"';
}

/// Prints a node whose key or dash is already there. Its children are indented by `indent`.
void printYaml(std::string& out, const MetadataNode& node, unsigned indent) {
  if (node.kind == MetadataNode::Text)
    printText(out, node.text);
  else if (node.kind == MetadataNode::Number)
    out += fmt::format("{}", node.number);
  else if (node.kind == MetadataNode::Negative)
    out += fmt::format("{}", static_cast<int64_t>(node.number));
  else if (node.kind == MetadataNode::Boolean)
    out += node.number ? "true" : "false";
  else if (node.children.empty())
    out += node.kind == MetadataNode::Map ? "{}" : "[]";
  for (const MetadataNode& child : node.children) {
    bool followsDash = node.key.empty() && &child == &node.children.front();
    if (!followsDash)
      out += fmt::format("\n{:{}}", "", indent);
    out += child.key.empty() ? "- "
                             : fmt::format("{}:{}", child.key, child.children.empty() ? " " : "");
    printYaml(out, child, indent + 2);
  }
}

void convert(const msgpack::object& object, MetadataNode& node, MetadataDocument& document) {
  const auto& via = object.via;
  switch (object.type) {
  case msgpack::type::POSITIVE_INTEGER:
  case msgpack::type::NEGATIVE_INTEGER:
    node.kind = object.type == msgpack::type::POSITIVE_INTEGER ? MetadataNode::Number
                                                               : MetadataNode::Negative;
    node.number = via.u64;
    return;
  case msgpack::type::BOOLEAN:
    node.kind = MetadataNode::Boolean;
    node.number = via.boolean;
    return;
  case msgpack::type::STR:
    node.kind = MetadataNode::Text;
    node.text.assign(via.str.ptr, via.str.size);
    return;
  case msgpack::type::ARRAY:
    node.kind = MetadataNode::List;
    for (const msgpack::object& child : std::span(via.array.ptr, via.array.size))
      convert(child, node.add({}, MetadataNode::Nil), document);
    return;
  case msgpack::type::MAP:
    node.kind = MetadataNode::Map;
    for (const auto& [key, child] : std::span(via.map.ptr, via.map.size)) {
      if (key.type != msgpack::type::STR)
        fail("the metadata has a key that is no name");
      std::string_view name = document.keep({key.via.str.ptr, key.via.str.size});
      convert(child, node.add(name, MetadataNode::Nil), document);
    }
    return;
  default:
    fail("the metadata has a value of an unusual type");
  }
}

} // namespace

std::string packMetadata(const MetadataNode& root) {
  StringSink sink;
  msgpack::packer<StringSink> packer(sink);
  pack(packer, root);
  return std::move(sink.bytes);
}

std::string printMetadata(const MetadataNode& root) {
  std::string out = "---\n";
  printYaml(out, root, 0);
  return out + "\n...\n";
}

MetadataDocument unpackMetadata(std::string_view bytes) {
  constexpr size_t kMostDepth = 32;
  // No container can have more elements than the document has bytes.
  const size_t size = bytes.size();
  MetadataDocument document;
  try {
    convert(msgpack::unpack(bytes.data(), size, nullptr, nullptr,
                            msgpack::unpack_limit(size, size, size, size, size, kMostDepth))
                .get(),
            document.root, document);
  } catch (const msgpack::unpack_error& error) {
    fail("the code object's metadata is not MessagePack: {}", error.what());
  }
  return document;
}

} // namespace swell
