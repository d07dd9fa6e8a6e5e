// The parser of LLVM IR text. A first pass reads the top level and skips function bodies and
// metadata, because attributes and metadata come after their uses. A second reads each body
// straight into the translator. Metadata nodes are parsed only when something needs them.
#pragma once

#include "read/ir_attributes.h"
#include "read/read.h"
#include "read/text/lexer.h"
#include "read/translator.h"
#include "read/type_tree.h"
#include "support/line_table.h"

#include <deque>

namespace swell {

class Parser : private Lexer {
public:
  Parser(std::string_view source, const ReadOptions& options, Module& module)
      : Lexer(source), options_(options), module_(module) {}
  void parseModule();

private:
  struct Name {
    std::string_view text;
    uint64_t number = kNotNumbered;
    SourceLocation location; ///< None for a value or block that has no name written.
  };
  struct AttributeList {
    std::vector<Attribute> attributes;
    std::vector<Name> groups;
  };
  /// A reference to a metadata node, and what it is attached as.
  struct Attachment {
    std::string_view kind;
    SourceLocation node;
  };
  struct MetadataItem {
    std::optional<std::string_view> string;
    const IrType* type = nullptr; ///< Of a constant.
    std::optional<uint64_t> bits;
    SourceLocation node;
  };
  /// Anything with an '@' name.
  struct Entity {
    std::string_view name;
    SourceLocation firstUse;
    GlobalId global; ///< None until something needs one; an intrinsic never does.
    bool isDeclared = false;
    const IrType* type = nullptr; ///< Of its address.
    const IrType* valueType = nullptr;
    std::optional<Constant> initializer;
    std::optional<uint8_t> alignLog2;
    /// Of each definition of a common variable, which is as large as the largest.
    std::vector<const IrType*> commonTypes;
    bool isInterposable = false;
    std::vector<Attachment> attachments;

    // A function.
    IrPrototype prototype;
    std::vector<Name> parameterNames;
    AttributeList attributes;
    SourceLocation body;
    bool isFromLibrary = false;
    IntrinsicUse intrinsic;
  };
  struct Triple {
    std::string_view text;
    std::string_view subArchitecture;
    SourceLocation location;
  };
  struct NamedType {
    const IrType* type;
    IrType* structure; ///< Unless the name is an alias.
    SourceLocation firstUse;
    bool isDefined = false;
  };
  struct Prefix {
    Linkage linkage = Linkage::External;
    Visibility visibility = Visibility::Default;
    bool isExternal = false;
    bool isDefinedElsewhere = false; ///< available_externally
    bool isCommon = false;
    bool isDiscardable = false;
    bool isInterposable = false; ///< Another definition could have another value.
  };
  struct AccessType {
    TypeTag tag;
    bool isImmutable = false;
  };
  /// What an instruction's metadata adds to it.
  struct Annotations {
    InstFlags flags;
    Flags<MemoryFlag, uint16_t> memory;
    UnrollHint unrollHint = UnrollHint::None;
    AccessType type;
  };
  /// The definitions of an instruction's !alias.scope and !noalias.
  struct ScopeLists {
    SourceLocation inside;
    SourceLocation outside;
  };
  struct ScopedAccess {
    MemoryId memory;
    ScopeLists lists;
  };
  /// The fields of a debug-information node that a line table needs.
  struct DebugNode {
    std::string_view kind;
    uint32_t line = 0;
    uint32_t column = 0;
    SourceLocation scope;
    SourceLocation file;
    SourceLocation variable;
    std::string_view fileName;
    std::string_view directory;
  };
  /// Bounds the depth of recursion while it is in scope.
  class Nested {
  public:
    explicit Nested(Parser& parser);
    ~Nested() { --depth_; }

  private:
    unsigned& depth_;
  };

  // parser.cpp
  bool accept(Token wanted) { return token == wanted && (next(), true); }
  bool acceptWord(std::string_view word) {
    return token >= Token::Word && text == word && (next(), true);
  }
  void expect(Token wanted, std::string_view description) {
    if (token != wanted) [[unlikely]]
      failExpected(description);
    next();
  }
  void expectComma() { expect(Token::Comma, "','"); }
  /// Takes a comma, and says whether another operand follows it, and not metadata.
  bool moreOperands() { return accept(Token::Comma) && token != Token::MetadataName; }
  [[noreturn]] void failExpected(std::string_view description) const;
  Name takeName();
  std::string_view parseString();
  uint64_t parseUnsigned();
  uint8_t parseAlignment();
  AddressSpace parseAddressSpace();
  const IrType* parseType();
  const IrType* parseCompoundType();
  const IrType* parseTypeSuffixes(const IrType* type);
  void parseTypeList(SmallVector<const IrType*>& types, Token closer, bool* isVariadic = nullptr);
  NamedType& namedType(const Name& name);
  void parseTypeDefinition();
  CallingConvention parseConvention();

  // parse_attributes.cpp
  void parseParameterAttributes(ParameterAttributes& attributes);
  [[nodiscard]] bool parseFunctionAttribute(AttributeList* list);
  void parseAttributeGroup();
  std::vector<Attribute> attributesIn(const AttributeList& list) const;
  Inlining parseCallAttributes();
  void parseOperandBundles(std::string_view callee);

  // parse_constants.cpp
  Constant parseConstant(const IrType* type);
  Constant parseTypedConstant() { return parseConstant(parseType()); }
  void parseInteger(Constant& constant);
  void parseFloat(Constant& constant);
  void parseAggregate(Constant& constant);
  void parseExpression(Constant& constant);
  void parseChoiceExpression(Constant& constant);
  void parseLaneExpression(Constant& constant);
  void parseConstantOffset(Constant& constant);
  const Constant* keep(std::span<const Constant> constants);

  // parse_metadata.cpp
  void parseMetadataDefinition();
  /// Passes over any metadata, and returns where it starts.
  SourceLocation skipMetadata();
  /// Goes to the node that is written at `reference`, or that a number there names.
  void seekNode(SourceLocation reference);
  std::vector<MetadataItem> readNode(SourceLocation reference);
  std::vector<MetadataItem> readNamedMetadata(std::string_view name);
  void applyModuleMetadata();
  /// The values of a numeric module flag, which each linked input may have.
  std::vector<uint64_t> moduleFlag(std::string_view name);
  void applyFunctionMetadata(Entity& entity, FunctionInfo& info);
  Annotations parseAnnotations() {
    return token == Token::Comma || token == Token::MetadataName ? parseAttachments()
                                                                 : Annotations();
  }
  Annotations parseAttachments();
  void annotate(Annotations& annotations, std::string_view kind, SourceLocation node);

  // parse_alias_scopes.cpp
  SourceLocation definitionOf(SourceLocation reference);
  std::vector<uint32_t> readScopeList(SourceLocation list);
  std::vector<std::vector<uint32_t>> readScopeSets(SourceLocation list,
                                                   std::span<const uint32_t> repeated);
  /// `repeatedLists` has the scopes that the function declares in loops.
  void applyAliasScopes(std::span<const SourceLocation> repeatedLists);

  // parse_type_tags.cpp
  TypeTag readTypePath(SourceLocation type, uint64_t offset, SourceLocation accessed,
                       unsigned depth);
  AccessType readAccessType(SourceLocation tag);
  void annotateType(Annotations& annotations, SourceLocation tag, std::string_view name);

  // parse_lines.cpp
  /// Notes the line of the instruction or function at `owner`, which a !dbg node gives.
  void recordLine(SourceLocation owner, SourceLocation node, std::string_view name = {});
  void finishLines();
  DebugNode readDebugNode(SourceLocation reference);
  uint32_t fileOf(SourceLocation scope);

  // parse_module.cpp
  uint32_t findEntity(const Name& name);
  GlobalId globalOf(Entity& entity);
  Entity& declare(uint32_t index, const Name& name, AddressSpace space);
  Prefix parsePrefix();
  void parseTopLevel();
  void parseFunctionHeader();
  void parseFunctionProperties(Entity& entity, Global& function);

  // parse_target.cpp
  void setTriple(std::string_view triple, SourceLocation where);
  void chooseTarget();
  std::string settingsInModuleFlags();
  void chooseCodeObjectVersion();

  // parse_variables.cpp
  void parseVariable();
  void mergeCommon(Entity& entity, const IrType* type);
  void parseVariableProperties(Entity& entity, Global& variable);
  void finishVariable(Entity& entity);
  void finishAliases();

  // parse_definitions.cpp
  void finishUsedFunctions();
  void settleLibraryModes();
  void exportKernels();
  void finishFunction(uint32_t index);

  // parse_function.cpp
  void parseBody(uint32_t index, Function& function);
  uint32_t slotOf(const Name& name);
  uint32_t slotToDefine(const Name& name);
  void parseBlock();
  void skipUseListOrder();
  IrValue parseInstruction(Token kind, Opcode opcode);
  IrValue parseValue(const IrType* type);
  IrValue parseTypedValue() { return parseValue(parseType()); }
  IrValue parseNextValue();
  BlockId parseBlockName();
  BlockId parseTarget();
  InstFlags parseFlags();
  Predicate parsePredicate(Opcode opcode);
  IrValue parseComparison(Opcode opcode);
  IrValue parsePhi();
  IrValue parseMemberAccess(bool inserts);
  void parseBranch();
  void parseSwitch();
  IrValue parseCall();
  Inlining parseArguments(IrCall& call, std::string_view callee = {});

  // parse_memory.cpp
  IrValue parseAlloca();
  IrValue parseElementPointer();
  IrValue parseLoadOrStore(bool stores);
  IrValue parseAtomicUpdate();
  IrValue updateEachElement(Opcode opcode, IrValue pointer, IrValue vector, IrAccess access);
  IrValue parseCompareExchange();
  void parseFence();
  /// The value of one of the device libraries' `__oclc_` settings, if that is what a name is.
  const Constant* findSetting(std::string_view name) const;
  Ordering parseOrdering();
  void parseScopeAndOrdering(MemoryOperand& memory);
  void parseAccessEnd(IrAccess& access);

  const ReadOptions& options_;
  std::vector<Triple> triples_;
  std::string overridingFeatures_; ///< Those of module flags, then a target ID, then -mattr.
  Module& module_;
  TypeTable types_;
  unsigned depth_ = 0;
  std::optional<Arena> constants_{std::in_place}; ///< Emptied for each function.

  NameTable entityNumbers_;
  std::vector<Entity> entities_;
  std::vector<uint32_t> definitions_; ///< Entities, in the order of the text.
  bool hasReadTopLevel_ = false;
  NameTable typeNumbers_;
  std::vector<NamedType> namedTypes_;
  NameTable groupNumbers_;
  std::vector<AttributeList> groups_;
  NameTable metadataOffsets_;
  /// The last !fpmath node, which is nearly always the next one too.
  std::string_view lastAccuracyName_;
  InstFlags lastAccuracy_;
  TypeTree typeTree_;
  NameTable accessTypeNumbers_;
  std::vector<AccessType> accessTypes_;
  ScopeLists scopeLists_; ///< Of the instruction in hand.
  std::vector<ScopedAccess> scopedAccesses_;
  NameTable scopeFiles_;  ///< By a scope's number, an index in the line table's files.
  NameTable lineEntries_; ///< By a location's number, the first entry that was made from it.
  NameTable fileNumbers_;
  std::deque<std::string> filePaths_;

  // The function that is being read.
  Function* function_ = nullptr;
  Translator* translator_ = nullptr;
  AttributeList callAttributes_;
  SourceLocation instruction_;
  NameTable namedSlots_;
  std::vector<uint32_t> numberedSlots_;
  uint64_t nextNumber_ = 0;
  std::vector<IrPhiInput> phiInputs_;
};

} // namespace swell
