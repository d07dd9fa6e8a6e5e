// Resolves names by LLVM's linkage rules, and has each unit write the globals that are needed.
#include "read/link.h"

#include "read/ir_triple.h"
#include "read/link_unit.h"
#include "read/name_table.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace swell {
namespace {

using Piece = LinkedModule::Piece;
using Mark = LinkedModule::Mark;

constexpr size_t kMaxTextBytes = size_t{1} << 31;

bool isPlainName(std::string_view name) {
  auto isLetter = [](char c) { return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_'; };
  return !name.empty() && (isLetter(name[0]) || name[0] == '.') &&
         std::ranges::all_of(
             name, [&](char c) { return isLetter(c) || c == '.' || (c >= '0' && c <= '9'); });
}

class Linker final : public LinkDraft {
public:
  Linker(std::span<const LinkInput> inputs, std::vector<Piece>& pieces, std::vector<Mark>& marks)
      : inputs_(inputs), pieces_(pieces), marks_(marks) {}

  std::string link() {
    try {
      for (current_ = 0; current_ < inputs_.size(); ++current_)
        open(inputs_[current_].contents);
      for (bool libraries : {false, true})
        for (current_ = 0; current_ < inputs_.size(); ++current_)
          if (inputs_[current_].isLibrary == libraries)
            addUnit();
      while (!pending_.empty()) {
        Place place = pending_.back();
        pending_.pop_back();
        write(place);
      }
    } catch (const Error& error) {
      throw LinkError(error.what(), error.location(), current_);
    }
    current_ = 0;
    beginPiece(TextPart::Tail, UINT32_MAX);
    for (const NamedNodes& named : namedNodes_)
      put('!', named.name, " = !{", named.list, "}\n");
    return arrange();
  }

  void beginPiece(TextPart part, uint32_t order) override {
    if (size() > kMaxTextBytes)
      fail("the linked module is larger than 2 GB");
    // The first function decides the module's processor, so libraries come last.
    uint64_t rank = current_ + (inputs_[current_].isLibrary ? inputs_.size() : 0);
    pieces_.push_back({uint64_t{static_cast<uint8_t>(part)} << 62 | rank << 32 | order, current_,
                       static_cast<uint32_t>(size())});
  }

  void putGlobal(uint32_t symbol) override { putName('@', need({current_, symbol})); }

  void putTypeName(std::string_view name) override {
    if (inputs_.size() == 1)
      putName('%', name);
    else
      putName('%', fmt::format("{}.{}", name, current_));
  }

  void mark(uint32_t offset) override { marks_.push_back({static_cast<uint32_t>(size()), offset}); }

  bool wantsNamedNodes(std::string_view name) const override {
    return name == "llvm.dbg.cu" || name == "llvm.printf.fmts" ||
           (!inputs_[current_].isLibrary &&
            (name == "llvm.module.flags" || name == "opencl.ocl.version"));
  }

  void addNamedNode(std::string_view name, uint32_t node) override {
    auto named = std::ranges::find(namedNodes_, name, &NamedNodes::name);
    if (named == namedNodes_.end())
      named = namedNodes_.insert(named, {std::string(name)});
    named->list += fmt::format("{}!{}", named->list.empty() ? "" : ", ", node);
  }

  bool wantsTriple(std::string_view triple) override {
    return !triple.empty() && (!inputs_[current_].isLibrary || subArchitectureOf(triple) != "");
  }

private:
  struct Place {
    uint32_t unit;
    uint32_t symbol;
  };
  /// A name that all units share, and the global that has it.
  struct Shared {
    Place place;
    std::vector<Place> otherCommons; ///< The parser, which knows sizes, merges them.
  };
  struct Unit {
    std::unique_ptr<LinkUnit> reader;
    std::vector<std::string_view> linkedNames; ///< Empty for a global that nothing has needed.
  };
  struct NamedNodes {
    std::string name;
    std::string list;
  };

  const UnitSymbol& symbolAt(Place place) const {
    return units_[place.unit].reader->symbols[place.symbol];
  }

  void putName(char sigil, std::string_view name) {
    if (isPlainName(name))
      put(sigil, name);
    else
      put(sigil, Quoted{name});
  }

  void open(std::string_view contents) {
    if (contents.size() > kMaxTextBytes)
      fail("the input is larger than 2 GB");
    auto reader =
        isBitcode(contents) ? openBitcodeUnit(contents, *this) : openTextUnit(contents, *this);
    size_t count = reader->symbols.size();
    units_.push_back({std::move(reader), std::vector<std::string_view>(count)});
    for (uint32_t i = 0; i < count; ++i)
      if (symbolAt({current_, i}).rule < LinkRule::Local)
        share({current_, i});
  }

  void share(Place place) {
    const UnitSymbol& symbol = symbolAt(place);
    uint32_t& index = sharedNumbers_[symbol.name];
    if (index == NameTable::kAbsent) {
      index = shared_.size();
      shared_.push_back({place});
      return;
    }
    Shared& shared = shared_[index];
    LinkRule held = symbolAt(shared.place).rule;
    bool bothDefine = std::min(held, symbol.rule) >= LinkRule::LinkOnce;
    bool isLibrary = inputs_[place.unit].isLibrary;
    if (bothDefine && (isLibrary || inputs_[shared.place.unit].isLibrary)) {
      // An input comes before any library. Of libraries, the first strong definition is taken.
      if (!isLibrary || (inputs_[shared.place.unit].isLibrary && symbol.rule > held))
        shared = {place};
    } else if (symbol.rule > held) {
      shared = {place};
    } else if (symbol.rule == LinkRule::Strong) {
      fail("'@{}' is already defined, in {}", symbol.name, inputs_[shared.place.unit].name);
    } else if (symbol.rule == LinkRule::Common && held == LinkRule::Common) {
      shared.otherCommons.push_back(place);
    }
  }

  void addUnit() {
    LinkUnit& reader = *units_[current_].reader;
    reader.writeHeader();
    for (uint32_t i = 0; i < reader.symbols.size() && !inputs_[current_].isLibrary; ++i) {
      const UnitSymbol& symbol = reader.symbols[i];
      // As llc does, a module that is compiled alone keeps its linkonce functions.
      bool isOptional = symbol.rule == LinkRule::Local ||
                        (symbol.rule == LinkRule::LinkOnce && inputs_.size() > 1);
      if (symbol.rule >= LinkRule::LinkOnce && !(isOptional && symbol.isCallable))
        need({current_, i});
    }
  }

  /// Has a global written, or whichever takes its place, and returns its linked name.
  std::string_view need(Place place) {
    std::string_view& linked = units_[place.unit].linkedNames[place.symbol];
    if (!linked.empty())
      return linked;
    const UnitSymbol& symbol = symbolAt(place);
    if (symbol.name.empty())
      fail("a global's name cannot be empty or hold a null byte");
    if (symbol.rule >= LinkRule::Local) {
      pending_.push_back(place);
      return linked = unusedName(symbol.name);
    }
    const Shared& shared = shared_[sharedNumbers_.find(symbol.name)];
    std::string_view& chosen = units_[shared.place.unit].linkedNames[shared.place.symbol];
    if (std::exchange(chosen, symbol.name).empty()) {
      pending_.push_back(shared.place);
      pending_.insert(pending_.end(), shared.otherCommons.begin(), shared.otherCommons.end());
    }
    return linked = symbol.name;
  }

  std::string_view unusedName(std::string_view wanted) {
    std::string_view name = wanted;
    while (sharedNumbers_.find(name) != NameTable::kAbsent ||
           std::exchange(localNames_[name], 0) != NameTable::kAbsent)
      name = renamed_.emplace_back(fmt::format("{}.{}", wanted, renamed_.size() + 1));
    return name;
  }

  void write(Place place) {
    current_ = place.unit;
    const UnitSymbol& symbol = symbolAt(place);
    beginPiece(TextPart::Globals, place.symbol);
    pieces_.back().name = symbol.name;
    units_[current_].reader->writeSymbol(place.symbol, inputs_[current_].isLibrary &&
                                                           symbol.rule >= LinkRule::LinkOnce);
  }

  std::string arrange() {
    for (size_t i = 0; i < pieces_.size(); ++i)
      pieces_[i].size =
          (i + 1 < pieces_.size() ? pieces_[i + 1].draftBegin : size()) - pieces_[i].draftBegin;
    std::ranges::sort(pieces_, {},
                      [](const Piece& piece) { return std::pair(piece.order, piece.draftBegin); });
    std::string text;
    text.reserve(size() + 1);
    for (Piece& piece : pieces_) {
      piece.begin = text.size();
      text.append(draft, piece.draftBegin, piece.size);
    }
    text += '\n';
    return text;
  }

  std::span<const LinkInput> inputs_;
  std::vector<Piece>& pieces_;
  std::vector<Mark>& marks_;
  std::vector<Unit> units_;
  uint32_t current_ = 0; ///< The unit that is being read.
  NameTable sharedNumbers_;
  std::vector<Shared> shared_;
  NameTable localNames_;
  std::deque<std::string> renamed_;
  std::vector<Place> pending_;
  std::vector<NamedNodes> namedNodes_;
};

} // namespace

LinkRule linkRuleOf(std::string_view linkage) {
  constexpr std::pair<std::string_view, LinkRule> kRules[] = {
      {"private", LinkRule::Local},
      {"internal", LinkRule::Local},
      {"linkonce", LinkRule::LinkOnce},
      {"linkonce_odr", LinkRule::LinkOnce},
      {"weak", LinkRule::Weak},
      {"weak_odr", LinkRule::Weak},
      {"common", LinkRule::Common},
      {"appending", LinkRule::Appending},
      {"extern_weak", LinkRule::WeaklyDeclared},
      {"available_externally", LinkRule::AvailableElsewhere}};
  for (auto [word, rule] : kRules)
    if (word == linkage)
      return rule;
  return LinkRule::Strong;
}

void LinkDraft::append(Quoted quoted) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  draft += '"';
  for (unsigned char c : quoted.text) {
    if (c < ' ' || c > '~' || c == '"' || c == '\\')
      draft += {'\\', kDigits[c / 16], kDigits[c % 16]};
    else
      draft += static_cast<char>(c);
  }
  draft += '"';
}

LinkedModule::LinkedModule(std::span<const LinkInput> inputs) : inputs_(inputs) {
  text_ = Linker(inputs, pieces_, marks_).link();
}

LinkError LinkedModule::trace(const Error& error) const {
  if (!error.location())
    return {error.what(), {}, 0};
  uint32_t offset = error.location().offset;
  const Piece& piece = *--std::ranges::upper_bound(pieces_, offset, {}, &Piece::begin);
  if (!isBitcode(inputs_[piece.input].contents)) {
    uint32_t drafted = piece.draftBegin + (offset - piece.begin);
    auto mark = std::ranges::upper_bound(marks_, drafted, {}, &Mark::draft);
    if (mark == marks_.begin() || (--mark)->draft < piece.draftBegin)
      return {error.what(), {}, piece.input};
    return {error.what(), {mark->source + (drafted - mark->draft)}, piece.input};
  }
  constexpr size_t kMaxShown = 240;
  std::string_view line = text().substr(text().substr(0, offset).rfind('\n') + 1);
  line = line.substr(0, line.find('\n'));
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
  return {fmt::format("{}\n  in {}{}: {}{}", error.what(), piece.name.empty() ? "the module" : "@",
                      piece.name, line.substr(0, kMaxShown), line.size() > kMaxShown ? "..." : ""),
          {},
          piece.input};
}

} // namespace swell
