// LLVM bitcode as an input of the linker. Opening it reads the module's tables and notes where each
// function's block is. A global that is needed is then written as text, without what changes no
// code. Only indices are checked here: the parser checks the meaning, as it does for any text.
#pragma once

#include "read/bitcode/bitstream.h"
#include "read/link_unit.h"

#include <deque>

namespace swell::bitcode {

enum BlockKind : uint8_t {
  kModuleBlock = 8,
  kAttributeListBlock = 9,
  kAttributeGroupBlock = 10,
  kConstantsBlock = 11,
  kFunctionBlock = 12,
  kIdentificationBlock = 13,
  kValueNamesBlock = 14,
  kMetadataBlock = 15,
  kAttachmentBlock = 16,
  kTypeBlock = 17,
  kBundleTagsBlock = 21,
  kMetadataKindBlock = 22,
  kStringTableBlock = 23,
  kScopeNamesBlock = 26,
};

constexpr uint32_t kNone = UINT32_MAX;

template <class Table>
auto& entryOf(Table& table, uint64_t index, std::string_view what) {
  if (index >= std::size(table)) [[unlikely]]
    failDamaged(fmt::format("it refers to {} that does not exist", what));
  return table[index];
}

/// A record's operands, taken in order. It lasts until more records are read.
class Fields {
public:
  explicit Fields(std::span<const uint64_t> operands) : rest_(operands) {}
  bool empty() const { return rest_.empty(); }
  size_t size() const { return rest_.size(); }
  uint64_t operator[](size_t index) const { return entryOf(rest_, index, "an operand"); }
  /// Releases add operands at the end, and leave out those that are zero.
  uint64_t orZero(size_t index) const { return index < size() ? rest_[index] : 0; }
  uint64_t take() { return takeMany(1)[0]; }
  uint64_t takeOrZero() { return empty() ? 0 : take(); }
  /// A number whose sign is its lowest bit.
  int64_t takeSigned() {
    uint64_t value = take();
    return static_cast<int64_t>(value == 1 ? value << 63 : value & 1 ? -(value >> 1) : value >> 1);
  }
  std::span<const uint64_t> takeMany(uint64_t count) {
    if (count > size()) [[unlikely]]
      failDamaged("a record is too short");
    std::span<const uint64_t> taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  std::string takeText(uint64_t count);
  std::string takeText() { return takeText(size()); }
  std::string takeTerminatedText();
  void skipRange(uint64_t bits);

private:
  std::span<const uint64_t> rest_;
};

struct TypeEntry {
  enum Kind : uint8_t {
    Other,
    Void,
    Metadata,
    Half,
    BFloat,
    Float,
    Double,
    Integer,
    Pointer,
    Vector,
    Array,
    Struct,
    Function
  };
  Kind kind = Other;
  std::string text; ///< Or for a named structure, its name.
  /// Of elements; an integer's bits; a pointer's address space.
  uint64_t count = 0;
  /// The element, the members, or the result and then the parameters.
  std::vector<TypeEntry*> parts;
  bool isPacked = false;
  bool isVariadic = false;
  bool isNamed = false;
  bool isOpaque = false;
  bool isNeeded = false; ///< It is a named structure that has been written, or soon will be.
  unsigned depth = 0;

  const TypeEntry& scalar() const { return kind == Vector ? *parts[0] : *this; }
  bool holdsFloats() const { return scalar().kind >= Half && scalar().kind <= Double; }
};

struct ValueEntry {
  enum Kind : uint8_t { Global, Constant, Local };
  Kind kind;
  TypeEntry* type;
  Record record; ///< Of a global or a constant.
};

struct NodeEntry {
  Record record;
  std::string_view string;
  uint32_t linkedNumber = kNone;
};

class Unit final : public LinkUnit {
public:
  Unit(std::string_view bytes, LinkDraft& out);
  void writeHeader() override;
  void writeSymbol(uint32_t symbol, bool isFromLibrary) override;

private:
  friend class FunctionWriter;

  struct AttributeGroup {
    Record record;
    uint32_t linkedNumber = kNone;
  };
  struct NamedNodes {
    std::string name;
    Record record;
  };
  /// Attribute groups are for the result, for parameter i at i + 1, or for the function.
  static constexpr uint32_t kResultSlot = 0;
  static constexpr uint32_t kFunctionSlot = UINT32_MAX;

  Fields fieldsOf(const Record& record) const {
    return Fields(std::span(operands_).subspan(record.first, record.count));
  }
  TypeEntry* typeAt(uint64_t id) { return entryOf(typeIds_, id, "a type"); }
  TypeEntry* functionTypeAt(uint64_t id);

  // bitcode_module.cpp
  [[noreturn]] void failUnknown(std::string_view what, uint64_t code) const;
  void readIdentification(const BlockPlace& place);
  void readModule(const BlockPlace& place, std::string_view names);
  void readModuleBlock(const BlockPlace& place);
  void readModuleRecord(const Record& record, std::string_view names);
  void addGlobal(const Record& record, std::string_view names);
  void putLinkage(uint64_t linkage, uint64_t visibility, bool isFromLibrary);
  void putSection(std::string_view separator, uint64_t section);
  void writeVariable(uint32_t symbol, bool isFromLibrary);
  void writeAlias(uint32_t symbol, bool isFromLibrary);
  void writePending();

  // bitcode_types.cpp
  void readTypes(const BlockPlace& place);
  TypeEntry readType(const Record& record, std::string& name);
  TypeEntry* addType(TypeEntry type);
  TypeEntry* pointerType(uint64_t space);
  /// `element` in the shape of a scalar or vector type.
  TypeEntry* withElement(const TypeEntry* shape, TypeEntry* element);
  void putType(TypeEntry* type);
  void putMembers(const TypeEntry& structure);
  void writeTypeDefinition(TypeEntry* type);
  void putConvention(uint64_t convention);
  void putAlignment(std::string_view separator, uint64_t encoded);
  void putAddressSpace(std::string_view separator, uint64_t space);
  void putAttributes(uint64_t list, uint32_t slot);
  void putAttributeGroup(const Record& record);

  // bitcode_constants.cpp
  void readConstants(const BlockPlace& place);
  void putConstant(uint64_t id, unsigned depth = 0);
  void putTypedConstant(uint64_t id, unsigned depth = 0);
  void putNumber(const TypeEntry& type, uint64_t bits);
  void putWideInteger(Fields words);
  void putAggregate(const ValueEntry& value, unsigned depth);
  void putExpression(const ValueEntry& value, unsigned depth);
  void putConstantOffset(const Record& record, unsigned depth);
  void putAssembly(const Record& record);
  void putCastName(uint64_t opcode);
  void putBinaryName(uint64_t opcode, const TypeEntry& type, uint64_t flags);
  void putComparisonName(uint64_t predicate, uint64_t flags);
  void putFastMath(uint64_t flags);
  void putOffsetFlags(uint64_t flags);

  // bitcode_metadata.cpp
  void readMetadata(const BlockPlace& place, bool isOfModule);
  void readStrings(Fields fields, std::string_view blob);
  uint32_t needNode(uint64_t id);
  void putMetadata(uint64_t id);
  /// For an operand that counts from 1, with 0 for null.
  void putOptionalMetadata(uint64_t operand);
  void putLocation(uint64_t line, uint64_t column, uint64_t scope, uint64_t inlinedAt);
  void putAttachments(Fields pairs, std::string_view separator);
  void writeNode(uint32_t id);

  // bitcode_function.cpp
  void writeFunction(uint32_t symbol, bool isFromLibrary);

  LinkDraft& out_;
  Bitstream stream_;
  std::string producer_ = "an unknown producer";
  size_t maxText_ = 0; ///< Constants and types share parts, so their text could be of any size.
  size_t pieceBegin_ = 0;
  std::vector<uint64_t> operands_; ///< Of the module's records, then of the current function's.

  std::string triple_;
  std::string assembly_;
  uint64_t allocaSpace_ = 0;
  std::vector<std::string> sections_;
  std::vector<std::string> scopes_;
  std::vector<std::string> bundleTags_;
  std::vector<std::string> metadataKinds_;
  std::deque<std::string> numberedNames_;
  std::deque<TypeEntry> types_;
  std::vector<TypeEntry*> typeIds_;
  std::vector<TypeEntry*> pointerTypes_;
  TypeEntry* boolean_ = nullptr;
  std::vector<AttributeGroup> groups_; ///< By id.
  std::vector<Record> attributeLists_;
  std::vector<ValueEntry> values_; ///< The globals come first, in the order of `symbols`.
  std::vector<uint32_t> bodyOf_;   ///< By symbol, an index in `bodies_`.
  uint32_t bodyCount_ = 0;
  std::vector<BlockPlace> bodies_;
  std::vector<NodeEntry> nodes_;
  std::vector<NamedNodes> namedNodes_;
  std::vector<Record> globalAttachments_; ///< By symbol.

  std::vector<TypeEntry*> pendingTypes_;
  std::vector<uint32_t> pendingGroups_;
  std::vector<uint32_t> pendingNodes_;
};

} // namespace swell::bitcode
