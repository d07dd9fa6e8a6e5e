// Bitcode's symbols, and the declarations of its functions, variables and aliases.
#include "read/bitcode/bitcode_unit.h"
#include "read/ir_triple.h"

#include <algorithm>
#include <charconv>

namespace swell {

std::unique_ptr<Unit> openBitcode(std::string_view bytes, uint32_t base, Linker& linker) {
  return std::make_unique<bitcode::BitcodeUnit>(bytes, base, linker);
}

namespace bitcode {
namespace {

/// The operands of the three kinds of record.
constexpr size_t kType = 2;
constexpr size_t kLinkage = 5;
namespace function {
enum : uint8_t {
  kConvention = 3,
  kAttributes = 6,
  kAlignment = 7,
  kSection = 8,
  kVisibility = 9,
  kCollector = 10,
  kPrologue = 12,
  kPrefix = 15,
  kPersonality = 16,
  kSpace = 18,
};
} // namespace function
namespace variable {
enum : uint8_t {
  kFlags = 3,
  kInitializer = 4,
  kAlignment = 6,
  kSection = 7,
  kVisibility = 8,
  kThreadLocal = 9,
  kSetOutside = 11,
};
} // namespace variable
namespace alias {
enum : uint8_t { kSpace = 3, kAliasee = 4, kVisibility = 6 };
} // namespace alias

IrLinkage linkageAt(uint64_t code) {
  using enum IrLinkage;
  constexpr IrLinkage kLinkages[] = {External,
                                     Weak,
                                     Appending,
                                     Internal,
                                     LinkOnce,
                                     External,
                                     External,
                                     ExternWeak,
                                     Common,
                                     Private,
                                     WeakOdr,
                                     LinkOnceOdr,
                                     AvailableExternally,
                                     Private,
                                     Private,
                                     External,
                                     Weak,
                                     WeakOdr,
                                     LinkOnce,
                                     LinkOnceOdr};
  return entryOf(kLinkages, code, "a linkage");
}

Visibility visibilityAt(uint64_t code) {
  constexpr Visibility kVisibilities[] = {Visibility::Default, Visibility::Hidden,
                                          Visibility::Protected};
  return entryOf(kVisibilities, code, "a visibility");
}

} // namespace

BitcodeUnit::BitcodeUnit(std::string_view bytes, uint32_t base, Linker& linker)
    : file_(bytes), base_(base), linker_(linker),
      module_{file_.stream.operandCount, file_.constants.size(), file_.nodes.size()},
      types_(file_.types.size()), attributeLists_(file_.attributeLists.size()),
      functionGroups_(file_.attributeGroups.size()), attributeSets_(1),
      constants_(file_.constants.size()) {
  constexpr uint64_t kSpareNodes = 1 << 22;
  constexpr uint64_t kNodesPerByte = 128;
  treeBudget_ = kSpareNodes + kNodesPerByte * bytes.size();
  if (file_.triple.count > 0)
    triple = file_.textOf(file_.triple);
  tripleLocation = {base};
  if (file_.assembly.count > 0)
    assembly = file_.textOf(file_.assembly);
  assemblyLocation = {base};
  std::string layout = '-' + file_.textOf(file_.dataLayout);
  checkDataLayout(layout, {});
  if (size_t at = layout.find("-A"); at != std::string::npos) {
    uint64_t space = 0;
    std::from_chars(layout.data() + at + 2, layout.data() + layout.size(), space);
    allocaSpace_ = checkAddressSpace(space, {});
  }
  readMetadataKinds();
  addNodes();

  symbols.reserve(file_.globals.size());
  for (const GlobalEntry& global : file_.globals) {
    Fields fields = fieldsOf(global.record);
    UnitSymbol symbol{global.name, {base + global.place}};
    symbol.linkage = linkageAt(fields[kLinkage]);
    if (global.record.code == kFunction) {
      symbol.kind = GlobalKind::Function;
      symbol.visibility = visibilityAt(fields[function::kVisibility]);
      symbol.isDefinition = global.body != kNone;
      symbol.isEntry = isEntryConvention(fields[function::kConvention]);
    } else if (global.record.code == kVariable) {
      symbol.visibility = visibilityAt(fields.orZero(variable::kVisibility));
      symbol.isDefinition = fields[variable::kInitializer] != 0;
    } else {
      symbol.kind = GlobalKind::Alias;
      symbol.visibility = visibilityAt(fields.orZero(alias::kVisibility));
      symbol.isDefinition = true;
    }
    symbols.push_back(symbol);
  }
}

std::string_view BitcodeUnit::keep(std::span<const uint64_t> characters) {
  char* text = texts_.allocate<char>(characters.size());
  std::ranges::copy(characters, text);
  return {text, characters.size()};
}

std::string_view BitcodeUnit::keep(std::string_view text) {
  char* copy = texts_.allocate<char>(text.size());
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

AddressSpace BitcodeUnit::spaceOf(uint32_t symbol) const {
  const Record& record = file_.globals[symbol].record;
  Fields fields = fieldsOf(record);
  return checkAddressSpace(record.code == kFunction   ? fields.orZero(function::kSpace)
                           : record.code == kVariable ? fields[variable::kFlags] >> 2
                                                      : fields[alias::kSpace],
                           {});
}

std::string_view BitcodeUnit::sectionAt(uint64_t operand) {
  if (operand == 0)
    return {};
  return keep(fieldsOf(entryOf(file_.sections, operand - 1, "a section")).takeRest());
}

void BitcodeUnit::readDeclaration(uint32_t symbol, Declaration& declaration) {
  const Record& record = file_.globals[symbol].record;
  Fields fields = fieldsOf(record);
  declaration.space = spaceOf(symbol);
  if (record.code == kFunction)
    return readFunctionHeader(fields, declaration);
  if (record.code == kIndirectFunction)
    fail("an 'ifunc' is not supported");
  declaration.valueType = typeAt(fields[kType]);
  if (record.code == kVariable)
    readVariable(symbol, declaration);
  else
    declaration.initializer = constantAt(fields[alias::kAliasee], symbols[symbol].location);
}

void BitcodeUnit::readFunctionHeader(Fields fields, Declaration& declaration) {
  using namespace function;
  constexpr std::pair<size_t, std::string_view> kRefused[] = {{kCollector, "gc"},
                                                              {kPrefix, "prefix"},
                                                              {kPrologue, "prologue"},
                                                              {kPersonality, "personality"}};
  for (auto [operand, name] : kRefused)
    if (fields.orZero(operand) != 0)
      refuseFunctionProperty(name, {});
  declaration.alignLog2 = alignmentOf(fields[kAlignment]);
  declaration.section = sectionAt(fields[kSection]);
  const IrType* type = functionTypeAt(fields[kType]);
  IrPrototype& prototype = declaration.prototype;
  prototype.convention = conventionOf(fields[kConvention]);
  prototype.isVariadic = type->isVariadic;
  prototype.result.type = type->element;
  prototype.parameters.reserve(type->members.size());
  for (const IrType::Member& parameter : type->members)
    prototype.parameters.push_back({parameter.type});
  for (const auto& [slot, attributes] : parameterAttributesOf(fields[kAttributes]))
    if (slot <= prototype.parameters.size())
      (slot == 0 ? prototype.result : prototype.parameters[slot - 1]).attributes = attributes;
}

AttributeSet& BitcodeUnit::functionAttributes(uint32_t symbol) {
  return functionAttributesOf(fieldsOf(file_.globals[symbol].record)[function::kAttributes]);
}

void BitcodeUnit::readVariable(uint32_t symbol, Declaration& declaration) {
  using namespace variable;
  Fields fields = fieldsOf(file_.globals[symbol].record);
  if (fields.orZero(kThreadLocal) != 0)
    fail("a 'thread_local' variable is not supported");
  declaration.isConstant = (fields[kFlags] & 1) != 0 && fields.orZero(kSetOutside) == 0;
  declaration.alignLog2 = alignmentOf(fields[kAlignment]);
  declaration.section = sectionAt(fields[kSection]);
  if (uint64_t operand = fields[kInitializer]; operand != 0) {
    if (operand > file_.globals.size() + module_.constants)
      failMissing("a constant");
    declaration.initializer = constantAt(operand - 1, symbols[symbol].location);
    if (declaration.initializer->type != declaration.valueType)
      failDamaged("an initialiser does not have its variable's type");
  }
  if (symbol < file_.globalAttachments.size() && file_.globalAttachments[symbol].count > 0) {
    Fields pairs = fieldsOf(file_.globalAttachments[symbol]);
    for (pairs.take(); !pairs.empty();) {
      declaration.attachments.push_back(takeAttachment(pairs));
      if (declaration.attachments.back().node.index >= module_.nodes)
        failMissing("metadata");
    }
  }
}

} // namespace bitcode
} // namespace swell
