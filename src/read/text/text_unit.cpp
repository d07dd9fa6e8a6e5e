// LLVM IR text as an input of the linker. It is cut into top-level entities, and those that are
// needed are copied with their globals, types, attribute groups and metadata renamed.
#include "mir/function_info.h"
#include "read/ir_triple.h"
#include "read/link_unit.h"
#include "read/name_table.h"
#include "read/text/lexer.h"

#include <algorithm>
#include <utility>

namespace swell {
namespace {

bool opensGroup(Token token) {
  return token == Token::LeftParen || token == Token::LeftBracket || token == Token::LeftBrace;
}

/// Can a type, or an attribute that follows one, end with this token?
bool endsType(Token token) {
  return (token >= Token::IntegerType && token <= Token::Ptr) ||
         (token >= Token::SignExt && token <= Token::Hint) || token == Token::RightParen ||
         token == Token::RightBracket || token == Token::RightBrace || token == Token::Greater ||
         token == Token::Star || token == Token::Integer;
}

class TextUnit final : public LinkUnit, private Lexer {
public:
  TextUnit(std::unique_ptr<std::string> terminated, std::string_view source, LinkDraft& out)
      : Lexer(source), terminated_(std::move(terminated)), source_(source), out_(out) {
    for (next(); token != Token::End;)
      indexEntity();
  }

  void writeHeader() override {
    for (const Header& header : headers_) {
      if (header.kind == Token::MetadataName) {
        addNamedNodes(header);
      } else if (header.kind == Token::ModuleAsm || out_.wantsTriple(header.text)) {
        out_.beginPiece(TextPart::Header, 0);
        copy(header.range);
      }
    }
    writePending();
  }

  void writeSymbol(uint32_t symbol, bool isFromLibrary) override {
    const Definition& definition = definitions_[symbol];
    if (!isFromLibrary) {
      copy(definition.range);
      return writePending();
    }
    copy({definition.range.begin, definition.linkage.begin}, "internal ");
    if (definition.parametersEnd == 0) {
      copy({definition.linkage.end, definition.range.end});
    } else {
      copy({definition.linkage.end, definition.parametersEnd}, "");
      out_.put(Quoted{kLibraryAttribute}, ' ');
      copy({definition.parametersEnd, definition.range.end});
    }
    writePending();
  }

private:
  struct Range {
    uint32_t begin = 0;
    uint32_t end = 0;
  };
  struct Definition {
    Range range;
    Range linkage;              ///< With the visibility.
    uint32_t parametersEnd = 0; ///< Where a function's attributes can start.
  };
  struct Header {
    Token kind;
    std::string_view text;
    Range range;
  };
  /// A type, an attribute group or a metadata node.
  struct Shared {
    Token kind;
    std::string_view name;
    Range range; ///< From the '='.
    uint32_t linkedNumber = NameTable::kAbsent;
  };

  uint32_t offset() const { return token == Token::End ? source_.size() : location().offset; }

  bool isFollowedBy(Token wanted) {
    SourceLocation here = location();
    next();
    bool follows = token == wanted;
    seek(here);
    return follows;
  }

  void step() { opensGroup(token) ? skipGroup() : next(); }

  bool atEntity() {
    bool isName = token == Token::GlobalName || token == Token::LocalName ||
                  token == Token::MetadataName || token == Token::ComdatName;
    // `target("name")` is a type.
    if (token == Token::Target)
      return !isFollowedBy(Token::LeftParen);
    return token == Token::End || token >= Token::Define || (isName && isFollowedBy(Token::Equals));
  }

  Range skipEntity(uint32_t begin) {
    while (!atEntity())
      step();
    return {begin, offset()};
  }

  void indexEntity() {
    if (!atEntity())
      fail(location(), "expected a definition or declaration");
    Token kind = token;
    std::string_view name = text;
    bool isNumbered = number != kNotNumbered;
    uint32_t begin = offset();
    next();
    if (kind == Token::GlobalName || kind == Token::Define || kind == Token::Declare)
      return indexGlobal(kind, name, begin);
    if (kind == Token::Attributes) {
      name = text;
      next();
      return addShared(groups_, {Token::AttributeName, name, skipEntity(offset())}, begin);
    }
    if (kind == Token::LocalName || (kind == Token::MetadataName && isNumbered))
      return addShared(kind == Token::LocalName ? types_ : nodes_,
                       {kind, name, skipEntity(offset())}, begin);
    bool isTriple = kind == Token::Target && text == "triple";
    if (kind == Token::Target) {
      next();
      next();
      name = text;
      if (!isTriple && token == Token::String)
        checkDataLayout(text, {begin});
    }
    Range range = skipEntity(begin);
    if (isTriple || kind == Token::ModuleAsm || kind == Token::MetadataName)
      headers_.push_back({kind, name, range});
  }

  void addShared(NameTable& table, const Shared& shared, uint32_t begin) {
    if (std::exchange(table[shared.name], shared_.size()) != NameTable::kAbsent)
      fail({begin}, "'{}' is already defined", shared.name);
    shared_.push_back(shared);
  }

  void indexGlobal(Token kind, std::string_view name, uint32_t begin) {
    constexpr std::string_view kModifiers[] = {"dso_local", "dso_preemptable", "hidden",
                                               "protected", "default",         "external"};
    bool isFunction = kind != Token::GlobalName;
    if (!isFunction)
      next();
    while (kind == Token::Declare && (token == Token::MetadataName || opensGroup(token)))
      step();
    UnitSymbol symbol{name, LinkRule::Strong, isFunction};
    Definition definition{.linkage = {offset()}};
    for (; token == Token::Word; next()) {
      if (linkRuleOf(text) != LinkRule::Strong)
        symbol.rule = linkRuleOf(text);
      else if (text == "external" && !isFunction)
        symbol.rule = LinkRule::Declared;
      else if (std::ranges::find(kModifiers, text) == std::end(kModifiers))
        break;
    }
    definition.linkage.end = offset();
    if (kind == Token::Declare)
      symbol.rule = std::min(symbol.rule, LinkRule::Declared);
    if (isFunction) {
      if (token == Token::Convention)
        symbol.isCallable = static_cast<CallingConvention>(number) < CallingConvention::Kernel;
      for (; token != Token::GlobalName; step())
        if (atEntity())
          fail(location(), "expected the function's name");
      symbol.name = text;
      next();
      step();
      while (token == Token::Word && text.ends_with("unnamed_addr"))
        next();
      if (token == Token::AddrSpace) {
        next();
        step();
      }
      definition.parametersEnd = offset();
    }
    definition.range = skipEntity(begin);
    if (std::exchange(globals_[symbol.name], symbols.size()) != NameTable::kAbsent)
      fail({begin}, "'@{}' is already defined", symbol.name);
    symbols.push_back(symbol);
    definitions_.push_back(definition);
  }

  void addNamedNodes(const Header& header) {
    if (!out_.wantsNamedNodes(header.text))
      return;
    seek({header.range.begin});
    for (next(); offset() < header.range.end; next())
      if (token == Token::MetadataName && number != kNotNumbered)
        out_.addNamedNode(header.text, need(findNode()));
  }

  uint32_t findNode() const {
    uint32_t index = nodes_.find(text);
    if (index == NameTable::kAbsent)
      fail(location(), "'!{}' is never defined", text);
    return index;
  }

  uint32_t need(uint32_t index) {
    Shared& shared = shared_[index];
    if (shared.linkedNumber == NameTable::kAbsent) {
      shared.linkedNumber = shared.kind == Token::MetadataName    ? out_.newNode()
                            : shared.kind == Token::AttributeName ? out_.newGroup()
                                                                  : 0;
      pending_.push_back(index);
    }
    return shared.linkedNumber;
  }

  void writePending() {
    while (!pending_.empty()) {
      uint32_t index = pending_.back();
      pending_.pop_back();
      const Shared& shared = shared_[index];
      out_.beginPiece(shared.kind == Token::LocalName ? TextPart::Types : TextPart::Tail, index);
      out_.mark(shared.range.begin);
      if (shared.kind == Token::LocalName)
        out_.putTypeName(shared.name);
      else
        out_.put(shared.kind == Token::MetadataName ? "!" : "attributes #", shared.linkedNumber);
      out_.put(' ');
      copy(shared.range);
    }
  }

  void copyTo(uint32_t end) {
    out_.mark(copied_);
    out_.put(source_.substr(copied_, end - copied_));
    copied_ = end;
  }

  /// Leaves out the current token, so that the caller can write another in its place.
  void cutToken() {
    copyTo(offset());
    out_.mark(copied_);
    copied_ = tokenEnd();
  }

  /// Types and values share the sigil '%', and `%0` can be both. A value is what is assigned to,
  /// follows its type, or is an operand whose type the instruction has already given.
  bool isTypeHere(Token previous, Token instruction) {
    bool sharesType = instruction == Token::IntegerBinary || instruction == Token::FloatBinary ||
                      instruction == Token::Compare || instruction == Token::Phi;
    if (isFollowedBy(Token::Equals) ||
        (sharesType && (previous == Token::Comma || previous == Token::LeftBracket)))
      return false;
    return !endsType(previous) || isFollowedBy(Token::GlobalName);
  }

  void copy(Range range, std::string_view ending = "\n") {
    copied_ = range.begin;
    Token previous = Token::End;
    Token instruction = Token::End;
    for (seek({range.begin}); offset() < range.end; next()) {
      Token kind = token;
      if (token >= Token::IntegerBinary) {
        instruction = token;
      } else if (token == Token::GlobalName) {
        // An intrinsic need not be declared, and the parser refuses any other unknown name.
        uint32_t symbol = globals_.find(text);
        if (symbol == NameTable::kAbsent && !text.starts_with("llvm."))
          fail(location(), "'@{}' is never defined", text);
        if (symbol != NameTable::kAbsent) {
          cutToken();
          out_.putGlobal(symbol);
        }
      } else if (token == Token::MetadataName && number != kNotNumbered) {
        cutToken();
        out_.put('!', need(findNode()));
      } else if (token == Token::AttributeName && number != kNotNumbered) {
        // As in LLVM, a group that is never defined is empty.
        cutToken();
        if (uint32_t index = groups_.find(text); index != NameTable::kAbsent)
          out_.put('#', need(index));
      } else if (token == Token::LocalName) {
        uint32_t index = types_.find(text);
        if (index != NameTable::kAbsent && isTypeHere(previous, instruction)) {
          cutToken();
          need(index);
          out_.putTypeName(text);
          kind = Token::IntegerType;
        }
      }
      previous = kind;
    }
    copyTo(range.end);
    out_.put(ending);
  }

  std::unique_ptr<std::string> terminated_; ///< A copy, if the text had no final newline.
  std::string_view source_;
  LinkDraft& out_;
  std::vector<Definition> definitions_;
  std::vector<Header> headers_;
  std::vector<Shared> shared_;
  NameTable globals_;
  NameTable types_;
  NameTable groups_;
  NameTable nodes_;
  std::vector<uint32_t> pending_;
  uint32_t copied_ = 0;
};

} // namespace

std::unique_ptr<LinkUnit> openTextUnit(std::string_view text, LinkDraft& out) {
  std::unique_ptr<std::string> terminated;
  if (!text.ends_with('\n')) {
    terminated = std::make_unique<std::string>(std::string(text) + '\n');
    text = *terminated;
  }
  return std::make_unique<TextUnit>(std::move(terminated), text, out);
}

} // namespace swell
