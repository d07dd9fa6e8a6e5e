// LLVM IR text as a unit. A first pass only indexes the top level, and skips what is in brackets.
// Prototypes, initialisers, structures, bodies and metadata are parsed when something needs them.
#pragma once

#include "read/body_builder.h"
#include "read/constant_builder.h"
#include "read/text/lexer.h"

#include <deque>

namespace swell {

class Parser final : public Unit, private Lexer {
public:
  /// `owned` holds the text, if it is a copy.
  Parser(std::string_view source, uint32_t base, Linker& linker,
         std::unique_ptr<std::string> owned);

  void readDeclaration(uint32_t symbol, Declaration& declaration) override;
  AttributeSet& functionAttributes(uint32_t symbol) override;
  MetadataItems readNode(MetadataId node) override;
  DebugNode readDebugNode(MetadataId node) override;
  std::vector<MetadataId> namedNodes(std::string_view name) override;
  void openBody(uint32_t symbol, Declaration& declaration) override;
  void readBody(BodyBuilder& builder) override;

private:
  struct Name {
    std::string_view text;
    uint64_t number = kNotNumbered;
    SourceLocation location; ///< None for a value or block that has no name written.
  };
  struct AttributeList {
    SmallVector<Attribute, 1> attributes;
    SmallVector<std::string_view, 1> groups;
  };
  /// Where the parts of a symbol are, and what the first pass has read of a function.
  struct Definition {
    SourceLocation start; ///< After the linkage and visibility.
    SourceLocation attachments;
    SourceLocation body;
    uint32_t bodyBytes = 0;
    AddressSpace space = AddressSpace::Flat;
    std::optional<uint8_t> alignLog2;
    std::string_view section;
    AttributeList attributes;
    AttributeSet* resolvedAttributes = nullptr;
    uint32_t firstName = 0; ///< Of its parameters, in `parameterNames_`.
  };
  struct NamedType {
    SourceLocation body; ///< Of a structure. None if it is opaque.
    const IrType* type = nullptr;
  };
  /// Bounds the depth of recursion while it is in scope.
  class Nested {
  public:
    explicit Nested(Parser& parser);
    ~Nested() { --depth_; }

  private:
    unsigned& depth_;
  };
  /// Reads elsewhere in the text while it is in scope.
  class Detour {
  public:
    Detour(Lexer& lexer, SourceLocation to) : lexer_(lexer), resume_(lexer) { lexer.seek(to); }
    ~Detour() { static_cast<LexerState&>(lexer_) = resume_; }

  private:
    Lexer& lexer_;
    LexerState resume_;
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
  const IrType* namedType(const Name& name);
  void indexType();
  CallingConvention parseConvention();

  // parse_attributes.cpp
  void parseParameterAttributes(ParameterAttributes& attributes);
  [[nodiscard]] bool parseFunctionAttribute(AttributeList& list);
  void parseAttributeGroup();
  AttributeSet& resolve(const AttributeList& list);
  void parseOperandBundles(const Entity* callee);

  // parse_constants.cpp
  Constant parseConstant(const IrType* type);
  Constant parseTypedConstant() { return parseConstant(parseType()); }
  void parseAggregate(Constant& constant);
  void parseExpression(Constant& constant);

  // parse_metadata.cpp
  uint32_t& nodeNumber();
  void indexMetadata();
  void skipMetadata();
  /// The node that is written here, or that a number here names.
  MetadataId parseNode();
  /// One whose kind is `Other` has no node.
  Attachment parseAttachment();
  void parseAnnotations() {
    if (token == Token::Comma || token == Token::MetadataName)
      parseAttachments();
  }
  void parseAttachments();

  // parse_module.cpp
  bool isFollowedBy(Token wanted);
  bool atEntity();
  void step();
  void indexEntity();
  void parsePrefix(UnitSymbol& symbol);
  void addSymbol(UnitSymbol symbol, Definition definition);
  void indexVariable();
  void indexFunction();
  void parseFunctionProperties(Definition& function);
  /// That of the '@' name that is the current token.
  Entity& currentEntity();
  void parsePrototype(Definition& definition, IrPrototype& prototype);
  void parseVariable(const UnitSymbol& symbol, Declaration& declaration);
  void parseVariableProperties(Declaration& variable);

  // parse_function.cpp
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
  Inlining parseArguments(IrCall& call, const Entity* callee = nullptr);

  // parse_memory.cpp
  IrValue parseAlloca();
  IrValue parseElementPointer();
  IrValue parseLoadOrStore(bool stores);
  IrValue parseAtomicUpdate();
  IrValue parseCompareExchange();
  void parseFence();
  Ordering parseOrdering();
  void parseScopeAndOrdering(MemoryOperand& memory);
  void parseAccessEnd(IrAccess& access);

  std::unique_ptr<std::string> owned_;
  Linker& linker_;
  TypeTable& types_;
  unsigned depth_ = 0;
  ConstantBuilder constants_; ///< Cleared for each function.

  NameTable symbolNumbers_;
  std::vector<Definition> definitions_; ///< By symbol.
  std::vector<Name> parameterNames_;
  NameTable typeNumbers_;
  std::vector<NamedType> namedTypes_;
  NameTable groupNumbers_;
  std::deque<AttributeSet> attributeSets_; ///< The groups, and then what combines them.
  AttributeSet noAttributes_;
  std::vector<uint32_t> numberedNodes_;
  NameTable nodeNumbers_; ///< Of named metadata, and of numbers that are too large for the vector.

  // The function that is being read.
  BodyBuilder* builder_ = nullptr;
  uint32_t symbol_ = 0;
  uint32_t parameterCount_ = 0;
  NameTable namedSlots_;
  std::vector<uint32_t> numberedSlots_;
  uint64_t nextNumber_ = 0;
  std::vector<IrPhiInput> phiInputs_;
};

} // namespace swell
