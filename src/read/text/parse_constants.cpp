// Constants and constant expressions.
#include "read/text/parser.h"

#include "read/ir_floats.h"

#include <algorithm>

namespace swell {
namespace {

/// Writes a decimal integer of any length, in two's complement, into zeroed bytes.
void readWideInteger(std::string_view digits, std::span<uint8_t> bytes, unsigned bits) {
  bool isNegative = digits.starts_with('-');
  digits.remove_prefix(isNegative || digits.starts_with('+'));
  auto multiplyAdd = [&](unsigned factor, unsigned carry, uint8_t flip) {
    for (uint8_t& byte : bytes) {
      carry += (byte ^ flip) * factor;
      byte = static_cast<uint8_t>(carry);
      carry >>= 8;
    }
  };
  for (char digit : digits)
    multiplyAdd(10, digit - '0', 0);
  if (isNegative)
    multiplyAdd(1, 1, UINT8_MAX);
  bytes.back() &= lowBits((bits - 1) % 8 + 1);
}

[[noreturn]] void failType(const Constant& constant) {
  fail(constant.location, "this constant cannot have type '{}'", toString(constant.type));
}

} // namespace

const Constant* Parser::keep(std::span<const Constant> constants) {
  Constant* kept = constants_->allocate<Constant>(constants.size());
  std::uninitialized_copy(constants.begin(), constants.end(), kept);
  return kept;
}

Constant Parser::parseConstant(const IrType* type) {
  Constant constant{type, ConstantKind::Zero, {}, location()};
  switch (token) {
  case Token::Integer:
    parseInteger(constant);
    break;
  case Token::Float:
    parseFloat(constant);
    break;
  case Token::Boolean:
    if (type != types_.integer(1))
      failType(constant);
    constant.kind = ConstantKind::Bits;
    constant.bits = number;
    break;
  case Token::Null:
    if (!type->is(TypeKind::Pointer))
      failType(constant);
    break;
  case Token::Zero:
    break;
  case Token::Undefined:
    constant.kind = ConstantKind::Undefined;
    break;
  case Token::ByteString:
    if (type != types_.array(text.size(), types_.integer(8)) &&
        type != types_.array(text.size(), types_.byte(8)))
      failType(constant);
    constant.kind = ConstantKind::Bytes;
    constant.bytes = reinterpret_cast<const uint8_t*>(text.data());
    break;
  case Token::GlobalName: {
    Entity& entity = entities_[findEntity({text, number, location()})];
    if (!type->is(TypeKind::Pointer) || (entity.type && entity.type != type))
      failType(constant);
    if (hasReadTopLevel_ && !entity.global)
      fail(location(), "'@{}' is not defined, or has no address", text);
    entity.type = type;
    constant.kind = ConstantKind::Address;
    constant.bits = globalOf(entity).index;
    break;
  }
  case Token::LeftBracket:
  case Token::LeftBrace:
  case Token::Less:
    parseAggregate(constant);
    return constant;
  case Token::Splat:
  case Token::Cast:
  case Token::IntegerBinary:
  case Token::GetElementPtr:
    parseExpression(constant);
    return constant;
  case Token::Compare:
  case Token::Select:
    parseChoiceExpression(constant);
    return constant;
  case Token::ExtractElement:
  case Token::InsertElement:
  case Token::ShuffleVector:
    parseLaneExpression(constant);
    return constant;
  default:
    failExpected("a value");
  }
  next();
  return constant;
}

void Parser::parseInteger(Constant& constant) {
  if (!constant.type->is(TypeKind::Integer))
    failType(constant);
  Type type = constant.type->low;
  if (type.bits() <= 64) {
    constant.kind = ConstantKind::Bits;
    constant.bits = number & lowBits(type.bits());
    return;
  }
  std::span bytes(constants_->allocate<uint8_t>(type.bytes()), type.bytes());
  std::fill(bytes.begin(), bytes.end(), 0);
  readWideInteger(text, bytes, type.bits());
  constant.kind = ConstantKind::Bytes;
  constant.bytes = bytes.data();
}

void Parser::parseFloat(Constant& constant) {
  TypeKind kind = constant.type->kind;
  if (!constant.type->holdsFloats() || kind == TypeKind::Vector)
    failType(constant);
  constant.kind = ConstantKind::Bits;
  constant.bits = readFloatLiteral(text, constant.type, location());
}

void Parser::parseAggregate(Constant& constant) {
  Nested nested(*this);
  const IrType* type = constant.type;
  bool isAngled = accept(Token::Less);
  TypeKind kind = accept(Token::LeftBrace) ? TypeKind::Struct
                  : isAngled               ? TypeKind::Vector
                                           : TypeKind::Array;
  if (!type->is(kind) || (kind == TypeKind::Struct && type->isPacked != isAngled))
    failType(constant);
  if (kind == TypeKind::Array)
    next();
  auto failCount = [&] {
    fail(constant.location, "a constant of type '{}' needs {} elements", toString(type),
         type->partCount());
  };
  if (type->partCount() > sourceSize())
    failCount();
  Token closer = kind == TypeKind::Struct  ? Token::RightBrace
                 : kind == TypeKind::Array ? Token::RightBracket
                                           : Token::Greater;
  Constant* parts = constants_->allocate<Constant>(type->partCount());
  uint64_t count = 0;
  for (; token != closer; ++count) {
    if (count > 0)
      expectComma();
    if (count == type->partCount())
      failCount();
    new (parts + count) Constant(parseTypedConstant());
    if (parts[count].type != type->part(count).type)
      failType(parts[count]);
  }
  if (count != type->partCount())
    failCount();
  next();
  if (isAngled && kind == TypeKind::Struct)
    expect(Token::Greater, "'>'");
  constant.kind = ConstantKind::Aggregate;
  constant.operands = parts;
}

/// A constant that has no type yet gets the expression's.
void Parser::parseExpression(Constant& constant) {
  Nested nested(*this);
  Token kind = token;
  constant.opcode = static_cast<Opcode>(number);
  next();
  parseFlags();
  if (acceptWord("inrange") && token == Token::LeftParen)
    skipGroup();
  expect(Token::LeftParen, "'('");
  const IrType* produced = nullptr;
  if (kind == Token::GetElementPtr) {
    parseConstantOffset(constant);
    produced = constant.operands[0].type;
  } else if (Constant first = parseTypedConstant(); kind == Token::IntegerBinary) {
    expectComma();
    constant.kind = ConstantKind::Binary;
    constant.operands = keep(std::array{first, parseTypedConstant()});
    if (first.type->holdsIntegers() && first.type == constant.operands[1].type)
      produced = first.type;
  } else if (kind == Token::Cast) {
    expect(Token::To, "'to'");
    constant.kind = ConstantKind::Cast;
    constant.operands = keep({&first, 1});
    produced = parseType();
    checkCast(constant.opcode, first.type, produced, constant.location);
  } else {
    constant.kind = ConstantKind::Splat;
    constant.operands = keep({&first, 1});
    produced = types_.vector(constant.type->low.count(), first.type, constant.location);
  }
  if (!constant.type)
    constant.type = produced;
  if (produced != constant.type)
    failType(constant);
  expect(Token::RightParen, "')'");
}

/// The comparisons and selects that LLVM had as constants up to release 18.
void Parser::parseChoiceExpression(Constant& constant) {
  Nested nested(*this);
  constant.kind = ConstantKind::Choice;
  constant.opcode = token == Token::Select ? Opcode::G_SELECT : static_cast<Opcode>(number);
  bool isSelect = token == Token::Select;
  next();
  if (!isSelect)
    constant.bits = static_cast<uint64_t>(parsePredicate(constant.opcode));
  expect(Token::LeftParen, "'('");
  std::array<Constant, 3> operands;
  for (unsigned i = 0; i < (isSelect ? 3 : 2); ++i) {
    if (i > 0)
      expectComma();
    operands[i] = parseTypedConstant();
  }
  if (!isSelect && operands[0].type != operands[1].type)
    failType(operands[1]);
  constant.operands = keep(operands);
  expect(Token::RightParen, "')'");
}

/// The translator checks the types, as it does for the instructions.
void Parser::parseLaneExpression(Constant& constant) {
  Nested nested(*this);
  constant.kind = ConstantKind::Lanes;
  constant.opcode = token == Token::ExtractElement  ? Opcode::G_EXTRACT_VECTOR_ELT
                    : token == Token::InsertElement ? Opcode::G_INSERT_VECTOR_ELT
                                                    : Opcode::G_SHUFFLE_VECTOR;
  next();
  expect(Token::LeftParen, "'('");
  std::array<Constant, 3> operands;
  for (unsigned i = 0; i < (constant.opcode == Opcode::G_EXTRACT_VECTOR_ELT ? 2 : 3); ++i) {
    if (i > 0)
      expectComma();
    operands[i] = parseTypedConstant();
  }
  constant.operands = keep(operands);
  expect(Token::RightParen, "')'");
}

void Parser::parseConstantOffset(Constant& constant) {
  const IrType* type = layOut(parseType(), constant.location);
  expectComma();
  Constant base = parseTypedConstant();
  if (!base.type->holdsPointers())
    failType(base);
  constant.kind = ConstantKind::Offset;
  constant.operands = keep({&base, 1});
  for (bool isFirst = true; accept(Token::Comma); isFirst = false) {
    acceptWord("inrange"); // Where LLVM wrote it up to release 18.
    Constant index = parseTypedConstant();
    if (!index.type->is(TypeKind::Integer) || index.kind > ConstantKind::Bits)
      fail(index.location, "an index in a constant expression must be a number");
    uint64_t position = signExtend(index.bits, std::min(index.type->low.bits(), 64u));
    if (isFirst) {
      constant.bits = position * type->size;
      continue;
    }
    if (type->is(TypeKind::Struct) ? position >= type->members.size() : !type->element)
      fail(index.location, "'{}' has no such part", toString(type));
    constant.bits += type->part(position).offset;
    type = type->part(position).type;
  }
}

} // namespace swell
