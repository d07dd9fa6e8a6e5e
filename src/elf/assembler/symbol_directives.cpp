// The directives that describe symbols, and the object's symbol table.
#include "elf/assembler/assembler.h"

#include <elf.h>

namespace swell {
namespace {

bool isTemporary(const AssemblySymbol& symbol) {
  return symbol.isInternal || symbol.name.starts_with(".L");
}

} // namespace

Assembler::Attributes& Assembler::attributes(uint32_t symbol) {
  if (symbol >= attributes_.size())
    attributes_.resize(expressions_.symbolCount());
  return attributes_[symbol];
}

uint32_t Assembler::declare(AssemblyLexer& lexer) {
  std::string storage;
  uint32_t symbol = expressions_.symbolNamed(lexer.symbolName(storage));
  attributes(symbol).isDeclared = true;
  return symbol;
}

void Assembler::binding(AssemblyLexer& lexer, unsigned value) {
  do
    attributes(declare(lexer)).binding = value;
  while (lexer.accept(','));
}

void Assembler::visibility(AssemblyLexer& lexer, unsigned value) {
  do
    attributes(declare(lexer)).visibility = value;
  while (lexer.accept(','));
}

void Assembler::type(AssemblyLexer& lexer, unsigned) {
  constexpr std::pair<std::string_view, uint8_t> kTypes[] = {
      {"function", STT_FUNC}, {"object", STT_OBJECT},     {"notype", STT_NOTYPE},
      {"STT_FUNC", STT_FUNC}, {"STT_OBJECT", STT_OBJECT}, {"STT_NOTYPE", STT_NOTYPE}};
  uint32_t symbol = declare(lexer);
  lexer.accept(',');
  lexer.accept('@') || lexer.accept('%');
  std::string storage;
  std::string_view name = lexer.symbolName(storage);
  for (auto [known, value] : kTypes)
    if (name == known)
      return void(attributes(symbol).type = value);
  fail("swell knows no symbol type '{}'", name);
}

void Assembler::size(AssemblyLexer& lexer, unsigned) {
  uint32_t symbol = declare(lexer);
  lexer.expect(',');
  Expression value = expressions_.parse(lexer);
  attributes(symbol).size = value;
  attributes(symbol).sizeLocation = expressions_.location;
}

/// `name, size[, the alignment's logarithm]`. With no linker to come, it goes into `.bss`.
void Assembler::common(AssemblyLexer& lexer, unsigned isLocal) {
  uint32_t symbol = declare(lexer);
  lexer.expect(',');
  int64_t bytes = expressions_.bounded(lexer, INT64_MAX);
  unsigned alignLog2 = lexer.accept(',') ? expressions_.bounded(lexer, 16) : 0;
  Attributes& entry = attributes(symbol);
  if (expressions_[symbol].state != AssemblySymbol::Undefined)
    fail("'{}' is already defined", expressions_[symbol].name);
  entry.type = STT_OBJECT;
  entry.size = Expression{bytes};
  entry.binding = isLocal ? STB_LOCAL : entry.binding.value_or(STB_GLOBAL);
  entry.alignment = uint64_t{1} << alignLog2;
  if (entry.binding != STB_LOCAL && options_.output != OutputKind::Loadable) {
    entry.pool = ObjectSymbol::kCommon;
    return;
  }
  sections_.push_back(sections_.back());
  enterNamed(".bss");
  streamer_.align(entry.alignment);
  label(expressions_[symbol].name);
  makeRoom(bytes);
  streamer_.fill(bytes);
  popSection(lexer, 0);
}

void Assembler::ldsVariable(AssemblyLexer& lexer, unsigned) {
  uint32_t symbol = declare(lexer);
  lexer.expect(',');
  int64_t bytes = expressions_.bounded(lexer, target().processor->ldsBytes);
  uint64_t alignment = lexer.accept(',') ? expressions_.bounded(lexer, INT32_MAX) : 4;
  if (!std::has_single_bit(alignment))
    fail("an alignment is a power of two");
  if (expressions_[symbol].state != AssemblySymbol::Undefined)
    fail("'{}' is already defined", expressions_[symbol].name);
  Attributes& entry = attributes(symbol);
  entry.type = STT_OBJECT;
  entry.size = Expression{bytes};
  entry.alignment = alignment;
  entry.pool = options_.output == OutputKind::Loadable ? 0 : ObjectSymbol::kLds;
}

/// A name that the text does not define may be that of one of the compiler's symbols, or of a
/// section.
void Assembler::bindOuterSymbols() {
  const ObjectFile& object = streamer_.object;
  for (uint32_t index = 0; index < object.symbols.size(); ++index) {
    const ObjectSymbol& outer = object.symbols[index];
    uint32_t symbol = expressions_.find(outer.name);
    if (symbol == kNoEntry)
      continue;
    Attributes& entry = attributes(symbol);
    entry.objectSymbol = index;
    entry.isFromModule = outer.isDefined();
    if (!outer.isDefined())
      continue;
    entry.binding = entry.binding.value_or(outer.binding);
    expressions_.location = expressions_[symbol].location;
    attempt(expressions_.location,
            [&] { expressions_.defineLabel(outer.name, {outer.section, outer.offset}); });
  }
  for (uint32_t section = 0; section < object.sections.size(); ++section) {
    uint32_t symbol = expressions_.find(object.sections[section].name);
    if (symbol == kNoEntry || expressions_[symbol].state != AssemblySymbol::Undefined ||
        attributes(symbol).isDeclared)
      continue;
    expressions_[symbol].state = AssemblySymbol::Label;
    expressions_[symbol].place = {section, 0};
    expressions_[symbol].isInternal = true;
  }
}

/// Gives the object each symbol that is defined or declared. The rest come when a relocation needs
/// them.
void Assembler::exportSymbol(uint32_t index) {
  const AssemblySymbol& symbol = expressions_[index];
  const Attributes& entry = attributes(index);
  if (symbol.isInternal ||
      (isTemporary(symbol) && isLocal(index) && entry.objectSymbol == kNoEntry))
    return;
  if (symbol.state == AssemblySymbol::Variable) {
    Relocatable value = *expressions_.evaluate(expressions_.reference(index));
    if (!value.isNumber() && symbol.place.section == kNoEntry) {
      if (!isLocal(index) || entry.objectSymbol != kNoEntry)
        fail("'{}' must be a number, or an address in this object", symbol.name);
      return;
    }
  } else if (symbol.state == AssemblySymbol::Undefined && !entry.isDeclared) {
    return;
  }
  entry.objectSymbol == kNoEntry ? void(objectSymbolOf(index)) : describeSymbol(index);
}

uint32_t Assembler::objectSymbolOf(uint32_t symbol) {
  if (attributes(symbol).objectSymbol == kNoEntry) {
    attributes(symbol).objectSymbol = streamer_.addSymbol({std::string(expressions_[symbol].name)});
    describeSymbol(symbol);
  }
  return attributes(symbol).objectSymbol;
}

void Assembler::describeSymbol(uint32_t index) {
  const AssemblySymbol& symbol = expressions_[index];
  const Attributes entry = attributes(index);
  // An alias is like what it stands for, unless it is said to differ.
  const Attributes base = symbol.aliasee != kNoEntry ? attributes(symbol.aliasee) : Attributes();
  ObjectSymbol& result = streamer_.object.symbols[entry.objectSymbol];
  bool isUndefined = symbol.state == AssemblySymbol::Undefined;
  result.binding = entry.binding.value_or(isUndefined ? STB_GLOBAL : STB_LOCAL);
  result.visibility = entry.visibility.value_or(result.visibility);
  if (entry.isFromModule)
    return;
  if (isUndefined && result.binding == STB_LOCAL)
    fail("the local symbol '{}' is not defined", symbol.name);
  result.type = entry.type != STT_NOTYPE ? entry.type : base.type;
  if (std::optional<Expression> bytes = entry.size ? entry.size : base.size)
    attempt(entry.size ? entry.sizeLocation : base.sizeLocation,
            [&] { result.size = expressions_.number(*bytes); });
  if (symbol.place.section != kNoEntry) {
    result.section = symbol.place.section;
    result.offset = symbol.place.offset;
  } else if (!isUndefined) {
    result.section = ObjectSymbol::kAbsolute;
    result.offset = expressions_.number(symbol.value);
  } else if (entry.pool != 0) {
    result.section = entry.pool;
    result.offset = entry.alignment;
  }
}

} // namespace swell
