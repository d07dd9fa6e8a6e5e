// LLVM bitcode as a unit. Types, constants and attributes stay records until they are first used,
// so one that swell does not support is refused only then. Only indices are checked here: the
// builders check the meaning, as they do for text.
#pragma once

#include "read/bitcode/bitcode_file.h"
#include "read/body_builder.h"
#include "read/constant_builder.h"

namespace swell::bitcode {

class BitcodeUnit final : public Unit {
public:
  BitcodeUnit(std::string_view bytes, uint32_t base, Linker& linker);

  void readDeclaration(uint32_t symbol, Declaration& declaration) override;
  AttributeSet& functionAttributes(uint32_t symbol) override;
  MetadataItems readNode(MetadataId node) override;
  DebugNode readDebugNode(MetadataId node) override;
  std::vector<MetadataId> namedNodes(std::string_view name) override;
  void openBody(uint32_t symbol, Declaration& declaration) override;
  void readBody(BodyBuilder& builder) override;

private:
  friend class BodyReader;

  /// The attributes of one function or call that change anything.
  struct AttributeList {
    AttributeSet* function = nullptr; ///< Null until it is read.
    bool hasReadParameters = false;
    /// Slot 0 is the result's, and slot i + 1 is parameter i's.
    std::vector<std::pair<uint32_t, ParameterAttributes>> parameters;
  };
  /// One attribute, as its record has it.
  struct RawAttribute {
    bool isQuoted = false;
    std::string_view key;
    std::span<const uint64_t> text;
    std::optional<uint64_t> number;
    std::optional<uint64_t> type;
  };
  struct MadeConstant {
    Constant constant; ///< With no type until it is made.
    /// Constants share operands, so the tree that one stands for can be far larger than the file.
    uint32_t treeSize = 0;
    uint32_t depth = 0;
  };
  /// The function that is open. Its attachments follow its instructions, so all its records are
  /// decoded before any is translated.
  struct Body {
    struct Instruction {
      Record record;
      uint32_t location = kNone;    ///< An index in `locations`.
      uint32_t firstAttachment = 0; ///< Pairs of a kind and a node, in the stream's operands.
      uint32_t attachmentOperands = 0;
    };
    std::vector<Instruction> instructions;
    std::vector<Record> locations;
    std::vector<std::pair<uint32_t, uint64_t>> bundles; ///< The index of a call, and a tag.
  };
  /// How much of each table is the module's.
  struct Extent {
    size_t operands = 0;
    size_t constants = 0;
    size_t nodes = 0;
  };

  Fields fieldsOf(const Record& record) const { return file_.fieldsOf(record); }

  // bitcode_globals.cpp
  std::string_view keep(std::span<const uint64_t> characters);
  std::string_view keep(std::string_view text);
  AddressSpace spaceOf(uint32_t symbol) const;
  std::string_view sectionAt(uint64_t operand);
  void readFunctionHeader(Fields fields, Declaration& declaration);
  void readVariable(uint32_t symbol, Declaration& declaration);

  // bitcode_types.cpp
  const IrType* typeAt(uint64_t id) {
    return id < types_.size() && types_[id] ? types_[id] : makeType(id, 0);
  }
  const IrType* makeType(uint64_t id, unsigned depth);
  const IrType* functionTypeAt(uint64_t id);
  static CallingConvention conventionOf(uint64_t code);
  static bool isEntryConvention(uint64_t code);
  /// An alignment is stored as one more than its logarithm, or 0 for none.
  static std::optional<uint8_t> alignmentOf(uint64_t encoded) {
    if (encoded == 0)
      return std::nullopt;
    return alignmentLog2(encoded > 64 ? 0 : uint64_t{1} << (encoded - 1), {});
  }

  // bitcode_attributes.cpp. A list counts from 1, with 0 for none.
  RawAttribute takeAttribute(Fields& fields, std::string& key);
  AttributeSet& functionAttributesOf(uint64_t list);
  AttributeSet& readFunctionGroup(uint64_t id);
  std::span<const std::pair<uint32_t, ParameterAttributes>> parameterAttributesOf(uint64_t list);

  // bitcode_constants.cpp
  /// An index in the file's constants, or none for a global or a local value.
  uint32_t constantIndex(uint64_t id) const;
  const IrType* typeOfConstant(uint32_t index) {
    uint32_t type = file_.constants[index].type;
    return type == kNone ? linker_.types.integer(32) : typeAt(type);
  }
  /// A global's address, or a constant, as it is used at a location.
  Constant constantAt(uint64_t id, SourceLocation location);
  MadeConstant makeConstant(uint64_t id, SourceLocation location, unsigned depth);
  void makeNumber(Constant& constant, const Record& record);
  void makeFromOperands(MadeConstant& made, const Record& record, unsigned depth);
  Opcode castOpcode(uint64_t code) const;
  Opcode binaryOpcode(uint64_t code, const IrType* type) const;
  static Predicate predicateOf(uint64_t code);

  // bitcode_metadata.cpp
  void readMetadataKinds();
  void addNodes();
  MetadataId nodeAt(uint64_t id) const {
    if (id >= nodes.size()) [[unlikely]]
      failMissing("metadata");
    return MetadataId(id);
  }
  /// For an operand that counts from 1, with 0 for null.
  MetadataId optionalNodeAt(uint64_t operand) const {
    return operand ? nodeAt(operand - 1) : MetadataId();
  }
  Attachment takeAttachment(Fields& pairs) const {
    MetadataKind kind = entryOf(metadataKinds_, pairs.take(), "a kind of metadata");
    return {kind, nodeAt(pairs.take())};
  }

  // bitcode_function.cpp
  void readInnerBlock(const BlockPlace& place, Declaration& declaration);

  File file_;
  uint32_t base_;
  Linker& linker_;
  Arena texts_;
  AddressSpace allocaSpace_ = AddressSpace::Flat;
  Extent module_;
  std::vector<const IrType*> types_;
  std::vector<AttributeList> attributeLists_;
  std::vector<AttributeSet*> functionGroups_;
  std::deque<AttributeSet> attributeSets_; ///< The first is empty.
  std::vector<MetadataKind> metadataKinds_;
  ConstantBuilder constantBuilder_;
  std::vector<MadeConstant> constants_;
  uint64_t treeBudget_;
  size_t argumentCount_ = 0; ///< Of the open function. They come before its constants.
  Body body_;
};

} // namespace swell::bitcode
