#include "elf/assembler/call_frames.h"

#include "elf/elf_builder.h"
#include "elf/leb128.h"

#include <algorithm>
#include <utility>

namespace swell {
namespace {

/// Offsets in code and in the stack count in these.
constexpr int64_t kFrameUnit = 4;

/// A directive whose operands follow its DW_CFA_ opcode.
struct FrameRule {
  std::string_view name;
  uint8_t opcode;
  /// `u` is an unsigned number, such as a register's; `s` is a signed offset, in units.
  std::string_view operands;
};
constexpr FrameRule kFrameRules[] = {
    {"restore", 0x06, "u"},        {"undefined", 0x07, "u"},
    {"same_value", 0x08, "u"},     {"register", 0x09, "uu"},
    {"remember_state", 0x0a, ""},  {"restore_state", 0x0b, ""},
    {"def_cfa", 0x0c, "uu"},       {"def_cfa_register", 0x0d, "u"},
    {"def_cfa_offset", 0x0e, "u"}, {"offset", 0x11, "us"},
    {"val_offset", 0x15, "us"},    {"llvm_def_aspace_cfa", 0x30, "uuu"}};

} // namespace

void CallFrames::advance(SectionOffset place) {
  constexpr uint8_t kAdvanceByByte = 0x02; // The next two take 2 and 4 bytes.
  constexpr uint8_t kAdvanceInOpcode = 0x40;
  Frame& frame = frames_.back();
  auto units = static_cast<uint32_t>((place.offset - frame.reached) / kFrameUnit);
  frame.reached += units * kFrameUnit;
  unsigned sizeLog2 = units > UINT16_MAX ? 2 : units > UINT8_MAX ? 1 : 0;
  if (units >= kAdvanceInOpcode)
    (frame.rules += static_cast<char>(kAdvanceByByte + sizeLog2)) +=
        bytesOf(units).substr(0, 1 << sizeLog2);
  else if (units != 0)
    frame.rules += static_cast<char>(kAdvanceInOpcode | units);
}

bool CallFrames::read(std::string_view name, AssemblyLexer& lexer, Expressions& expressions) {
  name.remove_prefix(kPrefix.size());
  if (name == "sections")
    return lexer.text(), true;
  SectionOffset place = expressions.here();
  if (name == "startproc") {
    if (std::exchange(isOpen_, true))
      fail("the '.cfi_startproc' before this has no '.cfi_endproc'");
    lexer.acceptWord("simple");
    frames_.push_back({expressions.location, place, place.offset});
    return true;
  }
  const FrameRule* rule = std::ranges::find(kFrameRules, name, &FrameRule::name);
  if (rule == std::end(kFrameRules) && name != "endproc" && name != "escape")
    return false;
  if (!isOpen_ || frames_.back().start.section != place.section)
    fail("this has no '.cfi_startproc' in its section");
  if (name == "endproc") {
    frames_.back().reached = place.offset;
    isOpen_ = false;
    return true;
  }
  advance(place);
  std::string& rules = frames_.back().rules;
  if (name == "escape") {
    do
      rules += static_cast<char>(expressions.bounded(lexer, UINT8_MAX));
    while (lexer.accept(','));
    return true;
  }
  rules += static_cast<char>(rule->opcode);
  for (const char& kind : rule->operands) {
    if (&kind != rule->operands.data())
      lexer.expect(',');
    rules += kind == 's' ? leb128(expressions.absolute(lexer) / kFrameUnit, true)
                         : leb128(expressions.bounded(lexer, INT64_MAX), false);
  }
  return true;
}

void CallFrames::write(Streamer& streamer) const {
  if (isOpen_)
    fail(frames_.back().location, "this has no '.cfi_endproc'");
  if (frames_.empty())
    return;
  streamer.switchTo({".debug_frame", SectionKind::Debug});
  streamer.align(sizeof(uint64_t));
  auto addEntry = [&](std::string entry) {
    entry.resize(alignUp(entry.size() + sizeof(uint32_t), sizeof(uint64_t)) - sizeof(uint32_t));
    streamer.append(bytesOf(static_cast<uint32_t>(entry.size())));
    streamer.append(entry);
  };
  auto refer = [&](uint64_t at, RelocationType type, SectionOffset to) {
    streamer.relocate(streamer.current(),
                      {streamer.offset() + at, streamer.sectionSymbol(to.section), type,
                       static_cast<int64_t>(to.offset)});
  };
  // The common entry: its mark, version 4, no augmentation, the sizes of an address and a segment
  // selector, the two units, and the program counter's number.
  constexpr std::array<uint8_t, 11> kCommon = {0xff, 0xff, 0xff,       0xff,       4, 0,
                                               8,    0,    kFrameUnit, kFrameUnit, 16};
  SectionOffset common{streamer.current(), streamer.offset()};
  addEntry(std::string(bytesOf(kCommon)));
  for (const Frame& frame : frames_) {
    refer(sizeof(uint32_t), RelocationType::Absolute32, common);
    refer(2 * sizeof(uint32_t), RelocationType::Absolute64, frame.start);
    std::string entry(sizeof(uint32_t) + sizeof(uint64_t), '\0');
    addEntry((entry += bytesOf(frame.reached - frame.start.offset)) + frame.rules);
  }
}

} // namespace swell
