// Constants and constant expressions.
#include "read/text/parser.h"

#include "read/ir_floats.h"

#include <algorithm>

namespace swell {
namespace {

/// Writes a decimal integer of any length, in two's complement, into zeroed bytes.
void readWideInteger(std::string_view digits, std::span<uint8_t> bytes) {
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
}

} // namespace

Constant Parser::parseConstant(const IrType* type) {
  Constant constant{type, ConstantKind::Zero, {}, location()};
  switch (token) {
  case Token::Integer:
    if (ConstantBuilder::isWideInteger(type))
      constants_.setWideInteger(constant, [&](auto bytes) { readWideInteger(text, bytes); });
    else
      ConstantBuilder::setInteger(constant, number);
    break;
  case Token::Float:
    ConstantBuilder::beginFloat(constant);
    constant.bits = readFloatLiteral(text, type, location());
    break;
  case Token::Boolean:
    if (type != types_.integer(1))
      failConstantType(constant);
    ConstantBuilder::setInteger(constant, number);
    break;
  case Token::Null:
    if (!type->is(TypeKind::Pointer))
      failConstantType(constant);
    break;
  case Token::Zero:
    break;
  case Token::Undefined:
    constant.kind = ConstantKind::Undefined;
    break;
  case Token::ByteString:
    std::ranges::copy(text, constants_.beginString(constant, text.size()).begin());
    break;
  case Token::GlobalName:
    linker_.setAddress(constant, currentEntity());
    break;
  case Token::LeftBracket:
  case Token::LeftBrace:
  case Token::Less:
    parseAggregate(constant);
    return constant;
  case Token::Splat:
  case Token::Cast:
  case Token::IntegerBinary:
  case Token::GetElementPtr:
  case Token::Compare:
  case Token::Select:
  case Token::ExtractElement:
  case Token::InsertElement:
  case Token::ShuffleVector:
    parseExpression(constant);
    return constant;
  default:
    failExpected("a value");
  }
  next();
  return constant;
}

void Parser::parseAggregate(Constant& constant) {
  Nested nested(*this);
  bool isAngled = accept(Token::Less);
  TypeKind kind = accept(Token::LeftBrace) ? TypeKind::Struct
                  : isAngled               ? TypeKind::Vector
                                           : TypeKind::Array;
  if (!constant.type->is(kind) || (kind == TypeKind::Struct && constant.type->isPacked != isAngled))
    failConstantType(constant);
  if (kind == TypeKind::Array)
    next();
  Token closer = kind == TypeKind::Struct  ? Token::RightBrace
                 : kind == TypeKind::Array ? Token::RightBracket
                                           : Token::Greater;
  SmallVector<Constant, 16> parts;
  while (!accept(closer)) {
    if (!parts.empty())
      expectComma();
    parts.push_back(parseTypedConstant());
  }
  if (isAngled && kind == TypeKind::Struct)
    expect(Token::Greater, "'>'");
  constants_.setAggregate(constant, parts);
}

/// LLVM had comparisons and selects as constants up to release 18.
void Parser::parseExpression(Constant& constant) {
  Nested nested(*this);
  Token kind = token;
  auto opcode = static_cast<Opcode>(number);
  next();
  parseFlags();
  Predicate predicate = kind == Token::Compare ? parsePredicate(opcode) : Predicate::Eq;
  if (acceptWord("inrange") && token == Token::LeftParen)
    skipGroup();
  expect(Token::LeftParen, "'('");
  SmallVector<Constant, 4> operands;
  auto parseOperands = [&](unsigned count) -> std::span<const Constant> {
    while (operands.size() < count) {
      if (!operands.empty())
        expectComma();
      operands.push_back(parseTypedConstant());
    }
    return operands;
  };
  switch (kind) {
  case Token::GetElementPtr: {
    const IrType* element = parseType();
    expectComma();
    do {
      acceptWord("inrange"); // Where LLVM wrote it up to release 18.
      operands.push_back(parseTypedConstant());
    } while (accept(Token::Comma));
    constants_.setOffset(constant, element, operands);
    break;
  }
  case Token::Splat:
    constants_.setSplat(constant, parseOperands(1)[0]);
    break;
  case Token::Cast:
    parseOperands(1);
    expect(Token::To, "'to'");
    constants_.setCast(constant, opcode, operands[0], parseType());
    break;
  case Token::IntegerBinary:
    parseOperands(2);
    constants_.setBinary(constant, opcode, operands[0], operands[1]);
    break;
  case Token::Compare:
    parseOperands(2);
    constants_.setComparison(constant, predicate, operands[0], operands[1]);
    break;
  default:
    constants_.setOperation(constant, opcode, parseOperands(kind == Token::ExtractElement ? 2 : 3));
  }
  expect(Token::RightParen, "')'");
}

} // namespace swell
