// LLVM's bitstream container: nested blocks of records, which abbreviations compress.
// Every read is checked, so a damaged file gives an Error.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace swell::bitcode {

[[noreturn]] void failDamaged(std::string_view what);
[[noreturn]] void failMissing(std::string_view what);

template <class Table>
auto& entryOf(Table& table, uint64_t index, std::string_view what) {
  if (index >= std::size(table)) [[unlikely]]
    failMissing(what);
  return table[index];
}

/// Past the end of the bytes it reads zeros, so its user need only check once for each record.
class BitReader {
public:
  BitReader(std::string_view bytes, uint64_t first)
      : position(first), data_(bytes.data()), size_(bytes.size()) {}

  /// At least the next 57 bits.
  uint64_t peek() const {
    uint64_t word = 0;
    if (size_t byte = position / 8; byte + sizeof word <= size_) [[likely]]
      std::memcpy(&word, data_ + byte, sizeof word);
    else
      word = lastBytes({data_, size_}, byte);
    return word >> position % 8;
  }
  /// At most 32 bits.
  uint64_t fixed(unsigned width) {
    uint64_t word = peek();
    position += width;
    return word & ((uint64_t{1} << width) - 1);
  }
  /// Chunks of `width` bits, in each of which the highest says that another follows.
  [[gnu::always_inline]] uint64_t variable(unsigned width) {
    uint64_t more = uint64_t{1} << (width - 1);
    uint64_t chunk = peek();
    uint64_t value = chunk & (more - 1);
    position += width;
    for (unsigned shift = width - 1; chunk & more; shift += width - 1) {
      if (shift >= 64) [[unlikely]]
        failDamaged("a number has more than 64 bits");
      chunk = peek();
      value |= (chunk & (more - 1)) << shift;
      position += width;
    }
    return value;
  }

  uint64_t position; ///< In bits.

private:
  static uint64_t lastBytes(std::string_view bytes, size_t first);

  const char* data_;
  size_t size_;
};

/// Literal, fixed and variable fields have one form, so that reading them needs no dispatch.
struct AbbreviatedField {
  uint64_t literal = 0;
  uint32_t mask = 0; ///< Of the value's bits in the first chunk.
  uint32_t more = 0; ///< The bit that says that another chunk follows.
  uint8_t width = 0;
  bool isCharacter = false; ///< Its six bits stand for a letter, a digit, '.' or '_'.
};

struct Abbreviation {
  enum class Tail : uint8_t { None, Array, Blob, Misplaced };
  std::vector<AbbreviatedField> scalars; ///< The first is the record's code.
  bool hasCharacters = false;            ///< Among those.
  Tail tail = Tail::None;
  AbbreviatedField element;
};

enum BlockKind : uint8_t {
  kModuleBlock = 8,
  kAttributeListBlock = 9,
  kAttributeGroupBlock = 10,
  kConstantsBlock = 11,
  kFunctionBlock = 12,
  kIdentificationBlock = 13,
  kValueNamesBlock = 14,
  kMetadataBlock = 15,
  kAttachmentBlock = 16,
  kTypeBlock = 17,
  kBundleTagsBlock = 21,
  kMetadataKindBlock = 22,
  kStringTableBlock = 23,
  kScopeNamesBlock = 26,
};

struct BlockPlace {
  uint64_t id = 0;
  unsigned codeWidth = 0;
  uint64_t begin = 0; ///< In bits.
  uint64_t end = 0;
};

/// A position in bits as a location, counting from the input's first.
constexpr uint32_t placeOfBit(uint64_t position) {
  return position / 4;
}

/// A record whose operands are in its stream.
struct Record {
  uint32_t code = 0;
  uint32_t first = 0;
  uint32_t count = 0;
  uint32_t place = 0;
};

/// A record's operands, taken in order. It lasts until more records are read.
class Fields {
public:
  Fields() = default;
  Fields(const uint64_t* first, size_t count) : next_(first), end_(first + count) {}
  bool empty() const { return next_ == end_; }
  size_t size() const { return end_ - next_; }
  uint64_t operator[](size_t index) const {
    if (index >= size()) [[unlikely]]
      failShort();
    return next_[index];
  }
  /// Releases add operands at the end, and leave out those that are zero.
  uint64_t orZero(size_t index) const { return index < size() ? next_[index] : 0; }
  uint64_t take() {
    if (empty()) [[unlikely]]
      failShort();
    return *next_++;
  }
  /// A number whose sign is its lowest bit.
  int64_t takeSigned() {
    uint64_t value = take();
    return static_cast<int64_t>(value == 1 ? value << 63 : value & 1 ? -(value >> 1) : value >> 1);
  }
  std::span<const uint64_t> takeMany(uint64_t count) {
    if (count > size()) [[unlikely]]
      failShort();
    next_ += count;
    return {next_ - count, count};
  }
  std::span<const uint64_t> takeRest() { return takeMany(size()); }
  /// Up to a zero, which it passes.
  std::span<const uint64_t> takeTerminated();
  void skipRange(uint64_t bits);

private:
  [[noreturn]] static void failShort();

  const uint64_t* next_ = nullptr;
  const uint64_t* end_ = nullptr;
};

inline std::string textOf(std::span<const uint64_t> characters) {
  return {characters.begin(), characters.end()};
}

class Bitstream {
public:
  explicit Bitstream(std::string_view all) : bytes(all) {}
  Fields fieldsOf(const Record& record) const {
    return {operands_.get() + record.first, record.count};
  }
  /// Returns room for more operands.
  uint64_t* extend(size_t count) {
    if (operandCount + count > capacity_) [[unlikely]]
      grow(operandCount + count);
    operandCount += count;
    return operands_.get() + (operandCount - count);
  }

  std::string_view bytes;
  /// What BLOCKINFO gives to every block of each kind.
  std::array<std::vector<Abbreviation>, 32> inherited;
  /// The operands of all the records that have been read. Lowering it forgets the last.
  size_t operandCount = 0;

private:
  void grow(size_t wanted);

  std::unique_ptr<uint64_t[]> operands_;
  size_t capacity_ = 0;
};

/// Reads one block's entries. It passes over inner blocks, for which a caller opens other readers.
class BlockReader {
public:
  enum class Entry : uint8_t { End, Block, Record };
  static constexpr uint64_t kBlockInfo = 0;
  /// The id of the file itself, which has no end marker.
  static constexpr uint64_t kTopLevel = UINT64_MAX;

  BlockReader(Bitstream& stream, const BlockPlace& place);

  Entry next();
  /// The same, for a block whose inner blocks do not matter.
  bool nextRecord() {
    Entry entry = next();
    while (entry == Entry::Block)
      entry = next();
    return entry == Entry::Record;
  }
  Fields fields() const { return stream_.fieldsOf(record); }
  /// Less than a block's header is padding.
  bool atEndOfFile() const { return place_.end - bits_.position < 64; }

  BlockPlace block;
  Record record;
  std::string_view blob;

private:
  uint64_t readCount(BitReader& bits) const;
  AbbreviatedField readFieldEncoding(uint64_t encoding);
  void readTail(const Abbreviation& abbreviation);
  /// Moves to a 32-bit boundary, then past `count` bytes and their padding.
  std::string_view takeBytes(uint64_t count);
  void enterBlock();
  void defineAbbreviation();
  void readPlain();
  void readAbbreviated(uint64_t index);

  Bitstream& stream_;
  BlockPlace place_;
  BitReader bits_;
  std::span<const Abbreviation> inherited_;
  std::vector<Abbreviation> own_;
  uint64_t described_ = kTopLevel; ///< The kind of block that BLOCKINFO is describing.
};

} // namespace swell::bitcode
