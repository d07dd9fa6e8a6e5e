// The parser's small parts: numbers, types and calling conventions.
#include "read/text/parser.h"

#include <charconv>

namespace swell {

Parser::Nested::Nested(Parser& parser) : depth_(parser.depth_) {
  if (++depth_ > kMaxNesting)
    fail(parser.location(), "this is nested too deeply");
}

void Parser::failExpected(std::string_view description) const {
  if (token == Token::End)
    fail(location(), "expected {}, but the input ends here", description);
  if (token >= Token::Word)
    fail(location(), "expected {}, not '{}'", description, text);
  fail(location(), "expected {}", description);
}

Parser::Name Parser::takeName() {
  Name name{text, number, location()};
  next();
  return name;
}

std::string_view Parser::parseString() {
  std::string_view string = text;
  expect(Token::String, "a string");
  return string;
}

uint64_t Parser::parseUnsigned() {
  constexpr size_t kSafeDigits = 19;
  uint64_t value = number;
  if (token != Token::Integer ||
      ((text.size() > kSafeDigits || text[0] < '0') &&
       std::from_chars(text.begin(), text.end(), value).ec != std::errc()))
    failExpected("an unsigned number");
  next();
  return value;
}

uint8_t Parser::parseAlignment() {
  bool parenthesised = accept(Token::LeftParen);
  SourceLocation where = location();
  uint8_t alignLog2 = alignmentLog2(parseUnsigned(), where);
  if (parenthesised)
    expect(Token::RightParen, "')'");
  return alignLog2;
}

AddressSpace Parser::parseAddressSpace() {
  if (!accept(Token::AddrSpace))
    return AddressSpace::Flat;
  expect(Token::LeftParen, "'('");
  AddressSpace space = AddressSpace::Flat;
  if (token == Token::Integer)
    space = checkAddressSpace(number, location());
  else if (token != Token::String || (text != "A" && text != "G" && text != "P"))
    failExpected("an address space");
  else if (text != "P")
    space = text == "A" ? AddressSpace::Private : AddressSpace::Global;
  next();
  expect(Token::RightParen, "')'");
  return space;
}

const IrType* Parser::parseType() {
  const IrType* type = nullptr;
  if (token == Token::IntegerType) {
    type = text[0] == 'i' ? types_.integer(number, location()) : types_.byte(number, location());
    next();
  } else if (token == Token::PrimitiveType) {
    type = types_.primitive(static_cast<TypeKind>(number));
    next();
  } else if (token == Token::PtrInSpace) {
    type = types_.pointer(static_cast<AddressSpace>(number));
    next();
  } else if (accept(Token::Ptr)) {
    type = types_.pointer(parseAddressSpace());
  } else {
    type = parseCompoundType();
  }
  if (token == Token::Star || token == Token::LeftParen || token == Token::AddrSpace) [[unlikely]]
    return parseTypeSuffixes(type);
  return type;
}

/// Function types, and the typed pointers that LLVM still reads as `ptr`.
const IrType* Parser::parseTypeSuffixes(const IrType* type) {
  while (true) {
    if (accept(Token::LeftParen)) {
      Nested nested(*this);
      SmallVector<const IrType*> parameters;
      bool isVariadic = false;
      parseTypeList(parameters, Token::RightParen, &isVariadic);
      type = types_.function(type, parameters, isVariadic);
    } else if (token == Token::Star || token == Token::AddrSpace) {
      type = types_.pointer(parseAddressSpace());
      expect(Token::Star, "'*'");
    } else {
      return type;
    }
  }
}

void Parser::parseTypeList(SmallVector<const IrType*>& types, Token closer, bool* isVariadic) {
  if (accept(closer))
    return;
  do {
    if (isVariadic && accept(Token::Ellipsis)) {
      *isVariadic = true;
      break;
    }
    types.push_back(parseType());
  } while (accept(Token::Comma));
  expect(closer, "',' or the end of the list");
}

const IrType* Parser::parseCompoundType() {
  Nested nested(*this);
  SourceLocation where = location();
  if (token == Token::LocalName)
    return namedType(takeName());
  bool isAngled = accept(Token::Less);
  if (accept(Token::LeftBrace)) {
    SmallVector<const IrType*> members;
    parseTypeList(members, Token::RightBrace);
    if (isAngled)
      expect(Token::Greater, "'>'");
    return types_.structure(members, isAngled);
  }
  if (!isAngled)
    expect(Token::LeftBracket, "a type that swell supports");
  uint64_t count = parseUnsigned();
  expect(Token::Times, "'x'");
  const IrType* element = parseType();
  expect(isAngled ? Token::Greater : Token::RightBracket, isAngled ? "'>'" : "']'");
  return isAngled ? types_.vector(count, element, where) : types_.array(count, element);
}

const IrType* Parser::namedType(const Name& name) {
  uint32_t index = typeNumbers_.find(name.text);
  if (index == NameTable::kAbsent)
    fail(name.location, "expected a type, but no type is named '%{}'", name.text);
  NamedType& named = namedTypes_[index];
  if (named.type)
    return named.type;
  IrType* structure = types_.addNamedStructure(name.text);
  named.type = structure;
  if (named.body) {
    Detour detour(*this, named.body);
    bool isPacked = accept(Token::Less);
    next();
    SmallVector<const IrType*> members;
    parseTypeList(members, Token::RightBrace);
    types_.setBody(*structure, members, isPacked);
  }
  return structure;
}

void Parser::indexType() {
  Name name = takeName();
  expect(Token::Equals, "'='");
  if (!acceptWord("type"))
    failExpected("'type'");
  NamedType named;
  if (token == Token::LeftBrace || (token == Token::Less && isFollowedBy(Token::LeftBrace))) {
    named.body = location();
    bool isPacked = accept(Token::Less);
    skipGroup();
    if (isPacked)
      expect(Token::Greater, "'>'");
  } else if (!acceptWord("opaque")) {
    named.type = parseType(); // Another name for a type, which can only use earlier ones.
  }
  if (std::exchange(typeNumbers_[name.text], namedTypes_.size()) != NameTable::kAbsent)
    fail(name.location, "the type '%{}' is already defined", name.text);
  namedTypes_.push_back(named);
}

CallingConvention Parser::parseConvention() {
  if (token == Token::Word && (text.starts_with("amdgpu_") || text.ends_with("cc")))
    refuseConvention(text, location());
  auto convention = static_cast<CallingConvention>(number);
  return accept(Token::Convention) ? convention : CallingConvention::C;
}

} // namespace swell
