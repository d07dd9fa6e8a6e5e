// The parser's entry point, and its small parts: numbers, types and calling conventions.
#include "read/text/parser.h"

#include "read/link.h"

#include <charconv>

namespace swell {

std::unique_ptr<Module> readModule(std::string_view text, const ReadOptions& options) {
  if (text.size() > kMaxInputBytes)
    fail("the input is larger than {} MiB", kMaxInputBytes >> 20);
  if (isBitcode(text))
    fail("this is LLVM bitcode, where text is needed");
  std::string terminated;
  if (!text.ends_with('\n'))
    text = terminated = std::string(text) + '\n';
  auto module = std::make_unique<Module>();
  Parser(text, options, *module).parseModule();
  return module;
}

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
  uint64_t value = 0;
  if (token != Token::Integer || std::from_chars(text.begin(), text.end(), value).ec != std::errc())
    failExpected("an unsigned number");
  next();
  return value;
}

uint8_t Parser::parseAlignment() {
  constexpr uint64_t kMaxAlignment = uint64_t{1} << 31;
  bool parenthesised = accept(Token::LeftParen);
  SourceLocation where = location();
  uint64_t alignment = parseUnsigned();
  if (!std::has_single_bit(alignment) || alignment > kMaxAlignment)
    fail(where, "an alignment must be a power of two, up to {}", kMaxAlignment);
  if (parenthesised)
    expect(Token::RightParen, "')'");
  return std::countr_zero(alignment);
}

AddressSpace Parser::parseAddressSpace() {
  if (!accept(Token::AddrSpace))
    return AddressSpace::Flat;
  expect(Token::LeftParen, "'('");
  uint64_t space = number;
  if (token == Token::String && (text == "A" || text == "G" || text == "P"))
    space = static_cast<uint64_t>(text == "A"   ? AddressSpace::Private
                                  : text == "G" ? AddressSpace::Global
                                                : AddressSpace::Flat);
  else if (token != Token::Integer || space > UINT16_MAX)
    failExpected("an address space up to 65535");
  next();
  expect(Token::RightParen, "')'");
  return static_cast<AddressSpace>(space);
}

const IrType* Parser::parseType() {
  const IrType* type = nullptr;
  if (token == Token::IntegerType) {
    type = text[0] == 'i' ? types_.integer(number, location()) : types_.byte(number, location());
    next();
  } else if (token == Token::PrimitiveType) {
    type = types_.primitive(static_cast<TypeKind>(number));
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
    return namedType(takeName()).type;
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

Parser::NamedType& Parser::namedType(const Name& name) {
  uint32_t& index = typeNumbers_[name.text];
  if (index == NameTable::kAbsent) {
    if (hasReadTopLevel_)
      fail(name.location, "expected a type, but no type is named '%{}'", name.text);
    index = namedTypes_.size();
    IrType* structure = types_.addNamedStructure(name.text);
    namedTypes_.push_back({structure, structure, name.location});
  }
  return namedTypes_[index];
}

void Parser::parseTypeDefinition() {
  Name name = takeName();
  expect(Token::Equals, "'='");
  if (!acceptWord("type"))
    failExpected("'type'");
  bool isLiteral = token == Token::LeftBrace || token == Token::Less;
  const IrType* body = acceptWord("opaque") ? nullptr : parseType();
  NamedType& named = namedType(name);
  if (std::exchange(named.isDefined, true))
    fail(name.location, "the type '%{}' is already defined", name.text);
  if (body && isLiteral && body->is(TypeKind::Struct)) {
    SmallVector<const IrType*> members;
    for (const IrType::Member& member : body->members)
      members.push_back(member.type);
    types_.setBody(*named.structure, members, body->isPacked);
  } else if (body) {
    if (named.firstUse.offset != name.location.offset)
      fail(named.firstUse, "only a structure can be used before it is defined");
    named.type = body;
  }
}

CallingConvention Parser::parseConvention() {
  if (token == Token::Word && (text.starts_with("amdgpu_") || text.ends_with("cc")))
    fail(location(), "the calling convention '{}' is not supported", text);
  auto convention = static_cast<CallingConvention>(number);
  return accept(Token::Convention) ? convention : CallingConvention::C;
}

} // namespace swell
