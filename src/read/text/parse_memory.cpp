// The instructions that allocate, address and access memory.
#include "read/text/parser.h"

namespace swell {

IrValue Parser::parseAlloca() {
  const IrType* type = parseType();
  IrValue count;
  std::optional<uint8_t> alignLog2;
  AddressSpace space = AddressSpace::Flat;
  while (moreOperands()) {
    if (accept(Token::Align))
      alignLog2 = parseAlignment();
    else if (token == Token::AddrSpace)
      space = parseAddressSpace();
    else
      count = parseTypedValue();
  }
  return translator_->allocate(type, count, alignLog2, space);
}

IrValue Parser::parseElementPointer() {
  InstFlags flags = parseFlags();
  const IrType* type = parseType();
  IrValue base = parseNextValue();
  SmallVector<IrValue> indices;
  while (moreOperands())
    indices.push_back(parseTypedValue());
  return translator_->elementPointer(type, base, indices, flags);
}

Ordering Parser::parseOrdering() {
  auto ordering = static_cast<Ordering>(number);
  expect(Token::AtomicOrdering, "an ordering, such as 'monotonic'");
  return ordering;
}

void Parser::parseScopeAndOrdering(MemoryOperand& memory) {
  // A processor without clusters synchronises a cluster as it does the agent.
  constexpr std::pair<std::string_view, Scope> kScopes[] = {{"", Scope::System},
                                                            {"agent", Scope::Agent},
                                                            {"cluster", Scope::Agent},
                                                            {"workgroup", Scope::WorkGroup},
                                                            {"wavefront", Scope::Wavefront},
                                                            {"singlethread", Scope::SingleThread}};
  if (accept(Token::SyncScope)) {
    expect(Token::LeftParen, "'('");
    SourceLocation where = location();
    std::string_view written = parseString();
    std::string_view name = written;
    if (name == "one-as" || name.ends_with("-one-as")) {
      memory.flags.set(MemoryFlag::OneAddressSpace);
      name = name == "one-as" ? "" : name.substr(0, name.rfind("-one-as"));
    }
    const auto* row = std::begin(kScopes);
    while (row->first != name)
      if (++row == std::end(kScopes))
        fail(where, "unknown synchronisation scope \"{}\"", written);
    memory.scope = row->second;
    expect(Token::RightParen, "')'");
  }
  memory.ordering = parseOrdering();
}

void Parser::parseAccessEnd(IrAccess& access) {
  if (moreOperands()) {
    expect(Token::Align, "'align' or metadata");
    access.alignLog2 = parseAlignment();
  }
  Annotations annotations = parseAnnotations();
  access.memory.flags |= annotations.memory;
  if (access.memory.isSimple()) {
    access.memory.typeTag = annotations.type.tag;
    if (annotations.type.isImmutable)
      access.memory.flags.set(MemoryFlag::Invariant);
  }
}

const Constant* Parser::findSetting(std::string_view name) const {
  uint32_t index = name.starts_with("__oclc_") ? entityNumbers_.find(name) : NameTable::kAbsent;
  if (index == NameTable::kAbsent)
    return nullptr;
  const Entity& entity = entities_[index];
  bool isSettled = entity.initializer && entity.initializer->kind == ConstantKind::Bits &&
                   !entity.isInterposable && module_.globals[entity.global].isConstant;
  return isSettled ? &*entity.initializer : nullptr;
}

IrValue Parser::parseLoadOrStore(bool stores) {
  IrAccess access;
  bool isAtomic = accept(Token::Atomic);
  access.memory.flags.set(MemoryFlag::Volatile, accept(Token::Volatile));
  const IrType* type = parseType();
  IrValue value = stores ? parseValue(type) : IrValue();
  expectComma();
  const IrType* pointerType = parseType();
  const Constant* setting = token == Token::GlobalName ? findSetting(text) : nullptr;
  IrValue pointer = parseValue(pointerType);
  if (isAtomic)
    parseScopeAndOrdering(access.memory);
  parseAccessEnd(access);
  if (!stores && setting && setting->type == type && access.memory.isSimple())
    return translator_->setting(*setting);
  if (!stores)
    return translator_->loadValue(type, pointer, access);
  translator_->storeValue(value, pointer, access);
  return {};
}

IrValue Parser::parseAtomicUpdate() {
  using enum Opcode;
  constexpr std::pair<std::string_view, Opcode> kOperations[] = {
      {"xchg", G_ATOMICRMW_XCHG},
      {"add", G_ATOMICRMW_ADD},
      {"sub", G_ATOMICRMW_SUB},
      {"and", G_ATOMICRMW_AND},
      {"nand", G_ATOMICRMW_NAND},
      {"or", G_ATOMICRMW_OR},
      {"xor", G_ATOMICRMW_XOR},
      {"max", G_ATOMICRMW_MAX},
      {"min", G_ATOMICRMW_MIN},
      {"umax", G_ATOMICRMW_UMAX},
      {"umin", G_ATOMICRMW_UMIN},
      {"fadd", G_ATOMICRMW_FADD},
      {"fsub", G_ATOMICRMW_FSUB},
      {"fmax", G_ATOMICRMW_FMAX},
      {"fmin", G_ATOMICRMW_FMIN},
      {"fmaximum", G_ATOMICRMW_FMAXIMUM},
      {"fminimum", G_ATOMICRMW_FMINIMUM},
      {"fmaximumnum", G_ATOMICRMW_FMAXIMUMNUM},
      {"fminimumnum", G_ATOMICRMW_FMINIMUMNUM},
      {"uinc_wrap", G_ATOMICRMW_UINC_WRAP},
      {"udec_wrap", G_ATOMICRMW_UDEC_WRAP},
      {"usub_cond", G_ATOMICRMW_USUB_COND},
      {"usub_sat", G_ATOMICRMW_USUB_SAT}};
  IrAccess access;
  access.memory.flags.set(MemoryFlag::Volatile, accept(Token::Volatile));
  bool isElementwise = acceptWord("elementwise");
  const auto* row = std::begin(kOperations);
  while (!acceptWord(row->first))
    if (++row == std::end(kOperations))
      failExpected("an atomic operation that swell supports");
  IrValue pointer = parseTypedValue();
  IrValue value = parseNextValue();
  parseScopeAndOrdering(access.memory);
  parseAccessEnd(access);
  // One atomic serves a pair of 16-bit floats, if they are aligned as a pair.
  bool isPair = value.type->holdsFloats() && value.type->low == v2s16 && access.alignLog2 != 1;
  if (isElementwise && value.type->is(TypeKind::Vector) && !isPair)
    return updateEachElement(row->second, pointer, value, access);
  return translator_->atomicUpdate(row->second, pointer, value, access);
}

IrValue Parser::updateEachElement(Opcode opcode, IrValue pointer, IrValue vector, IrAccess access) {
  Translator& translator = *translator_;
  const IrType* element = vector.type->element;
  access.alignLog2 = std::min(access.alignLog2.value_or(UINT8_MAX), element->alignLog2);
  IrValue old = vector;
  for (uint64_t i = 0; i < vector.type->count; ++i) {
    IrValue index =
        translator.constant({types_.integer(32), ConstantKind::Bits, {}, instruction_, i});
    IrValue address = translator.elementPointer(element, pointer, {&index, 1}, {});
    IrValue part = translator.extractElement(vector, index);
    old = translator.insertElement(old, translator.atomicUpdate(opcode, address, part, access),
                                   index);
  }
  return old;
}

IrValue Parser::parseCompareExchange() {
  IrAccess access;
  acceptWord("weak");
  access.memory.flags.set(MemoryFlag::Volatile, accept(Token::Volatile));
  IrValue pointer = parseTypedValue();
  IrValue expected = parseNextValue();
  IrValue desired = parseNextValue();
  parseScopeAndOrdering(access.memory);
  access.memory.failureOrdering = parseOrdering();
  parseAccessEnd(access);
  return translator_->compareExchange(pointer, expected, desired, access);
}

void Parser::parseFence() {
  IrAccess access;
  parseScopeAndOrdering(access.memory);
  access.memory.flags |= parseAnnotations().memory;
  translator_->fence(access);
}

} // namespace swell
