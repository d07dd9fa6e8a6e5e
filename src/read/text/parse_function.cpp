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

void Parser::parseBody(uint32_t index, Function& function) {
  Translator translator(module_, types_, function, entities_[index].prototype);
  function_ = &function;
  translator_ = &translator;
  namedSlots_.clear();
  numberedSlots_.clear();
  nextNumber_ = 0;
  const std::vector<Name>& names = entities_[index].parameterNames;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].location)
      translator.location = names[i].location;
    translator.define(slotToDefine(names[i]), translator.argument(i));
  }
  seek(entities_[index].body);
  next();
  do
    parseBlock();
  while (token != Token::RightBrace && token != Token::UseListOrder);
  while (token == Token::UseListOrder)
    skipUseListOrder();
  if (token != Token::RightBrace)
    failExpected("'}'");
  translator.finish();
  if (!scopedAccesses_.empty() && module_.optimizationLevel > 0)
    applyAliasScopes(translator.scopesDeclaredInLoops());
  scopedAccesses_.clear();
  translator_ = nullptr;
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
    *slot = translator_->addSlot();
  return *slot;
}

uint32_t Parser::slotToDefine(const Name& name) {
  if (!name.location)
    return slotOf({{}, nextNumber_++, translator_->location});
  if (name.number != kNotNumbered) {
    if (name.number < nextNumber_)
      fail(name.location, "numbers must rise: the next free one is {}", nextNumber_);
    nextNumber_ = name.number + 1;
  }
  return slotOf(name);
}

void Parser::parseBlock() {
  translator_->location = location();
  translator_->beginBlock(slotToDefine(token == Token::Label ? takeName() : Name()));
  bool allowsPhi = true;
  for (Token kind = Token::End; kind < Token::Br;) {
    if (token == Token::AttributeName && text.starts_with("dbg_")) {
      next();
      if (token != Token::LeftParen)
        failExpected("'('");
      skipGroup();
      continue;
    }
    translator_->location = instruction_ = location();
    Name name = token == Token::LocalName ? takeName() : Name();
    if (name.location)
      expect(Token::Equals, "'='");
    if (token < Token::IntegerBinary || token > Token::Unreachable || token == Token::Unsupported)
      failExpected(token == Token::Label || token == Token::RightBrace
                       ? "a branch or return to end the block"
                       : "an instruction that swell supports");
    kind = token;
    if (kind == Token::Phi && !allowsPhi)
      fail(location(), "a phi must come before the other instructions of its block");
    allowsPhi = kind == Token::Phi;
    auto opcode = static_cast<Opcode>(number);
    next();
    size_t firstAccess = function_->memoryOperands.size();
    IrValue result = parseInstruction(kind, opcode);
    if (Annotations annotations = parseAnnotations(); kind == Token::Br)
      translator_->annotateBranch(annotations.unrollHint);
    if (scopeLists_.inside || scopeLists_.outside) {
      for (size_t i = firstAccess; i < function_->memoryOperands.size(); ++i)
        scopedAccesses_.push_back({MemoryId(i), scopeLists_});
      scopeLists_ = {};
    }
    if (result.type)
      translator_->define(slotToDefine(name), result);
    else if (name.location)
      fail(name.location, "this instruction has no result to name");
  }
}

IrValue Parser::parseValue(const IrType* type) {
  if (token != Token::LocalName)
    return translator_->constant(parseConstant(type));
  SourceLocation written = location();
  uint32_t slot = number < numberedSlots_.size() && numberedSlots_[number] != NameTable::kAbsent
                      ? numberedSlots_[number]
                      : slotOf({text, number, written});
  next();
  return translator_->use(slot, type, written);
}

IrValue Parser::parseNextValue() {
  expectComma();
  return parseTypedValue();
}

BlockId Parser::parseBlockName() {
  if (token != Token::LocalName)
    failExpected("a block's name");
  Name name = takeName();
  return translator_->label(slotOf(name), name.location);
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
  Translator& translator = *translator_;
  switch (kind) {
  case Token::IntegerBinary:
  case Token::FloatBinary: {
    InstFlags flags = parseFlags();
    IrValue a = parseTypedValue();
    expectComma();
    IrValue b = parseValue(a.type);
    if (kind == Token::IntegerBinary)
      return translator.integerBinary(opcode, a, b, flags);
    return translator.floatOperation(opcode, std::array{a, b}, flags | parseAnnotations().flags);
  }
  case Token::FNeg: {
    InstFlags flags = parseFlags();
    return translator.floatOperation(Opcode::G_FNEG, std::array{parseTypedValue()}, flags);
  }
  case Token::Cast: {
    InstFlags flags = parseFlags();
    IrValue source = parseTypedValue();
    expect(Token::To, "'to'");
    return translator.cast(opcode, source, parseType(), flags);
  }
  case Token::Select: {
    InstFlags flags = parseFlags();
    IrValue condition = parseTypedValue();
    IrValue a = parseNextValue();
    return translator.select(condition, a, parseNextValue(), flags);
  }
  case Token::ExtractElement: {
    IrValue vector = parseTypedValue();
    return translator.extractElement(vector, parseNextValue());
  }
  case Token::InsertElement: {
    IrValue vector = parseTypedValue();
    IrValue element = parseNextValue();
    return translator.insertElement(vector, element, parseNextValue());
  }
  case Token::ShuffleVector: {
    IrValue a = parseTypedValue();
    IrValue b = parseNextValue();
    expectComma();
    return translator.shuffle(a, b, parseTypedConstant());
  }
  case Token::Compare:
    return parseComparison(opcode);
  case Token::Freeze:
    return translator.freeze(parseTypedValue());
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
    translator.returnValue(type->is(TypeKind::Void) ? IrValue() : parseValue(type));
    break;
  }
  default:
    translator.unreachable();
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
  return translator_->comparison(predicate, a, parseValue(a.type), flags);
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
  return translator_->phi(type, phiInputs_, flags);
}

IrValue Parser::parseMemberAccess(bool inserts) {
  IrValue aggregate = parseTypedValue();
  IrValue part = inserts ? parseNextValue() : IrValue();
  SmallVector<uint64_t> indices;
  expectComma();
  do
    indices.push_back(parseUnsigned());
  while (moreOperands());
  return inserts ? translator_->insertValue(aggregate, part, indices)
                 : translator_->extractValue(aggregate, indices);
}

void Parser::parseBranch() {
  const IrType* type = parseType();
  if (type->is(TypeKind::Label))
    return translator_->jump(parseBlockName());
  IrValue condition = parseValue(type);
  expectComma();
  BlockId ifTrue = parseTarget();
  expectComma();
  translator_->branch(condition, ifTrue, parseTarget());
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
  translator_->switchOn(value, otherwise, cases);
}

Inlining Parser::parseArguments(IrCall& call, std::string_view callee) {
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
      SourceLocation node = skipMetadata();
      if (callee == "llvm.experimental.noalias.scope.decl")
        translator_->declareScopes(node);
      // Only a call whose result depends on metadata needs it read.
      if (!call.resultType->is(TypeKind::Void))
        if (std::vector<MetadataItem> items = readNode(node); !items.empty())
          call.metadataString = items[0].string.value_or("");
    } else if (const IrType* wrapped = parseType(); !accept(Token::LocalName)) {
      parseConstant(wrapped);
    }
  }
  Inlining inlining = parseCallAttributes();
  if (token == Token::LeftBracket)
    parseOperandBundles(callee);
  call.flags |= parseAnnotations().flags;
  return inlining;
}

IrValue Parser::parseCall() {
  IrCall call;
  call.flags = parseFlags();
  call.convention = parseConvention();
  if (call.convention >= CallingConvention::Kernel)
    fail(translator_->location, "a kernel or shader cannot be called");
  parseParameterAttributes(call.resultAttributes);
  const IrType* pointer = types_.pointer(parseAddressSpace());
  const IrType* written = parseType();
  call.resultType = written->is(TypeKind::Function) ? written->element : written;

  if (accept(Token::Asm)) {
    bool hasSideEffects = acceptWord("sideeffect");
    acceptWord("alignstack");
    std::string_view assembly = parseString();
    expectComma();
    std::string_view constraints = parseString();
    parseArguments(call);
    return translator_->callAssembly(assembly, constraints, hasSideEffects, call);
  }
  if (token == Token::GlobalName) {
    uint32_t index = findEntity({text, number, location()});
    bool isIntrinsic = text.starts_with("llvm.");
    if (isIntrinsic || entities_[index].prototype.result.type) {
      next();
      Inlining inlining = parseArguments(call, entities_[index].name);
      Entity& callee = entities_[index];
      if (isIntrinsic)
        return translator_->callAnyIntrinsic(callee.intrinsic, call);
      IrValue result = translator_->callFunction(callee.global, callee.prototype, call);
      function_->callSites.back().inlining = inlining;
      return result;
    }
  }
  if (written->isVariadic)
    fail(translator_->location, "a variable number of arguments is not supported");
  IrValue callee = parseValue(pointer);
  parseArguments(call);
  return translator_->callPointer(callee, call);
}

} // namespace swell
