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

/// Reads one attribute of a function or call, if there is one, into the list, if there is one.
bool Parser::parseFunctionAttribute(AttributeList* list) {
  if (token == Token::AttributeName && number != kNotNumbered) {
    Name group = takeName();
    if (list)
      list->groups.push_back(group);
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
    std::string_view rest = sourceText().substr(tokenEnd());
    attribute.value = rest.substr(0, rest.find(')'));
    skipGroup();
  }
  if (list && treatment != Treatment::Ignored)
    list->attributes.push_back(attribute);
  return true;
}

void Parser::parseAttributeGroup() {
  next();
  uint32_t& index = groupNumbers_[text];
  expect(Token::AttributeName, "'#' and a number");
  if (index == NameTable::kAbsent) {
    index = groups_.size();
    groups_.emplace_back();
  }
  expect(Token::Equals, "'='");
  expect(Token::LeftBrace, "'{'");
  while (token != Token::RightBrace) {
    if (accept(Token::Align)) {
      accept(Token::Equals);
      parseAlignment();
    } else if (!parseFunctionAttribute(&groups_[index])) {
      failExpected("an attribute or '}'");
    }
  }
  next();
}

std::vector<Attribute> Parser::attributesIn(const AttributeList& list) const {
  std::vector<Attribute> all = list.attributes;
  // As in LLVM, a group that is never defined is empty.
  for (const Name& group : list.groups)
    if (uint32_t index = groupNumbers_.find(group.text); index != NameTable::kAbsent)
      all.insert(all.end(), groups_[index].attributes.begin(), groups_[index].attributes.end());
  return all;
}

/// As in LLVM, a call's copies of the attributes that describe a function mean nothing.
Inlining Parser::parseCallAttributes() {
  callAttributes_.attributes.clear();
  callAttributes_.groups.clear();
  while (parseFunctionAttribute(&callAttributes_)) {
  }
  Inlining inlining = Inlining::AsCalleeSays;
  for (const Attribute& attribute : attributesIn(callAttributes_)) {
    if (attribute.isRefused)
      refuseAttribute(attribute);
    if (attribute.key == "noinline")
      inlining = Inlining::Never;
    else if (attribute.key == "alwaysinline" && inlining != Inlining::Never)
      inlining = Inlining::Always;
  }
  return inlining;
}

/// Assumptions and convergence tokens only allow what swell does not do.
void Parser::parseOperandBundles(std::string_view callee) {
  if (callee == "llvm.assume")
    return skipGroup();
  next();
  do {
    if (token == Token::String && text != "convergencectrl")
      fail(location(), "swell does not support the operand bundle '{}'", text);
    parseString();
    if (token != Token::LeftParen)
      failExpected("'('");
    skipGroup();
  } while (accept(Token::Comma));
  expect(Token::RightBracket, "']'");
}

} // namespace swell
