// Fills in what waited for the end of the text, or leaves a relocation for it.
#include "elf/assembler/assembler.h"

#include "elf/elf_builder.h"
#include "elf/leb128.h"

namespace swell {
namespace {

bool isAbsoluteSpecifier(Specifier specifier) {
  return specifier == Specifier::Abs32Lo || specifier == Specifier::Abs32Hi ||
         specifier == Specifier::Abs64;
}

} // namespace

bool Assembler::isLocal(uint32_t symbol) {
  return expressions_[symbol].state != AssemblySymbol::Undefined &&
         attributes(symbol).binding.value_or(STB_LOCAL) == STB_LOCAL;
}

void Assembler::store(const Fixup& fixup, int64_t value) {
  if (fixup.kind == Fixup::UnsignedLeb || fixup.kind == Fixup::SignedLeb) {
    std::string bytes = leb128(value, fixup.kind == Fixup::SignedLeb, fixup.size);
    if (bytes.size() > fixup.size)
      fail("{} does not fit the {} bytes that were left for it", value, fixup.size);
    return streamer_.patch(fixup.place.section, fixup.place.offset, bytes);
  }
  checkFitsBytes(value, fixup.size);
  streamer_.patch(fixup.place.section, fixup.place.offset, bytesOf(value).substr(0, fixup.size));
}

void Assembler::resolve(const Fixup& fixup) {
  Relocatable value = *expressions_.evaluate(fixup.value);
  if (fixup.kind == Fixup::UnsignedLeb || fixup.kind == Fixup::SignedLeb)
    return store(fixup, expressions_.number(fixup.value));
  if (value.isAbsolute()) {
    if (value.specifier != Specifier::None && !isAbsoluteSpecifier(value.specifier))
      fail("'{}' needs an address, and not a number",
           kSpecifierNames[static_cast<unsigned>(value.specifier)]);
    if (fixup.kind == Fixup::Branch && !fitsSigned(value.constant, 16))
      fail("a branch is out of range");
    bool isHalf = value.specifier == Specifier::Abs32Lo || value.specifier == Specifier::Abs32Hi;
    unsigned shift = value.specifier == Specifier::Abs32Hi ? 32 : 0;
    return store(fixup, isHalf ? static_cast<uint32_t>(value.constant >> shift) : value.constant);
  }
  for (uint32_t symbol : {value.plus, value.minus}) {
    if (symbol == kNoEntry || expressions_[symbol].state != AssemblySymbol::Undefined)
      continue;
    std::string_view name = expressions_[symbol].name;
    if (expressions_[symbol].isInternal)
      fail("no label '{}:' comes after this", name);
    if (name.starts_with(".L") || fixup.kind == Fixup::Branch || symbol == value.minus)
      fail("'{}' is not defined", name);
  }
  bool isRelative = fixup.kind == Fixup::Branch ||
                    (fixup.kind == Fixup::Literal && expressions_.isPcRelative(fixup.value));
  if (value.minus != kNoEntry) {
    SectionOffset base = expressions_[value.minus].place;
    if (base.section != fixup.place.section || value.plus == kNoEntry || isRelative)
      fail("only a label of this section can be subtracted from an address elsewhere");
    value.constant = value.constant + (fixup.place.offset - base.offset);
    isRelative = true;
  }
  SectionOffset target = expressions_[value.plus].place;
  if (!isRelative || value.specifier != Specifier::None || target.section != fixup.place.section ||
      !isLocal(value.plus))
    return relocate(fixup, value, isRelative);
  auto distance = static_cast<int64_t>(target.offset + value.constant - fixup.place.offset);
  if (fixup.kind == Fixup::Branch && distance % 4 != 0)
    fail("a branch goes to an address that is no multiple of 4 away");
  if (fixup.kind == Fixup::Branch && !fitsSigned(distance / 4 - 1, 16))
    fail("a branch is out of range: it goes {} bytes, and can go 128 KiB", distance);
  store(fixup, fixup.kind == Fixup::Branch ? distance / 4 - 1 : distance);
}

void Assembler::relocate(const Fixup& fixup, const Relocatable& value, bool isRelative) {
  using enum RelocationType;
  const AssemblySymbol& symbol = expressions_[value.plus];
  RelocationType type = kRelocationOfSpecifier[static_cast<unsigned>(value.specifier)];
  if (fixup.kind == Fixup::Branch)
    type = value.specifier == Specifier::None ? Branch16 : None;
  else if (symbol.name == "SCRATCH_RSRC_DWORD0" || symbol.name == "SCRATCH_RSRC_DWORD1")
    type = Absolute32Low;
  else if (value.specifier == Specifier::None && fixup.size == 8)
    type = isRelative ? Relative64 : Absolute64;
  else if (value.specifier == Specifier::None)
    type = isRelative ? Relative32 : Absolute32;
  if (type == None || fixup.size < relocationBytes(type))
    fail("that address does not fit {} bytes", fixup.size);

  const std::vector<ObjectSection>& sections = streamer_.object.sections;
  if (options_.output == OutputKind::Loadable) {
    if (symbol.state == AssemblySymbol::Undefined && attributes(value.plus).binding != STB_WEAK)
      fail("'{}' is used but not defined; define it, or assemble with -c and link later",
           symbol.name);
    if ((type == Absolute32 || type == Absolute32Low || type == Absolute32High) &&
        sections[fixup.place.section].kind != SectionKind::Debug)
      fail("a loadable object cannot hold 32 bits of the address of '{}'; use @rel32@lo and "
           "@rel32@hi",
           symbol.name);
  }
  // Until it is linked, such a branch goes to itself, as LLVM's does.
  if (type == Branch16)
    store(fixup, -1);
  // A linker may move the pieces of a mergeable section, and then must know which one is meant.
  bool needsSymbol =
      !isLocal(value.plus) || usesGot(type) ||
      (value.constant != 0 && (sections[symbol.place.section].flags & SHF_MERGE) != 0);
  uint32_t entry =
      needsSymbol ? objectSymbolOf(value.plus) : streamer_.sectionSymbol(symbol.place.section);
  auto addend = static_cast<int64_t>(value.constant + (needsSymbol ? 0 : symbol.place.offset));
  streamer_.relocate(fixup.place.section, {fixup.place.offset, entry, type, addend});
}

} // namespace swell
