// The directives that choose a section.
#include "elf/assembler/assembler.h"

#include <elf.h>

namespace swell {
namespace {

struct SectionTraits {
  uint32_t type = SHT_PROGBITS;
  uint64_t flags = 0;
};

bool isOfFamily(std::string_view name, std::string_view family) {
  return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == '.');
}

/// What a section has by its name alone.
SectionTraits usualTraits(std::string_view name) {
  constexpr uint64_t kWritable = SHF_ALLOC | SHF_WRITE;
  constexpr std::pair<std::string_view, SectionTraits> kFamilies[] = {
      {".text", {SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR}},
      {".rodata", {SHT_PROGBITS, SHF_ALLOC}},
      {".data", {SHT_PROGBITS, kWritable}},
      {".bss", {SHT_NOBITS, kWritable}},
      {".init_array", {SHT_INIT_ARRAY, kWritable}},
      {".fini_array", {SHT_FINI_ARRAY, kWritable}},
      {".note", {SHT_NOTE}}};
  for (auto [family, traits] : kFamilies)
    if (isOfFamily(name, family))
      return traits;
  return {};
}

ObjectSection sectionWith(std::string_view name, SectionTraits traits) {
  using enum SectionKind;
  bool isWritable = (traits.flags & SHF_WRITE) != 0;
  bool isLoaded = (traits.flags & SHF_ALLOC) != 0;
  bool isFixedByLoader = isOfFamily(name, ".data.rel.ro") || traits.type == SHT_INIT_ARRAY ||
                         traits.type == SHT_FINI_ARRAY;
  SectionKind kind = !isLoaded                             ? Debug
                     : traits.type == SHT_NOBITS           ? Zeroed
                     : traits.type == SHT_NOTE             ? Note
                     : (traits.flags & SHF_EXECINSTR) != 0 ? Text
                     : !isWritable                         ? ReadOnly
                     : isFixedByLoader                     ? ReadOnlyAfterRelocation
                                                           : Data;
  if (!isLoaded && traits.type == SHT_NOBITS)
    fail("a section of zeros must be loaded; give it the flag 'a'");
  return {.name = std::string(name),
          .kind = kind,
          .type = traits.type,
          .flags = traits.flags & ~uint64_t{SHF_GROUP}};
}

/// Unlike a symbol's, it may have a hyphen.
std::string readSectionName(AssemblyLexer& lexer) {
  std::string name;
  if (lexer.peek() == '"')
    return std::string(lexer.symbolName(name));
  while (isAssemblyNameCharacter(lexer.peek(name.size())) || lexer.peek(name.size()) == '-')
    name += lexer.peek(name.size());
  if (name.empty())
    lexer.unexpected("a name");
  lexer.skip(name.size());
  return name;
}

uint64_t readSectionFlags(AssemblyLexer& lexer) {
  constexpr std::string_view kLetters = "awxMSGeR";
  constexpr uint64_t kRetained = 1 << 21; // SHF_GNU_RETAIN
  constexpr uint64_t kFlags[] = {SHF_ALLOC,   SHF_WRITE, SHF_EXECINSTR, SHF_MERGE,
                                 SHF_STRINGS, SHF_GROUP, SHF_EXCLUDE,   kRetained};
  uint64_t flags = 0;
  for (char letter : lexer.string()) {
    if (kLetters.find(letter) == kLetters.npos)
      fail("swell knows no section flag '{}'", letter);
    flags |= kFlags[kLetters.find(letter)];
  }
  return flags;
}

uint32_t readSectionType(AssemblyLexer& lexer) {
  constexpr std::pair<std::string_view, uint32_t> kTypes[] = {{"progbits", SHT_PROGBITS},
                                                              {"nobits", SHT_NOBITS},
                                                              {"note", SHT_NOTE},
                                                              {"init_array", SHT_INIT_ARRAY},
                                                              {"fini_array", SHT_FINI_ARRAY}};
  lexer.accept('@') || lexer.accept('%');
  std::string storage;
  std::string_view name = lexer.symbolName(storage);
  for (auto [known, type] : kTypes)
    if (name == known)
      return type;
  fail("swell knows no section type '{}'", name);
}

} // namespace

SectionOffset Assembler::here() {
  if (sections_.back()[0] == kNoEntry) [[unlikely]]
    enterNamed(".text");
  return {streamer_.current(), streamer_.offset()};
}

void Assembler::enter(uint32_t section) {
  sections_.back() = {section, sections_.back()[0]};
  if (section != kNoEntry)
    streamer_.switchTo(section);
}

void Assembler::enterNamed(std::string_view name) {
  if (streamer_.switchTo(sectionWith(name, usualTraits(name))) && name == ".text")
    streamer_.align(sizeof(uint32_t));
  enter(streamer_.current());
}

void Assembler::namedSection(AssemblyLexer& lexer, unsigned which) {
  constexpr std::string_view kNames[] = {".text", ".data", ".rodata", ".bss"};
  lexer.expectEnd();
  enterNamed(kNames[which]);
}

/// `name[, "flags"[, @type[, entry size][, group[, comdat]][, unique, id]]]`
void Assembler::section(AssemblyLexer& lexer, unsigned pushes) {
  std::string name = readSectionName(lexer);
  SectionTraits traits = usualTraits(name);
  bool hasFlags = lexer.accept(',');
  if (hasFlags)
    traits.flags |= readSectionFlags(lexer);
  bool hasType = hasFlags && lexer.accept(',');
  if (hasType)
    traits.type = readSectionType(lexer);
  // The loader reads the metadata, so its section is always loaded.
  traits.flags |= name == ".note" ? SHF_ALLOC : 0;
  ObjectSection wanted = sectionWith(name, traits);
  if ((traits.flags & SHF_MERGE) != 0) {
    lexer.expect(',');
    wanted.entrySize = expressions_.bounded(lexer, UINT32_MAX);
  }
  if ((traits.flags & SHF_GROUP) != 0) {
    lexer.expect(',');
    std::string storage;
    wanted.group = lexer.symbolName(storage);
    expressions_.symbolNamed(wanted.group);
    AssemblyLexer ahead = lexer;
    wanted.isComdat = ahead.accept(',') && ahead.acceptWord("comdat");
    lexer = wanted.isComdat ? ahead : lexer;
  }
  uint32_t unique = 0;
  if (lexer.accept(',')) {
    if (!lexer.acceptWord("unique"))
      lexer.unexpected("'unique'");
    lexer.expect(',');
    unique = expressions_.bounded(lexer, UINT32_MAX - 1) + 1;
  }
  lexer.expectEnd();
  SectionKind kind = wanted.kind;
  if (pushes)
    sections_.push_back(sections_.back());
  if (streamer_.switchTo(std::move(wanted), unique) && name == ".text")
    streamer_.align(sizeof(uint32_t));
  enter(streamer_.current());
  if (hasFlags && streamer_.section().kind != kind)
    fail("section '{}' had other flags before", name);
}

void Assembler::popSection(AssemblyLexer&, unsigned) {
  if (sections_.size() == 1)
    fail("'.popsection' has no '.pushsection'");
  sections_.pop_back();
  if (sections_.back()[0] != kNoEntry)
    streamer_.switchTo(sections_.back()[0]);
}

void Assembler::previousSection(AssemblyLexer&, unsigned) {
  enter(sections_.back()[1]);
}

} // namespace swell
