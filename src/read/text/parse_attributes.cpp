// Attributes of parameters, functions and calls, and their groups. Those that are safe to ignore
// are dropped as they are read. A refusal waits until a definition or a call has the attribute.
#include "read/text/parser.h"

namespace swell {

void Parser::parseParameterAttributes(ParameterAttributes& attributes) {
  while ((token >= Token::SignExt && token <= Token::Hint) || token == Token::Align ||
         token == Token::String) {
    Token kind = token;
    if (kind == Token::String && treatmentOf(text, true) == Treatment::Refused)
      refuseAttribute({text, {}, location()});
    next();
    attributes.signExtend |= kind == Token::SignExt;
    attributes.zeroExtend |= kind == Token::ZeroExt;
    attributes.inRegister |= kind == Token::InReg;
    attributes.byValue |= kind == Token::ByVal;
    attributes.byReference |= kind == Token::ByRef;
    attributes.noAlias |= kind == Token::NoAlias;
    attributes.readOnly |= kind == Token::ReadOnly;
    attributes.writeOnly |= kind == Token::WriteOnly;
    if (kind == Token::Align) {
      attributes.alignLog2 = parseAlignment();
    } else if (kind == Token::ByVal || kind == Token::ByRef) {
      expect(Token::LeftParen, "'(' and a type");
      attributes.pointee = parseType();
      expect(Token::RightParen, "')'");
    } else if (kind == Token::Hint && token == Token::LeftParen) {
      skipGroup();
    } else if (kind == Token::String && accept(Token::Equals)) {
      parseString();
    }
  }
}

/// Reads one attribute of a function or call, if there is one, into the list.
bool Parser::parseFunctionAttribute(AttributeList& list) {
  if (token == Token::AttributeName && number != kNotNumbered) {
    list.groups.push_back(takeName().text);
    return true;
  }
  if (token != Token::String && token != Token::Word &&
      (token < Token::SignExt || token > Token::Hint))
    return false;
  bool isQuoted = token == Token::String;
  Treatment treatment = treatmentOf(text, isQuoted);
  Attribute attribute{text, {}, location(), treatment == Treatment::Refused};
  next();
  if (accept(Token::Equals)) {
    attribute.value = text;
    expect(isQuoted ? Token::String : Token::Integer, "the attribute's value");
  } else if (token == Token::LeftParen) {
    attribute.value = rest().substr(0, rest().find(')'));
    skipGroup();
  }
  if (treatment != Treatment::Ignored)
    list.attributes.push_back(attribute);
  return true;
}

void Parser::parseAttributeGroup() {
  next();
  std::string_view name = text;
  expect(Token::AttributeName, "'#' and a number");
  uint32_t& index = groupNumbers_[name];
  if (index == NameTable::kAbsent) {
    index = attributeSets_.size();
    attributeSets_.emplace_back();
  }
  expect(Token::Equals, "'='");
  expect(Token::LeftBrace, "'{'");
  AttributeList list;
  while (!accept(Token::RightBrace)) {
    if (accept(Token::Align)) {
      accept(Token::Equals);
      parseAlignment();
    } else if (!parseFunctionAttribute(list)) {
      failExpected("an attribute or '}'");
    }
  }
  std::vector<Attribute>& all = attributeSets_[index].attributes;
  all.insert(all.end(), list.attributes.begin(), list.attributes.end());
}

AttributeSet& Parser::resolve(const AttributeList& list) {
  // As in LLVM, a group that is never defined is empty.
  auto groupNamed = [&](std::string_view name) -> AttributeSet& {
    uint32_t index = groupNumbers_.find(name);
    return index == NameTable::kAbsent ? noAttributes_ : attributeSets_[index];
  };
  if (list.attributes.empty() && list.groups.size() <= 1)
    return list.groups.empty() ? noAttributes_ : groupNamed(list.groups[0]);
  std::vector<Attribute> all(list.attributes.begin(), list.attributes.end());
  for (std::string_view name : list.groups) {
    const std::vector<Attribute>& group = groupNamed(name).attributes;
    all.insert(all.end(), group.begin(), group.end());
  }
  return attributeSets_.emplace_back(AttributeSet{std::move(all)});
}

void Parser::parseOperandBundles(const Entity* callee) {
  next();
  do {
    SourceLocation where = location();
    BodyBuilder::checkBundle(callee, parseString(), where);
    if (token != Token::LeftParen)
      failExpected("'('");
    skipGroup();
  } while (accept(Token::Comma));
  expect(Token::RightBracket, "']'");
}

} // namespace swell
