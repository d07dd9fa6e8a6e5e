// The directives that emit bytes: numbers, strings, filling and alignment.
#include "elf/assembler/assembler.h"

#include "elf/elf_builder.h"
#include "elf/leb128.h"

#include <cmath>

namespace swell {
namespace {

/// What a LEB128 number takes if its value is not yet known: room for 35 bits.
constexpr unsigned kPaddedLebBytes = 5;
constexpr unsigned kMaxAlignLog2 = 30;

/// Calls `read` for each item of a list with commas, which may be empty.
template <class Read>
void forEachItem(AssemblyLexer& lexer, Read read) {
  for (bool more = !lexer.atEnd(); more; more = lexer.accept(','))
    read();
}

} // namespace

void checkFitsBytes(int64_t value, unsigned size) {
  if (!fitsSigned(value, 8 * size) && static_cast<uint64_t>(value) > lowBits(8 * size))
    fail("{} does not fit {} bits", value, 8 * size);
}

void Assembler::makeRoom(uint64_t bytes) {
  lines_.addPendingRow(here());
  if (streamer_.section().kind == SectionKind::Zeroed)
    return;
  if (bytes > options_.mostObjectBytes - objectBytes_)
    throw AssemblyLimitError(
        fmt::format("the object would be larger than {} MiB", options_.mostObjectBytes >> 20));
  objectBytes_ += bytes;
}

void Assembler::emit(std::string_view bytes) {
  makeRoom(bytes.size());
  streamer_.append(bytes);
}

void Assembler::addFixup(Fixup::Kind kind, unsigned size, uint64_t offset, Expression value) {
  if (streamer_.section().kind == SectionKind::Zeroed)
    fail("section '{}' can hold only zeros", streamer_.section().name);
  fixups_.push_back({kind,
                     static_cast<uint8_t>(size),
                     expressions_.location,
                     {streamer_.current(), offset},
                     value});
}

void Assembler::emitValue(Expression value, unsigned size) {
  checkFitsBytes(value.constant, size);
  emit(bytesOf(value.constant).substr(0, size));
  if (!value.isConstant())
    addFixup(Fixup::Data, size, streamer_.offset() - size, value);
}

void Assembler::integers(AssemblyLexer& lexer, unsigned size) {
  forEachItem(lexer, [&] { emitValue(expressions_.parse(lexer), size); });
}

void Assembler::floats(AssemblyLexer& lexer, unsigned size) {
  forEachItem(lexer, [&] {
    bool isNegative = !lexer.accept('+') && lexer.accept('-');
    std::optional<double> value = lexer.floatingPoint();
    if (!value && (lexer.acceptWord("inf") || lexer.acceptWord("infinity")))
      value = INFINITY;
    if (!value && lexer.acceptWord("nan"))
      return emitValue({static_cast<int64_t>(lowBits(8 * size - !isNegative))}, size);
    double real = value ? *value : static_cast<double>(lexer.integer());
    real = isNegative ? -real : real;
    auto single = static_cast<float>(real);
    emit(size == sizeof single ? bytesOf(single) : bytesOf(real));
  });
}

void Assembler::strings(AssemblyLexer& lexer, unsigned isTerminated) {
  forEachItem(lexer, [&] {
    std::string text = lexer.string();
    while (!isTerminated && lexer.peek() == '"')
      text += lexer.string();
    emit({text.c_str(), text.size() + isTerminated});
  });
}

void Assembler::lebs(AssemblyLexer& lexer, unsigned isSigned) {
  forEachItem(lexer, [&] {
    Expression value = expressions_.parse(lexer);
    if (expressions_.evaluate(value))
      return emit(leb128(expressions_.number(value), isSigned));
    emit(std::string(kPaddedLebBytes, '\0'));
    addFixup(isSigned ? Fixup::SignedLeb : Fixup::UnsignedLeb, kPaddedLebBytes,
             streamer_.offset() - kPaddedLebBytes, value);
  });
}

/// `.org` gives the offset at which to go on, and the others a size.
void Assembler::space(AssemblyLexer& lexer, unsigned isOffset) {
  SectionOffset start = here();
  Expression given = expressions_.parse(lexer);
  std::optional<Relocatable> value = expressions_.evaluate(given);
  bool isLabel = isOffset && value && value->plus != kNoEntry && value->minus == kNoEntry &&
                 expressions_[value->plus].place.section == start.section;
  uint64_t size = isLabel ? expressions_[value->plus].place.offset + value->constant
                          : expressions_.number(given);
  size -= isOffset ? start.offset : 0;
  if (static_cast<int64_t>(size) < 0)
    fail("an assembler cannot go back, here by {} bytes", 0 - size);
  auto byte = static_cast<char>(lexer.accept(',') ? expressions_.absolute(lexer) : 0);
  makeRoom(size);
  streamer_.fill(size, bytesOf(byte));
}

/// `count[, size[, value]]`. Only the value's low four bytes are used.
void Assembler::fill(AssemblyLexer& lexer, unsigned) {
  uint64_t count = expressions_.bounded(lexer, INT64_MAX / 8);
  uint64_t size = lexer.accept(',') ? expressions_.bounded(lexer, 8) : 1;
  uint64_t value = static_cast<uint32_t>(lexer.accept(',') ? expressions_.absolute(lexer) : 0);
  makeRoom(count * size);
  streamer_.fill(count * size, bytesOf(value).substr(0, size));
}

void Assembler::alignToBytes(AssemblyLexer& lexer, unsigned patternSize) {
  uint64_t alignment = std::max<uint64_t>(expressions_.bounded(lexer, 1 << kMaxAlignLog2), 1);
  if (!std::has_single_bit(alignment))
    fail("an alignment is a power of two");
  align(lexer, alignment, patternSize);
}

void Assembler::alignToPower(AssemblyLexer& lexer, unsigned patternSize) {
  align(lexer, uint64_t{1} << expressions_.bounded(lexer, kMaxAlignLog2), patternSize);
}

/// `[, [pattern][, most bytes]]`
void Assembler::align(AssemblyLexer& lexer, uint64_t alignment, unsigned patternSize) {
  bool hasPattern = lexer.accept(',') && lexer.peek() != ',';
  int64_t pattern = hasPattern ? expressions_.absolute(lexer) : 0;
  checkFitsBytes(pattern, patternSize);
  uint64_t most = lexer.accept(',') ? expressions_.bounded(lexer, INT64_MAX) : 0;
  uint64_t offset = here().offset;
  // The file pads before the section too, even one of zeros.
  uint64_t padding = streamer_.section().kind == SectionKind::Zeroed ? 0 : -offset % alignment;
  padding += alignment > streamer_.section().alignment ? alignment : 0;
  if (padding > options_.mostObjectBytes - objectBytes_)
    throw AssemblyLimitError(
        fmt::format("the object would be larger than {} MiB", options_.mostObjectBytes >> 20));
  objectBytes_ += padding;
  streamer_.align(alignment, bytesOf(pattern).substr(0, hasPattern ? patternSize : 0),
                  most == 0 ? UINT64_MAX : most);
}

/// `"file"[, skip[, count]]`
void Assembler::includeBytes(AssemblyLexer& lexer, unsigned) {
  std::string path = lexer.string();
  std::string bytes = readIncluded(path);
  bool skips = lexer.accept(',') && lexer.peek() != ',';
  uint64_t skipped = skips ? expressions_.bounded(lexer, bytes.size()) : 0;
  uint64_t count = lexer.accept(',') ? expressions_.bounded(lexer, INT64_MAX) : bytes.size();
  emit(std::string_view(bytes).substr(skipped, count));
}

void Assembler::identify(AssemblyLexer& lexer, unsigned) {
  here();
  streamer_.identify(lexer.string());
}

} // namespace swell
