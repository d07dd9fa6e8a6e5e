#include "elf/assembler/line_program.h"

#include "elf/dwarf.h"
#include "elf/elf_builder.h"
#include "elf/leb128.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace swell {
namespace {

// The parameters of the special opcodes. They are LLVM's, so the bytes are too.
constexpr uint8_t kInstructionBytes = 4;
constexpr int8_t kLineBase = -5;
constexpr uint8_t kLineRange = 14;
constexpr uint8_t kFirstSpecialOpcode = 13;
/// What DW_LNS_const_add_pc adds.
constexpr uint64_t kConstantAdvance = (UINT8_MAX - kFirstSpecialOpcode) / kLineRange;
constexpr size_t kChecksumBytes = 16;

void addOperation(std::string& out, uint8_t opcode, int64_t operand, bool isSigned = false) {
  (out += static_cast<char>(opcode)) += leb128(operand, isSigned);
}

/// Adds a row, that many lines and instructions on.
void advanceRow(std::string& out, int64_t lines, uint64_t steps) {
  bool fitsSpecial = lines >= kLineBase && lines < kLineBase + kLineRange;
  if (!fitsSpecial) {
    addOperation(out, dwarf::kAdvanceLine, lines, true);
    lines = 0;
  }
  auto special = [&](uint64_t advance) {
    return lines - kLineBase + kFirstSpecialOpcode + advance * kLineRange;
  };
  if (lines == 0 && steps == 0) {
    out += static_cast<char>(dwarf::kCopy);
  } else if (special(steps) <= UINT8_MAX) {
    out += static_cast<char>(special(steps));
  } else if (special(steps - kConstantAdvance) <= UINT8_MAX) {
    (out += static_cast<char>(dwarf::kAdvanceAddressByConstant)) +=
        static_cast<char>(special(steps - kConstantAdvance));
  } else {
    addOperation(out, dwarf::kAdvanceAddress, steps);
    out += static_cast<char>(fitsSpecial ? special(0) : uint64_t{dwarf::kCopy});
  }
}

std::string readChecksum(AssemblyLexer& lexer) {
  std::string_view word = lexer.peekName();
  if (!word.starts_with("0x") || word.size() > 2 + 2 * kChecksumBytes ||
      word.find_first_not_of("0123456789abcdefABCDEF", 2) != word.npos)
    lexer.unexpected("128 bits in hexadecimal");
  std::string digits =
      std::string(2 + 2 * kChecksumBytes - word.size(), '0').append(word.substr(2));
  std::string bytes(kChecksumBytes, '\0');
  for (size_t i = 0; i < kChecksumBytes; ++i)
    std::from_chars(&digits[2 * i], &digits[2 * i] + 2, reinterpret_cast<uint8_t&>(bytes[i]), 16);
  lexer.name();
  return bytes;
}

} // namespace

uint32_t LineProgram::directoryNumber(const std::string& name) {
  auto [entry, isNew] = directoryNumbers_.try_emplace(name, directories_.size());
  if (isNew)
    directories_.push_back(name);
  return entry->second;
}

/// `number ["directory"] "name" [md5 0x...] [source "text"]`
void LineProgram::readFile(AssemblyLexer& lexer, Expressions& expressions) {
  // With no number it only names the source, which no tool needs.
  if (lexer.peek() == '"')
    return void(lexer.string());
  uint32_t number = expressions.bounded(lexer, INT32_MAX);
  File file{lexer.string()};
  std::string directory;
  if (lexer.peek() == '"')
    directory = std::exchange(file.name, lexer.string());
  if (lexer.acceptWord("md5"))
    file.checksum = readChecksum(lexer);
  if (lexer.acceptWord("source"))
    file.source = lexer.string();
  if (number != 0 && files_.contains(number))
    fail("there is already a file {}", number);
  if (number == 0)
    directories_[0] = directory;
  if (directory == directories_[0])
    directory.clear();
  if (size_t slash = file.name.rfind('/');
      number != 0 && directory.empty() && slash != std::string::npos) {
    directory = file.name.substr(0, std::max<size_t>(slash, 1));
    file.name.erase(0, slash + 1);
  }
  if (file.name.empty())
    file.name = "<stdin>";
  file.directory = directory.empty() ? 0 : directoryNumber(directory);
  files_[number] = std::move(file);
}

/// `file [line [column]] [flags...]`
void LineProgram::readLocation(AssemblyLexer& lexer, Expressions& expressions) {
  Row row{.isStatement = pending_.isStatement};
  auto number = [&](uint64_t most) { return expressions.bounded(lexer, most); };
  row.file = number(INT32_MAX);
  if (!files_.contains(row.file))
    fail("no '.file' has the number {}", row.file);
  row.line = isDecimalDigit(lexer.peek()) ? number(UINT32_MAX) : 0;
  row.column = isDecimalDigit(lexer.peek()) ? number(UINT32_MAX) : 0;
  while (!lexer.atEnd()) {
    if (lexer.acceptWord("is_stmt"))
      row.isStatement = number(1) != 0;
    else if (lexer.acceptWord("prologue_end"))
      row.endsPrologue = true;
    else if (lexer.acceptWord("epilogue_begin"))
      row.startsEpilogue = true;
    else if (lexer.acceptWord("basic_block"))
      row.startsBlock = true;
    else if (lexer.acceptWord("discriminator"))
      row.discriminator = number(UINT32_MAX);
    else if (lexer.acceptWord("isa"))
      row.isa = number(UINT32_MAX);
    else
      lexer.unexpected("a flag such as is_stmt");
  }
  pending_ = row;
  isPending_ = true;
}

void LineProgram::addRow(SectionOffset place) {
  pending_.offset = place.offset;
  rows_[place.section].push_back(pending_);
  isPending_ = false;
}

void LineProgram::addRow(SectionOffset place, std::string_view file, uint32_t line) {
  auto [entry, isNew] = fileNumbers_.try_emplace(file, files_.size() + 1);
  if (isNew)
    files_[entry->second].name = file;
  rows_[place.section].push_back({place.offset, entry->second, line});
}

/// The first row's address is left zero, at `addressAt`.
std::string LineProgram::encodeRows(std::span<const Row> rows, uint64_t end, size_t& addressAt) {
  using namespace dwarf;
  std::string out;
  Row last{rows[0].offset};
  for (const Row& row : rows) {
    if (row.file != last.file)
      addOperation(out, kSetFile, row.file);
    if (row.column != last.column)
      addOperation(out, kSetColumn, row.column);
    if (row.discriminator != 0) {
      std::string operand = leb128(row.discriminator, false);
      addOperation(out, kExtended, 1 + operand.size());
      (out += static_cast<char>(kSetDiscriminator)) += operand;
    }
    if (row.isa != last.isa)
      addOperation(out, kSetIsa, row.isa);
    for (auto [isSet, opcode] :
         {std::pair(row.isStatement != last.isStatement, kNegateStatement),
          std::pair(row.startsBlock, kSetBasicBlock), std::pair(row.endsPrologue, kSetPrologueEnd),
          std::pair(row.startsEpilogue, kSetEpilogueBegin)})
      if (isSet)
        out += static_cast<char>(opcode);
    if (&row == rows.data()) {
      addOperation(out, kExtended, 1 + sizeof(uint64_t));
      addressAt = (out += static_cast<char>(kSetAddress)).size();
      out.append(sizeof(uint64_t), '\0');
    }
    advanceRow(out, int64_t{row.line} - last.line,
               row.offset / kInstructionBytes - last.offset / kInstructionBytes);
    last = row;
  }
  uint64_t steps = end / kInstructionBytes - last.offset / kInstructionBytes;
  if (steps == kConstantAdvance)
    out += static_cast<char>(kAdvanceAddressByConstant);
  else if (steps != 0)
    addOperation(out, kAdvanceAddress, steps);
  addOperation(out, kExtended, 1);
  return out += static_cast<char>(kEndSequence);
}

void LineProgram::writeOldFiles(Streamer& streamer) const {
  std::string out;
  for (const std::string& directory : std::span(directories_).subspan(1))
    (out += directory.c_str()) += '\0';
  out += '\0';
  // Each has no time and no size.
  for (const auto& [number, file] : files_)
    out.append(file.name.c_str())
        .append(1, '\0')
        .append(leb128(file.directory, false))
        .append(2, '\0');
  streamer.append(out += '\0');
}

void LineProgram::writeFiles(Streamer& streamer) const {
  using namespace dwarf;
  uint32_t lines = streamer.current();
  streamer.switchTo({.name = ".debug_line_str",
                     .kind = SectionKind::Debug,
                     .flags = SHF_MERGE | SHF_STRINGS,
                     .entrySize = 1});
  uint32_t strings = streamer.current();
  streamer.switchTo(lines);
  std::unordered_map<std::string, int64_t> offsets;
  auto addString = [&](const std::string& text) {
    auto [entry, isNew] = offsets.try_emplace(text, streamer.object.sections[strings].size);
    streamer.switchTo(strings);
    streamer.append({text.c_str(), isNew ? text.size() + 1 : 0});
    streamer.switchTo(lines);
    streamer.relocate(lines, {streamer.offset(), streamer.sectionSymbol(strings),
                              RelocationType::Absolute32, entry->second});
    streamer.fill(sizeof(uint32_t));
  };
  auto addNumbers = [&](std::initializer_list<int64_t> numbers) {
    for (int64_t number : numbers)
      streamer.append(leb128(number, false));
  };
  addNumbers({1, kPathContent, kLineString, std::ssize(directories_)});
  std::ranges::for_each(directories_, addString);
  bool hasChecksums =
      std::ranges::all_of(files_, [](auto& each) { return !!each.second.checksum; });
  bool hasSources = std::ranges::any_of(files_, [](auto& each) { return !!each.second.source; });
  addNumbers(
      {2 + hasChecksums + hasSources, kPathContent, kLineString, kDirectoryContent, kUnsignedData});
  if (hasChecksums)
    addNumbers({kChecksumContent, kData16});
  if (hasSources)
    addNumbers({kSourceContent, kLineString});
  addNumbers({std::ssize(files_)});
  for (const auto& [number, file] : files_) {
    addString(file.name);
    addNumbers({file.directory});
    streamer.append(hasChecksums ? *file.checksum : "");
    if (hasSources)
      addString(file.source == "" ? "\n" : file.source.value_or(""));
  }
}

void LineProgram::write(Streamer& streamer) const {
  if (files_.empty())
    return;
  bool isVersion5 = files_.contains(0);
  if (files_.rbegin()->first != files_.size() - isVersion5)
    fail("the numbers of '.file' leave a gap");
  streamer.switchTo({".debug_line", SectionKind::Debug});
  if (streamer.section().kind != SectionKind::Debug)
    fail("section '.debug_line' cannot be loaded");
  auto beginLength = [&] { return streamer.fill(sizeof(uint32_t)), streamer.offset(); };
  auto endLength = [&](uint64_t begin) {
    auto length = static_cast<uint32_t>(streamer.offset() - begin);
    streamer.patch(streamer.current(), begin - sizeof length, bytesOf(length));
  };
  uint64_t unit = beginLength();
  // DWARF 5 adds the sizes of an address and of a segment selector.
  streamer.append(isVersion5 ? std::string_view("\5\0\x8\0", 4) : std::string_view("\4\0", 2));
  uint64_t header = beginLength();
  // An instruction is one operation and a row starts a statement. The list has the number of
  // operands of each standard opcode.
  constexpr std::array<int8_t, 18> kParameters = {kInstructionBytes,
                                                  1,
                                                  1,
                                                  kLineBase,
                                                  kLineRange,
                                                  kFirstSpecialOpcode,
                                                  0,
                                                  1,
                                                  1,
                                                  1,
                                                  1,
                                                  0,
                                                  0,
                                                  0,
                                                  1,
                                                  0,
                                                  0,
                                                  1};
  streamer.append(bytesOf(kParameters));
  isVersion5 ? writeFiles(streamer) : writeOldFiles(streamer);
  endLength(header);
  for (const auto& [section, rows] : rows_) {
    size_t addressAt = 0;
    std::string sequence = encodeRows(rows, streamer.object.sections[section].size, addressAt);
    streamer.relocate(streamer.current(),
                      {streamer.offset() + addressAt, streamer.sectionSymbol(section),
                       RelocationType::Absolute64, static_cast<int64_t>(rows[0].offset)});
    streamer.append(sequence);
  }
  endLength(unit);
}

} // namespace swell
