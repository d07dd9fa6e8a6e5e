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
  return builder_->allocate(type, count, alignLog2, space);
}

IrValue Parser::parseElementPointer() {
  InstFlags flags = parseFlags();
  const IrType* type = parseType();
  IrValue base = parseNextValue();
  SmallVector<IrValue> indices;
  while (moreOperands())
    indices.push_back(parseTypedValue());
  return builder_->elementPointer(type, base, indices, flags);
}

Ordering Parser::parseOrdering() {
  auto ordering = static_cast<Ordering>(number);
  expect(Token::AtomicOrdering, "an ordering, such as 'monotonic'");
  return ordering;
}

void Parser::parseScopeAndOrdering(MemoryOperand& memory) {
  if (accept(Token::SyncScope)) {
    expect(Token::LeftParen, "'('");
    SourceLocation where = location();
    BodyBuilder::setScope(memory, parseString(), where);
    expect(Token::RightParen, "')'");
  }
  memory.ordering = parseOrdering();
}

void Parser::parseAccessEnd(IrAccess& access) {
  if (moreOperands()) {
    expect(Token::Align, "'align' or metadata");
    access.alignLog2 = parseAlignment();
  }
  parseAnnotations();
}

IrValue Parser::parseLoadOrStore(bool stores) {
  IrAccess access;
  bool isAtomic = accept(Token::Atomic);
  access.memory.flags.set(MemoryFlag::Volatile, accept(Token::Volatile));
  const IrType* type = parseType();
  IrValue value = stores ? parseValue(type) : IrValue();
  IrValue pointer = parseNextValue();
  if (isAtomic)
    parseScopeAndOrdering(access.memory);
  parseAccessEnd(access);
  if (!stores)
    return builder_->annotatedLoad(type, pointer, access);
  builder_->annotatedStore(value, pointer, access);
  return {};
}

IrValue Parser::parseAtomicUpdate() {
  IrAccess access;
  access.memory.flags.set(MemoryFlag::Volatile, accept(Token::Volatile));
  bool isElementwise = acceptWord("elementwise");
  const auto* row = std::begin(kAtomicOperations);
  while (!acceptWord(row->first))
    if (++row == std::end(kAtomicOperations))
      failExpected("an atomic operation that swell supports");
  IrValue pointer = parseTypedValue();
  IrValue value = parseNextValue();
  parseScopeAndOrdering(access.memory);
  parseAccessEnd(access);
  return builder_->annotatedUpdate(row->second, pointer, value, access, isElementwise);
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
  return builder_->compareExchange(pointer, expected, desired, builder_->annotated(access));
}

void Parser::parseFence() {
  IrAccess access;
  parseScopeAndOrdering(access.memory);
  parseAnnotations();
  builder_->fence(builder_->annotated(access));
}

} // namespace swell
