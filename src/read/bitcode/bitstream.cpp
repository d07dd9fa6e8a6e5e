#include "read/bitcode/bitstream.h"

#include "support/bits.h"
#include "support/error.h"

#include <algorithm>

namespace swell::bitcode {
namespace {

enum Encoding : uint8_t { kLiteral, kFixed, kChunked, kArrayOf, kCharacter, kBlob };

enum EntryCode : uint8_t { kEndBlock, kEnterBlock, kDefineAbbreviation, kPlainRecord, kFirstOwn };

constexpr unsigned kMaxWidth = 32;
/// The chunk size of counts and of the operands of a record with no abbreviation.
constexpr unsigned kPlainWidth = 6;
constexpr uint32_t kSetBlockId = 1;

[[noreturn]] void failCutShort() {
  failDamaged("it ends in the middle of a block");
}

/// A character is left as its six bits.
[[gnu::always_inline]] inline uint64_t readScalar(BitReader& bits, const AbbreviatedField& field) {
  uint64_t word = bits.peek();
  if (word & field.more)
    return bits.variable(field.width);
  bits.position += field.width;
  return (word & field.mask) | field.literal;
}

uint64_t characterOf(uint64_t bits) {
  return "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[bits];
}

} // namespace

void failDamaged(std::string_view what) {
  fail("the bitcode is damaged: {}", what);
}

void failMissing(std::string_view what) {
  failDamaged(fmt::format("it refers to {} that does not exist", what));
}

uint64_t BitReader::lastBytes(std::string_view bytes, size_t first) {
  uint64_t word = 0;
  if (first < bytes.size())
    std::memcpy(&word, bytes.data() + first, bytes.size() - first);
  return word;
}

void Fields::failShort() {
  failDamaged("a record is too short");
}

std::span<const uint64_t> Fields::takeTerminated() {
  std::span<const uint64_t> taken = takeMany(std::find(next_, end_, 0) - next_);
  take();
  return taken;
}

void Fields::skipRange(uint64_t bits) {
  uint64_t counts = bits > 64 ? take() : 2;
  takeMany((counts >> 32) + (counts & UINT32_MAX));
}

void Bitstream::grow(size_t wanted) {
  // Literal fields take no bits, so the file's size does not bound the operands by itself.
  if (wanted > std::min<uint64_t>(bytes.size() * 8, INT32_MAX / 2))
    failDamaged("it has too many operands for its size");
  constexpr size_t kLeastCapacity = 4096;
  capacity_ = std::max(wanted * 2, kLeastCapacity);
  auto larger = std::make_unique_for_overwrite<uint64_t[]>(capacity_);
  std::copy_n(operands_.get(), operandCount, larger.get());
  operands_ = std::move(larger);
}

BlockReader::BlockReader(Bitstream& stream, const BlockPlace& place)
    : stream_(stream), place_(place), bits_(stream.bytes, place.begin) {
  // BLOCKINFO adds to the lists, so it cannot hold on to one.
  if (place.id != kBlockInfo && place.id < stream.inherited.size())
    inherited_ = stream.inherited[place.id];
}

[[gnu::always_inline]] inline uint64_t BlockReader::readCount(BitReader& bits) const {
  uint64_t count = bits.variable(kPlainWidth);
  if (count > place_.end || bits.position + count > place_.end) [[unlikely]]
    failDamaged("a record is longer than its block");
  return count;
}

std::string_view BlockReader::takeBytes(uint64_t count) {
  uint64_t first = alignUp(bits_.position, 32);
  bits_.position = alignUp(first + count * 8, 32);
  if (bits_.position > place_.end)
    failCutShort();
  return stream_.bytes.substr(first / 8, count);
}

void BlockReader::enterBlock() {
  block.id = bits_.variable(8);
  uint64_t width = bits_.variable(4);
  if (width < 2 || width > kMaxWidth || block.id == kTopLevel)
    failDamaged("a block's header is invalid");
  block.codeWidth = width;
  bits_.position = alignUp(bits_.position, 32);
  uint64_t words = bits_.fixed(32);
  block.begin = bits_.position;
  takeBytes(words * 4);
  block.end = bits_.position;
}

AbbreviatedField BlockReader::readFieldEncoding(uint64_t encoding) {
  constexpr unsigned kCharacterWidth = 6;
  if (encoding == kLiteral)
    return {bits_.variable(8)};
  uint64_t width = encoding == kCharacter ? kCharacterWidth : bits_.variable(5);
  if ((encoding != kFixed && encoding != kChunked && encoding != kCharacter) || width > kMaxWidth ||
      (encoding == kChunked && width == 1))
    failDamaged("an abbreviation is invalid");
  auto all = static_cast<uint32_t>(lowBits(width));
  uint32_t mask = encoding == kChunked ? all >> 1 : all;
  return {0, mask, all ^ mask, static_cast<uint8_t>(width), encoding == kCharacter};
}

void BlockReader::defineAbbreviation() {
  Abbreviation abbreviation;
  auto takeEncoding = [&]() -> uint64_t {
    if (bits_.position > place_.end)
      failCutShort();
    if (bits_.fixed(1))
      return kLiteral;
    uint64_t encoding = bits_.fixed(3);
    return encoding == kLiteral ? UINT64_MAX : encoding;
  };
  bool isMisplaced = false;
  // An array is followed by its element's encoding, and nothing else follows either.
  for (uint64_t left = bits_.variable(5); left > 0; --left) {
    uint64_t encoding = takeEncoding();
    if (encoding == kBlob && left == 1) {
      abbreviation.tail = Abbreviation::Tail::Blob;
    } else if (encoding == kArrayOf && left == 2) {
      abbreviation.tail = Abbreviation::Tail::Array;
      abbreviation.element = readFieldEncoding(takeEncoding());
      break;
    } else if (encoding == kBlob || encoding == kArrayOf) {
      isMisplaced = true;
    } else {
      abbreviation.scalars.push_back(readFieldEncoding(encoding));
      abbreviation.hasCharacters |= encoding == kCharacter;
    }
  }
  // Zig defines such an abbreviation and never uses it, which LLVM allows.
  if (isMisplaced)
    abbreviation.tail = Abbreviation::Tail::Misplaced;
  if (abbreviation.scalars.empty() || abbreviation.scalars[0].isCharacter)
    failDamaged("an abbreviation has no code");
  if (place_.id != kBlockInfo)
    own_.push_back(std::move(abbreviation));
  else if (described_ < stream_.inherited.size() && described_ != kModuleBlock) // It is open.
    stream_.inherited[described_].push_back(std::move(abbreviation));
}

// These read through a copy of the cursor, which then stays in registers.

[[gnu::always_inline]] inline void BlockReader::readPlain() {
  BitReader bits = bits_;
  record.code = bits.variable(kPlainWidth);
  uint64_t count = readCount(bits);
  for (uint64_t *next = stream_.extend(count), *end = next + count; next != end; ++next)
    *next = bits.variable(kPlainWidth);
  bits_.position = bits.position;
}

[[gnu::always_inline]] inline void BlockReader::readAbbreviated(uint64_t index) {
  const Abbreviation& abbreviation =
      index < inherited_.size() ? inherited_[index]
                                : entryOf(own_, index - inherited_.size(), "an abbreviation");
  std::span<const AbbreviatedField> operands = std::span(abbreviation.scalars).subspan(1);
  uint64_t* first = stream_.extend(operands.size());
  BitReader bits = bits_;
  record.code = readScalar(bits, abbreviation.scalars[0]);
  for (uint64_t* next = first; const AbbreviatedField& field : operands)
    *next++ = readScalar(bits, field);
  bits_.position = bits.position;
  for (size_t i = 0; abbreviation.hasCharacters && i < operands.size(); ++i)
    first[i] = operands[i].isCharacter ? characterOf(first[i]) : first[i];
  if (abbreviation.tail != Abbreviation::Tail::None)
    readTail(abbreviation);
}

void BlockReader::readTail(const Abbreviation& abbreviation) {
  if (abbreviation.tail == Abbreviation::Tail::Misplaced)
    failDamaged("an abbreviation is invalid");
  BitReader bits = bits_;
  uint64_t count = readCount(bits);
  bits_.position = bits.position;
  if (abbreviation.tail == Abbreviation::Tail::Blob) {
    blob = takeBytes(count);
    return;
  }
  AbbreviatedField element = abbreviation.element;
  std::span<uint64_t> operands(stream_.extend(count), count);
  for (uint64_t& operand : operands)
    operand = readScalar(bits, element);
  bits_.position = bits.position;
  if (element.isCharacter)
    std::ranges::transform(operands, operands.begin(), characterOf);
}

BlockReader::Entry BlockReader::next() {
  record.place = placeOfBit(bits_.position);
  uint64_t code = bits_.fixed(place_.codeWidth);
  for (; code == kDefineAbbreviation; code = bits_.fixed(place_.codeWidth))
    defineAbbreviation();
  record.first = stream_.operandCount;
  if (code >= kFirstOwn)
    readAbbreviated(code - kFirstOwn);
  else if (code == kPlainRecord)
    readPlain();
  else if (code == kEnterBlock)
    enterBlock();
  if (bits_.position > place_.end) [[unlikely]]
    failCutShort();
  record.count = stream_.operandCount - record.first;
  if (place_.id == kBlockInfo && code >= kPlainRecord && record.code == kSetBlockId)
    described_ = fields()[0];
  return code >= kPlainRecord ? Entry::Record : code == kEnterBlock ? Entry::Block : Entry::End;
}

} // namespace swell::bitcode
