#include "elf/debug_sections.h"

#include "elf/dwarf.h"
#include "elf/elf_builder.h"
#include "elf/leb128.h"
#include "mir/module.h"

namespace swell {
namespace {

using namespace dwarf;

enum SectionIndex : uint8_t { kAbbreviations, kInfo, kRanges };
constexpr uint16_t kVersion = 4;
constexpr uint8_t kAddressBytes = 8;

class Writer {
public:
  explicit Writer(DebugSection& section) : section_(section) {}

  void bytes(std::initializer_list<uint8_t> list) {
    section_.bytes.append(list.begin(), list.end());
  }
  template <class T>
  void fixed(T value) {
    section_.bytes += bytesOf(value);
  }
  void string(std::string_view text) { (section_.bytes += text) += '\0'; }
  /// Signed LEB128, whose bytes for a number that is not negative also read as unsigned.
  void number(int64_t value) { section_.bytes += leb128(value, true); }
  void address(GlobalId function, uint64_t addend) {
    section_.references.push_back({size(), function, 0, addend});
    fixed<uint64_t>(0);
  }
  void sectionStart(uint32_t section) {
    section_.references.push_back({size(), {}, section});
    fixed<uint32_t>(0);
  }
  /// Leaves room for the length of all that is written until `endLength`.
  uint32_t beginLength() {
    fixed<uint32_t>(0);
    return size();
  }
  void endLength(uint32_t begin) {
    section_.bytes.replace(begin - sizeof begin, sizeof begin, bytesOf(size() - begin));
  }

private:
  uint32_t size() const { return section_.bytes.size(); }
  DebugSection& section_;
};

void writeSequence(Writer out, const EmittedFunction& function) {
  out.bytes({kExtended, 1 + kAddressBytes, kSetAddress});
  out.address(function.global, 0);
  EmittedFunction::Row last{0, {0, 1, 0}};
  auto change = [&](LineOpcode opcode, bool differs, int64_t operand) {
    if (differs) {
      out.bytes({opcode});
      out.number(operand);
    }
  };
  for (const EmittedFunction::Row& row : function.rows) {
    const SourceLine& source = row.source;
    change(kSetFile, source.file != last.source.file, source.file + 1);
    change(kSetColumn, source.column != last.source.column, source.column);
    change(kAdvanceLine, source.line != last.source.line, int64_t{source.line} - last.source.line);
    change(kAdvanceAddress, row.offset != last.offset, row.offset - last.offset);
    out.bytes({kCopy});
    last = row;
  }
  change(kAdvanceAddress, true, bytesOf(function.code).size() - last.offset);
  out.bytes({kExtended, 1, kEndSequence});
}

void writeLines(Writer out, const LineTable& table,
                std::span<const EmittedFunction* const> functions) {
  uint32_t unit = out.beginLength();
  out.fixed(kVersion);
  uint32_t header = out.beginLength();
  // Addresses count bytes, an instruction is one operation, and each row starts a statement. No
  // special opcode is used, so their line base and range do not matter.
  out.bytes({1, 1, 1, 0, 1});
  // The first special opcode, and how many operands each standard one has.
  out.bytes({13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1});
  for (const SourceFile& file : table.files)
    if (!file.directory.empty())
      out.string(file.directory);
  out.bytes({0});
  int64_t directories = 0;
  for (const SourceFile& file : table.files) {
    out.string(file.name);
    out.number(file.directory.empty() ? 0 : ++directories);
    out.bytes({0, 0}); // No time, and no size.
  }
  out.bytes({0});
  out.endLength(header);
  for (const EmittedFunction* function : functions)
    writeSequence(out, *function);
  out.endLength(unit);
}

} // namespace

const LineTable* lineTableOf(std::span<const EmittedFunction> functions) {
  for (const EmittedFunction& function : functions)
    if (!function.rows.empty())
      return function.lineTable;
  return nullptr;
}

std::vector<DebugSection> debugSections(const Module& module,
                                        std::span<const EmittedFunction> functions) {
  const LineTable* table = lineTableOf(functions);
  if (!table)
    return {};
  std::vector<const EmittedFunction*> described;
  for (const EmittedFunction& function : functions)
    if (!function.rows.empty())
      described.push_back(&function);
  std::vector<DebugSection> sections = {
      {".debug_abbrev"}, {".debug_info"}, {".debug_ranges"}, {".debug_line"}};

  enum : uint8_t { kEnd, kUnitEntry, kFunctionEntry };
  Writer abbreviations(sections[kAbbreviations]);
  abbreviations.bytes({kUnitEntry, kCompileUnitTag, true, kProducer, kString, kName, kString});
  abbreviations.bytes({kDirectory, kString, kLineProgram, kSectionOffset, kLowAddress, kAddress});
  abbreviations.bytes({kAddressRanges, kSectionOffset, kEnd, kEnd});
  abbreviations.bytes({kFunctionEntry, kSubprogramTag, false, kName, kString});
  abbreviations.bytes({kLowAddress, kAddress, kHighAddress, kData4, kEnd, kEnd, kEnd});

  Writer info(sections[kInfo]);
  Writer ranges(sections[kRanges]);
  const SourceFile& primary = table->files[described[0]->rows[0].source.file];
  uint32_t unit = info.beginLength();
  info.fixed(kVersion);
  info.sectionStart(kAbbreviations);
  info.bytes({kAddressBytes, kUnitEntry});
  info.string("swell");
  info.string(primary.name);
  info.string(primary.directory);
  info.sectionStart(kLineSection);
  info.fixed<uint64_t>(0);
  info.sectionStart(kRanges);
  for (const EmittedFunction* function : described) {
    uint32_t size = bytesOf(function->code).size();
    info.bytes({kFunctionEntry});
    info.string(module.globals[function->global].name);
    info.address(function->global, 0);
    info.fixed(size);
    ranges.address(function->global, 0);
    ranges.address(function->global, size);
  }
  info.bytes({kEnd});
  info.endLength(unit);
  ranges.fixed<uint64_t>(0);
  ranges.fixed<uint64_t>(0);
  writeLines(Writer(sections[kLineSection]), *table, described);
  return sections;
}

} // namespace swell
