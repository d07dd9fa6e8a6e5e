// One input as the linker sees it: a list of globals, each of which it can write as text.
#pragma once

#include "read/ir_attributes.h"
#include "read/link.h"

#include <charconv>
#include <concepts>
#include <memory>

namespace swell {

/// How a name is resolved. From WeaklyDeclared to Strong, each takes the place of those before it.
enum class LinkRule : uint8_t {
  WeaklyDeclared,
  Declared,
  AvailableElsewhere,
  LinkOnce,
  Weak,
  Common,
  Strong,
  Local,
  Appending
};

/// The rule for a definition with this linkage keyword. Any other word gives Strong.
LinkRule linkRuleOf(std::string_view linkage);

struct UnitSymbol {
  std::string_view name;
  LinkRule rule = LinkRule::Declared;
  /// A function that is neither a kernel nor a shader.
  bool isCallable = false;
};

/// The parts of the linked text, in order.
enum class TextPart : uint8_t { Header, Types, Globals, Tail };

/// A string that is written in quotes, with escapes.
struct Quoted {
  std::string_view text;
};

/// Where units write.
class LinkDraft {
public:
  template <class... Parts>
  void put(const Parts&... parts) {
    (append(parts), ...);
  }
  /// Starts a piece of the unit that is being read. `order` places it among that unit's others.
  virtual void beginPiece(TextPart part, uint32_t order) = 0;
  /// Writes the name that one of this unit's globals has when linked, and has it defined.
  virtual void putGlobal(uint32_t symbol) = 0;
  /// Writes a type's name, which gains a suffix to keep it apart from those of other units.
  virtual void putTypeName(std::string_view name) = 0;
  /// What is written next is a copy of the unit's text from this offset on.
  virtual void mark(uint32_t offset) = 0;
  /// Adds a node to named metadata, which joins the lists of all units.
  virtual void addNamedNode(std::string_view name, uint32_t node) = 0;
  /// Is this named metadata taken from the unit that is being read?
  virtual bool wantsNamedNodes(std::string_view name) const = 0;
  /// Should this triple be written? A library's is only if the parser may have to refuse it.
  virtual bool wantsTriple(std::string_view triple) = 0;

  uint32_t newNode() { return nodeCount_++; }
  uint32_t newGroup() { return groupCount_++; }
  size_t size() const { return draft.size(); }

protected:
  ~LinkDraft() = default;
  std::string draft;

private:
  void append(std::string_view text) { draft += text; }
  void append(char character) { draft += character; }
  void append(Quoted quoted);
  template <std::integral Number>
  void append(Number number) {
    char digits[24];
    draft.append(digits, std::to_chars(digits, std::end(digits), number).ptr - digits);
  }

  uint32_t nodeCount_ = 0;
  uint32_t groupCount_ = 0;
};

class LinkUnit {
public:
  virtual ~LinkUnit() = default;

  /// Writes what belongs to no global: the triple, module-level assembly and named metadata.
  virtual void writeHeader() = 0;
  /// Writes a global, into a piece that has been begun, and then pieces for the types, attributes
  /// and metadata that it is the first to use. One from a library gets internal linkage.
  virtual void writeSymbol(uint32_t symbol, bool isFromLibrary) = 0;

  std::vector<UnitSymbol> symbols;
};

/// Each finds the globals, and reads no function's body.
std::unique_ptr<LinkUnit> openTextUnit(std::string_view text, LinkDraft& out);
std::unique_ptr<LinkUnit> openBitcodeUnit(std::string_view bytes, LinkDraft& out);

} // namespace swell
