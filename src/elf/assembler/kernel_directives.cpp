// `.amdhsa_kernel` and `.amdgpu_metadata`.
#include "elf/assembler/assembler.h"

#include "elf/elf_builder.h"
#include "elf/metadata_document.h"

#include <algorithm>

namespace swell {
namespace {

/// Assembly's own comments can follow YAML. A quote opens a scalar only at the start of one.
std::string_view withoutAssemblyComment(std::string_view line) {
  char quote = '\0';
  for (size_t i = 0; i < line.size(); ++i) {
    char c = line[i];
    if (quote != '\0') {
      i += quote == '"' && c == '\\';
      quote = c == quote ? '\0' : quote;
    } else if (c == ';' || (c == '/' && line.substr(i).starts_with("//"))) {
      return line.substr(0, i);
    } else if ((c == '"' || c == '\'') && (i == 0 || !isAssemblyNameCharacter(line[i - 1]))) {
      quote = c;
    }
  }
  return line;
}

} // namespace

void Assembler::readDescriptor(AssemblyLexer& lexer, Descriptor& descriptor) {
  constexpr std::string_view kPrefix = ".amdhsa_";
  std::string_view name = lexer.peekName();
  std::optional<DescriptorField> field =
      name.starts_with(kPrefix) ? findDescriptorField(name.substr(kPrefix.size())) : std::nullopt;
  if (!field)
    lexer.unexpected("a field of the descriptor, or '.end_amdhsa_kernel'");
  if (!existsOn(*field, target()))
    fail("{} has no {}", target().processor->name, name);
  if (std::ranges::count(descriptor.fields, *field, &Descriptor::Given::field) != 0)
    fail("{} is given twice", name);
  lexer.skip(name.size());
  descriptor.fields.push_back({*field, expressions_.parse(lexer), expressions_.location});
  lexer.expectEnd();
}

void Assembler::kernel(AssemblyLexer& lexer, unsigned) {
  if (target().os != Os::Hsa)
    throw AssemblyLimitError("only amdhsa has kernel descriptors");
  std::string storage;
  std::string name(lexer.symbolName(storage));
  lexer.expectEnd();
  Descriptor descriptor{expressions_.location, here()};
  while (nextLineBefore(".end_amdhsa_kernel", lexer))
    if (!lexer.atEnd())
      attempt({}, [&] { readDescriptor(lexer, descriptor); });
  expressions_.location = descriptor.location;
  if (descriptor.place.offset % sizeof(KernelDescriptor) != 0)
    fail(descriptor.location,
         "a descriptor must be aligned to 64 bytes; put '.p2align 6' before it");
  streamer_.align(sizeof(KernelDescriptor));

  uint32_t code = expressions_.symbolNamed(name);
  uint32_t symbol = expressions_.defineLabel(name + ".kd", descriptor.place);
  Attributes& entry = attributes(symbol);
  Attributes& codeEntry = attributes(code);
  entry.binding = codeEntry.binding;
  entry.visibility = codeEntry.visibility;
  entry.type = STT_OBJECT;
  entry.size = Expression{sizeof(KernelDescriptor)};
  // The descriptor's distance to the code is fixed when linking, so nothing may preempt the code.
  codeEntry.visibility = codeEntry.visibility.value_or(STV_PROTECTED);
  emit(bytesOf(KernelDescriptor()));
  addFixup(Fixup::Data, sizeof(uint64_t), descriptor.place.offset + kDescriptorEntryOffset,
           expressions_.distance(code, Specifier::Rel64, symbol));
  descriptors_.push_back(std::move(descriptor));
}

void Assembler::finishDescriptor(const Descriptor& descriptor) {
  using enum DescriptorField;
  auto isGiven = [&](DescriptorField field) {
    return std::ranges::count(descriptor.fields, field, &Descriptor::Given::field) != 0;
  };
  for (DescriptorField field : {NextFreeVgpr, NextFreeSgpr, AccumulatorOffset})
    if (existsOn(field, target()) && !isGiven(field))
      fail("the kernel needs .amdhsa_{}", directiveOf(field));
  DescriptorValues values = usualDescriptorValues(target());
  bool isWhole = true;
  for (const Descriptor::Given& given : descriptor.fields) {
    bool isRead = false;
    attempt(given.location, [&] {
      int64_t value = expressions_.number(given.value);
      if (value < 0 || value > largestValue(given.field, target()))
        fail("{} is not from 0 to {}", value, largestValue(given.field, target()));
      values[given.field] = value;
      isRead = true;
    });
    isWhole &= isRead;
  }
  if (!isWhole)
    return;
  if (!isGiven(UserSgprCount))
    values[UserSgprCount] = impliedUserSgprs(values);
  // GFX6 has no FLAT_SCRATCH, and llc may give a kernel the SGPRs that LLVM keeps for it.
  if (!target().atLeast(Generation::Gfx7) &&
      values[NextFreeSgpr] + reservedSgprs(values, target()) > target().processor->sgprCount)
    values[ReserveFlatScratch] = 0;
  checkDescriptor(values, target());
  KernelDescriptor words = packDescriptor(values, target());
  streamer_.patch(descriptor.place.section, descriptor.place.offset, bytesOf(words));
}

void Assembler::metadata(AssemblyLexer& lexer, unsigned) {
  lexer.expectEnd();
  std::string text;
  std::vector<SourceLocation> lines{expressions_.location};
  while (nextLineBefore(".end_amdgpu_metadata", lexer)) {
    (text += withoutAssemblyComment(currentLine().text)) += '\n';
    lines.push_back(expressions_.location);
  }
  std::string note;
  try {
    note = packMetadata(parseMetadataYaml(text).root);
  } catch (const Error& error) {
    throw Error(error.what(),
                lines[std::min<size_t>(error.location().offset + 1, lines.size() - 1)]);
  }
  streamer_.addNote(kNoteOwner, kMetadataNote, note);
}

} // namespace swell
