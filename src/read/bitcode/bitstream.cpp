#include "read/bitcode/bitstream.h"

#include "support/bits.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>

namespace swell {
namespace {

using Encoding = AbbreviatedField::Encoding;

enum EntryCode : uint8_t { kEndBlock, kEnterBlock, kDefineAbbreviation, kPlainRecord, kFirstOwn };

constexpr unsigned kMaxWidth = 32;
/// The chunk size of counts and of the operands of a record with no abbreviation.
constexpr unsigned kPlainWidth = 6;
constexpr uint32_t kSetBlockId = 1;

} // namespace

void failDamaged(std::string_view what) {
  fail("the bitcode is damaged: {}", what);
}

uint64_t BitReader::fixed(unsigned width) {
  if (width > remaining()) [[unlikely]]
    failDamaged("it ends in the middle of a block");
  uint64_t word = 0;
  size_t byte = position_ / 8;
  if (byte + sizeof word <= bytes_.size()) [[likely]]
    std::memcpy(&word, bytes_.data() + byte, sizeof word);
  else
    std::memcpy(&word, bytes_.data() + byte, bytes_.size() - byte);
  word >>= position_ % 8;
  position_ += width;
  return word & ((uint64_t{1} << width) - 1);
}

uint64_t BitReader::variable(unsigned width) {
  uint64_t more = uint64_t{1} << (width - 1);
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += width - 1) {
    uint64_t chunk = fixed(width);
    value |= (chunk & (more - 1)) << shift;
    if (!(chunk & more))
      return value;
  }
  failDamaged("a number has more than 64 bits");
}

void BitReader::alignToWord() {
  fixed(alignUp(position_, 32) - position_);
}

std::string_view BitReader::takeBytes(uint64_t count) {
  alignToWord();
  if (count > remaining() / 8)
    failDamaged("it ends in the middle of a block");
  std::string_view taken = bytes_.substr(position_ / 8, count);
  position_ += count * 8;
  alignToWord();
  return taken;
}

BlockReader::BlockReader(Bitstream& stream, const BlockPlace& place)
    : stream_(stream), place_(place), bits_(stream.bytes, place.begin, place.end) {
  if (place.id < stream.inherited.size())
    inheritedCount_ = stream.inherited[place.id].size();
}

BlockReader::Entry BlockReader::next(std::vector<uint64_t>& operands) {
  // Less than a block's header is padding.
  if (place_.id == kTopLevel && bits_.remaining() < 64)
    return Entry::End;
  uint64_t code = bits_.fixed(place_.codeWidth);
  for (; code == kDefineAbbreviation; code = bits_.fixed(place_.codeWidth))
    defineAbbreviation();
  if (code == kEndBlock)
    return Entry::End;
  if (code == kEnterBlock) {
    enterBlock();
    return Entry::Block;
  }
  record.first = operands.size();
  blob = {};
  if (code == kPlainRecord) {
    record.code = bits_.variable(kPlainWidth);
    for (uint64_t count = readCount(); count > 0; --count)
      operands.push_back(bits_.variable(kPlainWidth));
  } else {
    readAbbreviated(code - kFirstOwn, operands);
  }
  // Literal fields take no bits, so the file's size does not bound the operands by itself.
  if (operands.size() > std::min<uint64_t>(stream_.bytes.size() * 8, INT32_MAX))
    failDamaged("it has too many operands for its size");
  record.count = operands.size() - record.first;
  if (place_.id == kBlockInfo && record.code == kSetBlockId && record.count > 0)
    described_ = operands[record.first];
  return Entry::Record;
}

bool BlockReader::nextRecord(std::vector<uint64_t>& operands) {
  Entry entry = next(operands);
  while (entry == Entry::Block)
    entry = next(operands);
  return entry == Entry::Record;
}

void BlockReader::enterBlock() {
  block.id = bits_.variable(8);
  uint64_t width = bits_.variable(4);
  if (width < 2 || width > kMaxWidth || block.id == kTopLevel)
    failDamaged("a block's header is invalid");
  block.codeWidth = width;
  bits_.alignToWord();
  uint64_t words = bits_.fixed(32);
  block.begin = bits_.position();
  bits_.takeBytes(words * 4);
  block.end = bits_.position();
}

uint64_t BlockReader::readCount() {
  uint64_t count = bits_.variable(kPlainWidth);
  if (count > bits_.remaining())
    failDamaged("a record is longer than its block");
  return count;
}

void BlockReader::defineAbbreviation() {
  Abbreviation fields;
  uint64_t count = bits_.variable(5);
  for (uint64_t i = 0; i < count; ++i) {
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
      isValid = i > 0 && i + (field.encoding == Encoding::Array ? 2 : 1) == count;
    }
    if (!isValid)
      failDamaged("an abbreviation is invalid");
    fields.push_back(field);
  }
  if (fields.empty())
    failDamaged("an abbreviation is empty");
  if (place_.id != kBlockInfo)
    own_.push_back(std::move(fields));
  else if (described_ < stream_.inherited.size())
    stream_.inherited[described_].push_back(std::move(fields));
}

uint64_t BlockReader::readScalar(const AbbreviatedField& field) {
  switch (field.encoding) {
  case Encoding::Literal:
    return field.value;
  case Encoding::Fixed:
    return bits_.fixed(field.value);
  case Encoding::Variable:
    return bits_.variable(field.value);
  case Encoding::Character:
    return "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[bits_.fixed(6)];
  default:
    failDamaged("an abbreviation is invalid");
  }
}

void BlockReader::readAbbreviated(uint64_t index, std::vector<uint64_t>& operands) {
  if (index >= inheritedCount_ + own_.size())
    failDamaged("a record uses an abbreviation that does not exist");
  const Abbreviation& fields =
      index < inheritedCount_ ? stream_.inherited[place_.id][index] : own_[index - inheritedCount_];
  record.code = readScalar(fields[0]);
  for (size_t i = 1; i < fields.size(); ++i) {
    if (fields[i].encoding == Encoding::Array) {
      for (uint64_t count = readCount(); count > 0; --count)
        operands.push_back(readScalar(fields[i + 1]));
      return;
    }
    if (fields[i].encoding == Encoding::Blob)
      blob = bits_.takeBytes(readCount());
    else
      operands.push_back(readScalar(fields[i]));
  }
}

} // namespace swell
