// Reads the YAML of `.amdgpu_metadata` as LLVM's assembler does: keys are sorted, and a scalar is
// a number or a truth value if it can be, even in quotes.
#include "elf/metadata_document.h"

#include "support/error.h"
#include "support/limits.h"

#include <algorithm>
#include <charconv>

#include <yaml.h>

namespace swell {
namespace {

using Kind = MetadataNode::Kind;

struct KnownKey {
  std::string_view name;
  Kind kind;
  bool isRequired = false;
};

constexpr KnownKey kModuleKeys[] = {{"amdhsa.version", Kind::List, true},
                                    {"amdhsa.kernels", Kind::List, true},
                                    {"amdhsa.printf", Kind::List}};
constexpr KnownKey kKernelKeys[] = {{".name", Kind::Text, true},
                                    {".symbol", Kind::Text, true},
                                    {".kernarg_segment_size", Kind::Number, true},
                                    {".group_segment_fixed_size", Kind::Number, true},
                                    {".private_segment_fixed_size", Kind::Number, true},
                                    {".kernarg_segment_align", Kind::Number, true},
                                    {".wavefront_size", Kind::Number, true},
                                    {".sgpr_count", Kind::Number, true},
                                    {".vgpr_count", Kind::Number, true},
                                    {".max_flat_workgroup_size", Kind::Number, true},
                                    {".args", Kind::List},
                                    {".language", Kind::Text},
                                    {".reqd_workgroup_size", Kind::List},
                                    {".uses_dynamic_stack", Kind::Boolean}};
constexpr KnownKey kArgumentKeys[] = {
    {".size", Kind::Number, true},     {".offset", Kind::Number, true},
    {".value_kind", Kind::Text, true}, {".name", Kind::Text},
    {".type_name", Kind::Text},        {".address_space", Kind::Text},
    {".pointee_align", Kind::Number}};

bool parseInteger(std::string_view text, MetadataNode& node) {
  bool isNegative = text.starts_with('-');
  text.remove_prefix(isNegative);
  int base = 10;
  if (text.size() > 1 && text[0] == '0') {
    base = text[1] == 'x' || text[1] == 'X' ? 16 : text[1] == 'b' || text[1] == 'B' ? 2 : 8;
    text.remove_prefix(base != 8 || text[1] == 'o' ? 2 : 1);
  }
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), node.number, base);
  node.kind = isNegative && node.number != 0 ? Kind::Negative : Kind::Number;
  node.number = isNegative ? 0 - node.number : node.number;
  return error == std::errc() && end == text.data() + text.size() &&
         (node.kind == Kind::Number || static_cast<int64_t>(node.number) < 0);
}

bool parseReal(std::string_view text, MetadataNode& node) {
  double value = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  node.kind = Kind::Real;
  node.number = std::bit_cast<uint64_t>(value);
  return error == std::errc() && end == text.data() + text.size();
}

class YamlReader {
public:
  YamlReader(std::string_view text, MetadataDocument& document) : document_(document) {
    if (!yaml_parser_initialize(&parser_))
      throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
  }
  YamlReader(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  void read() {
    next();
    if (next() != YAML_DOCUMENT_START_EVENT)
      refuse("it is empty");
    next();
    readNode(document_.root, 0);
    next();
    if (next() != YAML_STREAM_END_EVENT)
      refuse("it has more than one document");
  }

private:
  [[noreturn]] void refuse(std::string_view reason) const {
    fail({static_cast<uint32_t>(event_.start_mark.line)}, "in the metadata: {}", reason);
  }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (!yaml_parser_parse(&parser_, &event_)) {
      event_.start_mark = parser_.problem_mark;
      refuse(parser_.problem ? parser_.problem : "out of memory");
    }
    return event_.type;
  }

  std::string_view scalar() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  void readScalar(MetadataNode& node) const {
    const auto* written = reinterpret_cast<const char*>(event_.data.scalar.tag);
    std::string_view tag = written ? written : "";
    std::string_view text = scalar();
    auto mayBe = [&](std::string_view wanted) { return tag.empty() || tag == wanted; };
    if ((mayBe("!int") && parseInteger(text, node)) || (mayBe("!float") && parseReal(text, node)))
      return;
    node.number = text == "true";
    if (mayBe("!bool") && (text == "true" || text == "false"))
      node.kind = Kind::Boolean;
    else if (tag == "!nil")
      node.kind = Kind::Nil;
    else if (mayBe("!str") || tag == YAML_STR_TAG)
      node.kind = Kind::Text;
    else
      refuse(fmt::format("'{}' is no value of the type {}", text, tag));
    node.text = text;
  }

  void readNode(MetadataNode& node, unsigned depth) {
    node.line = event_.start_mark.line;
    if (depth > kMaxNesting)
      refuse("it is nested too deeply");
    if (event_.type == YAML_SCALAR_EVENT)
      return readScalar(node);
    if (event_.type == YAML_ALIAS_EVENT)
      refuse("swell takes no alias");
    bool isMap = event_.type == YAML_MAPPING_START_EVENT;
    node.kind = isMap ? Kind::Map : Kind::List;
    while (next() != (isMap ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
      std::string_view key;
      if (isMap) {
        if (event_.type != YAML_SCALAR_EVENT || scalar().empty())
          refuse("a key must be a name");
        key = document_.keep(scalar());
        next();
      }
      readNode(node.add(key, Kind::Nil), depth + 1);
    }
    if (isMap)
      sortKeys(node.children);
  }

  static void sortKeys(std::vector<MetadataNode>& entries) {
    if (!std::ranges::is_sorted(entries, {}, &MetadataNode::key))
      std::ranges::sort(entries, {}, &MetadataNode::key);
    if (auto twice = std::ranges::adjacent_find(entries, {}, &MetadataNode::key);
        twice != entries.end())
      fail({std::max(twice[0].line, twice[1].line)}, "in the metadata: '{}' is given twice",
           twice->key);
  }

  MetadataDocument& document_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

std::span<const MetadataNode> childrenOf(const MetadataNode& map, std::string_view key) {
  auto found = std::ranges::find(map.children, key, &MetadataNode::key);
  return found == map.children.end() ? std::span<const MetadataNode>() : found->children;
}

void checkKeys(const MetadataNode& map, std::span<const KnownKey> keys) {
  constexpr std::string_view kKindNames[] = {"a number", "true or false", "text; tag it with !str",
                                             "a list"};
  for (const KnownKey& key : keys) {
    auto found = std::ranges::find(map.children, key.name, &MetadataNode::key);
    if (found == map.children.end() && key.isRequired)
      fail({map.line}, "in the metadata: this has no '{}'", key.name);
    if (found != map.children.end() && found->kind != key.kind)
      fail({found->line}, "in the metadata: '{}' must be {}", key.name, kKindNames[key.kind]);
  }
}

} // namespace

MetadataDocument parseMetadataYaml(std::string_view text) {
  MetadataDocument document;
  YamlReader(text, document).read();
  checkKeys(document.root, kModuleKeys);
  for (const MetadataNode& kernel : childrenOf(document.root, "amdhsa.kernels")) {
    checkKeys(kernel, kKernelKeys);
    for (const MetadataNode& argument : childrenOf(kernel, ".args"))
      checkKeys(argument, kArgumentKeys);
  }
  return document;
}

} // namespace swell
