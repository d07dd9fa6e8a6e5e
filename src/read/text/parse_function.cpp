// Function bodies: blocks, operands, and all instructions but those that touch memory.
#include "read/text/parser.h"

namespace swell {
namespace {

constexpr std::string_view kFloatPredicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                                 "one",   "ord", "uno", "ueq", "ugt", "uge",
                                                 "ult",   "ule", "une", "true"};
constexpr std::string_view kIntegerPredicates[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                                   "ule", "sgt", "sge", "slt", "sle"};

} // namespace

void Parser::openBody(uint32_t symbol, Declaration& declaration) {
  symbol_ = symbol;
  parameterCount_ = declaration.prototype.parameters.size();
  constants_.clear();
  for (seek(definitions_[symbol].attachments); token == Token::MetadataName;)
    declaration.attachments.push_back(parseAttachment());
}

void Parser::readBody(BodyBuilder& builder) {
  builder_ = &builder;
  constexpr uint32_t kUsualLineLength = 48;
  builder.reserve(definitions_[symbol_].bodyBytes / kUsualLineLength);
  namedSlots_.clear();
  numberedSlots_.clear();
  nextNumber_ = 0;
  for (uint32_t i = 0; i < parameterCount_; ++i) {
    const Name& name = parameterNames_[definitions_[symbol_].firstName + i];
    if (name.location)
      builder.location = name.location;
    builder.define(slotToDefine(name), builder.argument(i));
  }
  seek(definitions_[symbol_].body);
  next();
  do
    parseBlock();
  while (token != Token::RightBrace && token != Token::UseListOrder);
  while (token == Token::UseListOrder)
    skipUseListOrder();
  if (token != Token::RightBrace)
    failExpected("'}'");
}

/// llvm-reduce writes these. Each names a value, and ends in a list of numbers.
void Parser::skipUseListOrder() {
  for (next(); !accept(Token::Comma) || token != Token::LeftBrace;) {
    if (token == Token::End || token == Token::RightBrace)
      failExpected("the order of the uses");
    if (token == Token::LeftBrace)
      skipGroup();
    else if (token != Token::Comma)
      next();
  }
  skipGroup();
}

uint32_t Parser::slotOf(const Name& name) {
  uint32_t* slot = nullptr;
  if (name.number == kNotNumbered) {
    slot = &namedSlots_[name.text];
  } else {
    // Numbers may have gaps, but they index a vector.
    constexpr uint64_t kSpareNumbers = 1 << 20;
    if (name.number >= numberedSlots_.size()) {
      if (name.number > sourceSize() + kSpareNumbers)
        fail(name.location, "this number is too large for a value or label");
      numberedSlots_.resize(name.number * 2 + 1, NameTable::kAbsent);
    }
    slot = &numberedSlots_[name.number];
  }
  if (*slot == NameTable::kAbsent)
    *slot = builder_->addSlot();
  return *slot;
}

uint32_t Parser::slotToDefine(const Name& name) {
  if (!name.location)
    return slotOf({{}, nextNumber_++, builder_->location});
  if (name.number != kNotNumbered) {
    if (name.number < nextNumber_)
      fail(name.location, "numbers must rise: the next free one is {}", nextNumber_);
    nextNumber_ = name.number + 1;
  }
  return slotOf(name);
}

void Parser::parseBlock() {
  builder_->location = location();
  builder_->beginIrBlock(slotToDefine(token == Token::Label ? takeName() : Name()));
  for (Token kind = Token::End; kind < Token::Br;) {
    if (token == Token::AttributeName && text.starts_with("dbg_")) {
      next();
      if (token != Token::LeftParen)
        failExpected("'('");
      skipGroup();
      continue;
    }
    SourceLocation where = location();
    Name name = token == Token::LocalName ? takeName() : Name();
    if (name.location)
      expect(Token::Equals, "'='");
    if (token < Token::IntegerBinary || token > Token::Unreachable || token == Token::Unsupported)
      failExpected(token == Token::Label || token == Token::RightBrace
                       ? "a branch or return to end the block"
                       : "an instruction that swell supports");
    kind = token;
    builder_->beginInstruction(where, kind == Token::Phi);
    auto opcode = static_cast<Opcode>(number);
    next();
    IrValue result = parseInstruction(kind, opcode);
    parseAnnotations();
    builder_->endInstruction();
    if (result.type)
      builder_->define(slotToDefine(name), result);
    else if (name.location)
      fail(name.location, "this instruction has no result to name");
  }
}

IrValue Parser::parseValue(const IrType* type) {
  if (token != Token::LocalName)
    return builder_->constant(parseConstant(type));
  SourceLocation written = location();
  uint32_t slot = number < numberedSlots_.size() && numberedSlots_[number] != NameTable::kAbsent
                      ? numberedSlots_[number]
                      : slotOf({text, number, written});
  next();
  return builder_->use(slot, type, written);
}

IrValue Parser::parseNextValue() {
  expectComma();
  return parseTypedValue();
}

BlockId Parser::parseBlockName() {
  if (token != Token::LocalName)
    failExpected("a block's name");
  Name name = takeName();
  return builder_->label(slotOf(name), name.location);
}

BlockId Parser::parseTarget() {
  if (token != Token::PrimitiveType || static_cast<TypeKind>(number) != TypeKind::Label)
    failExpected("'label'");
  next();
  return parseBlockName();
}

InstFlags Parser::parseFlags() {
  InstFlags flags;
  for (; token == Token::Flag; next())
    flags |= InstFlags::fromBits(number);
  return flags;
}

IrValue Parser::parseInstruction(Token kind, Opcode opcode) {
  BodyBuilder& builder = *builder_;
  switch (kind) {
  case Token::IntegerBinary:
  case Token::FloatBinary: {
    InstFlags flags = parseFlags();
    IrValue a = parseTypedValue();
    expectComma();
    IrValue b = parseValue(a.type);
    if (kind == Token::IntegerBinary)
      return builder.integerBinary(opcode, a, b, flags);
    parseAnnotations();
    return builder.floatBinary(opcode, a, b, flags);
  }
  case Token::FNeg: {
    InstFlags flags = parseFlags();
    return builder.floatOperation(Opcode::G_FNEG, std::array{parseTypedValue()}, flags);
  }
  case Token::Cast: {
    InstFlags flags = parseFlags();
    IrValue source = parseTypedValue();
    expect(Token::To, "'to'");
    return builder.cast(opcode, source, parseType(), flags);
  }
  case Token::Select: {
    InstFlags flags = parseFlags();
    IrValue condition = parseTypedValue();
    IrValue a = parseNextValue();
    return builder.select(condition, a, parseNextValue(), flags);
  }
  case Token::ExtractElement: {
    IrValue vector = parseTypedValue();
    return builder.extractElement(vector, parseNextValue());
  }
  case Token::InsertElement: {
    IrValue vector = parseTypedValue();
    IrValue element = parseNextValue();
    return builder.insertElement(vector, element, parseNextValue());
  }
  case Token::ShuffleVector: {
    IrValue a = parseTypedValue();
    IrValue b = parseNextValue();
    expectComma();
    return builder.shuffle(a, b, parseTypedConstant());
  }
  case Token::Compare:
    return parseComparison(opcode);
  case Token::Freeze:
    return builder.freeze(parseTypedValue());
  case Token::Phi:
    return parsePhi();
  case Token::Tail:
    expect(Token::Call, "'call'");
    return parseCall();
  case Token::Call:
    return parseCall();
  case Token::ExtractValue:
  case Token::InsertValue:
    return parseMemberAccess(kind == Token::InsertValue);
  case Token::Alloca:
    return parseAlloca();
  case Token::Load:
  case Token::Store:
    return parseLoadOrStore(kind == Token::Store);
  case Token::CmpXchg:
    return parseCompareExchange();
  case Token::AtomicRmw:
    return parseAtomicUpdate();
  case Token::GetElementPtr:
    return parseElementPointer();
  case Token::Fence:
    parseFence();
    break;
  case Token::Br:
    parseBranch();
    break;
  case Token::Switch:
    parseSwitch();
    break;
  case Token::Ret: {
    const IrType* type = parseType();
    builder.returnValue(type->is(TypeKind::Void) ? IrValue() : parseValue(type));
    break;
  }
  default:
    builder.unreachable();
  }
  return {};
}

Predicate Parser::parsePredicate(Opcode opcode) {
  bool isFloat = opcode == Opcode::G_FCMP;
  std::span<const std::string_view> names = kIntegerPredicates;
  if (isFloat)
    names = kFloatPredicates;
  unsigned index = 0;
  while (!acceptWord(names[index]))
    if (++index == names.size())
      failExpected("a predicate");
  return static_cast<Predicate>(index + (isFloat ? 0 : static_cast<unsigned>(Predicate::Eq)));
}

IrValue Parser::parseComparison(Opcode opcode) {
  InstFlags flags = parseFlags();
  Predicate predicate = parsePredicate(opcode);
  IrValue a = parseTypedValue();
  expectComma();
  return builder_->comparison(predicate, a, parseValue(a.type), flags);
}

IrValue Parser::parsePhi() {
  InstFlags flags = parseFlags();
  const IrType* type = parseType();
  phiInputs_.clear();
  for (bool more = token == Token::LeftBracket; more; more = moreOperands()) {
    expect(Token::LeftBracket, "'['");
    IrPhiInput input{.location = location()};
    if (token == Token::LocalName)
      input.slot = slotOf(takeName());
    else
      input.constant = parseConstant(type);
    expectComma();
    input.predecessor = parseBlockName();
    expect(Token::RightBracket, "']'");
    phiInputs_.push_back(input);
  }
  return builder_->phi(type, phiInputs_, flags);
}

IrValue Parser::parseMemberAccess(bool inserts) {
  IrValue aggregate = parseTypedValue();
  IrValue part = inserts ? parseNextValue() : IrValue();
  SmallVector<uint64_t> indices;
  expectComma();
  do
    indices.push_back(parseUnsigned());
  while (moreOperands());
  return inserts ? builder_->insertValue(aggregate, part, indices)
                 : builder_->extractValue(aggregate, indices);
}

void Parser::parseBranch() {
  const IrType* type = parseType();
  if (type->is(TypeKind::Label))
    return builder_->jump(parseBlockName());
  IrValue condition = parseValue(type);
  expectComma();
  BlockId ifTrue = parseTarget();
  expectComma();
  builder_->branch(condition, ifTrue, parseTarget());
}

void Parser::parseSwitch() {
  IrValue value = parseTypedValue();
  expectComma();
  BlockId otherwise = parseTarget();
  std::vector<SwitchCase> cases;
  expect(Token::LeftBracket, "'['");
  while (!accept(Token::RightBracket)) {
    Constant constant = parseTypedConstant();
    expectComma();
    cases.push_back({constant, parseTarget()});
  }
  builder_->switchOn(value, otherwise, cases);
}

Inlining Parser::parseArguments(IrCall& call, const Entity* callee) {
  expect(Token::LeftParen, "'('");
  while (!accept(Token::RightParen)) {
    if (!call.arguments.empty())
      expect(Token::Comma, "',' or ')'");
    const IrType* type = parseType();
    call.attributes.push_back({});
    parseParameterAttributes(call.attributes.back());
    if (!type->is(TypeKind::Metadata)) {
      call.arguments.push_back(parseValue(type));
      continue;
    }
    call.arguments.push_back({type});
    if (token == Token::Exclamation || token == Token::MetadataName) {
      if (BodyBuilder::usesMetadata(callee, call))
        builder_->useMetadata(call, parseNode());
      else
        skipMetadata();
    } else if (const IrType* wrapped = parseType(); !accept(Token::LocalName)) {
      parseConstant(wrapped);
    }
  }
  AttributeList attributes;
  while (parseFunctionAttribute(attributes)) {
  }
  Inlining inlining = inliningOf(resolve(attributes));
  if (token == Token::LeftBracket)
    parseOperandBundles(callee);
  parseAnnotations();
  return inlining;
}

IrValue Parser::parseCall() {
  IrCall call;
  call.flags = parseFlags();
  call.convention = parseConvention();
  parseParameterAttributes(call.resultAttributes);
  AddressSpace space = parseAddressSpace();
  const IrType* written = parseType();
  call.resultType = written->is(TypeKind::Function) ? written->element : written;
  Entity* named = token == Token::GlobalName ? &currentEntity() : nullptr;
  if (named && !named->isFunction)
    named = nullptr;
  builder_->checkCall(named, call, written->isVariadic);
  if (named) {
    next();
    Inlining inlining = parseArguments(call, named);
    return builder_->callEntity(*named, call, inlining);
  }
  if (accept(Token::Asm)) {
    bool hasSideEffects = acceptWord("sideeffect");
    acceptWord("alignstack");
    std::string_view assemblyText = parseString();
    expectComma();
    std::string_view constraints = parseString();
    parseArguments(call);
    return builder_->callAssembly(assemblyText, constraints, hasSideEffects, call);
  }
  IrValue callee = parseValue(types_.pointer(space));
  parseArguments(call);
  return builder_->callPointer(callee, call);
}

} // namespace swell
