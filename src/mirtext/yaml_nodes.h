// libyaml's documents as nodes that know their place in the text, and refuse the wrong kind of
// value.
#pragma once

#include "mirtext/scanner.h"
#include "support/limits.h"

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <yaml.h>

namespace swell {

/// Where each line of a text starts.
inline std::vector<size_t> lineStarts(std::string_view text) {
  std::vector<size_t> starts = {0};
  for (size_t end = 0; (end = text.find('\n', starts.back())) != std::string_view::npos;)
    starts.push_back(end + 1);
  return starts;
}

/// A file's documents, with their places in its text.
class Yaml {
public:
  explicit Yaml(std::string_view text) : text_(text), lines_(lineStarts(text)) {
    // LLVM needs no `---` after a `...`. An empty document between the two does no harm.
    std::string marked(text);
    for (size_t start : lines_)
      if (marked.compare(start, 3, "...") == 0)
        marked.replace(start, 3, "---");
    checkNesting(marked);
    Parser parser(marked);
    do {
      if (!yaml_parser_load(&parser, &documents.emplace_back().tree)) {
        size_t at =
            parser.error == YAML_READER_ERROR ? parser.problem_offset : offset(parser.problem_mark);
        fail(SourceLocation{static_cast<uint32_t>(at)}, "this is not valid YAML: {}",
             parser.problem ? parser.problem : "out of memory");
      }
    } while (yaml_document_get_root_node(&documents.back().tree));
    documents.pop_back();
  }

  size_t size() const { return text_.size(); }
  size_t offset(yaml_mark_t mark) const {
    return mark.line < lines_.size() ? std::min(text_.size(), lines_[mark.line] + mark.column)
                                     : text_.size();
  }
  /// The lines from `first` up to `end`.
  std::string_view lines(size_t first, size_t end) const {
    size_t start = offset({0, first, 0});
    return text_.substr(start, offset({0, std::max(first, end), 0}) - start);
  }

  struct Document {
    Document() = default;
    Document(const Document&) = delete;
    ~Document() { yaml_document_delete(&tree); }
    yaml_document_t tree{};
  };
  std::deque<Document> documents;

private:
  struct Parser : yaml_parser_t {
    explicit Parser(std::string_view text) {
      if (!yaml_parser_initialize(this))
        throw std::bad_alloc();
      yaml_parser_set_input_string(this, reinterpret_cast<const unsigned char*>(text.data()),
                                   text.size());
    }
    Parser(const Parser&) = delete;
    ~Parser() { yaml_parser_delete(this); }
  };

  /// libyaml has no limit of its own, and its time grows as the square of the depth.
  void checkNesting(std::string_view text) const {
    Parser parser(text);
    unsigned depth = 0;
    for (yaml_event_t event; yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT;) {
      depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
      depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
      SourceLocation location{static_cast<uint32_t>(offset(event.start_mark))};
      yaml_event_delete(&event);
      if (depth > kMaxNesting)
        fail(location, "this is nested too deeply");
    }
  }

  std::string_view text_;
  std::vector<size_t> lines_;
};

class YamlNode {
public:
  YamlNode(const Yaml& yaml, yaml_document_t& document, int index = 1)
      : yaml_(&yaml), document_(&document), node_(yaml_document_get_node(&document, index)) {}

  SourceLocation location() const {
    return {static_cast<uint32_t>(yaml_->offset(node_->start_mark))};
  }
  size_t line() const { return node_->start_mark.line; }
  size_t endLine() const { return node_->end_mark.line + (node_->end_mark.column != 0); }
  bool isScalar() const { return node_->type == YAML_SCALAR_NODE; }
  bool isNull() const { return isScalar() && text().empty(); }

  std::string_view text() const {
    if (!isScalar())
      fail(location(), "expected a single value");
    return {reinterpret_cast<const char*>(node_->data.scalar.value), node_->data.scalar.length};
  }
  bool flag() const {
    if (text() != "true" && text() != "false")
      fail(location(), "expected 'true' or 'false'");
    return text() == "true";
  }
  int64_t number(int64_t least, int64_t greatest) const {
    Scanner scanner(text(), location().offset);
    int64_t value = scanner.integer();
    if (!scanner.atEnd() || value < least || value > greatest)
      fail(location(), "expected a number from {} to {}", least, greatest);
    return value;
  }
  /// The lines of a block that `|` opens, as they are in the file.
  Scanner block() const {
    if (!isScalar() || node_->data.scalar.style != YAML_LITERAL_SCALAR_STYLE)
      fail(location(), "expected '|' and then indented lines");
    return {yaml_->lines(line() + 1, endLine()), yaml_->offset({0, line() + 1, 0})};
  }

  std::vector<YamlNode> items() const {
    std::vector<YamlNode> result;
    if (isNull())
      return result;
    if (node_->type != YAML_SEQUENCE_NODE)
      fail(location(), "expected a list");
    for (int index : std::span(node_->data.sequence.items.start, node_->data.sequence.items.top))
      result.emplace_back(*yaml_, *document_, index);
    return result;
  }
  std::vector<std::pair<YamlNode, YamlNode>> fields() const {
    std::vector<std::pair<YamlNode, YamlNode>> result;
    if (isNull())
      return result;
    if (node_->type != YAML_MAPPING_NODE)
      fail(location(), "expected keys and values");
    for (auto [key, value] :
         std::span(node_->data.mapping.pairs.start, node_->data.mapping.pairs.top))
      result.emplace_back(YamlNode(*yaml_, *document_, key), YamlNode(*yaml_, *document_, value));
    return result;
  }
  std::optional<YamlNode> find(std::string_view name) const {
    for (auto [key, value] : fields())
      if (key.text() == name)
        return value;
    return std::nullopt;
  }
  YamlNode operator[](std::string_view name) const {
    std::optional<YamlNode> value = find(name);
    if (!value)
      fail(location(), "'{}' is missing", name);
    return *value;
  }

private:
  const Yaml* yaml_;
  yaml_document_t* document_;
  yaml_node_t* node_;
};

} // namespace swell
