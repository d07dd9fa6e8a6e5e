#include "read/bitcode/bitstream.h"

#include "support/bits.h"
#include "support/error.h"

#include <algorithm>

namespace swell::bitcode {
namespace {

using Encoding = AbbreviatedField::Encoding;

enum EntryCode : uint8_t { kEndBlock, kEnterBlock, kDefineAbbreviation, kPlainRecord, kFirstOwn };

constexpr unsigned kMaxWidth = 32;
/// The chunk size of counts and of the operands of a record with no abbreviation.
constexpr unsigned kPlainWidth = 6;
constexpr uint32_t kSetBlockId = 1;

[[noreturn]] void failCutShort() {
  failDamaged("it ends in the middle of a block");
}

[[gnu::always_inline]] inline uint64_t readScalar(BitReader& bits, const AbbreviatedField& field) {
  if (field.encoding == Encoding::Variable)
    return bits.variable(field.value);
  if (field.encoding == Encoding::Fixed)
    return bits.fixed(field.value);
  if (field.encoding == Encoding::Literal)
    return field.value;
  return "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[bits.fixed(6)];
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

uint64_t BlockReader::readCount(BitReader& bits) const {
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

void BlockReader::defineAbbreviation() {
  Abbreviation fields;
  uint64_t count = bits_.variable(5);
  for (uint64_t i = 0; i < count; ++i) {
    if (bits_.position > place_.end)
      failCutShort();
    if (bits_.fixed(1)) {
      fields.push_back({Encoding::Literal, bits_.variable(8)});
      continue;
    }
    AbbreviatedField field{static_cast<Encoding>(bits_.fixed(3))};
    bool isValid = field.encoding == Encoding::Character;
    if (field.encoding == Encoding::Fixed || field.encoding == Encoding::Variable) {
      field.value = bits_.variable(5);
      isValid = field.value <= kMaxWidth && (field.encoding == Encoding::Fixed || field.value != 1);
      if (field.value == 0)
        field.encoding = Encoding::Literal;
    } else if (field.encoding == Encoding::Array || field.encoding == Encoding::Blob) {
      // An array is followed by its element's encoding, and nothing else follows either.
      isValid = i > 0 && i + (field.encoding == Encoding::Array ? 2 : 1) == count &&
                fields.back().encoding != Encoding::Array;
    }
    if (!isValid)
      failDamaged("an abbreviation is invalid");
    fields.push_back(field);
  }
  if (fields.empty())
    failDamaged("an abbreviation is empty");
  if (place_.id != kBlockInfo)
    own_.push_back(std::move(fields));
  else if (described_ < stream_.inherited.size() && described_ != kModuleBlock) // It is open.
    stream_.inherited[described_].push_back(std::move(fields));
}

// These two read through a copy of the cursor, which then stays in registers.

void BlockReader::readPlain() {
  BitReader bits = bits_;
  record.code = bits.variable(kPlainWidth);
  uint64_t count = readCount(bits);
  for (uint64_t *next = stream_.extend(count), *end = next + count; next != end; ++next)
    *next = bits.variable(kPlainWidth);
  bits_.position = bits.position;
}

void BlockReader::readAbbreviated(uint64_t index) {
  const Abbreviation& fields = index < inherited_.size()
                                   ? inherited_[index]
                                   : entryOf(own_, index - inherited_.size(), "an abbreviation");
  const AbbreviatedField* field = fields.data();
  const AbbreviatedField* last = &fields.back();
  bool hasArray = last != field && last[-1].encoding == Encoding::Array;
  bool hasBlob = last->encoding == Encoding::Blob;
  const AbbreviatedField* end = last + 1 - 2 * hasArray - hasBlob;
  BitReader bits = bits_;
  record.code = readScalar(bits, *field++);
  for (uint64_t* next = stream_.extend(end - field); field != end; ++field)
    *next++ = readScalar(bits, *field);
  uint64_t count = hasArray || hasBlob ? readCount(bits) : 0;
  if (hasArray) {
    AbbreviatedField element = *last;
    for (uint64_t *next = stream_.extend(count), *stop = next + count; next != stop; ++next)
      *next = readScalar(bits, element);
  }
  bits_.position = bits.position;
  if (hasBlob)
    blob = takeBytes(count);
}

} // namespace swell::bitcode
